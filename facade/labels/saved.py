"""Axes and their labels as JSON."""

from __future__ import annotations

import datetime
import math
from dataclasses import replace
from typing import Any

from unanim.errors import ModelError
from unanim.expressions.arrays.axes import Axis, Frame, Labels, checked_frame
from unanim.expressions.arrays.frames import is_blank, is_pandas


class AxisWriter:
    """Numbers the axes of a model, so that each is written once."""

    def __init__(self) -> None:
        self.entries: list[dict[str, Any]] = []
        self._numbers: dict[Axis, int] = {}

    def numbers(self, axes: Frame) -> list[int]:
        for axis in axes:
            if axis not in self._numbers:
                self._numbers[axis] = len(self.entries)
                self.entries.append(_entry(axis))
        return [self._numbers[axis] for axis in axes]


def _entry(axis: Axis) -> dict[str, Any]:
    entry: dict[str, Any] = {"name": axis.name, "labels": list(map(_encoded, axis.labels))}
    if axis.borrowed:
        entry["borrowed"] = True
    if axis.columns:
        columns = {name: list(map(_encoded, column)) for name, column in axis.columns.items()}
        entry |= {"columns": columns, "keys": axis.keys, "stacked": axis.stacked}
    return entry


def _encoded(label: object) -> object:
    if is_blank(label):
        return None
    if type(label) is tuple:
        return list(map(_encoded, label))
    if type(label) in (str, int, bool) or (type(label) is float and math.isfinite(label)):
        return label
    if is_pandas(label, "Timestamp") or type(label) in _CLOCKS.values():
        return {type(label).__name__: label.isoformat()}  # type: ignore[attr-defined]
    raise ModelError(
        f"cannot save the label {label!r:.80}: a saved model holds no code, so only strings, "
        "numbers, Booleans, dates, times and tuples of those. Pickle the model instead"
    )


_CLOCKS: dict[str, Any] = {
    kind.__name__: kind for kind in (datetime.date, datetime.datetime, datetime.time)
}


def _decoded(entry: object) -> Any:
    match entry:
        case list():
            return tuple(map(_decoded, entry))
        case {"Timestamp": str(moment)}:
            import pandas

            return pandas.Timestamp(moment)
        case dict():
            [(kind, moment)] = entry.items()
            return _CLOCKS[kind].fromisoformat(moment)
    return entry


def read_axis(entry: object) -> Axis:
    if isinstance(entry, dict) and entry.get("borrowed") is True:
        rest = {key: value for key, value in entry.items() if key != "borrowed"}
        return replace(read_axis(rest), borrowed=True)
    match entry:
        case {"name": str() | None as name, "labels": list(labels), **more} if not more:
            return Axis(name, _decoded(labels)).checked()
        case {
            "name": str() | None as name,
            "labels": list(labels),
            "columns": dict(saved),
            "keys": list(keys),
            "stacked": bool(stacked),
        }:
            columns: dict[str, Labels] = {key: _decoded(column) for key, column in saved.items()}
            if {len(column) for column in columns.values()} == {len(labels)} and all(
                key in columns for key in keys
            ):
                return Axis(name, _decoded(labels), columns, tuple(keys), stacked).checked()
    raise ModelError(f"{entry!r:.120} is no axis")


def read_frame(axes: list[Axis], numbers: list[int]) -> Frame:
    if not numbers or not all(0 <= number < len(axes) for number in numbers):
        raise ModelError(f"{numbers!r:.80} are not the numbers of saved axes")
    return checked_frame(axes[number] for number in numbers)
