"""The load that tasks put on a resource wherever they start."""

from typing import Final, final

from mypy_extensions import i64

from unanim.native.kernel.premises import Premises
from unanim.native.propagators.scheduling.tasks import Tasks
from unanim.native.support.buffers import filled
from unanim.native.support.sorting import sort_by_key

FOREVER: Final = (1 << 62) + 1


@final
class Profile:
    """The sum of the compulsory parts, which run from a latest start to an earliest end.

    Segment `k` has the height `heights[k]` from `times[k]` until `times[k + 1]`.
    """

    def __init__(self, tasks: Tasks) -> None:
        self.tasks = tasks
        self.domains = tasks.domains
        self.times = filled(2 * tasks.size + 2, -FOREVER)
        self.heights = filled(2 * tasks.size + 2, 0)
        self.size: i64 = 1
        self.peak: i64 = 0
        """The highest segment."""
        # Event `2 * task` begins the task's part, and the next one ends it.
        self.events = filled(2 * tasks.size, 0)
        self.event_count: i64 = 0
        self.event_times = filled(2 * tasks.size, 0)
        self.loads = filled(tasks.size, 0)
        """The height of each task's part; 0 if it has none."""

    def rebuild(self) -> None:
        count = self._gather_events()
        events = self.events
        event_times = self.event_times
        self.domains.work += 2 * (self.tasks.size + count) + sort_by_key(events, count, event_times)
        times = self.times
        heights = self.heights
        loads = self.loads
        last: i64 = 0
        peak: i64 = 0
        height: i64 = 0
        for place in range(count):
            event = events[place]
            if event_times[event] != times[last]:
                if height > heights[peak]:
                    peak = last
                last += 1
                times[last] = event_times[event]
            height += -loads[event >> 1] if event & 1 else loads[event >> 1]
            heights[last] = height
        times[last + 1] = FOREVER
        self.size = last + 1
        self.peak = peak

    def _gather_events(self) -> i64:
        """Bring the events up to date. Those that stay keep their order, which is nearly right."""
        tasks = self.tasks
        domains = self.domains
        lowers = domains.lowers
        starts = tasks.starts
        durations = tasks.durations
        events = self.events
        loads = self.loads
        count = self.event_count
        has_losses = False
        for task in range(tasks.size):
            begin = -lowers[starts[task] ^ 1]
            end = lowers[starts[task]] + lowers[durations[task]]
            load: i64 = 0
            if begin < end and domains.is_true(tasks.presences[task]):
                load = lowers[tasks.demands[task]]
                self.event_times[2 * task] = begin
                self.event_times[2 * task + 1] = end
            if loads[task] == 0 and load > 0:
                events[count] = 2 * task
                events[count + 1] = 2 * task + 1
                count += 2
            elif loads[task] > 0 and load == 0:
                has_losses = True
            loads[task] = load
        if has_losses:
            kept: i64 = 0
            for place in range(count):
                if loads[events[place] >> 1] > 0:
                    events[kept] = events[place]
                    kept += 1
            count = kept
        self.event_count = count
        return count

    def segment_at(self, time: i64) -> i64:
        times = self.times
        low: i64 = 0
        span = self.size
        while span > 1:
            half = span >> 1
            if times[low + half] <= time:
                low += half
            span -= half
        return low

    def height_without(self, task: i64, segment: i64) -> i64:
        if self.event_times[2 * task] <= self.times[segment] < self.event_times[2 * task + 1]:
            return self.heights[segment] - self.loads[task]
        return self.heights[segment]

    def explain_height(
        self, premises: Premises, time: i64, height: i64, excluded: i64, entry: i64
    ) -> None:
        """Why tasks other than `excluded` reached `height` at `time`, with few of them."""
        tasks = self.tasks
        lowers = self.domains.lowers
        starts = tasks.starts
        durations = tasks.durations
        self.domains.work += tasks.size
        for task in range(tasks.size):
            if height <= 0:
                return
            start = starts[task]
            # Present bounds are quicker to read than past ones, and rule out most tasks.
            covers = -lowers[start ^ 1] <= time < lowers[start] + lowers[durations[task]]
            if covers and task != excluded:
                height -= self._explain_part(premises, task, time, time, entry)

    def explain_window(self, premises: Premises, first: i64, last: i64, entry: i64) -> None:
        """Why the profile was as high as it was from `first` to `last`."""
        self.domains.work += 4 * self.tasks.size
        for task in range(self.tasks.size):
            self._explain_part(premises, task, first, last, entry)

    def _explain_part(
        self, premises: Premises, task: i64, first: i64, last: i64, entry: i64
    ) -> i64:
        """Explain what a task had of a compulsory part from `first` to `last`; return its load."""
        tasks = self.tasks
        domains = self.domains
        start = tasks.starts[task]
        duration = domains.lower_before(tasks.durations[task], entry)
        first = max(first, domains.upper_before(start, entry))
        last = min(last, domains.lower_before(start, entry) + duration - 1)
        if first > last or not domains.was_true(tasks.presences[task], entry):
            return 0
        demand = domains.lower_before(tasks.demands[task], entry)
        if demand > 0:
            premises.add_upper(start, first)
            premises.add_lower(start, last + 1 - duration)
            premises.add_lower(tasks.durations[task], duration)
            premises.add_lower(tasks.demands[task], demand)
            premises.add(tasks.presences[task])
        return demand
