"""Bounds the duration of a route by its stops, whenever it departs."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.literals import TRUE
from unanim.native.kernel.propagator import LINEAR, Propagator
from unanim.native.loading.builder import Builder
from unanim.native.problem import EQUAL, Problem
from unanim.native.specialists.fleets.search.timetable import Segment, joined, stop
from unanim.native.specialists.fleets.view import FleetView, Shift
from unanim.native.support.buffers import filled

MAX_NODES: Final = 40
"""Beyond this, no search comes near a proof."""


@final
class LeastDuration(Propagator):
    """A route lasts at least as long as any chain of fixed successors on it, with the quickest
    ways there and back. It also keeps the vehicle from chains that are too long; in linear time.

    The constraints on the times show that for one departure only, so a proof would try each.
    """

    def __init__(
        self, builder: Builder, bounds: "DurationBounds", vehicle: i64, shift: Shift, duration: i64
    ) -> None:
        super().__init__(builder.domains, LINEAR, 4 * len(bounds.successors))
        self.fleet = bounds.fleet
        self.vehicle = vehicle
        self.kind = bounds.fleet.type_of[vehicle]
        self.shift = shift
        self.duration = duration
        self.successors = builder.variables(bounds.successors)
        self.labels = builder.variables(bounds.labels)
        self.there = _quickest(bounds.fleet, shift.travel.outbound, self.kind.home)
        self.back = _quickest(bounds.fleet, shift.travel.inbound, self.kind.end)
        builder.engine.add(self)
        builder.engine.watch_lower(duration ^ 1, self)
        for variable in list(self.successors) + list(self.labels):
            builder.engine.watch_fixing(variable, self)

    def propagate(self) -> bool:
        domains = self.domains
        count: i64 = len(self.fleet.customers)
        is_first = filled(len(self.successors), 1)
        for successor in self.successors:
            if domains.is_fixed(successor) and 0 <= domains.lower(successor) < count:
                is_first[domains.lower(successor)] = 0
        for node in range(len(self.labels)):
            is_open = is_first[node] and domains.contains(self.labels[node], self.vehicle)
            if is_open and not self._bound(node):
                return False
        return self._bound(count + self.vehicle)

    def _bound(self, first: i64) -> bool:
        domains = self.domains
        least, legs = self._measure(first)
        is_customer = first < len(self.fleet.customers)
        is_ours = not is_customer or domains.is_fixed(self.labels[first])
        if least <= (domains.lower(self.duration) if is_ours else domains.upper(self.duration)):
            return True
        least = min(least, domains.upper(self.duration) + 1)
        domains.begin_reason()
        node = first
        for _leg in range(legs):
            domains.because_fixed(self.successors[node])
            node = domains.lower(self.successors[node])
        if not is_ours:
            domains.because_upper(self.duration, least - 1)
            return domains.remove(self.labels[first], self.vehicle, domains.end_reason())
        if is_customer:
            domains.because_fixed(self.labels[first])
        return domains.set_lower(self.duration, least, domains.end_reason())

    def _measure(self, node: i64) -> tuple[i64, i64]:
        """The least duration with the chain from that node, and the successors that it follows."""
        domains, fleet, shift, clock = self.domains, self.fleet, self.shift, self.shift.clock
        count: i64 = len(fleet.customers)
        place, legs = self.kind.home, i64(0)
        route = stop(clock.service[place], shift.first_departure, shift.last_departure)
        if node < count:
            place = fleet.customers[node]
            route = joined(route, self.there[place], self._stop(place))
        travel = self.back[place]
        while domains.is_fixed(self.successors[node]) and legs <= count:
            node = domains.lower(self.successors[node])
            legs += 1
            if not 0 <= node < count:
                travel = self._travel(place, self.kind.end)
                break
            tail, place = place, fleet.customers[node]
            route = joined(route, self._travel(tail, place), self._stop(place))
            travel = self.back[place]
        domains.work += 8 * legs
        route = joined(route, travel, stop(0, shift.first_finish, shift.last_finish))
        return i64(0) if place == self.kind.home else route[0], legs

    def _stop(self, place: i64) -> Segment:
        clock = self.shift.clock
        return stop(clock.service[place], clock.opens[place], clock.closes[place])

    def _travel(self, tail: i64, head: i64) -> i64:
        """A reload may be a short cut."""
        times, size, home = self.shift.travel.outbound, self.fleet.size, self.kind.home
        detour = times[tail * size + home] + times[home * size + head]
        direct = times[tail * size + head]
        return min(direct, detour) if len(self.fleet.reloads) > 0 else direct


def _quickest(fleet: FleetView, times: vec[i64], source: i64) -> vec[i64]:
    """To each place, by way of any depots and customers (Bellman and Ford)."""
    size = fleet.size
    least = times[source * size : (source + 1) * size]
    places = list(fleet.customers) + [kind.home for kind in fleet.types]
    has_changed = True
    while has_changed:
        has_changed = False
        for tail in places:
            for head in range(size):
                if least[tail] + times[tail * size + head] < least[head]:
                    least[head] = least[tail] + times[tail * size + head]
                    has_changed = True
    return least


@final
class DurationBounds:
    """For the routes whose duration is limited, has a cost or is spoken of."""

    def __init__(self, fleet: FleetView) -> None:
        self.fleet = fleet
        self.successors: list[int] = list(fleet.successors)
        self.labels: list[int] = list(fleet.vehicle_variables)
        self.days: list[tuple[int, Shift, int, int]] = []
        """The vehicle, its shift, and the variables of its departure and finish."""
        for vehicle in range(len(fleet.type_of)):
            for shift in fleet.type_of[vehicle].shifts:
                clock = shift.clock
                if clock.departs_late or shift.longest < shift.last_finish - shift.first_departure:
                    ends = clock.departures[vehicle], clock.finishes[vehicle]
                    self.days.append((vehicle, shift, ends[0], ends[1]))

    def post(self, builder: Builder, problem: Problem) -> None:
        """It also equates all variables that stand for one duration."""
        is_small = len(self.successors) <= MAX_NODES
        for vehicle, shift, departure, finish in self.days:
            spans = builder.variables(_spans(problem, departure, finish))
            for number in range(1, len(spans)):
                builder.add_equal(TRUE, vec[i64]([spans[0], spans[number]]), vec[i64]([1, -1]), 0)
            if len(spans) > 0 and is_small and not shift.travel.has_negative:
                LeastDuration(builder, self, vehicle, shift, spans[0])

    def least_objective(self, problem: Problem) -> int:
        """No vehicle finishes before it departs."""
        terms = dict(problem.objective)
        for _vehicle, _shift, departure, finish in self.days:
            weight = min(terms.get(finish, 0), -terms.get(departure, 0))
            if weight > 0:
                terms[finish] -= weight
                terms[departure] += weight
        return problem.sum_range(list(terms), list(terms.values()))[0]


def _spans(problem: Problem, departure: int, finish: int) -> list[int]:
    """The variables that equal `finish - departure`."""
    spans: list[int] = []
    for row in problem.index.linears_with(departure):
        weights = dict(row.terms())
        sign = weights.pop(departure, 0)
        is_equation = row.is_plain() and row.relation == EQUAL and row.bound == 0
        if is_equation and weights.pop(finish, 0) == -sign and list(weights.values()) == [sign]:
            spans += weights
    return list(dict.fromkeys(spans))
