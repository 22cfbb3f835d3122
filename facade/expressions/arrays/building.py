"""Makes arrays from lists, NumPy arrays and labelled data, and brings them to one shape."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from unanim.errors import ModelError
from unanim.expressions.arrays.alignment import Operand, align, fitted, goes_by_position
from unanim.expressions.arrays.axes import Axis, Integers, cell_labels, written
from unanim.expressions.arrays.cells import Constants, Variables, reach_of
from unanim.expressions.arrays.core import Array, object_array, scalars, whole
from unanim.expressions.arrays.frames import is_data, read_data, shape_axes, title
from unanim.expressions.arrays.real_cells import fractional_cells
from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.nodes import as_number
from unanim.expressions.numbers import (
    LIMIT,
    check_range,
    has_fractions,
    integer_array,
    is_collection,
)
from unanim.expressions.variables import table_of
from unanim.support.sizes import check_axes, check_shape, check_size, deeper

_NEVER_LABELLED = frozenset({int, list, np.ndarray, type(None)})


def array(values: object, labels: object = None) -> Array:
    """An array from expressions and constants, in nested lists, arrays, dicts or pandas objects.

    `labels` is a labelled shape; for values that have labels, it may be just the axes' names.
    """
    if labels is not None:
        return _labelled(values, labels)
    if isinstance(values, Array):
        return values
    if type(values) is int:
        check_range(values, values)
        return Array(Constants(np.array([values]), False), np.zeros((), np.int64))
    if type(values) is range and abs(values.start) + abs(values.stop) + abs(values.step) <= LIMIT:
        check_size(values)
        values = np.fromiter(values, np.int64, len(values))
    if isinstance(values, np.ndarray) and values.dtype != object:
        check_shape(values.shape)
        return _of_numbers(values if type(values) is np.ndarray else _ordinary(values))
    if is_data(values):
        return _of_data(values)
    if isinstance(values, Iterator):
        values = list(values)
    if isinstance(values, (list, tuple)) and _holds_labels(values):
        return _stacked(values)
    if isinstance(values, (set, frozenset)):
        raise ModelError("a set has no order: write `sorted(values)` or a list")
    leaves: list[Any] = []
    shape = _flattened(values, leaves)
    check_axes(shape)
    types = set(map(type, leaves))
    if types == {int}:
        check_range(min(leaves), max(leaves))
        return whole(Constants(np.array(leaves, np.int64), False), shape)
    if any(issubclass(kind, Expr) for kind in types):
        return _of_expressions([as_number(leaf) for leaf in leaves], shape)
    boolean = types and types <= {bool, np.bool_}
    return _of_numbers((np.array(leaves, bool) if boolean else object_array(leaves)).reshape(shape))


def _ordinary(numbers: np.ndarray[Any, Any]) -> np.ndarray[Any, Any]:
    if np.ma.is_masked(numbers):
        raise ModelError("a masked cell has no value: give it one with `.filled(...)`")
    return np.asarray(numbers)


def _of_numbers(numbers: np.ndarray[Any, Any]) -> Array:
    if numbers.dtype == np.int64:
        reach_of(flat := numbers.flatten())
        return whole(Constants(flat, False), numbers.shape)
    if has_fractions(numbers):
        return whole(fractional_cells(numbers), numbers.shape)
    return whole(Constants(integer_array(numbers).ravel(), numbers.dtype == bool), numbers.shape)


def has_labels(values: object) -> bool:
    if isinstance(values, Array):
        return values._axes is not None
    return type(values) not in _NEVER_LABELLED and is_data(values)


def joined(parts: list[Array]) -> Array:
    """The cells of all parts, in one row."""
    return array([cell for part in parts for cell in part.flat])


def _flattened(values: object, leaves: list[Any], depth: int = 0) -> tuple[int, ...]:
    """Append the items of nested collections to `leaves`, and return their shape."""
    check_size(values)
    if type(values) is not list and has_labels(values) and not goes_by_position(array(values).axes):
        raise ModelError("labelled arrays can be stacked only in one flat list")
    if isinstance(values, Array):
        leaves += values.flat
        return values.shape
    if hasattr(values, "__array__") and is_collection(values):
        numbers = np.asarray(values)
        leaves += numbers.ravel().tolist()
        return numbers.shape
    if isinstance(values, (str, bytes, Mapping)) or not isinstance(values, Iterable):
        leaves.append(values)
        return ()
    shapes: list[tuple[int, ...]] = []
    for value in values:
        if type(value) is int or isinstance(value, Expr):
            leaves.append(value)
            shapes.append(())
        elif isinstance(value, np.ndarray) and value.ndim == 0:
            shapes.append(_flattened(value.item(), leaves))
        else:
            shapes.append(_flattened(value, leaves, deeper(depth)))
    if len(set(shapes)) > 1:
        raise ModelError(f"the rows of an array must have one shape, not {sorted(set(shapes))}")
    return (len(shapes), *(shapes[0] if shapes else ()))


def _holds_labels(items: Iterable[object]) -> bool:
    others = (item for item in items if type(item) is not int and not isinstance(item, Expr))
    return any(type(item) is not list and has_labels(item) for item in others)


def _of_data(data: object) -> Array:
    axes, values = read_data(data)
    try:
        cells = array(values)
    except ModelError:
        for cell, value in enumerate(values.ravel().tolist()):
            try:
                as_number(value)
            except ModelError as error:
                place = written(cell_labels(axes, cell))
                raise type(error)(f"in {title(data)} at {place}: {error}") from None
        raise
    return cells.with_axes(axes)


def _labelled(values: object, labels: Any) -> Array:
    cells, axes = array(values), shape_axes(labels)
    if axes is None:
        check_size(labels)
        names = [labels] if isinstance(labels, str) else list(labels)
        own = cells.required_axes()
        if len(names) != len(own):
            raise ModelError(f"{title(values)} has {len(own)} axes, not {len(names)}")
        return cells.with_axes(shape_axes(dict(zip(names, own, strict=True))))
    shape = tuple(map(len, axes))
    check_shape(shape)
    if goes_by_position(cells.axes) and cells.ndim:
        if cells.shape != shape:
            raise ModelError(f"the labels have the shape {shape}, and the values {cells.shape}")
        return cells.with_axes(axes)
    wanted = np.broadcast_to(fitted(axes, operand(cells, values)), shape)
    return Array(cells._cells, cells._positions.ravel()[wanted], axes)


def _stacked(parts: Iterable[object]) -> Array:
    """Labelled arrays, aligned, along a new first axis."""
    rows = broadcast(*parts)
    whole = joined(rows).reshape(len(rows), *rows[0].shape)
    numbers = Axis(None, tuple(range(len(rows))), loose=True)
    return whole.with_axes(rows[0].axes and (numbers, *rows[0].axes))


def _of_expressions(items: list[Expr], shape: tuple[int, ...]) -> Array:
    first = items[0]
    if first.owner is None or not all(
        item.id >= 0 and item.owner is first.owner and type(item) is type(first) for item in items
    ):
        return scalars(items, shape)
    reach = max(max(-item.lower, item.upper) for item in items)
    cells = Variables(table_of(first), reach, isinstance(first, BoolExpr))
    return Array(cells, np.array([item.id for item in items]).reshape(shape))


def operand(cells: Array, given: object) -> Operand:
    """The positions of an array, with its labels and the name of what it was made from."""
    return Operand(cells._axes, cells._positions, title(given))


def broadcast(*operands: object) -> list[Array]:
    """The operands as arrays of one shape and, if they have labels, with the same ones."""
    arrays = [each if isinstance(each, Array) else array(each) for each in operands]
    axes = None
    grids = [each._positions for each in arrays]
    if any(map(has_labels, arrays)):
        axes, grids = align(list(map(operand, arrays, operands)))
    elif len({grid.shape for grid in grids}) == 1:
        return arrays
    shapes = [grid.shape for grid in grids]
    if len(set(shapes)) > 1:
        shape = common_shape(shapes)
        grids = [grid if grid.shape == shape else stretched(grid, shape) for grid in grids]
    return [Array(each._cells, grid, axes) for each, grid in zip(arrays, grids, strict=True)]


def stretched(grid: Any, shape: tuple[int, ...]) -> Integers:
    """Integers broadcast to a shape, in a new array. For few, `np.broadcast_to` is slower."""
    if type(grid) is np.ndarray and grid.size == math.prod(shape):
        return grid.flatten().reshape(shape)
    result = np.empty(shape, np.int64)
    result[...] = grid
    return result


def common_shape(shapes: list[tuple[int, ...]]) -> tuple[int, ...]:
    if len(shapes) == 2:
        short, long = sorted(shapes, key=len)
        if long[len(long) - len(short) :] == short:
            return long
    try:
        shape = np.broadcast_shapes(*shapes)
    except ValueError:
        raise ModelError(
            f"shapes {' and '.join(map(str, shapes))} do not match: slice or reshape one, "
            "or add an axis with `[:, None]`"
        ) from None
    check_shape(shape)
    return shape
