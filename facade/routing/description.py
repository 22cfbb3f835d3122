"""A fleet as plain data, for a search over routes; see docs/contributing/flat-model.md.

Variables are given by id, in lists by customer or by vehicle that are empty if the fleet has no
such variables. Numbers are given by place or by vehicle. Windows and limits that the bounds of
the variables state are not repeated.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from unanim.expressions.base import Expr
from unanim.flat import Guide
from unanim.routing.circuit import Circuit
from unanim.routing.tables import Roads

NO_ROAD = 1 << 36


class LoadData(NamedTuple):
    changes: list[int]
    deliveries: list[int]
    capacities: list[int]
    collected_ids: list[int]
    undelivered_ids: list[int]
    total_ids: list[int]


class TimeData(NamedTuple):
    travel: list[Roads]
    profiles: list[int]
    """For each vehicle, the position of its table."""
    service: list[int]
    closes: list[int]
    windows: dict[int, list[tuple[int, int]]]
    dues: dict[int, int]
    releases: dict[int, int]
    reload_time: int
    rest: tuple[int, ...]
    """Nothing, or the break's length, its first and last start, and the longest day without it."""
    start_ids: list[int]
    departure_ids: list[int]
    finish_ids: list[int]
    duration_ids: list[int]
    lateness_ids: list[int]
    """In the order of `dues`."""
    rest_ids: list[int]


def ids(variables: Iterable[Expr]) -> list[int]:
    return [variable.id for variable in variables]


def guide(
    circuit: Circuit, roads: Roads, measures: Sequence[LoadData | TimeData], **extras: Any
) -> Guide:
    nodes = circuit.nodes
    is_open = nodes.destinations is None
    tables: dict[int, Any] = {}

    def table(given: Roads) -> Any:
        """Row by row. Routes that do not return end at one more place, which is next to all."""
        if id(given) not in tables:
            lengths = given.lengths
            if given.is_barred.any():
                lengths = np.where(given.is_barred, NO_ROAD, lengths)
            tables[id(given)] = (np.pad(lengths, (0, 1)) if is_open else lengths).ravel()
        return tables[id(given)]

    loads = [each._asdict() for each in measures if isinstance(each, LoadData)]
    clocks = [
        each._asdict() | {"travel": list(map(table, each.travel))}
        for each in measures
        if isinstance(each, TimeData)
    ]
    data = {
        "places": len(circuit.places) + is_open,
        "customers": nodes.customers,
        "is_optional": nodes.is_optional,
        "homes": nodes.homes,
        "ends": nodes.destinations or [len(circuit.places)] * len(nodes.homes),
        "end_nodes": nodes.ends,
        "distances": table(roads),
        "is_plain": circuit.is_plain,
        "is_compact": circuit.is_compact,
        "successor_ids": ids(circuit.next),
        "vehicle_ids": ids(circuit.vehicle) if len(nodes.homes) > 1 else [],
        "reload_ids": ids(circuit.reloads),
        "loads": loads,
        "clocks": clocks,
        **extras,
    }
    lists = [part[key] for part in (data, *loads, *clocks) for key in part if key.endswith("_ids")]
    variables = [variable for each in lists for variable in each]
    return Guide("routes", variables, data, circuit.own_rules[:])
