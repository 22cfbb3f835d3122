"""Measures how far tasks overload a resource, and how far boxes overlap."""

from typing import final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.local.evaluation.functions import Function
from unanim.native.support.buffers import Members, Stack, filled, integers, padded
from unanim.native.support.randomness import Random
from unanim.native.support.sorting import indices, sort_by_key


class Spans(Function):
    """Keeps a copy of its items in the order of their beginnings, so that a changed item is
    compared only with those near it.

    Its inputs are some lists of one variable for each item; the first two are starts and lengths.
    """

    def __init__(self, inputs: list[int], count: i64) -> None:
        super().__init__(inputs)
        self.watched = self.inputs
        self.count = count
        self.begins = filled(count, 0)
        self.ends = filled(count, 0)
        self.heights = filled(count, 0)
        """An item without height occupies nothing."""
        self.longest: i64 = 0
        self.order = indices(count)
        self.ranks = indices(count)
        self.stale = Members(count)
        self.near = Stack()
        self.amount: i64 = 0

    def note(self, place: i64, values: vec[i64]) -> None:
        self.stale.set(place % self.count, True)

    def value(self, values: vec[i64]) -> i64:
        self.work = 4
        stale = self.stale
        if stale.size > 8 + (self.count >> 1):
            self.start_afresh(values)
        while stale.size > 0:
            item = stale.items[stale.size - 1]
            stale.set(item, False)
            self.amount -= self.share_of(item)
            self._move(item, values)
            self.read(item, values)
            self.amount += self.share_of(item)
        return self.amount

    def start_afresh(self, values: vec[i64]) -> None:
        self.amount = 0
        for item in range(self.count):
            self.begins[item] = self.ends[item] = values[self.inputs[item]]
            self.heights[item] = 0
            self.stale.set(item, True)
        self.work += sort_by_key(self.order, self.count, self.begins)
        for rank in range(self.count):
            self.ranks[self.order[rank]] = rank

    def read(self, item: i64, values: vec[i64]) -> None:
        """Copy what an item has beside its span."""
        raise NotImplementedError

    def share_of(self, item: i64) -> i64:
        """How much the amount would fall without the item. It leaves its rivals in `near`."""
        raise NotImplementedError

    def _move(self, item: i64, values: vec[i64]) -> None:
        order = self.order
        begin = self.begins[item] = values[self.inputs[item]]
        length = values[self.inputs[self.count + item]]
        self.ends[item] = begin + length
        self.longest = max(self.longest, length)
        rank = self.ranks[item]
        while rank > 0 and self.begins[order[rank - 1]] > begin:
            order[rank] = order[rank - 1]
            self.ranks[order[rank]] = rank
            rank -= 1
        while rank + 1 < self.count and self.begins[order[rank + 1]] < begin:
            order[rank] = order[rank + 1]
            self.ranks[order[rank]] = rank
            rank += 1
        self.work += 10 + abs(rank - self.ranks[item])
        order[rank] = item
        self.ranks[item] = rank

    def gather(self, item: i64) -> None:
        """List in `near` the other items whose spans meet this one's."""
        self.near.clear()
        begin = self.begins[item]
        end = self.ends[item]
        if self.heights[item] == 0 or begin == end:
            return
        rank = self.ranks[item]
        while rank > 0 and self.begins[self.order[rank - 1]] + self.longest > begin:
            rank -= 1
        while rank < self.count and self.begins[self.order[rank]] < end:
            other = self.order[rank]
            is_met = self.ends[other] > max(begin, self.begins[other]) and self.heights[other] > 0
            if is_met and other != item:
                self.near.push(other)
            rank += 1
            self.work += 2

    def culprit(self, values: vec[i64], need: i64, random: Random) -> i64:
        self.value(values)
        item = random.below(self.count)
        for _step in range(self.count):
            item = item + 1 if item + 1 < self.count else 0
            if self.share_of(item) > 0:
                break
        if self.near.size == 0 or random.below(4) == 0:
            return self.inputs[item + self.count * random.below(len(self.inputs) // self.count)]
        return self.part_from(item, self.near.items[random.below(self.near.size)], random)

    def part_from(self, item: i64, rival: i64, random: Random) -> i64:
        self.wish = _clearance(
            self.ends[rival] - self.begins[item], self.begins[rival] - self.ends[item], random
        )
        return self.inputs[item]


def _clearance(forward: i64, backward: i64, random: Random) -> i64:
    """One of two shifts, mostly the shorter."""
    return forward if (forward <= -backward) == (random.below(4) > 0) else backward


@final
class Overload(Spans):
    """The area of a resource's profile above its capacity.

    Its inputs are starts, durations, presences and, unless all are 1, demands and the capacity.
    """

    def __init__(self, inputs: list[int], present: list[int], capacity: int) -> None:
        super().__init__(inputs, len(present))
        self.present = integers(present)
        self.capacity_variable: i64 = capacity
        self.capacity: i64 = 1
        self.times = vec[i64]()
        self.events = vec[i64]()

    def value(self, values: vec[i64]) -> i64:
        if self.capacity_variable != NONE and values[self.capacity_variable] != self.capacity:
            self.capacity = values[self.capacity_variable]
            self.start_afresh(values)
        return super().value(values)

    def read(self, item: i64, values: vec[i64]) -> None:
        is_present = values[self.inputs[2 * self.count + item]] == i64(self.present[item] >= 0)
        self.heights[item] = i64(is_present)
        if is_present and self.capacity_variable != NONE:
            self.heights[item] = values[self.inputs[3 * self.count + item]]

    def share_of(self, item: i64) -> i64:
        self.gather(item)
        near = self.near
        height = self.heights[item]
        count = 2 * near.size
        times = self.times = padded(self.times, count, 0)
        events = self.events = padded(self.events, count, 0)
        time = self.begins[item]
        end = self.ends[item]
        for place in range(near.size):
            times[2 * place] = max(self.begins[near.items[place]], time)
            times[2 * place + 1] = min(self.ends[near.items[place]], end)
            events[place] = 2 * place
            events[near.size + place] = 2 * place + 1
        self.work += 6 + 2 * sort_by_key(events, count, times)
        excess = height - self.capacity
        area: i64 = 0
        for place in range(count):
            event = events[place]
            area += (times[event] - time) * max(0, min(excess, height))
            time = times[event]
            rival_height = self.heights[near.items[event >> 1]]
            excess += -rival_height if event & 1 else rival_height
        return area + (end - time) * max(0, min(excess, height))


@final
class Overlap(Spans):
    """For each two boxes that overlap, the lesser side of their common part, added up.

    Its inputs are xs, widths, ys and heights.
    """

    def __init__(self, inputs: list[int], count: i64) -> None:
        super().__init__(inputs, count)
        self.bottoms = filled(count, 0)

    def read(self, item: i64, values: vec[i64]) -> None:
        self.bottoms[item] = values[self.inputs[2 * self.count + item]]
        self.heights[item] = values[self.inputs[3 * self.count + item]]

    def share_of(self, item: i64) -> i64:
        self.gather(item)
        near = self.near
        total: i64 = 0
        kept: i64 = 0
        for place in range(near.size):
            other = near.items[place]
            left = max(self.begins[item], self.begins[other])
            bottom = max(self.bottoms[item], self.bottoms[other])
            height = min(self._top(item), self._top(other)) - bottom
            if height > 0:
                total += min(min(self.ends[item], self.ends[other]) - left, height)
                near.items[kept] = other
                kept += 1
        self.work += 3 * near.size
        near.size = kept
        return total

    def _top(self, item: i64) -> i64:
        return self.bottoms[item] + self.heights[item]

    def part_from(self, item: i64, rival: i64, random: Random) -> i64:
        if random.below(2) == 0:
            return super().part_from(item, rival, random)
        self.wish = _clearance(
            self._top(rival) - self.bottoms[item], self.bottoms[rival] - self._top(item), random
        )
        return self.inputs[2 * self.count + item]
