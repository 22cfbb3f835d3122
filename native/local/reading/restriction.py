"""Cuts a graph down to what follows from some given variables, for a search that sets only them."""

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.local.evaluation.functions import Element, Lookup
from unanim.native.local.evaluation.graph import ANCHOR, FIT, FREE, Graph, Node, index_of
from unanim.native.support.buffers import Stack, falses


def restrict(graph: Graph, order: Stack, given: list[int]) -> None:
    """Keep the checks and costs that the given variables determine, and what those need.

    `order` has pairs of a row and the place of its output, each after all that it depends on.
    """
    is_known = falses(len(graph.lower))
    for variable in range(len(graph.lower)):
        is_known[variable] = not graph.is_open(variable)
    for item in given:
        is_known[item] = True
    for at in range(0, order.size, 2):
        row = order.items[at]
        is_known[graph.nodes[row].output] = _is_determined(graph, row, is_known)
    dormant = Node(ANCHOR, -FREE, FREE, 1)
    is_needed = graph.is_needed = falses(len(graph.lower))
    for variable in range(len(graph.lower)):
        graph.costs[variable] *= i64(is_known[variable])
        is_needed[variable] = graph.costs[variable] != 0
    for tally in list(graph.tallies):
        if all(is_known[member] for member in tally.members):
            for member in tally.members:
                is_needed[member] = True
        else:
            graph.tallies.remove(tally)
            for row in range(tally.first_row, tally.end_row):
                if graph.nodes[row].output == NONE:
                    graph.nodes[row] = dormant
    for row in range(len(graph.nodes)):
        if graph.nodes[row].output == NONE and not _keep(graph, row, is_known):
            graph.nodes[row] = dormant
    for at in range(order.size - 2, -1, -2):
        row = order.items[at]
        output = graph.nodes[row].output
        is_wanted = is_needed[output] or may_break(graph, row)
        if not (is_wanted and _keep(graph, row, is_known)):
            graph.nodes[row] = dormant


def may_break(graph: Graph, row: i64) -> bool:
    """Not if its output's bounds leave room for all that it can derive, as lowering's mostly do."""
    node = graph.nodes[row]
    function = node.function
    if node.kind != FIT:
        return node.kind != ANCHOR and node.output == NONE
    if function is not None and function.direction > 0:
        is_low = function.value(graph.lower) < graph.lower[node.output]
        return is_low or function.value(graph.upper) > graph.upper[node.output]
    if function is not None or node.tally is not None or abs(node.coefficient) != 1:
        return not isinstance(function, Lookup | Element)
    least, greatest = graph.sum_range(graph.starts[row], graph.starts[row + 1], node.output)
    ends = (
        node.coefficient * graph.lower[node.output],
        node.coefficient * graph.upper[node.output],
    )
    return (
        greatest + min(ends[0], ends[1]) > node.most or least + max(ends[0], ends[1]) < node.least
    )


def _is_determined(graph: Graph, row: i64, is_known: vec[bool]) -> bool:
    for place in range(graph.starts[row], graph.starts[row + 1]):
        variable = index_of(graph.terms[place])
        if not is_known[variable] and variable != graph.nodes[row].output:
            return False
    return True


def _keep(graph: Graph, row: i64, is_known: vec[bool]) -> bool:
    if not _is_determined(graph, row, is_known):
        return False
    for place in range(graph.starts[row], graph.starts[row + 1]):
        graph.is_needed[index_of(graph.terms[place])] = True
    return True
