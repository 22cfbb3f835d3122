"""Finds a circuit, and a sum over its arcs that bounds the objective."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.analysis.costs import Costs
from unanim.native.problem import EQUAL, UNGUARDED, Linear, Problem
from unanim.native.rows.functions import Lookup
from unanim.native.rows.values import AllDifferent, Circuit, Successors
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
        self.costs = Costs(problem.objective)
        self.terms = self.costs.terms
        """The coefficients of the legs and the others."""
        self.covered: list[object] = [
            row for row in problem.index.rows_of(Successors) if row.successors == successors
        ]
        """The constraints that say no more than the circuit, its legs and their sum."""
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
        self.terms = self.costs.terms = terms
        self.others = {
            variable: weight
            for variable, weight in terms.items()
            if weight != 0 and variable not in self.legs
        }

    def covered_rows(self) -> list[object]:
        """With the rows that the circuit implies, or that only remove arcs."""
        index = self.problem.index
        successors = set(self.successors)
        rows = self.covered[:]
        for row in index.linears:
            if (
                len(row.variables) == 1
                and row.guard == UNGUARDED
                and row.variables[0] in successors
            ):
                rows.append(row)
        for group in index.rows_of(AllDifferent):
            if successors.issuperset(group.variables) and group.is_unshifted():
                rows.append(group)
        return rows

    def is_worthwhile(self) -> bool:
        return self.has_other_legs and self.covers_most(self.terms) and self.is_modest(self.terms)

    def covers_most(self, terms: dict[int, int]) -> bool:
        """Whether most cities have legs among these terms."""
        cities = {self.legs[item].city for item in terms if terms[item] != 0 and item in self.legs}
        return 2 * len(cities) > len(self.successors)

    def is_modest(self, terms: dict[int, int]) -> bool:
        """Whether their sum and the objective stay far from overflow."""
        problem = self.problem
        largest = abs(self.costs.constant)
        for variable, weight in terms.items():
            leg = self.legs.get(variable)
            if leg is None:
                largest += abs(weight) * problem.magnitude(variable)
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
                self.covered.append(row)
        literals = self.problem.index.value_literals()
        for successor, city in cities.items():
            for head, test in literals.get(successor, {}).items():
                if not 0 <= head < size:
                    continue
                if test.literal >= 0:
                    self.legs[test.literal] = Leg(city, head, vec[i64]([1]))
                elif head == city:
                    # This Boolean says that the city is visited.
                    visited = filled(size, 1)
                    visited[city] = 0
                    self.legs[~test.literal] = Leg(city, 0, visited)
                else:
                    continue
                self.covered += [test.row, test.opposite]
        for copy in self.problem.index.differences(EQUAL):
            first, second = copy.variables
            if copy.bound == 0 and (first in self.legs) != (second in self.legs):
                leg = self.legs[first if first in self.legs else second]
                self.legs[first] = self.legs[second] = leg
                self.covered.append(copy)

    def _shifted_successors(self) -> dict[int, tuple[int, int]]:
        cities = {self.successors[city]: city for city in range(len(self.successors))}
        shifted = {successor: (city, 0) for successor, city in cities.items()}
        for row in self.problem.index.differences(EQUAL):
            for side in range(2):
                successor = row.variables[side]
                index = row.variables[1 - side]
                if successor in cities and index not in shifted:
                    shifted[index] = (cities[successor], row.bound * row.coefficients[1 - side])
                    self.covered.append(row)
        return shifted

    def _expand_totals(self) -> None:
        """Replace each variable of the objective that a long row ties to the legs."""
        for row in self.problem.index.plain():
            if 2 * len([item for item in row.variables if item in self.legs]) > len(
                self.successors
            ):
                multiple = self._multiple_of(row) if self.terms else self._sign_of_legs(row)
                if self.costs.add_row(row, multiple):
                    self.covered.append(row)

    def expand_total_of(self, parts: set[int]) -> None:
        """Replace a variable of the objective that a row ties to all of these."""
        for row in self.problem.index.plain():
            is_new = len(row.variables) > len(parts) and parts.isdisjoint(self.others)
            if is_new and parts <= set(row.variables):
                if self.costs.add_row(row, self._multiple_of(row)):
                    self.covered.append(row)
                self.set_terms(self.terms)

    def _multiple_of(self, row: Linear) -> int:
        """The multiple that cancels a cost that is no leg."""
        for variable in row.variables:
            if variable in self.terms and variable not in self.legs:
                multiple = self.costs.multiple_that_cancels(row, variable)
                if multiple != 0:
                    return multiple
        return 0

    def _sign_of_legs(self, row: Linear) -> int:
        if row.relation == EQUAL:
            for variable, coefficient in row.terms():
                if variable in self.legs:
                    return 1 if coefficient > 0 else -1
        return 1


def find_costed_circuits(problem: Problem) -> list[CostedCircuit]:
    circuits = [
        CostedCircuit(problem, row.successors)
        for row in problem.index.rows_of(Circuit)
        if len(row.successors) >= MIN_CITIES
    ]
    return [circuit for circuit in circuits if circuit.is_worthwhile()]
