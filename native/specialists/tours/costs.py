"""The costs of a circuit's arcs, brought into a range in which sums are safe."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.domains import Domains
from unanim.native.kernel.engine import CONFLICT, PAUSED
from unanim.native.kernel.literals import NONE, TRUE
from unanim.native.loading.builder import Builder, engine_variable, greatest_common_divisor
from unanim.native.loading.load import load
from unanim.native.problem import Problem
from unanim.native.settings import SLICE, Settings
from unanim.native.specialists.tours.detection import MAX_SUM, CostedCircuit

MAX_LENGTH: Final = 1 << 36
FORBIDDEN: Final = 1 << 40
HEADROOM: Final = 64
"""Arcs up to this many times dearer than a city's cheapest are not capped."""

EVERY_CITY: Final = -2


@final
class ArcCosts:
    """`objective >= unit * length + offset + others`, where `length` sums `matrix` over the tour.

    An arc costs from 0 to `MAX_LENGTH / size`, or `FORBIDDEN`. Costs too wide for that are rounded
    down and capped, which keeps every bound valid.
    """

    def __init__(self, circuit: CostedCircuit, domains: Domains, may_skip: bool = False) -> None:
        self.size: i64 = len(circuit.successors)
        self.matrix = circuit.matrix(circuit.terms)
        self.may_skip = may_skip
        self.unit: i64 = 0
        cheapest = self._mark_forbidden(circuit.successors, domains)
        self._normalise(cheapest)
        self.offset = circuit.costs.constant + int(self.size) * int(cheapest)
        others = self.others = circuit.others
        least, _greatest = circuit.problem.sum_range(list(others), list(others.values()))
        self.least_rest = self.offset + least

    def objective_bound(self, length: i64) -> int:
        return int(self.unit) * int(length) + self.least_rest

    def longest_below(self, objective: int) -> i64:
        """The greatest length that may give less than `objective`."""
        return max(-1, min((objective - 1 - self.least_rest) // int(self.unit), MAX_LENGTH))

    def add_length(self, builder: Builder, least: i64, longest: i64) -> i64:
        """A new variable for the length, which bounds the engine's objective."""
        length = builder.domains.new_variable(least, longest)
        builder.deferred.add(length)
        variables = [length, *[builder.variable(variable) for variable in self.others]]
        coefficients = [self.unit, *self.others.values()]
        if builder.objective != NONE:
            variables.append(builder.objective)
            coefficients.append(-builder.objective_scale)
        builder.add_sum_at_most(TRUE, variables, coefficients, -self.offset)
        return length

    def settle(self, tail: i64, head: i64) -> None:
        """Move the cost of an arc that every solution has from the length to the offset."""
        cost = int(self.unit) * int(self.matrix[tail * self.size + head])
        self.matrix[tail * self.size + head] = 0
        self.offset += cost
        self.least_rest += cost

    def forbid(self, tail: i64, head: i64) -> None:
        if tail != NONE and head != NONE:
            self.matrix[tail * self.size + head] = FORBIDDEN

    def allows(self, successors: vec[i64]) -> bool:
        for city in range(self.size):
            if self.matrix[city * self.size + successors[city]] == FORBIDDEN:
                return False
        return True

    def directed_city(self) -> i64:
        """The one city at which direction matters, or `NONE` or `EVERY_CITY`."""
        if self._is_mostly_one_way():
            return EVERY_CITY
        first, second = self._uneven_pair(NONE)
        if first == NONE:
            return NONE
        if self._uneven_pair(first)[0] == NONE:
            return first
        return second if self._uneven_pair(second)[0] == NONE else i64(EVERY_CITY)

    def _is_mostly_one_way(self) -> bool:
        size = self.size
        matrix = self.matrix
        one_way: i64 = 0
        two_way: i64 = 0
        for city in range(size):
            for other in range(city):
                there = matrix[city * size + other] != FORBIDDEN
                back = matrix[other * size + city] != FORBIDDEN
                one_way += i64(there != back)
                two_way += i64(there and back)
        return 2 * one_way > two_way

    def _uneven_pair(self, ignored: i64) -> tuple[i64, i64]:
        size = self.size
        matrix = self.matrix
        for city in range(size):
            for other in range(city):
                there = matrix[city * size + other]
                back = matrix[other * size + city]
                is_uneven = there != back and max(there, back) != FORBIDDEN
                if is_uneven and city != ignored and other != ignored:
                    return city, other
        return NONE, NONE

    def _mark_forbidden(self, successors: list[int], domains: Domains) -> i64:
        """Set impossible arcs to `MAX_SUM`, and return the cost of the cheapest other one."""
        size = self.size
        matrix = self.matrix
        cheapest: i64 = MAX_SUM
        for city in range(size):
            successor = engine_variable(successors[city])
            for head in range(size):
                if (head == city and not self.may_skip) or not domains.contains(successor, head):
                    matrix[city * size + head] = MAX_SUM
                cheapest = min(cheapest, matrix[city * size + head])
        return cheapest

    def _normalise(self, cheapest: i64) -> None:
        size = self.size
        matrix = self.matrix
        divisor: i64 = 0
        typical: i64 = 0
        for city in range(size):
            nearest: i64 = MAX_SUM
            for place in range(city * size, (city + 1) * size):
                if matrix[place] != MAX_SUM:
                    divisor = greatest_common_divisor(matrix[place] - cheapest, divisor)
                    nearest = min(nearest, matrix[place])
            typical = max(typical, nearest - cheapest)
        cap = MAX_LENGTH // size
        unit = max(divisor, typical // (cap // HEADROOM) + 1)
        for place in range(size * size):
            cost = matrix[place] - cheapest
            if matrix[place] == MAX_SUM:
                matrix[place] = FORBIDDEN
            else:
                matrix[place] = min(cost if unit == 1 else cost // unit, cap)
        self.unit = unit


def root_builder(
    problem: Problem, successors: list[int], settings: Settings, is_propagated: bool
) -> Builder:
    """An engine whose domains show which arcs are possible."""
    if not is_propagated:
        builder = Builder(problem, settings, False)
        for successor in successors:
            if successor in problem.values:
                builder.restrict(builder.variable(successor), problem.values[successor])
        return builder
    builder = load(problem, settings, False)
    state: i64 = PAUSED
    for _slice in range(8):
        if builder.feasible and state == PAUSED:
            builder.engine.pause_at = builder.domains.work + SLICE
            state = builder.engine.propagate()
            settings.checkpoint()
    builder.require(state != CONFLICT)
    return builder
