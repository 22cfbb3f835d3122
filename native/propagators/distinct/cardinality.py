"""Global cardinality: counting each value, and a flow that weighs all counts together."""

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.domains import Domains
from unanim.native.kernel.literals import TRUE
from unanim.native.kernel.reasons import NO_REASON
from unanim.native.loading.builder import Builder, check_pairs
from unanim.native.loading.codes import code_of, coded
from unanim.native.loading.flags import FLAGGED_SPAN
from unanim.native.propagators.distinct.all_different import MAX_FLOW_PAIRS
from unanim.native.propagators.distinct.value_flow import FREELY, ValueFlow
from unanim.native.propagators.packing.loads import Loads
from unanim.native.support.buffers import filled


def post_cardinality(
    builder: Builder, variables: list[int], values: list[int], counts: list[int]
) -> None:
    domains = builder.domains
    size = len(variables)
    tallies = builder.variables(counts)
    for tally in tallies:
        builder.require(domains.set_lower(tally, 0, NO_REASON))
        builder.require(domains.set_upper(tally, size, NO_REASON))
    if not variables or not values or not builder.feasible:
        return
    check_pairs("cardinality", size, len(values))
    members = builder.variables(variables)
    first = min(values + [int(domains.lower(member)) for member in members])
    last = max(values + [int(domains.upper(member)) for member in members])
    if last - first > max(FLAGGED_SPAN, 2 * len(values)):
        ordered = sorted(values)
        members = vec[i64]([coded(builder, variable, ordered) for variable in variables])
        values = [code_of(ordered, value) for value in values]
        first, last = 0, 2 * len(values)
    for member in members:
        domains.track(member)
    Loads(builder.engine, members, filled(size, 1), vec[i64](values), tallies)

    width = last - first + 1
    counted = filled(width, FREELY)
    for number in range(len(values)):
        counted[values[number] - first] = tallies[number]
    bound_to_count = sum([is_always_counted(domains, item, counted, first) for item in members])
    builder.add_sum_at_most(TRUE, list(tallies), [1] * len(counts), size)
    builder.add_sum_at_most(TRUE, list(tallies), [-1] * len(counts), -bound_to_count)
    if len(values) > 1 and size * width <= MAX_FLOW_PAIRS:
        flow = ValueFlow(builder.domains, members, filled(size, 0), first, width)
        flow.counts = counted
        builder.add_filter(flow, True)


def is_always_counted(domains: Domains, variable: i64, counts: vec[i64], first: i64) -> bool:
    for value in range(domains.lower(variable), domains.upper(variable) + 1):
        if counts[value - first] == FREELY and domains.contains(variable, value):
            return False
    return True
