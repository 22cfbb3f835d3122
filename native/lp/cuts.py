"""Cutting planes from single rows."""

import math
from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.lp.program import LinearProgram
from unanim.native.lp.simplex.dual import INFINITE, OPTIMAL, UNSOLVED, Simplex
from unanim.native.support.buffers import Stack
from unanim.native.support.sorting import indices

MAX_ROUNDS: Final = 25
MAX_ROW_MAGNITUDE: Final = float(1 << 28)
"""A cut's magnitude is at most a few times the square of its row's."""
ALWAYS_SHORT: Final = 16
MAX_DIVISORS: Final = 8
LEAST_EFFICACY: Final = 0.02
"""How far a cut must be from the solution that it cuts off."""
LEAST_PROGRESS: Final = 0.01
"""The part of the rise so far that a round must add."""
TOLERANCE: Final = 1e-6


@final
class CutRounds:
    """Adds mixed-integer rounding cuts of weighted rows (Marchand and Wolsey 2001).

    They include lifted covers of knapsack rows. Each is derived in exact integers. A round solves
    the program, drops the cuts that have slack, and adds the best cut of each row.
    """

    def __init__(self, program: LinearProgram) -> None:
        program = program.reduced(program.lower, program.upper, indices(program.height()))
        self.program = program
        self.own_rows = program.height()
        self.simplex = Simplex(program)
        self.rounds: i64 = 0
        self.first_objective = 0.0
        self.rise = 0.0
        """What the cuts have added to the bound."""
        self.is_finished = False
        self.work: i64 = 0
        self.divisors = Stack()
        self.thresholds = vec[float]([0.01, 0.5, 0.99])

    def advance(self, work: i64) -> None:
        simplex = self.simplex
        outcome = simplex.solve(INFINITE, work)
        self.work += simplex.take_work()
        if outcome == UNSOLVED:
            return
        self.is_finished = outcome != OPTIMAL
        if self.is_finished:
            return
        if self.rounds == 0:
            self.first_objective = simplex.objective()
        progress = simplex.objective() - self.first_objective - self.rise
        self.rise += progress
        self.rounds += 1
        program = self.program
        kept = indices(self.own_rows)
        for row in range(self.own_rows, program.height()):
            if simplex.values[simplex.width + row] < TOLERANCE:
                kept = append(kept, row)
        tight_end = len(kept)
        if self.rounds <= MAX_ROUNDS and progress >= LEAST_PROGRESS * self.rise:
            for row in range(self.own_rows):
                if self._add_best_cut(row):
                    kept = append(kept, program.height() - 1)
        self.is_finished = len(kept) == tight_end
        self.program = program.reduced(program.lower, program.upper, kept)
        self.simplex = Simplex(self.program)

    def _add_best_cut(self, row: i64) -> bool:
        program = self.program
        length = program.starts[row + 1] - program.starts[row]
        self.work += 4 * length
        # Dense cuts slow every pivot down by more than they save.
        if length > ALWAYS_SHORT and 2 * length > program.width():
            return False
        if program.is_equation[row] or program.row_magnitude(row) > MAX_ROW_MAGNITUDE:
            return False
        self._collect_divisors(row)
        best = LEAST_EFFICACY
        best_divisor: i64 = 0
        best_threshold = 0.0
        for place in range(self.divisors.size):
            for threshold in self.thresholds:
                efficacy = self._cut(row, self.divisors.items[place], threshold, False)
                if efficacy > best:
                    best = efficacy
                    best_divisor = self.divisors.items[place]
                    best_threshold = threshold
        if best_divisor > 0:
            self._cut(row, best_divisor, best_threshold, True)
        return best_divisor > 0

    def _collect_divisors(self, row: i64) -> None:
        """The weights of columns between their bounds, and the largest weight of a raised one."""
        program = self.program
        divisors = self.divisors
        divisors.clear()
        largest: i64 = 1
        for entry in range(program.starts[row], program.starts[row + 1]):
            weight = abs(program.coefficients[entry])
            position = self._position(program.columns[entry])
            if position > TOLERANCE:
                largest = max(largest, weight)
                if position < 1.0 - TOLERANCE and weight > 1 and divisors.size < MAX_DIVISORS:
                    divisors.push(weight)
        if largest > 1:
            divisors.push(largest)

    def _position(self, column: i64) -> float:
        """Where a column's value lies between its bounds, from 0 to 1."""
        lower = float(self.program.lower[column])
        return (self.simplex.value(column) - lower) / (float(self.program.upper[column]) - lower)

    def _cut(self, row: i64, divisor: i64, threshold: float, is_kept: bool) -> float:
        """The efficacy of one cut. Columns past `threshold` count down from their upper bounds."""
        program = self.program
        start = program.starts[row]
        end = program.starts[row + 1]
        self.work += 10 * (end - start)
        room = program.bounds[row]
        for entry in range(start, end):
            column = program.columns[entry]
            origins = program.upper if self._position(column) > threshold else program.lower
            room -= program.coefficients[entry] * origins[column]
        remainder = room % divisor
        bound = (divisor - remainder) * (room // divisor)
        total = 0.0
        norm = TOLERANCE
        for entry in range(start, end):
            column = program.columns[entry]
            sign: i64 = -1 if self._position(column) > threshold else 1
            weight = sign * program.coefficients[entry]
            coefficient = (divisor - remainder) * (weight // divisor)
            coefficient = sign * (coefficient + max(weight % divisor - remainder, i64(0)))
            bound += coefficient * (program.upper[column] if sign < 0 else program.lower[column])
            total += float(coefficient) * self.simplex.value(column)
            norm += float(coefficient * coefficient)
            if is_kept and coefficient != 0:
                program.add_entry(column, coefficient)
        if is_kept:
            program.end_row(bound, False)
        return (total - float(bound)) / math.sqrt(norm)
