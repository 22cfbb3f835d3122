"""Time that counts only within open periods, each of which excludes its end."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, chain
from typing import Any

from unanim.catalogue import logic
from unanim.catalogue.context import Context
from unanim.catalogue.definition import GlobalConstraint, GlobalFunction
from unanim.catalogue.element import element
from unanim.catalogue.resources.scheduling import (
    Presence,
    are_modest,
    presence_literals,
    presence_option,
    present_items,
)
from unanim.catalogue.values.extrema import minimum
from unanim.errors import ModelError
from unanim.expressions.arguments import expressions, integers, is_many, one_each
from unanim.expressions.arrays import side_by_side
from unanim.expressions.base import BoolExpr, Expr, Operand
from unanim.expressions.nodes import as_expression
from unanim.flat import Row

Periods = tuple[tuple[int, int], ...]
"""In order, none empty, and with time between each two."""


def merged(periods: Any) -> Periods:
    found: list[tuple[int, int]] = []
    for start, end in sorted(periods):
        if found and start <= found[-1][1]:
            found[-1] = found[-1][0], max(end, found[-1][1])
        elif start < end:
            found.append((start, end))
    return tuple(found)


def _periods(given: Any) -> Periods:
    rows = given.values.tolist() if hasattr(given, "columns") else given
    pairs = [integers(row) if is_many(row) else () for row in rows] if is_many(rows) else [()]
    if any(len(pair) != 2 or pair[1] < pair[0] for pair in pairs):
        raise ModelError(f"open periods are a list of (start, end), not {given!r:.80}")
    return merged(pairs)


class _Tally:
    def __init__(self, periods: Periods) -> None:
        self.opens = [start for start, _ in periods]
        self.closes = [end for _, end in periods]
        self.totals = [0, *accumulate(end - start for start, end in periods)]

    def before(self, time: int) -> int:
        begun = bisect_right(self.opens, time)
        return self.totals[begun] - max(self.closes[begun - 1] - time, 0) if begun else 0

    def is_open(self, time: int) -> bool:
        return self.before(time) < self.before(time + 1)


_tally = lru_cache(maxsize=64)(_Tally)


class WorkingTime(GlobalFunction):
    """How much of the open `periods`, a list of `(start, end)`, lies before a time."""

    name = "working_time"

    def __call__(self, time: Operand, periods: object) -> Expr:
        return self.node(as_expression(time), _periods(periods))

    def bounds(self, time: Expr, periods: Periods) -> tuple[int, int]:
        return self.check(time.lower, periods), self.check(time.upper, periods)

    def check(self, time: int, periods: Periods) -> int:
        return _tally(periods).before(time)

    def row(self, context: Context, time: Expr, periods: Periods) -> Row | None:
        if time.lower == time.upper or not are_modest([time], chain(*periods)):
            return None
        tally = _tally(periods)
        return context.row(
            "working_time", time=context.variable(time), opens=tally.opens, closes=tally.closes
        )

    def decompose(self, context: Context, time: Expr, periods: Periods) -> Expr | int:
        """The time falls in one stretch from an opening to the next."""
        tally = _tally(periods)
        inner = [start for start in tally.opens if time.lower < start <= time.upper]
        firsts, afters = [time.lower, *inner], [*inner, time.upper + 1]
        offsets = [tally.before(first) - first for first in firsts]
        most = [tally.before(after - 1) for after in afters]
        if not inner:
            return minimum(time + offsets[0], most[0])
        stretch = context.int_var(0, len(inner))
        context.define(element(firsts, stretch) <= time, time < element(afters, stretch))
        return minimum(time + element(offsets, stretch), element(most, stretch))


class OnCalendar(GlobalConstraint):
    """Each task starts in one of the open `periods`, and ends once it has had its work in them.

    It stays in one period unless it `pauses`. If it `waits`, it may also end at any time from then
    until work could go on. A task without work ends when it starts, at any time.
    """

    name = "on_calendar"

    def __call__(
        self,
        starts: object,
        ends: object,
        works: object,
        periods: object,
        *,
        pauses: bool = True,
        waits: bool = False,
        present: object = None,
    ) -> BoolExpr:
        starts, ends, works, present = side_by_side(starts, ends, works, present)
        begins = expressions(starts)
        if waits and not pauses:
            raise ModelError("only a task that pauses can wait")
        return self.node(
            begins,
            one_each(ends, len(begins), "ends"),
            one_each(works, len(begins), "amounts of work"),
            _periods(periods),
            pauses=bool(pauses),
            waits=bool(waits),
            **presence_option(present, len(begins)),
        )

    def check(
        self,
        starts: list[int],
        ends: list[int],
        works: list[int],
        periods: Periods,
        pauses: bool,
        waits: bool,
        present: list[int] | None = None,
    ) -> bool:
        tally = _tally(periods)

        def fits(start: int, end: int, work: int) -> bool:
            if work <= 0:
                return work == 0 and start == end
            return (
                tally.is_open(start)
                and tally.before(end) - tally.before(start) == work
                and (waits or tally.is_open(end - 1))
                and (pauses or end - start == work)
            )

        return all(fits(starts[k], ends[k], works[k]) for k in present_items(len(starts), present))

    def row(
        self,
        context: Context,
        starts: list[Expr],
        ends: list[Expr],
        works: list[Expr],
        periods: Periods,
        pauses: bool,
        waits: bool,
        present: Presence = None,
    ) -> Row | None:
        is_plain = starts and all(work.lower >= 0 for work in works)
        if not is_plain or not are_modest([*starts, *ends, *works], chain(*periods)):
            return None
        return context.row(
            "calendar",
            starts=context.variables(starts),
            ends=context.variables(ends),
            works=context.variables(works),
            present=presence_literals(context, present, len(starts)),
            opens=_tally(periods).opens,
            closes=_tally(periods).closes,
            pauses=pauses,
            waits=waits,
        )

    def decompose(
        self,
        context: Context,
        starts: list[Expr],
        ends: list[Expr],
        works: list[Expr],
        periods: Periods,
        pauses: bool,
        waits: bool,
        present: Presence = None,
    ) -> Iterator[BoolExpr]:
        context.reserve(len(starts) * (len(periods) + 20))

        def before(time: Expr) -> Expr:
            return context.simple(working_time.node(time, periods))

        for k, (start, end, work) in enumerate(zip(starts, ends, works, strict=True)):
            absent = [~present[k]] if present else []
            rules = [work >= 0, before(end) - before(start) == work]
            if pauses:
                rules += [(work > 0) | (start == end), start + work <= end]
                edges = [start] if waits else [start, end - 1]
                rules += [(work == 0) | (before(edge) < before(edge + 1)) for edge in edges]
            else:
                rules.append(start + work == end)
            yield from (logic.any([*absent, rule]) for rule in rules)


working_time = WorkingTime()
on_calendar = OnCalendar()
