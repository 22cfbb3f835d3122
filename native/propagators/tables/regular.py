"""An automaton, unrolled into a layered graph (Pesant 2004)."""

from typing import Final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.errors import LimitError
from unanim.native.loading.builder import Builder
from unanim.native.propagators.tables.layered_graph import LayeredGraph, make_edge
from unanim.native.propagators.tables.table import table_variable

# These keep nodes and labels within the fields of an edge, and of a reason's detail.
MAX_LAYER: Final = 1 << 20
MAX_AREA: Final = 1 << 32

Edges = list[tuple[int, int, int]]


def post_regular(
    builder: Builder,
    variables: list[int],
    transitions: list[tuple[int, int, int]],
    start: int,
    accepting: list[int],
) -> None:
    """Working backward merges the states that accept the same endings, as in a reduced MDD."""
    moves: dict[int, list[tuple[int, int]]] = {}
    for source, value, target in sorted(transitions):
        moves.setdefault(source, []).append((value, target))
    states = reachable_states(builder, variables, moves, start)
    nodes = dict.fromkeys(set(accepting).intersection(states.pop()), 0)
    layers: list[Edges] = []
    for member in reversed(list(builder.variables(variables))):
        builder.settings.checkpoint()
        nodes, edges = reduced_layer(builder, member, states.pop(), moves, nodes)
        layers.append(edges)
    builder.require(len(nodes) > 0)
    if variables and builder.feasible:
        add_graph(builder, variables, layers[::-1])


def add_graph(builder: Builder, variables: list[int], layers: list[Edges]) -> None:
    members = vec[i64]()
    origins = vec[i64]()
    packed = vec[vec[i64]]()
    for layer in range(len(layers)):
        builder.settings.checkpoint()
        edges = layers[layer]
        values = sorted({edge[1] for edge in edges})
        member, names = table_variable(builder, variables[layer], values, True)
        span = names[-1] - names[0] + 1
        if max(len(edges), span) > MAX_LAYER or span * len(layers) > MAX_AREA:
            raise LimitError(f"an automaton has too many transitions ({len(edges):,}) in one step")
        labels = {values[rank]: names[rank] - names[0] for rank in range(len(values))}
        members = append(members, member)
        origins = append(origins, names[0])
        words = [make_edge(source, labels[value], target) for source, value, target in edges]
        packed = append(packed, vec[i64](words))
    LayeredGraph(builder.engine, members, origins, packed)


def reachable_states(
    builder: Builder, variables: list[int], moves: dict[int, list[tuple[int, int]]], start: int
) -> list[list[int]]:
    """The states that can be reached before each variable, and after the last."""
    layers = [[start]]
    for member in builder.variables(variables):
        builder.settings.checkpoint()
        reached: set[int] = set()
        for state in layers[-1]:
            for value, target in moves.get(state, []):
                if builder.domains.contains(member, value):
                    reached.add(target)
        layers.append(sorted(reached))
    return layers


def reduced_layer(
    builder: Builder,
    member: i64,
    states: list[int],
    moves: dict[int, list[tuple[int, int]]],
    next_nodes: dict[int, int],
) -> tuple[dict[int, int], Edges]:
    """The node of each state that leads to a node of the next layer, and the nodes' edges."""
    nodes: dict[int, int] = {}
    node_with: dict[object, int] = {}
    rows: Edges = []
    for state in states:
        edges = [
            (value, next_nodes[target])
            for value, target in moves.get(state, [])
            if target in next_nodes and builder.domains.contains(member, value)
        ]
        if not edges:
            continue
        count = len(node_with)
        nodes[state] = node_with.setdefault(tuple(edges), count)
        if nodes[state] == count:
            rows += [(count, value, node) for value, node in edges]
    return nodes, rows
