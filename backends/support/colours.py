"""Narrows the domains of a model that only asks for variables to differ.

Its values are then interchangeable, and a solver would refute every renaming of them in turn.
"""

from collections import defaultdict
from collections.abc import Iterable
from copy import copy, deepcopy
from itertools import count, pairwise

from unanim.backend import Goal, Request
from unanim.flat import NO_SOURCE, NOT_EQUAL, UNGUARDED, FlatModel, Row
from unanim.support.clock import Clock
from unanim.support.tables import add_at_most, linear_rows

CLIQUE_ATTEMPTS = 100
ORDERED_VERTICES = 30

Graph = dict[int, set[int]]


def _graph(flat: FlatModel, clock: Clock) -> Graph | None:
    """The disequalities, if all else is at most the minimisation of their largest value."""
    if flat.clauses.sources or flat.values or len(flat.rows) != (flat.objective is not None):
        return None
    neighbours: Graph = defaultdict(set)
    for variables, coefficients, *head in clock.paced(linear_rows(flat)):
        if head != [NOT_EQUAL, 0, UNGUARDED] or coefficients not in ([1, -1], [-1, 1]):
            return None
        first, second = variables
        neighbours[first].add(second)
        neighbours[second].add(first)
    if len({(flat.lower[vertex], flat.upper[vertex]) for vertex in neighbours}) != 1:
        return None
    return neighbours if flat.objective is None or _minimises_largest(flat, neighbours) else None


def _minimises_largest(flat: FlatModel, graph: Graph) -> bool:
    [row], objective = flat.rows, flat.objective
    if row.kind != "maximum" or objective is None:
        return False
    variables, offsets, result = (row.arguments[key] for key in ("variables", "offsets", "result"))
    return (
        objective.variables == [result]
        and objective.coefficients[0] > 0
        and result not in variables
        and graph.keys() <= set(variables)
        and len(set(offsets)) == 1
        and flat.lower[result] <= flat.lower[next(iter(graph))] + offsets[0]
    )


def _clique(graph: Graph, by_degree: list[int], clock: Clock) -> list[int]:
    best: list[int] = []
    rank = {vertex: place for place, vertex in enumerate(by_degree)}
    for seed in clock.paced(by_degree[:CLIQUE_ATTEMPTS], stride=1):
        clique, candidates = [seed], graph[seed]
        while candidates:
            clique.append(min(candidates, key=rank.__getitem__))
            candidates = candidates & graph[clique[-1]]
        best = max(best, clique, key=len)
    return best


def _colours_needed(graph: Graph, order: Iterable[int]) -> int:
    colours: dict[int, int] = {}
    for vertex in order:
        taken = set(map(colours.get, graph[vertex]))
        colours[vertex] = next(colour for colour in count() if colour not in taken)
    return max(colours.values()) + 1


def without_renamings(flat: FlatModel, request: Request, clock: Clock) -> FlatModel:
    """A model with the same optimum, in which a clique has the first values in order."""
    if request.goal is not Goal.SOLVE or request.hint or flat.advice:
        return flat
    graph = _graph(flat, clock)
    if graph is None:
        return flat
    by_degree = sorted(graph, key=lambda vertex: -len(graph[vertex]))
    clique = _clique(graph, by_degree, clock)
    order = list(dict.fromkeys(clique + by_degree))
    first, last = flat.lower[order[0]], flat.upper[order[0]]
    last = min(last, first + _colours_needed(graph, clock.paced(order)) - 1)
    narrowed = copy(flat)
    narrowed.lower, narrowed.upper = flat.lower[:], flat.upper[:]
    # Any solution can be renamed so that its values first appear in increasing order.
    for place, vertex in enumerate(order):
        narrowed.upper[vertex] = min(last, first + place)
        if place < len(clique):
            narrowed.lower[vertex] = narrowed.upper[vertex]
    _order_values(narrowed, order[len(clique) - 1 :][:ORDERED_VERTICES], last)
    return narrowed


def _order_values(flat: FlatModel, vertices: list[int], last: int) -> None:
    """Each vertex is at most one above the largest before it; the first is the clique's last."""
    if last <= flat.upper[vertices[0]] + 1:
        return
    flat.linears, flat.rows = deepcopy(flat.linears), flat.rows[:]
    largest = vertices[0]
    for earlier, vertex in pairwise(vertices):
        flat.lower.append(flat.lower[largest])
        flat.upper.append(max(flat.upper[largest], flat.upper[earlier]))
        arguments = {"variables": [largest, earlier], "offsets": [0, 0]}
        largest = len(flat.lower) - 1
        flat.rows.append(Row("maximum", {**arguments, "result": largest}, NO_SOURCE))
        add_at_most(flat, [(vertex, 1), (largest, -1)], 1)
