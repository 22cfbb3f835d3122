"""Many indexings of one list or table, in the size of one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from unanim.catalogue.context import Context
from unanim.catalogue.definition import GlobalConstraint
from unanim.catalogue.element import element
from unanim.errors import ModelError
from unanim.expressions.arguments import expressions
from unanim.expressions.arrays import array
from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.numbers import check_range, integer, integer_array
from unanim.flat import Row

ITEMS_PER_PIECE = 2
"""How many items of a list count as one piece of a decomposition."""


class Elements(GlobalConstraint):
    """`results[i] == items[indices[i]]` for each `i`.

    It takes memory for the list once, where a call of `element` for each index takes it each time.
    In return, native infers nothing until an index is fixed.
    """

    name = "elements"

    def __call__(self, items: object, indices: object, results: object) -> BoolExpr:
        return self.node(expressions(items), *_paired(indices, results))

    def check(self, items: list[int], indices: list[int], results: list[int]) -> bool:
        pairs = zip(indices, results, strict=True)
        return all(0 <= index < len(items) and items[index] == result for index, result in pairs)

    def restricted(
        self, context: Context, items: list[Expr], indices: list[Expr], results: list[Expr]
    ) -> Sequence[Any]:
        return items, [context.within(index, 0, len(items) - 1) for index in indices], results

    def row(
        self, context: Context, items: list[Expr], indices: list[Expr], results: list[Expr]
    ) -> Row | None:
        if not items:
            return None
        variables = map(context.variables, (items, indices, results))
        return context.row("elements", **dict(zip(_ELEMENTS, variables, strict=True)))

    def decompose(
        self, context: Context, items: list[Expr], indices: list[Expr], results: list[Expr]
    ) -> Iterator[object]:
        context.reserve(len(items) * len(indices) // ITEMS_PER_PIECE)
        cells = array(items or [0])
        for index, result in zip(indices, results, strict=True):
            yield element(cells, index) == result


_ELEMENTS = ("variables", "indices", "results")


class Table:
    """A matrix of integers as an argument: hashable, and far smaller than tuples."""

    def __init__(self, cells: Any) -> None:
        self.cells = cells

    def tolist(self) -> Any:
        return self.cells.tolist()

    def __repr__(self) -> str:
        return repr(self.tolist())


class Lookups(GlobalConstraint):
    """`results[i] == table[rows[i]][columns[indices[i]]]` for each `i`.

    `table`, `rows` and `columns` are constants. It is to a matrix what `elements` is to a list.
    """

    name = "lookups"

    def __call__(
        self, table: Any, rows: Any, columns: Any, indices: object, results: object
    ) -> BoolExpr:
        cells = table.cells if isinstance(table, Table) else _narrowed(np.asarray(table))
        places = [tuple(map(integer, each)) for each in (rows, columns)]
        if cells.ndim != 2 or not places[1]:
            raise ModelError("`lookups` needs a matrix, and at least one of its columns")
        for chosen, count in zip(places, cells.shape, strict=True):
            if not all(0 <= place < count for place in chosen):
                raise ModelError(f"`lookups` has a row or column outside the shape {cells.shape}")
        paired = _paired(indices, results)
        if len(places[0]) != len(paired[0]):
            raise ModelError(f"`lookups` has {len(places[0])} rows for {len(paired[0])} indices")
        return self.node(Table(cells), *places, *paired)

    def check(
        self, table: Table, rows: Any, columns: Any, indices: list[int], results: list[int]
    ) -> bool:
        return all(
            0 <= index < len(columns) and table.cells[row, columns[index]] == result
            for row, index, result in zip(rows, indices, results, strict=True)
        )

    def restricted(
        self, context: Context, table: Table, rows: Any, columns: Any, indices: Any, results: Any
    ) -> Sequence[Any]:
        within = [context.within(index, 0, len(columns) - 1) for index in indices]
        return table, rows, columns, within, results

    def row(
        self, context: Context, table: Table, rows: Any, columns: Any, indices: Any, results: Any
    ) -> Row:
        return context.row(
            "lookups",
            table=table.cells,
            rows=list(rows),
            columns=list(columns),
            indices=context.variables(indices),
            results=context.variables(results),
        )

    def decompose(
        self, context: Context, table: Table, rows: Any, columns: Any, indices: Any, results: Any
    ) -> Iterator[object]:
        context.reserve(len(columns) * len(indices) // ITEMS_PER_PIECE)
        for row, index, result in zip(rows, indices, results, strict=True):
            yield element(table.cells[row].take(columns), index) == result


def _narrowed(table: Any) -> Any:
    """A copy in the narrowest type that holds it, as a fleet's table may take hundreds of MB."""
    cells = table if table.dtype == np.int64 else integer_array(table)
    least, most = int(cells.min(initial=0)), int(cells.max(initial=0))
    check_range(least, most)
    return cells.astype(np.min_scalar_type(min(least, -most - 1)))


def _paired(indices: object, results: object) -> tuple[list[Expr], list[Expr]]:
    first, second = expressions(indices), expressions(results)
    if len(first) != len(second):
        raise ModelError(f"there are {len(first)} indices for {len(second)} results")
    return first, second


elements = Elements()
lookups = Lookups()
