"""The room that is left of each shared resource and stock over time."""

from typing import final

from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.specialists.scheduling.reading.activities import Plant
from unanim.native.support.buffers import Stack, filled
from unanim.native.support.periods import FAR


@final
class Profiles:
    """Each is a linked list of steps. What was taken last is given back first."""

    def __init__(self, plant: Plant) -> None:
        resources = plant.resources
        fixed = sum([len(resource.fixed) for resource in resources])
        size = 2 * (len(plant.uses) + len(resources) + fixed)
        self.times = filled(size, 0)
        self.rooms = filled(size, 0)
        self.earlier = filled(size, NONE)
        self.later = filled(size, NONE)
        self.size: i64 = 2 * len(resources)
        self.fingers = filled(len(resources), 0)
        """The step of each resource that was last looked at."""
        self.log = Stack()
        self.work: i64 = 0
        for number in range(len(resources)):
            first = self.fingers[number] = 2 * number
            self.times[first] = -FAR
            self.times[first + 1] = FAR
            self.rooms[first] = resources[number].capacity
            self.later[first] = first + 1
            self.earlier[first + 1] = first
            if not resources[number].is_machine:
                for begin, end, amount, _ in sorted(resources[number].fixed):
                    self.take(number, begin, end, amount)

    def _step_at(self, resource: i64, time: i64) -> i64:
        times = self.times
        step = self.fingers[resource]
        while times[step] > time and self.earlier[step] != NONE:
            step = self.earlier[step]
            self.work += 1
        while times[self.later[step]] <= time and times[self.later[step]] != FAR:
            step = self.later[step]
            self.work += 1
        self.fingers[resource] = step
        return step

    def first_room(self, resource: i64, begin: i64, end: i64, amount: i64) -> i64:
        """`begin` if the amount fits up to the end; else a later time before which it cannot."""
        times = self.times
        step = self._step_at(resource, begin)
        found = begin
        while times[step] < end or (
            times[step] == found and found != FAR and self.rooms[step] < amount
        ):
            if self.rooms[step] < amount:
                found = times[self.later[step]]
            step = self.later[step]
            self.work += 1
        return found

    def take(self, resource: i64, begin: i64, end: i64, amount: i64) -> None:
        self.log.push(self.size)
        first = self._split(resource, begin)
        last = 2 * resource + 1 if end >= FAR else self._split(resource, end)
        self.log.push_pair(first, last)
        self._add(first, last, -amount)

    def give_back(self, resource: i64, amount: i64) -> None:
        last = self.log.pop()
        first = self.log.pop()
        size = self.log.pop()
        self._add(first, last, amount)
        self.fingers[resource] = first
        while self.size > size:
            self.size -= 1
            step = self.size
            self.later[self.earlier[step]] = self.later[step]
            self.earlier[self.later[step]] = self.earlier[step]
            self.fingers[resource] = self.earlier[step]

    def shortage(self, resource: i64) -> i64:
        """The most by which it is overdrawn."""
        step = 2 * resource
        worst: i64 = 0
        while step != NONE:
            worst = max(worst, -self.rooms[step])
            step = self.later[step]
            self.work += 1
        return worst

    def _split(self, resource: i64, time: i64) -> i64:
        step = self._step_at(resource, time)
        if self.times[step] >= time:
            return step
        new = self.size
        self.size += 1
        self.times[new] = time
        self.rooms[new] = self.rooms[step]
        self.earlier[new] = step
        self.later[new] = self.later[step]
        self.earlier[self.later[step]] = new
        self.later[step] = new
        return new

    def _add(self, step: i64, last: i64, amount: i64) -> None:
        while step != last:
            self.rooms[step] += amount
            step = self.later[step]
            self.work += 1
