"""One row of a program as a 0-1 knapsack."""

from typing import final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.loading.builder import greatest_common_divisor
from unanim.native.lp.program import LinearProgram
from unanim.native.specialists.linear.knapsack.core import ExpandingCore
from unanim.native.support.buffers import filled


@final
class Items:
    """Each column starts at the bound where it weighs least, and items move it from there.

    A range of `k` values takes about `log2(k)` items, of 1, 2, 4, ... steps. The objective is
    `base_objective` less `profit_unit` times the profit of the items that are taken.
    """

    def __init__(self, program: LinearProgram, row: i64) -> None:
        self.program = program
        self.is_exact = program.is_equation[row]
        self.capacity = program.bounds[row]
        self.unit_weights = filled(program.width(), 0)
        for entry in range(program.starts[row], program.starts[row + 1]):
            self.unit_weights[program.columns[entry]] = program.coefficients[entry]
        self.slack: i64 = NONE
        """A column that was taken to make up an equation, and is left to be completed."""
        if self.is_exact:
            self._absorb_slack()
        self.base_values = filled(program.width(), 0)
        self.base_objective = program.constant
        self._start_light()
        self.profit_unit: i64 = 1
        self.columns = vec[i64]()
        self.steps = vec[i64]()
        self._split()

    def _absorb_slack(self) -> None:
        """Relax `load == sum(...)`, where the load is free of cost, to the side that binds."""
        program = self.program
        weights = self.unit_weights
        widest: i64 = 1
        wanted: i64 = 0
        for column in range(program.width()):
            span = program.upper[column] - program.lower[column]
            if program.costs[column] == 0 and abs(weights[column]) == 1 and span > widest:
                self.slack = column
                widest = span
            is_gain = program.costs[column] < 0
            wanted += weights[column] * (program.upper if is_gain else program.lower)[column]
        if self.slack == NONE or program.objective_magnitude() == 0.0:
            self.slack = NONE
            return
        self.is_exact = False
        if wanted < self.capacity:
            self.capacity = -self.capacity
            for column in range(program.width()):
                weights[column] = -weights[column]

    def _start_light(self) -> None:
        program = self.program
        for column in range(program.width()):
            weight = self.unit_weights[column]
            is_high = weight < 0 or (weight == 0 and program.costs[column] < 0)
            value = program.upper[column] if is_high else program.lower[column]
            self.base_values[column] = value
            self.base_objective += program.costs[column] * value
            self.capacity -= weight * value

    def _split(self) -> None:
        program = self.program
        columns = vec[i64]()
        steps = vec[i64]()
        rates: list[float] = []
        unit: i64 = 0
        for column in range(program.width()):
            weight = self.unit_weights[column]
            sign: i64 = 1 if weight > 0 else -1
            profit = -sign * program.costs[column]
            if weight == 0 or (profit <= 0 and not self.is_exact):
                continue
            left = program.upper[column] - program.lower[column]
            if left * abs(weight) > self.capacity:
                left = self.capacity // abs(weight)
            size: i64 = 1
            while left > 0:
                columns = append(columns, column)
                steps = append(steps, sign * min(size, left))
                rates.append(float(profit) / float(abs(weight)))
                unit = greatest_common_divisor(abs(profit), unit)
                left -= size
                size *= 2
        self.profit_unit = max(unit, i64(1))
        for item in sorted(range(len(rates)), key=rates.__getitem__, reverse=True):
            self.columns = append(self.columns, columns[item])
            self.steps = append(self.steps, steps[item])

    def core(self) -> ExpandingCore | None:
        """The search for the best selection; None if there plainly is none."""
        count = len(self.columns)
        divisor: i64 = 0
        for column in self.columns:
            divisor = greatest_common_divisor(abs(self.unit_weights[column]), divisor)
        divisor = max(divisor, i64(1))
        if self.capacity < 0 or (self.is_exact and self.capacity % divisor != 0):
            return None
        weights = filled(count, 0)
        profits = filled(count, 0)
        for item in range(count):
            column = self.columns[item]
            weights[item] = self.steps[item] * self.unit_weights[column] // divisor
            profits[item] = -self.steps[item] * self.program.costs[column] // self.profit_unit
        return ExpandingCore(weights, profits, self.capacity // divisor, self.is_exact)

    def objective_of(self, profit: i64) -> int:
        return int(self.base_objective) - int(self.profit_unit) * int(profit)

    def profit_within(self, objective: int) -> int:
        """The greatest profit whose objective is at least `objective`."""
        return (int(self.base_objective) - objective) // int(self.profit_unit)

    def values_of(self, taken: vec[i64]) -> list[int]:
        """The value of each column when these items are taken."""
        values = self.base_values[:]
        for item in range(len(taken)):
            values[self.columns[item]] += taken[item] * self.steps[item]
        return list(values)

    def decides(self, column: i64) -> bool:
        """Whether the knapsack cares about a column's value."""
        is_used = self.unit_weights[column] != 0 or self.program.costs[column] != 0
        return is_used and column != self.slack
