"""Finds a circuit, and a sum over its arcs that bounds the objective."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.problem import EQUAL, NOT_EQUAL, UNGUARDED, Linear, Problem
from unanim.native.rows.functions import Lookup
from unanim.native.rows.values import AllDifferent, Circuit
from unanim.native.support.buffers import filled, integers
from unanim.native.support.sorting import indices

MIN_CITIES: Final = 5
MAX_SUM: Final = 1 << 59


def _magnitude(values: vec[i64]) -> int:
    largest: i64 = 1
    for value in values:
        largest = max(largest, max(value, -value))
    return largest


@final
class Leg:
    """A variable that is a function of one city's successor.

    It is `values[successor - first]`, or 0 if there is no such place.
    """

    def __init__(self, city: int, first: int, values: vec[i64], largest: int = 0) -> None:
        """`largest` is the greatest magnitude of a value, if that is known."""
        self.city = city
        self.first = first
        self.values = values
        self.largest = largest or _magnitude(values)

    def add_to(self, costs: vec[i64], start: i64, size: i64, weight: i64) -> None:
        """Add a multiple of it to the row of `size` costs that begins at `start`."""
        start += min(self.first, size)
        values = self.values
        for place in range(len(values)):
            costs[start + place] += weight * values[place]


@final
class CostedCircuit:
    """In every solution, `objective >= sum of the legs + others + constant`.

    A problem without an objective has the objective 0, so this also describes a budget.
    """

    def __init__(self, problem: Problem, successors: list[int]) -> None:
        self.problem = problem
        self.successors = successors
        self.legs: dict[int, Leg] = {}
        self.terms = dict(problem.objective)
        """The coefficients of the legs and the others."""
        self.constant = 0
        self.rows_read = 1
        self.shifted = self._shifted_successors()
        """The city and shift of each variable that is `successor + shift`, as in a flat matrix."""
        self._find_legs()
        if self.legs:
            self._expand_totals()
        # Evenly spaced costs arrive as a multiple of the successor.
        self.has_other_legs = len(self.legs) > 0
        places = indices(len(successors))
        for city in range(len(successors)):
            self.legs[successors[city]] = Leg(city, 0, places, len(places) - 1)
        self.others: dict[int, int] = {}
        self.set_terms(self.terms)

    def set_terms(self, terms: dict[int, int]) -> None:
        self.terms = terms
        self.others = {
            variable: weight
            for variable, weight in terms.items()
            if weight != 0 and variable not in self.legs
        }

    def is_alone(self) -> bool:
        """Whether the problem seems to be just a tour on some arcs. It only guides effort."""
        problem = self.problem
        rows = len(problem.rows) + len(problem.linears) + len(problem.clauses)
        successors = set(self.successors)
        for row in problem.linears:
            is_unary = len(row.variables) == 1 and row.guard == UNGUARDED
            rows -= is_unary and row.variables[0] in successors
        for group in problem.index.rows_of(AllDifferent):
            rows -= successors.issuperset(group.variables) and not any(group.offsets)
        return rows <= self.rows_read and not (problem.objective and self.others)

    def is_worthwhile(self) -> bool:
        return self.has_other_legs and self.covers_most(self.terms) and self.is_modest(self.terms)

    def covers_most(self, terms: dict[int, int]) -> bool:
        """Whether most cities have legs among these terms."""
        cities = {self.legs[item].city for item in terms if terms[item] != 0 and item in self.legs}
        return 2 * len(cities) > len(self.successors)

    def is_modest(self, terms: dict[int, int]) -> bool:
        """Whether their sum and the objective stay far from overflow."""
        problem = self.problem
        largest = abs(self.constant)
        for variable, weight in terms.items():
            leg = self.legs.get(variable)
            if leg is None:
                largest += abs(weight) * max(-problem.lower[variable], problem.upper[variable])
            else:
                largest += abs(weight) * leg.largest
        least, greatest = problem.objective_range()
        return max(largest, -least, greatest) < MAX_SUM

    def matrix(self, terms: dict[int, int]) -> vec[i64]:
        """For each arc, row by row, the sum of the legs among these terms."""
        size: i64 = len(self.successors)
        costs = filled(size * size, 0)
        for variable, weight in terms.items():
            if variable in self.legs:
                leg = self.legs[variable]
                leg.add_to(costs, leg.city * size, size, weight)
        return costs

    def _find_legs(self) -> None:
        size = len(self.successors)
        cities = {self.successors[city]: city for city in range(size)}
        shifted = self.shifted
        for row in self.problem.index.rows_of(Lookup):
            if row.index in shifted and row.result not in self.legs:
                city, shift = shifted[row.index]
                values = row.values[max(shift, 0) : max(shift + size, 0)]
                self.legs[row.result] = Leg(city, max(-shift, 0), integers(values))
                self.rows_read += 1
        tests: set[tuple[int, int, int]] = set()
        for linear in self.problem.linears:
            if linear.guard != UNGUARDED and linear.variables[0] in cities:
                self._read_test(linear, cities[linear.variables[0]], tests)
        for linear in self.problem.linears:
            self._read_copy(linear)

    def _shifted_successors(self) -> dict[int, tuple[int, int]]:
        cities = {self.successors[city]: city for city in range(len(self.successors))}
        shifted = {successor: (city, 0) for successor, city in cities.items()}
        for row in self.problem.linears:
            if is_shift(row):
                for side in range(2):
                    successor = row.variables[side]
                    index = row.variables[1 - side]
                    if successor in cities and index not in shifted:
                        shifted[index] = (cities[successor], row.bound * row.coefficients[1 - side])
                        self.rows_read += 1
        return shifted

    def _read_test(self, row: Linear, city: int, tests: set[tuple[int, int, int]]) -> None:
        """A Boolean that means `successor == head` takes two rows; `tests` has those seen."""
        is_positive = row.guard >= 0
        if row.coefficients != [1] or row.relation != (EQUAL if is_positive else NOT_EQUAL):
            return
        tests.add((row.guard, city, row.bound))
        if (~row.guard, city, row.bound) in tests and 0 <= row.bound < len(self.successors):
            self.legs[max(row.guard, ~row.guard)] = Leg(city, row.bound, vec[i64]([1]))
            self.rows_read += 2

    def _read_copy(self, row: Linear) -> None:
        """A variable that is set equal to a leg is one too."""
        if not is_shift(row) or row.bound != 0:
            return
        first, second = row.variables
        if (first in self.legs) != (second in self.legs):
            leg = self.legs[first if first in self.legs else second]
            self.legs[first] = self.legs[second] = leg
            self.rows_read += 1

    def _expand_totals(self) -> None:
        """Replace each variable of the objective that a long row ties to the legs."""
        for row in self.problem.linears:
            if row.guard != UNGUARDED or row.relation == NOT_EQUAL:
                continue
            if 2 * len([item for item in row.variables if item in self.legs]) <= len(
                self.successors
            ):
                continue
            self._add_row(
                row, self._multiple_that_cancels(row) if self.terms else self._sign_of_legs(row)
            )

    def expand_total_of(self, parts: set[int]) -> None:
        """Replace a variable of the objective that a row ties to all of these."""
        for row in self.problem.linears:
            is_plain = row.guard == UNGUARDED and row.relation != NOT_EQUAL
            is_new = parts.isdisjoint(self.others)
            if (
                is_plain
                and is_new
                and len(row.variables) > len(parts)
                and parts <= set(row.variables)
            ):
                self._add_row(row, self._multiple_that_cancels(row))
                self.set_terms(self.terms)

    def _add_row(self, row: Linear, multiple: int) -> None:
        # The row's sum less its bound is at most 0, so adding it keeps a lower bound.
        if multiple > 0 or (multiple < 0 and row.relation == EQUAL):
            for variable, coefficient in zip(row.variables, row.coefficients, strict=True):
                self.terms[variable] = self.terms.get(variable, 0) + multiple * coefficient
            self.constant -= multiple * row.bound
            self.rows_read += 1

    def _multiple_that_cancels(self, row: Linear) -> int:
        for variable, coefficient in zip(row.variables, row.coefficients, strict=True):
            weight = self.terms.get(variable, 0)
            if weight != 0 and weight % coefficient == 0 and variable not in self.legs:
                return -weight // coefficient
        return 0

    def _sign_of_legs(self, row: Linear) -> int:
        if row.relation == EQUAL:
            for variable, coefficient in zip(row.variables, row.coefficients, strict=True):
                if variable in self.legs:
                    return 1 if coefficient > 0 else -1
        return 1


def is_shift(row: Linear) -> bool:
    is_difference = row.coefficients == [1, -1] or row.coefficients == [-1, 1]
    return is_difference and row.guard == UNGUARDED and row.relation == EQUAL


def find_costed_circuits(problem: Problem) -> list[CostedCircuit]:
    circuits = [
        CostedCircuit(problem, row.successors)
        for row in problem.index.rows_of(Circuit)
        if len(row.successors) >= MIN_CITIES
    ]
    return [circuit for circuit in circuits if circuit.is_worthwhile()]
