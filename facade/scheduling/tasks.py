"""A task's variables, and the constraints that tie them together."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import Any, NamedTuple

from unanim.catalogue import logic
from unanim.errors import ModelError
from unanim.expressions.base import BoolExpr, Expr, Operand
from unanim.expressions.nodes import as_boolean, as_expression, is_constant
from unanim.expressions.numbers import is_endless
from unanim.scheduling.checks import text_of
from unanim.scheduling.lateness import Dated, Setting
from unanim.scheduling.resources import Resource
from unanim.scheduling.stock import Stock

NOBODY = -1
MAX_TASKS = 1 << 20
"""The bound of a neighbour's number, until the model is read and all tasks are known."""


class Mode(NamedTuple):
    """One way to do a task: for so long, `on` a resource, a list, or a dict of their demands."""

    duration: object
    on: object = ()


class CheckedMode(NamedTuple):
    """A mode that has been checked."""

    duration: int | Expr
    demands: dict[Resource, int | Expr]


class Details(NamedTuple):
    """The checked arguments of a task that make none of its constraints at once."""

    ways: dict[Hashable, CheckedMode]
    kind: Hashable
    job: Hashable
    pauses: bool
    needs_setup: bool
    due: int | None
    weight: int
    takes: dict[Stock, int | Expr]
    makes: dict[Stock, int | Expr]


class Task(Dated):
    """Made by `Schedule.task`. While it is absent, its `start`, `duration` and `end` are all 0."""

    def __init__(
        self,
        maker: Any,
        setting: Setting,
        name: Hashable,
        number: int,
        present: BoolExpr,
        details: Details,
    ) -> None:
        """`maker` has the `int_var` and `bool_var` of a model."""
        super().__init__(setting, f"task {name!r}", details.due, details.weight)
        self.name = name
        self.number = number
        """Its place among the schedule's tasks, from 0."""
        self.kind = details.kind
        self.job = details.job
        self.details, self.ways = details, details.ways
        self.present = present
        self.is_optional = not (is_constant(present) and present.lower == 1)
        self.variables: list[Expr] = []
        """Those that it has made, in order."""
        self._maker = maker
        self.start = self._int_var("start", 0, setting.horizon)
        self.modes: dict[Hashable, BoolExpr] = {mode: self._flag(mode) for mode in self.ways}
        """For each mode, by name, whether the task is done that way."""
        self._lengths = [way.duration for way in self.ways.values()]
        self.work = self._work_if_present()
        """Equal to the duration while the task is present, and a constant if it can be."""
        self.duration: Expr = self.work
        if self.is_optional and is_constant(self.work):
            self.duration = self.work.lower * present
        self.end: Expr = self.start + self.duration
        self.span = self.work
        """From its start to its end, pauses included, while it is present."""
        if details.pauses:
            self.span = self._int_var("span", min(self.duration.lower, setting.horizon))
            self.end = self._int_var("end", 0)
        self.hold: tuple[Task, Expr] | None = None
        """The task that it waits for on its machines, and how long it then has them."""
        self._declare_sequence()
        del self._maker

    def _int_var(self, role: str, lower: int, upper: int | None = None, **values: Any) -> Expr:
        bounds = () if values else (lower, self.setting.horizon if upper is None else upper)
        name = f"{role}[{text_of(self.name)}]"
        self.variables.append(self._maker.int_var(*bounds, name=name, **values))
        return self.variables[-1]

    def _flag(self, mode: Hashable) -> BoolExpr:
        if len(self.ways) == 1:
            return self.present
        flag: BoolExpr = self._maker.bool_var(f"mode[{text_of(self.name)}: {text_of(mode)}]")
        self.variables.append(flag)
        return flag

    def _work_if_present(self) -> Expr:
        constants = {length for length in self._lengths if isinstance(length, int)}
        if not all(isinstance(length, int) for length in self._lengths):
            lengths = [as_expression(length) for length in self._lengths]
            if len(lengths) == 1 and not self.is_optional:
                return lengths[0]
            least = 0 if self.is_optional else min(length.lower for length in lengths)
            return self._int_var("duration", least, max(length.upper for length in lengths))
        if len(constants) == 1:
            return as_expression(constants.pop())
        return self._int_var(
            "duration", 0, values=constants | {0} if self.is_optional else constants
        )

    def _declare_sequence(self) -> None:
        """The variables that depend on its neighbours, if a machine of its asks for them."""
        needs_setup = self.details.needs_setup
        self.setters = self._machines("set-ups that take working time", needs_setup, "setup_on")
        self.charges = self._machines("set-up costs", needs_setup, "costs")
        self.orders = self._machines("neighbours", True, "has_neighbours")
        self.setup_start = self.start
        self.setup_work = self.setup_span = self.setup_cost = as_expression(0)
        if self.setters:
            tables = [machine.setups for machine in self.setters.values() if machine.setups]
            self.setup_work = self._int_var("setup", 0, max(t.greatest(self.kind) for t in tables))
            self.setup_span = self._int_var("setup span", 0)
            self.setup_start = self._int_var("setup start", 0)
        if self.charges:
            tables = [machine.costs for machine in self.charges.values() if machine.costs]
            most = max(table.greatest(self.kind) for table in tables)
            self.setup_cost = self._int_var("setup cost", 0, most)
        sides = ("previous", "next") if self.orders else ()
        self._neighbours = [self._int_var(side, NOBODY, MAX_TASKS) for side in sides]

    def _machines(self, what: str, is_wanted: bool, mark: str) -> dict[Hashable, Resource]:
        """By mode, the one machine that has the attribute `mark`."""
        found = {}
        for mode, way in self.ways.items() if is_wanted else ():
            machines = [each for each in way.demands if getattr(each, mark) not in (None, False)]
            if len(machines) > 1:
                raise ModelError(
                    f"task {self.name!r} takes {machines[0].name!r} and {machines[1].name!r} at "
                    f"once, but only one of them can have {what}"
                )
            if machines:
                found[mode] = machines[0]
        return found

    @property
    def previous(self) -> Expr:
        """The `number` of the task before it on its machine; -1 if there is none."""
        return self._neighbour(0)

    @property
    def next(self) -> Expr:
        """The `number` of the task after it on its machine; -1 if there is none."""
        return self._neighbour(1)

    def follows(self, other: Task) -> BoolExpr:
        """Whether it comes directly after the other on its machine."""
        return self.previous == checked_task(other, "follows").number

    def _neighbour(self, side: int) -> Expr:
        if not self._neighbours:
            raise ModelError(f"task {self.name!r} is on no machine made with `neighbours=True`")
        return self._neighbours[side]

    def ending(self) -> tuple[Expr, BoolExpr]:
        return self.end, self.present

    def definitions(self) -> Iterator[BoolExpr]:
        """Constraints that leave one value for each variable that the schedule does not choose."""
        if len(self.modes) > 1:
            yield logic.sum(self.modes.values()) == self.present
        if self.is_optional:
            yield self.present | (self.start == 0)
        yield from self._work_definitions()
        if self.details.pauses:
            yield from (self.start + self.span == self.end, self.span >= self.duration)
            if self.is_optional:
                yield self.present | (self.span == 0)
        if self.setters:
            yield self.setup_start + self.setup_span == self.start
            yield self.setup_span >= self.setup_work
            yield from self._unless_on(self.setters, self.setup_span == 0)
        if self.charges:
            yield from self._unless_on(self.charges, self.setup_cost == 0)
        for each in self._neighbours:
            yield from self._unless_on(self.orders, each == NOBODY)

    def _work_definitions(self) -> Iterator[BoolExpr]:
        work = self.work
        if is_constant(work) or work is self._lengths[0]:
            return
        choices = list(zip(self._lengths, self.modes.values(), strict=True))
        if self.is_optional:
            choices.append((0, ~self.present))
        if not all(isinstance(each, int) for each in self._lengths):
            yield from (logic.implies(chosen, work == each) for each, chosen in choices)
            return
        by_length: dict[int | Expr, list[BoolExpr]] = {}
        for each, chosen in choices:
            by_length.setdefault(each, []).append(chosen)
        for each, flags in by_length.items():
            yield (work == each) == any_of(flags)

    def _unless_on(self, machines: dict[Hashable, Resource], rule: BoolExpr) -> Iterator[BoolExpr]:
        """The rule holds unless the task has work to do on one of these machines."""
        if (flag := self.in_modes(list(machines))) is not True:
            yield rule | flag
        if self.work.lower == 0:
            yield rule | (self.work > 0)

    def in_modes(self, modes: list[Hashable]) -> bool | BoolExpr:
        if len(modes) == len(self.modes):
            return self.present if self.is_optional else True
        return any_of([self.modes[mode] for mode in modes])

    def uses(self, resource: Resource | Hashable) -> BoolExpr:
        """Whether the task is present, in a mode that takes this resource (or one so named)."""
        flags = [
            self.modes[mode]
            for mode, way in self.ways.items()
            if any(resource in (each, each.name) for each in way.demands)
        ]
        if not flags and not isinstance(resource, Resource):
            names = dict.fromkeys(each.name for way in self.ways.values() for each in way.demands)
            raise ModelError(
                f"task {self.name!r} can use no resource named {resource!r}, only {list(names)}; "
                "to get False for one that it cannot use, pass the resource itself"
            )
        return any_of(flags)

    def before(self, other: Task, delay: object = 0, max_delay: object = None) -> BoolExpr:
        """If both are present, the other starts from `delay` to `max_delay` after this one ends."""
        checked_task(other, "before", "; for a time, write `task.end <= time`")
        timeline = self.setting.timeline
        least: Operand = timeline.length(delay, "a delay")
        end = self.end if self.details.pauses else self.start + self.work
        rule = as_boolean(True) if is_endless(least, -1) else end + least <= other.start
        if max_delay is not None and not is_endless(max_delay):
            rule &= other.start <= end + timeline.length(max_delay, "a `max_delay`")
        excuses = [~task.present for task in (self, other) if task.is_optional]
        return logic.any([*excuses, rule]) if excuses else rule

    def __repr__(self) -> str:
        return f"<Task {self.name!r}>"


def checked_task(value: object, method: str, advice: str = "") -> Task:
    if not isinstance(value, Task):
        raise ModelError(f"`{method}` takes a task, not {value!r:.80}{advice}")
    return value


def any_of(flags: list[BoolExpr]) -> BoolExpr:
    return flags[0] if len(flags) == 1 else logic.any(flags)
