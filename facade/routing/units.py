"""Turns the user's distances, amounts and times into whole steps."""

from __future__ import annotations

import datetime as dt
import math
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from numbers import Real
from typing import Any

import numpy as np

from unanim.errors import ModelError
from unanim.support.timeline import Timeline

Reader = Callable[[Any, str], Any]
"""From a value and its description to steps. What it cannot read, it hands back as it is."""

NOISE = 9
"""Digits of a step beyond this many are float noise, as in `0.1 + 0.2`."""


def as_given(value: Any, what: str) -> Any:
    return value


class Precision:
    """The size of a step. Without one, numbers must be whole."""

    def __init__(self, step: Any = None) -> None:
        is_number = isinstance(step, Real) and not isinstance(step, bool)
        if step is not None and not (is_number and 0 < step < math.inf):
            raise ModelError(f"`precision` must be a number above 0, as 0.1, not {step!r:.80}")
        self.step = None if step is None else Fraction(str(step))

    @property
    def text(self) -> str | None:
        return None if self.step is None else str(self.step)

    def outwards(self, value: Any, what: str) -> Any:
        """Away from zero, so that no load is heavier than it is taken to be."""
        return self._rounded(value, lambda steps: math.copysign(math.ceil(abs(steps)), steps))

    def down(self, value: Any, what: str) -> Any:
        return self._rounded(value, math.floor)

    def nearest(self, table: Any, what: str) -> Any:
        if self.step is None:
            return table
        try:
            steps = table.astype(float)
            steps /= float(self.step)
            return np.rint(steps, out=steps)
        except (TypeError, ValueError):
            return table

    def in_units(self, steps: Any) -> Any:
        """An expression or an array of them, in the user's units."""
        return steps if self.step is None else steps * self.step

    def number(self, steps: Any) -> Any:
        return steps if self.step is None else float(steps * self.step)

    def _rounded(self, value: Any, rounding: Callable[[Any], float]) -> Any:
        if self.step is None or not isinstance(value, Real) or not math.isfinite(value):
            return value
        if isinstance(value, Fraction):
            return int(rounding(value / self.step))
        return int(rounding(round(float(value) / float(self.step), NOISE)))


def price(value: Any, what: str) -> int | Fraction:
    """Exactly as it is written."""
    if not isinstance(value, Real | Decimal) or not math.isfinite(value):
        raise ModelError(f"{what} must be a number, not {value!r:.80}")
    exact = Fraction(str(int(value) if isinstance(value, bool) else value))
    return exact.numerator if exact.denominator == 1 else exact


def travel_steps(timeline: Timeline, table: Any, what: str) -> Any:
    """A table of durations in steps; one of numbers as it is."""
    if table.dtype.kind == "m" and timeline.step is not None:
        return table / timeline.step.to_timedelta64()
    if table.dtype.kind == "m" or isinstance(table.flat[-1], str | dt.timedelta):
        return np.frompyfunc(lambda cell: timeline.length(cell, what), 1, 1)(table.astype(object))
    return table
