"""The arithmetic in which CP-SAT and CPMpy agree with each other, and differ from us."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from math import floor, isclose, lcm, log10

import numpy as np

from unanim.catalogue.logic import if_then_else
from unanim.expressions.base import Expr
from unanim.expressions.nodes import Scaled, Sum

# CP-SAT's own `mip_wanted_precision`.
_PRECISION = 1e-6
# The native engine learns only on values within 2**37.
_SMALL_REACH = 1 << 36
_LARGEST_REACH = 1 << 60
_LARGEST_DENOMINATOR = 10**7


def truncated_quotient(dividend: Expr, divisor: Expr) -> Expr:
    """The quotient, rounded towards zero."""
    return _signed(dividend, _signed(divisor, _magnitude(dividend) // _magnitude(divisor)))


def truncated_remainder(dividend: Expr, divisor: Expr) -> Expr:
    """What that quotient leaves, which has the dividend's sign."""
    return _signed(dividend, _magnitude(dividend) % _magnitude(divisor))


def _magnitude(value: Expr) -> Expr:
    return value if value.lower >= 0 else -value if value.upper <= 0 else abs(value)


def _signed(like: Expr, value: Expr) -> Expr:
    if like.lower >= 0:
        return value
    return -value if like.upper <= 0 else if_then_else(like < 0, -value, value)


def float_sum(terms: Sequence[Expr], weights: Sequence[float], offset: float) -> Expr:
    """A weighted sum: exact if the floats stand for simple fractions, and otherwise rounded."""
    factors, constant, scale = whole_weights(terms, weights, offset)
    total = Sum([Scaled(term, factor, 0) for term, factor in zip(terms, factors, strict=True)])
    return divided(total + constant, scale)


def divided(total: Expr, scale: int) -> Expr:
    return total if scale == 1 else total / scale


def whole_weights(
    terms: Sequence[Expr], weights: Sequence[float], offset: float
) -> tuple[list[int], int, int]:
    """The weights and the offset as integers, and the number by which they were multiplied."""
    numbers = np.array([*weights, offset], float)
    extents = np.array([*(max(-term.lower, term.upper) for term in terms), 1], float)
    scale = _scale(numbers, extents)
    *factors, constant = map(int, np.rint(numbers * scale).tolist())
    return factors, constant, scale


def _scale(numbers: np.ndarray, extents: np.ndarray) -> int:
    """A common denominator or, failing that, a power of ten that keeps the sum precise."""
    reach = float(np.abs(numbers) @ np.maximum(extents, 1))
    denominator = 1
    for number in set(numbers.tolist()):
        fraction = Fraction(number).limit_denominator(_LARGEST_DENOMINATOR)
        denominator = lcm(denominator, fraction.denominator)
        is_too_fine = denominator > 1 and denominator * reach > _SMALL_REACH
        if is_too_fine or not isclose(fraction, number, rel_tol=1e-15):
            break
    else:
        return denominator
    scale: int = 10 ** max(floor(log10(_SMALL_REACH / reach)), 0)
    while (
        np.abs(np.rint(numbers * scale) / scale - numbers) @ extents > _PRECISION
        and 10 * scale * reach <= _LARGEST_REACH
    ):
        scale *= 10
    return scale
