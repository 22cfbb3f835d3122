"""The true literals that make up one explanation."""

from typing import final

from mypy_extensions import i64

from unanim.native.kernel.domains import FLAGGED, Domains
from unanim.native.kernel.literals import at_least, negation, value_of, variable_of
from unanim.native.support.buffers import Stack


@final
class Premises:
    """Collects literals, leaving out those that hold at the root."""

    def __init__(self, domains: Domains) -> None:
        self.domains = domains
        self.literals = Stack()
        self.scratch = Stack()
        """For a propagator's own use, while it explains."""

    def add(self, literal: i64) -> None:
        if value_of(literal) > self.domains.root_lowers[variable_of(literal)]:
            self.literals.push(literal)

    def add_lower(self, variable: i64, value: i64) -> None:
        if value > self.domains.root_lowers[variable]:
            self.literals.push(at_least(variable, value))

    def add_upper(self, variable: i64, value: i64) -> None:
        self.add_lower(variable ^ 1, -value)

    def add_fixed(self, variable: i64) -> None:
        """That a variable, which was already fixed at the time, has its value."""
        value = self.domains.lower(variable)
        if self.domains.roles[variable >> 1] == FLAGGED:
            self.add(self.domains.equals(variable, value))
        else:
            self.add_lower(variable, value)
            self.add_upper(variable, value)

    def add_all_lacking(self, variable: i64, entry: i64) -> None:
        """That a variable had lost the values in `scratch` before `entry`; it empties that.

        One bound stands for all that it had passed, if they are several.
        """
        lower = self.domains.lower_before(variable, entry)
        upper = self.domains.upper_before(variable, entry)
        values = self.scratch
        below: i64 = 0
        above: i64 = 0
        greatest_below = lower
        least_above = upper
        while values.size > 0:
            value = values.pop()
            if value < lower:
                greatest_below = max(greatest_below, value) if below > 0 else value
                below += 1
            elif value > upper:
                least_above = min(least_above, value) if above > 0 else value
                above += 1
            else:
                self.add_lacks(variable, value)
        if below == 1:
            self.add_lacks(variable, greatest_below)
        elif below > 1:
            self.add_lower(variable, greatest_below + 1)
        if above == 1:
            self.add_lacks(variable, least_above)
        elif above > 1:
            self.add_upper(variable, least_above - 1)

    def add_lacks(self, variable: i64, value: i64) -> None:
        """That a variable had already lost `value` at the time."""
        if self.domains.roles[variable >> 1] == FLAGGED:
            self.add(negation(self.domains.equals(variable, value)))
        elif value < self.domains.lower(variable):
            self.add_lower(variable, value + 1)
        else:
            self.add_upper(variable, value - 1)
