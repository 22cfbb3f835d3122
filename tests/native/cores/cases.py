"""Random weighted problems with many overlapping cores, and the solutions of each."""

import itertools
import operator
import random

import numpy as np

import unanim as cp
from unanim.backends.native import NativeBackend, problem_of
from unanim.lowering.lower import Lowering


def lowered(model):
    problem = model._problem
    lowering = Lowering(problem.table, NativeBackend(), False, lambda: None)
    lowering.post(problem.constraints)
    constant = 0 if model.objective is None else lowering.minimise(model.objective, 1)
    return problem_of(lowering.flat), constant


class Sums:
    """Random linear rules over values and tests of values, judged by NumPy on every point."""

    def __init__(self, seed):
        self.random = chooser = random.Random(seed)
        self.model = cp.Model()
        size, count = chooser.choice([(2, 10), (2, 8), (3, 6), (4, 5), (9, 3)])
        lows = [chooser.choice([0, 0, 0, -2, 3]) for _ in range(count)]
        self.x = [self.model.int_var(low, low + size - 1) for low in lows]
        self.points = np.array(list(itertools.product(*(x.domain for x in self.x)))).T

    def sum(self, weights):
        chooser, expression, values = self.random, 0, 0
        for at in chooser.sample(range(len(self.x)), chooser.randint(2, min(5, len(self.x)))):
            term, column, weight = self.x[at], self.points[at], chooser.choice(weights)
            if chooser.random() < 0.3:
                test = chooser.choice([operator.eq, operator.ne, operator.ge])
                value = chooser.choice(term.domain)
                term, column = test(term, value), test(column, value)
            expression, values = expression + weight * term, values + weight * column
        return expression, values

    def rule(self):
        """A constraint, and the points at which it holds."""
        expression, values = self.sum(self.random.choice([[1], [1], [-1, 1], [1, 2, 3]]))
        relation = self.random.choice([operator.ge] * 4 + [operator.le] * 2 + [operator.eq])
        limit = int(self.random.choice(values))
        return relation(expression, limit), relation(values, limit)


def weighted_case(seed):
    """A problem, the constant that its objective lacks, and its optimum or None."""
    case = Sums(seed)
    chooser, model, holds = case.random, case.model, True
    for _ in range(chooser.randint(2, 7)):
        constraint, truth = case.rule()
        if (holds & truth).any() or seed % 10 == 0:
            model.add(constraint)
            holds &= truth
    palette = chooser.choice([[1], [1, 2, 3], [1, 7, 50, 400], [-3, 2, 5]])
    weights = [chooser.choice(palette) for _ in case.x]
    objective, costs = cp.sum(map(operator.mul, weights, case.x)), weights @ case.points
    if seed % 3:
        total = model.int_var(objective.lower - 2, objective.upper + 2)
        model.add(total == objective if seed % 3 == 1 else total >= objective)
        objective = total
    model.minimize(objective)
    return *lowered(model), int(costs[holds].min()) if holds.any() else None
