"""The part of a search tree that is still open."""

from typing import final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.lp.warm_start import WarmStart
from unanim.native.support.buffers import Stack


@final
class Split:
    """A decision and its opposite, with what was known of the node that they divide."""

    def __init__(self, parent: i64, level: i64, least: i64, estimate: float) -> None:
        self.parent = parent
        self.level = level
        self.least = least
        """The lower bound of the objective variable."""
        self.estimate = estimate
        """The relaxation's objective, which is finer."""
        self.variable: i64 = NONE
        self.value: i64 = 0
        self.is_equality = False
        self.distance = 0.0
        """How far the decision is from the relaxation's solution; 0 if that was not fractional."""
        self.open_sides: i64 = 2
        self.warm_start: WarmStart | None = None


@final
class Frontier:
    """A node is twice the number of its split, plus 1 for the opposite of the decision.

    Waiting nodes are kept in a heap by their bounds. A split's number is used again once both of
    its sides are closed.
    """

    def __init__(self) -> None:
        self.splits = vec[Split]()
        self.unused = Stack()
        self.heap = Stack()

    def add(self, split: Split) -> i64:
        """Take a new split, and return the node of its decision."""
        if self.unused.size == 0:
            self.splits = append(self.splits, split)
            return 2 * len(self.splits) - 2
        number = self.unused.pop()
        self.splits[number] = split
        return 2 * number

    def size(self) -> i64:
        return len(self.splits) - self.unused.size

    def split_of(self, node: i64) -> Split:
        return self.splits[node >> 1]

    def close(self, node: i64) -> None:
        while node != NONE:
            split = self.split_of(node)
            split.open_sides -= 1
            if split.open_sides > 0:
                return
            split.warm_start = None
            self.unused.push(node >> 1)
            node = split.parent

    def best(self) -> Split:
        return self.split_of(self.heap.items[0])

    def shelve(self, node: i64) -> None:
        place = self.heap.size
        self.heap.push(node)
        nodes = self.heap.items
        while place > 0 and self._precedes(node, nodes[(place - 1) >> 1]):
            nodes[place] = nodes[(place - 1) >> 1]
            place = (place - 1) >> 1
        nodes[place] = node

    def take_best(self) -> i64:
        nodes = self.heap.items
        best = nodes[0]
        last = self.heap.pop()
        size = self.heap.size
        place: i64 = 0
        while 2 * place + 1 < size:
            child = 2 * place + 1
            if child + 1 < size and self._precedes(nodes[child + 1], nodes[child]):
                child += 1
            if not self._precedes(nodes[child], last):
                break
            nodes[place] = nodes[child]
            place = child
        nodes[place] = last
        return best

    def _precedes(self, node: i64, other: i64) -> bool:
        first = self.split_of(node)
        second = self.split_of(other)
        if first.least != second.least:
            return first.least < second.least
        return first.estimate < second.estimate
