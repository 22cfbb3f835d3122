"""Means and spreads of arrays."""

import numpy as np
import pandas as pd
import pytest

import unanim as cp
from unanim.backend import Goal
from unanim.solving.run import Run

BY_NUMPY = {
    "mean": np.mean,
    "spread": np.ptp,
    "deviation": lambda a, axis=None: abs(a - a.mean(axis, keepdims=True)).mean(axis),
    "var": np.var,
}


@pytest.mark.parametrize("name", BY_NUMPY)
@pytest.mark.parametrize("axis", [None, 0, 1])
def test_values_are_numpys(name, axis):
    model, values = cp.Model(), np.random.default_rng(0).integers(-9, 9, (3, 4))
    x = model.int_vars(values, values)
    result = model.solve("native")
    for factor in (1, 0.1):
        expected = BY_NUMPY[name](values * factor, axis)
        assert result[getattr(x * factor, name)(axis)] == pytest.approx(expected)


@pytest.mark.parametrize("name", BY_NUMPY)
def test_every_back_end_finds_the_fairest(name, each_backend):
    model = cp.Model()
    x = model.int_vars(0, 4, 3)
    model.add(x @ [1, 2, 4] == 10, x.mean() >= 1.5)
    model.minimize(getattr(x, name)())
    solutions = [
        np.array(x) for x in np.ndindex(5, 5, 5) if np.dot(x, [1, 2, 4]) == 10 and sum(x) > 4
    ]
    result = model.solve(each_backend)
    assert result.status == "optimal"
    assert result.objective == pytest.approx(min(map(BY_NUMPY[name], solutions)))
    assert model.count(backend=each_backend) == len(solutions)


def test_labels_groups_and_reals():
    staff = pd.DataFrame({"team": ["a", "a", "b"]}, pd.Index(["Ann", "Bo", "Cy"], name="nurse"))
    model = cp.Model()
    hours = model.real_vars(0, 9, {"nurse": staff, "day": 2})
    model.add(hours["Ann"] == 2, hours["Bo"] >= 5)
    model.minimize(hours.mean("day").deviation() + hours.sum() / 100)
    result = model.solve("native")
    assert result[hours.mean("day")].to_dict() == pytest.approx({"Ann": 2, "Bo": 5, "Cy": 3.5})
    by_team = result[hours.sum("day").groupby("team").spread()]
    assert by_team.to_dict() == pytest.approx({"a": 6, "b": 0})


@pytest.mark.parametrize("name", ["deviation", "var"])
def test_the_total_is_lowered_once(name):
    model = cp.Model()
    model.minimize(getattr(model.bool_vars((30, 30)).sum(1) * 7.5, name)())
    assert len(Run(model._problem, "native")._lower(Goal.SOLVE).flat.linears.variables) < 5 * 900


def test_nothing_has_no_mean():
    with pytest.raises(cp.ModelError, match="empty"):
        cp.Model().int_vars(0, 1, 0).mean()


@pytest.mark.parametrize("name", ["spread", "deviation", "var"])
def test_no_bound_on_unfairness_is_negative(name):
    model = cp.Model()
    x = model.int_vars(0, 9, 4)
    model.add(cp.all_different(x))
    model.minimize(getattr(x, name)())
    assert min(result.bound for result in model.improving("native")) >= 0
