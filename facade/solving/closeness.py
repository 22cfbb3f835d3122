"""Soft rules that keep a model's variables at their values in an earlier result."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Hashable, Iterator
from typing import Any

import numpy as np

from unanim.errors import ModelError
from unanim.expressions.arguments import flat_items, is_many
from unanim.expressions.arrays import Array, array
from unanim.expressions.arrays.axes import axes_of, cell_labels
from unanim.expressions.choices import Choice
from unanim.expressions.variables import VariableTable
from unanim.modelling.problem import Problem
from unanim.result import Result


def earlier_values(table: VariableTable, result: Result) -> dict[int, Any]:
    """By id, for the variables that the result has too: the same ones, or those of the same name
    and labels in a model that was built anew.
    """
    old, solution = result._table, result.values
    shared = {id(each) for each in (old, *old.ancestors)}
    common = max(
        (len(each.lower) for each in (table, *table.ancestors) if id(each) in shared), default=0
    )
    values = dict(enumerate(solution[:common]))
    if len(values) < len(table.lower):
        ids = {key: id for id, key in _keys(old) if common <= id < len(solution)}
        for new, key in _keys(table):
            if new >= common and key in ids:
                value = _translated(old, ids[key], solution[ids[key]], table, new)
                values.update({} if value is None else {new: value})
    return values


def _keys(table: VariableTable) -> Iterator[tuple[int, Hashable]]:
    """What identifies each variable from one model to the next. A repeated name does not."""
    uses = Counter(name for name, _, _ in table.declarations)
    for start, (name, shape, _) in zip(table.starts, table.declarations, strict=True):
        if name is None or uses[name] > 1:
            continue
        axes = axes_of(shape)
        for cell, index in enumerate(np.ndindex(tuple(shape))):
            yield (
                start + cell,
                (name, frozenset(cell_labels(axes, cell).items()) if axes else index),
            )


def _translated(old: VariableTable, old_id: int, value: Any, new: VariableTable, id: int) -> Any:
    """None if the new variable has no such kind of value."""
    named, wanted = old.named_values(old_id), new.named_values(id)
    if named or wanted:
        return new.codes.get(named[value]) if named and wanted else None
    return value if id in new.reals or value == math.floor(value) else None


def unchanged(problem: Problem, values: dict[int, Any], on: object) -> list[Array]:
    """That each variable of `on`, by default all, has its earlier value; in arrays with labels."""
    table = problem.table
    if on is None:
        groups = [
            array(table.variables(list(range(start, start + math.prod(shape)))))
            .reshape(tuple(shape))
            .with_axes(axes_of(shape))
            for start, (_, shape, _) in zip(table.starts, table.declarations, strict=True)
        ]
    elif isinstance(on, list | tuple) and any(isinstance(each, Array | Choice) for each in on):
        groups = list(map(_cells, on))
    else:
        groups = [_cells(on)]
    rules = []
    for cells in groups:
        ids = problem.variable_ids(cells, "`on`", reals=True)
        if not values.keys().isdisjoint(ids):
            # A variable that is new is equal to itself, and so costs nothing.
            pairs = zip(cells.flat, ids, strict=True)
            kept = array([cell == values.get(id, cell) for cell, id in pairs])
            rules.append(kept.reshape(tuple(cells.shape)).with_axes(cells.axes))
    if not rules:
        raise ModelError(
            "the result has none of these variables: in a model that is built anew, they are "
            "matched by their names and labels, so give each array the same, distinct `name`"
        )
    return rules


def _cells(variables: object) -> Array:
    if isinstance(variables, Choice):
        return array(variables.code)
    return variables if isinstance(variables, Array) else array(_listed(variables))


def _listed(variables: object) -> object:
    return flat_items(variables) if is_many(variables) else variables
