"""Turns expressions with decimal or fractional coefficients into integer ones, exactly."""

from __future__ import annotations

import math
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np

from unanim.catalogue.element import element
from unanim.catalogue.logic import if_then_else
from unanim.catalogue.values.extrema import maximum, minimum
from unanim.errors import ModelError, RangeError
from unanim.expressions.base import Expr
from unanim.expressions.nodes import (
    LINEAR,
    Addition,
    Comparison,
    Constant,
    RealExpr,
    Scaled,
    Sum,
    as_boolean,
    constant_value,
    is_constant,
)
from unanim.expressions.numbers import LIMIT, check_range, exact
from unanim.expressions.relations import GE, GT, LE, LT, NE
from unanim.expressions.variables import table_of, variable_sums
from unanim.reals.linear import Ratio, real_nodes, weighted_terms

_LONGEST_CHAIN = 30
_MOST_DIGITS = 15
_LARGEST_EXPONENT = LIMIT.bit_length()
_MIRRORED = {LE: GE, GE: LE, LT: GT, GT: LT}


class RoundedFloatError(ModelError):
    """A float has more digits than anyone would write, so it is not the number that was meant."""


def scaled(expression: Expr) -> tuple[Expr, int]:
    """An integer expression and a positive integer whose quotient is exactly this expression."""
    if not isinstance(expression, RealExpr):
        return expression, 1
    if expression.continuous:
        raise ModelError(f"`{expression!r:.80}` has real variables, so no scale makes it whole")
    try:
        return _Scaler(expression).ratio(expression)
    except RangeError:
        raise _too_fine(expression) from None


def unscaled(value: float, scale: int, expression: Expr) -> Any:
    """The exact value of the expression, given that of its `scaled` form."""
    is_exact = isinstance(value, int) and isinstance(expression, RealExpr)
    return Fraction(value) / scale if is_exact else value


def scaled_comparison(left: Expr, relation: int, right: Expr) -> Comparison:
    if constant_value(right) is None and constant_value(left) is not None:
        left, relation, right = right, _MIRRORED.get(relation, relation), left
    first = scaled(left)
    limit = constant_value(right)
    if limit is not None and (relation > NE or _is_rounded(limit)):
        return _against_constant(*first, relation, limit)
    try:
        (numerator, other), _ = _over_one_denominator([first, scaled(right)])
    except RangeError:
        raise _too_fine(left - right) from None
    return Comparison(numerator, relation, other)


def _against_constant(
    numerator: Expr, denominator: int, relation: int, limit: float | Ratio
) -> Comparison:
    """The numerator is whole, so a limit of any precision can move to a whole number."""
    target = exact(limit) * denominator
    if _is_rounded(limit) and abs(target - round(target)) <= (abs(target) + 1) / 10**12:
        raise _rounded_error(limit)
    if relation <= NE:
        return Comparison(numerator, GE if relation == NE else LT, Constant(numerator.lower))
    whole = math.floor(target) if relation in (LE, GT) else math.ceil(target)
    within = max(numerator.lower - 1, min(numerator.upper + 1, whole))
    return Comparison(numerator, relation, Constant(whole if abs(whole) < 2**62 else within))


def _is_rounded(value: float | Ratio) -> bool:
    """Any decimal of up to 15 digits survives as a float; a longer one comes from rounding."""
    return isinstance(value, float) and float(f"{value:.{_MOST_DIGITS}g}") != value


def _rounded_error(value: float | Ratio) -> ModelError:
    near, short = Fraction(value).limit_denominator(1000), float(f"{value:.12g}")
    if math.isclose(short, value, rel_tol=1e-14):
        advice = f"write {short!r}, or round your data, as in `round(value, 6)`"
    elif math.isclose(near, value, rel_tol=1e-14):
        advice = f"write `Fraction({near.numerator}, {near.denominator})`, or divide the expression"
    else:
        advice = "choose its digits, as in `round(value, 6)` or `array.round(6)`"
    return RoundedFloatError(
        f"{value!r} is a rounded float, which cannot be scaled exactly: {advice}"
    )


def _too_fine(expression: Expr) -> RangeError:
    return RangeError(
        f"scaled to integers, `{expression!r:.80}` passes the limit of ±2**62: give its constants "
        "fewer digits, as in `round(value, 6)`, or narrow the variables' bounds"
    )


@lru_cache(maxsize=4096, typed=True)
def _read(value: float | Ratio) -> Ratio:
    if _is_rounded(value):
        raise _rounded_error(value)
    return value if type(value) is int else exact(value)


def _times(expression: Expr, factor: int) -> Expr:
    if is_constant(expression):
        return Constant(expression.lower * factor)
    return expression if factor == 1 else Scaled(expression, factor, 0)


def _over_one_denominator(ratios: list[tuple[Expr, int]]) -> tuple[list[Expr], int]:
    common = math.lcm(*{denominator for _, denominator in ratios})
    return [_times(numerator, common // denominator) for numerator, denominator in ratios], common


class _Scaler:
    def __init__(self, root: RealExpr) -> None:
        self._parts: dict[Expr, tuple[Expr, int]] = {}
        for node in real_nodes(root, lambda node: True):
            if node.operation != LINEAR:
                self._parts[node] = self._call(node)
            elif len(node.terms) > _LONGEST_CHAIN and (ratio := _scaled_at_once(node)):
                self._parts[node] = ratio

    def ratio(self, node: Expr) -> tuple[Expr, int]:
        if not isinstance(node, RealExpr):
            return node, 1
        weights, constant = weighted_terms(node, _read, self._parts)
        terms, factors = list(weights), list(weights.values())
        for place, term in enumerate(terms):
            if term in self._parts:
                terms[place], denominator = self._parts[term]
                factors[place] = Fraction(factors[place], denominator)
        common = math.lcm(constant.denominator, *{factor.denominator for factor in factors})
        whole = [factor.numerator * (common // factor.denominator) for factor in factors]
        return _weighted_sum(terms, whole, int(constant * common)), common

    def _call(self, node: RealExpr) -> tuple[Expr, int]:
        name = node.operation
        ratios = [self.ratio(term) for term in node.terms]
        (first, first_scale), (last, last_scale) = ratios[0], ratios[-1]
        if name == "abs":
            return abs(first), first_scale
        if name == "*":
            return first * last, first_scale * last_scale
        if name == "/" and is_constant(last) and last.lower:
            sign = 1 if last.lower > 0 else -1
            return _times(first, sign * last_scale), first_scale * abs(last.lower)
        if name == "**" and last_scale == 1 and last.lower >= 0:
            check_range(0, first_scale ** min(last.lower, _LARGEST_EXPONENT))
            return first**last, first_scale**last.lower
        if name in ("min", "max"):
            values, common = _over_one_denominator(ratios)
            return (minimum if name == "min" else maximum)(values), common
        if name == "element":
            values, common = _over_one_denominator(ratios[1:])
            constants = [value.lower for value in values if is_constant(value)]
            return element(constants if len(constants) == len(values) else values, first), common
        if name == "if":
            values, common = _over_one_denominator(ratios[1:])
            return if_then_else(as_boolean(first), *values), common
        advice = "write `//`, multiply both sides by the divisor, or " if name == "/" else ""
        raise ModelError(
            f"`{node!r:.80}` cannot be scaled to integers: {advice}make it equal to a real variable"
        )


def _scaled_at_once(node: RealExpr) -> tuple[Expr, int] | None:
    """A long sum of variables with short decimal weights, without a Fraction for each."""
    ids = [term.id for term in node.terms]
    if node.constant or set(map(type, node.weights)) != {float} or min(ids) < 0:
        return None
    weights = np.array(node.weights)
    for places in range(_MOST_DIGITS + 1):
        whole = np.rint(weights * 10.0**places)
        if np.abs(whole).max() >= 10**_MOST_DIGITS:
            break
        # Division rounds correctly, and no other decimal so short gives the same float.
        if (whole / 10.0**places == weights).all():
            coefficients = whole.astype(np.int64).tolist()
            return variable_sums(table_of(node), [ids], [coefficients], [0])[0], 10**places
    return None


def _weighted_sum(terms: list[Expr], weights: list[int], constant: int) -> Expr:
    if not terms:
        return Constant(constant)
    if len(terms) > _LONGEST_CHAIN:
        result: Expr = Sum(list(map(_times, terms, weights)))
    else:
        result = _times(terms[0], weights[0])
        for term, weight in zip(terms[1:], weights[1:], strict=True):
            result = Addition(result, term, weight)
    return Scaled(result, 1, constant) if constant else result
