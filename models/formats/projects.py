"""Projects as plain data, and the layouts that have only numbers: Patterson's and ProGen/max."""

from typing import NamedTuple

import numpy as np

from unanim.models.base.checks import MAX_ENTRIES, MAX_ITEMS, MAX_VALUE, Integers
from unanim.models.formats.text import Column, Line, Numbers, Text, counted, table


class ProjectData(NamedTuple):
    """Tasks count from 0."""

    modes: Integers
    """A row of task, duration and demands for each mode, in the order of the tasks."""
    capacities: Integers
    """Of the renewable resources, whose demands come first."""
    budgets: Integers
    """Of the other resources, over the whole project."""
    precedences: Integers
    """Pairs of tasks, of which the first ends before the second starts."""
    lags: Integers
    """Rows of two tasks and the least time from the start of the first to that of the second."""


def rows_of(items: object, width: int) -> Integers:
    return np.array(items, dtype=np.int64).reshape(-1, width)


def parse_patterson(text: Text) -> ProjectData:
    """Tasks and resources; the capacities; for each task its duration, demands and successors."""
    header, *body = text.after_title()
    sizes = header.expect(2, "jobs, resources")
    tasks = header.integer(sizes[0], "the number of jobs", 1, MAX_ITEMS)
    resources = header.integer(sizes[1], "the number of resources", 0, MAX_ENTRIES // tasks)
    numbers = Numbers(header, body)
    capacities = numbers.take(resources, "a capacity")
    modes, pairs = [], []
    for task in range(tasks):
        modes.append([task, numbers.one("a duration"), *numbers.take(resources, "a demand")])
        count = numbers.one("the number of successors", 0, tasks)
        pairs += [(task, after - 1) for after in numbers.take(count, "a successor", 1, tasks)]
    numbers.finish()
    none = rows_of([], 3)
    return ProjectData(
        rows_of(modes, 2 + resources), capacities, none[:, 0], rows_of(pairs, 2), none
    )


def parse_progen(text: Text) -> ProjectData:
    """Single-mode, with a first and a last task that the header does not count."""
    header, *body = text.after_title()
    sizes = header.words[:2] if len(header.words) == 2 else header.expect(4, "jobs, 3 counts")
    tasks = header.integer(sizes[0], "the number of jobs", 1, MAX_ITEMS) + 2
    resources = header.integer(sizes[1], "the number of resources", 1, MAX_ENTRIES // tasks)
    for word in sizes[2:]:
        header.integer(word, "with time lags, the number of other resources", 0, 0)
    lines = counted(header, body, 2 * tasks + 1, "lines of successors, demands and capacities")
    lags = [lag for task in range(tasks) for lag in _lags(lines[task], task, tasks)]
    columns = [Column("a job"), Column("a mode", 1, 1), Column("a duration")]
    columns += [Column("a demand")] * resources
    rows = table(lines[tasks:-1], "job, mode, duration, a demand per resource", columns)
    for task in np.flatnonzero(rows[:, 0] != np.arange(tasks))[:1]:
        raise lines[tasks + task].error(f"expected job {task}, found {rows[task, 0]}")
    (capacities,) = table(lines[-1:], "capacities", [Column("a capacity")] * resources)
    none = rows_of([], 2)
    return ProjectData(np.delete(rows, 1, 1), capacities, none[:, 0], none, rows_of(lags, 3))


def _lags(line: Line, task: int, tasks: int) -> list[tuple[int, int, int]]:
    bare = Line(line.source, line.number, line.text.replace("[", " ").replace("]", " "))
    numbers = Numbers(bare, [bare])
    numbers.one("the next job's number", task, task)
    numbers.one("with time lags, the number of modes", 1, 1)
    count = numbers.one("the number of successors", 0, tasks)
    successors = numbers.take(count, "a successor", 0, tasks - 1).tolist()
    times = numbers.take(count, "a time lag", -MAX_VALUE).tolist()
    numbers.finish()
    return [(task, after, time) for after, time in zip(successors, times, strict=True)]
