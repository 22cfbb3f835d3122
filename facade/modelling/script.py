"""Writes a whole model: as a summary to read, or as Python that builds it."""

from __future__ import annotations

import keyword
import math
from collections.abc import Iterator
from itertools import islice, product
from typing import Any

import numpy as np

from unanim.expressions.arrays.axes import Axis, axes_of, literal, size_of, written
from unanim.expressions.base import Expr
from unanim.expressions.printing import escaped, to_python
from unanim.expressions.traversal import SMALL, bottom_up
from unanim.expressions.variables import VariableTable
from unanim.labels.members import member_name, named_members
from unanim.modelling.problem import Problem
from unanim.reals.saved import finite_sides

_LISTED_LINES = 200


def _declarations(
    table: VariableTable,
) -> Iterator[tuple[range, str | None, tuple[int, ...], bool]]:
    for start, (name, shape, boolean) in zip(table.starts, table.declarations, strict=True):
        if math.prod(shape):
            yield range(start, start + math.prod(shape)), name, shape, boolean


def describe_problem(problem: Problem) -> str:
    table = problem.table
    variables = []
    for ids, name, shape, boolean in _declarations(table):
        label = name or table.label(ids[0]) + (f" to {table.label(ids[-1])}" if shape else "")
        span = f"{min(table.lower[ids.start : ids.stop])}..{max(table.upper[ids.start : ids.stop])}"
        if ids[0] in table.reals:
            lows, highs = zip(*map(table.reals.__getitem__, ids), strict=True)
            span = f"real {min(lows)}..{max(highs)}"
        named = list(table.named_values(ids[0]).values())
        values = "bool" if boolean else named or table.values.get(ids[0]) or span
        sizes = [f"{len(axis)} {axis.name}" for axis in axes_of(shape) or ()] or map(str, shape)
        variables.append(f"{label}: {' x '.join(sizes)}{' of ' * bool(shape)}{values}")
    constraints = [
        f"{member_name(name, labels)}: {constraint}" if name or labels else str(constraint)
        for name, labels, constraint in islice(named_members(problem), _LISTED_LINES)
    ]
    places = [origin[3] for origin in problem.origins]
    total = sum(size_of(place.axes) if place and place.is_block else 1 for place in places)
    lines = ["variables", *_listed(variables[:_LISTED_LINES], len(variables))]
    lines += ["constraints", *_listed(constraints, total)]
    goals = problem.stated_goals()
    rules = goals.preferences
    if rules:
        lines += ["soft rules", *_listed(list(map(str, rules[:_LISTED_LINES])), len(rules))]
    for priority, (sense, objective) in sorted(goals.stated.items(), reverse=True):
        lines += [sense + f" at priority {priority}" * bool(priority), f"  {objective}"]
    return "\n".join(lines)


def _listed(lines: list[str], total: int) -> list[str]:
    rest = [f"... and {total - len(lines):,} more"] if total > len(lines) else []
    return [f"  {escaped(line)}" for line in lines + rest]


class _Identifiers:
    """Hands out distinct identifiers; a user's name serves only if it is a harmless one."""

    def __init__(self, model: str) -> None:
        self._taken = {model, "cp", "abs"}

    def new(self, wish: str | None, stem: str) -> str:
        usable = wish and wish.isascii() and wish.isidentifier() and not keyword.iskeyword(wish)
        name = (
            wish if wish and usable and not wish.startswith("__") else f"{stem}{len(self._taken)}"
        )
        while name in self._taken:
            name += "_"
        self._taken.add(name)
        return name


def _domain_arguments(table: VariableTable, ids: range, shape: tuple[int, ...]) -> list[str]:
    if ids[0] in table.values:
        return [f"values={table.values[ids[0]]}"]
    sides: list[Any] = [side[ids.start : ids.stop] for side in (table.lower, table.upper)]
    if ids[0] in table.reals:
        sides = list(finite_sides(table, ids))
    return [
        str(side[0] if len(set(side)) == 1 else np.reshape(side, shape).tolist()) for side in sides
    ]


def _labels(axis: Axis) -> str:
    return f"[{', '.join(map(literal, axis.labels))}]"


def problem_to_python(problem: Problem, model: str) -> str:
    table, identifiers = problem.table, _Identifiers(model)
    lines = [f"{model} = cp.Model()"]
    names: list[str] = []
    for ids, name, shape, boolean in _declarations(table):
        identifier = identifiers.new(name, "v")
        arguments = [] if boolean else _domain_arguments(table, ids, shape)
        axes = axes_of(shape)
        if axes is not None:
            layout = f"{{{', '.join(f'{axis.name!r}: {_labels(axis)}' for axis in axes)}}}"
            arguments = [f"cp.array({a}, {layout})" if a[0] == "[" else a for a in arguments]
        arguments += [f"shape={shape if axes is None else layout}"] * bool(shape) + [
            f"name={name!r}"
        ] * (name is not None)
        method = (
            "bool_var" if boolean else "real_var" if ids[0] in table.reals else "int_var"
        ) + "s" * bool(shape)
        lines.append(f"{identifier} = {model}.{method}({', '.join(arguments)})")
        if axes is None:
            names += [f"{identifier}{list(index) or ''}" for index in np.ndindex(shape)]
        else:
            cells = product(*(map(literal, axis.labels) for axis in axes))
            names += [f"{identifier}[{', '.join(cell)}]" for cell in cells]
    named: dict[Expr, str] = {}

    def text(root: Expr) -> str:
        # Naming the large parts keeps nesting within what Python's parser takes.
        for node in bottom_up([root], SMALL, seen)[:-1]:
            definition = to_python(node, names.__getitem__, named)
            named[node] = identifiers.new(None, "e")
            lines.append(f"{named[node]} = {definition}")
        if root not in named:
            seen.discard(root)
        return to_python(root, names.__getitem__, named)

    seen: set[Expr] = set()
    for name, labels, constraint in named_members(problem):
        label = "" if name is None else f", name={name!r}"
        remark = f"  # {escaped(written(labels))}" if labels else ""
        lines.append(f"{model}.add({text(constraint)}{label}){remark}")
    goals = problem.stated_goals()
    for rule in goals.preferences:
        lines.append(f"{model}.prefer({rule.arguments(text)})")
    for priority, (sense, objective) in goals.stated.items():
        ranked = f", priority={priority}" * bool(priority)
        lines.append(f"{model}.{sense}({text(objective)}{ranked})")
    for advice in problem.advice:
        variables = ", ".join(names[id] for id in advice.variables)
        orders = f"{advice.variable_order!r}, {advice.value_order!r}"
        lines.append(f"{model}.branch([{variables}], {orders})")
    if problem.guess is not None:
        lines.insert(0, f"# Solutions may be missing: {problem.guess.note!r}")
    if problem.distinct_on is not None:
        lines.append(f"{model}.project([{', '.join(names[id] for id in problem.distinct_on)}])")
    return "\n".join(lines) + "\n"
