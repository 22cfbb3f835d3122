"""The tasks of one order, taken together."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

from unanim.aggregates import Aggregate
from unanim.catalogue import logic
from unanim.catalogue.resources.calendars import Periods
from unanim.catalogue.values.extrema import maximum
from unanim.expressions.base import BoolExpr, Expr
from unanim.scheduling.lateness import Dated, Setting
from unanim.scheduling.tasks import Task

MAX_TOTAL = 1 << 44
"""The bound of a lateness or a cost, until the model is read and all tasks are known."""


class Job(Dated):
    """The tasks that have its name as their `job`, including those that are made later."""

    def __init__(self, setting: Setting, name: Hashable) -> None:
        super().__init__(setting, f"job {name!r}", None, 1)
        self.name = name
        self.tasks: list[Task] = []
        self.is_declared = False
        """Whether `Schedule.job` has been called for it."""
        self.asked: dict[tuple[Any, ...], None] = {}
        """The sign and periods of each lateness in use; and `()` if its end is."""

    @property
    def end(self) -> Expr:
        """The latest end of its tasks; 0 if none is present."""
        key = self.setting.token, "job", self.name
        self.asked[()] = None
        return Aggregate(key, 0, self.setting.horizon).node(self.latest_end())

    def _lateness(self, sign: int, periods: Periods | None) -> Expr:
        value = self.present_lateness(sign, periods)
        self.asked[sign, periods] = None
        key = self.setting.token, "job", self.name, sign, periods
        return Aggregate(key, 0, MAX_TOTAL).node(value)

    def latest_end(self) -> Expr:
        return maximum([task.end for task in self.tasks] or 0)

    def ending(self) -> tuple[Expr, BoolExpr]:
        is_sure = not all(task.is_optional for task in self.tasks)
        flags = [task.present for task in self.tasks]
        return self.latest_end(), logic.constant(True) if is_sure else logic.any(flags)

    def __repr__(self) -> str:
        return f"<Job {self.name!r} of {len(self.tasks)} tasks>"
