"""Supply all customers from depots at the least cost, within capacities and any time windows."""

import math
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np

import unanim as cp
from unanim.models.base import metrics
from unanim.models.base.checks import Integers, check_range, seeded
from unanim.models.base.instance import Built, Instance
from unanim.models.formats import cvrplib, solomon
from unanim.models.formats.fleets import MAX_CUSTOMERS, FleetData, VehicleType
from unanim.models.formats.text import Text
from unanim.models.pictures.drawing import listing
from unanim.routing.maps import paint_routes

if TYPE_CHECKING:
    from matplotlib.axes import Axes

LARGEST_DEMAND = 30


@dataclass(frozen=True, eq=False)
class Deliveries(FleetData, Instance):
    def build(self) -> Built:
        model = cp.Model()
        kinds = [kind for kind in self.fleet_types for _ in range(kind.vehicles)]
        _, capacities, homes, fees, rates, reloads, _ = zip(*kinds, strict=True)
        unused_depots = {self.depot, *self.other_depots}.difference(homes)
        prizes = np.zeros_like(self.demands) if self.prizes is None else self.prizes
        fleet = cp.Fleet(
            model,
            self.distances,
            len(kinds),
            depot=list(homes),
            optional=[prize > 0 or at in unused_depots for at, prize in enumerate(prizes)],
            reloads=[len(self.customers) * may_reload for may_reload in reloads],
            max_distance=math.inf if self.max_distance is None else self.max_distance,
        )
        fleet.carry(self.demands, capacities)
        self._keep_times(fleet)
        fleet.allow({depot: [] for depot in unused_depots} | self._allowed(kinds))
        cost = fleet.cost(fixed=fees, distance=rates)
        if prizes.any():
            cost += cp.sum(~fleet.visited * prizes)
        model.minimize(cost if self.scale == 1 else cost * Fraction(1, self.scale))

        def routes(result: cp.Result) -> dict[str, Integers]:
            used = [(np.array(r), k) for r, k in zip(fleet.routes(result), kinds, strict=True) if r]
            return {self._name(number, *each): each[0] for number, each in enumerate(used, 1)}

        return Built(
            model,
            {"successors": fleet.successors},
            lambda result: self.draw(routes(result)),
            lambda result: {"routes": [route.tolist() for route in routes(result).values()]},
            lambda result, axes: self.paint(routes(result), axes),
        )

    def _keep_times(self, fleet: cp.Fleet) -> None:
        limit: Any = math.inf if self.max_duration is None else self.max_duration
        releases = None if self.releases is None or not self.releases.any() else self.releases
        if self.windows is not None or releases is not None:
            opens, closes = (0, math.inf) if self.windows is None else self.windows.T
            fleet.keep_times(
                opens, closes, service=self.service_time, release=releases, max_duration=limit
            )
        elif self.max_duration is not None:
            fleet.keep_times(0, limit, service=self.service_time, name="duration")

    def _allowed(self, kinds: list[VehicleType]) -> dict[int, list[int]]:
        if all(kind.allowed is None for kind in kinds):
            return {}
        sets = [set(self.customers if kind.allowed is None else kind.allowed) for kind in kinds]
        return {at: [v for v, own in enumerate(sets) if at in own] for at in self.customers}

    def draw(self, routes: dict[str, Integers]) -> str:
        lines = [listing(name, route + 1, " > ") for name, route in routes.items()]
        return "\n".join([self._distance(routes), *lines])

    def paint(self, routes: dict[str, Integers], axes: "Axes") -> None:
        walks = {name: route.tolist() for name, route in routes.items()}
        labels = range(1, len(self.demands) + 1)
        depots = [self.depot, *self.other_depots]
        paint_routes(axes, walks, labels, self.distances, self.points, depots)
        axes.set_title(self._distance(routes))

    def _name(self, number: int, route: Integers, kind: VehicleType) -> str:
        trips = np.split(route, np.flatnonzero(route == kind.depot)[1:-1])
        loads = "+".join(str(self.demands[trip].sum()) for trip in trips)
        return f"route {number}, load {loads}/{kind.capacity}"

    def _distance(self, routes: dict[str, Integers]) -> str:
        steps = sum(int(self.distances[route[:-1], route[1:]].sum()) for route in routes.values())
        return f"distance {Decimal(steps) / self.scale}"


def make(
    customers: Annotated[int, "the number of customers, scattered over a square"] = 5,
    capacity: Annotated[int, f"each demand is from 1 to {LARGEST_DEMAND}"] = 60,
    vehicles: Annotated[
        int | None, "the most that may be used; else enough to fill in turn"
    ] = None,
    seed: Annotated[int, "picks the places and demands"] = 0,
) -> Deliveries:
    check_range("customers", customers, 1, MAX_CUSTOMERS)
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
    rounding: Annotated[str | None, "round, dimacs or none; else that of the file's set"] = None,
) -> Deliveries:
    text = Text.read(path)
    parse = solomon.parse if solomon.is_solomon(text) else cvrplib.parse
    found = parse(text, rounding)
    if vehicles is not None and found.types:
        raise cp.ModelError(f"{path} lists its vehicles, so `vehicles` does not apply")
    fields: dict[str, Any] = vars(found)
    return Deliveries(**fields if vehicles is None else {**fields, "vehicles": vehicles})
