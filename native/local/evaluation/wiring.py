"""For each variable of a graph, what a change of it must reach."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.local.evaluation.containers import Lists
from unanim.native.local.evaluation.functions import Element, Function
from unanim.native.local.evaluation.graph import (
    ANCHOR,
    EXCLUDE,
    MAX_COEFFICIENT,
    Graph,
    index_of,
    number_of,
    packed,
)
from unanim.native.settings import Settings
from unanim.native.support.buffers import filled, padded
from unanim.native.support.sorting import Buckets

# Beside standing in sums, a variable may have these roles.
FLAGGED: Final = 1
"""Booleans name its values, and a change sets just the two concerned."""
TALLIED: Final = 2
RIVALLED: Final = 4
"""It stands in plain disequalities, which a change only reads unless it meets the other side."""
WATCHED: Final = 8
READ: Final = 16
"""It is an item of an element."""

SUM: Final = 0
MAX_FLAGGED_SPAN: Final = 1 << 12


@final
class Wiring:
    def __init__(self, graph: Graph, settings: Settings) -> None:
        size = len(graph.lower)
        self.graph = graph
        self.roles = filled(size, 0)
        self.wires = filled(len(graph.nodes), SUM)
        """How changes reach each row: through its terms, or through one of the roles."""
        self.flag_bases = filled(size, NONE)
        self.flags = vec[i64]()
        """At a variable's base plus a value less its lower bound, the row that tests for it."""
        sums = Buckets(size)
        rivals = Buckets(size)
        watchers = Buckets(size)
        for row in range(len(graph.nodes)):
            if graph.starts[row] < graph.starts[row + 1]:
                settings.pace(graph.starts[row + 1] - graph.starts[row])
                self._count(row, sums, rivals, watchers)
        self.sum_starts = sums.starts
        self.sums = filled(sums.allot(), 0)
        """Packed rows and coefficients."""
        self.rival_starts = rivals.starts
        self.rivals = filled(rivals.allot(), 0)
        """Packed: another variable, and how far above that this one may not be."""
        self.rival_rows = filled(len(self.rivals), 0)
        self.watcher_starts = watchers.starts
        self.watchers = filled(watchers.allot(), 0)
        """Packed: a number in `functions`, and the variable's place among those that it watches."""
        self.functions = vec[Function]()
        self.element_rows = vec[i64]()
        for row in range(len(graph.nodes)):
            if graph.starts[row] < graph.starts[row + 1]:
                settings.pace(graph.starts[row + 1] - graph.starts[row])
                self._connect(row, sums, rivals, watchers)
        self.readers = Lists(size if len(self.element_rows) > 0 else i64(0), len(self.element_rows))
        self._connect_elements()

        placements = Buckets(size)
        for tally in graph.tallies:
            for member in tally.members:
                placements.count(member)
        self.placement_starts = placements.starts
        self.placements = filled(2 * placements.allot(), 0)
        """Pairs of the row that the value 0 would have in a tally, and the variable's size."""
        self.placed = filled(len(self.placements) >> 1, 0)
        """The variable of each placement."""
        for tally in graph.tallies:
            for place in range(len(tally.members)):
                member = tally.members[place]
                number = placements.claim(member)
                self.roles[member] |= TALLIED
                self.placed[number] = member
                self.placements[2 * number] = tally.base + tally.offsets[place]
                self.placements[2 * number + 1] = tally.sizes[place]

    def flag_row(self, variable: i64, value: i64) -> i64:
        return self.flags[self.flag_bases[variable] + value - self.graph.lower[variable]]

    def _count(self, row: i64, sums: Buckets, rivals: Buckets, watchers: Buckets) -> None:
        graph = self.graph
        node = graph.nodes[row]
        if node.kind == ANCHOR or (graph.is_value_test(row) and self._take_as_flag(row)):
            self.wires[row] = FLAGGED
            return
        if node.kind == EXCLUDE and self._is_disequality(row):
            self.wires[row] = RIVALLED
        buckets = sums if self.wires[row] == SUM else rivals
        function = node.function
        for place in range(graph.starts[row], graph.starts[row + 1]):
            term = graph.terms[place]
            if index_of(term) != node.output and (number_of(term) != 0 or function is not None):
                buckets.count(index_of(term))
        if function is not None:
            for variable in function.watched:
                watchers.count(variable)

    def _is_disequality(self, row: i64) -> bool:
        graph = self.graph
        start = graph.starts[row]
        if graph.starts[row + 1] != start + 2 or abs(graph.nodes[row].most) >= MAX_COEFFICIENT:
            return False
        coefficient = number_of(graph.terms[start])
        return abs(coefficient) == 1 and number_of(graph.terms[start + 1]) == -coefficient

    def _take_as_flag(self, row: i64) -> bool:
        """Not if another row has been taken for the same value."""
        graph = self.graph
        node = graph.nodes[row]
        term = graph.terms[graph.starts[row]]
        variable = index_of(term)
        offset = node.most * number_of(term) - graph.lower[variable]
        span = graph.upper[variable] - graph.lower[variable] + 1
        if offset < 0 or offset >= span or (span > MAX_FLAGGED_SPAN and variable < graph.size):
            return False
        if self.flag_bases[variable] == NONE:
            self.flag_bases[variable] = len(self.flags)
            self.flags = padded(self.flags, len(self.flags) + span, NONE)
            self.roles[variable] |= FLAGGED
        if self.flags[self.flag_bases[variable] + offset] != NONE:
            return False
        self.flags[self.flag_bases[variable] + offset] = row
        return True

    def _connect(self, row: i64, sums: Buckets, rivals: Buckets, watchers: Buckets) -> None:
        graph = self.graph
        node = graph.nodes[row]
        start = graph.starts[row]
        if self.wires[row] == RIVALLED:
            for side in range(i64(2)):
                term = graph.terms[start + side]
                other = index_of(graph.terms[start + 1 - side])
                place = rivals.claim(index_of(term))
                self.roles[other] |= RIVALLED
                self.rivals[place] = packed(other, node.most * number_of(term))
                self.rival_rows[place] = row
        if self.wires[row] != SUM:
            return
        function = node.function
        for place in range(start, graph.starts[row + 1]):
            term = graph.terms[place]
            if index_of(term) != node.output and (number_of(term) != 0 or function is not None):
                self.sums[sums.claim(index_of(term))] = packed(row, number_of(term))
        if function is not None and len(function.watched) > 0:
            for place in range(len(function.watched)):
                variable = function.watched[place]
                self.roles[variable] |= WATCHED
                self.watchers[watchers.claim(variable)] = packed(len(self.functions), place)
            self.functions = append(self.functions, function)
            if isinstance(function, Element):
                function.number = len(self.element_rows)
                self.element_rows = append(self.element_rows, row)

    def _connect_elements(self) -> None:
        anchors: set[int] = set()
        for function in self.functions:
            if isinstance(function, Element):
                function.readers = self.readers
                if function.inputs[1] not in anchors:
                    anchors.add(function.inputs[1])
                    for item in function.items:
                        self.roles[item] |= READ
