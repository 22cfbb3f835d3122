"""Reads a linear program off a problem."""

from typing import Final

from mypy_extensions import i64

from unanim.native.loading.builder import engine_variable
from unanim.native.lp.program import MAX_MAGNITUDE, Program
from unanim.native.problem import EQUAL, NOT_EQUAL, UNGUARDED, Linear, Problem

LONG: Final = 4
"""The fewest terms of a row that is more than a precedence or the definition of a difference."""


def usable_rows(problem: Problem) -> list[Linear]:
    return [row for row in problem.linears if row.guard == UNGUARDED and row.relation != NOT_EQUAL]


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


def program_of(problem: Problem, rows: list[Linear], clauses: list[list[int]]) -> Program | None:
    """A relaxation with a column for each variable; None if the objective is too large."""
    program = Program()
    for variable in range(len(problem.lower)):
        lower = problem.lower[variable]
        program.add_column(engine_variable(variable), lower, problem.upper[variable], 0)
    definition = _definition_of_objective(problem, rows)
    if definition is not None and _is_modest(program, definition):
        _substitute_objective(program, problem, definition)
    else:
        definition = None
        for variable, cost in problem.objective.items():
            program.costs[variable] = cost
    if program.objective_magnitude() > MAX_MAGNITUDE:
        return None
    for row in rows:
        if row is not definition and _is_modest(program, row):
            for term in range(len(row.variables)):
                program.add_entry(row.variables[term], row.coefficients[term])
            program.end_row(row.bound, row.relation == EQUAL)
    for clause in clauses:
        _add_clause(program, clause)
    return program


def _definition_of_objective(problem: Problem, rows: list[Linear]) -> Linear | None:
    """The only row of an objective of one variable, if that row limits how good it can be."""
    if len(problem.objective) != 1:
        return None
    variable, cost = next(iter(problem.objective.items()))
    holders = [row for row in rows if variable in row.variables]
    if len(holders) != 1:
        return None
    row = holders[0]
    coefficient = row.coefficients[row.variables.index(variable)]
    if cost % coefficient != 0 or (row.relation != EQUAL and cost * coefficient > 0):
        return None
    largest = max(abs(row.bound), *map(abs, row.coefficients))
    return row if abs(cost) * largest <= MAX_MAGNITUDE else None


def _substitute_objective(program: Program, problem: Problem, definition: Linear) -> None:
    variable, cost = next(iter(problem.objective.items()))
    factor = cost // definition.coefficients[definition.variables.index(variable)]
    for term in range(len(definition.variables)):
        program.costs[definition.variables[term]] = -factor * definition.coefficients[term]
    program.costs[variable] = 0
    program.constant = factor * definition.bound


def _is_modest(program: Program, row: Linear) -> bool:
    magnitude = abs(float(row.bound))
    for term in range(len(row.variables)):
        reach = max(program.reach(row.variables[term]), 1.0)
        magnitude += abs(float(row.coefficients[term])) * reach
    return magnitude <= MAX_MAGNITUDE


def _add_clause(program: Program, clause: list[int]) -> None:
    literals = dict.fromkeys(clause)
    if any(~literal in literals for literal in literals):
        return
    bound: i64 = -1
    for literal in literals:
        if literal < 0:
            program.add_entry(~literal, 1)
            bound += 1
        else:
            program.add_entry(literal, -1)
    program.end_row(bound, False)
