"""Which values are gone, and why."""

from __future__ import annotations

from bisect import bisect_left, bisect_right, insort
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from unanim.expressions.base import Expr
from unanim.expressions.printing import describe
from unanim.expressions.variables import VariableTable
from unanim.modelling.problem import Constraint
from unanim.support.text import escaped
from unanim.teaching.domains import MOST_LISTED, decoded, listing, public_variable


@dataclass(frozen=True, eq=False)
class Reason:
    """Why a value is gone, or why there is no solution."""

    expression: Expr | None = None
    """The part of `constraints` that did it, such as one pair of an `all_different`."""
    constraints: tuple[Constraint, ...] = ()
    """One, unless it took several on the same two variables."""
    note: str = ""
    bound: str = ""
    """If the expression is the objective: what it must be to beat the best so far, as in `< 7`."""
    names: Sequence[str] = ()
    """Those of the variables, if not as declared."""

    @property
    def constraint(self) -> Constraint | None:
        return self.constraints[0] if self.constraints else None

    def __str__(self) -> str:
        expression = "" if self.expression is None else describe(self.expression, self.names)
        text = f"{self.note}{expression} {self.bound}".rstrip()
        origins = "; ".join(dict.fromkeys(map(_origin, self.constraints)))
        return f"{text}  ({escaped(origins)})" if origins else text

    def __repr__(self) -> str:
        return f"<Reason {self}>"


def _origin(constraint: Constraint) -> str:
    file, line, name = constraint.file, constraint.line, constraint.name
    place = f"{PurePath(file).name}:{line}" if line else file
    return f"{name}, {place}" if name else place


LEARNED = Reason(note="a learned clause")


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
        name = self.reason.names[self.id] if self.reason.names else self.table.label(self.id)
        return f"{escaped(f'{name} loses {lost}')}: {self.reason}"


class RemovalLog:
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
