"""CP-SAT's constraints over intervals and events.

They differ from ours in two ways. An absent interval may have a negative size. And one of size 0
occupies nothing in a cumulative, but must stay out of the others in both kinds of `no_overlap`.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from unanim.catalogue import logic
from unanim.catalogue.resources.packing import no_overlap_2d
from unanim.catalogue.resources.reservoir import reservoir
from unanim.catalogue.resources.scheduling import cumulative, no_overlap
from unanim.catalogue.values.extrema import maximum
from unanim.converting.cpsat.reading import FALSE, TRUE, Reader, Task, conjunction
from unanim.expressions.base import BoolExpr, Expr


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
    boxes = list(zip(across, upwards, strict=True))
    present = [_both(x.present, y.present) for x, y in boxes]
    (xs, widths), (ys, heights) = _columns(across), _columns(upwards)
    parts = [no_overlap_2d.node(xs, ys, widths, heights, **_presence(present))]
    for flat, box in enumerate(boxes):
        if vanishing := [side.size == 0 for side in box if side.size.lower <= 0]:
            clear = [
                logic.any([~present[other], *_orders(box, boxes[other])])
                for other in range(len(boxes))
                if other != flat
            ]
            parts.append(logic.implies(present[flat] & logic.any(vanishing), logic.all(clear)))
    return conjunction(parts)


def _orders(box: tuple[Task, Task], other: tuple[Task, Task]) -> list[BoolExpr]:
    pairs = [*zip(box, other, strict=True), *zip(other, box, strict=True)]
    return [first.start + first.size <= second.start for first, second in pairs]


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
