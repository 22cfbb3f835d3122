"""No true value may fall outside an interval, a narrowed box or an enclosing line."""

import math
import random
from decimal import Decimal, localcontext
from fractions import Fraction

import pytest

from unanim.native.reals import intervals
from unanim.native.reals.network import RelationNetwork
from unanim.native.reals.relations import ALWAYS, Box, Exponential, Power, Product, Sine, Sum


def precise_sine(angle, quarters):
    """By its series."""
    term, total, order = (Decimal(1), 0, 0) if quarters else (angle, 0, 1)
    while abs(term) > Decimal("1e-70"):
        total, term, order = total + term, -term * angle**2 / ((order + 1) * (order + 2)), order + 2
    return total


CURVES = {
    "product": (Product([0, 1, 2], ALWAYS), lambda a, b: a * b),
    "square": (Power([0, 1], ALWAYS, 2.0), lambda a: a * a),
    "fifth": (Power([0, 1], ALWAYS, 5.0), lambda a: a**5),
    "four thirds": (Power([0, 1], ALWAYS, 4 / 3), lambda a: a ** (Decimal(4) / 3)),
    "exp": (Exponential([0, 1], ALWAYS), Decimal.exp),
    "sin": (Sine([0, 1], ALWAYS, 0), lambda a: precise_sine(a, 0)),
    "cos": (Sine([0, 1], ALWAYS, 1), lambda a: precise_sine(a, 1)),
}


def around(rng, value):
    """Floats on either side of an exact value: as near as they can be, further, or endless."""
    low = high = float(value)
    low = math.nextafter(low, -math.inf) if low > value else low
    high = math.nextafter(high, math.inf) if high < value else high
    gaps = [rng.choice([0, 0, 1e-9, 0.01, 1, 7, math.inf]) * (rng.random() + 0.1) for _ in range(2)]
    return low - gaps[0], high + gaps[1]


@pytest.mark.parametrize("name", CURVES)
def test_a_true_point_survives_narrowing_and_lies_within_the_lines(name):
    curve, function = CURVES[name]
    rng, lines_seen = random.Random(name), 0
    for _ in range(600):
        choices = [0.0, math.pi / 2, 1.0, rng.uniform(-20, 20), rng.gauss(0, 1), rng.gauss(0, 1e-5)]
        operands = [Decimal(rng.choice(choices)) for _ in curve.variables[1:]]
        operands = [abs(each) for each in operands] if name == "four thirds" else operands
        with localcontext(prec=200):
            point = list(map(Fraction, [function(*operands), *operands]))
        lower, upper = map(list, zip(*(around(rng, value) for value in point), strict=True))
        box = Box(lower, upper, [False] * len(point))
        assert curve.revise(box)
        assert all(low <= x <= high for low, x, high in zip(lower, point, upper, strict=True))
        for weights, low, high in curve.lines(box, [float(x) + rng.gauss(0, 0.1) for x in point]):
            lines_seen += 1
            assert low <= sum(Fraction(w) * x for w, x in zip(weights, point, strict=True)) <= high
    assert lines_seen > 500


def test_sums_allow_for_their_own_rounded_coefficients():
    rng = random.Random(0)
    for _ in range(500):
        point = [Fraction(rng.randint(-99, 99), 10 ** rng.randrange(4)) for _ in range(4)]
        weights = [Fraction(rng.randint(1, 99), rng.choice([-3, 10, 7])) for _ in point]
        total = float(sum(w * x for w, x in zip(weights, point, strict=True)))
        row = Sum([0, 1, 2, 3], list(map(float, weights)), (total, total), ALWAYS)
        lower, upper = map(list, zip(*(around(rng, value) for value in point), strict=True))
        box = RelationNetwork([row], [False] * 4).narrow(lower, upper)
        assert all(box.lower[at] <= value <= box.upper[at] for at, value in enumerate(point))


def test_narrowing_is_tight():
    square, two = Power([0, 1], ALWAYS, 2.0), Sum([0], [1.0], (2.0, 2.0), ALWAYS)
    box = RelationNetwork([square, two], [False] * 2).narrow([-math.inf, 0.0], [math.inf, 2.0])
    assert box.span(1) == pytest.approx((math.sqrt(2),) * 2, abs=1e-13)
    assert intervals.factor((1.0, 2.0), (-1.0, 4.0), (-0.5, 9.0)) == pytest.approx((0.25, 9))


def test_a_broken_row_refutes_its_guard():
    network = RelationNetwork([Sum([0], [1.0], (5.0, math.inf), ~1)], [False, True])
    assert network.narrow([0.0, 0.0], [4.0, 1.0]).span(1) == (1, 1)
    assert network.narrow([0.0, 0.0], [4.0, 0.0]) is None
