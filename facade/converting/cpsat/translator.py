"""Our expressions for the variables and expressions of a converted `CpModel`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ortools.sat.python import cp_model_helper as helper

from unanim.converting.arithmetic import float_sum
from unanim.converting.cpsat.reading import within
from unanim.errors import ModelError
from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.foreign import Translator
from unanim.expressions.nodes import Sum
from unanim.expressions.variables import VariableTable


@dataclass(frozen=True)
class CpSatTranslator(Translator):
    """As in CP-SAT, a variable is known by its index, so those of a clone serve too."""

    count: int
    """Of the variables that the original had."""

    def expression(self, table: VariableTable, item: Any) -> Expr | None:
        if isinstance(item, helper.IntVar):
            return self._variable(table, item)
        if isinstance(item, helper.NotBooleanVariable):
            ours = self._variable(table, item.negated())
            return ~ours if isinstance(ours, BoolExpr) else ours == 0
        if isinstance(item, helper.BoundedLinearExpression):
            return within(self._total(table, item), item.bounds.flattened_intervals())
        if isinstance(item, helper.IntervalVar):
            raise ModelError(
                "an interval has no one value: use its start_expr(), size_expr() or end_expr()"
            )
        if not isinstance(item, helper.LinearExpr):
            return None
        if item.is_integer():
            return self._total(table, helper.FlatIntExpr(item))
        flat = helper.FlatFloatExpr(item)
        return float_sum([self._variable(table, v) for v in flat.vars], flat.coeffs, flat.offset)

    def reads_as_integer(self, item: Any) -> bool:
        return isinstance(item, helper.LinearExpr)

    def _total(self, table: VariableTable, flat: Any) -> Expr:
        pairs = zip(flat.vars, flat.coeffs, strict=True)
        total: Expr = Sum([self._variable(table, v) * weight for v, weight in pairs]) + flat.offset
        return total

    def _variable(self, table: VariableTable, theirs: Any) -> Expr:
        index = theirs.index
        if index >= self.count or theirs.name != (table.declarations[index][0] or ""):
            raise ModelError(
                f"`{theirs!s:.80}` was no variable of the CP-SAT model when it was converted"
            )
        return table.variable(index)
