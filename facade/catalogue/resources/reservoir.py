"""A level that events raise and lower."""

from __future__ import annotations

from collections.abc import Iterator
from operator import and_, mul

from unanim.catalogue import logic
from unanim.catalogue.context import Context
from unanim.catalogue.definition import GlobalConstraint
from unanim.catalogue.resources.scheduling import (
    Presence,
    are_modest,
    cumulative,
    presence_literals,
    presence_option,
    present_items,
    running_levels,
)
from unanim.expressions.arguments import expressions, limit_on, one_each
from unanim.expressions.arrays import side_by_side
from unanim.expressions.base import BoolExpr, Expr, Operand
from unanim.flat import Row

MOST_PAIRED = 200
# Beyond this, the long tasks could pass a solver's range of integers where the events do not.
_LARGEST_AREA = 1 << 28


class Reservoir(GlobalConstraint):
    """A level starts at 0, changes at the given times, and stays between `lower` and `upper`.

    Changes at the same time count as one.
    """

    name = "reservoir"

    def __call__(
        self,
        times: object,
        changes: object,
        lower: Operand,
        upper: Operand,
        *,
        present: object = None,
    ) -> BoolExpr:
        times, changes, present = side_by_side(times, changes, present)
        moments = expressions(times)
        amounts = one_each(changes, len(moments), "changes")
        bounds = limit_on(amounts, lower, -1), limit_on(amounts, upper)
        return self.node(moments, amounts, *bounds, **presence_option(present, len(moments)))

    def check(
        self,
        times: list[int],
        changes: list[int],
        lower: int,
        upper: int,
        present: list[int] | None = None,
    ) -> bool:
        levels = running_levels((times[k], changes[k]) for k in present_items(len(times), present))
        return lower <= min(levels) and max(levels) <= upper

    def row(
        self,
        context: Context,
        times: list[Expr],
        changes: list[Expr],
        lower: Expr,
        upper: Expr,
        present: Presence = None,
    ) -> Row | None:
        is_constant = all(each.lower == each.upper for each in (*changes, lower, upper))
        amounts = [change.lower for change in changes]
        total = sum(map(abs, amounts))
        can_hold = total > 0 and lower.lower <= 0 <= upper.lower
        if not (is_constant and can_hold and are_modest(times, [total])):
            return None
        return context.row(
            "reservoir",
            times=context.variables(times),
            changes=amounts,
            present=presence_literals(context, present, len(times)),
            least=max(lower.lower, -total),
            most=min(upper.lower, total),
        )

    def decompose(
        self,
        context: Context,
        times: list[Expr],
        changes: list[Expr],
        lower: Expr,
        upper: Expr,
        present: Presence = None,
    ) -> Iterator[object]:
        yield lower <= 0, upper >= 0
        span = max((t.upper for t in times), default=0) - min((t.lower for t in times), default=0)
        if context.posted and _suits_cumulative(changes, present, span):
            for sign, room in ((1, upper), (-1, -lower)):
                amounts = [sign * change.lower for change in changes]
                yield _never_above(times, amounts, room, present, span + 1)
            return
        context.reserve(len(times) ** 2)
        for moment, own_change in zip(times, changes, strict=True):
            past = [time <= moment for time in times]
            level = logic.sum(map(mul, changes, map(and_, past, present) if present else past))
            # A bound can only be broken first at a change towards it.
            yield own_change.lower >= 0 or level >= lower, own_change.upper <= 0 or level <= upper


def _suits_cumulative(changes: list[Expr], present: Presence, span: int) -> bool:
    """Optional events make its capacity vary, and then pairs of events propagate better."""
    is_optional = any(flag.lower < flag.upper for flag in present or ())
    return (
        all(change.lower == change.upper for change in changes)
        and (len(changes) > MOST_PAIRED or not is_optional)
        and (span + 1) * sum(abs(change.lower) for change in changes) < _LARGEST_AREA
    )


def _never_above(
    times: list[Expr], amounts: list[int], room: Expr, present: Presence, horizon: int
) -> BoolExpr | bool:
    """As a `cumulative` (Simonis and Cornelissens 1995), given that `room` is not negative.

    A rise occupies the time from its moment on. A fall occupies the time up to its moment, and adds
    as much to the capacity.
    """
    if sum(amount for amount in amounts if amount > 0) <= room.lower:
        return True
    falls = [-a * (present[k] if present else 1) for k, a in enumerate(amounts) if a < 0]
    starts = [t - horizon if amount < 0 else t for t, amount in zip(times, amounts, strict=True)]
    demands = list(map(abs, amounts))
    return cumulative(starts, horizon, demands, room + logic.sum(falls), present=present)


reservoir = Reservoir()
