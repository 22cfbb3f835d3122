"""Operations that take several arrays."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from unanim.errors import ModelError
from unanim.expressions.arrays import vectorised
from unanim.expressions.arrays.alignment import goes_by_position, spanned
from unanim.expressions.arrays.building import (
    array,
    broadcast,
    common_shape,
    operand,
    stretched,
)
from unanim.expressions.arrays.cells import Cells, Variables, constant_sums
from unanim.expressions.arrays.core import Array, scalars, whole
from unanim.expressions.arrays.infinities import ENDLESS, finite, restored
from unanim.expressions.arrays.real_cells import weighted
from unanim.expressions.base import Expr
from unanim.expressions.nodes import constant_value
from unanim.expressions.numbers import LIMIT
from unanim.support.sizes import check_shape

_INT64 = np.dtype(np.int64)
_ORDERS = (operator.le, operator.lt, operator.ge, operator.gt)


def elementwise(function: Callable[..., Expr], *operands: object) -> Array:
    """Apply a function of scalar expressions to each cell of the broadcast operands."""
    arrays = broadcast(*operands)
    items = list(map(function, *(each.flat for each in arrays)))
    return scalars(items, arrays[0].shape, arrays[0]._axes)


def combine(operation: Callable[[Any, Any], Any], left: object, right: object) -> Array:
    is_linear = operation in vectorised.VECTORISED
    if is_linear and (quick := _with_integers(operation, left, right)) is not None:
        return quick
    try:
        first, second = broadcast(left, right)
    except ModelError:
        if operation not in _ORDERS:
            raise
        return elementwise(partial(_within, operation), left, finite(right))
    sides = first._cells, first._positions, second._cells, second._positions
    if operation is operator.mul and (products := weighted(*sides)):
        return whole(products, first.shape, first._axes)
    if is_linear:
        left_sums = first._cells.linear(first._positions.ravel())
        right_sums = left_sums and second._cells.linear(second._positions.ravel())
        cells = left_sums and right_sums and vectorised.combine(operation, left_sums, right_sums)
        if cells is not None:
            return whole(cells, first.shape, first._axes)
    return elementwise(operation, first, second)


def _within(relation: Callable[[Any, Any], Expr], value: Expr, limit: Expr) -> Expr:
    number = constant_value(limit)
    is_finite = number is None or abs(number) < ENDLESS
    return relation(value, limit if is_finite else restored(number))


def _with_integers(operation: Callable[[Any, Any], Any], left: Any, right: Any) -> Array | None:
    """The commonest case, without making an `Array` of the integers first."""
    if not isinstance(left, Array):
        return None
    positions = left._positions
    shape = positions.shape
    if type(right) is np.ndarray and right.dtype == _INT64 and left._axes is None:
        if right.shape != shape:
            check_shape(right.shape)
            shape = common_shape([shape, right.shape])
            positions = stretched(positions, shape)
    elif type(right) is not int or abs(right) > LIMIT:
        return None
    constants, given = constant_sums(stretched(right, shape).ravel()), left._cells
    cells: Cells | None
    if operation is operator.mul and isinstance(given, Variables):
        cells = given.times(positions.ravel(), constants)
    else:
        sums = given.linear(positions.ravel())
        cells = sums and vectorised.combine(operation, sums, constants)
    return None if cells is None else whole(cells, shape, left._axes)


def matrix_product(first: object, second: object) -> Any:
    """With labels, the sum of products over the axes that both have."""
    left, right = array(first), array(second)
    if not (goes_by_position(left.axes) and goes_by_position(right.axes)):
        product = combine(operator.mul, first, second)
        axes = product.required_axes()
        one, other = (spanned(axes, operand(each, each)) for each in (left, right))
        return product.sum(tuple(at for at in one if at in other))
    left, right = left.unlabelled(), right.unlabelled()
    inner = -1 if right.ndim == 1 else -2
    if not left.ndim or not right.ndim or left.shape[-1] != right.shape[inner]:
        raise ModelError(f"shapes {left.shape} and {right.shape} do not match for `@`")
    if right.ndim == 1:
        return (left * right).sum(-1)
    if left.ndim == 1:
        return (left[:, None] * right).sum(-2)
    return (left[..., None] * right[..., None, :, :]).sum(-2)
