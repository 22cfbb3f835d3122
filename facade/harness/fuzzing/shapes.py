"""Tiny models with the structure of classic problems, to which solvers apply special methods.

Each posts its constraints, and returns its usual objective, to be minimised.
"""

import itertools
from collections.abc import Callable

import unanim as cp
from unanim.harness.fuzzing.draw import Draw


def schedule(draw: Draw) -> cp.Expr:
    tasks = draw.constant(3, 5)
    durations = draw.constants(tasks, 0 if draw.flip(0.2) else 1, 3)
    starts = [draw.variable(0, 6, 9 - tasks) for _ in range(tasks)]
    for first, second in itertools.combinations(range(tasks), 2):
        if draw.flip(0.15):
            draw.model.add(starts[first] + durations[first] <= starts[second])
    for _ in range(draw.constant(1, 2)):
        users = draw.random.sample(range(tasks), draw.constant(2, tasks))
        begins, lengths = [starts[k] for k in users], [durations[k] for k in users]
        if draw.flip():
            draw.model.add(cp.no_overlap(begins, lengths))
        else:
            demands = draw.constants(len(users), 1, 3)
            draw.model.add(cp.cumulative(begins, lengths, demands, draw.constant(3, 5)))
    return cp.max([start + length for start, length in zip(starts, durations, strict=True)])


def tour(draw: Draw) -> cp.Expr:
    cities = draw.constant(3, 6)
    costs = [draw.constants(cities, -3 if draw.flip(0.1) else 0, 20) for _ in range(cities)]
    if draw.flip():
        costs = [[costs[min(a, b)][max(a, b)] for b in range(cities)] for a in range(cities)]
    successors = [draw.variable(0, cities - 1) for _ in range(cities)]
    # Brute force can test the pairs early, but the circuit only at the end.
    if cities > 4:
        draw.model.add(one != other for one, other in itertools.combinations(successors, 2))
    draw.model.add(cp.circuit(successors))
    return cp.sum(cp.element(row, after) for row, after in zip(costs, successors, strict=True))


def knapsack(draw: Draw) -> cp.Expr:
    most = draw.constant(1, 2)
    taken = cp.array([draw.variable(0, most) for _ in range(draw.constant(4, 11 - 2 * most))])
    for _ in range(draw.constant(1, 2)):
        weights = draw.constants(len(taken), -2 if draw.flip(0.15) else 1, 12)
        draw.model.add(taken @ weights <= sum(weights) * most // draw.constant(2, 3))
    loss: cp.Expr = taken @ draw.constants(len(taken), -15, 1)
    return loss


def colouring(draw: Draw) -> cp.Expr:
    colours = draw.constant(2, 4)
    vertices = draw.model.int_vars(0, colours - 1, draw.constant(3, 10 - colours), name="colour")
    draw.adopt(vertices.flat)
    density = draw.random.uniform(0.3, 0.8)
    draw.model.add(a != b for a, b in itertools.combinations(vertices, 2) if draw.flip(density))
    return cp.max(vertices)


def permutation(draw: Draw) -> cp.Expr:
    length = draw.constant(3, 5)
    places = draw.model.int_vars(0, length - 1, length, name="place")
    draw.adopt(places.flat)
    draw.model.add(cp.all_different(places[:end]) for end in (length // 2 + 1, length))
    for sign in (1, -1):
        if draw.flip(0.6):
            draw.model.add(cp.all_different(places + [sign * row for row in range(length)]))
    cost: cp.Expr = places @ draw.constants(length, -5, 5)
    return cost


SHAPES: list[Callable[[Draw], cp.Expr]] = [schedule, tour, knapsack, colouring, permutation]
