"""One vehicle's stops, with their cost and how far they break each kind of rule."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.specialists.fleets.search.timetable import Timetable
from unanim.native.specialists.fleets.view import NO_ROAD, FleetView, Load
from unanim.native.support.buffers import filled, padded

# The words of a position in a profile. A depot counts with the trip that it starts.
ON_BOARD: Final = 0
PEAK_UP_TO: Final = 1
PEAK_FROM: Final = 2
STRIDE: Final = 3


@final
class Profile:
    """One load along a route."""

    def __init__(self, load: Load) -> None:
        self.load = load
        self.capacity: i64 = 0
        self.peak: i64 = 0
        self.cells = vec[i64]()
        """Unused if only the total matters."""

    def measure(self, stops: vec[i64], last: i64, node_of: vec[i64]) -> i64:
        """How far its trips exceed the capacity, or unload more than they have collected."""
        load = self.load
        self.peak = 0
        if load.is_total:
            total: i64 = 0
            for position in range(1, last):
                total += load.changes[stops[position]] + load.deliveries[stops[position]]
            self.peak = total
            return max(total - self.capacity, 0)
        if len(self.cells) < STRIDE * last:
            self.cells = padded(self.cells, 2 * STRIDE * last, 0)
        excess: i64 = 0
        first: i64 = 0
        for position in range(1, last + 1):
            if node_of[stops[position]] == NONE:
                excess += self._measure_trip(stops, first, position)
                first = position
        return excess

    def _measure_trip(self, stops: vec[i64], first: i64, end: i64) -> i64:
        load = self.load
        cells = self.cells
        on_board: i64 = 0
        for position in range(first + 1, end):
            on_board += load.deliveries[stops[position]]
        peak = on_board
        collected: i64 = 0
        shortage: i64 = 0
        for position in range(first, end):
            place = stops[position]
            collected += load.changes[place]
            on_board += load.changes[place] - load.deliveries[place]
            peak = max(peak, on_board)
            shortage = max(shortage, -collected)
            cells[STRIDE * position + ON_BOARD] = on_board
            cells[STRIDE * position + PEAK_UP_TO] = peak
        for position in range(end - 1, first - 1, -1):
            on_board = max(on_board, cells[STRIDE * position + ON_BOARD])
            cells[STRIDE * position + PEAK_FROM] = on_board
        self.peak = max(self.peak, peak)
        return max(peak - self.capacity, 0) + shortage

    def added_by(self, place: i64, position: i64) -> i64:
        """The further overload if the place came after that position."""
        load = self.load
        before = self.cells[STRIDE * position + PEAK_UP_TO]
        after = self.cells[STRIDE * position + PEAK_FROM]
        peak = max(before + load.deliveries[place], after + load.changes[place])
        return max(peak - max(max(before, after), self.capacity), 0)


@final
class Route:
    """`stops` has the depot at position 0, and the end at `last`. `measure` must follow changes."""

    def __init__(self, fleet: FleetView) -> None:
        self.fleet = fleet
        self.vehicle: i64 = 0
        self.kind = fleet.types[0]
        self.stops = filled(8, 0)
        self.legs = filled(8, 0)
        self.last: i64 = 1
        self.profiles = vec[Profile]([Profile(load) for load in fleet.loads])
        self.timetables = vec[Timetable]([Timetable(shift) for shift in self.kind.shifts])
        self.distance: i64 = 0
        self.spending: i64 = 0
        """Of the fleet's budget."""
        self.reloads: i64 = 0
        self.cost = 0.0
        self.overload: i64 = 0
        self.overtime: i64 = 0
        self.overreach: i64 = 0
        """The distance beyond its limit, and `NO_ROAD` for each rule that has no measure."""
        self.faults: i64 = 0
        """How many of its variables are outside their domains, if that is checked."""

    def clear(self, vehicle: i64) -> None:
        kind = self.kind = self.fleet.type_of[vehicle]
        self.vehicle = vehicle
        self.stops[0] = kind.home
        self.stops[1] = kind.end
        self.last = 1
        self.faults = 0

    def extend(self, other: "Route", first: i64, end: i64) -> None:
        """Add some stops of another route. Its reloads become reloads at this one's depot."""
        last = self.last
        self._reserve(last + end - first)
        stops = self.stops
        source = other.stops
        for position in range(first, end):
            stops[last] = source[position]
            last += 1
        for position in range(self.last, last if other.kind.home != self.kind.home else i64(0)):
            if stops[position] == other.kind.home:
                stops[position] = self.kind.home
        stops[last] = self.kind.end
        self.last = last

    def copy(self, other: "Route", vehicle: i64) -> None:
        self.clear(vehicle)
        self.extend(other, 1, other.last)

    def insert(self, place: i64, after: i64) -> None:
        self._reserve(self.last + 1)
        stops = self.stops
        for position in range(self.last, after, -1):
            stops[position + 1] = stops[position]
        stops[after + 1] = place
        self.last += 1

    def append(self, place: i64) -> None:
        self.insert(place, self.last - 1)

    def remove(self, position: i64) -> None:
        stops = self.stops
        for later in range(position, self.last):
            stops[later] = stops[later + 1]
        self.last -= 1

    def drop_empty_trips(self) -> None:
        node_of = self.fleet.node_of
        for position in range(self.last - 1 if len(self.fleet.reloads) > 0 else i64(0), 0, -1):
            is_idle = position == 1 or node_of[self.stops[position + 1]] == NONE
            if node_of[self.stops[position]] == NONE and is_idle:
                self.remove(position)

    def position_of(self, place: i64) -> i64:
        position: i64 = 1
        while self.stops[position] != place:
            position += 1
        return position

    def _reserve(self, last: i64) -> None:
        if last >= len(self.stops):
            self.stops = padded(self.stops, 2 * last, 0)
            self.legs = padded(self.legs, 2 * last, 0)

    def measure(self) -> i64:
        """Returns the work done."""
        fleet = self.fleet
        kind = self.kind
        stops = self.stops
        legs = self.legs
        last = self.last
        distances = fleet.distances.outbound
        distance: i64 = 0
        legs[0] = 0
        for position in range(last if last > 1 else i64(0)):
            leg = distances[stops[position] * fleet.size + stops[position + 1]]
            legs[position] = leg
            distance += leg
        self.distance = distance
        budget = fleet.budget
        self.spending = 0
        if budget is not None and last > 1:
            for position in range(last):
                self.spending += budget.outbound[stops[position] * fleet.size + stops[position + 1]]
        self.cost = kind.fixed_cost + kind.rate * float(distance) if last > 1 else 0.0
        self.overreach = max(distance - kind.farthest, 0)
        if len(fleet.reloads) > 0 or len(kind.barred) > 0 or fleet.has_pairs:
            self.overreach += NO_ROAD * self._broken_rules()
        self.overload = 0
        for number in range(len(self.profiles)):
            profile = self.profiles[number]
            profile.capacity = kind.capacities[number]
            self.overload += profile.measure(stops, last, fleet.node_of)
        self.overtime = 0
        for number in range(len(self.timetables)):
            timetable = self.timetables[number]
            timetable.shift = kind.shifts[number]
            timetable.measure(stops, last, fleet.node_of)
            self.overtime += timetable.excess
            self.cost += timetable.cost
        return 10 + last * (1 + len(self.profiles) + 8 * len(self.timetables))

    def _broken_rules(self) -> i64:
        """Barred stops, reloads past the limit, and pickups whose trip lacks the delivery."""
        fleet = self.fleet
        stops = self.stops
        broken: i64 = 0
        self.reloads = 0
        for position in range(1, self.last):
            place = stops[position]
            self.reloads += i64(fleet.node_of[place] == NONE)
            broken += i64(self.kind.bars(place))
            if fleet.is_pickup[place]:
                later = position + 1
                while fleet.node_of[stops[later]] != NONE and stops[later] != fleet.mates[place]:
                    later += 1
                broken += i64(stops[later] != fleet.mates[place])
        return broken + max(self.reloads - self.kind.max_reloads, 0)
