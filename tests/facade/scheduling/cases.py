"""Random small schedules as plain data, with a brute-force oracle that steps through time."""

import random
from itertools import pairwise, product

import unanim as cp

KINDS = "abc"


class Workshop:
    """Machine `m` has set-up times, `n` has none, and `crew` is shared."""

    def __init__(self, seed, size=3, horizon=5, longest=2):
        draw = random.Random(seed)
        self.horizon = horizon
        self.setups = {pair: draw.choice([0, 0, 1, 3]) for pair in product(KINDS, KINDS)}
        self.initial = draw.choice([None, *KINDS])
        self.capacities = {"m": 1, "n": 1, "crew": draw.randint(2, 3)}
        self.outages = {name: [] for name in self.capacities}
        for name in draw.choices(list(self.capacities), k=draw.randint(0, 3)):
            start = draw.randrange(horizon)
            self.outages[name].append((start, start + draw.randint(0, 2), *draw.choice([[], [1]])))
        places = [{"m": 1}, {"m": 1}, {"n": 1}, {"m": 1, "crew": 1}, {"crew": 2}, {"crew": 1}, {}]
        lengths = [0, 1, 1, *range(1, longest + 1)]
        self.tasks = [
            {
                "modes": {
                    mode: cp.Mode(draw.choice(lengths), draw.choice(places))
                    for mode in range(draw.choice([1, 1, 2, 3]))
                },
                "optional": draw.random() < 0.3,
                "kind": draw.choice(KINDS),
                "release": draw.choice([None, None, horizon // 4]),
                "deadline": draw.choice([None, None, horizon - 1]),
            }
            for _ in range(size)
        ]
        self.chain = draw.sample(range(size), draw.randint(0, 3))
        self.delay = draw.choice([0, 0, 1, -1])
        self.max_delay = draw.choice([None, None, 1])

    def build(self):
        model = cp.Model()
        plan = cp.Schedule(model, self.horizon)
        for name, capacity in self.capacities.items():
            setups = {"setup": self.setups, "initial": self.initial} if name == "m" else {}
            plan.resource(name, capacity, unavailable=self.outages[name], **setups)
        tasks = [plan.task(number, **task) for number, task in enumerate(self.tasks)]
        model.add(plan.chain([tasks[k] for k in self.chain], self.delay, self.max_delay))
        return model, plan

    def schedules(self):
        """Each gives, for each task, None or its mode, start and end."""
        return set(filter(self.allows, product(*map(self._placements, self.tasks))))

    def _placements(self, task):
        last = self.horizon if task["deadline"] is None else task["deadline"]
        return [None] * task["optional"] + [
            (name, start, start + mode.duration)
            for name, mode in task["modes"].items()
            for start in range(task["release"] or 0, last - mode.duration + 1)
        ]

    def allows(self, runs):
        for first, second in pairwise(runs[k] for k in self.chain if runs[k]):
            gap = second[1] - first[2]
            if gap < self.delay or (self.max_delay is not None and gap > self.max_delay):
                return False
        busy = [
            (run[1], run[2], task["kind"], task["modes"][run[0]].on)
            for run, task in zip(runs, self.tasks, strict=True)
            if run and run[2] > run[1]
        ]
        for (name, capacity), time in product(self.capacities.items(), range(self.horizon)):
            lost = sum((*each, 9)[2] for each in self.outages[name] if each[0] <= time < each[1])
            used = sum(on.get(name, 0) for start, end, _, on in busy if start <= time < end)
            if used > max(capacity - lost, 0):
                return False
        free, last = 0, self.initial
        for start, end, kind in sorted(each[:3] for each in busy if "m" in each[3]):
            if last is not None and start < free + self.setups[last, kind]:
                return False
            free, last = end, kind
        return True


def runs_in(plan, result):
    return tuple(
        next(
            (
                (name, result[task.start], result[task.end])
                for name, chosen in task.modes.items()
                if result[chosen]
            ),
            None,
        )
        for task in plan.tasks.values()
    )
