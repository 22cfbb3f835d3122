"""Changes to whole routes: other vehicles, exchanged tails and fewer reloads."""

from typing import Final, final

from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.specialists.fleets.search.plan import Plan
from unanim.native.specialists.fleets.search.route import Route
from unanim.native.specialists.fleets.view import VehicleType
from unanim.native.support.randomness import Random

MAX_TYPES_TRIED: Final = 8


@final
class Exchanges:
    def __init__(self, plan: Plan, random: Random) -> None:
        self.plan = plan
        self.fleet = plan.fleet
        self.random = random
        self.one = Route(plan.fleet)
        self.other = Route(plan.fleet)

    def swap_tails(self, first: Route, first_end: i64, second: Route, second_end: i64) -> None:
        """Each route keeps its stops before its `end`, and goes on with the rest of the other."""
        if not (_is_free_from(first.kind, first_end) and _is_free_from(second.kind, second_end)):
            return
        self._cross(self.one, first, first_end, second, second_end)
        self._cross(self.other, second, second_end, first, first_end)
        for crossed in (self.one, self.other):
            route = self.plan.open(crossed.vehicle)
            route.copy(crossed, crossed.vehicle)
            route.drop_empty_trips()
            self.plan.claim(route)

    def _cross(self, crossed: Route, head: Route, end: i64, tail: Route, start: i64) -> None:
        crossed.clear(head.vehicle)
        crossed.extend(head, 1, end)
        crossed.extend(tail, start, tail.last)

    def change_vehicle(self, route: Route) -> None:
        """To any other, which is an idle one if its type has one."""
        kind = self.fleet.types[self.random.below(len(self.fleet.types))]
        vehicle = self.plan.idle_vehicle(kind, self.random)
        if vehicle == NONE or self.random.below(4) == 0:
            vehicle = kind.vehicles[self.random.below(len(kind.vehicles))]
        is_reserved = self.plan.reserves[kind.number] > 0 and self.plan.routes[vehicle].last == 1
        if vehicle != route.vehicle and not is_reserved:
            self.swap_tails(route, 1, self.plan.routes[vehicle], 1)

    def choose_vehicle(self, route: Route) -> None:
        """Give the stops to a cheaper vehicle: an idle one, or one that the move has changed."""
        plan = self.plan
        types = self.fleet.types
        best: i64 = NONE
        gain = 0.0
        first = self.random.below(len(types))
        for turn in range(min(len(types), MAX_TYPES_TRIED)):
            vehicle = plan.idle_vehicle(types[(first + turn) % len(types)], self.random)
            if vehicle != NONE:
                saved = self._saving(route, plan.routes[vehicle], gain)
                if saved > gain:
                    best, gain = vehicle, saved
        for number in range(min(plan.changed.size, MAX_TYPES_TRIED)):
            other = plan.routes[plan.changed.items[number]]
            if other.last > 1 and other.vehicle > route.vehicle:
                saved = self._saving(route, other, gain)
                if saved > gain:
                    best, gain = other.vehicle, saved
        if best != NONE:
            self.swap_tails(route, 1, plan.routes[best], 1)

    def _saving(self, route: Route, other: Route, least: float) -> float:
        """By swapping their vehicles; 0 if it is plainly no more than `least`."""
        plan = self.plan
        are_free = _is_free_from(route.kind, 1) and _is_free_from(other.kind, 1)
        if route.kind is other.kind or not are_free:
            return 0.0
        before = plan.price(route) + plan.price(other)
        plan.work += 20
        if (
            before - self._least_price(route, other.kind) - self._least_price(other, route.kind)
            <= least
        ):
            return 0.0
        self.one.copy(route, other.vehicle)
        self.other.copy(other, route.vehicle)
        plan.work += self.one.measure() + self.other.measure()
        return before - plan.price(self.one) - plan.price(self.other)

    def _least_price(self, route: Route, kind: VehicleType) -> float:
        if route.last == 1:
            return 0.0
        size = self.fleet.size
        distances = self.fleet.distances.outbound
        distance = route.distance - route.legs[0] - route.legs[route.last - 1]
        distance += distances[kind.home * size + route.stops[1]]
        distance += distances[route.stops[route.last - 1] * size + kind.end]
        overload: i64 = 0
        for number in range(len(route.profiles)):
            overload += max(route.profiles[number].peak - kind.capacities[number], 0)
        fine = self.plan.load_penalty.weight * float(overload)
        return kind.fixed_cost + kind.rate * float(distance) + fine

    def drop_reloads(self, route: Route) -> None:
        """Those that do not pay."""
        for position in range(route.last - 1, len(route.kind.frozen), -1):
            if self.fleet.node_of[route.stops[position]] == NONE:
                self.drop_if_dear(route, position, NONE, 0.0)

    def drop_if_dear(self, route: Route, position: i64, later: i64, prize: float) -> bool:
        """Remove a stop, and perhaps a later one, if that saves more than the prize."""
        plan = self.plan
        trial = self.one
        trial.copy(route, route.vehicle)
        if later != NONE:
            trial.remove(later)
        trial.remove(position)
        trial.drop_empty_trips()
        plan.work += trial.measure()
        if -plan.extra_price(route, trial) <= prize:
            return False
        route = plan.open(route.vehicle)
        route.copy(trial, route.vehicle)
        plan.update(route)
        return True


def _is_free_from(kind: VehicleType, position: i64) -> bool:
    return position > len(kind.frozen) and not kind.is_closed
