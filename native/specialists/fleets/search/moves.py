"""Ruin and recreate by string removals (Christiaens and Vanden Berghe 2020)."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.specialists.fleets.search.exchanges import Exchanges
from unanim.native.specialists.fleets.search.insertion import NO_PRICE, Insertion
from unanim.native.specialists.fleets.search.plan import Plan
from unanim.native.specialists.fleets.search.route import Route
from unanim.native.specialists.fleets.view import FleetView
from unanim.native.support.buffers import Stack, falses, filled
from unanim.native.support.randomness import Random
from unanim.native.support.sorting import sort_by_key

MEAN_REMOVED: Final = 10
LONGEST_STRING: Final = 10
MAX_SPARED: Final = 100
"""These three follow the paper."""
FEW_ROUTES: Final = 2
"""With no more routes than this, one may lose several strings."""
MAX_RETRIED: Final = 16
"""The most skipped customers that a move tries to insert."""
# One move in so many does this.
SWAPS_TAILS: Final = 10
CHANGES_VEHICLE: Final = 10
EMPTIES_ROUTE: Final = 64
UPGRADES: Final = 2
OPENS_ROUTE: Final = 8
"""Or one in half the number of routes. Insertion by itself starts only short routes."""


@final
class Moves:
    """Takes strings of customers out of neighbouring routes, and puts each back at least cost."""

    def __init__(self, plan: Plan, random: Random) -> None:
        fleet = plan.fleet
        self.plan = plan
        self.fleet = fleet
        self.random = random
        self.insertion = Insertion(plan, random)
        self.exchanges = Exchanges(plan, random)
        self.pool = Stack()
        self.is_pooled = falses(fleet.size)
        self.ruined_in = filled(len(plan.routes), 0)
        """The number of the last move that took a string from each route."""
        self.moves: i64 = 0
        self.orders = _insertion_orders(fleet)
        self.keys = filled(fleet.size, 0)
        rates = {(kind.fixed_cost, kind.rate) for kind in fleet.types}
        has_savings = fleet.has_options or len(fleet.reloads) > 0 or fleet.budget is not None
        is_rewarded = fleet.types[0].fixed_cost < 0.0 or fleet.distances.has_negative
        self.may_stop_early = len(rates) == 1 and not (has_savings or is_rewarded)
        """Whether nothing that a move does after an insertion is likely to save much."""
        self.has_hidden_rules = False
        """Whether rules that insertion cannot see have refused a move."""

    def fill(self, first: i64, end: i64) -> None:
        """Insert those of these customers that are on no route; this builds the first plan."""
        for node in range(first, end):
            place = self.fleet.customers[node]
            self.insertion.find_neighbours(place)
            if self.plan.vehicle_of[place] == NONE:
                self._add_to_pool(place)
        self._recreate(False, NO_PRICE)

    def evict(self, route: Route) -> None:
        """Give all its customers to other vehicles."""
        route = self.plan.open(route.vehicle)
        for position in range(route.last - 1, 0, -1):
            self._remove(route, position)
        self.plan.update(route)
        self.plan.reserves[route.kind.number] = self.plan.idle[route.kind.number].size
        self.insertion.blinks_often = False
        self._recreate(False, NO_PRICE)

    def make(self, allowance: float) -> bool:
        """False if it stopped half way, as the price would rise by more than the allowance."""
        plan = self.plan
        fleet = self.fleet
        random = self.random
        self.moves += 1
        self.insertion.blinks_often = self.has_hidden_rules and random.below(2) == 0
        seed = self._seed()
        if not fleet.has_pairs and random.below(SWAPS_TAILS) == 0:
            self._swap_tails(seed)
        self._ruin(seed)
        if fleet.relations.are_any and random.below(4) > 0:
            self._remove_companions()
        has_choice = len(fleet.types) > 1 or self.has_hidden_rules
        if has_choice and plan.changed.size > 0 and random.below(CHANGES_VEHICLE) == 0:
            vehicle = plan.changed.items[random.below(plan.changed.size)]
            self.exchanges.change_vehicle(plan.routes[vehicle])
        self.insertion.upgrades = len(fleet.types) > 1 and random.below(UPGRADES) == 0
        for number in range(plan.changed.size):
            allowance += plan.price(plan.earlier[number])
            allowance -= plan.price(plan.routes[plan.changed.items[number]])
        if not self._recreate(True, allowance if self.may_stop_early else NO_PRICE):
            return False
        for number in range(plan.changed.size):
            route = plan.routes[plan.changed.items[number]]
            if route.reloads > 0:
                self.exchanges.drop_reloads(route)
            if len(fleet.types) > 1 and route.last > 1 and not self.insertion.blinks_often:
                self.exchanges.choose_vehicle(route)
        return True

    def _seed(self) -> i64:
        """Any customer, but more often one whose route breaks a rule."""
        plan = self.plan
        customers = self.fleet.customers
        seed = customers[self.random.below(len(customers))]
        if plan.is_feasible() or self.random.below(4) > 0:
            return seed
        first = self.random.below(plan.used.size)
        plan.work += plan.used.size
        for turn in range(plan.used.size):
            route = plan.routes[plan.used.items[(first + turn) % plan.used.size]]
            if route.overload + route.overtime + route.overreach > 0:
                place = route.stops[1 + self.random.below(route.last - 1)]
                return seed if self.fleet.node_of[place] == NONE else place
        return seed

    def _swap_tails(self, seed: i64) -> None:
        """Let the seed be followed by a neighbour from another route."""
        plan = self.plan
        neighbours = self.insertion.neighbours
        vehicle = plan.vehicle_of[seed]
        for at in range(self.random.below(8), neighbours.width if vehicle != NONE else i64(0)):
            other = neighbours.items[seed * neighbours.width + at]
            if plan.vehicle_of[other] != NONE and plan.vehicle_of[other] != vehicle:
                first = plan.routes[vehicle]
                second = plan.routes[plan.vehicle_of[other]]
                end = first.position_of(seed) + 1
                self.exchanges.swap_tails(first, end, second, second.position_of(other))
                return

    def _add_to_pool(self, place: i64) -> None:
        """A delivery goes in with its pickup, unless that is on a route."""
        mate = self.fleet.mates[place]
        if mate != NONE and self.fleet.is_pickup[mate] and self.plan.vehicle_of[mate] == NONE:
            place = mate
        if not self.is_pooled[place]:
            self.is_pooled[place] = True
            self.pool.push(place)

    def _ruin(self, seed: i64) -> None:
        plan = self.plan
        random = self.random
        longest = max(min(LONGEST_STRING, len(self.fleet.customers) // max(plan.used.size, 1)), 1)
        strings = 1 + random.below(max(4 * MEAN_REMOVED // (1 + longest) - 1, 1))
        if self.insertion.blinks_often:
            longest = 1 + random.below(longest)
            strings = 1 + random.below(3)
        retries = 1 + random.below(MAX_RETRIED) if self.fleet.has_options else i64(0)
        neighbours = self.insertion.neighbours
        for at in range(seed * neighbours.width, (seed + 1) * neighbours.width):
            place = neighbours.items[at]
            vehicle = plan.vehicle_of[place]
            if vehicle == NONE:
                if retries > 0 and not self.is_pooled[place]:
                    retries -= 1
                    self._add_to_pool(place)
            elif strings > 0 and self._may_ruin(vehicle):
                strings -= 1
                self.ruined_in[vehicle] = self.moves
                self._remove_string(plan.open(vehicle), place, longest)
            elif strings == 0:
                break
        plan.work += neighbours.width

    def _remove_companions(self) -> None:
        """Customers that must share a vehicle can only change it together."""
        plan = self.plan
        for number in range(self.pool.size):
            for other in self.fleet.relations.companions[self.pool.items[number]]:
                if plan.vehicle_of[other] != NONE and self.fleet.mates[other] == NONE:
                    route = plan.open(plan.vehicle_of[other])
                    if route.position_of(other) > len(route.kind.frozen):
                        self._remove(route, route.position_of(other))
                    route.drop_empty_trips()
                    plan.update(route)

    def _may_ruin(self, vehicle: i64) -> bool:
        if self.ruined_in[vehicle] != self.moves:
            return True
        return self.plan.used.size <= FEW_ROUTES and self.random.below(8) == 0

    def _remove_string(self, route: Route, member: i64, longest: i64) -> None:
        """Remove consecutive stops around `member`, perhaps sparing some in the middle."""
        random = self.random
        frozen = len(route.kind.frozen)
        count = route.last - 1 - frozen
        at = max(route.position_of(member) - 1 - frozen, 0)
        length = 1 + random.below(min(longest, count)) if count > 0 else i64(0)
        if count <= 3 * LONGEST_STRING and random.below(EMPTIES_ROUTE) == 0:
            length = count
        spared: i64 = 0
        if 1 < length < count and random.below(2) == 0:
            spared = min(1 + random.below(MAX_SPARED), count - length)
        earliest = max(at - length - spared + 1, 0)
        first = earliest + random.below(min(at, count - length - spared) - earliest + 1)
        gap = 1 + random.below(max(length - 1, 0))
        drops_reloads = random.below(8) == 0
        for step in range(length - 1, -1, -1):
            position = 1 + frozen + first + step + (spared if step >= gap else i64(0))
            if self.fleet.node_of[route.stops[position]] != NONE or drops_reloads:
                self._remove(route, position)
        for position in range(route.last - 1 if self.fleet.has_pairs else i64(0), frozen, -1):
            mate = self.fleet.mates[route.stops[position]]
            if mate != NONE and self.plan.vehicle_of[mate] == NONE:
                self._remove(route, position)
        route.drop_empty_trips()
        self.plan.update(route)

    def _remove(self, route: Route, position: i64) -> None:
        place = route.stops[position]
        route.remove(position)
        if self.fleet.node_of[place] != NONE:
            self.plan.vehicle_of[place] = NONE
            self._add_to_pool(place)

    def _recreate(self, may_diversify: bool, allowance: float) -> bool:
        plan = self.plan
        fleet = self.fleet
        random = self.random
        pool = self.pool
        self._order_pool()
        # Optional customers may pay only together, so sometimes all go in, and the worst out again.
        inserts_all = may_diversify and fleet.has_options and random.below(4) == 0
        is_whole = True
        opens_route = may_diversify and random.below(max(OPENS_ROUTE, plan.used.size // 2)) == 0
        for number in range(pool.size):
            place = pool.items[number]
            mate = fleet.mates[place]
            self.is_pooled[place] = False
            is_waiting = mate != NONE and fleet.is_pickup[mate] and plan.vehicle_of[mate] == NONE
            if plan.vehicle_of[place] != NONE or is_waiting or not is_whole:
                continue
            is_due = mate != NONE and plan.vehicle_of[mate] != NONE
            limit = allowance
            if not (fleet.is_required[place] or inserts_all or is_due):
                limit = self._prize(place)
            self.insertion.insert(place, limit, opens_route and number == 0)
            if self.insertion.upgrades and plan.vehicle_of[place] != NONE:
                route = plan.routes[plan.vehicle_of[place]]
                if route.overload > 0:
                    self.exchanges.choose_vehicle(route)
            if allowance < NO_PRICE:
                allowance -= self.insertion.price
                is_whole = plan.vehicle_of[place] != NONE
        keeps_dear = self.insertion.blinks_often and random.below(2) == 0
        for number in range(pool.size if inserts_all and not keeps_dear else i64(0)):
            self._drop_if_dear(pool.items[number])
        pool.clear()
        return is_whole

    def _prize(self, place: i64) -> float:
        mate = self.fleet.mates[place]
        return self.fleet.prizes[place] + (0.0 if mate == NONE else self.fleet.prizes[mate])

    def _drop_if_dear(self, place: i64) -> None:
        plan = self.plan
        mate = self.fleet.mates[place]
        is_delivery = mate != NONE and self.fleet.is_pickup[mate]
        if plan.vehicle_of[place] == NONE or self.fleet.is_required[place] or is_delivery:
            return
        route = plan.routes[plan.vehicle_of[place]]
        later = i64(NONE) if mate == NONE else route.position_of(mate)
        if self.exchanges.drop_if_dear(route, route.position_of(place), later, self._prize(place)):
            plan.vehicle_of[place] = NONE
            if mate != NONE:
                plan.vehicle_of[mate] = NONE

    def _order_pool(self) -> None:
        pool = self.pool
        keys = self.keys
        choice = self.random.below(3 * len(self.orders) // 2 + 1)
        for number in range(pool.size):
            place = pool.items[number]
            is_sorted = choice < len(self.orders)
            keys[place] = self.orders[choice][place] if is_sorted else self.random.below(1 << 20)
            if not self.fleet.is_required[place]:
                keys[place] += 1 << 61
        for number in range(pool.size if self.fleet.relations.are_any else i64(0)):
            # A customer that goes in long before its companions may leave them no room.
            for other in self.fleet.relations.companions[pool.items[number]]:
                keys[other] = keys[pool.items[number]]
        self.plan.work += sort_by_key(pool.items, pool.size, keys) + 3 * pool.size


def _insertion_orders(fleet: FleetView) -> vec[vec[i64]]:
    """Keys that put first the customers that are far, near, large, hard to time or valuable."""
    places = range(fleet.size)
    homes = {kind.home * fleet.size for kind in fleet.types}
    near = [min([fleet.distances.outbound[home + place] for home in homes]) for place in places]
    orders = [near, [-key for key in near], [-key for key in near]]
    for load in fleet.loads:
        orders += [[-abs(load.changes[place]) - load.deliveries[place] for place in places]] * 3
    for clock in fleet.clocks:
        orders.append([clock.closes[place] - clock.opens[place] for place in places])
        orders.append(list(clock.opens))
        orders.append([-close for close in clock.closes])
    if fleet.has_options:
        orders += [[-int(prize) for prize in fleet.prizes]] * 2
    keys = vec[vec[i64]]()
    for order in orders:
        keys = append(keys, vec[i64](order))
    return keys
