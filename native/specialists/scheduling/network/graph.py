"""Acyclic precedence graphs, seen forward or backward in time."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.support.buffers import filled
from unanim.native.support.sorting import sort_by_key

NEVER: Final = -(1 << 60)
"""The time of a node that no path reaches. Adding lags leaves it below `NEVER // 2`."""


@final
class Arc:
    """The target starts at least `lag` after the source ends."""

    def __init__(self, source: i64, lag: i64, target: i64) -> None:
        self.source = source
        self.lag = lag
        self.target = target


@final
class Direction:
    """The arcs into each node. Backward, a node starts at minus its end, and lags stay the same."""

    def __init__(
        self, durations: vec[i64], releases: vec[i64], arcs: list[Arc], order: vec[i64]
    ) -> None:
        size = len(durations)
        self.durations = durations
        self.releases = releases
        self.order = order
        """A topological order."""
        firsts = filled(size + 1, 0)
        for arc in arcs:
            firsts[arc.target] += 1
        for node in range(size):
            firsts[node + 1] += firsts[node]
        self.firsts = firsts
        self.sources = filled(len(arcs), 0)
        self.lags = filled(len(arcs), 0)
        for arc in arcs:
            firsts[arc.target] -= 1
            self.sources[firsts[arc.target]] = arc.source
            self.lags[firsts[arc.target]] = arc.lag

    def push(self, starts: vec[i64]) -> None:
        """Delay the starts as far as the arcs demand."""
        for node in self.order:
            for arc in range(self.firsts[node], self.firsts[node + 1]):
                source = self.sources[arc]
                end = starts[source] + self.durations[source]
                starts[node] = max(starts[node], end + self.lags[arc])

    def sort(self, nodes: vec[i64], keys: vec[i64]) -> i64:
        """Sort topologically, and otherwise by the keys, which it may raise. Return the work."""
        firsts = self.firsts
        sources = self.sources
        for node in self.order:
            key = keys[node]
            for arc in range(firsts[node], firsts[node + 1]):
                key = max(key, keys[sources[arc]] + 1)
            keys[node] = key
        return len(nodes) + len(sources) + sort_by_key(nodes, len(nodes), keys)


def reverse(items: vec[i64]) -> None:
    for place in range(len(items) >> 1):
        opposite = len(items) - 1 - place
        item = items[place]
        items[place] = items[opposite]
        items[opposite] = item


def topological_order(size: i64, arcs: list[Arc]) -> vec[i64]:
    """The nodes that no cycle leads to, by Kahn's algorithm."""
    waiting = filled(size, 0)
    heads = filled(size, -1)
    links = filled(len(arcs), -1)
    for number in range(len(arcs)):
        arc = arcs[number]
        waiting[arc.target] += 1
        links[number] = heads[arc.source]
        heads[arc.source] = number
    order = vec[i64](capacity=size)
    for node in range(size):
        if waiting[node] == 0:
            order = append(order, node)
    done: i64 = 0
    while done < len(order):
        link = heads[order[done]]
        done += 1
        while link >= 0:
            target = arcs[link].target
            link = links[link]
            waiting[target] -= 1
            if waiting[target] == 0:
                order = append(order, target)
    return order


def without_cycles(durations: vec[i64], arcs: list[Arc]) -> list[Arc]:
    """Drop the maximum delays that may close cycles, and if that is not enough, other arcs."""
    size = len(durations)
    ordered = set(topological_order(size, arcs))
    if len(ordered) == size:
        return arcs
    draining = set(topological_order(size, mirrored(arcs)))
    arcs = [
        arc
        for arc in arcs
        if arc.source in ordered or arc.target in draining or durations[arc.source] + arc.lag >= 0
    ]
    ordered = set(topological_order(size, arcs))
    return [arc for arc in arcs if arc.source in ordered or arc.source < arc.target]


def mirrored(arcs: list[Arc]) -> list[Arc]:
    return [Arc(arc.target, arc.lag, arc.source) for arc in arcs]
