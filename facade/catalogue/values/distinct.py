"""Distinct and equal values."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, pairwise
from typing import Any, Literal, get_args, overload

from unanim.catalogue import logic
from unanim.catalogue.context import Context
from unanim.catalogue.definition import GlobalConstraint, GlobalFunction
from unanim.catalogue.values.membership import member
from unanim.errors import ModelError
from unanim.expressions.arrays import Axes, SomeAxes, array
from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.calls import ConstraintCall
from unanim.expressions.choices import Symbols
from unanim.flat import Row

Strength = Literal["auto", "value", "bounds", "domain"]
Ignored = tuple[int, ...]
_NOTHING: Ignored = ()
MOST_PAIRED = 20
"""Up to so many items, a negation tests each pair, which propagates better."""


def _ignoring_option(symbols: Symbols, ignoring: object) -> dict[str, Any]:
    if ignoring is _NOTHING:
        return {}
    ignored = tuple(sorted(set(symbols.constants(ignoring))))
    return {"ignoring": ignored} if ignored else {}


def _are_too_many(values: list[Expr], ignoring: Ignored) -> bool:
    """Whether the bounds alone show that some value is repeated."""
    if ignoring or not values:
        return False
    return max(v.upper for v in values) - min(v.lower for v in values) + 1 < len(values)


def _takers(
    context: Context, values: list[Expr], ignoring: Ignored, most: int
) -> Iterator[list[BoolExpr]] | None:
    """For each value that counts, the tests that an item takes it; None past `most` tests."""
    domains = list(map(context.domain, values))
    size = sum(len(domain[: most + 1]) for domain in domains)
    if size > most:
        return None
    context.reserve(size)
    items: dict[int, list[Expr]] = defaultdict(list)
    for value, domain in zip(values, domains, strict=True):
        for candidate in domain:
            items[candidate].append(value)
    for ignored in ignoring:
        items.pop(ignored, None)
    return ([item == candidate for item in items[candidate]] for candidate in items)


class AllDifferent(GlobalConstraint):
    """No two values are equal, unless ignored; with `axis`, in each line along it.

    `strength` overrides the native engine's choice of propagator.
    """

    name = "all_different"

    @overload
    def __call__(
        self, values: object, *, ignoring: object = (), axis: None = None, strength: Strength = ...
    ) -> BoolExpr: ...
    @overload
    def __call__(
        self,
        values: object,
        *,
        ignoring: object = (),
        axis: SomeAxes,
        strength: Strength = ...,
    ) -> Any: ...
    def __call__(
        self,
        values: object,
        *,
        ignoring: object = _NOTHING,
        axis: Axes = None,
        strength: Strength = "auto",
    ) -> Any:
        symbols = Symbols(values)
        options = _ignoring_option(symbols, ignoring)
        if strength != "auto":
            if strength not in get_args(Strength):
                raise ModelError(f"strength must be one of {get_args(Strength)}, not {strength!r}")
            options["strength"] = strength
        if axis is None:
            return ConstraintCall(self, [symbols.flat], options)
        return array(symbols.cells).reduce(lambda line: ConstraintCall(self, [line], options), axis)

    def check(self, values: list[int], ignoring: Ignored = (), strength: str = "auto") -> bool:
        if ignoring:
            values = [value for value in values if value not in ignoring]
        return len(set(values)) == len(values)

    def row(
        self, context: Context, values: list[Expr], ignoring: Ignored = (), strength: str = "auto"
    ) -> Row | None:
        if len(values) < 3:
            return None
        if ignoring:
            variables = context.variables(values)
            return context.row("all_different_except", variables=variables, ignored=list(ignoring))
        variables, offsets = context.views(values)
        return context.row("all_different", variables=variables, offsets=offsets, strength=strength)

    def decompose(
        self, context: Context, values: list[Expr], ignoring: Ignored = (), strength: str = "auto"
    ) -> Iterator[BoolExpr]:
        """A constraint for each pair or, if that takes fewer pieces, for each value."""
        pairs = len(values) * (len(values) - 1) // 2
        if _are_too_many(values, ignoring):
            return iter([logic.constant(False)])
        takers = _takers(context, values, ignoring, pairs)
        if takers is not None:
            return (logic.sum(tests) <= 1 for tests in takers)
        context.reserve(pairs)
        if not ignoring:
            return (first != second for first, second in combinations(values, 2))
        excused = [context.boolean(member(value, ignoring)) for value in values]
        return (
            excused[i] | (values[i] != values[j]) for i, j in combinations(range(len(values)), 2)
        )

    def violation(
        self, context: Context, values: list[Expr], ignoring: Ignored = (), strength: str = "auto"
    ) -> BoolExpr | None:
        """Two items take one chosen value."""
        if len(values) <= MOST_PAIRED:
            return None
        if _are_too_many(values, ignoring):
            return logic.constant(True)
        lower, upper = sorted(v.lower for v in values)[1], sorted(v.upper for v in values)[-2]
        repeated = context.int_var(lower, upper)
        is_repeated = logic.sum([value == repeated for value in values]) >= 2
        return logic.all([is_repeated, ~member(repeated, ignoring)])


class AllEqual(GlobalConstraint):
    """All values that are not ignored are equal."""

    name = "all_equal"

    def __call__(self, values: object, *, ignoring: object = _NOTHING) -> BoolExpr:
        symbols = Symbols(values)
        return self.node(symbols.flat, **_ignoring_option(symbols, ignoring))

    def check(self, values: list[int], ignoring: Ignored = ()) -> bool:
        return len(set(values).difference(ignoring)) <= 1

    def decompose(
        self, context: Context, values: list[Expr], ignoring: Ignored = ()
    ) -> Iterator[BoolExpr]:
        if not ignoring or not values:
            yield from (first == second for first, second in pairwise(values))
            return
        latest, none_yet = values[0], context.boolean(member(values[0], ignoring))
        for value in values[1:]:
            ignored = context.boolean(member(value, ignoring))
            yield ignored | none_yet | (value == latest)
            latest = context.simple(logic.if_then_else(ignored, latest, value))
            none_yet = context.boolean(none_yet & ignored)


class CountDistinct(GlobalFunction):
    """How many different values occur, apart from the ignored ones."""

    name = "count_distinct"

    def __call__(self, values: object, *, ignoring: object = _NOTHING) -> Expr:
        symbols = Symbols(values)
        return self.node(symbols.flat, **_ignoring_option(symbols, ignoring))

    def bounds(self, values: list[Expr], ignoring: Ignored = ()) -> tuple[int, int]:
        return int(bool(values) and not ignoring), len(values)

    def check(self, values: list[int], ignoring: Ignored = ()) -> int:
        return len(set(values).difference(ignoring))

    def decompose(self, context: Context, values: list[Expr], ignoring: Ignored = ()) -> Expr:
        """Count the values that some item takes or, if they are many, the first occurrences."""
        takers = _takers(context, values, ignoring, 4 * len(values) ** 2)
        if takers is not None:
            return logic.sum([context.boolean(logic.any(tests)) for tests in takers])
        context.reserve(len(values) ** 2 // 2)
        return logic.sum(
            context.boolean(logic.all([~member(value, ignoring), [value != v for v in values[:k]]]))
            for k, value in enumerate(values)
        )


all_different = AllDifferent()
all_equal = AllEqual()
count_distinct = CountDistinct()
