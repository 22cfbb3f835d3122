"""Interval arithmetic. Every result holds all true values, whatever the rounding.

An interval is a pair of floats, either of which may be infinite; it is empty if they are crossed.
"""

import math
from typing import Final, TypeAlias

Interval: TypeAlias = tuple[float, float]

INFINITY: Final = float("inf")
LARGEST: Final = 1.7976931348623157e308
# At least four units in the last place, which also covers the C library's `exp`, `log` and `sin`.
ROUNDING: Final = 8.9e-16
_TINY: Final = 1e-300
# An exponent such as 1/3 is itself rounded, and the logarithm of the base magnifies that.
_EXPONENT_ROUNDING: Final = 1e-13
_LARGEST_LOGARITHM: Final = 709.0
_PI: Final = 3.141592653589793
_TURN: Final = 6.283185307179586
# Far more than the error in an angle, relative to its size.
_ANGLE_ROUNDING: Final = 1e-14


def down(value: float) -> float:
    return LARGEST if value == INFINITY else value - abs(value) * ROUNDING - _TINY


def up(value: float) -> float:
    return -down(-value)


def meet(first: Interval, second: Interval) -> Interval:
    return max(first[0], second[0]), min(first[1], second[1])


def hull(first: Interval, second: Interval) -> Interval:
    if first[0] > first[1]:
        return second
    if second[0] > second[1]:
        return first
    return min(first[0], second[0]), max(first[1], second[1])


def negated(span: Interval) -> Interval:
    return -span[1], -span[0]


def add(first: Interval, second: Interval) -> Interval:
    return down(first[0] + second[0]), up(first[1] + second[1])


def subtract(first: Interval, second: Interval) -> Interval:
    return add(first, negated(second))


def _times(first: float, second: float) -> Interval:
    if first == 0.0 or second == 0.0:
        return 0.0, 0.0
    return down(first * second), up(first * second)


def multiply(first: Interval, second: Interval) -> Interval:
    return hull(
        hull(_times(first[0], second[0]), _times(first[0], second[1])),
        hull(_times(first[1], second[0]), _times(first[1], second[1])),
    )


def factor(product: Interval, other: Interval, within: Interval) -> Interval:
    """The values within an interval that, times some of `other`, give some of `product`."""
    if product[0] <= 0.0 <= product[1] and other[0] <= 0.0 <= other[1]:
        return within
    found = INFINITY, -INFINITY
    if other[1] > 0.0:
        found = meet(within, multiply(product, _reciprocal(other)))
    if other[0] < 0.0:
        found = hull(found, meet(within, negated(multiply(product, _reciprocal(negated(other))))))
    return found


def _reciprocal(span: Interval) -> Interval:
    """Of the positive part."""
    return max(down(1.0 / span[1]), 0.0), up(1.0 / span[0]) if span[0] > 0.0 else INFINITY


def _raised(base: float, exponent: float) -> Interval:
    """For a base of at least 0 and a positive exponent."""
    if base == 0.0:
        return 0.0, 0.0
    if math.log(base) * exponent > _LARGEST_LOGARITHM:
        return 1e307, INFINITY
    value = math.sqrt(base) if exponent == 0.5 else math.pow(base, exponent)
    error = 0.0 if exponent == 0.5 or exponent % 1.0 == 0.0 else value * _EXPONENT_ROUNDING
    return max(down(value - error), 0.0), up(value + error)


def _positive_power(base: Interval, exponent: float) -> Interval:
    """Of the part from 0 upwards."""
    if base[1] < 0.0:
        return INFINITY, -INFINITY
    return _raised(max(base[0], 0.0), exponent)[0], _raised(base[1], exponent)[1]


def power(base: Interval, exponent: float) -> Interval:
    """A negative base needs a whole exponent, and a negative exponent a positive base."""
    if exponent == 0.0:
        return 1.0, 1.0
    if exponent < 0.0:
        positive = _positive_power(base, -exponent)
        return _reciprocal(positive) if positive[1] > 0.0 else (0.0, INFINITY)
    above, below = _positive_power(base, exponent), _positive_power(negated(base), exponent)
    if exponent % 1.0 != 0.0:
        return above
    return hull(above, below if exponent % 2.0 == 0.0 else negated(below))


def root(result: Interval, exponent: float, within: Interval) -> Interval:
    """The bases within an interval whose power lies in `result`."""
    above = meet(within, _positive_power(result, 1.0 / exponent))
    if exponent % 1.0 != 0.0:
        return above
    mirrored = result if exponent % 2.0 == 0.0 else negated(result)
    return hull(above, meet(within, negated(_positive_power(mirrored, 1.0 / exponent))))


def exp(span: Interval) -> Interval:
    low = max(down(math.exp(min(span[0], _LARGEST_LOGARITHM))), 0.0)
    return low, up(math.exp(span[1])) if span[1] <= _LARGEST_LOGARITHM else INFINITY


def log(span: Interval) -> Interval:
    if span[1] <= 0.0:
        return INFINITY, -INFINITY
    return down(math.log(span[0])) if span[0] > 0.0 else -INFINITY, up(math.log(span[1]))


def _slack(angles: Interval) -> float:
    return (max(abs(angles[0]), abs(angles[1])) + _TURN) * _ANGLE_ROUNDING


def _may_hold(angles: Interval, phase: float) -> bool:
    """Whether it may hold this angle, give or take whole turns."""
    slack = _slack(angles)
    past = (angles[1] + slack - phase) % _TURN
    return past <= angles[1] - angles[0] + 2.0 * slack


def sine(angles: Interval, quarters: int) -> Interval:
    """The sine of the angles plus so many quarter turns; one quarter gives the cosine."""
    if not angles[1] - angles[0] < _TURN:
        return -1.0, 1.0
    first = math.cos(angles[0]) if quarters % 2 else math.sin(angles[0])
    last = math.cos(angles[1]) if quarters % 2 else math.sin(angles[1])
    if quarters % 4 >= 2:
        first, last = -first, -last
    peak = (1 - quarters) * _PI / 2.0
    low = -1.0 if _may_hold(angles, peak + _PI) else max(down(min(first, last)), -1.0)
    return low, 1.0 if _may_hold(angles, peak) else min(up(max(first, last)), 1.0)


def angles_of(values: Interval, quarters: int, within: Interval) -> Interval:
    """The angles within an interval whose `sine` lies in `values`, which is within ±1."""
    if not within[1] - within[0] < 4.0 * _TURN or _slack(within) > 1.0:
        return within
    slack, shift = _slack(within), quarters * _PI / 2.0
    low, high = math.asin(values[0]), math.asin(values[1])
    found = INFINITY, -INFINITY
    for turn in range(math.floor(within[0] / _TURN) - 1, math.floor(within[1] / _TURN) + 3):
        start = turn * _TURN - shift
        found = hull(found, meet(within, (start + low - slack, start + high + slack)))
        found = hull(found, meet(within, (start + _PI - high - slack, start + _PI - low + slack)))
    return found
