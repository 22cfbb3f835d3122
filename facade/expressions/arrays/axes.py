"""The names and labels of an array's axes."""

from __future__ import annotations

import datetime
import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from unanim.errors import ModelError

Labels: TypeAlias = tuple[Hashable, ...]
Integers: TypeAlias = np.ndarray[Any, np.dtype[np.int64]]
ABSENT = -1
"""The position of what is not there."""
_LISTED = 5


@dataclass(frozen=True, eq=False)
class Axis:
    name: str | None
    labels: Labels
    columns: Mapping[str, Labels] = field(default_factory=dict)
    """More facts on each label: the columns of the DataFrame whose rows it runs along."""
    keys: tuple[str, ...] = ()
    """The columns that describe a label better than it does itself."""
    stacked: bool = False
    """Whether each label is the tuple of its keys, as in a MultiIndex."""
    loose: bool = False
    """Whether it came with data, whose axes are also recognised by their labels."""
    borrowed: bool = False
    """Whether variables took it, and its name, from data. Its labels then identify it too."""

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def counts_from_zero(self) -> bool:
        return self.labels == tuple(range(len(self)))

    @cached_property
    def places(self) -> dict[Hashable, int]:
        return dict(zip(self.labels, range(len(self.labels)), strict=True))

    @cached_property
    def is_numbering(self) -> bool:
        """Whether it is pandas' default index, whose labels say no more than positions do."""
        return self.loose and self.name is None and self.counts_from_zero

    @property
    def title(self) -> str:
        return f"the axis {self.name!r}" if self.name else "the unnamed axis"

    def place(self, label: Any) -> int:
        """The position of a label. A date may be given as it prints."""
        try:
            return self.places[label]
        except (KeyError, TypeError):
            if isinstance(label, (str, datetime.date)):
                for place, known in enumerate(self.labels):
                    if isinstance(known, datetime.date) and text(known) == text(label):
                        return place
        advice = "; for a position write `.iloc[...]`" if isinstance(label, int) else ""
        raise LabelError(
            f"{self.title} has no label {label!r:.80}: it has {listing(self.labels)}{advice}"
        )

    def taken(self, places: Iterable[int]) -> Axis:
        """The axis of just these labels."""
        chosen = list(places)
        columns = {name: _at(column, chosen) for name, column in self.columns.items()}
        return replace(self, labels=_at(self.labels, chosen), columns=columns).checked()

    def checked(self) -> Axis:
        try:
            repeats = len(self.places) < len(self)
        except TypeError as error:
            raise ModelError(f"the labels of {self.title} must be hashable: {error}") from None
        if repeats:
            twice = (each for at, each in enumerate(self.labels) if self.places[each] != at)
            raise ModelError(f"{self.title} has a duplicate label: {listing(dict.fromkeys(twice))}")
        return self

    def described(self, place: int) -> dict[str, Hashable]:
        if self.keys:
            return {key: self.columns[key][place] for key in self.keys}
        return {self.name or "row": self.labels[place]}


class LabelError(ModelError, KeyError):
    """An axis lacks a label that was asked for."""

    __str__ = ModelError.__str__


Frame: TypeAlias = tuple[Axis, ...]
"""The axes of a labelled array, in order."""


class LabelledShape(tuple[int, ...]):
    """The shape of a declaration of variables, with its axes."""

    axes: Frame

    def __new__(cls, axes: Frame) -> LabelledShape:
        shape = super().__new__(cls, map(len, axes))
        shape.axes = axes
        return shape

    def __getnewargs__(self) -> tuple[Any, ...]:
        return (self.axes,)

    def subscript(self, cell: int) -> str:
        """The index that picks a cell, counted row after row."""
        places = zip(self.axes, _unravelled(self.axes, cell), strict=True)
        return ", ".join(literal(axis.labels[place]) for axis, place in places)


class Place(NamedTuple):
    """Where in a labelled array a constraint stood, counted row after row."""

    axes: Frame
    cell: int
    is_block: bool = False
    """Whether it is a block of linear comparisons, with a row for this cell and each later one."""

    def labels(self, row: int = 0) -> dict[str, Hashable]:
        return cell_labels(self.axes, self.cell + row)


def axes_of(shape: Sequence[int]) -> Frame | None:
    return shape.axes if isinstance(shape, LabelledShape) else None


def stacked_axis(columns: Mapping[str, Labels], loose: bool = False) -> Axis:
    """An axis whose labels are the rows of these columns."""
    labels = tuple(zip(*columns.values(), strict=True))
    return Axis(", ".join(columns), labels, columns, tuple(columns), True, loose).checked()


def checked_frame(axes: Iterable[Axis]) -> Frame:
    frame = tuple(axes)
    names = [axis.name for axis in frame if axis.name is not None]
    for name in names:
        if names.count(name) > 1:
            raise ModelError(f"two axes would be named {name!r}: `.rename` one of them")
    return frame


def dimension(axes: Frame | None, name: object) -> int:
    """The position of the axis of that name."""
    if axes is None:
        raise ModelError(
            f"this array has no labels, so no axis {name!r:.80}: give its shape as a dict of labels"
        )
    for position, axis in enumerate(axes):
        if axis.name == name and name is not None:
            return position
    raise ModelError(f"there is no axis {name!r:.80}: the array has {names_of(axes)}")


def column_holder(axes: Frame, name: object) -> int | None:
    """The position of the first axis with a column of that name."""
    return next((at for at, axis in enumerate(axes) if name in axis.columns), None)


def cell_labels(axes: Frame, cell: int) -> dict[str, Hashable]:
    """The labels of a cell, counted row after row, by the names of their axes."""
    found: dict[str, Hashable] = {}
    for axis, place in zip(axes, _unravelled(axes, cell), strict=True):
        for name, label in axis.described(place).items():
            found[f"{name}_{len(found)}" if name in found else name] = label
    return found


def member_name(name: str | None, labels: Mapping[str, Hashable]) -> str:
    """As in `cover[day=Mon, shift=early]`."""
    return (name or "") + (f"[{written(labels)}]" if labels else "")


def written(labels: Mapping[str, Hashable]) -> str:
    """As in `day=Mon, shift=early`."""
    return ", ".join(f"{name}={text(label)}" for name, label in labels.items())


def text(label: object) -> str:
    if isinstance(label, datetime.datetime) and label.time() == datetime.time():
        return str(label.date())
    return str(label)


def listing(labels: Iterable[object]) -> str:
    every = list(labels)
    shown = ", ".join(f"{label!r:.60}" for label in every[:_LISTED]) or "none"
    return shown + (f" and {len(every) - _LISTED:,} more" if len(every) > _LISTED else "")


def names_of(axes: Iterable[Axis]) -> str:
    return ", ".join(repr(axis.name) if axis.name else "an unnamed axis" for axis in axes)


def size_of(axes: Frame) -> int:
    return math.prod(map(len, axes))


def literal(label: object) -> str:
    """Python for a label; one that has no literal, such as a date, is given as it prints."""
    if type(label) is tuple:
        return f"({', '.join(map(literal, label))}{',' * (len(label) == 1)})"
    return repr(label if type(label) in (str, int, bool, float) else text(label))


def _at(labels: Labels, places: list[int]) -> Labels:
    return tuple(map(labels.__getitem__, places))


def _unravelled(axes: Frame, cell: int) -> list[int]:
    places = []
    for axis in reversed(axes):
        cell, place = divmod(cell, len(axis))
        places.append(place)
    return places[::-1]
