"""Writes a whole model as Python that builds it."""

from __future__ import annotations

import keyword
from itertools import product
from sys import float_info
from typing import Any

import numpy as np

from unanim.expressions.arrays.axes import Axis, axes_of, literal, written
from unanim.expressions.base import Expr
from unanim.expressions.printing import escaped, to_python
from unanim.expressions.traversal import SMALL, bottom_up
from unanim.expressions.variables import VariableTable
from unanim.labels.members import named_members
from unanim.modelling.declaration import declarations
from unanim.modelling.problem import Problem
from unanim.reals.saved import finite_sides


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
        if axes_of(shape):
            # `cp.array` takes no None, and a real variable takes so large a bound for none.
            sides = [
                [sign * float_info.max if end is None else end for end in side]
                if len(set(side)) > 1
                else side
                for sign, side in zip((-1, 1), sides, strict=True)
            ]
    return [
        str(side[0] if len(set(side)) == 1 else np.reshape(side, shape).tolist()) for side in sides
    ]


def _labels(axis: Axis) -> str:
    return f"[{', '.join(map(literal, axis.labels))}]"


def _declaration(
    table: VariableTable, ids: range, name: str | None, shape: tuple[int, ...], boolean: bool
) -> str:
    """The method of a model that makes these variables, with its arguments."""
    arguments = [] if boolean else _domain_arguments(table, ids, shape)
    layout = str(shape)
    if (axes := axes_of(shape)) is not None:
        layout = f"{{{', '.join(f'{axis.name!r}: {_labels(axis)}' for axis in axes)}}}"
        arguments = [f"cp.array({a}, {layout})" if a[0] == "[" else a for a in arguments]
    if shape:
        arguments.append(f"shape={layout}")
    if name is not None:
        arguments.append(f"name={name!r}")
    kind = "bool" if boolean else "real" if ids[0] in table.reals else "int"
    return f"{kind}_var{'s' if shape else ''}({', '.join(arguments)})"


def _subscripts(shape: tuple[int, ...]) -> list[str]:
    axes = axes_of(shape)
    if axes is None:
        return [str(list(index) or "") for index in np.ndindex(shape)]
    return [f"[{', '.join(cell)}]" for cell in product(*(map(literal, a.labels) for a in axes))]


def problem_to_python(problem: Problem, model: str) -> str:
    table, identifiers = problem.table, _Identifiers(model)
    lines = [f"{model} = cp.Model()"]
    names: list[str] = []
    for ids, name, shape, boolean in declarations(table):
        identifier = identifiers.new(name, "v")
        lines.append(f"{identifier} = {model}.{_declaration(table, ids, name, shape, boolean)}")
        names += [identifier + subscript for subscript in _subscripts(shape)]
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
