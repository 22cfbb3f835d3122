"""Solves linear programs, with or without integers, by a library.

Most take one call. A solver keeps integers only nearly whole, and a row with no bound on its sum
cannot be switched off by a weight; where either shows in the solution, this branches itself.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from math import inf

import numpy as np

from unanim.backend import Found
from unanim.backends.reals.matrix import Matrix, Vector
from unanim.backends.reals.outcomes import End, Outcome
from unanim.backends.reals.program import Program
from unanim.backends.reals.solvers import Runner
from unanim.backends.reals.tree import Exploration, Tree, UnboundedError, halves
from unanim.errors import UnsupportedError
from unanim.support.clock import Clock, OutOfTimeError

# HiGHS drops a smaller coefficient in silence, and takes a larger number for infinity.
_SMALLEST, _LARGEST = 1e-9, 1e15
_WIDEST_TRUSTED_RANGE = 1e9
_LEAST_SLOPE = 1e-6
_TIGHT = 1e-5
# HiGHS stops at an absolute gap of 1e-6, which has to be well within ours.
_LEAST_SCALE = 16.0


class MixedSearch(Tree):
    def __init__(self, program: Program, clock: Clock, runner: Runner, method: str) -> None:
        super().__init__(program, clock)
        self._runner = runner
        self.method = method
        costs = [abs(weight) for weight in program.cost.values()] or [1.0]
        # Solvers ignore costs below an absolute tolerance.
        self._scale = max(_LEAST_SCALE, min(1 / min(costs), 1e6 / max(costs)))
        rows = [[abs(weight) for weight in row.coefficients] for row in program.sums]
        _check_range(program, rows)
        self.is_trusted = all(
            max(row) <= _WIDEST_TRUSTED_RANGE * min(row) for row in [costs, *rows] if row
        )

    def _relaxed(self, lower: Vector, upper: Vector) -> tuple[Matrix, Vector]:
        matrix, left_out = self.relaxer.within(lower, upper)
        whole = matrix.whole & (lower < upper)
        return replace(matrix, whole=whole, cost=matrix.cost * self._scale), left_out

    def explore(self, lower: Vector, upper: Vector) -> Exploration:
        matrix, left_out = self._relaxed(lower.copy(), upper.copy())
        if len(left_out):
            if not self.narrow(lower, upper):
                return []
            _loosen(lower, upper, matrix)
            matrix, left_out = self._relaxed(lower, upper)
        # SCIP may call a mixed program optimal that is unbounded, so that is ruled out first.
        is_endless = matrix.whole.any() and self._slope(matrix) < -_LEAST_SLOPE
        for outcome in [Outcome(End.UNCLEAR)] if is_endless else self._runner.attempts(matrix):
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
        point = outcome.point
        assert point is not None
        variable = self.relaxer.broken_guard(point, lower, upper)
        if variable is not None:
            return halves(variable, point[variable], lower, upper)
        strays = np.where(matrix.whole, abs(point - point.round()), 0.0)
        variable = int(strays.argmax())
        if not strays[variable]:
            # The solver has leant on its tolerance in some other row.
            variable = self.relaxer.broken_guard(point, lower, upper, -_TIGHT)
        return None if variable is None else halves(variable, point[variable], lower, upper)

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


def _loosen(lower: Vector, upper: Vector, before: Matrix) -> None:
    """Propagation can leave a range narrower than a solver's tolerance, or a bound beyond reach."""
    slack = np.where(before.whole, 0.0, 1e-3)
    lower[:] = np.where(
        abs(lower) < _LARGEST, np.maximum(lower - slack, before.lower), before.lower
    )
    upper[:] = np.where(
        abs(upper) < _LARGEST, np.minimum(upper + slack, before.upper), before.upper
    )


def _check_range(program: Program, rows: list[list[float]]) -> None:
    limits = [limit for row in program.sums for limit in (row.low, row.high)]
    numbers = [
        *program.lower,
        *program.upper,
        *program.cost.values(),
        *limits,
        *map(max, filter(None, rows)),
    ]
    for number in numbers:
        if _LARGEST <= abs(number) < inf:
            raise UnsupportedError(
                f"{number:g} is too large for a linear solver: use a larger unit, or leave such a "
                "bound out"
            )
    for row in filter(None, rows):
        if min(row) <= _SMALLEST * min(max(row), 1.0):
            raise UnsupportedError(
                f"a linear solver would lose the coefficient {min(row):g} beside {max(row):g}: "
                "change that variable's unit, or round the coefficient to 0"
            )
