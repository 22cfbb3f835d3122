"""The columns in which a problem's rows are counted."""

from typing import Final, final

from unanim.native.problem import UNGUARDED, Linear, Problem
from unanim.native.rows.values import Cardinality

MAX_VALUES: Final = 64


@final
class Columns:
    """A variable is its own column, unless literals test its values.

    Then it has a column for each value, and it and those literals are sums of them. Only that
    tells a linear program that `x = 1` and `x = 2` exclude each other.
    """

    def __init__(self, problem: Problem, assumed: set[int]) -> None:
        self.problem = problem
        self.lower = list(problem.lower)
        self.upper = list(problem.upper)
        self.value_columns: dict[int, dict[int, int]] = {}
        """For each split variable, the column of each value."""
        self.sums: dict[int, dict[int, int]] = {}
        """The coefficients of the columns that stand for a variable."""
        tests: dict[int, Linear] = {}
        for row in problem.linears:
            guard = row.guard
            if (
                guard == UNGUARDED
                or len(row.variables) > 1
                or guard in assumed
                or ~guard in assumed
            ):
                continue
            tests[guard] = row
            if ~guard in tests:
                literal = max(guard, ~guard)
                self._define(literal, tests[literal], tests[~literal])
        for counting in problem.index.rows_of(Cardinality):
            for variable in counting.variables:
                self._split(variable)

    def _define(self, literal: int, if_true: Linear, if_false: Linear) -> None:
        variable = if_true.variables[0]
        is_open = self.lower[literal] < self.upper[literal] and literal not in self.sums
        if not is_open or if_false.variables[0] != variable or not self._split(variable):
            return
        terms: dict[int, int] = {}
        for value, column in self.value_columns[variable].items():
            holds = if_true.holds_for(if_true.coefficients[0] * value)
            if holds == if_false.holds_for(if_false.coefficients[0] * value):
                return
            if holds:
                terms[column] = 1
        self.sums[literal] = terms

    def _split(self, variable: int) -> bool:
        if variable in self.value_columns:
            return True
        lower = self.lower[variable]
        upper = self.upper[variable]
        listed = self.problem.values.get(variable)
        count = upper - lower + 1 if listed is None else len(listed)
        if count > MAX_VALUES or (lower >= 0 and upper <= 1):
            return False
        columns: dict[int, int] = {}
        for value in list(range(lower, upper + 1)) if listed is None else listed:
            columns[value] = len(self.lower)
            self.lower.append(0)
            self.upper.append(1)
        self.value_columns[variable] = columns
        self.sums[variable] = {column: value for value, column in columns.items()}
        return True

    def terms(self, variables: list[int], coefficients: list[int]) -> dict[int, int]:
        """A sum over the problem's variables, as one over columns."""
        terms: dict[int, int] = {}
        for place in range(len(variables)):
            variable = variables[place]
            coefficient = coefficients[place]
            parts = self.sums.get(variable)
            if parts is None:
                terms[variable] = terms.get(variable, 0) + coefficient
                continue
            for column, factor in parts.items():
                if factor != 0:
                    terms[column] = terms.get(column, 0) + coefficient * factor
        return terms
