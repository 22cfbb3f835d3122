"""A routing problem as its files state it."""

import math
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

import numpy as np

import unanim as cp
from unanim.models.base.checks import Integers, check_range
from unanim.models.base.metrics import Reals

MAX_CUSTOMERS = 5_000
MAX_VEHICLES = 5_000


class Rounding(NamedTuple):
    scale: int
    """The steps in a unit."""
    truncates: bool = False

    def distances(self, points: Reals) -> Integers:
        x, y = points.T
        exact = np.hypot(x[:, None] - x, y[:, None] - y) * self.scale
        # Without the margin, a distance of 0.3 could be cut to 0.2.
        return np.asarray(exact + (1e-9 if self.truncates else 0.5)).astype(np.int64)

    def steps(self, number: Decimal) -> int:
        return math.floor(number * self.scale + Decimal(0 if self.truncates else "0.5"))


ROUNDINGS = {"round": Rounding(1), "dimacs": Rounding(10, True), "none": Rounding(1000)}


def rounding_named(name: str) -> Rounding:
    if name not in ROUNDINGS:
        raise cp.ModelError(f"the rounding is one of {', '.join(ROUNDINGS)}, not {name!r:.80}")
    return ROUNDINGS[name]


class VehicleType(NamedTuple):
    vehicles: int
    capacity: int
    depot: int = 0
    fixed_cost: int = 0
    distance_cost: int = 1
    reloads: bool = False
    allowed: tuple[int, ...] | None = None
    """The only customers that it may visit."""


@dataclass(frozen=True, eq=False)
class FleetData:
    """Distances, times, prizes and fixed costs are in steps, of which `scale` make a unit."""

    distances: Integers
    demands: Integers
    capacity: int
    vehicles: int | None = None
    """The most that may be used; None for as many as are of use."""
    depot: int = 0
    points: Reals | None = None
    max_distance: int | None = None
    """Of one route."""
    max_duration: int | None = None
    """Of one route: its distance, its waiting, and the service time at each customer."""
    service_time: Integers | int = 0
    windows: Integers | None = None
    releases: Integers | None = None
    prizes: Integers | None = None
    """What it costs to skip each customer; one whose prize is 0 must be visited."""
    types: tuple[VehicleType, ...] = ()
    """If the vehicles differ. They then stand for `capacity`, `vehicles` and `depot`."""
    other_depots: tuple[int, ...] = ()
    scale: int = 1

    def __post_init__(self) -> None:
        check_range("customers", len(self.customers), 0, MAX_CUSTOMERS)
        check_range("vehicles", self.fleet_size, 1, MAX_VEHICLES)

    @property
    def customers(self) -> list[int]:
        depots = {self.depot, *self.other_depots}
        return [place for place in range(len(self.demands)) if place not in depots]

    @property
    def fleet_size(self) -> int:
        if self.types:
            return sum(kind.vehicles for kind in self.types)
        return max(len(self.demands) - 1, 1) if self.vehicles is None else self.vehicles

    @property
    def fleet_types(self) -> tuple[VehicleType, ...]:
        return self.types or (VehicleType(self.fleet_size, self.capacity, self.depot),)
