"""All that is known of the routes in one circuit."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.domains import Domains
from unanim.native.kernel.literals import NONE
from unanim.native.problem import AT_MOST, Linear, Problem
from unanim.native.rows.functions import Element
from unanim.native.rows.values import Subcircuit, Successors
from unanim.native.settings import Settings
from unanim.native.specialists.fleets.reading.dimensions import Dimension, DimensionReader
from unanim.native.specialists.fleets.reading.durations import charge_durations
from unanim.native.specialists.fleets.reading.resources import Clock, Load, load_of
from unanim.native.specialists.fleets.reading.vehicles import Vehicles
from unanim.native.specialists.tours.costs import ArcCosts, root_builder
from unanim.native.specialists.tours.detection import MIN_CITIES, CostedCircuit

MAX_NODES: Final = 3000
MAX_PROPAGATED_NODES: Final = 300
MAX_BUDGETS: Final = 4


@final
class Budget:
    """The weights of all arcs of a solution add up to at most `limit`."""

    def __init__(self, weights: vec[i64], limit: i64, row: Linear | None = None) -> None:
        self.weights = weights
        self.limit = limit
        self.row = row


@final
class Fleet:
    def __init__(
        self,
        circuit: CostedCircuit,
        dimensions: list[Dimension],
        vehicles: Vehicles,
        domains: Domains,
        is_tour: bool,
    ) -> None:
        self.circuit = circuit
        self.dimensions = dimensions
        self.vehicles = vehicles
        self.domains = domains
        """What is known at the root."""
        self.size: i64 = len(circuit.successors)
        self.has_options = any(vehicles.is_optional(node) for node in vehicles.customers)
        self.is_tour = is_tour
        """Whether the specialist for plain tours would take it."""
        self.is_costed = any(item in circuit.legs for item in circuit.terms)
        self.arcs = ArcCosts(circuit, domains, self.has_options)
        for node in range(self.size):
            if vehicles.forced[node] != NONE:
                self.arcs.settle(node, vehicles.forced[node])
        self.loads: list[Load] = []
        self.clocks: list[Clock] = []
        self.quantities = [Clock(dimension, circuit.problem, domains) for dimension in dimensions]
        for quantity in self.quantities:
            if quantity.dimension not in vehicles.labels:
                self._add_resource(quantity)
        self.budgets = self._find_budgets()

    def covered_rows(self) -> list[object]:
        rows = self.circuit.covered_rows()
        clauses = self.circuit.problem.clauses
        for dimension in self.dimensions:
            rows += [*dimension.rows, *dimension.elements]
            rows += [clauses[number] for number in dimension.clauses if number >= 0]
        return list({id(row): row for row in rows}.values())

    def _add_resource(self, clock: Clock) -> None:
        load = load_of(clock, self.vehicles, self.arcs)
        if load is not None:
            self.loads.append(load)
        if load is None or not load.is_whole:
            self.clocks.append(clock)

    def _find_budgets(self) -> list[Budget]:
        circuit = self.circuit
        budgets: list[Budget] = []
        for row in circuit.problem.index.plain():
            is_long = (
                2 * len(row.variables) > len(self.vehicles.customers) and len(budgets) < MAX_BUDGETS
            )
            if is_long and row.relation == AT_MOST:
                terms = dict(row.terms())
                if all(item in circuit.legs for item in terms) and circuit.is_modest(terms):
                    budgets.append(Budget(circuit.matrix(terms), row.bound, row))
        return budgets


def find_fleets(
    problem: Problem, settings: Settings, ignored: list[list[int]] | None = None
) -> list[Fleet]:
    """A circuit with a dimension is a fleet, and so is a lone one with optional visits whose
    arcs make up the whole objective.
    """
    rows = [
        row for row in problem.index.rows_of(Successors) if row.successors not in (ignored or [])
    ]
    fleets: list[Fleet] = []
    # Only an element or a guarded row can carry a value on to a successor.
    may_have_dimensions = len(rows) > 0 and (
        len(problem.index.guarded()) + len(problem.index.rows_of(Element)) > 0
    )
    for row in rows:
        successors = row.successors
        may_skip = isinstance(row, Subcircuit)
        is_lone_option = may_skip and len(rows) == 1
        is_suited = len(successors) >= MIN_CITIES and (is_lone_option or may_have_dimensions)
        if is_suited and len(successors) > MAX_NODES:
            settings.log(f"the fleet search does not run: there are over {MAX_NODES:,} nodes")
        elif is_suited:
            fleet = _read(CostedCircuit(problem, successors), may_skip, is_lone_option, settings)
            if fleet is not None:
                fleets.append(fleet)
    # Beside the circuit that has the costs, others mostly repeat it, as predecessors do.
    return [fleet for fleet in fleets if fleet.is_costed] or fleets


def _read(
    circuit: CostedCircuit, may_skip: bool, is_enough: bool, settings: Settings
) -> Fleet | None:
    dimensions = DimensionReader(circuit).read()
    settings.checkpoint()
    if not (dimensions or (is_enough and not circuit.others)) or not circuit.is_modest(
        circuit.terms
    ):
        return None
    is_propagated = len(circuit.successors) <= MAX_PROPAGATED_NODES
    root = root_builder(circuit.problem, circuit.successors, settings, is_propagated)
    if not root.feasible:
        return None
    successors = root.variables(circuit.successors)
    vehicles = Vehicles(successors, dimensions, root.domains, may_skip)
    if len(vehicles.starts) == 0 or len(vehicles.customers) < 2:
        return None
    is_tour = len(vehicles.starts) == 1 and not may_skip and circuit.is_worthwhile()
    for dimension in dimensions:
        charge_durations(circuit, dimension, vehicles)
    if not circuit.is_modest(circuit.terms):
        return None
    return Fleet(circuit, dimensions, vehicles, root.domains, is_tour)
