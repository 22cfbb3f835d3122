"""Candidate solutions from rounding the relaxation."""

import math
from typing import Final, final

from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.loading.builder import engine_variable
from unanim.native.lp.program import LinearProgram
from unanim.native.lp.relaxation import Relaxation
from unanim.native.lp.solver import WHOLE
from unanim.native.support.buffers import filled, floats
from unanim.native.support.sorting import indices, sort_by_key

TOLERANCE: Final = 1e-9
MAX_LOSS: Final = 1e6
KEY_SCALE: Final = 1e12
PAUSE: Final = 3
"""After a run, the search does this many times as much work, and more after each failure."""


@final
class Rounding:
    """Rounds each fraction to a side that the inequalities allow, then improves greedily.

    Columns move in the direction of their gain as far as they can, those with the most favourable
    reduced costs first. This suits packing and covering. It cannot keep equations.
    """

    def __init__(self, relaxation: Relaxation) -> None:
        self.relaxation = relaxation
        self.program: LinearProgram | None = None
        """The program that the arrays were made for."""
        self.values = filled(0, 0)
        self.order = filled(0, 0)
        self.slacks = floats(0, 0.0)
        self.due: i64 = 0
        self.misses: i64 = 0
        self.last_run: i64 = NONE
        self.is_greedy = not any(relaxation.program.is_equation)

    def finds_candidate(self) -> bool:
        """If its turn has come, try to round the relaxation to a better solution."""
        relaxation = self.relaxation
        domains = relaxation.domains
        if not self.is_greedy or domains.work < self.due or relaxation.runs == self.last_run:
            return False
        if not relaxation.is_solved():
            return False
        self.last_run = relaxation.runs
        program = relaxation.program
        work = 2 * len(program.columns) + 8 * program.width()
        if program is not self.program:
            work += self._prepare(program)
        has_found = self._round(program) and self._improve(program) <= relaxation.cutoff()
        self.misses = 0 if has_found else self.misses + 1
        domains.work += work
        self.due = domains.work + work * (PAUSE + (self.misses >> 2))
        return has_found

    def take_nearest(self) -> None:
        """For a solution that is whole already."""
        solver = self.relaxation.solver
        if solver.program is not self.program:
            self._prepare(solver.program)
        for column in range(len(self.values)):
            self.values[column] = math.floor(solver.value(column) + 0.5)

    def candidate(self, size: i64) -> dict[int, int]:
        """The rounded values, and the root's, among the problem's `size` variables."""
        relaxation = self.relaxation
        roots = relaxation.domains.root_lowers
        values: dict[int, int] = {}
        for index in range(size):
            variable = engine_variable(index)
            column = relaxation.columns[variable >> 1]
            if variable >> 1 == relaxation.objective >> 1:
                continue
            if column != NONE:
                values[index] = self.values[column]
            elif roots[variable] == -roots[variable ^ 1]:
                values[index] = roots[variable]
        return values

    def _prepare(self, program: LinearProgram) -> i64:
        self.program = program
        self.values = filled(program.width(), 0)
        self.order = indices(program.width())
        keys = filled(program.width(), 0)
        simplex = self.relaxation.solver.simplex
        for column in range(program.width()):
            if program.costs[column] != 0 and self.is_greedy:
                loss = -simplex.reduced_costs[column] / simplex.costs[column]
                keys[column] = i64(int(min(max(loss, -MAX_LOSS), MAX_LOSS) * KEY_SCALE))
        return sort_by_key(self.order, program.width(), keys)

    def _round(self, program: LinearProgram) -> bool:
        solver = self.relaxation.solver
        simplex = solver.simplex
        self.slacks = floats(len(simplex.slacks), 0.0)
        for row in range(len(simplex.slacks)):
            slack = simplex.slacks[row]
            self.slacks[row] = simplex.values[slack] - simplex.lower[slack]
        for column in range(program.width()):
            value = solver.value(column)
            whole = i64(math.floor(value + WHOLE))
            fraction = value - float(whole)
            if fraction > WHOLE:
                if self._room(column, -1.0) < fraction:
                    if self._room(column, 1.0) < 1.0 - fraction:
                        return False
                    whole += 1
                self._move(column, float(whole) - value)
            self.values[column] = whole
        return True

    def _improve(self, program: LinearProgram) -> float:
        objective = program.constant
        for column in self.order:
            cost = program.costs[column]
            value = self.values[column]
            if cost != 0:
                sign: i64 = 1 if cost < 0 else -1
                limit = program.upper[column] - value if cost < 0 else value - program.lower[column]
                room = min(self._room(column, float(sign)), float(limit)) if limit > 0 else 0.0
                if room >= 1.0:
                    step = sign * min(i64(int(room)), limit)
                    self._move(column, float(step))
                    value += step
                    self.values[column] = value
            objective += cost * value
        return float(objective)

    def _room(self, column: i64, sign: float) -> float:
        """How far a column can move in one direction before a row stops it."""
        matrix = self.relaxation.solver.simplex.columns
        room = math.inf
        for entry in range(matrix.starts[column], matrix.ends[column]):
            rate = sign * matrix.values[entry]
            slack = self.slacks[matrix.indices[entry]] + TOLERANCE
            if rate > 0.0 and slack < room * rate:
                room = slack / rate
        return room * self.relaxation.solver.units[column]

    def _move(self, column: i64, distance: float) -> None:
        matrix = self.relaxation.solver.simplex.columns
        distance /= self.relaxation.solver.units[column]
        for entry in range(matrix.starts[column], matrix.ends[column]):
            self.slacks[matrix.indices[entry]] -= distance * matrix.values[entry]
