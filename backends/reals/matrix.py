"""A program's linear rows as sparse matrices, for the solvers that know no guards."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from unanim.backends.reals.program import Program
from unanim.flat import UNGUARDED
from unanim.native.reals.relations import Sum
from unanim.support.tables import variable_of

Vector: TypeAlias = np.ndarray[Any, Any]

# A guard's weight multiplies the solver's tolerance for integers, so a larger one enforces nothing.
_HEAVIEST_GUARD = 1e6
# Far more than the rounding error of a row's greatest value, relative to its terms.
_PADDING = 1e-12


@dataclass(frozen=True)
class Matrix:
    """Minimise `cost @ x`, with `least <= rows @ x <= most` and `lower <= x <= upper`."""

    rows: Any
    least: Vector
    most: Vector
    lower: Vector
    upper: Vector
    whole: Vector
    cost: Vector

    def extended(self, rows: Any, least: Vector, most: Vector) -> Matrix:
        return replace(
            self,
            rows=sparse.vstack([self.rows, rows], format="csr") if len(least) else self.rows,
            least=np.concatenate([self.least, least]),
            most=np.concatenate([self.most, most]),
        )

    def directions(self) -> Matrix:
        """Its solutions are the steps, of at most 1, that a solution can repeat for ever."""
        ends = (self.least, self.most, self.lower, self.upper)
        least, most, lower, upper = (np.where(np.isfinite(each), 0.0, each) for each in ends)
        steps = np.maximum(lower, -1), np.minimum(upper, 1)
        return Matrix(self.rows, least, most, *steps, np.zeros_like(self.whole), self.cost)


def stacked(sums: list[Sum], columns: int) -> tuple[Any, Vector, Vector]:
    """The rows and their limits. Solvers' tolerances are absolute, so small rows are scaled up."""
    starts = [0, *accumulate(len(row.variables) for row in sums)]
    weights = np.array([weight for row in sums for weight in row.coefficients], float)
    variables = np.array([variable for row in sums for variable in row.variables], np.int32)
    largest = np.array([max(map(abs, row.coefficients), default=1.0) for row in sums], float)
    # A power of two changes no digit.
    scales = np.ldexp(1.0, np.maximum(1 - np.frexp(largest)[1], 0))
    weights *= np.repeat(scales, np.diff(starts))
    rows = sparse.csr_array((weights, variables, np.array(starts, np.int32)), (len(sums), columns))
    limits = np.array([(row.low, row.high) for row in sums], float).reshape(-1, 2)
    return rows, limits[:, 0] * scales, limits[:, 1] * scales


class Relaxer:
    """Turns each guarded row into one that its guard switches off by a large enough weight."""

    def __init__(self, program: Program) -> None:
        columns = len(program.lower)
        cost = np.zeros(columns)
        cost[list(program.cost)] = list(program.cost.values())
        hard = stacked([row for row in program.sums if row.guard == UNGUARDED], columns)
        bounds = np.array(program.lower), np.array(program.upper)
        self.hard = Matrix(*hard, *bounds, np.array(program.whole, bool), cost)
        guarded = [row for row in program.sums if row.guard != UNGUARDED]
        rows, least, most = stacked(guarded, columns)
        limits = np.concatenate([most, -least])
        sides = np.flatnonzero(np.isfinite(limits))
        self._rows, self._most = sparse.vstack([rows, -rows], format="csr")[sides], limits[sides]
        self._rising, self._falling = self._rows.maximum(0), self._rows.minimum(0)
        self._guards = np.array([variable_of(row.guard) for row in guarded] * 2, int)[sides]
        self._wanted = np.array([row.guard >= 0 for row in guarded] * 2, float)[sides]

    def within(self, lower: Vector, upper: Vector) -> tuple[Matrix, Vector]:
        """The relaxation in a box, and the open guards whose rows it has to leave out."""
        matrix = replace(self.hard, lower=lower, upper=upper)
        if not len(self._guards):
            return matrix, self._guards
        is_open = lower[self._guards] < upper[self._guards]
        excess = self._rising @ upper + self._falling @ lower - self._most
        excess += _PADDING * (abs(self._rows) @ _reach(lower, upper) + abs(self._most))
        weighted = is_open & (excess > 0) & (excess <= _HEAVIEST_GUARD)
        kept = np.flatnonzero(weighted | (~is_open & (lower[self._guards] == self._wanted)))
        weights = np.where(weighted, np.maximum(excess, 1e-3), 0.0)[kept]
        wanted, shape = self._wanted[kept], (len(kept), len(lower))
        places = np.arange(len(kept)), self._guards[kept]
        switches = sparse.csr_array((weights * (2 * wanted - 1), places), shape)
        most = self._most[kept] + weights * wanted
        matrix = matrix.extended(self._rows[kept] + switches, np.full(len(kept), -np.inf), most)
        return matrix, self._guards[is_open & (excess > _HEAVIEST_GUARD)]

    def broken_guard(
        self, point: Vector, lower: Vector, upper: Vector, beyond: float = 1e-9
    ) -> int | None:
        """The open guard that is true at this point, though its row is missed by the most."""
        claimed = np.abs(point[self._guards] - self._wanted) <= 0.5
        is_open = lower[self._guards] < upper[self._guards]
        excess = np.where(claimed & is_open, self._rows @ point - self._most, -np.inf)
        return int(self._guards[excess.argmax()]) if excess.max(initial=-np.inf) > beyond else None


def _reach(lower: Vector, upper: Vector) -> Vector:
    reach: Vector = np.maximum(
        *(np.where(np.isfinite(end), abs(end), 0.0) for end in (lower, upper))
    )
    return reach
