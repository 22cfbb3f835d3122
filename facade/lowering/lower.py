"""Lowers a whole model."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final, final

from unanim.backend import Backend
from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.nodes import Comparison
from unanim.expressions.relations import EQ, GE, GT, LT
from unanim.expressions.variables import LinearBlock, VariableTable
from unanim.flat import AT_MOST, EQUAL, NO_SOURCE, Objective
from unanim.lowering.builder import Builder
from unanim.lowering.forms import empty_form
from unanim.lowering.logic import Logic, is_unary
from unanim.lowering.slack import with_slacks

# Scheduling searches set only the starts, and rely on lateness being a function of those.
_TIMED: Final = ("no_overlap", "cumulative", "setup_times")


@final
class Lowering:
    """`pause` is called every few milliseconds, and may raise to stop the work."""

    def __init__(
        self, table: VariableTable, backend: Backend, functional: bool, pause: Callable[[], None]
    ) -> None:
        self.builder = Builder(table, pause)
        self.flat = self.builder.flat
        self._logic = Logic(self.builder, backend, functional)
        self._in_rows = self._logic.in_rows
        if table.reals:
            from unanim.lowering.reals import RealLowering

            self._logic.reals = RealLowering(self._logic, table, backend)
            self.flat.reals = self._logic.reals.tables

    def post(self, constraints: list[BoolExpr]) -> None:
        """Those that only narrow a domain go first, so that the others see tight bounds."""
        for narrowing in (True, False):
            for source in range(len(constraints)):
                if _narrows(constraints[source]) == narrowing:
                    self.builder.source = source
                    self._logic.post(constraints[source])
        self.builder.source = NO_SOURCE

    def post_unreduced(self, comparison: Comparison, guard: int) -> None:
        """As one row that keeps its scale. Both sides must be defined, and the relation no `!=`."""
        relation, form = comparison.relation, empty_form()
        sign = -1 if relation == GE or relation == GT else 1
        self._logic.prepare(comparison)
        self._logic.terms.add(comparison.left, sign, form, None)
        self._logic.terms.add(comparison.right, -sign, form, None)
        self.builder.normalise(form)
        if relation == LT or relation == GT:
            form.constant += 1
        if form.variables:
            self.builder.write(form, EQUAL if relation == EQ else AT_MOST, guard)

    def require_defined(self, expression: Expr) -> None:
        self._logic.post(expression >= expression.lower)

    def minimise(self, expression: Expr, sign: int) -> int:
        """Set the objective `sign * expression`, and give the constant that the flat one lacks."""
        if expression.nesting > 0 and not any(row.kind in _TIMED for row in self.flat.rows):
            expression, floors = with_slacks(expression, sign, self.builder.new_variable)
            for floor in floors:
                self._logic.post(floor)
        self._logic.prepare(expression)
        form = self._logic.terms.form(expression, None)
        if sign < 0:
            form.negate()
        if form.variables:
            self.builder.check_reach(form)
            self.flat.objective = Objective(form.variables, form.coefficients)
        return form.constant

    def minimise_with_reals(self, expression: Expr, sign: int) -> None:
        """As `minimise`, constant included. With a sign of 0, it only has to be defined."""
        self._logic.reals.minimise(expression, sign)

    def close(self) -> None:
        """No expression can be lowered after this."""
        self._logic.close()

    def fix_unused(self, counted: list[int]) -> list[int]:
        """Fix the declared variables that are in no row; give the sizes of those in `counted`."""
        flat = self.flat
        used = set(self._in_rows)
        for literals in (flat.linears.variables, flat.linears.guards, flat.clauses.literals):
            used.update(literals)
        unused = {id for id in range(flat.declared) if id not in used and ~id not in used}
        sizes = [
            len(flat.values[id]) if id in flat.values else flat.upper[id] - flat.lower[id] + 1
            for id in counted
            if id in unused
        ]
        for id in unused:
            self.builder.narrow(id, flat.lower[id], flat.lower[id])
        return sizes


def _narrows(constraint: BoolExpr) -> bool:
    if isinstance(constraint, LinearBlock):
        return constraint.width == 1
    return constraint.size == 0 or is_unary(constraint)
