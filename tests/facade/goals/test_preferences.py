"""Soft rules, against plain Python."""

import numpy as np
import pytest

import unanim as cp
from tests.facade.goals.cases import Case


def test_the_cheapest_violations_are_found(each_backend):
    for seed in range(3 if each_backend == "minizinc" else 25):
        case = Case(seed)
        result = case.model.solve(each_backend)
        assert result.status == "optimal"
        assert result.values in case.optima()
        assert (result.objective,) == case.objectives(result.values)


def test_soft_rules_remove_no_solution_and_their_costs_add_up():
    for seed in range(0, 15, 3):
        case = Case(seed)
        listed = list(case.model.solutions())
        assert sorted(result.values for result in listed) == case.points
        for result in listed[::7]:
            assert result.violations.cost.sum() == result.objective == case.ranks(result.values)[0]


def test_each_cell_is_charged_at_its_own_weight():
    m = cp.Model()
    x = m.int_vars(0, 9, (2, 2), name="x")
    m.add(x == [[5, 0], [3, 4]])
    m.prefer(x <= 2, weight=[10, 0], name="low", per="unit")
    m.prefer(x[0, 1] == 1, 7)
    result = m.solve()
    table = result.violations
    assert table.drop(columns="source").to_dict("list") == {
        "rule": ["low", "low", "x[0, 1] == 1"],
        "position": [(0, 0), (1, 0), None],
        "amount": [3, 1, 1],
        "weight": [10, 10, 7],
        "cost": [30, 10, 7],
        "priority": [0, 0, 0],
    }
    assert table.source[0].startswith("test_preferences.py:")
    assert result.objective == 47
    assert "low: x[0, 0] <= 2" in str(m)


def test_a_model_without_soft_rules_has_no_violations():
    m = cp.Model()
    m.bool_var()
    assert m.solve().violations.empty


@pytest.mark.parametrize(
    ("rule", "amount"),
    [
        (lambda x, y: (x >= 2) & (y <= 1), lambda x, y: max(2 - x, 0) + max(y - 1, 0)),
        (lambda x, y: (x >= 3) | (y >= 3), lambda x, y: 3 - max(x, y)),
        (lambda x, y: cp.implies(x == 1, y <= 0), lambda x, y: y * (x == 1)),
        (lambda x, y: x // y <= 1, lambda x, y: max(x // y - 1, 0) if y else 1),
        (
            lambda x, y: (y <= 0) | (x // y <= 1),
            lambda x, y: min(y, max(x // y - 1, 0)) if y else 0,
        ),
        (lambda x, y: cp.all(cp.array([x, y]) >= 2), lambda x, y: max(2 - x, 0) + max(2 - y, 0)),
    ],
)
def test_units_of_compound_and_partial_limits(rule, amount):
    m = cp.Model()
    x, y = m.int_vars(0, 3, 2)
    m.prefer(rule(x, y), per="unit")
    costs = {result.values: result.objective for result in m.solutions()}
    assert costs == {(a, b): amount(a, b) for a in range(4) for b in range(4)}


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda m, x: m.prefer(cp.all_different(x), per="unit"), "no numeric limit"),
        (lambda m, x: m.prefer([x <= 1, x[0] != 1], per="unit"), "no numeric limit"),
        (lambda m, x: m.prefer(x <= 1, per="units"), "per must be"),
        (lambda m, x: m.prefer(x <= 1, [1, -2]), "negative"),
        (lambda m, x: m.prefer(x <= 1, [1, np.nan]), "nan"),
        (lambda m, x: m.prefer(x <= 1, [1, 2, 3]), "do not fit"),
        (lambda m, x: m.prefer(x[0] <= 1, [1, 2]), "one weight"),
        (lambda m, x: m.prefer(x[0] <= 1, x[1]), "expected a"),
        (lambda m, x: m.prefer(x), "Boolean is needed"),
        (lambda m, x: m.prefer(cp.Model().bool_var()), "another model"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(mistake, message):
    m = cp.Model()
    x = m.int_vars(0, 3, 2)
    with pytest.raises(cp.ModelError, match=message):
        mistake(m, x)
    assert m.objective is None
