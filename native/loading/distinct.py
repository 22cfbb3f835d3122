"""Posts all disequalities together, once it is known which variables have flags."""

from typing import Final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.analysis.graph import CliqueCover, Graph
from unanim.native.kernel.domains import Domains
from unanim.native.kernel.engine import Engine
from unanim.native.loading.builder import MAX_PAIRS, Builder
from unanim.native.propagators.values.distinct_values import DistinctValues
from unanim.native.propagators.values.distinct_words import MAX_GROUP, DistinctWords, Group
from unanim.native.support.buffers import filled

# Holes in a domain much wider than its number of neighbours rarely matter, but slow its bounds.
TRACKED_SPAN: Final = 128
TRACKED_SPAN_PER_MEMBER: Final = 8
CLIQUE_WORK: Final = 1 << 20
CLIQUE_WORK_PER_END: Final = 16


def post_groups(builder: Builder) -> bool:
    """Post all-differents at value strength; False if one is already violated."""
    engine = builder.engine
    domains = builder.domains
    groups = builder.groups
    small: list[Group] = []
    consistent = True
    for group in groups + tight_cliques(domains, groups):
        variables = group.variables
        if are_fixed(domains, variables):
            values = {domains.lower(variables[m]) + group.offsets[m] for m in range(len(variables))}
            consistent &= len(values) == len(variables)
            continue
        if not domains.learning and fits_words(domains, group):
            small.append(group)
            continue
        for variable in variables:
            builder.settings.pace(len(variables))
            domains.track(variable, tracked_span(len(variables)))
        if len(variables) == 2 and variables[0] != variables[1]:
            offset = group.offsets[0] - group.offsets[1]
            consistent &= engine.disequalities.add(variables[0], offset, variables[1])
        else:
            DistinctValues(engine, variables, group.offsets)
            consistent &= not domains.learning or require_every_value(engine, group)
    if small:
        builder.distinct_words = DistinctWords(engine, small)
    return consistent


def tracked_span(members: i64) -> i64:
    return max(TRACKED_SPAN, min(TRACKED_SPAN_PER_MEMBER * members, MAX_PAIRS // max(members, 1)))


def tight_cliques(domains: Domains, groups: list[Group]) -> list[Group]:
    """All-differents, implied by plain disequalities, that may have no value to spare."""
    ends = vec[i64]()
    for group in groups:
        variables = group.variables
        is_plain = len(variables) == 2 and group.offsets[0] == group.offsets[1]
        if is_plain and not are_fixed(domains, variables):
            ends = append(append(ends, variables[0] >> 1), variables[1] >> 1)
    if len(ends) == 0:
        return []
    graph = Graph(len(domains.roles), ends)
    cover = CliqueCover(graph, CLIQUE_WORK + CLIQUE_WORK_PER_END * len(ends))
    for index in range(graph.size):
        if not domains.is_fixed(2 * index):
            cover.cover_edges_at(index, max(domains.size(2 * index), 3))
    return [
        Group(vec[i64]([2 * member for member in clique]), filled(len(clique), 0))
        for clique in cover.cliques
    ]


def are_fixed(domains: Domains, variables: vec[i64]) -> bool:
    for variable in variables:
        if not domains.is_fixed(variable):
            return False
    return True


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
