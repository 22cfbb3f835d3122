"""Vectors that know where their nonzeros are."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.support.buffers import filled, floats

CANCELLED: Final = 1e-100
"""Stands for a sum of zero, so that its index is not listed twice."""


@final
class SparseVector:
    """All the values, and the first `size` of `indices` to say which of them are not zero."""

    def __init__(self, length: i64) -> None:
        self.values = floats(length, 0.0)
        self.indices = filled(length, 0)
        self.size: i64 = 0

    def add(self, index: i64, amount: float) -> None:
        old = self.values[index]
        if old == 0.0:
            self.indices[self.size] = index
            self.size += 1
        new = old + amount
        self.values[index] = new if new != 0.0 else CANCELLED

    def add_multiple(
        self, factor: float, indices: vec[i64], amounts: vec[float], start: i64, end: i64
    ) -> None:
        """Add a multiple of one row or column of a sparse matrix."""
        values = self.values
        listed = self.indices
        size = self.size
        for entry in range(start, end):
            index = indices[entry]
            old = values[index]
            if old == 0.0:
                listed[size] = index
                size += 1
            new = old + factor * amounts[entry]
            values[index] = new if new != 0.0 else CANCELLED
        self.size = size

    def clear(self) -> None:
        values = self.values
        indices = self.indices
        for place in range(self.size):
            values[indices[place]] = 0.0
        self.size = 0
