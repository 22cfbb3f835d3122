"""Occurrences of values."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, overload

from unanim.catalogue import logic
from unanim.catalogue.context import Context
from unanim.catalogue.definition import GlobalConstraint, GlobalFunction
from unanim.catalogue.values.membership import Holes, member
from unanim.errors import ModelError
from unanim.expressions.arguments import one_each
from unanim.expressions.arrays import Axes, SomeAxes, array, has_labels
from unanim.expressions.arrays.frames import as_dict, is_pandas
from unanim.expressions.arrays.pairing import values_for
from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.choices import Symbols
from unanim.flat import Row

Values = tuple[int, ...]


def distinct_constants(symbols: Symbols, values: object, name: str) -> Values:
    constants = symbols.constants(values)
    if len(set(constants)) < len(constants):
        raise ModelError(f"the values of `{name}` must be distinct, and one is listed twice")
    return constants


class Count(GlobalFunction):
    """How many items equal the value; with `axis`, how many along it."""

    name = "count"

    @overload
    def __call__(self, items: object, value: object, *, axis: None = None) -> Expr: ...
    @overload
    def __call__(self, items: object, value: object, *, axis: SomeAxes) -> Any: ...
    def __call__(self, items: object, value: object, *, axis: Axes = None) -> Any:
        symbols = Symbols(items)
        wanted = symbols.operand(value)
        if axis is not None:
            return array(symbols.cells).reduce(lambda line: self.node(line, wanted), axis)
        return self.node(symbols.flat, wanted)

    def bounds(self, items: list[Expr], value: Expr) -> tuple[int, int]:
        return 0, len(items)

    def check(self, items: list[int], value: int) -> int:
        return items.count(value)

    def decompose(self, context: Context, items: list[Expr], value: Expr) -> Expr:
        return logic.sum([item == value for item in items])


class Among(GlobalFunction):
    """How many items take one of the constant values."""

    name = "among"

    def __call__(self, items: object, values: object) -> Expr:
        symbols = Symbols(items)
        return self.node(symbols.flat, tuple(sorted(set(symbols.constants(values)))))

    def bounds(self, items: list[Expr], values: Values) -> tuple[int, int]:
        return 0, len(items)

    def check(self, items: list[int], values: Values) -> int:
        return sum(map(set(values).__contains__, items))

    def decompose(self, context: Context, items: list[Expr], values: Values) -> Expr:
        holes = Holes(values)
        context.reserve(sum(len(holes.near(item)) for item in items))
        return logic.sum([context.boolean(logic.all(holes.tests(item))) for item in items])


class Cardinality(GlobalConstraint):
    """Each constant `values[k]` occurs `counts[k]` times; if `closed`, no other value occurs.

    `values` may instead be a dict from values to counts.
    """

    name = "cardinality"

    def __call__(
        self, items: object, values: object, counts: object = None, *, closed: bool = False
    ) -> BoolExpr:
        if is_pandas(values, "Series") and counts is None:
            values = as_dict(values)
        elif has_labels(counts):
            counts = values_for(array(0, {"value": values}), counts)
        if isinstance(values, Mapping) != (counts is None):
            raise ModelError("cp.cardinality takes values and counts, or one dict of them")
        if isinstance(values, Mapping):
            return self(items, list(values), list(values.values()), closed=closed)
        symbols = Symbols(items)
        constants = distinct_constants(symbols, values, self.name)
        options = {"closed": True} if closed else {}
        numbers = one_each(counts, len(constants), "counts")
        return self.node(symbols.flat, constants, numbers, **options)

    def check(
        self, items: list[int], values: Values, counts: list[int], closed: bool = False
    ) -> bool:
        occurrences = Counter(items)
        covered = not closed or occurrences.keys() <= set(values)
        return covered and [occurrences[value] for value in values] == counts

    def restricted(
        self,
        context: Context,
        items: list[Expr],
        values: Values,
        counts: list[Expr],
        closed: bool = False,
    ) -> tuple[object, ...]:
        listed = tuple(sorted(values))
        for item in items if closed else []:
            context.require(member.node(item, listed))
        return items, values, [context.within(count, 0, len(items)) for count in counts]

    def row(
        self,
        context: Context,
        items: list[Expr],
        values: Values,
        counts: list[Expr],
        closed: bool = False,
    ) -> Row | None:
        if len(items) < 2 or not values:
            return None
        return context.row(
            "cardinality",
            variables=context.variables(items),
            values=list(values),
            counts=context.variables(counts),
        )

    def decompose(
        self,
        context: Context,
        items: list[Expr],
        values: Values,
        counts: list[Expr],
        closed: bool = False,
    ) -> Iterator[BoolExpr]:
        context.reserve(len(items) * len(values))
        for value, occurrences in zip(values, counts, strict=True):
            yield logic.sum([item == value for item in items]) == occurrences
        if context.posted:
            yield logic.sum(counts) == len(items) if closed else logic.sum(counts) <= len(items)


count = Count()
among = Among()
cardinality = Cardinality()
