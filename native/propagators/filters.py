"""Runs costly, redundant propagators only as often as they pay."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64, mypyc_attr

from unanim.native.kernel.domains import Domains
from unanim.native.kernel.engine import Engine
from unanim.native.kernel.propagator import LAST, Propagator
from unanim.native.kernel.schedule import NO_ALARM

IDLE_RATIO: Final = 32
"""Filters that find nothing take about one part in this many of all work."""
FIRST_DELAY: Final = 512
"""A filter that is not urgent first runs after this many times its cost."""
MAX_GAIN: Final = 64
MAX_ROUND: Final = 1 << 21


def gain_among(free: i64) -> i64:
    """Pruning saves more search, the more free variables it concerns; nothing below seven."""
    free = min(free, 32)
    return free * free * free >> 8


@mypyc_attr(allow_interpreted_subclasses=True)
class Filter(Propagator):
    """A propagator that is not needed for correctness, so it may go without subscriptions."""

    def __init__(self, domains: Domains, cost: i64) -> None:
        super().__init__(domains, LAST, cost)
        self.gain: i64 = 0
        """Set by a run that prunes or fails: the number of runs that this is worth."""

    def note_gain(self, gain: i64, free: i64, size: i64) -> None:
        """Set the gain. A run costs as much for fixed members, but search passes them by."""
        self.gain = min(gain, MAX_GAIN) * min(2 * free, size) // size


@final
class FilterScheduler(Propagator):
    """Runs its filters at fixpoints. One that has used up its gains rests for a while.

    Nothing listens to the variables, so a resting filter costs nothing at all.
    """

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine.domains, LAST, 4)
        self.schedule = engine.schedule
        self.filters = vec[Filter]()
        self.credits = vec[i64]()
        self.due_times = vec[i64]()
        self.delay: i64 = 0

    def add(self, engine: Engine, propagator: Filter, is_urgent: bool) -> None:
        """An urgent filter runs at the root; another, once search has cost much more than it."""
        if len(self.filters) == 0:
            engine.add(self)
            self.schedule.sleeper = self.number
        engine.register(propagator)
        self.delay += FIRST_DELAY * propagator.cost
        self.filters = append(self.filters, propagator)
        self.credits = append(self.credits, 0)
        self.due_times = append(self.due_times, i64(0) if is_urgent else self.delay)

    def propagate(self) -> bool:
        domains = self.domains
        due_times = self.due_times
        end = domains.work + MAX_ROUND
        domains.work += len(due_times) >> 1
        alarm: i64 = NO_ALARM
        for number in range(len(due_times)):
            if due_times[number] <= domains.work < end and not self._run(number):
                self.schedule.alarm = 0
                return False
            alarm = min(alarm, due_times[number])
        # Any change adds work, so an alarm just ahead rings at the next different fixpoint.
        self.schedule.alarm = max(alarm, domains.work + 1) if domains.work < end else i64(0)
        return True

    def _run(self, number: i64) -> bool:
        domains = self.domains
        propagator = self.filters[number]
        start = domains.work
        propagator.gain = 0
        consistent = propagator.propagate()
        spent = domains.work - start
        credit = self.credits[number] + (propagator.gain - 1) * spent
        # After a failure the levels above may be just as hopeless.
        if credit < 0 and consistent:
            self.due_times[number] = domains.work - credit * IDLE_RATIO * len(self.filters)
        self.credits[number] = min(max(credit, 0), 4 * MAX_GAIN * propagator.cost)
        return consistent
