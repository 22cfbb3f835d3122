"""Small containers that the evaluator and its functions share."""

from typing import final

from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.support.buffers import filled, integers, padded


@final
class Lists:
    """Numbered lists of numbered items. An item is in at most one, and moves in constant time."""

    def __init__(self, lists: i64, items: i64) -> None:
        self.first = filled(lists, NONE)
        self.following = filled(items, NONE)
        self.preceding = filled(items, NONE)
        self.homes = filled(items, NONE)

    def move(self, item: i64, home: i64) -> None:
        """Put the item at the front of a list, or with NONE in no list."""
        old = self.homes[item]
        if old == home:
            return
        if old != NONE:
            before = self.preceding[item]
            after = self.following[item]
            if before == NONE:
                self.first[old] = after
            else:
                self.following[before] = after
            if after != NONE:
                self.preceding[after] = before
        self.homes[item] = home
        if home != NONE:
            after = self.first[home]
            self.first[home] = item
            self.preceding[item] = NONE
            self.following[item] = after
            if after != NONE:
                self.preceding[after] = item


@final
class LevelQueue:
    """A bucket queue of numbered items, which gives one of the lowest level first."""

    def __init__(self, items: i64) -> None:
        self.first = filled(1, NONE)
        self.following = filled(items, NONE)
        self.size: i64 = 0
        self.lowest: i64 = 0

    def reserve(self, level: i64) -> None:
        if level >= len(self.first):
            self.first = padded(self.first, 2 * level, NONE)

    def push(self, item: i64, level: i64) -> None:
        self.following[item] = self.first[level]
        self.first[level] = item
        if self.size == 0 or level < self.lowest:
            self.lowest = level
        self.size += 1

    def pop(self) -> i64:
        while self.first[self.lowest] == NONE:
            self.lowest += 1
        item = self.first[self.lowest]
        self.first[self.lowest] = self.following[item]
        self.size -= 1
        return item


@final
class Ranks:
    """Finds values in a sorted list, which is not empty."""

    def __init__(self, values: list[int]) -> None:
        self.values = integers(values)
        self.is_range = values[-1] - values[0] + 1 == len(values)

    def nearest(self, value: i64) -> i64:
        """The rank of the value, or else of the next above it, or else the last."""
        values = self.values
        low: i64 = 0
        high = len(values) - 1
        if self.is_range:
            return max(low, min(value - values[0], high))
        while low < high:
            middle = (low + high) >> 1
            if values[middle] < value:
                low = middle + 1
            else:
                high = middle
        return low

    def of(self, value: i64) -> i64:
        rank = self.nearest(value)
        return rank if self.values[rank] == value else i64(NONE)
