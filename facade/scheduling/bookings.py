"""The constraints that depend on all of a schedule's tasks: resources, calendars and stock."""

from __future__ import annotations

from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from unanim.catalogue.resources.calendars import Periods, on_calendar
from unanim.catalogue.resources.changeovers import changeovers
from unanim.catalogue.resources.scheduling import cumulative, no_overlap
from unanim.catalogue.resources.setups import setup_times
from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.nodes import as_expression
from unanim.scheduling.calendars import gaps
from unanim.scheduling.changeovers import Changeovers
from unanim.scheduling.resources import Resource, closed_time, units_lost
from unanim.scheduling.stock import Event, Stock
from unanim.scheduling.tasks import NOBODY, CheckedMode, Task

Flag = bool | BoolExpr


class Booking(NamedTuple):
    start: int | Expr
    duration: int | Expr
    demand: int | Expr
    present: Flag = True
    kind: Hashable = None
    task: Task | None = None
    """None for a set-up or an outage."""


class Bookings:
    def __init__(self, tasks: list[Task], horizon: int) -> None:
        self.tasks = tasks
        self.horizon = horizon
        self.by_resource: dict[Resource, list[Booking]] = {}
        self._spanned: set[Resource] = set()
        """Those that something may hold while they are closed. Their closed time cannot be booked,
        so it is in the calendars of their tasks."""
        self._open: dict[frozenset[Resource], Periods] = {}
        for task in tasks:
            for resource, booking in [*_of_work(task), *_of_setup(task)]:
                self.by_resource.setdefault(resource, []).append(booking)
                stays = task.details.pauses or task.hold is not None or booking.task is None
                if stays or resource.has_calendar or resource.setup_on is not None:
                    self._spanned.add(resource)

    def of(self, resource: Resource) -> Iterator[BoolExpr]:
        """That its bookings, of which there must be one, respect it."""
        bookings = self.by_resource[resource]
        yield self._capacity(resource, bookings)
        kinded = [each for each in bookings if each.kind is not None]
        if resource.setups is not None and resource.setup_on is not None and kinded:
            yield _by_kind(resource, resource.setups, kinded, lambda task: task.setup_work)
        if resource.costs is not None and kinded:
            yield _by_kind(resource, resource.costs, kinded, lambda task: task.setup_cost)
        if resource.has_neighbours:
            tasks, flags = _working(bookings)
            starts, numbers = [task.start for task in tasks], [task.number for task in tasks]
            for backward in (False, True):
                found = [task.next if backward else task.previous for task in tasks]
                yield from (each < len(self.tasks) for each in found)
                yield changeovers(
                    starts, found, numbers, first=NOBODY, backward=backward, present=_needed(flags)
                )

    def _capacity(self, resource: Resource, bookings: list[Booking]) -> BoolExpr:
        capacity = resource.capacity
        if capacity is None:
            capacity = sum(as_expression(booking.demand).upper for booking in bookings)
        last = max(as_expression(booking.start + booking.duration).upper for booking in bookings)
        closed = [
            Booking(outage.start, outage.end - outage.start, units_lost(outage.units, capacity))
            for outage in resource.outages_until(last)
            if not (resource in self._spanned and resource.is_closed_by(outage))
        ]
        idle = resource.setups if resource.setup_on is None else None
        has_initial = idle is not None and resource.initial is not None
        everything = [Booking(-1, 1, 1, kind=resource.initial)] * has_initial + bookings + closed
        starts, durations, demands, flags, kinds, _ = zip(*everything, strict=True)
        present = _needed(flags)
        if idle is not None:
            table, numbers = _numbered(idle, list(kinds))
            return setup_times(starts, durations, table, numbers, present=present)
        if resource.is_machine and all(isinstance(each, int) and each == 1 for each in demands):
            return no_overlap(starts, durations, present=present)
        return cumulative(starts, durations, demands, capacity, present=present)

    def misfits(self) -> list[Task]:
        """The tasks that may not pause, and in every mode outlast each open period."""
        longest: dict[int, int] = {}

        def fits(way: CheckedMode) -> bool:
            periods = self._periods(way.demands)
            if id(periods) not in longest:
                longest[id(periods)] = max((end - start for start, end in periods), default=0)
            is_short = as_expression(way.duration).lower <= longest[id(periods)]
            return is_short or periods == self._periods([])

        unbroken = (task for task in self.tasks if not task.details.pauses)
        return [task for task in unbroken if not any(map(fits, task.ways.values()))]

    def calendars(self, left_out: Container[Task]) -> Iterator[BoolExpr]:
        """One constraint for all the tasks, or all the set-ups, that have the same open time."""
        groups: dict[tuple[Periods, bool, bool], list[tuple[Expr, Expr, Expr, Flag]]] = {}
        always = self._periods([])
        for task in self.tasks:
            pauses = task.details.pauses
            opens = {mode: self._periods(way.demands) for mode, way in task.ways.items()}
            for periods, flag in _grouped(task, opens):
                if task not in left_out and (pauses or periods != always):
                    end = task.end if pauses else task.start + task.work
                    entry = task.start, end, task.work, flag
                    groups.setdefault((periods, pauses, False), []).append(entry)
            opens = {
                mode: self._periods([machine, *(machine.setup_on or ())])
                for mode, machine in task.setters.items()
            }
            for periods, flag in _grouped(task, opens):
                entry = task.setup_start, task.start, task.setup_work, flag
                groups.setdefault((periods, True, True), []).append(entry)
        for (periods, pauses, waits), entries in groups.items():
            starts, ends, works, flags = zip(*entries, strict=True)
            present = _needed(flags)
            yield on_calendar(
                starts, ends, works, periods, pauses=pauses, waits=waits, present=present
            )

    def _periods(self, resources: Iterable[Resource]) -> Periods:
        key = frozenset(self._spanned.intersection(resources))
        if key not in self._open:
            self._open[key] = gaps(closed_time(key), self.horizon)
        return self._open[key]


def stock_events(tasks: list[Task]) -> dict[Stock, list[Event]]:
    events: dict[Stock, list[Event]] = {}
    for task in tasks:
        present = task.in_modes(list(task.modes))
        for stock, amount in task.details.takes.items():
            events.setdefault(stock, []).append((task.start, -amount, present))
        for stock, amount in task.details.makes.items():
            events.setdefault(stock, []).append((task.end, amount, present))
    return events


def _of_work(task: Task) -> Iterator[tuple[Resource, Booking]]:
    kind = task.kind if task.details.needs_setup else None
    demands = {mode: way.demands for mode, way in task.ways.items()}
    for resource, demand, modes in _shared(demands):
        start, length = task.start, task.span
        own = task.ways[modes[0]].duration
        if task.hold is not None and resource.is_machine:
            length = task.hold[1]
        elif len(modes) < len(demands) and isinstance(own, int) and not task.details.pauses:
            length = as_expression(own)
        if task.setters.get(modes[0]) is resource:
            start, length = task.setup_start, task.setup_span + length
        yield resource, Booking(start, length, demand, task.in_modes(modes), kind, task)


def _of_setup(task: Task) -> Iterator[tuple[Resource, Booking]]:
    if task.setters:
        nothing: dict[Resource, int | Expr] = {}
        demands = dict.fromkeys(task.ways, nothing) | {
            mode: machine.setup_on or {} for mode, machine in task.setters.items()
        }
        for resource, demand, modes in _shared(demands):
            yield resource, Booking(task.setup_start, task.setup_span, demand, task.in_modes(modes))


def _shared(
    demands: dict[Hashable, dict[Resource, int | Expr]],
) -> Iterator[tuple[Resource, int | Expr, list[Hashable]]]:
    """A resource that all modes use alike is booked once, and any other once for each mode."""
    common = {
        resource: demand
        for resource, demand in next(iter(demands.values())).items()
        if all(_same(each.get(resource), demand) for each in demands.values())
    }
    yield from ((resource, demand, list(demands)) for resource, demand in common.items())
    for mode, each in demands.items():
        yield from ((key, demand, [mode]) for key, demand in each.items() if key not in common)


def _same(first: int | Expr | None, second: int | Expr) -> bool:
    return first is second or (
        isinstance(first, int) and isinstance(second, int) and first == second
    )


def _grouped(task: Task, opens: dict[Hashable, Periods]) -> Iterator[tuple[Periods, Flag]]:
    """Once if all modes have the same open time, and otherwise for each mode."""
    found = list(opens.values())
    if len(opens) == len(task.modes) and all(each == found[0] for each in found):
        yield found[0], task.in_modes(list(opens))
    else:
        yield from ((periods, task.modes[mode]) for mode, periods in opens.items())


def _working(bookings: list[Booking]) -> tuple[list[Task], list[Flag]]:
    """The tasks, and whether each has work to do under its booking."""
    pairs = [(each.task, each.present) for each in bookings if each.task is not None]
    flags = [flag if task.work.lower > 0 else (task.work > 0) & flag for task, flag in pairs]
    return [task for task, _ in pairs], flags


def _by_kind(
    machine: Resource, table: Changeovers, bookings: list[Booking], value: Callable[[Task], Expr]
) -> BoolExpr:
    tasks, flags = _working(bookings)
    rows = [(-1, 0, machine.initial, True)] * (machine.initial is not None)
    starts, values, kinds, present = zip(
        *rows,
        *((t.start, value(t), t.kind, flag) for t, flag in zip(tasks, flags, strict=True)),
        strict=True,
    )
    return changeovers(starts, values, *_numbered(table, list(kinds)), present=_needed(present))


def _numbered(
    table: Changeovers, kinds: list[Hashable]
) -> tuple[list[list[int]], list[int | None]]:
    in_use = dict.fromkeys(kind for kind in kinds if kind is not None)
    numbers: dict[Hashable, int] = {kind: number for number, kind in enumerate(in_use)}
    return table.matrix(in_use), [numbers.get(kind) for kind in kinds]


def _needed(flags: Sequence[Flag]) -> Sequence[Flag] | None:
    return None if all(flag is True for flag in flags) else flags
