"""CP-SAT's circuits and routes have a literal for each arc; ours have a successor for each node."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from unanim.catalogue.element import element
from unanim.catalogue.graphs import circuit, routes, subcircuit
from unanim.converting.cpsat.reading import FALSE, TRUE, Reader, conjunction
from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.nodes import Comparison, Constant, Scaled, Sum
from unanim.expressions.relations import EQ, GE, LT

# The literals of the arcs from one node, by their head. Two nodes may have several arcs.
Leaving = dict[int, list[BoolExpr]]


class Graph:
    """The nodes that have arcs, numbered from 0."""

    def __init__(self, reader: Reader, proto: Any, posted: bool) -> None:
        self.reader = reader
        self.posted = posted
        tails, heads = proto.tails[:], proto.heads[:]
        numbers = {node: number for number, node in enumerate(sorted({*tails, *heads}))}
        self.leaving: list[Leaving] = [{} for _ in numbers]
        for tail, head, arc in zip(tails, heads, reader.literals(proto.literals[:]), strict=True):
            self.leaving[numbers[tail]].setdefault(numbers[head], []).append(arc)
        self._nodes = list(map(Constant, range(len(numbers))))
        self.ties: list[BoolExpr] = []
        """What makes each successor follow the one chosen arc."""

    def successor(self, leaving: Leaving, other_heads: Iterable[int] = ()) -> Expr:
        if not self.posted:
            # A variable would be free, and multiply the solutions, where the tour is not enforced.
            arcs = [(head, arc) for head, parallel in leaving.items() for arc in parallel]
            self.ties.append(self.reader.one_of([arc for _, arc in arcs], EQ))
            return Sum([Scaled(arc, head, 0) for head, arc in arcs])
        heads, table = sorted([*leaving, *other_heads]), self.reader.table
        holes = heads if heads[-1] - heads[0] >= len(heads) else None
        name = f"_successor{len(table.lower) - len(self.reader.variables)}"
        successor: Expr = table.declare_one(heads[0], heads[-1], holes, name, False)
        for head, parallel in leaving.items():
            self.tie(parallel, Comparison(successor, EQ, self._nodes[head]))
        return successor

    def tie(self, parallel: list[BoolExpr], condition: BoolExpr) -> None:
        chosen = parallel[0] if len(parallel) == 1 else Sum([*parallel])
        self.ties.append(Comparison(chosen, EQ, condition))

    def enter_once(self) -> None:
        """Each node but the depot."""
        entering: list[list[BoolExpr]] = [[] for _ in self.leaving]
        for leaving in self.leaving:
            for head, parallel in leaving.items():
                entering[head] += parallel
        self.ties += [self.reader.one_of(arcs, EQ) for arcs in entering[1:]]

    def tour(self, successors: list[Expr]) -> BoolExpr:
        """A node whose own loop is chosen stays out of it."""
        has_loops = any(node in leaving for node, leaving in enumerate(self.leaving))
        return conjunction([*self.ties, (subcircuit if has_loops else circuit)(successors)])


class Tours:
    """Converts the graphs of one model, and knows what their arcs cost in its objective."""

    def __init__(self, reader: Reader, is_optimised: bool) -> None:
        self._reader = reader
        self._is_optimised = is_optimised
        self._depot_arcs: dict[int, tuple[list[Expr], list[int]]] = {}
        """By a literal's id: it is true just if one of these successors is one of these nodes."""
        self.has_symmetry = False
        """Whether several values of the successors stand for one choice of arcs."""

    def read(self, kind: str, proto: Any, posted: bool) -> BoolExpr:
        graph = Graph(self._reader, proto, posted)
        if kind == "circuit":
            if not all(graph.leaving):
                return FALSE
            return graph.tour(list(map(graph.successor, graph.leaving)))
        if not graph.leaving:
            return TRUE
        if not all(graph.leaving[1:]):
            return FALSE
        graph.enter_once()
        return self._giant_tour(graph) if posted and self._is_optimised else _routes(graph)

    def _giant_tour(self, graph: Graph) -> BoolExpr:
        """One circuit with a copy of the depot for each possible route, in which the native engine
        recognises a fleet. The copies are node 0 and those after the last customer.
        """
        count, from_depot = len(graph.leaving), graph.leaving[0]
        depots = [0, *range(count, count + max(len(from_depot) - 1, 1))]
        starts = [graph.successor({}, [*from_depot, then]) for then in [*depots[1:], 0]]
        for head, parallel in from_depot.items():
            self._note(parallel, starts, [head])
        customers = []
        for leaving in graph.leaving[1:]:
            onwards = {head: parallel for head, parallel in leaving.items() if head != 0}
            successor = graph.successor(onwards, depots if 0 in leaving else ())
            customers.append(successor)
            if 0 in leaving:
                is_home = Comparison(successor, LT, Constant(1))
                graph.tie(leaving[0], is_home | Comparison(successor, GE, Constant(count)))
                self._note(leaving[0], [successor], depots)
        self.has_symmetry = True
        return graph.tour([starts[0], *customers, *starts[1:]])

    def _note(self, parallel: list[BoolExpr], successors: list[Expr], heads: list[int]) -> None:
        if len(parallel) == 1 and parallel[0].id >= 0:
            self._depot_arcs[parallel[0].id] = successors, heads

    def total(self, ids: list[int], weights: list[int], offset: int) -> Expr:
        """A weighted sum, in which the arcs at a depot count as costs of the successors."""
        if self._depot_arcs.keys().isdisjoint(ids):
            return self._reader.total(ids, weights, offset)
        other_ids, other_weights = [], []
        costs: dict[int, tuple[Expr, list[int]]] = {}
        for id, weight in zip(ids, weights, strict=True):
            if id not in self._depot_arcs:
                other_ids.append(id)
                other_weights.append(weight)
                continue
            successors, heads = self._depot_arcs[id]
            for successor in successors:
                if successor.id not in costs:
                    costs[successor.id] = successor, [0] * (successor.upper + 1)
                for head in heads:
                    costs[successor.id][1][head] += weight
        legs = [element.node(tuple(row), successor) for successor, row in costs.values()]
        return Sum([self._reader.total(other_ids, other_weights, offset), *legs])


def _routes(graph: Graph) -> BoolExpr:
    """A node whose own loop is chosen becomes a route of its own."""
    for node, leaving in enumerate(graph.leaving):
        if node in leaving:
            leaving[0] = leaving.get(0, []) + leaving.pop(node)
    successors = [Constant(0), *map(graph.successor, graph.leaving[1:])]
    return conjunction([*graph.ties, routes(successors)])
