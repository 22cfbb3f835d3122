"""Gives the penalties in an objective slack variables, which a linear relaxation can see."""

from __future__ import annotations

from collections.abc import Callable

from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.calls import FunctionCall
from unanim.expressions.nodes import Addition, Scaled, Sum, is_constant
from unanim.expressions.variables import IntVar


def with_slacks(
    objective: Expr, sign: int, new_variable: Callable[[int, int], int]
) -> tuple[Expr, list[BoolExpr]]:
    """An objective with the same optimum under some more constraints.

    Where `max(constant, e)` or `abs(e)` only costs, a variable that is at least as large will do.
    So it will for `max(xs) - min(xs)`, whose two terms do not show that it is never negative.
    """
    terms: list[tuple[Expr, int]] = []
    floors: list[BoolExpr] = []
    offset = 0
    seen: set[Expr] = set()
    stack = [(objective, 1)]
    while stack:
        node, factor = stack.pop()
        is_new = node.nesting > 0 and node not in seen
        if is_new:
            seen.add(node)
        if is_new and sign * factor > 0 and _is_spread(node):
            slack = IntVar(None, new_variable(0, node.upper), 0, node.upper)
            floors.append(slack >= node)
            terms.append((slack, factor))
        elif is_new and isinstance(node, Sum):
            stack += [(term, factor) for term in reversed(node.terms)]
        elif is_new and isinstance(node, Addition):
            stack += [(node.right, factor * node.factor), (node.left, factor)]
        elif is_new and isinstance(node, Scaled):
            offset += factor * node.offset
            stack.append((node.operand, factor * node.factor))
        else:
            if is_new and sign * factor > 0 and (sides := _sides(node)):
                node = IntVar(None, new_variable(node.lower, node.upper), node.lower, node.upper)
                floors += [node >= side for side in sides]
            terms.append((node, factor))
    if not floors:
        return objective, []
    return Sum([Scaled(node, factor, 0) for node, factor in terms]) + offset, floors


def _function_name(node: Expr) -> str | None:
    if isinstance(node, FunctionCall) and node.application.definition.is_built_in:
        return str(node.application.definition.name)
    return None


def _is_spread(node: Expr) -> bool:
    if not isinstance(node, Addition) or node.factor != -1:
        return False
    if _function_name(node.left) != "max" or _function_name(node.right) != "min":
        return False
    return not set(node.left.operands()).isdisjoint(node.right.operands())


def _sides(node: Expr) -> list[Expr]:
    name = _function_name(node)
    if name == "abs":
        [operand] = node.operands()
        return [operand, -operand]
    if name != "max":
        return []
    varying: list[Expr] = []
    for operand in node.operands():
        if not is_constant(operand):
            if varying:
                return []
            varying.append(operand)
    return varying if len(node.operands()) > 1 else []
