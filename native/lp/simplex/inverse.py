"""The explicit inverse of a small basis."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.lp.simplex.basis import Basis
from unanim.native.lp.simplex.elimination import SINGULAR
from unanim.native.lp.simplex.sparse import Lines, SparseVector
from unanim.native.support.buffers import Stack, filled, floats

MAX_HEIGHT: Final = 127
"""On sparse factors, knapsacks of 30 rows take twice as long. At 130 rows, tours are even."""
NEGLIGIBLE: Final = 1e-11


@final
class Inverse(Basis):
    """A dense matrix, stored by columns: one for each row, with an entry for each position."""

    def __init__(self, columns: Lines, rows: Lines, height: i64) -> None:
        super().__init__(columns, rows)
        self.stride = min((height + (height >> 1) + 2) | 1, i64(MAX_HEIGHT))
        self.entries = floats(self.stride * self.stride, 0.0)
        self.variables = filled(self.stride, NONE)
        self.amounts = floats(self.stride, 0.0)
        self.products = floats(self.stride, 0.0)
        self.moving = filled(self.stride, 0)
        """The positions of the nonzeros of the last solution, with their `amounts`."""
        self.saved_entries = self.entries
        self.saved_variables = self.variables
        # These serve `move_to`.
        self.given = SparseVector(0)
        self.inverse_row = SparseVector(self.stride)
        self.column = SparseVector(0)

    def has_room(self, height: i64) -> bool:
        return height <= self.stride

    def factorise(self, positions: vec[i64]) -> bool:
        height = len(self.slacks)
        wanted = positions[:]
        self.entries = floats(len(self.entries), 0.0)
        for variable in range(len(positions)):
            positions[variable] = NONE
        for row in range(height):
            self.entries[row * self.stride + row] = 1.0
            self.variables[row] = self.slacks[row]
            positions[self.slacks[row]] = row
        self.work += len(self.entries) >> 2
        return self.move_to(wanted, positions)

    def move_to(self, wanted: vec[i64], positions: vec[i64]) -> bool:
        given = self.given
        inverse_row = self.inverse_row
        column = self.column
        given.make_room(len(positions))
        column.make_room(len(positions))
        for entering in range(len(positions)):
            if wanted[entering] == NONE or positions[entering] != NONE:
                continue
            given.clear()
            given.add_line(1.0, self.columns, entering)
            self.solve(given, positions, column, True)
            leaving: i64 = NONE
            largest = SINGULAR
            for variable in column.indices[: column.size]:
                if wanted[variable] == NONE and abs(column.values[variable]) > largest:
                    largest = abs(column.values[variable])
                    leaving = variable
            if leaving != NONE:
                given.clear()
                given.add(leaving, 1.0)
                self.solve_transposed(given, positions, inverse_row)
                self.update(leaving, entering, inverse_row, column, given, positions)
        self.work += 2 * len(positions)
        for variable in range(len(positions)):
            if (wanted[variable] == NONE) != (positions[variable] == NONE):
                return False
        return True

    def adapt(self, changed: Stack, positions: vec[i64]) -> bool:
        entries = self.entries
        stride = self.stride
        end = len(self.slacks) * stride
        for row in changed.items[: changed.size]:
            target = positions[self.slacks[row]]
            self.variables[target] = self.slacks[row]
            for other in range(len(self.slacks)):
                entries[other * stride + target] = 0.0
            for entry in range(self.rows.starts[row], self.rows.ends[row]):
                source = positions[self.rows.indices[entry]]
                start = end if source == NONE or source == target else i64(0)
                value = self.rows.values[entry]
                self.work += 2 + (end - start) // (2 * stride)
                while start < end:
                    entries[start + target] -= value * entries[start + source]
                    start += stride
            entries[row * stride + target] = 1.0
        return True

    def solve(
        self, given: SparseVector, positions: vec[i64], result: SparseVector, is_entering: bool
    ) -> None:
        height = len(self.slacks)
        entries = self.entries
        amounts = self.amounts
        for position in range(height):
            amounts[position] = 0.0
        for number in range(given.size):
            row = given.indices[number]
            amount = given.values[row]
            if positions[self.slacks[row]] != NONE:
                amounts[positions[self.slacks[row]]] += amount
                continue
            start = row * self.stride
            for position in range(height):
                amounts[position] += amount * entries[start + position]
            self.work += height >> 1
        result.clear()
        variables = self.variables
        moving = self.moving
        indices = result.indices
        values = result.values
        size: i64 = 0
        for position in range(height):
            if abs(amounts[position]) > NEGLIGIBLE:
                moving[size] = position
                indices[size] = variables[position]
                values[variables[position]] = amounts[position]
                size += 1
        result.size = size
        self.work += height + given.size

    def solve_transposed(
        self, given: SparseVector, positions: vec[i64], result: SparseVector
    ) -> None:
        result.clear()
        entries = self.entries
        stride = self.stride
        for number in range(given.size):
            position = positions[given.indices[number]]
            amount = given.values[given.indices[number]]
            for row in range(len(self.slacks)):
                if abs(entries[row * stride + position]) > NEGLIGIBLE:
                    result.add(row, amount * entries[row * stride + position])
        self.work += given.size * len(self.slacks)

    def update(
        self,
        leaving: i64,
        entering: i64,
        row: SparseVector,
        column: SparseVector,
        overlaps: SparseVector,
        positions: vec[i64],
    ) -> None:
        entries = self.entries
        amounts = self.amounts
        products = self.products
        moving = self.moving
        place = positions[leaving]
        for number in range(row.size):
            start = row.indices[number] * self.stride
            weight = row.values[row.indices[number]]
            factor = weight / amounts[place]
            for nonzero in range(column.size):
                position = moving[nonzero]
                old = entries[start + position]
                entries[start + position] = old - factor * amounts[position]
                products[nonzero] += weight * old
            entries[start + place] = factor
        overlaps.clear()
        for nonzero in range(column.size):
            overlaps.add(column.indices[nonzero], products[nonzero])
            products[nonzero] = 0.0
        self.work += (row.size + 2) * column.size
        self.variables[place] = entering
        positions[leaving] = NONE
        positions[entering] = place

    def save(self) -> None:
        self.saved_entries = self.entries[:]
        self.saved_variables = self.variables[:]
        self.work += len(self.entries) >> 3

    def restore(self, positions: vec[i64]) -> None:
        for position in range(len(self.slacks)):
            positions[self.variables[position]] = NONE
        self.entries = self.saved_entries
        self.variables = self.saved_variables
        for position in range(len(self.slacks)):
            positions[self.variables[position]] = position
