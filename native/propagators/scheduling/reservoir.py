"""A level that events raise and lower."""

from typing import final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.engine import Engine
from unanim.native.kernel.literals import NONE, negation, variable_of
from unanim.native.kernel.propagator import LINEAR, Propagator
from unanim.native.loading.builder import Builder
from unanim.native.support.buffers import filled, integers
from unanim.native.support.periods import FAR
from unanim.native.support.sorting import indices, sort_by_key


@final
class Ceiling(Propagator):
    """The changes up to any time add up to at most `most`, which is not negative.

    It is time-tabling (Laborie 2003) on the lowest profile, where each rise comes as late and each
    fall as early as it can. A run takes O(n log n) plus the steps that open events cross.
    """

    def __init__(
        self, engine: Engine, times: vec[i64], changes: vec[i64], presences: vec[i64], most: i64
    ) -> None:
        size: i64 = len(times)
        super().__init__(engine.domains, LINEAR, 8 * size)
        self.times = times
        self.changes = changes
        self.presences = presences
        self.most = most
        self.order = indices(size)
        self.moments = filled(size, 0)
        """When each event counts in the lowest profile; `FAR` if it does not."""
        self.steps = filled(size + 2, -FAR)
        self.levels = filled(size + 2, 0)
        self.count: i64 = 1
        engine.add(self)
        for event in range(size):
            engine.watch_bounds(times[event], self)
            engine.watch_bounds(variable_of(presences[event]), self)

    def propagate(self) -> bool:
        domains = self.domains
        peak = self._build_profile()
        if self.levels[peak] > self.most:
            self._begin_reason(self.steps[peak], NONE, 0)
            return domains.fail(domains.end_reason())
        for event in range(len(self.times)):
            change = self.changes[event]
            presence = self.presences[event]
            is_settled = domains.is_true(presence) and domains.is_fixed(self.times[event])
            if is_settled or domains.is_false(presence):
                continue
            if self.levels[peak] + abs(change) > self.most and not (
                self._delay(event) if change > 0 else self._advance(event)
            ):
                return False
        return True

    def _build_profile(self) -> i64:
        """Gives its highest step."""
        domains = self.domains
        size: i64 = len(self.times)
        for event in range(size):
            moment: i64 = FAR
            if self.changes[event] > 0 and domains.is_true(self.presences[event]):
                moment = domains.upper(self.times[event])
            elif self.changes[event] < 0 and not domains.is_false(self.presences[event]):
                moment = domains.lower(self.times[event])
            self.moments[event] = moment
        domains.work += sort_by_key(self.order, size, self.moments)
        last: i64 = 0
        for event in self.order:
            if self.moments[event] == FAR:
                break
            if self.moments[event] > self.steps[last]:
                last += 1
                self.steps[last] = self.moments[event]
                self.levels[last] = self.levels[last - 1]
            self.levels[last] += self.changes[event]
        self.count = last + 1
        self.steps[self.count] = FAR
        peak: i64 = 0
        for step in range(self.count):
            if self.levels[step] > self.levels[peak]:
                peak = step
        return peak

    def _delay(self, event: i64) -> bool:
        """A rise comes after the last time at which it would be too much."""
        domains = self.domains
        time = self.times[event]
        for step in range(self.count - 1, -1, -1):
            domains.work += 1
            last = min(self.steps[step + 1], self.moments[event]) - 1
            if last < domains.lower(time):
                break
            if last >= self.steps[step] and self.levels[step] + self.changes[event] > self.most:
                last = min(last, max(domains.upper(time), self.steps[step]))
                presence = self.presences[event]
                if last < domains.upper(time) and not domains.is_true(presence):
                    break
                self._begin_reason(last, event, self.changes[event])
                if last >= domains.upper(time):
                    domains.because_upper(time, last)
                    return domains.make_true(negation(presence), domains.end_reason())
                domains.because(presence)
                return domains.set_lower(time, last + 1, domains.end_reason())
        return True

    def _advance(self, event: i64) -> bool:
        """A fall takes place, by the first time at which the level would be too high without it."""
        domains = self.domains
        time = self.times[event]
        for step in range(self.count):
            domains.work += 1
            first = self.steps[step]
            if first >= domains.upper(time) and domains.is_true(self.presences[event]):
                break
            if first >= self.moments[event] and self.levels[step] - self.changes[event] > self.most:
                self._begin_reason(first, event, 0)
                reason = domains.end_reason()
                return domains.make_true(self.presences[event], reason) and domains.set_upper(
                    time, first, reason
                )
        return True

    def _begin_reason(self, time: i64, skipped: i64, extra: i64) -> None:
        """That the other events, and the extra amount, put the level too high at the time."""
        domains = self.domains
        domains.begin_reason()
        if not domains.learning:
            return
        size: i64 = len(self.times)
        domains.work += 4 * size
        slack = extra - self.most - 1
        for event in range(size):
            if event != skipped and self.moments[event] <= time:
                slack += self.changes[event]
        for event in range(size):
            change = self.changes[event]
            if event == skipped or (change > 0) != (self.moments[event] <= time):
                continue
            if abs(change) <= slack:
                slack -= abs(change)
            elif change > 0:
                domains.because(self.presences[event])
                domains.because_upper(self.times[event], time)
            elif self.moments[event] == FAR:
                domains.because(negation(self.presences[event]))
            else:
                domains.because_lower(self.times[event], time + 1)


def post_reservoir(
    builder: Builder,
    times: list[int],
    changes: list[int],
    present: list[int],
    least: int,
    most: int,
) -> None:
    events = [event for event in range(len(times)) if changes[event] != 0]
    variables = builder.variables([times[event] for event in events])
    presences = vec[i64]()
    for event in events:
        presences = append(presences, builder.literal(present[event]))
    for sign, limit in [(1, most), (-1, -least)]:
        amounts = [sign * changes[event] for event in events]
        if sum([amount for amount in amounts if amount > 0]) > limit:
            Ceiling(builder.engine, variables, integers(amounts), presences, limit)
