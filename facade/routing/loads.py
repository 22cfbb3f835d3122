"""What the vehicles carry."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from unanim.catalogue import logic
from unanim.errors import ModelError
from unanim.expressions.arrays import Array
from unanim.expressions.base import Expr
from unanim.routing.circuit import Circuit
from unanim.routing.description import LoadData, ids
from unanim.routing.units import Precision


@dataclass(frozen=True, eq=False)
class Loads:
    after: Array
    """For each place, what is on board after it; 0 for a depot or a skipped place."""
    total: Array
    """For each vehicle, what is on board at its end."""
    before: Array
    """For each place, what is on board on arrival; 0 for a depot or a skipped place."""


def add_loads(
    circuit: Circuit, demands: Any, capacity: Any, deliveries: Any, unit: Precision, name: str
) -> tuple[Loads, LoadData]:
    changes = _amounts(circuit, demands, "demand", unit, True)
    drops = _amounts(circuit, deliveries, "delivery", unit, False)
    collectable = sum(change for change in changes if change > 0)
    given = circuit.vehicles.limits(capacity, "the capacity", 1, read=unit.down)
    limits = [collectable + sum(drops) if limit is None else limit for limit in given]
    most, largest = max(collectable, *limits), max(limits)
    only_rises = min(changes) >= 0 and not any(drops) and not circuit.reloads
    if not only_rises:
        circuit.note_feature()

    before = circuit.customer_variables(0, most, f"{name} before")
    total = circuit.vehicle_variables(0, most, f"total {name}")
    sizes = _if_visited(circuit, changes)
    after = [load + size for load, size in zip(before, sizes, strict=True)]
    within = [load <= limit for load, limit in zip(total.flat, limits, strict=True)]
    circuit.post(f"{name} capacity", within + [load <= largest for load in before])
    handed_on = [*_unless_reloading(circuit, after), *[0] * len(limits)]
    steps = zip(circuit.arrivals(before, total.flat), handed_on, strict=True)
    circuit.post_by_node(name, [new == old for new, old in steps])
    circuit.post(name, circuit.when_skipped(before, 0))
    if not circuit.reloads:
        # This follows from the rest, but spares a solver from trying all routes to find it out.
        circuit.post(name, [total.sum() == logic.sum(sizes)])
    elif min(changes) < 0:
        circuit.post_by_customer(name, {node: load >= 0 for node, load in enumerate(after)})

    arriving, undelivered = before, []
    if any(drops):
        unloaded = _if_visited(circuit, drops)
        undelivered = _undelivered(circuit, unloaded, sum(drops), name)
        arriving = [load + rest for load, rest in zip(before, undelivered, strict=True)]
        after = [a + b - c for a, b, c in zip(after, undelivered, unloaded, strict=True)]
    if not only_rises:
        fits = {}
        for node, place in enumerate(circuit.nodes.customers):
            peak = after[node] if changes[place] > drops[place] else arriving[node]
            fits[node] = peak <= circuit.of_vehicle(node, limits)
        circuit.post_by_customer(f"{name} capacity", fits)
    circuit.rule_out(
        {
            node: f"{name} of {unit.number(size)} exceeds every capacity"
            for node, place in enumerate(circuit.nodes.customers)
            if (size := max(abs(changes[place]), drops[place])) > largest
        }
    )
    arrays = circuit.by_place(after, 0), total, circuit.by_place(arriving, 0)
    data = LoadData(changes, drops, limits, ids(before), ids(undelivered), ids(total.flat))
    return Loads(*map(unit.in_units, arrays)), data


def _amounts(circuit: Circuit, data: Any, noun: str, unit: Precision, signed: bool) -> list[int]:
    amounts = circuit.of_customers(data, f"the {noun}", unit.outwards, signed)
    for place in circuit.nodes.depots():
        if amounts[place]:
            label, amount = circuit.places.labels[place], unit.number(amounts[place])
            raise ModelError(f"the depot {label!r} has a {noun} of {amount}, not of 0")
    return amounts


def _if_visited(circuit: Circuit, amounts: list[int]) -> list[Expr | int]:
    places = enumerate(circuit.nodes.customers)
    return [circuit.if_visited(node, amounts[place]) for node, place in places]


def _unless_reloading(circuit: Circuit, loads: list[Expr]) -> list[Any]:
    if not circuit.reloads:
        return loads
    pairs = zip(circuit.reloads, loads, strict=False)
    return [logic.if_then_else(reload, 0, load) for reload, load in pairs]


def _undelivered(circuit: Circuit, drops: list[Expr | int], most: int, name: str) -> list[Expr]:
    """For each customer, its delivery and those of the rest of its trip."""
    undelivered = circuit.customer_variables(0, most, f"{name} to deliver")
    later = _unless_reloading(circuit, circuit.arrivals(undelivered, [0] * len(circuit.vehicles)))
    steps = zip(undelivered, drops, later, strict=False)
    circuit.post_by_node(name, [load == drop + rest for load, drop, rest in steps])
    circuit.post(name, circuit.when_skipped(undelivered, 0))
    return undelivered
