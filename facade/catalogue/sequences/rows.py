"""The rows of a table. Models often use one table many times, so equal ones are one object."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any
from weakref import WeakValueDictionary

Tuples = tuple[tuple[int | None, ...], ...]
Span = tuple[int, int]

_REMEMBERED_CUTS = 16


class IndexedRows(Tuples):
    """Rows that keep what is computed from them. `shared_rows` makes them."""

    handle: _Handle

    @cached_property
    def exact(self) -> frozenset[tuple[int | None, ...]]:
        return frozenset(self)

    @cached_property
    def with_wildcards(self) -> Tuples:
        return tuple(row for row in self if None in row)

    @cached_property
    def lists(self) -> list[list[int | None]]:
        """As flat rows hold them. Those share it, so nobody may change it."""
        return list(map(list, self))

    @cached_property
    def _columns(self) -> list[list[int]]:
        """The sorted values of each column."""
        columns = map(set, zip(*self, strict=True))
        return [sorted(cell for cell in column if cell is not None) for column in columns]

    @cached_property
    def _distinct(self) -> list[tuple[int | None, ...]]:
        return list(dict.fromkeys(self))

    @cached_property
    def _cuts(self) -> dict[tuple[Span, ...], IndexedRows]:
        return {}

    def within(self, spans: Sequence[Span]) -> IndexedRows:
        """Without the rows that repeat, or have a value outside its column's span."""
        columns, cuts = self._columns, self._cuts
        key = tuple(
            (max(lower, column[0]), min(upper, column[-1])) if column else (0, 0)
            for column, (lower, upper) in zip(columns, spans, strict=False)
        )
        if (cut := cuts.get(key)) is None:
            kept = self._distinct
            for k, (column, (lower, upper)) in enumerate(zip(columns, key, strict=True)):
                if outside := {cell for cell in column if not lower <= cell <= upper}:
                    kept = [row for row in kept if row[k] not in outside]
            if len(cuts) >= _REMEMBERED_CUTS:
                cuts.clear()
            cut = cuts[key] = self if len(kept) == len(self) else IndexedRows(kept)
        return cut

    def __reduce__(self) -> tuple[Any, ...]:
        return shared_rows, (tuple(self),)


class _Handle:
    """It lives as long as its rows do; a tuple itself cannot be referred to weakly."""

    def __init__(self, rows: IndexedRows) -> None:
        self.rows = rows
        rows.handle = self


_BY_HASH: WeakValueDictionary[int, _Handle] = WeakValueDictionary()


def shared_rows(tuples: Iterable[tuple[int | None, ...]]) -> IndexedRows:
    rows = IndexedRows(tuples)
    key = hash(rows)
    known = _BY_HASH.get(key)
    if known is not None and known.rows == rows:
        return known.rows
    _BY_HASH[key] = _Handle(rows)
    return rows
