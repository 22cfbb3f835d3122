"""The triangular factors of a large basis."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.lp.simplex.basis import MAX_TRIAL_PIVOTS, Basis
from unanim.native.lp.simplex.elimination import Elimination
from unanim.native.lp.simplex.sparse import NEGLIGIBLE, Lines, SparseVector
from unanim.native.support.buffers import Stack, filled, floats

LASTING_UPDATES: Final = 80
MAX_UPDATES: Final = LASTING_UPDATES + MAX_TRIAL_PIVOTS + 2
BLOCK_BITS: Final = 3
"""A triangular solve skips blocks of positions that hold only zeros."""
BLOCK: Final = 1 << BLOCK_BITS


@final
class Factors(Basis):
    """A sparse LU factorisation with the updates of Forrest and Tomlin (1972).

    An update retires the position of the leaving variable by making its reciprocal zero, and gives
    the entering one a new, last position. Nothing is deleted, so updates can be taken back.
    """

    def __init__(self, columns: Lines, rows: Lines, height: i64) -> None:
        super().__init__(columns, rows)
        capacity = (height + (height >> 2) + MAX_UPDATES + BLOCK) & -BLOCK
        self.elimination = Elimination(capacity)
        self.lower_rows = Lines()
        self.upper_rows = Lines()
        self.etas = Lines()
        """For each update, the sum of earlier positions that its own position stands for."""
        self.retired = Stack()
        self.retired_reciprocals = floats(MAX_UPDATES, 0.0)
        self.height: i64 = 0
        self.ones = floats(capacity, 1.0)
        self.vector = floats(capacity, 0.0)
        self.marks = filled(capacity >> BLOCK_BITS, 0)
        self.found = filled(capacity, 0)
        self.count: i64 = 0
        """The number of `found`, which lists the nonzeros of `vector` after a sweep."""
        self.update_size: i64 = 0
        self.update_work: i64 = 0
        """What the updates have added to the work of solving, since the last factorisation."""
        self.saved_updates: i64 = 0
        self.saved_work: i64 = 0

    def has_room(self, height: i64) -> bool:
        return height + MAX_UPDATES < len(self.vector)

    def is_due(self) -> bool:
        return self.update_work > self.elimination.work or self.retired.size >= LASTING_UPDATES

    def factorise(self, positions: vec[i64]) -> bool:
        elimination = self.elimination
        is_basis = elimination.run(self.columns, self.slacks, positions)
        self.height = len(self.slacks)
        self.lower_rows.transpose(elimination.lower, len(self.vector))
        self.upper_rows.transpose(elimination.upper, len(self.vector))
        self.etas.reset(MAX_UPDATES)
        self.retired.clear()
        self.update_size = self.update_work = 0
        self.work += elimination.work
        return is_basis

    def solve(
        self, given: SparseVector, positions: vec[i64], result: SparseVector, is_entering: bool
    ) -> None:
        elimination = self.elimination
        self._scatter(given, elimination.row_positions)
        self._sweep(elimination.lower, self.ones, 1)
        vector = self.vector
        etas = self.etas
        indices = etas.indices
        values = etas.values
        for update in range(self.retired.size):
            total = 0.0
            for entry in range(etas.starts[update], etas.ends[update]):
                total += values[entry] * vector[indices[entry]]
            self.work += 2 + (etas.length(update) >> 1)
            if abs(total) > NEGLIGIBLE:
                position = self.height + update
                vector[position] = total
                self.marks[position >> BLOCK_BITS] = 1
                self.found[self.count] = position
                self.count += 1
        if is_entering:
            self._keep(elimination.upper, self.height + self.retired.size)
        self._sweep(elimination.upper, elimination.reciprocals, -1)
        self._gather(result, elimination.variables)

    def solve_transposed(
        self, given: SparseVector, positions: vec[i64], result: SparseVector
    ) -> None:
        self._scatter(given, positions)
        self._sweep(self.upper_rows, self.elimination.reciprocals, 1)
        etas = self.etas
        self._keep(etas, self.retired.size)
        vector = self.vector
        marks = self.marks
        indices = etas.indices
        values = etas.values
        for update in range(self.retired.size - 1, -1, -1):
            amount = vector[self.height + update]
            if amount != 0.0:
                vector[self.height + update] = 0.0
                for entry in range(etas.starts[update], etas.ends[update]):
                    vector[indices[entry]] += amount * values[entry]
                    marks[indices[entry] >> BLOCK_BITS] = 1
                self.work += etas.length(update)
        self._sweep(self.lower_rows, self.ones, -1)
        self._gather(result, self.elimination.rows)

    def update(
        self,
        leaving: i64,
        entering: i64,
        row: SparseVector,
        column: SparseVector,
        overlaps: SparseVector,
        positions: vec[i64],
    ) -> None:
        self.solve(row, positions, overlaps, False)
        elimination = self.elimination
        upper = elimination.upper
        old = positions[leaving]
        new = self.height + self.retired.size
        for entry in range(upper.starts[new], upper.ends[new]):
            self.upper_rows.add(upper.indices[entry], new, upper.values[entry])
        self.update_size += upper.length(new) + 2 * self.etas.length(self.retired.size) + 8
        self.update_work += self.update_size >> 1
        self.work += 3 * upper.length(new)
        self.retired_reciprocals[self.retired.size] = elimination.reciprocals[old]
        self.retired.push(old)
        elimination.reciprocals[old] = 0.0
        elimination.reciprocals[new] = 1.0 / column.values[leaving]
        elimination.variables[new] = entering
        positions[leaving] = NONE
        positions[entering] = new

    def save(self) -> None:
        self.saved_updates = self.retired.size
        self.saved_work = self.update_work

    def restore(self, positions: vec[i64]) -> None:
        self.update_work = self.saved_work
        while self.retired.size > self.saved_updates:
            self._take_back(positions)

    def _take_back(self, positions: vec[i64]) -> None:
        elimination = self.elimination
        upper = elimination.upper
        old = self.retired.pop()
        new = self.height + self.retired.size
        for entry in range(upper.starts[new], upper.ends[new]):
            self.upper_rows.ends[upper.indices[entry]] -= 1
        self.update_size -= upper.length(new) + 2 * self.etas.length(self.retired.size) + 8
        elimination.reciprocals[old] = self.retired_reciprocals[self.retired.size]
        positions[elimination.variables[new]] = NONE
        positions[elimination.variables[old]] = old

    def _scatter(self, given: SparseVector, positions: vec[i64]) -> None:
        for number in range(given.size):
            index = given.indices[number]
            self.vector[positions[index]] = given.values[index]
            self.marks[positions[index] >> BLOCK_BITS] = 1

    def _sweep(self, triangle: Lines, reciprocals: vec[float], step: i64) -> None:
        """A triangular solve in place, in rising or falling order of position."""
        vector = self.vector
        marks = self.marks
        found = self.found
        starts = triangle.starts
        ends = triangle.ends
        indices = triangle.indices
        values = triangle.values
        blocks = ((self.height + self.retired.size) >> BLOCK_BITS) + 1
        block: i64 = 0 if step > 0 else blocks - 1
        offset: i64 = 0 if step > 0 else BLOCK - 1
        count: i64 = 0
        work = 8 + (blocks >> 1)
        for _block in range(blocks):
            if marks[block] != 0:
                before = count
                position = (block << BLOCK_BITS) + offset
                for _place in range(i64(BLOCK)):
                    amount = vector[position]
                    if amount != 0.0:
                        amount *= reciprocals[position]
                        if abs(amount) > NEGLIGIBLE:
                            found[count] = position
                            count += 1
                            for entry in range(starts[position], ends[position]):
                                target = indices[entry]
                                vector[target] -= amount * values[entry]
                                marks[target >> BLOCK_BITS] = 1
                            work += ends[position] - starts[position]
                        else:
                            amount = 0.0
                        vector[position] = amount
                    position += step
                marks[block] = count - before
                work += BLOCK >> 1
            block += step
        self.count = count
        self.work += work + 3 * count

    def _keep(self, lines: Lines, line: i64) -> None:
        lines.clear(line)
        lines.reserve(line, self.count)
        indices = lines.indices
        values = lines.values
        found = self.found
        vector = self.vector
        reciprocals = self.elimination.reciprocals
        end = lines.ends[line]
        for number in range(self.count):
            indices[end] = found[number]
            values[end] = vector[found[number]]
            end += i64(reciprocals[found[number]] != 0.0)
        lines.ends[line] = end

    def _gather(self, result: SparseVector, names: vec[i64]) -> None:
        result.clear()
        vector = self.vector
        marks = self.marks
        found = self.found
        indices = result.indices
        values = result.values
        for number in range(self.count):
            position = found[number]
            indices[number] = names[position]
            values[names[position]] = vector[position]
            vector[position] = 0.0
            marks[position >> BLOCK_BITS] = 0
        result.size = self.count
