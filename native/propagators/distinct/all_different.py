"""Chooses the propagators for an all-different."""

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.loading.builder import Builder
from unanim.native.propagators.distinct.hall_intervals import HallIntervals


def post_all_different(
    builder: Builder, variables: list[int], offsets: list[int], strength: str
) -> None:
    members = builder.variables(variables)
    shifts = vec[i64](offsets)
    builder.add_distinct(members, shifts)
    if strength == "value" or len(members) <= 2:
        return
    if strength == "auto":
        if len(members) > 9:
            builder.patrol.enlist(HallIntervals(builder.engine, members, shifts), True)
        return
    intervals = HallIntervals(builder.engine, members, shifts)
    builder.engine.add(intervals)
    for member in members:
        builder.engine.watch_bounds(member, intervals)
