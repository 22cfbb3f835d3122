"""Linear rows over a problem's own variables that its other constraints imply."""

from unanim.native.index import Reification
from unanim.native.lp.linearising import Linearisation
from unanim.native.problem import AT_MOST, EQUAL, UNGUARDED, Linear, Problem


def implied_rows(problem: Problem, plain: list[Linear]) -> tuple[list[Linear], list[object]]:
    """The rows, and the constraints that they stand for.

    Guards count only where the `plain` rows or the objective do arithmetic with them.
    """
    linearisation = Linearisation(problem, False)
    covered: list[object] = [row for row in problem.rows if linearisation.add_row(row)]
    counted = set(problem.objective)
    for row in plain + linearisation.rows:
        counted.update(row.variables)
    for variable, tests in problem.index.value_literals().items():
        counted_tests = {value: test for value, test in tests.items() if test.boolean in counted}
        if counted_tests:
            _add_value_rows(linearisation, variable, counted_tests)
    for row in problem.linears:
        is_counted = row.guard == UNGUARDED or max(row.guard, ~row.guard) in counted
        is_value_test = row.relation != AT_MOST and len(row.variables) == 1
        if is_counted and not row.is_plain() and not is_value_test:
            before = len(linearisation.rows)
            linearisation.add_linear(row)
            if len(linearisation.rows) > before:
                covered.append(row)
    return [row for row in linearisation.rows if len(row.variables) > 1], covered


def _add_value_rows(rows: Linearisation, variable: int, tests: dict[int, Reification]) -> None:
    """A variable has at most one of its named values and, if all have names, exactly one."""
    problem = rows.problem
    lower, upper = problem.lower[variable], problem.upper[variable]
    is_whole = problem.domain_size(variable) <= len(tests) and all(
        value in tests for value in problem.domain(variable)
    )
    relation = EQUAL if is_whole else AT_MOST
    rows.add([(test.literal, 1) for test in tests.values()], relation, 1)
    above = [(test.literal, value - lower) for value, test in tests.items()]
    rows.add([(variable, -1), *above], relation, -lower)
    if not is_whole:
        below = [(test.literal, upper - value) for value, test in tests.items()]
        rows.add([(variable, 1), *below], AT_MOST, upper)
