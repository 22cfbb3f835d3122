"""Cells of arrays that keep float weights in NumPy, so that a weighted sum becomes one node."""

from __future__ import annotations

from typing import Any

import numpy as np

from unanim.expressions.arrays.cells import Cells, Constants, Scalars, Variables
from unanim.expressions.base import Expr
from unanim.expressions.nodes import LINEAR, RealExpr, as_number

_EXACT_FLOATS = 2**53

Numbers = np.ndarray[Any, Any]


class Floats(Cells):
    """Finite constants, of which some are not whole."""

    def __init__(self, values: Numbers) -> None:
        self.values = values

    def expressions(self, positions: Numbers) -> list[Expr]:
        return list(map(as_number, self.values[positions].tolist()))


class Reals(Scalars):
    """Real variables."""


class Weighted(Cells):
    """Each cell is a constant times the variable at a position of other cells."""

    def __init__(self, weights: Numbers, variables: Cells, positions: Numbers) -> None:
        self._weights = weights
        self._variables = variables
        self._positions = positions

    def expressions(self, positions: Numbers) -> list[Expr]:
        variables = self._variables.expressions(self._positions[positions])
        weights = self._weights[positions].tolist()
        return [weight * variable for weight, variable in zip(weights, variables, strict=True)]

    def total(self, positions: Numbers) -> Expr:
        kept = positions[self._weights[positions] != 0]
        variables = self._variables.expressions(self._positions[kept])
        return RealExpr(LINEAR, variables, self._weights[kept].tolist(), 0)


def fractional_cells(numbers: Numbers) -> Cells:
    """For constants that are not all whole."""
    flat = numbers.ravel()
    if flat.dtype == object and all(
        type(each) is float or (type(each) is int and abs(each) < _EXACT_FLOATS) for each in flat
    ):
        flat = flat.astype(float)
    if flat.dtype == float and np.isfinite(flat).all():
        return Floats(flat.copy())
    return Scalars(list(map(as_number, flat)), False)


def weighted(first: Cells, at_first: Numbers, second: Cells, at_second: Numbers) -> Cells | None:
    """The products of these cells, if one side has constants and the other variables."""
    if isinstance(second, (Floats, Constants)):
        first, at_first, second, at_second = second, at_second, first, at_first
    if (isinstance(first, Floats) and isinstance(second, (Variables, Reals))) or (
        isinstance(first, Constants) and isinstance(second, Reals)
    ):
        return Weighted(first.values[at_first.ravel()], second, at_second.ravel())
    return None
