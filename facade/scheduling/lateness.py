"""How far from its due date a task or a job ends."""

from __future__ import annotations

import os

from unanim.catalogue.resources.calendars import Periods, working_time
from unanim.catalogue.values.extrema import maximum
from unanim.errors import ModelError
from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.nodes import is_constant
from unanim.scheduling.calendars import Calendar
from unanim.scheduling.resources import open_periods
from unanim.support.timeline import Timeline

TARDY, EARLY = 1, -1


class Setting:
    """What all the parts of one schedule share."""

    def __init__(self, timeline: Timeline, horizon: int) -> None:
        self.timeline = timeline
        self.horizon = horizon
        self.token = os.urandom(8)
        """The first part of the keys of its aggregates."""
        self._periods: dict[object, Periods] = {}

    def periods(self, calendar: Calendar | None) -> Periods | None:
        if calendar is None:
            return None
        if not isinstance(calendar, Calendar) or calendar not in self._periods:
            found = open_periods(calendar, self.timeline, self.horizon, "a lateness")
            self._periods[calendar] = found
        return self._periods[calendar]


class Dated:
    """Something that may have a `due` date, and a `weight` in the schedule's totals."""

    def __init__(self, setting: Setting, title: str, due: int | None, weight: int) -> None:
        self.setting, self.title, self.due, self.weight = setting, title, due, weight

    def tardiness(self, calendar: Calendar | None = None) -> Expr:
        """The steps by which it ends after its due date; with a calendar, only the open ones."""
        return self._lateness(TARDY, self.setting.periods(calendar))

    def earliness(self, calendar: Calendar | None = None) -> Expr:
        """The steps by which it ends before its due date; with a calendar, only the open ones."""
        return self._lateness(EARLY, self.setting.periods(calendar))

    def _lateness(self, sign: int, periods: Periods | None) -> Expr:
        return self.present_lateness(sign, periods)

    def ending(self) -> tuple[Expr, BoolExpr]:
        """Its end, and whether it is present, as far as they have been declared."""
        raise NotImplementedError

    def present_lateness(self, sign: int, periods: Periods | None) -> Expr:
        """0 while it is absent, when its end is 0."""
        if self.due is None:
            raise ModelError(f"{self.title} has no `due` date")
        due, (end, present) = self.due, self.ending()
        if periods is not None:
            end, due = working_time.node(end, periods), working_time.check(due, periods)
        is_plain = sign * due >= 0 or (is_constant(present) and present.lower == 1)
        return maximum(sign * (end - (due if is_plain else due * present)), 0)
