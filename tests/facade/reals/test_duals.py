"""Dual values and reduced costs, against the slopes of the optimum."""

import pickle
import random

import numpy as np
import pandas as pd
import pytest

import unanim as cp

STEP = 1e-3


def program(seed, shifts=(0,) * 5, raised=(0,) * 4):
    draw = random.Random(seed)
    m = cp.Model()
    x = m.real_vars(np.array(raised), np.array(raised) + 3.0)
    sums = [x @ [draw.uniform(0.01, 0.4) for _ in range(4)] for _ in range(3)]
    m.add(sums[0] <= 1 + shifts[0], name="0")
    m.add(0.6 + shifts[1] <= sums[1], name="1")
    m.add(x[0] - 2 * x[1] == draw.uniform(-1, 1) + shifts[2], name="2")
    m.add(x[2] <= 0.7 + shifts[3], name="3")
    m.add(cp.max(sums[2], x[3] / 3) <= 0.9 + shifts[4], name="4")
    (m.maximize if seed % 2 else m.minimize)(x @ [draw.uniform(-9, 9) for _ in range(4)] + 5)
    return m, x


@pytest.mark.parametrize("seed", range(8))
def test_they_are_the_slopes_of_the_optimum(seed):
    m, x = program(seed)
    r = m.solve("cpsat" if seed < 2 else None)

    def slope(**change):
        return (program(seed, **change)[0].solve().objective - r.objective) / STEP

    duals = [slope(shifts=step) for step in STEP * np.eye(5)]
    assert [r.dual(str(rule)) for rule in range(5)] == pytest.approx(duals, abs=1e-4)
    assert r.duals["dual"].tolist() == pytest.approx(duals, abs=1e-4)
    costs = [slope(raised=step) for step in STEP * np.eye(4)]
    assert r.reduced_cost(x) == pytest.approx(costs, abs=1e-4)


def test_they_keep_labels_outlive_changes_and_are_pickled():
    need = pd.DataFrame(
        [[1, 2], [3, 4]], pd.Index(["a", "b"], name="shop"), pd.Index([7, 8], name="week")
    )
    m = cp.Model()
    x = m.real_vars(0, None, {"shop": need.index, "week": need.columns})
    m.add(x >= need, name="need")
    m.minimize((x * (10 * need)).sum())
    r = m.solve()
    m.add(x.sum() >= 99, m.real_var() == 1)
    for result in (r, pickle.loads(pickle.dumps(r))):
        assert result.dual("need")["b", 7] == 30
        assert list(result.duals) == ["rule", "shop", "week", "dual", "slack", "source"]
    assert r.reduced_cost(x).shape == (2, 2) and r.reduced_cost(x["a", 7]) == 0
    with pytest.raises(cp.ModelError, match="there are 'need'"):
        r.dual("want")


def test_a_mixed_program_is_priced_with_its_integers_fixed():
    m = cp.Model()
    power, is_on = m.real_vars(0, 10, 3), m.bool_vars(3)
    m.add(cp.implies(~is_on, power == 0))
    m.add(power.sum() == 14, name="load")
    m.minimize(power @ [2, 5, 8] + is_on @ [7, 9, 4])
    r = m.solve()
    with pytest.raises(cp.ModelError, match="assume="):
        r.dual("load")
    assert m.solve(assume={is_on: r[is_on]}).dual("load") == 5


def test_there_are_none_without_an_optimum_over_reals():
    m = cp.Model()
    m.maximize(m.int_var(0, 3))
    with pytest.raises(cp.ModelError, match="only integers"):
        m.solve().dual("any")
    m.maximize(m.real_var())
    with pytest.raises(cp.ModelError, match="status is `unbounded`"):
        m.solve().dual("any")
