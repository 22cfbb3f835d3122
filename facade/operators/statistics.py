"""The mean of some expressions, and how far they lie apart. All are exact."""

from __future__ import annotations

from unanim.catalogue.values.extrema import maximum, minimum
from unanim.errors import ModelError
from unanim.expressions.base import Expr
from unanim.expressions.nodes import total


def _count(items: list[Expr]) -> int:
    if not items:
        raise ModelError("an empty array or group has no mean and no spread")
    return len(items)


def mean(items: list[Expr]) -> Expr:
    return total(items) / _count(items)


def spread(items: list[Expr]) -> Expr:
    _count(items)
    return maximum(items) - minimum(items)


def deviation(items: list[Expr]) -> Expr:
    return total([abs(offset) for offset in _offsets(items)]) / len(items) ** 2


def variance(items: list[Expr]) -> Expr:
    """Unlike the mean square less the squared mean, a sum of squares has a bound of 0 at once."""
    return total([offset**2 for offset in _offsets(items)]) / len(items) ** 3


def _offsets(items: list[Expr]) -> list[Expr]:
    """Each one's distance from the mean, times their number."""
    count = _count(items)
    # A function's value gets one variable, where a sum would be written out in every offset.
    whole = maximum([total(items)])
    return [count * item - whole for item in items]
