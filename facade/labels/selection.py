"""Picks cells of an array by label or by position, and keeps the labels of what is left."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from unanim.errors import ArrayIndexError, ModelError
from unanim.expressions.arrays.alignment import fitted, spanned
from unanim.expressions.arrays.axes import (
    Axis,
    LabelError,
    checked_frame,
    column_holder,
    dimension,
    listing,
    names_of,
    stacked_axis,
)
from unanim.expressions.arrays.building import array, operand
from unanim.expressions.arrays.core import Array
from unanim.expressions.arrays.frames import firm, in_order, is_pandas, labels_in, rows_axis
from unanim.expressions.arrays.operations import elementwise
from unanim.expressions.base import Expr
from unanim.expressions.choices import ChoiceArray, ChoiceVar
from unanim.expressions.nodes import Sum
from unanim.support.sizes import check_size

# What is taken along one axis: a position, several of them, or an expression for a position.
Pick = int | list[int] | Expr
_WHOLE = slice(None)


def by_labels(cells: Array, index: Any, integer_slices: bool = False) -> Any:
    """`cells[index]`, with one part of the index for each of the first axes."""
    axes = cells.required_axes()
    if _is_mask(index):
        return where(cells, index)
    if isinstance(index, Mapping):
        return by_names(cells, index)
    if isinstance(index, tuple) and len(axes) == 1 and axes[0].stacked:
        return by_names(
            cells, dict(zip(axes[0].keys, _parts(index, len(axes[0].keys)), strict=True))
        )
    if isinstance(index, tuple) and len(axes) == 1 and _has(axes[0], index):
        index = (index,)
    parts = _parts(index, len(axes))
    for axis, part in zip(axes, parts, strict=True):
        if isinstance(part, slice) and isinstance(part.stop, int) and not integer_slices:
            raise ModelError(
                f"on {axis.title}, a slice up to {part.stop} could mean labels or positions: write "
                "`.loc[...]`, which includes the last label, or `.iloc[...]`; to pair neighbours "
                "use `.shift` or `.windows`"
            )
    if any(_is_pointwise(part) for part in parts):
        return _pointwise(cells, parts)
    picks = {at: _pick(axes[at], part) for at, part in enumerate(parts) if part is not _WHOLE}
    return _picked(cells, picks)


def by_names(cells: Array, wanted: Mapping[str, Any]) -> Any:
    """Select along the axes, or by the columns, of these names."""
    axes = cells.required_axes()
    picks: dict[int, Pick] = {}
    filters: dict[int, dict[str, Any]] = {}
    for name, part in wanted.items():
        holder = None if any(axis.name == name for axis in axes) else column_holder(axes, name)
        if holder is None:
            at = dimension(axes, name)
            picks[at] = _pick(axes[at], part)
        elif not (isinstance(part, slice) and part == _WHOLE):
            filters.setdefault(holder, {})[name] = part
    for at, parts in filters.items():
        if at in picks:
            raise ModelError(f"select on {axes[at].title} and by its columns in two steps")
        picks[at] = _filtered(axes[at], parts)
    return _picked(cells, picks)


def by_positions(cells: Array, index: Any) -> Any:
    """As `by_labels`, with positions. Lists on several axes select on each of them separately."""
    if cells.axes is None:
        return cells[index]
    picks: dict[int, Pick] = {}
    for at, part in enumerate(_parts(index, cells.ndim)):
        check_size(part)
        try:
            numbers = np.arange(cells.shape[at])
            picks[at] = part if isinstance(part, Expr) else numbers[part].tolist()
        except IndexError as error:
            raise ArrayIndexError(f"{error} (on {cells.axes[at].title})") from None
    return _picked(cells, picks)


def at_rows(cells: Array, rows: Any) -> Array:
    """One cell, or one slice, for each row of a DataFrame whose columns name axes."""
    axes = cells.required_axes()
    if not is_pandas(rows, "DataFrame", "MultiIndex"):
        raise ModelError(f"`at` takes a DataFrame with a column for each axis, not {rows!r:.80}")
    along = firm(rows_axis(rows))
    columns = {str(along.name): along.labels, **along.columns}
    places, keys = {}, []
    for at, axis in enumerate(axes):
        names = axis.keys if axis.stacked else (str(axis.name),)
        if all(name in columns for name in names):
            found = [columns[name] for name in names]
            wanted = zip(*found, strict=True) if axis.stacked else found[0]
            places[at] = np.array(list(map(axis.place, wanted)), np.int64)
            keys += [name for name in names if name in along.columns]
    if not places:
        raise ModelError(
            f"`at` needs columns named after the axes {names_of(axes)}, not {listing(columns)}"
        )
    kept = [at for at in range(len(axes)) if at not in places]
    new_axes = [replace(along, keys=along.keys or tuple(keys)), *(axes[at] for at in kept)]
    moved = cells.rearranged(lambda at: at.transpose(*places, *kept)[tuple(places.values())])
    return moved.with_axes(checked_frame(new_axes))


def aligned(cells: Array, data: object, fill: object) -> Array:
    """The data on the array's labels, along those axes that it has."""
    axes, given = cells.required_axes(), array(data)
    wanted = fitted(axes, operand(given, data), strict=False, gaps=fill is not None)
    kept = tuple(axes[at] for at in spanned(axes, operand(given, data)))
    return given.filled(wanted.reshape(list(map(len, kept))), fill).with_axes(kept)


def where(cells: Array, mask: object) -> Array:
    """The cells at which labelled Booleans are true. The mask's axes become one."""
    axes, truths = cells.required_axes(), array(mask)
    values = truths.constants
    if values is None or not np.isin(values, (0, 1)).all():
        raise ModelError("only true and false values select cells; multiply by Boolean expressions")
    spread = values.ravel()[fitted(axes, operand(truths, mask))].astype(bool)
    masked = spanned(axes, operand(truths, mask))
    if not masked:
        raise ModelError(f"a mask needs labels along some of the axes {names_of(axes)}")
    places = [each.tolist() for each in np.nonzero(spread)]
    if len(masked) == 1:
        return array(_picked(cells, {masked[0]: places[masked[0]]}))
    columns = {}
    for at in masked:
        axis = axes[at]
        named = {key: axis.columns[key] for key in axis.keys} if axis.stacked else {}
        for name, labels in (named or {axis.name or f"axis_{at}": axis.labels}).items():
            columns[name] = tuple(map(labels.__getitem__, places[at]))
    kept = [at for at in range(len(axes)) if at not in masked]
    index = tuple(np.array(places[at], np.int64) for at in masked)
    moved = cells.rearranged(lambda positions: positions.transpose(*masked, *kept)[index])
    return moved.with_axes(checked_frame([stacked_axis(columns), *(axes[at] for at in kept)]))


def _picked(cells: Array, picks: Mapping[int, Pick]) -> Any:
    axes = cells.required_axes()
    plain, kept, index = cells.unlabelled(), [], []
    for at, axis in enumerate(axes):
        pick = picks.get(at)
        if isinstance(pick, list):
            plain = plain[(*[_WHOLE] * at, np.array(pick, np.int64))]
            axis, pick = axis.taken(pick), None
        kept += [axis] * (pick is None)
        index.append(_WHOLE if pick is None else pick)
    result = plain[tuple(index)]
    return result.with_axes(tuple(kept)) if kept else result


def _is_pointwise(part: object) -> bool:
    return isinstance(part, ChoiceArray) or (isinstance(part, Array) and not part.is_boolean)


def _pointwise(cells: Array, parts: list[Any]) -> Any:
    """For arrays of variables that take labels, the cell that they name in each place.

    An axis that is left whole pairs up with the index's axis of that name, as in `cost[:, who]`.
    """
    index: list[object] = []
    for axis, part in zip(cells.required_axes(), parts, strict=True):
        if part is _WHOLE:
            index.append(array(range(len(axis))).with_axes((axis,)))
        elif isinstance(part, ChoiceArray):
            index.append(part.map(axis.place))
        elif isinstance(part, Array):
            index.append(elementwise(partial(_variable_position, axis), part))
        elif isinstance(pick := _pick(axis, part), list):
            raise ModelError("select lists of labels first, and then index with variables")
        else:
            index.append(pick)
    return cells.unlabelled()[tuple(index)]


def _parts(index: Any, count: int) -> list[Any]:
    """One part for each axis."""
    parts = list(index) if isinstance(index, tuple) else [index]
    if any(part is None for part in parts):
        raise ModelError("a labelled array needs no new axis: it broadcasts by the axes' names")
    gap = next((at for at, part in enumerate(parts) if part is Ellipsis), len(parts))
    before, after = parts[:gap], parts[gap + 1 :]
    if len(before) + len(after) > count:
        raise ArrayIndexError(f"too many labels for {count} axes: {index!r:.80}")
    parts = before + [_WHOLE] * (count - len(before) - len(after)) + after
    return [_WHOLE if isinstance(part, slice) and part == _WHOLE else part for part in parts]


def _is_mask(part: Any) -> bool:
    if isinstance(part, Array):
        return part.is_boolean
    kinds: Any = np.ravel(part.dtypes) if is_pandas(part) else []
    return len(kinds) > 0 and all(kind.kind == "b" for kind in kinds)


def _has(axis: Axis, label: object) -> bool:
    try:
        return label in axis.places
    except TypeError:
        return False


def _is_one(axis: Axis, part: object) -> bool:
    if isinstance(part, tuple):
        return _has(axis, part) or axis.stacked
    return isinstance(part, (str, bytes)) or not isinstance(part, Iterable) or _has(axis, part)


def _pick(axis: Axis, part: Any) -> Pick:
    if isinstance(part, ChoiceVar):
        position: Expr = part.map(axis.place)
        return position
    if isinstance(part, Expr):
        return _variable_position(axis, part)
    if isinstance(part, slice):
        if part.step is not None and not (isinstance(part.step, int) and part.step > 0):
            raise ModelError(f"a slice of labels needs a positive step, not {part.step!r:.80}")
        first = None if part.start is None else axis.place(part.start)
        last = None if part.stop is None else axis.place(part.stop) + 1
        return list(range(len(axis))[first : last : part.step])
    if _is_mask(part):
        numbers = where(array(range(len(axis))).with_axes((axis,)), part).constants
        return [] if numbers is None else list(numbers.tolist())
    if isinstance(part, Array):
        raise ModelError("`sel` takes no array of variables: write `array[variables]`")
    if _is_one(axis, part):
        return axis.place(part)
    labels = in_order(part) if isinstance(part, (set, frozenset)) else labels_in(part)
    if labels and all(type(label) is bool for label in labels) and not _has_truths(axis):
        raise ModelError("a list of Booleans has no labels: select with a Series of them")
    return list(map(axis.place, labels))


def _has_truths(axis: Axis) -> bool:
    return any(type(label) is bool for label in axis.labels)


def _variable_position(axis: Axis, label: Expr) -> Expr:
    """The position of the label that an expression equals; out of range if there is none."""
    labels: Any = axis.labels
    if not all(type(each) is int for each in labels):
        raise ModelError(
            f"the labels of {axis.title} are no integers: index with a choice variable over them, "
            "or by position with `.iloc[...]`"
        )
    if not labels or labels == tuple(range(labels[0], labels[0] + len(labels))):
        return label - labels[0] if labels and labels[0] else label
    return Sum([(at + 1) * (label == each) for at, each in enumerate(labels)]) - 1


def _filtered(axis: Axis, parts: Mapping[str, Any]) -> Pick:
    """The rows whose columns hold the given labels; the one row, if those are all its keys."""
    rows: Iterable[int] = range(len(axis))
    exact = {}
    for name, part in parts.items():
        column = axis.columns[name]
        known = Axis(name, tuple(dict.fromkeys(column)))
        pick = _pick(known, part)
        if isinstance(pick, Expr):
            raise ModelError(f"a variable cannot select by the column {name!r}")
        if isinstance(pick, int):
            exact[name] = known.labels[pick]
        allowed = {known.labels[at] for at in ([pick] if isinstance(pick, int) else pick)}
        rows = [row for row in rows if column[row] in allowed]
    rows = list(rows)
    if not axis.stacked or set(exact) != set(axis.keys):
        return rows
    if not rows:
        raise LabelError(f"{axis.title} has no label {tuple(exact[key] for key in axis.keys)}")
    return rows[0]
