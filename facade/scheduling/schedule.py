"""The tasks and resources of one schedule."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from functools import partial
from itertools import combinations, pairwise
from typing import TYPE_CHECKING, Any

from unanim.catalogue import logic
from unanim.errors import ModelError
from unanim.expressions.base import BoolExpr, Expr
from unanim.modelling.problem import Constraint
from unanim.plotting import picture
from unanim.scheduling.arguments import find
from unanim.scheduling.calendars import Calendar, read_outages
from unanim.scheduling.checks import entries, whole
from unanim.scheduling.declarations import Declarations, callers_place
from unanim.scheduling.entries import schedule_entry
from unanim.scheduling.jobs import Job
from unanim.scheduling.lateness import EARLY, TARDY
from unanim.scheduling.operations import read_operations
from unanim.scheduling.outcome import chart_of, frame_of, frame_of_jobs
from unanim.scheduling.replanning import (
    Changes,
    changes_of,
    from_now,
    hint_of,
    is_frozen,
    read_earlier,
)
from unanim.scheduling.resources import Resource
from unanim.scheduling.tasks import Mode, Task

if TYPE_CHECKING:
    from pathlib import Path

    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from unanim.result import Result

__all__ = ["Calendar", "Job", "Mode", "Resource", "Schedule", "Task"]


class Schedule(Declarations):
    """Tasks that run between 0 and `horizon`. The model always respects their resources.

    With a `start` and a `step`, times may be given as dates and durations, and come back as those.
    """

    @property
    def makespan(self) -> Expr:
        """The latest end of all its tasks, including those that are made later."""
        return self._total("makespan")

    @property
    def setup_cost(self) -> Expr:
        """The cost of all set-ups on the machines that have a `setup_cost`."""
        return self._total("setup cost")

    def tardiness(self, calendar: Calendar | None = None) -> Expr:
        """The weighted tardiness of all jobs and tasks that have a due date."""
        return self._total("lateness", TARDY, self.setting.periods(calendar))

    def earliness(self, calendar: Calendar | None = None) -> Expr:
        """The weighted earliness of all jobs and tasks that have a due date."""
        return self._total("lateness", EARLY, self.setting.periods(calendar))

    def steps(self, time: object) -> int:
        """A date or a duration as the number that stands for it in expressions."""
        return whole(self.setting.timeline.moment(time, "the time"), "the time")

    def date(self, steps: int) -> Any:
        """The timestamp that a number stands for; without a `start`, the duration."""
        return self.setting.timeline.moments([whole(steps, "the time")])[0]

    def chain(
        self, tasks: Iterable[Task], delay: object = 0, max_delay: object = None
    ) -> list[BoolExpr]:
        """Constraints by which each present task comes `before` the next present one."""
        rules: list[BoolExpr] = []
        earlier: list[Task] = []
        for task in tasks:
            if not isinstance(task, Task):
                raise ModelError(f"`chain` takes tasks, not {task!r:.80}")
            between: list[BoolExpr] = []
            for other in reversed(earlier):
                rule = other.before(task, delay, max_delay)
                rules.append(logic.any([*between, rule]) if between else rule)
                between.append(other.present)
            earlier = [*earlier, task] if task.is_optional else [task]
        return rules

    def same_order(self, machines: Iterable[object]) -> list[BoolExpr]:
        """Constraints by which the jobs made so far pass all these machines in one order."""
        orders: dict[tuple[Job, Job], list[tuple[list[BoolExpr], BoolExpr]]] = {}
        for key in machines:
            machine = find(key, "`same_order`", self._resources, "resource")
            visits = {job: found for job in self._jobs.values() if (found := _visit(job, machine))}
            for (a, first), (b, second) in combinations(visits.items(), 2):
                flags = [task.uses(machine) for task in (first, second)]
                excuses = [~flag for flag in flags if flag.lower == 0]
                orders.setdefault((a, b), []).append((excuses, first.start < second.start))
        rules = []
        for known in orders.values():
            is_sure = not any(excuses for excuses, _ in known)
            for (excuses, order), (more, other) in (
                pairwise(known) if is_sure else combinations(known, 2)
            ):
                rules.append(
                    order == other if is_sure else logic.any([*excuses, *more, order == other])
                )
        return rules

    def tasks_from(
        self,
        operations: pd.DataFrame,
        *,
        delay: object = 0,
        max_delay: object = None,
        blocking: bool = False,
        **columns: object,
    ) -> dict[Hashable, Task]:
        """A task named `(job, step)` for each step of each job, which runs after the step before.

        A row has a `job`, a `step`, a `machine` and a `duration`; several rows for one step are its
        modes. The keywords name the columns for these, for the `due` and `weight` of a job, and for
        other arguments of `task`.
        """
        jobs = read_operations(operations, columns)
        made: dict[Hashable, Task] = {}
        with self._transaction():
            for job, (of_job, steps) in jobs.items():
                tasks = [self.task((job, step), job=job, **each) for step, each in steps.items()]
                if of_job:
                    self.job(job, **of_job)
                rules, place = self.chain(tasks, delay, max_delay), callers_place()
                self.model.adopt(Constraint(rule, "routing", *place) for rule in rules)
                for first, second in pairwise(tasks) if blocking else ():
                    self.block(first, second)
                made |= {task.name: task for task in tasks}
        return made

    def replan(self, earlier: pd.DataFrame, now: object, *, unavailable: Any = None) -> Changes:
        """Keep what had started by `now` in a table from `to_frame`, and start the rest from then.

        `unavailable` gives, by resource, periods that have since been lost. The earlier schedule
        becomes the model's hint. What is returned measures the changes, for the objective.
        """
        timeline, tasks, place = self.setting.timeline, list(self._tasks.values()), callers_place()
        time = whole(timeline.moment(now, "`now`"), "`now`")
        old = read_earlier(earlier, tasks, timeline)
        if (given := entries(unavailable or {})) is None:
            raise ModelError("`unavailable` is a dict, as in `{'mill': [(start, end)]}`")
        with self._transaction():
            for key, periods in given:
                resource = find(key, "`unavailable`", self._resources, "resource")
                what = f"an unavailable period of resource {resource.name!r}"
                resource.lose(read_outages(periods, timeline, what))
            frozen = {task: old[task] for task in tasks if is_frozen(task, old.get(task), time)}
            rules = [
                (rule, "frozen")
                for task, run in frozen.items()
                for rule in (task.start == run.start, task.modes[run.mode])
            ]
            others = [task for task in tasks if task not in frozen]
            rules += [(from_now(task, old.get(task), time), "from now") for task in others]
            self.model.adopt(Constraint(rule, name, *place) for rule, name in rules)
        self.model.hint(hint_of(old, self.horizon))
        self._now = max(time, self._now or 0)
        return changes_of({task: run for task, run in old.items() if task not in frozen})

    def to_frame(self, result: Result, by: str = "task") -> pd.DataFrame:
        """A row for each task or, `by="job"`, for each job. What is absent has no times."""
        if by not in ("task", "job"):
            raise ModelError(f"`by` is 'task' or 'job', not {by!r:.80}")
        if by == "job":
            return frame_of_jobs(list(self._jobs.values()), result, self.setting.timeline)
        return frame_of(list(self._tasks.values()), result, self.setting.timeline)

    def plot(
        self,
        result: Result,
        file: str | Path | None = None,
        *,
        lanes: Any = None,
        period: Any = None,
        ax: Axes | None = None,
        overwrite: bool = False,
    ) -> Figure:
        """A Gantt chart, also written to `file` if there is one.

        `lanes` is a list of resources, or "jobs"; `period` is `(start, end)`.
        """
        paint = partial(self.paint, result, lanes=lanes, period=period)
        return picture(paint, file, ax=ax, overwrite=overwrite)

    def paint(self, result: Result, axes: Axes, *, lanes: Any = None, period: Any = None) -> None:
        shown: list[Resource] | None = list(self._resources.values())
        if isinstance(lanes, str) and lanes == "jobs":
            shown = None
        elif lanes is not None:
            keys = [lanes] if isinstance(lanes, (str, Resource)) else lanes
            shown = [find(key, "`lanes`", self._resources, "resource") for key in keys]
        span = None
        if period is not None:
            start, end, _ = read_outages([period], self.setting.timeline, "the period")[0]
            span = max(start, 0), min(end, self.horizon)
            if span[0] >= span[1]:
                raise ModelError("the period has no time between the start and the horizon")
        tasks = list(self._tasks.values())
        chart_of(tasks, self._jobs, shown, lanes is None, span, self.setting, result).paint(axes)

    def _saved(self) -> tuple[bytes, dict[str, Any]]:
        return self.setting.token, schedule_entry(self)

    def __repr__(self) -> str:
        sizes = f"{len(self._tasks)} tasks, {len(self._resources)} resources"
        return f"<Schedule of {sizes}, horizon {self.horizon}>"


def _visit(job: Job, machine: Resource) -> Task | None:
    tasks = [
        task for task in job.tasks if any(machine in way.demands for way in task.ways.values())
    ]
    if len(tasks) > 1:
        raise ModelError(f"job {job.name!r} has several tasks on {machine.name!r}, so no one place")
    return tasks[0] if tasks else None
