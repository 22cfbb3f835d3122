"""A lower bound on the total set-up time of one machine."""

from typing import Final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.support.bits import bit
from unanim.native.support.buffers import filled
from unanim.native.support.distances import take_shortcuts
from unanim.native.support.sorting import indices

MAX_EXACT_FAMILIES: Final = 13
FAR: Final = 1 << 55


def least_changeover(setups: vec[i64], width: i64, tasks: vec[i64]) -> i64:
    """For these rows of a square table, in any order.

    Tasks with no set-ups between them form a family, and each family must be visited.
    """
    families = _families(setups, width, tasks)
    count: i64 = 0
    for family in families:
        count = max(count, family + 1)
    distances = filled(count * count, FAR)
    for first in range(len(tasks)):
        for second in range(len(tasks)):
            place = families[first] * count + families[second]
            distances[place] = min(distances[place], setups[tasks[first] * width + tasks[second]])
    if count < 2:
        return 0
    if count > MAX_EXACT_FAMILIES:
        return max(_entries(distances, count, count, 1), _entries(distances, count, 1, count))
    if count < len(tasks):
        # A family may be visited again on the way between two others.
        take_shortcuts(distances, count, indices(count))
    return _shortest_path(distances, count)


def _families(setups: vec[i64], width: i64, tasks: vec[i64]) -> vec[i64]:
    families = filled(len(tasks), NONE)
    founders = vec[i64]()
    for place in range(len(tasks)):
        task = tasks[place]
        for family in range(len(founders)):
            founder = founders[family]
            if setups[task * width + founder] == 0 and setups[founder * width + task] == 0:
                families[place] = family
                break
        if families[place] == NONE:
            families[place] = len(founders)
            founders = append(founders, task)
    return families


def _entries(distances: vec[i64], count: i64, source_step: i64, target_step: i64) -> i64:
    """All families but one are entered; or with the steps swapped, left."""
    total: i64 = 0
    dearest: i64 = 0
    for target in range(count):
        cheapest: i64 = FAR
        for source in range(count):
            if source != target:
                cheapest = min(cheapest, distances[source * source_step + target * target_step])
        total += cheapest
        dearest = max(dearest, cheapest)
    return total - dearest


def _shortest_path(distances: vec[i64], count: i64) -> i64:
    """Through all families, by the dynamic program of Held and Karp (1962)."""
    lengths = filled(bit(count) * count, FAR)
    for last in range(count):
        lengths[bit(last) * count + last] = 0
    for visited in range(i64(1), bit(count)):
        for last in range(count):
            length = lengths[visited * count + last]
            if length == FAR:
                continue
            for target in range(count):
                if visited & bit(target) == 0:
                    place = (visited | bit(target)) * count + target
                    lengths[place] = min(lengths[place], length + distances[last * count + target])
    shortest: i64 = FAR
    for last in range(count):
        shortest = min(shortest, lengths[(bit(count) - 1) * count + last])
    return shortest
