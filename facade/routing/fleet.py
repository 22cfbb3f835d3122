"""Vehicles that visit places."""

from __future__ import annotations

import operator
import sys
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from unanim.catalogue import logic
from unanim.catalogue.element import element
from unanim.catalogue.graphs import circuit, subcircuit
from unanim.errors import ModelError
from unanim.expressions.arrays import Array, array
from unanim.expressions.arrays.frames import is_data
from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.nodes import as_boolean
from unanim.model import Model
from unanim.modelling.problem import Constraint
from unanim.plotting import picture
from unanim.routing.maps import paint_routes
from unanim.routing.nodes import Nodes
from unanim.routing.tables import places_of, vehicles_of

if TYPE_CHECKING:
    from pathlib import Path

    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from unanim.result import Result

NO_VEHICLE = -1
COLUMNS = ("vehicle", "stop", "place", "distance")


@dataclass(frozen=True, eq=False)
class Loads:
    after: Array
    """For each place, the demands of its route so far; 0 for a depot or a skipped place."""
    total: Array
    """For each vehicle."""


@dataclass(frozen=True, eq=False)
class Times:
    start: Array
    """For each place, when its service starts; for a depot, when it opens."""
    departure: Array
    """For each vehicle, when it starts at its depot."""
    finish: Array
    """For each vehicle, a time by which it has ended its route."""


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
        self._prefix = f"{name} " if name else ""
        self._places = places_of(distances)
        self._vehicles = vehicles_of(vehicles)
        self._distances, is_barred = self._places.matrix(distances, "the distance table")
        self._nodes, self._is_optional = self._lay_out(depot, end, returns, optional)
        self._measures: dict[str, Loads | Times] = {}
        nodes = self._nodes
        self.successors = model.int_vars(
            0, nodes.count - 1, nodes.count, f"{self._prefix}successor"
        )
        """The next node of each customer, and then of each vehicle; a skipped one is its own."""
        self._next: list[Expr] = self.successors.flat
        self._visits = [
            self._next[node] != node if is_optional else as_boolean(True)
            for node, is_optional in enumerate(self._is_optional)
        ]
        self.visited = self._by_place(self._visits, True)
        self.used = self._vehicles.array(
            [self._next[start] != end for start, end in zip(nodes.starts, nodes.ends, strict=True)]
        )
        self._post("routes", self._circuit())
        self._post("roads", self._detours(is_barred))
        self.vehicle = self._by_place(self._assign(), NO_VEHICLE)
        """For each place, the position of its vehicle; -1 for a depot or a skipped place."""
        self.distance = logic.sum(self._legs(nodes.arcs(self._distances)))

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
            self._next[tail] == head
            for tail in tails
            for head in heads
            if tail != head and min(tail, head) < len(nodes.customers)
        )

    def carry(self, demands: Any, capacity: Any, name: str = "load") -> Loads:
        """The demands of a route's customers fit the capacity, which may differ by vehicle."""
        nodes, model = self._nodes, self.model
        self._check_name(name)
        at_depots = dict.fromkeys(nodes.depots(), 0)
        amounts = self._places.numbers(demands, "the demand", at_depots)
        for place in at_depots:
            if amounts[place] and (is_data(demands) or np.ndim(demands)):
                label = self._places.labels[place]
                raise ModelError(f"the depot {label!r} has a demand of {amounts[place]}, not of 0")
        limits = self._vehicles.numbers(capacity, "the capacity")
        sizes = [amounts[place] for place in nodes.customers]
        most, title = max(sum(sizes), *limits), self._prefix + name
        before = self._customer_variables(0, most, f"{title} before")
        total = model.int_vars(0, most, self._vehicles.shape, f"total {title}")
        after = [
            load + size * visit
            for load, size, visit in zip(before, sizes, self._visits, strict=True)
        ]
        caps = [load <= limit for load, limit in zip(total.flat, limits, strict=True)]
        self._post(f"{name} capacity", caps + [load <= max(limits) for load in before])
        arrivals = self._arrivals(before, total.flat)
        rules = [new == old for new, old in zip(arrivals, after + [0] * len(limits), strict=True)]
        # This follows from the rest, but spares a solver from trying all routes to find it out.
        rules.append(total.sum() == logic.sum(map(operator.mul, sizes, self._visits)))
        self._post(name, rules + self._when_skipped(before, 0))
        loads = self._measures[name] = Loads(self._by_place(after, 0), total)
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
        nodes, places, model = self._nodes, self._places, self.model
        self._check_name(name)
        opens = places.numbers(earliest, "the earliest time", signed=True)
        closes = places.numbers(latest, "the latest time", signed=True)
        for label, first, last in zip(places.labels, opens, closes, strict=True):
            if first > last:
                raise ModelError(
                    f"the window of {label!r} opens at {first}, after it closes at {last}"
                )
        stays = places.numbers(service, "the service time", dict.fromkeys(nodes.depots(), 0))
        if not (is_data(service) or np.ndim(service)):
            stays = [0 if at in nodes.depots() else stay for at, stay in enumerate(stays)]
        journeys, is_barred = self._distances, np.zeros(self._distances.shape, dtype=bool)
        if travel is not None:
            journeys, is_barred = places.matrix(travel, "the travel table")
        for tail, head in np.argwhere(journeys < 0)[:1].tolist():
            ends = f"from {places.labels[tail]!r} to {places.labels[head]!r}"
            raise ModelError(f"the travel time {ends} cannot be negative")

        first, last, title = min(opens), max(closes), self._prefix + name
        starts = self._customer_variables(first, last, title)
        departure = model.int_vars(first, last, self._vehicles.shape, f"{title} of departure")
        overtime = 0 if nodes.destinations else max(stays)
        finish = model.int_vars(first, last + overtime, self._vehicles.shape, f"{title} of finish")
        timed = zip(
            starts + departure.flat + finish.flat,
            nodes.customers + nodes.homes + (nodes.destinations or []),
            strict=False,
        )
        self._post("roads", self._detours(is_barred))
        self._post(
            f"{name} windows",
            [rule for time, at in timed for rule in (time >= opens[at], time <= closes[at])],
        )
        legs = self._legs(nodes.arcs(journeys, stays))
        steps = zip(self._arrivals(starts, finish.flat), starts + departure.flat, legs, strict=True)
        self._post(name, [arrival >= time + leg for arrival, time, leg in steps])
        times = self._measures[name] = Times(self._by_place(starts, opens), departure, finish)
        return times

    def routes(self, result: Result) -> list[list[Hashable]]:
        """Each vehicle's places, from its depot to its end; none for one that stays at home."""
        return [[self._places.labels[place] for place in route] for route in self._routes(result)]

    def to_frame(self, result: Result) -> pd.DataFrame:
        """A row for each stop of each vehicle, with the distance, loads and times so far."""
        import pandas as pd

        columns: dict[str, list[Any]] = {name: [] for name in (*COLUMNS, *self._measures)}
        readings = {name: _readings(each, result) for name, each in self._measures.items()}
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

    def _lay_out(
        self, depot: Any, end: Any, returns: bool, optional: Any
    ) -> tuple[Nodes, list[Any]]:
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
        is_optional = [flags[place] for place in customers]
        return Nodes(
            customers, homes, destinations if returns else None, all(is_optional)
        ), is_optional

    def _depots(self, given: Any, what: str) -> list[int]:
        is_label = isinstance(given, tuple) and given in self._places.labels
        labels = [given] * len(self._vehicles) if is_label else self._vehicles.each(given, what)
        return [self._places.position(label) for label in labels]

    def _circuit(self) -> list[BoolExpr]:
        nodes, successors = self._nodes, self._next
        rules = [successors[-1] == nodes.starts[0]] if nodes.has_spare else []
        if not any(self._is_optional):
            return [*rules, circuit(successors)]
        flags = self._is_optional + [False] * (nodes.count - len(nodes.customers))
        rules += [successors[node] != node for node, flag in enumerate(flags) if not flag]
        return [*rules, subcircuit(successors)]

    def _detours(self, is_barred: Any) -> list[BoolExpr]:
        if not is_barred.any():
            return []
        arcs = np.argwhere(self._nodes.arcs(is_barred.astype(np.int64))).tolist()
        return [self._next[tail] != head for tail, head in arcs]

    def _assign(self) -> Sequence[object]:
        count = len(self._vehicles)
        if count == 1:
            return [visit - 1 for visit in self._visits]
        lowest = NO_VEHICLE if any(self._is_optional) else 0
        labels = self._customer_variables(lowest, count - 1, f"{self._prefix}vehicle")
        pairs = zip(self._arrivals(labels, range(count)), [*labels, *range(count)], strict=True)
        rules = [new == old for new, old in pairs] + self._when_skipped(labels, NO_VEHICLE)
        self._post("routes", rules, depth=3)
        return labels

    def _customer_variables(self, lower: int, upper: int, name: str) -> list[Expr]:
        shape = {"place": self.customers} if self._places.is_labelled else len(self._is_optional)
        return self.model.int_vars(lower, upper, shape, name).flat

    def _arrivals(self, at_customers: Sequence[object], at_ends: Sequence[object]) -> list[Expr]:
        """For each customer and then each vehicle, the value at its successor."""
        values = array(self._nodes.entered(at_customers, at_ends))
        return [
            element(values, successor) for successor in self._next[: self._nodes.starts[-1] + 1]
        ]

    def _legs(self, arcs: Any) -> list[Expr]:
        return [element(row, successor) for row, successor in zip(arcs, self._next, strict=False)]

    def _when_skipped(self, variables: list[Expr], value: int) -> list[BoolExpr]:
        customers = zip(variables, self._visits, self._is_optional, strict=True)
        return [visit | (variable == value) for variable, visit, flag in customers if flag]

    def _by_place(self, at_customers: Sequence[object], otherwise: Any) -> Array:
        cells = list(otherwise) if isinstance(otherwise, list) else [otherwise] * len(self._places)
        for place, cell in zip(self._nodes.customers, at_customers, strict=True):
            cells[place] = cell
        return self._places.array(cells)

    def _check_name(self, name: str) -> None:
        if not isinstance(name, str) or name in COLUMNS or name in self._measures:
            raise ModelError(f"the fleet already has a {name!r:.80}: give another `name=`")

    def _post(self, name: str, rules: Iterable[BoolExpr], depth: int = 2) -> None:
        caller = sys._getframe(depth)
        origin = (self._prefix + name, caller.f_code.co_filename, caller.f_lineno)
        self.model.adopt(Constraint(as_boolean(rule), *origin) for rule in rules)


def _readings(measure: Loads | Times, result: Result) -> tuple[list[int], list[int], list[int]]:
    """Its values at each vehicle's start, at each place, and at each vehicle's end."""
    if isinstance(measure, Times):
        return (
            result[measure.departure.flat],
            result[measure.start.flat],
            result[measure.finish.flat],
        )
    return [0] * measure.total.size, result[measure.after.flat], result[measure.total.flat]
