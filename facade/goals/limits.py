"""Reads a constraint as a numeric limit, which can be missed by some amount."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from unanim.aggregates import key_of
from unanim.catalogue import logic
from unanim.catalogue.values.extrema import maximum, minimum
from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.calls import FunctionCall
from unanim.expressions.nodes import (
    LINEAR,
    Comparison,
    Junction,
    RealComparison,
    RealExpr,
    constant_value,
    is_continuous,
)
from unanim.expressions.numbers import LIMIT
from unanim.expressions.relations import EQ, GE, GT, LE, NE
from unanim.expressions.traversal import bottom_up, chain_members, conjuncts
from unanim.expressions.variables import VariableSum, table_of
from unanim.reals.scaling import scaled

_ALWAYS_DEFINED = frozenset({"abs", "*", "min", "max", "count", LINEAR, "if", "variable"})
_DEEPEST = 20

Adjustment = Callable[[Expr], Expr]


def may_be_undefined(expression: Expr) -> bool:
    return expression.nesting > 0 and any(map(_is_partial, bottom_up([expression], 0)))


def _is_partial(node: Expr) -> bool:
    if isinstance(node, FunctionCall):
        definition = node.application.definition
        is_total = definition.is_built_in and _is_total(definition.name, node.application.arguments)
        return not is_total and key_of(node) is None
    if not isinstance(node, RealExpr):
        return False
    if node.operation == "/":
        return constant_value(node.terms[1]) is None
    if node.operation == "element":
        return not _is_total("element", [node.terms[1:], node.terms[0]])
    return node.operation not in _ALWAYS_DEFINED


def _is_total(name: str, arguments: list[Any]) -> bool:
    """Whether the function has a value everywhere within its arguments' bounds."""
    if name == "element":
        items, index = arguments
        return bool(index.lower >= 0 and index.upper < len(items))
    if name in ("//", "%"):
        return bool(arguments[1].lower > 0 or arguments[1].upper < 0)
    return bool(arguments[1].lower >= 0) if name == "**" else name in _ALWAYS_DEFINED


def is_defined(expression: Expr) -> BoolExpr:
    if is_continuous(expression):
        return 0 * expression <= 0
    whole = scaled(expression)[0]
    return whole >= whole.lower


def charged_units(constraint: BoolExpr) -> Expr | None:
    """As `excess`, but a comparison with an undefined side is missed by more than it can be
    otherwise. Real variables allow no such amount, so with them it stays undefined.
    """
    return excess(constraint, _worst_if_undefined)


def _worst_if_undefined(amount: Expr) -> Expr:
    if is_continuous(amount) or not may_be_undefined(amount):
        return amount
    whole, scale = scaled(amount)
    return logic.if_then_else(is_defined(amount), amount, min(whole.upper // scale + 1, LIMIT))


def excess(constraint: BoolExpr, adjust: Adjustment = operator.pos) -> Expr | None:
    """By how much it is missed, which is 0 just where it holds; None if it is no limit.

    A limit is a comparison of numbers, several at once, or an implication of one. It is undefined
    where one of its sides is. `adjust` is applied to the excess of each comparison.
    """
    if isinstance(constraint, Comparison | RealComparison):
        amount = _excess_of_comparison(*_sides(constraint))
        return None if amount is None else adjust(amount)
    if constraint.nesting > _DEEPEST:
        return None
    if isinstance(constraint, Junction) and not constraint.needs_all:
        return _least_excess(chain_members(constraint, False), adjust)
    parts = conjuncts(constraint)
    if len(parts) == 1 and parts[0] is constraint:
        return None
    amounts = [excess(part, adjust) for part in parts]
    return None if any(amount is None for amount in amounts) else logic.sum(amounts)


def _sides(comparison: Comparison | RealComparison) -> tuple[Expr, int, Expr]:
    if isinstance(comparison, Comparison):
        return comparison.written
    return comparison.left, comparison.relation, comparison.right


def _excess_of_comparison(left: Expr, relation: int, right: Expr) -> Expr | None:
    if relation == NE or (isinstance(left, BoolExpr) and isinstance(right, BoolExpr)):
        return None
    if relation == EQ:
        if _has_choice(left) or _has_choice(right):
            return None
        return abs(left - right)
    gap = right - left if relation in (GE, GT) else left - right
    if relation not in (LE, GE) and not is_continuous(gap):
        # A strict limit is met one step on, and with decimals that is one of the last place.
        scale = scaled(gap)[1]
        gap = gap + 1 if scale == 1 else gap + logic.constant(1) / scale
    return maximum(0, gap)


def _has_choice(side: Expr) -> bool:
    """The codes of named values are no distance apart."""
    if side.owner is None or not table_of(side).choices:
        return False
    ids = side.ids if isinstance(side, VariableSum) else [side.id] * (side.id >= 0)
    return any(map(table_of(side).named_values, ids))


def _least_excess(choices: list[BoolExpr], adjust: Adjustment) -> Expr | None:
    amounts = [excess(choice, adjust) for choice in choices]
    limits = [amount for amount in amounts if amount is not None]
    if not limits:
        return None
    least = minimum(limits) if len(limits) > 1 else limits[0]
    escapes = [choice for choice, amount in zip(choices, amounts, strict=True) if amount is None]
    if may_be_undefined(least):
        escapes = choices
    return logic.if_then_else(logic.any(escapes), 0, least) if escapes else least
