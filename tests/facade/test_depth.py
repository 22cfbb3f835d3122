"""Expressions far deeper than Python's recursion limit, or exponential if written as trees."""

import pickle

import pytest

import unanim as cp
from tests.facade.doubles import lowered

DEPTH = 1500
# Each step works alike on numbers and on expressions, given that side's `if_then_else`.
STEPS = {
    "sum": lambda e, x, choose: e + x,
    "right sum": lambda e, x, choose: x - e,
    "shared sum": lambda e, x, choose: (e - e) * 0 + x + e,
    "function": lambda e, x, choose: abs(e - x),
    "partial function": lambda e, x, choose: (e + x) % (x + 1),
    "conditional": lambda e, x, choose: choose(e > x, e - 1, x + 1),
    "conjunction": lambda e, x, choose: (
        (e if hasattr(e, "owner") and e.size else e >= 1) & (x != 2)
    ),
    "alternation": lambda e, x, choose: ((e == 1) | (x == 1)) & (x != 2),
    "parity": lambda e, x, choose: (e > 0) ^ (x > 1),
}


@pytest.mark.parametrize("name", STEPS)
def test_a_deep_expression_works_everywhere(name):
    def nested(x, choose):
        result = x
        for _ in range(DEPTH):
            result = STEPS[name](result, x, choose)
        return result

    m = cp.Model()
    x, y = m.int_var(0, 3), m.int_var(-9999, 9999)
    m.add(y == nested(x, cp.if_then_else))
    expected = [(v, nested(v, lambda test, a, b: a if test else b)) for v in range(4)]
    names = {"cp": cp}
    exec(m.to_python(), names)
    for model in (names["model"], pickle.loads(pickle.dumps(m))):
        assert all(model.check([v, e]) and not model.check([v, e + 1]) for v, e in expected)
    assert len(str(m)) < 3000
    assert len(lowered(m).lower) <= 6 * DEPTH
    assert sorted(s.values for s in m.solutions()) == expected


def test_built_in_sum_is_one_row():
    m = cp.Model()
    x = m.bool_vars(30_000)
    total = sum(2 * item for item in x)
    m.add(total <= 11)
    linears = lowered(m).linears
    assert (linears.variables, linears.bounds) == (list(range(30_000)), [5])
    assert pickle.loads(pickle.dumps(total)).upper == 60_000


def test_a_chain_of_disjunctions_is_one_clause():
    m = cp.Model()
    either = False
    for item in m.bool_vars(5000):
        either |= item
    m.add(either)
    assert lowered(m).clauses.literals == list(range(5000))


def test_shared_sums_are_visited_once():
    m = cp.Model()
    a, b = m.bool_vars(2)
    for _ in range(80):
        a, b = b, a + b
    m.minimize(a)
    objective = lowered(m).objective
    terms = dict(zip(objective.variables, objective.coefficients, strict=True))
    assert terms == {0: 14472334024676221, 1: 23416728348467685}
