"""The graph on which a fleet's routes are bounded."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.settings import Settings
from unanim.native.specialists.fleets.bounds.windows import Windows
from unanim.native.specialists.fleets.reading.fleet import Fleet
from unanim.native.specialists.tours.costs import FORBIDDEN
from unanim.native.support.buffers import filled

BINDING_SHARE: Final = 10
"""Windows bind if they rule out one arc in so many."""


@final
class RouteGraph:
    """Its *places* are the customers and then one depot, which stands for all; so the order of the
    vehicles makes no difference, nor, if it is undirected, the way round a route.

    If direction matters, each place has a node to leave it by, and `places` later one to enter it
    by. Otherwise a customer has two edges to the depot, of which a route to it alone uses both.
    A loop is a customer that is skipped, or a vehicle that stays at home.
    """

    def __init__(self, fleet: Fleet, settings: Settings) -> None:
        vehicles = fleet.vehicles
        self.fleet = fleet
        self.customers = vehicles.customers
        self.depot: i64 = len(vehicles.customers)
        self.places = self.depot + 1
        self.arc_costs = fleet.arcs.matrix[:]
        self.windows = [Windows(fleet, clock, self.arc_costs, settings) for clock in fleet.clocks]
        self.matrix = filled(self.places * self.places, FORBIDDEN)
        """The cost from place to place."""
        self._merge_depots()
        self.has_binding_windows = len(self.windows) > 0 and self._lacks_many_arcs()
        self.is_directed = self.has_binding_windows or self._is_uneven()
        self.degrees = vec[i64]()
        for node in range(2 * self.places if self.is_directed else self.places):
            routes = len(vehicles.starts) if node % self.places == self.depot else 1
            self.degrees = append(self.degrees, routes if self.is_directed else 2 * routes)
        self.tails = vec[i64]()
        self.heads = vec[i64]()
        self.costs = vec[i64]()
        self._add_edges()

    def cost(self, tail: i64, head: i64) -> i64:
        return self.matrix[tail * self.places + head]

    def place_of(self, node: i64) -> i64:
        return node - self.places if node >= self.places else node

    def leaving(self, place: i64) -> vec[i64]:
        """The circuit's nodes by which a place is left."""
        is_depot = place == self.depot
        return self.fleet.vehicles.starts if is_depot else vec[i64]([self.customers[place]])

    def entering(self, place: i64) -> vec[i64]:
        is_depot = place == self.depot
        return self.fleet.vehicles.ends if is_depot else vec[i64]([self.customers[place]])

    def _merge_depots(self) -> None:
        size = self.fleet.size
        vehicles = self.fleet.vehicles
        for tail in range(self.depot):
            node = self.customers[tail]
            for head in range(self.depot):
                other = self.customers[head]
                if tail == head or self._fit_together(node, other):
                    self.matrix[tail * self.places + head] = self.arc_costs[node * size + other]
            for vehicle in range(len(vehicles.starts)):
                out = self.arc_costs[vehicles.starts[vehicle] * size + node]
                back = self.arc_costs[node * size + vehicles.ends[vehicle]]
                self.matrix[self.depot * self.places + tail] = min(self.cost(self.depot, tail), out)
                self.matrix[tail * self.places + self.depot] = min(
                    self.cost(tail, self.depot), back
                )

    def _fit_together(self, node: i64, other: i64) -> bool:
        for load in self.fleet.loads:
            if load.sizes[node] + load.sizes[other] > load.largest:
                return False
        return True

    def _lacks_many_arcs(self) -> bool:
        """Whether many pairs of customers can follow each other in one order only."""
        one_way: i64 = 0
        for tail in range(self.depot):
            for head in range(tail):
                there = self.cost(tail, head) == FORBIDDEN
                one_way += i64(there or self.cost(head, tail) == FORBIDDEN)
        return 2 * BINDING_SHARE * one_way >= self.depot * self.depot

    def _is_uneven(self) -> bool:
        for tail in range(self.places):
            for head in range(tail):
                there = self.cost(tail, head)
                back = self.cost(head, tail)
                if there != back and max(there, back) != FORBIDDEN:
                    return True
        return False

    def _add_edges(self) -> None:
        shift = self.places if self.is_directed else i64(0)
        for tail in range(self.places):
            for head in range(0 if self.is_directed else tail, self.places):
                there = self.cost(tail, head)
                back = there if self.is_directed else self.cost(head, tail)
                self._add_edge(tail, head + shift, min(there, back))
                if head == self.depot and not self.is_directed:
                    self._add_edge(tail, head, max(there, back))
        size = self.fleet.size
        vehicles = self.fleet.vehicles
        idling = [
            min([self.arc_costs[start * size + end] for end in vehicles.ends])
            for start in vehicles.starts
        ]
        for cost in sorted(idling):
            self._add_edge(self.depot, self.depot + shift, cost)

    def _add_edge(self, tail: i64, head: i64, cost: i64) -> None:
        if cost != FORBIDDEN:
            self.tails = append(self.tails, tail)
            self.heads = append(self.heads, head)
            self.costs = append(self.costs, cost)
