"""Random small factories as plain data, and a simulation of them that goes step by step."""

import random
from itertools import pairwise, product

import unanim as cp

KINDS = "ab"
FEATURES = ("calendars", "crew", "setters", "neighbours", "stock", "blocking")


class Factory:
    """Machines `m` and `n`, where `m` has set-ups; a `crew`; and one stock."""

    def __init__(self, seed, features, size=3, horizon=6, longest=2):
        draw = random.Random(f"{seed} {features}")
        self.features, self.horizon = features, horizon
        times = range(horizon)
        self.open = {name: set(times) for name in ("m", "n", "crew")}
        if "calendars" in features:
            self.open = {name: {t for t in times if draw.random() < 0.8} for name in self.open}
        self.as_outages = draw.random() < 0.3
        self.crew = [draw.choice([0, 1, 2, 2]) if "crew" in features else 2 for _ in times]
        self.setups = {pair: draw.choice([0, 1, 1, 2]) for pair in product(KINDS, KINDS)}
        self.costs = {pair: draw.randint(0, 3) for pair in self.setups}
        self.initial = draw.choice([None, *KINDS])
        self.setter = draw.choice([{}, {"crew": 1}, {"crew": 2}, {"n": 1}])
        self.stock = draw.randint(0, 2), (draw.randrange(horizon), draw.randint(-1, 2)), 3
        places = [{"m": 1}, {"m": 1}, {"n": 1}, {"m": 1, "crew": 1}, {"crew": 1}]
        self.tasks = [
            {
                "modes": {
                    mode: cp.Mode(
                        draw.choice([0, 1, 1, *range(1, longest + 1)]), draw.choice(places)
                    )
                    for mode in range(draw.choice([1, 1, 2]))
                },
                "optional": draw.random() < 0.25,
                "kind": draw.choice(KINDS),
                "pauses": draw.random() < 0.6 and bool({"calendars", "crew"} & set(features)),
                "setup": draw.random() < 0.85,
                "job": draw.choice("xy"),
                "takes": {"wood": draw.randint(0, 2)} if "stock" in features else {},
                "makes": {"wood": draw.choice([0, 0, 2])} if "stock" in features else {},
            }
            for _ in range(size)
        ]
        self.blocks = dict([draw.sample(range(size), 2)]) if "blocking" in features else {}
        self.chain = draw.sample(range(size), draw.choice([0, 2, size]))
        self.dues = {job: (draw.randint(-1, horizon), draw.randint(1, 3)) for job in "xy"}

    def build(self):
        model = cp.Model()
        plan = cp.Schedule(model, self.horizon)
        plan.resource("crew", dict(enumerate(self.crew)), **self._closing("crew"))
        plan.resource("n", **self._closing("n"))
        extras = {"setup": self.setups, "initial": self.initial, **self._closing("m")}
        if "setters" in self.features:
            extras["setup_on"] = self.setter
        if "neighbours" in self.features:
            extras |= {"setup_cost": self.costs, "neighbours": True}
        plan.resource("m", **extras)
        if "stock" in self.features:
            plan.stock("wood", self.stock[0], deliveries=[self.stock[1]], capacity=self.stock[2])
        tasks = [plan.task(number, **task) for number, task in enumerate(self.tasks)]
        for job, (due, weight) in self.dues.items():
            plan.job(job, due=due, weight=weight)
        for first, second in self.blocks.items():
            plan.block(tasks[first], tasks[second])
        model.add(plan.chain([tasks[k] for k in self.chain]))
        return model, plan

    def _closing(self, name):
        if "calendars" not in self.features:
            return {}
        if self.as_outages:
            closed = set(range(self.horizon)) - self.open[name]
            return {"unavailable": [(time, time + 1) for time in closed]}
        return {"calendar": cp.Calendar([(time, time + 1) for time in self.open[name]])}

    def is_open(self, resources, time):
        is_crewed = "crew" not in resources or (0 <= time < self.horizon and self.crew[time] > 0)
        is_inside = 0 <= time < self.horizon
        return is_inside and is_crewed and all(time in self.open[name] for name in resources)

    def schedules(self):
        """For each task None, or its mode, start and end, and what depends on its neighbours."""
        found = map(self.outcome, product(*map(self._placements, self.tasks)))
        return [runs for runs in found if runs is not None]

    def _placements(self, task):
        found = [None] * task["optional"]
        for (name, mode), start in product(task["modes"].items(), range(self.horizon + 1)):
            time, left = start, mode.duration
            while left and time < self.horizon:
                if self.is_open(mode.on, time):
                    left -= 1
                elif time == start or not task["pauses"]:
                    break
                time += 1
            if not left:
                found.append((name, start, time))
        return found

    def outcome(self, runs):
        """None unless these modes and times are a schedule."""
        for first, second in pairwise(runs[k] for k in self.chain if runs[k]):
            if first[2] > second[1]:
                return None
        on = {k: self.tasks[k]["modes"][run[0]].on for k, run in enumerate(runs) if run}
        leaves = {k: runs[k][2] for k in on}
        for first, second in self.blocks.items():
            if runs[first] and runs[second]:
                if runs[second][1] < runs[first][2]:
                    return None
                leaves[first] = runs[second][1]
        is_machine = {"m": True, "n": True, "crew": max(self.crew) == 1}
        uses = [
            (name, units, runs[k][1], leaves[k] if is_machine[name] else runs[k][2])
            for k in on
            for name, units in on[k].items()
        ]
        on_m = sorted((k for k in on if "m" in on[k]), key=lambda k: runs[k][1])
        working = [k for k in on_m if runs[k][2] > runs[k][1]]
        extras = {k: [runs[k][1], 0, -1, -1] for k in on}
        if self._works_on_setups():
            if not self._add_setups(runs, working, uses, extras):
                return None
        elif not self._has_idle_time(runs, [k for k in on_m if leaves[k] > runs[k][1]], leaves):
            return None
        if "neighbours" in self.features:
            for old, k in self._changes(working):
                extras[k][1] = self.costs[old, self.tasks[k]["kind"]]
            for first, second in pairwise(working):
                extras[first][3], extras[second][2] = second, first
        if not (self._fits(uses) and self._has_stock(runs)):
            return None
        return tuple(run and (*run, *extras[k]) for k, run in enumerate(runs))

    def _works_on_setups(self):
        return "setters" in self.features or ("calendars" in self.features and not self.as_outages)

    def _changes(self, sequence):
        """Each task that needs a set-up, with the kind before it."""
        old = self.initial
        for k in (k for k in sequence if self.tasks[k]["setup"]):
            if old is not None:
                yield old, k
            old = self.tasks[k]["kind"]

    def _add_setups(self, runs, working, uses, extras):
        needs = {"m": 1, **(self.setter if "setters" in self.features else {})}
        for old, k in self._changes(working):
            time, left = runs[k][1], self.setups[old, self.tasks[k]["kind"]]
            while left:
                time -= 1
                left -= self.is_open(needs, time)
                if time < 0:
                    return False
            extras[k][0] = time
            uses += [(name, units, time, runs[k][1]) for name, units in needs.items()]
        return True

    def _has_idle_time(self, runs, sequence, leaves):
        kinded = [k for k in sequence if self.tasks[k]["setup"]]
        free = dict(zip(kinded, [0, *(leaves[k] for k in kinded)], strict=False))
        return all(
            free[k] + self.setups[old, self.tasks[k]["kind"]] <= runs[k][1]
            for old, k in self._changes(sequence)
        )

    def _fits(self, uses):
        for name, time in product(self.open, range(self.horizon)):
            used = sum(units for each, units, a, b in uses if each == name and a <= time < b)
            capacity = 1 if name != "crew" else self.crew[time]
            if name == "crew" and not self.is_open([name], time):
                capacity = max(self.crew)
            if used > capacity:
                return False
        return True

    def _has_stock(self, runs):
        level, (arrival, amount), capacity = self.stock
        for time in range(self.horizon + 1) if "stock" in self.features else ():
            level += amount * (time == arrival)
            for run, task in zip(runs, self.tasks, strict=True):
                if run:
                    level += task["makes"]["wood"] * (time == run[2])
                    level -= task["takes"]["wood"] * (time == run[1])
            if not 0 <= level <= capacity:
                return False
        return True

    def cost(self, runs):
        """Tardiness in the open time of `n`, earliness, and the cost of set-ups."""
        total = sum(run[4] for run in runs if run)
        for job, (due, weight) in self.dues.items():
            ends = [r[2] for r, t in zip(runs, self.tasks, strict=True) if r and t["job"] == job]
            if ends:
                late = sum(time in self.open["n"] for time in range(due, max(ends)))
                total += weight * (2 * late + max(due - max(ends), 0))
        return total + 3 * sum(run is None for run in runs)

    def objective(self, plan):
        hours = cp.Calendar([(time, time + 1) for time in self.open["n"]])
        absent = cp.sum(~task.present for task in plan.tasks.values())
        return plan.setup_cost + 2 * plan.tardiness(hours) + plan.earliness() + 3 * absent


def outcome_in(plan, result):
    runs = []
    for task in plan.tasks.values():
        modes = [name for name, chosen in task.modes.items() if result[chosen]]
        near = [task.previous, task.next] if task.orders else [-1, -1]
        values = [task.start, task.end, task.setup_start, task.setup_cost, *near]
        runs.append((modes[0], *result[values]) if modes else None)
    return tuple(runs)
