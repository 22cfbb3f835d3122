"""Tasks that share a resource. An absent task, or one of no duration, occupies nothing."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import accumulate, combinations, compress
from math import inf
from operator import mul
from typing import Any, NamedTuple

from unanim.catalogue import logic
from unanim.catalogue.context import Context
from unanim.catalogue.definition import GlobalConstraint
from unanim.expressions.arguments import booleans, expressions, limit_on, one_each
from unanim.expressions.arrays import side_by_side
from unanim.expressions.base import BoolExpr, Expr, Operand
from unanim.flat import Row

Presence = list[BoolExpr] | None
_ALWAYS = logic.constant(True)
_MODEST = 1 << 34


class Span(NamedTuple):
    number: int
    start: Expr
    end: Expr
    conditions: list[BoolExpr]
    """All hold if it occupies anything."""


def spans_of(starts: list[Expr], durations: list[Expr], present: Presence) -> list[Span]:
    return [
        Span(
            k,
            start,
            start + duration,
            ([duration > 0] if duration.lower <= 0 else [])
            + (present[k : k + 1] if present else []),
        )
        for k, (start, duration) in enumerate(zip(starts, durations, strict=True))
        if duration.upper > 0
    ]


def presence_option(present: object, count: int) -> dict[str, Any]:
    if present is None:
        return {}
    return {"present": booleans(one_each(present, count, "presence flags"))}


def presence_literals(context: Context, present: Presence, count: int) -> list[int]:
    return context.literals(present) if present else context.literals([_ALWAYS]) * count


def are_modest(values: list[Expr], numbers: Iterable[int]) -> bool:
    """Whether a propagator can add some of them up, and write the sum as a literal."""
    ends = [bound for value in values for bound in (value.lower, value.upper)]
    return max(map(abs, [*ends, *numbers]), default=0) <= _MODEST


def non_negative(context: Context, values: list[Expr]) -> list[Expr]:
    return [value if value.lower >= 0 else context.within(value, 0) for value in values]


class NoOverlap(GlobalConstraint):
    """No two tasks run at the same time."""

    name = "no_overlap"

    def __call__(self, starts: object, durations: object, *, present: object = None) -> BoolExpr:
        starts, durations, present = side_by_side(starts, durations, present)
        begins = expressions(starts)
        lengths = one_each(durations, len(begins), "durations")
        return self.node(begins, lengths, **presence_option(present, len(begins)))

    def check(
        self, starts: list[int], durations: list[int], present: list[int] | None = None
    ) -> bool:
        occupying = durations if present is None else map(mul, durations, present)
        free = -inf
        for start, duration in sorted(zip(starts, occupying, strict=True)):
            if duration > 0:
                if start < free:
                    return False
                free = start + duration
        return min(durations, default=0) >= 0

    def restricted(
        self, context: Context, starts: list[Expr], durations: list[Expr], present: Presence = None
    ) -> tuple[list[Expr], list[Expr]]:
        return starts, non_negative(context, durations)

    def row(
        self, context: Context, starts: list[Expr], durations: list[Expr], present: Presence = None
    ) -> Row | None:
        if len(starts) < 2:
            return None
        return context.row(
            "no_overlap",
            starts=context.variables(starts),
            durations=context.variables(durations),
            present=presence_literals(context, present, len(starts)),
        )

    def decompose(
        self, context: Context, starts: list[Expr], durations: list[Expr], present: Presence = None
    ) -> Iterator[BoolExpr]:
        context.reserve(len(starts) ** 2)
        for first, second in combinations(spans_of(starts, durations, present), 2):
            excuses = [~condition for condition in first.conditions + second.conditions]
            yield logic.any([*excuses, first.end <= second.start, second.end <= first.start])


class Cumulative(GlobalConstraint):
    """The demands of the running tasks never add up to more than the capacity."""

    name = "cumulative"

    def __call__(
        self,
        starts: object,
        durations: object,
        demands: object,
        capacity: Operand,
        *,
        present: object = None,
    ) -> BoolExpr:
        starts, durations, demands, present = side_by_side(starts, durations, demands, present)
        begins = expressions(starts)
        lengths = one_each(durations, len(begins), "durations")
        needs = one_each(demands, len(begins), "demands")
        return self.node(
            begins,
            lengths,
            needs,
            limit_on(needs, capacity),
            **presence_option(present, len(begins)),
        )

    def check(
        self,
        starts: list[int],
        durations: list[int],
        demands: list[int],
        capacity: int,
        present: list[int] | None = None,
    ) -> bool:
        used = [k for k in present_items(len(starts), present) if demands[k]]
        events = [(starts[k], demands[k]) for k in used]
        events += [(starts[k] + durations[k], -demands[k]) for k in used]
        peak = max(running_levels(events))
        return min([*durations, *demands, capacity]) >= 0 and peak <= capacity

    def restricted(
        self,
        context: Context,
        starts: list[Expr],
        durations: list[Expr],
        demands: list[Expr],
        capacity: Expr,
        present: Presence = None,
    ) -> tuple[object, ...]:
        sizes = non_negative(context, durations), non_negative(context, demands)
        return starts, *sizes, context.within(capacity, 0)

    def row(
        self,
        context: Context,
        starts: list[Expr],
        durations: list[Expr],
        demands: list[Expr],
        capacity: Expr,
        present: Presence = None,
    ) -> Row | None:
        if len(starts) < 2:
            return None
        return context.row(
            "cumulative",
            starts=context.variables(starts),
            durations=context.variables(durations),
            demands=context.variables(demands),
            capacity=context.variable(capacity),
            present=presence_literals(context, present, len(starts)),
        )

    def decompose(
        self,
        context: Context,
        starts: list[Expr],
        durations: list[Expr],
        demands: list[Expr],
        capacity: Expr,
        present: Presence = None,
    ) -> Iterator[BoolExpr]:
        """The load only rises when a task starts, so it is checked at each start."""
        context.reserve(len(starts) ** 2)
        tasks = [
            task for task in spans_of(starts, durations, present) if demands[task.number].upper
        ]
        for moment in (task.start for task in tasks):
            loads = [
                demands[task.number]
                * logic.all([*task.conditions, task.start <= moment, moment < task.end])
                for task in tasks
            ]
            yield logic.sum(loads) <= capacity


def present_items(count: int, present: list[int] | None) -> list[int]:
    return list(range(count) if present is None else compress(range(count), present))


def running_levels(events: Iterable[tuple[int, int]]) -> list[int]:
    """The totals at first and after each time, given pairs of a time and a change."""
    changes: dict[int, int] = {}
    for time, change in events:
        changes[time] = changes.get(time, 0) + change
    return list(accumulate(map(changes.__getitem__, sorted(changes)), initial=0))


no_overlap = NoOverlap()
cumulative = Cumulative()
