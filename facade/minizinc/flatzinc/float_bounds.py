"""The bounds that follow from a float constraint.

Such constraints hold within a tolerance, so each bound is widened by more than that. A bound that
is too wide loses nothing, as the constraint itself stays.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from math import inf
from typing import Any

from unanim.expressions.nodes import RELATIVE_TOLERANCE, TOLERANCE
from unanim.minizinc.flatzinc.items import Term
from unanim.minizinc.flatzinc.limits import Limits, absolute, element, magnitude, maximum, minimum

_SAFETY = 10
# A wider integer is more than some back ends take, so a guess serves better.
_WIDEST_INTEGER = 5 * 10**8


def _margin(size: float) -> float:
    return _SAFETY * (TOLERANCE + RELATIVE_TOLERANCE * abs(size))


def _between(term: Term, lower: float, upper: float) -> Limits:
    lower, upper = lower - _margin(lower), upper + _margin(upper)
    if term.is_real:
        yield term, lower if math.isfinite(lower) else -inf, upper if math.isfinite(upper) else inf
    else:
        yield (
            term,
            math.ceil(lower) if abs(lower) <= _WIDEST_INTEGER else -inf,
            math.floor(upper) if abs(upper) <= _WIDEST_INTEGER else inf,
        )


def _at_most(weights: list[float], terms: list[Term]) -> Limits:
    """The weighted sum is at most 0."""
    pairs = [(weight, term) for weight, term in zip(weights, terms, strict=True) if weight]
    least = [weight * (term.lower if weight > 0 else term.upper) for weight, term in pairs]
    known = [part for part in least if part != -inf]
    # A float variable may also pass its own bounds by the tolerance.
    overshoot = TOLERANCE * sum(abs(weight) for weight, term in pairs if term.is_real and term.name)
    slack = _margin(2 * sum(map(abs, known))) + overshoot - math.fsum(known)
    for (weight, term), own in zip(pairs, least, strict=True):
        if len(least) - len(known) == (own == -inf):
            most = (slack if own == -inf else slack + own) / abs(weight)
            yield from _between(term, -inf, most) if weight > 0 else _between(term, -most, inf)


def _equal(weights: list[float], terms: list[Term]) -> Limits:
    yield from _at_most(weights, terms)
    yield from _at_most([-weight for weight in weights], terms)


def _linear(rule: Callable[[list[float], list[Term]], Limits]) -> Callable[..., Limits]:
    def limits(weights: list[Term], terms: list[Term], bound: Term) -> Limits:
        if all(not weight.name for weight in weights):
            yield from rule([*(weight.lower for weight in weights), -1], [*terms, bound])

    return limits


def _clearance(term: Term) -> Any:
    """Its least distance from 0."""
    return max(term.lower - _margin(0), -term.upper - _margin(0), 0)


def _product(left: Term, right: Term, result: Term) -> Limits:
    corners = [
        a * b if a and b else 0
        for a in (left.lower - _margin(0), left.upper + _margin(0))
        for b in (right.lower - _margin(0), right.upper + _margin(0))
    ]
    yield from _between(result, 0 if left is right else min(corners), max(corners))
    most = magnitude(result) + _margin(magnitude(result))
    if left is right:
        yield from _between(left, -math.sqrt(most), math.sqrt(most))
    for factor, other in ((left, right), (right, left)):
        if clearance := _clearance(other):
            yield from _between(factor, -most / clearance, most / clearance)


def _quotient(dividend: Term, divisor: Term, result: Term) -> Limits:
    if magnitude(divisor) < inf:
        most = (magnitude(result) + _margin(magnitude(result))) * (magnitude(divisor) + _margin(0))
        yield from _between(dividend, -most, most)
    if clearance := _clearance(divisor):
        most = (magnitude(dividend) + _margin(0)) / clearance
        yield from _between(result, -most, most)


def _root(operand: Term, result: Term) -> Limits:
    most = result.upper + _margin(result.upper)
    yield from _between(operand, 0, most * most)
    yield from _between(result, 0, math.sqrt(operand.upper + _margin(operand.upper)))


def _widened(rule: Callable[..., Limits]) -> Callable[..., Limits]:
    return lambda *arguments: (wide for limit in rule(*arguments) for wide in _between(*limit))


FLOAT_RULES: dict[str, Callable[..., Limits]] = {
    "int2float": lambda a, b: _equal([1, -1], [a, b]),
    "float_eq": lambda a, b: _equal([1, -1], [a, b]),
    "float_le": lambda a, b: _at_most([1, -1], [a, b]),
    "float_lt": lambda a, b: _at_most([1, -1], [a, b]),
    "float_plus": lambda a, b, c: _equal([1, 1, -1], [a, b, c]),
    "float_lin_eq": _linear(_equal),
    "float_lin_le": _linear(_at_most),
    "float_lin_lt": _linear(_at_most),
    "float_in": lambda value, low, high: _between(value, low.lower, high.upper),
    "float_times": _product,
    "float_div": _quotient,
    "float_abs": _widened(absolute),
    "float_sqrt": _root,
    "float_max": _widened(lambda a, b, result: maximum(result, [a, b])),
    "float_min": _widened(lambda a, b, result: minimum(result, [a, b])),
    "array_float_maximum": _widened(maximum),
    "array_float_minimum": _widened(minimum),
    "array_float_element": _widened(element),
    "array_var_float_element": _widened(element),
}
