"""Lowering's side of a `Context`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Final, final

from unanim.catalogue.context import Context
from unanim.errors import UnsupportedError
from unanim.expressions.arguments import append_constraints
from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.nodes import BoolConstant, Constant, Negation, as_boolean
from unanim.expressions.numbers import check_range
from unanim.expressions.relations import EQ, GE, LE
from unanim.expressions.variables import BoolVar, IntVar, VariableSum
from unanim.flat import Row
from unanim.lowering.builder import FALSE, TRUE
from unanim.lowering.forms import Form, form_of
from unanim.lowering.lowerer import Lowerer

_MOST_POSTED_PIECES: Final = 2_000_000
_MOST_REIFIED_PIECES: Final = 500_000
# A longer sum gets a variable, since a decomposition may repeat it many times.
_LONGEST_INLINE_SUM: Final = 2


def literal_expression(literal: int) -> BoolExpr:
    if literal == TRUE or literal == FALSE:
        return BoolConstant(literal == TRUE)
    return BoolVar(None, literal) if literal >= 0 else Negation(BoolVar(None, ~literal))


@final
class LoweringContext(Context):
    def __init__(self, lowerer: Lowerer, name: str, conditions: list[int] | None) -> None:
        self._lowerer = lowerer
        self._name = name
        self.conditions = conditions

    @property
    def posted(self) -> bool:
        return self.conditions is None

    @property
    def may_choose(self) -> bool:
        return self.conditions is None and not self._lowerer.functional

    def int_var(self, lower: int, upper: int) -> Expr:
        check_range(lower, upper)
        return IntVar(None, self._lowerer.builder.new_variable(lower, upper), lower, upper)

    def bool_var(self) -> BoolExpr:
        return BoolVar(None, self._lowerer.builder.new_variable(0, 1))

    def define(self, *constraints: object) -> None:
        parts: list[BoolExpr] = []
        append_constraints(constraints, parts)
        for part in parts:
            self._lowerer.post(part)

    def require(self, condition: object) -> None:
        constraint = as_boolean(condition)
        if self.conditions is None:
            self._lowerer.post(constraint)
        else:
            self._lowerer.prepare(constraint)
            self.conditions.append(self._lowerer.literal(constraint))

    def within(self, value: Expr, lower: int, upper: int | None = None) -> Expr:
        low = max(lower, value.lower)
        high = value.upper if upper is None else min(upper, value.upper)
        if low == value.lower and high == value.upper:
            return value
        if low > high:
            self.require(False)
            return Constant(lower)
        builder, auxiliaries = self._lowerer.builder, self._lowerer.auxiliaries
        form = self._form(value)
        above = Form(form.variables[:], form.coefficients[:], form.constant - low)
        below = Form(form.variables[:], form.coefficients[:], form.constant - high)
        inside = TRUE
        if self.conditions is None:
            builder.add_linear(above, GE, TRUE)
            builder.add_linear(below, LE, TRUE)
            narrowed = self.simple(value)
            if low <= narrowed.lower and narrowed.upper <= high:
                return narrowed
        else:
            inside = auxiliaries.conjunction(
                [auxiliaries.comparison(above, GE, True), auxiliaries.comparison(below, LE, True)]
            )
            self.conditions.append(inside)
        stand_in = builder.new_variable(low, high)
        builder.add_linear(form.minus(stand_in), EQ, inside)
        builder.add_linear(Form([stand_in], [1], -low), EQ, ~inside)
        return self.simple(IntVar(None, stand_in, low, high))

    def simple(self, value: Expr) -> Expr:
        builder = self._lowerer.builder
        if isinstance(value, IntVar):
            lower, upper = builder.lower[value.id], builder.upper[value.id]
            if lower == value.lower and upper == value.upper:
                return value
            return IntVar(None, value.id, lower, upper)
        if isinstance(value, Constant):
            return value
        if isinstance(value, BoolExpr):
            return self.boolean(value)
        if isinstance(value, VariableSum) and self._is_current_shift(value):
            return value
        form = self._form(value)
        if len(form.variables) > _LONGEST_INLINE_SUM:
            form = form_of(self._lowerer.auxiliaries.variable(form))
        lower, upper = builder.bounds(form)
        if not form.variables:
            return Constant(lower)
        if len(form.variables) == 1 and form.coefficients[0] == 1 and form.constant == 0:
            return IntVar(None, form.variables[0], lower, upper)
        form.sort()
        return VariableSum(None, form.variables, form.coefficients, form.constant, lower, upper)

    def _is_current_shift(self, value: VariableSum) -> bool:
        """Whether it is an open variable plus a constant, with the bounds that this has now."""
        if len(value.ids) != 1 or value.coefficients[0] != 1 or value.constant == 0:
            return False
        builder, id = self._lowerer.builder, value.ids[0]
        lower, upper = builder.lower[id] + value.constant, builder.upper[id] + value.constant
        return value.lower == lower < upper == value.upper

    def boolean(self, value: BoolExpr) -> BoolExpr:
        self._lowerer.prepare(value)
        return literal_expression(self._lowerer.builder.resolved(self._lowerer.literal(value)))

    def domain(self, value: Expr) -> Sequence[int]:
        builder = self._lowerer.builder
        if value.id < 0:
            return range(value.lower, value.upper + 1)
        values = builder.flat.values.get(value.id)
        return values or range(builder.lower[value.id], builder.upper[value.id] + 1)

    def reserve(self, size: int) -> None:
        self._lowerer.builder.spend(size)
        limit = _MOST_POSTED_PIECES if self.posted else _MOST_REIFIED_PIECES
        if size > limit:
            advice = "split it up, or " if self.posted else "post it unconditionally, and "
            raise UnsupportedError(
                f"this `{self._name}` needs decomposing into {size:,} pieces, past the limit of "
                f"{limit:,}: {advice}choose a back end that takes it whole"
            )

    def row(self, kind: str, **arguments: Any) -> Row:
        return Row(kind, arguments, self._lowerer.builder.source)

    def variable(self, value: Expr) -> int:
        variable = value.id
        if isinstance(value, Constant):
            variable = self._lowerer.auxiliaries.constant(value.lower)
        elif variable < 0:
            variable = self._lowerer.auxiliaries.variable(self._form(value))
        self._lowerer.in_rows.append(variable)
        return variable

    def variables(self, values: list[Expr]) -> list[int]:
        return [self.variable(value) for value in values]

    def views(self, values: list[Expr]) -> tuple[list[int], list[int]]:
        variables = [value.id for value in values]
        offsets = [0] * len(values)
        for position in range(len(values)):
            value = values[position]
            if isinstance(value, VariableSum) and len(value.ids) == 1 == value.coefficients[0]:
                variables[position], offsets[position] = value.ids[0], value.constant
            elif value.id < 0:
                variables[position] = self.variable(value)
        self._lowerer.in_rows.extend(variables)
        return variables, offsets

    def literals(self, values: list[BoolExpr]) -> list[int]:
        return [
            ~self.variable(value.operand) if isinstance(value, Negation) else self.variable(value)
            for value in values
        ]

    def _form(self, value: Expr) -> Form:
        self._lowerer.prepare(value)
        return self._lowerer.form(value, self.conditions)
