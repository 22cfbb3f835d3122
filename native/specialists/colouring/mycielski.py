"""A bound on the number of colours that can exceed every clique."""

from typing import final

from unanim.native.analysis.graph import Graph
from unanim.native.support.randomness import Random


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
        self.degrees = [len(neighbours) for neighbours in graph.neighbours]
        self.work = 0

    def colours_needed(self, clique: list[int]) -> int:
        colours = len(clique)
        clique = list(clique)
        for place in range(colours):
            clique[place] = self._best_connected(self._common(clique[:place] + clique[place + 1 :]))
        subgraph = {vertex: set(clique) - {vertex} for vertex in clique}
        while self._extend(subgraph):
            colours += 1
        return colours

    def _extend(self, subgraph: dict[int, set[int]]) -> bool:
        candidates: dict[int, int] = {}
        apexes = self._common([])
        for vertex, neighbours in subgraph.items():
            candidates[vertex] = self._common(list(neighbours))
            reachable = 0
            for twin in self._members(candidates[vertex]):
                reachable |= self.adjacent[twin]
            apexes &= reachable
            if apexes == 0:
                return False
        # Any apex will do to pick the twins; the best connected vertices leave most room to go on.
        choices = self._members(apexes)
        around = self.adjacent[choices[self.random.below(len(choices))]]
        twins = {vertex: self._best_connected(candidates[vertex] & around) for vertex in subgraph}
        apex = self._best_connected(self._common(list(twins.values())))
        edges: list[tuple[int, int]] = []
        for vertex, neighbours in subgraph.items():
            edges += [(twins[vertex], neighbour) for neighbour in [apex, *neighbours]]
        for first, second in edges:
            subgraph.setdefault(first, set()).add(second)
            subgraph.setdefault(second, set()).add(first)
        return True

    def _common(self, vertices: list[int]) -> int:
        common = (1 << len(self.adjacent)) - 1
        for vertex in vertices:
            common &= self.adjacent[vertex]
        self.work += 20 * len(vertices)
        return common

    def _best_connected(self, vertices: int) -> int:
        return max(self._members(vertices), key=self.degrees.__getitem__)

    def _members(self, vertices: int) -> list[int]:
        members: list[int] = []
        while vertices:
            members.append(vertices.bit_length() - 1)
            vertices ^= 1 << members[-1]
        self.work += 50 * len(members)
        return members
