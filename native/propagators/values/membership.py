"""Keeps the bounds of a variable that is too wide to track on its declared values."""

from bisect import bisect_left
from typing import final

from mypy_extensions import i64

from unanim.native.kernel.engine import Engine
from unanim.native.kernel.propagator import CHEAP, Propagator


@final
class Membership(Propagator):
    """The lower bound of a signed variable is one of the sorted `values`; logarithmic time."""

    def __init__(self, engine: Engine, variable: i64, values: list[int]) -> None:
        super().__init__(engine.domains, CHEAP, 20)
        self.variable = variable
        self.values = values
        engine.add(self)
        engine.watch_lower(variable, self)

    def propagate(self) -> bool:
        domains = self.domains
        lower = domains.lower(self.variable)
        place = bisect_left(self.values, lower)
        if place < len(self.values) and self.values[place] == lower:
            return True
        domains.begin_reason()
        if place > 0:
            domains.because_lower(self.variable, self.values[place - 1] + 1)
        if place == len(self.values):
            return domains.fail(domains.end_reason())
        return domains.set_lower(self.variable, self.values[place], domains.end_reason())
