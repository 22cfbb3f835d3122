"""Sparse vectors and matrices."""

from typing import Final, final

from librt.vecs import append, extend, vec
from mypy_extensions import i64

from unanim.native.support.buffers import filled, floats, padded

CANCELLED: Final = 1e-100
"""Stands for a sum of zero, so that its index is not listed twice."""
NEGLIGIBLE: Final = 1e-13


@final
class Lines:
    """The rows, or the columns, of a matrix. A line that outgrows its place moves to the end."""

    def __init__(self) -> None:
        self.starts = vec[i64]()
        self.ends = vec[i64]()
        self.limits = vec[i64]()
        self.indices = vec[i64]()
        self.values = vec[float]()
        self.used: i64 = 0

    def reset(self, count: i64) -> None:
        """Become at least so many empty lines."""
        starts = self.starts = padded(self.starts, count, 0)
        ends = self.ends = padded(self.ends, count, 0)
        limits = self.limits = padded(self.limits, count, 0)
        for line in range(count):
            starts[line] = 0
            ends[line] = 0
            limits[line] = 0
        self.used = 0

    def add_line(self) -> None:
        self.starts = append(self.starts, 0)
        self.ends = append(self.ends, 0)
        self.limits = append(self.limits, 0)

    def length(self, line: i64) -> i64:
        return self.ends[line] - self.starts[line]

    def clear(self, line: i64) -> None:
        self.ends[line] = self.starts[line]

    def reserve(self, line: i64, capacity: i64) -> None:
        start = self.starts[line]
        if start + capacity <= self.limits[line]:
            return
        place = self.used
        self._allocate(capacity)
        self.starts[line] = place
        self.limits[line] = self.used
        for entry in range(start, self.ends[line]):
            self.indices[place] = self.indices[entry]
            self.values[place] = self.values[entry]
            place += 1
        self.ends[line] = place

    def add(self, line: i64, index: i64, value: float) -> None:
        end = self.ends[line]
        if end == self.limits[line]:
            self.reserve(line, 2 * self.length(line) + 3)
            end = self.ends[line]
        self.indices[end] = index
        self.values[end] = value
        self.ends[line] = end + 1

    def remove(self, line: i64, index: i64) -> None:
        last = self.ends[line] - 1
        for entry in range(last, self.starts[line] - 1, -1):
            if self.indices[entry] == index:
                self.indices[entry] = self.indices[last]
                self.values[entry] = self.values[last]
                self.ends[line] = last
                return

    def transpose(self, other: "Lines", count: i64) -> None:
        """Become the transpose of a square matrix."""
        self.reset(count)
        starts = self.starts
        ends = self.ends
        limits = self.limits
        targets = other.indices
        for line in range(count):
            for entry in range(other.starts[line], other.ends[line]):
                limits[targets[entry]] += 1
        place: i64 = 0
        for line in range(count):
            starts[line] = ends[line] = place
            place += limits[line] + i64(limits[line] > 0)
            limits[line] = place
        self._allocate(place)
        indices = self.indices
        values = self.values
        for line in range(count):
            for entry in range(other.starts[line], other.ends[line]):
                place = ends[targets[entry]]
                ends[targets[entry]] = place + 1
                indices[place] = line
                values[place] = other.values[entry]

    def _allocate(self, size: i64) -> None:
        self.used += size
        if self.used > len(self.indices):
            self.values = extend(self.values, floats(2 * self.used - len(self.indices), 0.0))
            self.indices = padded(self.indices, 2 * self.used, 0)


@final
class SparseVector:
    """All the values, and the first `size` of `indices` to say which of them are not zero."""

    def __init__(self, length: i64) -> None:
        self.values = floats(length, 0.0)
        self.indices = filled(length, 0)
        self.size: i64 = 0

    def make_room(self, length: i64) -> None:
        if length > len(self.values):
            self.values = extend(self.values, floats(length, 0.0))
            self.indices = extend(self.indices, filled(length, 0))

    def add(self, index: i64, amount: float) -> None:
        old = self.values[index]
        if old == 0.0:
            self.indices[self.size] = index
            self.size += 1
        new = old + amount
        self.values[index] = new if new != 0.0 else CANCELLED

    def add_line(self, factor: float, matrix: Lines, line: i64) -> None:
        indices = matrix.indices
        amounts = matrix.values
        values = self.values
        listed = self.indices
        size = self.size
        for entry in range(matrix.starts[line], matrix.ends[line]):
            index = indices[entry]
            old = values[index]
            if old == 0.0:
                listed[size] = index
                size += 1
            new = old + factor * amounts[entry]
            values[index] = new if new != 0.0 else CANCELLED
        self.size = size

    def combine(self, factors: "SparseVector", matrix: Lines, length: i64) -> i64:
        """Become a weighted sum of lines, whose indices are below `length`; return the work."""
        self.clear()
        entries: i64 = 0
        for number in range(factors.size):
            entries += matrix.length(factors.indices[number])
        indices = matrix.indices
        amounts = matrix.values
        values = self.values
        is_dense = 3 * entries > length
        for number in range(factors.size):
            line = factors.indices[number]
            factor = factors.values[line]
            if is_dense:
                for entry in range(matrix.starts[line], matrix.ends[line]):
                    values[indices[entry]] += factor * amounts[entry]
            else:
                self.add_line(factor, matrix, line)
        if is_dense:
            listed = self.indices
            size: i64 = 0
            for index in range(length):
                listed[size] = index
                size += i64(values[index] != 0.0)
            self.size = size
        return 4 * factors.size + ((entries + length) >> 1 if is_dense else entries)

    def clear(self) -> None:
        values = self.values
        indices = self.indices
        for place in range(self.size):
            values[indices[place]] = 0.0
        self.size = 0
