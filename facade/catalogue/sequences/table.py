"""Constraints given by listing tuples."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from types import NoneType
from typing import Any

import numpy as np

from unanim.catalogue import logic
from unanim.catalogue.context import Context
from unanim.catalogue.definition import GlobalConstraint
from unanim.catalogue.sequences.rows import IndexedRows, Tuples, shared_rows
from unanim.errors import ModelError
from unanim.expressions.arguments import flat_items, is_many
from unanim.expressions.arrays.pairing import columns_in_order
from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.choices import Choice, Symbols
from unanim.expressions.numbers import integer
from unanim.flat import Row
from unanim.support.sizes import check_size


class Table(GlobalConstraint):
    """The values match one of the rows or, if `forbidden`, none. `None` matches anything."""

    name = "table"

    def __call__(self, values: object, rows: Iterable[Any], *, forbidden: bool = False) -> BoolExpr:
        items = flat_items(values)
        if not is_many(rows):
            raise ModelError(f"a table needs a list of rows, not `{rows!r:.80}`")
        check_size(rows)
        rows = columns_in_order(rows, values)
        listed = np.asarray(rows).tolist() if hasattr(rows, "__array__") else rows
        tuples = shared_rows(_tuples(list(listed), items))
        operands = [Symbols(item).operand(item) for item in items]
        return self.node(operands, tuples, **({"forbidden": True} if forbidden else {}))

    def check(self, values: list[int], rows: IndexedRows, forbidden: bool = False) -> bool:
        matched = tuple(values) in rows.exact or any(
            all(cell in (None, value) for cell, value in zip(row, values, strict=True))
            for row in rows.with_wildcards
        )
        return matched != forbidden

    def restricted(
        self, context: Context, values: list[Expr], rows: IndexedRows, forbidden: bool = False
    ) -> tuple[list[Expr], IndexedRows]:
        return values, rows.within([(value.lower, value.upper) for value in values])

    def row(
        self, context: Context, values: list[Expr], rows: IndexedRows, forbidden: bool = False
    ) -> Row | None:
        if not values or not rows:
            return None
        kind = "forbidden_table" if forbidden else "table"
        return context.row(kind, variables=context.variables(values), rows=rows.lists)

    def decompose(
        self, context: Context, values: list[Expr], rows: Tuples, forbidden: bool = False
    ) -> Iterator[BoolExpr]:
        context.reserve(len(values) * len(rows))
        tests = [
            {
                cell: value == cell
                for cell in dict.fromkeys(row[k] for row in rows)
                if cell is not None
            }
            for k, value in enumerate(values)
        ]
        matches: Iterable[BoolExpr] = (
            logic.all([tests[k][cell] for k, cell in enumerate(row) if cell is not None])
            for row in rows
        )
        if forbidden:
            yield from (~match for match in matches)
            return
        if context.posted:
            # A value needs a matching row; with that, propagation leaves no unsupported value.
            matches = [context.boolean(match) for match in matches]
            for k, column in enumerate(tests):
                supports: dict[int | None, list[BoolExpr]] = {}
                for row, match in zip(rows, matches, strict=True):
                    supports.setdefault(row[k], []).append(match)
                if None not in supports:
                    for cell, test in column.items():
                        yield logic.any([~test, supports[cell]])
                    yield logic.any(column.values())
        yield logic.any(matches)


def _tuples(rows: list[Any], items: list[Any]) -> Iterable[tuple[int | None, ...]]:
    is_plain = (
        not any(isinstance(item, Choice) for item in items)
        and set(map(type, rows)) <= {list, tuple}
        and set(map(len, rows)) <= {len(items)}
        and set(map(type, chain.from_iterable(rows))) <= {int, NoneType}
    )
    if is_plain:
        return map(tuple, rows)
    readers = [_cell_reader(item) for item in items]
    return (_tuple(row, readers) for row in rows)


def _cell_reader(item: object) -> Callable[[Any], int | None]:
    """Where `None` is one of a choice's values, it is no wildcard."""
    if isinstance(item, Choice):
        code, wild = Symbols(item).constant, None not in item.values
        return lambda cell: None if wild and cell is None else code(cell)
    return lambda cell: None if cell is None else integer(cell)


def _tuple(row: Any, readers: list[Callable[[Any], int | None]]) -> tuple[int | None, ...]:
    width = len(readers)
    if not is_many(row):
        raise ModelError(f"each row of a table is a list of {width} values, not `{row!r:.80}`")
    check_size(row)
    cells = tuple(row)
    if len(cells) != width:
        raise ModelError(f"the table's row {cells} has {len(cells)} values for {width} variables")
    return tuple(map(operator.call, readers, cells))


table = Table()
