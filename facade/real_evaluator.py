"""The evaluator's work on values that need not be whole.

Decimals and fractions are exact; what depends on a real variable is a float.
"""

from __future__ import annotations

import math
from typing import Any, Protocol

from unanim.expressions.base import Expr
from unanim.expressions.nodes import LINEAR, RELATIVE_TOLERANCE, TOLERANCE, RealComparison, RealExpr
from unanim.expressions.numbers import exact
from unanim.expressions.relations import RELATIONS
from unanim.expressions.variables import RealVar, VariableTable
from unanim.reals.values import function_value

Sized = tuple[Any, float]
"""A value or None, and the size of its largest term, on which the rounding error depends."""


class Integers(Protocol):
    """Has the assignment, and gives the values of integer expressions."""

    assignment: list[int]

    def value(self, node: Expr) -> int | None: ...


class RealEvaluator:
    def __init__(self) -> None:
        self._known: dict[Expr, Sized] = {}

    def remember(self, integers: Integers, node: RealExpr) -> None:
        """Compute a large node, after its large operands and anew for each assignment."""
        self._known[node] = self._compute(integers, node)

    def value(self, integers: Integers, node: Expr) -> Any:
        return self._sized(integers, node)[0]

    def holds(self, integers: Integers, node: RealComparison) -> bool:
        left, left_size = self._sized(integers, node.left)
        right, right_size = self._sized(integers, node.right)
        if left is None or right is None:
            return False
        gap = float(left - right)
        tolerance = TOLERANCE + RELATIVE_TOLERANCE * max(left_size, right_size)
        return bool(RELATIONS[node.relation](gap if abs(gap) > tolerance else 0, 0))

    def _sized(self, integers: Integers, node: Expr) -> Sized:
        if isinstance(node, RealVar):
            value = float(integers.assignment[node.place])
            return value, abs(value)
        if isinstance(node, RealExpr):
            return self._known.get(node) or self._compute(integers, node)
        return integers.value(node), 0.0

    def _compute(self, integers: Integers, node: RealExpr) -> Sized:
        terms = node.terms
        if node.operation == LINEAR:
            return self._weighted_sum(integers, node)
        if node.operation == "if":
            return self._sized(integers, terms[1 if integers.value(terms[0]) == 1 else 2])
        value = function_value(node.operation, [self.value(integers, term) for term in terms])
        return value, 0.0 if value is None else float(abs(value))

    def _weighted_sum(self, integers: Integers, node: RealExpr) -> Sized:
        total: Any = float(node.constant) if node.continuous else exact(node.constant)
        largest = 0.0
        for term, weight in zip(node.terms, node.weights, strict=True):
            value, size = self._sized(integers, term)
            if value is None:
                return None, 0.0
            if node.continuous:
                total += float(weight) * value
                largest = max(largest, abs(float(weight)) * max(size, float(abs(value))))
            elif value:
                total += exact(weight) * value
        return total if math.isfinite(total) else None, largest


def first_outside_bounds(table: VariableTable, assignment: list[Any]) -> int | None:
    """The id of a real variable that has an impossible value."""
    for id, (low, high) in table.reals.items():
        if id < len(assignment):
            value = assignment[id]
            if not low - TOLERANCE <= value <= high + TOLERANCE or math.isinf(value):
                return id
    return None


def without_reals(table: VariableTable, assignment: list[Any]) -> list[int]:
    """With 0 for each real variable, as in the table of integer bounds."""
    reals = table.reals
    return [0 if id in reals else value for id, value in enumerate(assignment)]
