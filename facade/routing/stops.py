"""Rules on who serves which stops, and routes given as lists of stops."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from unanim.errors import ModelError
from unanim.expressions.arguments import is_many
from unanim.expressions.arrays.frames import as_dict, is_data, is_pandas, labels_in
from unanim.expressions.base import Expr
from unanim.routing.circuit import Circuit

Pairs = list[tuple[int, int]]


def read_pairs(circuit: Circuit, given: Any, earlier: Pairs) -> Pairs:
    """As nodes."""
    if is_pandas(given, "DataFrame"):
        given = list(given.itertuples(index=False, name=None))
    elif is_data(given):
        given = list(as_dict(given).items())
    if not is_many(given):
        raise ModelError(f"`pair` takes a list of (pickup, delivery), not {given!r:.80}")
    pairs, taken = [], {node for pair in earlier for node in pair}
    for pair in given:
        if not is_many(pair) or len(pair) != 2:
            raise ModelError(f"a pair is a pickup and a delivery, not {pair!r:.80}")
        pickup, delivery = map(circuit.customer, pair)
        for node, label in zip((pickup, delivery), pair, strict=True):
            if node in taken:
                raise ModelError(
                    f"{label!r} stands in pairs twice: give each order there a place of its own"
                )
            taken.add(node)
        pairs.append((pickup, delivery))
    return pairs


def add_ranks(circuit: Circuit) -> list[Expr]:
    """For each customer, how many come before it on its route."""
    count = len(circuit.nodes.customers)
    return circuit.add_up("stops", [circuit.if_visited(n, 1) for n in range(count)], count)[0]


def post_pairs(circuit: Circuit, pairs: Pairs, ranks: list[Expr]) -> None:
    rules = {}
    for pickup, delivery in pairs:
        # As two inequalities, since presolve would merge the variables of an equation.
        shared = [labels for labels in (circuit.vehicle, circuit.trips) if labels]
        rule = ~circuit.visits[pickup] | (ranks[pickup] < ranks[delivery])
        for labels in shared:
            rule &= (labels[pickup] <= labels[delivery]) & (labels[pickup] >= labels[delivery])
        rules[pickup] = rule
    circuit.post_by_customer("pair", rules)


def post_allowed(circuit: Circuit, given: Any) -> list[tuple[int, list[int]]]:
    """Returns each place with its vehicles, as positions."""
    if not is_data(given) or is_pandas(given, "DataFrame"):
        raise ModelError("`allow` takes a dict or a Series from places to vehicles or types")
    vehicles, read = circuit.vehicles, []
    for label, names in as_dict(given).items():
        node = circuit.customer(label)
        is_one = not is_many(names) or (isinstance(names, tuple) and names in vehicles.labels)
        allowed = {at for name in ([names] if is_one else names) for at in vehicles.positions(name)}
        if not allowed:
            circuit.rule_out({node: "no vehicle is allowed"})
        for other in sorted(set(range(len(vehicles))) - allowed) if allowed else ():
            circuit.post_by_customer("allowed vehicles", {node: circuit.vehicle[node] != other})
        read.append((circuit.nodes.customers[node], sorted(allowed)))
    return read


def decisions(
    circuit: Circuit, routes: list[list[int]], are_whole: bool
) -> Iterator[tuple[Expr, int]]:
    """The values of the successors and reloads along lists of stops.

    A list that is not whole ends its route only if its last place is the vehicle's end.
    """
    nodes, places = circuit.nodes, circuit.places
    seen: set[int] = set()
    for vehicle, stops in enumerate(routes):
        home, walk = nodes.homes[vehicle], [nodes.starts[vehicle]]
        stops = stops[1:] if stops[:1] == [home] else stops
        is_ended = nodes.destinations is not None and stops[-1:] == [nodes.destinations[vehicle]]
        stops = stops[:-1] if is_ended else stops
        reloading = set()
        for at, place in enumerate(stops):
            is_between = len(walk) > 1 and at + 1 < len(stops) and walk[-1] not in reloading
            if place == home and circuit.reloads and is_between:
                reloading.add(walk[-1])
                continue
            walk.append(circuit.customer(places.labels[place]))
            if walk[-1] in seen:
                raise ModelError(f"the routes have {places.labels[place]!r} twice")
            seen.add(walk[-1])
        walk += [nodes.ends[vehicle]] * (is_ended or are_whole)
        for tail, head in pairwise(walk):
            yield circuit.next[tail], head
            if tail < len(circuit.reloads):
                yield circuit.reloads[tail], int(tail in reloading)
    for node, is_optional in enumerate(nodes.is_optional):
        if are_whole and is_optional and node not in seen:
            yield circuit.next[node], node


def read_routes(circuit: Circuit, routes: Any) -> list[list[int]]:
    """For each vehicle, the positions of its places."""
    vehicles = circuit.vehicles
    if not (is_data(routes) or is_many(routes)):
        raise ModelError(f"routes are lists of stops, by vehicle, not {routes!r:.80}")
    given = vehicles.each(routes, "the list of routes", dict.fromkeys(range(len(vehicles)), ()))
    for vehicle, stops in enumerate(given):
        if not is_many(stops):
            raise ModelError(
                f"the route of {vehicles.labels[vehicle]!r} must be a list of stops, not "
                f"{stops!r:.80}"
            )
    return [list(map(circuit.places.position, labels_in(stops))) for stops in given]
