"""What tasks compete for: machines, crews and the like."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection, Hashable, Iterable
from itertools import pairwise
from typing import Any, NamedTuple

from unanim.catalogue.resources.scheduling import cumulative, no_overlap
from unanim.catalogue.resources.setups import setup_times
from unanim.catalogue.values.extrema import minimum
from unanim.errors import ModelError
from unanim.expressions.arguments import is_many
from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.nodes import as_expression
from unanim.expressions.numbers import LIMIT, is_endless
from unanim.scheduling.changeovers import Changeovers
from unanim.scheduling.checks import amount, label, natural, whole


class Booking(NamedTuple):
    start: int | Expr
    duration: int | Expr
    demand: int | Expr
    present: bool | BoolExpr = True
    kind: Hashable = None


class Outage(NamedTuple):
    start: int
    end: int
    units: int | None
    """None for the whole resource."""


class Resource:
    """Made by `Schedule.resource`. One of capacity 1 is a *machine*. It never changes."""

    def __init__(
        self, name: Hashable, capacity: object, setup: object, initial: object, unavailable: Any
    ) -> None:
        owner = f"resource {name!r}"
        self.name = name
        self.capacity = (
            None if is_endless(capacity) else amount(capacity, f"the capacity of {owner}")
        )
        """None if it is unlimited."""
        self.is_machine = isinstance(self.capacity, int) and self.capacity == 1
        self.outages = _outages(unavailable, owner)
        self.changeovers = None if setup is None else Changeovers(setup, owner)
        self.initial = None if initial is None else label(initial, "a kind")
        if self.changeovers is not None and not self.is_machine:
            raise ModelError(
                f"{owner} has set-up times, so its capacity must be 1: make one resource for "
                "each machine, and let the tasks choose among them"
            )
        if self.initial is not None and self.changeovers is None:
            raise ModelError(f"{owner} has an `initial` kind, but no `setup` times")

    def check(
        self, task: Hashable, kind: Hashable, demand: int | Expr, in_use: Collection[Hashable]
    ) -> None:
        """Raise unless the task can be booked beside tasks of the kinds in use."""
        if self.changeovers is None:
            return
        if not (isinstance(demand, int) and demand == 1):
            raise ModelError(
                f"resource {self.name!r} has set-up times, so task {task!r} must take 1 of it"
            )
        try:
            self.changeovers.check(kind, in_use)
        except ModelError as error:
            raise ModelError(f"task {task!r} is of kind {kind!r}, and {error}") from None

    def constraint(self, bookings: list[Booking]) -> BoolExpr:
        """That these bookings, of which there must be one, respect it."""
        capacity = self.capacity
        if capacity is None:
            capacity = sum(as_expression(booking.demand).upper for booking in bookings)
        last = max(as_expression(booking.start + booking.duration).upper for booking in bookings)
        closed = [
            Booking(start, end - start, units_lost(units, capacity))
            for start, end, units in self.outages_until(last)
        ]
        first = [] if self.initial is None else [Booking(-1, 1, 1, kind=self.initial)]
        starts, durations, demands, flags, _ = zip(*first, *bookings, *closed, strict=True)
        present = None if all(flag is True for flag in flags) else flags
        if self.changeovers is not None:
            in_use = dict.fromkeys(booking.kind for booking in (*first, *bookings))
            numbers = {kind: number for number, kind in enumerate(in_use)}
            kinds = (*(numbers[each.kind] for each in (*first, *bookings)), *[None] * len(closed))
            return setup_times(
                starts, durations, self.changeovers.matrix(in_use), kinds, present=present
            )
        if self.is_machine and all(isinstance(each, int) and each == 1 for each in demands):
            return no_overlap(starts, durations, present=present)
        return cumulative(starts, durations, demands, capacity, present=present)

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


def _outages(periods: Any, owner: str) -> list[Outage]:
    """Disjoint periods in order. Where the given ones overlap, their units add up."""
    closures: Counter[int] = Counter()
    losses: Counter[int] = Counter()
    for start, end, units in _periods(periods, f"an unavailable period of {owner}"):
        changes = closures if units is None else losses
        # What is before time 0 concerns no task, and would meet the booking of the initial kind.
        changes[max(start, 0)] += 1 if units is None else units
        changes[max(end, 0)] -= 1 if units is None else units
    outages: list[Outage] = []
    closed = lost = 0
    for start, end in pairwise(sorted({*closures, *losses})):
        closed, lost = closed + closures[start], lost + losses[start]
        units = None if closed else lost
        if outages and outages[-1][1:] == (start, units):
            outages[-1] = outages[-1]._replace(end=end)
        elif units != 0:
            outages.append(Outage(start, end, units))
    return outages


def _periods(periods: Any, what: str) -> list[Outage]:
    if hasattr(periods, "columns"):
        columns = {str(column).strip().lower(): column for column in periods.columns}
        if not {"start", "end"} <= columns.keys():
            raise ModelError(f"{what} needs the columns start and end, not {list(periods.columns)}")
        wanted = [columns[name] for name in ("start", "end", "units") if name in columns]
        periods = periods[wanted].itertuples(index=False)
    found = []
    for period in periods if isinstance(periods, Iterable) else [periods]:
        parts = list(period) if is_many(period) else []
        if len(parts) not in (2, 3):
            raise ModelError(
                f"{what} is (start, end) or (start, end, units), in a list; not {period!r:.80}"
            )
        start = -LIMIT if is_endless(parts[0], -1) else whole(parts[0], f"the start of {what}")
        end = LIMIT if is_endless(parts[1]) else whole(parts[1], f"the end of {what}")
        if end < start:
            raise ModelError(f"{what} ends at {end}, before its start at {start}")
        is_partial = len(parts) == 3 and not is_endless(parts[2])
        units = natural(parts[2], f"the units of {what}") if is_partial else None
        found.append(Outage(start, end, units))
    return found
