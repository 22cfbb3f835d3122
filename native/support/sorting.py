"""Sorts indices by their keys, in place and without allocating."""

from librt.vecs import append, vec
from mypy_extensions import i64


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
