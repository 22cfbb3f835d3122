"""Shows a solved shop, as text or as a Gantt chart."""

from __future__ import annotations

import string
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

import unanim as cp
from unanim.models.base.checks import Integers
from unanim.models.base.instance import Built
from unanim.models.pictures.drawing import listing, timeline
from unanim.scheduling.gantt import Bar, Chart, Lane

if TYPE_CHECKING:
    from matplotlib.axes import Axes

JOB_SYMBOLS = string.digits + string.ascii_letters


class Timetable(NamedTuple):
    """Each array has an entry for each operation; those of a job are in order."""

    jobs: Integers
    machines: Integers
    starts: Integers
    ends: Integers

    def draw(self) -> str:
        makespan = int(self.ends.max())
        spans = np.column_stack([self.starts, self.ends])
        lines = [f"makespan {makespan}"]
        for machine, uses in _grouped(self.machines):
            symbols = [JOB_SYMBOLS[job % len(JOB_SYMBOLS)] for job in self.jobs[uses]]
            lines.append(f"machine {machine:<3}{timeline(spans[uses].tolist(), symbols, makespan)}")
        lines += [
            listing(f"job {job} starts", self.starts[own]) for job, own in _grouped(self.jobs)
        ]
        return "\n".join(lines)

    def paint(self, axes: Axes) -> None:
        rows = np.column_stack([self.starts, self.ends, self.jobs]).tolist()
        bars = [Bar(start, end, str(job), f"job {job}") for start, end, job in rows]
        lanes = [
            Lane(f"machine {machine}", [bars[use] for use in uses])
            for machine, uses in _grouped(self.machines)
        ]
        Chart(lanes).paint(axes)


def presented_shop(plan: cp.Schedule, shape: tuple[int, ...] | None = None) -> Built:
    """Of tasks whose modes are numbered machines. Starts of a given shape are the only output."""
    tasks = list(plan.tasks.values())
    starts = cp.array([task.start for task in tasks])
    chosen = cp.array([flag for task in tasks for flag in task.modes.values()])

    def timetable(result: cp.Result) -> Timetable:
        rows = [
            (task.job, machine, result[task.start], result[task.end])
            for task in tasks
            for machine, is_chosen in task.modes.items()
            if result[is_chosen]
        ]
        return Timetable(*np.array(rows).T)

    def values(result: cp.Result) -> dict[str, list[int]]:
        return {"starts": result[starts].tolist(), "machines": timetable(result).machines.tolist()}

    return Built(
        plan.model,
        {"starts": starts.reshape(shape)} if shape else {"starts": starts, "chosen": chosen},
        lambda result: timetable(result).draw(),
        None if shape else values,
        lambda result, axes: timetable(result).paint(axes),
    )


def _grouped(keys: Integers) -> list[tuple[int, Integers]]:
    """Each key, with the places where it stands."""
    order = keys.argsort(kind="stable")
    distinct, firsts = np.unique(keys[order], return_index=True)
    return list(zip(distinct.tolist(), np.split(order, firsts[1:]), strict=True))
