"""Checks the bounds of new real variables, and enters them in a model's table."""

from __future__ import annotations

import math
from typing import Any, cast

import numpy as np

from unanim.errors import ModelError
from unanim.expressions.arguments import is_many
from unanim.expressions.arrays import Array, array, broadcast
from unanim.expressions.arrays.infinities import ENDLESS, finite, restored
from unanim.expressions.arrays.real_cells import Reals
from unanim.expressions.nodes import as_number, constant_value
from unanim.expressions.variables import RealVar, VariableTable
from unanim.modelling.declaration import check_bounds_size, checked_name, declare


def declare_reals(
    table: VariableTable, lower: object, upper: object, shape: Any, name: str | None
) -> Array:
    """A `shape` of None is that of the bounds."""
    check_bounds_size(table, lower)
    check_bounds_size(table, upper)
    lows, highs = broadcast(finite(lower, -ENDLESS), finite(upper, ENDLESS))
    if shape is None and not lows.ndim:
        raise ModelError("give a shape, as in `m.real_vars(0, 1, 5)`, or use `m.real_var`")
    pairs = list(map(_bounds, lows.flat, highs.flat))
    # Integer variables are laid out on the shape and its labels, each fixed at its pair's number.
    numbers: Any = np.arange(lows.size).reshape(lows.shape) if lows.ndim else 0
    if lows.axes is not None:
        numbers = array(numbers).with_axes(lows.axes)
    start = len(table.lower)
    cells = declare(table, numbers, numbers, None, shape, name)
    ids = list(range(start, start + cells.size))
    table.reals.update((id, pairs[table.lower[id]]) for id in ids)
    for id in ids:
        table.lower[id] = table.upper[id] = 0
    variables = Reals(table.variables(ids), False)
    return Array(variables, np.arange(cells.size).reshape(cells.shape), cells.axes)


def declare_real(table: VariableTable, lower: object, upper: object, name: str | None) -> RealVar:
    if is_many(lower) or is_many(upper):
        raise ModelError("one variable takes one pair of bounds: use `m.real_vars`")
    bounds = _bounds(as_number(finite(lower, -ENDLESS)), as_number(finite(upper, ENDLESS)))
    id = table.declare([0], [0], checked_name(name), (), False)
    table.reals[id] = bounds
    return cast(RealVar, table.variable(id))


def _bounds(lower: Any, upper: Any) -> tuple[float, float]:
    given = constant_value(lower), constant_value(upper)
    if None in given:
        raise ModelError("bounds are constants: add a constraint to bound by an expression")
    low, high = map(restored, given)
    if low > high or low == math.inf or high == -math.inf:
        raise ModelError(f"no number lies between the lower bound {low} and the upper {high}")
    return low, high
