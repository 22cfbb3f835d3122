"""From routes to the values of the fleet's variables, and back."""

from typing import final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.specialists.fleets.reading.dimensions import UNBOUND
from unanim.native.specialists.fleets.search.plan import Record
from unanim.native.specialists.fleets.search.route import Route
from unanim.native.specialists.fleets.search.timetable import Timetable
from unanim.native.specialists.fleets.view import FleetView, Load, Track
from unanim.native.support.buffers import Stack, integers


@final
class Values:
    """Gathers pairs of a variable and its value in `pairs`."""

    def __init__(self, fleet: FleetView) -> None:
        self.fleet = fleet
        self.pairs = Stack()
        self.with_times = True

    def _set(self, variables: vec[i64], at: i64, value: i64) -> None:
        if at < len(variables) and variables[at] != NONE:
            self.pairs.push_pair(variables[at], value)

    def add_skipped(self, place: i64) -> None:
        fleet = self.fleet
        node = fleet.node_of[place]
        self._set(fleet.successors, node, fleet.heads[place])
        self._set(fleet.vehicle_variables, node, -1)
        self._set(fleet.reloads, node, 0)
        self._set(fleet.legs, node, 0)
        for load in fleet.loads:
            self._set(load.collected, node, 0)
            self._set(load.undelivered, node, 0)
        for clock in fleet.clocks:
            if self.with_times:
                windows = clock.windows[place]
                self._set(clock.starts, node, windows[0] if len(windows) else clock.opens[place])
                self._set(clock.lateness, place, 0)
                self._set(clock.rests, node, 0)
        for track in fleet.tracks:
            if self.with_times:
                self._set(track.variables, place, track.quantity.opens[place])

    def add_route(self, route: Route) -> None:
        fleet = self.fleet
        stops = route.stops
        tail = len(fleet.customers) + route.vehicle
        leg: i64 = 0
        for position in range(1, route.last + 1):
            head = fleet.node_of[stops[position]]
            leg += route.legs[position - 1]
            value = fleet.heads[stops[position]]
            if position == route.last:
                value = fleet.end_nodes[route.vehicle]
            elif head == NONE:
                continue
            else:
                self._set(fleet.vehicle_variables, head, route.vehicle)
                is_last = position + 1 == route.last
                reloads = fleet.node_of[stops[position + 1]] == NONE and not is_last
                self._set(fleet.reloads, head, i64(reloads))
            self._set(fleet.successors, tail, value)
            self._set(fleet.legs, tail, leg)
            tail = head
            leg = 0
        self._set(fleet.lengths, route.vehicle, route.distance)
        for load in fleet.loads:
            self._add_load(route, load)
        for track in fleet.tracks:
            if self.with_times:
                self._add_track(route, track)
        for timetable in route.timetables:
            if self.with_times and len(fleet.tracks) == 0:
                self._add_times(route, timetable)

    def _add_track(self, route: Route, track: Track) -> None:
        quantity = track.quantity
        tail = track.starts[route.vehicle]
        value = quantity.departures[tail]
        end = self.fleet.end_nodes[route.vehicle]
        for position in range(1, route.last + 1):
            head = route.stops[position] if position < route.last else end
            weight = quantity.weights[tail * quantity.size + head]
            is_bound = track.is_exact and weight != UNBOUND
            value = value + weight if is_bound else quantity.arrival(tail, value, head)
            self._set(track.variables, head, value)
            tail = head

    def _add_load(self, route: Route, load: Load) -> None:
        node_of = self.fleet.node_of
        amount: i64 = 0
        for position in range(1, route.last):
            place = route.stops[position]
            if node_of[place] != NONE:
                self._set(load.collected, node_of[place], amount)
            amount = i64(0) if node_of[place] == NONE else amount + load.changes[place]
        self._set(load.totals, route.vehicle, amount)
        amount = 0
        for position in range(route.last - 1 if len(load.undelivered) > 0 else i64(0), 0, -1):
            place = route.stops[position]
            amount = i64(0) if node_of[place] == NONE else amount + load.deliveries[place]
            if node_of[place] != NONE:
                self._set(load.undelivered, node_of[place], amount)

    def _add_times(self, route: Route, timetable: Timetable) -> None:
        clock = timetable.shift.clock
        timetable.schedule(route.stops)
        for position in range(1, route.last):
            place = route.stops[position]
            node = self.fleet.node_of[place]
            if node != NONE:
                start = timetable.start(position)
                self._set(clock.starts, node, start)
                self._set(clock.lateness, place, max(start - clock.dues[place], 0))
                self._set(clock.rests, node, i64(position == timetable.break_after))
        departure = timetable.start(0)
        finish = timetable.start(route.last)
        self._set(clock.departures, route.vehicle, departure)
        self._set(clock.finishes, route.vehicle, finish)
        self._set(clock.durations, route.vehicle, finish - departure if route.last > 1 else i64(0))

    def of_record(self, record: Record, with_times: bool) -> dict[int, int]:
        fleet = self.fleet
        self.pairs.clear()
        self.with_times = with_times
        route = Route(fleet)
        skipped = set(fleet.customers)
        for vehicle in range(len(fleet.type_of)):
            route.clear(vehicle)
            for place in record.get(vehicle, vec[i64]()):
                route.append(place)
                skipped.discard(place)
            route.measure()
            self.add_route(route)
        for place in skipped:
            self.add_skipped(place)
        self.with_times = True
        items = self.pairs.items
        return {items[pair]: items[pair + 1] for pair in range(0, self.pairs.size, 2)}


def read_record(fleet: FleetView, values: dict[int, int]) -> Record:
    """The routes that some values begin.

    Frozen stops come first, whatever the values say, and a pair is kept only whole and in order.
    """
    record: Record = {}
    count = len(fleet.customers)
    taken = {place for kind in fleet.types for place in kind.frozen}
    nodes = {int(fleet.heads[fleet.customers[node]]): node for node in range(count)}
    following = [nodes.get(values.get(each, NONE), NONE) for each in list(fleet.successors)]
    for vehicle in range(len(fleet.type_of)):
        kind = fleet.type_of[vehicle]
        stops: list[int] = []
        node = following[count + vehicle]
        seen: set[int] = set()
        while node != NONE and node not in seen and not kind.is_closed:
            seen.add(node)
            place: int = fleet.customers[node]
            if place not in taken:
                taken.add(place)
                stops.append(place)
            is_beyond = len(stops) > 0 or (len(kind.frozen) > 0 and place == kind.frozen[-1])
            if is_beyond and len(fleet.reloads) > 0 and values.get(fleet.reloads[node]) == 1:
                stops.append(kind.home)
            node = following[node]
        stops = _mended(fleet, list(kind.frozen), stops)
        if stops:
            record[vehicle] = integers(stops)
    return record


def _mended(fleet: FleetView, frozen: list[int], others: list[int]) -> list[int]:
    order = {place: rank for rank, place in enumerate(frozen + others)}
    stops = frozen[:]
    for place in others:
        mate: int = fleet.mates[place]
        if mate != NONE:
            is_kept = mate in order and (order[place] < order[mate]) == fleet.is_pickup[place]
        else:
            is_kept = fleet.node_of[place] != NONE or (len(stops) > 0 and stops[-1] != place)
        if is_kept:
            stops.append(place)
    return stops[:-1] if stops and fleet.node_of[stops[-1]] == NONE else stops
