"""Vehicles that visit places."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np

from unanim.catalogue import logic
from unanim.errors import ModelError
from unanim.expressions.arrays import Array
from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.numbers import integer
from unanim.model import Model
from unanim.modelling.structures import Completion, Transaction
from unanim.plotting import picture
from unanim.routing import stops
from unanim.routing.calls import Call, labels_data, timing_data
from unanim.routing.circuit import NO_VEHICLE, Circuit
from unanim.routing.description import guide, ids
from unanim.routing.loads import Loads, add_loads
from unanim.routing.maps import paint_routes
from unanim.routing.nodes import Nodes
from unanim.routing.reach import too_long
from unanim.routing.sheets import COLUMNS, Measure, Sheets
from unanim.routing.tables import places_of, vehicles_of
from unanim.routing.times import TimeRules, Times, Timing
from unanim.routing.units import Precision, price
from unanim.support.timeline import Timeline

if TYPE_CHECKING:
    from pathlib import Path

    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from unanim.result import Result


class Fleet:
    """Vehicles that leave their depots, and between them visit each other place once.

    `distances` is a square matrix, or a DataFrame whose labels name the places; `inf` means that
    there is no road. `vehicles` is a number, a list of names, or a count for each type. A vehicle
    ends at `end`, by default its `depot`, or at its last customer unless it `returns`. On the way
    it may call at its depot `reloads` times. `optional` is True, or says for each place whether it
    may be skipped. With a `precision`, distances need not be whole; with a `start` and a `step`,
    times may be timestamps and durations.
    """

    def __init__(
        self,
        model: Model,
        distances: Any,
        vehicles: Any = 1,
        *,
        depot: Any = None,
        end: Any = None,
        returns: bool = True,
        optional: Any = False,
        reloads: Any = 0,
        max_distance: Any = math.inf,
        precision: Any = None,
        start: Any = None,
        step: Any = None,
        name: str = "",
    ) -> None:
        if not isinstance(model, Model):
            raise ModelError("a fleet needs its model first: `cp.Fleet(m, distances)`")
        self.model = model
        self._places = places_of(distances)
        self._vehicles = vehicles_of(vehicles)
        self._unit, self._timeline = Precision(precision), Timeline(start, step)
        self._roads = self._places.matrix(distances, "the distance table", self._unit.nearest)
        nodes = self._nodes = self._lay_out(depot, end, returns, optional)
        self._reloads = self._vehicles.numbers(reloads, "`reloads`")
        farthest = self._vehicles.limits(max_distance, "`max_distance`", 1, read=self._unit.down)
        self._measures: dict[str, Measure] = {}
        self._pairs: stops.Pairs = []
        self._ranks: list[Expr] = []
        self._lengths: list[Expr] = []
        self._calls: list[Call] = []
        """What a saved model repeats."""
        with self._recording("Fleet") as data, Transaction(model._draft):
            circuit = self._circuit = Circuit(model, self._places, self._vehicles, nodes, name)
            self._lay_routes(farthest)
            data |= self._layout_data() | {"max_distance": farthest, "name": name}
        self._describe()
        model._structures.append(self)
        self.successors = circuit.successors
        """The next node of each customer, then of each vehicle; a skipped one is its own."""
        self.visited = circuit.by_place(circuit.visits, True)
        self.used = self._vehicles.array(circuit.used)
        self.vehicle = circuit.by_place(circuit.vehicle, NO_VEHICLE)
        """For each place, the position of its vehicle; -1 for a depot or a skipped place."""
        self.reload_after = circuit.by_place(
            circuit.reloads or [False] * len(circuit.visits), False
        )
        """For each place, whether its vehicle goes on to reload."""
        self.distance: Expr = self._unit.in_units(logic.sum(self._legs))

    def _layout_data(self) -> dict[str, Any]:
        nodes, timeline = self._nodes, self._timeline
        return labels_data(self._places, self._vehicles) | {
            "distances": self._roads,
            "depot": nodes.homes,
            "end": nodes.destinations,
            "optional": list(compress(nodes.customers, nodes.is_optional)),
            "reloads": self._reloads,
            "precision": self._unit.text,
            "start": timeline.start,
            "step": None if timeline.step is None else timeline.step.isoformat(),
        }

    def _lay_routes(self, farthest: list[int | None]) -> None:
        circuit, lengths = self._circuit, self._roads.lengths
        is_reloading = any(self._reloads) and len(self._nodes.customers) > 0
        if is_reloading:
            circuit.note_feature()
        circuit.assign_vehicles()
        if is_reloading:
            circuit.allow_reloads(self._reloads)
        circuit.bar(self._roads.is_barred)
        legs = self._legs = circuit.journeys(lengths)
        if is_reloading:
            bounds = [leg.lower for leg in legs], [leg.upper for leg in legs]
            self._legs = circuit.leg_variables(*bounds, "leg")
            circuit.post_by_node("routes", [a == b for a, b in zip(self._legs, legs, strict=True)])
        if any(limit is not None for limit in farthest):
            pairs = zip(self._measured(), farthest, strict=True)
            circuit.post_by_vehicle(
                "max distance", [None if b is None else a <= b for a, b in pairs]
            )
            stays = [0] * len(lengths)
            circuit.rule_out(too_long(self._nodes, lengths, stays, farthest, "`max_distance`"))

    @property
    def places(self) -> list[Hashable]:
        return list(self._places.labels)

    @property
    def customers(self) -> list[Hashable]:
        """The places that are no depots."""
        return [self._places.labels[place] for place in self._nodes.customers]

    @property
    def vehicles(self) -> list[Hashable]:
        return list(self._vehicles.labels)

    @property
    def measures(self) -> dict[str, Any]:
        """What each call of `carry` and `keep_times` returned, by its name."""
        return {name: measure for name, (measure, _) in self._measures.items()}

    def steps(self, time: object) -> int:
        """A date, a clock time or a duration as the number that stands for it in expressions."""
        return integer(self._timeline.moment(time, "the time"))

    def date(self, steps: int) -> Any:
        """The timestamp that a number stands for; without a `start`, the duration."""
        return self._timeline.moments([integer(steps)])[0]

    def visited_by(self, vehicle: Hashable) -> Array:
        """For each place, whether it is a customer of this vehicle, or of one of this type."""
        positions = self._vehicles.positions(vehicle)
        if len(positions) == 1:
            return self.vehicle == positions[0]
        return (self.vehicle >= min(positions, default=1)) & (self.vehicle <= max(positions or [0]))

    def goes(self, origin: Hashable, destination: Hashable) -> BoolExpr:
        """Whether some vehicle goes straight from one place to the other."""
        nodes = self._nodes
        first, second = self._places.position(origin), self._places.position(destination)
        tails = [at for at, place in enumerate(nodes.customers + nodes.homes) if place == first]
        heads = [at for at, place in enumerate(nodes.customers) if place == second]
        ends = zip(nodes.ends, nodes.destinations or [], strict=False)
        heads += [node for node, place in ends if place == second]
        circuit, count = self._circuit, len(nodes.customers)
        ways = [
            circuit.next[tail] == head
            for tail in tails
            for head in heads
            if tail != head and min(tail, head) < count
        ]
        if circuit.reloads:
            ways = self._with_reloads(ways, first, second)
        # Requiring a lone way fixes the successor, which the search for routes heeds.
        return ways[0] if len(ways) == 1 else logic.any(ways)

    def _with_reloads(self, ways: list[BoolExpr], first: int, second: int) -> list[BoolExpr]:
        circuit, nodes = self._circuit, self._nodes
        tail, head = nodes.of_place.get(first), nodes.of_place.get(second)

        def reloads_at(node: int, depot: int) -> Any:
            is_home = circuit.of_vehicle(node, [int(home == depot) for home in nodes.homes])
            return circuit.reloads[node] & (is_home == 1)

        if tail is not None and head is not None:
            return [way & ~circuit.reloads[tail] for way in ways]
        if tail is not None:
            return [*ways, reloads_at(tail, second)]
        others = [node for node in nodes.of_place.values() if head not in (None, node)]
        return ways + [reloads_at(node, first) & (circuit.next[node] == head) for node in others]

    def route_distances(self) -> Array:
        """For each vehicle. The first call adds variables, so it must come before the solve."""
        with self._changing("route_distances", self._lengths):
            return self._unit.in_units(self._vehicles.array(self._measured()))  # type: ignore[no-any-return]

    def _measured(self) -> list[Expr]:
        if not self._lengths:
            legs = self._legs
            least, most = sum(min(leg.lower, 0) for leg in legs), sum(leg.upper for leg in legs)
            self._lengths += self._circuit.add_up("distance", legs, max(most, 0), least)[1].flat
        return self._lengths

    def cost(self, *, fixed: Any = 0, distance: Any = 0, time: Any = 0) -> Any:
        """What the vehicles cost: if used, for each unit of distance, and for each step of time.

        The time is the duration in the first call of `keep_times`.
        """
        fees = self._prices(fixed, "the fixed cost")
        rates = self._prices(distance, "the cost of distance")
        wages = self._prices(time, "the cost of time")
        clocks = [each for each, _ in self._measures.values() if isinstance(each, Times)]
        if any(wages) and not clocks:
            raise ModelError("a cost of time needs `keep_times` first")
        terms = list(zip(fees, self.used.flat, strict=True))
        # The common part goes on the total, which has bounds of its own.
        terms.append((min(rates), self.distance))
        if min(rates) < max(rates):
            extras = [rate - min(rates) for rate in rates]
            terms += zip(extras, self.route_distances().flat, strict=True)
        if any(wages):
            terms += zip(wages, clocks[0].duration.flat, strict=True)
        return logic.sum(price * amount for price, amount in terms if price)

    def _prices(self, given: Any, what: str) -> list[Any]:
        values = zip(self._vehicles.labels, self._vehicles.each(given, what), strict=True)
        return [price(value, f"{what} of vehicle {label!r}") for label, value in values]

    def carry(
        self,
        demands: Any,
        capacity: Any,
        name: str = "load",
        *,
        deliveries: Any = 0,
        precision: Any = None,
    ) -> Loads:
        """What is on board never exceeds the capacity, which may differ by vehicle.

        A place's demand comes on board there or, if negative, goes off; no more can go off than has
        come on. `deliveries` are loaded at the depot. A reload empties the vehicle.
        """
        self._check_name(name)
        unit = Precision(precision)
        with self._changing("carry", self._measures) as data:
            loads, read = add_loads(self._circuit, demands, capacity, deliveries, unit, name)
            self._measures[name] = loads, read
            data.update(name=name, precision=unit.text, capacity=read.capacities)
            data.update(demands=read.changes, deliveries=read.deliveries)
        return loads

    def keep_times(
        self,
        earliest: Any = 0,
        latest: Any = math.inf,
        *,
        travel: Any = None,
        service: Any = 0,
        windows: Any = None,
        due: Any = None,
        release: Any = None,
        shift: Any = None,
        max_duration: Any = math.inf,
        reload_time: Any = 0,
        break_time: Any = 0,
        break_window: Any = None,
        max_without_break: Any = 0,
        name: str = "time",
    ) -> Times:
        """Each service starts within its place's window; a vehicle that is early waits.

        A depot's window bounds the departures and the finishes there. `travel` has the times from
        place to place, perhaps for each vehicle or type; by default they are the distances.
        """
        self._check_name(name)
        if travel is None and self._unit.step is not None:
            raise ModelError("distances with a `precision` are no whole times: give `travel=`")
        rules = TimeRules(
            *(earliest, latest, travel, service, windows, due, release, shift, max_duration),
            *(reload_time, break_time, break_window, max_without_break),
        )
        timing = Timing(self._circuit, self._timeline, rules, self._roads, name)
        with self._changing("keep_times", self._measures) as data:
            made = self._measures[name] = timing.post()
            data |= timing_data(timing, self._roads)
        return made[0]

    def pair(self, pairs: Any) -> None:
        """For each (pickup, delivery): one vehicle visits both in that order, with no reload
        between them, or both are skipped.
        """
        added = stops.read_pairs(self._circuit, pairs, self._pairs)
        with self._changing("pair", self._pairs, self._ranks) as data:
            if added and not self._ranks:
                self._circuit.note_feature()
                self._ranks += stops.add_ranks(self._circuit)
            stops.post_pairs(self._circuit, added, self._ranks)
            self._pairs += added
            data["pairs"] = [[self._nodes.customers[node] for node in pair] for pair in added]

    def allow(self, vehicles: Any) -> None:
        """For some places, the only vehicles or types that may visit them."""
        with self._changing("allow") as data:
            data["vehicles"] = stops.post_allowed(self._circuit, vehicles)

    def freeze(self, routes: Any) -> None:
        """These vehicles begin their routes with these stops."""
        with self._changing("freeze") as data:
            data["routes"] = stops.read_routes(self._circuit, routes)
            values = stops.decisions(self._circuit, data["routes"], False)
            self._circuit.post("frozen", [variable == value for variable, value in values])

    def hint(self, routes: Any) -> None:
        """Start each solve from these lists of stops, which may lack customers or break rules."""
        values = stops.decisions(self._circuit, stops.read_routes(self._circuit, routes), True)
        draft, own = self.model._draft, {*ids(self._circuit.next), *ids(self._circuit.reloads)}
        others = {id: value for id, value in draft.hint.items() if id not in own}
        draft.hint = others | {variable.id: value for variable, value in values}

    @contextmanager
    def _changing(self, method: str, *growing: Any) -> Iterator[dict[str, Any]]:
        undoing = Transaction(self.model._draft, self._circuit.own_rules, *growing)
        with self._recording(method) as data, undoing:
            yield data
        self._describe()

    @contextmanager
    def _recording(self, method: str) -> Iterator[dict[str, Any]]:
        """The block fills in the data of its call."""
        draft, data = self.model._draft, dict[str, Any]()
        declarations, first = len(draft.table.starts), len(draft.constraints)
        yield data
        if added := range(first, len(draft.constraints)):
            self._calls.append(Call(method, data, declarations, added))

    def _completion(self) -> Completion:
        """A fleet adds its constraints at once."""
        return Completion((), {})

    def _describe(self) -> None:
        circuit, draft, places = self._circuit, self.model._draft, self._nodes.customers
        described = guide(
            circuit,
            self._roads,
            [data for _, data in self._measures.values()],
            max_reloads=self._reloads,
            pairs=[(places[pickup], places[delivery]) for pickup, delivery in self._pairs],
            leg_ids=ids(self._legs) if min(ids(self._legs)) >= 0 else [],
            length_ids=ids(self._lengths),
        )
        draft.guides = {**draft.guides, circuit.next[0].id: described}

    def routes(self, result: Result) -> list[list[Hashable]]:
        """Each vehicle's places, from its depot to its end; none for one that stays at home."""
        return [[self._places.labels[place] for place in route] for route in self._routes(result)]

    def to_frame(self, result: Result) -> pd.DataFrame:
        """A row for each stop of each vehicle, with the distance, loads and times so far."""
        sheets = Sheets(self._circuit, result, self._routes(result))
        return sheets.frame(self._roads, self._unit, self._timeline, self._measures)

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
        paint_routes(axes, routes, self.places, self._roads.lengths, points, self._nodes.depots())
        axes.set_title(f"distance {float(result[self.distance]):.12g}")

    def __repr__(self) -> str:
        return f"<Fleet of {len(self._vehicles)} vehicles, {len(self._nodes.customers)} customers>"

    def _routes(self, result: Result) -> list[list[int]]:
        reloads = result[self._circuit.reloads] if self._circuit.reloads else []
        return self._nodes.routes(result[self.successors].tolist(), reloads)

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
        is_optional = [bool(flags[place]) for place in customers]
        return Nodes(customers, is_optional, homes, destinations if returns else None)

    def _depots(self, given: Any, what: str) -> list[int]:
        is_label = isinstance(given, tuple) and given in self._places.labels
        labels = [given] * len(self._vehicles) if is_label else self._vehicles.each(given, what)
        return [self._places.position(label) for label in labels]

    def _check_name(self, name: str) -> None:
        if not isinstance(name, str) or name in COLUMNS or name in self._measures:
            raise ModelError(f"the fleet already has a {name!r:.80}: give another `name=`")
