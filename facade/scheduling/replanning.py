"""Ties a schedule to an earlier one: what has started stays, and the rest starts from now."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any, NamedTuple

from unanim.catalogue import logic
from unanim.errors import ModelError
from unanim.expressions.base import BoolExpr, Expr
from unanim.scheduling.checks import is_missing, text_of, whole
from unanim.scheduling.resources import closed_time
from unanim.scheduling.tasks import Task
from unanim.support.timeline import Timeline


class Changes(NamedTuple):
    """How far a schedule is from the earlier one, over the tasks that both have."""

    moved: Expr
    """How many tasks have another mode, or are left out."""
    drift: Expr
    """The steps by which their starts have shifted, added up."""


class Earlier(NamedTuple):
    mode: Hashable
    """`GONE` if the task no longer has that mode."""
    setup_start: int
    start: int
    end: int


GONE = object()


def read_earlier(table: Any, tasks: list[Task], timeline: Timeline) -> dict[Task, Earlier]:
    """Names are matched as text, as a table may have been through a CSV file."""
    if not {"start", "end"} <= set(getattr(table, "columns", ())):
        raise ModelError("the earlier schedule must be a table from `to_frame`, with start and end")
    by_name = {_text(task.name): task for task in tasks}
    if len(table) and by_name.keys().isdisjoint(map(_text, table.index)):
        raise ModelError(
            f"no row of the earlier schedule is named after a task; the first is {table.index[0]!r}"
            ": from a CSV file, read the names as the index, with `index_col`"
        )
    found: dict[Task, Earlier] = {}
    for name, row in zip(table.index, table.to_dict("records"), strict=True):
        task = by_name.get(_text(name))
        if task is None or row["start"] is None or is_missing(row["start"]):
            continue
        if task in found:
            raise ModelError(f"the earlier schedule has task {task.name!r} twice")
        modes = {_text(mode): mode for mode in task.modes}
        if "mode" not in row and len(modes) > 1:
            raise ModelError(f"the earlier schedule lacks the mode of task {task.name!r}")
        mode = modes.get(_text(row.get("mode")), GONE) if len(modes) > 1 else next(iter(task.modes))
        times = []
        for column in ("setup_start" if "setup_start" in row else "start", "start", "end"):
            what = f"the earlier {column} of task {task.name!r}"
            times.append(whole(timeline.moment(row[column], what), what))
        found[task] = Earlier(mode, *times)
    return found


def is_frozen(task: Task, old: Earlier | None, now: int) -> bool:
    """Work under way starts afresh if it meets closed time over which it cannot pause."""
    if old is None or old.start >= now:
        return False
    if old.mode is GONE:
        raise ModelError(f"task {task.name!r} has started in a mode that it no longer has")
    last = old.start if task.details.pauses else old.end - 1
    closed = closed_time(task.ways[old.mode].demands)
    return old.end <= now or not any(start <= last and old.start < end for start, end in closed)


def from_now(task: Task, old: Earlier | None, now: int) -> BoolExpr:
    """A set-up that is under way may go on."""
    rule = task.setup_start >= now
    if old is not None and old.mode is not GONE and old.setup_start < now <= old.start:
        goes_on = task.modes[old.mode] & (task.setup_start >= old.setup_start)
        rule = (task.start >= now) & (rule | goes_on)
    return logic.implies(task.present, rule) if task.is_optional else rule


def changes_of(earlier: dict[Task, Earlier]) -> Changes:
    moved = [1 if old.mode is GONE else ~task.modes[old.mode] for task, old in earlier.items()]
    drift = [
        abs(task.start - (old.start * task.present if task.is_optional else old.start))
        for task, old in earlier.items()
    ]
    return Changes(logic.sum(moved), logic.sum(drift))


def hint_of(earlier: dict[Task, Earlier], horizon: int) -> dict[Expr, int]:
    hint: dict[Expr, int] = {}
    for task, old in earlier.items():
        if old.mode is not GONE and 0 <= old.start <= horizon:
            hint[task.start] = old.start
            if len(task.modes) > 1:
                hint |= {flag: int(mode == old.mode) for mode, flag in task.modes.items()}
    return hint


def _text(name: Any) -> str:
    if isinstance(name, tuple):
        return ", ".join(map(_text, name))
    return text_of(int(name) if isinstance(name, float) and name.is_integer() else name)
