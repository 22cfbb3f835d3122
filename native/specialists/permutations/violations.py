"""Counts how badly a full assignment breaks the disequalities and sums of a problem."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.problem import AT_MOST, NOT_EQUAL, UNGUARDED, Linear, Problem
from unanim.native.specialists.disequalities import is_disequality
from unanim.native.support.bits import highest_bit
from unanim.native.support.buffers import filled, padded, padded_lists

ABSENT: Final = 1 << 50
"""The value of a variable that is not placed; it clashes with nothing."""
MAX_NUMBER: Final = 1 << 24
OUT_OF_DOMAIN: Final = 4
"""The cost of a value that the variable may not take."""


@final
class Violations:
    """Covers the constraints that lie wholly on `variables`, which it names by their places."""

    def __init__(self, problem: Problem, variables: list[int]) -> None:
        size = len(variables)
        self.place_of = {variables[place]: place for place in range(size)}
        self.values = filled(size, ABSENT)
        self.lowers = vec[i64]([problem.lower[variable] for variable in variables])
        self.uppers = vec[i64]([problem.upper[variable] for variable in variables])
        self.allowed: dict[int, set[int]] = {}
        self.tallies = vec[i64]()
        """For each all-different and value, the members that have it."""
        self.tally_starts = padded_lists(vec[vec[i64]](), size)
        self.rivals = padded_lists(vec[vec[i64]](), size)
        """Pairs of another variable, and how far above it this one may not be."""
        self.terms = padded_lists(vec[vec[i64]](), size)
        """Pairs of a linear row and a coefficient."""
        self.excesses = vec[i64]()
        self.relations = vec[i64]()
        self.work: i64 = 0
        for variable, values in problem.values.items():
            if variable in self.place_of:
                self.allowed[self.place_of[variable]] = set(values)
        for row in problem.linears:
            if row.guard == UNGUARDED and all(item in self.place_of for item in row.variables):
                self._add_linear(row)

    def add_all_different(self, variables: list[int], offsets: list[int], values: range) -> None:
        """Count clashes among the covered members, whose values all lie in `values`."""
        least = values.start + min(offsets)
        span = values.stop + max(offsets) - least
        if span > 8 * len(values):
            return
        for member in range(len(variables)):
            place = self.place_of.get(variables[member])
            if place is not None:
                start: i64 = len(self.tallies) + offsets[member] - least
                self.tally_starts[place] = append(self.tally_starts[place], start)
        self.tallies = padded(self.tallies, len(self.tallies) + span, 0)

    def _add_linear(self, row: Linear) -> None:
        if abs(row.bound) > MAX_NUMBER**2 or sum(map(abs, row.coefficients)) > MAX_NUMBER:
            return
        places = [self.place_of[variable] for variable in row.variables]
        if is_disequality(row):
            gap: i64 = row.bound * row.coefficients[0]
            self.rivals[places[0]] = append(append(self.rivals[places[0]], places[1]), gap)
            self.rivals[places[1]] = append(append(self.rivals[places[1]], places[0]), -gap)
            return
        for term in range(len(places)):
            terms = append(self.terms[places[term]], len(self.excesses))
            self.terms[places[term]] = append(terms, row.coefficients[term])
        self.excesses = append(self.excesses, -row.bound)
        self.relations = append(self.relations, row.relation)

    def place(self, variable: i64, value: i64) -> i64:
        """Give an absent variable a value, and return the change in cost."""
        change = self._clashes(variable, value) + self._shift_sums(variable, value)
        self.values[variable] = value
        for start in self.tally_starts[variable]:
            self.tallies[start + value] += 1
        return change

    def lift(self, variable: i64) -> i64:
        """Make a variable absent, and return the change in cost."""
        value = self.values[variable]
        self.values[variable] = ABSENT
        for start in self.tally_starts[variable]:
            self.tallies[start + value] -= 1
        return self._shift_sums(variable, -value) - self._clashes(variable, value)

    def is_at_fault(self, variable: i64) -> bool:
        terms = self.terms[variable]
        for pair in range(0, len(terms), 2):
            if self._cost_of_row(terms[pair]) > 0:
                return True
        own = len(self.tally_starts[variable])
        return self._clashes(variable, self.values[variable]) > own

    def _clashes(self, variable: i64, value: i64) -> i64:
        clashes: i64 = 0
        is_hole = len(self.allowed) > 0 and value not in self.allowed.get(variable, (value,))
        if is_hole or value < self.lowers[variable] or value > self.uppers[variable]:
            clashes += OUT_OF_DOMAIN
        for start in self.tally_starts[variable]:
            clashes += self.tallies[start + value]
        rivals = self.rivals[variable]
        self.work += 8 + (len(rivals) >> 2) + len(self.terms[variable])
        for pair in range(0, len(rivals), 2):
            if value - rivals[pair + 1] == self.values[rivals[pair]]:
                clashes += 1
        return clashes

    def _shift_sums(self, variable: i64, amount: i64) -> i64:
        change: i64 = 0
        terms = self.terms[variable]
        for pair in range(0, len(terms), 2):
            row = terms[pair]
            change -= self._cost_of_row(row)
            self.excesses[row] += terms[pair + 1] * amount
            change += self._cost_of_row(row)
        return change

    def _cost_of_row(self, row: i64) -> i64:
        excess = self.excesses[row]
        if self.relations[row] == NOT_EQUAL:
            return i64(excess == 0)
        if self.relations[row] == AT_MOST:
            excess = max(excess, 0)
        # On a logarithmic scale, closing in on a sum is not worth many new clashes.
        return highest_bit(abs(excess)) + 1
