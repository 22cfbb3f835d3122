"""Finds the cheapest place for a customer or a pair, in constant time for each position."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.specialists.fleets.search.plan import Plan
from unanim.native.specialists.fleets.search.prices import (
    budget_price,
    distance_price,
    load_price,
    pair_fine,
    time_price,
)
from unanim.native.specialists.fleets.search.route import Route
from unanim.native.specialists.fleets.view import NEVER, FleetView, VehicleType
from unanim.native.specialists.tours.graph import Shortlists
from unanim.native.support.buffers import filled, floats
from unanim.native.support.randomness import Random

NO_PRICE: Final = 1e300
BLINK: Final = 100
"""One position in so many is overlooked."""
NEIGHBOURS: Final = 64
NEAR: Final = 32
"""With more than `FEW_ROUTES`, it mostly looks only at the routes of so many neighbours."""
FEW_ROUTES: Final = 16
RARELY: Final = 16
MAX_UPGRADES: Final = 4


@final
class Insertion:
    """Prices come from sums over segments. Where those only estimate, each position that seems the
    best so far is tried out on a copy of its route.
    """

    def __init__(self, plan: Plan, random: Random) -> None:
        fleet = plan.fleet
        self.plan = plan
        self.fleet = fleet
        self.random = random
        self.is_intricate = fleet.is_intricate()
        self.neighbours = Shortlists(fleet.size, min(NEIGHBOURS, len(fleet.customers)))
        """For each customer, itself and then the nearest ones."""
        self.trial = Route(fleet)
        self.seen = filled(len(plan.routes), 0)
        self.search: i64 = 0
        self.blinks_often = False
        """Whether to overlook many positions, as the cheapest may break a rule it cannot see."""
        self.larger = vec[vec[VehicleType]]([_larger_types(fleet, kind) for kind in fleet.types])
        self.upgrades = False
        """Whether a customer that overloads a route may be priced on a larger vehicle."""
        self.delivery_prices = floats(2 * fleet.size + 2, 0.0)
        self.tie_fine = 0.0
        """For the relations that the customer would break on the route that is being tried."""
        # The best so far: `first` goes in after one position, and `second`, if any, after another.
        self.price = NO_PRICE
        self.vehicle: i64 = NONE
        self.first: i64 = NONE
        self.after_first: i64 = 0
        self.second: i64 = NONE
        self.after_second: i64 = 0

    def find_neighbours(self, place: i64) -> None:
        distances = self.fleet.distances
        row = place * self.fleet.size
        for other in self.fleet.customers:
            apart = min(distances.outbound[row + other], distances.inbound[row + other])
            self.neighbours.offer(place, other, -NEVER if other == place else apart)
        self.plan.work += 2 * len(self.fleet.customers)

    def insert(self, place: i64, limit: float, wants_empty: bool) -> None:
        """With its delivery, if it is a pickup, unless that costs `limit` or more."""
        plan = self.plan
        fleet = self.fleet
        self.price = limit
        self.vehicle = NONE
        self.search += 1
        mate = fleet.mates[place]
        if mate != NONE and not fleet.is_pickup[place]:
            self._follow_pickup(place, plan.routes[plan.vehicle_of[mate]])
        elif wants_empty:
            self._try_idle(self.random.below(len(fleet.types)), place)
        if self.vehicle == NONE and (mate == NONE or fleet.is_pickup[place]):
            self._try_routes(place)
        if self.vehicle != NONE:
            route = plan.open(self.vehicle)
            _put(route, self.first, self.after_first, self.second, self.after_second)
            plan.vehicle_of[place] = self.vehicle
            if mate != NONE:
                plan.vehicle_of[mate] = self.vehicle
            plan.update(route)

    def _try_routes(self, place: i64) -> None:
        plan = self.plan
        random = self.random
        is_near = plan.used.size > FEW_ROUTES and random.below(RARELY) > 0
        width = self.neighbours.width
        for at in range(place * width, place * width + (min(NEAR, width) if is_near else i64(0))):
            vehicle = plan.vehicle_of[self.neighbours.items[at]]
            if vehicle != NONE and self.seen[vehicle] != self.search:
                self._try_used(vehicle, place)
        plan.work += NEAR
        for other in self.fleet.relations.companions[place]:
            if is_near and plan.vehicle_of[other] != NONE:
                self._try_used(plan.vehicle_of[other], place)
        if not is_near or self.price == NO_PRICE:
            self._try_other_routes(place)
        best = self.vehicle
        for number in range(len(self.fleet.types)):
            self._try_idle(number, place)
        if is_near and self.vehicle != best:
            self._try_other_routes(place)
        if self.vehicle == NONE and self.blinks_often:
            self.blinks_often = False
            self.search += 1
            self._try_other_routes(place)
            self.blinks_often = True

    def _try_other_routes(self, place: i64) -> None:
        used = self.plan.used
        for number in range(used.size):
            if self.seen[used.items[number]] != self.search:
                self._try_used(used.items[number], place)

    def _try_used(self, vehicle: i64, place: i64) -> None:
        self.seen[vehicle] = self.search
        if not (self.blinks_often and self.random.below(4) == 0):
            self._try_route(self.plan.routes[vehicle], place)

    def _try_idle(self, number: i64, place: i64) -> None:
        kind = self.fleet.types[number]
        if kind.fixed_cost < self.price:
            vehicle = self.plan.idle_vehicle(kind, self.random)
            if vehicle != NONE:
                self._try_route(self.plan.routes[vehicle], place)

    def _try_route(self, route: Route, place: i64) -> None:
        kind = route.kind
        self.plan.work += 6
        if kind.is_closed or kind.bars(place):
            return
        base = kind.fixed_cost if route.last == 1 else 0.0
        if self.fleet.relations.are_any:
            self.tie_fine = self.plan.rule_penalty.weight * float(self._broken_ties(route, place))
            base += self.tie_fine
        fine = 0.0
        for profile in route.profiles:
            load = profile.load
            if load.is_total:
                peak = profile.peak + load.changes[place] + load.deliveries[place]
                overload = peak - max(profile.peak, profile.capacity)
                if overload > 0:
                    fine += self.plan.load_penalty.weight * float(overload)
        if fine > 0.0 and self.upgrades and base < self.price:
            fine = self._upgrade_price(route, place, fine)
        base += fine
        if base >= self.price:
            return
        if self.fleet.is_pickup[place]:
            self._try_pair(route, place, base)
            return
        self._try_positions(route, place, base)
        if route.reloads < kind.max_reloads and route.last > 1:
            self._try_with_reload(route, place)

    def _upgrade_price(self, route: Route, place: i64, limit: float) -> float:
        """For an idle vehicle that has room for the route with the place; at most `limit`."""
        kind = route.kind
        for other in self.larger[kind.number]:
            price = other.fixed_cost - kind.fixed_cost
            price += (other.rate - kind.rate) * float(route.distance)
            if price < limit and route.last > 1 and self.plan.has_idle(other):
                fits = True
                for number in range(len(route.profiles)):
                    load = route.profiles[number].load
                    size = load.changes[place] + load.deliveries[place]
                    fits = fits and route.profiles[number].peak + size <= other.capacities[number]
                limit = max(price, 0.0) if fits else limit
        self.plan.work += 2 * len(self.larger[kind.number])
        return limit

    def _broken_ties(self, route: Route, place: i64) -> i64:
        vehicle_of = self.plan.vehicle_of
        broken: i64 = 0
        for other in self.fleet.relations.companions[place]:
            broken += i64(vehicle_of[other] != NONE and vehicle_of[other] != route.vehicle)
        for other in self.fleet.relations.rivals[place]:
            broken += i64(vehicle_of[other] == route.vehicle)
        return broken

    def _positions(self, route: Route, place: i64) -> tuple[i64, i64]:
        """The range of those that the place may follow, in its order if that can be kept."""
        first: i64 = len(route.kind.frozen)
        end = route.last
        if not self.fleet.relations.are_any:
            return first, end
        for other in self.fleet.relations.earlier[place]:
            if self.plan.vehicle_of[other] == route.vehicle:
                first = max(first, route.position_of(other))
        for other in self.fleet.relations.later[place]:
            if self.plan.vehicle_of[other] == route.vehicle:
                end = min(end, route.position_of(other))
        return first, max(end, first + 1)

    def _timely(
        self, route: Route, place: i64, first: i64, end: i64, room: float
    ) -> tuple[i64, i64]:
        """Narrows a range of positions to those where missed windows may cost less than `room`."""
        timetable = route.timetables[0]
        room /= self.plan.time_penalty.weight
        if timetable.plain_excess > 0 or room > 1e15:
            return first, end
        clock, travel, stops = timetable.shift.clock, timetable.shift.travel, route.stops
        row = place * self.fleet.size
        done = clock.opens[place] + clock.service[place] - i64(int(room))
        closes = clock.closes[place] + i64(int(room))
        while first < end and done + travel.outbound[row + stops[first + 1]] > timetable.deadline(
            first + 1
        ):
            first += 1
        while (
            first < end and timetable.ready(end - 1) + travel.inbound[row + stops[end - 1]] > closes
        ):
            end -= 1
        return first, end

    def _longest_detour(self, route: Route, base: float) -> i64:
        room = (self.price - base) / route.kind.rate
        return i64(int(room)) + 1 if -1e15 < room < 1e15 else i64(NEVER)

    def _try_positions(self, route: Route, place: i64, base: float) -> None:
        plan = self.plan
        fleet = self.fleet
        stops = route.stops
        legs = route.legs
        inbound = fleet.distances.inbound
        outbound = fleet.distances.outbound
        row = place * fleet.size
        longest = self._longest_detour(route, base)
        first, end = self._positions(route, place)
        if len(route.timetables) > 0 and route.last > 1:
            first, end = self._timely(route, place, first, end, self.price - base)
        for position in range(first, end):
            detour = inbound[row + stops[position]] + outbound[row + stops[position + 1]]
            detour -= legs[position]
            if detour < longest:
                price = base + distance_price(plan, route, detour)
                price += load_price(plan, route, place, position)
                price += budget_price(plan, route, place, position)
                if price < self.price:
                    price += time_price(plan, route, place, NONE, position)
                if price < self.price:
                    self._consider(route, price, place, position, NONE, position)
                    longest = self._longest_detour(route, base)
        self.plan.work += route.last

    def _try_with_reload(self, route: Route, place: i64) -> None:
        """A reload goes just before or just after the customer."""
        home = route.kind.home
        node_of = self.fleet.node_of
        base = -self.plan.load_penalty.weight * float(route.overload)
        for position in range(len(route.kind.frozen), route.last):
            if node_of[route.stops[position]] != NONE:
                self._try_both(route, base, home, place, position)
            if node_of[route.stops[position + 1]] != NONE:
                self._try_both(route, base, place, home, position)

    def _try_both(self, route: Route, base: float, first: i64, second: i64, position: i64) -> None:
        size = self.fleet.size
        distances = self.fleet.distances
        detour = distances.inbound[first * size + route.stops[position]] - route.legs[position]
        detour += distances.outbound[first * size + second]
        detour += distances.outbound[second * size + route.stops[position + 1]]
        price = base + distance_price(self.plan, route, detour)
        self.plan.work += 3
        if price < self.price:
            price += time_price(self.plan, route, first, second, position)
        if price < self.price:
            self._consider(route, price, first, position, second, position)

    def _try_pair(self, route: Route, pickup: i64, base: float) -> None:
        """Apart, the two are estimated to cost as much together as each alone."""
        fleet = self.fleet
        delivery = fleet.mates[pickup]
        if route.kind.bars(delivery):
            return
        first = len(route.kind.frozen)
        prices = self.delivery_prices
        for position in range(first, route.last):
            prices[position] = self._price_alone(route, delivery, position, base)
        for position in range(first, route.last):
            fine = pair_fine(self.plan, route, pickup, position)
            self._try_both(route, base + fine, pickup, delivery, position)
            price = base + self._price_alone(route, pickup, position, base + fine)
            later = position + 1
            while price + fine < self.price and fleet.node_of[route.stops[later]] != NONE:
                fine = max(fine, pair_fine(self.plan, route, pickup, later))
                if price + fine + prices[later] < self.price:
                    self._consider(route, 0.0, pickup, position, delivery, later)
                later += 1
            self.plan.work += 2 * (later - position)

    def _price_alone(self, route: Route, place: i64, position: i64, base: float) -> float:
        distances = self.fleet.distances
        row = place * self.fleet.size
        detour = distances.inbound[row + route.stops[position]] - route.legs[position]
        detour += distances.outbound[row + route.stops[position + 1]]
        price = distance_price(self.plan, route, detour)
        if base + price < self.price:
            price += time_price(self.plan, route, place, NONE, position)
        return price

    def _follow_pickup(self, delivery: i64, route: Route) -> None:
        """For a delivery whose pickup is frozen."""
        for position in range(len(route.kind.frozen), route.last):
            self._consider(route, 0.0, delivery, position, NONE, position)

    def _consider(
        self, route: Route, price: float, first: i64, after: i64, second: i64, after_second: i64
    ) -> None:
        if self.vehicle != NONE and self.random.below(3 if self.blinks_often else BLINK) == 0:
            return
        if self.is_intricate or second != NONE or self.fleet.mates[first] != NONE:
            trial = self.trial
            trial.copy(route, route.vehicle)
            _put(trial, first, after, second, after_second)
            self.plan.work += trial.measure()
            price = self.plan.extra_price(route, trial) + self.tie_fine
        if price < self.price:
            self.price = price
            self.vehicle = route.vehicle
            self.first = first
            self.after_first = after
            self.second = second
            self.after_second = after_second


def _larger_types(fleet: FleetView, kind: VehicleType) -> vec[VehicleType]:
    """The next few that carry more from the same depot, and may go anywhere."""
    larger = [
        (sum(other.capacities), other.number)
        for other in fleet.types
        if other.home == kind.home
        and len(other.barred) + len(other.frozen) + len(kind.frozen) == 0
        and sum(other.capacities) > sum(kind.capacities)
    ]
    return vec[VehicleType]([fleet.types[number] for _, number in sorted(larger)[:MAX_UPGRADES]])


def _put(route: Route, first: i64, after_first: i64, second: i64, after_second: i64) -> None:
    if second != NONE:
        route.insert(second, after_second)
    route.insert(first, after_first)
