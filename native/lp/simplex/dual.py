"""The dual simplex method for bounded variables."""

from typing import Final, final

from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.lp.simplex.basis import MAX_TRIAL_PIVOTS
from unanim.native.lp.simplex.breakpoints import INFINITE, Breakpoints
from unanim.native.lp.simplex.sparse import SparseVector
from unanim.native.lp.simplex.tableau import FEASIBILITY, PIVOTS_PER_REFRESH, Tableau

OPTIMAL: Final = 0
CUT_OFF: Final = 1
INFEASIBLE: Final = 2
UNSOLVED: Final = 3
ABANDONED: Final = 4
"""The method does not converge. The next solve starts from the slacks."""

LEAST_PIVOT: Final = 1e-8
LEAST_WEIGHT: Final = 1e-4
DRIFT: Final = 1e-6
"""How far the pivot row and the pivot column may disagree before all is computed anew."""
MAX_PIVOTS_PER_ROW: Final = 200


@final
class Simplex(Tableau):
    """Minimises a cost, with steepest-edge pricing (Forrest and Goldfarb 1992).

    Each solve starts from the last basis, whatever has changed. The caller scales the rows, and
    perturbs the costs against stalling.
    """

    def __init__(self) -> None:
        super().__init__()
        self.breakpoints = Breakpoints(0)
        self.overlaps = SparseVector(0)
        self.ray_sign = 0.0
        """After `INFEASIBLE`, this times `inverse_row` gives a sum of rows that cannot hold."""
        self.ray_slope = 0.0
        """By how much that sum fails."""
        self.fruitless_pivots: i64 = 0

    def solve(self, cutoff: float, work: i64) -> i64:
        """Pivot until the objective passes `cutoff`, or for about so much work."""
        outcome = self._pivot_until(cutoff, work, MAX_PIVOTS_PER_ROW * (len(self.slacks) + 10))
        if outcome == ABANDONED:
            for variable in range(len(self.positions)):
                self.positions[variable] = NONE
                self.weights[variable] = 1.0
            self.stale_pivots = PIVOTS_PER_REFRESH
            self.prepare()
        if outcome != UNSOLVED:
            self.fruitless_pivots = 0
        return outcome

    def probe(self, variable: i64, lower: float, upper: float, cutoff: float, pivots: i64) -> float:
        """An estimate of the objective under other bounds, up to `cutoff`. Nothing changes."""
        self.prepare()
        self.basis.save()
        values = self.values[:]
        reduced_costs = self.reduced_costs[:]
        directions = self.directions[:]
        weights = self.weights[:]
        kept = (self.objective, self.lower[variable], self.upper[variable], self.stale_pivots)
        self.is_probing = True
        self.set_bounds(variable, lower, upper)
        outcome = self._pivot_until(cutoff, 1 << 60, min(pivots, MAX_TRIAL_PIVOTS))
        estimate = cutoff if outcome == INFEASIBLE else min(self.objective, cutoff)
        self.is_probing = False
        self.basis.restore(self.positions)
        self.objective, self.lower[variable], self.upper[variable], self.stale_pivots = kept
        self.values = values
        self.reduced_costs = reduced_costs
        self.directions = directions
        self.weights = weights
        self.fruitless_pivots = 0
        self.work += 50 + len(values)
        return estimate

    def penalties(self, variable: i64, fall: float, rise: float) -> tuple[float, float]:
        """What one pivot adds to the objective, if a basic variable must fall or rise so far."""
        self._compute_pivot_row(variable)
        return self._penalty(-1.0, fall), self._penalty(1.0, rise)

    def _penalty(self, sign: float, slope: float) -> float:
        self.ray_sign = sign
        entering = self._choose_entering(slope)
        if entering == NONE:
            return INFINITE
        entries = self.pivot_row.values
        step = abs(self.reduced_costs[entering] / entries[entering])
        gain = step * slope
        for number in range(self.breakpoints.flipped.size):
            variable = self.breakpoints.flipped.items[number]
            span = self.upper[variable] - self.lower[variable]
            gain -= span * (step * abs(entries[variable]) - abs(self.reduced_costs[variable]))
        return gain

    def _compute_pivot_row(self, variable: i64) -> None:
        if len(self.breakpoints.steps) < len(self.column.values):
            self.breakpoints = Breakpoints(len(self.column.values))
            self.overlaps = SparseVector(len(self.column.values))
        self.select_row(variable)
        self.work += self.pivot_row.combine(self.inverse_row, self.rows, len(self.costs))

    def _pivot_until(self, cutoff: float, work: i64, pivots: i64) -> i64:
        """Each call makes a pivot, however little work it may do, so that repeating it ends."""
        limit = self.work + self.basis.work + work
        pivots_before = self.fruitless_pivots
        while True:
            self.prepare()
            if self.objective > cutoff:
                return CUT_OFF
            leaving = self._most_infeasible()
            if leaving == NONE:
                return OPTIMAL if abs(self.objective) < INFINITE else ABANDONED
            if self.fruitless_pivots >= pivots:
                return ABANDONED
            if self.work + self.basis.work > limit and self.fruitless_pivots != pivots_before:
                return UNSOLVED
            self.fruitless_pivots += 1
            if not self._iterate(leaving):
                return INFEASIBLE

    def _most_infeasible(self) -> i64:
        suspects = self.suspects.items
        values = self.values
        lower = self.lower
        upper = self.upper
        weights = self.weights
        chosen: i64 = NONE
        best = 0.0
        kept: i64 = 0
        for place in range(self.suspects.size):
            variable = suspects[place]
            violation = max(lower[variable] - values[variable], values[variable] - upper[variable])
            if violation > FEASIBILITY:
                if violation * violation > best * weights[variable]:
                    best = violation * violation / weights[variable]
                    chosen = variable
            elif not self.is_probing:
                self.is_suspect[variable] = False
                continue
            suspects[kept] = variable
            kept += 1
        self.work += 10 + 2 * self.suspects.size
        self.suspects.size = kept
        return chosen

    def _iterate(self, leaving: i64) -> bool:
        """Try to take a variable out of the basis; False if no other can replace it."""
        is_above = self.values[leaving] > self.upper[leaving]
        target = self.upper[leaving] if is_above else self.lower[leaving]
        violation = abs(self.values[leaving] - target)
        self.ray_sign = -1.0 if is_above else 1.0
        self._compute_pivot_row(leaving)
        entering = self._choose_entering(violation - 0.5 * FEASIBILITY)
        if entering == NONE:
            self.ray_slope = violation - self.breakpoints.total_drop()
            return violation < 1000.0 * FEASIBILITY and self._distrust()
        flipped = self.breakpoints.flipped
        for number in range(flipped.size):
            self._rest(flipped.items[number], self.directions[flipped.items[number]] > 0.0)
        self._settle()
        self.pending.add_line(1.0, self.columns, entering)
        self.basis.solve(self.pending, self.positions, self.column, True)
        self.pending.clear()
        pivot = self.column.values[leaving]
        error = abs(pivot - self.pivot_row.values[entering])
        if not error < DRIFT * abs(pivot) and (self._distrust() or not error < 0.1 * abs(pivot)):
            self.weights[leaving] *= 100.0
            return True
        step = (self.values[leaving] - target) / pivot
        self._shift_basis(step)
        self.values[entering] += step
        self.values[leaving] = target
        if self.reduced_costs[entering] * self.directions[entering] > 0.0:
            self.objective += step * self.reduced_costs[entering]
            self._update_reduced_costs(leaving, self.reduced_costs[entering] / pivot)
        else:
            self.reduced_costs[leaving] = 0.0
        self.basis.update(
            leaving, entering, self.inverse_row, self.column, self.overlaps, self.positions
        )
        self._update_weights(entering, pivot)
        self.reduced_costs[entering] = self.directions[entering] = 0.0
        self._suspect(entering)
        self._rest(leaving, is_above)
        self.stale_pivots += 1
        return True

    def _distrust(self) -> bool:
        """Ask for everything to be computed anew; False if that cannot help."""
        if self.stale_pivots == 0 or self.is_probing:
            return False
        self.stale_pivots = PIVOTS_PER_REFRESH
        return True

    def _choose_entering(self, slope: float) -> i64:
        breakpoints = self.breakpoints
        indices = self.pivot_row.indices
        entries = self.pivot_row.values
        directions = self.directions
        reduced_costs = self.reduced_costs
        sign = -self.ray_sign
        limit = INFINITE
        breakpoints.size = 0
        for number in range(self.pivot_row.size):
            variable = indices[number]
            pivot = sign * directions[variable] * entries[variable]
            room = directions[variable] * reduced_costs[variable]
            if room <= limit * pivot and pivot > LEAST_PIVOT:
                step = max(room, 0.0) / pivot
                drop = pivot * (self.upper[variable] - self.lower[variable])
                breakpoints.add(variable, step, pivot, drop)
                if drop >= slope:
                    limit = min(limit, step + self.tolerance / pivot)
        self.work += 60 + 2 * self.pivot_row.size + 10 * breakpoints.size
        return breakpoints.choose(slope, self.tolerance)

    def _update_reduced_costs(self, leaving: i64, step: float) -> None:
        reduced_costs = self.reduced_costs
        indices = self.pivot_row.indices
        entries = self.pivot_row.values
        for number in range(self.pivot_row.size):
            reduced_costs[indices[number]] -= step * entries[indices[number]]
        reduced_costs[leaving] = -step

    def _update_weights(self, entering: i64, pivot: float) -> None:
        row = self.inverse_row
        weight = 0.0
        for number in range(row.size):
            weight += row.values[row.indices[number]] * row.values[row.indices[number]]
        weights = self.weights
        overlaps = self.overlaps.values
        indices = self.column.indices
        amounts = self.column.values
        reciprocal = 1.0 / pivot
        for number in range(self.column.size):
            variable = indices[number]
            ratio = amounts[variable] * reciprocal
            change = ratio * (ratio * weight - 2.0 * overlaps[variable])
            weights[variable] = max(weights[variable] + change, LEAST_WEIGHT)
        weights[entering] = max(weight * reciprocal * reciprocal, LEAST_WEIGHT)
        self.work += self.column.size
