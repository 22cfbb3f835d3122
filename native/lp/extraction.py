"""Reads a linear program off a problem."""

from typing import Final, final

from mypy_extensions import i64

from unanim.native.analysis.costs import Costs, sole_definition
from unanim.native.loading.builder import engine_variable
from unanim.native.lp.implied import add_implied, with_flags
from unanim.native.lp.linearising import MAX_VALUES, Linearisation
from unanim.native.lp.program import MAX_MAGNITUDE, LinearProgram
from unanim.native.problem import EQUAL, Linear, Problem
from unanim.native.rows.functions import Lookup
from unanim.native.rows.linear import linear_of_clause
from unanim.native.rows.values import Successors

LONG: Final = 4
"""The fewest terms of a row that is more than a precedence or the definition of a difference."""
MAX_IMPLIED_ROWS: Final = 5_000
"""For the program that all searches share. One with flags serves only branch and bound."""
MAX_ROWS_ON_FLAGS: Final = 100_000


@final
class Extraction:
    """A program, and the problem whose variables are its columns; that may have new flags."""

    def __init__(self, problem: Problem, rows: list[Linear], adds_flags: bool) -> None:
        self.problem = problem
        self.covered: list[object] = [*rows, *problem.clauses]
        if problem.objective and len(self.covered) < problem.index.constraint_count:
            linearisation = Linearisation(problem, adds_flags)
            limit = MAX_ROWS_ON_FLAGS if adds_flags else MAX_IMPLIED_ROWS
            self.covered += add_implied(linearisation, rows, limit)
            rows = rows + [row for row in linearisation.rows if len(row.variables) > 1]
            if adds_flags:
                self.problem = with_flags(linearisation)
        self.program = program_of(self.problem, rows, problem.clauses)


def prices_values(problem: Problem) -> bool:
    """Whether half of the costs are looked up by narrow variables that form no tour."""
    lookups = problem.index.rows_of(Lookup)
    if len(lookups) < LONG or problem.index.rows_of(Successors):
        return False
    costs = problem.costs or problem.objective
    priced = {row.result for row in lookups if problem.span(row.index) < MAX_VALUES} & set(costs)
    return len(priced) >= LONG and 2 * len(priced) >= len(costs)


def rows_bear_on_objective(problem: Problem, rows: list[Linear]) -> bool:
    """Whether a relaxation to these rows and the clauses may know more than propagation does."""
    objective = problem.objective
    if len(objective) == 1:
        variable = next(iter(objective))
        return any(len(row.variables) >= LONG and variable in row.variables for row in rows)
    terms: i64 = 0
    for row in rows:
        for variable in row.variables:
            if variable in objective:
                terms += 1
        if 2 * terms >= len(objective):
            return True
    for clause in problem.clauses:
        for literal in clause:
            if max(literal, ~literal) in objective:
                terms += 1
    return 2 * terms >= len(objective)


def program_of(
    problem: Problem, rows: list[Linear], clauses: list[list[int]]
) -> LinearProgram | None:
    """A relaxation with a column for each variable; None if the objective is too large."""
    program = LinearProgram()
    for variable in range(len(problem.lower)):
        lower = problem.lower[variable]
        program.add_column(engine_variable(variable), lower, problem.upper[variable], 0)
    definition, costs = sole_definition(problem.objective, rows) or (None, None)
    if costs is None or not _is_modest(program, _as_row(costs)):
        definition, costs = None, Costs(problem.objective)
    if not _is_modest(program, _as_row(costs)):
        return None
    program.constant = costs.constant
    for variable, cost in costs.terms.items():
        program.costs[variable] = cost
    for row in rows + [linear_of_clause(clause) for clause in clauses if _may_fail(clause)]:
        if row is not definition and _is_modest(program, row):
            for term in range(len(row.variables)):
                program.add_entry(row.variables[term], row.coefficients[term])
            program.end_row(row.bound, row.relation == EQUAL)
    return program


def _as_row(costs: Costs) -> Linear:
    return Linear(list(costs.terms), list(costs.terms.values()), EQUAL, costs.constant)


def _is_modest(program: LinearProgram, row: Linear) -> bool:
    magnitude = abs(float(row.bound))
    for term in range(len(row.variables)):
        magnitude += abs(float(row.coefficients[term])) * program.reach(row.variables[term])
    return magnitude <= MAX_MAGNITUDE


def _may_fail(clause: list[int]) -> bool:
    return set(clause).isdisjoint([~literal for literal in clause])
