"""Computes the values of the user's own expressions. It shares nothing with lowering.

This module computes the integers; `real_evaluator` has decimals, fractions and real variables.
"""

from __future__ import annotations

from bisect import bisect_left
from typing import Any, Final, final

from unanim.expressions.base import Expr
from unanim.expressions.calls import Application, ConstraintCall, FunctionCall, invoke
from unanim.expressions.nodes import (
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
from unanim.expressions.numbers import times
from unanim.expressions.relations import EQ, GE, GT, LE, NE
from unanim.expressions.traversal import SMALL, bottom_up
from unanim.expressions.variables import LinearBlock, VariableSum, VariableTable
from unanim.real_evaluator import RealEvaluator, first_outside_bounds, without_reals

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
        self._real_evaluator: Any = None
        # Real variables have floats here, which only the `RealEvaluator` reads.
        self.assignment: list[int] = []

    def values(self, assignment: list[int]) -> list[Any]:
        self._assign(assignment)
        return [
            self._reals().value(self, root) if isinstance(root, RealExpr) else self.value(root)
            for root in self._roots
        ]

    def first_violation(self, batch: list[list[int]]) -> int:
        """The position of a root that some assignment of the batch makes false."""
        roots = self._roots
        for assignment in batch:
            self._assign(assignment)
            for position in range(len(roots)):
                if self.value(roots[position]) != 1:
                    return position
        return NONE_FOUND

    def _reals(self) -> Any:
        if self._real_evaluator is None:
            self._real_evaluator = RealEvaluator()
        return self._real_evaluator

    def _assign(self, assignment: list[int]) -> None:
        self.assignment = assignment
        for node in self._large:
            if isinstance(node, RealExpr):
                self._reals().remember(self, node)
            else:
                self._known[node] = self._compute(node)

    def value(self, node: Expr) -> int | None:
        """Under the present assignment."""
        if node.size == 0:
            return self.assignment[node.id] if node.id >= 0 else node.lower
        return self._known[node] if node.size > SMALL else self._compute(node)

    def _compute(self, node: Expr) -> int | None:
        if isinstance(node, Comparison):
            left, right = self.value(node.left), self.value(node.right)
            if left is None or right is None:
                return 0
            return 1 if _related(left, node.relation, right) else 0
        if isinstance(node, Scaled):
            operand = self.value(node.operand)
            return None if operand is None else times(node.factor, operand) + node.offset
        if isinstance(node, Addition):
            left, right = self.value(node.left), self.value(node.right)
            return None if left is None or right is None else left + times(node.factor, right)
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
                if self.value(member) == deciding:
                    return deciding
            return 1 - deciding
        if isinstance(node, Negation):
            return 0 if self.value(node.operand) == 1 else 1
        if isinstance(node, Sum):
            return self._total(node.terms)
        if isinstance(node, Conditional):
            return self.value(node.then if self.value(node.condition) == 1 else node.otherwise)
        if isinstance(node, RealComparison):
            return 1 if self._reals().holds(self, node) else 0
        assert isinstance(node, LinearBlock)
        for row in range(len(node.bounds)):
            total = self._dot(node.ids, node.coefficients, row * node.width, node.width)
            if not _related(total, node.relation, node.bounds[row]):
                return 0
        return 1

    def _dot(self, ids: list[int], coefficients: list[int], start: int, count: int) -> int:
        assignment = self.assignment
        total = 0
        for position in range(start, start + count):
            total += times(coefficients[position], assignment[ids[position]])
        return total

    def _total(self, terms: list[Expr]) -> int | None:
        total = 0
        for term in terms:
            value = self.value(term)
            if value is None:
                return None
            total += value
        return total

    def _apply(self, application: Application) -> Any:
        values: list[Any] = application.operands[:]
        for place in range(len(values)):
            value = self.value(values[place])
            if value is None:
                return None
            values[place] = value
        arguments, options = application.substituted(values)
        return invoke(application.definition.check, arguments, options)


def first_outside_domain(table: VariableTable, batch: list[list[int]]) -> int:
    """The id of a variable to which some assignment of the batch gives an impossible value."""
    lower, upper = table.lower, table.upper
    for assignment in batch:
        if table.reals:
            outside = first_outside_bounds(table, assignment)
            if outside is not None:
                return outside
            assignment = without_reals(table, assignment)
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
