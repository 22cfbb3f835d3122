"""Replaces small variables whose values are only names by a Boolean for each value.

Their bounds mean nothing, yet an engine would keep them up, and learn clauses about them.
"""

from itertools import combinations
from typing import Final, final

from unanim.native.presolve.reduction import Reduction
from unanim.native.problem import AT_MOST, EQUAL, UNGUARDED, Linear, Problem
from unanim.native.rows.values import AllDifferent
from unanim.native.support.buffers import integers
from unanim.native.support.union_find import UnionFind

MAX_VALUES: Final = 16
"""Of a variable or an all-different. The clauses grow with the square, and replace a matching."""
MAX_BOOLEANS: Final = 20_000


def encode_one_hot(reduction: Reduction) -> None:
    problem = reduction.problem
    nominal = _nominal_variables(problem)
    if not nominal or sum([problem.domain_size(each) for each in nominal]) > MAX_BOOLEANS:
        return
    encoding = OneHot(reduction, nominal)
    linears, problem.linears = problem.linears, []
    for linear in linears:
        if nominal.isdisjoint(linear.variables):
            problem.linears.append(linear)
        else:
            encoding.add_comparison(linear)
    rows, problem.rows = problem.rows, []
    for row in rows:
        if isinstance(row, AllDifferent) and not nominal.isdisjoint(row.variables):
            encoding.add_all_different(row)
        else:
            problem.rows.append(row)
    reduction.spell_out(encoding.booleans)
    reduction.merge()


def _nominal_variables(problem: Problem) -> set[int]:
    """Those that are only compared for equality, in families that have a guarded `x = y + c`.

    Without one, no reasoning goes through their bounds, and little would be gained.
    """
    families = UnionFind(len(problem.lower))
    ordinal = [
        *problem.objective,
        *[each for advice in problem.advice for each in advice.variables],
    ]
    ordinal += [each for each in range(len(problem.lower)) if problem.span(each) >= MAX_VALUES]
    equated: list[int] = []
    scopes: list[list[int]] = []
    for linear in problem.linears:
        is_test = len(linear.variables) == 1 and abs(linear.coefficients[0]) == 1
        if linear.relation == AT_MOST or not (is_test or linear.is_difference()):
            ordinal += linear.variables
        elif not is_test:
            scopes.append(linear.variables)
            if linear.relation == EQUAL and linear.guard != UNGUARDED:
                equated += linear.variables
    for row in problem.rows:
        if isinstance(row, AllDifferent) and len(row.variables) <= MAX_VALUES:
            scopes.append(row.variables)
        else:
            ordinal += row.scope()
    for scope in scopes if equated else []:
        families.join(integers([each for each in scope if _needs_booleans(problem, each)]))
    roots = {int(families.root(each)) for each in equated}
    roots -= {int(families.root(each)) for each in ordinal}
    candidates = [each for each in range(len(problem.lower)) if int(families.root(each)) in roots]
    return {each for each in candidates if _needs_booleans(problem, each)}


def _needs_booleans(problem: Problem, variable: int) -> bool:
    return not (problem.is_fixed(variable) or problem.is_boolean(variable))


@final
class OneHot:
    """Writes rows as clauses. Their other variables are Booleans or constants."""

    def __init__(self, reduction: Reduction, variables: set[int]) -> None:
        self.reduction = reduction
        problem = self.problem = reduction.problem
        self.booleans: dict[int, dict[int, int]] = {}
        for variable in sorted(variables):
            values = problem.domain(variable)
            booleans = list(range(len(problem.lower), len(problem.lower) + len(values)))
            problem.lower.extend([0] * len(values))
            problem.upper.extend([1] * len(values))
            self.booleans[variable] = dict(zip(values, booleans, strict=True))
            reduction.add_clause(booleans)
            self._add_at_most_one(booleans)

    def add_comparison(self, row: Linear) -> None:
        add_clause = self.reduction.add_clause
        if len(row.variables) == 1:
            test = self._test(row.variables[0], row.coefficients[0] * row.bound)
            add_clause([~row.guard, test if row.relation == EQUAL else ~test])
            return
        above, below = row.variable_with(1), row.variable_with(-1)
        sides = [(below, row.bound, above), (above, -row.bound, below)]
        for source, shift, target in sides if row.relation == EQUAL else sides[:1]:
            self.reduction.settings.pace(MAX_VALUES)
            for value in self.problem.domain(source):
                test = self._test(target, value + shift)
                conclusion = test if row.relation == EQUAL else ~test
                add_clause([~row.guard, ~self._test(source, value), conclusion])

    def add_all_different(self, row: AllDifferent) -> None:
        takers: dict[int, list[int]] = {}
        for variable, offset in zip(row.variables, row.offsets, strict=True):
            for value in self.problem.domain(variable):
                takers.setdefault(value + offset, []).append(self._test(variable, value))
        if len(takers) < len(row.variables):
            self.reduction.add_clause([])
        for tests in takers.values():
            self._add_at_most_one(tests)
            if len(takers) == len(row.variables):
                self.reduction.add_clause(tests)

    def _add_at_most_one(self, literals: list[int]) -> None:
        self.reduction.settings.pace(len(literals) * len(literals))
        for first, second in combinations(literals, 2):
            self.reduction.add_clause([~first, ~second])

    def _test(self, variable: int, value: int) -> int:
        """The literal `variable = value`."""
        problem = self.problem
        if variable in self.booleans:
            return self.booleans[variable].get(value, ~UNGUARDED)
        if not problem.lower[variable] <= value <= problem.upper[variable]:
            return ~UNGUARDED
        if problem.is_fixed(variable):
            return UNGUARDED
        return variable if value == 1 else ~variable
