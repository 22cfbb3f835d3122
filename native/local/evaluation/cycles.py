"""Counts the sub-tours of a circuit."""

from typing import final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.local.evaluation.functions import Function
from unanim.native.support.buffers import Members, filled


@final
class Subtours(Function):
    """How many cycles the successors form beyond one. Whether they differ is left to a tally.

    It remembers the last whole tour that it walked. While few nodes have left that, it jumps from
    each to the next along the tour, so a move that changes k arcs costs k * k.
    """

    def __init__(self, successors: list[int], may_skip: bool) -> None:
        super().__init__(successors)
        size: i64 = len(successors)
        self.watched = self.inputs
        self.may_skip = may_skip
        """Whether a node that is its own successor is no cycle."""
        self.tour = filled(size, NONE)
        """The remembered successors."""
        self.positions = filled(size, NONE)
        self.length: i64 = NONE
        self.strays = Members(size)
        """The nodes whose successors are not those remembered."""
        self.links = filled(size, NONE)
        self.visits = filled(size, 0)
        self.walks: i64 = 0

    def note(self, place: i64, values: vec[i64]) -> None:
        self.strays.set(place, values[self.inputs[place]] != self.tour[place])

    def value(self, values: vec[i64]) -> i64:
        strays = self.strays
        if self.length == NONE or strays.size * strays.size > 4 * len(self.inputs) + 16:
            return self._walk_all(values)
        self.work = 4 + strays.size * (strays.size + 6)
        is_tour_whole = self.length > 0
        for place in range(strays.size):
            node = strays.items[place]
            is_tour_whole = is_tour_whole and self.positions[node] == NONE
            successor = self._successor(node, values)
            self.links[node] = i64(NONE) if successor == NONE else self._stray_from(successor)
        first_walk = self.walks + 1
        cycles = i64(is_tour_whole)
        for place in range(strays.size):
            cycles += self._closes_cycle(strays.items[place], first_walk)
        return max(cycles - 1, 0)

    def _successor(self, node: i64, values: vec[i64]) -> i64:
        successor = values[self.inputs[node]]
        return i64(NONE) if self.may_skip and successor == node else successor

    def _stray_from(self, node: i64) -> i64:
        """The first stray at or after a node, along the remembered tour."""
        strays = self.strays
        if self.positions[node] == NONE:
            return i64(NONE) if strays.places[node] == NONE else node
        found: i64 = NONE
        least = self.length
        for place in range(strays.size):
            position = self.positions[strays.items[place]]
            distance = position - self.positions[node]
            if distance < 0:
                distance += self.length
            if position != NONE and distance < least:
                found = strays.items[place]
                least = distance
        return found

    def _closes_cycle(self, node: i64, first_walk: i64) -> i64:
        self.walks += 1
        while node != NONE and self.visits[node] < first_walk:
            self.visits[node] = self.walks
            node = self.links[node]
        return i64(node != NONE and self.visits[node] == self.walks)

    def _walk_all(self, values: vec[i64]) -> i64:
        size = len(self.inputs)
        self.work = 8 * size
        for node in range(size):
            self.links[node] = self._successor(node, values)
        first_walk = self.walks + 1
        cycles: i64 = 0
        for node in range(size):
            cycles += self._closes_cycle(node, first_walk)
        if cycles <= 1:
            self._remember()
        return max(cycles - 1, 0)

    def _remember(self) -> None:
        """Take the links as the tour, if they are one."""
        size = len(self.inputs)
        members: i64 = 0
        start: i64 = NONE
        for node in range(size):
            if self.links[node] != NONE:
                members += 1
                start = node
        self.length = NONE
        for node in range(size):
            self.positions[node] = NONE
        node = start
        length: i64 = 0
        while node != NONE and self.positions[node] == NONE:
            self.positions[node] = length
            length += 1
            node = self.links[node]
        if node == start and length == members:
            self.length = length
            for node in range(size):
                self.tour[node] = node if self.links[node] == NONE else self.links[node]
                self.strays.set(node, False)
