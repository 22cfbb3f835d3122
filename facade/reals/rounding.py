"""Makes an objective whole although its floats were computed, by rounding them."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import NamedTuple

from unanim.errors import RangeError
from unanim.expressions.base import Expr
from unanim.expressions.nodes import LINEAR, RealExpr, constant_value
from unanim.expressions.numbers import exact
from unanim.reals.linear import Ratio, real_nodes, weighted_terms
from unanim.reals.scaling import RoundedFloatError, scaled

DIGITS = (12, 10, 8, 6)
"""Of the largest fractional constant. Fewer are kept only if the sums would pass their limit."""

Form = tuple[dict[Expr, Ratio], Ratio]


class WholeObjective(NamedTuple):
    """The objective is within `error` of `expression / scale`."""

    expression: Expr
    scale: int
    error: Fraction | None = None
    """None if nothing was rounded."""


class _Rounded(NamedTuple):
    expression: Expr
    reach: float
    """How far from 0 its value can lie."""
    error: float


def whole_objective(objective: Expr) -> WholeObjective:
    try:
        return WholeObjective(*scaled(objective))
    except (RoundedFloatError, RangeError):
        # A computed float may by chance be short enough to pass for a decimal.
        calls = [node for node in real_nodes(objective, lambda _: True) if not _is_sum(node)]
    roots = [objective, *(term for call in calls for term in call.terms)]
    forms = {root: _form(root) for root in roots}
    numbers = [n for weights, constant in forms.values() for n in (constant, *weights.values())]
    largest = max((abs(float(n)) for n in numbers if n.denominator > 1), default=1.0)
    for digits in DIGITS:
        scale = Fraction(10) ** max(digits - 1 - math.floor(math.log10(largest)), 0)
        known: dict[Expr, _Rounded] = {}
        for call in calls:
            known[call] = _call(call, [_sum(forms[term], scale, known) for term in call.terms])
        rounded = _sum(forms[objective], scale, known)
        try:
            # The error was itself summed in floats.
            return WholeObjective(*scaled(rounded.expression), Fraction(1.001 * rounded.error))
        except RangeError as error:
            refusal = error
    raise refusal


def has_computed_costs(objective: Expr | None) -> bool:
    if not isinstance(objective, RealExpr) or objective.continuous:
        return False
    return whole_objective(objective).error is not None


def _is_sum(node: RealExpr) -> bool:
    is_share = node.operation == "/" and bool(constant_value(node.terms[1]))
    return node.operation == LINEAR or is_share


def _form(root: Expr) -> Form:
    """Multiplied out exactly, with a division by a constant as a weight."""
    weights, constant = weighted_terms(root, exact)
    while shares := [term for term in weights if isinstance(term, RealExpr) and _is_sum(term)]:
        for share in shares:
            factor = weights.pop(share) / exact(constant_value(share.terms[1]))
            inner, offset = weighted_terms(share.terms[0], exact)
            constant += factor * offset
            for term, weight in inner.items():
                weights[term] = weights.get(term, 0) + factor * weight
    return weights, constant


def _sum(form: Form, scale: Fraction, known: dict[Expr, _Rounded]) -> _Rounded:
    weights, constant = form
    unit = scale.numerator
    near = Fraction(round(constant * unit), unit)
    reach, error = abs(float(near)), abs(float(constant - near))
    terms, factors = [], []
    for term, weight in weights.items():
        inner = known.get(term) or _Rounded(term, max(-term.lower, term.upper), 0.0)
        whole, rest = divmod(
            2 * weight.numerator * unit + weight.denominator, 2 * weight.denominator
        )
        miss = abs(rest - weight.denominator) / (2 * weight.denominator * unit)
        reach += abs(whole) / unit * inner.reach
        error += miss * inner.reach + (abs(whole) / unit + miss) * inner.error
        terms.append(inner.expression)
        factors.append(Fraction(whole, unit))
    is_plain = factors == [1] and not near
    return _Rounded(terms[0] if is_plain else RealExpr(LINEAR, terms, factors, near), reach, error)


def _call(call: RealExpr, operands: list[_Rounded]) -> _Rounded:
    name, first, last = call.operation, operands[0], operands[-1]
    node = RealExpr(name, [each.expression for each in operands], call.weights, call.constant)
    if name in ("*", "**"):
        factors = operands if name == "*" else [first] * min(math.ceil(last.reach), 64)
        reach, error = 1.0, 0.0
        for factor in factors:
            error = error * (factor.reach + factor.error) + reach * factor.error
            reach *= factor.reach
        return _Rounded(node, reach, error)
    # All others that can be scaled equal one of their values, or its negation.
    values = operands[name in ("element", "if") :]
    return _Rounded(node, max(each.reach for each in values), max(each.error for each in values))
