"""Capacitated vehicle routing in the TSPLIB format, as CVRPLIB keeps it."""

import re
from typing import NamedTuple

import numpy as np

from unanim.models.base.checks import Integers
from unanim.models.base.metrics import Reals
from unanim.models.formats import tsplib
from unanim.models.formats.text import Numbers, Text

_SETTINGS = ("NAME", "CAPACITY", "VEHICLES", "DEMAND_SECTION", "DEPOT_SECTION")
# CVRPLIB's DISTANCE includes the service times, and so is what VRPLIB calls a duration.
_DURATIONS = ("DISTANCE", "VEHICLES_MAX_DURATION")
_ROUTE_SETTINGS = (*_DURATIONS, "VEHICLES_MAX_DISTANCE", "SERVICE_TIME")
# Only in these sets is the number after k the size of the fleet; in X it is the fewest that can do.
_FLEET_IN_NAME = re.compile(r"[ABEFMP]-N(\d{1,9})-K(\d{1,9})(\.VRP)?")


class Deliveries(NamedTuple):
    distances: Integers
    demands: Integers
    capacity: int
    vehicles: int | None
    """None if the file does not say."""
    depot: int
    points: Reals | None
    max_distance: int | None
    max_duration: int | None
    service_time: int


def parse(text: Text) -> Deliveries:
    entries = tsplib.Entries(text, ("CVRP", "ACVRP"), _SETTINGS + _ROUTE_SETTINGS)
    distances, points, *_ = tsplib.cities_of(entries)
    lines = tsplib.by_city(entries["DEMAND_SECTION"], len(distances), 1, "its demand")
    demands = [line.integer(line.words[1], "a demand") for line in lines.values()]
    first = min(lines)
    depot = _depot(entries, first, max(lines))
    if demands[depot - first]:
        raise lines[depot].error("the depot must have no demand")
    capacity = entries["CAPACITY"].integer("CAPACITY")
    return Deliveries(
        distances,
        np.array(demands),
        capacity,
        _vehicles(entries, len(distances)),
        depot - first,
        points,
        _limit(entries, "VEHICLES_MAX_DISTANCE"),
        _limit(entries, *_DURATIONS),
        entries["SERVICE_TIME"].integer("SERVICE_TIME") if "SERVICE_TIME" in entries else 0,
    )


def _limit(entries: tsplib.Entries, *keys: str) -> int | None:
    return min((entries[key].integer(key, 1) for key in keys if key in entries), default=None)


def _depot(entries: tsplib.Entries, first: int, last: int) -> int:
    section = entries["DEPOT_SECTION"]
    numbers = Numbers(section.line, section.rows)
    depot = numbers.one("the depot", first, last)
    if numbers.one("-1, which ends the depots", -1) != -1:
        raise numbers.line.error("there must be just one depot")
    numbers.finish()
    return depot


def _vehicles(entries: tsplib.Entries, places: int) -> int | None:
    if "VEHICLES" in entries:
        return entries["VEHICLES"].integer("VEHICLES", 1, tsplib.MAX_CITIES)
    found = _FLEET_IN_NAME.fullmatch(entries["NAME"].value if "NAME" in entries else "")
    return int(found[2]) if found and int(found[1]) == places else None
