"""Moves a point to a nearby solution, and downhill from there. Nothing here proves anything."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy import optimize, sparse
from scipy.sparse.linalg import lsqr
from threadpoolctl import ThreadpoolController

from unanim.backends.reals.matrix import Matrix
from unanim.backends.reals.program import Program
from unanim.backends.reals.sparse import Vector
from unanim.native.reals.relations import Box, Curve
from unanim.support.clock import Clock
from unanim.support.process_state import SharedSetting

_NEWTON_STEPS = 30
_DESCENT_STEPS = 250
# Each step of the descent is cubic in the number of variables.
_MOST_DENSE = 300
_PRECISION = 1e-13
# Within the evaluator's tolerance lie points that are better than the true optimum.
_ACCEPTED = 1e-10
# On a busy machine, threads make these small dense steps a hundred times slower.
_one_blas_thread = SharedSetting(partial(ThreadpoolController().limit, limits=1, user_api="blas"))


class Descent:
    def __init__(self, program: Program, clock: Clock) -> None:
        self._program = program
        self._clock = clock

    def points(self, start: Vector, lower: Vector, upper: Vector) -> Iterator[Vector]:
        """Solutions near the start, with the integers that these bounds fix."""
        program = self._program
        # The box only chose the start; a solution beyond it is as welcome.
        lower = np.where(program.whole, lower, program.lower)
        upper = np.where(program.whole, upper, program.upper)
        box = program.narrowed(*program.widened(lower.tolist(), upper.tolist()))
        if box is None:
            return
        curves = [curve for curve in program.curves if box.holds(curve.guard)]
        system = _System(program.relaxer.within(lower, upper)[0], curves, box, self._clock)
        start = start.clip(box.lower, box.upper)
        repaired = system.repaired(start)
        if repaired is not None:
            yield repaired
        if (program.cost or repaired is None) and 0 < system.size <= _MOST_DENSE:
            lowered = system.repaired(system.descended(start if repaired is None else repaired))
            if lowered is not None:
                yield lowered


class _System:
    def __init__(self, matrix: Matrix, curves: list[Curve], box: Box, clock: Clock) -> None:
        self._matrix = matrix
        self._rows = matrix.rows.for_scipy(len(matrix.cost))
        self._curves = curves
        self._clock = clock
        self._lower = np.maximum(matrix.lower, box.lower)
        self._upper = np.minimum(matrix.upper, box.upper)
        self._free = matrix.lower < matrix.upper
        self.size = int(self._free.sum())
        self._places = (
            np.array([row for row, curve in enumerate(curves) for _ in curve.variables], int),
            np.array([variable for curve in curves for variable in curve.variables], int),
        )

    def _curved(self, point: Vector) -> tuple[Vector, Vector]:
        """The functions' residuals, and their slopes in the order of `_places`."""
        self._clock.check()
        values = np.nan_to_num(point).clip(self._lower, self._upper).tolist()
        found = [curve.residual(values) for curve in self._curves]
        slopes = np.array([slope for _, each in found for slope in each], float)
        return np.array([each for each, _ in found]), slopes

    def _dense_slopes(self, point: Vector) -> Vector:
        slopes = np.zeros((len(self._curves), len(point)))
        np.add.at(slopes, self._places, self._curved(point)[1])
        return slopes[:, self._free]

    @_one_blas_thread
    @np.errstate(all="ignore")
    def repaired(self, point: Vector) -> Vector | None:
        """Newton's method with least steps. A row or bound that was once broken is held tight."""
        matrix = self._matrix
        point = point.clip(self._lower, self._upper)
        free, targets = (
            self._free.copy(),
            np.where(matrix.least == matrix.most, matrix.most, np.nan),
        )
        for steps_left in range(_NEWTON_STEPS, -1, -1):
            residuals, entries = self._curved(point)
            slopes = sparse.csr_array((entries, self._places), (len(residuals), len(point)))
            sums = self._rows @ point
            allowed = sums.clip(matrix.least, matrix.most)
            sizes = np.concatenate([abs(slopes) @ abs(point), abs(self._rows) @ abs(point)])
            error = (abs(np.concatenate([residuals, sums - allowed])) / (1 + sizes)).max(initial=0)
            if not np.isfinite(error) or error <= _PRECISION or not steps_left or not free.any():
                break
            targets = np.where(sums != allowed, allowed, targets)
            tight = np.flatnonzero(np.isfinite(targets))
            rows = sparse.vstack([slopes, self._rows[tight]], format="csr")[:, free]
            gaps = np.concatenate([-residuals, (targets - sums)[tight]])
            moved = point.copy()
            moved[free] += _least_step(rows, gaps)
            before, point = point, moved.clip(self._lower, self._upper)
            if (point == moved).all() and np.allclose(point, before, rtol=1e-15, atol=1e-17):
                break
            free &= point == moved
        return point if error <= _ACCEPTED else None

    @_one_blas_thread
    @np.errstate(all="ignore")
    def descended(self, start: Vector) -> Vector:
        matrix, free = self._matrix, self._free

        def whole(values: Vector) -> Vector:
            point = start.copy()
            point[free] = values
            return point

        rows, fixed = self._rows[:, free], self._rows @ np.where(free, 0.0, start)
        used = np.diff(rows.indptr) > 0
        dense, least, most = (
            rows[used].toarray(),
            (matrix.least - fixed)[used],
            (matrix.most - fixed)[used],
        )
        ranged = least < most
        # SciPy's `LinearConstraint` would swap the warning filters, which all threads share.
        constraints: list[Any] = [
            _linear(kind, sign * dense[some], sign * side[some])
            for kind, sign, side, some in (
                ("eq", 1, least, least == most),
                ("ineq", 1, least, ranged & np.isfinite(least)),
                ("ineq", -1, most, ranged & np.isfinite(most)),
            )
            if some.any()
        ]
        if self._curves:
            constraints.append(
                {
                    "type": "eq",
                    "fun": lambda values: self._curved(whole(values))[0],
                    "jac": lambda values: self._dense_slopes(whole(values)),
                }
            )
        cost = matrix.cost[free]
        found = optimize.minimize(
            lambda values: cost @ values,
            start[free],
            jac=lambda values: cost,
            method="SLSQP",
            bounds=optimize.Bounds(self._lower[free], self._upper[free]),
            constraints=constraints,
            options={"maxiter": _DESCENT_STEPS, "ftol": 1e-14},
        )
        return whole(found.x)


def _linear(kind: str, rows: Vector, sides: Vector) -> dict[str, Any]:
    return {"type": kind, "fun": lambda values: rows @ values - sides, "jac": lambda _: rows}


def _least_step(rows: Any, gaps: Vector) -> Any:
    if max(rows.shape) <= _MOST_DENSE:
        return np.linalg.lstsq(rows.toarray(), gaps)[0]
    return lsqr(rows, gaps, atol=1e-12, btol=1e-12, conlim=0, iter_lim=300)[0]
