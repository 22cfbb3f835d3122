"""Time-table edge finding for cumulative resources."""

from typing import Final, final

from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.loading.builder import Builder
from unanim.native.propagators.filters import Filter
from unanim.native.propagators.scheduling.energy import MAX_HEIGHT, MAX_TASKS
from unanim.native.specialists.scheduling.resources import Resource
from unanim.native.support.buffers import filled, integers
from unanim.native.support.sorting import indices, sort_by_key

FAILURE_GAIN: Final = 4


@final
class TimeTableEdges(Filter):
    """Moves a task out of a window that compulsory parts and the tasks within it leave too full.

    The windows run from an earliest start to a latest end (Vilím 2011; Schutt, Feydy and Stuckey
    2013). Takes O(n**2). Backward in time, a task starts at minus its end.
    """

    def __init__(self, builder: Builder, resource: Resource) -> None:
        size = len(resource.starts)
        super().__init__(builder.domains, 8 * size * size)
        self.starts = builder.variables(resource.starts)
        self.durations = integers(resource.durations)
        self.demands = integers(resource.demands)
        self.capacity: i64 = resource.capacity
        self.side: i64 = 0
        """1 while it looks backward."""
        self.earliest = filled(size, 0)
        self.latest = filled(size, 0)
        self.after_earliest = filled(size, 0)
        """The energy of the compulsory parts after each earliest start."""
        self.orders = [indices(size), indices(size)]

    def propagate(self) -> bool:
        return self._sweep(0) and self._sweep(1)

    def _sweep(self, side: i64) -> bool:
        domains = self.domains
        size = len(self.starts)
        self.side = side
        for task in range(size):
            shift = side * self.durations[task]
            self.earliest[task] = domains.lower(self.starts[task] ^ side) - shift
            self.latest[task] = domains.upper(self.starts[task] ^ side) - shift
        domains.work += 4 * size * size + sort_by_key(self.orders[side], size, self.earliest)
        for task in range(size):
            self.after_earliest[task] = self._compulsory_after(self.earliest[task])
        for task in range(size):
            is_free = self.earliest[task] < self.latest[task]
            if is_free and not self._close_at(self.latest[task] + self.durations[task]):
                return False
        return True

    def _compulsory_after(self, time: i64) -> i64:
        energy: i64 = 0
        for task in range(len(self.starts)):
            length = self.earliest[task] + self.durations[task] - max(self.latest[task], time)
            energy += self.demands[task] * max(length, 0)
        return energy

    def _close_at(self, closing: i64) -> bool:
        order = self.orders[self.side]
        energy = -self._compulsory_after(closing)
        neediest: i64 = NONE
        most: i64 = 0
        for rank in range(len(order) - 1, -1, -1):
            task = order[rank]
            opening = self.earliest[task]
            if opening >= closing:
                continue
            # What it adds to its compulsory part in the window, if it starts as early as it can.
            end = min(opening + self.durations[task], self.latest[task], closing)
            extra = self.demands[task] * (end - opening)
            if self.latest[task] + self.durations[task] <= closing:
                energy += extra
            elif extra > most:
                neediest = task
                most = extra
            room = self.capacity * (closing - opening) - energy - self.after_earliest[task]
            if room < 0:
                self.gain = FAILURE_GAIN
                self._explain(opening, closing, NONE)
                return self.domains.fail(self.domains.end_reason())
            if room < most and not self._delay(neediest, opening, closing, room):
                return False
        return True

    def _delay(self, task: i64, opening: i64, closing: i64, room: i64) -> bool:
        domains = self.domains
        duration = self.durations[task]
        compulsory = max(min(self.earliest[task] + duration, closing) - self.latest[task], 0)
        inside = compulsory + room // self.demands[task]
        start = self.starts[task] ^ self.side
        shift = self.side * duration
        if closing - inside + shift <= domains.lower(start):
            return True
        self.gain = max(self.gain, 1)
        self._explain(opening, closing, task)
        domains.because_lower(start, opening + inside + 1 - duration + shift)
        return domains.set_lower(start, closing - inside + shift, domains.end_reason())

    def _explain(self, opening: i64, closing: i64, excluded: i64) -> None:
        """Begin a reason with why the other tasks spend so long in the window."""
        domains = self.domains
        domains.begin_reason()
        domains.work += 4 * len(self.starts)
        for task in range(len(self.starts)):
            duration = self.durations[task]
            inside = min(duration, closing - opening)
            inside = min(
                inside, self.earliest[task] + duration - opening, closing - self.latest[task]
            )
            if inside > 0 and task != excluded:
                start = self.starts[task] ^ self.side
                shift = self.side * duration
                domains.because_lower(start, opening + inside - duration + shift)
                domains.because_upper(start, closing - inside + shift)


def add_time_table_edges(builder: Builder, resource: Resource) -> None:
    is_modest = max(sum(resource.demands), resource.capacity) <= MAX_HEIGHT
    if is_modest and 2 < len(resource.starts) <= MAX_TASKS:
        builder.add_filter(TimeTableEdges(builder, resource), False)
