"""Adds what follows from increasing variables whose differences must all differ.

Any k such gaps add up to at least 1 + 2 + ... + k, which outside solvers do not see.
"""

from copy import copy, deepcopy

from unanim.flat import EQUAL, FlatModel
from unanim.support.tables import add_at_most


def _least_total(gaps: int) -> int:
    return gaps * (gaps + 1) // 2


def with_gap_bounds(flat: FlatModel) -> FlatModel:
    """A model with the same solutions."""
    if EQUAL not in flat.linears.relations or all(row.kind != "all_different" for row in flat.rows):
        return flat
    # Other models need not pay for loading the engine.
    from unanim.backends.native.translation import problem_of
    from unanim.native.analysis.gaps import ORIGIN, find_gap_groups

    groups = [group for group in find_gap_groups(problem_of(flat)) if len(group.chain) > 2]
    if not groups:
        return flat
    bounded = copy(flat)
    bounded.linears = deepcopy(flat.linears)
    for group in groups:
        places = {variable: place for place, variable in enumerate(group.chain)}
        for gap in group.gaps:
            if gap.shift or gap.head not in places or gap.tail not in places:
                continue
            inside = places[gap.head] - places[gap.tail]
            if inside <= 0:
                continue
            add_at_most(bounded, [(gap.variable, -1)], -_least_total(inside))
            whole = [(group.chain[-1], -1), (group.chain[0], 1)]
            terms = [(gap.variable, 1), *(term for term in whole if term[0] != ORIGIN)]
            if inside < len(places) - 1 and len(dict(terms)) == len(terms):
                add_at_most(bounded, terms, -_least_total(len(places) - 1 - inside))
    return bounded
