"""Solves linear programs, with or without integers, by a library.

Most take one call. A solver keeps integers only nearly whole, and a row with no bound on its sum
cannot be switched off by a weight; where either shows in the solution, this branches itself.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import replace
from math import inf
from typing import TypeAlias

import numpy as np

from unanim.backend import Found
from unanim.backends.reals.matrix import Matrix
from unanim.backends.reals.program import Program
from unanim.backends.reals.runner import Runner
from unanim.backends.reals.sparse import Vector
from unanim.backends.reals.tasks import End, Outcome, Task
from unanim.backends.reals.tree import Exploration, Part, Tree, UnboundedError, halves
from unanim.errors import UnsupportedError
from unanim.support.clock import Clock, OutOfTimeError

# HiGHS drops a smaller coefficient in silence, and takes a larger number for infinity.
_SMALLEST, _LARGEST = 1e-9, 1e15
_WIDEST_TRUSTED = 1e9
_LEAST_SLOPE = 1e-6
_TIGHT = 1e-5
# HiGHS stops at an absolute gap of 1e-6, which has to be well within ours.
_LEAST_SCALE = 16.0
NODES_TO_COMPLETE = 100
"""For the values that a hint or a relaxed solution leaves open."""

Hints: TypeAlias = deque[Mapping[int, int]]
"""The search takes them out. More may come while it runs."""


class MixedSearch(Tree):
    def __init__(
        self, program: Program, clock: Clock, runner: Runner, method: str, hints: Hints
    ) -> None:
        super().__init__(program, clock)
        self._runner = runner
        self._hints = hints
        self._starts: deque[Vector] = deque(maxlen=1)
        self.method = method
        costs = [abs(weight) for weight in program.cost.values()] or [1.0]
        # Solvers ignore costs below an absolute tolerance.
        self._scale = max(_LEAST_SCALE, min(1 / min(costs), 1e6 / max(costs)))
        self.is_trusted = max(max(costs) / min(costs), _widest_row(program)) <= _WIDEST_TRUSTED

    def _relaxed(self, lower: Vector, upper: Vector) -> tuple[Matrix, Vector]:
        matrix, left_out = self.relaxer.within(lower, upper)
        whole = matrix.whole & (lower < upper)
        return replace(matrix, whole=whole, cost=matrix.cost * self._scale), left_out

    def explore(self, lower: Vector, upper: Vector) -> Exploration:
        if self.relaxer.has_guards:
            # The tighter the bounds, the lighter the weights that switch rows off.
            before = lower.copy(), upper.copy()
            if not self.narrow(lower, upper):
                return []
            loosen(lower, upper, *before, self.whole)
        matrix, left_out = self._relaxed(lower, upper)
        yield from self._follow_hints(matrix)
        # SCIP may call a mixed program optimal that is unbounded, so that is ruled out first.
        is_endless = matrix.whole.any() and self._slope(matrix) < -_LEAST_SLOPE
        task = Task(matrix, starts=self._starts)
        for outcome in [Outcome(End.UNCLEAR)] if is_endless else self._runner.attempts(task):
            self.bound = max(self.bound, outcome.bound / self._scale + self.program.offset)
            if outcome.point is not None:
                yield from self._polish(outcome.point, matrix)
            yield from self.risen_bound()
        if outcome.end is End.STOPPED:
            raise OutOfTimeError
        if outcome.point is None:
            outcome = self._any_point(matrix, outcome)
            if outcome.end is End.INFEASIBLE:
                return []
            if outcome.point is None:
                return None
            yield from self._polish(outcome.point, matrix, may_be_unbounded=True)
            if len(left_out):
                return halves(left_out[0], outcome.point[left_out[0]], lower, upper)
        return self._parts(outcome.point, matrix)

    def _parts(self, point: Vector, matrix: Matrix) -> list[Part] | None:
        """Where to split, so that the solver cannot give this point again."""
        lower, upper = matrix.lower, matrix.upper
        variable = self.relaxer.broken_guard(point, lower, upper)
        if variable is not None:
            return halves(variable, point[variable], lower, upper)
        strays = np.where(matrix.whole, abs(point - point.round()), 0.0)
        variable = int(strays.argmax())
        if not strays[variable]:
            # The solver has leant on its tolerance in some other row.
            variable = self.relaxer.broken_guard(point, lower, upper, -_TIGHT)
        return None if variable is None else halves(variable, point[variable], lower, upper)

    def _follow_hints(self, matrix: Matrix) -> Iterator[Found]:
        """Offer the best solution that agrees with a hint, and let the solver start from it."""
        while self._hints:
            hint, lower, upper = self._hints.pop(), matrix.lower.copy(), matrix.upper.copy()
            variables, values = np.array(list(hint), int), np.array(list(hint.values()), float)
            fits = self.whole[variables] & (lower[variables] <= values)
            fits &= values <= upper[variables]
            lower[variables[fits]] = upper[variables[fits]] = values[fits]
            if fits.any() and matrix.whole.any():
                hinted = self._relaxed(lower, upper)[0]
                point = self._runner.settle(hinted, NODES_TO_COMPLETE).point
                for found in [] if point is None else self._polish(point, hinted):
                    self._starts.append(np.array(self.best_point))
                    yield found

    def _slope(self, matrix: Matrix) -> float:
        """How fast the cost can fall for ever; minus infinity if the solver cannot tell."""
        ends = np.where(matrix.cost > 0, matrix.lower, matrix.upper)
        if np.isfinite(ends[matrix.cost != 0]).all():
            return 0.0
        return self._runner.settle(matrix.directions()).bound

    def _any_point(self, matrix: Matrix, first: Outcome) -> Outcome:
        """Without a cost nothing is unbounded, so `INFEASIBLE` means just that."""
        if not matrix.cost.any() or np.isfinite([matrix.lower, matrix.upper]).all():
            return first
        return self._runner.settle(replace(matrix, cost=np.zeros_like(matrix.cost)))

    def _polish(
        self, point: Vector, matrix: Matrix, may_be_unbounded: bool = False
    ) -> Iterator[Found]:
        """Offer the best solution with the point's integers, under all rows that they switch on."""
        if matrix.whole.any():
            matrix = self._relaxed(*self.fixed_at(point, matrix.lower, matrix.upper))[0]
            try:
                outcome = self._runner.settle(matrix)
            except OutOfTimeError:
                yield from self.offer(point)
                raise
            if outcome.point is None:
                outcome, may_be_unbounded = self._any_point(matrix, outcome), True
            if outcome.point is None:
                return
            point = outcome.point
        if may_be_unbounded and self.is_trusted:
            is_solution = self.program.appraise(self.program.solution(point.tolist())) is not None
            if is_solution and -inf < self._slope(matrix) < -_LEAST_SLOPE:
                raise UnboundedError
        yield from self.offer(point)


def loosen(lower: Vector, upper: Vector, least: Vector, most: Vector, whole: Vector) -> None:
    """Propagation can leave a range narrower than a solver's tolerance, or a bound beyond reach."""
    slack = np.where(whole, 0.0, 1e-3)
    lower[:] = np.where(abs(lower) < _LARGEST, np.maximum(lower - slack, least), least)
    upper[:] = np.where(abs(upper) < _LARGEST, np.minimum(upper + slack, most), most)


def _widest_row(program: Program) -> float:
    """The greatest ratio of two coefficients in a row. It refuses what a solver would misread."""
    rows = [[*map(abs, row.coefficients)] for row in program.sums if row.coefficients]
    smallest, largest = np.array([*map(min, rows)]), np.array([*map(max, rows)])
    limits = [limit for row in program.sums for limit in (row.low, row.high)]
    numbers = np.array([*program.lower, *program.upper, *program.cost.values(), *limits, *largest])
    for number in numbers[np.isfinite(numbers) & (abs(numbers) >= _LARGEST)]:
        raise UnsupportedError(
            f"{number:g} is too large for a linear solver: use a larger unit, or leave such a "
            "bound out"
        )
    for row in np.flatnonzero(smallest <= _SMALLEST * np.minimum(largest, 1.0)):
        raise UnsupportedError(
            f"a linear solver would lose the coefficient {smallest[row]:g} beside "
            f"{largest[row]:g}: change that variable's unit, or round the coefficient to 0"
        )
    return float((largest / smallest).max(initial=1.0))
