"""Looks through the totals of an objective, to the terms that they add up."""

from typing import Final

from unanim.native.problem import AT_MOST, EQUAL, UNGUARDED, Linear, Problem

MAX_ROUNDS: Final = 4


def costs_of(problem: Problem) -> dict[int, int]:
    """A sum that rises and falls with the objective. It guides search, and proves nothing."""
    return underestimate(problem, False)[0]


def underestimate(problem: Problem, keeps_bounds: bool) -> tuple[dict[int, int], int]:
    """The terms and the constant of a sum that the objective is never below.

    With `keeps_bounds`, one of several totals stays whole if its bound says more than its terms.
    """
    costs = dict(problem.objective)
    constant = 0
    widths = [problem.upper[v] - problem.lower[v] for v in range(len(problem.lower))]
    definitions: dict[int, list[Linear]] = {}
    for row in problem.linears:
        if row.guard == UNGUARDED and row.relation in (EQUAL, AT_MOST) and len(row.variables) > 1:
            for variable in _totals(row, widths):
                definitions.setdefault(variable, []).append(row)
    used: set[Linear] = set()
    for _round in range(MAX_ROUNDS):
        for variable in list(costs):
            rows = [
                row
                for row in definitions.get(variable, [])
                if row not in used and _bounds_cost(row, variable, costs[variable])
            ]
            if len(rows) == 1 and (len(costs) == 1 or rows[0].relation == EQUAL):
                if keeps_bounds and len(costs) > 1 and _is_cut(problem, rows[0], variable, costs):
                    continue
                used.add(rows[0])
                constant += _substitute(costs, variable, rows[0])
    constant += sum(
        [cost * problem.lower[item] for item, cost in costs.items() if not widths[item]]
    )
    return {item: cost for item, cost in costs.items() if cost != 0 and widths[item]}, constant


def _is_cut(problem: Problem, row: Linear, variable: int, costs: dict[int, int]) -> bool:
    terms = {variable: costs[variable]}
    own = problem.sum_range([variable], [costs[variable]])[0]
    constant = _substitute(terms, variable, row)
    return problem.sum_range(list(terms), list(terms.values()))[0] + constant < own


def _totals(row: Linear, widths: list[int]) -> list[int]:
    """The terms of unit weight that could be the total of the others: none of those is wider."""
    widest = max([widths[variable] for variable in row.variables])
    return [
        row.variables[term]
        for term in range(len(row.variables))
        if abs(row.coefficients[term]) == 1 and 1 < widest <= 2 * widths[row.variables[term]]
    ]


def _bounds_cost(row: Linear, variable: int, cost: int) -> bool:
    return row.relation == EQUAL or cost * row.coefficients[row.variables.index(variable)] < 0


def _substitute(costs: dict[int, int], variable: int, row: Linear) -> int:
    """Gives the constant that this adds."""
    factor = costs[variable] * row.coefficients[row.variables.index(variable)]
    for term in range(len(row.variables)):
        other = row.variables[term]
        costs[other] = costs.get(other, 0) - factor * row.coefficients[term]
    return factor * row.bound
