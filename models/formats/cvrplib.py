"""Capacitated vehicle routing in the TSPLIB format, as CVRPLIB keeps it."""

import re
from typing import NamedTuple

import numpy as np

from unanim.models.base.checks import Integers
from unanim.models.base.metrics import Reals
from unanim.models.formats import tsplib
from unanim.models.formats.text import Numbers, Text

_SETTINGS = ("NAME", "CAPACITY", "VEHICLES", "DEMAND_SECTION", "DEPOT_SECTION")
# Each of these changes which routes are best, so none may be skipped as a remark.
_UNSUPPORTED = ("DISTANCE", "SERVICE_TIME")
_FLEET_IN_NAME = re.compile(r"-N\d+-K(\d{1,9})\b")


class Deliveries(NamedTuple):
    distances: Integers
    demands: Integers
    capacity: int
    vehicles: int | None
    """None if the file does not say."""
    depot: int
    points: Reals | None


def parse(text: Text) -> Deliveries:
    entries = tsplib.Entries(text, ("CVRP", "ACVRP"), _SETTINGS + _UNSUPPORTED)
    for key in _UNSUPPORTED:
        if key in entries:
            raise entries[key].line.error(f"{key} is not supported")
    distances, points = tsplib.cities_of(entries)
    lines = tsplib.by_city(entries["DEMAND_SECTION"], len(distances), 1, "its demand")
    demands = [line.integer(line.words[1], "a demand") for line in lines.values()]
    first = min(lines)
    depot = _depot(entries, first, max(lines))
    if demands[depot - first]:
        raise lines[depot].error("the depot must have no demand")
    capacity = entries["CAPACITY"].integer("CAPACITY")
    return Deliveries(
        distances, np.array(demands), capacity, _vehicles(entries), depot - first, points
    )


def _depot(entries: tsplib.Entries, first: int, last: int) -> int:
    section = entries["DEPOT_SECTION"]
    numbers = Numbers(section.line, section.rows)
    depot = numbers.one("the depot", first, last)
    if numbers.one("-1, which ends the depots", -1) != -1:
        raise numbers.line.error("there must be just one depot")
    numbers.finish()
    return depot


def _vehicles(entries: tsplib.Entries) -> int | None:
    if "VEHICLES" in entries:
        return entries["VEHICLES"].integer("VEHICLES", 1, tsplib.MAX_CITIES)
    name = entries["NAME"].value if "NAME" in entries else ""
    found = _FLEET_IN_NAME.search(name)
    # In the X set, the number in the name is only the fewest that can do.
    return int(found[1]) if found and not name.startswith("X-") else None
