"""NumPy's own functions, applied to arrays of expressions."""

from __future__ import annotations

import math
from collections.abc import Callable
from itertools import accumulate
from typing import Any

import numpy as np

from unanim.catalogue.logic import if_then_else
from unanim.errors import ModelError
from unanim.expressions.arguments import integers
from unanim.expressions.arrays.alignment import goes_by_position
from unanim.expressions.arrays.building import array, joined
from unanim.expressions.arrays.core import Array
from unanim.expressions.arrays.labelling import Axes
from unanim.expressions.nodes import Constant
from unanim.support.sizes import check_shape

# These only move, repeat or drop the cells of their first argument.
_REARRANGING = {
    np.broadcast_to, np.delete, np.expand_dims, np.flip, np.fliplr, np.flipud,
    np.lib.stride_tricks.sliding_window_view, np.moveaxis, np.ravel, np.repeat, np.reshape, np.roll,
    np.rot90, np.squeeze, np.take, np.tile,
}  # fmt: skip
_JOINING = {np.column_stack, np.concatenate, np.hstack, np.stack, np.vstack}


def _product(cells: Array, axis: Axes = None) -> Any:
    return cells.reduce(lambda line: math.prod(line, start=Constant(1)), axis)


def _running_sums(cells: Array, axis: int | str | None = None) -> Array:
    along = 0 if axis is None else cells.dimension(axis)
    lines = cells.ravel() if axis is None and cells.ndim != 1 else cells.swapaxes(along, -1)
    rows = lines.reshape(math.prod(lines.shape[:-1]), lines.shape[-1])
    totals = array([list(accumulate(row, initial=0))[1:] for row in rows]).reshape(lines.shape)
    return totals.with_axes(lines.axes).swapaxes(along, -1)


def _differences(cells: Array, axis: int | str = -1) -> Array:
    """Each difference stands under the later label."""
    along = cells.dimension(axis)
    lines = cells.swapaxes(along, 0)
    later: Array = lines.iloc[1:]
    return (later - lines.unlabelled()[:-1].with_axes(later.axes)).swapaxes(along, 0)


_COMPUTING: dict[object, Callable[..., Any]] = {
    np.all: Array.all,
    np.any: Array.any,
    np.cumsum: _running_sums,
    np.diag: lambda cells, k=0: cells.diagonal(k),
    np.diagonal: Array.diagonal,
    np.diff: lambda cells, *, axis=-1: _differences(cells, axis),
    np.dot: Array.dot,
    np.max: Array.max,
    np.mean: Array.mean,
    np.min: Array.min,
    np.ndim: lambda cells: cells.ndim,
    np.prod: _product,
    np.ptp: Array.spread,
    np.shape: lambda cells: cells.shape,
    np.size: lambda cells: cells.size,
    np.sum: Array.sum,
    np.swapaxes: Array.swapaxes,
    np.trace: lambda cells, offset=0: cells.diagonal(offset).sum(-1),
    np.transpose: lambda cells, axes=None: cells.transpose(axes),
    np.var: Array.var,
    np.where: if_then_else,
}


def apply(function: Callable[..., Any], arguments: tuple[Any, ...], options: dict[str, Any]) -> Any:
    first, *rest = arguments
    if function in _REARRANGING:
        cells = array(first)
        if function in (np.repeat, np.tile):
            _check_copies(cells, function is np.tile, *rest, **options)
        moved = cells.rearranged(lambda positions: function(positions, *rest, **options))
        return moved if moved.ndim else moved[()]
    if function in _JOINING:
        parts = [array(part) for part in first]
        check_shape((sum(part.size for part in parts),))
        end_to_end = function in (np.concatenate, np.hstack) and parts[0].ndim == 1
        if not end_to_end and not all(goes_by_position(part.axes) for part in parts):
            raise ModelError(
                f"np.{function.__name__} would pair labelled cells by position: stack them with "
                "`cp.array([a, b])`, or drop the labels with `.unlabelled()`"
            )
        return _joined(parts, lambda at: function(at, *rest, **options))
    if function in _COMPUTING:
        return _COMPUTING[function](array(first), *rest, **options)
    raise ModelError(
        f"np.{function.__name__} does not work on expressions: use unanim's own functions, "
        "or apply it to the values in `result[array]`"
    )


def _check_copies(
    cells: Array, is_tiled: bool, repeats: Any = 1, axis: Any = None, reps: Any = None
) -> None:
    """NumPy would write them all out before they could be counted."""
    counts = integers([repeats if reps is None else reps])
    copies = math.prod(counts) if is_tiled else sum(counts) // max(len(counts), 1)
    check_shape((cells.size, copies))


def _joined(parts: list[Array], join: Callable[[list[Any]], Any]) -> Array:
    starts = accumulate((part.size for part in parts), initial=0)
    numberings = [
        start + np.arange(part.size).reshape(part.shape)
        for start, part in zip(starts, parts, strict=False)
    ]
    return joined(parts).rearranged(lambda positions: positions[join(numberings)])
