"""Models whose shape the adapters recognise, and near misses, against brute force."""

import random
from itertools import combinations

import pytest

from tests.backends import flat_problems
from tests.backends.flat_cases import Builder, check_solve
from tests.backends.flat_oracle import brute_force
from unanim.backends.minizinc import MiniZincBackend
from unanim.flat import AT_MOST, NOT_EQUAL


def colouring(builder, choices):
    first = choices.randint(-1, 1)
    vertices = builder.variables(first, first + choices.randint(1, 3), 5)
    for a, b in choices.sample(list(combinations(vertices, 2)), choices.randint(3, 9)):
        builder.linear({a: 1, b: -1}, NOT_EQUAL, int(choices.random() < 0.05))
    if choices.random() < 0.8:
        largest = builder.variable(first + choices.choice([0, 0, 0, 3]), first + 3)
        among = vertices[choices.choice([0, 0, 0, 1]) :]
        builder.row("maximum", variables=among, offsets=[0] * len(among), result=largest)
        builder.minimize({largest: choices.choice([1, 1, 2, -1])})


def knapsack(builder, choices):
    low, high = choices.choice([(0, 1), (0, 1), (-1, 1)])
    items, least = builder.variables(low, high, 7), choices.choice([1, 1, -3])
    for _ in range(choices.randint(1, 2)):
        weights = {item: choices.randint(least, 9) or 1 for item in items}
        builder.linear(weights, AT_MOST, choices.randint(0, 25))
    builder.minimize({item: -choices.randint(least, 9) or 1 for item in items})


def assignment(builder, choices):
    places = [builder.among(choices.sample(range(4), choices.randint(2, 4))) for _ in range(4)]
    if choices.random() < 0.5:
        builder.row("circuit", successors=places)
    else:
        flat_problems.all_different(builder, places, choices.choices([0, 0, 1], k=4))
    terms = {places[0]: -1}
    for place in choices.choices(places, k=2):
        cost = builder.among(choices.sample(range(-1, 3), 3))
        builder.row("lookup", index=place, values=choices.choices(range(-1, 3), k=4), result=cost)
        terms[cost] = choices.choice([-2, 1, 3])
    builder.minimize(terms)


def schedule(builder, choices):
    starts, durations = builder.variables(0, 5, 3), choices.choices([1, 2, 3], k=3)
    present, end = [builder.constant(1)] * 3, builder.variable(0, 8)
    lengths = list(map(builder.constant, durations))
    tasks = {"starts": starts, "durations": lengths, "present": present}
    builder.row("cumulative", **tasks, demands=present, capacity=present[0])
    first = builder.variable(0, 1)
    builder.linear({starts[0]: 1, starts[1]: -1}, AT_MOST, -durations[0], first)
    builder.linear({starts[1]: 1, starts[0]: -1}, AT_MOST, -durations[1], ~first)
    builder.row("maximum", variables=starts, offsets=durations, result=end)
    builder.linear({starts[2]: 1, starts[0]: -1}, AT_MOST, choices.randint(-4, 0))
    builder.minimize({end: choices.choice([1, -1])})


@pytest.mark.parametrize("shape", [colouring, knapsack, assignment, schedule])
def test_optimum_agrees_with_brute_force(with_globals, shape):
    for seed in range(6 if isinstance(with_globals, MiniZincBackend) else 30):
        builder = Builder()
        shape(builder, random.Random(seed))
        check_solve(with_globals, builder.flat, brute_force(builder.flat))
