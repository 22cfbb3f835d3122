"""Turns timestamps and durations into whole steps, and back."""

from __future__ import annotations

import datetime as dt
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from unanim.errors import ModelError

if TYPE_CHECKING:
    import pandas as pd

Time = TypeVar("Time")

# Only year first or with the month's name: 03/04/2027 is in March for some and in April for others.
_DATE = re.compile(
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|(\d\d?[ -][A-Za-z]{3,9}|[A-Za-z]{3,9} \d\d?,?)[ -]\d{4})(\D.*)?"
)
_TIME_OF_DAY = re.compile(r"(\d\d?):(\d\d)(?::(\d\d))?")
_TIME_TYPES = (str, dt.date, dt.time, dt.timedelta, np.datetime64, np.timedelta64)


class Timeline:
    """Time 0 is at `start`, and each unit is one `step` of elapsed time.

    Without a start it reads only durations, and without a step neither. `moment` and `length` hand
    back as it is whatever is no time, such as a number of steps or an expression.
    """

    def __init__(self, start: object = None, step: object = None) -> None:
        self.start: Any = None if start is None else timestamp(start, "the start")
        self.step: Any = None if step is None else duration(step, "the step")
        if self.step is None and self.start is not None:
            raise ModelError('dates need a step, such as `step="1min"`')
        if self.step is not None and self.step <= dt.timedelta(0):
            raise ModelError(f"the step must be longer than nothing, not {step!r}")

    def moment(self, value: Any, what: str) -> Any:
        """The steps up to a timestamp, to a time of the first day, or to the end of a duration."""
        if not isinstance(value, _TIME_TYPES):
            return value
        if self.start is not None and (since_midnight := time_of_day(value)) is not None:
            value = self.start.tz_localize(None).normalize() + since_midnight
        if not _is_date(value):
            return self.length(value, what)
        given = self.local(value, what)
        return self._steps(given - self.start, f"{what} is {given}, which from {self.start}")

    def length(self, value: Any, what: str) -> Any:
        """The steps in a duration."""
        if not isinstance(value, _TIME_TYPES):
            return value
        given = duration(value, what)
        return self._steps(given, f"{what} is {given}, which")

    def local(self, value: object, what: str) -> pd.Timestamp:
        """A timestamp in the time zone of the start, which is also that of one that names none."""
        given = timestamp(value, what)
        if self.start is None:
            raise ModelError(f"{what} is the date {given}, so give a `start` and a `step`")
        zone = self.start.tz
        if given.tz is not None:
            if zone is None:
                raise ModelError(f"{what} is {given}, with a time zone, but the start has none")
            return given.tz_convert(zone)
        found = given.tz_localize(zone, ambiguous="NaT", nonexistent="NaT")
        if not isinstance(found, type(given)):
            raise ModelError(
                f"{what} is {given}, which the clocks of {zone} skip or show twice: add its "
                "offset from UTC"
            )
        return found

    def moments(self, steps: Iterable[int | None]) -> Any:
        """A pandas array of timestamps; without a start, as `lengths`. None is a missing value."""
        elapsed = self.lengths(steps)
        return elapsed if self.start is None else elapsed + self.start

    def lengths(self, steps: Iterable[int | None]) -> Any:
        """A pandas array of durations; without a step, of integers."""
        import pandas as pd

        if self.step is None:
            return pd.array(list(steps), dtype="Int64")
        return pd.to_timedelta([None if each is None else each * self.step for each in steps]).array

    def _steps(self, elapsed: pd.Timedelta, subject: str) -> int:
        if self.step is None:
            raise ModelError(f'{subject} needs a step, such as `step="1min"`')
        steps, rest = divmod(elapsed, self.step)
        if rest:
            raise ModelError(
                f"{subject} is not a whole number of steps of {self.step}: round it, or take a "
                "shorter step"
            )
        return int(steps)


def timestamp(value: Any, what: str) -> pd.Timestamp:
    import pandas as pd

    if _is_date(value):
        try:
            found = pd.Timestamp(str(value).strip() if isinstance(value, str) else value)
        except ValueError as error:
            raise ModelError(f"{what} is no date: {error}") from None
        return _present(found, what)
    raise ModelError(f"{what} must be a date, as in '2027-01-04 06:00', not {value!r:.80}")


def duration(value: Any, what: str) -> pd.Timedelta:
    import pandas as pd

    if (since_midnight := time_of_day(value)) is not None:
        return pd.Timedelta(since_midnight)
    # Pandas would take a number without a unit for nanoseconds.
    has_unit = isinstance(value, str) and re.search(r"[a-zA-Z]", value) and not _is_date(value)
    if has_unit or isinstance(value, (dt.timedelta, np.timedelta64)):
        try:
            return _present(pd.Timedelta(str(value) if has_unit else value), what)
        except ValueError:
            pass
    raise ModelError(
        f"{what} cannot be {value!r:.80}: write a duration as '90min' or '1:30', and a date "
        "year first, as '2027-01-04 06:00'"
    )


def time_of_day(value: object) -> dt.timedelta | None:
    """The time since midnight of `datetime.time(6, 30)` or `"6:30"`; None for anything else."""
    if isinstance(value, dt.time) and value.tzinfo is None:
        return dt.datetime.combine(dt.date.min, value) - dt.datetime.min
    if isinstance(value, str) and (found := _TIME_OF_DAY.fullmatch(value.strip())):
        hours, minutes, seconds = map(int, found.groups("0"))
        if max(minutes, seconds) < 60:
            return dt.timedelta(hours=hours, minutes=minutes, seconds=seconds)
    return None


def _is_date(value: object) -> bool:
    if isinstance(value, str):
        return _DATE.fullmatch(value.strip()) is not None
    return isinstance(value, (dt.date, np.datetime64))


def _present(value: Time, what: str) -> Time:
    if value != value:
        raise ModelError(f"{what} is missing")
    return value
