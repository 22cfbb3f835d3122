"""Axes and their labels as JSON, and labels as Python."""

from __future__ import annotations

import datetime
import math
from dataclasses import replace
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from unanim.errors import ModelError
from unanim.expressions.arrays.axes import Axis, Frame, Labels, checked_frame, literal
from unanim.expressions.arrays.frames import is_blank, is_pandas


class AxisWriter:
    """Numbers the axes of a model, so that each is written once."""

    def __init__(self) -> None:
        self.entries: list[dict[str, Any]] = []
        self.has_zones = False
        """Whether some label has a named time zone, which version 1 of the format lacks."""
        self._numbers: dict[Axis, int] = {}

    def numbers(self, axes: Frame) -> list[int]:
        for axis in axes:
            if axis not in self._numbers:
                self._numbers[axis] = len(self.entries)
                self.entries.append(self._entry(axis))
        return [self._numbers[axis] for axis in axes]

    def _entry(self, axis: Axis) -> dict[str, Any]:
        entry: dict[str, Any] = {"name": axis.name, "labels": self.encoded(axis.labels)}
        if axis.borrowed:
            entry["borrowed"] = True
        if axis.columns:
            columns = {name: self.encoded(tuple(column)) for name, column in axis.columns.items()}
            entry |= {"columns": columns, "keys": axis.keys, "stacked": axis.stacked}
        return entry

    def encoded(self, label: Any) -> object:
        if type(label) is tuple:
            return list(map(self.encoded, label))
        if is_blank(label):
            return None
        if is_literal(label):
            return label
        if not is_moment(label):
            raise ModelError(
                f"cannot save the label {label!r:.80}: a saved model holds no code, so only "
                "strings, numbers, Booleans, dates, times and tuples of those. Pickle the model "
                "instead"
            )
        entry = {type(label).__name__: label.isoformat()}
        if zone := _zone_name(label):
            entry["zone"], self.has_zones = zone, True
        return entry


_CLOCKS: dict[str, Any] = {
    kind.__name__: kind for kind in (datetime.date, datetime.datetime, datetime.time)
}


def is_literal(value: object) -> bool:
    """Whether JSON can hold it, and its `repr` is Python for it."""
    if type(value) is tuple:
        return all(map(is_literal, value))
    is_finite = type(value) is float and math.isfinite(value)
    return is_finite or type(value) in (str, int, bool, type(None))


def is_moment(label: object) -> bool:
    return type(label) in _CLOCKS.values() or is_pandas(label, "Timestamp")


def _zone_name(moment: Any) -> str | None:
    """None if it has no time zone, or just a fixed offset, which its ISO text holds."""
    zone = getattr(moment, "tzinfo", None)
    if zone is None or isinstance(zone, datetime.timezone):
        return None
    # The standard library's zones have a `key`, and those of pytz a `zone`.
    name: str | None = getattr(zone, "key", None) or getattr(zone, "zone", None)
    if name is None and zone.utcoffset(None) is None:
        raise ModelError(
            f"cannot write the time zone of the label {moment!r:.120}, which has no name: "
            "use a `zoneinfo.ZoneInfo`, or pickle the model instead"
        )
    return name


def python_label(label: Any, imports: set[str]) -> str:
    """Python that makes a label, given the modules that this adds to `imports`."""
    if type(label) is tuple:
        items = [python_label(item, imports) for item in label]
        return f"({', '.join(items)}{',' * (len(items) == 1)})"
    if label is None:
        return "None"
    if not is_moment(label):
        return literal(label)
    zone = _zone_name(label)
    if is_pandas(label, "Timestamp"):
        imports.add("pandas")
        return f"pandas.Timestamp({label.isoformat()!r})" + f".tz_convert({zone!r})" * bool(zone)
    imports.add("datetime")
    text = f"datetime.{type(label).__name__}.fromisoformat({label.isoformat()!r})"
    if zone is None:
        return text
    imports.add("zoneinfo")
    fold = ", fold=1" * _in_zone(label, ZoneInfo(zone)).fold
    return f"{text}.replace(tzinfo=zoneinfo.ZoneInfo({zone!r}){fold})"


def _in_zone(moment: Any, zone: ZoneInfo) -> Any:
    """Where the clocks go back, the offset says which of two equal readings is meant."""
    if is_pandas(moment, "Timestamp"):
        return moment.tz_convert(zone.key)
    first, second = (moment.replace(tzinfo=zone, fold=fold) for fold in (0, 1))
    return second if first.utcoffset() != second.utcoffset() == moment.utcoffset() else first


def decoded(entry: object) -> Any:
    match entry:
        case list():
            return tuple(map(decoded, entry))
        case {"zone": str(name), **moment}:
            try:
                zone = ZoneInfo(name)
            except (ZoneInfoNotFoundError, OSError):
                raise ModelError(f"this machine knows no time zone {name!r:.80}") from None
            return _in_zone(decoded(moment), zone)
        case {"Timestamp": str(text)}:
            import pandas

            return pandas.Timestamp(text)
        case dict():
            [(kind, text)] = entry.items()
            return _CLOCKS[kind].fromisoformat(text)
    return entry


def read_axis(entry: object) -> Axis:
    if isinstance(entry, dict) and entry.get("borrowed") is True:
        rest = {key: value for key, value in entry.items() if key != "borrowed"}
        return replace(read_axis(rest), borrowed=True)
    match entry:
        case {"name": str() | None as name, "labels": list(labels), **more} if not more:
            return Axis(name, decoded(labels)).checked()
        case {
            "name": str() | None as name,
            "labels": list(labels),
            "columns": dict(saved),
            "keys": list(keys),
            "stacked": bool(stacked),
        }:
            columns: dict[str, Labels] = {key: decoded(column) for key, column in saved.items()}
            if {len(column) for column in columns.values()} == {len(labels)} and all(
                key in columns for key in keys
            ):
                return Axis(name, decoded(labels), columns, tuple(keys), stacked).checked()
    raise ModelError(f"{entry!r:.120} is no axis")


def read_frame(axes: list[Axis], numbers: list[int]) -> Frame:
    if not numbers or not all(0 <= number < len(axes) for number in numbers):
        raise ModelError(f"{numbers!r:.80} are not the numbers of saved axes")
    return checked_frame(axes[number] for number in numbers)
