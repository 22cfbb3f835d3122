"""Time-tabling for cumulative resources."""

from typing import Final, final

from mypy_extensions import i64

from unanim.native.kernel.engine import Engine
from unanim.native.kernel.literals import NONE, negation, variable_of
from unanim.native.kernel.premises import Premises
from unanim.native.kernel.propagator import LINEAR, Propagator
from unanim.native.kernel.reasons import NO_REASON
from unanim.native.propagators.scheduling.profile import Profile
from unanim.native.propagators.scheduling.tasks import Tasks
from unanim.native.support.buffers import Stack

# The kinds of inference.
PEAK: Final = 0
DELAY: Final = 1
ADVANCE: Final = 2
WINDOW: Final = 3

POINTWISE_STEPS: Final = 6
"""After so many steps, a start covers the rest of its way in one leap."""
MANY_TASKS: Final = 512
FEW_SWEEPS: Final = 64
"""With many tasks, a new profile moves only so many open ones, or the trail would be quadratic."""


@final
class TimeTable(Propagator):
    """Keeps every task clear of the times at which compulsory parts leave it no room.

    It tightens starts, presences, durations, demands and the capacity. A start moves in steps that
    one point in time explains (Schutt, Feydy, Stuckey and Wallace 2011). A run takes O(n log n)
    plus the segments that tasks cross.
    """

    def __init__(self, engine: Engine, tasks: Tasks, capacity: i64) -> None:
        domains = engine.domains
        super().__init__(domains, LINEAR, 8)
        self.tasks = tasks
        self.capacity = capacity
        self.profile = Profile(tasks)
        self.version: i64 = 0
        self.version_cell = domains.new_cell(NONE)
        """Differs from `version` once backtracking has outdated the profile."""
        self.has_grown = True
        self.moved = Stack()
        self.are_rigid = True
        engine.add(self)
        engine.watch_lower(capacity ^ 1, self, tasks.size)
        for task in range(tasks.size):
            if not domains.is_fixed(tasks.starts[task]):
                engine.watch_bounds(tasks.starts[task], self, task)
            if not tasks.is_rigid(task):
                self.are_rigid = False
                engine.watch_lower(tasks.durations[task], self, tasks.size)
                engine.watch_lower(tasks.demands[task], self, tasks.size)
                engine.watch_lower(variable_of(tasks.presences[task]), self, tasks.size)

    def notify(self, tag: i64, gain: i64) -> bool:
        if not self.has_grown:
            if tag == self.tasks.size or self._has_part(tag):
                self.has_grown = True
            else:
                self.moved.push(tag)
        return True

    def _has_part(self, task: i64) -> bool:
        domains = self.domains
        start = self.tasks.starts[task]
        duration = max(domains.lower(self.tasks.durations[task]), 1)
        return domains.upper(start) < domains.lower(start) + duration

    def cancel(self) -> None:
        self.has_grown = False
        self.moved.clear()

    def propagate(self) -> bool:
        domains = self.domains
        profile = self.profile
        if self.has_grown or domains.cells[self.version_cell] != self.version:
            self.version += 1
            domains.set_cell(self.version_cell, self.version)
            profile.rebuild()
            peak = profile.heights[profile.peak]
            if peak > domains.lower(self.capacity):
                reason = self._reason(PEAK, NONE, self._middle_of(profile.peak), 0)
                if not domains.set_lower(self.capacity, peak, reason):
                    return False
        while self.moved.size > 0:
            task = self.moved.pop()
            if not self.has_grown and not self._filter(task):
                return False
        if not self.has_grown:
            return True
        self.has_grown = False
        return self._filter_all()

    def _middle_of(self, segment: i64) -> i64:
        times = self.profile.times
        return times[segment] + ((times[segment + 1] - 1 - times[segment]) >> 1)

    def _filter_all(self) -> bool:
        tasks = self.tasks
        sweeps = tasks.size if tasks.size <= MANY_TASKS else i64(FEW_SWEEPS)
        for task in range(tasks.size):
            if self.are_rigid and self.domains.is_fixed(tasks.starts[task]):
                continue
            if not self._filter(task):
                return False
            if not self.domains.is_fixed(tasks.starts[task]):
                sweeps -= 1
                if sweeps == 0:
                    break
        return True

    def _filter(self, task: i64) -> bool:
        tasks = self.tasks
        domains = self.domains
        room = domains.upper(self.capacity) - domains.lower(tasks.demands[task])
        if room < 0 or not (self.are_rigid or tasks.is_rigid(task)):
            return self._filter_flexible(task, room)
        if self.profile.heights[self.profile.peak] <= room:
            return True
        domains.work += 12
        return self._delay(task, room) and self._advance(task, room)

    def _last_obstacle(self, task: i64, room: i64, first: i64, last: i64) -> i64:
        """The last segment from time `first` to `last` that is too high for the task, if any."""
        profile = self.profile
        heights = profile.heights
        times = profile.times
        segment = profile.segment_at(last)
        while heights[segment] <= room or profile.height_without(task, segment) <= room:
            if times[segment] <= first:
                return NONE
            segment -= 1
            self.domains.work += 1
        return segment

    def _first_obstacle(self, task: i64, room: i64, first: i64, last: i64) -> i64:
        profile = self.profile
        heights = profile.heights
        times = profile.times
        segment = profile.segment_at(first)
        while heights[segment] <= room or profile.height_without(task, segment) <= room:
            segment += 1
            if times[segment] > last:
                return NONE
            self.domains.work += 1
        return segment

    def _earliest_fit(self, task: i64, room: i64) -> i64:
        """The first start without an obstacle; past the latest start if there is none."""
        domains = self.domains
        start = self.tasks.starts[task]
        duration = domains.lower(self.tasks.durations[task])
        time = domains.lower(start)
        while time <= domains.upper(start):
            domains.work += 8
            segment = self._last_obstacle(task, room, time, time + duration - 1)
            if segment == NONE:
                break
            time = self.profile.times[segment + 1]
        return time

    def _delay(self, task: i64, room: i64) -> bool:
        domains = self.domains
        times = self.profile.times
        start = self.tasks.starts[task]
        duration = domains.lower(self.tasks.durations[task])
        for _step in range(POINTWISE_STEPS):
            time = domains.lower(start)
            segment = self._last_obstacle(task, room, time, time + duration - 1)
            if segment == NONE:
                return True
            time = min(time + duration, times[segment + 1])
            if not domains.set_lower(start, time, self._reason(DELAY, task, times[segment], 0)):
                return False
        time = self._earliest_fit(task, room)
        reason = self._reason(WINDOW, task, domains.lower(start), time - 1)
        return domains.set_lower(start, time, reason)

    def _advance(self, task: i64, room: i64) -> bool:
        domains = self.domains
        times = self.profile.times
        start = self.tasks.starts[task]
        duration = domains.lower(self.tasks.durations[task])
        for _step in range(POINTWISE_STEPS):
            time = domains.upper(start)
            segment = self._first_obstacle(task, room, time, time + duration - 1)
            if segment == NONE:
                return True
            reason = self._reason(ADVANCE, task, 0, times[segment + 1] - 1)
            if not domains.set_upper(start, max(time, times[segment]) - duration, reason):
                return False
        time = domains.upper(start)
        while time >= domains.lower(start):
            domains.work += 8
            segment = self._first_obstacle(task, room, time, time + duration - 1)
            if segment == NONE:
                break
            time = times[segment] - duration
        reason = self._reason(WINDOW, task, time + duration, domains.upper(start) + duration - 1)
        return domains.set_upper(start, time, reason)

    def _filter_flexible(self, task: i64, room: i64) -> bool:
        tasks = self.tasks
        domains = self.domains
        presence = tasks.presences[task]
        duration = domains.lower(tasks.durations[task])
        domains.work += 20
        if domains.is_true(presence):
            if duration == 0:
                return self._shorten(task, room)
            return (
                self._lighten(task)
                and self._delay(task, room)
                and self._advance(task, room)
                and self._shorten(task, room)
            )
        if duration == 0 or domains.is_false(presence):
            return True
        if room < 0:
            return domains.make_true(negation(presence), self._reason(WINDOW, task, 1, 0))
        start = tasks.starts[task]
        if self._earliest_fit(task, room) <= domains.upper(start):
            return True
        last = domains.upper(start) + duration - 1
        reason = self._reason(WINDOW, task, domains.lower(start), last)
        return domains.make_true(negation(presence), reason)

    def _shorten(self, task: i64, room: i64) -> bool:
        """End a present task before the first obstacle that it cannot start after."""
        domains = self.domains
        duration = self.tasks.durations[task]
        if room < 0:
            return domains.set_upper(duration, 0, self._reason(WINDOW, task, 1, 0))
        earliest = domains.lower(self.tasks.starts[task])
        latest = domains.upper(self.tasks.starts[task])
        last = earliest + domains.upper(duration) - 1
        segment = self._first_obstacle(task, room, latest, last) if latest <= last else i64(NONE)
        if segment == NONE:
            return True
        time = max(latest, self.profile.times[segment])
        return domains.set_upper(duration, time - earliest, self._reason(WINDOW, task, time, time))

    def _lighten(self, task: i64) -> bool:
        """Fit the demand of a task that takes place to the room over its compulsory part."""
        tasks = self.tasks
        domains = self.domains
        profile = self.profile
        first = domains.upper(tasks.starts[task])
        end = domains.lower(tasks.starts[task]) + domains.lower(tasks.durations[task])
        height: i64 = 0
        time: i64 = 0
        segment = profile.segment_at(first)
        while max(first, profile.times[segment]) < end:
            if profile.height_without(task, segment) > height:
                height = profile.height_without(task, segment)
                time = max(first, profile.times[segment])
            segment += 1
            domains.work += 2
        most = domains.upper(self.capacity) - height
        if most >= domains.upper(tasks.demands[task]):
            return True
        reason = self._reason(WINDOW, task, time, time if height > 0 else time - 1)
        return domains.set_upper(tasks.demands[task], most, reason)

    def _reason(self, kind: i64, task: i64, first: i64, last: i64) -> i64:
        """Note an inference about a task, which rests on the profile from `first` to `last`."""
        if not self.domains.learning:
            return NO_REASON
        store = self.domains.store
        store.push(task)
        store.push(first)
        store.push(last)
        return self.lazy_reason(4 * (store.size - 3) + kind)

    def explain(self, premises: Premises, detail: i64, value: i64, entry: i64) -> None:
        domains = self.domains
        tasks = self.tasks
        kind = detail & 3
        task = domains.store.items[detail >> 2]
        first = domains.store.items[(detail >> 2) + 1]
        last = domains.store.items[(detail >> 2) + 2]
        if kind == PEAK:
            self.profile.explain_height(premises, first, value, NONE, entry)
            return
        start = tasks.starts[task]
        duration = domains.lower_before(tasks.durations[task], entry)
        demand = domains.lower_before(tasks.demands[task], entry)
        capacity = domains.upper_before(self.capacity, entry)
        premises.add_lower(tasks.durations[task], duration)
        premises.add_lower(tasks.demands[task], demand)
        premises.add_upper(self.capacity, capacity)
        if domains.was_true(tasks.presences[task], entry):
            premises.add(tasks.presences[task])
        if kind == WINDOW:
            if first <= last:
                premises.add_lower(start, domains.lower_before(start, entry))
                premises.add_upper(start, domains.upper_before(start, entry))
                self.profile.explain_window(premises, first, last, entry)
            return
        if kind == DELAY:
            time = max(first, value - 1)
            premises.add_lower(start, time + 1 - duration)
        else:
            time = min(last, duration - value)
            premises.add_upper(start, time)
        self.profile.explain_height(premises, time, capacity - demand + 1, task, entry)
