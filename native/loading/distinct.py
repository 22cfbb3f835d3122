"""Posts all disequalities together, once it is known which variables have flags."""

from typing import Final

from mypy_extensions import i64

from unanim.native.kernel.domains import Domains
from unanim.native.kernel.engine import Engine
from unanim.native.propagators.values.distinct_values import DistinctValues
from unanim.native.propagators.values.distinct_words import MAX_GROUP, DistinctWords, Group

# Holes in a domain much wider than its number of neighbours rarely matter, but slow its bounds.
TRACKED_SPAN: Final = 128
TRACKED_SPAN_PER_MEMBER: Final = 8


def post_groups(engine: Engine, groups: list[Group]) -> bool:
    """Post all-differents at value strength; False if one is already violated."""
    domains = engine.domains
    small: list[Group] = []
    consistent = True
    for group in groups:
        variables = group.variables
        if not domains.learning and fits_words(domains, group):
            small.append(group)
            continue
        for variable in variables:
            domains.track(variable, max(TRACKED_SPAN, TRACKED_SPAN_PER_MEMBER * len(variables)))
        if len(variables) == 2 and variables[0] != variables[1]:
            offset = group.offsets[0] - group.offsets[1]
            consistent &= engine.disequalities.add(variables[0], offset, variables[1])
        else:
            DistinctValues(engine, variables, group.offsets)
            consistent &= not domains.learning or require_every_value(engine, group)
    if small:
        DistinctWords(engine, small)
    return consistent


def fits_words(domains: Domains, group: Group) -> bool:
    for variable in group.variables:
        if not domains.fits_one_word(variable):
            return False
    return len(group.variables) <= MAX_GROUP


def require_every_value(engine: Engine, group: Group) -> bool:
    """With no value to spare, some member takes each of them."""
    domains = engine.domains
    size = len(group.variables)
    takers: dict[int, list[int]] = {}
    for member in range(size):
        variable = group.variables[member]
        if domains.size(variable) > size or not domains.flag(variable):
            return True
        value: i64 = domains.lower(variable)
        while value <= domains.upper(variable):
            takers.setdefault(value + group.offsets[member], []).append(
                domains.equals(variable, value)
            )
            value = domains.value_from(variable, value + 1)
        if len(takers) > size:
            return True
    return len(takers) == size and all(engine.clauses.add(clause) for clause in takers.values())
