"""The columns in which a problem's rows are counted."""

from typing import final

from unanim.native.lp.linearising import Linearisation
from unanim.native.problem import Linear, Problem
from unanim.native.rows.values import Cardinality


@final
class Columns:
    """A variable is its own column, unless literals test its values.

    Then it has a column for each value, and it and those literals are sums of them. Only that
    tells a linear program that `x = 1` and `x = 2` exclude each other.
    """

    def __init__(self, problem: Problem, assumed: set[int]) -> None:
        self.problem = problem
        linearisation = self.linearisation = Linearisation(problem, True)
        self.lower = linearisation.lower
        self.upper = linearisation.upper
        self.value_columns = linearisation.flags
        """For each split variable, the column of each value."""
        self.sums: dict[int, dict[int, int]] = {}
        """The coefficients of the columns that stand for a variable."""
        for test in problem.index.reifications():
            if len(test.row.variables) == 1 and assumed.isdisjoint([test.literal, ~test.literal]):
                self._define(test.boolean, test.row if test.literal >= 0 else test.opposite)
        for counting in problem.index.rows_of(Cardinality):
            for variable in counting.variables:
                self._split(variable)
            linearisation.add_row(counting)

    def _define(self, boolean: int, if_true: Linear) -> None:
        variable, factor = if_true.variables[0], if_true.coefficients[0]
        if (
            not self.problem.is_fixed(boolean)
            and boolean not in self.sums
            and self._split(variable)
        ):
            columns = self.value_columns[variable].items()
            self.sums[boolean] = {
                column: 1 for value, column in columns if if_true.holds_for(factor * value)
            }

    def _split(self, variable: int) -> bool:
        if variable in self.value_columns:
            return True
        if self.problem.is_boolean(variable) or not self.linearisation.can_flag([variable]):
            return False
        columns = self.linearisation.flags_of(variable)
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
