"""Eliminates the variables that only one definition speaks of."""

from unanim.native.presolve.reduction import Reduction
from unanim.native.problem import AT_MOST, EQUAL, Linear


def eliminate_unused(reduction: Reduction) -> None:
    """Booleans that name a row for nobody, and slack variables that leave one inequality."""
    problem = reduction.problem
    occurrences = problem.index.occurrences()
    kept = {variable for advice in problem.advice for variable in advice.variables}
    kept.update(problem.objective)
    replaced: dict[Linear, list[Linear]] = {}
    for test in problem.index.reifications():
        boolean = test.boolean
        if occurrences.count(boolean) == 2 and not (boolean in kept or problem.is_fixed(boolean)):
            replaced[test.row] = replaced[test.opposite] = []
            reduction.eliminate(boolean, test.row, "unused Booleans")
    for row in problem.index.plain():
        reduction.settings.pace(len(row.variables))
        if row.relation != EQUAL or len(row.variables) == 1:
            continue
        least, greatest = problem.sum_range(row.variables, row.coefficients)
        for variable, weight in row.terms():
            is_slack = abs(weight) == 1 == occurrences.count(variable)
            if not is_slack or variable in kept or variable in problem.values:
                continue
            low, high = problem.sum_range([variable], [weight])
            needs_ceiling = greatest - high > row.bound - low
            needs_floor = least - low < row.bound - high
            if not (needs_ceiling and needs_floor):
                sign = 1 if needs_ceiling else -1
                rest = [term for term in row.terms(sign) if term[0] != variable]
                bound = row.bound - low if needs_ceiling else high - row.bound
                variables, coefficients = [term[0] for term in rest], [term[1] for term in rest]
                replaced[row] = [Linear(variables, coefficients, AT_MOST, bound)]
                reduction.eliminate(variable, row, "slack variables")
                break
    if replaced:
        problem.linears = [new for old in problem.linears for new in replaced.get(old, [old])]
