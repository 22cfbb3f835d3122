"""A linear program with a dual feasible basis, which outlasts changes to the program."""

from typing import Final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.lp.simplex.basis import Basis
from unanim.native.lp.simplex.factors import Factors
from unanim.native.lp.simplex.inverse import MAX_HEIGHT, Inverse
from unanim.native.lp.simplex.sparse import Lines, SparseVector
from unanim.native.support.buffers import Stack

FEASIBILITY: Final = 1e-7
PIVOTS_PER_REFRESH: Final = 600


class Tableau:
    """Each row has a slack variable, which is minus the sum of its terms.

    All variables are bounded, so any basis is dual feasible once each of the others rests on the
    bound that its reduced cost favours.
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
        self.column = SparseVector(0)
        self.pivot_row = SparseVector(0)
        self.objective = 0.0
        self.tolerance = 1e-9
        """How far a reduced cost may be on the wrong side of zero."""
        self.stale_pivots: i64 = 0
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

    def copy_state(self, variable: i64, other: "Tableau", counterpart: i64) -> None:
        """Before the first solve, start a variable from where one of another program stands."""
        self.positions[variable] = other.positions[counterpart]
        self.weights[variable] = other.weights[counterpart]
        self.stale_pivots = PIVOTS_PER_REFRESH

    def move_to(self, wanted: vec[i64], pivots: i64) -> None:
        """After `prepare`, make just the variables basic that have positions in `wanted`."""
        stale_pivots = self.stale_pivots + pivots
        self.basis.move_to(wanted, self.positions)
        self._refresh()
        self.stale_pivots = stale_pivots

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

    def select_row(self, variable: i64) -> None:
        """Set `inverse_row` to the multiples of the rows whose sum has only this basic variable."""
        self.column.clear()
        self.column.add(variable, 1.0)
        self.basis.solve_transposed(self.column, self.positions, self.inverse_row)

    def prepare(self) -> None:
        """Bring the basis and the values up to date."""
        self.column.make_room(len(self.costs) + 1)
        self.pivot_row.make_room(len(self.costs) + 1)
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
