"""Reads a saved `Schedule`, by repeating its declarations over the variables that they made."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable
from typing import Any

from unanim.errors import ModelError
from unanim.expressions.base import Expr
from unanim.formats.axes import decoded
from unanim.model import Model
from unanim.scheduling.resources import Resource
from unanim.scheduling.schedule import Calendar, Mode, Schedule, Task


class _Saved:
    """Stands in for the model while declarations are repeated, as it has all that they make."""

    def __init__(self, variables: list[Expr]) -> None:
        self.left = variables[::-1]

    def int_var(self, *arguments: object, **options: object) -> Expr:
        return self.left.pop()

    bool_var = int_var

    def adopt(self, constraints: Iterable[object]) -> None:
        pass


class ScheduleReader:
    def __init__(self, model: Model, node: Callable[[object], Expr], token: bytes) -> None:
        self._model, self._node, self._token = model, node, token

    def read(self, entry: dict[str, Any], keys: Iterable[tuple[Any, ...]]) -> None:
        """`keys` are those of its aggregates, less the token."""
        start, step = decoded(entry["start"]), entry["step"]
        plan = Schedule(self._model, entry["horizon"], start=start, step=step)
        plan.setting.token = self._token
        plan._places[None] = _place(entry["place"])
        for fields in entry["resources"]:
            plan._places[self._resource(plan, fields)] = _place(fields["place"])
        for name, initial, deliveries, capacity, place in entry["stock"]:
            room = math.inf if capacity is None else capacity
            stock = plan.stock(decoded(name), initial, deliveries=deliveries, capacity=room)
            plan._places[stock] = _place(place)
        for name, due, weight, is_declared in entry["jobs"]:
            plan.job(decoded(name), due=due, weight=weight).is_declared = bool(is_declared)
        tasks = [self._task(plan, fields) for fields in entry["tasks"]]
        for task, until, held in entry["blocking"]:
            plan._maker = _Saved([self._value(held)])
            plan.block(tasks[task], tasks[until])
        plan._maker, plan._now = self._model, None if entry["now"] is None else int(entry["now"])
        for key in keys:
            if key[0] == "job":
                plan.jobs[key[1]].asked[key[2:]] = None
            else:
                plan._totals[key] = None
        plan._completion()  # So that damage shows now.

    def _value(self, entry: Any) -> Any:
        return self._node(entry["of"]) if isinstance(entry, dict) else entry

    def _amounts(self, entries: list[Any]) -> dict[Hashable, Any]:
        return {decoded(name): self._value(amount) for name, amount in entries}

    def _resource(self, plan: Schedule, fields: dict[str, Any]) -> Resource:
        def table(cells: Any) -> object:
            if not isinstance(cells, list):
                return cells
            return {(decoded(old), decoded(new)): value for old, new, value in cells}

        return plan.resource(
            decoded(fields["name"]),
            math.inf if fields["capacity"] is None else self._value(fields["capacity"]),
            calendar=Calendar() if fields["calendar"] else None,
            unavailable=[each[:2] if each[2] is None else each for each in fields["unavailable"]],
            setup=table(fields["setup"]),
            setup_on=None if fields["setup_on"] is None else self._amounts(fields["setup_on"]),
            setup_cost=table(fields["setup_cost"]),
            initial=decoded(fields["initial"]),
            neighbours=fields["neighbours"],
        )

    def _task(self, plan: Schedule, fields: dict[str, Any]) -> Task:
        saved = plan._maker = _Saved(list(map(self._value, fields["variables"])))
        task = plan.task(
            decoded(fields["name"]),
            modes={
                decoded(name): Mode(self._value(duration), self._amounts(demands))
                for name, duration, demands in fields["modes"]
            },
            present=self._value(fields["present"]),
            kind=decoded(fields["kind"]),
            job=decoded(fields["job"]),
            takes=self._amounts(fields["takes"]),
            makes=self._amounts(fields["makes"]),
            **{name: fields[name] for name in ("pauses", "setup", "due", "weight")},
        )
        if saved.left:
            raise ModelError(f"task {task.name!r} has too many variables")
        return task


def _place(entry: Any) -> tuple[str, int]:
    file, line = entry
    return str(file), int(line)
