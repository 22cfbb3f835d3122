"""Refuses collections that cost nothing to name, but more than any machine has to write out."""

import math
from itertools import repeat
from operator import is_
from typing import Any

from unanim.errors import ModelError

MOST_ITEMS = 100_000_000
DEEPEST_LIST = 64
MOST_AXES = 32
"""NumPy broadcasts no more."""


def check_shape(shape: tuple[int, ...]) -> None:
    if math.prod(shape) > MOST_ITEMS:
        lengths = shape if len(shape) < 5 else (math.prod(shape),)
        raise ModelError(
            f"{' x '.join(f'{length:,}' for length in lengths)} items pass the limit of "
            f"{MOST_ITEMS:,} in one array, list or table"
        )


def check_axes(shape: tuple[int, ...]) -> None:
    if len(shape) > MOST_AXES:
        raise ModelError(f"an array has at most {MOST_AXES} axes")


def check_terms(cells: int, terms: int) -> None:
    if cells * terms > MOST_ITEMS:
        raise ModelError(
            f"{cells:,} sums of {terms:,} terms pass the limit of {MOST_ITEMS:,} terms in one "
            "array: give a sum that recurs a variable of its own"
        )


def check_size(values: Any) -> None:
    """A range, a view of an array or a repeated row may be far larger than its memory."""
    check_shape(cheap_shape(values))


def cheap_shape(values: Any, depth: int = 0) -> tuple[int, ...]:
    """No more than it holds."""
    if type(values) is range:
        # `len` itself fails past 2**63.
        return (max(-((values.start - values.stop) // values.step), 0),)
    if type(values) in (list, tuple):
        if len(values) < 2 or values[0] is not values[-1] or type(values[0]) is int:
            return (len(values),)
        repeats = sum(map(is_, values, repeat(values[0])))
        return (repeats, *cheap_shape(values[0], deeper(depth)))
    shape = getattr(values, "shape", None)
    return shape if isinstance(shape, tuple) else ()


def deeper(depth: int) -> int:
    if depth >= DEEPEST_LIST:
        raise ModelError(f"lists nest more than {DEEPEST_LIST} deep; does one hold itself?")
    return depth + 1
