"""Reads a constraint as a numeric limit, which can be missed by some amount."""

from __future__ import annotations

from unanim.catalogue import logic
from unanim.catalogue.values.extrema import maximum, minimum
from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.calls import FunctionCall
from unanim.expressions.nodes import EQ, GE, GT, LE, NE, Comparison, Junction
from unanim.expressions.traversal import bottom_up, chain_members, conjuncts

_ALWAYS_DEFINED = frozenset({"abs", "*", "min", "max", "count"})
_DEEPEST = 20


def may_be_undefined(expression: Expr) -> bool:
    return expression.nesting > 0 and any(
        isinstance(node, FunctionCall) and node.application.definition.name not in _ALWAYS_DEFINED
        for node in bottom_up([expression], 0)
    )


def is_defined(expression: Expr) -> BoolExpr:
    return expression >= expression.lower


def excess(constraint: BoolExpr) -> Expr | None:
    """By how much it is missed, which is 0 just where it holds; None if it is no limit.

    A limit is a comparison of numbers, several at once, or an implication of one. It is undefined
    where one of its sides is.
    """
    if isinstance(constraint, Comparison):
        return _excess_of_comparison(constraint)
    if constraint.nesting > _DEEPEST:
        return None
    if isinstance(constraint, Junction) and not constraint.needs_all:
        return _least_excess(chain_members(constraint, False))
    parts = conjuncts(constraint)
    if len(parts) == 1 and parts[0] is constraint:
        return None
    amounts = [excess(part) for part in parts]
    return None if any(amount is None for amount in amounts) else logic.sum(amounts)


def _excess_of_comparison(comparison: Comparison) -> Expr | None:
    left, relation, right = comparison.left, comparison.relation, comparison.right
    if relation == NE or (isinstance(left, BoolExpr) and isinstance(right, BoolExpr)):
        return None
    if relation == EQ:
        return abs(left - right)
    gap = right - left if relation in (GE, GT) else left - right
    return maximum(0, gap if relation in (LE, GE) else gap + 1)


def _least_excess(choices: list[BoolExpr]) -> Expr | None:
    amounts = [excess(choice) for choice in choices]
    limits = [amount for amount in amounts if amount is not None]
    if not limits:
        return None
    least = minimum(limits) if len(limits) > 1 else limits[0]
    escapes = [choice for choice, amount in zip(choices, amounts, strict=True) if amount is None]
    if may_be_undefined(least):
        escapes = choices
    return logic.if_then_else(logic.any(escapes), 0, least) if escapes else least
