"""A fleet in the form that the search reads. Stops are named by their places."""

from typing import Any, Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.specialists.fleets.reading import resources
from unanim.native.specialists.fleets.relations import Relations
from unanim.native.support.buffers import falses, filled, floats, integers

NO_ROAD: Final = 1 << 36
"""The length of a missing road, and the excess of a route that breaks a rule with no measure."""
NEVER: Final = 1 << 50


@final
class Matrix:
    """Both ways round, so that all ways to a place and all ways from it each lie together."""

    def __init__(self, cells: vec[i64], size: i64) -> None:
        self.outbound = cells
        self.inbound = cells if _is_symmetric(cells, size) else _transposed(cells, size)
        self.longest: i64 = 0
        """The greatest magnitude, apart from missing roads."""
        self.has_negative = False
        for cell in cells:
            self.has_negative = self.has_negative or cell < 0
            if cell != NO_ROAD:
                self.longest = max(self.longest, max(cell, -cell))


def _is_symmetric(cells: vec[i64], size: i64) -> bool:
    for tail in range(size):
        for head in range(tail):
            if cells[tail * size + head] != cells[head * size + tail]:
                return False
    return True


def _transposed(cells: vec[i64], size: i64) -> vec[i64]:
    other = cells[:]
    for tail in range(size):
        for head in range(size):
            other[head * size + tail] = cells[tail * size + head]
    return other


@final
class Load:
    def __init__(self, data: dict[str, Any], has_reloads: bool) -> None:
        self.changes = integers([*data["changes"], 0])
        self.deliveries = integers([*(data["deliveries"] or [0] * len(data["changes"])), 0])
        is_mixed = any(data["changes"]) and any(data["deliveries"])
        self.is_total = not (has_reloads or is_mixed or min(data["changes"]) < 0)
        """Whether only the sum over a route matters."""
        self.collected = vec[i64](data["collected_ids"])
        self.undelivered = vec[i64](data["undelivered_ids"])
        self.totals = vec[i64](data["total_ids"])


@final
class Clock:
    def __init__(self, data: dict[str, Any], size: i64) -> None:
        self.opens = filled(size, -NEVER)
        self.closes = filled(size, NEVER)
        self.service = integers([*data["service"], 0])
        self.windows = vec[vec[i64]]([vec[i64]() for _place in range(size)])
        """For a place with several, the opening and the closing of each in turn."""
        self.has_gaps = len(data["windows"]) > 0
        self.dues = filled(size, NEVER)
        self.lateness = filled(size, NONE)
        """The variable of each place that has a due time."""
        self.lateness_costs = floats(size, 0.0)
        self.has_dues = len(data["dues"]) > 0
        for place, variable in zip(data["dues"], data["lateness_ids"], strict=True):
            self.dues[place] = data["dues"][place]
            self.lateness[place] = variable
        self.releases = filled(size, -NEVER)
        self.has_releases = len(data["releases"]) > 0
        for place, time in data["releases"].items():
            self.releases[place] = time
        self.reload_time: i64 = data["reload_time"]
        rest = data["rest"] or (0, 0, 0, NEVER)
        self.break_time: i64 = rest[0]
        self.break_opens: i64 = rest[1]
        self.break_closes: i64 = rest[2]
        self.max_without_break: i64 = rest[3]
        self.departs_late = False
        """Whether vehicles leave as late as ends their routes no later, or as early as they may."""
        self.starts = vec[i64](data["start_ids"])
        self.departures = vec[i64](data["departure_ids"])
        self.finishes = vec[i64](data["finish_ids"])
        self.durations = vec[i64](data["duration_ids"])
        self.rests = vec[i64](data["rest_ids"])

    def is_intricate(self) -> bool:
        """Whether joining segments gives only an estimate."""
        return self.has_gaps or self.has_dues or self.has_releases or self.break_time > 0


@final
class Track:
    """A dimension of a recognised fleet, which gives its variables their least values."""

    def __init__(self, quantity: resources.Clock, starts: vec[i64], is_exact: bool) -> None:
        self.quantity = quantity
        self.variables = vec[i64](quantity.dimension.variables)
        self.starts = starts
        self.is_exact = is_exact


@final
class Shift:
    """What one clock means for one type of vehicle."""

    def __init__(self, clock: Clock, travel: Matrix, limits: list[int], costs: list[int]) -> None:
        self.clock = clock
        self.travel = travel
        self.first_departure: i64 = limits[0]
        self.last_departure: i64 = limits[1]
        self.first_finish: i64 = limits[2]
        self.last_finish: i64 = limits[3]
        self.longest: i64 = limits[4]
        self.last_reload: i64 = limits[5]
        self.duration_cost = float(costs[0])
        self.finish_cost = float(costs[1])


@final
class VehicleType:
    """Vehicles that differ in nothing that the search knows."""

    def __init__(self, number: i64, home: i64, end: i64) -> None:
        self.number = number
        self.home = home
        self.end = end
        self.vehicles = vec[i64]()
        self.fixed_cost = 0.0
        self.rate = 0.0
        """The cost of a unit of distance, which is always above 0."""
        self.farthest: i64 = NO_ROAD - 1
        self.max_reloads: i64 = 0
        self.capacities = vec[i64]()
        self.shifts = vec[Shift]()
        self.barred = vec[bool]()
        """For each place, whether they may not go there; empty if they may go anywhere."""
        self.frozen = vec[i64]()
        """The stops with which the route must begin."""
        self.is_closed = False
        """Whether no other stop may follow those."""

    def bars(self, place: i64) -> bool:
        return len(self.barred) > 0 and self.barred[place]


@final
class FleetView:
    def __init__(self, data: dict[str, Any], distances: Matrix) -> None:
        size: i64 = data["places"]
        self.size = size
        self.distances = distances
        self.is_plain: bool = data["is_plain"]
        self.is_compact: bool = data["is_compact"]
        self.is_narrowed: bool = data["is_narrowed"]
        """Whether a domain may lack a value that a route within its limits needs."""
        self.customers = vec[i64](data["customers"])
        self.node_of = filled(size, NONE)
        """`NONE` for a depot, which in the middle of a route stands for a reload."""
        for node in range(len(self.customers)):
            self.node_of[self.customers[node]] = node
        self.heads = self.node_of[:]
        """For each customer, the value of a successor that leads there."""
        self.end_nodes = vec[i64](data["end_nodes"])
        self.is_required = vec[bool]([True] * size)
        self.prizes = floats(size, 0.0)
        """What it costs to skip each place."""
        self.has_options = False
        self.mates = filled(size, NONE)
        self.is_pickup = falses(size)
        self.has_pairs = len(data["pairs"]) > 0
        for pickup, delivery in data["pairs"]:
            self.mates[pickup] = delivery
            self.mates[delivery] = pickup
            self.is_pickup[pickup] = True
        self.successors = vec[i64](data["successor_ids"])
        self.vehicle_variables = vec[i64](data["vehicle_ids"])
        self.reloads = vec[i64](data["reload_ids"])
        self.legs = vec[i64](data["leg_ids"])
        """The variable of each customer's leg and then of each vehicle's first, or `NONE`."""
        self.lengths = vec[i64](data["length_ids"])
        self.loads = vec[Load]([Load(each, len(self.reloads) > 0) for each in data["loads"]])
        self.clocks = vec[Clock]([Clock(each, size) for each in data["clocks"]])
        self.types = vec[VehicleType]()
        self.type_of = vec[VehicleType]()
        self.relations = Relations(size)
        self.budget: Matrix | None = None
        """Over all routes, these add up to at most `budget_limit`."""
        self.budget_limit: i64 = 0
        self.tracks = vec[Track]()
        self.constants: dict[int, int] = {}
        """Values that no route changes."""

    def add_type(self, home: i64, end: i64, rate: float, barred: list[int]) -> VehicleType:
        kind = VehicleType(len(self.types), home, end)
        self.types = append(self.types, kind)
        # Where distance is free it still breaks ties, as short routes leave room.
        kind.rate = rate or 0.5 / float((1 + self.distances.longest) * self.size)
        kind.barred = falses(self.size if barred else i64(0))
        for place in barred:
            kind.barred[place] = True
        return kind

    def add_vehicle(self, kind: VehicleType) -> None:
        kind.vehicles = append(kind.vehicles, len(self.type_of))
        self.type_of = append(self.type_of, kind)

    def variable_lists(self) -> list[vec[i64]]:
        """All to which routes give exact values; they may hold `NONE`."""
        lists = [self.successors, self.vehicle_variables, self.reloads, self.legs, self.lengths]
        for load in self.loads:
            lists += [load.collected, load.undelivered, load.totals]
        for clock in self.clocks:
            lists += [clock.starts, clock.departures, clock.finishes, clock.durations]
            lists += [clock.rests, clock.lateness]
        return lists + [track.variables for track in list(self.tracks) if track.is_exact]

    def is_intricate(self) -> bool:
        """Whether an insertion must be tried out, as the sums over segments may misjudge it."""
        for load in self.loads:
            for place in self.customers:
                mate = self.mates[place]
                is_paired = mate != NONE and self.is_pickup[mate]
                supply = max(load.changes[mate], 0) if is_paired else i64(0)
                if load.changes[place] + supply < 0:
                    return True
        return any(clock.is_intricate() for clock in self.clocks)
