"""Makes the view of a fleet that was recognised in ordinary constraints.

Its places are the nodes of the circuit.
"""

from collections import defaultdict
from typing import Any

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.analysis.coverage import SideConstraints
from unanim.native.problem import EQUAL, UNGUARDED, Linear, Problem
from unanim.native.rows.values import Successors
from unanim.native.specialists.fleets.reading.fleet import Fleet
from unanim.native.specialists.fleets.view import (
    NEVER,
    NO_ROAD,
    FleetView,
    Matrix,
    Shift,
    Track,
    VehicleType,
)
from unanim.native.specialists.tours.costs import FORBIDDEN


def view_of(found: Fleet) -> FleetView:
    vehicles = found.vehicles
    customers = list(vehicles.customers)
    successors = found.circuit.successors
    tolls = _tolls(found)
    lengths = found.arcs.matrix if tolls is None else _guide(found)
    # All that only a `Fleet` can declare is empty.
    data: dict[str, Any] = defaultdict(dict, places=found.size, customers=customers)
    data["is_plain"], data["is_compact"], data["is_narrowed"] = True, False, False
    data["successor_ids"] = [successors[node] for node in customers + list(vehicles.starts)]
    data["end_nodes"] = list(vehicles.ends)
    data["loads"] = [defaultdict(dict, changes=list(load.sizes)) for load in found.loads]
    data["clocks"] = [defaultdict(dict, service=[0] * found.size, reload_time=0)] * len(
        found.clocks
    )
    fleet = FleetView(data, _roads(found, lengths))
    unit = float(found.arcs.unit)
    for node in customers:
        fleet.heads[node] = node
        fleet.is_required[node] = not vehicles.is_optional(node)
        if vehicles.is_optional(node):
            fleet.has_options = True
            skipping = found.arcs.matrix[node * found.size + node]
            fleet.prizes[node] = unit * float(skipping - (tolls or {}).get(node, 0))
    for number, clock in enumerate(found.clocks):
        fleet.clocks[number].opens, fleet.clocks[number].closes = clock.opens, clock.closes
    _add_budget(found, fleet)
    _add_vehicles(found, fleet, tolls)
    _add_tracks(found, fleet)
    return fleet


def _tolls(found: Fleet) -> dict[int, int] | None:
    """What it costs to leave each node, if that never depends on the customer that follows."""
    vehicles = found.vehicles
    tolls: dict[int, int] = {}
    for tail in list(vehicles.customers) + list(vehicles.starts):
        heads = list(vehicles.customers) + ([] if vehicles.is_depot[tail] else list(vehicles.ends))
        costs = {found.arcs.matrix[tail * found.size + head] for head in heads if head != tail}
        if len(costs - {FORBIDDEN}) > 1:
            return None
        tolls[tail] = min(costs) % FORBIDDEN
    return tolls


def _guide(found: Fleet) -> vec[i64]:
    """Lengths for an objective that has none, since short routes leave room."""
    guides = [budget.weights for budget in found.budgets]
    return (guides + [clock.weights for clock in found.clocks] + [found.arcs.matrix])[0]


def _roads(found: Fleet, lengths: vec[i64]) -> Matrix:
    cells = lengths[:]
    for arc in range(len(cells)):
        is_barred = found.arcs.matrix[arc] == FORBIDDEN
        cells[arc] = NO_ROAD if is_barred else max(min(cells[arc], NO_ROAD // found.size - 1), 0)
    return Matrix(cells, found.size)


def _add_budget(found: Fleet, fleet: FleetView) -> None:
    """The first one, counted from the plan in which nobody moves."""
    vehicles = found.vehicles
    size = found.size
    for budget in found.budgets[:1]:
        cells = budget.weights[:]
        fleet.budget_limit = max(min(budget.limit, 1 << 61), -(1 << 61))
        ends = dict(zip(list(vehicles.starts), list(vehicles.ends), strict=True))
        for tail in range(size):
            head = vehicles.forced[tail] if vehicles.forced[tail] >= 0 else ends.get(tail, tail)
            resting = cells[tail * size + head]
            fleet.budget_limit -= resting
            for arc in range(tail * size, (tail + 1) * size):
                cells[arc] -= resting
        fleet.budget = Matrix(cells, size)


def _add_vehicles(found: Fleet, fleet: FleetView, tolls: dict[int, int] | None) -> None:
    vehicles = found.vehicles
    size = found.size
    customers = list(vehicles.customers)
    count = len(vehicles.starts)
    unit = float(found.arcs.unit)
    travel = [Matrix(clock.weights, size) for clock in found.clocks]
    matrices = [fleet.distances, *travel] + ([] if fleet.budget is None else [fleet.budget])
    dear = 2 * fleet.distances.longest + 1 if tolls is None else max(tolls.values()) + 1
    types: dict[str, VehicleType] = {}
    for vehicle in range(count):
        start, end = vehicles.starts[vehicle], vehicles.ends[vehicle]
        # A vehicle that must be used gains much by it.
        idling = found.arcs.matrix[start * size + end]
        fee = (tolls or {}).get(start, 0) - (2 * dear if idling == FORBIDDEN else idling)
        capacities = [max(load.capacities[vehicle], 0) for load in found.loads]
        barred = [node for node in customers if vehicles.barred[node * count + vehicle]]
        limits = [
            [clock.departures[start]] * 2 + [clock.opens[end], clock.closes[end], NEVER, NEVER]
            for clock in found.clocks
        ]
        ways = [[each.outbound[start * size + node] for node in customers] for each in matrices]
        ways += [[each.inbound[end * size + node] for node in customers] for each in matrices]
        key = repr([fee, capacities, barred, limits, ways])
        if key not in types:
            kind = types[key] = fleet.add_type(start, end, unit * float(tolls is None), barred)
            kind.fixed_cost = unit * float(fee)
            kind.capacities = vec[i64](capacities)
            for number in range(len(travel)):
                shift = Shift(fleet.clocks[number], travel[number], limits[number], [0, 0])
                kind.shifts = append(kind.shifts, shift)
        fleet.add_vehicle(types[key])


def _add_tracks(found: Fleet, fleet: FleetView) -> None:
    vehicles = found.vehicles
    problem = found.circuit.problem
    for node in range(found.size):
        if vehicles.forced[node] >= 0:
            fleet.constants[found.circuit.successors[node]] = vehicles.forced[node]
    for quantity in found.quantities:
        dimension = quantity.dimension
        origins = {start: dimension.sources[start] for start in vehicles.starts}
        origins = {start: variable for start, variable in origins.items() if variable >= 0}
        for start, variable in origins.items():
            fleet.constants[variable] = quantity.departures[start]
        is_exact = dimension.is_exact and all(map(problem.is_fixed, origins.values()))
        fleet.tracks = append(fleet.tracks, Track(quantity, vehicles.starts, is_exact))
        is_label = dimension in vehicles.labels
        floors = {quantity.opens[node] for node in list(vehicles.customers) + list(vehicles.ends)}
        fleet.is_narrowed |= is_exact and len(floors) > 1 and not is_label
        variables = {int(node): dimension.variables[node] for node in vehicles.customers}
        fleet.relations.read(problem, variables, is_label)


def side_problem(found: Fleet) -> Problem:
    """The constraints and costs that the view lacks."""
    circuit = found.circuit
    ends = list(found.vehicles.ends)
    totals = [{each.variables[end] for end in ends} for each in found.dimensions if each.is_exact]
    # Side constraints may speak of the legs and their totals, so the rows that give those stay.
    legs = {id(row) for row in circuit.covered if not isinstance(row, Successors)}
    covered = [row for row in found.covered_rows() if id(row) not in legs]
    covered += [row for row in circuit.problem.linears if _is_balance(row, totals, found)]
    covered += [budget.row for budget in found.budgets[:1] if budget.row not in covered]
    side = SideConstraints(circuit.problem, covered).problem
    side.lower, side.upper, side.objective = side.lower[:], side.upper[:], circuit.others
    return side


def _is_balance(row: Linear, totals: list[set[int]], found: Fleet) -> bool:
    """Whether it says what all vehicles carry together, which models add as an implied row."""
    if row.relation != EQUAL or row.guard != UNGUARDED:
        return False
    others = {item: weight for item, weight in row.terms() if item not in found.circuit.legs}
    return set(others) in totals and len(set(others.values())) == 1
