"""The order that any list must keep, and the jobs that the arcs join activities into."""

from heapq import heappop, heappush
from typing import final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.specialists.scheduling.reading.activities import (
    END,
    INACTIVE,
    POINTS,
    START,
    Activity,
    Arc,
    Option,
    Plant,
)
from unanim.native.support.buffers import filled


def usual_option(activity: Activity) -> Option:
    """The shortest under which it is present."""
    best = activity.options[0]
    for option in activity.options:
        if not option.is_absent and (best.is_absent or option.duration < best.duration):
            best = option
    return best


def usual_lag(plant: Plant, arc: Arc) -> i64:
    """From start to start, under the usual options and without pauses."""
    source = usual_option(plant.activities[arc.source])
    target = usual_option(plant.activities[arc.target])
    lag = arc.source_lags[source.place] + arc.target_lags[target.place]
    if arc.source_slot % POINTS == END:
        lag += source.duration
    return lag - target.duration if arc.target_point == END else lag


@final
class Precedence:
    """Pinned activities come first in every list, and belong to no job."""

    def __init__(self, plant: Plant) -> None:
        activities = plant.activities
        size: i64 = len(activities)
        self.plant = plant
        self.successors = vec[vec[i64]]([vec[i64]() for _activity in activities])
        self.predecessors = vec[vec[i64]]([vec[i64]() for _activity in activities])
        pinned = [each for each in activities if each.is_pinned]
        pinned.sort(key=lambda each: int(each.options[0].earliest[START]))
        self.pinned = [int(each.number) for each in pinned]
        self.heads = vec[i64]([usual_option(each).earliest[START] for each in activities])
        """The earliest starts, with no regard to resources."""
        self._link(vec[i64]())
        self.base = self.sorted([0.0] * size)
        ranks = filled(size, 0)
        for position in range(size):
            ranks[self.base[position]] = position
        self._link(ranks)
        for number in self.base:
            for arc in activities[number].outgoing:
                if ranks[number] < ranks[arc.target] and not activities[arc.target].is_pinned:
                    head = self.heads[number] + usual_lag(plant, arc)
                    self.heads[arc.target] = max(self.heads[arc.target], min(head, 1 << 40))
        self.has_cycles = any(len(each.releases) > 0 for each in activities) or any(
            ranks[arc.target] < ranks[arc.source] or INACTIVE >> 1 < usual_lag(plant, arc) < 0
            for each in activities
            for arc in each.outgoing
            if not (each.is_pinned or activities[arc.target].is_pinned)
        )
        """Whether there is blocking or a maximum delay, so that many orders have no schedule."""
        self.job_of = filled(size, NONE)
        self.job_count: i64 = 0
        for number in self.base:
            if self.job_of[number] == NONE and not activities[number].is_pinned:
                self._spread(number)
                self.job_count += 1

    def _link(self, ranks: vec[i64]) -> None:
        """With ranks, only the arcs that agree with them, which form no cycle."""
        activities = self.plant.activities
        for activity in activities:
            self.successors[activity.number] = vec[i64]()
            self.predecessors[activity.number] = vec[i64]()
        for activity in activities:
            for arc in activity.outgoing:
                source, target = arc.source, arc.target
                is_free = not (activity.is_pinned or activities[target].is_pinned)
                is_forward = len(ranks) == 0 or ranks[source] < ranks[target]
                if is_free and is_forward and usual_lag(self.plant, arc) >= 0:
                    self.successors[source] = append(self.successors[source], target)
                    self.predecessors[target] = append(self.predecessors[target], source)

    def _spread(self, first: i64) -> None:
        activities = self.plant.activities
        self.job_of[first] = self.job_count
        waiting = [int(first)]
        while waiting:
            activity = activities[waiting.pop()]
            near = [int(arc.source) for arc in activity.incoming]
            for other in near + [int(arc.target) for arc in activity.outgoing]:
                if self.job_of[other] == NONE and not activities[other].is_pinned:
                    self.job_of[other] = self.job_count
                    waiting.append(other)

    def sorted(self, keys: list[float], heeds_stock: bool = False) -> vec[i64]:
        """A list with the least key next, of those whose predecessors it has.

        If it heeds stock, an activity also waits until those before it leave enough.
        """
        activities = self.plant.activities
        size = len(activities)
        waits = [len(each) for each in self.predecessors]
        rooms = [
            int(resource.capacity) - sum([each[2] for each in resource.fixed])
            for resource in self.plant.resources
        ]
        order = vec[i64]()
        is_listed = [False] * size
        ready: list[tuple[float, int]] = []
        short: list[int] = []
        forced = self.pinned[::-1]
        for number in range(size):
            if waits[number] == 0:
                heappush(ready, (keys[number], number))
        unlisted = 0
        while len(order) < size:
            if forced:
                number = forced.pop()
            elif ready:
                number = heappop(ready)[1]
                if not is_listed[number] and heeds_stock and self._lacks(number, rooms):
                    short.append(number)
                    continue
            elif short:
                number = short.pop(0)
            else:
                number = unlisted
                unlisted += 1
            if is_listed[number]:
                continue
            is_listed[number] = True
            order = append(order, number)
            for successor in self.successors[number]:
                waits[successor] -= 1
                if waits[successor] == 0:
                    heappush(ready, (keys[successor], int(successor)))
            if heeds_stock and self._take(number, rooms):
                while short:
                    heappush(ready, (keys[short[-1]], short.pop()))
        return order

    def _lacks(self, number: int, rooms: list[int]) -> bool:
        uses = usual_option(self.plant.activities[number]).uses
        for use in uses:
            if use.last_point == NONE and use.amount > max(rooms[use.resource], 0):
                return True
        return False

    def _take(self, number: int, rooms: list[int]) -> bool:
        """Whether some stock has more room after it."""
        has_grown = False
        for use in usual_option(self.plant.activities[number]).uses:
            if use.last_point == NONE:
                rooms[use.resource] -= int(use.amount)
                has_grown = has_grown or use.amount < 0
        return has_grown
