"""Solves the relaxation of an integer program."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.lp.program import LinearProgram
from unanim.native.lp.simplex.dual import OPTIMAL, UNSOLVED, Simplex
from unanim.native.support.buffers import Stack, filled, floats, padded
from unanim.native.support.randomness import Random

WHOLE: Final = 1e-5
"""How far a value may be from a whole number or a bound, and still count as on it."""
MAX_UNIT: Final = 64.0
"""Columns are scaled to a range of 1, but not so far that the tolerances would hide a fraction."""
PERTURBATION: Final = 0.01
"""What the random extra costs, which prevent stalling, add over the ranges of a basis."""
MANY_PAIRS: Final = 2000
PAIRS_PER_ROW: Final = 10
"""With more rows like `x <= y` for each other row, few of them are ever tight."""


@final
class Solver:
    """Scales a program for the simplex method, whose first variables are the program's columns.

    The program's cuts are a pool, of which the simplex method has only the *active* ones. So
    are its inequalities of two terms, if there are very many; `solve` adds those that fail.
    """

    def __init__(self, program: LinearProgram, start: "Solver | None" = None) -> None:
        """With `start`, whose program this one was reduced from, it begins at that basis."""
        self.program = program
        self.simplex = Simplex()
        self.units = floats(program.width(), 1.0)
        """For each column, the program's value for a scaled value of 1."""
        self.extras = floats(program.width(), 0.0)
        self.offset = float(program.constant)
        self.places = filled(program.height(), NONE)
        """For each row of the program, its row in the simplex method."""
        # These are indexed by the rows of the simplex method.
        self.rows = vec[i64]()
        self.scales = vec[float]()
        self.magnitudes = vec[float]()
        random = Random(0)
        for column in range(program.width()):
            if start is None:
                self._scale(column, 0.5 + random.fraction())
            else:
                self.units[column] = start.units[program.column_sources[column]]
                self.extras[column] = start.extras[program.column_sources[column]]
            extra = self.extras[column]
            self.offset -= extra * float((program.lower if extra > 0.0 else program.upper)[column])
            self.simplex.add_column((float(program.costs[column]) + extra) * self.units[column])
        self.waiting = Stack()
        """The rows that are neither cuts nor active."""
        is_lazy = start is None and _has_many_pairs(program)
        for row in range(program.height()):
            if start is None:
                is_active = not (is_lazy and _is_pair(program, row))
            else:
                is_active = start.is_active(program.row_sources[row])
            if is_active:
                self.activate(row)
            elif row < program.first_cut():
                self.waiting.push(row)
        for column in range(program.width()):
            self.set_bounds(column, program.lower[column], program.upper[column])
        if start is not None:
            self._copy_basis(start)

    def _scale(self, column: i64, chance: float) -> None:
        program = self.program
        span = max(float(program.upper[column] - program.lower[column]), 1.0)
        cost = float(program.costs[column])
        extra = chance * (PERTURBATION / (float(program.height() + 100) * span) + 1e-12 * abs(cost))
        self.extras[column] = extra if cost >= 0.0 else -extra
        self.units[column] = min(span, MAX_UNIT)

    def _copy_basis(self, start: "Solver") -> None:
        simplex = self.simplex
        for column in range(self.program.width()):
            simplex.copy_state(column, start.simplex, self.program.column_sources[column])
        for place in range(len(self.rows)):
            source = start.places[self.program.row_sources[self.rows[place]]]
            simplex.copy_state(simplex.slacks[place], start.simplex, start.simplex.slacks[source])

    def is_active(self, row: i64) -> bool:
        return row < len(self.places) and self.places[row] != NONE

    def activate(self, row: i64) -> None:
        program = self.program
        largest = 1.0
        for entry in range(program.starts[row], program.starts[row + 1]):
            size = abs(float(program.coefficients[entry])) * self.units[program.columns[entry]]
            largest = max(largest, size)
        magnitude = program.row_magnitude(row) + 1.0
        bound = float(program.bounds[row]) / largest
        least = bound if program.is_equation[row] else -2.0 * magnitude / largest
        place = self.simplex.add_row(least, bound)
        if place == len(self.rows):
            self.rows = append(self.rows, row)
            self.scales = append(self.scales, 0.0)
            self.magnitudes = append(self.magnitudes, 0.0)
        self.places = padded(self.places, row + 1, NONE)
        self.places[row] = place
        self.rows[place] = row
        self.scales[place] = 1.0 / largest
        self.magnitudes[place] = magnitude
        self.simplex.rows.reserve(place, program.length(row) + 1)
        for entry in range(program.starts[row], program.starts[row + 1]):
            column = program.columns[entry]
            value = float(program.coefficients[entry]) * self.units[column] / largest
            self.simplex.add_entry(place, column, value)

    def deactivate(self, row: i64) -> None:
        self.simplex.remove_row(self.places[row])
        self.rows[self.places[row]] = NONE
        self.places[row] = NONE

    def set_bounds(self, column: i64, lower: i64, upper: i64) -> None:
        unit = self.units[column]
        self.simplex.set_bounds(column, float(lower) / unit, float(upper) / unit)

    def solve(self, cutoff: float, work: i64) -> i64:
        simplex = self.simplex
        end = simplex.work + simplex.basis.work + work
        outcome = simplex.solve(cutoff - self.offset, work)
        while outcome == OPTIMAL and self._activate_failing():
            left = end - simplex.work - simplex.basis.work
            outcome = simplex.solve(cutoff - self.offset, left) if left > 0 else i64(UNSOLVED)
        return outcome

    def _activate_failing(self) -> bool:
        program = self.program
        values = self.simplex.values
        waiting = self.waiting
        count = waiting.size
        waiting.size = 0
        for place in range(count):
            row = waiting.items[place]
            excess = -float(program.bounds[row])
            for entry in range(program.starts[row], program.starts[row + 1]):
                column = program.columns[entry]
                excess += float(program.coefficients[entry]) * values[column] * self.units[column]
            if excess > WHOLE:
                self.activate(row)
                values = self.simplex.values
            else:
                waiting.push(row)
        self.simplex.work += 4 * count
        return waiting.size < count

    def probe(self, column: i64, lower: i64, upper: i64, cutoff: float, pivots: i64) -> float:
        low = float(lower) / self.units[column]
        high = float(upper) / self.units[column]
        return self.simplex.probe(column, low, high, cutoff - self.offset, pivots) + self.offset

    def objective(self) -> float:
        return self.simplex.objective + self.offset

    def value(self, column: i64) -> float:
        """It lies within the column's bounds, whatever the simplex method has done."""
        simplex = self.simplex
        value = simplex.values[column]
        if not value > simplex.lower[column]:
            value = simplex.lower[column]
        return min(value, simplex.upper[column]) * self.units[column]


def _is_pair(program: LinearProgram, row: i64) -> bool:
    return program.length(row) == 2 and not program.is_equation[row]


def pairs_wait(pairs: i64, rows: i64, has_equation: bool) -> bool:
    """Whether inequalities of two terms begin inactive. Greedy rounding needs all rows."""
    return has_equation and pairs > max(MANY_PAIRS, PAIRS_PER_ROW * (rows - pairs))


def _has_many_pairs(program: LinearProgram) -> bool:
    pairs: i64 = 0
    for row in range(program.height()):
        pairs += i64(_is_pair(program, row))
    return pairs_wait(pairs, program.height(), any(program.is_equation))
