"""The explicit inverse of a basis."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.lp.simplex.sparse import SparseVector
from unanim.native.support.buffers import Stack, filled, floats

MAX_CELLS: Final = 1 << 21
NEGLIGIBLE: Final = 1e-11
LEAST_NORM: Final = 1e-4


@final
class Inverse:
    """Maps rows of the program to places in the basis.

    A row whose slack is basic has a unit vector for its column of the inverse. Only the columns
    of the other, *tight*, rows are stored, so rows that never bind cost little.
    """

    def __init__(self, height: i64) -> None:
        self.height = height
        self.slack_places = filled(height, 0)
        """For each row, the place of its slack in the basis; `NONE` if the row is tight."""
        self.tight = Stack()
        self.slots = filled(height, NONE)
        """For a tight row, its index in `tight` and in `columns`."""
        self.columns = vec[vec[float]]()
        self.norms = floats(height, 1.0)
        """The squared length of each row of the inverse, for steepest-edge pricing."""
        self.work: i64 = 0
        self.reset()

    def reset(self) -> None:
        """Become the inverse of the basis of slacks."""
        self.tight.clear()
        for row in range(self.height):
            self.slack_places[row] = row
            self.norms[row] = 1.0

    def is_full(self) -> bool:
        return self.tight.size * self.height > MAX_CELLS

    def read_row(self, place: i64, slack_row: i64, result: SparseVector) -> None:
        """One row of the inverse. `slack_row` is the row whose slack is at `place`, or negative."""
        result.clear()
        for slot in range(self.tight.size):
            value = self.columns[slot][place]
            if abs(value) > NEGLIGIBLE:
                result.add(self.tight.items[slot], value)
        if slack_row >= 0:
            result.add(slack_row, 1.0)
        self.work += self.tight.size

    def multiply(self, vector: SparseVector, result: SparseVector) -> None:
        """Set `result` to the inverse times `vector`, and clear `vector`."""
        result.clear()
        height = self.height
        values = result.values
        for number in range(vector.size):
            row = vector.indices[number]
            amount = vector.values[row]
            if self.slack_places[row] != NONE:
                values[self.slack_places[row]] += amount
            elif abs(amount) > NEGLIGIBLE:
                column = self.columns[self.slots[row]]
                for place in range(height):
                    values[place] += amount * column[place]
                self.work += height >> 1
        self.work += vector.size + (height >> 1)
        vector.clear()
        indices = result.indices
        size: i64 = 0
        for place in range(height):
            if abs(values[place]) > NEGLIGIBLE:
                indices[size] = place
                size += 1
            else:
                values[place] = 0.0
        result.size = size

    def tighten(self, row: i64) -> None:
        """Store the column of a row whose slack is about to leave the basis."""
        slot = self.tight.size
        if slot == len(self.columns):
            self.columns = append(self.columns, floats(self.height, 0.0))
        column = self.columns[slot]
        for place in range(self.height):
            column[place] = 0.0
        column[self.slack_places[row]] = 1.0
        self.slack_places[row] = NONE
        self.slots[row] = slot
        self.tight.push(row)

    def loosen(self, row: i64, place: i64) -> None:
        """Drop the column of a row whose slack has entered the basis at `place`."""
        slot = self.slots[row]
        last = self.tight.pop()
        spare = self.columns[slot]
        self.columns[slot] = self.columns[self.tight.size]
        self.columns[self.tight.size] = spare
        self.tight.items[slot] = last
        self.slots[last] = slot
        self.slack_places[row] = place

    def pivot(self, place: i64, row: SparseVector, entering: SparseVector) -> None:
        """Exchange the variable at `place`, given that `row` and the new variable's column."""
        norms = self.norms
        indices = entering.indices
        amounts = entering.values
        size = entering.size
        pivot = amounts[place]
        norm = 0.0
        for number in range(row.size):
            factor = row.values[row.indices[number]] / pivot
            column = self.columns[self.slots[row.indices[number]]]
            for nonzero in range(size):
                other = indices[nonzero]
                old = column[other]
                new = old - factor * amounts[other]
                column[other] = new
                norms[other] += new * new - old * old
            column[place] = factor
            norm += factor * factor
        norms[place] = norm
        for nonzero in range(size):
            if norms[indices[nonzero]] < LEAST_NORM:
                norms[indices[nonzero]] = LEAST_NORM
        self.work += (row.size + 1) * size
