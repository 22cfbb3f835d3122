"""The tasks and resources of one schedule."""

from __future__ import annotations

import os
import sys
from collections.abc import Hashable, Iterable, Mapping
from functools import partial
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from unanim.aggregates import Aggregate, Aggregates, mentions
from unanim.catalogue import logic
from unanim.catalogue.values.extrema import maximum
from unanim.errors import ModelError
from unanim.expressions.base import BoolExpr, Expr, Operand
from unanim.expressions.nodes import as_boolean, common_owner
from unanim.expressions.numbers import is_endless
from unanim.modelling.problem import DEFINITIONS, Constraint
from unanim.modelling.structures import Completion, Transaction
from unanim.plotting import picture
from unanim.scheduling.checks import amount, entries, label, natural, text_of, whole
from unanim.scheduling.outcome import chart_of, frame_of
from unanim.scheduling.resources import Booking, Resource
from unanim.scheduling.tasks import CheckedMode, Mode, Task

if TYPE_CHECKING:
    from pathlib import Path

    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from unanim.model import Model
    from unanim.result import Result

Place = tuple[str, int]


class Schedule:
    """Tasks that run between 0 and `horizon`. The model always respects their resources."""

    def __init__(self, model: Model, horizon: int) -> None:
        if not hasattr(model, "_draft"):
            raise ModelError("a schedule needs its model first: `cp.Schedule(m, horizon=100)`")
        self.model = model
        if is_endless(horizon):
            raise ModelError("start times need a bound: give a horizon that is surely long enough")
        self.horizon = natural(horizon, "the horizon")
        self._tasks: dict[Hashable, Task] = {}
        self._resources: dict[Hashable, Resource] = {}
        self._places: dict[Resource, Place] = {}
        self._kinds: dict[Resource, dict[Hashable, None]] = {}
        """The kinds in use on each machine with set-ups, against which a new one is checked."""
        self._makespan_key = ("makespan", os.urandom(8))
        self._last_completion: tuple[Task | None, Completion] | None = None
        model._structures.append(self)

    @property
    def tasks(self) -> Mapping[Hashable, Task]:
        return MappingProxyType(self._tasks)

    @property
    def resources(self) -> Mapping[Hashable, Resource]:
        return MappingProxyType(self._resources)

    @property
    def makespan(self) -> Expr:
        """The latest end of all its tasks, including those that are made later."""
        return Aggregate(self._makespan_key, 0, self.horizon).node(self._latest_end())

    def resource(
        self,
        name: Hashable,
        capacity: Operand = 1,
        *,
        setup: object = None,
        initial: Hashable = None,
        unavailable: object = (),
    ) -> Resource:
        """A machine, or with a greater capacity a resource that tasks share.

        `setup` is the time between tasks of different kinds: a number, a dict by `(from, to)`, or a
        DataFrame with a row for each kind before. The machine is first set up for `initial`.
        `unavailable` lists `(start, end)` periods, or `(start, end, units)` if only some are lost.
        """
        name = label(name, "a resource's name")
        if name in self._resources:
            raise ModelError(f"there is already a resource named {name!r}")
        resource = Resource(name, capacity, setup, initial, unavailable)
        self._check_owner(resource.capacity)
        with Transaction(self.model._draft, self._places, self._kinds, self._resources):
            self._places[resource] = _callers_place()
            if resource.changeovers is not None:
                self._kinds[resource] = {} if resource.initial is None else {resource.initial: None}
            self._resources[name] = resource
        return resource

    def task(
        self,
        name: Hashable,
        duration: Operand | None = None,
        *,
        on: object = (),
        modes: Any = None,
        optional: bool = False,
        present: BoolExpr | bool | None = None,
        release: Operand | None = None,
        deadline: Operand | None = None,
        kind: Hashable = None,
        job: Hashable = None,
    ) -> Task:
        """A task that takes `on`: a resource, a list of them, or a dict of their demands.

        In place of a duration, `modes` offers a choice: `{machine: duration}` or `{name: Mode}`.
        An `optional` task may be left out; one with `present` is done exactly if that holds.
        `kind`, by default its name, picks its set-up times, and `job` its colour in a chart.
        """
        name = label(name, "a task's name")
        owner = f"task {name!r}"
        if name in self._tasks:
            raise ModelError(f"there is already a task named {name!r}")
        kind = name if kind is None else label(kind, f"the kind of {owner}")
        job = None if job is None else label(job, f"the job of {owner}")
        ways = self._ways(owner, duration, self._demands(on, owner), modes)
        for way in ways.values():
            self._check_owner(way.duration, *way.demands.values())
            for resource, demand in way.demands.items():
                resource.check(name, kind, demand, self._kinds.get(resource, ()))
        release = self._time(release, f"the release of {owner}", -1)
        deadline = self._time(deadline, f"the deadline of {owner}", 1)
        self._check_not_circular(owner, release, present, *(way.duration for way in ways.values()))
        used = {resource for way in ways.values() for resource in way.demands}
        kinds = [self._kinds[resource] for resource in used if resource in self._kinds]
        place = _callers_place()

        with Transaction(self.model._draft, self._tasks, *kinds):
            presence = self._presence(name, optional, present)
            task = Task(self.model, name, ways, self.horizon, presence, kind, job)
            rules = [(DEFINITIONS, definition) for definition in task.definitions()]
            rules.append(("horizon", task.end <= self.horizon))
            if release is not None:
                rules.append(("releases", _if_present(task, task.start >= release)))
            if deadline is not None:
                rules.append(("deadlines", _if_present(task, task.end <= deadline)))
            self.model.adopt(Constraint(rule, title, *place) for title, rule in rules)
            for in_use in kinds:
                in_use[kind] = None
            self._tasks[name] = task
        return task

    def chain(
        self, tasks: Iterable[Task], delay: Operand = 0, max_delay: Operand | None = None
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

    def to_frame(self, result: Result) -> pd.DataFrame:
        """A row for each task, under its name. An absent task has no times."""
        return frame_of(list(self._tasks.values()), result)

    def plot(
        self,
        result: Result,
        file: str | Path | None = None,
        *,
        ax: Axes | None = None,
        overwrite: bool = False,
    ) -> Figure:
        """A Gantt chart, also written to `file` if there is one."""
        return picture(partial(self.paint, result), file, ax=ax, overwrite=overwrite)

    def paint(self, result: Result, axes: Axes) -> None:
        chart_of(list(self._tasks.values()), list(self._resources.values()), result).paint(axes)

    def _ways(
        self, owner: str, duration: object, common: dict[Resource, int | Expr], modes: Any
    ) -> dict[Hashable, CheckedMode]:
        if (duration is None) == (modes is None):
            raise ModelError(f"{owner} needs either a duration or `modes`, and not both")
        if modes is None:
            return {None: CheckedMode(amount(duration, f"the duration of {owner}"), common)}
        choices = entries(modes)
        if choices is None:
            raise ModelError(
                f"the modes of {owner} must be a dict or a Series, as in `{{saw: 4, laser: 2}}`"
            )
        ways: dict[Hashable, CheckedMode] = {}
        for key, value in choices:
            mode = value if isinstance(value, Mode) else Mode(value, {key: 1})
            name = key.name if isinstance(key, Resource) else label(key, f"a mode of {owner}")
            if name in ways:
                raise ModelError(f"{owner} has the mode {name!r} twice")
            demands = self._demands(mode.on, owner, common)
            ways[name] = CheckedMode(
                amount(mode.duration, f"the duration of {owner} in mode {name!r}"), demands
            )
        if not ways:
            raise ModelError(f"{owner} has no modes, so it cannot be done")
        return ways

    def _demands(
        self, on: Any, owner: str, common: dict[Resource, int | Expr] | None = None
    ) -> dict[Resource, int | Expr]:
        pairs = entries(on)
        if pairs is None:
            is_one = isinstance(on, str) or not isinstance(on, Iterable)
            is_one = is_one or (isinstance(on, tuple) and on in self._resources)
            pairs = [(each, 1) for each in ([on] if is_one else on)]
        demands = dict(common or {})
        for key, value in pairs:
            resource = self._find(key, owner)
            if resource in demands:
                raise ModelError(f"{owner} takes resource {resource.name!r} twice")
            demand = amount(value, f"the demand of {owner} for {resource.name!r}")
            if not isinstance(demand, int) or demand > 0:
                demands[resource] = demand
        return demands

    def _find(self, key: object, owner: str) -> Resource:
        if isinstance(key, Resource):
            if key not in self._places:
                raise ModelError(f"{owner} takes resource {key.name!r} of another schedule")
            return key
        name = label(key, f"a resource of {owner}")
        if name not in self._resources:
            known = ", ".join(map(repr, list(self._resources)[:20])) or "none yet"
            raise ModelError(f"{owner} takes {name!r}, which is no resource; there are {known}")
        return self._resources[name]

    def _time(self, value: object, what: str, endless_sign: int) -> int | Expr | None:
        if is_endless(value, endless_sign):
            return None
        self._check_owner(value)
        return value if value is None or isinstance(value, Expr) else whole(value, what)

    def _presence(self, name: Hashable, optional: object, present: object) -> BoolExpr:
        if isinstance(optional, Expr) or whole(optional, f"`optional` of task {name!r}") not in (
            0,
            1,
        ):
            raise ModelError(
                f"`optional` of task {name!r} is True or False; for a condition, use `present=`"
            )
        if present is None:
            return (
                self.model.bool_var(f"present[{text_of(name)}]") if optional else as_boolean(True)
            )
        self._check_owner(present)
        return as_boolean(present)

    def _check_owner(self, *values: object) -> None:
        for value in values:
            if isinstance(value, Expr):
                common_owner(self.model._draft.table, value.owner)

    def _check_not_circular(self, owner: str, *values: object) -> None:
        if any(isinstance(each, Expr) and mentions(each, self._makespan_key) for each in values):
            raise ModelError(
                f"{owner} depends on the makespan, which includes its own end: for the tasks made "
                "so far, write `cp.max(task.end for task in plan.tasks.values())`"
            )

    def _latest_end(self) -> Expr:
        return maximum([task.end for task in self._tasks.values()] if self._tasks else 0)

    def _completion(self) -> Completion:
        """One constraint for each resource in use, and the makespan."""
        # Only a new task changes it.
        newest, known = next(reversed(self._tasks.values()), None), self._last_completion
        if known is None or known[0] is not newest:
            aggregates: Aggregates = {self._makespan_key: self._latest_end()}
            known = newest, Completion(self._resource_constraints(), aggregates)
            self._last_completion = known
        return known[1]

    def _resource_constraints(self) -> list[Constraint]:
        bookings: dict[Resource, list[Booking]] = {}
        for task in self._tasks.values():
            for resource, booking in task.bookings():
                bookings.setdefault(resource, []).append(booking)
        return [
            Constraint(
                each.constraint(booked), f"resource {text_of(each.name)}", *self._places[each]
            )
            for each, booked in bookings.items()
        ]

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_last_completion": None}

    def __repr__(self) -> str:
        sizes = f"{len(self._tasks)} tasks, {len(self._resources)} resources"
        return f"<Schedule of {sizes}, horizon {self.horizon}>"


def _if_present(task: Task, rule: BoolExpr) -> BoolExpr:
    return logic.implies(task.present, rule) if task.is_optional else rule


def _callers_place() -> Place:
    caller = sys._getframe(2)
    return caller.f_code.co_filename, caller.f_lineno
