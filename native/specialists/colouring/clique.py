"""Local search for a large clique."""

from typing import Final, final

from mypy_extensions import i64

from unanim.native.analysis.graph import Graph
from unanim.native.kernel.literals import NONE
from unanim.native.support.buffers import Stack, filled
from unanim.native.support.randomness import Random

MOVES_PER_START: Final = 40
TENURE: Final = 7
MEMBER: Final = 1 << 62
"""The end of the ban on adding a vertex that is in the clique."""


@final
class CliqueSearch:
    """Adds and swaps vertices with a tabu list and restarts (Grosso, Locatelli and Pullan 2008)."""

    def __init__(self, graph: Graph, random: Random) -> None:
        self.graph = graph
        self.random = random
        self.best: list[int] = []
        self.members = Stack()
        self.links = filled(graph.size, 0)
        """How many members each vertex is adjacent to."""
        self.banned_until = filled(graph.size, 0)
        self.moves: i64 = 0
        self.work: i64 = 0

    def try_once(self) -> None:
        """Search from a new vertex, preferring high degrees."""
        neighbours = self.graph.neighbours
        while self.members.size > 0:
            self._drop(0)
        start = self.random.below(self.graph.size)
        for _draw in range(self.graph.size if not self.best else i64(2)):
            other = self.random.below(self.graph.size)
            if len(neighbours[other]) > len(neighbours[start]):
                start = other
        self._add(start)
        swaps: i64 = 0
        while swaps < MOVES_PER_START:
            vertex = self._best_candidate()
            if vertex == NONE:
                return
            if self.links[vertex] < self.members.size:
                swaps += 1
                self._drop_stranger_to(vertex)
            self._add(vertex)

    def _best_candidate(self) -> i64:
        """A vertex adjacent to all members or else to all but one; it neighbours one of any two."""
        best: i64 = NONE
        best_score: i64 = 0
        size = self.members.size
        for place in range(min(size, 2)):
            candidates = self.graph.neighbours[self.members.items[place]]
            self.work += len(candidates)
            for vertex in candidates:
                if self.links[vertex] >= size - 1 and self.banned_until[vertex] <= self.moves:
                    degree = len(self.graph.neighbours[vertex])
                    score = (self.links[vertex] << 32) + degree + self.random.below(degree)
                    if score > best_score and degree >= len(self.best):
                        best = vertex
                        best_score = score
        return best

    def _add(self, vertex: i64) -> None:
        self.moves += 1
        self.members.push(vertex)
        self.banned_until[vertex] = MEMBER
        self._count_links(vertex, 1)
        if self.members.size > len(self.best):
            self.best = [self.members.items[place] for place in range(self.members.size)]

    def _drop_stranger_to(self, vertex: i64) -> None:
        # The sum of all members, less those adjacent, leaves the one that is not.
        stranger: i64 = 0
        for place in range(self.members.size):
            stranger += self.members.items[place]
        for neighbour in self.graph.neighbours[vertex]:
            if self.banned_until[neighbour] == MEMBER:
                stranger -= neighbour
        for place in range(self.members.size):
            if self.members.items[place] == stranger:
                self._drop(place)
                return

    def _drop(self, place: i64) -> None:
        vertex = self.members.items[place]
        self.members.items[place] = self.members.pop()
        self.banned_until[vertex] = self.moves + TENURE
        self._count_links(vertex, -1)

    def _count_links(self, vertex: i64, change: i64) -> None:
        links = self.links
        self.work += 8 + len(self.graph.neighbours[vertex])
        for neighbour in self.graph.neighbours[vertex]:
            links[neighbour] += change
