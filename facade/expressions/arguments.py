"""Converts the collections that users pass to functions into lists."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from unanim.errors import ModelError
from unanim.expressions.arrays import Array
from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.nodes import (
    as_boolean,
    as_expression,
    as_number,
    is_constant,
    require_owner,
)
from unanim.expressions.numbers import check_range, integer, is_collection, is_endless, span
from unanim.support.sizes import MOST_ITEMS, check_size, deeper


def is_many(value: object) -> bool:
    """Whether a value is a collection or iterator, as opposed to one item."""
    if isinstance(value, (Expr, int, str, bytes)):
        return False
    if isinstance(value, (list, tuple, Array)):
        return True
    if isinstance(value, np.ndarray):
        return is_collection(value)
    if isinstance(value, Mapping):
        raise ModelError("expected a list, not a mapping: pass its `.values()`")
    return isinstance(value, Iterable)


def _check_size(values: Any) -> None:
    """A list that repeats no row takes as much memory as its size says, and is passed quickly."""
    if not isinstance(values, (list, tuple)) or (len(values) > 1 and values[0] is values[-1]):
        check_size(values)


def _append_items(values: Any, items: list[Any], depth: int = 0) -> None:
    if isinstance(values, Array):
        items.extend(values.flat)
        return
    if not isinstance(values, (list, tuple)) and hasattr(values, "__array__"):
        cells = np.asarray(values)
        if cells.size > MOST_ITEMS:
            check_size(cells)
        items.extend(cells.ravel().tolist())
    else:
        _check_size(values)
        for value in values:
            if isinstance(value, Expr) or not is_many(value):
                items.append(value)
            else:
                _append_items(value, items, deeper(depth))


def flat_items(values: object) -> list[Any]:
    """The items of an array or of nested iterables, row after row, as they are."""
    if not is_many(values):
        raise ModelError(f"expected a list or an array, not `{values!r:.80}`")
    items: list[Any] = []
    _append_items(values, items)
    return items


def expressions(values: object) -> list[Expr]:
    """As `flat_items`, with constants made expressions."""
    return [as_expression(item) for item in flat_items(values)]


def numbers(values: object) -> list[Expr]:
    """As `expressions`, but they need not be whole."""
    return [as_number(item) for item in flat_items(values)]


def booleans(values: object) -> list[BoolExpr]:
    """As `expressions`, each of which must be Boolean."""
    return [as_boolean(item) for item in flat_items(values)]


def integers(values: object) -> tuple[int, ...]:
    """As `expressions`, each of which must be a constant."""
    numbers = flat_items(values)
    for place in range(len(numbers)):
        item = numbers[place]
        if type(item) is not int:
            is_node = isinstance(item, Expr) and is_constant(item)
            numbers[place] = item.lower if is_node else integer(item)
    least, greatest = span(numbers)
    check_range(least, greatest)
    return tuple(numbers)


def one_each(values: object, count: int, what: str) -> list[Expr]:
    """A list of `count` expressions; one expression stands for all of them."""
    if not is_many(values):
        return [as_expression(values)] * count
    items = expressions(values)
    if len(items) != count:
        raise ModelError(f"expected {count} {what}, not {len(items)}")
    return items


def limit_on(terms: Sequence[Expr], limit: object, sign: int = 1) -> Expr:
    """An upper limit on sums of these terms, or with a `sign` of -1 a lower. It may be infinite."""
    if is_endless(limit, sign):
        limit = sum([max(term.upper, 0) if sign > 0 else min(term.lower, 0) for term in terms])
    return as_expression(limit)


def append_constraints(
    value: object, constraints: list[BoolExpr], places: dict[int, Any] | None = None, depth: int = 0
) -> None:
    """Append the constraints in nested iterables; an array of comparisons stays one node.

    `places` gets, by position in the list, the `Place` of each that comes from a labelled array.
    """
    if isinstance(value, BoolExpr):
        constraints.append(value)
    elif isinstance(value, tuple):
        for item in value:
            if isinstance(item, BoolExpr):
                constraints.append(item)
            else:
                append_constraints(item, constraints, places, deeper(depth))
    elif isinstance(value, Array):
        cells = value.constraints()
        if places is not None and value.axes is not None:
            places.update(enumerate(value.places(len(cells)), len(constraints)))
        constraints.extend(cells)
    elif is_many(value):
        many: Any = value
        _check_size(many)
        for item in np.asarray(many).ravel() if hasattr(many, "__array__") else many:
            if isinstance(item, BoolExpr):
                constraints.append(item)
            else:
                append_constraints(item, constraints, places, deeper(depth))
    else:
        constraints.append(as_boolean(value))


def add_constraints(
    value: object, owner: object, origin: Any, constraints: list[BoolExpr], origins: list[Any]
) -> None:
    """Append the constraints in nested iterables, if all belong to the owner, and their origin."""
    added: list[BoolExpr] = []
    places: dict[int, Any] = {}
    append_constraints(value, added, places)
    for constraint in added:
        require_owner(owner, constraint.owner)
    if origins and origins[-1] == origin:
        origin = origins[-1]
    first = len(origins)
    try:
        for constraint in added:
            constraints.append(constraint)
            origins.append(origin)
        for position, place in places.items():
            origins[first + position] = (origin[0], origin[1], origin[2], place)
    except BaseException:
        del constraints[first:], origins[first:]
        raise
