"""Decimal and fractional coefficients of integer expressions are exact."""

import itertools
import math
import operator
import pickle
import random
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import unanim as cp
from unanim.harness.results.files import read_results

RELATIONS = [operator.eq, operator.ne, operator.le, operator.lt, operator.ge, operator.gt]
SPAN = range(-2, 4)


def random_term(rng, depth):
    """A pair of functions of three variables: one builds the expression, one uses Fractions."""
    text = f"{rng.randint(-30, 30) / rng.choice([2, 4, 10])}"
    given, value = rng.choice([float, Decimal, Fraction, np.float32])(text), Fraction(text)
    place = rng.randrange(3)
    if not depth:
        return (lambda v: given * v[place]), (lambda v: value * v[place])
    (a, a_value), (b, b_value) = random_term(rng, depth - 1), random_term(rng, depth - 1)
    prices = [0.5, 2, 1.25, -0.1, 3, 0.3]
    return rng.choice(
        [
            (lambda v: a(v) + b(v), lambda v: a_value(v) + b_value(v)),
            (lambda v: given - a(v), lambda v: value - a_value(v)),
            (lambda v: a(v) * b(v), lambda v: a_value(v) * b_value(v)),
            (lambda v: a(v) / -3, lambda v: a_value(v) / -3),
            (lambda v: a(v) ** 2, lambda v: a_value(v) ** 2),
            (lambda v: abs(a(v)), lambda v: abs(a_value(v))),
            (lambda v: cp.max(a(v), b(v), given), lambda v: max(a_value(v), b_value(v), value)),
            (lambda v: cp.sum([a(v), given, v[0]]), lambda v: a_value(v) + value + v[0]),
            (
                lambda v: cp.element(prices, v[place] + 2),
                lambda v: Fraction(str(prices[v[place] + 2])),
            ),
            (
                lambda v: cp.if_then_else(v[place] > 0, a(v), given),
                lambda v: a_value(v) if v[place] > 0 else value,
            ),
        ]
    )


def random_case(seed):
    rng = random.Random(seed)
    (left, left_value), (cost, cost_value) = random_term(rng, 2), random_term(rng, 2)
    right, right_value = random_term(rng, 0)
    if seed % 2:
        limit = rng.randint(-20, 20) / 10
        right, right_value = (lambda v: limit), (lambda v: Fraction(str(limit)))
    relation = rng.choice(RELATIONS)
    model = cp.Model()
    xs = model.int_vars(SPAN[0], SPAN[-1], 3, name="x")
    model.add(relation(left(xs), right(xs)))
    model.maximize(cost(xs))
    points = itertools.product(SPAN, repeat=3)
    return model, {v: cost_value(v) for v in points if relation(left_value(v), right_value(v))}


@pytest.mark.parametrize("seed", range(60))
def test_solution_sets_and_values_match_fractions(seed):
    model, expected = random_case(seed)
    found = {each.values: each.objective for each in model.solutions()}
    assert found == {values: float(cost) for values, cost in expected.items()}


def test_optima_match_fractions(each_backend):
    for seed in range(6):
        model, expected = random_case(seed)
        result = model.solve(backend=each_backend)
        best = float(max(expected.values())) if expected else None
        assert (result.objective, result.bound) == (best, best)


@pytest.mark.parametrize("seed", range(20))
def test_saved_pickled_and_printed_models_are_the_same(seed, tmp_path):
    model, expected = random_case(seed)
    model.save(tmp_path / "model.json")
    names = {"cp": cp}
    exec(model.to_python(), names)
    for copy in cp.load(tmp_path / "model.json"), pickle.loads(pickle.dumps(model)), names["model"]:
        found = {each.values: each.objective for each in copy.solutions()}
        assert found == {values: float(cost) for values, cost in expected.items()}


def test_tenths_add_up_where_floats_do_not():
    model = cp.Model()
    take = model.bool_vars(3)
    weight = take @ pd.Series([0.1, 0.2, 0.7])
    model.add(weight == 0.3)
    result = model.solve()
    assert result[take].tolist() == [True, True, False]
    assert result[weight] == 0.3
    assert result[take * [0.1, 0.2, 0.7] / 2].tolist() == [0.05, 0.1, 0]


@pytest.mark.parametrize("digits", [0, 2, 9])
def test_long_weighted_sums_are_exact(digits, tmp_path):
    rng = np.random.default_rng(digits)
    weights = (rng.normal(size=(3, 50)) * 100).round(digits) * rng.integers(0, 2, (3, 50)) + 0.5
    weights = weights.round(digits + 1)
    values = rng.integers(-5, 5, 50)
    exact = [
        sum(Fraction(str(w)) * int(v) for w, v in zip(row, values, strict=True)) for row in weights
    ]
    model = cp.Model()
    xs = model.int_vars(-5, 5, 50, name="x")
    model.add(xs == values, weights @ xs == exact)
    model.minimize((weights * xs).sum() + xs[0] / 3)
    weights[:] = 0.25
    model.save(tmp_path / "model.json")
    names = {"cp": cp}
    exec(model.to_python(), names)
    for each in model, cp.load(tmp_path / "model.json"), names["model"]:
        result = each.solve()
        assert result.objective == result.bound == float(sum(exact) + Fraction(int(values[0]), 3))


def test_a_long_chain_needs_no_recursion():
    model = cp.Model()
    xs = model.bool_vars(3000)
    model.add(sum(0.01 * x for x in xs) >= 29.995)
    model.minimize(sum(x / 8 for x in xs))
    assert model.solve().objective == 375


def test_an_undefined_term_stays_undefined_under_a_weight():
    model = cp.Model()
    x = model.int_var(-1, 1)
    model.add(0.5 * (1 // x) - 0.5 * (1 // x) != 0.25)
    assert {each[x] for each in model.solutions()} == {-1, 1}


def test_a_limit_may_have_any_precision():
    model = cp.Model()
    x = model.int_var(-9, 9)
    model.add(x <= math.sqrt(50), x > -1 / 3, x <= 1e300, x != math.pi, ~(x == math.e))
    assert model.count() == 8


@pytest.mark.parametrize(
    ("code", "advice"),
    [
        ("1 / 3 * x <= 2", "Fraction(1, 3)"),
        ("x * (0.1 + 0.2) <= y", "write 0.3"),
        ("x >= 1.1 * 100", "write 110.0"),
        ("math.pi * x == y", "round(value, 6)"),
        ("1e-15 * x + 1e6 * y <= 1", "fewer digits"),
        ("x / y == 2", "multiply both sides"),
        ("x / 0", "divided by zero"),
        ("(x / 2) // 3", "only an integer"),
        ("cp.all_different([0.5 * x, y])", "only an integer"),
        ("cp.element([1, 2], x / 2)", "only an integer"),
        ("cp.no_overlap([x, y], [1.5, 2])", "only an integer"),
        ("m.add(0.5 * x)", "a number where a Boolean"),
        ("x * Decimal('NaN')", "not a finite number"),
    ],
)
def test_what_cannot_be_exact_is_refused(code, advice):
    m = cp.Model()
    names = {"m": m, "x": m.int_var(0, 200, "x"), "y": m.int_var(1, 9, "y")}
    with pytest.raises(cp.ModelError) as caught:
        eval(code, {"cp": cp, "math": math, "Decimal": Decimal, **names})
    assert advice in str(caught.value)


def test_a_comparison_keeps_decimal_objectives(tmp_path):
    model = cp.Model()
    x = model.int_var(1, 5)
    model.minimize(x / 8 - 12.47)
    report = cp.compare(model, backends=["native", "brute-force"])
    report.to_csv(tmp_path / "results.csv")
    assert report.agree
    assert "-12.345" in repr(report)
    assert report.to_frame()["objective"].tolist() == [-12.345] * 2
    assert [row.objective for row in read_results(tmp_path / "results.csv").rows] == [-12.345] * 2
