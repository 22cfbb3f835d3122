"""The simplex method, for a linear program that keeps gaining and losing columns."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.support.buffers import floats

INFINITE: Final = 1e30
LEAST_GAIN: Final = 1e-6
LEAST_PIVOT: Final = 1e-7
TOLERANCE: Final = 1e-9
NEGLIGIBLE: Final = 1e-12
FEASIBILITY: Final = 1e-8
MAX_REPAIRS_PER_ROW: Final = 10


@final
class Column:
    def __init__(self, rows: vec[i64], entries: vec[float], cost: float, upper: float) -> None:
        self.rows = rows
        self.entries = entries
        self.cost = cost
        self.upper = upper
        self.place: i64 = NONE
        """In the basis."""
        self.is_at_upper = False
        self.block: i64 = NONE
        self.trues = vec[i64]()
        """The columns of the program that a block's solution makes true."""
        self.reduced = 0.0
        self.weight = 1.0
        self.entry = 0.0
        """In the pivot row."""


def unit_column(row: i64, sign: float, cost: float, upper: float) -> Column:
    return Column(vec[i64]([row]), floats(1, sign), cost, upper)


@final
class Master:
    """Equations over bounded columns, on a dense inverse. Each row has two costly artificial
    columns, so there is always a solution. The dual method removes the columns whose upper bound
    has become 0, and the primal method brings in new ones; both price by Devex (Harris 1973).

    The shared simplex has only the dual method, which must first put each new column on its upper
    bound. On rosters it takes twice as long at the root and 1.3 to 1.9 times as long in the tree.
    """

    def __init__(self, targets: vec[float], artificial_cost: float) -> None:
        height = len(targets)
        self.targets = targets
        self.artificial_cost = artificial_cost
        self.columns: list[Column] = []
        for row in range(height):
            self.columns.append(unit_column(row, 1.0, artificial_cost, INFINITE))
            self.columns.append(unit_column(row, -1.0, artificial_cost, INFINITE))
        self.basis: list[Column] = []
        self.inverse = vec[vec[float]]()
        """By columns, of which the direction of a sparse column needs only a few."""
        for _row in range(height):
            self.inverse = append(self.inverse, floats(height, 0.0))
        self.values = floats(height, 0.0)
        self.duals = floats(height, 0.0)
        self.direction = floats(height, 0.0)
        self.moving = vec[i64]()
        self.inverse_row = floats(height, 0.0)
        self.row_weights = floats(height, 1.0)
        self.movable: list[Column] = []
        self.repairs: i64 = 0
        self.work: i64 = 0
        self._start_afresh()

    def _start_afresh(self) -> None:
        for column in self.columns:
            column.place = NONE
            column.is_at_upper = False
        self.basis = []
        self.repairs = 0
        for row in range(len(self.targets)):
            sign = 1.0 if self.targets[row] >= 0.0 else -1.0
            line = self.inverse[row]
            for place in range(len(line)):
                line[place] = 0.0
            line[row] = sign
            self.values[row] = sign * self.targets[row]
            self.basis.append(self.columns[2 * row + (0 if sign > 0.0 else 1)])
            self.basis[row].place = row

    def objective(self) -> float:
        total = 0.0
        for row in range(len(self.targets)):
            total += self.duals[row] * self.targets[row]
        for column in self.columns:
            if column.block != NONE:
                break
            if column.is_at_upper:
                total += column.upper * self.reduced_cost(column)
        return total

    def reduced_cost(self, column: Column) -> float:
        rows = column.rows
        entries = column.entries
        duals = self.duals
        total = column.cost
        for entry in range(len(rows)):
            total -= duals[rows[entry]] * entries[entry]
        self.work += 6 + len(rows)
        return total

    def solve(self, work: i64) -> bool:
        """Pivot for about that much work; True once the basis is optimal."""
        end = self.work + work
        if self._has_drifted():
            self._start_afresh()
        self._price_all()
        place = self._most_infeasible()
        while place != NONE:
            if self.work > end:
                return False
            self.repairs += 1
            if self.repairs > MAX_REPAIRS_PER_ROW * len(self.basis) or not self._repair(place):
                self._start_afresh()
                self._price_all()
            place = self._most_infeasible()
        self.repairs = 0
        while self.work < end:
            entering = self._most_promising()
            if entering is None:
                return True
            self._enter(entering)
        return False

    def _has_drifted(self) -> bool:
        residuals = self.targets[:]
        for column in self.columns:
            if column.block != NONE:
                break
            if column.is_at_upper:
                residuals[column.rows[0]] -= column.upper * column.entries[0]
        for column in self.basis:
            for entry in range(len(column.rows)):
                residuals[column.rows[entry]] -= self.values[column.place] * column.entries[entry]
        for row in range(len(residuals)):
            if not abs(residuals[row]) < 1e-5 * (1.0 + abs(self.targets[row])):
                return True
        return False

    def _price_all(self) -> None:
        costs = self.direction
        for place in range(len(costs)):
            costs[place] = self.basis[place].cost
            self.row_weights[place] = 1.0
        for row in range(len(costs)):
            line = self.inverse[row]
            total = 0.0
            for place in range(len(costs)):
                total += costs[place] * line[place]
            self.duals[row] = total
        self.work += len(costs) * len(costs)
        self.movable = [column for column in self.columns if column.upper > 0.0]
        for column in self.movable:
            column.reduced = self.reduced_cost(column) if column.place == NONE else 0.0
            column.weight = 1.0

    def _most_promising(self) -> Column | None:
        best: Column | None = None
        most = 0.0
        for column in self.movable:
            gain = column.reduced if column.is_at_upper else -column.reduced
            if gain > LEAST_GAIN and gain * gain > most * column.weight:
                most = gain * gain / column.weight
                best = column
        self.work += 4 * len(self.movable)
        return best

    def _most_infeasible(self) -> i64:
        chosen: i64 = NONE
        most = 0.0
        for place in range(len(self.values)):
            excess = max(-self.values[place], self.values[place] - self.basis[place].upper)
            if excess > FEASIBILITY and excess * excess > most * self.row_weights[place]:
                most = excess * excess / self.row_weights[place]
                chosen = place
        return chosen

    def _repair(self, leaving: i64) -> bool:
        """A step of the dual method, among the columns that do not gain. False if none will do."""
        is_above = self.values[leaving] > 0.0
        self._compute_pivot_row(leaving)
        longest = INFINITE
        blocking: list[Column] = []
        for column in self.movable:
            rate = column.entry if is_above != column.is_at_upper else -column.entry
            loss = -column.reduced if column.is_at_upper else column.reduced
            if rate > LEAST_PIVOT and loss > -10.0 * LEAST_GAIN and loss < longest * rate:
                longest = min(longest, (max(loss, 0.0) + 0.1 * LEAST_GAIN) / rate)
                blocking.append(column)
        entering: Column | None = None
        largest = 0.0
        for column in blocking:
            loss = -column.reduced if column.is_at_upper else column.reduced
            if abs(column.entry) > largest and loss <= longest * abs(column.entry):
                largest = abs(column.entry)
                entering = column
        if entering is None:
            return False
        self._compute_direction(entering)
        pivot = self.direction[leaving]
        if not abs(pivot) > LEAST_PIVOT:
            return False
        weight = self.row_weights[leaving] / (pivot * pivot)
        for place in self.moving:
            rate = self.direction[place]
            self.row_weights[place] = max(self.row_weights[place], rate * rate * weight)
        self.row_weights[leaving] = max(weight, 1.0)
        target = self.basis[leaving].upper if is_above else 0.0
        self._exchange(leaving, entering, (self.values[leaving] - target) / pivot, is_above)
        return True

    def _enter(self, entering: Column) -> None:
        self._compute_direction(entering)
        sign = -1.0 if entering.is_at_upper else 1.0
        leaving = self._leaving_place(sign, entering.upper)
        if leaving != NONE:
            self._compute_pivot_row(leaving)
            step = sign * max(self._room(leaving, sign), 0.0)
            self._exchange(leaving, entering, step, sign * self.direction[leaving] < 0.0)
        elif entering.upper < INFINITE:
            self._move(sign * entering.upper)
            entering.is_at_upper = not entering.is_at_upper
        else:
            self._start_afresh()
            self._price_all()

    def _compute_direction(self, entering: Column) -> None:
        direction = self.direction
        height = len(direction)
        for place in range(height):
            direction[place] = 0.0
        for entry in range(len(entering.rows)):
            line = self.inverse[entering.rows[entry]]
            amount = entering.entries[entry]
            for place in range(height):
                direction[place] += amount * line[place]
        moving = vec[i64](capacity=height)
        for place in range(height):
            if abs(direction[place]) > NEGLIGIBLE:
                moving = append(moving, place)
        self.moving = moving
        self.work += height * (10 + len(entering.rows))

    def _compute_pivot_row(self, place: i64) -> None:
        weights = self.inverse_row
        for row in range(len(weights)):
            weights[row] = self.inverse[row][place]
        work: i64 = 0
        for column in self.movable:
            total = 0.0
            if column.place == NONE:
                rows = column.rows
                entries = column.entries
                for entry in range(len(rows)):
                    total += weights[rows[entry]] * entries[entry]
                work += len(rows)
            column.entry = total
        self.work += work + 16 * len(self.movable)

    def _move(self, step: float) -> None:
        for place in self.moving:
            self.values[place] -= step * self.direction[place]

    def _exchange(self, leaving: i64, entering: Column, step: float, to_upper: bool) -> None:
        self._move(step)
        self.values[leaving] = step + (entering.upper if entering.is_at_upper else 0.0)
        pivot = self.direction[leaving]
        reduced = entering.reduced
        weight = entering.weight / (pivot * pivot)
        for column in self.movable:
            column.reduced -= reduced / pivot * column.entry
            column.weight = max(column.weight, column.entry * column.entry * weight)
        left = self.basis[leaving]
        left.place = NONE
        left.is_at_upper = to_upper and left.upper > 0.0
        left.reduced = -reduced / pivot
        left.weight = max(weight, 1.0)
        entering.place = leaving
        entering.is_at_upper = False
        entering.reduced = 0.0
        self.basis[leaving] = entering
        self._pivot(leaving, reduced)

    def _room(self, place: i64, sign: float) -> float:
        """How far the entering column can move before the one at this place reaches a bound."""
        rate = sign * self.direction[place]
        if rate > 0.0:
            return self.values[place] / rate
        upper = self.basis[place].upper
        return INFINITE if upper >= INFINITE else (self.values[place] - upper) / rate

    def _leaving_place(self, sign: float, longest: float) -> i64:
        """Harris's test: of the columns that block about as soon, that of the largest pivot."""
        direction = self.direction
        moving = self.moving
        for place in moving:
            size = abs(direction[place])
            if size > LEAST_PIVOT:
                longest = min(longest, max(self._room(place, sign), 0.0) + TOLERANCE / size)
        chosen: i64 = NONE
        largest = LEAST_PIVOT
        for place in moving:
            if abs(direction[place]) > largest:
                room = self._room(place, sign)
                if room <= longest and room < INFINITE:
                    largest = abs(direction[place])
                    chosen = place
        return chosen

    def _pivot(self, leaving: i64, reduced_cost: float) -> None:
        direction = self.direction
        moving = self.moving
        pivot = direction[leaving]
        for row in range(len(direction)):
            line = self.inverse[row]
            factor = line[leaving] / pivot
            if abs(factor) > NEGLIGIBLE:
                for place in moving:
                    line[place] -= factor * direction[place]
                self.duals[row] += factor * reduced_cost
                self.work += len(moving)
            line[leaving] = factor

    def forget(self, most: i64) -> None:
        """After a solve, keep at most so many of the blocks' columns outside the basis."""
        idle = [c for c in self.movable if c.block != NONE and c.place == NONE]
        if len(idle) > most:
            self.work += 60 * len(idle)
            idle.sort(key=_reduced)
            idle = idle[: 2 * most // 3]
        self.columns = [c for c in self.columns if c.block == NONE or c.place != NONE] + idle


def _reduced(column: Column) -> float:
    return column.reduced
