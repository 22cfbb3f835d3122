"""Chooses the propagators for an all-different."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.domains import MAX_TRACKED_SPAN, Domains
from unanim.native.kernel.literals import NONE
from unanim.native.loading.builder import Builder
from unanim.native.loading.codes import code_of, coded, listed_values
from unanim.native.loading.distinct import tracked_span
from unanim.native.propagators.distinct.hall_intervals import HallIntervals
from unanim.native.propagators.distinct.small_groups import SmallGroups
from unanim.native.propagators.distinct.value_flow import FREELY, ValueFlow
from unanim.native.propagators.values.distinct_values import DistinctValues
from unanim.native.propagators.values.distinct_words import Group
from unanim.native.support.buffers import filled, integers

SMALL_GROUP: Final = 9
"""Value strength alone searches a group of this size in a moment."""
MAX_FLOW_PAIRS: Final = 1 << 22
"""The most pairs of a member and a value in a flow that nobody asked for."""
MAX_INTERVAL_GROUP: Final = 1 << 14
"""Past this size, one run on intervals would hold up the clock."""
MAX_LISTED: Final = 1 << 16


def post_all_different(
    builder: Builder, variables: list[int], offsets: list[int], strength: str
) -> None:
    members = builder.variables(variables)
    shifts = integers(offsets)
    builder.add_distinct(members, shifts)
    group = builder.groups[-1]
    if strength == "value" or builder.domains.count_free(members) <= 1:
        return
    if strength == "auto":
        _enlist_filters(builder, variables, group)
        return
    engine = builder.engine
    is_covered = False
    if strength == "domain":
        _track(builder, variables, MAX_TRACKED_SPAN)
        flow = _flow(builder, variables, group, [], MAX_TRACKED_SPAN, is_wanted=True)
        if flow is not None:
            is_covered = len(flow.variables) == len(members)
            engine.add(flow)
            for member in flow.variables:
                engine.watch_domain(member, flow)
    if not is_covered:
        intervals = HallIntervals(builder.domains, members, shifts)
        engine.add(intervals)
        for member in members:
            engine.watch_bounds(member, intervals)


def post_all_different_except(builder: Builder, variables: list[int], ignored: list[int]) -> None:
    members = builder.variables(variables)
    shifts = filled(len(members), 0)
    _track(builder, variables, tracked_span(len(members)))
    DistinctValues(builder.engine, members, shifts, set(ignored))
    width = _affordable_width(len(members))
    flow = _flow(builder, variables, Group(members, shifts), ignored, width, is_wanted=True)
    if flow is not None:
        builder.add_filter(flow, True)


def _track(builder: Builder, variables: list[int], max_span: i64) -> None:
    """A variable that was declared by its values already has a bitset, or is too sparse for one."""
    for variable in variables:
        if variable not in builder.problem.values:
            builder.domains.track(builder.variable(variable), max_span)


def _enlist_filters(builder: Builder, variables: list[int], group: Group) -> None:
    """Intervals are cheap and see wide variables; matching sees holes."""
    size = len(variables)
    if size <= 2:
        return
    is_urgent = size > SMALL_GROUP
    if not (is_urgent or builder.domains.learning or _hides_holes(builder, variables)):
        _small_groups(builder).groups.append(group)
        return
    first, last = _value_range(builder.domains, group)
    if last - size + 1 < first:
        builder.feasible = False
        return
    flow = _flow(builder, variables, group, [], _affordable_width(size), is_wanted=False)
    is_tight = flow is not None and last - size + 1 == first
    if not is_tight and size <= MAX_INTERVAL_GROUP:
        intervals = HallIntervals(builder.domains, group.variables, group.offsets)
        builder.add_filter(intervals, is_urgent)
    if flow is not None:
        builder.add_filter(flow, is_urgent)


def _small_groups(builder: Builder) -> SmallGroups:
    groups: SmallGroups | None = builder.shared.get("small groups")
    if groups is None:
        groups = builder.shared["small groups"] = SmallGroups(builder.domains)
        builder.add_filter(groups, False)
    return groups


def _affordable_width(size: i64) -> i64:
    return min(tracked_span(size), MAX_FLOW_PAIRS // size)


def _value_range(domains: Domains, group: Group) -> tuple[i64, i64]:
    variables = group.variables
    first = domains.lower(variables[0]) + group.offsets[0]
    last = first
    for place in range(len(variables)):
        first = min(first, domains.lower(variables[place]) + group.offsets[place])
        last = max(last, domains.upper(variables[place]) + group.offsets[place])
    return first, last


def _flow(
    builder: Builder,
    variables: list[int],
    group: Group,
    ignored: list[int],
    max_width: i64,
    is_wanted: bool,
) -> ValueFlow | None:
    """A flow over all members or, if their values lie too far apart, over those with few.

    Codes for scattered intervals are made only if the flow `is_wanted`, as bounds see as much.
    """
    if _fits_bitsets(builder, variables, group, max_width):
        return _make_flow(builder, group, ignored)
    short = _short_domains(builder, variables, group)
    values = sorted({value for own in short.values() for value in own})
    if len(short) <= 2 or len(values) > max_width:
        return None
    variables = [variables[place] for place in short]
    offsets = vec[i64]([group.offsets[place] for place in short])
    group = Group(builder.variables(variables), offsets)
    if _fits_bitsets(builder, variables, group, max_width):
        return _make_flow(builder, group, ignored)
    if not is_wanted and builder.problem.values.keys().isdisjoint(variables):
        return None
    codes = [coded(builder, variables[k], values, offsets[k]) for k in range(len(variables))]
    ignored = [code_of(values, value) for value in set(ignored).intersection(values)]
    return _make_flow(builder, Group(integers(codes), filled(len(codes), 0)), ignored)


def _fits_bitsets(builder: Builder, variables: list[int], group: Group, max_width: i64) -> bool:
    """Whether the values lie close together, and every declared hole is in a bitset."""
    first, last = _value_range(builder.domains, group)
    return last - max_width < first and not _hides_holes(builder, variables)


def _hides_holes(builder: Builder, variables: list[int]) -> bool:
    declared = builder.problem.values
    if declared:
        for variable in variables:
            member = builder.variable(variable)
            is_plain = not builder.domains.is_tracked(member) and builder.domains.size(member) > 2
            if is_plain and variable in declared:
                return True
    return False


def _make_flow(builder: Builder, group: Group, ignored: list[int]) -> ValueFlow:
    first, last = _value_range(builder.domains, group)
    flow = ValueFlow(builder.domains, group.variables, group.offsets, first, last - first + 1)
    if ignored:
        flow.counts = filled(flow.width, NONE)
    for value in ignored:
        if first <= value <= last:
            flow.counts[value - first] = FREELY
    return flow


def _short_domains(builder: Builder, variables: list[int], group: Group) -> dict[int, list[int]]:
    """By place, the shifted values of each member that has no more than there are members."""
    domains = builder.domains
    short: dict[int, list[int]] = {}
    total = 0
    for place in range(len(variables)):
        member = group.variables[place]
        own = listed_values(builder, variables[place])
        if own is None and domains.size(member) <= len(variables):
            own = list(range(domains.lower(member), domains.upper(member) + 1))
        if own is not None and len(own) <= len(variables):
            short[place] = [value + int(group.offsets[place]) for value in own]
            total += len(own)
        if total > MAX_LISTED:
            return {}
    return short
