"""The inverse of a simplex basis."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.support.buffers import Stack, floats

TINY: Final = 1e-10


@final
class Inverse:
    """A dense matrix, whose updates skip the zeros; in the bases of a tour most entries are 0.

    It has a row for each position of the basis and a column for each row of the program. While it
    is frozen, exchanges are only listed, in product form, so that `thaw` can drop them.
    """

    def __init__(self) -> None:
        self.size: i64 = 0
        self.stride: i64 = 0
        self.entries = vec[float]()
        """Row by row."""
        self.weights = vec[float]()
        """The squared length of each row."""
        self.work: i64 = 0

        self.column = vec[float]()
        self.column_places = vec[i64]()
        self.column_size: i64 = 0
        """The number of `column_places`, which list the non-zeros of the loaded column."""
        self.row = vec[float]()
        self.row_places = vec[i64]()
        self.row_size: i64 = 0

        self.is_frozen = False
        self.listed_positions = Stack()
        self.listed_columns = vec[vec[float]]()

    def grow(self) -> None:
        """Add a row and a column of the identity."""
        size = self.size
        if size == self.stride:
            stride = (size + max(size >> 2, 32)) | 1
            entries = floats(stride * stride, 0.0)
            for position in range(size):
                for column in range(size):
                    entries[position * stride + column] = self.entries[position * size + column]
            self.entries = entries
            self.stride = stride
        self.entries[size * self.stride + size] = 1.0
        self.size = size + 1
        self.weights = append(self.weights, 1.0)
        self.column = append(self.column, 0.0)
        self.column_places = append(self.column_places, 0)
        self.row = append(self.row, 0.0)
        self.row_places = append(self.row_places, 0)

    def reset(self) -> None:
        entries = self.entries
        for place in range(self.size * self.stride):
            entries[place] = 0.0
        for position in range(self.size):
            entries[position * self.stride + position] = 1.0
            self.weights[position] = 1.0

    def freeze(self) -> None:
        self.is_frozen = True

    def thaw(self) -> None:
        self.is_frozen = False
        self.listed_positions.clear()
        self.listed_columns = vec[vec[float]]()

    def set_slack_row(self, position: i64, column: i64, basic: Stack) -> None:
        """The slack at `position` now completes a sum of the variables at the `basic` positions."""
        entries = self.entries
        size = self.size
        target = position * self.stride
        for other in range(size):
            entries[target + other] = 0.0
        for place in range(basic.size):
            source = basic.items[place] * self.stride
            for other in range(size):
                entries[target + other] -= entries[source + other]
        entries[target + column] = 1.0
        weight = 0.0
        for other in range(size):
            weight += entries[target + other] * entries[target + other]
        self.weights[position] = weight
        self.work += size * (2 + basic.size) // 3

    def load_column(self, columns: vec[i64], factors: vec[float]) -> None:
        """Set `column` to the sum of some columns, and of the first few times the `factors`."""
        entries = self.entries
        result = self.column
        size = self.size
        for position in range(size):
            start = position * self.stride
            total = 0.0
            for column in columns:
                total += entries[start + column]
            result[position] = total
        for column in range(len(factors)):
            for position in range(size):
                result[position] += factors[column] * entries[position * self.stride + column]
        for number in range(self.listed_positions.size):
            pivot = self.listed_positions.items[number]
            if abs(result[pivot]) > TINY:
                listed = self.listed_columns[number]
                factor = result[pivot] / listed[pivot]
                for position in range(size):
                    result[position] -= factor * listed[position]
                result[pivot] = factor
        self.column_size = list_non_zeros(result, self.column_places)
        self.work += size * (3 + len(columns) + self.listed_positions.size) // 3

    def load_row(self, position: i64) -> None:
        entries = self.entries
        result = self.row
        stride = self.stride
        size = self.size
        for column in range(size):
            result[column] = 0.0
        factors = self._factors_of_row(position)
        for place in range(len(factors)):
            factor = factors[place]
            if abs(factor) > TINY:
                source = self.listed_positions.items[place - 1] if place > 0 else position
                for column in range(size):
                    result[column] += factor * entries[source * stride + column]
                self.work += size >> 1
        self.row_size = list_non_zeros(result, self.row_places)

    def _factors_of_row(self, position: i64) -> vec[float]:
        """How much of the stored rows at `position` and at the listed positions makes that row."""
        positions = self.listed_positions.items
        count = self.listed_positions.size
        factors = vec[float](capacity=count + 1)
        factors = append(factors, 1.0)
        for _step in range(count):
            factors = append(factors, 0.0)
        for number in range(count - 1, -1, -1):
            listed = self.listed_columns[number]
            pivot = positions[number]
            product = listed[position]
            held = 1.0 if pivot == position else 0.0
            for later in range(number + 1, count):
                product += factors[later + 1] * listed[positions[later]]
                if positions[later] == pivot:
                    held += factors[later + 1]
            factors[number + 1] = (held - product) / listed[pivot]
        self.work += count * count
        return factors

    def exchange(self, pivot: i64) -> None:
        """Put the loaded column into the basis at a position whose row is loaded."""
        if self.is_frozen:
            self.listed_positions.push(pivot)
            self.listed_columns = append(self.listed_columns, self.column[:])
            return
        entries = self.entries
        places = self.row_places[: self.row_size]
        row = self.row
        length = 0.0
        for column in places:
            length += row[column] * row[column]
        self.weights[pivot] = length
        divisor = self.column[pivot]
        # With this entry, the update leaves the pivot row divided by the pivot.
        self.column[pivot] = divisor - 1.0
        for number in range(self.column_size):
            position = self.column_places[number]
            start = position * self.stride
            factor = self.column[position] / divisor
            product = 0.0
            for column in places:
                old = entries[start + column]
                entries[start + column] = old - factor * row[column]
                product += old * row[column]
            self.weights[position] += factor * (factor * length - 2.0 * product)
        self.work += self.column_size * (8 + self.row_size) // 2


def list_non_zeros(items: vec[float], places: vec[i64]) -> i64:
    count: i64 = 0
    for place in range(len(items)):
        places[count] = place
        count += i64(abs(items[place]) > TINY)
    return count
