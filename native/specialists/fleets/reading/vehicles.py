"""Tells depots from customers, and which route ends where."""

from typing import final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.domains import Domains
from unanim.native.kernel.literals import NONE
from unanim.native.loading.builder import engine_variable
from unanim.native.specialists.fleets.reading.dimensions import NOTHING, Dimension
from unanim.native.support.buffers import filled


@final
class Vehicles:
    """The circuit, cut at its depots: the nodes at which some dimension starts afresh.

    A depot and the nodes that must follow it are a gate, at whose first node a route ends and at
    whose last the next one starts. Any node that cannot be skipped would do as a depot, so a
    wrong guess costs strength but no solution.
    """

    def __init__(
        self, successors: vec[i64], dimensions: list[Dimension], domains: Domains, may_skip: bool
    ) -> None:
        size = len(successors)
        self.successors = successors
        self.domains = domains
        self.may_skip = may_skip
        self.starts = vec[i64]()
        self.ends = vec[i64]()
        self.customers = vec[i64]()
        self.forced = filled(size, NONE)
        """The successor of each node of a gate but the last."""
        self.is_depot = filled(size, 0)
        self.barred = vec[i64]()
        """For each node and vehicle, row by row: whether labels keep them apart."""
        self.labels: list[Dimension] = []
        if self._mark_depots(dimensions):
            self._find_gates()
            self.labels = [each for each in dimensions if self._is_label(each)]
            self.barred = filled(size * len(self.starts), 0)
            for label in self.labels:
                self._follow(label)

    def is_optional(self, node: i64) -> bool:
        return self.may_skip and self.domains.contains(self.successors[node], node)

    def _mark_depots(self, dimensions: list[Dimension]) -> bool:
        domains = self.domains
        nodes = range(len(self.successors))
        depots = [node for node in nodes if not all(each.carries(node) for each in dimensions)]
        if not depots:
            required = [node for node in nodes if not self.is_optional(node)]
            fixed = [node for node in required if domains.is_fixed(self.successors[node])]
            depots = (fixed or required)[:1]
        for depot in depots:
            if self.is_optional(depot):
                return False
            node: i64 = depot
            while not self.is_depot[node]:
                self.is_depot[node] = 1
                if domains.is_fixed(self.successors[node]):
                    self.forced[node] = domains.lower(self.successors[node])
                    node = self.forced[node]
        return len(depots) > 0

    def _find_gates(self) -> None:
        entered = set(self.forced)
        entries = vec[i64]()
        for node in range(len(self.successors)):
            if not self.is_depot[node]:
                self.customers = append(self.customers, node)
            elif node not in entered:
                entries = append(entries, node)
        for gate in range(len(entries)):
            node = entries[gate]
            for _step in range(len(self.successors)):
                if self.forced[node] == NONE:
                    break
                node = self.forced[node]
            self.starts = append(self.starts, node)
            self.ends = append(self.ends, entries[(gate + 1) % len(entries)])
        starts = {start for start in self.starts if self.forced[start] == NONE}
        if len(starts) < len(entries):
            # Gates run into each other or in a circle, so there is no solution.
            self.starts = self.ends = vec[i64]()

    def _is_label(self, dimension: Dimension) -> bool:
        """Whether it is the same all along a route, and known at the depots."""
        size = dimension.size
        if not dimension.is_exact:
            return False
        for tail in range(size):
            is_left = self.forced[tail] == NONE
            for head in range(size if is_left else 0):
                if dimension.weights[tail * size + head] != 0:
                    return False
        known = [dimension.sources[start] for start in self.starts]
        known += [dimension.variables[end] for end in self.ends]
        return all(
            variable != NOTHING and self.domains.is_fixed(engine_variable(variable))
            for variable in known
        )

    def _follow(self, label: Dimension) -> None:
        domains = self.domains
        count = len(self.starts)
        ends = {domains.lower(engine_variable(label.variables[end])): end for end in self.ends}
        names = [domains.lower(engine_variable(label.sources[start])) for start in self.starts]
        if len(ends) == count and set(names) == set(ends):
            self.ends = vec[i64]([ends[name] for name in names])
        for node in self.customers:
            variable = engine_variable(label.variables[node])
            for vehicle in range(count):
                if not domains.contains(variable, names[vehicle]):
                    self.barred[node * count + vehicle] = 1
