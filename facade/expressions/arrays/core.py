"""The array type: a table of cells, and the positions in it that make up the array."""

from __future__ import annotations

import math
import operator
import sys
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NoReturn, overload

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from unanim.errors import ArrayIndexError, ModelError
from unanim.expressions.arrays import vectorised
from unanim.expressions.arrays.alignment import fitted, goes_by_position, spanned
from unanim.expressions.arrays.axes import (
    ABSENT,
    Frame,
    Integers,
    LabelledShape,
    Labels,
    Place,
    cell_labels,
    checked_frame,
    dimension,
    listing,
    written,
)
from unanim.expressions.arrays.cells import Cells, Constants, Padded, Tests, Variables
from unanim.expressions.arrays.frames import shape_axes, with_labels
from unanim.expressions.base import (
    NO_TRUTH_VALUE,
    BoolExpr,
    Expr,
    refuse_appending,
)
from unanim.expressions.nodes import Junction, as_boolean, as_number, is_constant, total
from unanim.expressions.printing import escaped
from unanim.expressions.subscripts import refuse_subscript
from unanim.reals.cells import Weighted
from unanim.support.sizes import check_shape

if TYPE_CHECKING:
    from unanim.labels.grouping import Groups

SomeAxes = int | str | tuple[int | str, ...] | list[str]
Axes = SomeAxes | None
_PRINTED_CELLS = 200
_PRINTED_LABELS = 12
_FASTER_AS_SCALARS = 30


def _operator(
    operation: Callable[[Any, Any], Any], reflected: bool = False
) -> Callable[[Array, object], Array]:
    def method(self: Array, other: object) -> Array:
        return (
            operations.combine(operation, other, self)
            if reflected
            else operations.combine(operation, self, other)
        )

    return method


class Indexer:
    """What `loc` and `iloc` give: square brackets that call a function."""

    def __init__(self, function: Callable[[Any], Any]) -> None:
        self._function = function

    def __getitem__(self, index: Any) -> Any:
        return self._function(index)


class Array:
    """An immutable n-dimensional array of expressions, whose axes may have names and labels."""

    __slots__ = ("_axes", "_cells", "_positions")
    __array_ufunc__ = None
    __pandas_priority__ = 5000

    def __init__(self, cells: Cells, positions: Integers, axes: Frame | None = None) -> None:
        self._cells = cells
        self._positions = positions
        self._axes = axes or None

    @property
    def axes(self) -> Frame | None:
        return self._axes

    @property
    def labels(self) -> dict[str | None, Labels]:
        """The labels of each axis, by its name."""
        return {axis.name: axis.labels for axis in self._axes or ()}

    def required_axes(self) -> Frame:
        if self._axes is None:
            raise ModelError("this array has no labels: give its shape as a dict of labels")
        return self._axes

    def dimension(self, axis: int | str) -> int:
        """The position of an axis, given by name or number."""
        if isinstance(axis, str):
            return dimension(self._axes, axis)
        try:
            return normalize_axis_tuple(axis, self.ndim)[0]
        except (ValueError, TypeError) as error:
            raise ModelError(f"bad axis {axis!r} for shape {self.shape}: {error}") from None

    def with_axes(self, axes: Frame | None) -> Array:
        return Array(self._cells, self._positions, axes)

    def unlabelled(self) -> Array:
        """The same cells, to be indexed and combined by position."""
        return Array(self._cells, self._positions)

    def rename(self, names: Mapping[str, str] | None = None, /, **more: str) -> Array:
        """The array with new names for some axes, as in `rename(city="to")`."""
        axes = list(self.required_axes())
        for old, new in {**(names or {}), **more}.items():
            at = self.dimension(old)
            axes[at] = (shape_axes({new: axes[at]}) or ())[0]
        return self.with_axes(checked_frame(axes))

    def to_pandas(self) -> Any:
        """Its expressions in a Series or DataFrame."""
        return with_labels(self.required_axes(), np.asarray(self.unlabelled()))

    def sel(self, labels: Mapping[str, Any] | None = None, /, **more: Any) -> Any:
        """Select by axis name: one label, a list, a slice of labels, or a Series of Booleans."""
        from unanim.labels.selection import by_names

        return by_names(self, {**(labels or {}), **more})

    @property
    def loc(self) -> Indexer:
        """Index by label; a slice includes its last label."""
        from unanim.labels.selection import by_labels

        return Indexer(lambda index: by_labels(self, index, integer_slices=True))

    @property
    def iloc(self) -> Indexer:
        """Index by position, and keep the labels."""
        from unanim.labels.selection import by_positions

        return Indexer(lambda index: by_positions(self, index))

    def at(self, rows: object) -> Array:
        """The cells that the rows of a DataFrame name, in columns named after axes."""
        from unanim.labels.selection import at_rows

        return at_rows(self, rows)

    def align(self, data: object, fill: object = None) -> Array:
        """Data on this array's labels: extra labels are dropped, and missing ones get `fill`."""
        axes, cells = self.required_axes(), building.array(data)
        wanted = fitted(axes, building.operand(cells, data), strict=False, gaps=fill is not None)
        kept = spanned(axes, building.operand(cells, data))
        wanted = wanted.reshape([len(axes[at]) for at in kept])
        return cells.filled(wanted, fill).with_axes(tuple(axes[at] for at in kept))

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
        return building.array([*self.flat, filler]).rearranged(lambda every: every[numbers])

    def groupby(
        self, key: object, by: object = None, *, name: str | None = None, labels: object = None
    ) -> Groups:
        """Group by columns' names, by a Series, or an axis `by` a Series, dict or function.

        The groups form an axis of that `name`; `labels` lists them all, empty ones included.
        """
        from unanim.labels.grouping import grouped

        return grouped(self, key, by, name, labels)

    def windows(self, axis: int | str, length: int, *, cyclic: bool = False) -> Groups:
        """Each run of `length` neighbours along an axis, under the label of its first."""
        from unanim.labels.grouping import windows

        return windows(self, axis, length, cyclic)

    def shift(
        self, axis: int | str, steps: int = 1, *, fill: object = 0, cyclic: bool = False
    ) -> Array:
        """Under each label, the cell that stood `steps` earlier; `fill` where there is none."""
        from unanim.labels.grouping import shifted

        return shifted(self, axis, steps, fill, cyclic)

    @property
    def shape(self) -> tuple[int, ...]:
        """With labels it carries those too, so that it can declare a like array."""
        return tuple(self._positions.shape) if self._axes is None else LabelledShape(self._axes)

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
        return building.object_array(self.flat).reshape(self.shape).tolist()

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
            from unanim.labels.selection import by_labels

            return by_labels(self, index)
        if type(index) is not int and operations.mentions_expression(index):
            return operations.by_expressions(
                self.unlabelled(), index if isinstance(index, tuple) else (index,)
            )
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
        """Apply a NumPy function that only moves, repeats or drops cells, such as `np.fliplr`.

        The result has no labels.
        """
        try:
            positions = np.asarray(function(self._positions))
        except (ValueError, MemoryError) as error:
            raise ModelError(f"{error} (the array has shape {self.shape})") from None
        check_shape(positions.shape)
        return Array(self._cells, positions)

    def reshape(self, *shape: Any) -> Array:
        return self.rearranged(lambda positions: positions.reshape(*shape))

    def transpose(self, *axes: Any) -> Array:
        given = axes[0] if len(axes) == 1 and not isinstance(axes[0], (int, str)) else axes
        order = list(
            map(
                self.dimension, range(self.ndim)[::-1] if given is None or not len(given) else given
            )
        )
        moved = self.rearranged(lambda positions: positions.transpose(order))
        return moved.with_axes(self._axes and tuple(self._axes[at] for at in order))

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
        if axis == positions.ndim - 1:
            return (
                positions.ravel(),
                positions.shape[:-1],
                positions.shape[-1],
                frame and frame[:-1],
            )
        axes = list(map(self.dimension, axis if isinstance(axis, (tuple, list)) else [axis]))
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

    def _levels(self, axis: Axes) -> list[str]:
        """The names among these that are levels of a stacked axis, and no axes themselves."""
        if self._axes is None or axis is None:
            return []
        levels = {key for each in self._axes if each.stacked for key in each.keys}
        names = axis if isinstance(axis, (tuple, list)) else [axis]
        return [str(name) for name in names if name in levels and name not in self.labels]

    def _without_levels(self, axis: Any, reduction: Callable[[Any, Axes], Any]) -> Any:
        from unanim.labels.grouping import reduced_levels

        levels = self._levels(axis)
        if not isinstance(axis, str) and len(levels) < len(axis):
            raise ModelError(
                f"reduce over the levels {listing(levels)} and other axes in two steps"
            )
        return reduced_levels(self, levels, reduction)

    def reduce(self, function: Callable[[list[Any]], Expr], axis: Axes = None) -> Any:
        """Apply a function to the list of expressions along each line of the given axes."""
        if self._levels(axis):
            return self._without_levels(axis, lambda cells, along: cells.reduce(function, along))
        positions, shape, length, axes = self._grouped(axis)
        items = self._cells.expressions(positions)
        lines = range(math.prod(shape))
        reduced = [function(items[k * length : (k + 1) * length]) for k in lines]
        return building.scalars(reduced, shape, axes) if shape else reduced[0]

    @overload
    def sum(self, axis: None = None) -> Expr: ...
    @overload
    def sum(self, axis: SomeAxes) -> Any: ...
    def sum(self, axis: Axes = None) -> Any:
        if axis is None and self.size <= _FASTER_AS_SCALARS and self.owner is not None:
            return total(self.flat)
        if self._levels(axis):
            return self._without_levels(axis, Array.sum)
        positions, shape, length, axes = self._grouped(axis)
        if isinstance(self._cells, Weighted):
            lines = list(map(self._cells.total, positions.reshape(math.prod(shape), length)))
            return building.scalars(lines, shape, axes) if shape else lines[0]
        sums = self._cells.linear(positions)
        totals = sums and vectorised.add_up(sums, math.prod(shape), length)
        if totals is None:
            return self.reduce(total, axis)
        return building.whole(totals, shape, axes) if shape else totals.expression(0)

    @overload
    def min(self, axis: None = None) -> Expr: ...
    @overload
    def min(self, axis: SomeAxes) -> Any: ...
    def min(self, axis: Axes = None) -> Any:
        from unanim.catalogue.values.extrema import minimum

        return self.reduce(minimum, axis)

    @overload
    def max(self, axis: None = None) -> Expr: ...
    @overload
    def max(self, axis: SomeAxes) -> Any: ...
    def max(self, axis: Axes = None) -> Any:
        from unanim.catalogue.values.extrema import maximum

        return self.reduce(maximum, axis)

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
        return list(map(as_boolean, self.flat))

    def places(self, count: int) -> list[Place]:
        """Where each of its `count` constraints stands, if it has labels."""
        if self._axes is None:
            return []
        is_block = count == 1 and isinstance(self._cells, Tests)
        return [Place(self._axes, cell, is_block) for cell in range(count)]

    @overload
    def any(self, axis: None = None) -> BoolExpr: ...
    @overload
    def any(self, axis: SomeAxes) -> Any: ...
    def any(self, axis: Axes = None) -> Any:
        return self.reduce(lambda line: Junction(False, [*map(as_boolean, line)]), axis)

    def __radd__(self, other: object) -> Array:
        refuse_appending(other)
        return operations.combine(operator.add, other, self)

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
        return operations.combine(operator.eq, self, other)

    def __ne__(self, other: object) -> Array:  # type: ignore[override]
        return operations.combine(operator.ne, self, other)

    def __matmul__(self, other: object) -> Any:
        return operations.matrix_product(self, other)

    def __rmatmul__(self, other: object) -> Any:
        return operations.matrix_product(other, self)

    def dot(self, other: object) -> Any:
        return self @ other

    def __neg__(self) -> Array:
        return self * -1

    def __pos__(self) -> Array:
        return self

    def __abs__(self) -> Array:
        return operations.elementwise(operator.abs, self)

    def __invert__(self) -> Array:
        if isinstance(self._cells, Tests):
            opposite = Tests(self._cells.sums, self._cells.relation ^ 1)
            return Array(opposite, self._positions, self._axes)
        return operations.elementwise(operator.invert, self)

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
        return building.object_array(self.flat).reshape(self.shape)

    def __array_function__(self, function: Any, types: Any, arguments: Any, options: Any) -> Any:
        from unanim.expressions.arrays.numpy_functions import apply

        return apply(function, arguments, options)

    def __repr__(self) -> str:
        if self._axes is not None:
            return _labelled_text(self, self._axes)
        if self.size > _PRINTED_CELLS:
            first, last = self.ravel()[0], self.ravel()[-1]
            return f"<array of shape {self.shape}: {first}, ..., {last}>"
        return f"cp.array({self.tolist()})"


def _labelled_text(cells: Array, axes: Frame) -> str:
    sizes = " x ".join(f"{axis.name or 'row'}: {len(axis)}" for axis in axes)
    shown = cells.ravel()[:_PRINTED_LABELS].flat
    lines = [f"  {written(cell_labels(axes, at))}: {cell}" for at, cell in enumerate(shown)]
    rest = [f"  ... and {cells.size - len(shown):,} more"] * (cells.size > len(shown))
    return "\n".join(map(escaped, [f"<array of {sizes}>", *lines, *rest]))


# These make arrays, and so need the class above.
from unanim.expressions.arrays import building, operations  # noqa: E402
