"""The dual simplex method for bounded variables."""

from typing import Final, final

from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.lp.program import LinearProgram
from unanim.native.lp.simplex.breakpoints import Breakpoints
from unanim.native.lp.simplex.inverse import Inverse
from unanim.native.lp.simplex.matrix import Matrix
from unanim.native.lp.simplex.sparse import SparseVector
from unanim.native.support.buffers import filled, floats
from unanim.native.support.randomness import Random

OPTIMAL: Final = 0
CUT_OFF: Final = 1
INFEASIBLE: Final = 2
UNSOLVED: Final = 3
ABANDONED: Final = 4
"""The inverse would take too much memory, or the method does not converge."""

INFINITE: Final = 1e30
FEASIBILITY: Final = 1e-7
LEAST_PIVOT: Final = 1e-8
DRIFT: Final = 1e-6
PERTURBATION: Final = 1e-4
"""What a column's random extra cost, which prevents stalling, adds over its whole range."""
PIVOTS_PER_ROW_BETWEEN_RESETS: Final = 500
MAX_FRUITLESS_RESETS: Final = 3


@final
class Simplex:
    """Steepest-edge pricing (Forrest and Goldfarb 1992) on an explicit inverse.

    Its variables are the program's columns and then a slack for each row. All columns are
    bounded, so any basis stays dual feasible when bounds change, and each solve starts from the
    last. Rounding errors are shed by starting again from the slacks.
    """

    def __init__(self, program: LinearProgram) -> None:
        width = program.width()
        height = program.height()
        size = width + height
        self.program = program
        self.width = width
        self.matrix = Matrix(program)
        self.inverse = Inverse(height)
        self.breakpoints = Breakpoints(size)
        self.costs = floats(width, 0.0)
        self.cost_unit = 1.0
        self.lower = floats(size, 0.0)
        self.upper = floats(size, 0.0)
        self.values = floats(size, 0.0)
        self.reduced_costs = floats(size, 0.0)
        self.directions = floats(size, 0.0)
        """1 for a variable that can rise from its bound, -1 if it can fall, 0 if fixed or basic."""
        self.basis = filled(height, 0)
        self.places = filled(size, NONE)
        """The place in `basis` of each basic variable."""
        self.scaled_objective = 0.0

        self.pending = SparseVector(height)
        """Changes of the rows' sums that the basic variables have yet to make up for."""
        self.column = SparseVector(height)
        self.inverse_row = SparseVector(height)
        self.pivot_row = SparseVector(size)
        self.ray_sign = 0.0
        self.pivots_left: i64 = 0
        self.fruitless_resets: i64 = 0
        self.own_work: i64 = 8 * (size + len(program.columns))

        for column in range(width):
            self.lower[column] = float(program.lower[column]) / self.matrix.units[column]
            self.upper[column] = float(program.upper[column]) / self.matrix.units[column]
        for row in range(height):
            self.upper[width + row] = 0.0 if program.is_equation[row] else INFINITE
        self._scale_costs()
        self._reset()

    def _scale_costs(self) -> None:
        program = self.program
        random = Random(0)
        for column in range(self.width):
            span = max(float(program.upper[column] - program.lower[column]), 1.0)
            extra = PERTURBATION * (0.5 + random.fraction()) / span
            cost = float(program.costs[column])
            cost = (cost + extra if cost >= 0.0 else cost - extra) * self.matrix.units[column]
            self.costs[column] = cost
            self.cost_unit = max(self.cost_unit, abs(cost))
        for column in range(self.width):
            self.costs[column] /= self.cost_unit

    def _reset(self) -> None:
        program = self.program
        self.inverse.reset()
        self.fruitless_resets += 1
        self.pending.clear()
        self.scaled_objective = 0.0
        self.pivots_left = PIVOTS_PER_ROW_BETWEEN_RESETS * (program.height() + 10)
        for row in range(program.height()):
            slack = self.width + row
            self.basis[row] = slack
            self.places[slack] = row
            self.directions[slack] = 0.0
            self.reduced_costs[slack] = 0.0
            self.values[slack] = float(program.bounds[row]) * self.matrix.row_scales[row]
        for column in range(self.width):
            self.places[column] = NONE
            self.values[column] = 0.0
            self.reduced_costs[column] = self.costs[column]
            self._rest(column, self.costs[column] < 0.0)

    def take_work(self) -> i64:
        """The work done since this was last asked."""
        work = self.own_work + self.inverse.work
        self.own_work = 0
        self.inverse.work = 0
        return work

    def objective(self) -> float:
        return self.scaled_objective * self.cost_unit + float(self.program.constant)

    def value(self, column: i64) -> float:
        return self.values[column] * self.matrix.units[column]

    def multiplier(self, row: i64) -> float:
        """The weight of a tight row in the sum that bounds the objective."""
        return self.reduced_costs[self.width + row] * self.matrix.row_scales[row] * self.cost_unit

    def ray_multiplier(self, row: i64) -> float:
        """After `INFEASIBLE`, the weight of a row of `inverse_row` in a sum that cannot hold."""
        return self.ray_sign * self.inverse_row.values[row] * self.matrix.row_scales[row]

    def set_bounds(self, column: i64, lower: i64, upper: i64) -> None:
        self.lower[column] = float(lower) / self.matrix.units[column]
        self.upper[column] = float(upper) / self.matrix.units[column]
        if self.places[column] == NONE:
            self._rest(column, self.reduced_costs[column] < 0.0)

    def solve(self, cutoff: float, work: i64) -> i64:
        """Pivot until the objective passes `cutoff`, or until `take_work` would exceed `work`."""
        if self.pivots_left <= 0:
            self._reset()
        outcome = self._pivot_until(cutoff, work)
        if outcome != UNSOLVED:
            self.fruitless_resets = 0
        return outcome

    def _pivot_until(self, cutoff: float, work: i64) -> i64:
        while True:
            self._settle()
            if self.objective() > cutoff:
                return CUT_OFF
            place = self._leaving_place()
            if place == NONE:
                return OPTIMAL
            if self.inverse.is_full() or self.fruitless_resets > MAX_FRUITLESS_RESETS:
                return ABANDONED
            if self.own_work + self.inverse.work > work:
                return UNSOLVED
            if not self._iterate(place):
                return INFEASIBLE

    def select_row(self, column: i64) -> None:
        """Prepare `penalty` for a basic column."""
        self._compute_pivot_row(self.places[column])

    def penalty(self, column: i64, change: float) -> float:
        """How far one pivot would raise the objective, if the selected column had to change."""
        self.ray_sign = 1.0 if change > 0.0 else -1.0
        self._collect_breakpoints()
        slope = abs(change) / self.matrix.units[column]
        entering = self.breakpoints.choose(slope)
        if entering == NONE:
            return INFINITE
        entries = self.pivot_row.values
        step = abs(self.reduced_costs[entering] / entries[entering])
        rise = step * slope
        for number in range(self.breakpoints.flipped.size):
            variable = self.breakpoints.flipped.items[number]
            span = self.upper[variable] - self.lower[variable]
            rise -= span * (step * abs(entries[variable]) - abs(self.reduced_costs[variable]))
        return rise * self.cost_unit

    def _rest(self, variable: i64, at_upper: bool) -> None:
        """Put a nonbasic variable on one of its bounds."""
        lower = self.lower[variable]
        upper = self.upper[variable]
        self.directions[variable] = 0.0 if lower == upper else -1.0 if at_upper else 1.0
        target = upper if at_upper else lower
        change = target - self.values[variable]
        if change != 0.0:
            self.values[variable] = target
            self.scaled_objective += change * self.reduced_costs[variable]
            self._add_pending(variable, change)

    def _add_pending(self, variable: i64, amount: float) -> None:
        if variable >= self.width:
            self.pending.add(variable - self.width, amount)
            return
        matrix = self.matrix
        start = matrix.column_starts[variable]
        end = matrix.column_starts[variable + 1]
        self.pending.add_multiple(amount, matrix.column_rows, matrix.column_values, start, end)
        self.own_work += 4 + end - start

    def _settle(self) -> None:
        if self.pending.size > 0:
            self.inverse.multiply(self.pending, self.column)
            self._shift_basis(1.0)

    def _shift_basis(self, step: float) -> None:
        column = self.column
        values = self.values
        basis = self.basis
        for number in range(column.size):
            place = column.indices[number]
            values[basis[place]] -= step * column.values[place]

    def _leaving_place(self) -> i64:
        basis = self.basis
        values = self.values
        lower = self.lower
        upper = self.upper
        chosen: i64 = NONE
        best = 0.0
        for place in range(len(basis)):
            variable = basis[place]
            violation = lower[variable] - values[variable]
            if violation <= FEASIBILITY:
                violation = values[variable] - upper[variable]
            if violation > FEASIBILITY and violation * violation > best * self.inverse.norms[place]:
                best = violation * violation / self.inverse.norms[place]
                chosen = place
        self.own_work += 10 + len(basis)
        return chosen

    def _iterate(self, place: i64) -> bool:
        """Take the variable at `place` out of the basis; False if no other can replace it."""
        leaving = self.basis[place]
        is_above = self.values[leaving] > self.upper[leaving]
        target = self.upper[leaving] if is_above else self.lower[leaving]
        self.ray_sign = -1.0 if is_above else 1.0
        self._compute_pivot_row(place)
        self._collect_breakpoints()
        entering = self.breakpoints.choose(abs(self.values[leaving] - target) - 0.5 * FEASIBILITY)
        if entering == NONE:
            return False
        flipped = self.breakpoints.flipped
        for number in range(flipped.size):
            self._rest(flipped.items[number], self.directions[flipped.items[number]] > 0.0)
        self._settle()

        self._add_pending(entering, 1.0)
        self.inverse.multiply(self.pending, self.column)
        pivot = self.column.values[place]
        if not abs(pivot - self.pivot_row.values[entering]) < DRIFT * abs(pivot):
            self._reset()
            return True
        step = (self.values[leaving] - target) / pivot
        self._shift_basis(step)
        self.values[entering] += step
        self.values[leaving] = target
        self.scaled_objective += step * self.reduced_costs[entering]
        self._update_reduced_costs(entering, leaving, pivot)
        self._exchange(place, entering)
        self._rest(leaving, is_above)
        return True

    def _compute_pivot_row(self, place: i64) -> None:
        matrix = self.matrix
        weights = self.inverse_row
        result = self.pivot_row
        self.inverse.read_row(place, self.basis[place] - self.width, weights)
        result.clear()
        for number in range(weights.size):
            row = weights.indices[number]
            weight = weights.values[row]
            start = matrix.row_starts[row]
            end = matrix.row_starts[row + 1]
            result.add_multiple(weight, matrix.row_columns, matrix.row_values, start, end)
            result.add(self.width + row, weight)
            self.own_work += 4 + end - start

    def _collect_breakpoints(self) -> None:
        breakpoints = self.breakpoints
        indices = self.pivot_row.indices
        entries = self.pivot_row.values
        directions = self.directions
        sign = -self.ray_sign
        breakpoints.size = 0
        for number in range(self.pivot_row.size):
            variable = indices[number]
            direction = directions[variable]
            pivot = sign * direction * entries[variable]
            if pivot > LEAST_PIVOT:
                span = self.upper[variable] - self.lower[variable]
                breakpoints.add(variable, direction * self.reduced_costs[variable], pivot, span)
        self.own_work += 40 + 2 * self.pivot_row.size + 6 * breakpoints.size

    def _update_reduced_costs(self, entering: i64, leaving: i64, pivot: float) -> None:
        reduced_costs = self.reduced_costs
        indices = self.pivot_row.indices
        entries = self.pivot_row.values
        step = reduced_costs[entering] / pivot
        for number in range(self.pivot_row.size):
            variable = indices[number]
            reduced_costs[variable] -= step * entries[variable]
        reduced_costs[entering] = 0.0
        reduced_costs[leaving] = -step

    def _exchange(self, place: i64, entering: i64) -> None:
        leaving = self.basis[place]
        if leaving >= self.width:
            self.inverse.tighten(leaving - self.width)
        self.inverse.pivot(place, self.inverse_row, self.column)
        if entering >= self.width:
            self.inverse.loosen(entering - self.width, place)
        self.basis[place] = entering
        self.places[leaving] = NONE
        self.places[entering] = place
        self.directions[entering] = 0.0
        self.pivots_left -= 1
