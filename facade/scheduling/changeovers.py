"""A machine's set-up times or costs, by the kinds of task before and after."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterator
from contextlib import suppress
from typing import Any

from unanim.errors import ModelError
from unanim.scheduling.checks import entries, label, natural
from unanim.support.timeline import Timeline


class Changeovers:
    """Tasks of one kind need no set-up between them, unless the table says so.

    A cell is checked when it is first needed, so that those of unused kinds may be empty.
    """

    def __init__(self, given: Any, owner: str, timeline: Timeline, unit: str = "time") -> None:
        self._owner, self._timeline, self._unit = owner, timeline, unit
        self._table: dict[tuple[Hashable, Hashable], Any] = {}
        self._greatest: dict[Hashable, int] | None = None
        self.uniform: int | None = None
        if entries(given) is None:
            what = f"the set-up {unit} of {owner} (a number, dict or DataFrame)"
            self.uniform = self._number(given, what)
            return
        for old, new, value in _cells(given, f"the set-up {unit}s of {owner}"):
            pair = label(old, "a kind"), label(new, "a kind")
            if pair in self._table:
                raise ModelError(f"{owner} has two set-up {unit}s from {pair[0]!r} to {pair[1]!r}")
            self._table[pair] = value

    def between(self, old: Hashable, new: Hashable) -> int:
        if self.uniform is not None:
            return 0 if old == new else self.uniform
        if (old, new) not in self._table:
            if old == new:
                return 0
            raise ModelError(f"{self._owner} has no set-up {self._unit} from {old!r} to {new!r}")
        value = self._table[old, new]
        if type(value) is not int or value < 0:
            what = f"the set-up {self._unit} of {self._owner} from {old!r} to {new!r}"
            value = self._table[old, new] = self._number(value, what)
        return value

    def cells(self) -> Iterator[tuple[Hashable, Hashable, int]]:
        """Those that could be used."""
        for old, new in self._table:
            with suppress(ModelError):
                yield old, new, self.between(old, new)

    def greatest(self, kind: Hashable) -> int:
        """The most that a task of this kind can need."""
        if self._greatest is None:
            self._greatest = {}
            for _, new, value in self.cells():
                self._greatest[new] = max(self._greatest.get(new, 0), value)
        return self._greatest.get(kind, self.uniform or 0)

    def check(self, kind: Hashable, in_use: Collection[Hashable]) -> None:
        """Raise unless there are values between this kind and all those in use."""
        if kind not in in_use and self.uniform is None:
            for other in (kind, *in_use):
                self.between(other, kind)
                self.between(kind, other)

    def matrix(self, kinds: Collection[Hashable]) -> list[list[int]]:
        return [[self.between(old, new) for new in kinds] for old in kinds]

    def _number(self, value: object, what: str) -> int:
        return natural(self._timeline.length(value, what) if self._unit == "time" else value, what)


def _cells(given: Any, what: str) -> Iterator[tuple[Any, Any, Any]]:
    if hasattr(given, "columns"):
        for new, column in given.items():
            yield from ((old, new, value) for old, value in column.items())
        return
    for key, value in given.items():
        if (row := entries(value)) is not None:
            yield from ((key, new, cell) for new, cell in row)
        elif isinstance(key, tuple) and len(key) == 2:
            yield key[0], key[1], value
        else:
            raise ModelError(f"{what} need a pair of kinds as each key, not {key!r:.80}")
