"""An automaton, unrolled into a layered graph (Pesant 2004)."""

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.loading.builder import Builder
from unanim.native.propagators.tables.compact_table import CompactTable
from unanim.native.propagators.tables.table import shared_supports, table_variable


def post_regular(
    builder: Builder,
    variables: list[int],
    transitions: list[tuple[int, int, int]],
    start: int,
    accepting: list[int],
) -> None:
    """Each layer is a table of edges between two state variables.

    The tables form a chain, so the whole is domain-consistent, and learning can speak of states.
    Working backward merges the states that accept the same endings, as in a reduced MDD.
    """
    domains = builder.domains
    moves: dict[int, list[tuple[int, int]]] = {}
    for source, value, target in sorted(transitions):
        moves.setdefault(source, []).append((value, target))
    layers = reachable_states(builder, variables, moves, start)
    nodes = dict.fromkeys(set(accepting).intersection(layers.pop()), 0)
    following = domains.new_variable(0, 0)
    for variable in reversed(variables):
        builder.settings.checkpoint()
        nodes, rows = reduced_layer(builder, builder.variable(variable), layers.pop(), moves, nodes)
        if not rows:
            break
        supports = shared_supports(builder, rows)
        sources, values, targets = supports.values
        state = domains.new_variable(0, len(sources) - 1)
        domains.track(state, len(sources))
        member, names = table_variable(builder, variable, values, True)
        members = vec[i64]([state, member, following])
        CompactTable(builder.engine, members, [sources, names, targets], supports)
        following = state
    builder.require(len(nodes) > 0)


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
) -> tuple[dict[int, int], list[list[int | None]]]:
    """The node of each state that leads to a node of the next layer, and the nodes' edges."""
    nodes: dict[int, int] = {}
    node_with: dict[object, int] = {}
    rows: list[list[int | None]] = []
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
            rows += [[count, value, node] for value, node in edges]
    return nodes, rows
