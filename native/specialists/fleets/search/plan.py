"""All routes, which a move changes and can change back, and the penalties that price them."""

from typing import TypeAlias, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.specialists.fleets.search.penalty import Penalty
from unanim.native.specialists.fleets.search.route import Route
from unanim.native.specialists.fleets.view import FleetView, VehicleType
from unanim.native.support.buffers import Members, Stack, falses, filled
from unanim.native.support.randomness import Random

# Compiled code cannot evaluate `vec[i64]`, so this is a string.
Record: TypeAlias = "dict[int, vec[i64]]"
"""The stops of each vehicle that is in use."""


@final
class Plan:
    """The first change to a route in a move goes to a copy, so that undoing it is a swap."""

    def __init__(self, fleet: FleetView) -> None:
        count = len(fleet.type_of)
        self.fleet = fleet
        self.routes = vec[Route]([Route(fleet) for _vehicle in range(count)])
        self.vehicle_of = filled(fleet.size, NONE)
        self.used = Members(count)
        self.idle = vec[Members]([Members(len(kind.vehicles)) for kind in fleet.types])
        """For each type, the ranks among its vehicles of those without stops."""
        self.reserves = filled(len(fleet.types), 0)
        """For each type, how many of them must stay idle."""
        self.ranks = filled(count, 0)
        self.changed = Stack()
        """The vehicles whose routes the move has changed."""
        self.earlier = vec[Route]()
        """Their routes before it, and then spare ones."""
        self.is_changed = falses(count)
        self.cost = 0.0
        """Less the prizes of the customers that are visited."""
        self.overload: i64 = 0
        self.overtime: i64 = 0
        self.overreach: i64 = 0
        self.spendings = filled(count, 0)
        self.overspent: i64 = -fleet.budget_limit
        """Unlike the other totals, it is up to date within a move; it is negative within budget."""
        self.faults: i64 = 0
        self.missing: i64 = len([place for place in fleet.customers if fleet.is_required[place]])
        dear = _dear(fleet)
        self.load_penalty = Penalty(dear, len(fleet.customers))
        self.time_penalty = Penalty(dear, len(fleet.customers))
        self.reach_penalty = Penalty(dear, len(fleet.customers))
        self.rule_penalty = Penalty(dear, len(fleet.customers))
        self.work: i64 = 0
        for kind in fleet.types:
            for rank in range(len(kind.vehicles)):
                route = self.routes[kind.vehicles[rank]]
                self.ranks[kind.vehicles[rank]] = rank
                route.clear(kind.vehicles[rank])
                route.measure()
                self._note_use(route)

    def price(self, route: Route) -> float:
        return route.cost + self._fine(route.overload, route.overtime, route.overreach)

    def extra_price(self, route: Route, other: Route) -> float:
        """If the other took the route's place."""
        fine = self.spending_fine(other.spending - route.spending)
        return self.price(other) - self.price(route) + fine

    def spending_fine(self, extra: i64) -> float:
        excess = max(self.overspent + extra, 0) - max(self.overspent, 0)
        return self.reach_penalty.weight * float(excess)

    def fines(self) -> float:
        return self._fine(self.overload, self.overtime, self.overreach + max(self.overspent, 0))

    def _fine(self, overload: i64, overtime: i64, overreach: i64) -> float:
        fine = self.load_penalty.weight * float(overload)
        fine += self.time_penalty.weight * float(overtime)
        return fine + self.reach_penalty.weight * float(overreach)

    def is_feasible(self) -> bool:
        excess = self.overload + self.overtime + self.overreach
        return excess + self.missing == 0 and self.overspent <= 0

    def adapt(self, is_urgent: bool) -> None:
        self.load_penalty.adapt(self.overload > 0, is_urgent)
        self.time_penalty.adapt(self.overtime > 0, is_urgent)
        self.reach_penalty.adapt(self.overreach > 0 or self.overspent > 0, is_urgent)

    def end_trial(self) -> None:
        """Free the reserves, and forget how the penalties have risen since the plan last held."""
        self.reserves = filled(len(self.reserves), 0)
        for penalty in (self.load_penalty, self.time_penalty, self.reach_penalty):
            penalty.weight = penalty.last_kept

    def has_idle(self, kind: VehicleType) -> bool:
        return self.idle[kind.number].size > self.reserves[kind.number] and not kind.is_closed

    def idle_vehicle(self, kind: VehicleType, random: Random) -> i64:
        if not self.has_idle(kind):
            return NONE
        idle = self.idle[kind.number]
        return kind.vehicles[idle.items[random.below(idle.size)]]

    def open(self, vehicle: i64) -> Route:
        """The route, to be changed and then given to `update`."""
        route = self.routes[vehicle]
        if self.is_changed[vehicle]:
            return route
        self.is_changed[vehicle] = True
        number = self.changed.size
        self.changed.push(vehicle)
        if number == len(self.earlier):
            self.earlier = append(self.earlier, Route(self.fleet))
        copy = self.earlier[number]
        copy.copy(route, vehicle)
        self.earlier[number] = route
        self.routes[vehicle] = copy
        return copy

    def update(self, route: Route) -> None:
        self.work += route.measure()
        self._note_use(route)

    def claim(self, route: Route) -> None:
        """As `update`, for a route that has taken over stops."""
        self._assign(route, route.vehicle)
        self.update(route)

    def _assign(self, route: Route, vehicle: i64) -> None:
        for position in range(1, route.last):
            self.vehicle_of[route.stops[position]] = vehicle

    def _note_use(self, route: Route) -> None:
        self.overspent += route.spending - self.spendings[route.vehicle]
        self.spendings[route.vehicle] = route.spending
        self.used.set(route.vehicle, route.last > 1)
        self.idle[route.kind.number].set(self.ranks[route.vehicle], route.last == 1)

    def add_up(self, sign: i64) -> None:
        """Bring the totals up to date at the end of a move or, with -1, take that back."""
        for number in range(self.changed.size):
            self._book(self.routes[self.changed.items[number]], sign)
            self._book(self.earlier[number], -sign)

    def _book(self, route: Route, sign: i64) -> None:
        fleet = self.fleet
        cost = route.cost
        for position in range(1, route.last):
            place = route.stops[position]
            cost -= fleet.prizes[place]
            self.missing -= sign * i64(fleet.is_required[place] and fleet.node_of[place] != NONE)
        self.cost += float(sign) * cost
        self.overload += sign * route.overload
        self.overtime += sign * route.overtime
        self.overreach += sign * route.overreach
        self.work += route.last

    def keep(self) -> None:
        while self.changed.size > 0:
            self.is_changed[self.changed.pop()] = False

    def undo(self) -> None:
        """Take back a move, apart from the totals."""
        for number in range(self.changed.size):
            self._assign(self.routes[self.changed.items[number]], NONE)
        for number in range(self.changed.size):
            vehicle = self.changed.items[number]
            route = self.earlier[number]
            self.earlier[number] = self.routes[vehicle]
            self.routes[vehicle] = route
            self._assign(route, vehicle)
            self._note_use(route)
        self.keep()

    def record(self) -> Record:
        record: Record = {}
        for number in range(self.used.size):
            route = self.routes[self.used.items[number]]
            record[route.vehicle] = route.stops[1 : route.last]
            self.work += route.last + 1
        return record

    def read(self, record: Record) -> None:
        """Take these routes, as a move."""
        while self.used.size > 0:
            route = self.open(self.used.items[0])
            self._assign(route, NONE)
            route.clear(route.vehicle)
            self.update(route)
        for vehicle, stops in record.items():
            route = self.open(vehicle)
            for place in stops:
                route.append(place)
            self.claim(route)


def _dear(fleet: FleetView) -> float:
    """More than serving any one customer costs."""
    dear = 1.0
    for kind in fleet.types:
        cost = abs(kind.fixed_cost) + 2.0 * kind.rate * float(fleet.distances.longest)
        for shift in kind.shifts:
            span = min(shift.last_finish - shift.first_departure, 8 * shift.travel.longest)
            cost += (shift.duration_cost + shift.finish_cost) * float(span)
        dear = max(dear, cost)
    for prize in fleet.prizes:
        dear = max(dear, prize)
    return dear
