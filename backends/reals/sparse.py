"""A sparse matrix by rows. Importing SciPy's would take longer than most solves."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

Vector: TypeAlias = np.ndarray[Any, Any]


@dataclass(frozen=True)
class Rows:
    """The entries of row `i` lie between `starts[i]` and `starts[i + 1]`."""

    starts: Vector
    columns: Vector
    weights: Vector

    @classmethod
    def of_lengths(cls, lengths: Any, columns: Any, weights: Any) -> Rows:
        starts = np.concatenate([[0], np.cumsum(lengths, dtype=int)])
        return cls(starts, np.asarray(columns, int), np.asarray(weights, float))

    def __len__(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def lengths(self) -> Vector:
        return np.diff(self.starts)

    @cached_property
    def owners(self) -> Vector:
        """The row of each entry."""
        return np.repeat(np.arange(len(self)), self.lengths)

    def totals(self, values: Vector) -> Vector:
        """For each row, the sum of a value for each of its entries."""
        return np.bincount(self.owners, values, len(self)).astype(float, copy=False)

    def maxima(self, values: Vector) -> Vector:
        """As `totals`; minus infinity for an empty row."""
        maxima = np.full(len(self), -np.inf)
        np.maximum.at(maxima, self.owners, values)
        return maxima

    def __matmul__(self, point: Vector) -> Vector:
        return self.totals(self.weights * point[self.columns])

    def greatest_terms(self, lower: Vector, upper: Vector) -> Vector:
        """The most that each entry adds to its row, in a box."""
        ends = np.where(self.weights > 0, upper[self.columns], lower[self.columns])
        terms: Vector = self.weights * ends
        return terms

    def __getitem__(self, rows: Vector) -> Rows:
        lengths = self.lengths[rows]
        entries = np.repeat(self.starts[rows] - lengths.cumsum() + lengths, lengths)
        entries += np.arange(len(entries))
        return Rows.of_lengths(lengths, self.columns[entries], self.weights[entries])

    def times(self, factors: Vector) -> Rows:
        """With a factor for each row."""
        return Rows(self.starts, self.columns, self.weights * factors[self.owners])

    def above(self, other: Rows) -> Rows:
        parts = [(each.lengths, each.columns, each.weights) for each in (self, other)]
        return Rows.of_lengths(*map(np.concatenate, zip(*parts, strict=True)))

    def __add__(self, other: Rows) -> Rows:
        both = self.above(other)
        width = both.columns.max(initial=0) + 1
        keys = np.concatenate([self.owners, other.owners]) * width + both.columns
        cells, places = np.unique(keys, return_inverse=True)
        weights = np.bincount(places, both.weights)
        owners, columns = np.divmod(cells[weights != 0], width)
        lengths = np.bincount(owners, minlength=len(self))
        return Rows.of_lengths(lengths, columns, weights[weights != 0])

    def transposed(self, width: int) -> Rows:
        order = self.columns.argsort(kind="stable")
        lengths = np.bincount(self.columns, minlength=width)
        return Rows.of_lengths(lengths, self.owners[order], self.weights[order])

    def for_scipy(self, width: int) -> Any:
        from scipy import sparse

        shape = len(self), width
        rows = sparse.csr_array((self.weights, self.columns, self.starts), shape, copy=True)
        rows.sum_duplicates()
        return rows
