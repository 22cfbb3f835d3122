"""What tasks compete for: machines, crews and the like."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection, Hashable, Iterable
from itertools import pairwise
from typing import Any

from unanim.catalogue.values.extrema import minimum
from unanim.errors import ModelError
from unanim.expressions.base import Expr
from unanim.expressions.numbers import LIMIT, is_endless
from unanim.scheduling.calendars import Calendar, Outage, gaps, read_outages
from unanim.scheduling.changeovers import Changeovers
from unanim.scheduling.checks import amount, entries, label, natural, whole
from unanim.support.timeline import Timeline


class Resource:
    """Made by `Schedule.resource`. One of capacity 1 is a *machine*."""

    def __init__(
        self,
        name: Hashable,
        timeline: Timeline,
        horizon: int,
        *,
        capacity: object,
        calendar: object,
        unavailable: Any,
        setup: object,
        setup_on: dict[Resource, int | Expr] | None,
        setup_cost: object,
        initial: object,
        neighbours: bool,
    ) -> None:
        owner = f"resource {name!r}"
        self.name = name
        lost = read_outages(unavailable, timeline, f"an unavailable period of {owner}")
        if (levels := entries(capacity)) is not None:
            capacity, dips = _varying(list(levels), timeline, horizon, f"the capacity of {owner}")
            lost += dips
        self.capacity = (
            None if is_endless(capacity) else amount(capacity, f"the capacity of {owner}")
        )
        """None if it is unlimited; its peak if it changes over time."""
        self.is_machine = isinstance(self.capacity, int) and self.capacity == 1
        self.has_calendar = calendar is not None
        if calendar is not None:
            closed = gaps(open_periods(calendar, timeline, horizon, owner), horizon)
            lost += [Outage(start, end, None) for start, end in closed]
        self.outages: list[Outage] = []
        self.lose(lost)
        self.setups = None if setup is None else Changeovers(setup, owner, timeline)
        self.costs = (
            None if setup_cost is None else Changeovers(setup_cost, owner, timeline, "cost")
        )
        self.setup_on = {} if setup_on is None and self.has_calendar and self.setups else setup_on
        """What a set-up takes besides the machine; None if set-ups are only idle time."""
        self.initial = None if initial is None else label(initial, "a kind")
        self.has_neighbours = bool(neighbours)
        self._check_sequence(owner)

    def _check_sequence(self, owner: str) -> None:
        if (self.tables() or self.has_neighbours) and not self.is_machine:
            what = "set-up times" if self.setups else "set-up costs or neighbours"
            raise ModelError(
                f"{owner} has {what}, so its capacity must be 1: make one resource for "
                "each machine, and let the tasks choose among them"
            )
        if self.initial is not None and not self.tables():
            raise ModelError(f"{owner} has an `initial` kind, but no `setup` times")
        if self.setup_on is not None and self.setups is None:
            raise ModelError(f"{owner} has `setup_on`, but no `setup` times")
        for helper in self.setup_on or ():
            if helper.tables() or helper.has_neighbours:
                raise ModelError(
                    f"the set-ups of {owner} cannot take {helper.name!r}, which has set-ups or "
                    "neighbours of its own"
                )

    def tables(self) -> list[Changeovers]:
        return [table for table in (self.setups, self.costs) if table is not None]

    def lose(self, outages: Iterable[Outage]) -> None:
        self.outages = _disjoint([*self.outages, *outages])

    def closures(self) -> list[tuple[int, int]]:
        """The periods in which none of it is left."""
        return [outage[:2] for outage in self.outages if self.is_closed_by(outage)]

    def is_closed_by(self, outage: Outage) -> bool:
        if outage.units is None:
            return True
        return isinstance(self.capacity, int) and outage.units >= self.capacity

    def check(
        self, task: Hashable, kind: Hashable, demand: int | Expr, in_use: Collection[Hashable]
    ) -> None:
        """Raise unless the task can be booked beside tasks of the kinds in use."""
        is_whole = isinstance(demand, int) and demand == 1
        if (self.tables() or self.has_neighbours) and not is_whole:
            what = "set-up times" if self.setups else "set-up costs or neighbours"
            raise ModelError(
                f"resource {self.name!r} has {what}, so task {task!r} must take 1 of it"
            )
        try:
            for table in self.tables() if kind is not None else ():
                table.check(kind, in_use)
        except ModelError as error:
            raise ModelError(f"task {task!r} is of kind {kind!r}, and {error}") from None

    def outages_until(self, time: int) -> list[Outage]:
        """An unlimited resource misses no units, but may still be closed."""
        return [
            outage._replace(end=min(outage.end, time))
            for outage in self.outages
            if outage.start < time and (self.capacity is not None or outage.units is None)
        ]

    def __repr__(self) -> str:
        capacity = math.inf if self.capacity is None else self.capacity
        return f"<Resource {self.name!r} of capacity {capacity}>"


def units_lost(units: int | None, capacity: int | Expr) -> int | Expr:
    if units is None:
        return capacity
    return min(units, capacity) if isinstance(capacity, int) else minimum(units, capacity)


def open_periods(
    calendar: object, timeline: Timeline, horizon: int, owner: str
) -> tuple[tuple[int, int], ...]:
    if not isinstance(calendar, Calendar):
        raise ModelError(f"the calendar of {owner} must be a cp.Calendar, not {calendar!r:.80}")
    return calendar.periods(timeline, horizon)


def closed_time(resources: Iterable[Resource]) -> list[tuple[int, int]]:
    return [period for resource in resources for period in resource.closures()]


def _varying(
    levels: list[tuple[Any, Any]], timeline: Timeline, horizon: int, what: str
) -> tuple[int, list[Outage]]:
    """The peak of a capacity that is given by shift or from each time on, and what it lacks."""
    changes: Counter[int] = Counter({0: 0, LIMIT: 0})
    steps: dict[int, int] = {}
    for key, value in levels:
        units = natural(value, what)
        if isinstance(key, Calendar):
            for start, end in key.periods(timeline, horizon):
                changes.update({start: units, end: -units})
        elif (
            time := whole(timeline.moment(key, f"a time in {what}"), f"a time in {what}")
        ) in steps:
            raise ModelError(f"{what} is given twice for {key}")
        else:
            steps[time] = units
    for (_, old), (time, new) in pairwise([(0, 0), *sorted(steps.items())]):
        changes[max(time, 0)] += new - old
    level, stretches = 0, []
    for start, end in pairwise(sorted(changes)):
        level += changes[start]
        stretches.append((start, end, level))
    peak = max(level for _, _, level in stretches)
    return peak, [Outage(start, end, peak - level) for start, end, level in stretches]


def _disjoint(outages: list[Outage]) -> list[Outage]:
    """In order. Where the given ones overlap, their units add up."""
    closures: Counter[int] = Counter()
    losses: Counter[int] = Counter()
    for start, end, units in outages:
        changes = closures if units is None else losses
        # What is before time 0 concerns no task, and would meet the booking of the initial kind.
        changes[max(start, 0)] += 1 if units is None else units
        changes[max(end, 0)] -= 1 if units is None else units
    found: list[Outage] = []
    closed = lost = 0
    for start, end in pairwise(sorted({*closures, *losses})):
        closed, lost = closed + closures[start], lost + losses[start]
        units = None if closed else lost
        if found and found[-1][1:] == (start, units):
            found[-1] = found[-1]._replace(end=end)
        elif units != 0:
            found.append(Outage(start, end, units))
    return found
