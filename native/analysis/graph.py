"""Undirected graphs, and a greedy cover of their edges with cliques."""

from typing import final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.support.buffers import Stack, filled, padded_lists


@final
class Graph:
    def __init__(self, size: i64, ends: vec[i64]) -> None:
        """`ends` holds the two vertices of each edge; loops and repeated edges are dropped."""
        listed = padded_lists(vec[vec[i64]](), size)
        for place in range(len(ends)):
            listed[ends[place]] = append(listed[ends[place]], ends[place ^ 1])
        last_seen = filled(size, NONE)
        for vertex in range(size):
            last_seen[vertex] = vertex
            distinct = vec[i64](capacity=len(listed[vertex]))
            for neighbour in listed[vertex]:
                if last_seen[neighbour] != vertex:
                    last_seen[neighbour] = vertex
                    distinct = append(distinct, neighbour)
            listed[vertex] = distinct
        self.size = size
        self.neighbours = listed


@final
class CliqueCover:
    """Grows a maximal clique from each edge that no clique holds yet, until the work runs out."""

    def __init__(self, graph: Graph, work: i64) -> None:
        self.graph = graph
        self.work_left = work
        self.cliques: list[list[int]] = []
        self.cliques_at = padded_lists(vec[vec[i64]](), graph.size)
        self.marks = filled(graph.size, 0)
        self.mark: i64 = 0

    def cover_edges_at(self, vertex: i64, least_size: i64) -> None:
        """Keep the cliques through `vertex` that have at least `least_size` members."""
        neighbours = self.graph.neighbours[vertex]
        if len(neighbours) + 1 < least_size or self.work_left <= 0:
            return
        covered: set[int] = set()
        for number in self.cliques_at[vertex]:
            covered.update(self.cliques[number])
        for neighbour in neighbours:
            if neighbour < vertex or neighbour in covered or self.work_left <= 0:
                continue
            clique = self._grow(vertex, neighbour, least_size)
            if len(clique) >= least_size:
                covered.update(clique)
                for member in clique:
                    self.cliques_at[member] = append(self.cliques_at[member], len(self.cliques))
                self.cliques.append(clique)

    def _grow(self, first: i64, second: i64, least_size: i64) -> list[int]:
        clique: list[int] = [first]
        candidates = Stack()
        for neighbour in self.graph.neighbours[first]:
            candidates.push(neighbour)
        member = second
        while True:
            clique.append(member)
            self._keep_neighbours(candidates, member)
            if candidates.size == 0 or len(clique) + candidates.size < least_size:
                return clique
            member = candidates.items[0]
            if len(clique) + candidates.size > least_size:
                member = self._best_connected(candidates)

    def _keep_neighbours(self, candidates: Stack, vertex: i64) -> None:
        self.mark += 1
        for neighbour in self.graph.neighbours[vertex]:
            self.marks[neighbour] = self.mark
        self.work_left -= len(self.graph.neighbours[vertex]) + candidates.size
        kept: i64 = 0
        for place in range(candidates.size):
            if self.marks[candidates.items[place]] == self.mark:
                candidates.items[kept] = candidates.items[place]
                kept += 1
        candidates.size = kept

    def _best_connected(self, candidates: Stack) -> i64:
        self.mark += 1
        for place in range(candidates.size):
            self.marks[candidates.items[place]] = self.mark
        best: i64 = NONE
        most: i64 = -1
        for place in range(candidates.size):
            neighbours = self.graph.neighbours[candidates.items[place]]
            self.work_left -= len(neighbours)
            links: i64 = 0
            for neighbour in neighbours:
                if self.marks[neighbour] == self.mark:
                    links += 1
            if links > most:
                best = candidates.items[place]
                most = links
                if links == candidates.size - 1:
                    break
        return best
