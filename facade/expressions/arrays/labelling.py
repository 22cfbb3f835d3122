"""The methods of an array that go by its labels. `unanim.labels` does their work."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from unanim.errors import ModelError
from unanim.expressions.arrays.axes import (
    Frame,
    Labels,
    Place,
    cell_labels,
    checked_frame,
    listing,
    written,
)
from unanim.expressions.arrays.cells import Cells, Tests
from unanim.expressions.arrays.frames import shape_axes, with_labels
from unanim.expressions.printing import escaped

if TYPE_CHECKING:
    from unanim.expressions.arrays.axes import Integers
    from unanim.expressions.arrays.core import Array, Axes
    from unanim.labels.grouping import Groups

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
    _axes: Frame | None
    _cells: Cells
    _positions: Integers

    @property
    def _array(self) -> Array:
        return cast("Array", self)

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

    def rename(self, names: Mapping[str, str] | None = None, /, **more: str) -> Array:
        """The array with new names for some axes, as in `rename(city="to")`."""
        axes = list(self.required_axes())
        for old, new in {**(names or {}), **more}.items():
            at = self._array.dimension(old)
            axes[at] = (shape_axes({new: axes[at]}) or ())[0]
        return self._array.with_axes(checked_frame(axes))

    def to_pandas(self) -> Any:
        """Its expressions in a Series or DataFrame."""
        return with_labels(self.required_axes(), np.asarray(self._array.unlabelled()))

    def sel(self, labels: Mapping[str, Any] | None = None, /, **more: Any) -> Any:
        """Select by axis name: one label, a list, a slice of labels, or a Series of Booleans."""
        from unanim.labels.selection import by_names

        return by_names(self._array, {**(labels or {}), **more})

    @property
    def loc(self) -> Indexer:
        """Index by label; a slice includes its last label."""
        from unanim.labels.selection import by_labels

        return Indexer(lambda index: by_labels(self._array, index, integer_slices=True))

    @property
    def iloc(self) -> Indexer:
        """Index by position, and keep the labels."""
        from unanim.labels.selection import by_positions

        return Indexer(lambda index: by_positions(self._array, index))

    def at(self, rows: object) -> Array:
        """The cells that the rows of a DataFrame name, in columns named after axes."""
        from unanim.labels.selection import at_rows

        return at_rows(self._array, rows)

    def align(self, data: object, fill: object = None) -> Array:
        """Data on this array's labels: extra labels are dropped, and missing ones get `fill`."""
        from unanim.labels.selection import aligned

        return aligned(self._array, data, fill)

    def groupby(
        self, key: object, by: object = None, *, name: str | None = None, labels: object = None
    ) -> Groups:
        """Group by columns' names, by a Series, or an axis `by` a Series, dict or function.

        The groups form an axis of that `name`; `labels` lists them all, empty ones included.
        """
        from unanim.labels.grouping import grouped

        return grouped(self._array, key, by, name, labels)

    def windows(self, axis: int | str, length: int, *, cyclic: bool = False) -> Groups:
        """Each run of `length` neighbours along an axis, under the label of its first."""
        from unanim.labels.grouping import windows

        return windows(self._array, axis, length, cyclic)

    def shift(
        self, axis: int | str, steps: int = 1, *, fill: object = 0, cyclic: bool = False
    ) -> Array:
        """Under each label, the cell that stood `steps` earlier; `fill` where there is none."""
        from unanim.labels.grouping import shifted

        return shifted(self._array, axis, steps, fill, cyclic)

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
        from unanim.labels.grouping import reduced_levels

        levels = self._levels(axis)
        if not isinstance(axis, str) and len(levels) < len(axis):
            raise ModelError(
                f"reduce over the levels {listing(levels)} and other axes in two steps"
            )
        return reduced_levels(self._array, levels, reduction)

    def _labelled_text(self, axes: Frame) -> str:
        sizes = " x ".join(f"{axis.name or 'row'}: {len(axis)}" for axis in axes)
        shown = self._cells.expressions(self._positions.flat[:_PRINTED_CELLS])
        lines = [f"  {written(cell_labels(axes, at))}: {cell}" for at, cell in enumerate(shown)]
        if hidden := self._positions.size - len(shown):
            lines.append(f"  ... and {hidden:,} more")
        return "\n".join(map(escaped, [f"<array of {sizes}>", *lines]))
