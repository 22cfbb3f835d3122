"""Multiplies out nested weighted sums, exactly and without recursion."""

from __future__ import annotations

from collections.abc import Callable, Container
from fractions import Fraction
from typing import TypeAlias

from unanim.expressions.base import Expr
from unanim.expressions.nodes import LINEAR, RealExpr, is_constant

Ratio: TypeAlias = int | Fraction
Reader: TypeAlias = Callable[[float | Ratio], Ratio]


def real_nodes(root: Expr, enters: Callable[[RealExpr], bool]) -> list[RealExpr]:
    """The real operations that can be reached through those it `enters`, operands first."""
    order: list[RealExpr] = []
    seen: set[Expr] = set()
    stack: list[tuple[Expr, bool]] = [(root, False)]
    while stack:
        node, leaving = stack.pop()
        if not isinstance(node, RealExpr):
            continue
        if leaving:
            order.append(node)
        elif node not in seen and enters(node):
            seen.add(node)
            stack.append((node, True))
            stack += [(term, False) for term in node.terms if type(term) is RealExpr]
    return order


def weighted_terms(
    root: Expr, read: Reader, whole: Container[Expr] = ()
) -> tuple[dict[Expr, Ratio], Ratio]:
    """The weight of each term that is neither a real sum nor a constant, and the constant.

    `read` gives the exact value of a weight or constant as the user wrote it. The sums in `whole`
    stay terms.
    """
    weights: dict[Expr, Ratio] = {root: 1}
    constant: Ratio = 0
    for node in reversed(
        real_nodes(root, lambda each: each.operation == LINEAR and each not in whole)
    ):
        factor = weights.pop(node)
        if node.constant:
            constant += factor * read(node.constant)
        for term, weight in zip(node.terms, map(read, node.weights), strict=True):
            share = weight if factor == 1 else factor * weight
            weights[term] = weights[term] + share if term in weights else share
    for term in [term for term in weights if is_constant(term)]:
        constant += weights.pop(term) * term.lower
    return weights, constant
