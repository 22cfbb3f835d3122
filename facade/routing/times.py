"""When the vehicles are where."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from unanim.catalogue import logic
from unanim.catalogue.element import element
from unanim.catalogue.values.extrema import maximum
from unanim.errors import ModelError
from unanim.expressions.arguments import is_many
from unanim.expressions.arrays import Array
from unanim.expressions.arrays.axes import Integers
from unanim.expressions.arrays.frames import as_dict, is_data, is_pandas
from unanim.expressions.base import Expr
from unanim.expressions.numbers import integer, is_endless
from unanim.routing.circuit import Circuit
from unanim.routing.description import TimeData, ids
from unanim.routing.reach import too_late, too_long
from unanim.routing.tables import Roads
from unanim.routing.units import Reader, travel_steps
from unanim.support.timeline import Timeline

OPEN_WINDOW = 10**9
"""How far times may pass those stated, where a window is infinite. Gecode holds only 32 bits."""

Limits = list[int | None]


@dataclass(frozen=True, eq=False)
class Times:
    start: Array
    """For each place, when its service starts; for a depot, when it opens."""
    departure: Array
    """For each vehicle, when it starts at its depot."""
    finish: Array
    """For each vehicle, a time by which it has ended its route."""
    duration: Array
    """For each vehicle, from its departure to its finish."""
    lateness: Array
    """For each place, how long after it is due its service starts; 0 if it is skipped."""
    break_after: Array
    """For each place, whether the driver's break follows its service."""


class TimeRules(NamedTuple):
    """The arguments of `Fleet.keep_times`."""

    earliest: Any
    latest: Any
    travel: Any
    service: Any
    windows: Any
    due: Any
    release: Any
    shift: Any
    max_duration: Any
    reload_time: Any
    break_time: Any
    break_window: Any
    max_without_break: Any


class Timing:
    """Reads one call of `keep_times`, and then posts its rules."""

    def __init__(
        self, circuit: Circuit, timeline: Timeline, given: TimeRules, roads: Roads, name: str
    ) -> None:
        self.circuit, self.timeline, self.name = circuit, timeline, name
        places, vehicles = circuit.places, circuit.vehicles
        moment, length = timeline.moment, timeline.length
        self.opens = places.limits(given.earliest, "the earliest time", -1, True, moment)
        self.closes = places.limits(given.latest, "the latest time", 1, True, moment)
        for label, opening, closing in zip(places.labels, self.opens, self.closes, strict=True):
            _check_window(f"the window of {label!r}", opening, closing)
        self.stays = circuit.of_customers(given.service, "the service time", length)
        self.tables, self.profiles = self._travel(given.travel, roads)
        self.windows = self._windows(given.windows)
        self.dues = self._some(given.due, "the due time", 1)
        self.releases = self._some(given.release, "the release time", -1)
        begins, ends = _pair(given.shift, "`shift`")
        self.begins = vehicles.limits(begins, "the start of the shift", -1, True, moment)
        self.ends = vehicles.limits(ends, "the end of the shift", 1, True, moment)
        self._check_shifts()
        self.longest = vehicles.limits(given.max_duration, "`max_duration`", 1, read=length)
        self.reload_time = _length(given.reload_time, "`reload_time`", length)
        if self.reload_time and not circuit.reloads:
            raise ModelError("`reload_time` needs a fleet that is made with `reloads=`")
        self.break_time = _length(given.break_time, "`break_time`", length)
        self.break_window = self._window(given.break_window, "`break_window`")
        self.unbroken = _length(given.max_without_break, "`max_without_break`", length)
        if not self.break_time and (self.unbroken or self.break_window != (None, None)):
            raise ModelError("say how long the break is, with `break_time=`")

    def _travel(self, travel: Any, roads: Roads) -> tuple[list[Roads], list[int]]:
        circuit = self.circuit
        if travel is None:
            return [roads], [0] * len(circuit.vehicles)
        if is_data(travel) and not is_pandas(travel, "DataFrame"):
            given = circuit.vehicles.each(travel, "the travel tables")
        else:
            given = [travel] * len(circuit.vehicles)
        distinct = {id(table): table for table in given}
        tables = [
            circuit.places.matrix(
                table, "the travel table", lambda *read: travel_steps(self.timeline, *read)
            )
            for table in distinct.values()
        ]
        for journeys, _ in tables:
            for tail, head in np.argwhere(journeys < 0)[:1].tolist():
                ends = f"from {circuit.places.labels[tail]!r} to {circuit.places.labels[head]!r}"
                raise ModelError(f"the travel time {ends} cannot be negative")
        positions = {key: position for position, key in enumerate(distinct)}
        return tables, [positions[id(table)] for table in given]

    def _window(self, given: Any, what: str) -> tuple[int | None, int | None]:
        first, last = (
            None if is_endless(value, sign) else _whole(self.timeline.moment(value, what), what)
            for value, sign in zip(_pair(given, what), (-1, 1), strict=True)
        )
        _check_window(what, first, last)
        return first, last

    def _windows(self, given: Any) -> dict[int, list[tuple[int | None, int | None]]]:
        """By node. Each lies within its place's own window."""
        if given is not None and not is_data(given):
            raise ModelError("`windows` is a dict from places to lists of (opens, closes)")
        found = {}
        for label, listed in ({} if given is None else as_dict(given)).items():
            node, what = self.circuit.customer(label), f"a window of {label!r}"
            place = self.circuit.nodes.customers[node]
            spans = [self._window(each, what) for each in (listed if is_many(listed) else [listed])]
            spans = [(_max(a, self.opens[place]), _min(b, self.closes[place])) for a, b in spans]
            found[node] = [(a, b) for a, b in spans if a is None or b is None or a <= b]
            if not found[node]:
                raise ModelError(f"{label!r} has no window between its earliest and latest times")
        return found

    def _some(self, given: Any, what: str, sign: int) -> dict[int, int]:
        """By node, a time that places may lack."""
        if given is None:
            return {}
        places = self.circuit.places
        absent = dict.fromkeys(range(len(places)), sign * math.inf)
        times = places.limits(given, what, sign, True, self.timeline.moment, absent)
        customers = enumerate(self.circuit.nodes.customers)
        return {node: time for node, place in customers if (time := times[place]) is not None}

    def _check_shifts(self) -> None:
        circuit = self.circuit
        for vehicle, label in enumerate(circuit.vehicles.labels):
            begin, end = self.begins[vehicle], self.ends[vehicle]
            _check_window(f"the shift of {label!r}", begin, end)
            for depots in (circuit.nodes.homes, circuit.nodes.destinations or circuit.nodes.homes):
                first = _max(begin, self.opens[depots[vehicle]])
                last = _min(end, self.closes[depots[vehicle]])
                if first is not None and last is not None and first > last:
                    raise ModelError(f"the shift of {label!r} lies outside its depot's window")

    def post(self) -> tuple[Times, TimeData]:
        circuit, name, nodes = self.circuit, self.name, self.circuit.nodes
        if self.windows or self.dues or self.releases or self.break_time or self.tables[1:]:
            circuit.note_feature()
        legs = self._by_profile([circuit.legs(each.lengths, self.stays) for each in self.tables])
        first, last = self._span(sum(leg.upper for leg in legs))
        starts = circuit.customer_variables(first, last, name)
        departure = circuit.vehicle_variables(first, last, f"{name} of departure")
        overtime = 0 if nodes.destinations else max(self.stays) + self.break_time
        if not nodes.destinations and self.break_window[0] is not None:
            overtime += max(self.break_window[0] - last, 0)
        finish = circuit.vehicle_variables(first, last + overtime, f"{name} of finish")
        self._bar_roads()
        self._keep_windows(starts, departure.flat, finish.flat)
        duration = self._durations(departure.flat, finish.flat, last + overtime - first)
        rests, ready = self._take_breaks(starts, duration.flat, first, last + overtime)
        arrivals = circuit.arrivals(starts, finish.flat)
        steps = zip(arrivals, ready + departure.flat, legs, strict=True)
        rules = [arrival >= time + leg for arrival, time, leg in steps]
        if circuit.reloads:
            self._reload(rules, arrivals, ready, departure.flat, first, last)
        elif self.releases:
            self._loading_times(departure.flat, first, last)
        circuit.post_by_node(name, rules)
        if not circuit.reloads:
            # This follows from the rest, but only for each choice of departures in turn.
            circuit.post(name, [duration.sum() >= logic.sum(legs)])
        lateness = self._lateness(starts, last)
        self._rule_out(first, last + overtime)

        at_depots = [first if opening is None else opening for opening in self.opens]
        times = Times(
            circuit.by_place(starts, at_depots),
            departure,
            finish,
            duration,
            circuit.by_place([lateness.get(node, 0) for node in range(len(starts))], 0),
            circuit.by_place(rests or [False] * len(starts), False),
        )
        place, bounded = nodes.customers, partial(_bounded, first=first, last=last + overtime)
        rest = self.break_time, *bounded(self.break_window), self.unbroken
        return times, TimeData(
            self.tables,
            self.profiles,
            self.stays,
            [last if closing is None else closing for closing in self.closes],
            {place[node]: sorted(map(bounded, spans)) for node, spans in self.windows.items()},
            {place[node]: time for node, time in self.dues.items()},
            {place[node]: time for node, time in self.releases.items()},
            self.reload_time,
            rest if self.break_time else (),
            ids(starts),
            ids(departure.flat),
            ids(finish.flat),
            ids(duration.flat),
            ids(lateness.values()),
            ids(rests),
        )

    def _by_profile(self, legs: list[list[Expr]]) -> list[Expr]:
        """For each customer and then each vehicle, the leg in its vehicle's table."""
        if len(legs) == 1:
            return legs[0]
        count = len(self.circuit.nodes.customers)
        chosen = [self.circuit.of_vehicle(node, self.profiles) for node in range(count)]
        return list(map(element, map(list, zip(*legs, strict=True)), chosen + self.profiles))

    def _span(self, longest: int) -> tuple[int, int]:
        """The range of all times, which the `longest` route fits if a window has no end."""
        others = [*self.begins, *self.ends, *self.releases.values(), *self.break_window]
        others += [time for spans in self.windows.values() for span in spans for time in span]
        extra = self.break_time
        if self.circuit.reloads:
            farthest = max(int(each.lengths.max()) for each in self.tables)
            extra += len(self.circuit.reloads) * (2 * farthest + self.reload_time)
        reach = max(longest + extra, OPEN_WINDOW)
        stated = [time for time in self.opens + self.closes + others if time is not None] or [0]
        first, last = min(stated) - reach, max(stated) + reach
        earliest = min(first if time is None else time for time in self.opens)
        latest = max(last if time is None else time for time in self.closes)
        return earliest, latest

    def _bar_roads(self) -> None:
        circuit = self.circuit
        if len(self.tables) == 1:
            circuit.bar(self.tables[0].is_barred)
        elif any(each.is_barred.any() for each in self.tables):
            legs = self._by_profile([circuit.journeys(each.is_barred * 1) for each in self.tables])
            circuit.post_by_node("roads", [leg == 0 for leg in legs])

    def _keep_windows(self, starts: list[Expr], departure: list[Expr], finish: list[Expr]) -> None:
        circuit, nodes, name = self.circuit, self.circuit.nodes, f"{self.name} windows"
        for side, limits in enumerate((self.opens, self.closes)):
            rules = enumerate(_kept(starts, [limits[at] for at in nodes.customers], side))
            circuit.post_by_customer(name, {node: rule for node, rule in rules if rule is not None})
            for times, depots in ((departure, nodes.homes), (finish, nodes.destinations or [])):
                circuit.post_by_vehicle(name, _kept(times, [limits[at] for at in depots], side))
        circuit.post_by_vehicle(f"{self.name} shifts", _kept(departure, self.begins, 0))
        circuit.post_by_vehicle(f"{self.name} shifts", _kept(finish, self.ends, 1))
        choices = {
            node: logic.any(_within(starts[node], *span) for span in spans)
            for node, spans in self.windows.items()
        }
        circuit.post_by_customer(name, choices)

    def _durations(self, departure: list[Expr], finish: list[Expr], most: int) -> Array:
        circuit, nodes = self.circuit, self.circuit.nodes
        duration = circuit.vehicle_variables(0, most, f"{self.name} on the road")
        spans: list[Any] = [end - start for start, end in zip(departure, finish, strict=True)]
        for vehicle, end in enumerate(nodes.destinations or []):
            opening, closing = self.opens[end], self.closes[nodes.homes[vehicle]]
            if opening is not None and closing is not None and closing < opening:
                # The windows would charge the time between them to a vehicle that stays at home.
                spans[vehicle] = logic.if_then_else(circuit.used[vehicle], spans[vehicle], 0)
        rules = [each == span for each, span in zip(duration.flat, spans, strict=True)]
        circuit.post_by_vehicle(self.name, rules)
        circuit.post_by_vehicle(f"{self.name} limit", _kept(duration.flat, self.longest, 1))
        return duration

    def _take_breaks(
        self, starts: list[Expr], duration: list[Expr], first: int, last: int
    ) -> tuple[list[Any], list[Expr]]:
        """Whether a break follows each customer, and its start as delayed by that break."""
        if not self.break_time:
            return [], starts
        circuit, name = self.circuit, f"{self.name} break"
        rests = circuit.customer_flags(name)
        ready = circuit.customer_variables(first, last, f"{self.name} with break")
        opening, closing = self.break_window
        rules = {}
        for node, place in enumerate(circuit.nodes.customers):
            begin = ready[node] + self.stays[place] - self.break_time
            taken = (ready[node] >= starts[node] + self.break_time) & circuit.visits[node]
            taken &= _within(begin, opening, closing)
            rules[node] = logic.if_then_else(rests[node], taken, ready[node] == starts[node])
        circuit.post_by_customer(name, rules)
        _, totals = circuit.add_up(f"{self.name} breaks", rests, 1)
        days = zip(duration, totals.flat, strict=True)
        circuit.post_by_vehicle(name, [(day <= self.unbroken) | (had == 1) for day, had in days])
        return rests, ready

    def _reload(
        self,
        rules: list[Any],
        arrivals: list[Expr],
        ready: list[Expr],
        departure: list[Expr],
        first: int,
        last: int,
    ) -> None:
        """Replaces the rule of each customer by one that goes through the depot if need be."""
        circuit, nodes = self.circuit, self.circuit.nodes
        there, back = circuit.depot_legs([self.tables[each].lengths for each in self.profiles])
        closes = [_bounded((None, self.closes[home]), first, last)[1] for home in nodes.homes]
        loading = self._loading_times(departure, first, last) if self.releases else []
        for node, place in enumerate(nodes.customers):
            at_depot = ready[node] + self.stays[place] + there[node]
            begin = loading[node] if loading else at_depot
            detour = arrivals[node] >= begin + self.reload_time + back[node]
            detour &= begin <= circuit.of_vehicle(node, closes)
            if loading:
                detour &= begin >= at_depot
            rules[node] = logic.if_then_else(circuit.reloads[node], detour, rules[node])

    def _loading_times(self, departure: list[Expr], first: int, last: int) -> list[Expr]:
        """For each customer, when the trip of its successor starts at the depot."""
        circuit, name = self.circuit, f"{self.name} release"
        loading = circuit.customer_variables(first, last, f"{self.name} of loading")
        following = circuit.arrivals(loading, [first] * len(departure))
        goes_on = [head < len(loading) for head in circuit.tails]
        for node, reload in enumerate(circuit.reloads):
            goes_on[node] &= ~reload
        steps = zip(goes_on, following, loading + departure, strict=True)
        circuit.post_by_node(name, [~is_same | (new == old) for is_same, new, old in steps])
        releases = self.releases.items()
        circuit.post_by_customer(
            name, {node: ~circuit.visits[node] | (loading[node] >= time) for node, time in releases}
        )
        return following

    def _lateness(self, starts: list[Expr], last: int) -> dict[int, Expr]:
        if not self.dues:
            return {}
        circuit = self.circuit
        shape = {"place": [circuit.places.labels[circuit.nodes.customers[n]] for n in self.dues]}
        most = max(last - min(self.dues.values()), 0)
        name = f"{self.name} lateness"
        variables = circuit.model.int_vars(0, most, shape, circuit.prefix + name)
        lateness = dict(zip(self.dues, variables.flat, strict=True))
        rules = {}
        for node, due in self.dues.items():
            delay = maximum([starts[node] - due, 0])
            rules[node] = lateness[node] == logic.if_then_else(circuit.visits[node], delay, 0)
        circuit.post_by_customer(name, rules)
        return lateness

    def _rule_out(self, first: int, last: int) -> None:
        nodes = self.circuit.nodes
        quickest: Integers = self.tables[0].lengths
        for each in self.tables[1:]:
            quickest = np.minimum(quickest, each.lengths)
        spans = [_bounded(span, first, last) for span in zip(self.opens, self.closes, strict=True)]
        shifts = [_bounded(span, first, last) for span in zip(self.begins, self.ends, strict=True)]
        causes = too_long(nodes, quickest, self.stays, self.longest, "`max_duration`")
        causes |= too_late(nodes, quickest, self.stays, spans, shifts, self._name_at)
        self.circuit.rule_out(causes)

    def _name_at(self, place: int) -> str:
        return f"{self.name}[{self.circuit.places.labels[place]!r}]"


def _max(*times: int | None) -> int | None:
    return max((time for time in times if time is not None), default=None)


def _min(*times: int | None) -> int | None:
    return min((time for time in times if time is not None), default=None)


def _bounded(span: tuple[int | None, int | None], first: int, last: int) -> tuple[int, int]:
    return first if span[0] is None else span[0], last if span[1] is None else span[1]


def _within(time: Expr, opening: int | None, closing: int | None) -> Any:
    rules = _kept([time], [opening], 0) + _kept([time], [closing], 1)
    return logic.all(rule for rule in rules if rule is not None)


def _kept(times: Sequence[Expr], limits: Limits, side: int) -> list[Any]:
    """For each, the rule of its lower (side 0) or upper limit, or None if it has none."""
    return [
        None if limit is None else time <= limit if side else time >= limit
        for time, limit in zip(times, limits, strict=False)
    ]


def _check_window(what: str, opening: int | None, closing: int | None) -> None:
    if opening is not None and closing is not None and opening > closing:
        raise ModelError(f"{what} opens at {opening}, after it closes at {closing}")


def _pair(given: Any, what: str) -> tuple[Any, Any]:
    if given is None:
        return -math.inf, math.inf
    if not isinstance(given, tuple | list) or len(given) != 2:
        raise ModelError(f"{what} must be a pair of a start and an end, not {given!r:.80}")
    return given[0], given[1]


def _whole(value: Any, what: str) -> int:
    try:
        return integer(value)
    except ModelError as error:
        raise ModelError(f"{what}: {error}") from None


def _length(value: Any, what: str, read: Reader) -> int:
    steps = _whole(read(value, what), what)
    if steps < 0:
        raise ModelError(f"{what} cannot be negative, but is {value}")
    return steps
