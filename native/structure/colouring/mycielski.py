"""A bound on the number of colours that can exceed every clique."""

from typing import final

from unanim.native.kernel.randomness import Random
from unanim.native.presolve.graph import Graph


@final
class MycielskiBound:
    """Finds embedded Mycielski graphs greedily (Hébrard and Katsirelos 2020).

    Let every vertex of a subgraph have a twin, which is adjacent to all its neighbours in the
    subgraph, and let an apex be adjacent to every twin. Together they need one more colour: else,
    giving each vertex of the apex's colour its twin's would save a colour in the subgraph.
    Sets of vertices are the bits of Python integers.
    """

    def __init__(self, graph: Graph, random: Random) -> None:
        self.random = random
        self.adjacent: list[int] = []
        for neighbours in graph.neighbours:
            self.adjacent.append(sum([1 << int(neighbour) for neighbour in neighbours]))
        self.work = 0

    def colours_needed(self, clique: list[int]) -> int:
        colours = len(clique)
        subgraph = {vertex: set(clique) - {vertex} for vertex in clique}
        while self._extend(subgraph):
            colours += 1
        return colours

    def _extend(self, subgraph: dict[int, set[int]]) -> bool:
        everything = (1 << len(self.adjacent)) - 1
        twins: dict[int, int] = {}
        apexes = everything
        for vertex, neighbours in subgraph.items():
            candidates = everything
            for neighbour in neighbours:
                candidates &= self.adjacent[neighbour]
            twins[vertex] = candidates
            reachable = 0
            for twin in _members(candidates):
                reachable |= self.adjacent[twin]
            self.work += 40 * (len(neighbours) + candidates.bit_count())
            apexes &= reachable
            if apexes == 0:
                return False
        apex = self._pick(apexes)
        edges: list[tuple[int, int]] = []
        for vertex, neighbours in subgraph.items():
            twin = self._pick(twins[vertex] & self.adjacent[apex])
            edges += [(twin, neighbour) for neighbour in [apex, *neighbours]]
        for first, second in edges:
            subgraph.setdefault(first, set()).add(second)
            subgraph.setdefault(second, set()).add(first)
        return True

    def _pick(self, vertices: int) -> int:
        """Of a few draws, the vertex of highest degree, as it leaves most room to go on."""
        members = _members(vertices)
        best = members[self.random.below(len(members))]
        for _draw in range(2 * len(members)):
            other = members[self.random.below(len(members))]
            if self.adjacent[other].bit_count() > self.adjacent[best].bit_count():
                best = other
        self.work += 100 * len(members)
        return best


def _members(vertices: int) -> list[int]:
    members: list[int] = []
    while vertices:
        members.append(vertices.bit_length() - 1)
        vertices ^= 1 << members[-1]
    return members
