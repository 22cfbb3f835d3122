"""Vehicles that visit places."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from unanim.catalogue import logic
from unanim.errors import ModelError
from unanim.expressions.arrays import Array
from unanim.expressions.base import BoolExpr
from unanim.model import Model
from unanim.modelling.structures import Transaction
from unanim.plotting import picture
from unanim.routing.circuit import NO_VEHICLE, Circuit
from unanim.routing.maps import paint_routes
from unanim.routing.measures import Loads, Times, add_loads, add_times
from unanim.routing.nodes import Nodes
from unanim.routing.tables import MAX_NODES, places_of, vehicles_of

if TYPE_CHECKING:
    from pathlib import Path

    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from unanim.result import Result

COLUMNS = ("vehicle", "stop", "place", "distance")


class Fleet:
    """Vehicles that leave their depots, and between them visit each other place once.

    `distances` is a square matrix, or a DataFrame whose labels name the places; `inf` means that
    there is no road. `vehicles` is a number or a list of names. A vehicle ends at `end`, by default
    its `depot`, or at its last customer unless it `returns`; both may differ by vehicle.
    `optional` is True, or says for each place whether it may be skipped.
    """

    def __init__(
        self,
        model: Model,
        distances: Any,
        vehicles: int | Iterable[Hashable] = 1,
        *,
        depot: Any = None,
        end: Any = None,
        returns: bool = True,
        optional: Any = False,
        name: str = "",
    ) -> None:
        if not isinstance(model, Model):
            raise ModelError("a fleet needs its model first: `cp.Fleet(m, distances)`")
        self.model = model
        self._places = places_of(distances)
        self._vehicles = vehicles_of(vehicles)
        self._distances, is_barred = self._places.matrix(distances, "the distance table")
        nodes = self._nodes = self._lay_out(depot, end, returns, optional)
        self._measures: dict[str, Loads | Times] = {}
        with Transaction(model._draft):
            circuit = self._circuit = Circuit(model, self._places, self._vehicles, nodes, name)
            circuit.bar(is_barred)
            self.successors = circuit.successors
            """The next node of each customer, then of each vehicle; a skipped one is its own."""
            self.visited = circuit.by_place(circuit.visits, True)
            ways = zip(nodes.starts, nodes.ends, strict=True)
            self.used = self._vehicles.array([circuit.next[start] != end for start, end in ways])
            self.vehicle = circuit.by_place(circuit.assign_vehicles(), NO_VEHICLE)
            """For each place, the position of its vehicle; -1 for a depot or a skipped place."""
            self.distance = logic.sum(circuit.legs(self._distances))

    @property
    def places(self) -> list[Hashable]:
        return list(self._places.labels)

    @property
    def customers(self) -> list[Hashable]:
        """The places that are no depots."""
        return [self._places.labels[place] for place in self._nodes.customers]

    def visited_by(self, vehicle: Hashable) -> Array:
        """For each place, whether it is a customer of this vehicle."""
        return self.vehicle == self._vehicles.position(vehicle)

    def goes(self, origin: Hashable, destination: Hashable) -> BoolExpr:
        """Whether some vehicle goes straight from one place to the other."""
        nodes = self._nodes
        first, second = self._places.position(origin), self._places.position(destination)
        tails = [at for at, place in enumerate(nodes.customers + nodes.homes) if place == first]
        heads = [at for at, place in enumerate(nodes.customers) if place == second]
        ends = zip(nodes.ends, nodes.destinations or [], strict=False)
        heads += [node for node, place in ends if place == second]
        return logic.any(
            self._circuit.next[tail] == head
            for tail in tails
            for head in heads
            if tail != head and min(tail, head) < len(nodes.customers)
        )

    def carry(self, demands: Any, capacity: Any, name: str = "load") -> Loads:
        """The demands of a route's customers fit the capacity, which may differ by vehicle."""
        self._check_name(name)
        with Transaction(self.model._draft, self._measures):
            loads = self._measures[name] = add_loads(self._circuit, demands, capacity, name)
        return loads

    def keep_times(
        self,
        earliest: Any,
        latest: Any,
        *,
        travel: Any = None,
        service: Any = 0,
        name: str = "time",
    ) -> Times:
        """Each service starts within its place's window; a vehicle that is early waits.

        A depot's window bounds the departures and the finishes there. `travel` has the times from
        place to place; by default they are the distances.
        """
        self._check_name(name)
        table = (
            self._places.matrix(travel, "the travel table")
            if travel is not None
            else (self._distances, np.zeros(0, dtype=bool))
        )
        with Transaction(self.model._draft, self._measures):
            times = self._measures[name] = add_times(
                self._circuit, earliest, latest, table, service, name
            )
        return times

    def routes(self, result: Result) -> list[list[Hashable]]:
        """Each vehicle's places, from its depot to its end; none for one that stays at home."""
        return [[self._places.labels[place] for place in route] for route in self._routes(result)]

    def to_frame(self, result: Result) -> pd.DataFrame:
        """A row for each stop of each vehicle, with the distance, loads and times so far."""
        import pandas as pd

        columns: dict[str, list[Any]] = {name: [] for name in (*COLUMNS, *self._measures)}
        readings = {name: each.readings(result) for name, each in self._measures.items()}
        for vehicle, route in enumerate(self._routes(result)):
            if route:
                columns["vehicle"] += [self._vehicles.labels[vehicle]] * len(route)
                columns["stop"] += range(len(route))
                columns["place"] += [self._places.labels[place] for place in route]
                columns["distance"] += [
                    0,
                    *self._distances[route[:-1], route[1:]].cumsum().tolist(),
                ]
                for name, (first, middle, last) in readings.items():
                    columns[name] += [first[vehicle], *[middle[place] for place in route[1:]]]
                    if self._nodes.destinations:
                        columns[name][-1] = last[vehicle]
        return pd.DataFrame(columns).set_index(["vehicle", "stop"])

    def plot(
        self,
        result: Result,
        file: str | Path | None = None,
        *,
        points: Any = None,
        ax: Axes | None = None,
        overwrite: bool = False,
    ) -> Figure:
        """A map, also written to `file` if there is one. `points` has each place's x and y."""
        return picture(partial(self.paint, result, points=points), file, ax=ax, overwrite=overwrite)

    def paint(self, result: Result, axes: Axes, points: Any = None) -> None:
        if points is not None:
            points = self._places.rows(points, "`points`")
            is_plane = points.shape[1:] == (2,) and points.dtype.kind in "iuf"
            if not is_plane or not np.isfinite(points).all():
                raise ModelError("`points` needs two numbers for each place: its x and its y")
        noun = "" if self._vehicles.is_labelled else "vehicle "
        named = zip(self._vehicles.labels, self._routes(result), strict=True)
        routes = {f"{noun}{label}": route for label, route in named if route}
        paint_routes(axes, routes, self.places, self._distances, points, self._nodes.depots())
        axes.set_title(f"distance {result[self.distance]}")

    def __repr__(self) -> str:
        return f"<Fleet of {len(self._vehicles)} vehicles, {len(self._nodes.customers)} customers>"

    def _routes(self, result: Result) -> list[list[int]]:
        return self._nodes.routes(result[self.successors].tolist())

    def _lay_out(self, depot: Any, end: Any, returns: bool, optional: Any) -> Nodes:
        if depot is None and self._places.is_labelled:
            raise ModelError("say which place is the depot, as in `depot='Leeds'`")
        if end is not None and not returns:
            raise ModelError("vehicles that do not return have no `end`: leave out one of the two")
        homes = self._depots(0 if depot is None else depot, "`depot`")
        destinations = homes if end is None else self._depots(end, "`end`")
        at_depots = dict.fromkeys(homes + destinations, False)
        flags = self._places.each(optional, "`optional`", at_depots)
        for flag in flags:
            if not isinstance(flag, bool | np.bool_):
                raise ModelError(
                    f"`optional` is True or False, for all places or for each, not {flag!r:.80}"
                )
        customers = [place for place in range(len(flags)) if place not in at_depots]
        if len(customers) + len(homes) > MAX_NODES:
            raise ModelError(f"a fleet has at most {MAX_NODES:,} customers and vehicles together")
        is_optional = [bool(flags[place]) for place in customers]
        return Nodes(customers, is_optional, homes, destinations if returns else None)

    def _depots(self, given: Any, what: str) -> list[int]:
        is_label = isinstance(given, tuple) and given in self._places.labels
        labels = [given] * len(self._vehicles) if is_label else self._vehicles.each(given, what)
        return [self._places.position(label) for label in labels]

    def _check_name(self, name: str) -> None:
        if not isinstance(name, str) or name in COLUMNS or name in self._measures:
            raise ModelError(f"the fleet already has a {name!r:.80}: give another `name=`")
