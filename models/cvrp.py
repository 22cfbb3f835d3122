"""Supply all customers from a depot, by vehicles of one capacity, over the least distance."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import numpy as np

import unanim as cp
from unanim.models.base import metrics
from unanim.models.base.checks import Integers, check_range, seeded
from unanim.models.base.instance import Built, Instance
from unanim.models.formats import cvrplib
from unanim.models.formats.text import Text
from unanim.models.pictures.drawing import listing
from unanim.routing.maps import Points, paint_routes

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_NODES = 3_000
"""Customers and vehicles together; the model grows with the square of this."""
LARGEST_DEMAND = 30


@dataclass(frozen=True, eq=False)
class Deliveries(Instance):
    distances: Integers
    demands: Integers
    capacity: int
    vehicles: int | None = None
    """The most that may be used; None for as many as are of use."""
    depot: int = 0
    points: Points | None = None
    max_distance: int | None = None
    """Of one route."""
    max_duration: int | None = None
    """Of one route: its distance, and the service time at each customer."""
    service_time: int = 0

    def __post_init__(self) -> None:
        check_range("vehicles", self.fleet_size, 1, MAX_NODES)
        nodes = len(self.demands) - 1 + self.fleet_size
        if nodes > MAX_NODES:
            raise cp.ModelError(
                f"there may be {MAX_NODES:,} customers and vehicles together, not {nodes:,}"
            )

    @property
    def fleet_size(self) -> int:
        return max(len(self.demands) - 1, 1) if self.vehicles is None else self.vehicles

    def build(self) -> Built:
        model = cp.Model()
        fleet = cp.Fleet(model, self.distances, self.fleet_size, depot=self.depot)
        fleet.carry(self.demands, self.capacity)
        if self.max_distance is not None:
            fleet.keep_times(0, self.max_distance, name="length")
        if self.max_duration is not None:
            fleet.keep_times(0, self.max_duration, service=self.service_time, name="duration")
        model.minimize(fleet.distance)

        def routes(result: cp.Result) -> list[Integers]:
            return [np.array(route) for route in fleet.routes(result) if route]

        return Built(
            model,
            {"successors": fleet.successors},
            lambda result: self.draw(routes(result)),
            lambda result: {"routes": [route.tolist() for route in routes(result)]},
            lambda result, axes: self.paint(routes(result), axes),
        )

    def draw(self, routes: list[Integers]) -> str:
        lines = [listing(name, route + 1, " > ") for name, route in self._named(routes).items()]
        return "\n".join([self._distance(routes), *lines])

    def paint(self, routes: list[Integers], axes: "Axes") -> None:
        walks = {name: route.tolist() for name, route in self._named(routes).items()}
        labels = range(1, len(self.demands) + 1)
        paint_routes(axes, walks, labels, self.distances, self.points, [self.depot])
        axes.set_title(self._distance(routes))

    def _named(self, routes: list[Integers]) -> dict[str, Integers]:
        return {
            f"route {number}, load {self.demands[route].sum()}/{self.capacity}": route
            for number, route in enumerate(routes, 1)
        }

    def _distance(self, routes: list[Integers]) -> str:
        return f"distance {sum(self.distances[route[:-1], route[1:]].sum() for route in routes)}"


def make(
    customers: Annotated[int, "the number of customers, scattered over a square"] = 5,
    capacity: Annotated[int, f"each demand is from 1 to {LARGEST_DEMAND}"] = 60,
    vehicles: Annotated[
        int | None, "the most that may be used; else enough to fill in turn"
    ] = None,
    seed: Annotated[int, "picks the places and demands"] = 0,
) -> Deliveries:
    check_range("customers", customers, 1, MAX_NODES - 1)
    check_range("capacity", capacity, LARGEST_DEMAND)
    random = seeded(seed)
    points = random.rand(customers + 1, 2) * 1000
    demands = np.append(0, random.randint(1, LARGEST_DEMAND + 1, customers))
    if vehicles is None:
        vehicles, load = 1, 0
        for demand in demands.tolist():
            vehicles, load = (
                (vehicles + 1, demand) if load + demand > capacity else (vehicles, load + demand)
            )
    return Deliveries(metrics.distances(points, "EUC_2D"), demands, capacity, vehicles, 0, points)


def read(
    path: str | Path,
    vehicles: Annotated[int | None, "the most that may be used; else as the file says"] = None,
) -> Deliveries:
    found = cvrplib.parse(Text.read(path))
    return Deliveries(*(found if vehicles is None else found._replace(vehicles=vehicles)))
