"""Turns an objective over the ends of the routes into costs of their arcs."""

from unanim.native.kernel.literals import NONE
from unanim.native.specialists.fleets.reading.dimensions import NOTHING, Dimension
from unanim.native.specialists.fleets.reading.vehicles import Vehicles
from unanim.native.specialists.tours.detection import CostedCircuit, Leg


def charge_durations(circuit: CostedCircuit, dimension: Dimension, vehicles: Vehicles) -> None:
    """The values at all ends add up to at least those at the starts plus the arcs' weights.

    If nobody has to wait, that loses nothing. The new legs go under keys that no variable has.
    """
    ends = [dimension.variables[end] for end in vehicles.ends]
    if len(ends) > 1:
        circuit.expand_total_of(set(ends))
    factor = min([circuit.others.get(end, 0) for end in ends])
    if factor <= 0 or len(set(ends)) < len(ends) or _may_wait(circuit, dimension, vehicles):
        return
    size = dimension.size
    terms = dict(circuit.terms)
    legs: dict[int, Leg] = {}
    first_key = min(NOTHING, min(circuit.legs)) - 1
    for node in range(size):
        if vehicles.forced[node] == NONE:
            weights = dimension.weights[node * size : (node + 1) * size]
            weights[node] = 0
            legs[first_key - node] = Leg(node, 0, weights)
    terms.update(dict.fromkeys(legs, factor))
    for end in ends:
        terms[end] -= factor
    for source in [dimension.sources[start] for start in vehicles.starts]:
        if source != NOTHING:
            terms[source] = terms.get(source, 0) + factor
    circuit.legs.update(legs)
    circuit.set_terms(terms)


def _may_wait(circuit: CostedCircuit, dimension: Dimension, vehicles: Vehicles) -> bool:
    lower = circuit.problem.lower
    size = dimension.size
    for node in range(size):
        for head in range(size if vehicles.forced[node] == NONE else 0):
            if head != node and dimension.weights[node * size + head] < 0:
                return True
    sources = [dimension.sources[start] for start in vehicles.starts]
    first = min([0 if source == NOTHING else lower[source] for source in sources])
    return any(item == NOTHING or lower[item] > first for item in dimension.variables)
