"""Proposes weights under which some rows add up to a contradiction. Nothing here is exact."""

from __future__ import annotations

from collections.abc import Callable
from itertools import chain
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from unanim.explaining.shortages.rows import Relaxation

Vector: TypeAlias = np.ndarray[Any, Any]

MOST_STEPS = 2000
STEPS_BETWEEN_LOOKS = 20
NEGLIGIBLE = 1e-6
"""A violation that rounding may have caused."""
SETTLED = 0.5
"""The weights have settled once they prove this share of the violation that they measure."""


class Matrix:
    """The rows of a relaxation, in floats."""

    def __init__(self, relaxation: Relaxation) -> None:
        rows = relaxation.rows
        starts = np.cumsum([0, *(len(row.terms) for row in rows)])
        columns = np.fromiter(chain.from_iterable(row.terms for row in rows), np.int64)
        entries = np.fromiter(chain.from_iterable(row.terms.values() for row in rows), float)
        self.rows = sparse.csr_array((entries, columns, starts), (len(rows), len(relaxation.lower)))
        self.bounds = np.array([row.bound for row in rows], float)
        self.lower = np.array([limit.value for limit in relaxation.lower], float)
        self.upper = np.array([limit.value for limit in relaxation.upper], float)
        self.norms: Vector = np.maximum(abs(self.rows).sum(axis=1), 1.0)

    def least_squares(self, checkpoint: Callable[[], None]) -> Vector | None:
        """Each row's violation, over its norm, where the sum of their squares is least.

        If the rows cannot all hold, those are a Farkas certificate (Han 1980); if they can, None.
        The method is projected gradient descent with momentum (Beck and Teboulle 2009), whose
        steps cost one pass over the rows each, so that the size of a model is no obstacle.
        """
        rows, columns = self.rows, self.rows.T.tocsr()
        strides = 1 / np.maximum(abs(columns).sum(axis=1), 1.0)
        point = ahead = np.clip(0.0, self.lower, self.upper)
        for step in range(1, MOST_STEPS + 1):
            violations = np.maximum(rows @ ahead - self.bounds, 0.0)
            weights: Vector = violations / self.norms
            slopes = columns @ weights
            if step % STEPS_BETWEEN_LOOKS == 0:
                checkpoint()
                if violations.max() < NEGLIGIBLE:
                    return None
                least = (slopes * np.where(slopes > 0, self.lower, self.upper)).sum()
                if least - (weights * self.bounds).sum() > SETTLED * (weights * violations).sum():
                    break
            moved = np.clip(ahead - strides * slopes, self.lower, self.upper)
            point, ahead = moved, moved + (step - 1) / (step + 2) * (moved - point)
        return weights

    def elastic(self, chosen: Vector, prices: Vector, seconds: float) -> Vector | None:
        """The dual values of the cheapest way to violate the chosen rows, unless that is free.

        An infinite price makes a row hard. The result is a vertex, so its weights are simple.
        """
        from scipy.optimize import linprog

        rows = self.rows[chosen]
        used = np.unique(rows.indices)
        soft = np.flatnonzero(np.isfinite(prices))
        slacks = -sparse.eye_array(len(chosen), format="csc")[:, soft]
        lower = np.concatenate([self.lower[used], np.zeros(len(soft))])
        upper = np.concatenate([self.upper[used], np.full(len(soft), np.inf)])
        found = linprog(
            np.concatenate([np.zeros(len(used)), prices[soft]]),
            sparse.hstack([rows[:, used], slacks]),
            self.bounds[chosen],
            bounds=np.column_stack([lower, upper]),
            method="highs-ds",
            options={"time_limit": seconds},
        )
        if found.status != 0 or found.fun <= NEGLIGIBLE * prices[soft].min():
            return None
        duals: Vector = np.maximum(-found.ineqlin.marginals, 0.0)
        return duals
