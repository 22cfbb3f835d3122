"""Gaussian elimination of a sparse basis."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.lp.simplex.sparse import NEGLIGIBLE, Lines
from unanim.native.support.buffers import Stack, filled, floats

THRESHOLD: Final = 0.1
"""A pivot is at least this part of the largest entry that is left in its column."""
SINGULAR: Final = 1e-9
LONGEST: Final = 40
"""Columns of this length or more count as equally long."""


@final
class Elimination:
    """Takes singletons first, and then the shortest row of the shortest column (Markowitz 1957).

    A *position* is the number of a pivot. Columns that depend on others get none, and slacks fill
    the rows that remain, so any set of columns gives a basis.
    """

    def __init__(self, capacity: i64) -> None:
        # These are indexed by position.
        self.lower = Lines()
        self.upper = Lines()
        """With `lower`, the columns of the two factors, less their diagonals."""
        self.reciprocals = floats(capacity, 0.0)
        self.variables = filled(capacity, NONE)
        self.rows = filled(capacity, NONE)
        self.size: i64 = 0
        # These are indexed by row.
        self.row_positions = filled(capacity, NONE)
        self.counts = filled(capacity, 0)
        self.holders = Lines()
        self.multipliers = floats(capacity, 0.0)
        self.visits = filled(capacity, NONE)
        # These are indexed by the place of a column in `candidates`.
        self.candidates = Stack()
        self.active = Lines()
        self.finished = Stack()
        """How many of a column's first entries lie in pivot rows; `NONE` once it is done with."""

        self.heads = filled(LONGEST + 1, NONE)
        self.queue = Stack()
        """Linked lists of the columns of each length, with outdated items left in."""
        self.singletons = Stack()
        self.work: i64 = 0

    def run(self, columns: Lines, slacks: vec[i64], positions: vec[i64]) -> bool:
        """As `Basis.factorise`."""
        self._load(columns, slacks, positions)
        wanted = self.size + self.candidates.size
        for _column in range(self.candidates.size):
            self._step()
        is_basis = self.size == wanted == len(slacks)
        for row in range(len(slacks)):
            if self.row_positions[row] == NONE:
                self._record(row, slacks[row], 1.0)
        lower = self.lower
        for position in range(self.size):
            positions[self.variables[position]] = position
            for entry in range(lower.starts[position], lower.ends[position]):
                lower.indices[entry] = self.row_positions[lower.indices[entry]]
        self.work += 100 + len(positions) + 12 * self.size + 8 * (lower.used + self.upper.used)
        return is_basis

    def _load(self, columns: Lines, slacks: vec[i64], positions: vec[i64]) -> None:
        self.size = self.work = 0
        self.lower.reset(len(self.rows))
        self.upper.reset(len(self.rows))
        self.holders.reset(len(slacks))
        self.candidates.size = self.finished.size = self.queue.size = self.singletons.size = 0
        self.heads = filled(LONGEST + 1, NONE)
        for row in range(len(slacks)):
            self.row_positions[row] = self.visits[row] = NONE
            self.counts[row] = 0
            if positions[slacks[row]] != NONE:
                positions[slacks[row]] = NONE
                self._record(row, slacks[row], 1.0)
        for variable in range(len(positions)):
            if positions[variable] != NONE:
                positions[variable] = NONE
                self.candidates.push(variable)
        active = self.active
        active.reset(self.candidates.size)
        for column in range(self.candidates.size):
            variable = self.candidates.items[column]
            active.reserve(column, columns.length(variable) + 2)
            self.finished.push(0)
            for entry in range(columns.starts[variable], columns.ends[variable]):
                row = columns.indices[entry]
                if self.row_positions[row] == NONE:
                    self._fill(column, row, columns.values[entry])
                else:
                    active.add(column, row, columns.values[entry])
                    self._finish(column, active.ends[column] - 1)
            self._enqueue(column)
        for row in range(len(slacks)):
            if self.counts[row] == 1:
                self.singletons.push(row)

    def _record(self, row: i64, variable: i64, pivot: float) -> None:
        self.row_positions[row] = self.size
        self.rows[self.size] = row
        self.variables[self.size] = variable
        self.reciprocals[self.size] = 1.0 / pivot
        self.size += 1

    def _fill(self, column: i64, row: i64, value: float) -> None:
        self.active.add(column, row, value)
        self.holders.add(row, column, 0.0)
        self.counts[row] += 1

    def _first_open(self, column: i64) -> i64:
        return self.active.starts[column] + self.finished.items[column]

    def _finish(self, column: i64, entry: i64) -> None:
        active = self.active
        first = self._first_open(column)
        row = active.indices[entry]
        value = active.values[entry]
        active.indices[entry] = active.indices[first]
        active.values[entry] = active.values[first]
        active.indices[first] = row
        active.values[first] = value
        self.finished.items[column] += 1

    def _length(self, column: i64) -> i64:
        return min(self.active.ends[column] - self._first_open(column), LONGEST)

    def _enqueue(self, column: i64) -> None:
        length = self._length(column)
        self.queue.push_pair(column, self.heads[length])
        self.heads[length] = self.queue.size - 2

    def _shortest(self, longest: i64) -> i64:
        for length in range(longest + 1):
            while self.heads[length] != NONE:
                column = self.queue.items[self.heads[length]]
                if self.finished.items[column] != NONE and self._length(column) == length:
                    return column
                self.heads[length] = self.queue.items[self.heads[length] + 1]
        return NONE

    def _step(self) -> None:
        column = self._shortest(1)
        while column == NONE and self.singletons.size > 0:
            row = self.singletons.pop()
            if self.counts[row] == 1 and self.row_positions[row] == NONE:
                for place in range(self.holders.starts[row], self.holders.ends[row]):
                    if self.finished.items[self.holders.indices[place]] != NONE:
                        column = self.holders.indices[place]
        if column == NONE:
            column = self._shortest(LONGEST)
        first = self._first_open(column)
        self.finished.items[column] = NONE
        rows = self.active.indices
        values = self.active.values
        end = self.active.ends[column]
        largest = 0.0
        for entry in range(first, end):
            largest = max(largest, abs(values[entry]))
            self.counts[rows[entry]] -= 1
            if self.counts[rows[entry]] == 1:
                self.singletons.push(rows[entry])
        chosen: i64 = NONE
        best = 0.0
        for entry in range(first, end):
            others = float(self.counts[rows[entry]]) + 0.01
            merit = abs(values[entry]) / (others * others)
            if abs(values[entry]) >= THRESHOLD * largest and merit > best:
                best = merit
                chosen = entry
        if largest > SINGULAR and chosen != NONE:
            self._pivot(column, first, chosen)

    def _pivot(self, column: i64, first: i64, chosen: i64) -> None:
        active = self.active
        lower = self.lower
        position = self.size
        row = active.indices[chosen]
        self._record(row, self.candidates.items[column], active.values[chosen])
        self.upper.reserve(position, first - active.starts[column])
        lower.reserve(position, active.ends[column] - first - 1)
        for entry in range(active.starts[column], active.ends[column]):
            value = active.values[entry]
            other = active.indices[entry]
            if entry == chosen or not abs(value) > NEGLIGIBLE:
                continue
            if entry < first:
                self.upper.add(position, self.row_positions[other], value)
            else:
                self.multipliers[other] = value * self.reciprocals[position]
                lower.add(position, other, self.multipliers[other])
        for place in range(self.holders.starts[row], self.holders.ends[row]):
            holder = self.holders.indices[place]
            if self.finished.items[holder] != NONE:
                self._eliminate(holder, row, position)
        for entry in range(lower.starts[position], lower.ends[position]):
            self.multipliers[lower.indices[entry]] = 0.0

    def _eliminate(self, column: i64, row: i64, position: i64) -> None:
        rows = self.active.indices
        values = self.active.values
        lower = self.lower
        first = self._first_open(column)
        found = first
        while rows[found] != row:
            found += 1
        factor = values[found]
        self._finish(column, found)
        self.work += 16 + found - first
        if lower.length(position) > 0 and abs(factor) > NEGLIGIBLE:
            visit = self.work
            visits = self.visits
            multipliers = self.multipliers
            for entry in range(first + 1, self.active.ends[column]):
                values[entry] -= factor * multipliers[rows[entry]]
                visits[rows[entry]] = visit
            for entry in range(lower.starts[position], lower.ends[position]):
                if visits[lower.indices[entry]] != visit:
                    self._fill(column, lower.indices[entry], -factor * lower.values[entry])
            self.work += self.active.ends[column] - self._first_open(column)
        self._enqueue(column)
