"""Declares the resources, stock, jobs and tasks of a schedule, and completes its model."""

from __future__ import annotations

import math
import sys
from collections.abc import Hashable, Iterator, Mapping
from contextlib import contextmanager
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from unanim.aggregates import Aggregate, key_of
from unanim.catalogue import logic
from unanim.catalogue.values.extrema import maximum
from unanim.errors import ModelError
from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.nodes import as_boolean, common_owner
from unanim.expressions.numbers import is_endless
from unanim.expressions.traversal import bottom_up
from unanim.modelling.problem import DEFINITIONS, Constraint
from unanim.modelling.structures import Completion, Transaction
from unanim.scheduling.arguments import amounts_of, checked_modes
from unanim.scheduling.bookings import Bookings, stock_events
from unanim.scheduling.calendars import Calendar
from unanim.scheduling.checks import label, natural, text_of, whole
from unanim.scheduling.jobs import MAX_TOTAL, Job
from unanim.scheduling.lateness import Setting
from unanim.scheduling.resources import Resource
from unanim.scheduling.stock import Stock
from unanim.scheduling.tasks import Details, Task, checked_task
from unanim.support.timeline import Timeline

if TYPE_CHECKING:
    from unanim.model import Model

Place = tuple[str, int]


class Declarations:
    def __init__(
        self, model: Model, horizon: object, *, start: object = None, step: object = None
    ) -> None:
        if not hasattr(model, "_draft"):
            raise ModelError("a schedule needs its model first: `cp.Schedule(m, horizon=100)`")
        self.model = model
        if is_endless(horizon):
            raise ModelError("start times need a bound: give a horizon that is surely long enough")
        timeline = Timeline(start, step)
        self.horizon = natural(timeline.moment(horizon, "the horizon"), "the horizon")
        self.setting = Setting(timeline, self.horizon)
        self._maker: Any = model
        """What makes variables and adopts constraints. A saved model has them already."""
        self._tasks: dict[Hashable, Task] = {}
        self._resources: dict[Hashable, Resource] = {}
        self._stocks: dict[Hashable, Stock] = {}
        self._jobs: dict[Hashable, Job] = {}
        self._places: dict[object, Place] = {None: callers_place()}
        self._kinds: dict[Resource, dict[Hashable, None]] = {}
        """The kinds in use on each machine with set-ups, against which a new one is checked."""
        self._totals: dict[tuple[Any, ...], None] = {("makespan",): None}
        self._now: int | None = None
        self._last_completion: tuple[list[Constraint], dict[Hashable, Expr]] | None = None
        model._structures.append(self)

    @property
    def tasks(self) -> Mapping[Hashable, Task]:
        return MappingProxyType(self._tasks)

    @property
    def resources(self) -> Mapping[Hashable, Resource]:
        return MappingProxyType(self._resources)

    @property
    def jobs(self) -> Mapping[Hashable, Job]:
        return MappingProxyType(self._jobs)

    def resource(
        self,
        name: Hashable,
        capacity: object = 1,
        *,
        calendar: Calendar | None = None,
        unavailable: object = (),
        setup: object = None,
        setup_on: object = None,
        setup_cost: object = None,
        initial: Hashable = None,
        neighbours: bool = False,
    ) -> Resource:
        """A machine, or with a greater capacity a resource that tasks share.

        `unavailable` lists `(start, end)` periods, or `(start, end, units)` if only some are lost.
        `setup` is the time between tasks of different kinds: a number, a dict by `(from, to)`, or a
        DataFrame with a row for each kind before. `setup_cost` is given likewise, and `setup_on` is
        what else a set-up takes. The machine is first set up for `initial`.
        """
        name = _new_name(name, self._resources, "resource")
        owner = f"a set-up of resource {name!r}"
        helpers = None
        if setup_on is not None:
            helpers = amounts_of(setup_on, owner, self._resources, "resource")
        resource = Resource(
            name,
            self.setting.timeline,
            self.horizon,
            capacity=capacity,
            calendar=calendar,
            unavailable=unavailable,
            setup=setup,
            setup_on=helpers,
            setup_cost=setup_cost,
            initial=initial,
            neighbours=neighbours,
        )
        self._check_owner(resource.capacity, *(helpers or {}).values())
        with Transaction(self.model._draft, self._places, self._kinds, self._resources):
            self._places[resource] = callers_place()
            if resource.tables():
                self._kinds[resource] = {} if resource.initial is None else {resource.initial: None}
            self._resources[name] = resource
        return resource

    def stock(
        self,
        name: Hashable,
        initial: int = 0,
        *,
        deliveries: object = (),
        capacity: float = math.inf,
    ) -> Stock:
        """Material that never runs short or overflows. A delivery is `(time, amount)`."""
        name = _new_name(name, self._stocks, "stock")
        stock = Stock(name, self.setting.timeline, initial, deliveries, capacity)
        self._last_completion = None
        self._places[stock] = callers_place()
        self._stocks[name] = stock
        return stock

    def job(self, name: Hashable, *, due: object = None, weight: int = 1) -> Job:
        """Give a due date to the tasks that have this `job`, before or after they are made."""
        name = label(name, "a job's name")
        job = self._jobs.get(name) or Job(self.setting, name)
        if job.is_declared:
            raise ModelError(f"there is already a job named {name!r}")
        job.due, job.weight = self._due(due, weight, job.title)
        job.is_declared, self._last_completion = True, None
        self._jobs[name] = job
        return job

    def task(
        self,
        name: Hashable,
        duration: object = None,
        *,
        on: object = (),
        modes: Any = None,
        optional: bool = False,
        present: BoolExpr | bool | None = None,
        release: object = None,
        deadline: object = None,
        due: object = None,
        weight: int = 1,
        kind: Hashable = None,
        job: Hashable = None,
        pauses: bool = False,
        setup: bool = True,
        takes: object = (),
        makes: object = (),
    ) -> Task:
        """A task that takes `on`: a resource, a list of them, or a dict of their demands.

        In place of a duration, `modes` offers a choice: `{machine: duration}` or `{name: Mode}`.
        An `optional` task may be left out; one with `present` is done exactly if that holds.
        `kind`, by default its name, picks its set-up times. One that `pauses` may span closed time.
        It `takes` stock when it starts, and `makes` stock when it ends.
        """
        name = _new_name(name, self._tasks, "task")
        owner = f"task {name!r}"
        details = Details(
            checked_modes(owner, duration, modes, on, self._resources, self.setting.timeline),
            name if kind is None else label(kind, f"the kind of {owner}"),
            None if job is None else self._job_name(job, owner),
            _switch(pauses, "pauses", owner),
            _switch(setup, "setup", owner),
            *self._due(due, weight, owner),
            amounts_of(takes, owner, self._stocks, "stock"),
            amounts_of(makes, owner, self._stocks, "stock"),
        )
        kind, ways = details.kind if details.needs_setup else None, details.ways.values()
        self._check_owner(*details.takes.values(), *details.makes.values())
        for way in ways:
            self._check_owner(way.duration, *way.demands.values())
            for resource, demand in way.demands.items():
                resource.check(name, kind, demand, self._kinds.get(resource, ()))
        release = self._time(release, f"the release of {owner}", -1)
        deadline = self._time(deadline, f"the deadline of {owner}", 1)
        self._check_not_circular(owner, details.job, release, present, *(w.duration for w in ways))
        used = {resource for way in ways for resource in way.demands if kind is not None}
        kinds = [self._kinds[resource] for resource in used if resource in self._kinds]
        members = self._jobs[details.job].tasks if details.job in self._jobs else []
        place, self._last_completion = callers_place(), None

        with Transaction(self.model._draft, self._tasks, self._jobs, members, *kinds):
            presence = self._presence(name, optional, present)
            task = Task(self._maker, self.setting, name, len(self._tasks), presence, details)
            rules = [(DEFINITIONS, definition) for definition in task.definitions()]
            rules.append(("horizon", task.end <= self.horizon))
            if release is not None:
                rules.append(("releases", _if_present(task, task.start >= release)))
            if deadline is not None:
                rules.append(("deadlines", _if_present(task, task.end <= deadline)))
            if self._now is not None:
                rules.append(("from now", _if_present(task, task.setup_start >= self._now)))
            self._maker.adopt(Constraint(rule, title, *place) for title, rule in rules)
            for in_use in kinds:
                in_use[kind] = None
            if details.job is not None:
                self._jobs.setdefault(task.job, Job(self.setting, task.job)).tasks.append(task)
            self._tasks[name] = task
        return task

    def block(self, task: Task, until: Task) -> None:
        """A task keeps its machines from its end until the other starts, if that one is present."""
        for each in (task, until):
            if self._tasks.get(checked_task(each, "block").name) is not each:
                raise ModelError(f"task {each.name!r} is of another schedule")
        if task.hold is not None or task is until:
            other = task if task.hold is None else task.hold[0]
            raise ModelError(f"task {task.name!r} already keeps its machines for {other.name!r}")
        place, self._last_completion = callers_place(), None
        with Transaction(self.model._draft):
            least = min(task.duration.lower, self.horizon)
            held = self._maker.int_var(least, self.horizon, name=f"held[{text_of(task.name)}]")
            waits, span = task.start + held == until.start, task.end - task.start
            if task.is_optional or until.is_optional:
                waits = logic.if_then_else(task.present & until.present, waits, held == span)
            rules = waits, task.before(until)
            self._maker.adopt(Constraint(rule, "blocking", *place) for rule in rules)
            task.hold = until, held

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        """Around a call that makes many declarations."""
        self._last_completion = None
        parts = [*self._jobs.values(), *self._resources.values()]
        states = [
            {name: value[:] if type(value) is list else value for name, value in vars(part).items()}
            for part in parts
        ]
        try:
            with Transaction(self.model._draft, self._tasks, self._jobs, *self._kinds.values()):
                yield
        except BaseException:
            for part, state in zip(parts, states, strict=True):
                vars(part).update(state)
            raise

    def _job_name(self, job: object, owner: str) -> Hashable:
        if isinstance(job, Job) and self._jobs.get(job.name) is not job:
            raise ModelError(f"{owner} is in job {job.name!r} of another schedule")
        return job.name if isinstance(job, Job) else label(job, f"the job of {owner}")

    def _due(self, due: object, weight: object, owner: str) -> tuple[int | None, int]:
        what = f"the due date of {owner}"
        is_open = due is None or is_endless(due)
        time = None if is_open else whole(self.setting.timeline.moment(due, what), what)
        return time, natural(weight, f"the weight of {owner}")

    def _time(self, value: object, what: str, endless_sign: int) -> int | Expr | None:
        if value is None or is_endless(value, endless_sign):
            return None
        self._check_owner(value)
        time = self.setting.timeline.moment(value, what)
        return time if isinstance(time, Expr) else whole(time, what)

    def _presence(self, name: Hashable, optional: object, present: object) -> BoolExpr:
        advice = "; for a condition, use `present=`"
        is_optional = _switch(optional, "optional", f"task {name!r}", advice)
        if present is None and is_optional:
            return self.model.bool_var(f"present[{text_of(name)}]")
        self._check_owner(present)
        return as_boolean(True if present is None else present)

    def _check_owner(self, *values: object) -> None:
        for value in values:
            if isinstance(value, Expr):
                common_owner(self.model._draft.table, value.owner)

    def _check_not_circular(self, owner: str, job: Hashable, *values: object) -> None:
        roots = [each for each in values if isinstance(each, Expr)]
        keys: list[Any] = [key_of(node) for node in bottom_up(roots, 0)] if roots else []
        for key in keys:
            is_ours = isinstance(key, tuple) and key[0] == self.setting.token
            if is_ours and (key[1] != "job" or key[2] == job):
                what = "end of its job" if key[1] == "job" else key[1]
                raise ModelError(
                    f"{owner} depends on the {what}, which includes its own end: for the tasks "
                    "made so far, write `cp.max(task.end for task in plan.tasks.values())`"
                )

    def _total(self, *key: Any) -> Expr:
        """An expression over all tasks, which follows those that are made later."""
        most = self.horizon if key == ("makespan",) else MAX_TOTAL
        self._totals[key] = None
        return Aggregate((self.setting.token, *key), 0, most).node(self._present_total(*key))

    def _present_total(self, name: str, *measure: Any) -> Expr:
        tasks = self._tasks.values()
        if name == "makespan":
            return maximum([task.end for task in tasks] or 0)
        if name == "setup cost":
            return logic.sum([task.setup_cost for task in tasks if task.charges])
        dated = [each for each in (*tasks, *self._jobs.values()) if each.due is not None]
        return logic.sum([each.weight * each.present_lateness(*measure) for each in dated])

    def _completion(self) -> Completion:
        if self._last_completion is None:
            self._last_completion = list(self._constraints()), {}
        (constraints, aggregates), token = self._last_completion, self.setting.token
        for key in self._totals:
            if (token, *key) not in aggregates:
                aggregates[token, *key] = self._present_total(*key)
        for job in self._jobs.values():
            for measure in job.asked:
                if (key := (token, "job", job.name, *measure)) not in aggregates:
                    aggregates[key] = (
                        job.present_lateness(*measure) if measure else job.latest_end()
                    )
        return Completion(constraints, dict(aggregates))

    def _constraints(self) -> Iterator[Constraint]:
        tasks = list(self._tasks.values())
        bookings, events = Bookings(tasks, self.horizon), stock_events(tasks)
        for resource in bookings.by_resource:
            name, place = f"resource {text_of(resource.name)}", self._places[resource]
            yield from (Constraint(rule, name, *place) for rule in bookings.of(resource))
        # Apart from the others, so that an explanation names the task.
        misfits = bookings.misfits()
        for task in misfits:
            name = f"task {text_of(task.name)} fits no open period without a pause"
            yield Constraint(~task.present, name, *self._places[None])
        for rule in bookings.calendars(set(misfits)):
            yield Constraint(rule, "calendars", *self._places[None])
        for stock in self._stocks.values():
            if stock in events or stock.deliveries:
                rule = stock.constraint(events.get(stock, []))
                yield Constraint(rule, f"stock {text_of(stock.name)}", *self._places[stock])

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_last_completion": None}


def callers_place() -> Place:
    """That of the nearest caller outside this package."""
    caller = sys._getframe(1)
    while caller.f_back is not None and caller.f_globals.get("__package__") == __package__:
        caller = caller.f_back
    return caller.f_code.co_filename, caller.f_lineno


def _new_name(name: object, known: Mapping[Hashable, object], noun: str) -> Hashable:
    found = label(name, f"a {noun}'s name")
    if found in known:
        raise ModelError(f"there is already a {noun} named {found!r}")
    return found


def _switch(value: object, name: str, owner: str, advice: str = "") -> bool:
    if isinstance(value, Expr) or whole(value, f"`{name}` of {owner}") not in (0, 1):
        raise ModelError(f"`{name}` of {owner} is True or False{advice}")
    return bool(value)


def _if_present(task: Task, rule: BoolExpr) -> BoolExpr:
    return logic.implies(task.present, rule) if task.is_optional else rule
