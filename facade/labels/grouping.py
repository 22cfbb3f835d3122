"""Groups, windows and shifts along one axis."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any

import numpy as np

from unanim.errors import ModelError
from unanim.expressions.arrays.alignment import Operand, fitted, spanned
from unanim.expressions.arrays.axes import (
    ABSENT,
    Axis,
    Frame,
    Labels,
    column_holder,
    listing,
    names_of,
    stacked_axis,
)
from unanim.expressions.arrays.core import Array
from unanim.expressions.arrays.frames import (
    in_order,
    is_data,
    labels_in,
    present,
    read_data,
    shape_axes,
    title,
)
from unanim.expressions.arrays.groups import Groups
from unanim.expressions.numbers import integer
from unanim.support.sizes import check_shape


def grouped(cells: Array, key: Any, by: Any, name: str | None, labels: Any) -> Groups[Array]:
    axes = cells.required_axes()
    if by is None and not is_data(key):
        along, columns = _columns(axes, [key] if isinstance(key, str) else list(key))
    else:
        along, column = _groups_given(cells, key, by)
        given = getattr(key if by is None else by, "name", None)
        columns = {given if isinstance(given, str) else "group": column}
    for heading, column in columns.items():
        present(column, f"the column {heading!r}")
    members: dict[Hashable, list[int]] = {}
    rows = zip(*columns.values(), strict=True) if len(columns) > 1 else column
    for place, label in enumerate(rows):
        members.setdefault(label, []).append(place)
    order = tuple(in_order(members))
    if labels is not None:
        order = (shape_axes({"labels": labels}) or ())[0].labels
        if strangers := members.keys() - set(order):
            raise ModelError(f"`labels` lacks the groups {listing(in_order(strangers))}")
    axis = Axis(next(iter(columns)), order)
    if len(columns) > 1:
        tuples: Any = order
        axis = stacked_axis(
            {key: tuple(row[at] for row in tuples) for at, key in enumerate(columns)}
        )
    axis = replace(axis, name=name or axis.name)
    return Groups(cells, along, axis, [members.get(label, []) for label in order])


def _columns(axes: Frame, names: list[str]) -> tuple[int, dict[str, Labels]]:
    holders = {column_holder(axes, name) for name in names}
    along = holders.pop() if len(holders) == 1 else None
    if along is None:
        known = listing(name for axis in axes for name in axis.columns)
        raise ModelError(
            f"no axis has the columns {listing(names)} (there are {known}): to group an axis by "
            "other data write `groupby(series)` or `groupby(axis, dict_or_function)`"
        )
    return along, {name: axes[along].columns[name] for name in names}


def _groups_given(cells: Array, key: Any, by: Any) -> tuple[int, Labels]:
    """The axis to group, and the group of each of its labels."""
    axes = cells.required_axes()
    along = None if by is None else cells.dimension(key)
    data = key if by is None else by
    if along is not None and not is_data(data):
        if not callable(data):
            raise ModelError(f"groups come from a Series, a dict or a function, not {data!r:.80}")
        return along, labels_in(map(data, axes[along].labels))
    own, values = read_data(data)
    if values.ndim != 1:
        raise ModelError("groups come from one column: pass a Series")
    given = Operand(own, values, title(data))
    cell = fitted(axes if along is None else (axes[along],), given)
    if along is None:
        along, *more = spanned(axes, given)
        if more:
            raise ModelError(f"{title(data)} must run along just one of the axes {names_of(axes)}")
    return along, labels_in(values[cell.ravel()])


def reduced_levels(cells: Array, levels: list[str], reduction: Callable[[Array, int], Any]) -> Any:
    """Reduce over levels of a stacked axis, which leaves one cell for each of the other labels."""
    axes = cells.required_axes()
    along = _columns(axes, levels)[0]
    rest = [key for key in axes[along].keys if key not in levels]
    if not rest:
        return reduction(cells, along)
    return grouped(cells, rest, None, None, None)._reduced(lambda lines: reduction(lines, -1))


def windows(cells: Array, axis: int | str, length: int, cyclic: bool) -> Groups[Array]:
    along, length = cells.dimension(axis), integer(length)
    count = cells.shape[along]
    if length < 1 or (cyclic and length > count > 0):
        limit = f"from 1 to {count}" if cyclic else "at least 1"
        raise ModelError(f"the length of a window must be {limit}, not {length}")
    starts = range(count if cyclic else max(count - length + 1, 0))
    check_shape((len(starts), length, cells.size // max(count, 1)))
    members = (np.add.outer(starts, range(length)) % count).tolist() if starts else []
    return Groups(cells, along, cells.axes[along].taken(starts) if cells.axes else None, members)


def shifted(cells: Array, axis: int | str, steps: int, fill: object, cyclic: bool) -> Array:
    along = cells.dimension(axis)
    count = cells.shape[along]
    steps = integer(steps) % max(count, 1) if cyclic else max(-count, min(integer(steps), count))
    sources = np.arange(count) - steps
    sources = sources % max(count, 1) if cyclic else np.where(sources < count, sources, ABSENT)
    numbers = np.arange(cells.size).reshape(cells.shape)
    inside = (sources >= 0).reshape([-1 if at == along else 1 for at in range(cells.ndim)])
    wanted = np.where(inside, numbers.take(np.maximum(sources, 0), along), ABSENT)
    return cells.filled(wanted, fill).with_axes(cells.axes)
