"""NumPy's own functions, applied to arrays of expressions."""

from __future__ import annotations

import math
from collections.abc import Callable
from itertools import accumulate
from typing import Any

import numpy as np

from unanim.catalogue.logic import if_then_else
from unanim.errors import ModelError
from unanim.expressions.arrays.core import Array, Axes, array
from unanim.expressions.nodes import Constant

# These only move, repeat or drop the cells of their first argument.
_REARRANGING = {
    np.broadcast_to, np.delete, np.diagonal, np.expand_dims, np.flip, np.fliplr, np.flipud,
    np.lib.stride_tricks.sliding_window_view, np.moveaxis, np.ravel, np.repeat, np.reshape, np.roll,
    np.rot90, np.squeeze, np.swapaxes, np.take, np.tile, np.transpose,
}  # fmt: skip
_JOINING = {np.column_stack, np.concatenate, np.hstack, np.stack, np.vstack}


def _product(cells: Array, axis: Axes = None) -> Any:
    return cells.reduce(lambda line: math.prod(line, start=Constant(1)), axis)


def _running_sums(cells: Array, axis: int | None = None) -> Array:
    lines = cells.ravel() if axis is None else cells.swapaxes(axis, -1)
    rows = lines.reshape(math.prod(lines.shape[:-1]), lines.shape[-1])
    totals = array([list(accumulate(row, initial=0))[1:] for row in rows]).reshape(lines.shape)
    return totals if axis is None else totals.swapaxes(axis, -1)


def _differences(cells: Array, axis: int = -1) -> Array:
    lines = cells.swapaxes(axis, 0)
    return (lines[1:] - lines[:-1]).swapaxes(axis, 0)


_COMPUTING: dict[object, Callable[..., Any]] = {
    np.all: Array.all,
    np.any: Array.any,
    np.cumsum: _running_sums,
    np.diag: lambda cells, k=0: cells.diagonal(k),
    np.diff: lambda cells, *, axis=-1: _differences(cells, axis),
    np.dot: Array.dot,
    np.max: Array.max,
    np.min: Array.min,
    np.ndim: lambda cells: cells.ndim,
    np.prod: _product,
    np.shape: lambda cells: cells.shape,
    np.size: lambda cells: cells.size,
    np.sum: Array.sum,
    np.trace: lambda cells, offset=0: cells.diagonal(offset).sum(-1),
    np.where: if_then_else,
}


def apply(function: Callable[..., Any], arguments: tuple[Any, ...], options: dict[str, Any]) -> Any:
    first, *rest = arguments
    if function in _REARRANGING:
        moved = array(first).rearranged(lambda positions: function(positions, *rest, **options))
        return moved if moved.ndim else moved[()]
    if function in _JOINING:
        return _joined([array(part) for part in first], lambda at: function(at, *rest, **options))
    if function in _COMPUTING:
        return _COMPUTING[function](array(first), *rest, **options)
    raise ModelError(
        f"np.{function.__name__} does not work on expressions: use unanim's own functions, "
        "or apply it to the values in `result[array]`"
    )


def _joined(parts: list[Array], join: Callable[[list[Any]], Any]) -> Array:
    starts = accumulate((part.size for part in parts), initial=0)
    numberings = [
        start + np.arange(part.size).reshape(part.shape)
        for start, part in zip(starts, parts, strict=False)
    ]
    cells = array([cell for part in parts for cell in part.flat])
    return cells.rearranged(lambda positions: positions[join(numberings)])
