"""Implied rows that give a solver without linear programming the fractional knapsack bound."""

from collections import Counter
from itertools import islice

from unanim.flat import AT_MOST, UNGUARDED, FlatModel, Objective
from unanim.minizinc.writing.writer import Writer, array
from unanim.support.tables import linear_rows

MOST_ROWS = 10
FEWEST_TERMS = 5


def _critical_ratio(
    flat: FlatModel, costs: dict[int, int], weights: dict[int, int], capacity: int
) -> tuple[int, int] | None:
    """The gain and weight of the first item that a greedy filling cannot take whole."""
    room = capacity - sum(weight * flat.lower[item] for item, weight in weights.items())
    wanted = [item for item, weight in weights.items() if weight > 0 > costs.get(item, 0)]
    for item in sorted(wanted, key=lambda item: costs[item] / weights[item]):
        room -= weights[item] * (flat.upper[item] - flat.lower[item])
        if room < 0:
            return -costs[item], weights[item]
    return None


def add_relaxed_bounds(writer: Writer, objective: Objective, cost: str) -> None:
    """Add a multiple of each capacity row to a multiple of the objective (Lagrangian relaxation).

    Any multiples give a valid row; at the critical ratio it fixes items by their reduced cost.
    """
    costs = dict(zip(objective.variables, objective.coefficients, strict=True))
    capacities = (
        (dict(zip(variables, coefficients, strict=True)), bound)
        for variables, coefficients, relation, bound, guard in linear_rows(writer.flat)
        if relation == AT_MOST and guard == UNGUARDED and len(variables) >= FEWEST_TERMS
    )
    for weights, capacity in islice(capacities, MOST_ROWS):
        ratio = _critical_ratio(writer.flat, costs, weights, capacity)
        if ratio is None:
            continue
        gain, scale = ratio
        reduced = Counter({item: scale * amount for item, amount in costs.items()})
        reduced.update({item: gain * weight for item, weight in weights.items()})
        coefficients, bound = [*reduced.values(), -scale], gain * capacity
        if max(map(abs, [*coefficients, bound])) <= writer.largest:
            terms = array([*map(writer.integer, reduced), cost])
            writer.post("int_lin_le", array(coefficients), terms, bound)
