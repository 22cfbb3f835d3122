"""Which wide variables are worth a flag for each value.

Each change of a bound clears the flags that it passes, so a time or a load that is only compared
with a few values does better with clauses on its bounds.
"""

from typing import Final

from unanim.native.problem import AT_MOST, NOT_EQUAL, UNGUARDED, Problem
from unanim.native.rows.base import Row
from unanim.native.rows.functions import Element, Function, Lookup
from unanim.native.rows.resources import NoOverlap2d, TaskRow
from unanim.native.rows.values import Lex

FLAGGED_SPAN: Final = 1024
"""The widest domain that gets flags just because one of its values is tested."""
NARROW_SPAN: Final = 64
"""So many flags cost little, whatever they are used for."""
ORDERED_SPAN: Final = 256
"""A guarded disequation of wider variables is a choice between two inequalities."""
SPAN_PER_VALUE: Final = 8
"""A domain is dense, or densely tested, if one in so many of its values counts."""


def flagged_spans(problem: Problem) -> list[int]:
    """For each variable, the greatest span at which a test of its value should give it flags."""
    spans = [NARROW_SPAN] * len(problem.lower)
    for linear in problem.linears:
        variables = linear.variables
        if len(variables) == 1 and linear.relation != AT_MOST:
            # A reified test is two rows.
            spans[variables[0]] += SPAN_PER_VALUE // 2
        elif linear.relation == NOT_EQUAL:
            tested = min([problem.span(variable) for variable in variables], default=0) + 1
            if linear.guard != UNGUARDED and tested > ORDERED_SPAN:
                continue
            span = FLAGGED_SPAN if linear.guard == UNGUARDED else SPAN_PER_VALUE * tested
            for variable in variables:
                spans[variable] = max(spans[variable], span)
    for row in problem.rows:
        for variable in _read_by_value(row):
            spans[variable] = FLAGGED_SPAN
    for advice in problem.advice if problem.is_advice_binding else []:
        # Orders such as first-fail count the values, and so must see the holes.
        for variable in advice.variables:
            if variable in problem.values:
                spans[variable] = FLAGGED_SPAN
    return [min(span, FLAGGED_SPAN) for span in spans]


def _read_by_value(row: Row) -> list[int]:
    if isinstance(row, Element):
        return [row.index]
    reads_bounds = isinstance(row, (Function, TaskRow, NoOverlap2d, Lex))
    return [] if reads_bounds and not isinstance(row, Lookup) else row.scope()
