"""Reads axes from shapes, dicts and pandas objects, and makes pandas objects with given axes."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from unanim.errors import ModelError
from unanim.expressions.arrays.axes import (
    Axis,
    Frame,
    LabelledShape,
    Labels,
    cell_labels,
    checked_frame,
    listing,
    stacked_axis,
    written,
)
from unanim.support.sizes import check_size

Values = np.ndarray[Any, Any]
UNNAMED_LEVEL = "level_"
MOST_LABELS = 50_000_000
_TABLES = ("Series", "DataFrame")
_DATA = ("Mapping", *_TABLES)


def is_pandas(value: Any, *kinds: str) -> bool:
    """Whether it is a Series or DataFrame, or of the given kinds. This never imports pandas."""
    return not _ancestry(value.__class__).isdisjoint(kinds or _TABLES)


def is_data(value: Any) -> bool:
    """Whether it holds values under labels."""
    return not _ancestry(value.__class__).isdisjoint(_DATA)


@lru_cache(maxsize=256)
def _ancestry(kind: type) -> frozenset[str]:
    """The names of its bases in pandas, and `Mapping` if it is one."""
    names = {base.__name__ for base in kind.__mro__ if base.__module__.split(".")[0] == "pandas"}
    return frozenset(names | {"Mapping"} if issubclass(kind, Mapping) else names)


def shape_axes(shape: Any) -> Frame | None:
    """The axes that a shape asks for; None if it is made of plain lengths."""
    if type(shape) is tuple:
        return None
    if isinstance(shape, LabelledShape):
        return checked_frame(
            firm(axis, f"axis_{at}" if at else "row") for at, axis in enumerate(shape.axes)
        )
    if isinstance(shape, Mapping):
        for name in shape:
            if not isinstance(name, str) or not name:
                raise ModelError(f"the name of an axis must be a string, not {name!r:.80}")
        given = {name: _unlisted(labels) for name, labels in shape.items()}
        # Ranges cost nothing until their labels are listed.
        ranges = [each for each in given.values() if isinstance(each, range)]
        if math.prod(len(each[: MOST_LABELS + 1]) or 1 for each in ranges) > MOST_LABELS:
            raise ModelError(f"the axes {listing(given)} pass the limit of {MOST_LABELS:,} cells")
        return checked_frame(map(_named_axis, given, given.values())) or None
    if is_pandas(shape, "DataFrame", "Index"):
        return (firm(rows_axis(shape)),)
    if is_pandas(shape, "Series"):
        raise ModelError(
            "a Series is ambiguous as a shape: write `{name: series}` to have its values as "
            "labels, or `series.index`"
        )
    return None


def firm(axis: Axis, default: str = "row") -> Axis:
    return replace(
        axis, name=axis.name or default, loose=False, borrowed=axis.loose or axis.borrowed
    )


def _unlisted(labels: Any) -> Any:
    return range(labels) if isinstance(labels, (int, np.integer)) and labels >= 0 else labels


def _named_axis(name: str, labels: Any) -> Axis:
    if isinstance(labels, Axis):
        return replace(labels, name=name, loose=False, borrowed=False)
    if is_pandas(labels, "DataFrame", "MultiIndex"):
        return replace(rows_axis(labels), name=name, loose=False)
    if isinstance(labels, (str, bytes)) or not isinstance(labels, Iterable):
        raise ModelError(f"the axis {name!r} needs a list of labels, not {labels!r:.80}")
    if isinstance(labels, (set, frozenset)):
        labels = in_order(labels)
    return Axis(name, present(labels_in(labels), f"the axis {name!r}")).checked()


def in_order(labels: Iterable[Any]) -> list[Any]:
    """Sorted, so that the order of the input does not matter."""
    every = list(labels)
    try:
        return sorted(every)
    except TypeError:
        return sorted(every, key=repr)


def labels_in(values: Any) -> Labels:
    """The items of a collection, as Python values."""
    if isinstance(values, np.ndarray) and values.dtype.kind in "mM":
        import pandas

        values = pandas.Index(values)
    check_size(values)
    items = values.tolist() if hasattr(values, "tolist") else values
    return tuple(item.item() if isinstance(item, np.generic) else item for item in items)


def is_blank(value: object) -> bool:
    """Whether it is None, NaN, NaT or pandas' NA."""
    if isinstance(value, (float, np.floating)):
        return bool(value != value)
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def present(labels: Labels, holder: str) -> Labels:
    if not set(map(type, labels)) <= {str, int}:
        for place, label in enumerate(labels):
            if is_blank(label):
                raise ModelError(f"{holder} has {label} for a label, at position {place}")
    return labels


def index_axis(index: Any) -> Axis:
    if index.nlevels == 1:
        name = index.name if isinstance(index.name, str) and index.name else None
        holder = f"the index {name!r}" if name else "the index"
        return Axis(name, present(labels_in(index), holder), loose=True).checked()
    levels = {}
    for level, given in enumerate(index.names):
        name = given if isinstance(given, str) else f"{UNNAMED_LEVEL}{level}"
        if name in levels:
            raise ModelError(f"two levels of the index are named {name!r}")
        levels[name] = present(labels_in(index.get_level_values(level)), f"the level {name!r}")
    return stacked_axis(levels, loose=True)


def rows_axis(table: Any) -> Axis:
    """The axis along an Index, or along the rows of a DataFrame with its columns."""
    if not is_pandas(table, "DataFrame"):
        return index_axis(table)
    axis = index_axis(table.index)
    columns = {name: labels_in(column) for name, column in table.items() if isinstance(name, str)}
    return replace(axis, columns={**columns, **axis.columns})


def read_data(data: Any) -> tuple[Frame, Values]:
    """The axes and values of a Series, a DataFrame or a dict. No value may be missing."""
    axes: Frame
    if isinstance(data, Mapping):
        axes = (_keys_axis(present(labels_in(list(data)), "the dict")),)
        values = np.fromiter(data.values(), object, len(data))
    else:
        axes, values = checked_frame(map(index_axis, data.axes)), data.to_numpy()
        if values.dtype.kind == "f" and data.ndim == 2 and len(set(data.dtypes)) > 1:
            # A common float type would round large integers.
            values = data.astype(object).to_numpy()
    if values.dtype.kind in "fO":
        flat = values.ravel()
        blanks = flat != flat if values.dtype.kind == "f" else list(map(is_blank, flat))
        for cell in np.flatnonzero(blanks)[:1].tolist():
            raise ModelError(
                f"{title(data)} has no value ({flat[cell]}) at {written(cell_labels(axes, cell))}: "
                "fill it in, as with `.fillna(0)`"
            )
    return axes, values


def as_dict(series: object) -> dict[Any, Any]:
    axes, values = read_data(series)
    return dict(zip(axes[0].labels, values.tolist(), strict=True))


def _keys_axis(keys: Labels) -> Axis:
    widths = {len(key) if type(key) is tuple else 0 for key in keys}
    if len(widths) != 1 or min(widths) < 2:
        return Axis(None, keys, loose=True)
    levels = enumerate(zip(*keys, strict=True))
    return stacked_axis({f"{UNNAMED_LEVEL}{at}": level for at, level in levels}, loose=True)


def title(data: object) -> str:
    """How a message calls a collection."""
    if is_pandas(data, "Series"):
        name = getattr(data, "name", None)
        return "the Series" if name is None else f"the Series {name!r}"
    return f"the {type(data).__name__}".replace("Array", "array").replace("ndarray", "NumPy array")


def with_labels(axes: Frame | None, values: Values) -> Any:
    """A DataFrame for two axes, and otherwise a Series with a level for each; without, as it is."""
    if axes is None:
        return values
    import pandas

    kind = object if values.dtype == object else None
    if len(axes) == 2:
        return pandas.DataFrame(values, _index(axes[0]), _index(axes[1]), dtype=kind)
    if len(axes) == 1:
        return pandas.Series(values, _index(axes[0]), dtype=kind)
    levels, names = [], []
    codes: list[Any] = []
    for axis, places in zip(axes, np.indices(values.shape), strict=True):
        index = _index(axis)
        parts = (
            zip(index.levels, index.codes, strict=True)
            if axis.stacked
            else [(index, np.arange(len(axis)))]
        )
        for level, numbers in parts:
            levels.append(level)
            codes.append(numbers[places.ravel()])
            names.append(level.name)
    return pandas.Series(values.ravel(), pandas.MultiIndex(levels, codes, names=names), dtype=kind)


def _index(axis: Axis) -> Any:
    import pandas

    if axis.stacked:
        return pandas.MultiIndex.from_arrays(
            [list(axis.columns[key]) for key in axis.keys], names=axis.keys
        )
    return pandas.Index(list(axis.labels), name=axis.name, tupleize_cols=False)
