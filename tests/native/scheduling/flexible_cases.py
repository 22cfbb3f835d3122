"""Random flexible shops, written in the ways that users write them."""

import random
from itertools import combinations, pairwise

import unanim as cp

STYLES = ["optional", "own_starts", "demands", "durations", "boxes", "same_machine", "pairwise"]
SIDES = ["none", "releases", "deadlines", "same", "budget", "holes", "no_wait", "crew", "ready"]
OBJECTIVES = ["makespan", "variable", "completion", "tardiness", "costs", "fees", "none"]
HORIZON = 90


class FlexibleCase:
    """`times[task][machine]` is a duration; each job has `steps` tasks."""

    def __init__(self, seed, style, jobs=3, steps=2, machines=3, has_setups=False, horizon=HORIZON):
        draw = self.random = random.Random(seed)
        model = self.model = cp.Model()
        self.horizon = horizon
        self.times = [
            {m: draw.randint(1, 6) for m in sorted(draw.choices(range(machines), k=2))}
            for _ in range(jobs * steps)
        ]
        self.tasks = range(len(self.times))
        self.setups = {
            pair: has_setups * draw.randint(1, 3)
            for a, b in combinations(self.tasks, 2)
            for pair in ((a, b), (b, a))
        }
        self.starts = list(model.int_vars(0, horizon, len(self.times)))
        if style in ("boxes", "same_machine", "durations"):
            self._choose_by_number(machines)
        else:
            self._choose_by_flag(style == "demands")
        self.ends = [
            start + length for start, length in zip(self.starts, self.lengths, strict=True)
        ]
        self.chains = [pair for pair in pairwise(self.tasks) if pair[1] % steps]
        model.add(self.ends[a] <= self.starts[b] for a, b in self.chains)
        self.lasts = self.ends[steps - 1 :: steps]
        if style == "boxes":
            model.add(cp.no_overlap_2d(self.starts, self.places, self.lengths, 1))
        for machine in range(machines):
            self._machine(style, machine)
        if has_setups or style in ("same_machine", "pairwise"):
            self._separate(style == "same_machine")

    def _choose_by_number(self, machines):
        self.places = [self.model.int_var(values=list(times)) for times in self.times]
        choices = list(zip(self.places, self.times, strict=True))
        self.flags = [{m: place == m for m in times} for place, times in choices]
        self.lengths = [
            cp.element([times.get(m, 0) for m in range(machines)], place)
            for place, times in choices
        ]

    def _choose_by_flag(self, has_variables):
        model = self.model
        self.flags = [{m: model.bool_var() for m in times} for times in self.times]
        self.lengths = []
        for flags, times in zip(self.flags, self.times, strict=True):
            model.add(cp.sum(flags.values()) == 1)
            if has_variables:
                self.lengths.append(model.int_var(0, 9))
                model.add(cp.implies(flags[m], self.lengths[-1] == times[m]) for m in times)
            else:
                self.lengths.append(cp.sum(times[m] * flags[m] for m in times))

    def _machine(self, style, machine):
        model = self.model
        users = [task for task in self.tasks if machine in self.times[task]]
        starts = [self.starts[task] for task in users]
        times = [self.times[task][machine] for task in users]
        flags = [self.flags[task][machine] for task in users]
        if style == "own_starts":
            own = list(model.int_vars(0, self.horizon, len(users)))
            model.add(cp.implies(f, a == b) for f, a, b in zip(flags, own, starts, strict=True))
            model.add(cp.no_overlap(own, times, present=flags))
        elif style == "optional":
            model.add(cp.no_overlap(starts, times, present=flags))
        elif style == "demands":
            model.add(cp.cumulative(starts, times, flags, 1))
        elif style == "durations":
            model.add(cp.no_overlap(starts, [t * f for t, f in zip(times, flags, strict=True)]))

    def _separate(self, by_number):
        starts, times, setups = self.starts, self.times, self.setups
        for a, b in combinations(self.tasks, 2):
            common = times[a].keys() & times[b].keys()
            if by_number and common:
                forward = self.ends[a] + setups[a, b] <= starts[b]
                backward = self.ends[b] + setups[b, a] <= starts[a]
                self.model.add(cp.implies(self.places[a] == self.places[b], forward | backward))
            for m in [] if by_number else common:
                forward = starts[a] + times[a][m] + setups[a, b] <= starts[b]
                backward = starts[b] + times[b][m] + setups[b, a] <= starts[a]
                self.model.add(cp.implies(self.flags[a][m] & self.flags[b][m], forward | backward))

    def constrain(self, side):
        model, starts, ends, draw = self.model, self.starts, self.ends, self.random.randint
        chosen = self.random.sample(self.tasks, 3)
        firsts = [next(iter(flags.values())) for flags in self.flags]
        if side == "releases":
            model.add(starts[task] >= draw(1, 9) for task in chosen)
        elif side == "deadlines":
            model.add(ends[task] <= draw(5, 14) for task in chosen)
        elif side == "same":
            model.add(
                firsts[chosen[0]] == firsts[chosen[1]], ~firsts[chosen[1]] | firsts[chosen[2]]
            )
        elif side == "budget":
            model.add(cp.sum(draw(1, 4) * flag for flag in firsts) >= 2 * len(firsts))
        elif side == "holes":
            model.add(start != draw(0, 5) for start in starts)
        elif side == "no_wait":
            model.add(ends[a] == starts[b] for a, b in self.chains[:2])
        elif side == "crew":
            model.add(cp.cumulative(starts, self.lengths, [draw(0, 2) for _ in starts], 3))
        elif side == "ready":
            model.add(cp.implies(firsts[task], starts[task] >= draw(2, 9)) for task in chosen)
        return self

    def aim(self, objective):
        model = self.model
        if objective == "makespan":
            model.minimize(cp.max(self.lasts))
        elif objective == "variable":
            makespan = model.int_var(0, self.horizon)
            model.add(end + 2 <= makespan for end in self.lasts)
            model.maximize(-3 * makespan)
        elif objective == "completion":
            total = model.int_var(0, len(self.lasts) * self.horizon)
            model.add(total == cp.sum(self.lasts))
            model.minimize(total)
        elif objective == "tardiness":
            model.minimize(cp.sum(cp.max(end - 7, 0) for end in self.lasts))
        elif objective in ("costs", "fees"):
            costs = [self.random.randint(-2, 3) * f for flags in self.flags for f in flags.values()]
            model.minimize(cp.sum(costs + [2 * cp.max(self.lasts)] * (objective == "costs")))
        return model
