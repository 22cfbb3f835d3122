"""The array type: a table of cells, and the positions in it that make up the array."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NoReturn, overload

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from unanim.errors import ArrayIndexError, ModelError
from unanim.expressions.arrays import vectorised
from unanim.expressions.arrays.cells import Cells, Constants, Integers, Scalars, Tests, Variables
from unanim.expressions.base import (
    NO_TRUE_DIVISION,
    NO_TRUTH_VALUE,
    BoolExpr,
    Expr,
    refuse_appending,
)
from unanim.expressions.nodes import Junction, Sum, as_boolean, as_expression
from unanim.expressions.numbers import integer_array, is_collection
from unanim.expressions.variables import table_of

Axes = int | tuple[int, ...] | None
_PRINTED_CELLS = 200
_FASTER_AS_SCALARS = 30


def _operator(
    operation: Callable[[Any, Any], Any], reflected: bool = False
) -> Callable[[Array, object], Array]:
    def method(self: Array, other: object) -> Array:
        return _combine(operation, other, self) if reflected else _combine(operation, self, other)

    return method


class Array:
    """An immutable n-dimensional array of expressions."""

    __slots__ = ("_cells", "_positions")
    __array_ufunc__ = None
    __pandas_priority__ = 5000

    def __init__(self, cells: Cells, positions: Integers) -> None:
        self._cells = cells
        self._positions = positions

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self._positions.shape)

    @property
    def ndim(self) -> int:
        return self._positions.ndim

    @property
    def size(self) -> int:
        return self._positions.size

    @property
    def is_boolean(self) -> bool:
        return self._cells.boolean

    @property
    def ids(self) -> Integers | None:
        """The variables' ids, if it was sliced from an array of variables."""
        return self._positions.copy() if isinstance(self._cells, Variables) else None

    @property
    def constants(self) -> Integers | None:
        """Its values, if it was made from constants alone."""
        return self._cells.values[self._positions] if isinstance(self._cells, Constants) else None

    @property
    def owner(self) -> object:
        """The table of the variables that `ids` refers to."""
        return self._cells.table if isinstance(self._cells, Variables) else None

    @property
    def flat(self) -> list[Any]:
        """All its expressions, row after row."""
        return self._cells.expressions(self._positions.ravel())

    def tolist(self) -> Any:
        """Its expressions as nested lists."""
        return _object_array(self.flat).reshape(self.shape).tolist()

    def __len__(self) -> int:
        return len(self._positions)

    def __iter__(self) -> Iterator[Any]:
        if self.ndim == 1:
            return iter(self.flat)
        return (Array(self._cells, row) for row in self._positions)

    @overload
    def __getitem__(self, index: slice | list[Any] | np.ndarray[Any, Any] | Array) -> Array: ...
    @overload
    def __getitem__(self, index: int | np.integer[Any] | Expr | tuple[Any, ...] | None) -> Any: ...
    def __getitem__(self, index: Any) -> Any:
        if type(index) is not int and mentions_expression(index):
            from unanim.catalogue.element import pick

            return pick(self, index if isinstance(index, tuple) else (index,))
        try:
            picked = self._positions[index]
        except IndexError as error:
            raise ArrayIndexError(f"{error} (the array has shape {self.shape})") from None
        if picked.ndim:
            return Array(self._cells, picked)
        return self._cells.expression(int(picked))

    def __setitem__(self, index: object, value: object) -> NoReturn:
        raise ModelError("an array cannot be changed: write `m.add(array[index] == value)`")

    def rearranged(self, function: Callable[[Integers], Any]) -> Array:
        """Apply a NumPy function that only moves, repeats or drops cells, such as `np.fliplr`."""
        try:
            return Array(self._cells, np.asarray(function(self._positions)))
        except ValueError as error:
            raise ModelError(f"{error} (the array has shape {self.shape})") from None

    def reshape(self, *shape: Any) -> Array:
        return self.rearranged(lambda positions: positions.reshape(*shape))

    def transpose(self, *axes: Any) -> Array:
        return self.rearranged(lambda positions: positions.transpose(*axes))

    def swapaxes(self, first: int, second: int) -> Array:
        return self.rearranged(lambda positions: positions.swapaxes(first, second))

    def diagonal(self, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Array:
        return self.rearranged(lambda positions: positions.diagonal(offset, axis1, axis2))

    def ravel(self) -> Array:
        return Array(self._cells, self._positions.ravel())

    flatten = ravel

    @property
    def T(self) -> Array:
        return Array(self._cells, self._positions.T)

    def _grouped(self, axis: Axes) -> tuple[Integers, tuple[int, ...], int]:
        """The positions with the given axes last, the shape without those, and their size."""
        positions = self._positions
        if axis is None:
            return positions.ravel(), (), positions.size
        if axis == positions.ndim - 1:
            return positions.ravel(), positions.shape[:-1], positions.shape[-1]
        try:
            axes = normalize_axis_tuple(axis, positions.ndim)
        except (ValueError, TypeError) as error:
            raise ModelError(f"bad axis {axis!r} for shape {self.shape}: {error}") from None
        kept = [other for other in range(positions.ndim) if other not in axes]
        moved = positions.transpose(*kept, *axes)
        return moved.ravel(), moved.shape[: len(kept)], math.prod(moved.shape[len(kept) :])

    def reduce(self, function: Callable[[list[Any]], Expr], axis: Axes = None) -> Any:
        """Apply a function to the list of expressions along each line of the given axes."""
        positions, shape, length = self._grouped(axis)
        items = self._cells.expressions(positions)
        lines = range(math.prod(shape))
        return _of_scalars([function(items[k * length : (k + 1) * length]) for k in lines], shape)

    @overload
    def sum(self, axis: None = None) -> Expr: ...
    @overload
    def sum(self, axis: int | tuple[int, ...]) -> Any: ...
    def sum(self, axis: Axes = None) -> Any:
        if axis is None and self.size <= _FASTER_AS_SCALARS and self.owner is not None:
            return Sum(self.flat)
        positions, shape, length = self._grouped(axis)
        sums = self._cells.linear(positions)
        totals = sums and vectorised.add_up(sums, math.prod(shape), length)
        if totals is None:
            return self.reduce(Sum, axis)
        return _whole(totals, shape) if shape else totals.expression(0)

    def min(self, axis: Axes = None) -> Any:
        from unanim.catalogue.values.extrema import minimum

        return self.reduce(minimum, axis)

    def max(self, axis: Axes = None) -> Any:
        from unanim.catalogue.values.extrema import maximum

        return self.reduce(maximum, axis)

    def all(self, axis: Axes = None) -> Any:
        if axis is not None:
            return self.reduce(lambda line: Junction(True, [*map(as_boolean, line)]), axis)
        members = self.constraints()
        return members[0] if len(members) == 1 else Junction(True, members)

    def constraints(self) -> list[BoolExpr]:
        """Its cells as constraints; linear comparisons come together as one."""
        if isinstance(self._cells, Tests):
            block = vectorised.block(self._cells, self._positions.ravel())
            if block is not None:
                return [block]
        return list(map(as_boolean, self.flat))

    def any(self, axis: Axes = None) -> Any:
        return self.reduce(lambda line: Junction(False, [*map(as_boolean, line)]), axis)

    def __radd__(self, other: object) -> Array:
        refuse_appending(other)
        return _combine(operator.add, other, self)

    __add__ = _operator(operator.add)
    __sub__, __rsub__ = _operator(operator.sub), _operator(operator.sub, True)
    __mul__, __rmul__ = _operator(operator.mul), _operator(operator.mul, True)
    __floordiv__, __rfloordiv__ = _operator(operator.floordiv), _operator(operator.floordiv, True)
    __mod__, __rmod__ = _operator(operator.mod), _operator(operator.mod, True)
    __pow__, __rpow__ = _operator(operator.pow), _operator(operator.pow, True)
    __and__, __rand__ = _operator(operator.and_), _operator(operator.and_, True)
    __or__, __ror__ = _operator(operator.or_), _operator(operator.or_, True)
    __xor__, __rxor__ = _operator(operator.xor), _operator(operator.xor, True)
    __le__, __lt__ = _operator(operator.le), _operator(operator.lt)
    __ge__, __gt__ = _operator(operator.ge), _operator(operator.gt)

    def __eq__(self, other: object) -> Array:  # type: ignore[override]
        return _combine(operator.eq, self, other)

    def __ne__(self, other: object) -> Array:  # type: ignore[override]
        return _combine(operator.ne, self, other)

    def __matmul__(self, other: object) -> Any:
        return _matrix_product(self, array(other))

    def __rmatmul__(self, other: object) -> Any:
        return _matrix_product(array(other), self)

    def dot(self, other: object) -> Any:
        return self @ other

    def __neg__(self) -> Array:
        return self * -1

    def __pos__(self) -> Array:
        return self

    def __abs__(self) -> Array:
        return elementwise(operator.abs, self)

    def __invert__(self) -> Array:
        if isinstance(self._cells, Tests):
            return Array(Tests(self._cells.sums, self._cells.relation ^ 1), self._positions)
        return elementwise(operator.invert, self)

    def __truediv__(self, other: object) -> NoReturn:
        raise ModelError(NO_TRUE_DIVISION)

    __rtruediv__ = __truediv__

    def __bool__(self) -> bool:
        raise ModelError(NO_TRUTH_VALUE)

    def __hash__(self) -> int:
        return id(self)

    def __array__(self, dtype: object = None, copy: object = None) -> np.ndarray[Any, Any]:
        return _object_array(self.flat).reshape(self.shape)

    def __array_function__(self, function: Any, types: Any, arguments: Any, options: Any) -> Any:
        from unanim.expressions.arrays.numpy_functions import apply

        return apply(function, arguments, options)

    def __repr__(self) -> str:
        if self.size > _PRINTED_CELLS:
            first, last = self.ravel()[0], self.ravel()[-1]
            return f"<array of shape {self.shape}: {first}, ..., {last}>"
        return f"cp.array({self.tolist()})"


def mentions_expression(index: object) -> bool:
    if isinstance(index, (tuple, list)):
        return any(type(part) is not int and mentions_expression(part) for part in index)
    return isinstance(index, (Expr, Array))


def _object_array(items: list[Any]) -> np.ndarray[Any, Any]:
    return np.fromiter(items, dtype=object, count=len(items))


def _whole(cells: Cells, shape: tuple[int, ...]) -> Array:
    return Array(cells, np.arange(math.prod(shape)).reshape(shape))


def _scalars(items: list[Expr], shape: tuple[int, ...]) -> Array:
    return _whole(Scalars(items, all(isinstance(item, BoolExpr) for item in items)), shape)


def _of_scalars(items: list[Expr], shape: tuple[int, ...]) -> Any:
    return _scalars(items, shape) if shape else items[0]


def _flattened(values: object, leaves: list[Any]) -> tuple[int, ...]:
    """Append the items of nested collections to `leaves`, and return their shape."""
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
            shapes.append(_flattened(value, leaves))
    if len(set(shapes)) > 1:
        raise ModelError(f"the rows of an array must have one shape, not {sorted(set(shapes))}")
    return (len(shapes), *(shapes[0] if shapes else ()))


def array(values: object) -> Array:
    """An array from expressions and constants, in nested lists or other arrays."""
    if isinstance(values, Array):
        return values
    if isinstance(values, (set, frozenset)):
        raise ModelError("a set has no order: write `sorted(values)` or a list")
    if isinstance(values, np.ndarray) and values.dtype != object:
        numbers = values
    else:
        leaves: list[Any] = []
        shape = _flattened(values, leaves)
        if any(isinstance(leaf, Expr) for leaf in leaves):
            return _of_expressions([as_expression(leaf) for leaf in leaves], shape)
        types = set(map(type, leaves))
        boolean = types and types <= {bool, np.bool_}
        numbers = np.array(leaves, bool) if boolean else _object_array(leaves)
        numbers = numbers.reshape(shape)
    return _whole(Constants(integer_array(numbers).ravel(), numbers.dtype == bool), numbers.shape)


def _of_expressions(items: list[Expr], shape: tuple[int, ...]) -> Array:
    first = items[0]
    if first.owner is None or not all(
        item.id >= 0 and item.owner is first.owner and type(item) is type(first) for item in items
    ):
        return _scalars(items, shape)
    reach = max(max(-item.lower, item.upper) for item in items)
    cells = Variables(table_of(first), reach, isinstance(first, BoolExpr))
    return Array(cells, np.array([item.id for item in items]).reshape(shape))


def _broadcast(arrays: list[Array]) -> tuple[tuple[int, ...], list[Integers]]:
    """The common shape, and each array's flat positions in it."""
    shapes = [each.shape for each in arrays]
    if len(set(shapes)) == 1:
        return shapes[0], [each._positions.ravel() for each in arrays]
    try:
        shape = np.broadcast_shapes(*shapes)
    except ValueError:
        raise ModelError(
            f"shapes {' and '.join(map(str, shapes))} do not match: slice or reshape one, "
            "or add an axis with `[:, None]`"
        ) from None
    zeros = np.zeros(shape, np.int64)
    return shape, [(each._positions + zeros).ravel() for each in arrays]


def elementwise(function: Callable[..., Expr], *operands: object) -> Array:
    """Apply a function of scalar expressions to each cell of the broadcast operands."""
    arrays = [array(operand) for operand in operands]
    shape, positions = _broadcast(arrays)
    columns = [each._cells.expressions(at) for each, at in zip(arrays, positions, strict=True)]
    return _scalars(list(map(function, *columns)), shape)


def _combine(operation: Callable[[Any, Any], Any], left: object, right: object) -> Array:
    first, second = array(left), array(right)
    if operation in vectorised.VECTORISED:
        shape, (at_first, at_second) = _broadcast([first, second])
        left_sums = first._cells.linear(at_first)
        right_sums = left_sums and second._cells.linear(at_second)
        cells = left_sums and right_sums and vectorised.combine(operation, left_sums, right_sums)
        if cells is not None:
            return _whole(cells, shape)
    return elementwise(operation, first, second)


def _matrix_product(left: Array, right: Array) -> Any:
    inner = -1 if right.ndim == 1 else -2
    if not left.ndim or not right.ndim or left.shape[-1] != right.shape[inner]:
        raise ModelError(f"shapes {left.shape} and {right.shape} do not match for `@`")
    if right.ndim == 1:
        return (left * right).sum(-1)
    if left.ndim == 1:
        return (left[:, None] * right).sum(-2)
    return (left[..., None] * right[..., None, :, :]).sum(-2)
