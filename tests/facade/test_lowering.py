"""The shape of the flat tables, on which the solvers' speed depends."""

import pickle

import numpy as np
import pytest

import unanim as cp
from tests.facade.doubles import Recorder, lowered
from unanim.flat import AT_MOST, EQUAL, NOT_EQUAL, UNGUARDED


def rows(flat):
    linears = flat.linears
    return [
        (guard, dict(zip(linears.variables[a:b], linears.coefficients[a:b], strict=True)), *rest)
        for guard, a, b, *rest in zip(
            linears.guards,
            linears.starts,
            linears.starts[1:],
            linears.relations,
            linears.bounds,
            strict=False,
        )
    ]


@pytest.fixture
def m():
    model = cp.Model()
    model.int_vars(0, 9, 3)
    model.bool_var()
    return model


def test_unary_constraints_become_domains(m):
    x, y, z, p = m.variables
    m.add(2 * x >= 5, x != 6, 3 * y == 12, z < 4, ~p)
    flat = lowered(m)
    assert (flat.lower, flat.upper) == ([3, 4, 0, 0], [9, 4, 3, 0])
    assert flat.values == {0: [3, 4, 5, 7, 8, 9]}
    assert (rows(flat), flat.clauses.literals) == ([], [])
    assert list(x.domain) == list(range(10))


def test_binary_constraints_stay_two_term_rows(m):
    x, y, z, _ = m.variables
    m.add(x != y, 2 * x + 5 <= 2 * z + y - y)
    assert rows(lowered(m)) == [
        (UNGUARDED, {0: 1, 1: -1}, NOT_EQUAL, 0),
        (UNGUARDED, {0: 1, 2: -1}, AT_MOST, -3),
    ]


def test_a_value_has_one_boolean(m):
    x, y, _, p = m.variables
    m.add((x == 3) + y <= 9, (x != 3) | p, cp.implies(x + 1 == 4, p))
    unary = [row for row in rows(lowered(m)) if row[1].keys() == {0}]
    assert unary[:2] == [(4, {0: 1}, EQUAL, 3), (~4, {0: 1}, NOT_EQUAL, 3)]
    assert len(lowered(m).lower) == 5


def test_a_disjunction_is_half_reified_unless_counting(m):
    x, y, _, _ = m.variables
    m.add((x + 2 <= y) | (y + 3 <= x))
    flat = lowered(m)
    assert rows(flat) == [(4, {0: 1, 1: -1}, AT_MOST, -2), (5, {0: -1, 1: 1}, AT_MOST, -3)]
    assert flat.clauses.literals == [4, 5]
    assert [row[0] for row in rows(lowered(m, counting=True))] == [4, ~4, 5, ~5]


def test_a_users_boolean_is_the_guard(m):
    x, y, z, p = m.variables
    m.add(p == (x < y), cp.implies(~p, (x + z == 7) & (y != z)))
    flat = lowered(m)
    assert [row[0] for row in rows(flat)] == [3, ~3, ~3, ~3]
    assert len(flat.lower) == 4


def test_equal_sub_expressions_are_merged(m):
    x, y, z, _ = m.variables
    m.add(abs(x - y) + z <= 9, abs(-y + x) + z >= 2, cp.max([x, z]) + y == 9, cp.max([x, z]) != y)
    assert [row.kind for row in lowered(m).rows] == ["absolute", "maximum"]


def test_bounding_a_function_needs_no_auxiliary(m):
    x, y, z, _ = m.variables
    m.add(abs(x - y) != 2, cp.max([x, y]) <= z)
    flat = lowered(m)
    assert (len(flat.lower), len(rows(flat)), flat.rows) == (4, 4, [])


def test_indexing_constants_is_a_lookup_on_the_users_variables(m):
    x, y, _, _ = m.variables
    m.add(y == cp.element(np.array([4, 1, 7]), x))
    flat = lowered(m)
    [row] = flat.rows
    assert (row.kind, row.arguments) == ("lookup", {"index": 0, "values": [4, 1, 7], "result": 1})
    assert (flat.lower, flat.upper) == ([0, 1, 0, 0], [2, 7, 9, 1])


def test_a_shared_auxiliary_follows_a_narrowed_domain():
    m = cp.Model()
    x, y = m.int_var(-3, 0), m.int_var(0, 9)
    m.add(cp.element([y, 5, 7, y], -x) > 1, y // -x == 1)
    flat = lowered(m)
    [divisor] = [row.arguments["divisor"] for row in flat.rows if row.kind == "quotient"]
    assert flat.lower[divisor] == 1


def test_offsets_are_views(m):
    m.add(cp.all_different(cp.array(m.variables[:3]) - range(3)))
    [row] = lowered(m).rows
    assert (row.arguments["variables"], row.arguments["offsets"]) == ([0, 1, 2], [0, -1, -2])


def test_rows_remember_their_constraint(m):
    x, y, z, p = m.variables
    m.add(x < y, x > 0, cp.all_different([x, y, z]), p | (z == 1) | (y == 4))
    flat = pickle.loads(pickle.dumps(lowered(m)))
    assert (flat.linears.sources[0], flat.rows[0].source, flat.clauses.sources) == (0, 2, [3])


def test_hints_and_advice_reach_the_back_end(m):
    x, y, z, p = m.variables
    m.add(z < 5)
    m.branch([y, x], "first_fail", "split")
    recorder = Recorder()
    m.solve(recorder, hint={cp.array([x, y]): [1, 2], z: 7, p: True}, seed=4, options={"a": 1})
    [advice], request = recorder.flat.advice, recorder.request
    assert (advice.variables, advice.variable_order, advice.value_order) == (
        [1, 0],
        "first_fail",
        "split",
    )
    assert (request.hint, request.seed, request.options) == ({0: 1, 1: 2, 3: 1}, 4, {"a": 1})


def test_a_huge_decomposition_is_refused_with_its_place():
    m = cp.Model()
    m.add(~cp.all_different(m.int_vars(0, 5000, 5000)))
    with pytest.raises(cp.UnsupportedError, match=r"all_different.*limit.*test_lowering\.py:\d+"):
        lowered(m, counting=True)


def test_a_row_that_could_overflow_is_refused():
    m = cp.Model()
    x, y = m.int_vars(-(2**62), 2**62, 2)
    m.add(x <= y)
    with pytest.raises(cp.UnsupportedError, match=r"2\*\*62"):
        lowered(m)


def test_calls_are_merged_only_if_their_arguments_are_equal():
    m = cp.Model()
    x, index, flag = m.int_vars(0, 9, 3), m.int_var(0, 2), m.bool_var()
    lists = [[0, 2, 1], [x[0], x[2], x[1]], [x[0], 2, x[1]], [x[0], ~flag, 0], [x[0], flag, 0]]
    m.minimize(cp.sum([cp.element(items, index) for items in lists * 2]))
    assert len(lowered(m).rows) == len(lists)
