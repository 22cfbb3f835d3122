"""What the definition of a global may ask of lowering."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Final, final

from unanim.errors import UnsupportedError
from unanim.expressions.arguments import append_constraints
from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.nodes import EQ, GE, LE, BoolConstant, Constant, Negation, as_boolean
from unanim.expressions.numbers import check_range
from unanim.expressions.variables import BoolVar, IntVar, VariableSum
from unanim.flat import Row
from unanim.lowering.builder import FALSE, TRUE
from unanim.lowering.forms import Form, form_of

if TYPE_CHECKING:
    from unanim.lowering.logic import Logic

_MOST_POSTED_PIECES: Final = 2_000_000
_MOST_REIFIED_PIECES: Final = 500_000
# A longer sum gets a variable, since a decomposition may repeat it many times.
_LONGEST_INLINE_SUM: Final = 2


def literal_expression(literal: int) -> BoolExpr:
    if literal == TRUE or literal == FALSE:
        return BoolConstant(literal == TRUE)
    return BoolVar(None, literal) if literal >= 0 else Negation(BoolVar(None, ~literal))


@final
class Context:
    def __init__(self, logic: Logic, name: str, conditions: list[int] | None) -> None:
        self._logic = logic
        self._name = name
        self.conditions = conditions

    @property
    def posted(self) -> bool:
        """Whether the constraint must hold, or the function be defined, in every solution."""
        return self.conditions is None

    @property
    def may_choose(self) -> bool:
        """Whether it is posted and nothing is counted, so an auxiliary may have several values."""
        return self.conditions is None and not self._logic.functional

    def int_var(self, lower: int, upper: int) -> Expr:
        """A new auxiliary, which `define` must give exactly one value for any arguments."""
        check_range(lower, upper)
        return IntVar(None, self._logic.builder.new_variable(lower, upper), lower, upper)

    def bool_var(self) -> BoolExpr:
        return BoolVar(None, self._logic.builder.new_variable(0, 1))

    def define(self, *constraints: object) -> None:
        """Post constraints that hold whether or not the global does."""
        parts: list[BoolExpr] = []
        append_constraints(constraints, parts)
        for part in parts:
            self._logic.post(part)

    def require(self, condition: object) -> None:
        """Unless this holds, the constraint is false or the function undefined."""
        constraint = as_boolean(condition)
        if self.conditions is None:
            self._logic.post(constraint)
        else:
            self._logic.prepare(constraint)
            self.conditions.append(self._logic.literal(constraint))

    def within(self, value: Expr, lower: int, upper: int | None = None) -> Expr:
        """Require a value to lie in a range, and return a stand-in whose bounds do."""
        low = max(lower, value.lower)
        high = value.upper if upper is None else min(upper, value.upper)
        if low == value.lower and high == value.upper:
            return value
        if low > high:
            self.require(False)
            return Constant(lower)
        builder, auxiliaries = self._logic.builder, self._logic.auxiliaries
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
        """An equal expression that is always defined, cheap to repeat and tightly bounded."""
        builder = self._logic.builder
        if isinstance(value, IntVar):
            lower, upper = builder.lower[value.id], builder.upper[value.id]
            if lower == value.lower and upper == value.upper:
                return value
            return IntVar(None, value.id, lower, upper)
        if isinstance(value, Constant):
            return value
        if isinstance(value, BoolExpr):
            return self.boolean(value)
        form = self._form(value)
        if len(form.variables) > _LONGEST_INLINE_SUM:
            form = form_of(self._logic.auxiliaries.variable(form))
        lower, upper = builder.bounds(form)
        if not form.variables:
            return Constant(lower)
        if len(form.variables) == 1 and form.coefficients[0] == 1 and form.constant == 0:
            return IntVar(None, form.variables[0], lower, upper)
        form.sort()
        return VariableSum(None, form.variables, form.coefficients, form.constant, lower, upper)

    def boolean(self, value: BoolExpr) -> BoolExpr:
        """`simple` for a constraint."""
        self._logic.prepare(value)
        return literal_expression(self._logic.builder.resolved(self._logic.literal(value)))

    def domain(self, value: Expr) -> Sequence[int]:
        """The values that an expression may have, in rising order; perhaps a few more."""
        builder = self._logic.builder
        if value.id < 0:
            return range(value.lower, value.upper + 1)
        values = builder.flat.values.get(value.id)
        return values or range(builder.lower[value.id], builder.upper[value.id] + 1)

    def reserve(self, size: int) -> None:
        """Announce roughly how many pieces a decomposition has; too many are refused.

        The time limit may also stop the work here.
        """
        self._logic.builder.spend(size)
        limit = _MOST_POSTED_PIECES if self.posted else _MOST_REIFIED_PIECES
        if size > limit:
            advice = "split it up, or " if self.posted else "post it unconditionally, and "
            raise UnsupportedError(
                f"this `{self._name}` needs decomposing into {size:,} pieces, past the limit of "
                f"{limit:,}: {advice}choose a back end that takes it whole"
            )

    def row(self, kind: str, **arguments: Any) -> Row:
        """A flat row. A function's row gets its `result` from lowering."""
        return Row(kind, arguments, self._logic.builder.source)

    def variable(self, value: Expr) -> int:
        """The flat variable that equals an expression."""
        variable = value.id
        if variable < 0:
            variable = self._logic.auxiliaries.variable(self._form(value))
        self._logic.calls.in_rows.append(variable)
        return variable

    def variables(self, values: list[Expr]) -> list[int]:
        return [self.variable(value) for value in values]

    def views(self, values: list[Expr]) -> tuple[list[int], list[int]]:
        """Flat variables, and the offsets that make them equal to the expressions."""
        variables = [value.id for value in values]
        offsets = [0] * len(values)
        for position in range(len(values)):
            value = values[position]
            if isinstance(value, VariableSum) and value.coefficients == [1]:
                variables[position], offsets[position] = value.ids[0], value.constant
            elif value.id < 0:
                variables[position] = self.variable(value)
        self._logic.calls.in_rows.extend(variables)
        return variables, offsets

    def literals(self, values: list[BoolExpr]) -> list[int]:
        """The flat literals that equal Boolean expressions."""
        return [
            ~self.variable(value.operand) if isinstance(value, Negation) else self.variable(value)
            for value in values
        ]

    def _form(self, value: Expr) -> Form:
        self._logic.prepare(value)
        return self._logic.terms.form(value, self.conditions)
