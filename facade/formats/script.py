"""Writes a whole model as Python that builds it."""

from __future__ import annotations

import keyword
from itertools import product
from math import prod
from sys import float_info
from typing import Any

import numpy as np

from unanim.errors import ModelError
from unanim.expressions.arrays.axes import Axis, axes_of, written
from unanim.expressions.base import Expr
from unanim.expressions.nodes import as_number
from unanim.expressions.printing import to_python
from unanim.expressions.traversal import SMALL, bottom_up
from unanim.expressions.variables import VariableTable
from unanim.formats.axes import is_literal, is_moment, python_label
from unanim.formats.reals import finite_sides
from unanim.goals.preferences import Preference
from unanim.modelling.members import named_members
from unanim.modelling.problem import Problem
from unanim.support.text import escaped


class _Identifiers:
    """Hands out distinct identifiers; a user's name serves only if it is a harmless one."""

    def __init__(self, model: str) -> None:
        self._taken = {model, "cp", "abs", "datetime", "pandas", "zoneinfo"}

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


def _nested(texts: list[str], shape: tuple[int, ...]) -> str:
    if len(shape) < 2 or not texts:
        return f"[{', '.join(texts)}]" if shape else texts[0]
    step = len(texts) // shape[0]
    parts = (_nested(texts[at : at + step], shape[1:]) for at in range(0, len(texts), step))
    return f"[{', '.join(parts)}]"


class _Script:
    def __init__(self, problem: Problem, model: str) -> None:
        self._problem, self._table, self._model = problem, problem.table, model
        self._identifiers = _Identifiers(model)
        self._imports: set[str] = set()
        self._lines = [f"{model} = cp.Model()"]
        self._names: list[str] = []
        self._named: dict[Expr, str] = {}
        self._seen: set[Expr] = set()
        self._axes: dict[Axis, tuple[str, list[str]]] = {}
        # Codes follow the order in which values are first listed, so all keep theirs or none.
        self._keeps_choices = all(map(is_literal, self._table.codes))

    def text(self) -> str:
        for place in range(len(self._table.starts)):
            self._declare(place)
        self._constrain()
        self._state_goals()
        self._advise()
        imports = [f"import {module}" for module in sorted(self._imports)]
        return "\n".join([*imports, *self._lines]) + "\n"

    def _call(self, method: str, *arguments: str, remark: str = "") -> None:
        self._lines.append(f"{self._model}.{method}({', '.join(arguments)}){remark}")

    def _axis(self, axis: Axis) -> tuple[str, list[str]]:
        """Python for its list of labels, and for each of them. Dates are made only once."""
        if axis not in self._axes:
            labels = [python_label(label, self._imports) for label in axis.labels]
            if len(set(labels)) < len(labels):
                raise ModelError(
                    f"cannot write {axis.title} as Python, since two of its labels print alike: "
                    "pickle the model instead"
                )
            listed = f"[{', '.join(labels)}]"
            if any(map(is_moment, axis.labels)):
                name = self._identifiers.new(None, "labels")
                self._lines.append(f"{name} = {listed}")
                listed, labels = name, [f"{name}[{place}]" for place in range(len(axis))]
            self._axes[axis] = listed, labels
        return self._axes[axis]

    def _layout(self, shape: tuple[int, ...]) -> str:
        if (axes := axes_of(shape)) is None:
            return str(shape)
        return f"{{{', '.join(f'{axis.name!r}: {self._axis(axis)[0]}' for axis in axes)}}}"

    def _subscripts(self, shape: tuple[int, ...]) -> list[str]:
        if (axes := axes_of(shape)) is None:
            return [str(list(index) or "") for index in np.ndindex(shape)]
        return [f"[{', '.join(cell)}]" for cell in product(*(self._axis(a)[1] for a in axes))]

    def _declare(self, place: int) -> None:
        table = self._table
        start, (name, shape, boolean) = table.starts[place], table.declarations[place]
        ids, layout = range(start, start + prod(shape)), self._layout(shape)
        if self._keeps_choices and place in table.choices:
            kind, arguments = "choice", [repr(list(table.choices[place].values()))]
        elif not ids:
            return
        elif boolean:
            kind, arguments = "bool", []
        else:
            kind = "real" if start in table.reals else "int"
            arguments = _domain_arguments(table, ids, shape)
            if axes_of(shape):
                arguments = [f"cp.array({a}, {layout})" if a[0] == "[" else a for a in arguments]
        arguments += [f"shape={layout}"] * bool(shape) + [f"name={name!r}"] * (name is not None)
        identifier = self._identifiers.new(name, "v")
        call = f"{self._model}.{kind}_var{'s' * bool(shape)}({', '.join(arguments)})"
        self._lines.append(f"{identifier} = {call}{'.code' * (kind == 'choice')}")
        self._names += [identifier + subscript for subscript in self._subscripts(shape)]

    def _expression(self, root: Expr) -> str:
        # Naming the large parts keeps nesting within what Python's parser takes.
        named, name_of = self._named, self._names.__getitem__
        for node in bottom_up([root], seen=self._seen, as_written=True)[:-1]:
            if node.size > SMALL:
                definition = to_python(node, name_of, named)
                named[node] = self._identifiers.new(None, "e")
                self._lines.append(f"{named[node]} = {definition}")
        if root not in named:
            self._seen.discard(root)
        return to_python(root, name_of, named)

    def _constrain(self) -> None:
        for name, labels, constraint in named_members(self._problem):
            remark = f"  # {escaped(written(labels))}" if labels else ""
            named = [f"name={name!r}"] * (name is not None)
            self._call("add", self._expression(constraint), *named, remark=remark)

    def _state_goals(self) -> None:
        goals = self._problem.stated_goals()
        for rule in goals.preferences:
            self._prefer(rule)
        for priority, (sense, objective) in goals.stated.items():
            ranked = [f"priority={priority}"] * bool(priority)
            self._call(sense, self._expression(objective), *ranked)

    def _prefer(self, rule: Preference) -> None:
        members = _nested(list(map(self._expression, rule.members)), rule.shape)
        weights = [
            repr(weight) if isinstance(weight, float) else self._expression(as_number(weight))
            for weight in rule.weights
        ]
        weight = weights[0] if len(set(weights)) == 1 else _nested(weights, rule.shape)
        axes = axes_of(rule.shape)
        labelled = rule.members and axes and all(axis.name for axis in axes)
        if labelled or (rule.members and len(rule.shape) > 1):
            layout = self._layout(rule.shape if labelled else tuple(rule.shape))
            members = f"cp.array({members}, {layout})"
            weight = f"cp.array({weight}, {layout})" if weight[0] == "[" else weight
        given = [members, f"weight={weight}"]
        given += [f"name={rule.name!r}"] * (rule.name is not None)
        given += [f"per={rule.per!r}"] * (rule.per != "violation")
        given += [f"priority={rule.priority}"] * bool(rule.priority)
        self._call("prefer", *given)

    def _listed(self, ids: list[int]) -> str:
        return f"[{', '.join(self._names[id] for id in ids)}]"

    def _advise(self) -> None:
        problem = self._problem
        for phases, free in ((problem.advice, []), (problem.suggestions, ["free=True"])):
            for phase in phases:
                orders = repr(phase.variable_order), repr(phase.value_order)
                self._call("branch", self._listed(phase.variables), *orders, *free)
        if problem.restarts is not None:
            self._call("restart", *map(repr, problem.restarts))
        if problem.hint:
            pairs = (f"{self._names[id]}: {value}" for id, value in problem.hint.items())
            self._call("hint", f"{{{', '.join(pairs)}}}")
        if problem.distinct_on is not None:
            self._call("project", self._listed(problem.distinct_on))
        # This comes last, since stating an objective casts doubt on the optimum.
        if (guess := problem.guess) is not None:
            self._call("mark_guess", repr(guess.note), f"spares_optimum={guess.spares_optimum}")


def problem_to_python(problem: Problem, model: str) -> str:
    return _Script(problem, model).text()
