"""Rows that share out time or room."""

from typing import ClassVar, final

from unanim.native.rows.base import DATA, LITERALS, VARIABLES, Row


class TaskRow(Row):
    """Tasks on one resource."""

    starts: list[int]
    durations: list[int]
    present: list[int]


@final
class NoOverlap(TaskRow):
    kind: ClassVar = "no_overlap"
    roles: ClassVar = {"starts": VARIABLES, "durations": VARIABLES, "present": LITERALS}

    def __init__(self, starts: list[int], durations: list[int], present: list[int]) -> None:
        self.starts = starts
        self.durations = durations
        self.present = present


@final
class Cumulative(TaskRow):
    kind: ClassVar = "cumulative"
    roles: ClassVar = {
        "starts": VARIABLES,
        "durations": VARIABLES,
        "demands": VARIABLES,
        "capacity": VARIABLES,
        "present": LITERALS,
    }

    def __init__(
        self,
        starts: list[int],
        durations: list[int],
        demands: list[int],
        capacity: int,
        present: list[int],
    ) -> None:
        self.starts = starts
        self.durations = durations
        self.demands = demands
        self.capacity = capacity
        self.present = present


@final
class NoOverlap2d(Row):
    kind: ClassVar = "no_overlap_2d"
    roles: ClassVar = {"xs": VARIABLES, "ys": VARIABLES, "widths": VARIABLES, "heights": VARIABLES}

    def __init__(self, xs: list[int], ys: list[int], widths: list[int], heights: list[int]) -> None:
        self.xs = xs
        self.ys = ys
        self.widths = widths
        self.heights = heights


@final
class BinPacking(Row):
    kind: ClassVar = "bin_packing"
    roles: ClassVar = {"bins": VARIABLES, "sizes": DATA, "loads": VARIABLES}

    def __init__(self, bins: list[int], sizes: list[int], loads: list[int]) -> None:
        self.bins = bins
        self.sizes = sizes
        self.loads = loads
