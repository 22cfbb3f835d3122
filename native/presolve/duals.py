"""Dual fixing: a variable goes as far as it can in a direction that harms nothing."""

from bisect import bisect_left, bisect_right
from typing import Final, final

from unanim.native.presolve.reduction import Reduction
from unanim.native.problem import AT_MOST, EQUAL, UNGUARDED, Linear, Problem

MAX_DEPTH: Final = 4
"""Of the totals within totals that are looked through."""


@final
class Locks:
    """No constraint, nor the objective, minds if a variable falls to its `floor` or rises to its
    `ceiling`, whatever the other variables are (Achterberg and others 2020).

    An equation may define a total that nothing minds moving one way, such as the objective's. The
    total then follows its terms, and the equation only minds them moving it the other way.
    """

    def __init__(self, reduction: Reduction) -> None:
        problem = self.problem = reduction.problem
        self.floors = problem.lower[:]
        self.ceilings = problem.upper[:]
        self.signs: dict[Linear, int] = {}
        """For each such equation, the factor by which its other terms should add up to little."""
        self.totals: set[int] = set()
        for variable, cost in problem.objective.items():
            self._lock(variable, cost)
        for row in problem.rows:
            self._lock_both_ways(row.scope())
        for clause in problem.clauses:
            for literal in clause:
                self._lock(max(literal, ~literal), -1 if literal >= 0 else 1)
        equations: list[Linear] = []
        for linear in problem.linears:
            reduction.settings.pace(len(linear.variables))
            if linear.guard != UNGUARDED:
                self._lock(max(linear.guard, ~linear.guard), 1 if linear.guard >= 0 else -1)
            if linear.relation == AT_MOST:
                self._lock_inequality(linear)
            elif linear.relation == EQUAL and linear.guard == UNGUARDED:
                equations.append(linear)
            else:
                self._lock_both_ways(linear.variables)
        self._lock_equations(equations)

    def _lock(self, variable: int, direction: int) -> None:
        if direction > 0:
            self.ceilings[variable] = self.problem.lower[variable]
        else:
            self.floors[variable] = self.problem.upper[variable]

    def _lock_both_ways(self, variables: list[int]) -> None:
        for variable in variables:
            self._lock(variable, 1)
            self._lock(variable, -1)

    def _lock_inequality(self, row: Linear) -> None:
        problem = self.problem
        excess = problem.sum_range(row.variables, row.coefficients)[1] - row.bound
        for variable, weight in row.terms():
            steps = -(-excess // abs(weight))
            if weight > 0:
                highest = max(problem.upper[variable] - steps, problem.lower[variable])
                self.ceilings[variable] = min(self.ceilings[variable], highest)
            else:
                lowest = min(problem.lower[variable] + steps, problem.upper[variable])
                self.floors[variable] = max(self.floors[variable], lowest)

    def _lock_equations(self, equations: list[Linear]) -> None:
        counts = [0] * len(self.floors)
        for row in equations:
            for variable in row.variables:
                counts[variable] += 1
        for _depth in range(MAX_DEPTH):
            for row in equations:
                if row not in self.signs and self._finds_total(row, counts):
                    for variable, weight in row.terms(self.signs[row]):
                        counts[variable] -= 1
                        self._lock(variable, weight)
        for row in equations:
            if row not in self.signs:
                self._lock_both_ways(row.variables)

    def _finds_total(self, row: Linear, counts: list[int]) -> bool:
        problem = self.problem
        lone = [place for place in range(len(row.variables)) if counts[row.variables[place]] == 1]
        least, greatest = problem.sum_range(row.variables, row.coefficients) if lone else (0, 0)
        for place in lone:
            total, weight = row.variables[place], row.coefficients[place]
            if abs(weight) != 1 or total in problem.values:
                continue
            for sign in 1, -1:
                # Whatever the other terms lose, the total must be able to make up.
                room = (row.bound - least if sign > 0 else greatest - row.bound) <= problem.span(
                    total
                )
                if room and self.is_free(total, sign * weight):
                    self.signs[row] = sign
                    self.totals.add(total)
                    self._lock_both_ways([total])
                    return True
        return False

    def is_free(self, variable: int, direction: int) -> bool:
        if direction > 0:
            return self.ceilings[variable] == self.problem.upper[variable]
        return self.floors[variable] == self.problem.lower[variable]


def fix_by_locks(reduction: Reduction, locks: Locks) -> None:
    problem = reduction.problem
    for variable in range(len(problem.lower)):
        lower, upper = problem.lower[variable], problem.upper[variable]
        floor = _from(problem, variable, locks.floors[variable])
        ceiling = min(_up_to(problem, variable, locks.ceilings[variable]), floor)
        if floor < upper or ceiling > lower:
            reduction.narrow(variable, ceiling, floor)
            reduction.note("dual fixings", int(ceiling == floor))


def _from(problem: Problem, variable: int, value: int) -> int:
    values = problem.values.get(variable)
    return value if values is None else values[min(bisect_left(values, value), len(values) - 1)]


def _up_to(problem: Problem, variable: int, value: int) -> int:
    values = problem.values.get(variable)
    return value if values is None else values[max(bisect_right(values, value) - 1, 0)]
