"""Distinct values."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import combinations
from typing import Any, Literal, get_args, overload

from unanim.catalogue.definition import GlobalConstraint
from unanim.errors import ModelError
from unanim.expressions.arguments import expressions
from unanim.expressions.arrays import Axes, array
from unanim.expressions.base import BoolExpr, Expr
from unanim.flat import Row
from unanim.lowering.context import Context

Strength = Literal["auto", "value", "bounds", "domain"]


class AllDifferent(GlobalConstraint):
    """No two values are equal; with `axis`, one such constraint for each line along it."""

    name = "all_different"

    @overload
    def __call__(
        self, values: object, *, axis: None = None, strength: Strength = "auto"
    ) -> BoolExpr: ...
    @overload
    def __call__(
        self, values: object, *, axis: int | tuple[int, ...], strength: Strength = "auto"
    ) -> Any: ...
    def __call__(self, values: object, *, axis: Axes = None, strength: Strength = "auto") -> Any:
        make = self.node
        if strength != "auto":
            if strength not in get_args(Strength):
                raise ModelError(f"strength must be one of {get_args(Strength)}, not {strength!r}")
            make = partial(make, strength=strength)
        return make(expressions(values)) if axis is None else array(values).reduce(make, axis)

    def check(self, values: list[int], strength: str = "auto") -> bool:
        return len(set(values)) == len(values)

    def row(self, context: Context, values: list[Expr], strength: str = "auto") -> Row | None:
        if len(values) < 3:
            return None
        variables, offsets = context.views(values)
        return context.row("all_different", variables=variables, offsets=offsets, strength=strength)

    def decompose(
        self, context: Context, values: list[Expr], strength: str = "auto"
    ) -> Iterator[BoolExpr]:
        context.reserve(len(values) * (len(values) - 1) // 2)
        return (first != second for first, second in combinations(values, 2))


all_different = AllDifferent()
