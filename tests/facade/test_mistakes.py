"""A newcomer's mistakes raise at once, and say what to write instead."""

from fractions import Fraction

import numpy as np
import pytest

import unanim as cp

MISTAKES = {
    "(x < 1) and (y < 1)": "`a & b`",
    "(x < 1) or p": "`a | b`",
    "not p": "`~a`",
    "0 < x < 5": "`(a < x) & (x < b)`",
    "max(x, y)": "cp.max",
    "all(q > 0)": "cp.all",
    "x in [1, 2]": "cp.count",
    "1 if q > 0 else 0": "cp.if_then_else",
    "x % np.float64(1.5)": "`1.5` is not an integer",
    "x >= float('inf')": "inf is not a finite number",
    "m.int_var(0, Fraction(1, 2))": "is not an integer",
    "x + 1e20 == y": "passes the limit",
    "q <= [1, 2, float('nan')]": "nan is not a finite number",
    "6 / q == 2": "`//`",
    "x == 'red'": "the str 'red'",
    "q + None": "NoneType",
    "x == 1 | y == 2": "parentheses",
    "p & 1": "parentheses",
    "~x": "is an integer where a Boolean is needed",
    "q & p": "is an integer where a Boolean is needed",
    "cp.implies(x, p)": "is an integer where a Boolean is needed",
    "[] + (x < y)": "append",
    "[] + (q[:1] < y)": "append",
    "m.add(x)": "`x != 0`",
    "m.add(q)": "`x != 0`",
    "m.add(1)": "`x != 0`",
    "m.add(None)": "expected a constraint",
    "m.add('x < y')": "expected a constraint",
    "m.add({'a': p})": "`.values()`",
    "m.add(p, name=3)": "name must be a string",
    "[4, 5, 6][x]": "cp.element",
    "range(x)": "`result[expression]`",
    "int(x)": "`result[expression]`",
    "m.int_var(9, 0)": "write (0, 9)",
    "m.int_var(5)": "both bounds",
    "m.int_var(0, 1.5)": "not an integer",
    "m.int_var(0, 9, 3)": "name must be a string",
    "m.int_var(0, 1, values=[1])": "not both",
    "m.int_var(values=[])": "at least one value",
    "m.int_var(0, 2**62 + 1)": "2**62",
    "m.int_var(values=[2**63])": "2**62",
    "m.int_vars(0, 9)": "give a shape",
    "m.int_vars(0, 9, -1)": "negative",
    "m.int_vars(0, 9, (10**6, 10**6))": "limit",
    "m.int_vars([0, 5], [1, 4])": "cell 1",
    "m.int_vars([0, 0], 9, 3)": "broadcast",
    "m.int_vars([0, 0], [1, 2**63 - 1])": "2**62",
    "m.int_vars(np.zeros(2), [1.5, 2])": "not an integer",
    "q + [1, 2]": "shapes (3,) and (2,)",
    "q @ [1, 2]": "shapes (3,) and (2,)",
    "q.reshape(2, 2)": "shape (3,)",
    "q.sum(axis=1)": "axis",
    "q + {1, 2, 3}": "no order",
    "q[3]": "shape (3,)",
    "q[q > 0]": "multiply",
    "q.__setitem__(0, 1)": "m.add",
    "np.sort(q)": "np.sort",
    "cp.array([[x], [x, y]])": "one shape",
    "cp.element(q, 3)": "out of range",
    "cp.element(x, q)": "a list first",
    "cp.min([])": "at least one",
    "cp.max(q, q)": "axis=0",
    "cp.sum(x)": "a list or an array",
    "cp.all_different(x)": "a list or an array",
    "cp.table(q, [[1, 2]])": "2 values for 3 variables",
    "cp.no_overlap(q, [1, 2])": "3 durations",
    "cp.inverse(q, [x])": "expected 3",
    "x + other": "another model",
    "q == other": "another model",
    "cp.sum([x, other])": "another model",
    "cp.all_different([x, other])": "another model",
    "m.add(other > 0)": "another model",
    "m.minimize(other)": "another model",
    "m.solve(hint={other: 1})": "another model",
    "m.count(on=[other])": "another model",
    "m.solve()[other]": "another model",
    "m.minimize(q)": "cp.sum",
    "x * 2**62": "2**62",
    "q * 2**60": "2**62",
    "q * np.array([2**63], np.uint64)": "2**62",
    "(q * 2**58).sum()": "2**62",
    "x ** (y * 100)": "2**62",
    "m.branch(q, 'random')": "first_fail",
    "m.branch(q + 1)": "takes variables",
    "m.solutions(on=[x + 1])": "takes variables",
    "m.solutions(limit=-1)": "limit",
    "m.solve(time_limit=-1)": "time_limit",
    "m.solve(time_limit='1')": "time_limit",
    "m.solve(timeout=1)": "time_limit",
    "m.solve(workers=0)": "workers",
    "m.solve(hint=[1])": "dict",
    "m.solve(hint={q: [1, 2]})": "shape",
    "m.check([1, 2])": "2 values for 6 variables",
    "m.subset([]).bool_var()": "shares",
}


@pytest.mark.parametrize(("code", "advice"), MISTAKES.items(), ids=list(MISTAKES))
def test_a_mistake_raises_with_advice(code, advice):
    m = cp.Model()
    x, y, p, q = m.int_var(0, 9), m.int_var(0, 9), m.bool_var(), m.int_vars(0, 9, 3)
    names = {"m": m, "x": x, "y": y, "p": p, "q": q, "other": cp.Model().int_var(0, 9)}
    with pytest.raises(cp.ModelError) as caught:
        eval(code, {"cp": cp, "np": np, "Fraction": Fraction, **names})
    assert advice in str(caught.value)
    assert (len(m.variables), m.constraints, m.objective) == (6, [], None)


def test_a_failed_add_adds_nothing():
    m = cp.Model()
    x = m.int_var(0, 9)
    with pytest.raises(cp.ModelError):
        m.add(x > 1, [x < 5, x])
    assert m.count() == 10
