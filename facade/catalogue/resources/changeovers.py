"""A value for each task of a sequence that depends on its neighbour, such as a set-up's cost."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, combinations, pairwise
from typing import Any

import numpy as np

from unanim.catalogue import logic
from unanim.catalogue.context import Context
from unanim.catalogue.definition import GlobalConstraint
from unanim.catalogue.resources.scheduling import (
    Presence,
    are_modest,
    presence_literals,
    presence_option,
    present_items,
)
from unanim.catalogue.values.extrema import maximum
from unanim.errors import ModelError
from unanim.expressions.arguments import expressions, integers, is_many, one_each
from unanim.expressions.arrays import side_by_side
from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.numbers import integer
from unanim.flat import Row
from unanim.support.sizes import check_size

Table = tuple[tuple[int, ...], ...]


class Changeovers(GlobalConstraint):
    """Tasks start at different times, and one of kind `b` that follows one of kind `a` has the
    value `table[a][b]`.

    The first has the value `first`. A table of one column gives the value by `a` alone. By default
    task `k` is of kind `k`. With `backward`, the tasks are taken from last to first.
    """

    name = "changeovers"

    def __call__(
        self,
        starts: object,
        values: object,
        table: object,
        kinds: object = None,
        *,
        first: int = 0,
        backward: bool = False,
        present: object = None,
    ) -> BoolExpr:
        starts, values, kinds, present = side_by_side(starts, values, kinds, present)
        begins, cells = expressions(starts), _table(table)
        numbers = integers(range(len(cells)) if kinds is None else kinds)
        if len(numbers) != len(begins) or not all(0 <= kind < len(cells) for kind in numbers):
            raise ModelError(f"each of {len(begins)} tasks needs a kind from 0 to {len(cells) - 1}")
        return self.node(
            begins,
            one_each(values, len(begins), "values"),
            cells,
            numbers,
            first=integer(first),
            backward=bool(backward),
            **presence_option(present, len(begins)),
        )

    def check(
        self,
        starts: list[int],
        values: list[int],
        table: Table,
        kinds: tuple[int, ...],
        first: int,
        backward: bool,
        present: list[int] | None = None,
    ) -> bool:
        tasks = present_items(len(starts), present)
        tasks.sort(key=starts.__getitem__, reverse=backward)
        return all(values[task] == first for task in tasks[:1]) and all(
            starts[a] != starts[b] and values[b] == _cell(table, kinds[a], kinds[b])
            for a, b in pairwise(tasks)
        )

    def row(
        self,
        context: Context,
        starts: list[Expr],
        values: list[Expr],
        table: Table,
        kinds: tuple[int, ...],
        first: int,
        backward: bool,
        present: Presence = None,
    ) -> Row | None:
        if not starts or not are_modest([*starts, *values], chain([first], *table)):
            return None
        return context.row(
            "changeovers",
            starts=context.variables(starts),
            results=context.variables(values),
            present=presence_literals(context, present, len(starts)),
            kinds=list(kinds),
            table=table,
            first=first,
            backward=backward,
        )

    def decompose(
        self,
        context: Context,
        starts: list[Expr],
        values: list[Expr],
        table: Table,
        kinds: tuple[int, ...],
        first: int,
        backward: bool,
        present: Presence = None,
    ) -> Iterator[BoolExpr]:
        """A task's neighbour is the one that has the latest start before its own."""
        context.reserve(8 * len(starts) ** 2)
        times = [-start for start in starts] if backward else starts
        flags = present or [logic.constant(True)] * len(times)
        never = min((time.lower for time in times), default=0) - 1
        for a, b in combinations(range(len(times)), 2):
            yield logic.any([~flags[a], ~flags[b], times[a] != times[b]])
        for b, time in enumerate(times):
            others = [a for a in range(len(times)) if a != b and times[a].lower < time.upper]
            earlier = [
                logic.if_then_else(flags[a] & (times[a] < time), times[a], never) for a in others
            ]
            latest = context.simple(maximum([never, *earlier]))
            yield logic.any([~flags[b], latest > never, values[b] == first])
            for a in others:
                wanted = values[b] == _cell(table, kinds[a], kinds[b])
                yield logic.any([~flags[a], ~flags[b], times[a] != latest, wanted])


def _cell(table: Table, before: int, after: int) -> int:
    row = table[before]
    return row[after if len(row) > 1 else 0]


def _table(given: Any) -> Table:
    check_size(given)
    rows = np.asarray(given).tolist() if hasattr(given, "__array__") else given
    if is_many(rows):
        table = tuple(integers(row if is_many(row) else [row]) for row in rows)
        if {len(row) for row in table} in (set(), {1}, {len(table)}):
            return table
    raise ModelError("changeovers need a table with a row for each kind: square, or of one column")


changeovers = Changeovers()
