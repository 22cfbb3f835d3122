"""Rounding and cover cuts of one inequality."""

import math
from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.lp.cuts.sums import Point, RowSum, is_fractional
from unanim.native.lp.solver import WHOLE
from unanim.native.support.buffers import Stack, filled, floats
from unanim.native.support.sorting import sort_by_key

MAX_DIVISORS: Final = 6
MAX_FLIPS: Final = 12


@final
class Knapsack:
    """`sum(weight * item) <= capacity`, where an item is a term's distance from one of its bounds.

    Items are whole and at least 0, so a superadditive function of the weights gives a valid cut.
    """

    def __init__(self, point: Point) -> None:
        size = len(point.values)
        self.point = point
        self.row = RowSum(point)
        self.cut = RowSum(point)
        self.capacity: i64 = 0
        # These are indexed by term.
        self.weights = filled(size, 0)
        self.values = floats(size, 0.0)
        self.signs = filled(size, 1)
        """-1 for an item that counts down from the upper bound."""
        self.keys = filled(size, 0)
        self.items = Stack()
        self.positive = Stack()
        """The items that are not 0 at the point, which alone decide a cut's violation."""
        self.divisors = Stack()

    def load(self, total: RowSum, sign: i64, uses_variable_bounds: bool) -> bool:
        """Take one side of a sum of rows; False if it can give no cut."""
        point = self.point
        row = self.row
        row.copy(total, sign)
        for place in range(row.terms.size if uses_variable_bounds else i64(0)):
            column = row.terms.items[place]
            if column < point.width and self._has_nearer_bound(column):
                row.eliminate(column, point.bounding_rows[column])
        if not row.is_exact():
            return False
        self.capacity = row.bound
        self.items.clear()
        self.positive.clear()
        has_fraction = False
        for place in range(row.terms.size):
            term = row.terms.items[place]
            if row.coefficients[term] == 0:
                continue
            self.items.push(term)
            self.weights[term] = row.coefficients[term]
            self.signs[term] = 1
            self.values[term] = point.values[term] - float(point.origin(term, False))
            self.capacity -= self.weights[term] * point.origin(term, False)
            if point.is_nearer_upper(term):
                self._flip(term)
            if self.values[term] > WHOLE:
                self.positive.push(term)
                has_fraction = has_fraction or is_fractional(self.values[term])
        point.work += 30 + 10 * row.terms.size
        return has_fraction

    def _has_nearer_bound(self, column: i64) -> bool:
        """In a tie, the bound is better whose distance can be dropped from the inequality."""
        point = self.point
        row = point.bounding_rows[column]
        coefficient = self.row.coefficients[column]
        if row == NONE or coefficient == 0:
            return False
        gain = min(point.rise(column), point.room(column)) - point.slack(row)
        first = point.program.starts[row]
        own = point.program.coefficients[first + i64(point.program.columns[first] != column)]
        return gain > WHOLE or (gain > -WHOLE and (own > 0) != (coefficient > 0))

    def _flip(self, column: i64) -> None:
        span = self.point.span(column)
        self.capacity -= self.weights[column] * span
        self.weights[column] = -self.weights[column]
        self.values[column] = float(span) - self.values[column]
        self.signs[column] = -self.signs[column]

    def _is_boolean(self, term: i64) -> bool:
        return term < self.point.width and self.point.span(term) == 1

    def _add_item(self, term: i64, weight: i64) -> None:
        sign = self.signs[term]
        self.cut.add(term, sign * weight, self.point.origin(term, sign < 0))

    def round(self) -> bool:
        """Set `cut` to a mixed-integer rounding, chosen as by Marchand and Wolsey (2001)."""
        self._collect_divisors()
        best = 0.0
        divisor: i64 = 0
        for place in range(self.divisors.size):
            efficacy = self._efficacy(self.divisors.items[place])
            if efficacy > best:
                best = efficacy
                divisor = self.divisors.items[place]
        if divisor == 0:
            return False
        whole = divisor
        for shift in range(1, 4):
            efficacy = self._efficacy(max(whole >> shift, 1))
            if efficacy > 1.01 * best:
                best = efficacy
                divisor = max(whole >> shift, 1)
        flips: i64 = 0
        for place in range(self.positive.size):
            term = self.positive.items[place]
            if self._is_boolean(term) and flips < MAX_FLIPS:
                flips += 1
                self._flip(term)
                efficacy = self._efficacy(divisor)
                if efficacy > 1.01 * best:
                    best = efficacy
                else:
                    self._flip(term)
        remainder = self.capacity % divisor
        self.cut.reset(rounded(self.capacity, divisor, remainder))
        for place in range(self.items.size):
            term = self.items.items[place]
            self._add_item(term, rounded(self.weights[term], divisor, remainder))
        self.point.work += 12 * self.items.size
        return True

    def _collect_divisors(self) -> None:
        """The largest weights of fractional columns, and the largest weight of a Boolean."""
        divisors = self.divisors
        divisors.clear()
        ceiling: i64 = 1 << 62
        while ceiling > 1 and divisors.size < MAX_DIVISORS:
            largest: i64 = 1
            for place in range(self.positive.size):
                term = self.positive.items[place]
                if largest < abs(self.weights[term]) < ceiling and term < self.point.width:
                    largest = abs(self.weights[term])
            ceiling = largest
            divisors.push(largest)
        for place in range(self.items.size):
            if self._is_boolean(self.items.items[place]):
                ceiling = max(ceiling, abs(self.weights[self.items.items[place]]))
        divisors.push(ceiling)

    def _efficacy(self, divisor: i64) -> float:
        remainder = self.capacity % divisor
        if remainder == 0:
            return 0.0
        point = self.point
        violation = -float(rounded(self.capacity, divisor, remainder))
        squares = 1e-9
        for place in range(self.positive.size):
            term = self.positive.items[place]
            weight = float(rounded(self.weights[term], divisor, remainder))
            violation += weight * self.values[term]
            weight *= point.solver.units[term] if term < point.width else 1.0
            squares += weight * weight
        point.work += 15 + 8 * self.positive.size
        is_violated = violation > 1e-3 * float(min(remainder, divisor - remainder))
        return violation / math.sqrt(squares) if is_violated else 0.0

    def cover(self) -> bool:
        """Set `cut` to a lifted cover of the Booleans (Marchand and Wolsey 1999).

        With variable bounds in place of flows, that is a lifted flow cover.
        """
        members = self._choose_cover()
        excess = -self.capacity
        if excess <= 0 or len(members) == 0:
            return False
        for term in members:
            self.keys[term] = self.weights[term]
        sort_by_key(members, len(members), self.keys)
        totals = vec[i64]()
        total: i64 = 0
        for term in members:
            if -self.weights[term] > excess:
                total -= self.weights[term]
                totals = append(totals, total)
        if len(totals) == 0:
            return False
        self.cut.reset(-excess)
        for place in range(self.items.size):
            term = self.items.items[place]
            weight = self.weights[term]
            if weight > 0:
                weight = lifted(weight, totals, excess)
            elif self._is_boolean(term):
                weight = max(weight, -excess)
            self._add_item(term, weight)
        self.point.work += 10 * self.items.size
        return self.cut.violation() > 1e-3 * float(excess)

    def _choose_cover(self) -> vec[i64]:
        """Booleans that overfill the knapsack. Just these are left with negative weights."""
        candidates = vec[i64]()
        is_mixed = False
        for place in range(self.items.size):
            term = self.items.items[place]
            if not self._is_boolean(term):
                is_mixed = is_mixed or self.weights[term] < 0
                continue
            if self.weights[term] < 0:
                self._flip(term)
            if self.values[term] > WHOLE:
                candidates = append(candidates, term)
                self.keys[term] = -int(1e6 * self.values[term])
        self.point.work += 6 * self.items.size + sort_by_key(candidates, len(candidates), self.keys)
        taken: i64 = 0
        while taken < len(candidates) and self.capacity >= 0:
            self._flip(candidates[taken])
            taken += 1
        members = vec[i64]()
        for place in range(taken - 1, -1, -1):
            term = candidates[place]
            if not is_mixed and self.weights[term] > self.capacity:
                self._flip(term)
            else:
                members = append(members, term)
        return members


def rounded(weight: i64, divisor: i64, remainder: i64) -> i64:
    """The rounding function for a capacity with this remainder, scaled to be whole."""
    quotient = weight // divisor
    return (divisor - remainder) * quotient + max(weight - quotient * divisor - remainder, 0)


def lifted(weight: i64, totals: vec[i64], excess: i64) -> i64:
    """The lifting function of a cover whose weights above `excess` have these running totals."""
    steps: i64 = 0
    while steps < len(totals) - 1 and weight > totals[steps]:
        steps += 1
    return steps * excess + max(weight - totals[steps] + excess, 0)
