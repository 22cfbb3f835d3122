"""Small random models whose every cost is also computed in plain Python."""

import itertools
import operator
import random

import unanim as cp

RELATIONS = [operator.le, operator.lt, operator.ge, operator.gt, operator.eq]
VALUES = range(4)


def distance(relation, value, limit):
    """How far the value is from the nearest one that meets the limit."""
    return min(abs(value - other) for other in range(-50, 50) if relation(other, limit))


class Case:
    """`costs[priority]` holds functions of a point, whose total is to be minimised."""

    def __init__(self, seed, priorities=(0,), weights=(0, 1, 2, 5)):
        self.random = chooser = random.Random(seed)
        self.model = cp.Model()
        self.x = self.model.int_vars(0, VALUES[-1], 3, name="x")
        self.points = list(itertools.product(VALUES, repeat=3))
        self.costs = {priority: [] for priority in priorities}
        self.signs = dict.fromkeys(priorities, 1)
        for _ in range(2):
            side, limit = self.side(), chooser.randint(0, 5)
            self.model.add(side(self.x) <= limit)
            self.points = [point for point in self.points if side(point) <= limit]
        for priority in priorities:
            steps = [self.soft_rule] * chooser.randint(1, 3) + [self.objective] * (seed % 3 > 0)
            for step in chooser.sample(steps, len(steps)):
                step(priority, chooser.choice(weights))

    def side(self):
        a, b, c = (self.random.randint(-2, 2) for _ in range(3))
        return lambda x: a * x[0] + b * x[1] + c * x[2]

    def objective(self, priority, weight):
        side, sign = self.side(), self.random.choice([1, -1])
        state = self.model.minimize if sign > 0 else self.model.maximize
        state(side(self.x), priority=priority)
        self.signs[priority] = sign
        self.costs[priority].append(lambda point: sign * side(point))

    def soft_rule(self, priority, weight):
        side, relation = self.side(), self.random.choice(RELATIONS)
        limit, per = self.random.randint(-3, 6), self.random.choice(["violation", "unit"])
        self.model.prefer(relation(side(self.x), limit), weight, per=per, priority=priority)

        def cost(point):
            missed = distance(relation, side(point), limit)
            return weight * (missed if per == "unit" else missed > 0)

        self.costs[priority].append(cost)

    def ranks(self, point):
        order = sorted(self.costs, reverse=True)
        return tuple(sum(cost(point) for cost in self.costs[priority]) for priority in order)

    def objectives(self, point):
        signs = [self.signs[priority] for priority in sorted(self.costs, reverse=True)]
        return tuple(map(operator.mul, signs, self.ranks(point)))

    def optima(self):
        best = min(map(self.ranks, self.points))
        return {point for point in self.points if self.ranks(point) == best}

    def front(self):
        ranks = set(map(self.ranks, self.points))
        return {
            one
            for one in ranks
            if not any(other != one and all(map(operator.le, other, one)) for other in ranks)
        }
