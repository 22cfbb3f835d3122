"""What a saved model holds of a fleet: the calls that made it, with their data in steps."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from unanim.routing.tables import Labels, Roads
from unanim.routing.times import Timing


class Call(NamedTuple):
    method: str
    data: dict[str, Any]
    """Places and vehicles are positions, and a limit of None is none."""
    declarations: int
    """How many the model had before."""
    constraints: range
    """Those that it added."""

    def entry(self) -> dict[str, Any]:
        data = {key: _plain(value) for key, value in self.data.items()}
        return {"call": self.method, "declarations": self.declarations, "data": data}


def _plain(value: object) -> object:
    if isinstance(value, Roads):
        return {"rows": value.lengths.tolist(), "barred": np.argwhere(value.is_barred).tolist()}
    return list(map(_plain, value)) if isinstance(value, list) else value


def labels_data(places: Labels, vehicles: Labels) -> dict[str, Any]:
    return {
        "places": places.labels if places.is_labelled else len(places),
        "vehicles": vehicles.labels if vehicles.is_labelled else len(vehicles),
        "types": [(kind, len(positions)) for kind, positions in vehicles.types.items()],
    }


def timing_data(timing: Timing, roads: Roads) -> dict[str, Any]:
    place = timing.circuit.nodes.customers
    return {
        "name": timing.name,
        "earliest": timing.opens,
        "latest": timing.closes,
        "travel": [] if timing.tables[0] is roads else timing.tables,
        "profiles": timing.profiles,
        "service": timing.stays,
        "windows": [(place[node], spans) for node, spans in timing.windows.items()],
        "due": [(place[node], time) for node, time in timing.dues.items()],
        "release": [(place[node], time) for node, time in timing.releases.items()],
        "shift": (timing.begins, timing.ends),
        "max_duration": timing.longest,
        "reload_time": timing.reload_time,
        "break_time": timing.break_time,
        "break_window": timing.break_window,
        "max_without_break": timing.unbroken,
    }
