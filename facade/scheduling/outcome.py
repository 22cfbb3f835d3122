"""Reads a solved schedule, as a table or as a chart."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING, NamedTuple

from unanim.scheduling.checks import text_of
from unanim.scheduling.gantt import Bar, Chart, Lane, Load
from unanim.scheduling.resources import Resource, units_lost
from unanim.scheduling.tasks import Task

if TYPE_CHECKING:
    import pandas as pd

    from unanim.result import Result


class Run(NamedTuple):
    """What a present task does in a solution."""

    mode: Hashable
    start: int
    end: int
    demands: dict[Resource, int]
    setups: dict[Resource, int]
    """The set-up that it needs on each machine that has any."""


def runs_of(tasks: list[Task], result: Result) -> dict[Task, Run]:
    runs = {}
    for task in tasks:
        if result[task.present]:
            mode = next(name for name, chosen in task.modes.items() if result[chosen])
            demands = result[task.ways[mode].demands]
            runs[task] = Run(mode, result[task.start], result[task.end], demands, {})
    last: dict[Resource, Hashable] = {}
    for task, run in sorted(runs.items(), key=lambda item: item[1].start):
        for resource in run.demands:
            if resource.changeovers is not None and run.end > run.start:
                old = last.get(resource, resource.initial)
                run.setups[resource] = (
                    0 if old is None else resource.changeovers.time(old, task.kind)
                )
                last[resource] = task.kind
    return runs


def _stated_kind(task: Task) -> Hashable:
    return None if task.kind == task.name else task.kind


def frame_of(tasks: list[Task], result: Result) -> pd.DataFrame:
    import pandas as pd

    found = runs_of(tasks, result)
    runs = [found.get(task) for task in tasks]

    def labels(values: list[object]) -> object:
        return pd.Series(values, dtype=object).to_numpy()

    def times(values: list[int | None]) -> object:
        return pd.array(values, dtype="Int64")

    names = [task.name for task in tasks]
    widths = {len(name) if isinstance(name, tuple) else 0 for name in names}
    is_nested = len(widths) == 1 and widths != {0}
    index = pd.Index(names, name=None if is_nested else "task", tupleize_cols=is_nested)
    columns = {
        "job": labels([task.job for task in tasks]),
        "kind": labels([_stated_kind(task) for task in tasks]),
        "present": [run is not None for run in runs],
        "mode": labels([run.mode if run else None for run in runs]),
        "resources": labels(
            [", ".join(text_of(each.name) for each in run.demands) if run else None for run in runs]
        ),
        "setup": times([max(run.setups.values(), default=0) if run else None for run in runs]),
        "start": times([run.start if run else None for run in runs]),
        "duration": times([run.end - run.start if run else None for run in runs]),
        "end": times([run.end if run else None for run in runs]),
    }
    return pd.DataFrame(columns, index=index)


def chart_of(tasks: list[Task], resources: list[Resource], result: Result) -> Chart:
    """A lane for each machine and for each task that is on none; a load for other resources."""
    lanes: dict[Resource, Lane] = {}
    loads: dict[Resource, Load] = {}
    runs = runs_of(tasks, result)
    makespan = max((run.end for run in runs.values()), default=0)
    for resource in resources:
        name, outages = text_of(resource.name), resource.outages_until(makespan)
        if resource.is_machine:
            lanes[resource] = Lane(name, [], [outage[:2] for outage in outages])
        else:
            demands = sum(run.demands.get(resource, 0) for run in runs.values())
            capacity = demands if resource.capacity is None else result[resource.capacity]
            lost = [
                (start, end, result[units_lost(units, capacity)]) for start, end, units in outages
            ]
            loads[resource] = Load(name, capacity, [], lost)
    loose: list[Lane] = []
    has_jobs = any(task.job is not None for task in tasks)
    for task, run in runs.items():
        group = task.job if has_jobs else _stated_kind(task)
        bar = Bar(run.start, run.end, text_of(task.name), None if group is None else text_of(group))
        for resource, demand in run.demands.items():
            if resource in lanes:
                lanes[resource].bars.append(bar._replace(setup=run.setups.get(resource, 0)))
            else:
                loads[resource].uses.append((run.start, run.end, demand))
        if not any(resource in lanes for resource in run.demands):
            loose.append(Lane(bar.label, [bar._replace(label="")]))
    return Chart([*lanes.values(), *loose], list(loads.values()))
