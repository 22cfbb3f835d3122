"""Reads the data of places and vehicles: by label if it has labels, and else by position."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np

from unanim.errors import ModelError
from unanim.expressions.arguments import is_many
from unanim.expressions.arrays import Array, array
from unanim.expressions.arrays.axes import Axis, Integers, listing
from unanim.expressions.arrays.frames import (
    as_dict,
    in_order,
    index_axis,
    is_data,
    is_pandas,
    labels_in,
    shape_axes,
)
from unanim.expressions.numbers import integer, integer_array, is_endless, plain

MAX_NODES = 5_000


class Labels:
    """The places or the vehicles of a fleet, in order."""

    def __init__(self, noun: str, labels: Iterable[Hashable], is_labelled: bool) -> None:
        (self._axis,) = shape_axes({noun: labels}) or (Axis(noun, ()),)
        self.noun = noun
        self.labels = self._axis.labels
        self.is_labelled = is_labelled

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def shape(self) -> Any:
        return {self.noun: self.labels} if self.is_labelled else len(self)

    def array(self, cells: Sequence[object]) -> Array:
        return array(cells, self.shape) if self.is_labelled else array(cells)

    def position(self, label: object) -> int:
        try:
            return self._axis.places[plain(label)]
        except (KeyError, TypeError):
            raise ModelError(
                f"there is no {self.noun} {label!r:.80}: there are {listing(self.labels)}"
            ) from None

    def each(self, data: Any, what: str, defaults: dict[int, Any] | None = None) -> list[Any]:
        """A value for each. Labelled data may lack the positions that have defaults."""
        if is_pandas(data, "DataFrame"):
            raise ModelError(f"{what} must be one column, not a DataFrame")
        if is_data(data):
            given = as_dict(data)
            self._check_labels(list(given), what, defaults or {})
            filled = {self.labels[at]: value for at, value in (defaults or {}).items()} | given
            return [filled[label] for label in self.labels]
        if isinstance(data, str) or not is_many(data):
            return [data] * len(self)
        values = list(labels_in(data))
        if self.is_labelled and self.noun == "place":
            raise ModelError(
                f"the places have labels and {what} has none, so they could only pair up by "
                "position: give a Series or a dict"
            )
        if len(values) != len(self):
            raise ModelError(f"{what} has {len(values)} values for {len(self)} {self.noun}s")
        return values

    def numbers(self, data: Any, what: str, defaults: dict[int, Any] | None = None) -> list[int]:
        values = self.each(data, what, defaults)
        return [self._number(at, value, what, False) for at, value in enumerate(values)]

    def limits(self, data: Any, what: str, sign: int, signed: bool = False) -> list[int | None]:
        """As `numbers`, with None for each that is infinite in the direction of `sign`."""
        values = enumerate(self.each(data, what))
        return [
            None if is_endless(value, sign) else self._number(at, value, what, signed)
            for at, value in values
        ]

    def _number(self, at: int, value: Any, what: str, signed: bool) -> int:
        owner = f"{what} of {self.noun} {self.labels[at]!r}"
        try:
            number = integer(value)
        except ModelError as error:
            raise ModelError(f"{owner}: {error}") from None
        if number < 0 and not signed:
            raise ModelError(f"{owner} cannot be negative, but is {value}")
        return number

    def rows(self, table: Any, what: str) -> Any:
        """The rows of a matrix or DataFrame, one for each, as a NumPy array."""
        if is_pandas(table, "DataFrame"):
            return table.to_numpy()[self._order(table.index, what)]
        if is_data(table):
            return np.array(self.each(table, what))
        try:
            values = np.asarray(table)
        except ValueError:
            raise ModelError(f"the rows of {what} differ in length") from None
        if values.ndim != 2 or len(values) != len(self):
            raise ModelError(
                f"{what} needs a row for each of {len(self)} {self.noun}s, not the shape "
                f"{values.shape}"
            )
        return values

    def matrix(self, table: Any, what: str) -> tuple[Integers, np.ndarray[Any, Any]]:
        """The numbers from each to each other, with a zero diagonal; and where they are `inf`."""
        values = self.rows(table, what)
        if is_pandas(table, "DataFrame"):
            values = values[:, self._order(table.columns, f"the header of {what}")]
        elif self.is_labelled:
            raise ModelError(f"the places have labels, so {what} must be a DataFrame too")
        if values.shape != (len(self), len(self)):
            raise ModelError(f"{what} must be square, not of the shape {values.shape}")
        if values.dtype.kind not in "iufO":
            raise ModelError(f"{what} must hold numbers, not {values.flat[-1]!r:.80}")
        values = values.copy()
        np.fill_diagonal(values, 0)
        try:
            is_barred = values == math.inf
            return integer_array(np.where(is_barred, 0, values)), is_barred
        except (ModelError, TypeError):
            raise self._first_fault(values, what) from None

    def _first_fault(self, values: Any, what: str) -> ModelError:
        for (tail, head), value in np.ndenumerate(values):
            try:
                integer(0 if value is not None and plain(value) == math.inf else value)
            except (ModelError, TypeError):
                return ModelError(
                    f"{what} from {self.labels[tail]!r} to {self.labels[head]!r} must be a whole "
                    f"number within ±2^62, or `inf` for no road, not {plain(value)!r:.80}"
                )
        return ModelError(f"{what} must hold whole numbers")

    def _order(self, index: Any, what: str) -> list[int]:
        axis = index_axis(index)
        self._check_labels(axis.labels, what, {})
        return [axis.places[label] for label in self.labels]

    def _check_labels(self, labels: Sequence[Hashable], what: str, excused: dict[int, Any]) -> None:
        known = set(labels)
        missing = [
            label
            for at, label in enumerate(self.labels)
            if label not in known and at not in excused
        ]
        extra = [label for label in labels if label not in self._axis.places]
        faults = [f"lacks the {self.noun} {listing(missing)}"] * bool(missing)
        faults += [f"has {listing(extra)}, which is no {self.noun}"] * bool(extra)
        if faults:
            raise ModelError(f"{what} {' and '.join(faults)}")


def places_of(distances: Any) -> Labels:
    if is_data(distances) and not is_pandas(distances, "DataFrame"):
        raise ModelError(
            "the distances are a matrix or a DataFrame, with a row and a column for each place; "
            "`.unstack()` makes one from a Series of pairs"
        )
    if not hasattr(distances, "__len__") or not 0 < len(distances) <= MAX_NODES:
        raise ModelError(f"the distances must be a square matrix of 1 to {MAX_NODES:,} places")
    if is_pandas(distances):
        return Labels("place", index_axis(distances.index).labels, True)
    return Labels("place", range(len(distances)), False)


def vehicles_of(vehicles: Any) -> Labels:
    if isinstance(vehicles, str) or is_pandas(vehicles):
        raise ModelError("`vehicles` is a number, or a list or Index of their names")
    is_named = isinstance(vehicles, Iterable)
    if isinstance(vehicles, set | frozenset):
        vehicles = in_order(vehicles)
    names = labels_in(vehicles) if is_named else range(integer(vehicles))
    if not names or names[MAX_NODES:]:
        raise ModelError(f"a fleet has 1 to {MAX_NODES:,} vehicles, not {vehicles!r:.80}")
    return Labels("vehicle", names, is_named)
