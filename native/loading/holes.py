"""Carries holes through the rows that otherwise reason on bounds, where there are holes to carry.

It runs last, when the other rows have settled which variables have literals for their values.
"""

from typing import Final

from mypy_extensions import i64

from unanim.native.kernel.literals import negation
from unanim.native.loading.builder import Builder
from unanim.native.loading.flags import FLAGGED_SPAN
from unanim.native.problem import EQUAL, UNGUARDED, Linear, Problem
from unanim.native.propagators.values.element import ElementHoles
from unanim.native.rows.functions import Element

WIDEST_EQUATED: Final = 32
"""An equality takes two clauses for each value."""
WIDEST_RESULT: Final = 256
"""An element reads its result's whole domain at each change."""


def carry_holes(builder: Builder) -> None:
    problem = builder.problem
    for element in problem.index.rows_of(Element):
        _add_element(builder, element)
    equalities = [row for row in problem.linears if _is_small_equality(builder, row)]
    wanted = _wanted_literals(problem) if equalities else set()
    for row in equalities:
        if row.guard in wanted and builder.spare_tuples > 0:
            builder.settings.pace(WIDEST_EQUATED)
            guard = builder.resolved(row.guard)
            above = builder.variable(row.variable_with(1))
            below = builder.variable(row.variable_with(-1))
            _pass_values(builder, guard, below, row.bound, above)
            _pass_values(builder, guard, above, -row.bound, below)


def _add_element(builder: Builder, row: Element) -> None:
    domains = builder.domains
    result = builder.variable(row.result)
    span = domains.upper(result) - domains.lower(result)
    if not (domains.is_tracked(result) and 0 < span < FLAGGED_SPAN):
        return
    builder.settings.pace(len(row.variables))
    items = builder.variables(row.variables)
    has_holes = False
    for item in items:
        has_holes = has_holes or domains.is_tracked(item)
    if has_holes and domains.size(result) <= WIDEST_RESULT:
        ElementHoles(builder.engine, builder.variable(row.index), items, result)


def _is_small_equality(builder: Builder, row: Linear) -> bool:
    """Whether it is a guarded `x = y + c` whose variables have holes, and few values."""
    if row.relation != EQUAL or row.guard == UNGUARDED or not row.is_difference():
        return False
    domains = builder.domains
    for variable in builder.variables(row.variables):
        if not domains.is_tracked(variable) or not 1 < domains.size(variable) <= WIDEST_EQUATED:
            return False
    least, greatest = builder.problem.sum_range(row.variables, row.coefficients)
    return least <= row.bound <= greatest


def _wanted_literals(problem: Problem) -> set[int]:
    """Those that a clause or a sum could force. Any other is only made true by its own row."""
    wanted = {literal for clause in problem.clauses for literal in clause}
    for row in problem.linears:
        for variable, weight in row.terms():
            cost = problem.costs.get(variable, 0)
            if cost <= 0 and (weight < 0 or row.relation == EQUAL):
                wanted.add(variable)
            if cost >= 0 and (weight > 0 or row.relation == EQUAL):
                wanted.add(~variable)
    for guard, rows in problem.index.guarded().items():
        if len(rows) > 1:
            wanted.add(~guard)
    wanted.update([each if cost < 0 else ~each for each, cost in problem.objective.items()])
    return wanted


def _pass_values(builder: Builder, guard: i64, source: i64, shift: i64, target: i64) -> None:
    domains = builder.domains
    builder.spare_tuples -= domains.size(source)
    value = domains.lower(source)
    while value <= domains.upper(source):
        is_other = negation(domains.equals(source, value))
        builder.add_clause([negation(guard), is_other, domains.equals(target, value + shift)])
        value = domains.value_from(source, value + 1)
