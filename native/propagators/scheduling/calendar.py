"""Working time, and tasks that work only in open periods."""

from typing import final

from mypy_extensions import i64

from unanim.native.kernel.engine import Engine
from unanim.native.kernel.literals import negation, variable_of
from unanim.native.kernel.propagator import CHEAP, Propagator
from unanim.native.loading.builder import Builder
from unanim.native.support.periods import FAR, Periods


@final
class WorkingTime(Propagator):
    """`result` is the open time before `time`. Bounds-consistent, in logarithmic time."""

    def __init__(self, engine: Engine, periods: Periods, time: i64, result: i64) -> None:
        super().__init__(engine.domains, CHEAP, 16)
        self.periods = periods
        self.time = time
        self.result = result
        engine.add(self)
        engine.watch_bounds(time, self)
        engine.watch_bounds(result, self)

    def propagate(self) -> bool:
        domains = self.domains
        periods = self.periods
        time = self.time
        result = self.result
        least = periods.units_before(domains.lower(time))
        if least > domains.lower(result):
            domains.begin_reason()
            if least > 0:
                domains.because_lower(time, periods.time_of(least - 1) + 1)
            if not domains.set_lower(result, least, domains.end_reason()):
                return False
        most = periods.units_before(domains.upper(time))
        if most < domains.upper(result):
            domains.begin_reason()
            if periods.time_of(most) < FAR:
                domains.because_upper(time, periods.time_of(most))
            if not domains.set_upper(result, most, domains.end_reason()):
                return False
        if domains.lower(result) > least:
            domains.begin_reason()
            domains.because_lower(result, domains.lower(result))
            earliest = periods.time_of(domains.lower(result) - 1) + 1
            if not domains.set_lower(time, earliest, domains.end_reason()):
                return False
        if domains.upper(result) < most:
            domains.begin_reason()
            domains.because_upper(result, domains.upper(result))
            latest = periods.time_of(domains.upper(result))
            return domains.set_upper(time, latest, domains.end_reason())
        return True


@final
class OnCalendar(Propagator):
    """If a task is present, it starts in open time and has `work` open units up to its end.

    It tightens the bounds of all three, or makes the task absent, as Kreter, Schutt and Stuckey
    (2017) do for calendars in projects. A run takes logarithmic time, plus the periods that are too
    short for a task that cannot pause.
    """

    def __init__(
        self,
        engine: Engine,
        periods: Periods,
        start: i64,
        end: i64,
        work: i64,
        presence: i64,
        pauses: bool,
        waits: bool,
    ) -> None:
        super().__init__(engine.domains, CHEAP, 40)
        self.periods = periods
        self.start = start
        self.end = end
        self.work = work
        self.presence = presence
        self.pauses = pauses
        self.waits = waits
        engine.add(self)
        for variable in [start, end, work]:
            engine.watch_bounds(variable, self)
        engine.watch_lower(variable_of(presence), self)

    def propagate(self) -> bool:
        domains = self.domains
        if domains.is_false(self.presence):
            return True
        start = self.start
        end = self.end
        work = self.work
        if domains.upper(work) == 0:
            return self._raise(start, domains.lower(end), end, work ^ 1) and self._raise(
                end ^ 1, domains.lower(start ^ 1), start ^ 1, work ^ 1
            )
        periods = self.periods
        first = periods.units_before(domains.lower(start))
        last = periods.units_before(domains.upper(start))
        soonest = periods.units_before(domains.lower(end))
        latest = periods.units_before(domains.upper(end))
        least = domains.lower(work)
        most = domains.upper(work)
        if least > 0:
            stretch = i64(1) if self.pauses else least
            longest = periods.time_of(last + most - i64(not self.waits)) + i64(not self.waits)
            if not (
                self._raise(start, periods.first_fit(domains.lower(start), stretch), start, work)
                and self._raise(
                    start ^ 1, -periods.last_fit(domains.upper(start), stretch), start ^ 1, work
                )
                and self._raise(end, periods.time_of(first + least - 1) + 1, start, work)
                and self._raise(start ^ 1, -periods.time_of(latest - least), end ^ 1, work)
                and self._raise(start, periods.time_of(soonest - most), end, work ^ 1, True)
                and self._raise(end ^ 1, -longest, start ^ 1, work ^ 1, True)
            ):
                return False
        return self._raise(work, soonest - last, end, start ^ 1) and self._raise(
            work ^ 1, first - latest, end ^ 1, start
        )

    def _raise(self, variable: i64, value: i64, one: i64, other: i64, works: bool = False) -> bool:
        """Because of the lower bounds of two signed variables and, if it `works`, of some work."""
        domains = self.domains
        if value <= domains.lower(variable) or domains.is_false(self.presence):
            return True
        upper = domains.upper(variable)
        is_present = domains.is_true(self.presence)
        if value <= upper and not is_present:
            return True
        domains.begin_reason()
        domains.because_lower(one, domains.lower(one))
        domains.because_lower(other, domains.lower(other))
        if works:
            domains.because_lower(self.work, 1)
        if value > upper:
            domains.because_upper(variable, upper)
            return domains.make_true(negation(self.presence), domains.end_reason())
        domains.because(self.presence)
        return domains.set_lower(variable, value, domains.end_reason())


def post_working_time(
    builder: Builder, time: int, opens: list[int], closes: list[int], result: int
) -> None:
    periods = _shared(builder, opens, closes)
    WorkingTime(builder.engine, periods, builder.variable(time), builder.variable(result))


def post_calendar(
    builder: Builder,
    starts: list[int],
    ends: list[int],
    works: list[int],
    present: list[int],
    opens: list[int],
    closes: list[int],
    pauses: bool,
    waits: bool,
) -> None:
    periods = _shared(builder, opens, closes)
    for task in range(len(starts)):
        builder.settings.pace(8)
        presence = builder.literal(present[task])
        if builder.domains.is_false(presence):
            continue
        start = builder.variable(starts[task])
        end = builder.variable(ends[task])
        work = builder.variable(works[task])
        builder.add_difference(presence, start, builder.domains.lower(work), end)
        if not pauses:
            builder.add_sum_at_most(presence, [start, work, end], [1, 1, -1], 0)
            builder.add_sum_at_most(presence, [start, work, end], [-1, -1, 1], 0)
        OnCalendar(builder.engine, periods, start, end, work, presence, pauses, waits)


def _shared(builder: Builder, opens: list[int], closes: list[int]) -> Periods:
    key = ("periods", id(opens), id(closes))
    if key not in builder.shared:
        builder.shared[key] = Periods(opens, closes)
    periods: Periods = builder.shared[key]
    return periods
