"""A program's linear rows as one sparse matrix, for the solvers that know no guards."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

import numpy as np

from unanim.backends.reals.sparse import Rows, Vector
from unanim.flat import UNGUARDED
from unanim.native.reals.relations import Sum
from unanim.support.tables import variable_of

# A guard's weight multiplies the solver's tolerance for integers, so a larger one enforces nothing.
_HEAVIEST_GUARD = 1e6
_LIGHTEST_GUARD = 1e-3
# Far more than the rounding error of a row's greatest value, relative to its terms.
_PADDING = 1e-12
# A weight loses its padding if that alone keeps it from being a short decimal.
_SHORT_PLACES, _UNNOTICED = 4, 1e-9
_MOST_PAIRED_ENTRIES = 2_000_000


@dataclass(frozen=True)
class Matrix:
    """Minimise `cost @ x`, with `least <= rows @ x <= most` and `lower <= x <= upper`."""

    rows: Rows
    least: Vector
    most: Vector
    lower: Vector
    upper: Vector
    whole: Vector
    cost: Vector

    def extended(self, rows: Rows, least: Vector, most: Vector) -> Matrix:
        return replace(
            self,
            rows=self.rows.above(rows),
            least=np.concatenate([self.least, least]),
            most=np.concatenate([self.most, most]),
        )

    def directions(self) -> Matrix:
        """Its solutions are the steps, of at most 1, that a solution can repeat for ever."""
        ends = (self.least, self.most, self.lower, self.upper)
        least, most, lower, upper = (np.where(np.isfinite(each), 0.0, each) for each in ends)
        steps = np.maximum(lower, -1), np.minimum(upper, 1)
        return Matrix(self.rows, least, most, *steps, np.zeros_like(self.whole), self.cost)


def unscaled(sums: list[Sum]) -> tuple[Rows, Vector, Vector]:
    """The rows and their limits."""
    rows = Rows.of_lengths(
        [len(row.variables) for row in sums],
        list(chain.from_iterable(row.variables for row in sums)),
        list(chain.from_iterable(row.coefficients for row in sums)),
    )
    return rows, np.array([row.low for row in sums]), np.array([row.high for row in sums])


def stacked(sums: list[Sum]) -> tuple[Rows, Vector, Vector]:
    """Solvers' tolerances are absolute, so here small rows are scaled up."""
    rows, least, most = unscaled(sums)
    largest = np.where(rows.lengths, rows.maxima(abs(rows.weights)), 1.0)
    # A power of two changes no digit.
    scales = np.ldexp(1.0, np.maximum(1 - np.frexp(largest)[1], 0))
    return rows.times(scales), least * scales, most * scales


def one_sided(rows: Rows, least: Vector, most: Vector) -> tuple[Rows, Vector, Vector]:
    """Each finite limit as a row that is at most a number, and the row that it came from."""
    limits = np.concatenate([most, -least])
    sides = np.flatnonzero(np.isfinite(limits))
    origins = sides % max(len(rows), 1)
    return rows[origins].times(np.where(sides < len(rows), 1.0, -1.0)), limits[sides], origins


class Relaxer:
    """Turns each guarded row into one that its guard switches off by a large enough weight."""

    def __init__(
        self,
        sums: list[Sum],
        bounds: tuple[list[float], list[float]],
        whole: list[bool],
        cost: dict[int, float],
    ) -> None:
        costs = np.zeros(len(whole))
        costs[list(cost)] = list(cost.values())
        hard = stacked([row for row in sums if row.guard == UNGUARDED])
        lower, upper = map(np.array, bounds)
        self.hard = Matrix(*hard, lower, upper, np.array(whole, bool), costs)
        guarded = [row for row in sums if row.guard != UNGUARDED]
        rows, self._most, origins = one_sided(*stacked(guarded))
        self._rows, self._origins = rows, origins
        self._guards = np.array([variable_of(row.guard) for row in guarded], int)[origins]
        self._wanted = np.array([row.guard >= 0 for row in guarded], float)[origins]
        fractional = ~self.hard.whole[rows.columns] | (rows.weights % 1 != 0)
        self._is_whole = (rows.totals(fractional) == 0) & (self._most % 1 == 0)
        self.has_guards = bool(guarded)

    def within(self, lower: Vector, upper: Vector) -> tuple[Matrix, Vector]:
        """The relaxation in a box, and the open guards whose rows it has to leave out."""
        matrix = replace(self.hard, lower=lower, upper=upper)
        if not self.has_guards:
            return matrix, self._guards
        rows, most, _, left_out = self.switched(lower, upper)
        return matrix.extended(rows, np.full(len(most), -np.inf), most), left_out

    def switched(self, lower: Vector, upper: Vector) -> tuple[Rows, Vector, Vector, Vector]:
        """Rows, their upper limits, their places among the guarded sums; the guards left out."""
        is_open = lower[self._guards] < upper[self._guards]
        excess = self._excess(lower, upper)
        weighted = is_open & (excess > 0) & (excess <= _HEAVIEST_GUARD)
        kept = np.flatnonzero(weighted | (~is_open & (lower[self._guards] == self._wanted)))
        weights = np.where(weighted, np.maximum(excess, _LIGHTEST_GUARD), 0.0)[kept]
        wanted = self._wanted[kept]
        switches = Rows(np.arange(len(kept) + 1), self._guards[kept], weights * (2 * wanted - 1))
        most = self._most[kept] + weights * wanted
        left_out = self._guards[is_open & (excess > _HEAVIEST_GUARD)]
        return self._rows[kept] + switches, most, self._origins[kept], left_out

    def _excess(self, lower: Vector, upper: Vector) -> Vector:
        """The most by which a solution in the box can miss each guarded row."""
        excess = _greatest_excess(self._rows, self._most, lower, upper)
        sides, rests, limits = self._differences
        np.minimum.at(excess, sides, _greatest_excess(rests, limits, lower, upper))
        short = excess.round(_SHORT_PLACES)
        excess = np.where(np.isclose(excess, short, 0, _UNNOTICED), short, excess)
        return np.where(self._is_whole, np.floor(excess + _LIGHTEST_GUARD), excess)

    @cached_property
    def _differences(self) -> tuple[Vector, Rows, Vector]:
        """Guarded rows, by number, each less a multiple of a hard row that cancels a term of it.

        A capacity on a sum of flows limits that sum far better than the flows' own bounds do.
        """
        rows, hard = self._rows, self.hard
        limiting, limits, _ = one_sided(hard.rows, hard.least, hard.most)
        terms = rows.greatest_terms(hard.lower, hard.upper)
        is_largest = (terms == rows.maxima(terms)[rows.owners]) & (rows.lengths > 1)[rows.owners]
        owners, firsts = np.unique(rows.owners[is_largest], return_index=True)
        pivots = np.flatnonzero(is_largest)[firsts]
        users = limiting.transposed(len(hard.cost))
        pivots = pivots[users.lengths[rows.columns[pivots]].cumsum() <= _MOST_PAIRED_ENTRIES]
        users = users[rows.columns[pivots]]
        sides, others = owners[users.owners], users.columns
        factors = rows.weights[pivots][users.owners] / users.weights
        sizes = np.where(factors > 0, rows.lengths[sides] + limiting.lengths[others], 0)
        by_size = sizes.argsort(kind="stable")
        kept = by_size[(sizes[by_size] > 0) & (sizes[by_size].cumsum() <= _MOST_PAIRED_ENTRIES)]
        sides, others, factors = sides[kept], others[kept], factors[kept]
        rests = rows[sides] + limiting[others].times(-factors)
        share = factors * limits[others]
        return sides, rests, self._most[sides] - share - _PADDING * abs(share)

    def holds_at(self, point: Vector) -> bool:
        """Without any tolerance, as suits integers."""
        hard, sums = self.hard, self.hard.rows @ point
        applies = point[self._guards] == self._wanted
        return bool(
            ((hard.lower <= point) & (point <= hard.upper)).all()
            and ((hard.least <= sums) & (sums <= hard.most)).all()
            and (self._rows @ point <= self._most)[applies].all()
        )

    def broken_guard(
        self, point: Vector, lower: Vector, upper: Vector, beyond: float = 1e-9
    ) -> int | None:
        """The open guard that is true at this point, though its row is missed by the most."""
        claimed = np.abs(point[self._guards] - self._wanted) <= 0.5
        is_open = lower[self._guards] < upper[self._guards]
        excess = np.where(claimed & is_open, self._rows @ point - self._most, -np.inf)
        return int(self._guards[excess.argmax()]) if excess.max(initial=-np.inf) > beyond else None


def _greatest_excess(rows: Rows, most: Vector, lower: Vector, upper: Vector) -> Vector:
    terms = rows.greatest_terms(lower, upper)
    excess: Vector = rows.totals(terms) - most + _PADDING * (rows.totals(abs(terms)) + abs(most))
    return excess
