"""Integer linear programs, in exact machine integers."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.support.buffers import filled

MAX_MAGNITUDE: Final = float(1 << 59)
"""No row and no objective of a program has a greater magnitude, so their sums cannot overflow."""


def clamped(coefficient: i64, limit: i64) -> i64:
    return max(min(coefficient, limit), -limit)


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
        self.cuts: i64 = 0
        """So many of the last rows are cuts, which the others imply."""
        self.row_sources = vec[i64]()
        self.column_sources = vec[i64]()
        """With `row_sources`, the numbers in the program that this one was reduced from."""

    def width(self) -> i64:
        return len(self.variables)

    def height(self) -> i64:
        return len(self.bounds)

    def first_cut(self) -> i64:
        return self.height() - self.cuts

    def length(self, row: i64) -> i64:
        return self.starts[row + 1] - self.starts[row]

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
        """Some rows under narrower bounds, less fixed or unused columns and rows that must hold.

        A coefficient is cut down to the most by which its inequality can fail (Savelsbergh 1994).
        """
        other = LinearProgram()
        other.constant = self.constant
        renamed = filled(self.width(), NONE)
        for column in range(self.width()):
            if lower[column] == upper[column]:
                other.constant += self.costs[column] * lower[column]
            elif self.costs[column] != 0:
                renamed[column] = other._copy_column(self, column, lower[column], upper[column])
        for row in rows:
            excess = self._excess(row, lower, upper)
            if excess <= 0:
                continue
            bound = self.bounds[row]
            for entry in range(self.starts[row], self.starts[row + 1]):
                column = self.columns[entry]
                coefficient = self.coefficients[entry]
                kept = coefficient if self.is_equation[row] else clamped(coefficient, excess)
                if lower[column] == upper[column]:
                    kept = 0
                bound -= (coefficient - kept) * (upper if coefficient > 0 else lower)[column]
                if kept == 0:
                    continue
                if renamed[column] == NONE:
                    renamed[column] = other._copy_column(self, column, lower[column], upper[column])
                other.add_entry(renamed[column], kept)
            other.end_row(bound, self.is_equation[row])
            other.row_sources = append(other.row_sources, row)
            other.cuts += i64(row >= self.first_cut())
        return other

    def _copy_column(self, source: "LinearProgram", column: i64, lower: i64, upper: i64) -> i64:
        self.column_sources = append(self.column_sources, column)
        return self.add_column(source.variables[column], lower, upper, source.costs[column])

    def _excess(self, row: i64, lower: vec[i64], upper: vec[i64]) -> i64:
        """The most by which a row can fail."""
        least: i64 = 0
        greatest: i64 = 0
        for entry in range(self.starts[row], self.starts[row + 1]):
            at_lower = self.coefficients[entry] * lower[self.columns[entry]]
            at_upper = self.coefficients[entry] * upper[self.columns[entry]]
            least += min(at_lower, at_upper)
            greatest += max(at_lower, at_upper)
        bound = self.bounds[row]
        return max(greatest - bound, bound - least) if self.is_equation[row] else greatest - bound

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
