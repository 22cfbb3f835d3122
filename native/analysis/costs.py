"""Looks through the totals of an objective, to the terms that they add up."""

from typing import Final, final

from unanim.native.problem import EQUAL, Linear, Problem
from unanim.native.settings import Settings

MAX_ROUNDS: Final = 4


@final
class Costs:
    """A sum that the objective is never below. It begins as the objective itself."""

    def __init__(self, objective: dict[int, int]) -> None:
        self.terms = dict(objective)
        self.constant = 0

    def add_row(self, row: Linear, multiple: int) -> bool:
        """Add a multiple of a plain row's sum less its bound, unless that could be positive."""
        if multiple == 0 or (multiple < 0 and row.relation != EQUAL):
            return False
        for variable, coefficient in row.terms(multiple):
            self.terms[variable] = self.terms.get(variable, 0) + coefficient
        self.constant -= multiple * row.bound
        return True

    def multiple_that_cancels(self, row: Linear, variable: int) -> int:
        """0 if no whole multiple of the row does."""
        cost, coefficient = self.terms.get(variable, 0), row.coefficient_of(variable)
        return -cost // coefficient if cost % coefficient == 0 else 0

    def substitute(self, variable: int, row: Linear) -> bool:
        return self.add_row(row, self.multiple_that_cancels(row, variable))


def sole_definition(objective: dict[int, int], rows: list[Linear]) -> tuple[Linear, Costs] | None:
    """The only row of an objective of one variable, with the terms by which it bounds that."""
    if len(objective) != 1:
        return None
    total = next(iter(objective))
    holders = [row for row in rows if total in row.variables]
    costs = Costs(objective)
    if len(holders) != 1 or not costs.substitute(total, holders[0]):
        return None
    del costs.terms[total]
    return holders[0], costs


def costs_of(problem: Problem, settings: Settings) -> dict[int, int]:
    """A sum that rises and falls with the objective. It guides search, and proves nothing."""
    return underestimate(problem, settings, False)[0]


def underestimate(
    problem: Problem, settings: Settings, keeps_bounds: bool
) -> tuple[dict[int, int], int]:
    """The terms and the constant of a sum that the objective is never below.

    With `keeps_bounds`, one of several totals stays whole if its bound says more than its terms.
    """
    costs = Costs(problem.objective)
    terms = costs.terms
    used: set[Linear] = set()
    for _round in range(MAX_ROUNDS):
        used_before = len(used)
        for variable, definitions in _definitions(problem, settings, terms).items():
            settings.pace(1 + len(definitions))
            rows = [
                row
                for row in definitions
                if row not in used
                and (row.relation == EQUAL or costs.multiple_that_cancels(row, variable) > 0)
            ]
            if len(rows) == 1 and (len(terms) == 1 or rows[0].relation == EQUAL):
                if keeps_bounds and len(terms) > 1 and _is_cut(problem, rows[0], variable, terms):
                    continue
                used.add(rows[0])
                costs.substitute(variable, rows[0])
        if len(used) == used_before:
            break
    for variable in [v for v, cost in terms.items() if cost == 0 or problem.is_fixed(v)]:
        costs.constant += terms.pop(variable) * problem.lower[variable]
    return terms, costs.constant


def _definitions(
    problem: Problem, settings: Settings, costs: dict[int, int]
) -> dict[int, list[Linear]]:
    """For each cost that is no Boolean, the rows in which it could be the total of the others."""
    found: dict[int, list[Linear]] = {v: [] for v in costs if problem.span(v) > 1}
    for row in problem.index.plain() if found else []:
        settings.pace(len(row.variables))
        if len(row.variables) < 2:
            continue
        widest = 0
        for term in range(len(row.variables)):
            variable = row.variables[term]
            if abs(row.coefficients[term]) == 1 and variable in found:
                widest = widest or max([problem.span(other) for other in row.variables])
                if widest <= 2 * problem.span(variable):
                    found[variable].append(row)
    return found


def _is_cut(problem: Problem, row: Linear, variable: int, costs: dict[int, int]) -> bool:
    parts = Costs({variable: costs[variable]})
    parts.substitute(variable, row)
    least = problem.sum_range(list(parts.terms), list(parts.terms.values()))[0] + parts.constant
    return least < problem.sum_range([variable], [costs[variable]])[0]
