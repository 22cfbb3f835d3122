"""Boxes in the plane that do not overlap."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.errors import LimitError
from unanim.native.kernel.domains import Domains
from unanim.native.kernel.engine import Engine
from unanim.native.kernel.literals import NONE, at_least, at_most, fits_literal
from unanim.native.kernel.propagator import LINEAR, Propagator
from unanim.native.loading.builder import Builder
from unanim.native.problem import UNGUARDED
from unanim.native.propagators.arithmetic.extremum import add_maximum
from unanim.native.propagators.arithmetic.product import Product
from unanim.native.propagators.scheduling.no_overlap import add_precedence
from unanim.native.propagators.scheduling.tasks import read_tasks
from unanim.native.propagators.scheduling.time_table import TimeTable
from unanim.native.search.branching import CHEAPEST, INPUT_ORDER, MINIMUM
from unanim.native.support.buffers import Stack

MAX_ORDERED_BOXES: Final = 150
"""Up to this many boxes, learning gets four Booleans for each pair."""
MAX_SHADOW: Final = 1 << 30
MAX_RUN: Final = 1 << 20
MAX_STEPPED_ROOM: Final = 1 << 12
"""With more positions than this along an axis, search halves them instead of trying each."""


@final
class BoxesApart(Propagator):
    """Of any two boxes with area, one ends before the other starts, along one of the axes.

    When only one of these four ways is left, it is enforced on the bounds. Linear time for each
    box that has moved. A *side* is `2 * box + axis`.
    """

    def __init__(self, engine: Engine, starts: vec[i64], lengths: vec[i64]) -> None:
        super().__init__(engine.domains, LINEAR, 6)
        self.schedule = engine.schedule
        self.starts = starts
        self.lengths = lengths
        self.moved = Stack()
        self.has_moved = vec[bool]()
        engine.add(self)
        for box in range(len(starts) >> 1):
            self.has_moved = append(self.has_moved, False)
            self.notify(box, 0)
            for side in range(2 * box, 2 * box + 2):
                engine.watch_bounds(starts[side], self, box)
                engine.watch_lower(lengths[side], self, box)

    def notify(self, tag: i64, gain: i64) -> bool:
        if not self.has_moved[tag]:
            self.has_moved[tag] = True
            self.moved.push(tag)
        return True

    def cancel(self) -> None:
        while self.moved.size > 0:
            self.has_moved[self.moved.pop()] = False

    def propagate(self) -> bool:
        domains = self.domains
        end = domains.work + MAX_RUN
        while self.moved.size > 0:
            if domains.work > end:
                self.schedule.add(self.number)
                break
            box = self.moved.pop()
            self.has_moved[box] = False
            domains.work += 2 * len(self.starts)
            for other in range(len(self.has_moved)):
                if other != box and not self._separate(2 * box, 2 * other):
                    return False
        return True

    def _can_precede(self, side: i64, later: i64) -> bool:
        domains = self.domains
        end = domains.lower(self.starts[side]) + domains.lower(self.lengths[side])
        return end <= domains.upper(self.starts[later])

    def _separate(self, first: i64, second: i64) -> bool:
        """Act on two boxes, given by their first sides."""
        side: i64 = NONE
        later: i64 = NONE
        for way in range(i64(4)):
            one = (second if way & 1 else first) + (way >> 1)
            other = (first if way & 1 else second) + (way >> 1)
            if self._can_precede(one, other):
                if side != NONE:
                    return True
                side = one
                later = other
        if not (self._has_area(first) and self._has_area(second)):
            return True
        if side == NONE:
            self._begin_reason(first, second, NONE)
            return self.domains.fail(self.domains.end_reason())
        return self._precede(side, later)

    def _has_area(self, side: i64) -> bool:
        domains = self.domains
        return domains.lower(self.lengths[side]) > 0 and domains.lower(self.lengths[side + 1]) > 0

    def _precede(self, side: i64, later: i64) -> bool:
        """`start + length - later start <= 0`: each term is bounded by the other two."""
        start = self.starts[side]
        length = self.lengths[side]
        negated = self.starts[later] ^ 1
        if start == negated ^ 1:
            self._begin_reason(side & -2, later & -2, side)
            return self.domains.fail(self.domains.end_reason())
        return (
            self._bound(negated, start, length, side, later)
            and self._bound(start, length, negated, side, later)
            and self._bound(length, negated, start, side, later)
        )

    def _bound(self, term: i64, one: i64, other: i64, side: i64, later: i64) -> bool:
        domains = self.domains
        rest = domains.lower(one) + domains.lower(other)
        if domains.upper(term) <= -rest:
            return True
        self._begin_reason(side & -2, later & -2, side)
        domains.because_lower(one, domains.lower(one))
        domains.because_lower(other, domains.lower(other))
        return domains.set_upper(term, -rest, domains.end_reason())

    def _begin_reason(self, first: i64, second: i64, open_side: i64) -> None:
        """Both boxes have area, and no side but `open_side` can precede the other box's."""
        domains = self.domains
        domains.begin_reason()
        if not domains.learning:
            return
        for axis in range(i64(2)):
            self._because_blocked(first + axis, second + axis, open_side)
            self._because_blocked(second + axis, first + axis, open_side)

    def _because_blocked(self, side: i64, later: i64, open_side: i64) -> None:
        domains = self.domains
        if side == open_side:
            domains.because_lower(self.lengths[side], 1)
            return
        start = domains.lower(self.starts[side])
        length = domains.lower(self.lengths[side])
        domains.because_lower(self.starts[side], start)
        domains.because_lower(self.lengths[side], length)
        domains.because_upper(self.starts[later], start + length - 1)


def post_no_overlap_2d(
    builder: Builder, xs: list[int], ys: list[int], widths: list[int], heights: list[int]
) -> None:
    domains = builder.domains
    upper = builder.problem.upper
    solid = [box for box in range(len(xs)) if upper[widths[box]] > 0 and upper[heights[box]] > 0]
    if len(solid) <= 1:
        return
    xs, ys, widths, heights = [[part[box] for box in solid] for part in (xs, ys, widths, heights)]
    starts = builder.variables([axis[box] for box in range(len(xs)) for axis in (xs, ys)])
    lengths = builder.variables([axis[box] for box in range(len(xs)) for axis in (widths, heights)])
    reach = max([_reach(domains, starts[side], lengths[side]) for side in range(len(starts))])
    if reach >= 1 << 62:
        raise LimitError("a box's position and size together can reach 2**62")
    if domains.learning and len(xs) <= MAX_ORDERED_BOXES:
        _add_orders(builder, starts, lengths)
    else:
        BoxesApart(builder.engine, starts, lengths)
    if len(xs) > 2 and reach < MAX_SHADOW:
        _add_shadows(builder, xs, ys, widths, heights)
    if not domains.learning:
        _place_in_turn(builder, starts, lengths)
        builder.suits_depth_first |= len(xs) > MAX_ORDERED_BOXES


def _place_in_turn(builder: Builder, starts: vec[i64], lengths: vec[i64]) -> None:
    """One box at a time, the largest first: with one axis fixed for all, the other thrashes.

    The axis with more room goes first, so that a strip fills up from its closed end.
    """
    domains = builder.domains
    areas: list[int] = []
    rooms = [0, 0]
    for side in range(0, len(starts), 2):
        areas.append(-int(domains.lower(lengths[side])) * int(domains.lower(lengths[side + 1])))
        for axis in range(2):
            rooms[axis] = max(rooms[axis], int(domains.size(starts[side + axis])))
    first_axis: i64 = 1 if rooms[1] > rooms[0] else 0
    order = vec[i64]()
    for box in sorted(range(len(areas)), key=areas.__getitem__):
        side = 2 * box + first_axis
        order = append(append(order, lengths[side]), lengths[side ^ 1])
        order = append(append(order, starts[side]), starts[side ^ 1])
    value_order: i64 = MINIMUM if max(rooms) <= MAX_STEPPED_ROOM else CHEAPEST
    builder.branchers.append(builder.ordered_brancher(order, INPUT_ORDER, value_order, 1))


def _reach(domains: Domains, start: i64, length: i64) -> int:
    return int(max(domains.upper(start), -domains.lower(start))) + int(domains.upper(length))


def _add_orders(builder: Builder, starts: vec[i64], lengths: vec[i64]) -> None:
    """Search need not fix the Booleans: once the boxes are placed, the wrong ones are false."""
    for first in range(0, len(starts), 2):
        builder.settings.checkpoint()
        for second in range(0, first, 2):
            ways: list[int] = []
            for axis in range(i64(2)):
                ways += _ways_to_precede(builder, starts, lengths, first + axis, second + axis)
                ways += _ways_to_precede(builder, starts, lengths, second + axis, first + axis)
            builder.add_clause(ways)


def _ways_to_precede(
    builder: Builder, starts: vec[i64], lengths: vec[i64], side: i64, later: i64
) -> list[int]:
    """Literals that each keep the two boxes apart."""
    domains = builder.domains
    ways: list[int] = [at_most(lengths[side], 0)]
    if domains.lower(starts[side]) + domains.lower(lengths[side]) <= domains.upper(starts[later]):
        guard = at_least(domains.new_variable(0, 1), 1)
        add_precedence(builder, guard, vec[i64]([starts[side], lengths[side]]), starts[later])
        ways.append(guard)
    return ways


def _add_shadows(
    builder: Builder, xs: list[int], ys: list[int], widths: list[int], heights: list[int]
) -> None:
    """Seen along each axis, the boxes are tasks on a resource; and their frame holds their area."""
    domains = builder.domains
    across = _extent(builder, xs, widths)
    upward = _extent(builder, ys, heights)
    present = [UNGUARDED] * len(xs)
    columns = read_tasks(builder, xs, widths, builder.variables(heights), present)
    TimeTable(builder.engine, columns, upward)
    rows = read_tasks(builder, ys, heights, builder.variables(widths), present)
    TimeTable(builder.engine, rows, across)
    area = 0
    for box in range(columns.size):
        if columns.takes_place(box):
            area += int(domains.lower(columns.durations[box]) * domains.lower(columns.demands[box]))
    frame = domains.upper(across) * domains.upper(upward)
    if area > frame:
        builder.feasible = False
    elif fits_literal(frame):
        Product(builder.engine, across, upward, domains.new_variable(area, frame))


def _extent(builder: Builder, starts: list[int], lengths: list[int]) -> i64:
    """A variable for the distance from the least possible start to where all boxes have ended."""
    domains = builder.domains
    variables = builder.variables(starts)
    origin = min([domains.lower(variable) for variable in variables])
    offsets = vec[i64]([domains.upper(length) - origin for length in builder.variables(lengths)])
    farthest = max([domains.upper(variables[box]) + offsets[box] for box in range(len(starts))])
    extent = domains.new_variable(0, farthest)
    add_maximum(builder, variables, offsets, extent)
    return extent
