"""Reads a solved schedule, as a table or as a chart."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from unanim.catalogue.resources.calendars import merged
from unanim.scheduling.checks import text_of
from unanim.scheduling.gantt import Bar, Chart, Due, Lane, Load
from unanim.scheduling.jobs import Job
from unanim.scheduling.lateness import Setting
from unanim.scheduling.resources import Resource, closed_time, units_lost
from unanim.scheduling.tasks import Task
from unanim.support.timeline import Timeline

if TYPE_CHECKING:
    import pandas as pd

    from unanim.result import Result


class Run(NamedTuple):
    """What a present task does in a solution."""

    mode: Hashable
    setup_start: int
    start: int
    work: int
    end: int
    release: int
    """When it leaves its machines."""
    demands: dict[Resource, int]
    setups: dict[Resource, int]
    """The set-up that it needs on each machine that has any."""


def runs_of(tasks: list[Task], result: Result) -> dict[Task, Run]:
    runs = {}
    for task in tasks:
        if result[task.present]:
            mode = next(name for name, chosen in task.modes.items() if result[chosen])
            times = [result[each] for each in (task.setup_start, task.start, task.work, task.end)]
            release = times[3] if task.hold is None else times[1] + result[task.hold[1]]
            first, start, work, end = times
            demands = result[task.ways[mode].demands]
            runs[task] = Run(mode, first, start, work, end, release, demands, {})
    last: dict[Resource, Hashable] = {}
    for task, run in sorted(runs.items(), key=lambda item: item[1].start):
        for resource in run.demands if task.details.needs_setup else ():
            length = run.release - run.start if resource.setup_on is None else run.work
            if resource.setups is not None and length > 0:
                old = last.get(resource, resource.initial)
                run.setups[resource] = 0 if old is None else resource.setups.between(old, task.kind)
                last[resource] = task.kind
    return runs


def _stated_kind(task: Task) -> Hashable:
    return None if task.kind == task.name else task.kind


def _table(names: list[Hashable], title: str, columns: dict[str, Any]) -> pd.DataFrame:
    import pandas as pd

    widths = {len(name) if isinstance(name, tuple) else 0 for name in names}
    is_nested = len(widths) == 1 and widths != {0}
    index = pd.Index(names, name=None if is_nested else title, tupleize_cols=is_nested)
    return pd.DataFrame(columns, index=index)


def _lateness(dues: list[int | None], ends: list[int | None], timeline: Timeline) -> dict[str, Any]:
    pairs = zip(dues, ends, strict=True)
    late = [None if due is None or end is None else max(end - due, 0) for due, end in pairs]
    return {"due": timeline.moments(dues), "tardiness": timeline.lengths(late)}


def frame_of(tasks: list[Task], result: Result, timeline: Timeline) -> pd.DataFrame:
    import pandas as pd

    found = runs_of(tasks, result)
    runs = [found.get(task) for task in tasks]

    def labels(values: list[object]) -> object:
        return pd.Series(values, dtype=object).to_numpy()

    ends = [run.end if run else None for run in runs]
    columns = {
        "job": labels([task.job for task in tasks]),
        "kind": labels([_stated_kind(task) for task in tasks]),
        "present": [run is not None for run in runs],
        "mode": labels([run.mode if run else None for run in runs]),
        "resources": labels(
            [", ".join(text_of(each.name) for each in run.demands) if run else None for run in runs]
        ),
        "setup": timeline.lengths(
            max(run.setups.values(), default=0) if run else None for run in runs
        ),
    }
    if any(task.setters for task in tasks):
        columns["setup_start"] = timeline.moments(run.setup_start if run else None for run in runs)
    columns["start"] = timeline.moments(run.start if run else None for run in runs)
    columns["duration"] = timeline.lengths(run.work if run else None for run in runs)
    columns["end"] = timeline.moments(ends)
    if any(task.due is not None for task in tasks):
        columns |= _lateness([task.due for task in tasks], ends, timeline)
    return _table([task.name for task in tasks], "task", columns)


def frame_of_jobs(jobs: list[Job], result: Result, timeline: Timeline) -> pd.DataFrame:
    done = [[task for task in job.tasks if result[task.present]] for job in jobs]
    starts = [min((result[task.start] for task in tasks), default=None) for tasks in done]
    ends = [max((result[task.end] for task in tasks), default=None) for tasks in done]
    columns = {"start": timeline.moments(starts), "end": timeline.moments(ends)}
    columns |= _lateness([job.due for job in jobs], ends, timeline)
    return _table([job.name for job in jobs], "job", columns | {"weight": [j.weight for j in jobs]})


def chart_of(
    tasks: list[Task],
    jobs: Mapping[Hashable, Job],
    resources: list[Resource] | None,
    shows_all: bool,
    period: tuple[int, int] | None,
    setting: Setting,
    result: Result,
) -> Chart:
    """A lane for each machine and a load for other resources; with None, a lane for each job."""
    lanes: dict[object, Lane] = {}
    loads: dict[Resource, Load] = {}
    runs = runs_of(tasks, result)
    last = period[1] if period else max((run.end for run in runs.values()), default=0)
    for resource in resources or ():
        name, outages = text_of(resource.name), resource.outages_until(last)
        if resource.is_machine:
            lanes[resource] = Lane(name, [], [outage[:2] for outage in outages], [])
        else:
            demands = sum(run.demands.get(resource, 0) for run in runs.values())
            capacity = demands if resource.capacity is None else result[resource.capacity]
            lost = [
                (start, end, result[units_lost(units, capacity)]) for start, end, units in outages
            ]
            loads[resource] = Load(name, capacity, [], lost)
    finishers = {
        max(done, key=lambda task: runs[task].end): job.due
        for job in jobs.values()
        if job.due is not None and (done := [task for task in job.tasks if task in runs])
    }
    for task, run in runs.items():
        group = task.job if jobs else _stated_kind(task)
        bar = _bar(task, run, None if group is None else text_of(group))
        _add_loads(loads, task, run, result)
        _add_setting_up(lanes, task, run, bar.group)
        places: list[object] = [resource for resource in run.demands if resource in lanes]
        if resources is None and task.job is not None:
            places = [jobs[task.job]]
            lanes.setdefault(places[0], Lane(text_of(task.job), [], (), []))
        elif not places and (shows_all or resources is None):
            places, lanes[task] = [task], Lane(bar.label, [], (), [])
            bar = bar._replace(label="")
        for place in places:
            setup = run.setups.get(place, 0) if isinstance(place, Resource) else 0
            if isinstance(place, Resource) and place.setup_on is not None:
                setup = run.start - run.setup_start
            lanes[place].bars.append(bar._replace(setup=setup))
            dues = [due for due in (task.due, finishers.get(task)) if due is not None]
            lanes[place] = lanes[place]._replace(
                dues=[*lanes[place].dues, *(Due(due, bar.group) for due in dues)]
            )
    return Chart(list(lanes.values()), list(loads.values()), setting.timeline, period)


def _bar(task: Task, run: Run, group: str | None) -> Bar:
    pauses = [(run.end, run.release)] * (run.end < run.release)
    if run.setup_start + sum(run.setups.values()) < run.start or run.start + run.work < run.end:
        closed = merged(closed_time(run.demands))
        pauses[:0] = [each for each in closed if run.setup_start < each[0] < run.end]
    return Bar(run.start, run.release, text_of(task.name), group, 0, pauses)


def _add_setting_up(lanes: dict[object, Lane], task: Task, run: Run, group: str | None) -> None:
    """A setter of capacity 1 has a lane, in which each set-up is a bar."""
    if run.mode in task.setters and run.setup_start < run.start:
        machine = task.setters[run.mode]
        helpers = list(machine.setup_on or ())
        closed = merged(closed_time([machine, *helpers]))
        pauses = [each for each in closed if run.setup_start < each[0] < run.start]
        for helper in helpers:
            if helper in lanes:
                lanes[helper].bars.append(Bar(run.setup_start, run.start, "", group, 0, pauses))


def _add_loads(loads: dict[Resource, Load], task: Task, run: Run, result: Result) -> None:
    uses = [(each, run.start, run.end, demand) for each, demand in run.demands.items()]
    if run.mode in task.setters:
        helpers = (task.setters[run.mode].setup_on or {}).items()
        uses += [(each, run.setup_start, run.start, result[demand]) for each, demand in helpers]
    for resource, start, end, demand in uses:
        if resource in loads:
            loads[resource].uses.append((start, end, demand))
