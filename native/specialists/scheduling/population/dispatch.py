"""Chooses modes and an order greedily, as a foreman would."""

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.specialists.scheduling.network.graph import NEVER
from unanim.native.specialists.scheduling.population.modes import Modes
from unanim.native.support.buffers import filled
from unanim.native.support.sorting import indices


def dispatch(modes: Modes, keys: vec[i64], window: i64, thrift: i64) -> i64:
    """Of the `window` nodes with the least keys, always take the one that can start first.

    A mode is charged `thrift` times for what it wastes by its set-up and a longer duration.
    The keys become the order of taking. Returns the work.
    """
    network = modes.network
    direction = network.forward
    size = network.size
    order = indices(size)
    work = direction.sort(order, keys)
    ends = filled(size + 1, NEVER)
    lasts = filled(len(network.capacities), size)
    for taken in range(size):
        best_place = taken
        best_mode: i64 = NONE
        best_end: i64 = 0
        best_score: i64 = 0
        for place in range(taken, min(taken + window, size)):
            node = order[place]
            ready = _ready_time(modes, ends, node)
            work += 6
            if ready == -NEVER:
                continue
            shortest = modes.durations[modes.firsts[node]]
            for mode in range(modes.firsts[node], modes.firsts[node + 1]):
                shortest = min(shortest, modes.durations[mode])
            for mode in range(modes.firsts[node], modes.firsts[node + 1]):
                work += 10
                is_current = mode == modes.current[node]
                # Whether a task is done at all is not for a greedy rule to say.
                is_rival = not (modes.absences[mode] or modes.absences[modes.current[node]])
                if not (is_current or (is_rival and modes.allows(mode))):
                    continue
                last = size if modes.machines[mode] == NONE else lasts[modes.machines[mode]]
                setup = modes.setups[modes.node_rows[last] + modes.columns[mode]]
                start = max(max(ready, modes.releases[mode]), ends[last] + setup)
                excess = modes.durations[mode] - shortest
                score = start + excess + thrift * (setup + excess)
                if best_mode == NONE or score < best_score:
                    best_place = place
                    best_mode = mode
                    best_end = start + modes.durations[mode]
                    best_score = score
        node = order[best_place]
        for place in range(best_place, taken, -1):
            order[place] = order[place - 1]
        modes.choose(best_mode)
        ends[node] = best_end
        keys[node] = taken
        if modes.machines[best_mode] != NONE and not network.pinned[node]:
            lasts[modes.machines[best_mode]] = node
    return work


def _ready_time(modes: Modes, ends: vec[i64], node: i64) -> i64:
    """`-NEVER` while a predecessor has not been taken."""
    direction = modes.network.forward
    ready: i64 = NEVER
    for arc in range(direction.firsts[node], direction.firsts[node + 1]):
        end = ends[direction.sources[arc]]
        if end == NEVER:
            return -NEVER
        ready = max(ready, end + direction.lags[arc])
    return ready
