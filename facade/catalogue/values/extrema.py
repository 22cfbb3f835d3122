"""The least and the greatest of some values."""

from __future__ import annotations

import operator
from collections.abc import Iterable
from typing import Any, overload

from unanim.catalogue import logic
from unanim.catalogue.context import Context
from unanim.catalogue.definition import GlobalFunction, Relation
from unanim.errors import ModelError
from unanim.expressions.arguments import expressions, is_many, numbers
from unanim.expressions.arrays import Array, Axes, SomeAxes, array
from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.nodes import any_real, real_call
from unanim.flat import Row


class Extremum(GlobalFunction):
    kind: str
    sign: int

    def best(self, values: Iterable[int]) -> int:
        return max(values) if self.sign > 0 else min(values)

    @overload
    def __call__(self, *values: object, axis: None = None) -> Expr: ...
    @overload
    def __call__(self, values: object, /, *, axis: SomeAxes) -> Any: ...
    def __call__(self, *values: object, axis: Axes = None) -> Expr | Array:
        if axis is not None and len(values) == 1:
            return array(values[0]).reduce(self, axis)  # type: ignore[no-any-return]
        if len(values) > 1 and (axis is not None or any(map(is_many, values))):
            raise ModelError(
                f"cp.{self.name} takes one list or array, or several single values; "
                f"for cell-by-cell results write `cp.{self.name}([a, b], axis=0)`"
            )
        items = numbers(values)
        if not items:
            raise ModelError(f"cp.{self.name} needs at least one value")
        return real_call(self.name, items) if any_real(items) else self.node(items)

    def bounds(self, values: list[Expr]) -> tuple[int, int]:
        return self.best([x.lower for x in values]), self.best([x.upper for x in values])

    def check(self, values: list[int]) -> int:
        return self.best(values)

    def compared(self, relation: Relation, other: Expr, values: list[Expr]) -> BoolExpr | None:
        binds_all = (operator.le, operator.lt) if self.sign > 0 else (operator.ge, operator.gt)
        return logic.all([relation(x, other) for x in values]) if relation in binds_all else None

    def restricted(self, context: Context, values: list[Expr]) -> tuple[list[Expr]]:
        """Drop the values that can never decide the result."""
        lower, upper = self.bounds(values)
        return ([x for x in values if x.upper >= lower and x.lower <= upper],)

    def row(self, context: Context, values: list[Expr]) -> Row | None:
        if len(values) == 1 or all(isinstance(value, BoolExpr) for value in values):
            return None
        variables, offsets = context.views(values)
        return context.row(self.kind, variables=variables, offsets=offsets)

    def decompose(self, context: Context, values: list[Expr]) -> Expr:
        if len(values) == 1:
            return values[0]
        if all(isinstance(value, BoolExpr) for value in values):
            return logic.any(values) if self.sign > 0 else logic.all(values)
        result = context.int_var(*self.bounds(values))
        gaps = [self.sign * (result - value) for value in values]
        context.define([gap >= 0 for gap in gaps], logic.any(gap <= 0 for gap in gaps))
        return result


class Minimum(Extremum):
    """The least value of a list, or the least along an axis."""

    name, kind, sign = "min", "minimum", -1


class Maximum(Extremum):
    """The greatest value of a list, or the greatest along an axis."""

    name, kind, sign = "max", "maximum", 1


minimum = Minimum()
maximum = Maximum()


class ExtremePlace(GlobalFunction):
    extremum: Extremum

    def __call__(self, values: object) -> Expr:
        items = expressions(values)
        if not items:
            raise ModelError(f"cp.{self.name} needs at least one value")
        return self.node(items)

    def bounds(self, values: list[Expr]) -> tuple[int, int]:
        return 0, len(values) - 1

    def check(self, values: list[int]) -> int:
        return values.index(self.extremum.best(values))

    def decompose(self, context: Context, values: list[Expr]) -> Expr:
        best, place = context.simple(self.extremum(values)), context.int_var(*self.bounds(values))
        for position, value in enumerate(values):
            is_best = context.boolean(value == best)
            context.define(~is_best | (place <= position), is_best | (place != position))
        return place


class ArgMin(ExtremePlace):
    """The first index at which the least value stands."""

    name, extremum = "argmin", minimum


class ArgMax(ExtremePlace):
    """The first index at which the greatest value stands."""

    name, extremum = "argmax", maximum


argmin = ArgMin()
argmax = ArgMax()
