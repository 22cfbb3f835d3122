"""One tour through all nodes, or through those that are not their own successors."""

from typing import final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.engine import Engine
from unanim.native.kernel.literals import NONE
from unanim.native.kernel.propagator import LINEAR, Propagator
from unanim.native.kernel.reasons import NO_REASON
from unanim.native.loading.builder import MAX_PAIRS, Builder
from unanim.native.propagators.graphs.connectivity import Connectivity
from unanim.native.support.buffers import Stack, filled


@final
class NoSubtour(Propagator):
    """A path of fixed arcs may close only if every node off it can be skipped.

    This is `check` and `prevent` of Francis and Stuckey (2014), in linear time for each fixing.
    """

    def __init__(self, engine: Engine, successors: vec[i64], may_skip: bool) -> None:
        domains = engine.domains
        super().__init__(domains, LINEAR, 6)
        self.successors = successors
        self.may_skip = may_skip
        self.first_cell = len(domains.cells)
        """Each node has a cell for its predecessor, which is set once that arc is linked."""
        self.fixed = Stack()
        self.path = Stack()
        self.visits = filled(len(successors), 0)
        self.visit: i64 = 0
        engine.add(self)
        for node in range(len(successors)):
            domains.new_cell(NONE)
            if domains.is_fixed(successors[node]):
                self.fixed.push(node)
            else:
                engine.watch_fixing(successors[node], self, node)

    def notify(self, tag: i64, gain: i64) -> bool:
        self.fixed.push(tag)
        return True

    def cancel(self) -> None:
        self.fixed.clear()

    def propagate(self) -> bool:
        fixed = self.fixed
        for place in range(fixed.size):
            if not self._link(fixed.items[place]):
                return False
        earlier = self.visit
        while fixed.size > 0:
            node = fixed.pop()
            if self.visits[node] <= earlier and not self._check_path_through(node):
                return False
        return True

    def _link(self, node: i64) -> bool:
        domains = self.domains
        cell = self.first_cell + domains.lower(self.successors[node])
        rival = domains.cells[cell]
        if rival == NONE or rival == node:
            domains.set_cell(cell, node)
            return True
        domains.begin_reason()
        domains.because_fixed(self.successors[node])
        domains.because_fixed(self.successors[rival])
        return domains.fail(domains.end_reason())

    def _check_path_through(self, node: i64) -> bool:
        domains = self.domains
        successors = self.successors
        is_closed = self._gather_path(node)
        path = self.path
        if path.size == len(successors) or (self.may_skip and path.size == 1):
            return True
        if is_closed:
            self._begin_reason_with_path(0)
            reason = domains.end_reason()
            return self._skip_others(reason) if self.may_skip else domains.fail(reason)
        last = successors[path.items[0]]
        first = path.items[path.size - 1]
        if not domains.contains(last, first):
            return True
        witness = self._required_node_off_path() if self.may_skip else i64(NONE)
        if self.may_skip and witness == NONE:
            return True
        self._begin_reason_with_path(1)
        if self.may_skip:
            domains.because_lacks(successors[witness], witness)
        return domains.remove(last, first, domains.end_reason())

    def _gather_path(self, node: i64) -> bool:
        """List the linked path through `node` from last to first, and say whether it is a cycle."""
        domains = self.domains
        last = node
        while True:
            following = domains.lower(self.successors[last])
            if domains.cells[self.first_cell + following] != last:
                break
            last = following
            if last == node:
                break
        self.visit += 1
        self.path.clear()
        while last != NONE and self.visits[last] != self.visit:
            self.visits[last] = self.visit
            self.path.push(last)
            last = domains.cells[self.first_cell + last]
        domains.work += 3 * self.path.size
        return last != NONE

    def _begin_reason_with_path(self, first_place: i64) -> None:
        domains = self.domains
        domains.begin_reason()
        if domains.learning:
            for place in range(first_place, self.path.size):
                domains.because_fixed(self.successors[self.path.items[place]])

    def _required_node_off_path(self) -> i64:
        self.domains.work += len(self.successors)
        for node in range(len(self.successors)):
            is_off_path = self.visits[node] != self.visit
            if is_off_path and not self.domains.contains(self.successors[node], node):
                return node
        return NONE

    def _skip_others(self, reason: i64) -> bool:
        for node in range(len(self.successors)):
            is_off_path = self.visits[node] != self.visit
            if is_off_path and not self.domains.fix(self.successors[node], node, reason):
                return False
        return True


def add_tour(builder: Builder, successors: vec[i64], may_skip: bool) -> None:
    domains = builder.domains
    is_fixed = True
    for node in range(len(successors)):
        builder.settings.pace(domains.size(successors[node]))
        domains.track(successors[node], MAX_PAIRS // len(successors))
        if not may_skip:
            builder.require(domains.remove(successors[node], node, NO_REASON))
        is_fixed = is_fixed and domains.is_fixed(successors[node])
    NoSubtour(builder.engine, successors, may_skip)
    # Checking a finished tour, as heuristics often ask, takes only linear time.
    if not is_fixed:
        builder.add_distinct(successors, filled(len(successors), 0))
        Connectivity(builder.engine, successors, may_skip)


def post_circuit(builder: Builder, successors: list[int]) -> None:
    add_tour(builder, builder.variables(successors), False)


def post_routes(builder: Builder, variables: list[int], outside: list[int], data: object) -> None:
    """It only describes other rows."""


def post_subcircuit(builder: Builder, successors: list[int]) -> None:
    add_tour(builder, builder.variables(successors), True)
