"""The distances at which jobs of fixed shapes would clash."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.specialists.scheduling.annealing.orders.graph import OrderGraph
from unanim.native.support.periods import FAR

ENDLESS: Final = 1 << 50


@final
class BarredDistances:
    """For two jobs, the differences of their starts at which they clash, as sorted intervals.

    A job is a route with the offsets that it has in the graph. The last job is all that is fixed.
    """

    def __init__(self, graph: OrderGraph, jobs: vec[i64], offsets: vec[i64], size: i64) -> None:
        self.jobs = jobs
        self.offsets = offsets
        self.size = size
        self.found: list[list[tuple[int, int]]] = [[] for _pair in range(size * size)]
        for machine in range(len(graph.orders)):
            self._read_machine(graph, machine)
        for node in range(graph.origin):
            self._add(graph.origin, node, -ENDLESS, max(graph.heads.floors[node], -ENDLESS >> 4))
            for link in graph.links[node]:
                if link.source == node and link.target < graph.origin:
                    self._add(node, link.target, -ENDLESS, graph.lag_of(link))
        self.firsts = vec[i64]()
        self.bounds = vec[i64]()
        for intervals in self.found:
            self._store(sorted(intervals))
        self.found = []

    def _read_machine(self, graph: OrderGraph, machine: i64) -> None:
        offsets = self.offsets
        for place in range(1, graph.lengths[machine] - 1):
            one = graph.at(machine, place)
            held = offsets[one.releaser] - offsets[one.node]
            for begin, end, _, _ in graph.resources[machine].fixed:
                self._add(graph.origin, one.node, begin - held - one.end + 1, end - one.begin)
            for earlier in range(1, place):
                other = graph.at(machine, earlier)
                free = offsets[other.releaser] - offsets[other.node] + graph.lag(other, one)
                self._add(other.node, one.node, 1 - held - graph.lag(one, other), free)

    def _add(self, first: i64, second: i64, low: i64, high: i64) -> None:
        """The second node does not start from `low` up to `high` after the first."""
        one, other = self.jobs[first], self.jobs[second]
        shift = self.offsets[first] - self.offsets[second]
        if one != other and low < high:
            self.found[one * self.size + other].append((low + shift, high + shift))
            self.found[other * self.size + one].append((1 - high - shift, 1 - low - shift))

    def _store(self, intervals: list[tuple[int, int]]) -> None:
        bounds = self.bounds
        first = len(bounds)
        self.firsts = append(self.firsts, first)
        for low, high in intervals:
            if len(bounds) > first and low <= bounds[-1]:
                bounds[-1] = max(bounds[-1], high)
            else:
                bounds = append(append(bounds, low), high)
        self.bounds = append(append(bounds, FAR), FAR)
