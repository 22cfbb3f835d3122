"""Lines up the arguments of a function that reads several collections side by side."""

from __future__ import annotations

from typing import Any

import numpy as np

from unanim.errors import ModelError
from unanim.expressions.arrays.alignment import Operand, fitted, goes_by_position
from unanim.expressions.arrays.axes import Frame, Integers
from unanim.expressions.arrays.building import array, broadcast, has_labels, operand
from unanim.expressions.arrays.core import Array
from unanim.expressions.arrays.frames import (
    Values,
    index_axis,
    is_data,
    is_pandas,
    read_data,
    title,
)
from unanim.expressions.base import Expr
from unanim.expressions.numbers import plain
from unanim.support.sizes import check_size


def side_by_side(*arguments: Any) -> tuple[Any, ...]:
    """The arguments; if any has labels, the collections become arrays on the first one's labels."""
    if not any(map(has_labels, arguments)):
        return arguments
    many = [
        at
        for at, each in enumerate(arguments)
        if each is not None and not isinstance(plain(each), (Expr, int, float))
    ]
    arrays = broadcast(*(arguments[at] for at in many))
    if any(each.size != array(arguments[many[0]]).size for each in arrays):
        raise ModelError(f"the arguments must run along the axes of {title(arguments[many[0]])}")
    lined_up = dict(zip(many, arrays, strict=True))
    return tuple(lined_up.get(at, each) for at, each in enumerate(arguments))


def columns_in_order(rows: Any, cells: object) -> Any:
    """A table's rows; for labelled cells, the columns of a DataFrame come in the cells' order."""
    axes = getattr(cells, "axes", None)
    if not is_pandas(rows, "DataFrame") or not isinstance(axes, tuple):
        return rows
    return rows.iloc[:, _order(axes, rows.columns, "the table's heading")]


def square_in_order(square: Any, cells: object) -> Any:
    """A table with a row and a column for each cell; a DataFrame comes in labelled cells' order."""
    axes = getattr(cells, "axes", None)
    if not is_pandas(square, "DataFrame") or not isinstance(axes, tuple):
        return square
    rows = _order(axes, square.index, "the table's index")
    return square.iloc[rows, _order(axes, square.columns, "the table's heading")]


def _order(axes: Frame, index: Any, name: str) -> Integers:
    """For each cell of the axes, its position in a pandas index."""
    return fitted(axes, Operand((index_axis(index),), np.arange(len(index)), name)).ravel()


def values_for(cells: Array, data: object) -> Values:
    """Data of any type, such as weights, with one value for each cell and in the array's shape."""
    if isinstance(data, Array):
        given = Operand(data.axes, np.asarray(data.unlabelled()), title(data))
    elif is_data(data):
        given = Operand(*read_data(data), title(data))
    else:
        check_size(data)
        given = Operand(None, np.asarray(data), title(data))
    values = given.values
    if cells.axes is not None:
        values = values.ravel()[fitted(cells.axes, given)]
    elif not goes_by_position(given.axes):
        fitted(given.axes or (), operand(cells, cells)._replace(title="the array"))
    try:
        return np.broadcast_to(values, cells.shape)
    except ValueError:
        raise ModelError(
            f"{given.title} has the shape {given.values.shape}, and the array {cells.shape}"
        ) from None
