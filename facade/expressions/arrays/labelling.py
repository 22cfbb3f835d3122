"""The methods of an array that go by its labels. `unanim.labels` does their work."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, Self

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from unanim.errors import ModelError
from unanim.expressions.arrays.axes import (
    Frame,
    Integers,
    Labels,
    Place,
    cell_labels,
    checked_frame,
    dimension,
    listing,
    written,
)
from unanim.expressions.arrays.cells import Cells, Tests
from unanim.expressions.arrays.frames import shape_axes, with_labels
from unanim.expressions.arrays.groups import Groups
from unanim.expressions.arrays.methods import METHODS, Methods
from unanim.support.text import escaped

SomeAxes = int | str | tuple[int | str, ...] | list[str]
Axes = SomeAxes | None
_PRINTED_CELLS = 12


class Indexer:
    """What `loc` and `iloc` give: square brackets that call a function."""

    def __init__(self, function: Callable[[Any], Any]) -> None:
        self._function = function

    def __getitem__(self, index: Any) -> Any:
        return self._function(index)


class Labelling:
    """The base of `Array`, and of nothing else."""

    __slots__ = ("_axes", "_cells", "_positions")
    _methods: Methods[Self] = METHODS

    def __init__(self, cells: Cells, positions: Integers, axes: Frame | None = None) -> None:
        self._cells = cells
        self._positions = positions
        self._axes = axes or None

    def dimension(self, axis: int | str) -> int:
        """The position of an axis, given by name or number."""
        if isinstance(axis, str):
            return dimension(self._axes, axis)
        try:
            return normalize_axis_index(axis, self._positions.ndim)
        except (ValueError, TypeError, OverflowError) as error:
            raise ModelError(
                f"bad axis {axis!r} for shape {self._positions.shape}: {error}"
            ) from None

    def with_axes(self, axes: Frame | None) -> Self:
        return type(self)(self._cells, self._positions, axes)

    def unlabelled(self) -> Self:
        """The same cells, to be indexed and combined by position."""
        return type(self)(self._cells, self._positions)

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

    def rename(self, names: Mapping[str, str] | None = None, /, **more: str) -> Self:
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
        return METHODS.by_names(self, {**(labels or {}), **more})

    @property
    def loc(self) -> Indexer:
        """Index by label; a slice includes its last label."""
        return Indexer(lambda index: METHODS.by_labels(self, index, True))

    @property
    def iloc(self) -> Indexer:
        """Index by position, and keep the labels."""
        return Indexer(lambda index: METHODS.by_positions(self, index))

    def at(self, rows: object) -> Self:
        """The cells that the rows of a DataFrame name, in columns named after axes."""
        return self._methods.at_rows(self, rows)

    def align(self, data: object, fill: object = None) -> Self:
        """Data on this array's labels: extra labels are dropped, and missing ones get `fill`."""
        return self._methods.aligned(self, data, fill)

    def groupby(
        self, key: object, by: object = None, *, name: str | None = None, labels: object = None
    ) -> Groups[Self]:
        """Group by columns' names, by a Series, or an axis `by` a Series, dict or function.

        The groups form an axis of that `name`; `labels` lists them all, empty ones included.
        """
        return self._methods.grouped(self, key, by, name, labels)

    def windows(self, axis: int | str, length: int, *, cyclic: bool = False) -> Groups[Self]:
        """Each run of `length` neighbours along an axis, under the label of its first."""
        return self._methods.windows(self, axis, length, cyclic)

    def shift(
        self, axis: int | str, steps: int = 1, *, fill: object = 0, cyclic: bool = False
    ) -> Self:
        """Under each label, the cell that stood `steps` earlier; `fill` where there is none."""
        return self._methods.shifted(self, axis, steps, fill, cyclic)

    def places(self, count: int) -> list[Place]:
        """Where each of its `count` constraints stands, if it has labels."""
        if self._axes is None:
            return []
        is_block = count == 1 and isinstance(self._cells, Tests)
        return [Place(self._axes, cell, is_block) for cell in range(count)]

    def _levels(self, axis: Axes) -> list[str]:
        """The names among these that are levels of a stacked axis, and no axes themselves."""
        if self._axes is None or axis is None:
            return []
        levels = {key for each in self._axes if each.stacked for key in each.keys}
        names = axis if isinstance(axis, (tuple, list)) else [axis]
        return [str(name) for name in names if name in levels and name not in self.labels]

    def _without_levels(self, axis: Any, reduction: Callable[[Any, Axes], Any]) -> Any:
        levels = self._levels(axis)
        if not isinstance(axis, str) and len(levels) < len(axis):
            raise ModelError(
                f"reduce over the levels {listing(levels)} and other axes in two steps"
            )
        return METHODS.reduced_levels(self, levels, reduction)

    def _labelled_text(self, axes: Frame) -> str:
        sizes = " x ".join(f"{axis.name or 'row'}: {len(axis)}" for axis in axes)
        shown = self._cells.expressions(self._positions.flat[:_PRINTED_CELLS])
        lines = [f"  {written(cell_labels(axes, at))}: {cell}" for at, cell in enumerate(shown)]
        if hidden := self._positions.size - len(shown):
            lines.append(f"  ... and {hidden:,} more")
        return "\n".join(map(escaped, [f"<array of {sizes}>", *lines]))
