"""What `groupby` and `windows` give."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, Generic, TypeVar, cast

import numpy as np

from unanim.expressions.arrays.axes import Axis, Frame, checked_frame
from unanim.expressions.base import Expr

AnArray = TypeVar("AnArray")
"""`Array`, whose methods give groups."""


class Groups(Generic[AnArray]):
    """Sets of positions along one axis of an array. A reduction leaves one cell for each set."""

    def __init__(
        self, cells: AnArray, along: int, axis: Axis | None, members: Sequence[Sequence[int]]
    ) -> None:
        self._cells: Any = cells
        self._along = along
        self._axis = axis
        self._members = members

    def sum(self) -> AnArray:
        return self._reduced(lambda lines: lines.sum(-1))

    def min(self) -> AnArray:
        return self._reduced(lambda lines: lines.min(-1))

    def max(self) -> AnArray:
        return self._reduced(lambda lines: lines.max(-1))

    def mean(self) -> AnArray:
        return self._reduced(lambda lines: lines.mean(-1))

    def spread(self) -> AnArray:
        return self._reduced(lambda lines: lines.spread(-1))

    def deviation(self) -> AnArray:
        return self._reduced(lambda lines: lines.deviation(-1))

    def var(self) -> AnArray:
        return self._reduced(lambda lines: lines.var(-1))

    def any(self) -> AnArray:
        return self._reduced(lambda lines: lines.any(-1))

    def all(self) -> AnArray:
        return self._reduced(lambda lines: lines.all(-1))

    def reduce(self, function: Callable[[list[Any]], Expr]) -> AnArray:
        """Apply a function, such as `cp.all_different`, to the list of each group's cells."""
        return self._reduced(lambda lines: lines.reduce(function, -1))

    def __len__(self) -> int:
        return len(self._members)

    def __iter__(self) -> Iterator[tuple[Hashable, AnArray]]:
        """Each group's label and cells."""
        labels = range(len(self)) if self._axis is None else self._axis.labels
        before = [slice(None)] * self._along
        for label, members in zip(labels, self._members, strict=True):
            yield label, self._cells.iloc[(*before, list(members))]

    def _reduced(self, reduction: Callable[[Any], Any]) -> AnArray:
        """Groups of one size are reduced together, so that sums stay vectorised."""
        by_size: dict[int, list[int]] = {}
        for group, members in enumerate(self._members):
            by_size.setdefault(len(members), []).append(group)
        lines = self._cells.unlabelled().swapaxes(self._along, -1)
        parts = []
        for size, groups in (by_size or {1: []}).items():
            index = np.array([self._members[group] for group in groups], np.int64)
            parts.append(reduction(lines[..., index.reshape(len(groups), size)]))
        whole: Any = parts[0]
        if len(parts) > 1:
            order = np.argsort([group for groups in by_size.values() for group in groups])
            whole = np.concatenate(parts, axis=-1)[..., order]
        result = whole.swapaxes(self._along, -1)
        axes = self._cells.axes
        if axes is not None and self._axis is not None:
            result = result.with_axes(replaced(axes, self._along, self._axis))
        return cast(AnArray, result)


def replaced(axes: Frame, along: int, axis: Axis) -> Frame:
    return checked_frame((*axes[:along], axis, *axes[along + 1 :]))
