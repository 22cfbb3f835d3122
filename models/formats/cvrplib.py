"""Vehicle routing in the TSPLIB layout, as CVRPLIB and VRPLIB keep it."""

import re
from collections import Counter
from decimal import Decimal

import numpy as np

from unanim.models.base.checks import MAX_VALUE, Integers
from unanim.models.formats import tsplib
from unanim.models.formats.fleets import FleetData, Rounding, VehicleType, rounding_named
from unanim.models.formats.text import Line, Numbers, Text, counted

# The rounding under which each type's best solutions are published.
_TYPES = {
    "CVRP": "round",
    "ACVRP": "round",
    "VRPTW": "dimacs",
    "CVRPTW": "dimacs",
    "PCVRPTW": "dimacs",
    "MTVRPTWR": "dimacs",
    "HFVRP": "none",
    "MDVRPTW": "none",
    "SDVRPTW": "none",
}
# CVRPLIB's DISTANCE includes the service times, and so is what VRPLIB calls a duration.
_DURATIONS = ("DISTANCE", "VEHICLES_MAX_DURATION")
_SETTINGS = ("NAME", "CAPACITY", "VEHICLES", "VEHICLES_MAX_DISTANCE", "SERVICE_TIME", *_DURATIONS)
_OF_PLACES = ("DEMAND", "DEPOT", "SERVICE_TIME", "TIME_WINDOW", "RELEASE_TIME", "PRIZE")
_OF_VEHICLES = (
    "CAPACITY",
    "VEHICLES_DEPOT",
    "VEHICLES_FIXED_COST",
    "VEHICLES_UNIT_DISTANCE_COST",
    "VEHICLES_RELOAD_DEPOT",
    "VEHICLES_ALLOWED_CLIENTS",
)
_SECTIONS = tuple(f"{name}_SECTION" for name in _OF_PLACES + _OF_VEHICLES)
# Only in these sets is the number after k the size of the fleet; in X it is the fewest that can do.
_FLEET_IN_NAME = re.compile(r"[ABEFMP]-N(\d{1,9})-K(\d{1,9})(\.VRP)?")


def parse(text: Text, rounding: str | None = None) -> FleetData:
    return _Reader(tsplib.Entries(text, tuple(_TYPES), _SETTINGS + _SECTIONS), rounding).read()


class _Reader:
    def __init__(self, entries: tsplib.Entries, rounding: str | None) -> None:
        self.entries = entries
        self.type = entries["TYPE"].value if "TYPE" in entries else "CVRP"
        self.distances, self.points, *_ = tsplib.cities_of(entries)
        is_plane = entries["EDGE_WEIGHT_TYPE"].value == "EUC_2D"
        self.rounding: Rounding = rounding_named(
            rounding or (_TYPES[self.type] if is_plane else "round")
        )
        if is_plane and self.points is not None and self.rounding.scale > 1:
            self.distances = self.rounding.distances(self.points)
        elif self.rounding.scale > 1:
            self.distances = self.distances * self.rounding.scale
        self.size = len(self.distances)
        self.demand_lines = tsplib.by_city(entries["DEMAND_SECTION"], self.size, 1, "its demand")
        self.first = min(self.demand_lines)

    def read(self) -> FleetData:
        entries, lines = self.entries, self.demand_lines
        demands = np.array([line.integer(line.words[1], "a demand") for line in lines.values()])
        depots = self._depots()
        if len(depots) > 1 and "VEHICLES_DEPOT_SECTION" not in entries:
            raise entries["DEPOT_SECTION"].line.error(
                "there must be just one depot, or a VEHICLES_DEPOT_SECTION"
            )
        for depot in depots:
            if demands[depot]:
                raise lines[depot + self.first].error("the depot must have no demand")
        count = self._vehicles()
        has_types = any(f"{name}_SECTION" in entries for name in _OF_VEHICLES)
        types = self._types(depots) if has_types else ()
        services = self._of_places("SERVICE_TIME", "its service time")
        if services is not None and "SERVICE_TIME" in entries:
            raise entries["SERVICE_TIME"].line.error("SERVICE_TIME_SECTION gives these too")
        windows = self._of_places("TIME_WINDOW", "its two times", 2)
        for place in [] if windows is None else np.flatnonzero(windows[:, 0] > windows[:, 1]):
            raise entries["TIME_WINDOW_SECTION"].line.error(
                f"the window of city {place + self.first} closes before it opens"
            )
        return FleetData(
            self.distances,
            demands,
            max(each.capacity for each in types) if types else self._capacity(),
            count,
            depots[0],
            self.points,
            self._limit("VEHICLES_MAX_DISTANCE"),
            self._limit(*_DURATIONS),
            services if services is not None else self._limit("SERVICE_TIME", low=0) or 0,
            windows,
            self._of_places("RELEASE_TIME", "its release time"),
            self._of_places("PRIZE", "its prize"),
            types,
            tuple(depots[1:]),
            self.rounding.scale,
        )

    def _capacity(self) -> int:
        return self.entries["CAPACITY"].integer("CAPACITY")

    def _scaled(self, line: Line, word: str, what: str, low: int = 0) -> int:
        if self.rounding.scale == 1:
            return line.integer(word, what, low)
        if line.real(word, what, MAX_VALUE) < low:
            raise line.error(f"{what} must be at least {low}")
        return self.rounding.steps(Decimal(word))

    def _limit(self, *keys: str, low: int = 1) -> int | None:
        limits = []
        for key in filter(self.entries.__contains__, keys):
            entry = self.entries[key]
            is_whole = self.rounding.scale == 1 or "." not in entry.value
            limits.append(
                entry.integer(key, low) * self.rounding.scale
                if is_whole
                else self._scaled(entry.line, entry.value, key, low)
            )
        return min(limits, default=None)

    def _of_places(self, name: str, what: str, width: int = 1) -> Integers | None:
        if f"{name}_SECTION" not in self.entries:
            return None
        lines = tsplib.by_city(self.entries[f"{name}_SECTION"], self.size, width, what).values()
        table = np.array([[self._scaled(line, w, what) for w in line.words[1:]] for line in lines])
        return table if width > 1 else table[:, 0]

    def _depots(self) -> list[int]:
        """VRPLIB's own types need not end the list with -1, and by default have the first city."""
        is_strict = self.type in ("CVRP", "ACVRP")
        if not is_strict and "DEPOT_SECTION" not in self.entries:
            return [0]
        section, last = self.entries["DEPOT_SECTION"], self.first + self.size - 1
        numbers = Numbers(section.line, section.rows)
        count = sum(len(row.words) for row in section.rows)
        depots = [numbers.one("the depot", self.first, last)]
        while is_strict or len(depots) < count:
            if (depot := numbers.one("-1, which ends the depots", -1, last)) == -1:
                break
            if depot < self.first or depot in depots:
                raise numbers.line.error(f"city {depot} cannot be another depot")
            depots.append(depot)
        numbers.finish()
        return [depot - self.first for depot in depots]

    def _vehicles(self) -> int | None:
        entries = self.entries
        if "VEHICLES" in entries:
            return entries["VEHICLES"].integer("VEHICLES", 1, tsplib.MAX_CITIES)
        found = _FLEET_IN_NAME.fullmatch(entries["NAME"].value if "NAME" in entries else "")
        return int(found[2]) if found and int(found[1]) == self.size else None

    def _types(self, depots: list[int]) -> tuple[VehicleType, ...]:
        count = self.entries["VEHICLES"].integer("VEHICLES", 1, tsplib.MAX_CITIES)
        sections = [self._of_vehicles(name, count) for name in _OF_VEHICLES]
        found = Counter(self._vehicle(depots, *lines) for lines in zip(*sections, strict=True))
        return tuple(kind._replace(vehicles=number) for kind, number in found.items())

    def _of_vehicles(self, name: str, count: int) -> list[Line | None]:
        section = self.entries.get(f"{name}_SECTION")
        if section is None:
            return [None] * count
        found: dict[int, Line] = {}
        for line in counted(section.line, section.rows, count, "vehicles"):
            if name not in ("VEHICLES_ALLOWED_CLIENTS", "VEHICLES_RELOAD_DEPOT"):
                line.expect(2, "a vehicle and one number")
            if found.setdefault(line.integer(line.words[0], "a vehicle", 1, count), line) != line:
                raise line.error(f"vehicle {line.words[0]} is listed twice")
        return [found[vehicle] for vehicle in sorted(found)]

    def _vehicle(self, depots: list[int], *lines: Line | None) -> VehicleType:
        capacity, home, fixed, rate, reloads, allowed = lines
        depot = self._cities(home)[0] if home else depots[0]
        if home and depot not in depots:
            raise home.error(f"city {depot + self.first} is no depot")
        if reloads and self._cities(reloads) not in ((), (depot,)):
            raise reloads.error("reloading is supported only at a vehicle's own depot")
        return VehicleType(
            1,
            capacity.integer(capacity.words[1], "a capacity") if capacity else self._capacity(),
            depot,
            self._scaled(fixed, fixed.words[1], "a fixed cost") if fixed else 0,
            rate.integer(rate.words[1], "a cost of distance") if rate else 1,
            bool(reloads and self._cities(reloads)),
            self._cities(allowed) if allowed else None,
        )

    def _cities(self, line: Line) -> tuple[int, ...]:
        cities = line.integers(line.words[1:], "a city", self.first, self.first + self.size - 1)
        return tuple(sorted({city - self.first for city in cities}))
