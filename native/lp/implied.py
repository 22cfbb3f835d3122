"""Linear rows that functions, guarded rows and names of values imply."""

from unanim.native.problem import AT_MOST, EQUAL, NOT_EQUAL, UNGUARDED, Linear, Problem
from unanim.native.rows.base import Row
from unanim.native.rows.functions import Absolute, Extremum, Product

Terms = list[tuple[int, int]]
"""Pairs of a variable and its coefficient."""


def implied_rows(problem: Problem, plain: list[Linear]) -> list[Linear]:
    """Guards count only where the `plain` rows or the objective do arithmetic with them."""
    rows: list[Linear] = []
    for row in problem.rows:
        rows += _function_rows(problem, row)
    counted = set(problem.objective)
    for linear in plain + rows:
        counted.update(linear.variables)
    guarded = [
        row
        for row in problem.linears
        if row.guard != UNGUARDED and max(row.guard, ~row.guard) in counted
    ]
    rows += _value_rows(problem, guarded)
    for linear in guarded:
        if linear.relation == AT_MOST:
            rows.append(_switched(problem, linear, 1))
        elif linear.relation == EQUAL and len(linear.variables) > 1:
            rows += [_switched(problem, linear, 1), _switched(problem, linear, -1)]
    return [row for row in rows if len(row.variables) > 1]


def _row(terms: Terms, relation: int, bound: int) -> Linear:
    merged: dict[int, int] = {}
    for variable, coefficient in terms:
        merged[variable] = merged.get(variable, 0) + coefficient
    variables = [variable for variable in merged if merged[variable] != 0]
    return Linear(variables, [merged[variable] for variable in variables], relation, bound)


def _function_rows(problem: Problem, row: Row) -> list[Linear]:
    if isinstance(row, Extremum):
        sign = row.sign()
        return [
            _row([(variable, sign), (row.result, -sign)], AT_MOST, -sign * offset)
            for variable, offset in zip(row.variables, row.offsets, strict=True)
        ]
    if isinstance(row, Absolute):
        return [_row([(row.operand, sign), (row.result, -1)], AT_MOST, 0) for sign in (1, -1)]
    if isinstance(row, Product):
        return _envelope(problem, row.left, row.right, row.result)
    return []


def _envelope(problem: Problem, left: int, right: int, result: int) -> list[Linear]:
    """McCormick (1976): `(left - a) * (right - b)` has a known sign at each corner `a`, `b`."""
    return [
        _row(
            [(left, one * two * b), (right, one * two * a), (result, -one * two)],
            AT_MOST,
            one * two * a * b,
        )
        for a, one in ((problem.lower[left], 1), (problem.upper[left], -1))
        for b, two in ((problem.lower[right], 1), (problem.upper[right], -1))
    ]


def _with_literals(terms: Terms, literals: Terms, relation: int, bound: int) -> Linear:
    """The complement of a variable is one minus it."""
    for literal, weight in literals:
        terms.append((literal, weight) if literal >= 0 else (~literal, -weight))
        bound -= 0 if literal >= 0 else weight
    return _row(terms, relation, bound)


def _switched(problem: Problem, row: Linear, sign: int) -> Linear:
    """The row, or its mirror image, with just enough room for when its guard is false."""
    coefficients = [sign * coefficient for coefficient in row.coefficients]
    greatest = problem.sum_range(row.variables, coefficients)[1]
    room = max(greatest - sign * row.bound, 0)
    terms = list(zip(row.variables, coefficients, strict=True))
    return _with_literals(terms, [(row.guard, room)], AT_MOST, sign * row.bound + room)


def _value_rows(problem: Problem, guarded: list[Linear]) -> list[Linear]:
    """A variable has at most one of its named values and, if all have names, exactly one."""
    names: dict[int, dict[int, int]] = {}
    denials: set[tuple[int, int, int]] = set()
    for row in guarded:
        if row.coefficients == [1] and row.relation == EQUAL:
            names.setdefault(row.variables[0], {})[row.bound] = row.guard
        elif row.coefficients == [1] and row.relation == NOT_EQUAL:
            denials.add((row.variables[0], row.bound, ~row.guard))
    rows: list[Linear] = []
    for variable, literals in names.items():
        lower, upper = problem.lower[variable], problem.upper[variable]
        is_whole = upper - lower < 4 * len(literals) and all(
            value in literals and (variable, value, literals[value]) in denials
            for value in problem.values.get(variable, range(lower, upper + 1))
        )
        relation = EQUAL if is_whole else AT_MOST
        rows.append(
            _with_literals([], [(literal, 1) for literal in literals.values()], relation, 1)
        )
        above = [(literal, value - lower) for value, literal in literals.items()]
        rows.append(_with_literals([(variable, -1)], above, relation, -lower))
        if not is_whole:
            below = [(literal, upper - value) for value, literal in literals.items()]
            rows.append(_with_literals([(variable, 1)], below, AT_MOST, upper))
    return rows
