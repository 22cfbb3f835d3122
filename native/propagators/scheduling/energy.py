"""Overload checking for cumulative resources."""

from typing import Final, final

from mypy_extensions import i64

from unanim.native.loading.builder import Builder
from unanim.native.propagators.filters import Filter
from unanim.native.propagators.scheduling.tasks import Tasks
from unanim.native.support.buffers import filled
from unanim.native.support.sorting import indices, sort_by_key

FAILURE_GAIN: Final = 8
MAX_TASKS: Final = 512
MAX_HEIGHT: Final = 1 << 22
"""With this, and times that fit literals, energies cannot overflow."""


@final
class EnergyCheck(Filter):
    """Fails if tasks, wherever they start, spend more energy in a window than the resource has.

    This is the check of energetic reasoning (Baptiste, Le Pape and Nuijten 1999), on the windows
    that open at an earliest start. Takes about O(n**2).
    """

    def __init__(self, tasks: Tasks, capacity: i64) -> None:
        size = tasks.size
        super().__init__(tasks.domains, 4 * size * size)
        self.tasks = tasks
        self.capacity = capacity
        self.earliest = filled(size, 0)
        self.latest = filled(size, 0)
        self.durations = filled(size, 0)
        self.demands = filled(size, 0)
        self.by_earliest = indices(size)
        # As a window grows, a task's energy in it rises from event `2 * task` to the next one.
        self.events = indices(2 * size)
        self.event_times = filled(2 * size, 0)

    def propagate(self) -> bool:
        domains = self.domains
        tasks = self.tasks
        earliest = self.earliest
        for task in range(tasks.size):
            earliest[task] = domains.lower(tasks.starts[task])
            self.latest[task] = domains.upper(tasks.starts[task])
            self.durations[task] = domains.lower(tasks.durations[task])
            is_present = domains.is_true(tasks.presences[task])
            self.demands[task] = domains.lower(tasks.demands[task]) if is_present else i64(0)
        domains.work += 4 * tasks.size + sort_by_key(self.by_earliest, tasks.size, earliest)
        for rank in range(tasks.size):
            opening = earliest[self.by_earliest[rank]]
            is_new = rank == 0 or opening > earliest[self.by_earliest[rank - 1]]
            if is_new and not self._examine(opening):
                return False
        return True

    def _examine(self, opening: i64) -> bool:
        events = self.events
        times = self.event_times
        demands = self.demands
        for task in range(len(demands)):
            times[2 * task] = max(opening, self.latest[task])
            times[2 * task + 1] = times[2 * task] + self._length_after(task, opening)
        self.domains.work += 3 * len(events) + sort_by_key(events, len(events), times)
        slope = -self.domains.upper(self.capacity)
        excess: i64 = 0
        time = opening
        for event in events:
            excess += slope * (times[event] - time)
            time = times[event]
            if excess > 0:
                return self._fail(opening, time, excess - 1)
            slope += -demands[event >> 1] if event & 1 else demands[event >> 1]
        return True

    def _length_after(self, task: i64, opening: i64) -> i64:
        return max(self.durations[task] - max(opening - self.earliest[task], 0), 0)

    def _fail(self, opening: i64, closing: i64, spare: i64) -> bool:
        """The `spare` energy buys weaker premises, starting with the least demanding task."""
        domains = self.domains
        tasks = self.tasks
        self.gain = FAILURE_GAIN
        domains.begin_reason()
        domains.because_upper(self.capacity, domains.upper(self.capacity))
        for task in range(tasks.size - 1, -1, -1):
            demand = self.demands[task]
            inside = min(self._length_after(task, opening), closing - self.event_times[2 * task])
            if inside <= 0 or demand == 0:
                continue
            start = tasks.starts[task]
            duration = self.durations[task]
            at_root = min(
                domains.root_lowers[start] + duration - opening,
                closing + domains.root_lowers[start ^ 1],
            )
            given_up = min(spare // demand, inside - max(min(at_root, inside), 0))
            spare -= given_up * demand
            inside -= given_up
            if inside > 0:
                domains.because(tasks.presences[task])
                domains.because_lower(tasks.demands[task], demand)
                domains.because_lower(tasks.durations[task], duration)
                domains.because_lower(start, opening + inside - duration)
                domains.because_upper(start, closing - inside)
        return domains.fail(domains.end_reason())


def add_energy_check(builder: Builder, tasks: Tasks, capacity: i64) -> None:
    if tasks.size > MAX_TASKS or tasks.have_fixed_starts() or not tasks.fit_literals():
        return
    heights = [int(builder.domains.upper(demand)) for demand in tasks.demands]
    if max(sum(heights), int(builder.domains.upper(capacity))) <= MAX_HEIGHT:
        builder.add_filter(EnergyCheck(tasks, capacity), True)
