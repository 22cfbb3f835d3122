"""The engine's input. It has the meaning of the flat model in docs/contributing/flat-model.md.

Here a variable is an index into `lower` and `upper`, and a literal is a variable over 0..1 or its
complement `~variable`.
"""

from collections.abc import Sequence
from typing import Any, Final, final

from mypy_extensions import i64

from unanim.native.index import Index
from unanim.native.rows.base import Row
from unanim.native.rows.kinds import make_row
from unanim.native.rows.linear import AT_MOST, EQUAL, NOT_EQUAL, UNGUARDED, Linear

__all__ = ["AT_MOST", "EQUAL", "NOT_EQUAL", "UNGUARDED", "Advice", "Linear", "Problem", "times"]

MAX_FACTOR: Final = 1 << 30


def times(first: int, second: int) -> int:
    """Their product. Compiled, `*` makes objects of both factors as soon as one is negative."""
    if -MAX_FACTOR < first < MAX_FACTOR and -MAX_FACTOR < second < MAX_FACTOR:
        left: i64 = first
        right: i64 = second
        return left * right
    return first * second


def _is_slice(part: list[int], whole: list[int], start: int, end: int) -> bool:
    place = 0
    while place < len(part) == end - start and part[place] == whole[start + place]:
        place += 1
    return place == len(part) == end - start


@final
class Advice:
    """Branch on `variables`, by the named variable order and value order."""

    def __init__(self, variables: list[int], variable_order: str, value_order: str) -> None:
        self.variables = variables
        self.variable_order = variable_order
        self.value_order = value_order


@final
class Problem:
    """Variables, constraints and perhaps an objective. Solving never changes a problem."""

    def __init__(self, lower: list[int], upper: list[int]) -> None:
        self.lower = lower
        self.upper = upper
        self.declared = len(lower)
        """The variables from here on are auxiliary, and are branched on last."""
        self.values: dict[int, list[int]] = {}
        """The sorted values of each variable that has holes."""
        self.linears: list[Linear] = []
        self.clauses: list[list[int]] = []
        self.rows: list[Row] = []
        self.objective: dict[int, int] = {}
        """The coefficient of each variable in the sum to minimise."""
        self.costs: dict[int, int] = {}
        """The terms behind the objective's totals, if presolve has looked for them."""
        self.arrays: list[tuple[list[int], list[int]]] = []
        """The shape of each of the model's arrays, and its variables row by row; -1 is none."""
        self.advice: list[Advice] = []
        self.is_advice_binding = True
        """Whether the advice decides which solution comes first, or is only worth a try."""
        self.restarts = ("luby", 64, 1.0)
        """The kind of the sequence of runs, its scale in conflicts, and a geometric base."""
        self._index: Index | None = None

    @property
    def index(self) -> Index:
        """It is made anew once a list of constraints has been replaced or added to."""
        index = self._index
        if (
            index is None
            or index.size != len(self.lower)
            or index.constraint_count != len(self.linears) + len(self.clauses) + len(self.rows)
            or index.linears is not self.linears
            or index.clauses is not self.clauses
            or index.rows is not self.rows
        ):
            index = self._index = Index(len(self.lower), self.linears, self.clauses, self.rows)
        return index

    def add(self, kind: str, **arguments: Any) -> None:
        self.rows.append(make_row(kind, arguments))

    def add_linear_table(
        self,
        starts: list[int],
        variables: list[int],
        coefficients: list[int],
        relations: list[int],
        bounds: list[int],
        guards: list[int],
    ) -> None:
        """Add many rows; the terms of row `i` lie between `starts[i]` and `starts[i + 1]`."""
        weights: list[int] = []
        for row in range(len(bounds)):
            start = starts[row]
            end = starts[row + 1]
            # The rows of an array mostly have equal coefficients, and share one list of them.
            if not _is_slice(weights, coefficients, start, end):
                weights = coefficients[start:end]
            self.linears.append(
                Linear(variables[start:end], weights, relations[row], bounds[row], guards[row])
            )

    def is_fixed(self, variable: int) -> bool:
        return self.lower[variable] == self.upper[variable]

    def is_boolean(self, variable: int) -> bool:
        return self.lower[variable] >= 0 and self.upper[variable] <= 1

    def is_true(self, literal: int) -> bool:
        """Whether the bounds say so, of a literal or a guard."""
        if literal == UNGUARDED:
            return True
        return self.lower[literal] == 1 if literal >= 0 else self.upper[~literal] == 0

    def span(self, variable: int) -> int:
        return self.upper[variable] - self.lower[variable]

    def magnitude(self, variable: int) -> int:
        return max(-self.lower[variable], self.upper[variable])

    def domain(self, variable: int) -> Sequence[int]:
        lower, upper = self.lower[variable], self.upper[variable]
        if variable in self.values:
            return [value for value in self.values[variable] if lower <= value <= upper]
        return range(lower, upper + 1)

    def domain_size(self, variable: int) -> int:
        return len(self.domain(variable)) if variable in self.values else self.span(variable) + 1

    def value_range(self, variables: list[int], offsets: list[int]) -> tuple[int, int]:
        """The least and the greatest value of any variable plus its offset."""
        places = range(len(variables))
        lows = [self.lower[variables[place]] + offsets[place] for place in places]
        highs = [self.upper[variables[place]] + offsets[place] for place in places]
        return min(lows, default=0), max(highs, default=0)

    def with_bounds(self, lower: list[int], upper: list[int]) -> "Problem":
        """A problem that shares this one's constraints, and its index if that has been made."""
        other = Problem(lower, upper)
        other.declared = self.declared
        other.values = self.values
        other.linears = self.linears
        other.clauses = self.clauses
        other.rows = self.rows
        other.objective = self.objective
        other.costs = self.costs
        other.arrays = self.arrays
        other.restarts = self.restarts
        other.advice = self.advice
        other.is_advice_binding = self.is_advice_binding
        other._index = self._index
        return other

    def objective_of(self, solution: list[int]) -> int:
        total = 0
        for variable, coefficient in self.objective.items():
            total += times(coefficient, solution[variable])
        return total

    def sum_range(self, variables: list[int], coefficients: list[int]) -> tuple[int, int]:
        """The least and the greatest value of a linear sum."""
        least = 0
        greatest = 0
        for place in range(len(variables)):
            variable = variables[place]
            coefficient = coefficients[place]
            at_lower = times(coefficient, self.lower[variable])
            at_upper = times(coefficient, self.upper[variable])
            least += min(at_lower, at_upper)
            greatest += max(at_lower, at_upper)
        return least, greatest

    def objective_range(self) -> tuple[int, int]:
        return self.sum_range(list(self.objective), list(self.objective.values()))
