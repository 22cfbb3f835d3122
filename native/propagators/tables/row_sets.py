"""Sets of a table's rows as bitsets."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.domains import Domains
from unanim.native.kernel.literals import NONE
from unanim.native.support.bits import WORD, bit, bits_below
from unanim.native.support.buffers import filled, padded_lists
from unanim.native.support.sorting import indices

DENSE: Final = 4
"""A support with rows in one word out of so many is stored with all its words."""


@final
class Supports:
    """For each column, the rows that have a wildcard there and then those that have each value.

    A support is a run of `masks` with their word numbers in `places`, so the memory is linear in
    the table. Nothing here depends on the variables, so equal tables share it.
    """

    def __init__(self, rows: list[list[int | None]]) -> None:
        self.rows = rows
        self.words: i64 = (len(rows) + WORD - 1) // WORD
        self.values: list[list[int]] = []
        """The sorted values of each column."""
        self.wildcards = vec[i64]()
        """The first support of each column."""
        self.starts = vec[i64]([0])
        self.places = vec[i64]()
        self.masks = vec[i64]()

    def add_column(self, column: i64) -> None:
        cells = [row[column] for row in self.rows]
        values = sorted([cell for cell in set(cells) if cell is not None])
        numbers: dict[int | None, int] = {values[rank]: rank + 1 for rank in range(len(values))}
        numbers[None] = 0
        runs = padded_lists(vec[vec[i64]](), len(numbers))
        for row in range(i64(len(cells))):
            number: i64 = numbers[cells[row]]
            end = len(runs[number])
            if end > 0 and runs[number][end - 2] == row // WORD:
                runs[number][end - 1] |= bit(row % WORD)
            else:
                runs[number] = append(append(runs[number], row // WORD), bit(row % WORD))
        self.values.append(values)
        self.wildcards = append(self.wildcards, len(self.starts) - 1)
        for run in runs:
            self._add_support(run)

    def _add_support(self, run: vec[i64]) -> None:
        start = len(self.masks)
        if DENSE * len(run) >= 2 * self.words:
            for place in range(self.words):
                self.places = append(self.places, place)
                self.masks = append(self.masks, 0)
            for pair in range(0, len(run), 2):
                self.masks[start + run[pair]] = run[pair + 1]
        else:
            for pair in range(0, len(run), 2):
                self.places = append(self.places, run[pair])
                self.masks = append(self.masks, run[pair + 1])
        self.starts = append(self.starts, len(self.masks))

    def is_empty(self, support: i64) -> bool:
        return self.starts[support] == self.starts[support + 1]


@final
class RowSet:
    """A sparse bitset in cells: `active` starts with the words that may be nonzero."""

    def __init__(self, domains: Domains, supports: Supports, is_reversible: bool) -> None:
        self.domains = domains
        self.supports = supports
        self.is_reversible = is_reversible
        self.words = supports.words
        self.size_cell = domains.new_cell(supports.words)
        self.first_cell = len(domains.cells)
        count: i64 = len(supports.rows)
        for first in range(0, count, WORD):
            domains.new_cell(bits_below(min(count - first, WORD)))
        self.active = indices(supports.words)
        self.gathered = filled(supports.words, 0)

    def size(self) -> i64:
        return self.domains.cells[self.size_cell]

    def copy(self, other: "RowSet") -> None:
        cells = self.domains.cells
        cells[self.size_cell] = self.words
        for place in range(self.words):
            cells[self.first_cell + place] = cells[other.first_cell + place]
        self.domains.work += self.words

    def meeting(self, support: i64) -> i64:
        """The position of a mask of the support that has a row of this set, or `NONE`."""
        supports = self.supports
        cells = self.domains.cells
        masks = supports.masks
        start = supports.starts[support]
        end = supports.starts[support + 1]
        if end - start == self.words:
            active = self.active
            self.domains.work += 2 + (self.size() >> 2)
            for rank in range(self.size()):
                if cells[self.first_cell + active[rank]] & masks[start + active[rank]] != 0:
                    return start + active[rank]
            return NONE
        places = supports.places
        self.domains.work += 2 + ((end - start) >> 2)
        for position in range(start, end):
            if cells[self.first_cell + places[position]] & masks[position] != 0:
                return position
        return NONE

    def discard(self, support: i64) -> bool:
        """Drop the rows of a support, and say whether there were any."""
        supports = self.supports
        masks = supports.masks
        start = supports.starts[support]
        end = supports.starts[support + 1]
        cells = self.domains.cells
        first = self.first_cell
        dropped = False
        if end - start == self.words:
            active = self.active
            self.domains.work += 2 + (self.size() >> 1)
            for rank in range(self.size()):
                place = active[rank]
                if cells[first + place] & masks[start + place] != 0:
                    self._write(first + place, cells[first + place] & ~masks[start + place])
                    dropped = True
        else:
            places = supports.places
            self.domains.work += 2 + ((end - start) >> 1)
            for position in range(start, end):
                cell = first + places[position]
                if cells[cell] & masks[position] != 0:
                    self._write(cell, cells[cell] & ~masks[position])
                    dropped = True
        return dropped

    def start_gathering(self) -> None:
        for rank in range(self.size()):
            self.gathered[self.active[rank]] = 0

    def gather(self, support: i64) -> None:
        supports = self.supports
        masks = supports.masks
        gathered = self.gathered
        start = supports.starts[support]
        end = supports.starts[support + 1]
        if end - start == self.words:
            active = self.active
            self.domains.work += 2 + (self.size() >> 1)
            for rank in range(self.size()):
                gathered[active[rank]] |= masks[start + active[rank]]
        else:
            self.domains.work += 2 + ((end - start) >> 1)
            for position in range(start, end):
                gathered[supports.places[position]] |= masks[position]

    def keep_gathered(self) -> bool:
        """Drop the rows of no gathered support, and say whether there were any."""
        cells = self.domains.cells
        active = self.active
        gathered = self.gathered
        dropped = False
        self.domains.work += self.size()
        for rank in range(self.size()):
            cell = self.first_cell + active[rank]
            kept = cells[cell] & gathered[active[rank]]
            if kept != cells[cell]:
                self._write(cell, kept)
                dropped = True
        return dropped

    def compact(self) -> None:
        """Set aside the words that have become zero."""
        cells = self.domains.cells
        active = self.active
        size = self.size()
        for rank in range(size - 1, -1, -1):
            place = active[rank]
            if cells[self.first_cell + place] == 0:
                size -= 1
                active[rank] = active[size]
                active[size] = place
        if size != self.size():
            self._write(self.size_cell, size)

    def _write(self, cell: i64, value: i64) -> None:
        if self.is_reversible:
            self.domains.set_cell(cell, value)
        else:
            self.domains.cells[cell] = value
