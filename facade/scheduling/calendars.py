"""When a resource is open: weekly shifts, holidays and downtime."""

from __future__ import annotations

import datetime as dt
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from unanim.catalogue.resources.calendars import Periods, merged
from unanim.errors import ModelError
from unanim.expressions.arguments import is_many
from unanim.expressions.numbers import LIMIT, is_endless
from unanim.scheduling.checks import entries, natural, whole
from unanim.support.timeline import Timeline, time_of_day, timestamp

DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
DAY = dt.timedelta(days=1)
MAX_PERIODS = 100_000
_DASH = re.compile(r"\s*(?:[-\u2013]|\bto\b)\s*")


class Outage(NamedTuple):
    start: int
    end: int
    units: int | None
    """None for the whole resource."""


class Calendar:
    """Open in `shifts`, as in `{"Mon-Fri": "6:00-22:00"}`, but not on `holidays` or when `closed`.

    The shifts may also be a list of `(start, end)`, which `every` repeats. Without any, it is open
    around the clock.
    """

    def __init__(
        self, shifts: Any = None, *, every: object = None, holidays: Any = (), closed: Any = ()
    ) -> None:
        is_table = hasattr(shifts, "columns")
        is_weekly = _has_column(shifts, "days") if is_table else entries(shifts) is not None
        self._week = list(_weekly(shifts)) if is_weekly else None
        self._listed = None if is_weekly or shifts is None else _rows(shifts, "a shift")
        if every is not None and self._listed is None:
            raise ModelError("`every` repeats a list of shifts, each (start, end)")
        self._every = every
        dates = [holidays] if isinstance(holidays, (str, dt.date)) else holidays
        self._holidays = {timestamp(day, "a holiday").date() for day in dates}
        self._closed = _rows(closed, "a closed period")

    def periods(self, timeline: Timeline, horizon: int) -> Periods:
        """The open periods from 0 to the horizon, in steps."""
        closed = read_outages(self._closed, timeline, "a closed period")
        if any(outage.units is not None for outage in closed):
            raise ModelError("a closed period is (start, end); a resource can lose some `units`")
        lost = [outage[:2] for outage in closed]
        if self._week is not None:
            shifts = list(_dated(self._week, self._holidays, timeline, horizon))
        else:
            shifts = self._repeated(timeline, horizon)
            if self._holidays:
                whole_days = [(day, dt.timedelta(0), DAY) for day in range(len(DAYS))]
                lost += gaps(_dated(whole_days, self._holidays, timeline, horizon), horizon)
        return gaps([*gaps(shifts, horizon), *lost], horizon)

    def _repeated(self, timeline: Timeline, horizon: int) -> list[tuple[int, int]]:
        if self._listed is None:
            return [(0, horizon)]
        shifts = [shift[:2] for shift in read_outages(self._listed, timeline, "a shift")]
        if self._every is None:
            return shifts
        every = natural(timeline.length(self._every, "`every`"), "`every`")
        if every == 0 or any(end - start > every for start, end in shifts):
            raise ModelError(f"shifts that repeat every {every} steps cannot be longer than that")
        _check_count(len(shifts) * horizon // every)
        return [
            (time, time + end - start)
            for start, end in shifts
            for time in range(start % every - every, horizon, every)
        ]


def gaps(periods: Iterable[tuple[int, int]], horizon: int) -> Periods:
    """What the periods leave of the time from 0 to the horizon."""
    taken = merged([(-LIMIT, 0), *periods, (horizon, LIMIT + 1)])
    return tuple((earlier[1], later[0]) for earlier, later in pairwise(taken))


def read_outages(periods: Any, timeline: Timeline, what: str) -> list[Outage]:
    def moment(value: object, side: str, sign: int) -> int:
        text = f"the {side} of {what}"
        return (
            sign * LIMIT if is_endless(value, sign) else whole(timeline.moment(value, text), text)
        )

    found = []
    for parts in _rows(periods, what):
        start, end = moment(parts[0], "start", -1), moment(parts[1], "end", 1)
        if end < start:
            raise ModelError(f"{what} ends at {parts[1]}, before its start at {parts[0]}")
        is_partial = len(parts) == 3 and not is_endless(parts[2])
        units = natural(parts[2], f"the units of {what}") if is_partial else None
        found.append(Outage(start, end, units))
    return found


def columns_of(table: Any, needed: tuple[str, ...], what: str, *more: str) -> list[list[Any]]:
    """The rows of a DataFrame, with the named columns in any case."""
    columns = {str(column).strip().lower(): column for column in table.columns}
    if not set(needed) <= columns.keys():
        names = f"{', '.join(needed[:-1])} and {needed[-1]}"
        raise ModelError(f"{what} needs the columns {names}, not {list(table.columns)}")
    wanted = [columns[name] for name in (*needed, *more) if name in columns]
    return [list(row) for row in table[wanted].dropna(how="all").itertuples(index=False)]


def _has_column(table: Any, name: str) -> bool:
    return any(str(column).strip().lower() == name for column in table.columns)


def _rows(periods: Any, what: str) -> list[list[Any]]:
    if hasattr(periods, "columns"):
        return columns_of(periods, ("start", "end"), what, "units")
    found = []
    for period in periods if isinstance(periods, Iterable) else [periods]:
        found.append(list(period) if is_many(period) else [])
        if len(found[-1]) not in (2, 3):
            raise ModelError(
                f"{what} is (start, end) or (start, end, units), in a list; not {period!r:.80}"
            )
    return found


Shift = tuple[int, dt.timedelta, dt.timedelta]
"""A day of the week, and the times from its midnight at which the shift starts and ends."""


def _weekly(shifts: Any) -> Iterator[Shift]:
    if hasattr(shifts, "columns"):
        rows = columns_of(shifts, ("days", "start", "end"), "a table of shifts")
        listed = [(days, hours) for days, *hours in rows]
    else:
        listed = [(days, each) for days, hours in shifts.items() for each in _shifts_in(hours)]
    for days, hours in listed:
        times = [time_of_day(time) for time in hours] if is_many(hours) else []
        start, end = times if len(times) == 2 else (None, None)
        if start is None or end is None or start >= DAY or end > DAY:
            raise ModelError(f"a shift on {days} is written as '6:00-14:00', not {hours!r:.80}")
        yield from ((day, start, end if start < end else end + DAY) for day in _days(days))


def _shifts_in(hours: Any) -> list[Any]:
    if isinstance(hours, str):
        return [_DASH.split(shift.strip()) for shift in re.split("[,;]", hours)]
    if not is_many(hours) or any(time_of_day(each) is not None for each in hours):
        return [hours]
    return [shift for each in hours for shift in _shifts_in(each)]


def _days(text: object) -> Iterator[int]:
    for part in re.split("[,;]", str(text).lower()):
        names = _DASH.split(part.strip())
        ends = [k for name in names for k, day in enumerate(DAYS) if day.startswith(name)]
        if len(ends) != len(names) or len(names) > 2:
            raise ModelError(f"days are written as 'Mon-Fri' or 'Sat, Sun', not {text!r:.80}")
        yield from ((ends[0] + k) % 7 for k in range((ends[-1] - ends[0]) % 7 + 1))


def _dated(
    week: list[Shift], holidays: set[dt.date], timeline: Timeline, horizon: int
) -> Iterator[tuple[int, int]]:
    """A shift belongs to the day on which it starts, and follows the clock on the wall."""
    import pandas as pd

    if timeline.start is None:
        raise ModelError("weekdays and holidays need dates: give the schedule a `start` and `step`")
    days = int(horizon * (timeline.step / DAY)) + 3
    _check_count(days * len(week) // 7)
    first, last = timeline.moments([0, horizon])
    dates = [first.date() + (number - 1) * DAY for number in range(days)]
    for date in (date for date in dates if date not in holidays):
        for start, end in (hours for day, *hours in week if day == date.weekday()):
            opens, closes = (
                (pd.Timestamp(date) + time).tz_localize(first.tz, True, "shift_forward")
                for time in (start, end)
            )
            if first < closes and opens < last:
                yield (
                    timeline.moment(max(opens, first), "the start of a shift"),
                    timeline.moment(min(closes, last), "the end of a shift"),
                )


def _check_count(shifts: int) -> None:
    if shifts > MAX_PERIODS:
        raise ModelError(
            f"a calendar has {shifts:,} shifts up to the horizon, past the limit of "
            f"{MAX_PERIODS:,}: take a shorter horizon"
        )
