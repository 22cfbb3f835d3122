"""Carries infinite limits through arrays, which hold only finite numbers."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

ENDLESS = 1e300
"""Stands for infinity. Solvers take far smaller bounds for none at all."""


def finite(limits: Any, missing: float | None = None) -> Any:
    """The same data with `ENDLESS` for infinity, and `missing` for None."""
    if limits is None:
        return missing
    if isinstance(limits, Mapping):
        return {label: finite(each, missing) for label, each in limits.items()}
    if isinstance(limits, (list, tuple)):
        return [finite(each, missing) for each in limits]
    if isinstance(limits, np.ndarray) and limits.dtype == object:
        return finite(limits.tolist(), missing)
    if isinstance(limits, float):
        return math.copysign(ENDLESS, limits) if math.isinf(limits) else limits
    if hasattr(limits, "replace") and hasattr(limits, "index") and not isinstance(limits, str):
        return limits.replace([-math.inf, math.inf], [-ENDLESS, ENDLESS])
    if isinstance(limits, np.ndarray) and limits.dtype.kind == "f" and np.isinf(limits).any():
        return limits.astype(float).clip(-ENDLESS, ENDLESS)
    return limits


def restored(number: Any) -> float:
    return float(number) if abs(number) < ENDLESS else math.copysign(math.inf, number)
