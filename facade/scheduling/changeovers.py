"""A machine's set-up times, by the kinds of task before and after."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterator
from typing import Any

from unanim.errors import ModelError
from unanim.scheduling.checks import entries, label, natural


class Changeovers:
    """Tasks of one kind need no set-up between them, unless the table says so."""

    def __init__(self, given: Any, owner: str) -> None:
        self._owner = owner
        self._table: dict[tuple[Hashable, Hashable], Any] = {}
        self._uniform: int | None = None
        if entries(given) is None:
            self._uniform = natural(
                given, f"the set-up time of {owner} (a number, dict or DataFrame)"
            )
            return
        for old, new, time in _cells(given, owner):
            pair = label(old, "a kind"), label(new, "a kind")
            if pair in self._table:
                raise ModelError(f"{owner} has two set-up times from {pair[0]!r} to {pair[1]!r}")
            self._table[pair] = time

    def time(self, old: Hashable, new: Hashable) -> int:
        if self._uniform is not None:
            return 0 if old == new else self._uniform
        if (old, new) not in self._table:
            if old == new:
                return 0
            raise ModelError(f"{self._owner} has no set-up time from {old!r} to {new!r}")
        return natural(
            self._table[old, new], f"the set-up time of {self._owner} from {old!r} to {new!r}"
        )

    def check(self, kind: Hashable, in_use: Collection[Hashable]) -> None:
        """Raise unless there are times between this kind and all those in use."""
        if kind not in in_use and self._uniform is None:
            for other in (kind, *in_use):
                self.time(other, kind)
                self.time(kind, other)

    def matrix(self, kinds: Collection[Hashable]) -> list[list[int]]:
        return [[self.time(old, new) for new in kinds] for old in kinds]


def _cells(given: Any, owner: str) -> Iterator[tuple[Any, Any, Any]]:
    if hasattr(given, "columns"):
        for new, column in given.items():
            yield from ((old, new, time) for old, time in column.items())
        return
    for key, value in given.items():
        if (row := entries(value)) is not None:
            yield from ((key, new, time) for new, time in row)
        elif isinstance(key, tuple) and len(key) == 2:
            yield key[0], key[1], value
        else:
            raise ModelError(
                f"the set-up times of {owner} need a pair of kinds as each key, not {key!r:.80}"
            )
