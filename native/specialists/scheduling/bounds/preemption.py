"""Lower bounds from one resource at a time."""

from heapq import heappop, heappush

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.specialists.scheduling.network.graph import NEVER
from unanim.native.specialists.scheduling.network.temporal import TemporalNetwork
from unanim.native.support.buffers import filled
from unanim.native.support.sorting import indices, sort_by_key


def least_finish(network: TemporalNetwork, tails: vec[i64]) -> int:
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
    count: i64 = len(tasks)
    by_release = _in_order(vec[i64]([task[0] for task in tasks]))
    by_tail = _in_order(vec[i64]([-task[2] for task in tasks]))
    ranks = filled(count, 0)
    for rank in range(count):
        ranks[by_tail[rank]] = rank
    energies = [task[1] for task in tasks]
    released: list[int] = []
    bound: int = NEVER
    time = 0
    for place in range(count):
        arrival = by_release[place]
        if not released:
            time = tasks[arrival][0] * capacity
        heappush(released, ranks[arrival])
        is_last = place + 1 == count
        until = time if is_last else tasks[by_release[place + 1]][0] * capacity
        while released:
            running = by_tail[released[0]]
            if not is_last and until < time + energies[running]:
                energies[running] -= until - time
                time = until
                break
            heappop(released)
            time += energies[running]
            bound = max(bound, (time + capacity - 1) // capacity + tasks[running][2])
    return bound


def _in_order(keys: vec[i64]) -> vec[i64]:
    order = indices(len(keys))
    sort_by_key(order, len(keys), keys)
    return order
