"""What dimensions mean for a route: windows to keep, or a capacity."""

from typing import final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.domains import Domains
from unanim.native.loading.builder import engine_variable
from unanim.native.problem import Problem
from unanim.native.specialists.fleets.reading.dimensions import (
    MAX_VALUE,
    NOTHING,
    UNBOUND,
    Dimension,
)
from unanim.native.specialists.fleets.reading.vehicles import Vehicles
from unanim.native.specialists.tours.costs import FORBIDDEN, ArcCosts
from unanim.native.support.buffers import filled


@final
class Clock:
    """A value that grows by at least an arc's weight, and has to be in each node's window.

    The windows are those of the problem: partial routes need not keep what propagation infers.
    """

    def __init__(self, dimension: Dimension, problem: Problem, domains: Domains) -> None:
        size = dimension.size
        self.size = size
        self.dimension = dimension
        self.weights = dimension.weights
        self.opens = filled(size, 0)
        self.closes = filled(size, 0)
        self.departures = filled(size, 0)
        """The least value with which a route that starts at the node sets out."""
        for node in range(size):
            variable = dimension.variables[node]
            if variable != NOTHING:
                self.opens[node] = problem.lower[variable]
                self.closes[node] = problem.upper[variable]
            if dimension.sources[node] != NOTHING:
                self.departures[node] = domains.lower(engine_variable(dimension.sources[node]))

    def arrival(self, tail: i64, value: i64, head: i64) -> i64:
        """The least value at `head`, after `value` at `tail`."""
        return max(value + self.weights[tail * self.size + head], self.opens[head])

    def deadline(self, tail: i64, head: i64, value: i64) -> i64:
        """The greatest value at `tail` that allows `value` at `head`."""
        return min(value - self.weights[tail * self.size + head], self.closes[tail])


@final
class Load:
    """The sizes of a route's customers add up to at most its vehicle's capacity."""

    def __init__(self, sizes: vec[i64], vehicles: i64) -> None:
        self.sizes = sizes
        self.capacities = filled(vehicles, 0)
        self.largest: i64 = 0
        """No route carries more, from whichever start to whichever end it goes."""
        self.is_whole = True
        """Whether it says all that its clock says."""


def load_of(clock: Clock, vehicles: Vehicles, arcs: ArcCosts) -> Load | None:
    """A clock is a load if its weights between customers depend on one end only."""
    for is_picked_up in (True, False):
        sizes = _sizes(clock, vehicles, arcs, is_picked_up)
        if len(sizes) > 0:
            load = Load(sizes, len(vehicles.starts))
            _find_capacities(load, clock, vehicles, is_picked_up)
            return load
    return None


def _sizes(clock: Clock, vehicles: Vehicles, arcs: ArcCosts, is_picked_up: bool) -> vec[i64]:
    sizes = filled(clock.size, 0)
    for node in vehicles.customers:
        size: i64 = UNBOUND
        for other in vehicles.customers:
            arc = node * clock.size + other if is_picked_up else other * clock.size + node
            weight = clock.weights[arc]
            if node == other or (weight == UNBOUND and arcs.matrix[arc] == FORBIDDEN):
                continue
            if weight < 0 or (size != UNBOUND and size != weight):
                return vec[i64]()
            size = weight
        sizes[node] = max(size, 0)
    return sizes


def _find_capacities(load: Load, clock: Clock, vehicles: Vehicles, is_picked_up: bool) -> None:
    """A route has room between the level before its first customer and that after its last."""
    lowest: i64 = 4 * MAX_VALUE
    highest: i64 = -4 * MAX_VALUE
    for vehicle in range(len(vehicles.starts)):
        start = vehicles.starts[vehicle]
        end = vehicles.ends[vehicle]
        floor: i64 = 0
        ceiling: i64 = 0
        for place in range(len(vehicles.customers)):
            node = vehicles.customers[place]
            after = load.sizes[node] if is_picked_up else i64(0)
            first = clock.arrival(start, clock.departures[start], node) + after - load.sizes[node]
            last = clock.deadline(node, end, clock.closes[end]) + after
            if place > 0 and (first != floor or last != ceiling):
                load.is_whole = False
            floor = first if place == 0 else min(floor, first)
            ceiling = last if place == 0 else max(ceiling, last)
        load.capacities[vehicle] = ceiling - floor
        lowest = min(lowest, floor)
        highest = max(highest, ceiling)
    load.largest = highest - lowest
