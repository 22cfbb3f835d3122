"""Chooses the propagators for an all-different."""

from typing import Final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.buffers import filled
from unanim.native.kernel.domains import MAX_TRACKED_SPAN
from unanim.native.kernel.literals import NONE
from unanim.native.loading.builder import Builder
from unanim.native.loading.codes import code_of, coded, listed_values
from unanim.native.loading.distinct import tracked_span
from unanim.native.propagators.distinct.hall_intervals import HallIntervals
from unanim.native.propagators.distinct.value_flow import FREELY, ValueFlow
from unanim.native.propagators.values.distinct_values import DistinctValues

SMALL_GROUP: Final = 9
"""Value strength alone searches a group of this size in a moment."""
MAX_FLOW_PAIRS: Final = 1 << 22
"""The most pairs of a member and a value in a flow that nobody asked for."""


def post_all_different(
    builder: Builder, variables: list[int], offsets: list[int], strength: str
) -> None:
    members = builder.variables(variables)
    shifts = vec[i64](offsets)
    builder.add_distinct(members, shifts)
    if strength == "value" or builder.domains.count_free(members) <= 1:
        return
    if strength == "auto":
        _enlist_filters(builder, variables, members, shifts)
        return
    engine = builder.engine
    is_covered = False
    if strength == "domain":
        for member in members:
            builder.domains.track(member)
        flow = _flow(builder, variables, shifts, [], MAX_TRACKED_SPAN)
        if flow is not None:
            is_covered = len(flow.variables) == len(members)
            engine.add(flow)
            for member in flow.variables:
                engine.watch_domain(member, flow)
    if not is_covered:
        intervals = HallIntervals(engine, members, shifts)
        engine.add(intervals)
        for member in members:
            engine.watch_bounds(member, intervals)


def post_all_different_except(builder: Builder, variables: list[int], ignored: list[int]) -> None:
    members = builder.variables(variables)
    shifts = filled(len(members), 0)
    for member in members:
        builder.domains.track(member, tracked_span(len(members)))
    DistinctValues(builder.engine, members, shifts, set(ignored))
    flow = _flow(builder, variables, shifts, ignored, _affordable_width(len(members)))
    if flow is not None:
        builder.patrol.enlist(flow, True)


def _enlist_filters(
    builder: Builder, variables: list[int], members: vec[i64], shifts: vec[i64]
) -> None:
    """Intervals are cheap and see wide variables; matching sees holes."""
    size = len(members)
    if size <= 2:
        return
    is_urgent = size > SMALL_GROUP
    flow = _flow(builder, variables, shifts, [], _affordable_width(size))
    if flow is None or len(flow.variables) < size or flow.width > size:
        builder.patrol.enlist(HallIntervals(builder.engine, members, shifts), is_urgent)
    if flow is not None:
        builder.patrol.enlist(flow, is_urgent)


def _affordable_width(size: i64) -> i64:
    return min(tracked_span(size), MAX_FLOW_PAIRS // size)


def _flow(
    builder: Builder, variables: list[int], offsets: vec[i64], ignored: list[int], max_width: i64
) -> ValueFlow | None:
    """A flow over all members or, if their values lie too far apart, over those with few."""
    domains = builder.domains
    members = builder.variables(variables)
    first = domains.lower(members[0]) + offsets[0]
    last = first
    for place in range(len(members)):
        first = min(first, domains.lower(members[place]) + offsets[place])
        last = max(last, domains.upper(members[place]) + offsets[place])
    if last - max_width >= first:
        return _coded_flow(builder, variables, offsets, ignored, max_width)
    flow = ValueFlow(builder.engine, members, offsets, first, last - first + 1)
    _free_values(flow, ignored)
    return flow


def _coded_flow(
    builder: Builder, variables: list[int], offsets: vec[i64], ignored: list[int], max_width: i64
) -> ValueFlow | None:
    """Only members with fewer values than there are members can be short of values."""
    domains = builder.domains
    places: list[int] = []
    values: set[int] = set()
    for place in range(len(variables)):
        member = builder.variable(variables[place])
        own = listed_values(builder, variables[place])
        if own is None and domains.size(member) <= len(variables):
            own = list(range(domains.lower(member), domains.upper(member) + 1))
        if own is not None and len(own) <= len(variables):
            places.append(place)
            values.update([value + int(offsets[place]) for value in own])
        if len(values) > max_width:
            return None
    if len(places) <= 2:
        return None
    ordered = sorted(values)
    codes = vec[i64]()
    for place in places:
        codes = append(codes, coded(builder, variables[place], ordered, offsets[place]))
    flow = ValueFlow(builder.engine, codes, filled(len(codes), 0), 0, 2 * len(ordered))
    _free_values(flow, [code_of(ordered, value) for value in ignored if value in values])
    return flow


def _free_values(flow: ValueFlow, values: list[int]) -> None:
    if values:
        flow.counts = filled(flow.width, NONE)
    for value in values:
        if flow.first <= value < flow.first + flow.width:
            flow.counts[value - flow.first] = FREELY
