"""The constraints and costs that a fleet's own search does not model."""

from unanim.native.analysis.coverage import SideConstraints
from unanim.native.local.evaluation.evaluator import Evaluator
from unanim.native.local.reading.reader import read_graph
from unanim.native.rows.linear import EQUAL, UNGUARDED, Linear
from unanim.native.rows.values import Successors
from unanim.native.settings import Settings
from unanim.native.specialists.fleets.reading.dimensions import NOTHING
from unanim.native.specialists.fleets.reading.fleet import Fleet


def side_evaluator(fleet: Fleet, settings: Settings) -> Evaluator | None:
    """Its decisions are the successors and the dimensions, and it has all that follows from them.

    None if nothing does that matters.
    """
    problem = fleet.circuit.problem
    given = list(fleet.circuit.successors)
    totals: list[set[int]] = []
    for dimension in fleet.dimensions:
        given += [item for item in dimension.variables + dimension.sources if item != NOTHING]
        if dimension.is_exact:
            totals.append({dimension.variables[end] for end in fleet.vehicles.ends})
    # Side constraints may speak of the legs and their totals, so the rows that give those stay.
    legs = {id(row) for row in fleet.circuit.covered if not isinstance(row, Successors)}
    covered = [row for row in fleet.covered_rows() if id(row) not in legs]
    covered += [row for row in problem.linears if _is_balance(row, totals, fleet)]
    side = SideConstraints(problem, covered).problem
    side.objective = fleet.circuit.others
    graph = read_graph(side, settings, given)
    if graph is None or not any(graph.is_needed[variable] for variable in given):
        return None
    return Evaluator(graph, settings)


def _is_balance(row: Linear, totals: list[set[int]], fleet: Fleet) -> bool:
    """Whether it says what all vehicles carry together, which models add as an implied row."""
    if row.relation != EQUAL or row.guard != UNGUARDED:
        return False
    terms = zip(row.variables, row.coefficients, strict=True)
    others = {variable: weight for variable, weight in terms if variable not in fleet.circuit.legs}
    return set(others) in totals and len(set(others.values())) == 1
