"""Integer linear programs, in exact machine integers."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.support.buffers import filled

MAX_MAGNITUDE: Final = float(1 << 59)
"""No row and no objective of a program has a greater magnitude, so their sums cannot overflow."""


@final
class LinearProgram:
    """Minimise `constant + sum(cost * column)` under sparse rows `sum <= bound` or `== bound`."""

    def __init__(self) -> None:
        self.variables = vec[i64]()
        """The engine's variable for each column."""
        self.lower = vec[i64]()
        self.upper = vec[i64]()
        self.costs = vec[i64]()
        self.constant: i64 = 0

        self.starts = filled(1, 0)
        """The entries of row `i` lie between `starts[i]` and `starts[i + 1]`."""
        self.columns = vec[i64]()
        self.coefficients = vec[i64]()
        self.bounds = vec[i64]()
        self.is_equation = vec[bool]()

    def width(self) -> i64:
        return len(self.variables)

    def height(self) -> i64:
        return len(self.bounds)

    def add_column(self, variable: i64, lower: i64, upper: i64, cost: i64) -> i64:
        self.variables = append(self.variables, variable)
        self.lower = append(self.lower, lower)
        self.upper = append(self.upper, upper)
        self.costs = append(self.costs, cost)
        return len(self.variables) - 1

    def add_entry(self, column: i64, coefficient: i64) -> None:
        self.columns = append(self.columns, column)
        self.coefficients = append(self.coefficients, coefficient)

    def end_row(self, bound: i64, is_equation: bool) -> None:
        """Make a row of the entries that were added since the last one."""
        self.starts = append(self.starts, len(self.columns))
        self.bounds = append(self.bounds, bound)
        self.is_equation = append(self.is_equation, is_equation)

    def reach(self, column: i64) -> float:
        return float(max(max(self.upper[column], -self.lower[column]), i64(1)))

    def row_magnitude(self, row: i64) -> float:
        """At least the absolute value of any sum of the row's terms and its bound."""
        total = abs(float(self.bounds[row]))
        for entry in range(self.starts[row], self.starts[row + 1]):
            total += abs(float(self.coefficients[entry])) * self.reach(self.columns[entry])
        return total

    def objective_magnitude(self) -> float:
        total = abs(float(self.constant))
        for column in range(self.width()):
            total += abs(float(self.costs[column])) * self.reach(column)
        return total

    def reduced(self, lower: vec[i64], upper: vec[i64], rows: vec[i64]) -> "LinearProgram":
        """Some rows under narrower bounds, less fixed or unused columns and rows that must hold."""
        other = LinearProgram()
        other.constant = self.constant
        renamed = filled(self.width(), NONE)
        for column in range(self.width()):
            cost = self.costs[column]
            if lower[column] == upper[column]:
                other.constant += cost * lower[column]
            elif cost != 0:
                variable = self.variables[column]
                renamed[column] = other.add_column(variable, lower[column], upper[column], cost)
        for row in rows:
            if self._must_hold(row, lower, upper):
                continue
            bound = self.bounds[row]
            for entry in range(self.starts[row], self.starts[row + 1]):
                column = self.columns[entry]
                if lower[column] == upper[column]:
                    bound -= self.coefficients[entry] * lower[column]
                    continue
                if renamed[column] == NONE:
                    variable = self.variables[column]
                    renamed[column] = other.add_column(variable, lower[column], upper[column], 0)
                other.add_entry(renamed[column], self.coefficients[entry])
            other.end_row(bound, self.is_equation[row])
        return other

    def _must_hold(self, row: i64, lower: vec[i64], upper: vec[i64]) -> bool:
        least: i64 = 0
        greatest: i64 = 0
        for entry in range(self.starts[row], self.starts[row + 1]):
            at_lower = self.coefficients[entry] * lower[self.columns[entry]]
            at_upper = self.coefficients[entry] * upper[self.columns[entry]]
            least += min(at_lower, at_upper)
            greatest += max(at_lower, at_upper)
        bound = self.bounds[row]
        return greatest <= bound and (least == bound or not self.is_equation[row])

    def add_count(self) -> i64:
        """Add a column, so far without a variable, that counts the units of gain that are taken.

        That the count is whole tightens the relaxation of a knapsack a great deal when profits
        follow weights (Martello and Toth 1997).
        """
        least: i64 = 0
        greatest: i64 = 0
        for column in range(self.width()):
            if self.costs[column] < 0:
                self.add_entry(column, 1)
                least += self.lower[column]
                greatest += self.upper[column]
            elif self.costs[column] > 0:
                self.add_entry(column, -1)
                least -= self.upper[column]
                greatest -= self.lower[column]
        count = self.add_column(NONE, least, greatest, 0)
        self.add_entry(count, -1)
        self.end_row(0, True)
        return count
