"""Limits on sums over all routes, as rows of the relaxation."""

from typing import Final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.specialists.fleets.bounds.graph import RouteGraph
from unanim.native.specialists.fleets.reading.dimensions import UNBOUND
from unanim.native.specialists.fleets.reading.fleet import Budget, Fleet
from unanim.native.specialists.fleets.reading.resources import Clock, Load
from unanim.native.specialists.tours.bounds.cuts import EdgeBudget
from unanim.native.specialists.tours.costs import FORBIDDEN
from unanim.native.support.buffers import filled

NO_ARC: Final = 1 << 62


def edge_budgets(graph: RouteGraph) -> list[EdgeBudget]:
    """The problem's own and, if visits are optional, the time and the room of the whole fleet."""
    fleet = graph.fleet
    budgets = list(fleet.budgets)
    if fleet.has_options:
        budgets += [_total_room(fleet, load) for load in fleet.loads]
        budgets += [_total_time(fleet, each) for each in fleet.clocks if _is_total(fleet, each)]
    return [_on_edges(graph, budget) for budget in budgets]


def _is_total(fleet: Fleet, clock: Clock) -> bool:
    """Whether every arc of a route has a weight."""
    for node in range(fleet.size):
        for head in range(fleet.size if fleet.vehicles.forced[node] == NONE else 0):
            arc = node * fleet.size + head
            if (
                head != node
                and clock.weights[arc] == UNBOUND
                and fleet.arcs.matrix[arc] != FORBIDDEN
            ):
                return False
    return True


def _total_room(fleet: Fleet, load: Load) -> Budget:
    """A skipped customer gives its size back."""
    weights = filled(fleet.size * fleet.size, 0)
    limit: i64 = len(fleet.vehicles.starts) * max(load.largest, 0)
    for node in fleet.vehicles.customers:
        weights[node * fleet.size + node] = -load.sizes[node]
        limit -= load.sizes[node]
    return Budget(weights, limit)


def _total_time(fleet: Fleet, clock: Clock) -> Budget:
    vehicles = fleet.vehicles
    weights = clock.weights[:]
    limit: i64 = 0
    for node in range(fleet.size):
        weights[node * fleet.size + node] = 0
        if vehicles.forced[node] != NONE:
            weights[node * fleet.size + vehicles.forced[node]] = 0
    for vehicle in range(len(vehicles.starts)):
        limit += clock.closes[vehicles.ends[vehicle]] - clock.departures[vehicles.starts[vehicle]]
    return Budget(weights, limit)


def _on_edges(graph: RouteGraph, budget: Budget) -> EdgeBudget:
    """An edge weighs as little as the lightest arc that it stands for."""
    fleet = graph.fleet
    limit = budget.limit
    for node in range(fleet.size):
        if fleet.vehicles.forced[node] != NONE:
            limit -= budget.weights[node * fleet.size + fleet.vehicles.forced[node]]
    weights = vec[i64]()
    for edge in range(len(graph.tails)):
        tail = graph.place_of(graph.tails[edge])
        head = graph.place_of(graph.heads[edge])
        weight = _lightest(graph, budget, tail, head)
        if not graph.is_directed:
            weight = min(weight, _lightest(graph, budget, head, tail))
        weights = append(weights, weight)
    return EdgeBudget(weights, limit)


def _lightest(graph: RouteGraph, budget: Budget, tail: i64, head: i64) -> i64:
    lightest: i64 = NO_ARC
    for node in graph.leaving(tail):
        for other in graph.entering(head):
            arc = node * graph.fleet.size + other
            if graph.arc_costs[arc] != FORBIDDEN:
                lightest = min(lightest, budget.weights[arc])
    return lightest
