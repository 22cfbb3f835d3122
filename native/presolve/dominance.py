"""Fixes each Boolean whose place another can take in every row, at no more cost."""

from typing import Final, final

from unanim.native.presolve.duals import Locks
from unanim.native.presolve.reduction import Reduction
from unanim.native.problem import AT_MOST, EQUAL, Linear
from unanim.native.rows.linear import linear_of_clause

WORK_PER_TERM: Final = 8
LEAST_WORK: Final = 20_000


@final
class Columns:
    """The coefficients of the Booleans that only clauses and plain rows speak of.

    The objective, and each equation that defines a total, is a row that should add up to little.
    """

    def __init__(self, reduction: Reduction, locks: Locks) -> None:
        problem = self.problem = reduction.problem
        barred = set(locks.totals)
        for row in problem.rows:
            barred.update(row.scope())
        for linear in problem.linears:
            if not linear.is_plain():
                barred.update(linear.scope())
        self.columns: dict[int, dict[int, int]] = {
            variable: {}
            for variable in range(len(problem.lower))
            if problem.is_boolean(variable)
            and not (problem.is_fixed(variable) or variable in barred)
        }
        self.rows: list[Linear] = []
        self.ranges: list[tuple[int, int]] = []
        self.costs: set[int] = set()
        """The numbers of the rows that have no bound."""
        self.work_left = LEAST_WORK
        if not self.columns:
            return
        self._add_cost(list(problem.objective), list(problem.objective.values()))
        for linear in problem.index.plain():
            reduction.settings.pace(len(linear.variables))
            if linear in locks.signs:
                sign = locks.signs[linear]
                self._add_cost(linear.variables, [sign * each for each in linear.coefficients])
            else:
                self._add(linear)
        for clause in problem.clauses:
            reduction.settings.pace(len(clause))
            if any(max(literal, ~literal) in self.columns for literal in clause):
                self._add(linear_of_clause(clause))

    def _add_cost(self, variables: list[int], coefficients: list[int]) -> None:
        self.costs.add(len(self.rows))
        self._add(Linear(variables, coefficients, AT_MOST, 0))

    def _add(self, row: Linear) -> None:
        for variable, coefficient in row.terms():
            if variable in self.columns:
                self.columns[variable][len(self.rows)] = coefficient
                self.work_left += WORK_PER_TERM
        self.rows.append(row)
        self.ranges.append(self.problem.sum_range(row.variables, row.coefficients))

    def is_dominated(self, variable: int) -> bool:
        """Whether some best solution does without it."""
        needing = [
            self.rows[number].variables
            for number, weight in self.columns[variable].items()
            if weight < 0 or self.rows[number].relation == EQUAL
        ]
        rivals: list[int] = min(needing, key=len) if needing else []
        for rival in rivals if self.work_left > 0 else []:
            self.work_left -= 1
            is_open = (
                rival != variable and rival in self.columns and not self.problem.is_fixed(rival)
            )
            if is_open and self._can_replace(rival, variable) and self._suffices(rival, variable):
                return True
        return False

    def _can_replace(self, rival: int, variable: int) -> bool:
        own, other = self.columns[variable], self.columns[rival]
        for column in own, other:
            for number in column:
                self.work_left -= 1
                change = other.get(number, 0) - own.get(number, 0)
                if change > 0 or (change < 0 and self.rows[number].relation == EQUAL):
                    return False
        return True

    def _suffices(self, rival: int, variable: int) -> bool:
        """Whether the two cannot both be true, or the rival then makes the variable needless."""
        is_needless = True
        for number, weight in self.columns[variable].items():
            row = self.rows[number]
            other = self.columns[rival].get(number, 0)
            least, greatest = self.ranges[number]
            if number in self.costs:
                is_needless = is_needless and weight > 0
            elif least + max(weight, 0) + max(other, 0) > row.bound:
                return True
            elif row.relation == EQUAL or (weight < 0 and greatest + other > row.bound):
                is_needless = False
        return is_needless


def fix_dominated(reduction: Reduction, locks: Locks) -> None:
    columns = Columns(reduction, locks)
    for variable, column in columns.columns.items():
        reduction.settings.pace(WORK_PER_TERM * len(column))
        if columns.is_dominated(variable):
            reduction.narrow(variable, 0, 0)
            reduction.note("dominated Booleans")
