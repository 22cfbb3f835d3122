"""Objectives over integers whose floats come from a calculation."""

import itertools
import math

import numpy as np
import pytest

import unanim as cp
from tests.backends.portfolio.cases import idle_the_callers_search
from tests.support import require_backend
from unanim.backends.portfolio.racing.cpsat_member import CpSatMember
from unanim.evaluator import Evaluator
from unanim.reals.rounding import whole_objective


def assignment(size, seed=0):
    costs = np.sqrt(np.random.default_rng(seed).uniform(1, 1e6, (size, size)))
    m = cp.Model()
    x = m.bool_vars((size, size))
    m.add(x.sum(axis=0) == 1, x.sum(axis=1) == 1)
    m.minimize((costs * x).sum())
    orders = itertools.permutations(range(size))
    return m, min(math.fsum(costs[range(size), order]) for order in orders)


@pytest.mark.parametrize("backend", ["auto", "cpsat", "highs", "constraint"])
def test_the_true_value_is_reported(backend):
    m, best = assignment(4)
    r = m.solve(backend if backend == "auto" else require_backend(backend))
    assert (r.status, r.stats["stopped"]) == ("optimal", None)
    assert r.objective == r.bound == pytest.approx(best, rel=1e-15)


def test_the_portfolio_takes_the_bound_of_highs_as_a_proof(monkeypatch):
    idle_the_callers_search(monkeypatch)
    monkeypatch.setattr(CpSatMember, "library", "nonesuch")
    m, best = assignment(6)
    r = m.solve(workers=1)
    assert (r.status, r.objective) == ("optimal", pytest.approx(best, rel=1e-15))
    assert r.stats["found_by"] == "highs"


@pytest.mark.parametrize(
    "objective",
    [
        lambda x, y: math.pi * x - math.e * y + math.sqrt(2),
        lambda x, y: (x + 2 * y) / math.sqrt(7) + 1e6 * x,
        lambda x, y: cp.element(np.log(np.arange(2, 9)), y + 3) * x,
        lambda x, y: cp.max(x / 3 * math.pi, abs(y - math.e)) * 0.37,
        lambda x, y: cp.if_then_else(x > y, math.pi * 1e-7, y * math.e * 1e-7),
        lambda x, y: (x - math.pi / 4) ** 2 + y,
    ],
)
def test_the_stated_error_covers_the_rounding(objective):
    m = cp.Model()
    expression = objective(*m.int_vars(-3, 3, 2))
    whole, scale, error = whole_objective(expression)
    points = map(list, itertools.product(range(-3, 4), repeat=2))
    values = list(map(Evaluator([expression, whole]).values, points))
    assert all(abs(true * scale - near) <= error * scale for true, near in values)
    assert error < 1e-6
    m.maximize(expression)
    r = m.solve()
    assert (r.status, r.objective) == ("optimal", float(max(values)[0]))


def test_no_proof_is_claimed_where_rounding_hides_the_difference():
    m = cp.Model()
    x = m.bool_vars(3)
    m.add(x.sum() == 1)
    m.minimize(x @ [math.pi * 1e13, 0.4, 0.1])
    r = m.solve()
    assert r.status == "feasible" and r.bound <= 0.1 <= r.objective


def test_priorities_ties_and_comparisons():
    m = cp.Model()
    x = m.bool_vars(3)
    m.add(x.sum() == 1)
    m.minimize(x @ [math.pi, math.e, math.e], priority=1)
    assert m.count(optimal=True) == 2
    m.maximize(x @ [9, 1, 2])
    r = m.solve()
    assert (r.status, r.objective, r.bound, r.objectives) == ("optimal", *[math.e] * 2, (math.e, 2))


def test_a_computed_cost_may_happen_to_be_short():
    m = cp.Model()
    x = m.int_var(3, 10**6)
    m.minimize(0.123456789012345 * x)
    r = m.solve()
    assert (r.status, r.objective) == ("optimal", pytest.approx(0.370370367037035, rel=1e-15))


def test_a_computed_weight_stays_a_float_in_a_script():
    m = cp.Model()
    m.prefer(m.int_var(3, 10**6) <= 0, math.sqrt(2), per="unit")
    assert "weight=1.4142135623730951," in m.to_python()
