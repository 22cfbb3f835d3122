"""Sorts indices by their keys."""

from typing import final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.support.buffers import filled


def indices(size: i64) -> vec[i64]:
    items = vec[i64](capacity=size)
    for index in range(size):
        items = append(items, index)
    return items


def sort_by_key(items: vec[i64], size: i64, keys: vec[i64]) -> i64:
    """Sort the first `size` items by `keys[item]`, not stably, and return the work done.

    Insertion sort takes linear time on the nearly sorted lists that propagators keep from run to
    run. If it proves slow, Shell sort takes over.
    """
    work = _insert_with_gap(items, size, keys, 1, 16 * size)
    if work <= 16 * size:
        return work
    gap = size
    while gap > 1:
        gap = max(gap * 4 // 11, 1)
        work += _insert_with_gap(items, size, keys, gap, size * size)
    return work


def _insert_with_gap(items: vec[i64], size: i64, keys: vec[i64], gap: i64, budget: i64) -> i64:
    work = size
    for start in range(gap, size):
        item = items[start]
        key = keys[item]
        place = start
        while place >= gap and keys[items[place - gap]] > key:
            items[place] = items[place - gap]
            place -= gap
            work += 1
        items[place] = item
        if work > budget:
            break
    return work


@final
class Buckets:
    """A counting sort in two passes: `count` each key, `allot`, and then `claim` each again.

    After that, the places of a key lie between `starts[key]` and `starts[key + 1]`.
    """

    def __init__(self, keys: i64) -> None:
        self.starts = filled(keys + 2, 0)

    def count(self, key: i64) -> None:
        self.starts[key + 2] += 1

    def allot(self) -> i64:
        """Returns the number of places."""
        starts = self.starts
        for key in range(2, len(starts)):
            starts[key] += starts[key - 1]
        return starts[len(starts) - 1]

    def claim(self, key: i64) -> i64:
        place = self.starts[key + 1]
        self.starts[key + 1] = place + 1
        return place
