"""Linear rows."""

from typing import Final, final

AT_MOST: Final = 0
EQUAL: Final = 1
NOT_EQUAL: Final = 2

UNGUARDED: Final = 1 << 40

Terms = list[tuple[int, int]]
"""Pairs of a variable and its coefficient."""


@final
class Linear:
    """`guard => sum(coefficient * variable) relation bound`, with no variable twice."""

    def __init__(
        self,
        variables: list[int],
        coefficients: list[int],
        relation: int,
        bound: int,
        guard: int = UNGUARDED,
    ) -> None:
        self.variables = variables
        self.coefficients = coefficients
        self.relation = relation
        self.bound = bound
        self.guard = guard

    def scope(self) -> list[int]:
        if self.guard == UNGUARDED:
            return self.variables
        return [*self.variables, max(self.guard, ~self.guard)]

    def terms(self, factor: int = 1) -> Terms:
        places = range(len(self.variables))
        return [(self.variables[place], factor * self.coefficients[place]) for place in places]

    def coefficient_of(self, variable: int) -> int:
        return self.coefficients[self.variables.index(variable)]

    def variable_with(self, coefficient: int) -> int:
        return self.variables[self.coefficients.index(coefficient)]

    def holds_for(self, total: int) -> bool:
        if self.relation == AT_MOST:
            return total <= self.bound
        return (total == self.bound) == (self.relation == EQUAL)

    def is_plain(self) -> bool:
        """Whether a linear program can take it as it is."""
        return self.guard == UNGUARDED and self.relation != NOT_EQUAL

    def is_difference(self) -> bool:
        """Whether its sum is one variable less another."""
        factors = self.coefficients
        return len(factors) == 2 and abs(factors[0]) == 1 and factors[0] == -factors[1]

    def is_opposite_of(self, other: "Linear") -> bool:
        """Whether, guards apart, it is the negation of the other as lowering writes that."""
        if self.variables != other.variables:
            return False
        if self.relation == AT_MOST and other.relation == AT_MOST:
            negated = [-coefficient for coefficient in other.coefficients]
            return self.bound == ~other.bound and self.coefficients == negated
        is_same = self.bound == other.bound and self.coefficients == other.coefficients
        return is_same and self.relation + other.relation == EQUAL + NOT_EQUAL


def linear_of(terms: Terms, relation: int, bound: int, guard: int = UNGUARDED) -> Linear:
    """A row from terms in which a variable may repeat, and `~variable` means `1 - variable`."""
    merged: dict[int, int] = {}
    for variable, coefficient in terms:
        if variable < 0:
            bound -= coefficient
            merged[~variable] = merged.get(~variable, 0) - coefficient
        else:
            merged[variable] = merged.get(variable, 0) + coefficient
    variables = [variable for variable in merged if merged[variable] != 0]
    return Linear(variables, [merged[variable] for variable in variables], relation, bound, guard)


def linear_of_clause(clause: list[int]) -> Linear:
    return linear_of([(literal, -1) for literal in dict.fromkeys(clause)], AT_MOST, -1)
