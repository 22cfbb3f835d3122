"""The outside adapters give the answers that brute force or the literature gives."""

from itertools import permutations

import pytest

from tests.backends import flat_problems
from tests.backends.conftest import OUTSIDE
from tests.backends.flat_cases import (
    KINDS,
    VALUE_ORDERS,
    Builder,
    accepted_cases,
    check_against_brute_force,
    check_enumeration,
    check_solve,
    installed,
    run,
)
from tests.backends.flat_oracle import brute_force
from unanim.backend import Goal
from unanim.errors import ModelError, UnsupportedError
from unanim.flat import AT_MOST, EQUAL, NOT_EQUAL, FlatModel, SearchAdvice

CASES = {"cpsat": 20, "highs": 8, "constraint": 40, "minizinc": 3}


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        (name, kind)
        for name, backend_class in OUTSIDE.items()
        for kind in KINDS
        if kind in {*backend_class.kinds, "linear", "clause", "product"}
        or (kind == "mixed" and backend_class.kinds)
    ],
)
def test_random_rows_agree_with_brute_force(name, kind):
    backend = installed(OUTSIDE[name])
    cases = list(accepted_cases(backend, kind, CASES[name]))
    assert len(cases) == CASES[name]
    for seed, flat in cases:
        check_against_brute_force(backend, flat, seed)


@pytest.mark.parametrize("relation", [AT_MOST, EQUAL, NOT_EQUAL])
@pytest.mark.parametrize("bound", [-2, 1, 2])
@pytest.mark.parametrize("terms", [{0: 2}, {0: -2, 1: 4}])
def test_guarded_booleans_with_a_common_factor(outside, terms, relation, bound):
    builder = Builder()
    *_, guard, equivalent = variables = builder.variables(0, 1, 4)
    builder.clause([0, ~0, 1])
    builder.linear(terms, relation, bound, guard)
    builder.linear(terms, NOT_EQUAL, bound, equivalent)
    builder.linear(terms, EQUAL, bound, ~equivalent)
    check_enumeration(outside, builder.flat, brute_force(builder.flat), variables)


def test_queens_are_counted(outside):
    _, finished = run(outside, flat_problems.queens(8), goal=Goal.COUNT, distinct_on=range(8))
    assert (finished.count, finished.exhausted) == (92, True)


def test_several_workers_lose_no_solution(outside):
    flat = flat_problems.queens(7)
    found, _ = run(outside, flat, goal=Goal.ENUMERATE, distinct_on=range(7), workers=2)
    assert len(found) == len(set(found)) == 40


def test_shortest_golomb_ruler_is_proved(outside):
    found, finished = run(outside, flat_problems.golomb(6), workers=2, seed=2**40)
    assert (found[-1][-1], finished.bound, finished.exhausted) == (17, 17, True)


def test_tour_with_arc_costs(with_globals):
    distances = [[(7 * a + 3) * (5 * b + 2) % 23 - 4 for b in range(6)] for a in range(6)]
    builder = Builder()
    successors, legs = builder.variables(0, 5, 6), builder.variables(-4, 14, 6)
    for successor, row, leg in zip(successors, distances, legs, strict=True):
        builder.row("lookup", index=successor, values=row, result=leg)
    builder.row("circuit", successors=successors)
    builder.minimize(dict.fromkeys(legs, 1))
    tours = [zip((0, *rest), (*rest, 0), strict=True) for rest in permutations(range(1, 6))]
    lengths = [[distances[a][b] for a, b in tour] for tour in tours]
    shortest = min(sum(length) for length in lengths if max(length) <= 14)
    found, finished = run(with_globals, builder.flat)
    assert sum(found[-1][6:]) == finished.bound == shortest


def test_model_without_variables_has_one_solution(outside):
    assert run(outside, FlatModel())[0] == [()]
    assert run(outside, FlatModel(), goal=Goal.ENUMERATE)[0] == [()]
    assert run(outside, FlatModel(), goal=Goal.COUNT)[1].count == 1


def test_constant_objective_is_optimal_at_once(outside):
    builder = Builder()
    builder.variables(0, 9, 12)
    builder.minimize({})
    found, finished = run(outside, builder.flat)
    assert (len(found), finished.exhausted, finished.bound) == (1, True, 0)


@pytest.mark.parametrize("on", [[], [3], [0, 29]])
def test_projection_does_not_visit_the_hidden_solutions(outside, on):
    flat = flat_problems.chain(30)
    flat.upper[0] = flat.upper[29] = 2
    expected = {0: 1, 1: 10, 2: 9}[len(on)]
    found, finished = run(outside, flat, goal=Goal.ENUMERATE, distinct_on=on)
    assert finished.exhausted
    assert len({tuple(solution[v] for v in on) for solution in found}) == len(found) == expected


def test_many_projections_each_hiding_many_solutions(outside):
    _, finished = run(outside, flat_problems.chain(14), goal=Goal.COUNT, distinct_on=[0, 1])
    assert (finished.count, finished.exhausted) == (90, True)


def test_wide_solutions_arrive_whole(outside):
    builder = Builder()
    values = list(range(-10_000, 10_000))
    for value in values:
        builder.constant(value)
    assert run(outside, builder.flat)[0] == [tuple(values)]


def test_hint_is_tried_first(outside):
    hint = dict(enumerate([3, 1, 6, 2, 5, 7, 4, 0]))
    assert run(outside, flat_problems.queens(8), hint=hint)[0] == [tuple(hint.values())]


def test_impossible_hint_excludes_nothing(outside):
    flat = flat_problems.queens(4)
    check_solve(outside, flat, brute_force(flat), hint={0: 0, 1: 0, 2: 10**30})


@pytest.mark.parametrize(("order", "best"), [("min", min), ("split", min), ("max", max)])
def test_input_order_gives_the_lexicographic_extreme(propagating, order, best):
    flat = flat_problems.queens(5)
    flat.advice.append(SearchAdvice(list(range(5)), "input_order", order))
    assert run(propagating, flat)[0] == [best(brute_force(flat))]


@pytest.mark.parametrize(("order", "first"), [("first_fail", 1), ("smallest", 2)])
def test_variable_order_decides_who_gets_the_largest_value(propagating, order, first):
    builder = Builder()
    variables = [builder.variable(low, 9) for low in (4, 6, 0)]
    flat_problems.all_different(builder, variables)
    builder.flat.advice.append(SearchAdvice(variables, order, "max"))
    assert run(propagating, builder.flat)[0][0][first] == 9


def test_median_value_is_tried_first(propagating):
    flat = flat_problems.free_digits(1)
    flat.upper[0] = 8
    flat.advice.append(SearchAdvice([0], "input_order", "median"))
    assert run(propagating, flat)[0] == [(4,)]


@pytest.mark.parametrize("order", VALUE_ORDERS)
@pytest.mark.parametrize("low", [0, 2**30])
def test_advice_works_on_a_huge_domain(propagating, order, low):
    builder = Builder()
    x, y = builder.variables(low, low + 10**9, 2)
    builder.linear({x: 1, y: -1}, EQUAL, 5)
    builder.flat.advice.append(SearchAdvice([x, y], "first_fail", order))
    [(first, second)], _ = run(propagating, builder.flat)
    assert first - second == 5


def test_random_values_follow_the_seed(propagating):
    flat = flat_problems.chain(12)
    flat.advice.append(SearchAdvice(list(range(12)), "input_order", "random"))
    first, again, other = (run(propagating, flat, seed=seed)[0] for seed in (0, 0, 1))
    assert first == again != other


@pytest.mark.parametrize("goal", Goal)
def test_cycle_over_huge_domains_is_refuted(propagating, goal):
    builder = Builder()
    x, size = builder.variable(-(10**9), 10**9), builder.variable(0, 10**9)
    builder.row("absolute", operand=x, result=size)
    builder.linear({size: 1, x: -1}, AT_MOST, -3)
    found, finished = run(propagating, builder.flat, goal=goal, distinct_on=[x])
    assert (found, finished.exhausted) == ([], True)
    assert finished.count == (0 if goal is Goal.COUNT else None)


def test_remainder_over_a_huge_domain(propagating):
    builder = Builder()
    x = builder.variable(0, 10**9)
    builder.row("remainder", dividend=x, divisor=builder.constant(7), result=builder.constant(3))
    builder.minimize({x: -1})
    assert run(propagating, builder.flat)[0][-1][x] == 999_999_997


@pytest.mark.parametrize("scale", [2**28, 2**31 - 9, 2**40, 2**59, 2**62 - 9, 2**70])
def test_large_numbers_are_right_or_refused(with_globals, scale):
    builder = Builder()
    x, y = builder.variable(scale, scale + 9), builder.variable(-3, 3)
    builder.linear({x: 1, y: -2}, EQUAL, scale + 4)
    builder.minimize({x: -1})
    try:
        check_solve(with_globals, builder.flat, brute_force(builder.flat))
    except UnsupportedError as error:
        assert scale > 2**28
        assert "too large" in str(error) or "only within" in str(error)


def test_unknown_option_is_refused(outside):
    with pytest.raises(ModelError, match="no option 'colour'"):
        run(outside, flat_problems.queens(4), options={"colour": 1})
