"""Short equations and disequations over small domains, as clauses on their values."""

from itertools import product
from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.literals import TRUE, at_least, at_most, negation
from unanim.native.loading.builder import MOST_TERMS_BY_VALUE, Builder
from unanim.native.problem import EQUAL, Linear, Problem
from unanim.native.rows.functions import Indexed
from unanim.native.rows.values import AllDifferent
from unanim.native.support.buffers import integers

MOST_FORBIDDEN: Final = 32
"""The most assignments of all but one term of a disequation that becomes clauses."""
MOST_TUPLES: Final = 4096


def forbid_by_clauses(
    builder: Builder, guard: i64, variables: vec[i64], coefficients: vec[i64], bound: int
) -> bool:
    """Post `guard => sum != bound` as a clause for each way to break it, if there are few."""
    domains = builder.domains
    is_plain_pair = len(variables) == 2 and guard == TRUE
    if not domains.learning or is_plain_pair or not 2 <= len(variables) <= MOST_TERMS_BY_VALUE:
        return False
    tuples = _solutions(builder, variables, coefficients, bound, MOST_FORBIDDEN)
    if tuples is None:
        return False
    for values in tuples:
        clause: list[int] = [negation(guard)]
        for term in range(len(variables)):
            variable, value = variables[term], values[term]
            if builder.flag_for_tests(variable):
                clause.append(negation(domains.equals(variable, value)))
            else:
                clause += [at_most(variable, value - 1), at_least(variable, value + 1)]
        builder.add_clause(clause)
    return True


def channel_equations(builder: Builder, problem: Problem) -> None:
    """Carry holes through the equations that shift a variable, or make one number of two."""
    domains = builder.domains
    indices = {row.index for row in problem.index.rows_of(Indexed)}
    distinct = {each for row in problem.index.rows_of(AllDifferent) for each in row.variables}
    for row in problem.index.plain():
        if row.relation != EQUAL or not 2 <= len(row.variables) <= 3:
            continue
        variables = builder.variables(row.variables)
        is_wanted = False
        if len(row.variables) == 2 or not indices.isdisjoint(row.variables):
            for variable in variables:
                is_wanted = is_wanted or domains.is_tracked(variable)
        elif _numbers_pairs(problem, row):
            widest = _widest(builder, variables)
            is_wanted = row.variables[widest] in distinct or domains.is_tracked(variables[widest])
        if is_wanted and builder.dropped.isdisjoint(row.variables):
            _channel(builder, variables, integers(row.coefficients), row.bound)


def _numbers_pairs(problem: Problem, row: Linear) -> bool:
    """Whether its widest term tells both of the others, as in `z = 10 * x + y` for a digit `y`."""
    terms = sorted([(problem.span(each), abs(weight)) for each, weight in row.terms()])
    (first_span, first), (second_span, second) = terms[0], terms[1]
    return first_span > 0 and (first > second * second_span or second > first * first_span)


def _channel(builder: Builder, variables: vec[i64], coefficients: vec[i64], bound: int) -> None:
    domains = builder.domains
    widest = _widest(builder, variables)
    if domains.upper(variables[widest]) - domains.lower(variables[widest]) >= MOST_TUPLES:
        return
    tuples = _solutions(builder, variables, coefficients, bound, MOST_TUPLES)
    if tuples is None:
        return
    for variable in variables:
        if not domains.flag(variable):
            return
    for term in range(len(variables)):
        supports: dict[int, list[list[int]]] = {}
        for value in builder.values_of(variables[term]):
            supports[value] = []
        for values in tuples:
            supports.setdefault(values[term], []).append(values)
        for value, rows in supports.items():
            absent = negation(domains.equals(variables[term], value))
            for other in range(len(variables)):
                if other != term and (term == widest or other == widest):
                    options = [int(domains.equals(variables[other], row[other])) for row in rows]
                    builder.add_clause([absent, *options])


def _solutions(
    builder: Builder, variables: vec[i64], coefficients: vec[i64], bound: int, most: i64
) -> list[list[int]] | None:
    """All assignments with that sum; None if there are many."""
    domains = builder.domains
    widest = _widest(builder, variables)
    count: i64 = 1
    for term in range(len(variables)):
        span = domains.upper(variables[term]) - domains.lower(variables[term]) + 1
        if term != widest:
            count *= min(span, most + 1)
    if count > min(most, builder.spare_tuples):
        return None
    builder.spare_tuples -= count
    choices = [
        [0] if term == widest else builder.values_of(variables[term])
        for term in range(len(variables))
    ]
    weight = int(coefficients[widest])
    least, greatest = int(domains.lower(variables[widest])), int(domains.upper(variables[widest]))
    tuples: list[list[int]] = []
    for combination in product(*choices):
        values = list(combination)
        rest = bound
        for term in range(len(variables)):
            rest -= int(coefficients[term]) * values[term]
        values[widest] = rest // weight
        if rest % weight == 0 and least <= values[widest] <= greatest:
            tuples.append(values)
    return tuples


def _widest(builder: Builder, variables: vec[i64]) -> i64:
    widest: i64 = 0
    for term in range(len(variables)):
        if builder.domains.size(variables[term]) > builder.domains.size(variables[widest]):
            widest = term
    return widest
