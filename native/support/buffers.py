"""Growable arrays of machine numbers."""

from typing import Final, final

from librt.vecs import append, extend, vec
from mypy_extensions import i64

ABSENT: Final = -1
FEW: Final = 8
"""So many items are appended sooner than a second array is made."""


def filled(size: i64, value: i64) -> vec[i64]:
    return vec[i64]([value] * size)


def integers(items: list[int]) -> vec[i64]:
    """For a short list, far quicker than `vec[i64](items)`, which first fails to get a buffer."""
    converted = vec[i64](capacity=len(items))
    for item in items:
        converted = append(converted, item)
    return converted


def floats(size: i64, value: float) -> vec[float]:
    return vec[float]([value] * size)


def falses(size: i64) -> vec[bool]:
    return vec[bool]([False] * size)


def padded(items: vec[i64], size: i64, value: i64) -> vec[i64]:
    """`items`, lengthened to at least `size` with `value`."""
    if size - len(items) > FEW:
        return extend(items, filled(size - len(items), value))
    while len(items) < size:
        items = append(items, value)
    return items


def padded_lists(lists: vec[vec[i64]], size: i64) -> vec[vec[i64]]:
    """`lists`, lengthened to at least `size` with empty lists."""
    while len(lists) < size:
        lists = append(lists, vec[i64]())
    return lists


@final
class Stack:
    """A buffer and a count, so that emptying it frees nothing."""

    def __init__(self) -> None:
        self.items = vec[i64]()
        self.size: i64 = 0

    def push(self, item: i64) -> None:
        size = self.size
        if size == len(self.items):
            self._grow()
        self.items[size] = item
        self.size = size + 1

    def push_pair(self, first: i64, second: i64) -> None:
        size = self.size
        if size + 2 > len(self.items):
            self._grow()
        self.items[size] = first
        self.items[size + 1] = second
        self.size = size + 2

    def pop(self) -> i64:
        self.size -= 1
        return self.items[self.size]

    def clear(self) -> None:
        self.size = 0

    def _grow(self) -> None:
        self.items = padded(self.items, 2 * self.size + 8, 0)


@final
class Members:
    """A set of small numbers, from which one can be drawn."""

    def __init__(self, size: i64) -> None:
        self.items = filled(size, 0)
        self.places = filled(size, ABSENT)
        self.size: i64 = 0

    def set(self, item: i64, is_member: bool) -> None:
        place = self.places[item]
        if is_member and place == ABSENT:
            self.items[self.size] = item
            self.places[item] = self.size
            self.size += 1
        elif not is_member and place != ABSENT:
            self.size -= 1
            last = self.items[self.size]
            self.items[place] = last
            self.places[last] = place
            self.places[item] = ABSENT
