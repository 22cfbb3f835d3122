"""What a clock's windows rule out."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.loading.builder import engine_variable
from unanim.native.settings import Settings
from unanim.native.specialists.fleets.reading.dimensions import NOTHING, UNBOUND
from unanim.native.specialists.fleets.reading.fleet import Fleet
from unanim.native.specialists.fleets.reading.resources import Clock
from unanim.native.specialists.tours.costs import FORBIDDEN
from unanim.native.support.buffers import filled
from unanim.native.support.distances import take_shortcuts

NEVER: Final = 1 << 52
MAX_ORDERED_CUSTOMERS: Final = 220
ROUNDS: Final = 2


@final
class Windows:
    """The windows of the visited customers, narrowed by the ways from and to the depots
    (Desrochers, Desrosiers and Solomon 1992). It forbids in `costs` the arcs that they rule out.

    On a single route, every required customer also has to fit before or after a path.
    """

    def __init__(self, fleet: Fleet, clock: Clock, costs: vec[i64], settings: Settings) -> None:
        self.clock = clock
        self.vehicles = fleet.vehicles
        self.size = fleet.size
        self.costs = costs
        self.settings = settings
        self.opens = clock.opens[:]
        self.closes = clock.closes[:]
        for node in range(self.size):
            variable = clock.dimension.variables[node]
            if variable != NOTHING:
                self.opens[node] = fleet.domains.lower(engine_variable(variable))
                self.closes[node] = fleet.domains.upper(engine_variable(variable))
        self.required = vec[i64]()
        """The customers that share a route with every other; empty if that is not known."""
        self.gaps = vec[i64]()
        """For two customers, the least time from one to the other."""
        for _round in range(ROUNDS):
            self._narrow_from_depots(1)
            self._narrow_from_depots(-1)
            if len(self.vehicles.starts) == 1 and len(self.gaps) == 0:
                self._find_gaps()
            self._narrow_by_precedences()
            self._forbid_arcs()

    def weight(self, tail: i64, head: i64) -> i64:
        return self.clock.weights[tail * self.size + head]

    def strands_a_customer(
        self, first: i64, latest: i64, last: i64, earliest: i64, on_path: vec[i64]
    ) -> bool:
        """Whether one fits neither before `first` at its `latest` nor after `last`."""
        for node in self.required:
            if not (
                on_path[node]
                or self.opens[node] + self.gaps[node * self.size + first] <= latest
                or earliest + self.gaps[last * self.size + node] <= self.closes[node]
            ):
                return True
        return False

    def _narrow_from_depots(self, sign: i64) -> None:
        """Raise the openings by the ways from the starts (Bellman and Ford).

        With the sign -1, time runs backwards: the ways to the ends lower the closings.
        """
        vehicles = self.vehicles
        opens = self.opens if sign > 0 else self.closes
        closes = self.closes if sign > 0 else self.opens
        reached = filled(self.size, NEVER)
        for depot in vehicles.starts if sign > 0 else vehicles.ends:
            time = self.clock.departures[depot] if sign > 0 else -self.closes[depot]
            self._reach_from(depot, time, reached, sign)
        # As many rounds as customers cover every path, even if some cycle goes back in time.
        for _round in range(len(vehicles.customers)):
            self.settings.checkpoint()
            has_changed = False
            for node in vehicles.customers:
                if reached[node] != NEVER:
                    has_changed |= self._reach_from(node, reached[node], reached, sign)
            if not has_changed:
                break
        for node in vehicles.customers:
            opens[node] = sign * min(reached[node], sign * closes[node] + 1)

    def _reach_from(self, node: i64, time: i64, reached: vec[i64], sign: i64) -> bool:
        opens = self.opens if sign > 0 else self.closes
        closes = self.closes if sign > 0 else self.opens
        has_changed = False
        for other in self.vehicles.customers:
            tail, head = (node, other) if sign > 0 else (other, node)
            arrival = max(time + self.weight(tail, head), sign * opens[other])
            is_timely = arrival <= sign * closes[other]
            if arrival < reached[other] and is_timely and self._has(tail, head):
                reached[other] = arrival
                has_changed = True
        return has_changed

    def _has(self, tail: i64, head: i64) -> bool:
        return tail != head and self.costs[tail * self.size + head] != FORBIDDEN

    def _find_gaps(self) -> None:
        customers = self.vehicles.customers
        size = self.size
        if len(customers) > MAX_ORDERED_CUSTOMERS:
            return
        gaps = filled(size * size, NEVER)
        for tail in customers:
            for head in customers:
                if self._has(tail, head):
                    gap = self.weight(tail, head)
                    if gap == UNBOUND:
                        gap = self.clock.opens[head] - self.clock.closes[tail]
                    if gap < 0:
                        return
                    gaps[tail * size + head] = gap
        take_shortcuts(gaps, size, customers)
        self.gaps = gaps
        self.required = vec[i64]([n for n in customers if not self.vehicles.is_optional(n)])

    def _narrow_by_precedences(self) -> None:
        size = self.size
        for first in self.required:
            for second in self.required:
                is_before = (
                    self.opens[second] + self.gaps[second * size + first] > self.closes[first]
                )
                gap = self.gaps[first * size + second]
                if is_before and first != second and self.opens[first] + gap <= self.closes[second]:
                    self.opens[second] = max(self.opens[second], self.opens[first] + gap)
                    self.closes[first] = min(self.closes[first], self.closes[second] - gap)

    def _forbid_arcs(self) -> None:
        vehicles = self.vehicles
        on_path = filled(self.size, 0)
        for node in vehicles.customers:
            self.settings.checkpoint()
            on_path[node] = 1
            for start in vehicles.starts:
                arrival = max(
                    self.clock.departures[start] + self.weight(start, node), self.opens[node]
                )
                if arrival > self.closes[node] or self.strands_a_customer(
                    node, -NEVER, node, arrival, on_path
                ):
                    self.costs[start * self.size + node] = FORBIDDEN
            for end in vehicles.ends:
                deadline = min(self.closes[end] - self.weight(node, end), self.closes[node])
                if deadline < self.opens[node] or self.strands_a_customer(
                    node, deadline, node, NEVER, on_path
                ):
                    self.costs[node * self.size + end] = FORBIDDEN
            for head in vehicles.customers:
                if self._has(node, head) and not self._allows(node, head, on_path):
                    self.costs[node * self.size + head] = FORBIDDEN
            on_path[node] = 0

    def _allows(self, tail: i64, head: i64, on_path: vec[i64]) -> bool:
        earliest = max(self.opens[tail] + self.weight(tail, head), self.opens[head])
        latest = min(self.closes[head] - self.weight(tail, head), self.closes[tail])
        if earliest > self.closes[head] or latest < self.opens[tail]:
            return False
        on_path[head] = 1
        is_stranding = self.strands_a_customer(tail, latest, head, earliest, on_path)
        on_path[head] = 0
        return not is_stranding
