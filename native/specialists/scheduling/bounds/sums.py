"""A lower bound on a weighted sum of tardiness or of ends, from one pool of resources at a time."""

from heapq import heappop, heappush
from typing import Final

from unanim.native.kernel.literals import NONE
from unanim.native.specialists.scheduling.network.graph import NEVER
from unanim.native.specialists.scheduling.network.resources import Resource
from unanim.native.specialists.scheduling.network.temporal import TemporalNetwork
from unanim.native.specialists.scheduling.reading.shop import Shop

MAX_POOLS: Final = 64
MAX_LAYERS: Final = 8

Pool = tuple[int, list[tuple[int, int, int]]]
"""A capacity, and for each task that cannot avoid it a start, an energy and a duration."""


def pools_of(resources: list[Resource], shop: Shop | None) -> list[Pool]:
    """Each resource, and in a flexible shop the sets of machines that tasks choose among."""
    pools: list[Pool] = []
    for resource in resources:
        tasks = zip(resource.starts, resource.durations, resource.demands, strict=True)
        pools.append((resource.capacity, [(at, time * need, time) for at, time, need in tasks]))
    if shop is None:
        return pools
    known = frozenset(shop.machines) - shop.tasks.requests.doubtful
    choices = {known: None}
    for activity in shop.activities:
        choices[frozenset([option.machine for option in activity.options]) & known] = None
    for machines in list(choices)[:MAX_POOLS]:
        users: list[tuple[int, int, int]] = []
        for activity in shop.activities:
            options = activity.options
            shop.tasks.settings.pace(len(options))
            if all(option.machine in machines for option in options):
                held = [
                    it for each in options for it in each.holdings if it.resource == each.machine
                ]
                times = [holding.duration for holding in held]
                if all(holding.start == held[0].start for holding in held):
                    users.append((held[0].start, min(times), max(times)))
        pools.append((len(machines), users))
    return pools


def least_rise(network: TemporalNetwork, pools: list[Pool]) -> int:
    """How far the weighted sum of the nodes' starts is, at least, above that of their releases."""
    sinks, leads = _pressed_sinks(network)
    weights = sorted({weight for weight in network.weights.values() if weight > 0})
    layers = weights[:: -(-len(weights) // MAX_LAYERS) or 1]
    best = 0
    for capacity, tasks in pools:
        jobs: dict[int, tuple[int, int, int]] = {}
        for start, energy, duration in tasks if capacity > 0 else []:
            node = network.nodes[start]
            if sinks[node] != NONE:
                head = int(network.releases[node]) + network.offsets[start]
                tail = leads[node] - network.offsets[start] - duration
                known = jobs.get(sinks[node], (head, 0, tail))
                jobs[sinks[node]] = (min(known[0], head), known[1] + energy, min(known[2], tail))
        total = below = 0
        for layer in layers:
            heavy = [job for sink, job in jobs.items() if network.weights[sink] >= layer]
            total += (layer - below) * _least_tardiness(heavy, capacity)
            below = layer
        best = max(best, total)
    return best


def _pressed_sinks(network: TemporalNetwork) -> tuple[list[int], list[int]]:
    """For each node, the costly one that it delays first, which rises by its start plus a lead."""
    backward = network.backward
    sinks = [NONE] * network.size
    leads = [NEVER] * network.size
    for node in backward.order:
        if network.weights.get(node, 0) > 0:
            sinks[node] = node
            leads[node] = -int(network.releases[node])
        for arc in range(backward.firsts[node], backward.firsts[node + 1]):
            later = backward.sources[arc]
            lead = leads[later] + int(backward.lags[arc] + network.durations[node])
            if sinks[later] != NONE and lead > leads[node]:
                sinks[node] = sinks[later]
                leads[node] = lead
    return sinks, leads


def _least_tardiness(jobs: list[tuple[int, int, int]], capacity: int) -> int:
    """Each job is a release, an energy, and minus its due date.

    Running the one with the least energy left makes the k-th end as early as it can be, for each k,
    and those ends are best matched with the due dates in order (Chu 1992).
    """
    arrivals = sorted(jobs, reverse=True)
    tails = sorted([job[2] for job in jobs])
    waiting: list[int] = []
    time = total = 0
    while arrivals or waiting:
        if not waiting:
            time = arrivals[-1][0] * capacity
        while arrivals and arrivals[-1][0] * capacity <= time:
            heappush(waiting, arrivals.pop()[1])
        end = time + heappop(waiting)
        time = min(end, arrivals[-1][0] * capacity) if arrivals else end
        if time < end:
            heappush(waiting, end - time)
        else:
            total += max(-(-end // capacity) + tails.pop(), 0)
    return total
