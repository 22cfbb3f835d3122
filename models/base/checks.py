"""Limits on instances, and the checks that enforce them."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from unanim import ModelError

Integers = NDArray[np.int64]

MAX_ENTRIES = 25_000_000
"""The most numbers that an instance may hold, such as the distances between 5,000 cities."""
MAX_ITEMS = 1_000_000
"""The most items, tasks, operations or vertices in an instance."""
MAX_VALUE = 10**12
"""The largest number in an instance; `MAX_ITEMS` of them add up without overflow."""


def check_range(name: str, value: int, low: int, high: int = MAX_VALUE) -> None:
    if not low <= value <= high:
        raise ModelError(f"{name} must be from {low:,} to {high:,}, not {value:,}")


def seeded(seed: int) -> np.random.RandomState:
    """A generator whose stream, unlike that of `default_rng`, no NumPy release will change."""
    check_range("seed", seed, 0, 2**32 - 1)
    return np.random.RandomState(seed)
