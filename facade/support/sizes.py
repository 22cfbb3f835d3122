"""Refuses collections that cost nothing to name, but more than any machine has to write out."""

import math
from typing import Any

from unanim.errors import ModelError

MOST_ITEMS = 100_000_000
DEEPEST_LIST = 64


def check_shape(shape: tuple[int, ...]) -> None:
    if math.prod(shape) > MOST_ITEMS:
        raise ModelError(
            f"{' x '.join(f'{length:,}' for length in shape)} items pass the limit of "
            f"{MOST_ITEMS:,} in one array, list or table"
        )


def check_terms(cells: int, terms: int) -> None:
    if cells * terms > MOST_ITEMS:
        raise ModelError(
            f"{cells:,} sums of {terms:,} terms pass the limit of {MOST_ITEMS:,} terms in one "
            "array: give a sum that recurs a variable of its own"
        )


def check_size(values: Any) -> None:
    """A range, a view of an array or a repeated row may be far larger than its memory."""
    check_shape(_cheap_shape(values, 0))


def _cheap_shape(values: Any, depth: int) -> tuple[int, ...]:
    """No more than it holds."""
    if type(values) is range:
        # `len` itself fails past 2**63.
        return (max(-((values.start - values.stop) // values.step), 0),)
    if type(values) in (list, tuple):
        if len(values) < 2 or values[0] is not values[-1] or type(values[0]) is int:
            return (len(values),)
        repeats = sum(row is values[0] for row in values)
        return (repeats, *_cheap_shape(values[0], deeper(depth)))
    shape = getattr(values, "shape", None)
    return shape if isinstance(shape, tuple) else ()


def deeper(depth: int) -> int:
    if depth >= DEEPEST_LIST:
        raise ModelError(f"lists nest more than {DEEPEST_LIST} deep; does one hold itself?")
    return depth + 1
