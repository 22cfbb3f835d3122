"""The dual simplex method for bounded variables."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.lp.simplex.basis import MAX_TRIAL_PIVOTS, Basis
from unanim.native.lp.simplex.breakpoints import INFINITE, Breakpoints
from unanim.native.lp.simplex.factors import Factors
from unanim.native.lp.simplex.inverse import MAX_HEIGHT, Inverse
from unanim.native.lp.simplex.sparse import Lines, SparseVector
from unanim.native.support.buffers import Stack

OPTIMAL: Final = 0
CUT_OFF: Final = 1
INFEASIBLE: Final = 2
UNSOLVED: Final = 3
ABANDONED: Final = 4
"""The method does not converge. The next solve starts from the slacks."""

FEASIBILITY: Final = 1e-7
LEAST_PIVOT: Final = 1e-8
LEAST_WEIGHT: Final = 1e-4
DRIFT: Final = 1e-6
"""How far the pivot row and the pivot column may disagree before all is computed anew."""
PIVOTS_PER_REFRESH: Final = 600
MAX_PIVOTS_PER_ROW: Final = 200


@final
class Simplex:
    """Minimises a cost, with steepest-edge pricing (Forrest and Goldfarb 1992).

    Each row has a slack variable, which is minus the sum of its terms. As all variables are
    bounded, any basis is dual feasible, and each solve starts from the last whatever has changed.
    The caller scales the rows, and perturbs the costs against stalling.
    """

    def __init__(self) -> None:
        # These are indexed by variable.
        self.columns = Lines()
        self.costs = vec[float]()
        self.lower = vec[float]()
        self.upper = vec[float]()
        self.values = vec[float]()
        self.reduced_costs = vec[float]()
        self.directions = vec[float]()
        """1 for a variable that can rise from its bound, -1 if it can fall, 0 if fixed or basic."""
        self.weights = vec[float]()
        """For a basic variable, the squared length of its row of the inverse."""
        self.positions = vec[i64]()
        """In the basis; `NONE` outside the basis."""
        self.is_suspect = vec[bool]()
        self.suspects = Stack()
        """The variables that may be outside their bounds."""
        # These are indexed by row.
        self.rows = Lines()
        self.slacks = vec[i64]()
        self.free_rows = Stack()
        self.changed_rows = Stack()
        self.pending = SparseVector(0)
        """Changes of the rows' sums that the basic variables have yet to make up for."""
        self.inverse_row = SparseVector(0)

        self.basis = Basis(self.columns, self.rows)
        self.breakpoints = Breakpoints(0)
        self.column = SparseVector(0)
        self.overlaps = SparseVector(0)
        self.pivot_row = SparseVector(0)
        self.objective = 0.0
        self.tolerance = 1e-9
        """How far a reduced cost may be on the wrong side of zero."""
        self.ray_sign = 0.0
        """After `INFEASIBLE`, this times `inverse_row` gives a sum of rows that cannot hold."""
        self.ray_slope = 0.0
        """By how much that sum fails."""
        self.stale_pivots: i64 = 0
        self.fruitless_pivots: i64 = 0
        self.is_probing = False
        self.work: i64 = 0

    def add_column(self, cost: float) -> i64:
        """A variable that is fixed at 0. Give it its entries first, and then its bounds."""
        self.columns.add_line()
        self.costs = append(self.costs, cost)
        self.lower = append(self.lower, 0.0)
        self.upper = append(self.upper, 0.0)
        self.values = append(self.values, 0.0)
        self.reduced_costs = append(self.reduced_costs, cost)
        self.directions = append(self.directions, 0.0)
        self.weights = append(self.weights, 1.0)
        self.positions = append(self.positions, NONE)
        self.is_suspect = append(self.is_suspect, False)
        self.tolerance = max(self.tolerance, 1e-14 * abs(cost))
        self.work += 30
        return len(self.costs) - 1

    def add_row(self, least: float, greatest: float) -> i64:
        """A row whose sum must lie between these limits. It may have a removed one's number."""
        if self.free_rows.size == 0:
            self.free_rows.push(len(self.slacks))
            self.slacks = append(self.slacks, self.add_column(0.0))
            self.rows.add_line()
            self.pending.make_room(len(self.slacks))
            self.columns.add(self.slacks[-1], len(self.slacks) - 1, 1.0)
            self.positions[self.slacks[-1]] = len(self.slacks) - 1
        row = self.free_rows.pop()
        slack = self.slacks[row]
        self.rows.add(row, slack, 1.0)
        self.weights[slack] = 1.0
        self.changed_rows.push(row)
        self.set_bounds(slack, -greatest, -least)
        return row

    def add_entry(self, row: i64, variable: i64, value: float) -> None:
        """The row or the column must be new. Entries that follow each other in a column add up."""
        columns = self.columns
        if columns.length(variable) > 0 and columns.indices[columns.ends[variable] - 1] == row:
            columns.values[columns.ends[variable] - 1] += value
        else:
            columns.add(variable, row, value)
        self.rows.add(row, variable, value)
        self.work += 8
        if self.values[variable] != 0.0:
            self.pending.add(row, value * self.values[variable])
        if self.positions[variable] != NONE:
            self.weights[self.slacks[row]] += value * value * self.weights[variable]
        else:
            self.reduced_costs[variable] += value * self.multiplier(row)

    def remove_row(self, row: i64) -> None:
        """The row must not be tight."""
        slack = self.slacks[row]
        for entry in range(self.rows.starts[row], self.rows.ends[row]):
            if self.rows.indices[entry] != slack:
                self.columns.remove(self.rows.indices[entry], row)
        self.work += 8 * self.rows.length(row)
        self.rows.clear(row)
        self.pending.add(row, -self.pending.values[row])
        self.values[slack] = self.reduced_costs[slack] = 0.0
        self.set_bounds(slack, -1.0, 1.0)
        self.free_rows.push(row)
        self.changed_rows.push(row)

    def set_bounds(self, variable: i64, lower: float, upper: float) -> None:
        self.lower[variable] = lower
        self.upper[variable] = upper
        if self.positions[variable] != NONE:
            self._suspect(variable)
        elif abs(self.reduced_costs[variable]) > self.tolerance:
            self._rest(variable, self.reduced_costs[variable] < 0.0)
        else:
            self._rest(variable, self.values[variable] >= upper)

    def copy_state(self, variable: i64, other: "Simplex", counterpart: i64) -> None:
        """Before the first solve, start a variable from where one of another program stands."""
        self.positions[variable] = other.positions[counterpart]
        self.weights[variable] = other.weights[counterpart]
        self.stale_pivots = PIVOTS_PER_REFRESH

    def is_tight(self, row: i64) -> bool:
        return self.positions[self.slacks[row]] == NONE

    def multiplier(self, row: i64) -> float:
        """The weight of a row in the sum that bounds the objective; positive at its upper limit."""
        return self.reduced_costs[self.slacks[row]] if self.is_tight(row) else 0.0

    def take_work(self) -> i64:
        """The work done since this was last asked."""
        work = self.work + self.basis.work
        self.work = self.basis.work = 0
        return work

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

    def select_row(self, variable: i64) -> None:
        """Set `inverse_row` to the multiples of the rows whose sum has only this basic variable."""
        self.column.clear()
        self.column.add(variable, 1.0)
        self.basis.solve_transposed(self.column, self.positions, self.inverse_row)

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
        self.select_row(variable)
        self.work += self.pivot_row.combine(self.inverse_row, self.rows, len(self.costs))

    def _pivot_until(self, cutoff: float, work: i64, pivots: i64) -> i64:
        limit = self.work + self.basis.work + work
        while True:
            self.prepare()
            if self.objective > cutoff:
                return CUT_OFF
            leaving = self._most_infeasible()
            if leaving == NONE:
                return OPTIMAL if abs(self.objective) < INFINITE else ABANDONED
            if self.fruitless_pivots >= pivots:
                return ABANDONED
            if self.work + self.basis.work > limit:
                return UNSOLVED
            self.fruitless_pivots += 1
            if not self._iterate(leaving):
                return INFEASIBLE

    def prepare(self) -> None:
        """Bring the basis and the values up to date."""
        size = len(self.costs)
        if size >= len(self.breakpoints.steps):
            self.breakpoints = Breakpoints(2 * size + 1)
            self.column.make_room(2 * size + 1)
            self.overlaps.make_room(2 * size + 1)
            self.pivot_row.make_room(2 * size + 1)
        is_stale = self.stale_pivots >= PIVOTS_PER_REFRESH or not self.basis.has_room(
            len(self.slacks)
        )
        if not self.is_probing and (is_stale or self.changed_rows.size > 0 or self.basis.is_due()):
            self._factorise(is_stale)
        self._settle()

    def _factorise(self, is_stale: bool) -> None:
        height = len(self.slacks)
        self.inverse_row.make_room(height)
        if not self.basis.has_room(height):
            self.work += self.basis.work
            if height <= MAX_HEIGHT:
                self.basis = Inverse(self.columns, self.rows, height)
            else:
                self.basis = Factors(self.columns, self.rows, height)
        self.basis.slacks = self.slacks
        if is_stale:
            self.basis.factorise(self.positions)
        if is_stale or not self.basis.adapt(self.changed_rows, self.positions):
            self._refresh()
        self.changed_rows.clear()

    def _refresh(self) -> None:
        """Compute the reduced costs and the values from the basis, to shed rounding errors."""
        self.stale_pivots = 0
        self.column.clear()
        for variable in range(len(self.costs)):
            if self.positions[variable] != NONE and self.costs[variable] != 0.0:
                self.column.add(variable, self.costs[variable])
        self.basis.solve_transposed(self.column, self.positions, self.inverse_row)
        self.work += self.pivot_row.combine(self.inverse_row, self.rows, len(self.costs))
        self.pending.clear()
        self.objective = 0.0
        for variable in range(len(self.costs)):
            cost = self.costs[variable] - self.pivot_row.values[variable]
            self.values[variable] = 0.0
            if self.positions[variable] != NONE:
                self.reduced_costs[variable] = self.directions[variable] = 0.0
                self._suspect(variable)
                continue
            # A slight error is forgiven, as a move to the other bound can cost many pivots.
            if -100.0 * self.tolerance < cost * self.directions[variable] < 0.0:
                cost = 0.0
            self.reduced_costs[variable] = cost
            self._rest(variable, cost < 0.0 or (cost == 0.0 and self.directions[variable] < 0.0))
        self.work += 6 * len(self.costs)

    def _rest(self, variable: i64, at_upper: bool) -> None:
        """Put a nonbasic variable on one of its bounds."""
        lower = self.lower[variable]
        upper = self.upper[variable]
        self.directions[variable] = 0.0 if lower == upper else -1.0 if at_upper else 1.0
        target = upper if at_upper else lower
        change = target - self.values[variable]
        if change != 0.0:
            self.values[variable] = target
            self.objective += change * self.reduced_costs[variable]
            self.pending.add_line(change, self.columns, variable)
            self.work += 4 + self.columns.length(variable)

    def _settle(self) -> None:
        if self.pending.size > 0:
            self.basis.solve(self.pending, self.positions, self.column, False)
            self.pending.clear()
            self._shift_basis(1.0)

    def _shift_basis(self, step: float) -> None:
        indices = self.column.indices
        amounts = self.column.values
        values = self.values
        lower = self.lower
        upper = self.upper
        for number in range(self.column.size):
            variable = indices[number]
            value = values[variable] - step * amounts[variable]
            values[variable] = value
            if value < lower[variable] - FEASIBILITY or value > upper[variable] + FEASIBILITY:
                self._suspect(variable)
        self.work += 2 * self.column.size

    def _suspect(self, variable: i64) -> None:
        if not self.is_suspect[variable]:
            self.is_suspect[variable] = True
            self.suspects.push(variable)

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
