"""CP-SAT's constraints over intervals and events.

They differ from ours in two ways. An absent interval may have a negative size. And one of size 0
occupies nothing in a cumulative, but must stay out of the others in both kinds of `no_overlap`.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from unanim.catalogue.resources.packing import no_overlap_2d
from unanim.catalogue.resources.reservoir import reservoir
from unanim.catalogue.resources.scheduling import cumulative, no_overlap
from unanim.catalogue.values.extrema import maximum
from unanim.converting.cpsat.reading import FALSE, TRUE, Reader, Task
from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.nodes import Comparison, Constant, Scaled, Sum
from unanim.expressions.relations import EQ


def _not_negative(size: Expr) -> Expr:
    return size if size.lower >= 0 else maximum(size, 0)


def _columns(tasks: list[Task]) -> tuple[list[Expr], list[Expr]]:
    return [task.start for task in tasks], [_not_negative(task.size) for task in tasks]


def _presence(flags: Iterable[BoolExpr]) -> dict[str, list[BoolExpr]]:
    present = list(flags)
    return {} if all(flag is TRUE for flag in present) else {"present": present}


def _both(first: BoolExpr, second: BoolExpr) -> BoolExpr:
    return (
        first if second is TRUE or second is first else second if first is TRUE else first & second
    )


def _tasks(reader: Reader, indices: Any) -> list[Task]:
    return [task for task in map(reader.task, indices[:]) if task.present is not FALSE]


def no_overlap_of(reader: Reader, proto: Any) -> BoolExpr:
    tasks = _tasks(reader, proto.intervals)
    apart = no_overlap.node(*_columns(tasks), **_presence(task.present for task in tasks))
    points = [task for task in tasks if task.size.lower <= 0]
    spans = [task for task in tasks if task.size.upper > 1]
    if not points or not spans:
        return apart
    # Each task fills a resource from just after its start, and one of size 0 needs a unit of it.
    # Unlike a disjunction for each pair, this is linear in size.
    return apart & cumulative(
        [task.start for task in points] + [task.start + 1 for task in spans],
        [1] * len(points) + [_not_negative(task.size - 1) for task in spans],
        [1] * len(points) + [len(points)] * len(spans),
        len(points),
        present=[_both(task.present, task.size == 0) for task in points]
        + [task.present for task in spans],
    )


def no_overlap_2d_of(reader: Reader, proto: Any) -> BoolExpr:
    across = list(map(reader.task, proto.x_intervals[:]))
    upwards = list(map(reader.task, proto.y_intervals[:]))
    presence = _presence(_both(x.present, y.present) for x, y in zip(across, upwards, strict=True))
    (xs, widths), (ys, heights) = _columns(across), _columns(upwards)
    apart = no_overlap_2d.node(xs, ys, widths, heights, **presence)
    if all(size.lower > 0 for size in widths + heights):
        return apart
    (xs, widths), (ys, heights) = _thickened(xs, widths), _thickened(ys, heights)
    return apart & no_overlap_2d.node(xs, ys, widths, heights, **presence)


def _thickened(starts: list[Expr], sizes: list[Expr]) -> tuple[list[Expr], list[Expr]]:
    """Positive sizes on a finer grid, which overlap just where CP-SAT says that the given ones do.

    Each unit begins with one cell for each interval that may have size 0. Such an interval takes
    its own cell, and any other begins just after them.
    """
    cells = sum(size.lower == 0 for size in sizes)
    fine_starts: list[Expr] = []
    fine_sizes: list[Expr] = []
    cell = 0
    for start, size in zip(starts, sizes, strict=True):
        begin: Expr = Scaled(start, cells + 1, cells)
        length: Expr = Scaled(size, cells + 1, -cells)
        if size.lower == 0:
            begin = Sum([begin, Scaled(Comparison(size, EQ, Constant(0)), cell - cells, 0)])
            length = maximum.node([length, Constant(1)])
            cell += 1
        fine_starts.append(begin)
        fine_sizes.append(length)
    return fine_starts, fine_sizes


def cumulative_of(reader: Reader, proto: Any) -> BoolExpr:
    tasks = list(map(reader.task, proto.intervals[:]))
    demands, capacity = reader.affines(proto.demands), reader.affine(proto.capacity)
    presence = _presence(task.present for task in tasks)
    return cumulative.node(*_columns(tasks), demands, capacity, **presence)


def reservoir_of(reader: Reader, proto: Any) -> BoolExpr:
    times, changes = reader.affines(proto.time_exprs), reader.affines(proto.level_changes)
    # The limits may be far beyond our range, where they stand for infinity.
    reach = sum(max(-change.lower, change.upper) for change in changes)
    lower, upper = max(proto.min_level, -reach), min(proto.max_level, reach)
    presence = _presence(reader.literals(proto.active_literals[:]))
    return reservoir(times, changes, lower, upper, **presence)
