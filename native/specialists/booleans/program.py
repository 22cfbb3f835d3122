"""Linear rows over Booleans, which may be missed at a price."""

from typing import Final, final

from librt.vecs import append, pop, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.support.buffers import filled
from unanim.native.support.sorting import Buckets

MAX_MAGNITUDE: Final = 1 << 42
"""Of the objective and of each row's sum, which leaves room to scale them in 64 bits."""
UNLIMITED: Final = 1 << 50


@final
class Limit:
    """One side of a row. Up to `room` beyond `bound`, each started `step` is charged `cost`."""

    def __init__(self, bound: i64, room: i64 = 0, cost: i64 = 0, step: i64 = 1) -> None:
        self.bound = bound
        self.room = room
        self.cost = cost
        self.step = step


@final
class BooleanProgram:
    """Minimise the costs of the true columns, plus the rows' penalties and a constant.

    A row's sum is free from `low` to `high`, and must lie from `least` to `most`.
    """

    def __init__(self, costs: vec[i64], constant: i64) -> None:
        self.costs = costs
        self.constant = constant
        self.starts = filled(1, 0)
        self.columns = vec[i64]()
        self.coefficients = vec[i64]()
        self.least = vec[i64]()
        self.low = vec[i64]()
        self.high = vec[i64]()
        self.most = vec[i64]()
        self.under_costs = vec[i64]()
        self.under_steps = vec[i64]()
        self.over_costs = vec[i64]()
        self.over_steps = vec[i64]()

        self.column_starts = vec[i64]()
        """With the next two, the entries by column; `finish` makes them."""
        self.column_rows = vec[i64]()
        self.column_coefficients = vec[i64]()

    def width(self) -> i64:
        return len(self.costs)

    def height(self) -> i64:
        return len(self.low)

    def length(self, row: i64) -> i64:
        return self.starts[row + 1] - self.starts[row]

    def columns_in(self, row: i64) -> vec[i64]:
        return self.columns[self.starts[row] : self.starts[row + 1]]

    def sum_range(self, start: i64, end: i64) -> tuple[i64, i64]:
        """The least and the greatest sum of these entries."""
        least: i64 = 0
        greatest: i64 = 0
        for entry in range(start, end):
            least += min(self.coefficients[entry], 0)
            greatest += max(self.coefficients[entry], 0)
        return least, greatest

    def is_soft(self, row: i64) -> bool:
        return self.least[row] < self.low[row] or self.high[row] < self.most[row]

    def largest_cost(self) -> i64:
        largest: i64 = 1
        for cost in self.costs:
            largest = max(largest, abs(cost))
        for row in range(self.height()):
            largest = max(largest, max(self.under_costs[row], self.over_costs[row]))
        return largest

    def add_entry(self, column: i64, coefficient: i64) -> None:
        self.columns = append(self.columns, column)
        self.coefficients = append(self.coefficients, coefficient)

    def end_row(self, under: Limit, over: Limit) -> None:
        """Make a row of the latest entries, unless it cannot bind. `under` limits minus the sum."""
        start = self.starts[len(self.starts) - 1]
        smallest, greatest = self.sum_range(start, len(self.columns))
        if -under.bound <= smallest and greatest <= over.bound:
            while len(self.columns) > start:
                self.columns, _ = pop(self.columns)
                self.coefficients, _ = pop(self.coefficients)
            return
        low = max(-under.bound, min(smallest, over.bound))
        high = min(over.bound, max(greatest, low))
        self.starts = append(self.starts, len(self.columns))
        self.least = append(self.least, min(max(-under.bound - under.room, smallest), low))
        self.low = append(self.low, low)
        self.high = append(self.high, high)
        self.most = append(self.most, max(min(over.bound + over.room, greatest), high))
        self.under_costs = append(self.under_costs, under.cost)
        self.under_steps = append(self.under_steps, under.step)
        self.over_costs = append(self.over_costs, over.cost)
        self.over_steps = append(self.over_steps, over.step)

    def finish(self) -> None:
        buckets = Buckets(self.width())
        for column in self.columns:
            buckets.count(column)
        self.column_starts = buckets.starts
        self.column_rows = filled(buckets.allot(), 0)
        self.column_coefficients = filled(len(self.columns), 0)
        for row in range(self.height() - 1, -1, -1):
            for entry in range(self.starts[row], self.starts[row + 1]):
                place = buckets.claim(self.columns[entry])
                self.column_rows[place] = row
                self.column_coefficients[place] = self.coefficients[entry]

    def penalty(self, row: i64, total: i64) -> i64:
        """What a sum costs; beyond the hard limits, no more than at them."""
        if total > self.high[row]:
            excess = min(total, self.most[row]) - self.high[row]
            return self.over_costs[row] * steps_for(excess, self.over_steps[row])
        if total < self.low[row]:
            excess = self.low[row] - max(total, self.least[row])
            return self.under_costs[row] * steps_for(excess, self.under_steps[row])
        return 0

    def violation(self, row: i64, total: i64) -> i64:
        return max(max(total - self.most[row], self.least[row] - total), 0)

    def totals(self, values: vec[i64]) -> vec[i64]:
        totals = filled(self.height(), 0)
        for column in range(self.width()):
            if values[column] != 0:
                self.add_column_to(totals, column, 1)
        return totals

    def add_column_to(self, totals: vec[i64], column: i64, times: i64) -> None:
        rows = self.column_rows
        coefficients = self.column_coefficients
        for entry in range(self.column_starts[column], self.column_starts[column + 1]):
            totals[rows[entry]] += times * coefficients[entry]

    def objective(self, values: vec[i64]) -> i64:
        """`UNLIMITED` if the values break a hard limit."""
        totals = self.totals(values)
        cost = self.constant
        for column in range(self.width()):
            cost += self.costs[column] * values[column]
        for row in range(self.height()):
            if self.violation(row, totals[row]) > 0:
                return UNLIMITED
            cost += self.penalty(row, totals[row])
        return cost

    def part(self, free: vec[i64], values: vec[i64], totals: vec[i64]) -> "BooleanProgram":
        """The program over some columns, with the others at their values. It has no constant."""
        renamed = filled(self.width(), NONE)
        costs = vec[i64]()
        rows: dict[int, None] = {}
        for column in free:
            renamed[column] = len(costs)
            costs = append(costs, self.costs[column])
            for entry in range(self.column_starts[column], self.column_starts[column + 1]):
                rows[self.column_rows[entry]] = None
        part = BooleanProgram(costs, 0)
        for row in sorted(rows):
            rest = totals[row]
            for entry in range(self.starts[row], self.starts[row + 1]):
                column = self.columns[entry]
                if renamed[column] != NONE:
                    part.add_entry(renamed[column], self.coefficients[entry])
                    rest -= self.coefficients[entry] * values[column]
            low = self.low[row]
            high = self.high[row]
            part.end_row(
                Limit(
                    rest - low, low - self.least[row], self.under_costs[row], self.under_steps[row]
                ),
                Limit(
                    high - rest, self.most[row] - high, self.over_costs[row], self.over_steps[row]
                ),
            )
        part.finish()
        return part


def steps_for(excess: i64, step: i64) -> i64:
    return excess if step == 1 else (excess + step - 1) // step
