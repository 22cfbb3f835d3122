"""The array type: a table of cells, and the positions in it that make up the array."""

from __future__ import annotations

import math
import operator
import sys
from collections.abc import Callable, Iterator
from itertools import repeat
from typing import Any, NoReturn, overload

import numpy as np

from unanim.errors import ArrayIndexError, ModelError
from unanim.expressions.arrays import vectorised
from unanim.expressions.arrays.alignment import goes_by_position
from unanim.expressions.arrays.axes import ABSENT, Frame, Integers, LabelledShape
from unanim.expressions.arrays.cells import Cells, Constants, Padded, Scalars, Tests, Variables
from unanim.expressions.arrays.labelling import Axes, Labelling, SomeAxes
from unanim.expressions.arrays.methods import METHODS, Methods
from unanim.expressions.arrays.real_cells import Weighted
from unanim.expressions.base import NO_TRUTH_VALUE, BoolExpr, Expr, refuse_appending
from unanim.expressions.nodes import Junction, as_boolean, as_number, is_constant, total
from unanim.expressions.subscripts import refuse_subscript
from unanim.support.sizes import MOST_ITEMS, check_shape, deeper

_PRINTED_CELLS = 200
_FASTER_AS_SCALARS = 30
_PLAIN_INDICES = (int, slice, np.ndarray)
_METHODS: Methods[Array] = METHODS


def _operator(
    operation: Callable[[Any, Any], Any], reflected: bool = False
) -> Callable[[Array, object], Array]:
    def method(self: Array, other: object) -> Array:
        return (
            _METHODS.combine(operation, other, self)
            if reflected
            else _METHODS.combine(operation, self, other)
        )

    return method


class Array(Labelling):
    """An immutable n-dimensional array of expressions, whose axes may have names and labels."""

    __slots__ = ()
    __array_ufunc__ = None
    __pandas_priority__ = 5000

    def filled(self, numbers: Integers, fill: object) -> Array:
        """The cells at these numbers, counted row after row, and `fill` where one is `ABSENT`."""
        cells, positions = self._cells, np.append(self._positions, ABSENT)[numbers]
        if (numbers != ABSENT).all():
            return Array(cells, positions)
        is_truth = self.is_boolean and type(fill) is int and fill in (0, 1)
        filler = as_number(bool(fill) if is_truth else fill)
        if is_constant(filler) and not isinstance(cells, (Constants, Padded)):
            return Array(Padded(cells, filler), positions)
        if isinstance(cells, Constants) and is_constant(filler):
            boolean = cells.boolean and isinstance(filler, BoolExpr)
            values = np.append(cells.values, filler.lower)
            return Array(Constants(values, boolean), positions % len(values))
        return _METHODS.array([*self.flat, filler]).rearranged(lambda every: every[numbers])

    @property
    def shape(self) -> tuple[int, ...]:
        """With labels it carries those too, so that it can declare a like array."""
        return self._positions.shape if self._axes is None else LabelledShape(self._axes)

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
        return object_array(self.flat).reshape(self.shape).tolist()

    def __len__(self) -> int:
        return len(self._positions)

    def __iter__(self) -> Iterator[Any]:
        if self.ndim == 1:
            return iter(self.flat)
        rest = self._axes and self._axes[1:]
        return (Array(self._cells, row, rest) for row in self._positions)

    @overload
    def __getitem__(self, index: slice | list[Any] | np.ndarray[Any, Any] | Array) -> Array: ...
    @overload
    def __getitem__(self, index: Any) -> Any: ...
    def __getitem__(self, index: Any) -> Any:
        if self._axes is not None and not goes_by_position(self._axes):
            return _METHODS.by_labels(self, index, False)
        if type(index) not in _PLAIN_INDICES and mentions_expression(index):
            return _METHODS.by_expressions(
                self.unlabelled(), index if isinstance(index, tuple) else (index,)
            )
        try:
            picked = self._positions[index]
        except (IndexError, MemoryError) as error:
            raise self._refusal(error, ArrayIndexError) from None
        if picked.size > MOST_ITEMS:
            check_shape(picked.shape)
        if picked.ndim:
            return Array(self._cells, picked)
        return self._cells.expression(int(picked))

    def _refusal(self, error: Exception, kind: type[ModelError] = ModelError) -> ModelError:
        """NumPy's complaint as one of ours. A bare `MemoryError` says nothing itself."""
        cause = str(error) or "the index is too large for memory"
        return kind(f"{cause} (the array has shape {self.shape})")

    def __setitem__(self, index: object, value: object) -> NoReturn:
        raise ModelError("an array cannot be changed: write `m.add(array[index] == value)`")

    def rearranged(self, function: Callable[[Integers], Any]) -> Array:
        """Apply a NumPy function that only moves, repeats or drops cells, such as `np.fliplr`.

        The result has no labels.
        """
        try:
            positions = np.asarray(function(self._positions))
        except (ValueError, MemoryError) as error:
            raise self._refusal(error) from None
        check_shape(positions.shape)
        return Array(self._cells, positions)

    def reshape(self, *shape: Any) -> Array:
        try:
            return Array(self._cells, self._positions.reshape(*shape))
        except (ValueError, TypeError) as error:
            raise self._refusal(error) from None

    def transpose(self, *axes: Any) -> Array:
        order = axes[0] if len(axes) == 1 and not isinstance(axes[0], (int, str)) else axes
        if order is None or not len(order):
            return self.T
        if self._axes is not None:
            order = list(map(self.dimension, order))
        try:
            moved = self._positions.transpose(order)
        except (ValueError, TypeError) as error:
            raise ModelError(f"bad axes {order!r} for shape {self.shape}: {error}") from None
        return Array(self._cells, moved, self._axes and tuple(self._axes[at] for at in order))

    def swapaxes(self, first: int | str, second: int | str) -> Array:
        order, one, other = list(range(self.ndim)), self.dimension(first), self.dimension(second)
        order[one], order[other] = other, one
        return self.transpose(order)

    def diagonal(self, offset: int = 0, axis1: int | str = 0, axis2: int | str = 1) -> Array:
        """With labels, the cells that have the same label on both axes."""
        first, second = self.dimension(axis1), self.dimension(axis2)
        if self._axes is None or goes_by_position(self._axes):
            return self.rearranged(lambda positions: positions.diagonal(offset, first, second))
        if offset:
            raise ModelError("a diagonal by labels has no offset: use `.shift` or `.unlabelled()`")
        places = list(map(self._axes[second].place, self._axes[first].labels))
        cells = self.rearranged(lambda at: at.take(places, second).diagonal(0, first, second))
        rest = [axis for at, axis in enumerate(self._axes) if at not in (first, second)]
        return cells.with_axes((*rest, self._axes[first]))

    def ravel(self) -> Array:
        return Array(self._cells, self._positions.ravel())

    flatten = ravel

    @property
    def T(self) -> Array:
        return Array(self._cells, self._positions.T, self._axes and self._axes[::-1])

    def _grouped(self, axis: Axes) -> tuple[Integers, tuple[int, ...], int, Frame | None]:
        """The positions with the given axes last, the shape without those, their size, and the
        labels that remain.
        """
        positions, frame = self._positions, self._axes
        if axis is None:
            return positions.ravel(), (), positions.size, None
        if not isinstance(axis, (tuple, list)):
            at, shape = self.dimension(axis), positions.shape
            if at < len(shape) - 1:
                positions = positions.transpose(*range(at), *range(at + 1, len(shape)), at)
            rest = frame and frame[:at] + frame[at + 1 :]
            return positions.ravel(), positions.shape[:-1], shape[at], rest
        axes = list(map(self.dimension, axis))
        if len(set(axes)) < len(axes):
            raise ModelError(f"bad axis {axis!r} for shape {self.shape}: repeated axis")
        kept = [other for other in range(positions.ndim) if other not in axes]
        moved = positions.transpose(*kept, *axes)
        length = math.prod(moved.shape[len(kept) :])
        return (
            moved.ravel(),
            moved.shape[: len(kept)],
            length,
            frame and tuple(frame[at] for at in kept),
        )

    def reduce(self, function: Callable[[list[Any]], Expr], axis: Axes = None) -> Any:
        """Apply a function to the list of expressions along each line of the given axes."""
        if self._axes is not None and self._levels(axis):
            return self._without_levels(axis, lambda cells, along: cells.reduce(function, along))
        positions, shape, length, axes = self._grouped(axis)
        items = self._cells.expressions(positions)
        starts = range(0, len(items), length) if length else [0] * math.prod(shape)
        reduced = [function(items[start : start + length]) for start in starts]
        return scalars(reduced, shape, axes) if shape else reduced[0]

    @overload
    def sum(self, axis: None = None) -> Expr: ...
    @overload
    def sum(self, axis: SomeAxes) -> Any: ...
    def sum(self, axis: Axes = None) -> Any:
        if axis is None and self._positions.size <= _FASTER_AS_SCALARS and self.owner is not None:
            return total(self.flat)
        if self._axes is not None and self._levels(axis):
            return self._without_levels(axis, Array.sum)
        positions, shape, length, axes = self._grouped(axis)
        if isinstance(self._cells, Weighted):
            lines = list(map(self._cells.total, positions.reshape(math.prod(shape), length)))
            return scalars(lines, shape, axes) if shape else lines[0]
        sums = self._cells.linear(positions)
        totals = sums and vectorised.add_up(sums, math.prod(shape), length)
        if totals is None:
            return self.reduce(total, axis)
        return whole(totals, shape, axes) if shape else totals.expression(0)

    @overload
    def min(self, axis: None = None) -> Expr: ...
    @overload
    def min(self, axis: SomeAxes) -> Any: ...
    def min(self, axis: Axes = None) -> Any:
        return self.reduce(_METHODS.reductions["min"], axis)

    @overload
    def max(self, axis: None = None) -> Expr: ...
    @overload
    def max(self, axis: SomeAxes) -> Any: ...
    def max(self, axis: Axes = None) -> Any:
        return self.reduce(_METHODS.reductions["max"], axis)

    def mean(self, axis: Axes = None) -> Any:
        """The exact mean, which need not be whole."""
        return self.reduce(_METHODS.reductions["mean"], axis)

    def spread(self, axis: Axes = None) -> Any:
        """The greatest less the least."""
        return self.reduce(_METHODS.reductions["spread"], axis)

    def deviation(self, axis: Axes = None) -> Any:
        """The mean distance from the mean."""
        return self.reduce(_METHODS.reductions["deviation"], axis)

    def var(self, axis: Axes = None) -> Any:
        """The variance: the mean squared distance from the mean, as in NumPy."""
        return self.reduce(_METHODS.reductions["variance"], axis)

    @overload
    def all(self, axis: None = None) -> BoolExpr: ...
    @overload
    def all(self, axis: SomeAxes) -> Any: ...
    def all(self, axis: Axes = None) -> Any:
        if axis is not None:
            return self.reduce(lambda line: Junction(True, [*map(as_boolean, line)]), axis)
        members = self.constraints()
        return members[0] if len(members) == 1 else Junction(True, members)

    def constraints(self) -> list[BoolExpr]:
        """Its cells as constraints; linear comparisons come together as one."""
        if isinstance(self._cells, Tests) and (self._axes is None or self.size):
            block = vectorised.block(self._cells, self._positions.ravel())
            if block is not None:
                return [block]
        return self.flat if self._cells.boolean else list(map(as_boolean, self.flat))

    @overload
    def any(self, axis: None = None) -> BoolExpr: ...
    @overload
    def any(self, axis: SomeAxes) -> Any: ...
    def any(self, axis: Axes = None) -> Any:
        return self.reduce(lambda line: Junction(False, [*map(as_boolean, line)]), axis)

    def __radd__(self, other: object) -> Array:
        refuse_appending(other)
        return _METHODS.combine(operator.add, other, self)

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
        return _METHODS.combine(operator.eq, self, other)

    def __ne__(self, other: object) -> Array:  # type: ignore[override]
        return _METHODS.combine(operator.ne, self, other)

    def __matmul__(self, other: object) -> Any:
        return _METHODS.matrix_product(self, other)

    def __rmatmul__(self, other: object) -> Any:
        return _METHODS.matrix_product(other, self)

    def dot(self, other: object) -> Any:
        if self.ndim > 1 and goes_by_position(self._axes) and _METHODS.array(other).ndim > 2:
            raise ModelError("NumPy's `dot` and `@` differ on stacks of matrices: write `@`")
        return self @ other

    def __neg__(self) -> Array:
        return self * -1

    def __pos__(self) -> Array:
        return self

    def __abs__(self) -> Array:
        return _METHODS.elementwise(operator.abs, self)

    def __invert__(self) -> Array:
        if isinstance(self._cells, Tests):
            opposite = Tests(self._cells.sums, self._cells.relation ^ 1)
            return Array(opposite, self._positions, self._axes)
        return _METHODS.elementwise(operator.invert, self)

    __truediv__, __rtruediv__ = _operator(operator.truediv), _operator(operator.truediv, True)

    def __bool__(self) -> bool:
        raise ModelError(NO_TRUTH_VALUE)

    def __hash__(self) -> int:
        return id(self)

    def __array__(self, dtype: object = None, copy: object = None) -> np.ndarray[Any, Any]:
        refuse_subscript(sys._getframe(1))
        if not goes_by_position(self._axes):
            raise ModelError(
                "NumPy and pandas would use this array by position, and lose its labels: use an "
                "operator (`array @ series` for `series @ array`), `.to_pandas()` or "
                "`.unlabelled()`"
            )
        return object_array(self.flat).reshape(self.shape)

    def __array_function__(self, function: Any, types: Any, arguments: Any, options: Any) -> Any:
        return _METHODS.numpy_function(function, arguments, options)

    def __repr__(self) -> str:
        if self._axes is not None:
            return self._labelled_text(self._axes)
        if self.size > _PRINTED_CELLS:
            first, last = self.ravel()[0], self.ravel()[-1]
            return f"<array of shape {self.shape}: {first}, ..., {last}>"
        return f"cp.array({self.tolist()})"


def whole(cells: Cells, shape: tuple[int, ...], axes: Frame | None = None) -> Array:
    positions = np.arange(math.prod(shape))
    return Array(cells, positions if len(shape) == 1 else positions.reshape(shape), axes)


def scalars(items: list[Expr], shape: tuple[int, ...], axes: Frame | None = None) -> Array:
    return whole(Scalars(items, all(map(isinstance, items, repeat(BoolExpr)))), shape, axes)


def object_array(items: list[Any]) -> np.ndarray[Any, Any]:
    return np.fromiter(items, dtype=object, count=len(items))


def mentions_expression(index: object, depth: int = 0) -> bool:
    if not isinstance(index, (tuple, list)):
        return isinstance(index, (Expr, Array))
    for part in index:
        if type(part) not in (int, slice) and mentions_expression(part, deeper(depth)):
            return True
    return False
