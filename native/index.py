"""What the constraints of a problem say about its structure, whatever its bounds are.

Each part is worked out when it is first asked for, since many solves end within a millisecond.
Callers share the lists that they get, and must not change them.
"""

from typing import TypeVar, cast, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.rows.base import Row
from unanim.native.rows.linear import AT_MOST, EQUAL, NOT_EQUAL, UNGUARDED, Linear
from unanim.native.support.buffers import filled

Kind = TypeVar("Kind", bound=Row)


@final
class Occurrences:
    """Which constraints each variable stands in. Rows are numbered first, then linears, clauses."""

    def __init__(self, size: i64, scopes: list[list[int]]) -> None:
        self.scopes = scopes
        starts = filled(size + 1, 0)
        for scope in scopes:
            for variable in scope:
                starts[variable] += 1
        for place in range(size):
            starts[place + 1] += starts[place]
        self.starts = starts
        self.numbers = filled(starts[size], 0)
        for number in range(len(scopes) - 1, -1, -1):
            for variable in scopes[number]:
                starts[variable] -= 1
                self.numbers[starts[variable]] = number

    def count(self, variable: i64) -> i64:
        return self.starts[variable + 1] - self.starts[variable]

    def of(self, variable: i64) -> vec[i64]:
        """In rising order; a constraint that holds the variable twice is listed twice."""
        return self.numbers[self.starts[variable] : self.starts[variable + 1]]


@final
class Reification:
    """A Boolean that is true exactly when `row` holds; `opposite` is the row of its negation."""

    def __init__(self, row: Linear, opposite: Linear) -> None:
        self.literal = row.guard
        self.boolean = max(row.guard, ~row.guard)
        self.row = row
        """An equation or an inequality, never a disequation."""
        self.opposite = opposite


@final
class Index:
    def __init__(
        self, size: int, linears: list[Linear], clauses: list[list[int]], rows: list[Row]
    ) -> None:
        self.size = size
        self.linears = linears
        self.clauses = clauses
        self.rows = rows
        self.constraint_count = len(linears) + len(clauses) + len(rows)
        self._by_kind: dict[object, list[Row]] | None = None
        self._occurrences: Occurrences | None = None
        self._plain: list[Linear] | None = None
        self._differences: list[Linear] | None = None
        self._guarded: dict[int, list[Linear]] | None = None
        self._reifications: list[Reification] | None = None
        self._value_literals: dict[int, dict[int, Reification]] | None = None

    def rows_of(self, kind: type[Kind]) -> list[Kind]:
        """The rows of a class and its subclasses, in the problem's order."""
        by_kind = self._by_kind
        if by_kind is None:
            by_kind = {}
            for row in self.rows:
                for base in type(row).__mro__:
                    rows = by_kind.get(base)
                    if rows is None:
                        rows = by_kind[base] = []
                    rows.append(row)
            self._by_kind = by_kind
        return cast("list[Kind]", by_kind.get(kind) or [])

    def occurrences(self) -> Occurrences:
        if self._occurrences is None:
            scopes = [row.scope() for row in self.rows]
            scopes += [linear.scope() for linear in self.linears]
            scopes += [[max(literal, ~literal) for literal in clause] for clause in self.clauses]
            self._occurrences = Occurrences(self.size, scopes)
        return self._occurrences

    def terms(self) -> int:
        """How many variables the constraints have in all; a measure of their size."""
        count = sum([len(row.variables) for row in self.linears]) + sum(map(len, self.clauses))
        return count + sum([len(row.scope()) for row in self.rows])

    def linears_with(self, variable: int) -> list[Linear]:
        """Those in which the variable is a term or the guard."""
        places = [number - len(self.rows) for number in self.occurrences().of(variable)]
        return [self.linears[place] for place in places if 0 <= place < len(self.linears)]

    def plain(self) -> list[Linear]:
        """The unguarded equations and inequalities."""
        if self._plain is None:
            self._plain = [row for row in self.linears if row.is_plain()]
        return self._plain

    def differences(self, relation: int) -> list[Linear]:
        """The unguarded rows `x - y relation bound`: precedences, shifts or disequalities."""
        if self._differences is None:
            self._differences = [
                row for row in self.linears if row.guard == UNGUARDED and row.is_difference()
            ]
        return [row for row in self._differences if row.relation == relation]

    def guarded(self) -> dict[int, list[Linear]]:
        """The rows that each literal implies."""
        if self._guarded is None:
            guarded: dict[int, list[Linear]] = {}
            for row in self.linears:
                if row.guard != UNGUARDED:
                    guarded.setdefault(row.guard, []).append(row)
            self._guarded = guarded
        return self._guarded

    def reifications(self) -> list[Reification]:
        """Presolve may have merged Booleans, so one can have several."""
        if self._reifications is None:
            found: list[Reification] = []
            guarded = self.guarded()
            for guard, rows in guarded.items():
                if guard >= 0 and ~guard in guarded:
                    found += _opposed(rows, guarded[~guard])
            self._reifications = found
        return self._reifications

    def value_literals(self) -> dict[int, dict[int, Reification]]:
        """For a variable and a value, a literal that is true exactly when it has that value."""
        if self._value_literals is None:
            found: dict[int, dict[int, Reification]] = {}
            for test in self.reifications():
                row = test.row
                if row.relation == EQUAL and len(row.variables) == 1 == abs(row.coefficients[0]):
                    by_value = found.setdefault(row.variables[0], {})
                    by_value.setdefault(row.coefficients[0] * row.bound, test)
            self._value_literals = found
        return self._value_literals


def _opposed(if_true: list[Linear], if_false: list[Linear]) -> list[Reification]:
    """A literal that guards many rows is compared only with those that begin alike."""
    if len(if_false) > 1:
        by_start = {_start_of(row): row for row in if_false}
        pairs = [(row, by_start.get(_start_of(row), row)) for row in if_true]
    else:
        pairs = [(row, if_false[0]) for row in if_true]
    return [
        Reification(other, row) if row.relation == NOT_EQUAL else Reification(row, other)
        for row, other in pairs
        if row.is_opposite_of(other)
    ]


def _start_of(row: Linear) -> tuple[int, int, int]:
    bound = max(row.bound, ~row.bound) if row.relation == AT_MOST else row.bound
    return row.variables[0], row.variables[-1], bound
