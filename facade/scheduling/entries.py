"""What a saved model holds of a schedule: its declarations, in steps, and their variables."""

from __future__ import annotations

from pathlib import PurePath
from typing import Any

from unanim.scheduling.changeovers import Changeovers
from unanim.scheduling.declarations import Declarations
from unanim.scheduling.resources import Resource
from unanim.scheduling.tasks import Task


def schedule_entry(plan: Declarations) -> dict[str, Any]:
    """Numbers, names and expressions in lists and dicts."""
    timeline = plan.setting.timeline

    def place(key: object) -> list[object]:
        return [PurePath(plan._places[key][0]).name, plan._places[key][1]]

    return {
        "horizon": plan.horizon,
        "start": timeline.start,
        "step": None if timeline.step is None else timeline.step.isoformat(),
        "now": plan._now,
        "place": place(None),
        "resources": [_resource(each) | {"place": place(each)} for each in plan.resources.values()],
        "stock": [
            [name, each.initial, each.deliveries, each.capacity, place(each)]
            for name, each in plan._stocks.items()
        ],
        "jobs": [[name, job.due, job.weight, job.is_declared] for name, job in plan.jobs.items()],
        "tasks": list(map(_task, plan.tasks.values())),
        "blocking": [
            [task.number, task.hold[0].number, task.hold[1]]
            for task in plan.tasks.values()
            if task.hold is not None
        ],
    }


def _amounts(amounts: dict[Any, Any]) -> list[object]:
    return [[key.name, amount] for key, amount in amounts.items()]


def _table(table: Changeovers | None) -> object:
    if table is None or table.uniform is not None:
        return table and table.uniform
    return [[old, new, value] for old, new, value in table.cells()]


def _resource(resource: Resource) -> dict[str, Any]:
    return {
        "name": resource.name,
        "capacity": resource.capacity,
        "calendar": resource.has_calendar,
        "unavailable": resource.outages,
        "setup": _table(resource.setups),
        "setup_on": None if resource.setup_on is None else _amounts(resource.setup_on),
        "setup_cost": _table(resource.costs),
        "initial": resource.initial,
        "neighbours": resource.has_neighbours,
    }


def _task(task: Task) -> dict[str, Any]:
    details = task.details
    return {
        "name": task.name,
        "variables": task.variables,
        "present": task.present,
        "modes": [[name, way.duration, _amounts(way.demands)] for name, way in task.ways.items()],
        "kind": task.kind,
        "job": task.job,
        "pauses": details.pauses,
        "setup": details.needs_setup,
        "due": task.due,
        "weight": task.weight,
        "takes": _amounts(details.takes),
        "makes": _amounts(details.makes),
    }
