"""Seeded small integer programs, and a run of the native back end that checks every claim."""

import random

from tests.backends.flat_cases import Builder
from tests.backends.flat_oracle import brute_force, cost
from unanim.backend import Request
from unanim.backends.native import NativeBackend
from unanim.flat import AT_MOST, EQUAL, NOT_EQUAL

MOST_ASSIGNMENTS = 1024


class RandomProgram(Builder):
    """Rows over Booleans and small integers of both signs, with small or huge coefficients."""

    def __init__(self, seed, rows):
        super().__init__()
        self.random = chooser = random.Random(seed)
        self.columns, size = [], 1
        while size <= MOST_ASSIGNMENTS // 4:
            low, span = chooser.choice([(0, 1)] * 6 + [(0, 3), (-2, 3), (2, 0), (5, 2)])
            self.columns.append(self.variable(low, low + span))
            size *= span + 1
        self.largest = chooser.choice([3, 30, 30, 1000, 10**9, 10**14])
        self.planted = [
            chooser.randint(self.flat.lower[v], self.flat.upper[v]) for v in self.columns
        ]
        first = self.add_random_row(self.columns, chooser.choice([AT_MOST, AT_MOST, EQUAL]))
        for _ in range(rows - 1):
            scope = chooser.sample(self.columns, chooser.randint(2, len(self.columns)))
            self.add_random_row(scope, chooser.choice([AT_MOST] * 5 + [EQUAL]))
        self.costs = {
            variable: -weight + chooser.randint(-1 - self.largest // 3, 1 + self.largest // 3)
            for variable, weight in first.items()
        }
        self.costs = {variable: value for variable, value in self.costs.items() if value}
        self.minimize(self.costs)

    def add_random_row(self, scope, relation):
        chooser = self.random
        signs = chooser.choice([[1], [-1], [1, 1, -1]])
        terms = {v: chooser.choice(signs) * chooser.randint(1, self.largest) for v in scope}
        bound = sum(weight * self.planted[v] for v, weight in terms.items())
        self.linear(terms, relation, bound + chooser.choice([0, 0, 0, 1, self.largest // 2]))
        return terms

    def add_side_constraints(self):
        chooser, flat = self.random, self.flat
        booleans = [v for v in self.columns if (flat.lower[v], flat.upper[v]) == (0, 1)]
        for _ in range(chooser.randint(0, 3) if booleans else 0):
            self.clause([chooser.choice([v, ~v]) for v in chooser.choices(booleans, k=3)])
        for variable in self.columns:
            if flat.upper[variable] - flat.lower[variable] == 3 and chooser.random() < 0.4:
                flat.values[variable] = [flat.lower[variable] + step for step in (0, 2, 3)]
        left, right = chooser.sample(self.columns, 2)
        self.linear({left: 1, right: 1}, NOT_EQUAL, chooser.randint(0, 2))
        if booleans:
            self.linear({left: 1, right: -2}, AT_MOST, 0, chooser.choice(booleans))

    def name_the_objective(self):
        """Minimise one variable instead; return the solutions, which brute force could not list."""
        flat, solutions = self.flat, brute_force(self.flat)
        reach = sum(7 * abs(value) for value in self.costs.values())
        low = self.random.choice([-reach, -reach, cost(flat, self.planted) - 1])
        sign = self.random.choice([1, -1])
        totals = [cost(flat, solution) for solution in solutions]
        total = self.variable(*sorted([sign * low, sign * reach]))
        self.linear({**self.costs, total: -sign}, EQUAL, 0)
        self.minimize({total: sign * self.random.choice([1, 3])})
        pairs = zip(solutions, totals, strict=True)
        return [(*solution, sign * value) for solution, value in pairs if value >= low]


def check_optimum(flat, solutions, learning=None):
    """Every solution is one, every bound on the way is true, and the end is the optimum."""
    *found, finished = NativeBackend().run(flat, Request(options={"learning": learning}))
    assert finished.exhausted
    assert {tuple(batch.solutions[0]) for batch in found} <= set(solutions)
    assert bool(found) == bool(solutions)
    if solutions and flat.objective is not None:
        optimum = min(cost(flat, solution) for solution in solutions)
        assert cost(flat, found[-1].solutions[0]) == finished.bound == optimum
        assert all(batch.bound <= optimum for batch in found)
    return finished.stats
