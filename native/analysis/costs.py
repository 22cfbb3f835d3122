"""Looks through the totals of an objective, to the terms that they add up."""

from typing import Final

from unanim.native.problem import EQUAL, NOT_EQUAL, UNGUARDED, Linear, Problem
from unanim.native.settings import Settings

MAX_ROUNDS: Final = 4


def costs_of(problem: Problem, settings: Settings) -> dict[int, int]:
    """A sum that rises and falls with the objective. It guides search, and proves nothing."""
    return underestimate(problem, settings, False)[0]


def underestimate(
    problem: Problem, settings: Settings, keeps_bounds: bool
) -> tuple[dict[int, int], int]:
    """The terms and the constant of a sum that the objective is never below.

    With `keeps_bounds`, one of several totals stays whole if its bound says more than its terms.
    """
    costs = dict(problem.objective)
    constant = 0
    used: set[Linear] = set()
    for _round in range(MAX_ROUNDS):
        used_before = len(used)
        for variable, definitions in _definitions(problem, settings, costs).items():
            settings.pace(1 + len(definitions))
            rows = [
                row
                for row in definitions
                if row not in used and _bounds_cost(row, variable, costs[variable])
            ]
            if len(rows) == 1 and (len(costs) == 1 or rows[0].relation == EQUAL):
                if keeps_bounds and len(costs) > 1 and _is_cut(problem, rows[0], variable, costs):
                    continue
                used.add(rows[0])
                constant += _substitute(costs, variable, rows[0])
        if len(used) == used_before:
            break
    for variable in [v for v, cost in costs.items() if cost == 0 or _width(problem, v) == 0]:
        constant += costs.pop(variable) * problem.lower[variable]
    return costs, constant


def _width(problem: Problem, variable: int) -> int:
    return problem.upper[variable] - problem.lower[variable]


def _definitions(
    problem: Problem, settings: Settings, costs: dict[int, int]
) -> dict[int, list[Linear]]:
    """For each cost that is no Boolean, the rows in which it could be the total of the others."""
    found: dict[int, list[Linear]] = {v: [] for v in costs if _width(problem, v) > 1}
    for row in problem.linears if found else []:
        settings.pace(len(row.variables))
        if row.guard != UNGUARDED or row.relation == NOT_EQUAL or len(row.variables) < 2:
            continue
        widest = 0
        for term in range(len(row.variables)):
            variable = row.variables[term]
            if abs(row.coefficients[term]) == 1 and variable in found:
                widest = widest or max([_width(problem, other) for other in row.variables])
                if widest <= 2 * _width(problem, variable):
                    found[variable].append(row)
    return found


def _is_cut(problem: Problem, row: Linear, variable: int, costs: dict[int, int]) -> bool:
    terms = {variable: costs[variable]}
    own = problem.sum_range([variable], [costs[variable]])[0]
    constant = _substitute(terms, variable, row)
    return problem.sum_range(list(terms), list(terms.values()))[0] + constant < own


def _bounds_cost(row: Linear, variable: int, cost: int) -> bool:
    return row.relation == EQUAL or cost * row.coefficients[row.variables.index(variable)] < 0


def _substitute(costs: dict[int, int], variable: int, row: Linear) -> int:
    """Gives the constant that this adds."""
    factor = costs[variable] * row.coefficients[row.variables.index(variable)]
    for term in range(len(row.variables)):
        other = row.variables[term]
        costs[other] = costs.get(other, 0) - factor * row.coefficients[term]
    return factor * row.bound
