"""Paths through a layered graph: an unrolled automaton, or a decision diagram."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.engine import Engine
from unanim.native.kernel.literals import NONE
from unanim.native.kernel.premises import Premises
from unanim.native.kernel.propagator import LINEAR, Propagator
from unanim.native.support.buffers import Stack, filled, padded

# An edge packs three numbers, each named here by its shift. Nodes count from 0 in each layer,
# and a label is a value less the layer's origin.
LABEL: Final = 0
SOURCE: Final = 20
TARGET: Final = 40
FIELD_MASK: Final = (1 << 20) - 1

# What is still to be done for a layer.
CHECK_LABELS: Final = 1
PASS_FORWARD: Final = 2
PASS_BACKWARD: Final = 4
PRUNE: Final = 8


def field(edge: i64, shift: i64) -> i64:
    return edge >> (shift & 63) & FIELD_MASK


def make_edge(source: i64, label: i64, target: i64) -> i64:
    return label << LABEL | source << SOURCE | target << TARGET


@final
class LayeredGraph(Propagator):
    """The variables spell a path from the only first node to the only last one.

    Domain-consistent (Pesant 2004). Each layer keeps its live edges at the front of its list, and
    a loss spreads only as far as it kills edges. An explanation is a minimal cut of lost values
    (Gange, Stuckey and Szymanek 2011), found in time linear in the graph.
    """

    def __init__(
        self, engine: Engine, variables: vec[i64], origins: vec[i64], layers: vec[vec[i64]]
    ) -> None:
        """Every edge must lie on a path, and each variable within its layer's labels."""
        domains = engine.domains
        super().__init__(domains, LINEAR, 10)
        size = len(variables)
        self.variables = variables
        self.layers = layers
        self.origins = origins
        self.tasks = filled(size, CHECK_LABELS | PRUNE)
        self.first_busy: i64 = 0
        self.last_busy = size - 1
        self.first_nodes = vec[i64]([0, 1])
        """For each layer, the number of nodes before its sources."""
        self.spans = vec[i64]()
        self.size_cells = len(domains.cells)
        engine.add(self)
        widest: i64 = 0
        for layer in range(size):
            domains.new_cell(len(layers[layer]))
            engine.watch_domain(variables[layer], self, layer)
            targets: i64 = 0
            span: i64 = 0
            for edge in layers[layer]:
                span = max(span, field(edge, LABEL) + 1)
                targets = max(targets, field(edge, TARGET) + 1)
            self.first_nodes = append(self.first_nodes, self.first_nodes[layer + 1] + targets)
            self.spans = append(self.spans, span)
            widest = max(widest, max(targets, span))
        self.marks = filled(widest, 0)
        """Holds `stamp` for each node or label in the set at hand."""
        self.stamp: i64 = 0
        self.finishers = vec[i64]()
        self.frontier = vec[i64]()
        self.cut = Stack()

    def notify(self, tag: i64, gain: i64) -> bool:
        self._assign(tag, CHECK_LABELS)
        return True

    def cancel(self) -> None:
        for layer in range(self.first_busy, self.last_busy + 1):
            self.tasks[layer] = 0
        self.first_busy = len(self.tasks)
        self.last_busy = NONE

    def propagate(self) -> bool:
        tasks = self.tasks
        layer = self.first_busy
        while layer <= self.last_busy:
            if tasks[layer] & CHECK_LABELS != 0:
                self._check_labels(layer)
            if self._size(layer) == 0:
                return self.domains.fail(self.lazy_reason(len(tasks)))
            if tasks[layer] & PASS_FORWARD != 0 and layer + 1 < len(tasks):
                self._mark(layer, TARGET)
                if self._keep_marked(layer + 1, SOURCE):
                    self._assign(layer + 1, PASS_FORWARD | PRUNE)
            layer += 1
        self.domains.work += layer - self.first_busy
        layer = self.last_busy
        while layer >= self.first_busy:
            if tasks[layer] & PASS_BACKWARD != 0 and layer > 0:
                self._mark(layer, SOURCE)
                if self._keep_marked(layer - 1, TARGET):
                    self._assign(layer - 1, PASS_BACKWARD | PRUNE)
            if tasks[layer] & PRUNE != 0 and not self._prune(layer):
                return False
            layer -= 1
        self.cancel()
        return True

    def _assign(self, layer: i64, task: i64) -> None:
        self.tasks[layer] |= task
        self.first_busy = min(self.first_busy, layer)
        self.last_busy = max(self.last_busy, layer)

    def _size(self, layer: i64) -> i64:
        return self.domains.cells[self.size_cells + layer]

    def _check_labels(self, layer: i64) -> None:
        domains = self.domains
        variable = self.variables[layer]
        self.stamp += 1
        value = domains.lower(variable)
        while value <= domains.upper(variable):
            self.marks[value - self.origins[layer]] = self.stamp
            value = domains.value_from(variable, value + 1)
            domains.work += 2
        if self._keep_marked(layer, LABEL):
            self.tasks[layer] |= PASS_FORWARD | PASS_BACKWARD
        # A variable without a bitset may have moved a bound on to a value that has no edge.
        if not domains.is_tracked(variable):
            self.tasks[layer] |= PRUNE

    def _mark(self, layer: i64, shift: i64) -> None:
        self.stamp += 1
        stamp = self.stamp
        marks = self.marks
        edges = self.layers[layer]
        for place in range(self._size(layer)):
            marks[field(edges[place], shift)] = stamp

    def _keep_marked(self, layer: i64, shift: i64) -> bool:
        """Say whether any edge has died."""
        stamp = self.stamp
        marks = self.marks
        edges = self.layers[layer]
        before = self._size(layer)
        size = before
        self.domains.work += 6 + size
        for place in range(size - 1, -1, -1):
            edge = edges[place]
            if marks[field(edge, shift)] != stamp:
                size -= 1
                edges[place] = edges[size]
                edges[size] = edge
        if size < before:
            self.domains.set_cell(self.size_cells + layer, size)
        return size < before

    def _prune(self, layer: i64) -> bool:
        domains = self.domains
        variable = self.variables[layer]
        if domains.is_fixed(variable):
            return True
        self._mark(layer, LABEL)
        value = domains.lower(variable)
        while value <= domains.upper(variable):
            label = value - self.origins[layer]
            if self.marks[label] != self.stamp and not domains.remove(
                variable, value, self.lazy_reason(label * (len(self.tasks) + 1) + layer)
            ):
                return False
            value = domains.value_from(variable, value + 1)
            domains.work += 2
        return True

    def explain(self, premises: Premises, detail: i64, value: i64, entry: i64) -> None:
        """Walk forward, and cut a lost value only where the walk could otherwise finish."""
        domains = self.domains
        size = len(self.layers)
        pruned = detail % (size + 1)
        label = detail // (size + 1)
        finish = self._find_finishers(pruned, label, entry)
        finishers = self.finishers
        frontier = self.frontier
        marks = self.marks
        frontier[0] = finish
        for layer in range(size):
            edges = self.layers[layer]
            sources = self.first_nodes[layer]
            targets = self.first_nodes[layer + 1]
            self.stamp += 1
            stamp = self.stamp
            if layer != pruned:
                self.cut.clear()
                for edge in edges:
                    if (
                        frontier[sources + field(edge, SOURCE)] == finish
                        and finishers[targets + field(edge, TARGET)] == finish
                        and marks[field(edge, LABEL)] != stamp
                    ):
                        marks[field(edge, LABEL)] = stamp
                        self.cut.push(field(edge, LABEL))
                self._add_cut(premises, layer, entry)
            for edge in edges:
                is_open = marks[field(edge, LABEL)] != stamp
                if layer == pruned:
                    is_open = field(edge, LABEL) == label
                if is_open and frontier[sources + field(edge, SOURCE)] == finish:
                    frontier[targets + field(edge, TARGET)] = finish
            domains.work += 6 + 2 * len(edges)

    def _add_cut(self, premises: Premises, layer: i64, entry: i64) -> None:
        variable = self.variables[layer]
        if self.cut.size > 1 and self.domains.was_fixed(variable, entry):
            premises.add_fixed(variable)
            return
        for place in range(self.cut.size):
            premises.add_lacks(variable, self.cut.items[place] + self.origins[layer])

    def _find_finishers(self, pruned: i64, label: i64, entry: i64) -> i64:
        """Mark the nodes from which the end could be reached before `entry`; return the mark."""
        domains = self.domains
        size = len(self.layers)
        finishers = self.finishers = padded(self.finishers, self.first_nodes[size + 1], 0)
        self.frontier = padded(self.frontier, len(finishers), 0)
        marks = self.marks
        self.stamp += 1
        finish = self.stamp
        finishers[self.first_nodes[size]] = finish
        for layer in range(size - 1, -1, -1):
            self.stamp += 1
            stamp = self.stamp
            if layer == pruned:
                marks[label] = stamp
            else:
                for other in range(self.spans[layer]):
                    if not domains.lacked(
                        self.variables[layer], self.origins[layer] + other, entry
                    ):
                        marks[other] = stamp
                domains.work += 2 * self.spans[layer]
            sources = self.first_nodes[layer]
            targets = self.first_nodes[layer + 1]
            for edge in self.layers[layer]:
                if (
                    marks[field(edge, LABEL)] == stamp
                    and finishers[targets + field(edge, TARGET)] == finish
                ):
                    finishers[sources + field(edge, SOURCE)] = finish
        return finish
