"""Reads the data of places and vehicles: by label if it has labels, and else by position."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, NamedTuple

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
from unanim.routing.units import Reader, as_given

MAX_PLACES = 6_000
MAX_VEHICLES = 5_000


class Roads(NamedTuple):
    lengths: Integers
    is_barred: np.ndarray[Any, Any]


class Labels:
    """The places or the vehicles of a fleet, in order."""

    def __init__(self, noun: str, labels: Iterable[Hashable], is_labelled: bool) -> None:
        (self._axis,) = shape_axes({noun: labels}) or (Axis(noun, ()),)
        self.noun = noun
        self.labels = self._axis.labels
        self.is_labelled = is_labelled
        self.types: dict[Hashable, list[int]] = {}
        """The positions of the vehicles of each type."""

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

    def positions(self, label: Any) -> list[int]:
        """Of a label, or of all of a type."""
        is_type = isinstance(label, Hashable) and label in self.types
        return self.types[label] if is_type else [self.position(label)]

    def each(self, data: Any, what: str, defaults: dict[int, Any] | None = None) -> list[Any]:
        """A value for each. Labelled data may lack the positions that have defaults."""
        if is_pandas(data, "DataFrame"):
            raise ModelError(f"{what} must be one column, not a DataFrame")
        if is_data(data):
            given = as_dict(data)
            if not self.types.keys().isdisjoint(given):
                given = self._by_label(given, what)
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

    def _by_label(self, given: dict[Any, Any], what: str) -> dict[Any, Any]:
        """A vehicle's own value goes before that of its type."""
        spread = {key: value for key, value in given.items() if key not in self.types}
        for kind, positions in self.types.items():
            for label in (self.labels[at] for at in positions):
                if label not in spread and kind not in given:
                    raise ModelError(f"{what} lacks the type {kind!r}")
                spread.setdefault(label, given.get(kind))
        return spread

    def numbers(
        self,
        data: Any,
        what: str,
        defaults: dict[int, Any] | None = None,
        read: Reader = as_given,
        signed: bool = False,
    ) -> list[int]:
        values = self.each(data, what, defaults)
        return [self.number(at, value, what, signed, read) for at, value in enumerate(values)]

    def limits(
        self,
        data: Any,
        what: str,
        sign: int,
        signed: bool = False,
        read: Reader = as_given,
        defaults: dict[int, Any] | None = None,
    ) -> list[int | None]:
        """As `numbers`, with None for each that is infinite in the direction of `sign`."""
        values = enumerate(self.each(data, what, defaults))
        return [
            None if is_endless(value, sign) else self.number(at, value, what, signed, read)
            for at, value in values
        ]

    def number(self, at: int, value: Any, what: str, signed: bool, read: Reader) -> int:
        owner = f"{what} of {self.noun} {self.labels[at]!r}"
        steps = read(value, owner)
        try:
            number = integer(steps)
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

    def matrix(self, table: Any, what: str, read: Reader = as_given) -> Roads:
        """The numbers from each to each other, with a zero diagonal; and where they are `inf`."""
        values = self.rows(table, what)
        if is_pandas(table, "DataFrame"):
            values = values[:, self._order(table.columns, f"the header of {what}")]
        elif self.is_labelled:
            raise ModelError(f"the places have labels, so {what} must be a DataFrame too")
        if values.shape != (len(self), len(self)):
            raise ModelError(f"{what} must be square, not of the shape {values.shape}")
        values = read(values, what)
        if values.dtype.kind not in "iufO":
            raise ModelError(f"{what} must hold numbers, not {values.flat[-1]!r:.80}")
        values = values.copy()
        np.fill_diagonal(values, 0)
        try:
            is_barred = values == math.inf
            values[is_barred] = 0
            return Roads(integer_array(values), is_barred)
        except (ModelError, TypeError):
            raise self._first_fault(values, what) from None

    def _first_fault(self, values: Any, what: str) -> ModelError:
        for (tail, head), value in np.ndenumerate(values):
            try:
                integer(0 if value is not None and plain(value) == math.inf else value)
            except (ModelError, TypeError):
                is_fraction = isinstance(value, float) and value % 1 > 0
                advice = ": round it, or give distances a `precision=`" * bool(is_fraction)
                return ModelError(
                    f"{what} from {self.labels[tail]!r} to {self.labels[head]!r} must be a whole "
                    f"number within ±2^62, or `inf` for no road, not {plain(value)!r:.80}{advice}"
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
    if not hasattr(distances, "__len__") or not 0 < len(distances) <= MAX_PLACES:
        raise ModelError(f"the distances must be a square matrix of 1 to {MAX_PLACES:,} places")
    if is_pandas(distances):
        return Labels("place", index_axis(distances.index).labels, True)
    return Labels("place", range(len(distances)), False)


def vehicles_of(vehicles: Any) -> Labels:
    if isinstance(vehicles, str):
        raise ModelError("`vehicles` is a number, a list of names, or a count for each type")
    if is_pandas(vehicles, "DataFrame"):
        if "count" not in vehicles.columns:
            raise ModelError("a table of vehicle types needs a column 'count'")
        vehicles = vehicles["count"]
    if is_data(vehicles):
        return _of_types(as_dict(vehicles))
    is_named = isinstance(vehicles, Iterable)
    if isinstance(vehicles, set | frozenset):
        vehicles = in_order(vehicles)
    names = labels_in(vehicles) if is_named else range(integer(vehicles))
    if not names or names[MAX_VEHICLES:]:
        raise ModelError(f"a fleet has 1 to {MAX_VEHICLES:,} vehicles, not {vehicles!r:.80}")
    return Labels("vehicle", names, is_named)


def _of_types(given: dict[Any, Any]) -> Labels:
    """The vehicles of the type "van" are "van 1", "van 2" and so on."""
    counts = Labels("type", given, True).numbers(given, "the count") if given else []
    if not 0 < sum(counts) <= MAX_VEHICLES:
        raise ModelError(f"a fleet has 1 to {MAX_VEHICLES:,} vehicles, not {sum(counts):,}")
    names: list[str] = []
    types = {}
    for kind, count in zip(given, counts, strict=True):
        types[kind] = list(range(len(names), len(names) + count))
        names += [f"{kind} {number + 1}" for number in range(count)]
    for name in types.keys() & names:
        raise ModelError(f"{name!r} would name both a type and a vehicle")
    vehicles = Labels("vehicle", names, True)
    vehicles.types = types
    return vehicles
