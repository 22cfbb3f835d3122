"""Occurrences of values."""

from __future__ import annotations

from typing import Any, overload

from unanim.catalogue import logic
from unanim.catalogue.definition import GlobalFunction
from unanim.expressions.arguments import expressions
from unanim.expressions.arrays import Axes, array
from unanim.expressions.base import Expr, Operand
from unanim.expressions.nodes import as_expression
from unanim.lowering.context import Context


class Count(GlobalFunction):
    """How many items equal the value; with `axis`, how many along it."""

    name = "count"

    @overload
    def __call__(self, items: object, value: Operand, *, axis: None = None) -> Expr: ...
    @overload
    def __call__(self, items: object, value: Operand, *, axis: int | tuple[int, ...]) -> Any: ...
    def __call__(self, items: object, value: Operand, *, axis: Axes = None) -> Any:
        if axis is not None:
            return array(items).reduce(lambda line: self(line, value), axis)
        return self.node(expressions(items), as_expression(value))

    def bounds(self, items: list[Expr], value: Expr) -> tuple[int, int]:
        return 0, len(items)

    def check(self, items: list[int], value: int) -> int:
        return items.count(value)

    def decompose(self, context: Context, items: list[Expr], value: Expr) -> Expr:
        return logic.sum([item == value for item in items])


count = Count()
