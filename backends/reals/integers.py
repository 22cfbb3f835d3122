"""Solves a model without real variables by a library that works in floating point.

Its solutions are checked exactly. Its bounds count only where the rows have modest numbers, and
less a margin for rounding.
"""

from __future__ import annotations

import math
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import replace
from operator import mul

import numpy as np

from unanim.backend import Found
from unanim.backends.reals.matrix import Matrix, unscaled
from unanim.backends.reals.mixed import NODES_TO_COMPLETE, Hints, MixedSearch
from unanim.backends.reals.program import LARGEST_INTEGER, Program
from unanim.backends.reals.runner import Runner
from unanim.backends.reals.sparse import Vector
from unanim.backends.reals.tasks import End, Outcome, Task
from unanim.backends.reals.tree import Exploration
from unanim.backends.reals.trust import has_modest_numbers, suits_presolve
from unanim.errors import UnsupportedError
from unanim.support.clock import Clock, OutOfTimeError

_LARGEST_COST = 2**20
"""Larger ones are scaled down."""
_MARGIN, _RELATIVE_MARGIN = 1e-3, 1e-9
_NARROWEST_FLOW = 2


class IntegerSearch(MixedSearch):
    doubt = "a coefficient, a variable or their product is too large for a proof in floating point"

    def __init__(
        self, program: Program, clock: Clock, runner: Runner, method: str, hints: Hints
    ) -> None:
        super().__init__(program, clock, runner, method, hints)
        hard = self.relaxer.hard
        reach = np.maximum(abs(hard.lower), abs(hard.upper))
        rows = unscaled(program.sums)[0] if self.relaxer.has_guards else hard.rows
        if rows.totals(abs(rows.weights) * reach[rows.columns]).max(initial=0) >= LARGEST_INTEGER:
            raise UnsupportedError("a solver in floating point holds sums only within ±2**53")
        self.is_trusted = True
        self._costs = list(map(int, program.cost.values()))
        self._step = math.gcd(*self._costs) or 1
        """Of which every cost is a multiple."""
        largest = max(map(abs, self._costs), default=0) // self._step
        self._scale = 1 / (self._step << (largest // _LARGEST_COST).bit_length())
        self._gap = max(0.99 * self._step - self._margin(abs(hard.cost) @ reach), 0) * self._scale

    @property
    def cutoff(self) -> float:
        return self.best if self._costs or self.best == math.inf else -math.inf

    def offer(self, point: Vector) -> Iterator[Found]:
        whole = point.round()
        if self.relaxer.holds_at(whole):
            values = whole.astype(np.int64).tolist()
            cost = sum(map(mul, self._costs, map(values.__getitem__, self.program.cost)))
            if cost < self.best:
                self.best, self.best_point = cost, values
                yield Found([values[: self.program.declared]])

    def explore(self, lower: Vector, upper: Vector) -> Exploration:
        if self.relaxer.has_guards and not self.narrow(lower, upper):
            return []
        if (lower == upper).all():
            yield from self.offer(lower)
            return []
        matrix, _ = self._relaxed(lower, upper)
        self.is_trusted &= has_modest_numbers(matrix)
        yield from self._follow_hints(matrix)
        if self.bound >= self.cutoff:
            return []
        is_flow, outcome = _flows(matrix), None
        if is_flow.any():
            outcome = yield from self._run(matrix, is_flow)
        if outcome is None:
            outcome = yield from self._run(matrix, np.zeros_like(is_flow))
        assert outcome is not None
        if self.bound >= self.cutoff or outcome.end is End.INFEASIBLE:
            return []
        if outcome.point is None or self._is_matched(outcome.point, matrix):
            return None
        return self._parts(outcome.point, matrix)

    def _run(self, matrix: Matrix, is_flow: Vector) -> Generator[Found, None, Outcome | None]:
        """With those variables real. None if that relaxation turns out to be too loose."""
        is_relaxed = is_flow.any()
        relaxed = replace(matrix, whole=matrix.whole & ~is_flow)
        if self.best < math.inf:
            self._starts.append(np.array(self.best_point, float))
        least = math.inf
        task = Task(relaxed, self._gap, None, self._starts, suits_presolve(matrix))
        with closing(self._runner.attempts(task)) as news:
            for outcome in news:
                self._raise_bound(outcome, relaxed)
                if outcome.point is not None:
                    least = min(least, float(matrix.cost @ outcome.point))
                    yield from self._complete(outcome.point, matrix, is_flow)
                yield from self._follow_hints(matrix)
                yield from self.risen_bound()
                if self.bound >= self.cutoff:
                    return outcome
                # Closing the relaxation's own gap would leave more than that of the true one.
                is_loose = self.best * self._scale - least > max(least - outcome.bound, self._gap)
                if is_relaxed and is_loose and outcome.point is not None:
                    return None
        if outcome.end is End.STOPPED:
            raise OutOfTimeError
        is_settled = outcome.end is End.INFEASIBLE or (
            outcome.point is not None and self._is_matched(outcome.point, matrix)
        )
        return outcome if is_settled or not is_relaxed else None

    def _complete(self, point: Vector, matrix: Matrix, is_flow: Vector) -> Iterator[Found]:
        """Offer the point or, if it has fractional flows, the best with its other values."""
        yield from self.offer(point)
        is_better = matrix.cost @ point < (self.best - self._step / 2) * self._scale
        if is_flow.any() and is_better:
            lower, upper = self.fixed_at(point, matrix.lower, matrix.upper)
            box = np.where(is_flow, matrix.lower, lower), np.where(is_flow, matrix.upper, upper)
            whole = self._runner.settle(self._relaxed(*box)[0], NODES_TO_COMPLETE).point
            yield from [] if whole is None else self.offer(whole)

    def _polish(
        self, point: Vector, matrix: Matrix, may_be_unbounded: bool = False
    ) -> Iterator[Found]:
        return self.offer(point)

    def _is_matched(self, point: Vector, matrix: Matrix) -> bool:
        """Whether a solution is as good as the point, as far as the solver can tell."""
        if self.best == math.inf:
            return False
        cost = matrix.cost @ point / self._scale
        return bool(self.best <= cost + self._margin(cost))

    def _margin(self, cost: float) -> float:
        return float(_MARGIN / self._scale + _RELATIVE_MARGIN * abs(cost))

    def _raise_bound(self, outcome: Outcome, matrix: Matrix) -> None:
        bound = outcome.bound
        if matrix.whole.any() and outcome.point is not None:
            # The solver drops what lies within the gap, and may then report the cost as its bound.
            bound = min(bound, matrix.cost @ outcome.point - self._gap)
        if math.isfinite(bound):
            bound /= self._scale
            steps = math.ceil((bound - self._margin(bound)) / self._step)
            self.bound = max(self.bound, steps * self._step)


def _flows(matrix: Matrix) -> Vector:
    """The wide variables that have only coefficients of ±1, as amounts made, stored or shipped do.

    Once the switches are set, they tend to come out whole by themselves. As reals they get the
    solver's cuts for flows, and it does not branch on them, which is often ten times faster.
    """
    is_flow: Vector = matrix.whole & (matrix.upper - matrix.lower >= _NARROWEST_FLOW)
    is_flow[matrix.rows.columns[abs(matrix.rows.weights) != 1]] = False
    return is_flow
