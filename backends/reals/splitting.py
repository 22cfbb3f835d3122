"""Solves non-linear programs by interval propagation and splitting.

A box is dropped only on a proof in outward-rounded arithmetic. Floating point merely proposes:
points, which the evaluator judges, and the multipliers of a linear relaxation, from which a bound
is then computed safely (Neumaier and Shcherbina, 2004).
"""

from __future__ import annotations

from math import inf
from time import monotonic
from typing import Any

import numpy as np

from unanim.backends.reals.descent import Descent
from unanim.backends.reals.highs import Highs
from unanim.backends.reals.matrix import Matrix, one_sided, stacked
from unanim.backends.reals.program import Program
from unanim.backends.reals.runner import outcomes
from unanim.backends.reals.sparse import Rows, Vector
from unanim.backends.reals.tasks import Task
from unanim.backends.reals.tree import Exploration, Part, Tree, halves
from unanim.errors import UnsupportedError
from unanim.flat import UNGUARDED
from unanim.native.reals.intervals import ROUNDING, down
from unanim.native.reals.relations import Box, Curve, Sum
from unanim.support.clock import Clock

_FINEST = 1e-11
# The price of breaking a row of the relaxation, which then always has a solution.
_PENALTY = 1e7
_NEGLIGIBLE = 1e-9
_FARTHEST = 1e15
_LONGEST_RELAXATION_SECONDS = 0.7
_SOLVER = Highs({"presolve": "off"})


class Splitting(Tree):
    method = "intervals"

    def __init__(self, program: Program, clock: Clock) -> None:
        super().__init__(program, clock)
        self._descent = Descent(program, clock)
        self._explored = 0
        self._next_descent = 0
        self._widths: Vector | None = None

    def explore(self, lower: Vector, upper: Vector) -> Exploration:
        if not self._explored:
            lower[:], upper[:] = self.program.widened(lower.tolist(), upper.tolist())
        self._explored += 1
        if not self.narrow(lower, upper):
            return []
        box = Box(lower.tolist(), upper.tolist(), self.program.whole)
        curves = [curve for curve in self.program.curves if box.holds(curve.guard)]
        point = self._relax(box, curves, lower, upper)
        if self.bound >= self.cutoff:
            return []
        values = point.tolist()
        errors = [abs(curve.residual(values)[0]) for curve in curves]
        parts = self._integer_parts(point, lower, upper)
        if self._explored > self._next_descent or (not parts and max(errors, default=0) < 1e-7):
            self._next_descent = self._explored + self._explored // 2
            before = self.best
            for found in self._descent.points(point, *self.fixed_at(point, lower, upper)):
                yield from self.offer(found)
            if self.best < before:
                if not self.narrow(lower, upper):
                    return []
                self._relax(
                    Box(lower.tolist(), upper.tolist(), self.program.whole), curves, lower, upper
                )
            parts = self._integer_parts(point, lower, upper)
        if self._widths is None:
            self._require_bounds(lower, upper)
            self._widths = upper - lower
        return parts or self._parts(curves, errors, point, lower, upper)

    def _require_bounds(self, lower: Vector, upper: Vector) -> None:
        """Splitting an endless range need never end."""
        for variable, name in self.program.curved.items():
            if self.bound < self.cutoff and upper[variable] - lower[variable] == inf:
                raise UnsupportedError(
                    f"{name!r} is in a non-linear term, and the constraints do not bound it: "
                    "give it both bounds"
                )

    def _relax(self, box: Box, curves: list[Curve], lower: Vector, upper: Vector) -> Vector:
        """Raise the bound by the linear relaxation, and give the point at which that is best."""
        lines = [
            Sum(curve.variables, weights, (low, high), UNGUARDED)
            for curve in curves
            for weights, low, high in curve.lines(box, self.best_point)
            if low <= high
        ]
        matrix = self.relaxer.within(lower, upper)[0].extended(*stacked(lines))
        sides, most, _ = one_sided(matrix.rows, _near(matrix.least, -inf), _near(matrix.most, inf))
        multipliers, point = self._proposal(matrix, sides, most)
        rows = sides.for_scipy(len(lower))
        if _safe_bound(matrix, np.zeros(len(lower)), rows, most, multipliers) > 0:
            self.bound = inf
        elif self.program.cost:
            for each in (multipliers, np.zeros(len(sides))):
                least = _safe_bound(matrix, matrix.cost, rows, most, each)
                self.bound = max(self.bound, down(least + down(self.program.offset)))
        return point

    def _proposal(self, matrix: Matrix, rows: Rows, most: Vector) -> tuple[Vector, Vector]:
        """Multipliers for the rows, and a point."""
        count, width = len(rows), len(matrix.cost)
        elastic = Matrix(
            rows + Rows(np.arange(count + 1), np.full(count, width), np.full(count, -1.0)),
            np.full(count, -inf),
            most,
            np.append(_near(matrix.lower, -inf), 0),
            np.append(_near(matrix.upper, inf), inf),
            np.zeros(width + 1, bool),
            np.append(matrix.cost, _PENALTY),
        )
        deadline = min(self.clock.deadline, monotonic() + _LONGEST_RELAXATION_SECONDS)
        (found,) = outcomes(_SOLVER, Task(elastic), deadline, False)
        if found.point is None or found.duals is None:
            return np.zeros(count), _middle(matrix.lower, matrix.upper)
        point = found.point[:-1].clip(matrix.lower, matrix.upper)
        return np.maximum(-found.duals[:count], 0), point

    def _integer_parts(self, point: Vector, lower: Vector, upper: Vector) -> list[Part]:
        strays = np.where(self.whole & (lower < upper), abs(point - point.round()), 0.0)
        variable: int | None = int(strays.argmax())
        if strays[variable] < 1e-6:
            variable = self.relaxer.broken_guard(point, lower, upper)
        for curve in self.program.curves:
            if (
                variable is None
                and curve.guard != UNGUARDED
                and lower[curve.guard] < upper[curve.guard]
            ):
                variable = curve.guard
        return [] if variable is None else halves(variable, point[variable], lower, upper)

    def _parts(
        self, curves: list[Curve], errors: list[float], point: Vector, lower: Vector, upper: Vector
    ) -> list[Part] | None:
        """Split the widest operand of the function that the relaxation has most wrong."""
        assert self._widths is not None
        reach = np.maximum(1.0, np.minimum(abs(lower), abs(upper)))
        can_split = (upper - lower > _FINEST * reach) & (reach < _FARTHEST)
        shares = np.minimum(upper - lower, _FARTHEST) / np.clip(self._widths, _FINEST, _FARTHEST)
        choices = [
            (
                shares[variable] * (min(error, _FARTHEST) if error > _NEGLIGIBLE else _NEGLIGIBLE),
                variable,
            )
            for curve, error in zip(curves, errors, strict=True)
            for variable in curve.variables[1:]
            if can_split[variable]
        ]
        choices = choices or [
            (0.0, each) for each in np.flatnonzero(self.whole & (lower < upper)).tolist()
        ]
        if not choices:
            return None
        variable = max(choices)[1]
        cut = float(_middle(lower, upper)[variable])
        if self.whole[variable]:
            return halves(variable, cut, lower, upper)
        parts = [(variable, cut, upper[variable]), (variable, lower[variable], cut)]
        return parts if point[variable] <= cut else parts[::-1]


def _near(limits: Vector, otherwise: float) -> Vector:
    return np.where(abs(limits) < _FARTHEST, limits, otherwise)


def _middle(lower: Vector, upper: Vector) -> Vector:
    """In a range without an end, a point that leaves the other end twice as far from 0."""
    low, high = lower.clip(-_FARTHEST, _FARTHEST), upper.clip(-_FARTHEST, _FARTHEST)
    above, below = np.maximum(2 * low, low + 1), np.minimum(2 * high, high - 1)
    inner = np.where(
        low > -_FARTHEST, np.maximum(above, 0), np.where(high < _FARTHEST, np.minimum(below, 0), 0)
    )
    middle: Vector = np.where((low > -_FARTHEST) & (high < _FARTHEST), (low + high) / 2, inner)
    return middle.clip(lower, upper)


def _safe_bound(
    matrix: Matrix, cost: Vector, rows: Any, most: Vector, multipliers: Vector
) -> float:
    """A value that `cost @ x` cannot fall below in the box where `rows @ x <= most`."""
    # Each sum of n products is out by less than n roundings of the sum of their sizes.
    rounding = ROUNDING * (np.count_nonzero(multipliers) + 4)
    slopes = cost + rows.T @ multipliers
    errors = rounding * (abs(cost) + abs(rows).T @ multipliers)
    used = errors > 0
    with np.errstate(invalid="ignore", over="ignore"):
        corners = [
            (slopes + sign * errors)[used] * end[used]
            for sign in (-1, 1)
            for end in (matrix.lower, matrix.upper)
        ]
        terms = np.concatenate([np.min(corners, axis=0), -multipliers * most])
        least = terms.sum() - ROUNDING * (len(terms) + 4) * abs(terms).sum()
    return float(least) if np.isfinite(least) else -inf
