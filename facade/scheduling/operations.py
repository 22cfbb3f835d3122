"""Reads a table of operations, with a row for each machine that can do each step of each job."""

from __future__ import annotations

import unicodedata
from collections.abc import Hashable
from numbers import Real
from typing import Any

from unanim.errors import ModelError
from unanim.scheduling.checks import is_missing, label

OF_JOB = ("due", "weight")
OF_TASK = ("kind", "release", "deadline", "optional", "pauses", "on", "setup")
OF_STOCK = ("takes", "makes")
NEEDED = ("job", "step", "machine", "duration")

Arguments = dict[str, Any]


def read_operations(
    table: Any, columns: dict[str, Any]
) -> dict[Hashable, tuple[Arguments, dict[Hashable, Arguments]]]:
    """For each job its arguments, and those of each of its steps in order."""
    cells = _cells(table, columns)
    jobs: dict[Hashable, tuple[Arguments, dict[Hashable, Arguments]]] = {}
    spellings: dict[object, object] = {}
    for place, row in zip(table.index, zip(*cells.values(), strict=True), strict=True):
        given = {role: cell for role, cell in zip(cells, row, strict=True) if not _is_empty(cell)}
        lacking = [role for role in NEEDED if role not in given]
        if len(lacking) == len(NEEDED):
            continue
        if lacking:
            raise ModelError(f"row {place!r} of the operations has no {lacking[0]}")
        job, step, machine = (_name(given[role], role, place) for role in NEEDED[:3])
        _spell_alike(spellings, job, (), place)
        _spell_alike(spellings, step, (job,), place)
        of_job, steps = jobs.setdefault(job, ({}, {}))
        of_step = steps.setdefault(step, {"modes": {}})
        if machine in of_step["modes"]:
            raise ModelError(f"row {place!r} repeats step {step!r} of job {job!r} on {machine!r}")
        of_step["modes"][machine] = given["duration"]
        for role in OF_STOCK:
            if f"{role} amount" in given:
                if role not in given:
                    raise ModelError(f"row {place!r} has an amount that it {role}, but no stock")
                stock = _name(given[role], "stock", place)
                _agree(of_step, role, {stock: given[f"{role} amount"]}, place, "step")
        for roles, target, noun in ((OF_JOB, of_job, "job"), (OF_TASK, of_step, "step")):
            for role in (role for role in roles if role in given):
                _agree(target, role, given[role], place, noun)
    return {job: (of_job, _in_order(steps)) for job, (of_job, steps) in jobs.items()}


def _cells(table: Any, columns: dict[str, Any]) -> dict[str, list[Any]]:
    """A column by role. Text names a column; any other value holds for all rows."""
    if not hasattr(table, "columns"):
        raise ModelError(f"the operations must be a DataFrame, not {table!r:.80}")
    roles = (*NEEDED, *OF_JOB, *OF_TASK)
    if unknown := [role for role in columns if role not in (*roles, *OF_STOCK)]:
        known = ", ".join([*roles, *OF_STOCK])
        raise ModelError(f"`tasks_from` has no argument {unknown[0]!r}; it has {known}")
    if any(name is not None and name not in table.columns for name in table.index.names):
        table = table.reset_index()
    headings = {str(column).strip().lower(): column for column in table.columns}
    wanted: dict[str, Any] = {
        role: role for role in roles if role in NEEDED or role in headings
    } | columns
    for role in (role for role in OF_STOCK if role in wanted):
        if not (isinstance(wanted[role], tuple) and len(wanted[role]) == 2):
            raise ModelError(
                f"`{role}` names two columns: that of the stock and that of the amount"
            )
        wanted[role], wanted[f"{role} amount"] = wanted[role]
    cells = {}
    for role, source in wanted.items():
        if not isinstance(source, str):
            cells[role] = [source] * len(table)
        elif (heading := source.strip().lower()) in headings:
            cells[role] = table[source if source in table.columns else headings[heading]].tolist()
        else:
            raise ModelError(
                f"the operations have no column {source!r} for the {role}, only "
                f"{list(table.columns)}"
            )
    return cells


def _is_empty(cell: object) -> bool:
    return cell is None or is_missing(cell) or (isinstance(cell, str) and not cell.strip())


def _name(cell: object, role: str, place: object) -> Hashable:
    """An empty row turns a column of whole numbers into floats."""
    if isinstance(cell, float) and cell.is_integer():
        return int(cell)
    return label(cell, f"the {role} in row {place!r}")


def _spell_alike(
    spellings: dict[object, object], name: object, scope: tuple[object, ...], place: object
) -> None:
    """A slip in a name would make another job or step, and so change the routing unseen."""
    if isinstance(name, str):
        plain = unicodedata.normalize("NFKC", name).casefold().strip()
        if (known := spellings.setdefault((*scope, plain), name)) != name:
            raise ModelError(
                f"row {place!r} of the operations has {name!a}, and an earlier one {known!a}: "
                "spell them alike, or more differently"
            )


def _agree(target: Arguments, role: str, value: object, place: object, noun: str) -> None:
    known = target.setdefault(role, value)
    if known is not value and known != value:
        raise ModelError(
            f"row {place!r} of the operations has {value!r} for `{role}`, but an earlier row of "
            f"that {noun} has {known!r}"
        )


def _in_order(steps: dict[Any, Arguments]) -> dict[Hashable, Arguments]:
    is_numbered = all(isinstance(step, Real) for step in steps)
    return {step: steps[step] for step in (sorted(steps) if is_numbered else steps)}
