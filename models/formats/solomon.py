"""Vehicle routing with time windows, in the layout of Solomon (1987)."""

import re
from decimal import Decimal

import numpy as np

from unanim.models.base.checks import MAX_VALUE
from unanim.models.formats import tsplib
from unanim.models.formats.fleets import FleetData, rounding_named
from unanim.models.formats.text import Text

_HEADING = re.compile(r'[\s",;]*CUST(OMER)?\b[\s",;]*(NO\b.*)?', re.IGNORECASE)
_LAYOUT = "a customer, x, y, a demand, a ready time, a due date and a service time"


def is_solomon(text: Text) -> bool:
    return any(_HEADING.fullmatch(line.text) for line in text.lines[:20])


def parse(text: Text, rounding: str | None = None) -> FleetData:
    rule = rounding_named(rounding or "dimacs")
    fleet, *lines = (line for line in text.after_title() if not _is_heading(line.text))
    vehicles, capacity = fleet.expect(2, "the number of vehicles and their capacity")
    if not lines:
        raise text.ended("the depot")
    if len(lines) > tsplib.MAX_CITIES:
        raise lines[tsplib.MAX_CITIES].error(f"there may be {tsplib.MAX_CITIES:,} places")
    points, demands, times = [], [], []
    for number, line in enumerate(lines):
        label, x, y, demand, *moments = line.expect(7, _LAYOUT)
        if line.integer(label, "a customer") != number:
            raise line.error(f"expected customer {number}, found {label}")
        points.append([line.real(word, "a coordinate", tsplib.MAX_COORDINATE) for word in (x, y)])
        demands.append(line.integer(demand, "a demand", 0, MAX_VALUE if number else 0))
        ready, due, service = (line.real(word, "a time", MAX_VALUE) for word in moments)
        if not 0 <= ready <= due or service < 0:
            raise line.error("times must be at least 0, and the due date not before the ready time")
        times.append([rule.steps(Decimal(word)) for word in moments])
    return FleetData(
        rule.distances(np.array(points)),
        np.array(demands),
        fleet.integer(capacity, "the capacity"),
        fleet.integer(vehicles, "the number of vehicles", 1, tsplib.MAX_CITIES),
        points=np.array(points),
        service_time=np.array(times)[:, 2],
        windows=np.array(times)[:, :2],
        scale=rule.scale,
    )


def _is_heading(text: str) -> bool:
    return not any(map(str.isdigit, text))
