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
class SetupTimes(TaskRow):
    kind: ClassVar = "setup_times"
    roles: ClassVar = {
        "starts": VARIABLES,
        "durations": VARIABLES,
        "present": LITERALS,
        "kinds": DATA,
        "table": DATA,
    }

    def __init__(
        self,
        starts: list[int],
        durations: list[int],
        present: list[int],
        kinds: list[int],
        table: tuple[tuple[int, ...], ...],
    ) -> None:
        self.starts = starts
        self.durations = durations
        self.present = present
        self.kinds = kinds
        self.table = table


@final
class Changeovers(Row):
    kind: ClassVar = "changeovers"
    roles: ClassVar = {
        "starts": VARIABLES,
        "results": VARIABLES,
        "present": LITERALS,
        "kinds": DATA,
        "table": DATA,
        "first": DATA,
        "backward": DATA,
    }

    def __init__(
        self,
        starts: list[int],
        results: list[int],
        present: list[int],
        kinds: list[int],
        table: tuple[tuple[int, ...], ...],
        first: int,
        backward: bool,
    ) -> None:
        self.starts = starts
        self.results = results
        self.present = present
        self.kinds = kinds
        self.table = table
        self.first = first
        self.backward = backward


@final
class Calendar(Row):
    kind: ClassVar = "calendar"
    roles: ClassVar = {
        "starts": VARIABLES,
        "ends": VARIABLES,
        "works": VARIABLES,
        "present": LITERALS,
        "opens": DATA,
        "closes": DATA,
        "pauses": DATA,
        "waits": DATA,
    }

    def __init__(
        self,
        starts: list[int],
        ends: list[int],
        works: list[int],
        present: list[int],
        opens: list[int],
        closes: list[int],
        pauses: bool,
        waits: bool,
    ) -> None:
        self.starts = starts
        self.ends = ends
        self.works = works
        self.present = present
        self.opens = opens
        self.closes = closes
        self.pauses = pauses
        self.waits = waits


@final
class Reservoir(Row):
    kind: ClassVar = "reservoir"
    roles: ClassVar = {
        "times": VARIABLES,
        "changes": DATA,
        "present": LITERALS,
        "least": DATA,
        "most": DATA,
    }

    def __init__(
        self, times: list[int], changes: list[int], present: list[int], least: int, most: int
    ) -> None:
        self.times = times
        self.changes = changes
        self.present = present
        self.least = least
        self.most = most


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
