"""Random scheduling problems, written in the ways that users write them."""

import random
from itertools import combinations

import unanim as cp

MACHINE_STYLES = ["global", "shifted", "cumulative", "either", "boolean", "big_m", "set_up"]
SIDES = [
    "none",
    "releases",
    "deadlines",
    "delays",
    "time_limits",
    "downtime",
    "holes",
    "linear",
    "no_wait",
    "ends",
]
OBJECTIVES = ["makespan", "variable", "mixed", "completion", "tardiness", "earliness", "none"]
HORIZON = 80


class Case:
    def __init__(self, seed, tasks):
        self.random = random.Random(seed)
        self.model = cp.Model()
        self.durations = [self.random.choice([0, 1, 2, 3, 4, 5, 6, 7]) for _ in range(tasks)]
        self.starts = list(self.model.int_vars(0, HORIZON, tasks))
        self.ends = [start + time for start, time in zip(self.starts, self.durations, strict=True)]
        self.precedences = []

    def shop(self, machines, style):
        tasks = range(len(self.starts))
        self.precede([(task - 1, task) for task in tasks if task % machines])
        routes = [
            m for _ in tasks[::machines] for m in self.random.sample(range(machines), machines)
        ]
        for machine in range(machines):
            self.machine([task for task in tasks if routes[task] == machine], style)
        return self

    def open_shop(self, machines):
        tasks = range(len(self.starts))
        for machine in range(machines):
            self.machine(tasks[machine::machines], "global")
        for first in tasks[::machines]:
            self.machine(tasks[first : first + machines], "global")
        return self

    def project(self, resources):
        tasks = range(len(self.starts))
        self.precede([(self.random.randrange(task), task) for task in tasks[len(tasks) // 2 :]])
        for _ in range(resources):
            demands = [self.random.randint(0, 6) for _ in tasks]
            capacity = self.random.randint(6, 10)
            self.model.add(cp.cumulative(self.starts, self.durations, demands, capacity))
        return self

    def flexible(self):
        """Each task runs on one of two machines, for a time that depends on which."""
        model, size = self.model, len(self.starts)
        on_first = model.bool_vars(size)
        lengths = model.int_vars(0, 9, size)
        model.add(
            lengths == on_first * [self.random.randint(0, 2) for _ in lengths] + self.durations
        )
        self.ends = [start + length for start, length in zip(self.starts, lengths, strict=True)]
        self.precede([(task - 1, task) for task in range(1, size, 2)])
        model.add(cp.no_overlap(self.starts, lengths, present=on_first))
        model.add(cp.cumulative(self.starts, lengths, [2] * size, 4, present=~on_first))
        return self

    def precede(self, pairs):
        self.precedences = pairs
        self.model.add([self.ends[before] <= self.starts[after] for before, after in pairs])

    def machine(self, tasks, style):
        model, starts, ends = self.model, self.starts, self.ends
        own, durations = [starts[task] for task in tasks], [self.durations[task] for task in tasks]
        if style in ("global", "shifted"):
            model.add(cp.no_overlap([start + 3 * (style == "shifted") for start in own], durations))
        elif style == "cumulative":
            model.add(cp.cumulative(own, durations, [2] * len(own), 3))
        else:
            for one, other in combinations(tasks, 2):
                gaps = [self.random.randint(0, 2) * (style == "set_up") for _ in range(2)]
                forward = ends[one] + gaps[0] - starts[other]
                backward = ends[other] + gaps[1] - starts[one]
                if style in ("either", "set_up"):
                    model.add((forward <= 0) | (backward <= 0))
                    continue
                first = model.bool_var()
                if style == "boolean":
                    model.add(cp.implies(first, forward <= 0), cp.implies(~first, backward <= 0))
                else:
                    model.add(forward <= 1000 * (1 - first), backward <= 1000 * first)

    def constrain(self, side):
        model, starts, ends, draw = self.model, self.starts, self.ends, self.random.randint
        chosen = self.random.sample(range(len(starts)), 3)
        pairs = self.precedences[:3]
        if side == "releases":
            model.add([starts[task] >= draw(1, 12) for task in chosen])
        elif side == "deadlines":
            model.add([ends[task] <= draw(6, 18) for task in chosen])
        elif side == "delays":
            model.add([ends[before] + draw(1, 5) <= starts[after] for before, after in pairs])
        elif side == "time_limits":
            model.add([starts[after] <= ends[before] + draw(0, 2) for before, after in pairs])
        elif side == "no_wait":
            model.add([starts[after] == ends[before] for before, after in pairs])
        elif side == "downtime":
            model.add([cp.no_overlap([starts[task], 4], [2, draw(1, 6)]) for task in chosen])
            model.add(starts[chosen[0]] == 12)
        elif side == "holes":
            model.add([start != value for start in starts for value in (draw(0, 9), draw(0, 20))])
        elif side == "linear":
            model.add(cp.sum([starts[task] for task in chosen]) >= draw(20, 50))
        elif side == "ends":
            self.ends = list(model.int_vars(0, HORIZON + 9, len(starts)))
            model.add([named == end for named, end in zip(self.ends, ends, strict=True)])
        return self

    def aim(self, objective):
        model, ends = self.model, self.ends
        if objective == "makespan":
            model.minimize(cp.max(ends))
        elif objective == "variable":
            makespan = model.int_var(0, HORIZON)
            model.add([end <= makespan for end in ends])
            model.maximize(-3 * makespan)
        elif objective == "mixed":
            model.minimize(5 * cp.max(ends) + self.starts[1] - self.starts[0])
        elif objective == "completion":
            model.minimize(cp.sum([self.random.randint(1, 3) * end for end in ends[::3]]))
        elif objective == "tardiness":
            model.minimize(cp.sum([cp.max([end - 8, 0]) for end in ends[2::3]]))
        elif objective == "earliness":
            model.minimize(cp.sum([abs(end - 10) for end in ends[::3]]))
        return model
