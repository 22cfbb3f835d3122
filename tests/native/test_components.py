"""Models of several independent parts, against brute force over each part."""

import itertools
import math
import random

import pytest

import unanim as cp
from unanim.native.analysis.components import MAX_COMPONENTS, components_of
from unanim.native.problem import AT_MOST, Linear, Problem

RULES = [
    (lambda a, b, c: a * b >= c, lambda a, b, c: a * b >= c),
    (lambda *x: cp.all_different(x), lambda *x: len(set(x)) == 3),
    (lambda a, b, c: (a < b) | (c == 2), lambda a, b, c: a < b or c == 2),
    (lambda a, b, c: cp.max(a, b, 1) == c, lambda a, b, c: max(a, b, 1) == c),
    (lambda a, b, c: cp.element([2, a, 0], b) != c, lambda a, b, c: [2, a, 0][b] != c),
    (lambda a, b, c: a + b + c == 5, lambda a, b, c: a + b + c == 5),
]


def separable(seed):
    """A model, and for each part its variables, costs and solutions."""
    draw, model, parts = random.Random(seed), cp.Model(), []
    cells = model.int_vars(0, 2, (3, draw.randint(2, 6)))
    for x in cells.T:
        rules = draw.sample(RULES, 2)
        model.add([state(*x) for state, _ in rules])
        points = itertools.product(range(3), repeat=3)
        solutions = [point for point in points if all(holds(*point) for _, holds in rules)]
        parts.append((x, [draw.randint(-3, 3) for _ in x], solutions))
    return model, parts


@pytest.mark.parametrize("seed", range(40))
def test_counts_multiply_and_optima_add_up(seed):
    model, parts = separable(seed)
    count = math.prod(len(solutions) for *_, solutions in parts)
    assert model.count(backend="native") == count
    firsts = [x[0] for x, *_ in parts[1:]]
    projected = math.prod(len({point[0] for point in solutions}) for *_, solutions in parts[1:])
    assert model.count(firsts, backend="native") == (projected if count else 0)
    model.minimize(cp.sum(x @ costs for x, costs, _ in parts))
    result = model.solve("native", options={"eager": seed % 2 == 0})
    if count == 0:
        assert result.status == "infeasible"
    else:
        best = sum(
            min(sum(map(int.__mul__, point, costs)) for point in solutions)
            for _, costs, solutions in parts
        )
        assert (result.status, result.objective) == ("optimal", best)


@pytest.mark.parametrize("workers", [1, 2])
def test_a_count_far_beyond_listing(workers):
    model = cp.Model()
    model.add(cp.all_different(row) for row in model.int_vars(0, 6, (30, 7)))
    eager = {"eager": True}
    assert model.count(backend="native", workers=workers, options=eager) == 5040**30


def test_one_impossible_part_ends_a_count_at_once():
    model = cp.Model()
    model.add(cp.all_different(model.int_vars(0, 39, 40)))
    a, b = model.int_vars(2, 9, 2)
    model.add(a * b == 13)
    assert model.count(backend="native") == 0


def test_advice_still_decides_the_first_solution():
    model = cp.Model()
    x = model.int_vars(0, 39, (2, 40))
    model.add(cp.all_different(x, axis=1))
    model.branch(x, "input_order", "max")
    model.minimize(x[:, 0].sum())
    first = next(model.improving("native"))
    assert first[x].tolist() == [list(range(39, -1, -1))] * 2


def pairs(count, is_costed):
    problem = Problem([0] * 2 * count, [1] * 2 * count)
    problem.linears = [Linear([2 * k, 2 * k + 1], [-1, -1], AT_MOST, -1) for k in range(count)]
    problem.objective = dict.fromkeys(range(2 * count if is_costed else 0), 1)
    return problem


def test_small_and_many_components_share_solvers():
    assert len(components_of(pairs(50, False), True)) == 1
    assert len(components_of(pairs(50, False), False)) == 50
    assert len(components_of(pairs(3000, True), True)) == MAX_COMPONENTS
