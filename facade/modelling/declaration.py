"""Checks the domains and shapes of new variables, and enters them in a model's table."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from itertools import count, islice
from typing import Any

import numpy as np

from unanim.errors import ModelError
from unanim.expressions.arguments import integers, is_many
from unanim.expressions.arrays import Array, array, broadcast, has_labels, side_by_side
from unanim.expressions.arrays.alignment import goes_by_position
from unanim.expressions.arrays.axes import Integers, LabelledShape, axes_of, cell_labels, written
from unanim.expressions.arrays.cells import Variables
from unanim.expressions.arrays.frames import shape_axes
from unanim.expressions.base import Expr
from unanim.expressions.choices import Choice, ChoiceArray, wrap
from unanim.expressions.numbers import bounds_reach, check_range, integer, integer_array, plain
from unanim.expressions.variables import VariableTable
from unanim.support.sizes import MOST_AXES, cheap_shape, check_axes, check_size

MOST_VARIABLES = 50_000_000


def declare(
    table: VariableTable,
    lower: object,
    upper: object,
    values: object,
    shape: object,
    name: str | None,
    boolean: bool = False,
) -> Array:
    """An array of variables; a `shape` of None is that of the bounds."""
    lower, upper, holes = domain(lower, upper, values)
    shape = (shape,) if type(shape) is int else shape
    if type(shape) is not tuple or has_labels(lower) or has_labels(upper):
        lower, upper, shape = _on_labels(table, lower, upper, shape)
    if is_many(lower) or is_many(upper):
        dimensions, lows, highs = _array_bounds(table, lower, upper, shape)
        reach = bounds_reach(lows, highs)
    else:
        if shape is None:
            raise ModelError("give a shape, as in `m.int_vars(0, 9, 5)`, or use `m.int_var`")
        low, high = scalar_bounds(lower, upper)
        dimensions = _dimensions(table, shape)
        size = math.prod(dimensions)
        lows, highs = [low] * size, [high] * size
        reach = max(-low, high)
    start = table.declare(lows, highs, checked_name(name), dimensions, boolean)
    if holes:
        table.values.update(dict.fromkeys(range(start, start + len(lows)), holes))
    ids = np.arange(start, start + len(lows)).reshape(dimensions)
    return Array(Variables(table, reach, boolean), ids, axes_of(dimensions))


def _on_labels(
    table: VariableTable, lower: object, upper: object, shape: object
) -> tuple[object, object, object]:
    """The bounds, laid out on the shape's labels; with no shape, they give it their own."""
    axes = shape_axes(shape)
    if axes is None and (has_labels(lower) or has_labels(upper)):
        lows = broadcast(lower, upper)[0]
        if goes_by_position(lows.axes):
            return _constants(array(lower)), _constants(array(upper)), shape
        if shape is not None:
            raise ModelError(
                "the bounds have labels and the shape has none: leave the shape out, or label it"
            )
        axes = shape_axes(lows.shape)
    if axes is None:
        return lower, upper, shape
    labelled = _dimensions(table, LabelledShape(axes))
    if not any(has_labels(bound) or is_many(bound) for bound in (lower, upper)):
        return lower, upper, labelled
    cells = array(0, labelled)
    low, high = (_constants(side_by_side(cells, array(bound))[1]) for bound in (lower, upper))
    for cell in np.flatnonzero(low > high)[:1].tolist():
        raise ModelError(
            f"at {written(cell_labels(axes, cell))}, the lower bound {low.flat[cell]} is above "
            f"the upper {high.flat[cell]}"
        )
    return low, high, labelled


def _constants(bound: Array) -> Integers:
    if bound.constants is None:
        raise ModelError("bounds are constants: add a constraint to bound by an expression")
    return bound.constants


def declare_choices(
    table: VariableTable, values: Any, shape: object, name: str | None
) -> ChoiceArray:
    if not isinstance(values, Iterable) or isinstance(values, (str, bytes)):
        raise ModelError(f"a choice needs a list of values, not {values!r:.80}")
    check_size(values)
    try:
        distinct = dict.fromkeys(map(plain, values))
    except TypeError as error:
        raise ModelError(f"a choice's values must be hashable: {error}") from None
    if any(isinstance(value, (Expr, Array, Choice)) for value in distinct):
        raise ModelError("a choice's values are constants: use cp.element to choose a variable")
    # A set's order differs from run to run, and the codes must not.
    ordered = sorted(distinct, key=repr) if isinstance(values, (set, frozenset)) else distinct
    fresh = count(len(table.codes))
    named = {table.codes[v] if v in table.codes else next(fresh): v for v in ordered}
    codes = declare(table, None, None, list(named), shape, name)
    table.codes.update((value, code) for code, value in named.items())
    table.choices[len(table.starts) - 1] = named
    return ChoiceArray(codes, table, named)


def declarations(table: VariableTable) -> Iterator[tuple[range, str | None, tuple[int, ...], bool]]:
    """For each one that has variables: their ids, name and shape, and whether they are Boolean."""
    for start, (name, shape, boolean) in zip(table.starts, table.declarations, strict=True):
        if size := math.prod(shape):
            yield range(start, start + size), name, shape, boolean


def declared(table: VariableTable) -> dict[str, Any]:
    """Each variable or array as it was made, by name."""
    found: dict[str, Any] = {}
    for place, (name, shape, _) in enumerate(table.declarations):
        start = table.starts[place]
        key = name if name and name not in found else f"{name or ''}_v{start}"
        cells = table.variables(list(range(start, start + math.prod(shape))))
        found[key] = array(cells).reshape(shape).with_axes(axes_of(shape)) if shape else cells[0]
        if place in table.choices:
            found[key] = wrap(found[key], table, table.choices[place])
    return found


def checked_name(name: object) -> str | None:
    if name is None or isinstance(name, str):
        return name
    raise ModelError(f"a name must be a string, not {name!r:.80}")


def domain(lower: object, upper: object, values: object) -> tuple[object, object, list[int] | None]:
    """The bounds, and the sorted values if there are holes between them."""
    if values is None:
        if lower is None or upper is None:
            raise ModelError("give both bounds, as in `(0, 9)`, or a list, as in `(values=[1, 3])`")
        return lower, upper, None
    if lower is not None or upper is not None:
        raise ModelError("give either bounds or `values=`, not both")
    if isinstance(values, range) and values and values.step == 1:
        return values[0], values[-1], None
    listed = sorted(set(integers(values)))
    if not listed:
        raise ModelError("a variable needs at least one value")
    return listed[0], listed[-1], listed if listed[-1] - listed[0] >= len(listed) else None


def scalar_bounds(lower: object, upper: object) -> tuple[int, int]:
    low, high = integer(lower), integer(upper)
    if low > high:
        raise ModelError(
            f"the lower bound {low} is above the upper bound {high}: write ({high}, {low})"
        )
    check_range(low, high)
    return low, high


def _dimensions(table: VariableTable, shape: Any) -> tuple[int, ...]:
    dimensions: tuple[int, ...] = shape
    if not isinstance(shape, LabelledShape):
        lengths = islice(shape, MOST_AXES + 1) if is_many(shape) else [shape]
        dimensions = tuple(map(integer, lengths))
    check_axes(dimensions)
    if dimensions and min(dimensions) < 0:
        raise ModelError(f"a shape cannot be negative: {shape}")
    # NumPy refuses a huge axis even beside an empty one.
    if len(table.lower) + math.prod(filter(None, dimensions)) > MOST_VARIABLES:
        raise ModelError(f"the shape {shape} passes the limit of {MOST_VARIABLES:,} variables")
    return dimensions


def check_bounds_size(table: VariableTable, bounds: object) -> None:
    """Before a range of bounds is written out."""
    _dimensions(table, cheap_shape(bounds))


def _array_bounds(
    table: VariableTable, lower: object, upper: object, shape: object
) -> tuple[tuple[int, ...], list[int], list[int]]:
    for bound in (lower, upper):
        if not isinstance(bound, np.ndarray):
            check_bounds_size(table, bound)
    try:
        lows, highs = np.asarray(lower), np.asarray(upper)
        dimensions = _dimensions(table, np.broadcast(lows, highs).shape if shape is None else shape)
        if not lows.shape == highs.shape == dimensions:
            lows, highs = np.broadcast_to(lows, dimensions), np.broadcast_to(highs, dimensions)
    except ValueError:
        raise ModelError(
            "the bounds must be numbers or rectangular arrays that broadcast to the shape"
        ) from None
    if lows.dtype.kind != "i" or highs.dtype.kind != "i":
        lows, highs = integer_array(lows), integer_array(highs)
    return dimensions, lows.ravel().tolist(), highs.ravel().tolist()
