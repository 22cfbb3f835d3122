"""Computes the values of the user's own expressions. It shares nothing with lowering.

Integers, decimals and fractions are exact; what depends on a real variable is a float.
"""

from __future__ import annotations

import math
from bisect import bisect_left
from typing import Any, Final, final

from unanim.expressions.base import Expr
from unanim.expressions.calls import Application, ConstraintCall, FunctionCall, invoke
from unanim.expressions.nodes import (
    EQ,
    GE,
    GT,
    LE,
    LINEAR,
    NE,
    RELATIVE_TOLERANCE,
    TOLERANCE,
    Addition,
    Comparison,
    Conditional,
    Junction,
    Negation,
    RealComparison,
    RealExpr,
    Scaled,
    Sum,
)
from unanim.expressions.numbers import exact
from unanim.expressions.traversal import SMALL, bottom_up
from unanim.expressions.variables import LinearBlock, RealVar, VariableSum, VariableTable
from unanim.reals.values import function_value

NONE_FOUND: Final = -1


def _related(left: int, relation: int, right: int) -> bool:
    if relation == EQ:
        return left == right
    if relation == NE:
        return left != right
    if relation == LE:
        return left <= right
    if relation == GT:
        return left > right
    return left >= right if relation == GE else left < right


@final
class Evaluator:
    """Evaluates some expressions under one assignment after another. None is undefined."""

    def __init__(self, roots: list[Expr]) -> None:
        self._roots = roots
        # Large nodes are computed bottom-up and once each, which bounds the recursion.
        self._large = bottom_up(roots, SMALL)
        self._known: dict[Expr, int | None] = {}
        self._known_reals: dict[Expr, tuple[Any, float]] = {}
        # Real variables have floats here, which only `_compute_real` reads.
        self._assignment: list[int] = []

    def values(self, assignment: list[int]) -> list[Any]:
        self._assign(assignment)
        return [
            self._real(root)[0] if isinstance(root, RealExpr) else self._value(root)
            for root in self._roots
        ]

    def first_violation(self, batch: list[list[int]]) -> int:
        """The position of a root that some assignment of the batch makes false."""
        roots = self._roots
        for assignment in batch:
            self._assign(assignment)
            for position in range(len(roots)):
                if self._value(roots[position]) != 1:
                    return position
        return NONE_FOUND

    def _assign(self, assignment: list[int]) -> None:
        self._assignment = assignment
        for node in self._large:
            if isinstance(node, RealExpr):
                self._known_reals[node] = self._compute_real(node)
            else:
                self._known[node] = self._compute(node)

    def _value(self, node: Expr) -> int | None:
        if node.size == 0:
            return self._assignment[node.id] if node.id >= 0 else node.lower
        return self._known[node] if node.size > SMALL else self._compute(node)

    def _compute(self, node: Expr) -> int | None:
        if isinstance(node, Comparison):
            left, right = self._value(node.left), self._value(node.right)
            if left is None or right is None:
                return 0
            return 1 if _related(left, node.relation, right) else 0
        if isinstance(node, Scaled):
            operand = self._value(node.operand)
            return None if operand is None else node.factor * operand + node.offset
        if isinstance(node, Addition):
            left, right = self._value(node.left), self._value(node.right)
            return None if left is None or right is None else left + node.factor * right
        if isinstance(node, VariableSum):
            return self._dot(node.ids, node.coefficients, 0, len(node.ids)) + node.constant
        if isinstance(node, ConstraintCall):
            return 1 if self._apply(node.application) else 0
        if isinstance(node, FunctionCall):
            result = self._apply(node.application)
            return None if result is None else int(result)
        if isinstance(node, Junction):
            deciding = 0 if node.needs_all else 1
            for member in node.members:
                if self._value(member) == deciding:
                    return deciding
            return 1 - deciding
        if isinstance(node, Negation):
            return 0 if self._value(node.operand) == 1 else 1
        if isinstance(node, Sum):
            return self._total(node.terms)
        if isinstance(node, Conditional):
            return self._value(node.then if self._value(node.condition) == 1 else node.otherwise)
        if isinstance(node, RealComparison):
            return 1 if self._holds(node) else 0
        assert isinstance(node, LinearBlock)
        for row in range(len(node.bounds)):
            total = self._dot(node.ids, node.coefficients, row * node.width, node.width)
            if not _related(total, node.relation, node.bounds[row]):
                return 0
        return 1

    def _holds(self, node: RealComparison) -> bool:
        left, left_size = self._real(node.left)
        right, right_size = self._real(node.right)
        if left is None or right is None:
            return False
        gap = float(left - right)
        tolerance = TOLERANCE + RELATIVE_TOLERANCE * max(left_size, right_size)
        return _related(1 if gap > tolerance else -1 if gap < -tolerance else 0, node.relation, 0)

    def _real(self, node: Expr) -> tuple[Any, float]:
        """The value, and the size of its largest term, on which the rounding error depends."""
        if isinstance(node, RealExpr):
            return self._known_reals[node] if node.size > SMALL else self._compute_real(node)
        return self._value(node), 0.0

    def _compute_real(self, node: RealExpr) -> tuple[Any, float]:
        value: Any
        if isinstance(node, RealVar):
            assignment: list[Any] = self._assignment
            value = float(assignment[node.place])
        elif node.operation == LINEAR:
            return self._weighted_sum(node)
        elif node.operation == "if":
            return self._real(node.terms[1 if self._value(node.terms[0]) == 1 else 2])
        else:
            value = function_value(node.operation, [self._real(term)[0] for term in node.terms])
        return value, 0.0 if value is None else float(abs(value))

    def _weighted_sum(self, node: RealExpr) -> tuple[Any, float]:
        total: Any = float(node.constant) if node.continuous else exact(node.constant)
        largest = 0.0
        for position in range(len(node.terms)):
            value, size = self._real(node.terms[position])
            if value is None:
                return None, 0.0
            weight = node.weights[position]
            if node.continuous:
                total += float(weight) * value
                largest = max(largest, abs(float(weight)) * max(size, float(abs(value))))
            elif value:
                total += exact(weight) * value
        return total if math.isfinite(total) else None, largest

    def _dot(self, ids: list[int], coefficients: list[int], start: int, count: int) -> int:
        assignment = self._assignment
        total = 0
        for position in range(start, start + count):
            total += coefficients[position] * assignment[ids[position]]
        return total

    def _total(self, terms: list[Expr]) -> int | None:
        total = 0
        for term in terms:
            value = self._value(term)
            if value is None:
                return None
            total += value
        return total

    def _apply(self, application: Application) -> Any:
        values: list[Any] = []
        for operand in application.operands:
            value = self._value(operand)
            if value is None:
                return None
            values.append(value)
        arguments, options = application.substituted(values)
        return invoke(application.definition.check, arguments, options)


def first_outside_domain(table: VariableTable, batch: list[list[int]]) -> int:
    """The id of a variable to which some assignment of the batch gives an impossible value."""
    lower, upper = table.lower, table.upper
    for assignment in batch:
        if table.reals:
            given: list[Any] = assignment
            assignment = assignment[:]
            for id, (low, high) in table.reals.items():
                if id < len(given):
                    if not low - TOLERANCE <= given[id] <= high + TOLERANCE or math.isinf(
                        given[id]
                    ):
                        return id
                    assignment[id] = 0
        for id in range(len(assignment)):
            if not lower[id] <= assignment[id] <= upper[id]:
                return id
        for id, values in table.values.items():
            if (
                id < len(assignment)
                and values[bisect_left(values, assignment[id])] != assignment[id]
            ):
                return id
    return NONE_FOUND
