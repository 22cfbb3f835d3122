"""The times of one route, by the concatenation of segments (Vidal et al. 2013).

A segment is a run of stops, summed up by its least duration, its *time warp*, which is how far the
clock must be turned back to keep its windows, and the earliest and latest start that give those.
"""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.specialists.fleets.view import NEVER, Shift
from unanim.native.support.buffers import padded

Segment = tuple[i64, i64, i64, i64]

# The words of a position: the segments up to it and from it, and its own data.
PREFIX: Final = 0
SUFFIX: Final = 4
OPENS: Final = 8
CLOSES: Final = 9
STAY: Final = 10
LEG: Final = 11
START: Final = 12
STRIDE: Final = 13


def joined(first: Segment, travel: i64, second: Segment) -> Segment:
    duration, warp, early, late = first
    next_duration, next_warp, next_early, next_late = second
    shift = duration - warp + travel
    wait = max(next_early - shift - late, 0)
    excess = max(early + shift - next_late, 0)
    return (
        duration + travel + wait + next_duration,
        warp + excess + next_warp,
        max(next_early - shift, early) - wait,
        min(next_late - shift, late) + excess,
    )


def stop(stay: i64, opens: i64, closes: i64) -> Segment:
    return stay, i64(0), opens, closes


def _read(cells: vec[i64], at: i64) -> Segment:
    return cells[at], cells[at + 1], cells[at + 2], cells[at + 3]


def _write(cells: vec[i64], at: i64, segment: Segment) -> None:
    cells[at] = segment[0]
    cells[at + 1] = segment[1]
    cells[at + 2] = segment[2]
    cells[at + 3] = segment[3]


@final
class Timetable:
    """Position 0 is the departure, and `last` the finish."""

    def __init__(self, shift: Shift) -> None:
        self.shift = shift
        self.cells = vec[i64]()
        self.last: i64 = 0
        self.excess: i64 = 0
        """The time warp, and the duration beyond its limit."""
        self.cost = 0.0
        self.plain_excess: i64 = 0
        self.plain_cost = 0.0
        """Without the break and the lateness, which is what insertions are compared with."""
        self.break_after: i64 = NONE
        self.duration: i64 = 0
        self.latest_departure: i64 = 0
        """The latest that still gives the earliest finish."""

    def prefix(self, position: i64) -> Segment:
        return _read(self.cells, STRIDE * position + PREFIX)

    def suffix(self, position: i64) -> Segment:
        return _read(self.cells, STRIDE * position + SUFFIX)

    def start(self, position: i64) -> i64:
        """After `schedule`."""
        return self.cells[STRIDE * position + START]

    def ready(self, position: i64) -> i64:
        """The earliest time to leave it, on a route without time warp."""
        return self.cells[STRIDE * position + PREFIX] + self.cells[STRIDE * position + PREFIX + 2]

    def deadline(self, position: i64) -> i64:
        """The latest time to reach it."""
        return self.cells[STRIDE * position + SUFFIX + 3]

    def excess_of(self, route: Segment) -> i64:
        return route[1] + max(route[0] - self.shift.longest, 0)

    def cost_of(self, route: Segment) -> float:
        shift = self.shift
        if shift.duration_cost == 0.0 and shift.finish_cost == 0.0:
            return 0.0
        finish = route[2] + route[0] - route[1] - shift.first_finish
        return shift.duration_cost * float(route[0]) + shift.finish_cost * float(finish)

    def measure(self, stops: vec[i64], last: i64, node_of: vec[i64]) -> None:
        self.last = last
        self._lay_out(stops, node_of)
        clock = self.shift.clock
        if clock.has_releases:
            self._wait_for_goods(stops, node_of)
        if clock.has_gaps:
            self._choose_windows(stops)
        whole = self._sum_up()
        self.break_after = NONE
        if last == 1:
            self.excess = self.plain_excess = 0
            self.cost = self.plain_cost = 0.0
            return
        self.plain_excess = self.excess_of(whole)
        self.plain_cost = self.cost_of(whole)
        if whole[0] > clock.max_without_break:
            whole = self._with_break(stops, node_of)
        self.excess = self.excess_of(whole)
        self.cost = self.cost_of(whole)
        self.duration = whole[0]
        self.latest_departure = whole[2]
        if clock.has_dues:
            self._charge_lateness(stops)

    def _lay_out(self, stops: vec[i64], node_of: vec[i64]) -> None:
        shift = self.shift
        clock = shift.clock
        last = self.last
        if len(self.cells) < STRIDE * (last + 1):
            self.cells = padded(self.cells, 2 * STRIDE * (last + 1), 0)
        cells = self.cells
        travel = shift.travel.outbound
        size = len(node_of)
        self._set(0, clock.service[stops[0]], shift.first_departure, shift.last_departure)
        for position in range(1, last):
            place = stops[position]
            cells[STRIDE * (position - 1) + LEG] = travel[stops[position - 1] * size + place]
            if node_of[place] == NONE:
                self._set(position, clock.reload_time, -NEVER, shift.last_reload)
            else:
                self._set(position, clock.service[place], clock.opens[place], clock.closes[place])
        cells[STRIDE * (last - 1) + LEG] = travel[stops[last - 1] * size + stops[last]]
        self._set(last, 0, shift.first_finish, shift.last_finish)

    def _set(self, position: i64, stay: i64, opens: i64, closes: i64) -> None:
        cells = self.cells
        at = STRIDE * position
        cells[at + STAY] = stay
        cells[at + OPENS] = opens
        cells[at + CLOSES] = closes

    def _sum_up(self) -> Segment:
        cells = self.cells
        end = STRIDE * self.last
        segment = stop(cells[STAY], cells[OPENS], cells[CLOSES])
        _write(cells, PREFIX, segment)
        at: i64 = STRIDE
        while at < end:
            own = stop(cells[at + STAY], cells[at + OPENS], cells[at + CLOSES])
            segment = joined(segment, cells[at - STRIDE + LEG], own)
            _write(cells, at + PREFIX, segment)
            at += STRIDE
        rest = stop(0, cells[end + OPENS], cells[end + CLOSES])
        _write(cells, end + SUFFIX, rest)
        whole = joined(segment, cells[end - STRIDE + LEG], rest)
        at = end - STRIDE
        while at > 0:
            own = stop(cells[at + STAY], cells[at + OPENS], cells[at + CLOSES])
            rest = joined(own, cells[at + LEG], rest)
            _write(cells, at + SUFFIX, rest)
            at -= STRIDE
        return whole

    def _wait_for_goods(self, stops: vec[i64], node_of: vec[i64]) -> None:
        """A trip starts only once all its goods are released."""
        cells = self.cells
        release: i64 = -NEVER
        for position in range(self.last - 1, -1, -1):
            at = STRIDE * position
            if node_of[stops[position]] != NONE:
                release = max(release, self.shift.clock.releases[stops[position]])
                continue
            cells[at + OPENS] = max(cells[at + OPENS], min(release, cells[at + CLOSES]))
            # Goods that come after the depot has closed make all the rest too late.
            cells[at + STAY] += NEVER >> 14 if release > cells[at + CLOSES] else i64(0)
            release = -NEVER

    def _choose_windows(self, stops: vec[i64]) -> None:
        """The latest windows that give the earliest finish."""
        cells = self.cells
        windows = self.shift.clock.windows
        time = cells[OPENS]
        is_timely = True
        for position in range(1, self.last + 1):
            at = STRIDE * position
            time += cells[at - STRIDE + STAY] + cells[at - STRIDE + LEG]
            own = windows[stops[position]]
            for first in range(0, len(own), 2):
                cells[at + OPENS] = own[first]
                cells[at + CLOSES] = own[first + 1]
                if time <= own[first + 1]:
                    break
            is_timely = is_timely and time <= cells[at + CLOSES]
            time = max(min(time, cells[at + CLOSES]), cells[at + OPENS])
        for position in range(self.last - 1 if is_timely else i64(0), 0, -1):
            at = STRIDE * position
            time -= cells[at + STAY] + cells[at + LEG]
            own = windows[stops[position]]
            for first in range(0, len(own), 2):
                if own[first] <= time:
                    cells[at + OPENS] = own[first]
                    cells[at + CLOSES] = own[first + 1]
            time = min(time, cells[at + CLOSES])

    def _with_break(self, stops: vec[i64], node_of: vec[i64]) -> Segment:
        """The whole route, with the break after the customer where it does the least harm."""
        clock = self.shift.clock
        rest = stop(clock.break_time, clock.break_opens, clock.break_closes)
        best = rest
        least: i64 = 0
        for position in range(1, self.last):
            if node_of[stops[position]] == NONE:
                continue
            rested = joined(self.prefix(position), 0, rest)
            if self.break_after != NONE and rested[1] > least:
                break
            whole = joined(rested, self.cells[STRIDE * position + LEG], self.suffix(position + 1))
            excess = self.excess_of(whole)
            is_shorter = excess == least and whole[0] < best[0]
            if self.break_after == NONE or excess < least or is_shorter:
                self.break_after = position
                best = whole
                least = excess
        return best

    def _charge_lateness(self, stops: vec[i64]) -> None:
        clock = self.shift.clock
        self.schedule(stops)
        added = self.start(self.last) - self.start(0) - self.duration
        self.cost += self.shift.duration_cost * float(max(added, 0))
        for position in range(1, self.last):
            delay = self.start(position) - clock.dues[stops[position]]
            if delay > 0:
                self.cost += clock.lateness_costs[stops[position]] * float(delay)

    def schedule(self, stops: vec[i64]) -> None:
        """Give each position its start, such that the finish is the earliest."""
        shift = self.shift
        clock = shift.clock
        cells = self.cells
        if self.last == 1:
            cells[STRIDE + START] = max(shift.first_finish, shift.first_departure)
            cells[START] = min(cells[STRIDE + START], shift.last_departure)
            return
        departure = self.latest_departure if clock.departs_late else cells[OPENS]
        if clock.has_dues and clock.departs_late:
            self._run_from(cells[OPENS])
            departure = min(departure, self._latest_without_delay(stops))
        longest = shift.longest
        if self.break_after == NONE:
            longest = min(longest, clock.max_without_break)
        slack = max(longest - self.duration, 0)
        self._run_from(max(max(departure, self.latest_departure - slack), cells[OPENS]))

    def _run_from(self, departure: i64) -> None:
        cells = self.cells
        clock = self.shift.clock
        time = cells[START] = departure
        for position in range(self.last):
            at = STRIDE * position
            time += cells[at + STAY]
            if position == self.break_after:
                time = max(time, clock.break_opens) + clock.break_time
            time = max(time + cells[at + LEG], cells[at + STRIDE + OPENS])
            time = cells[at + STRIDE + START] = min(time, cells[at + STRIDE + CLOSES])

    def _latest_without_delay(self, stops: vec[i64]) -> i64:
        """The last departure that makes no stop later than it is due, or than it starts now."""
        cells = self.cells
        clock = self.shift.clock
        time = self.start(self.last)
        for position in range(self.last - 1, -1, -1):
            at = STRIDE * position
            time -= cells[at + STAY] + cells[at + LEG]
            time -= clock.break_time if position == self.break_after else i64(0)
            time = min(time, max(clock.dues[stops[position]], cells[at + START]))
        return time
