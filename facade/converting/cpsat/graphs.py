"""CP-SAT's circuits and routes have a literal for each arc; ours have a successor for each node."""

from __future__ import annotations

from typing import Any

from unanim.catalogue.graphs import circuit, routes, subcircuit
from unanim.converting.cpsat.reading import FALSE, TRUE, Reader, conjunction
from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.nodes import Comparison, Constant, Scaled, Sum
from unanim.expressions.relations import EQ

# The literals of the arcs from one node, by their head. Two nodes may have several arcs.
Leaving = dict[int, list[BoolExpr]]


class Graph:
    """The nodes that have arcs, numbered from 0."""

    def __init__(self, reader: Reader, proto: Any, posted: bool) -> None:
        self.reader = reader
        self._posted = posted
        tails, heads = proto.tails[:], proto.heads[:]
        numbers = {node: number for number, node in enumerate(sorted({*tails, *heads}))}
        self.leaving: list[Leaving] = [{} for _ in numbers]
        for tail, head, arc in zip(tails, heads, reader.literals(proto.literals[:]), strict=True):
            self.leaving[numbers[tail]].setdefault(numbers[head], []).append(arc)
        self._nodes = list(map(Constant, range(len(numbers))))
        self.ties: list[BoolExpr] = []
        """What makes each successor follow the one chosen arc."""

    def successor(self, leaving: Leaving) -> Expr:
        if not self._posted:
            # A variable would be free, and multiply the solutions, where the tour is not enforced.
            arcs = [(head, arc) for head, parallel in leaving.items() for arc in parallel]
            self.ties.append(self.reader.one_of([arc for _, arc in arcs], EQ))
            return Sum([Scaled(arc, head, 0) for head, arc in arcs])
        heads, table = sorted(leaving), self.reader.table
        holes = heads if heads[-1] - heads[0] >= len(heads) else None
        name = f"_successor{len(table.lower) - len(self.reader.variables)}"
        successor: Expr = table.declare_one(heads[0], heads[-1], holes, name, False)
        for head, parallel in leaving.items():
            chosen = parallel[0] if len(parallel) == 1 else Sum([*parallel])
            self.ties.append(Comparison(chosen, EQ, Comparison(successor, EQ, self._nodes[head])))
        return successor


def circuit_of(graph: Graph) -> BoolExpr:
    """A node whose own loop is chosen stays out of the tour."""
    if not all(graph.leaving):
        return FALSE
    has_loops = any(node in leaving for node, leaving in enumerate(graph.leaving))
    successors = list(map(graph.successor, graph.leaving))
    return conjunction([*graph.ties, (subcircuit if has_loops else circuit)(successors)])


def routes_of(graph: Graph) -> BoolExpr:
    """Node 0 is the depot. A node whose own loop is chosen becomes a route of its own."""
    if not graph.leaving:
        return TRUE
    if not all(graph.leaving[1:]):
        return FALSE
    entering: list[list[BoolExpr]] = [[] for _ in graph.leaving]
    for node, leaving in enumerate(graph.leaving):
        for head, parallel in leaving.items():
            entering[head] += parallel
        if node in leaving:
            leaving[0] = leaving.get(0, []) + leaving.pop(node)
    successors = [Constant(0), *map(graph.successor, graph.leaving[1:])]
    visits = [graph.reader.one_of(arcs, EQ) for arcs in entering[1:]]
    return conjunction([*graph.ties, *visits, routes(successors)])
