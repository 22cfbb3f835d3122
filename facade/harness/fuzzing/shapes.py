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


def balance(draw: Draw) -> cp.Expr:
    """A permutation with sums over most of it, and two indices that find the same item."""
    items = draw.model.int_vars(1, 4, 4, name="item")
    draw.adopt(items.flat)
    draw.model.add(cp.all_different(items))
    table = draw.constants(5, 0, 4)
    terms = draw.random.choice([items, items * items, [cp.element(table, item) for item in items]])
    draw.model.add(draw.compared(cp.array(terms) @ [1, 1, -1, draw.constant(-1, 0)]))
    first, second = draw.variable(0, 3), draw.variable(0, 3)
    wanted = draw.integer(1, 4)
    draw.model.add(items[first] == wanted, items[second] == wanted + draw.flip(0.3))
    cost: cp.Expr = first - 2 * second + items[0]
    return cost


def teams(draw: Draw) -> cp.Expr:
    """Interchangeable teams, as values or as the columns of a matrix."""
    people = draw.constant(3, 4)
    if draw.flip():
        team = draw.model.int_vars(0, 2, people + 1, name="team")
        for a, b, c in itertools.combinations(team, 3):
            if draw.flip(0.5):
                draw.model.add((a != b) | (b != c) if draw.flip(0.7) else (a == b) | (a == c))
        joins = cp.array([[member == number for number in range(3)] for member in team[:people]])
    else:
        joins = draw.model.bool_vars((people, 3), name="joins")
        draw.model.add(joins.sum(axis=1) == 1)
    loads = cp.array(draw.constants(people, 1, 3)) @ joins
    draw.model.add(loads <= draw.constant(3, 6))
    return cp.max(loads) if draw.flip() else cp.sum([load >= 1 for load in loads])


def switches(draw: Draw) -> cp.Expr:
    """An integer program with covers, conflicts and big-M rows."""
    on = draw.model.bool_vars(draw.constant(4, 6), name="on")
    for _ in range(draw.constant(2, 4)):
        some = draw.random.sample(list(on), draw.constant(2, 4))
        if draw.flip(0.3):
            draw.model.add(~one | ~other for one, other in itertools.combinations(some, 2))
        else:
            draw.model.add(draw.relation()(cp.sum(some), 1))
    first, second, big = draw.variable(0, 4), draw.variable(0, 4), draw.constant(4, 9)
    draw.model.add(first + 2 <= second + big * on[0], second + 1 <= first + big * (1 - on[0]))
    cost: cp.Expr = on @ draw.constants(len(on), draw.constant(-3, 1), 3) + first - second
    return cost


def amounts(draw: Draw) -> cp.Expr:
    """Wide amounts with few values, compared with constants and with a narrow variable."""
    level = draw.variable(0, 3)
    steps = [[0, draw.constant(1, 3), draw.constant(4, 90), 100] for _ in range(2)]
    sizes = [draw.model.int_var(values=values) for values in steps]
    draw.adopt(list(sizes))
    tests = [
        draw.relation()(size, draw.random.choice([*values, level, level]))
        for size, values in zip(sizes * 2, steps * 2, strict=True)
    ]
    draw.model.add(draw.compared(cp.sum(tests)), tests[0] | ~tests[3])
    cost: cp.Expr = sizes[0] - sizes[1] + 30 * level
    return cost


def leap(draw: Draw) -> cp.Expr:
    """Two places that differ by a step, on which there are several rules."""
    start, end, step = draw.variable(0, 5), draw.variable(0, 5), draw.variable(-3, 3)
    draw.model.add(cp.all_different([start, end, draw.variable(0, 5, 2)]), end == start + step)
    draw.model.add((abs(step) == draw.constant(2, 3)) | (start + 2 * step == draw.constant(0, 4)))
    cost: cp.Expr = draw.constant(-2, 2) * start + end
    return cost


SHAPES: list[Callable[[Draw], cp.Expr]] = [schedule, tour, knapsack, colouring, permutation]
SHAPES += [balance, teams, switches, amounts, leap]
