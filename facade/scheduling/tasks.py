"""A task's variables, and the constraints that tie them together."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from unanim.catalogue import logic
from unanim.errors import ModelError
from unanim.expressions.base import BoolExpr, Expr, Operand
from unanim.expressions.nodes import as_boolean, as_expression, is_constant
from unanim.expressions.numbers import is_endless
from unanim.scheduling.checks import text_of
from unanim.scheduling.resources import Booking, Resource

if TYPE_CHECKING:
    from unanim.model import Model


class Mode(NamedTuple):
    """One way to do a task: for so long, `on` a resource, a list, or a dict of their demands."""

    duration: Operand
    on: object = ()


class CheckedMode(NamedTuple):
    """A mode that has been checked."""

    duration: int | Expr
    demands: dict[Resource, int | Expr]


class Task:
    """Made by `Schedule.task`. While it is absent, its `start`, `duration` and `end` are all 0."""

    def __init__(
        self,
        model: Model,
        name: Hashable,
        ways: dict[Hashable, CheckedMode],
        horizon: int,
        present: BoolExpr,
        kind: Hashable,
        job: Hashable,
    ) -> None:
        text = text_of(name)
        self.name = name
        self.kind = kind
        self.job = job
        self.ways = ways
        self.present = present
        self.is_optional = not (is_constant(present) and present.lower == 1)
        self.start = model.int_var(0, horizon, name=f"start[{text}]")
        self.modes: dict[Hashable, BoolExpr] = {
            mode: present if len(ways) == 1 else model.bool_var(f"mode[{text}: {text_of(mode)}]")
            for mode in ways
        }
        """For each mode, by name, whether the task is done that way."""
        self._lengths = [way.duration for way in ways.values()]
        self._length = self._length_if_present(model, f"duration[{text}]")
        """Equal to the duration while the task is present, and a constant if it can be."""
        self.duration: Expr = self._length
        if self.is_optional and is_constant(self._length):
            self.duration = self._length.lower * present
        self.end: Expr = self.start + self.duration

    def _length_if_present(self, model: Model, name: str) -> Expr:
        constants = {length for length in self._lengths if isinstance(length, int)}
        if not all(isinstance(length, int) for length in self._lengths):
            lengths = [as_expression(length) for length in self._lengths]
            if len(lengths) == 1 and not self.is_optional:
                return lengths[0]
            least = 0 if self.is_optional else min(length.lower for length in lengths)
            return model.int_var(least, max(length.upper for length in lengths), name)
        if len(constants) == 1:
            return as_expression(constants.pop())
        return model.int_var(values=constants | {0} if self.is_optional else constants, name=name)

    def definitions(self) -> Iterator[BoolExpr]:
        """Constraints that leave one value for each variable that the schedule does not choose."""
        if len(self.modes) > 1:
            yield logic.sum(self.modes.values()) == self.present
        if self.is_optional:
            yield self.present | (self.start == 0)
        length = self._length
        if is_constant(length) or length is self._lengths[0]:
            return
        choices = list(zip(self._lengths, self.modes.values(), strict=True))
        if self.is_optional:
            choices.append((0, ~self.present))
        if not all(isinstance(each, int) for each in self._lengths):
            yield from (logic.implies(chosen, length == each) for each, chosen in choices)
            return
        by_length: dict[int | Expr, list[BoolExpr]] = {}
        for each, chosen in choices:
            by_length.setdefault(each, []).append(chosen)
        for each, flags in by_length.items():
            yield (length == each) == (flags[0] if len(flags) == 1 else logic.any(flags))

    def bookings(self) -> Iterator[tuple[Resource, Booking]]:
        """A resource that all modes use alike is booked once, and any other once for each mode."""
        ways = list(self.ways.values())
        shared = {
            resource: demand
            for resource, demand in ways[0].demands.items()
            if all(_same(way.demands.get(resource), demand) for way in ways)
        }
        for resource, demand in shared.items():
            present = self.present if self.is_optional else True
            yield resource, Booking(self.start, self._length, demand, present, self.kind)
        for way, chosen in zip(ways, self.modes.values(), strict=True):
            length = way.duration if isinstance(way.duration, int) else self._length
            for resource, demand in way.demands.items():
                if resource not in shared:
                    yield resource, Booking(self.start, length, demand, chosen, self.kind)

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
        return flags[0] if len(flags) == 1 else logic.any(flags)

    def before(self, other: Task, delay: Operand = 0, max_delay: Operand | None = None) -> BoolExpr:
        """If both are present, the other starts from `delay` to `max_delay` after this one ends."""
        if not isinstance(other, Task):
            raise ModelError(
                f"`before` takes a task, not {other!r:.80}; for a time, write `task.end <= time`"
            )
        end = self.start + self._length
        rule = as_boolean(True) if is_endless(delay, -1) else end + delay <= other.start
        if max_delay is not None and not is_endless(max_delay):
            rule &= other.start <= end + max_delay
        excuses = [~task.present for task in (self, other) if task.is_optional]
        return logic.any([*excuses, rule]) if excuses else rule

    def __repr__(self) -> str:
        return f"<Task {self.name!r}>"


def _same(first: int | Expr | None, second: int | Expr) -> bool:
    return first is second or (
        isinstance(first, int) and isinstance(second, int) and first == second
    )
