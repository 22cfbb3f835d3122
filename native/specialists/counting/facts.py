"""The linear rows that hold under some assumptions, each with the assumptions that it needs."""

from typing import final

from unanim.native.problem import AT_MOST, EQUAL, Linear, Problem
from unanim.native.rows.linear import linear_of_clause
from unanim.native.settings import Settings
from unanim.native.specialists.counting.columns import Columns


@final
class Fact:
    """`sum(coefficient * column) <= bound`, or `== bound`, if the literals `causes` are true."""

    def __init__(
        self, terms: dict[int, int], bound: int, is_equation: bool, causes: list[int]
    ) -> None:
        self.terms = terms
        self.bound = bound
        self.is_equation = is_equation
        self.causes = causes


@final
class Facts:
    """A fact about one column becomes its bound."""

    def __init__(self, problem: Problem, assumed: set[int], settings: Settings) -> None:
        self.problem = problem
        self.assumed = assumed
        self.settings = settings
        self.columns = Columns(problem, assumed)
        self.rows: list[Fact] = []
        self.lower_causes: dict[int, list[int]] = {}
        self.upper_causes: dict[int, list[int]] = {}
        self.size = 0
        for values in self.columns.value_columns.values():
            self._add(dict.fromkeys(values.values(), 1), 1, True, [])
        for row in problem.linears + self.columns.linearisation.rows:
            self._add_linear(row)
        for clause in problem.clauses:
            self._add_clause(clause)
        # A row that cannot bind would only loosen the total of its family.
        self.rows = [row for row in self.rows if self._can_bind(row)]

    def _can_bind(self, row: Fact) -> bool:
        greatest = self.columns.linearisation.greatest(list(row.terms.items()))
        return row.is_equation or greatest > row.bound

    def _add_linear(self, row: Linear) -> None:
        is_given = self.problem.is_true(row.guard)
        if not is_given and row.guard not in self.assumed:
            return
        causes = [] if is_given else [row.guard]
        if len(row.variables) == 1 and row.variables[0] in self.columns.value_columns:
            for value, column in self.columns.value_columns[row.variables[0]].items():
                if not row.holds_for(row.coefficients[0] * value):
                    self._add({column: 1}, 0, False, causes)
        elif row.relation == AT_MOST or row.relation == EQUAL:
            terms = self.columns.terms(row.variables, row.coefficients)
            self._add(terms, row.bound, row.relation == EQUAL, causes)

    def _add_clause(self, clause: list[int]) -> None:
        if self.assumed.isdisjoint(clause):
            causes = [~literal for literal in clause if ~literal in self.assumed]
            row = linear_of_clause([literal for literal in clause if ~literal not in self.assumed])
            self._add(self.columns.terms(row.variables, row.coefficients), row.bound, False, causes)

    def _add(self, terms: dict[int, int], bound: int, is_equation: bool, causes: list[int]) -> None:
        self.size += len(terms)
        self.settings.pace(len(terms) + 2)
        if len(terms) != 1:
            self.rows.append(Fact(terms, bound, is_equation, causes))
            return
        for column, coefficient in terms.items():
            self._narrow(column, coefficient, bound, causes)
            if is_equation:
                self._narrow(column, -coefficient, -bound, causes)

    def _narrow(self, column: int, coefficient: int, bound: int, causes: list[int]) -> None:
        """Bounds that would cross are left to propagation."""
        lower = self.columns.lower
        upper = self.columns.upper
        if coefficient > 0 and lower[column] <= bound // coefficient < upper[column]:
            upper[column] = bound // coefficient
            self.upper_causes[column] = causes
        elif coefficient < 0 and lower[column] < -(bound // -coefficient) <= upper[column]:
            lower[column] = -(bound // -coefficient)
            self.lower_causes[column] = causes
