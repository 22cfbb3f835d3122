"""Which values are gone, and why."""

from __future__ import annotations

from bisect import bisect_left, bisect_right, insort
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from unanim.expressions.base import Expr
from unanim.expressions.printing import escaped
from unanim.expressions.variables import VariableTable
from unanim.flat import NO_SOURCE
from unanim.modelling.problem import Constraint, Problem
from unanim.teaching.domains import MOST_LISTED, decoded, listing, public_variable
from unanim.teaching.network import Part


@dataclass(frozen=True, eq=False)
class Reason:
    """Why a value is gone, or why there is no solution."""

    expression: Expr | None = None
    """The part of `constraint` that did it, such as one pair of an `all_different`."""
    constraint: Constraint | None = None
    note: str = ""

    def __str__(self) -> str:
        text = f"{self.note}{'' if self.expression is None else self.expression}"
        if self.constraint is None:
            return text
        _, name, file, line = self.constraint
        place = f"{PurePath(file).name}:{line}" if line else file
        return text + escaped(f"  ({name}, {place})" if name else f"  ({place})")

    def __repr__(self) -> str:
        return f"<Reason {self}>"


LEARNED = Reason(note="a learned clause")


class Reasons:
    """The reason for each part of a network, made on first use."""

    def __init__(self, problem: Problem, parts: Iterable[Part]) -> None:
        self._problem = problem
        self._parts = list(parts)
        self._known: dict[int, Reason] = {}

    def __getitem__(self, number: int) -> Reason:
        if number < 0:
            return LEARNED
        if number not in self._known:
            expression, _, source = self._parts[number]
            self._known[number] = (
                Reason(expression, note="the objective, ")
                if source == NO_SOURCE
                else Reason(expression, self._problem.constraint(source))
            )
        return self._known[number]


@dataclass(frozen=True, eq=False)
class Removal:
    """Values that one variable lost for one reason."""

    table: VariableTable
    id: int
    codes: Sequence[int]
    reason: Reason

    @property
    def variable(self) -> Any:
        return public_variable(self.table, self.id)

    @property
    def values(self) -> Sequence[Any]:
        return decoded(self.table, self.id, self.codes)

    def __repr__(self) -> str:
        lost = listing(self.table, self.id, self.codes)
        return f"{escaped(f'{self.table.label(self.id)} loses {lost}')}: {self.reason}"


class Ledger:
    """Follows domains as they lose values, and lists each loss."""

    def __init__(self, table: VariableTable, domains: Iterable[Sequence[int]]) -> None:
        self.table = table
        self.domains = list(domains)
        self.removals: list[Removal] = []
        self._copied: set[int] = set()

    def remove(self, id: int, first: int, last: int, reason: Reason) -> None:
        values: Any = self.domains[id]
        start, end = bisect_left(values, first), bisect_right(values, last)
        lost = values[start:end]
        if not lost:
            return
        if isinstance(values, range) and (start == 0 or end == len(values)):
            self.domains[id] = values[end:] if start == 0 else values[:start]
        else:
            if id not in self._copied:
                self._copied.add(id)
                values = self.domains[id] = list(values)
            del values[start:end]
        latest = self.removals[-1] if self.removals else None
        if len(lost) > MOST_LISTED:
            self.removals.append(Removal(self.table, id, lost, reason))
        elif latest and (latest.id, latest.reason) == (id, reason) and type(latest.codes) is list:
            for value in lost:
                insort(latest.codes, value)
        else:
            self.removals.append(Removal(self.table, id, list(lost), reason))

    def keep(self, id: int, kept: Sequence[int], reason: Reason) -> None:
        """Remove all values but these, of which there is at least one."""
        if len(self.domains[id]) > len(kept):
            self.remove(id, self.domains[id][0], kept[0] - 1, reason)
        if len(self.domains[id]) > len(kept):
            self.remove(id, kept[-1] + 1, self.domains[id][-1], reason)
        if len(self.domains[id]) > len(kept):
            for value in sorted(set(self.domains[id]).difference(kept)):
                self.remove(id, value, value, reason)
