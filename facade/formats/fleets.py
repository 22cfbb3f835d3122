"""Reads a saved `Fleet`, by repeating its calls over the variables that they made."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from unanim.errors import ModelError
from unanim.expressions.arrays import array
from unanim.expressions.arrays.axes import axes_of
from unanim.expressions.variables import VariableTable
from unanim.formats.axes import decoded
from unanim.model import Model
from unanim.routing.fleet import Fleet


class _Saved(Model):
    """Stands in for a model during a call, and hands out the variables that it already has."""

    def __init__(self, model: Model, declaration: int) -> None:
        vars(self).update(vars(model))
        self._next = declaration

    def _declare(self, make: Callable[..., Any], *arguments: object) -> Any:
        table, wanted = self._draft.table, VariableTable()
        make(wanted, *arguments)
        (name, shape, _), start = table.declarations[self._next], table.starts[self._next]
        end = start + len(wanted.lower)
        saved = [table.declarations[self._next]], table.lower[start:end], table.upper[start:end]
        if saved != (wanted.declarations, wanted.lower, wanted.upper):
            raise ModelError(f"the variables {name!r} are not those that the fleet makes")
        self._next += 1
        cells = table.variables(list(range(start, end)))
        return array(cells).reshape(shape).with_axes(axes_of(shape))


class FleetReader:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._fleets: dict[int, Fleet] = {}

    def read(self, entry: dict[str, Any]) -> None:
        maker, data = _Saved(self._model, entry["declarations"]), entry["data"]
        if entry["call"] == "Fleet":
            fleet = self._fleets[entry["fleet"]] = _make(maker, data)
        else:
            fleet = self._fleets[entry["fleet"]]
            fleet._circuit.model = maker
            _CALLS[entry["call"]](fleet, data)
        fleet.model = fleet._circuit.model = self._model
        call, origins = fleet._calls.pop(), self._model._draft.origins
        fleet._calls.append(call._replace(declarations=entry["declarations"]))
        source = str(entry["file"]), int(entry["line"])
        for at in call.constraints:
            origins[at] = (origins[at][0], *source, origins[at][3])


def _make(model: Model, data: dict[str, Any]) -> Fleet:
    places, vehicles = decoded(data["places"]), decoded(data["vehicles"])
    labels = places if isinstance(places, tuple) else range(places)
    step = _step(data["precision"])
    distances = _table(data["distances"], labels)
    return Fleet(
        model,
        distances if step is None else distances * float(step),
        dict(decoded(data["types"])) or vehicles,
        depot=[labels[place] for place in data["depot"]],
        end=data["end"] and [labels[place] for place in data["end"]],
        returns=data["end"] is not None,
        optional=dict.fromkeys(labels, False) | {labels[at]: True for at in data["optional"]},
        reloads=data["reloads"],
        max_distance=_limits(data["max_distance"], 1, step),
        precision=step,
        start=decoded(data["start"]),
        step=data["step"],
        name=data["name"],
    )


def _carry(fleet: Fleet, data: dict[str, Any]) -> None:
    step = _step(data["precision"])
    demands, deliveries = (
        _by_place(fleet, _limits(data[key], 1, step)) for key in ("demands", "deliveries")
    )
    capacity = _limits(data["capacity"], 1, step)
    fleet.carry(demands, capacity, data["name"], deliveries=deliveries, precision=step)


def _keep_times(fleet: Fleet, data: dict[str, Any]) -> None:
    places = fleet.places
    labels = places if fleet._places.is_labelled else range(len(places))
    tables = [_table(each, labels) for each in data["travel"]]
    profiles = zip(fleet.vehicles, data["profiles"], strict=True)
    fleet.keep_times(
        _by_place(fleet, _limits(data["earliest"], -1)),
        _by_place(fleet, _limits(data["latest"], 1)),
        travel={vehicle: tables[profile] for vehicle, profile in profiles} if tables else None,
        service=_by_place(fleet, data["service"]),
        windows={places[at]: list(map(_window, spans)) for at, spans in data["windows"]},
        due={places[at]: time for at, time in data["due"]},
        release={places[at]: time for at, time in data["release"]},
        shift=(_limits(data["shift"][0], -1), _limits(data["shift"][1], 1)),
        max_duration=_limits(data["max_duration"], 1),
        break_window=_window(data["break_window"]),
        **{key: data[key] for key in ("name", "reload_time", "break_time", "max_without_break")},
    )


def _pair(fleet: Fleet, data: dict[str, Any]) -> None:
    fleet.pair([_at(fleet.places, pair) for pair in data["pairs"]])


def _allow(fleet: Fleet, data: dict[str, Any]) -> None:
    places, vehicles = fleet.places, fleet.vehicles
    fleet.allow({places[at]: _at(vehicles, allowed) for at, allowed in data["vehicles"]})


def _freeze(fleet: Fleet, data: dict[str, Any]) -> None:
    places = fleet.places
    fleet.freeze([_at(places, route) for route in data["routes"]])


_CALLS: dict[str, Callable[[Fleet, dict[str, Any]], object]] = {
    "carry": _carry,
    "keep_times": _keep_times,
    "pair": _pair,
    "allow": _allow,
    "freeze": _freeze,
    "route_distances": lambda fleet, data: fleet.route_distances(),
}


def _at(labels: Sequence[Hashable], positions: list[int]) -> list[Hashable]:
    return [labels[at] for at in positions]


def _by_place(fleet: Fleet, values: list[Any]) -> dict[Hashable, Any]:
    return dict(zip(fleet.places, values, strict=True))


def _step(text: str | None) -> Fraction | None:
    return None if text is None else Fraction(text)


def _limits(steps: list[int | None], sign: int, step: Fraction | None = None) -> list[Any]:
    return [sign * math.inf if each is None else each * (step or 1) for each in steps]


def _window(span: list[int | None]) -> tuple[Any, ...]:
    return (*_limits(span[:1], -1), *_limits(span[1:], 1))


def _table(entry: dict[str, Any], labels: Sequence[Hashable]) -> Any:
    table = np.array(entry["rows"])
    if entry["barred"]:
        table = table.astype(object)
        table[tuple(np.transpose(entry["barred"]))] = math.inf
    if isinstance(labels, range):
        return table
    import pandas as pd

    index = pd.Index(np.fromiter(labels, object), dtype=object)
    return pd.DataFrame(table, index, index)
