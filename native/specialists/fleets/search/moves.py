"""Ruin and recreate by string removals (Christiaens and Vanden Berghe 2020)."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.specialists.fleets.reading.fleet import Fleet
from unanim.native.specialists.fleets.reading.relations import Relations
from unanim.native.specialists.fleets.search.plan import Plan
from unanim.native.support.buffers import Stack, filled
from unanim.native.support.randomness import Random
from unanim.native.support.sorting import sort_by_key

MEAN_REMOVED: Final = 10
LONGEST_STRING: Final = 10
FEW_ROUTES: Final = 2
"""With no more routes than this, one may lose several strings."""
MAX_RETRIED: Final = 24
"""The most customers that were absent before a move, and that it tries to insert."""
BLINK: Final = 64
"""One position in so many is overlooked."""
RARELY: Final = 32
NO_PRICE: Final = 1 << 62


@final
class Moves:
    """Takes strings of customers out of neighbouring routes, and puts each back where it is
    cheapest. Capacities and windows are kept; a customer that fits nowhere stays absent.
    """

    def __init__(self, fleet: Fleet, plan: Plan, random: Random) -> None:
        self.plan = plan
        self.prices = plan.prices
        self.random = random
        self.customers = fleet.vehicles.customers
        self.barred = fleet.vehicles.barred
        self.relations = Relations(fleet.circuit.problem, fleet.dimensions, fleet.vehicles)
        self.is_related = filled(fleet.size, 0)
        for node in self.customers:
            self.is_related[node] = i64(self.relations.concern(node))
        self.first_tail: i64 = NONE
        self.has_options = fleet.has_options
        self.pool = Stack()
        self.is_pooled = filled(fleet.size, 0)
        self.route = Stack()
        self.ruined_in = filled(len(plan.starts), 0)
        """The number of the last move that took a string from each route."""
        self.moves: i64 = 0
        self.orders = _insertion_orders(fleet, plan)
        self.keys = filled(fleet.size, 0)
        self.is_erratic = False
        """Whether to overlook many places, as constraints that insertion ignores may ask."""
        self.best_vehicle: i64 = NONE
        self.best_tail: i64 = NONE

    def fill(self, count: i64) -> None:
        """Try to insert the next few absent customers; this builds the first routes."""
        for _customer in range(min(count, len(self.customers) - self.moves)):
            self._add_to_pool(self.customers[self.moves])
            self.moves += 1
        self._recreate()

    def make(self) -> None:
        plan = self.plan
        random = self.random
        self.moves += 1
        seed = self.customers[random.below(len(self.customers))]
        first = random.below(plan.absent.size + 1)
        for place in range(plan.absent.size):
            node = plan.absent.items[(first + place) % plan.absent.size]
            if plan.is_required(node) and self.pool.size < MAX_RETRIED:
                self._add_to_pool(node)
        plan.work += 2 * plan.absent.size
        if self.pool.size > 0 and random.below(2) == 0:
            seed = self.pool.items[0]
        self._ruin(seed)
        self._remove_mates()
        plan.refresh()
        self._recreate()

    def _add_to_pool(self, node: i64) -> None:
        if not self.is_pooled[node]:
            self.is_pooled[node] = 1
            self.pool.push(node)

    def _ruin(self, seed: i64) -> None:
        plan = self.plan
        random = self.random
        visited = len(self.customers) - plan.absent.size
        longest = max(min(LONGEST_STRING, visited // max(plan.used, 1)), 1)
        if self.is_erratic:
            longest = 1 + random.below(longest)
        strings = 1 + random.below(max(4 * MEAN_REMOVED // (1 + longest) - 1, 1))
        if self.is_erratic:
            strings = 1 + random.below(3)
        retries = random.below(MAX_RETRIED) + 1 if self.has_options else i64(0)
        neighbours = self.prices.neighbours
        for place in range(seed * neighbours.width, (seed + 1) * neighbours.width):
            node = neighbours.items[place]
            vehicle = plan.vehicle_of[node]
            if vehicle == NONE:
                if retries > 0 and not self.is_pooled[node]:
                    retries -= 1
                    self._add_to_pool(node)
            elif strings > 0 and self._may_ruin(vehicle):
                strings -= 1
                self.ruined_in[vehicle] = self.moves
                self._remove_string(node, vehicle, longest)
        plan.work += neighbours.width

    def _remove_mates(self) -> None:
        """Customers that must share a vehicle can only change it together."""
        plan = self.plan
        for place in range(self.pool.size if self.random.below(4) > 0 else 0):
            for mate in self.relations.mates[self.pool.items[place]]:
                if plan.vehicle_of[mate] != NONE:
                    plan.remove(mate)
                self._add_to_pool(mate)

    def _may_ruin(self, vehicle: i64) -> bool:
        if self.ruined_in[vehicle] != self.moves:
            return True
        return self.plan.used <= FEW_ROUTES and self.random.below(8) == 0

    def _remove_string(self, member: i64, vehicle: i64, longest: i64) -> None:
        """Remove consecutive customers around `member`, perhaps sparing some in the middle."""
        plan = self.plan
        random = self.random
        route = self.route
        count = plan.counts[vehicle]
        route.clear()
        at: i64 = 0
        node = plan.starts[vehicle]
        for place in range(count):
            node = plan.following[node]
            route.push(node)
            if node == member:
                at = place
        length = 1 + random.below(min(longest, count))
        if count <= 3 * LONGEST_STRING and random.below(2 * RARELY) == 0:
            length = count
        spared: i64 = 0
        if 1 < length < count and random.below(2) == 0:
            spared = min(1 + random.below(100), count - length)
        earliest = max(at - length - spared + 1, 0)
        first = earliest + random.below(min(at, count - length - spared) - earliest + 1)
        gap = 1 + random.below(length - 1)
        for step in range(length):
            node = route.items[first + step + (spared if step >= gap else i64(0))]
            plan.remove(node)
            self._add_to_pool(node)
        plan.work += count

    def _recreate(self) -> None:
        plan = self.plan
        random = self.random
        pool = self.pool
        self._order_pool()
        # Optional customers may pay only together, so sometimes all go in, and the worst out again.
        is_hopeful = self.has_options and random.below(3) == 0
        opens_route = plan.used < len(plan.starts) and random.below(RARELY) == 0
        for place in range(pool.size):
            node = pool.items[place]
            self.is_pooled[node] = 0
            extra = self._cheapest_place(node, opens_route and place == 0)
            is_wanted = is_hopeful or plan.is_required(node) or extra < plan.legs[node]
            if extra != NO_PRICE and is_wanted:
                plan.insert(node, self.best_vehicle, self.best_tail)
                plan.refresh()
        keeps_dear = self.is_erratic and random.below(2) == 0
        for place in range(pool.size if is_hopeful and not keeps_dear else 0):
            self._drop_if_dear(pool.items[place])
        plan.refresh()
        pool.clear()

    def _order_pool(self) -> None:
        pool = self.pool
        keys = self.keys
        choice = self.random.below(3 * len(self.orders) // 2 + 1)
        for place in range(pool.size):
            node = pool.items[place]
            is_sorted = choice < len(self.orders)
            keys[node] = self.orders[choice][node] if is_sorted else self.random.below(1 << 20)
            if not self.plan.is_required(node):
                keys[node] += 1 << 61
        for place in range(pool.size if self.random.below(4) > 0 else 0):
            # A customer that goes in long before its mates may leave them no room.
            node = pool.items[place]
            for mate in self.relations.mates[node]:
                keys[mate] = keys[node]
        self.plan.work += sort_by_key(pool.items, pool.size, keys) + 3 * pool.size

    def _drop_if_dear(self, node: i64) -> None:
        plan = self.plan
        if plan.vehicle_of[node] != NONE and not plan.is_required(node):
            tail = plan.preceding[node]
            without = self.prices.of(tail, plan.following[node]) + self.prices.of(node, node)
            if without < plan.legs[tail] + plan.legs[node]:
                plan.remove(node)

    def _cheapest_place(self, node: i64, wants_empty: bool) -> i64:
        """The extra price of the best place, which goes to `best_vehicle` and `best_tail`."""
        plan = self.plan
        random = self.random
        following = plan.following
        legs = plan.legs
        leaving = self.prices.matrix
        entering = self.prices.transposed
        row = node * plan.size
        vehicles = len(plan.starts)
        is_optional = not plan.is_required(node)
        blink: i64 = 3 if self.is_erratic else BLINK
        best: i64 = NO_PRICE
        work = 2 * vehicles
        # Vehicles that tie take turns.
        first = random.below(vehicles)
        for turn in range(vehicles):
            vehicle = first + turn - (vehicles if first + turn >= vehicles else i64(0))
            count = plan.counts[vehicle]
            if not plan.has_room(vehicle, node) or self.barred[node * vehicles + vehicle]:
                continue
            may_pass = self.is_erratic and (is_optional or turn + 1 < vehicles)
            if (wants_empty and count > 0) or (may_pass and random.below(4) == 0):
                continue
            work += count
            tail = plan.starts[vehicle]
            places = count + 1
            if self.is_related[node]:
                places = self._related_places(node, vehicle)
                tail = self.first_tail
            for _step in range(places):
                head = following[tail]
                extra = entering[row + tail] + leaving[row + head] - legs[tail]
                if extra < best:
                    work += 3
                    if (
                        plan.is_timely(tail, node, head)
                        and (not is_optional or plan.is_affordable(tail, node, head))
                        and (best == NO_PRICE or random.below(blink) != 0)
                    ):
                        best = extra
                        self.best_vehicle = vehicle
                        self.best_tail = tail
                tail = head
        plan.work += work
        return best

    def _related_places(self, node: i64, vehicle: i64) -> i64:
        """How many places of the route keep the customer's relations, from `first_tail` on."""
        plan = self.plan
        relations = self.relations
        for mate in relations.mates[node]:
            if plan.vehicle_of[mate] != NONE and plan.vehicle_of[mate] != vehicle:
                return 0
        for rival in relations.rivals[node]:
            if plan.vehicle_of[rival] == vehicle:
                return 0
        tail = self.first_tail = plan.starts[vehicle]
        places: i64 = 1
        is_closed = False
        plan.work += 2 * plan.counts[vehicle]
        for _step in range(plan.counts[vehicle]):
            tail = plan.following[tail]
            is_closed = is_closed or tail in relations.later[node]
            if tail in relations.earlier[node]:
                self.first_tail = tail
                places = 0
            places += i64(not is_closed)
        return places


def _insertion_orders(fleet: Fleet, plan: Plan) -> vec[vec[i64]]:
    """Keys that put first the customers that are far, near, large, hard to time or valuable."""
    nodes = range(fleet.size)
    near = [min([plan.prices.of(start, node) for start in plan.starts]) for node in nodes]
    orders = [near, [-key for key in near], [-key for key in near]]
    for load in fleet.loads:
        orders += [[-size for size in load.sizes]] * 3
    for clock in fleet.clocks:
        orders.append([clock.closes[node] - clock.opens[node] for node in nodes])
        orders.append(list(clock.opens))
        orders.append([-close for close in clock.closes])
    if fleet.has_options:
        orders += [[-plan.prices.of(node, node) for node in nodes]] * 2
    keys = vec[vec[i64]]()
    for order in orders:
        keys = append(keys, vec[i64](order))
    return keys
