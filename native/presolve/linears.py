"""Simplifies each linear row and clause by the bounds of its variables."""

from math import gcd
from typing import Final

from unanim.native.presolve.reduction import Reduction
from unanim.native.problem import AT_MOST, EQUAL, NOT_EQUAL, UNGUARDED, Linear, Problem

MOST_SPELLED_OUT: Final = 3
"""So many Booleans of an equation or a disequation give at most eight clauses."""
LONGEST_CONJUNCTION: Final = 16
"""A longer guarded one costs less as a row than as a clause for each member."""


def simplify_linears(reduction: Reduction) -> None:
    problem = reduction.problem
    linears, problem.linears = problem.linears, []
    clauses, problem.clauses = problem.clauses, []
    for clause in clauses:
        reduction.settings.pace(len(clause))
        reduction.add_clause(clause)
    for row in linears:
        reduction.settings.pace(len(row.variables))
        if row.guard == UNGUARDED or not problem.is_true(~row.guard):
            _add(reduction, _without_constants(problem, row))


def _without_constants(problem: Problem, row: Linear) -> Linear:
    """The guard is a constant too, where it is one of the terms."""
    guard = UNGUARDED if problem.is_true(row.guard) else row.guard
    boolean = max(guard, ~guard)
    is_same = guard == row.guard
    for variable in row.variables:
        is_same = is_same and variable != boolean and not problem.is_fixed(variable)
    if is_same:
        return row
    rest = Linear([], [], row.relation, row.bound, guard)
    for variable, coefficient in row.terms():
        if variable == boolean:
            rest.bound -= coefficient if guard >= 0 else 0
        elif problem.is_fixed(variable):
            rest.bound -= coefficient * problem.lower[variable]
        else:
            rest.variables.append(variable)
            rest.coefficients.append(coefficient)
    return rest


def _add(reduction: Reduction, row: Linear) -> None:
    problem = reduction.problem
    least, greatest = problem.sum_range(row.variables, row.coefficients)
    divisor = 0
    for coefficient in row.coefficients:
        if divisor != 1:
            divisor = gcd(divisor, coefficient)
    if row.relation == AT_MOST:
        is_decided = not least <= row.bound < greatest
        holds = row.bound >= greatest
    elif least == greatest:
        is_decided, holds = True, row.holds_for(least)
    else:
        is_decided = not least <= row.bound <= greatest or row.bound % divisor != 0
        if not is_decided and len(row.variables) == 1 and row.variables[0] in problem.values:
            is_decided = row.bound // row.coefficients[0] not in problem.values[row.variables[0]]
        holds = row.relation == NOT_EQUAL
    if is_decided:
        if not holds:
            reduction.add_clause([~row.guard])
    elif divisor > 1:
        coefficients = [coefficient // divisor for coefficient in row.coefficients]
        bound = row.bound // divisor
        _add(reduction, Linear(row.variables, coefficients, row.relation, bound, row.guard))
    elif _add_as_domain(reduction, row) or _add_as_clauses(reduction, row, least, greatest):
        return
    elif row.relation == AT_MOST and row.guard == UNGUARDED:
        _add_tightened(reduction, row, greatest - row.bound)
    else:
        problem.linears.append(row)


def _add_as_domain(reduction: Reduction, row: Linear) -> bool:
    if len(row.variables) > 1 or row.guard != UNGUARDED:
        return False
    variable, sign = row.variables[0], row.coefficients[0]
    value = sign * row.bound
    if row.relation == NOT_EQUAL:
        return reduction.remove(variable, value)
    lower = value if row.relation == EQUAL or sign < 0 else reduction.problem.lower[variable]
    upper = value if row.relation == EQUAL or sign > 0 else reduction.problem.upper[variable]
    reduction.narrow(variable, lower, upper)
    return True


def _add_as_clauses(reduction: Reduction, row: Linear, least: int, greatest: int) -> bool:
    """A row of Booleans that is one clause, a conjunction, or short."""
    for variable in row.variables:
        if not reduction.problem.is_boolean(variable):
            return False
    lightest = min([abs(coefficient) for coefficient in row.coefficients])
    lowering = [~variable if weight > 0 else variable for variable, weight in row.terms()]
    raising = [~literal for literal in lowering]
    bound = row.bound
    clauses: list[list[int]] = []
    if row.relation == AT_MOST and greatest - lightest <= bound:
        clauses = [lowering]
    elif row.relation != NOT_EQUAL and least + lightest > bound:
        is_long = row.guard != UNGUARDED and len(lowering) > LONGEST_CONJUNCTION
        if is_long or (row.relation == EQUAL and bound > least):
            return False
        clauses = [[literal] for literal in lowering]
    elif row.relation == EQUAL and bound == greatest:
        clauses = [[literal] for literal in raising]
    elif row.relation == NOT_EQUAL and (bound == least or bound == greatest):
        clauses = [raising if bound == least else lowering]
    elif row.relation != AT_MOST and not row.is_plain() and len(lowering) <= MOST_SPELLED_OUT:
        clauses = _forbidding(row)
        reduction.note("rows as clauses")
    else:
        return False
    for clause in clauses:
        reduction.add_clause([~row.guard, *clause])
    return True


def _forbidding(row: Linear) -> list[list[int]]:
    """A clause against each assignment of the row's Booleans that breaks it."""
    places = range(len(row.variables))
    return [
        [~row.variables[place] if bits >> place & 1 else row.variables[place] for place in places]
        for bits in range(1 << len(row.variables))
        if not row.holds_for(
            sum([row.coefficients[place] for place in places if bits >> place & 1])
        )
    ]


def _add_tightened(reduction: Reduction, row: Linear, excess: int) -> None:
    """No coefficient need be above the most by which the row can be broken (Savelsbergh 1994)."""
    problem = reduction.problem
    if max([abs(coefficient) for coefficient in row.coefficients]) <= excess:
        problem.linears.append(row)
        return
    coefficients = [min(max(coefficient, -excess), excess) for coefficient in row.coefficients]
    bound = problem.sum_range(row.variables, coefficients)[1] - excess
    reduction.note("rows tightened")
    _add(reduction, Linear(row.variables, coefficients, AT_MOST, bound))
