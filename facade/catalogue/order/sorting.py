"""The order of the items within one list."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from unanim.catalogue import logic
from unanim.catalogue.context import Context
from unanim.catalogue.definition import GlobalConstraint
from unanim.catalogue.values.counting import distinct_constants
from unanim.catalogue.values.extrema import maximum, minimum
from unanim.expressions.arguments import expressions, one_each
from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.choices import Symbols


class Monotone(GlobalConstraint):
    rising: bool

    def __call__(self, values: object, *, strict: bool = False) -> BoolExpr:
        return self.node(expressions(values), **({"strict": True} if strict else {}))

    def check(self, values: list[int], strict: bool = False) -> bool:
        return values == sorted(set(values) if strict else values, reverse=not self.rising)

    def decompose(
        self, context: Context, values: list[Expr], strict: bool = False
    ) -> Iterator[BoolExpr]:
        for low, high in pairwise(values if self.rising else values[::-1]):
            yield low < high if strict else low <= high


class Increasing(Monotone):
    """No value is below the one before it; if `strict`, each is above it."""

    name, rising = "increasing", True


class Decreasing(Monotone):
    """No value is above the one before it; if `strict`, each is below it."""

    name, rising = "decreasing", False


class Sort(GlobalConstraint):
    """`ordered` holds the same values as `values`, in rising order."""

    name = "sort"

    def __call__(self, values: object, ordered: object) -> BoolExpr:
        items = expressions(values)
        return self.node(items, one_each(expressions(ordered), len(items), "ordered values"))

    def check(self, values: list[int], ordered: list[int]) -> bool:
        return sorted(values) == ordered

    def decompose(
        self, context: Context, values: list[Expr], ordered: list[Expr]
    ) -> Iterator[BoolExpr]:
        """A sorting network of `min` and `max`, with about `n log² n / 2` of those."""
        context.reserve(len(values) * len(values).bit_length() ** 2 // 2)
        yield increasing(ordered)
        wires = values[:]
        for low, high in _comparators(len(wires)):
            pair = [wires[low], wires[high]]
            wires[low], wires[high] = (context.simple(end.node(pair)) for end in (minimum, maximum))
        yield from (item == wire for item, wire in zip(ordered, wires, strict=True))


def _comparators(count: int) -> Iterator[tuple[int, int]]:
    """Batcher's odd-even merge sort: the pairs of places to put in order, one after another."""
    run = 1
    while run < count:
        gap = run
        while gap:
            for start in range(gap % run, count - gap, 2 * gap):
                for low in range(start, min(start + gap, count - gap)):
                    if low // (2 * run) == (low + gap) // (2 * run):
                        yield low, low + gap
            gap //= 2
        run *= 2


class ValuePrecedence(GlobalConstraint):
    """Each of the constant `values` occurs only after the one before it in that list has."""

    name = "value_precedence"

    def __call__(self, items: object, values: object) -> BoolExpr:
        symbols = Symbols(items)
        return self.node(symbols.flat, distinct_constants(symbols, values, self.name))

    def check(self, items: list[int], values: tuple[int, ...]) -> bool:
        listed = set(values)
        appearances = tuple(item for item in dict.fromkeys(items) if item in listed)
        return appearances == values[: len(appearances)]

    def decompose(
        self, context: Context, items: list[Expr], values: tuple[int, ...]
    ) -> Iterator[BoolExpr]:
        context.reserve(len(items) * len(values))
        for earlier, later in pairwise(values):
            seen = logic.constant(False)
            for item in items:
                yield seen | (item != later)
                seen = context.boolean(seen | (item == earlier))


increasing = Increasing()
decreasing = Decreasing()
sort = Sort()
value_precedence = ValuePrecedence()
