"""Booleans that only name a value or a bound of a wider variable.

Constraints speak of that literal itself, so learned clauses do not tell the two apart.
"""

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import (
    NONE,
    at_least,
    at_most,
    fits_literal,
    negation,
    unsigned,
    variable_of,
)
from unanim.native.loading.builder import Builder, engine_variable
from unanim.native.problem import AT_MOST, NOT_EQUAL, Linear
from unanim.native.support.buffers import filled, integers


def find_aliases(builder: Builder, may_drop: bool) -> None:
    """Set the builder's `aliases`. A Boolean that nothing else needs is dropped, if it may be."""
    problem = builder.problem
    if not problem.linears:
        return
    domains = builder.domains
    aliases = filled(len(problem.lower), NONE)
    named: list[int] = []
    for test in problem.index.reifications():
        boolean = test.boolean
        is_open = aliases[boolean] == NONE and not domains.is_fixed(engine_variable(boolean))
        if is_open and len(test.row.variables) == 1:
            literal = _literal_of(builder, test.row)
            if literal != NONE:
                aliases[boolean] = literal if test.literal >= 0 else negation(literal)
                named.append(boolean)
    if not named:
        return
    builder.aliases = aliases
    is_needed = _needed(builder) if may_drop else filled(len(aliases), 1)
    for boolean in named:
        if is_needed[boolean]:
            builder.add_clause([builder.literal(~boolean), aliases[boolean]])
            builder.add_clause([builder.literal(boolean), negation(aliases[boolean])])
        else:
            builder.dropped.add(boolean)


def _literal_of(builder: Builder, row: Linear) -> i64:
    """What an equation or inequality of one term says, if that is an open literal."""
    domains = builder.domains
    variable = engine_variable(row.variables[0])
    coefficient = row.coefficients[0]
    if domains.upper(variable) - domains.lower(variable) < 2 or abs(coefficient) != 1:
        return NONE
    if not domains.lower(variable) <= coefficient * row.bound <= domains.upper(variable):
        return NONE
    value: i64 = coefficient * row.bound
    if not fits_literal(value):
        return NONE
    if row.relation == AT_MOST:
        literal = at_most(variable, value) if coefficient > 0 else at_least(variable, value)
    elif builder.flag_for_tests(variable):
        literal = domains.equals(variable, value)
    elif value == domains.lower(variable):
        literal = at_most(variable, value)
    elif value == domains.upper(variable):
        literal = at_least(variable, value)
    else:
        return NONE
    return i64(NONE) if domains.is_true(literal) or domains.is_false(literal) else literal


def _needed(builder: Builder) -> vec[i64]:
    """1 for each variable that something reads as a variable."""
    problem = builder.problem
    is_needed = filled(len(problem.lower), 0)
    for row in problem.rows:
        for variable in row.scope():
            is_needed[variable] = 1
    for advice in problem.advice:
        for variable in advice.variables:
            is_needed[variable] = 1
    for variable in problem.objective:
        is_needed[variable] = 1
    for linear in problem.linears:
        for variable in linear.variables:
            if linear.relation == NOT_EQUAL or not _names_flag(builder, variable):
                is_needed[variable] = 1
    return is_needed


def _names_flag(builder: Builder, variable: i64) -> bool:
    alias = builder.aliases[variable]
    return alias != NONE and builder.domains.is_flag(variable_of(alias))


def over_flags(builder: Builder, row: Linear) -> tuple[vec[i64], vec[i64], int]:
    """The row's engine variables, coefficients and bound, with flags for what names them."""
    has_names = False
    if len(builder.aliases) > 0 and row.relation != NOT_EQUAL:
        for variable in row.variables:
            has_names = has_names or _names_flag(builder, variable)
    if not has_names:
        return builder.variables(row.variables), integers(row.coefficients), row.bound
    bound = row.bound
    terms: dict[int, int] = {}
    for place in range(len(row.variables)):
        variable = row.variables[place]
        coefficient = row.coefficients[place]
        own = engine_variable(variable)
        if _names_flag(builder, variable):
            signed = variable_of(builder.aliases[variable])
            own = unsigned(signed)
            if signed != own:
                bound -= coefficient
                coefficient = -coefficient
        terms[own] = terms.get(own, 0) + coefficient
    variables = vec[i64]()
    coefficients = vec[i64]()
    for term, coefficient in terms.items():
        if coefficient != 0:
            variables = append(variables, term)
            coefficients = append(coefficients, coefficient)
    return variables, coefficients, bound
