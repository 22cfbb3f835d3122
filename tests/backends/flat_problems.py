"""Flat models with known answers, large enough to keep a solver busy."""

import random
from itertools import combinations, pairwise

from tests.backends.flat_cases import Builder
from unanim.flat import AT_MOST, EQUAL, NOT_EQUAL


def all_different(builder, variables, offsets=None):
    offsets = offsets or [0] * len(variables)
    builder.row("all_different", variables=variables, offsets=offsets, strength="auto")


def queens(n):
    builder = Builder()
    columns = builder.variables(0, n - 1, n)
    for slope in (0, 1, -1):
        all_different(builder, columns, [slope * row for row in range(n)])
    return builder.flat


def golomb(count):
    builder = Builder()
    marks = [builder.constant(0), *builder.variables(1, 2 * count**2, count - 1)]
    for left, right in pairwise(marks):
        builder.linear({left: 1, right: -1}, AT_MOST, -1)
    distances = []
    for left, right in combinations(marks, 2):
        distances.append(builder.variable(1, 2 * count**2))
        builder.linear({right: 1, left: -1, distances[-1]: -1}, EQUAL, 0)
    all_different(builder, distances)
    builder.minimize({marks[-1]: 1})
    builder.flat.declared = count
    return builder.flat


def endless():
    """Has solutions at once, but no solver here proves the best in days."""
    return golomb(16)


def endless_without_propagation():
    """The same for plain backtracking, which finds no long ruler."""
    builder = Builder()
    all_different(builder, variables := builder.variables(0, 39, 30))
    builder.minimize(dict.fromkeys(variables, 1))
    return builder.flat


def endless_sums():
    """The same for a linear relaxation: five sums of Booleans, each to be made just half."""
    builder, draw = Builder(), random.Random(0).randrange
    taken, misses = builder.variables(0, 1, 40), builder.variables(0, 4000, 5)
    for miss in misses:
        weights = {variable: draw(1, 100) for variable in taken}
        builder.linear({**weights, miss: 1}, EQUAL, sum(weights.values()) // 2)
    builder.minimize(dict.fromkeys(misses, 1))
    return builder.flat


def free_digits(count):
    builder = Builder()
    builder.variables(0, 9, count)
    return builder.flat


def chain(length):
    builder = Builder()
    for left, right in pairwise(builder.variables(0, 9, length)):
        builder.linear({left: 1, right: -1}, NOT_EQUAL, 0)
    return builder.flat
