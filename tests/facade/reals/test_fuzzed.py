"""Every global and operator works beside real variables: the fuzzer's models, with a real cost."""

import random

import pytest

import unanim as cp
from tests.support import require_backend
from unanim.harness.fuzzing.cases import make_case
from unanim.harness.runs import RunSettings


def check(number, backend):
    case, rng = make_case(7, number, RunSettings()), random.Random(number)
    m = case.model
    weights = [rng.randint(-9, 9) / 4 for _ in m.variables]
    cost = cp.sum([weight * each for weight, each in zip(weights, m.variables, strict=True)])
    excess = m.real_var()
    m.add(excess >= cost)
    defined = 0 if m.objective is None else 0 * m.objective
    m.minimize(excess + defined)
    totals = [sum(map(float.__mul__, weights, map(float, each))) for each in case.solutions]
    try:
        r = m.solve(backend=backend, time_limit=20)
    except cp.UnsupportedError:
        return "refused"
    if r.status in ("optimal", "infeasible"):
        assert r.objective == (pytest.approx(min(totals), rel=1e-6, abs=1e-6) if totals else None)
    return r.status


@pytest.mark.parametrize("backend", ["native", "cpsat"])
def test_optima_match_brute_force(backend):
    statuses = [check(number, require_backend(backend)) for number in range(100)]
    assert statuses.count("optimal") + statuses.count("infeasible") >= 85
