"""A user's program for mypy to read. Each `type: ignore` marks a mistake that it must catch."""

from typing import assert_type

import numpy as np
import pandas as pd

import unanim as cp


def build(m: cp.Model) -> None:
    x, b, q = m.int_var(0, 9), m.bool_var(), m.int_vars(0, 7, 8)
    assert_type(x, cp.IntVar)
    assert_type(b, cp.BoolVar)
    assert_type(m.choice_var(["red", "green"]), cp.ChoiceVar)
    assert_type(m.bool_vars({"day": ["Mon"]}), cp.Array)

    assert_type(2 * x - abs(x) // 3 + b, cp.Expr)
    assert_type(~(x == 1) | (x < 3) & b, cp.BoolExpr)
    assert_type(x + q * np.arange(8), cp.Array)
    assert_type(x <= q, cp.Array)
    assert_type(x == q, cp.Array)
    assert_type(q[1:] + range(7) != x, cp.Array)
    assert_type(q.sum(), cp.Expr)
    assert_type(q.min(), cp.Expr)
    assert_type(q.max(), cp.Expr)
    assert_type((q > 0).any(), cp.BoolExpr)
    assert_type((q > 0).all(), cp.BoolExpr)
    assert_type(cp.max(q) + cp.count(q, 1) + cp.element([1, 2], x), cp.Expr)
    assert_type(cp.all_different(q), cp.BoolExpr)
    assert_type(cp.cumulative(q, 2, 1, 3), cp.BoolExpr)
    assert_type(cp.implies(b, x > 0), cp.BoolExpr)
    assert_type(cp.implies(b, q > 0), cp.Array)

    r = m.solve(backend="cpsat", time_limit=1)
    assert_type(r.status, cp.Status)
    assert_type(r[x + 1], int)
    assert_type(r[x / 2], float)
    assert_type(r[b], bool)
    assert_type(m.count(), int)
    assert_type(next(m.solutions()), cp.Result)
    assert_type(next(m.improving()), cp.Result)
    assert_type(cp.compare(m).agree, bool)
    assert_type(cp.compare(m).to_frame(), pd.DataFrame)
    assert_type(cp.load("model.json"), cp.Model)

    m.solve(time_limit="1")  # type: ignore[arg-type]
    m.solve(timelimit=1)  # type: ignore[call-arg]
    m.branch(q, "first-fail")  # type: ignore[arg-type]
    m.minimize(q)  # type: ignore[arg-type]
    cp.circuit(q, q)  # type: ignore[call-arg]
    cp.all_diferent(q)  # type: ignore[attr-defined]
