"""The bookings of all machines, as linked lists in the order of time."""

from typing import final

from librt.vecs import append
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.specialists.scheduling.reading.activities import Plant, Use
from unanim.native.support.buffers import filled
from unanim.native.support.periods import FAR


@final
class Machines:
    """A booking has the number of its use. Those at constant times, and two ends of each list,
    have the numbers after that.
    """

    def __init__(self, plant: Plant) -> None:
        size: i64 = len(plant.uses)
        self.use_count = size
        self.begins = filled(size, 0)
        self.ends = filled(size, 0)
        self.kinds = filled(size, NONE)
        self.setups = filled(size, 0)
        self.earlier = filled(size, NONE)
        self.later = filled(size, NONE)
        self.is_booked = filled(size, 0)
        self.fronts = filled(len(plant.resources), NONE)
        """On each machine, the last booking of an activity that is not pinned."""
        self.old_fronts = filled(size, NONE)
        self.work: i64 = 0
        for use in plant.uses:
            self.kinds[use.number] = use.kind
        for number in range(len(plant.resources)):
            resource = plant.resources[number]
            if resource.is_machine:
                last = self.fronts[number] = self._append(NONE, -FAR, -FAR, NONE)
                for begin, end, _, kind in sorted(resource.fixed):
                    last = self._append(last, begin, end, kind)
                self._append(last, FAR, FAR, NONE)

    def _append(self, last: i64, begin: i64, end: i64, kind: i64) -> i64:
        booking: i64 = len(self.begins)
        self.begins = append(self.begins, begin)
        self.ends = append(self.ends, end)
        self.kinds = append(self.kinds, kind)
        self.earlier = append(self.earlier, last)
        self.later = append(self.later, NONE)
        if last != NONE:
            self.later[last] = booking
        return booking

    def look_back(self, machine: i64, time: i64, reach: i64) -> i64:
        """A booking that begins by the time, unless that is over `reach` behind the front."""
        booking = self.fronts[machine]
        begins = self.begins
        earlier = self.earlier
        steps: i64 = 0
        while begins[booking] > time and steps < reach and earlier[booking] != NONE:
            booking = earlier[booking]
            steps += 1
        self.work += steps
        return booking

    def gap_from(self, booking: i64, time: i64, length: i64) -> i64:
        """The first booking, from this one on, after which there is so much room past the time."""
        begins = self.begins
        ends = self.ends
        later = self.later
        following = later[booking]
        while max(ends[booking], time) + length > begins[following] and later[following] != NONE:
            booking = following
            following = later[booking]
            self.work += 1
        return booking

    def with_kind(self, booking: i64, step_back: bool) -> i64:
        """The nearest booking from this one that has a kind; or `NONE`."""
        links = self.earlier if step_back else self.later
        while booking != NONE and self.kinds[booking] == NONE:
            booking = links[booking]
        return booking

    def book(self, use: Use, after: i64, begin: i64, end: i64, is_pinned: bool) -> None:
        booking = use.number
        following = self.later[after]
        self.begins[booking] = begin
        self.ends[booking] = end
        self.earlier[booking] = after
        self.later[booking] = following
        self.later[after] = booking
        self.earlier[following] = booking
        self.is_booked[booking] = 1
        front = self.old_fronts[booking] = self.fronts[use.resource]
        if begin > self.begins[front] and not is_pinned:
            self.fronts[use.resource] = booking

    def cancel(self, use: Use) -> None:
        """The last to be booked is the first to go."""
        booking = use.number
        self.later[self.earlier[booking]] = self.later[booking]
        self.earlier[self.later[booking]] = self.earlier[booking]
        self.fronts[use.resource] = self.old_fronts[booking]
        self.is_booked[booking] = 0
