"""Lower bounds from one resource at a time."""

from heapq import heappop, heappush

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.structure.scheduling.graph import NEVER
from unanim.native.structure.scheduling.network import Network


def least_finish(network: Network, tails: vec[i64]) -> int:
    """A lower bound on the greatest sum of a node's end and its tail."""
    bound: int = NEVER
    for resource in range(len(network.uses)):
        tasks: list[tuple[int, int, int]] = []
        for use in network.uses[resource]:
            if tails[use.node] > NEVER // 2:
                tail = tails[use.node] + network.durations[use.node] - use.offset - use.duration
                release = network.releases[use.node] + use.offset
                tasks.append((release, int(use.duration) * int(use.demand), tail))
        capacity = network.capacities[resource]
        if capacity > 0:
            bound = max(bound, preemptive_bound(tasks, capacity))
    return bound


def preemptive_bound(tasks: list[tuple[int, int, int]], capacity: int) -> int:
    """Jackson's preemptive schedule, which always runs the released task with the longest tail.

    A task may use the whole capacity, so time is counted in parts of `1 / capacity`. That gives the
    one-machine bound (Carlier 1982), and for a cumulative resource the best energy bound.
    Each task is a release, an energy and a tail.
    """
    waiting = [(release * capacity, -tail, energy) for release, energy, tail in tasks]
    waiting.sort(reverse=True)
    released: list[tuple[int, int]] = []
    bound: int = NEVER
    time = 0
    while waiting or released:
        if not released:
            time = waiting[-1][0]
        while waiting and waiting[-1][0] <= time:
            _, priority, energy = waiting.pop()
            heappush(released, (priority, energy))
        priority, energy = heappop(released)
        if waiting and waiting[-1][0] < time + energy:
            heappush(released, (priority, time + energy - waiting[-1][0]))
            time = waiting[-1][0]
        else:
            time += energy
            bound = max(bound, -(-time // capacity) - priority)
    return bound
