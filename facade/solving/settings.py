"""The settings that all questions to a model share, and their checks."""

from __future__ import annotations

import math
import sys
from collections.abc import Mapping
from numbers import Real
from time import monotonic
from typing import Any, TypedDict

from unanim.errors import ModelError
from unanim.expressions.numbers import integer, is_endless
from unanim.result import Result


class Settings(TypedDict, total=False):
    """The keyword arguments that `solve`, `solutions`, `count` and `improving` share."""

    time_limit: float | None
    """Seconds, lowering included."""
    gap: float | None
    """Stop once the bound is within this share of the objective."""
    absolute_gap: float | None
    """Stop once the bound is within this distance of the objective."""
    patience: float | None
    """Stop after so many seconds without a better solution, once there is one."""
    workers: int | None
    """By default one, but for `auto` one for each core."""
    executor: object
    """A Dask client, its scheduler's address, or a `concurrent.futures.Executor`."""
    seed: int
    hint: Mapping[Any, Any] | Result | None
    options: Mapping[str, object] | None
    """Settings of the chosen back end."""
    assume: object
    """Constraints, or a dict of variables' values, that hold for this run only."""
    progress: bool | None
    """Whether a long `solve` shows its objective, bound and gap; by default, in a terminal."""
    log: bool
    """Whether to print what the solver recognises, and each improvement."""


def deadline_after(time_limit: float | None) -> float | None:
    if time_limit is None:
        return None
    if not isinstance(time_limit, (float, Real)) or not time_limit >= 0:
        raise ModelError(f"time_limit must be a number of seconds, not {time_limit!r}")
    return monotonic() + float(time_limit) if time_limit < math.inf else None


def whole_number(value: object, name: str, least: int) -> int:
    number = integer(value)
    if number < least:
        raise ModelError(f"{name} must be at least {least}, not {number}")
    return number


def count_limit(limit: object, least: int) -> int:
    return sys.maxsize if is_endless(limit) else whole_number(limit, "limit", least)
