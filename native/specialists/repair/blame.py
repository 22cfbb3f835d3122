"""Traces a broken row back, at random, to a variable that search may move, and a value for it."""

from typing import Final, final

from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.problem import UNGUARDED
from unanim.native.specialists.repair.assignment import Assignment
from unanim.native.specialists.repair.network import FREE, Tally, Total
from unanim.native.support.bits import bit, highest_bit
from unanim.native.support.randomness import Random

NARROW: Final = 16
PROBES: Final = 4


@final
class Blame:
    def __init__(self, assignment: Assignment, random: Random) -> None:
        self.assignment = assignment
        self.network = assignment.network
        self.random = random
        self.variable: i64 = NONE
        self.wish: i64 = 0
        """The change of the variable that would help, or 0 if any might."""

    def trace(self, number: i64, spared: i64) -> bool:
        """Set `variable`, never to `spared`, and `wish`; False if the trail is lost."""
        row = self.network.rows[number]
        if row.guard != UNGUARDED and self.random.below(2) == 0:
            self.variable = max(row.guard, ~row.guard)
            self.wish = -1 if row.guard >= 0 else 1
        elif not self._choose_in(number, self._to_flip(number), spared):
            return False
        while self.network.definitions[self.variable] != NONE:
            number = self.network.definitions[self.variable]
            rate = self.network.rows[number].rate
            need = self._to_flip(number) if rate == 0 else -rate * self.wish
            if not self._choose_in(number, need, spared):
                return False
        return self.variable != spared and self.network.is_open(self.variable)

    def wished_value(self) -> i64:
        variable = self.variable
        old = self.assignment.values[variable]
        value = max(
            self.network.lower[variable], min(old + self.wish, self.network.upper[variable])
        )
        return self.any_value() if value == old else value

    def any_value(self) -> i64:
        """Another value; in a wide domain, each size of step is as likely."""
        variable = self.variable
        old = self.assignment.values[variable]
        lower = self.network.lower[variable]
        upper = self.network.upper[variable]
        if upper - lower > NARROW and self.random.below(2) == 0:
            step = 1 + self.random.below(bit(self.random.below(highest_bit(upper - lower))))
            is_rising = self.wish > 0 or (self.wish == 0 and self.random.below(2) == 0)
            value = max(lower, min(old + step if is_rising else old - step, upper))
            if value != old:
                return value
        value = lower + self.random.below(upper - lower)
        return value + 1 if value >= old else value

    def _to_flip(self, number: i64) -> i64:
        """The change of a total that takes it into its limits, or out of them."""
        row = self.network.rows[number]
        total = self.assignment.totals[number]
        if total < row.least:
            return row.least - total
        if total > row.most:
            return row.most - total
        if row.tally is not None:
            return -1 if total > 0 else 1
        if row.least == -FREE or (row.most != FREE and self.random.below(2) == 0):
            return row.most + 1 - total
        return row.least - 1 - total

    def _choose_in(self, number: i64, need: i64, spared: i64) -> bool:
        row = self.network.rows[number]
        self.assignment.work += 20
        has_terms = len(row.terms) > (0 if row.follower == NONE or row.rate == 0 else 2)
        if has_terms and self.random.below(2) == 0 and self._choose_term(row, need, spared):
            return True
        if row.tally is not None:
            return self._choose_member(row.tally, number, need, spared)
        if row.function is not None:
            self.variable = row.function.culprit(self.assignment.values, self.random)
            self.wish = 0
            return True
        return self._choose_term(row, need, spared)

    def _choose_term(self, row: Total, need: i64, spared: i64) -> bool:
        values = self.assignment.values
        terms = row.terms
        place: i64 = 0
        for attempt in range(PROBES + (len(terms) >> 1)):
            place = 2 * self.random.below(len(terms) >> 1) if attempt < PROBES else place + 2
            if place >= len(terms):
                if len(terms) == 0:
                    return False
                place = 0
            variable = terms[place]
            coefficient = terms[place + 1]
            is_rising = (need > 0) == (coefficient > 0)
            end = self.network.upper[variable] if is_rising else self.network.lower[variable]
            is_able = values[variable] != end if need != 0 else self.network.is_open(variable)
            if is_able and variable != row.follower and variable != spared:
                step = min((abs(need) + abs(coefficient) - 1) // abs(coefficient), bit(32))
                self.variable = variable
                self.wish = step if is_rising else -step
                self.assignment.work += 2 * attempt
                return True
        self.assignment.work += len(terms)
        return False

    def _choose_member(self, tally: Tally, number: i64, need: i64, spared: i64) -> bool:
        values = self.assignment.values
        count = len(tally.variables)
        place = self.random.below(count)
        is_adding = need > 0 or (need == 0 and self.random.below(2) == 0)
        for _step in range(count):
            place = place + 1 if place + 1 < count else 0
            variable = tally.variables[place]
            value = number - tally.bases[place]
            self.assignment.work += 1
            if (values[variable] == value) == is_adding or variable == spared:
                continue
            lower = self.network.lower[variable]
            if self.network.is_open(variable) and lower <= value <= self.network.upper[variable]:
                self.variable = variable
                self.wish = value - values[variable]
                return True
        return False
