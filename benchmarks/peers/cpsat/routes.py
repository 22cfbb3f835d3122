"""The CP-SAT model of capacitated vehicle routing."""

from collections.abc import Callable
from itertools import pairwise, permutations

from ortools.sat.python.cp_model import CpModel, CpSolver, LinearExpr
from ortools.sat.python.cp_model_helper import SatParameters

from unanim.models.cvrp import Deliveries


def cvrp(
    model: CpModel, settings: SatParameters, data: Deliveries
) -> Callable[[CpSolver], list[int]]:
    """From `add_multiple_circuit` and the loads along its arcs, CP-SAT derives capacity cuts."""
    places = [data.depot, *(place for place in range(len(data.demands)) if place != data.depot)]
    distances = data.distances[places][:, places].tolist()
    demands = data.demands[places].tolist()
    customers = range(1, len(places))
    arcs = {
        (tail, head): model.new_bool_var("")
        for tail, head in permutations(range(len(places)), 2)
        if demands[tail] + demands[head] <= data.capacity or 0 in (tail, head)
    }
    if arcs:
        model.add_multiple_circuit([(*arc, used) for arc, used in arcs.items()])
    model.add(max(demands) <= data.capacity)
    loads = [model.new_int_var(min(size, data.capacity), data.capacity, "") for size in demands]
    for (tail, head), used in arcs.items():
        if tail and head:
            model.add(loads[head] >= loads[tail] + demands[head]).only_enforce_if(used)
    fewest = -(-sum(demands) // max(data.capacity, 1))
    departures = LinearExpr.sum([arcs[0, customer] for customer in customers])
    model.add_linear_constraint(departures, fewest, data.fleet_size)
    lengths = [distances[tail][head] for tail, head in arcs]
    model.minimize(LinearExpr.weighted_sum(list(arcs.values()), lengths))

    routes = _savings(distances, demands, data.capacity)
    if len(routes) <= data.fleet_size:
        chosen = {arc for route in routes for arc in pairwise([0, *route, 0])}
        for arc, used in arcs.items():
            model.add_hint(used, arc in chosen)
    settings.linearization_level = 2
    # Presolve pays here, but these analyses do not.
    settings.cp_model_probing_level = 0
    settings.symmetry_level = 0
    settings.use_sat_inprocessing = False

    def successors(solver: CpSolver) -> list[int]:
        taken = [arc for arc, used in arcs.items() if solver.boolean_value(used)]
        return _as_one_circuit(taken, len(customers), data.fleet_size)

    return successors


def _savings(distances: list[list[int]], demands: list[int], capacity: int) -> list[list[int]]:
    """The routes of Clarke and Wright (1964)."""
    route_of = {customer: [customer] for customer in range(1, len(demands))}
    pairs = sorted(
        permutations(route_of, 2),
        key=lambda arc: distances[arc[0]][arc[1]] - distances[arc[0]][0] - distances[0][arc[1]],
    )
    for tail, head in pairs:
        first, second = route_of[tail], route_of[head]
        if (
            first is not second
            and tail in (first[0], first[-1])
            and head in (second[0], second[-1])
        ):
            joined = (
                first[:: 1 if first[-1] == tail else -1] + second[:: 1 if second[0] == head else -1]
            )
            if sum(demands[customer] for customer in joined) <= capacity:
                route_of.update(dict.fromkeys(joined, joined))
    return [route for customer, route in route_of.items() if route[0] == customer]


def _as_one_circuit(arcs: list[tuple[int, int]], customers: int, vehicles: int) -> list[int]:
    """The successors of a `Fleet`, which has a node for each vehicle after the customers."""
    following = dict(arcs)
    firsts = [head for tail, head in arcs if tail == 0]
    order = []
    for vehicle in range(vehicles):
        order.append(customers + vehicle)
        place = firsts[vehicle] if vehicle < len(firsts) else 0
        while place:
            order.append(place - 1)
            place = following[place]
    return [head for _, head in sorted(pairwise([*order, order[0]]))]
