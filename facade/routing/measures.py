"""Loads and times, which each stop hands on to the next."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from unanim.catalogue import logic
from unanim.errors import ModelError
from unanim.expressions.arguments import is_many
from unanim.expressions.arrays import Array
from unanim.expressions.arrays.axes import Integers
from unanim.expressions.arrays.frames import is_data
from unanim.expressions.base import BoolExpr, Expr
from unanim.routing.circuit import Circuit

if TYPE_CHECKING:
    from unanim.result import Result

OPEN_WINDOW = 10**9
"""How far times may pass those stated, where a window is infinite. Gecode holds only 32 bits."""

Readings = tuple[list[int], list[int], list[int]]
"""The values at each vehicle's start, at each place, and at each vehicle's end."""


@dataclass(frozen=True, eq=False)
class Loads:
    after: Array
    """For each place, the demands of its route so far; 0 for a depot or a skipped place."""
    total: Array
    """For each vehicle."""

    def readings(self, result: Result) -> Readings:
        return [0] * self.total.size, result[self.after.flat], result[self.total.flat]


@dataclass(frozen=True, eq=False)
class Times:
    start: Array
    """For each place, when its service starts; for a depot, when it opens."""
    departure: Array
    """For each vehicle, when it starts at its depot."""
    finish: Array
    """For each vehicle, a time by which it has ended its route."""

    def readings(self, result: Result) -> Readings:
        return result[self.departure.flat], result[self.start.flat], result[self.finish.flat]


def add_loads(circuit: Circuit, demands: Any, capacity: Any, name: str) -> Loads:
    amounts = _of_customers(circuit, demands, "the demand")
    for place in circuit.nodes.depots():
        if amounts[place]:
            label = circuit.places.labels[place]
            raise ModelError(f"the depot {label!r} has a demand of {amounts[place]}, not of 0")
    given = circuit.vehicles.limits(capacity, "the capacity", 1)
    limits = [sum(amounts) if limit is None else limit for limit in given]
    most, largest = max(sum(amounts), *limits), max(limits)
    before = circuit.customer_variables(0, most, f"{name} before")
    total = circuit.vehicle_variables(0, most, f"total {name}")
    sizes = [
        circuit.if_visited(node, amounts[at]) for node, at in enumerate(circuit.nodes.customers)
    ]
    after = [load + size for load, size in zip(before, sizes, strict=True)]

    within = [load <= limit for load, limit in zip(total.flat, limits, strict=True)]
    circuit.post(f"{name} capacity", within + [load <= largest for load in before])
    handed_on: list[Expr | int] = [*after, *[0] * len(limits)]
    steps = zip(circuit.arrivals(before, total.flat), handed_on, strict=True)
    circuit.post_by_node(name, [new == old for new, old in steps])
    circuit.post(name, circuit.when_skipped(before, 0))
    # This follows from the rest, but spares a solver from trying all routes to find it out.
    circuit.post(name, [total.sum() == logic.sum(sizes)])
    return Loads(circuit.by_place(after, 0), total)


def add_times(
    circuit: Circuit,
    earliest: Any,
    latest: Any,
    travel: tuple[Integers, np.ndarray[Any, Any]],
    service: Any,
    name: str,
) -> Times:
    """`travel` has the times from place to place, and where there is no road."""
    nodes, labels = circuit.nodes, circuit.places.labels
    opens = circuit.places.limits(earliest, "the earliest time", -1, signed=True)
    closes = circuit.places.limits(latest, "the latest time", 1, signed=True)
    for label, opening, closing in zip(labels, opens, closes, strict=True):
        if opening is not None and closing is not None and opening > closing:
            raise ModelError(
                f"the window of {label!r} opens at {opening}, after it closes at {closing}"
            )
    stays = _of_customers(circuit, service, "the service time")
    journeys, is_barred = travel
    for tail, head in np.argwhere(journeys < 0)[:1].tolist():
        ends = f"from {labels[tail]!r} to {labels[head]!r}"
        raise ModelError(f"the travel time {ends} cannot be negative")
    legs = circuit.legs(journeys, stays)

    first, last = _span(opens, closes, sum(leg.upper for leg in legs))
    starts = circuit.customer_variables(first, last, name)
    departure = circuit.vehicle_variables(first, last, f"{name} of departure")
    overtime = 0 if nodes.destinations else max(stays)
    finish = circuit.vehicle_variables(first, last + overtime, f"{name} of finish")
    places = nodes.customers + nodes.homes + (nodes.destinations or [])
    timed = zip(starts + departure.flat + finish.flat, places, strict=False)
    circuit.bar(is_barred)
    windows: list[BoolExpr] = []
    for time, at in timed:
        opening, closing = opens[at], closes[at]
        windows += [] if opening is None else [time >= opening]
        windows += [] if closing is None else [time <= closing]
    circuit.post(f"{name} windows", windows)
    steps = zip(circuit.arrivals(starts, finish.flat), starts + departure.flat, legs, strict=True)
    circuit.post_by_node(name, [arrival >= time + leg for arrival, time, leg in steps])
    at_depots = [first if opening is None else opening for opening in opens]
    return Times(circuit.by_place(starts, at_depots), departure, finish)


def _span(opens: list[int | None], closes: list[int | None], longest: int) -> tuple[int, int]:
    """The range of all times, which the `longest` route fits if a window has no end."""
    reach = max(longest, OPEN_WINDOW)
    stated = [time for time in opens + closes if time is not None] or [0]
    return min(stated) - reach * (None in opens), max(stated) + reach * (None in closes)


def _of_customers(circuit: Circuit, data: Any, what: str) -> list[int]:
    """A number for each place. Depots have 0, unless the data names them."""
    at_depots = dict.fromkeys(circuit.nodes.depots(), 0)
    numbers = circuit.places.numbers(data, what, at_depots)
    if is_data(data) or is_many(data):
        return numbers
    return [at_depots.get(place, number) for place, number in enumerate(numbers)]
