"""Indexing by a variable."""

from __future__ import annotations

import math
from collections.abc import Sequence
from operator import attrgetter
from typing import Any, overload

import numpy as np

from unanim.catalogue.context import Context
from unanim.catalogue.definition import GlobalFunction
from unanim.catalogue.logic import implies
from unanim.errors import ArrayIndexError, ModelError
from unanim.expressions.arguments import integers, is_many
from unanim.expressions.arrays import Array, ArrayLike, array, broadcast, has_labels
from unanim.expressions.arrays.alignment import goes_by_position
from unanim.expressions.arrays.core import mentions_expression
from unanim.expressions.base import BoolExpr, Expr, Operand
from unanim.expressions.nodes import Constant, any_real, as_expression, is_constant, real_call
from unanim.expressions.numbers import span
from unanim.flat import Row
from unanim.support.sizes import check_shape

# Constants are a tuple, which costs nothing to walk.
Items = list[Expr] | tuple[int, ...]
_LOWER, _UPPER = attrgetter("lower"), attrgetter("upper")


class Element(GlobalFunction):
    """`items[index]`, counting from 0; undefined if a variable index is out of range."""

    name = "element"

    @overload
    def __call__(self, items: object, index: Operand) -> Expr: ...
    @overload
    def __call__(self, items: object, index: ArrayLike) -> Any: ...
    def __call__(self, items: object, index: Any) -> Any:
        if _is_integer_row(items) and isinstance(index, Expr) and index.id >= 0:
            return self.node(integers(items), index)
        cells = array(items)
        if cells.ndim == 0:
            raise ModelError(f"cp.element(items, index) needs a list first, not `{items!r:.80}`")
        if cells.ndim > 1 or is_many(index) or not goes_by_position(cells.axes):
            return cells[index]
        position = as_expression(index)
        if is_constant(position):
            if not -cells.size <= position.lower < cells.size:
                raise ArrayIndexError(f"index {position} is out of range for {cells.size} items")
            position = Constant(position.lower % cells.size)
        constants = None if cells.is_boolean else cells.constants
        if constants is not None:
            return self.node(tuple(constants.tolist()), position)
        flat = cells.flat
        return (
            real_call("element", [position, *flat]) if any_real(flat) else self.node(flat, position)
        )

    def bounds(self, items: Items, index: Expr) -> tuple[int, int]:
        reachable = items[max(index.lower, 0) : max(index.upper + 1, 0)]
        if isinstance(reachable, tuple):
            return span(reachable)
        return min(map(_LOWER, reachable), default=0), max(map(_UPPER, reachable), default=0)

    def check(self, items: Sequence[int], index: int) -> int | None:
        return items[index] if 0 <= index < len(items) else None

    def is_boolean(self, items: Items, index: Expr) -> bool:
        return all(isinstance(item, BoolExpr) for item in items)

    def restricted(self, context: Context, items: Items, index: Expr) -> tuple[Items, Expr]:
        if isinstance(items, list) and all(item.lower == item.upper for item in items):
            items = tuple(item.lower for item in items)
        return items or (0,), context.within(index, 0, len(items) - 1)

    def row(self, context: Context, items: Items, index: Expr) -> Row | None:
        if _shortcut(items, index) is not None:
            return None
        if isinstance(items, tuple):
            return context.row("lookup", index=context.variable(index), values=list(items))
        variables = context.variables(items)
        return context.row("element", index=context.variable(index), variables=variables)

    def decompose(self, context: Context, items: Items, index: Expr) -> Expr | int:
        shortcut = _shortcut(items, index)
        if shortcut is not None:
            return shortcut
        result = context.int_var(*self.bounds(items, index))
        for position in context.domain(index):
            context.define(implies(index == position, result == items[position]))
        return result


def _is_integer_row(items: object) -> bool:
    """Such as a row of distances. Making an `Array` of it would take longer than all the rest."""
    return type(items) is np.ndarray and items.ndim == 1 and items.dtype.kind == "i"


def _shortcut(items: Items, index: Expr) -> Expr | int | None:
    """A linear expression for the item, if the index is fixed or the constants evenly spaced."""
    if index.lower == index.upper:
        return items[index.lower]
    if isinstance(items, tuple):
        first, last = index.lower, index.upper
        step = items[first + 1] - items[first]
        for place in range(first + 1, last):
            if items[place + 1] - items[place] != step:
                return None
        return step * (index - first) + items[first]
    return None


element = Element()


def pick(cells: Array, index: tuple[Any, ...]) -> Any:
    """NumPy's indexing, where some parts of the index are expressions or arrays of them."""
    symbolic = {at: array(part) for at, part in enumerate(index) if mentions_expression(part)}
    if any(part.is_boolean and part.ndim for part in symbolic.values()):
        raise ModelError("Boolean expressions cannot select cells: multiply by them instead")
    axes = [_axis(index, at, cells.ndim) for at in symbolic]
    zeroed = [
        np.zeros(symbolic[at].shape, int) if at in symbolic else part
        for at, part in enumerate(index)
    ]
    numbering = np.arange(cells.size).reshape(cells.shape)
    try:
        corners = numbering[tuple(zeroed)]
    except IndexError as error:
        raise ArrayIndexError(f"{error} (the array has shape {cells.shape})") from None
    varying = tuple(slice(None) if axis in axes else 0 for axis in range(cells.ndim))
    offsets = numbering[varying].ravel() if cells.size else numbering.ravel()
    check_shape((corners.size, len(offsets)))
    lengths = [cells.shape[axis] for axis in axes]
    columns = [
        part.ravel()[_origins(cells.shape, zeroed, at, axis).ravel()].flat
        for (at, part), axis in zip(symbolic.items(), axes, strict=True)
    ]
    flat = cells.ravel()
    picked = [
        element(flat[corner + offsets], _flat_index(indices, lengths))
        for corner, *indices in zip(corners.ravel().tolist(), *columns, strict=True)
    ]
    return array(picked).reshape(corners.shape) if corners.ndim else picked[0]


def _axis(index: tuple[Any, ...], at: int, ndim: int) -> int:
    """The axis that one part of an index applies to."""
    if any(part is Ellipsis for part in index[:at]):
        return ndim - sum(map(_axes_taken, index[at:]))
    return sum(map(_axes_taken, index[:at]))


def _axes_taken(part: Any) -> int:
    if part is None:
        return 0
    if mentions_expression(part) or np.asarray(part).dtype != bool:
        return 1
    return np.ndim(part)


def _origins(shape: tuple[int, ...], zeroed: list[Any], at: int, axis: int) -> Any:
    """For each cell of the result, which cell of the index's part `at` chooses it."""
    numbers = np.arange(zeroed[at].size)
    along_axis = numbers.reshape([-1 if other == axis else 1 for other in range(len(shape))])
    stretched = np.broadcast_to(along_axis, (*shape[:axis], len(numbers), *shape[axis + 1 :]))
    return stretched[(*zeroed[:at], numbers.reshape(zeroed[at].shape), *zeroed[at + 1 :])]


def _flat_index(indices: list[Expr], lengths: list[int]) -> Expr:
    """Undefined if any index is out of range, so that none spills into the next row."""
    if len(indices) == 1:
        return indices[0]
    terms = [
        math.prod(lengths[axis + 1 :])
        * (index if 0 <= index.lower <= index.upper < length else element(range(length), index))
        for axis, (index, length) in enumerate(zip(indices, lengths, strict=True))
    ]
    return sum(terms[1:], terms[0])


def by_expressions(cells: Array, index: tuple[Any, ...]) -> Any:
    """Labelled parts of the index are aligned, and give the result their labels."""
    if not any(map(has_labels, index)):
        return pick(cells, index)
    if len(index) != cells.ndim or any(isinstance(part, slice) for part in index):
        raise ModelError("a labelled index must pick single cells: give a part for each axis")
    parts = broadcast(*index)
    return pick(cells, tuple(part.unlabelled() for part in parts)).with_axes(parts[0].axes)
