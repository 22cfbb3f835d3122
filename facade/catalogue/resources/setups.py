"""A machine that needs time between tasks, depending on their kinds."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unanim.catalogue import logic
from unanim.catalogue.context import Context
from unanim.catalogue.definition import GlobalConstraint
from unanim.catalogue.resources.scheduling import (
    Presence,
    Span,
    are_modest,
    no_overlap,
    non_negative,
    presence_literals,
    presence_option,
    spans_of,
)
from unanim.errors import ModelError
from unanim.expressions.arguments import expressions, flat_items, integers, is_many, one_each
from unanim.expressions.arrays import array, has_labels, side_by_side, values_for
from unanim.expressions.arrays.pairing import square_in_order
from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.numbers import integer
from unanim.flat import Row
from unanim.support.sizes import check_size

LONGEST_SETUP = 1 << 60
"""Three of these add up within 64 bits."""

Times = tuple[tuple[int, ...], ...]
Kinds = tuple[int | None, ...]


class SetupTimes(GlobalConstraint):
    """No two tasks overlap, and `times[a][b]` passes between one of kind `a` and the next, of kind
    `b`.

    By default task `k` is of kind `k`. A task of kind `None`, such as a break, is passed over.
    """

    name = "setup_times"

    def __call__(
        self,
        starts: object,
        durations: object,
        times: object,
        kinds: object = None,
        *,
        present: object = None,
    ) -> BoolExpr:
        starts, durations, present = side_by_side(starts, durations, present)
        if kinds is None:
            times = square_in_order(times, starts)
        elif has_labels(starts) or has_labels(kinds):
            kinds = values_for(array(starts), kinds)
        begins = expressions(starts)
        lengths = one_each(durations, len(begins), "durations")
        table = _square(times)
        numbers = _kinds(range(len(table)) if kinds is None else kinds, len(begins), len(table))
        return self.node(begins, lengths, table, numbers, **presence_option(present, len(begins)))

    def check(
        self,
        starts: list[int],
        durations: list[int],
        times: Times,
        kinds: Kinds,
        present: list[int] | None = None,
    ) -> bool:
        sequence = sorted(
            (starts[k], starts[k] + durations[k], kind)
            for k, kind in enumerate(kinds)
            if kind is not None and durations[k] and (present is None or present[k])
        )
        return no_overlap.check(starts, durations, present) and all(
            end + times[old][new] <= start for (_, end, old), (start, _, new) in pairwise(sequence)
        )

    def restricted(
        self,
        context: Context,
        starts: list[Expr],
        durations: list[Expr],
        times: Times,
        kinds: Kinds,
        present: Presence = None,
    ) -> tuple[object, ...]:
        return starts, non_negative(context, durations), times, kinds

    def row(
        self,
        context: Context,
        starts: list[Expr],
        durations: list[Expr],
        times: Times,
        kinds: Kinds,
        present: Presence = None,
    ) -> Row | None:
        if len(starts) < 2 or not are_modest([*starts, *durations], map(max, times)):
            return None
        return context.row(
            "setup_times",
            starts=context.variables(starts),
            durations=context.variables(durations),
            present=presence_literals(context, present, len(starts)),
            kinds=[-1 if kind is None else kind for kind in kinds],
            table=times,
        )

    def decompose(
        self,
        context: Context,
        starts: list[Expr],
        durations: list[Expr],
        times: Times,
        kinds: Kinds,
        present: Presence = None,
    ) -> Iterator[BoolExpr]:
        """Each pair keeps its least gap, and its own set-up unless a task comes between."""
        yield no_overlap(starts, durations, present=present)
        tasks = [t for t in spans_of(starts, durations, present) if kinds[t.number] is not None]
        if len(tasks) < 2:
            return
        gaps = _Gaps(context, tasks, durations, times, kinds)
        excuses = [[~condition for condition in task.conditions] for task in tasks]
        for a, b in combinations(range(len(tasks)), 2):
            if gaps.least[a][b] or gaps.least[b][a]:
                yield logic.any([*excuses[a], *excuses[b], gaps.order(a, b), gaps.order(b, a)])
        pieces = 0
        for a, b, detours in gaps.shortcuts():
            pieces += len(detours)
            context.reserve(pieces)
            between = [
                logic.all([*tasks[c].conditions, gaps.order(a, c), gaps.order(c, b)])
                for c in detours
            ]
            direct = tasks[a].end + int(gaps.direct[a, b]) <= tasks[b].start
            yield logic.any([*excuses[a], *excuses[b], gaps.order(b, a), direct, *between])


class _Gaps:
    """The time between two tasks: `direct` if they are neighbours, and `least` in any case."""

    def __init__(
        self, context: Context, tasks: list[Span], durations: list[Expr], times: Times, kinds: Kinds
    ) -> None:
        pairs = len(tasks) ** 2 // 2
        context.reserve(pairs)
        self._tasks = tasks
        self._lengths = np.array(
            [min(max(durations[t.number].lower, 1), LONGEST_SETUP) for t in tasks]
        )
        used, places = np.unique(np.array([kinds[t.number] for t in tasks]), return_inverse=True)
        by_kind = np.array(times, np.int64)[np.ix_(used, used)]
        self.direct: NDArray[np.int64] = by_kind[np.ix_(places, places)]
        for kind in range(len(used)):
            context.reserve(pairs)  # This loop takes cubic time, so it must heed the clock.
            shortest = self._lengths[places == kind].min()
            by_kind = np.minimum(by_kind, by_kind[:, kind, None] + shortest + by_kind[kind])
        self._least = by_kind[np.ix_(places, places)]
        self.least: list[list[int]] = self._least.tolist()

    def order(self, first: int, second: int) -> BoolExpr:
        return self._tasks[first].end + self.least[first][second] <= self._tasks[second].start

    def shortcuts(self) -> Iterator[tuple[int, int, list[int]]]:
        """Each pair that is closer with tasks between, and the tasks that may then come first."""
        for a, b in np.argwhere(self._least < self.direct).tolist():
            if a != b:
                is_quicker = self.direct[a] + self._lengths + self._least[:, b] < self.direct[a, b]
                yield a, b, [c for c in np.flatnonzero(is_quicker).tolist() if c not in (a, b)]


def _square(times: Any) -> Times:
    check_size(times)
    rows = np.asarray(times).tolist() if hasattr(times, "__array__") else times
    if is_many(rows):
        table = tuple(integers(row) if is_many(row) else () for row in rows)
        if all(len(row) == len(table) for row in table):
            for time in (bound(row) for row in table for bound in (min, max)):
                if not 0 <= time <= LONGEST_SETUP:
                    raise ModelError(f"a set-up time must be from 0 to 2**60, not {time}")
            return table
    raise ModelError("set-up times must be a square table, with a row and a column for each kind")


def _kinds(kinds: object, tasks: int, known: int) -> Kinds:
    numbers = tuple(None if kind is None else integer(kind) for kind in flat_items(kinds))
    if len(numbers) != tasks:
        raise ModelError(f"expected a kind for each of {tasks} tasks, not {len(numbers)} kinds")
    for kind in numbers:
        if kind is not None and not 0 <= kind < known:
            raise ModelError(f"there is no kind {kind}: the set-up times have {known}, from 0")
    return numbers


setup_times = SetupTimes()
