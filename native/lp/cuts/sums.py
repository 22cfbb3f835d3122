"""Exact sums of rows, and the fractional point that their cuts are to cut off."""

from typing import final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.loading.builder import greatest_common_divisor
from unanim.native.lp.program import MAX_MAGNITUDE
from unanim.native.lp.solver import WHOLE, Solver
from unanim.native.support.buffers import Stack, filled, floats


@final
class Point:
    """A solution of the relaxation. A *term* is a column, or `width + row` for a row's slack.

    A slack is the row's bound less its sum, so it is a whole number of at least 0.
    """

    def __init__(self, solver: Solver) -> None:
        program = self.program = solver.program
        self.solver = solver
        width = self.width = program.width()
        self.values = floats(width + program.height(), 0.0)
        self.reaches = floats(width + program.height(), 1.0)
        """What a coefficient of 1 adds to the magnitude of a sum."""
        self.distances = floats(width, 0.0)
        """How far each column is from its nearest bound, variable bounds included."""
        self.bounding_rows = filled(width, NONE)
        """For a column that is no Boolean, its tightest row with just one other term, a Boolean."""
        self.switches = filled(width, NONE)
        """For a column, a Boolean without which it is at its lower bound: twice that column, plus 1
        if it is its lower value that switches on."""
        self.work: i64 = 8 * len(self.values) + 2 * len(program.columns)
        for column in range(width):
            self.values[column] = solver.value(column)
            self.reaches[column] = program.reach(column)
            self.distances[column] = min(self.rise(column), self.room(column))
        for row in range(program.height()):
            slack = float(program.bounds[row])
            for entry in range(program.starts[row], program.starts[row + 1]):
                slack -= float(program.coefficients[entry]) * self.values[program.columns[entry]]
            self.values[width + row] = slack
            if program.length(row) == 2 and not program.is_equation[row]:
                self._note_bound(row, program.starts[row], program.starts[row] + 1)
                self._note_bound(row, program.starts[row] + 1, program.starts[row])

    def span(self, column: i64) -> i64:
        return self.program.upper[column] - self.program.lower[column]

    def rise(self, column: i64) -> float:
        return self.values[column] - float(self.program.lower[column])

    def room(self, column: i64) -> float:
        return float(self.program.upper[column]) - self.values[column]

    def slack(self, row: i64) -> float:
        return self.values[self.width + row]

    def truth(self, switch: i64) -> float:
        return self.room(switch >> 1) if switch & 1 else self.rise(switch >> 1)

    def is_nearer_upper(self, term: i64) -> bool:
        return term < self.width and self.room(term) < self.rise(term)

    def origin(self, term: i64, is_upper: bool) -> i64:
        if term >= self.width:
            return 0
        return self.program.upper[term] if is_upper else self.program.lower[term]

    def _note_bound(self, row: i64, entry: i64, other: i64) -> None:
        program = self.program
        column = program.columns[entry]
        boolean = program.columns[other]
        if (
            abs(program.coefficients[entry]) != 1
            or self.span(column) < 2
            or self.span(boolean) != 1
        ):
            return
        if self.bounding_rows[column] == NONE or self.slack(row) < self.slack(
            self.bounding_rows[column]
        ):
            self.bounding_rows[column] = row
            self.distances[column] = min(self.distances[column], self.slack(row))
        weight = program.coefficients[other]
        switch = 2 * boolean + i64(weight > 0)
        limit = program.bounds[row] - weight * self.origin(boolean, weight > 0)
        known = self.switches[column]
        is_switch = program.coefficients[entry] == 1 and limit <= program.lower[column]
        if is_switch and (known == NONE or self.truth(switch) < self.truth(known)):
            self.switches[column] = switch


@final
class RowSum:
    """`sum(coefficient * term) <= bound`. A sum of rows with their slacks holds with equality.

    Once its numbers could overflow it ignores all changes, and is no longer exact.
    """

    def __init__(self, point: Point) -> None:
        self.point = point
        self.coefficients = filled(len(point.values), 0)
        self.terms = Stack()
        """The terms that have had a coefficient."""
        self.is_listed = vec[bool]([False] * len(point.values))
        self.bound: i64 = 0
        self.magnitude = 0.0

    def is_exact(self) -> bool:
        return self.magnitude <= MAX_MAGNITUDE

    def reset(self, bound: i64) -> None:
        while self.terms.size > 0:
            term = self.terms.pop()
            self.coefficients[term] = 0
            self.is_listed[term] = False
        self.bound = bound
        self.magnitude = abs(float(bound))

    def add(self, term: i64, amount: i64, origin: i64) -> None:
        """Add `amount * (term - origin)` to the left side. The origin is 0, or a bound of it."""
        self.magnitude += abs(float(amount)) * self.point.reaches[term]
        if amount == 0 or not self.is_exact():
            return
        self.coefficients[term] += amount
        self.bound += amount * origin
        if not self.is_listed[term]:
            self.is_listed[term] = True
            self.terms.push(term)

    def add_row(self, row: i64, multiple: i64) -> None:
        point = self.point
        program = point.program
        for entry in range(program.starts[row], program.starts[row + 1]):
            self._add_product(program.columns[entry], multiple, program.coefficients[entry])
        if not program.is_equation[row]:
            self.add(point.width + row, multiple, 0)
        self.magnitude += abs(float(multiple) * float(program.bounds[row]))
        if self.is_exact():
            self.bound += multiple * program.bounds[row]
        point.work += 10 + 4 * program.length(row)

    def _add_product(self, term: i64, first: i64, second: i64) -> None:
        size = abs(float(first) * float(second))
        if size > MAX_MAGNITUDE:
            self.magnitude += size
        else:
            self.add(term, first * second, 0)

    def copy(self, other: "RowSum", sign: i64) -> None:
        self.reset(sign * other.bound)
        for place in range(other.terms.size):
            term = other.terms.items[place]
            self.add(term, sign * other.coefficients[term], 0)
        self.magnitude = max(self.magnitude, other.magnitude)
        self.point.work += 4 * other.terms.size

    def eliminate(self, column: i64, row: i64) -> None:
        """Cancel a column by a row that has it. This may multiply the sum by a positive number."""
        program = self.point.program
        entry = program.starts[row]
        while program.columns[entry] != column:
            entry += 1
        theirs = program.coefficients[entry]
        ours = self.coefficients[column]
        divisor = greatest_common_divisor(abs(ours), abs(theirs))
        factor = abs(theirs) // divisor
        self.magnitude *= float(factor)
        if factor > 1 and self.is_exact():
            self.bound *= factor
            for place in range(self.terms.size):
                self.coefficients[self.terms.items[place]] *= factor
        self.add_row(row, (-ours if theirs > 0 else ours) // divisor)

    def violation(self) -> float:
        total = -float(self.bound)
        for place in range(self.terms.size):
            term = self.terms.items[place]
            total += float(self.coefficients[term]) * self.point.values[term]
        return total


def is_fractional(value: float) -> bool:
    return WHOLE < value % 1.0 < 1.0 - WHOLE
