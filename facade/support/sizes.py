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


def check_size(values: Any) -> None:
    """A range, or a view of an array, may be far larger than the memory that it takes."""
    if type(values) is range:
        # `len` itself fails past 2**63.
        check_shape((max(-((values.start - values.stop) // values.step), 0),))
    elif isinstance(shape := getattr(values, "shape", None), tuple):
        check_shape(shape)


def deeper(depth: int) -> int:
    if depth >= DEEPEST_LIST:
        raise ModelError(f"lists nest more than {DEEPEST_LIST} deep; does one hold itself?")
    return depth + 1
