"""Soft rules, against plain Python."""

import pickle
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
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
        (lambda x, y: x // y <= 1, lambda x, y: max(x // y - 1, 0) if y else 3),
        (
            lambda x, y: (x >= 2) | (x // y <= 1),
            lambda x, y: 0 if y else max(2 - x, 0),
        ),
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


@pytest.mark.parametrize(("limit", "cost"), [(50, 150), (50.5, 149.5), (700, 0)])
def test_an_undefined_side_is_never_the_cheap_way_out(limit, cost):
    m = cp.Model()
    staff = m.int_var(0, 3)
    m.prefer(600 // staff <= limit, per="unit")
    assert m.solve().objective == cost
    assert m.solve(assume={staff: 0}).objective > m.solve(assume={staff: 1}).objective


@pytest.mark.parametrize(
    "text", ["cp.element([1, 5, 2], x)", "cp.element([1, 5.5, 2], x)", "6 // (x + 1)", "2**x"]
)
def test_a_side_that_is_always_defined_is_charged_without_a_test(text):
    for lower, is_tested in [(0, False), (-1, True)]:
        m = cp.Model()
        m.prefer(eval(text, {"cp": cp, "x": m.int_var(lower, 2)}) <= 1, per="unit")
        assert ("if_then_else" in repr(m.objective)) == is_tested


@pytest.mark.parametrize("priority", [0, -1])
def test_with_real_variables_a_side_must_be_defined(priority):
    m = cp.Model()
    x = m.real_var(-5, 9)
    m.prefer(cp.sqrt(x) <= -2, per="unit", priority=priority)
    m.minimize(x)
    assert m.solve()[x] == pytest.approx(0, abs=1e-4)
    assert "must be defined" in str(m.explain(assume=x <= -1, repairs=False))


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda m, x: m.prefer(cp.all_different(x), per="unit"), "no numeric limit"),
        (lambda m, x: m.prefer([x <= 1, x[0] != 1], per="unit"), "no numeric limit"),
        (lambda m, x: m.prefer(m.choice_var([*"abc"]) == "a", per="unit"), "no numeric limit"),
        (lambda m, x: m.prefer(m.choice_vars([*"abc"], 2) == "c", per="unit"), "no numeric limit"),
        (lambda m, x: m.prefer(x <= 1, per="units"), "per must be"),
        (lambda m, x: m.prefer(x <= 1, [1, -2]), "negative"),
        (lambda m, x: m.prefer(x <= 1, [1, np.nan]), "nan"),
        (lambda m, x: m.prefer(x <= 1, [1, 2, 3]), "has the shape"),
        (lambda m, x: m.prefer(x[0] <= 1, [1, 2]), "one weight"),
        (lambda m, x: m.prefer(x[0] <= 1, x[1]), "a weight is a number"),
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


def test_decimal_weights_are_exact(each_backend):
    for seed in range(2 if each_backend == "minizinc" else 9):
        case = Case(seed, (1, 0), weights=[Fraction(1, 3), Fraction(1, 10), Fraction(5, 2)])
        result = case.model.solve(each_backend)
        assert result.status == "optimal" and result.values in case.optima()
        assert result.objectives == tuple(map(float, case.objectives(result.values)))
    m = cp.Model()
    x = m.bool_var()
    m.prefer([x, x], np.array([0.1, 0.2], np.float32))
    m.prefer(~x, Decimal("0.3"))
    assert [each.objective for each in m.solutions(optimal=True, backend=each_backend)] == [0.3] * 2
    m.prefer(x, 1 / 3)
    if each_backend == "minizinc":
        with pytest.raises(cp.UnsupportedError, match="Gecode holds integers only"):
            m.solve(each_backend)
    else:
        assert m.solve(each_backend)[x]


def copies(model, folder):
    model.save(folder / "model.json")
    names = {"cp": cp}
    exec(model.to_python(), names)
    return [
        model,
        cp.load(folder / "model.json"),
        pickle.loads(pickle.dumps(model)),
        names["model"],
    ]


def test_units_are_those_that_the_user_wrote(tmp_path):
    m = cp.Model()
    x = m.int_var(8, 9)
    m.prefer(0.25 * x <= 1.5, Fraction(1, 3), per="unit")
    m.prefer(0.5 * x < 4, 0.1, per="unit")
    for again in copies(m, tmp_path):
        result = again.solve()
        assert result.violations.amount.tolist() == [0.5, 0.5]
        assert result.objective == float(Fraction(1, 6) + Fraction(1, 20))


def test_weights_align_by_label_and_violations_carry_labels(tmp_path):
    m = cp.Model()
    work = m.bool_vars({"nurse": ["Ann", "Bo"], "day": [1, 2]})
    m.add(work.sum("nurse") == 1)
    wishes = pd.DataFrame([[9, 1.5], [2, 7]], index=["Bo", "Ann"], columns=[2, 1])
    m.prefer(~work, wishes, "off")
    m.prefer(work.sum("day") >= 2, {"Bo": 1, "Ann": 0}, "hours", per="unit")
    for again in copies(m, tmp_path)[:3]:
        assert again.solve().violations[["rule", "nurse", "day", "cost"]].values.tolist() == [
            ["off", "Ann", 2, 2],
            ["off", "Bo", 1, 1.5],
            ["hours", "Bo", None, 1],
        ]
    with pytest.raises(cp.ModelError, match="Bo"):
        m.prefer(~work, pd.Series({"Ann": 1}).rename_axis("nurse"))
