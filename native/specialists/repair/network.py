"""A problem as rows whose totals must stay within limits, and variables that follow from rows."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.problem import UNGUARDED
from unanim.native.settings import Settings
from unanim.native.specialists.repair.functions import Function
from unanim.native.support.buffers import filled, integers, padded_lists

FREE: Final = 1 << 61
"""A limit that no total reaches."""


@final
class Tally:
    """Each variable adds its size to the row of its value, which is `base + value`."""

    def __init__(self, variables: list[int], bases: list[int], sizes: list[int]) -> None:
        self.variables = integers(variables)
        self.bases = integers(bases)
        self.sizes = integers(sizes)


@final
class Total:
    """A sum of terms, with a function's value or a tally's share, and its limits."""

    def __init__(self, least: i64, most: i64) -> None:
        self.least = least
        self.most = most
        self.is_excluding = False
        """Whether the total must lie outside the limits instead."""
        self.guard: i64 = UNGUARDED
        self.terms = vec[i64]()
        """Pairs of a variable and its coefficient."""
        self.function: Function | None = None
        self.tally: Tally | None = None
        self.follower: i64 = NONE
        self.rate: i64 = 0
        """The follower's coefficient, 1 or -1; with 0, the guard says whether the row holds."""
        self.unit = 1.0
        """The weight that makes a usual step of the total count as 1."""

    def distance(self, total: i64) -> i64:
        if self.is_excluding:
            return i64(self.least <= total <= self.most)
        return max(max(self.least - total, total - self.most), 0)

    def inputs(self) -> list[int]:
        """The variables of the total, apart from those of a tally."""
        found: list[int] = [self.terms[place] for place in range(0, len(self.terms), 2)]
        if self.function is not None:
            for variable in self.function.inputs:
                found.append(variable)
        return found


@final
class Network:
    """A *follower* takes the value that suits its row best. Search moves the other variables."""

    def __init__(self, lower: list[int], upper: list[int]) -> None:
        self.lower = integers(lower)
        self.upper = integers(upper)
        self.rows = vec[Total]()
        self.objective: i64 = NONE
        self.tallies: list[Tally] = []
        self.definitions = filled(len(lower), NONE)
        """The row that each variable follows."""
        self.levels = filled(len(lower), 0)
        """A follower's is above that of all that it depends on."""
        self.occurrences = padded_lists(vec[vec[i64]](), len(lower))
        """Pairs of a row and a coefficient, which is 0 for a guard or a function's input."""
        self.placements = padded_lists(vec[vec[i64]](), len(lower))
        """Pairs of a base and a size."""
        self.size: i64 = 0

    def add(self, row: Total) -> i64:
        self.rows = append(self.rows, row)
        return len(self.rows) - 1

    def is_open(self, variable: i64) -> bool:
        return self.lower[variable] < self.upper[variable]

    def may_follow(self, variable: i64) -> bool:
        return self.is_open(variable) and self.definitions[variable] == NONE

    def define(self, variable: i64, number: i64, rate: i64) -> None:
        self.definitions[variable] = number
        self.rows[number].follower = variable
        self.rows[number].rate = rate

    def order(self, settings: Settings) -> list[int]:
        """Give the followers their levels. Returns those that closed a cycle, and now are free."""
        freed: list[int] = []
        is_entered = vec[bool]([False] * len(self.lower))
        for root in range(len(self.lower)):
            pending: list[int] = [root]
            while pending:
                variable = pending[-1]
                if self.definitions[variable] == NONE or self.levels[variable] > 0:
                    pending.pop()
                    continue
                inputs = self._followers_in(variable, settings)
                waiting = [other for other in inputs if self.levels[other] == 0]
                if not waiting:
                    self.levels[variable] = 1 + max([0, *[self.levels[other] for other in inputs]])
                elif is_entered[variable] or any(is_entered[other] for other in waiting):
                    self.rows[self.definitions[variable]].follower = NONE
                    self.definitions[variable] = NONE
                    freed.append(variable)
                else:
                    is_entered[variable] = True
                    pending += waiting
        return freed

    def _followers_in(self, variable: i64, settings: Settings) -> list[int]:
        row = self.rows[self.definitions[variable]]
        inputs = row.inputs()
        if row.tally is not None:
            for member in row.tally.variables:
                inputs.append(member)
        settings.pace(len(inputs) + 2)
        is_circular = inputs.count(variable) > abs(row.rate)
        return [
            other
            for other in inputs
            if self.definitions[other] != NONE and (is_circular or other != variable)
        ]

    def connect(self, settings: Settings) -> None:
        for number in range(len(self.rows)):
            row = self.rows[number]
            settings.pace(len(row.terms))
            largest: i64 = 1
            for place in range(0, len(row.terms), 2):
                self._note(row.terms[place], number, row.terms[place + 1])
                largest = max(largest, abs(row.terms[place + 1]))
            row.unit /= float(largest)
            if row.guard != UNGUARDED and max(row.guard, ~row.guard) != row.follower:
                self._note(max(row.guard, ~row.guard), number, 0)
            if row.function is not None:
                for variable in row.function.inputs:
                    self._note(variable, number, 0)
        for tally in self.tallies:
            for place in range(len(tally.variables)):
                variable = tally.variables[place]
                placed = append(self.placements[variable], tally.bases[place])
                self.placements[variable] = append(placed, tally.sizes[place])
            self.size += len(tally.variables)
        self.size += len(self.rows)

    def _note(self, variable: i64, number: i64, coefficient: i64) -> None:
        self.occurrences[variable] = append(append(self.occurrences[variable], number), coefficient)
        self.size += 1
