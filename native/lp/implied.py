"""Linear rows that a problem's other constraints imply."""

from typing import Final

from unanim.native.lp.linearising import Linearisation
from unanim.native.problem import AT_MOST, EQUAL, NOT_EQUAL, UNGUARDED, Linear, Problem

MAX_NEW_VARIABLES: Final = 100_000


def add_implied(linearisation: Linearisation, plain: list[Linear], limit: int) -> list[object]:
    """Add up to about `limit` rows, and give the constraints that they stand for.

    Guards count only where the `plain` rows or the objective do arithmetic with them.
    """
    problem = linearisation.problem
    rows = linearisation.rows
    names = {
        variable: {value: test.literal for value, test in tests.items()}
        for variable, tests in problem.index.value_literals().items()
    }
    linearisation.named_values = names
    covered: list[object] = []
    for constraint in problem.rows:
        has_room = len(linearisation.lower) < len(problem.lower) + MAX_NEW_VARIABLES
        if has_room and len(rows) < limit and linearisation.add_row(constraint):
            covered.append(constraint)
    counted = set(problem.objective)
    for row in plain + rows:
        counted.update(row.variables)
    for row in problem.linears:
        is_counted = row.guard == UNGUARDED or max(row.guard, ~row.guard) in counted
        is_value_test = row.relation != AT_MOST and len(row.variables) == 1
        if is_counted and not row.is_plain() and not is_value_test and len(rows) < limit:
            before = len(rows)
            if row.relation != NOT_EQUAL or (row.guard == UNGUARDED and row.is_difference()):
                linearisation.add_linear(row)
            if len(rows) > before:
                covered.append(row)
    for variable, literals in (names | linearisation.flags).items():
        if variable not in linearisation.flags:
            literals = {v: each for v, each in literals.items() if max(each, ~each) in counted}
        if literals:
            _add_value_rows(linearisation, variable, literals)
    return covered


def with_flags(linearisation: Linearisation) -> Problem:
    """The problem and the new variables. Flags follow their values, and the others are free."""
    original = linearisation.problem
    problem = original.with_bounds(linearisation.lower, linearisation.upper)
    problem.linears = list(original.linears)
    for variable, flags in linearisation.flags.items():
        for value, flag in flags.items():
            if flag >= len(original.lower):
                problem.linears.append(Linear([variable], [1], EQUAL, value, flag))
                problem.linears.append(Linear([variable], [1], NOT_EQUAL, value, ~flag))
    return problem


def _add_value_rows(rows: Linearisation, variable: int, literals: dict[int, int]) -> None:
    """A variable has at most one of its named values and, if all have names, exactly one."""
    problem = rows.problem
    lower, upper = problem.lower[variable], problem.upper[variable]
    is_whole = problem.domain_size(variable) <= len(literals) and all(
        value in literals for value in problem.domain(variable)
    )
    relation = EQUAL if is_whole else AT_MOST
    rows.add([(literal, 1) for literal in literals.values()], relation, 1)
    above = [(literal, value - lower) for value, literal in literals.items()]
    rows.add([(variable, -1), *above], relation, -lower)
    if not is_whole:
        below = [(literal, upper - value) for value, literal in literals.items()]
        rows.add([(variable, 1), *below], AT_MOST, upper)
