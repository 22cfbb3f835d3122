"""Ties the relaxation's edges to the successors in an engine."""

from typing import final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import FALSE, NONE, at_least, negation
from unanim.native.kernel.reasons import NO_REASON
from unanim.native.loading.builder import Builder
from unanim.native.search.branching import Brancher
from unanim.native.specialists.fleets.bounds.graph import RouteGraph
from unanim.native.specialists.fleets.bounds.windows import Windows
from unanim.native.specialists.fleets.reading.dimensions import NOTHING, UNBOUND
from unanim.native.specialists.tours.bounds.relaxation import FREE, Relaxation
from unanim.native.specialists.tours.costs import FORBIDDEN
from unanim.native.specialists.tours.propagators import TourBound
from unanim.native.support.buffers import filled


@final
class EdgeChannel:
    """Gives each edge a Boolean, and removes the arcs that have no edge."""

    def __init__(self, builder: Builder, graph: RouteGraph, relaxation: Relaxation) -> None:
        self.builder = builder
        self.domains = builder.domains
        self.graph = graph
        self.relaxation = relaxation
        self.successors = builder.variables(graph.fleet.circuit.successors)
        self.uses = vec[i64]()

    def link(self) -> bool:
        """False if the engine has no room for the literals of the arcs."""
        self._remove_other_arcs()
        for successor in self.successors:
            if not self.builder.feasible or not self.domains.flag(successor):
                return False
        for edge in range(len(self.relaxation.tails)):
            self.uses = append(self.uses, self.domains.new_variable(0, 1))
            self._link_edge(edge)
        for windows in self.graph.windows:
            self._add_windows(windows)
        return True

    def _remove_other_arcs(self) -> None:
        graph = self.graph
        relaxation = self.relaxation
        has_edge = filled(graph.places * graph.places, 0)
        for edge in range(len(relaxation.tails)):
            tail = graph.place_of(relaxation.tails[edge])
            head = graph.place_of(relaxation.heads[edge])
            has_edge[tail * graph.places + head] = 1
            if not graph.is_directed:
                has_edge[head * graph.places + tail] = 1
        for tail in range(graph.places):
            for head in range(graph.places):
                for node in graph.leaving(tail):
                    for other in graph.entering(head):
                        cost = graph.arc_costs[node * graph.fleet.size + other]
                        if cost == FORBIDDEN or not has_edge[tail * graph.places + head]:
                            successor = self.successors[node]
                            self.builder.require(self.domains.remove(successor, other, NO_REASON))

    def _link_edge(self, edge: i64) -> None:
        graph = self.graph
        relaxation = self.relaxation
        builder = self.builder
        tail = graph.place_of(relaxation.tails[edge])
        head = graph.place_of(relaxation.heads[edge])
        use = at_least(self.uses[edge], 1)
        there = self._arcs(tail, head)
        back = [] if graph.is_directed or tail == head else self._arcs(head, tail)
        is_twin = (
            edge > 0
            and relaxation.tails[edge - 1] == relaxation.tails[edge]
            and relaxation.heads[edge - 1] == relaxation.heads[edge]
        )
        if not is_twin:
            builder.add_clause([negation(use), *there, *back])
            for arc in there + back:
                builder.add_clause([negation(arc), use])
            return
        builder.add_clause([negation(use), at_least(self.uses[edge - 1], 1)])
        if tail != head:
            builder.add_clause([negation(use), *there])
            builder.add_clause([negation(use), *back])

    def _arcs(self, tail: i64, head: i64) -> list[int]:
        """The literals of the possible arcs from one place to another."""
        literals = [
            self.domains.equals(self.successors[node], other)
            for node in self.graph.leaving(tail)
            for other in self.graph.entering(head)
        ]
        return [literal for literal in literals if not self.domains.is_false(literal)] or [FALSE]

    def _add_windows(self, windows: Windows) -> None:
        """An element only knows the least weight of a node's arcs; these differences know each."""
        builder = self.builder
        domains = self.domains
        vehicles = self.graph.fleet.vehicles
        dimension = windows.clock.dimension
        for node in vehicles.customers:
            own = builder.variable(dimension.variables[node])
            if not vehicles.is_optional(node):
                builder.require(domains.set_lower(own, windows.opens[node], NO_REASON))
                builder.require(domains.set_upper(own, windows.closes[node], NO_REASON))
            for head in range(dimension.size):
                weight = windows.weight(node, head)
                target = dimension.variables[head]
                is_open = builder.feasible and domains.contains(self.successors[node], head)
                if is_open and head != node and weight != UNBOUND and target != NOTHING:
                    arc = domains.equals(self.successors[node], head)
                    builder.add_difference(arc, own, weight, builder.variable(target))


@final
class UsedEdgeBrancher(Brancher):
    """Once the relaxation has whole routes, takes their edges."""

    def __init__(self, bound: TourBound) -> None:
        super().__init__(bound.domains)
        self.bound = bound

    def choose(self) -> bool:
        relaxation = self.bound.relaxation
        if self.bound.solved_for == NONE:
            return False
        self.domains.work += relaxation.core.size
        for place in range(relaxation.core.size):
            edge = relaxation.core.items[place]
            use = self.bound.uses[edge]
            is_free = relaxation.states[edge] == FREE and not self.domains.is_fixed(use)
            if is_free and relaxation.value(edge) > 0.5:
                return self.propose_at_least(use, 1)
        return False
