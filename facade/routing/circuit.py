"""The variables and constraints that make a fleet's routes, and the pieces that others build on."""

from __future__ import annotations

import sys
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import zip_longest
from typing import Any

import numpy as np

from unanim.catalogue import logic
from unanim.catalogue.element import element
from unanim.catalogue.elements import elements, lookups
from unanim.catalogue.graphs import circuit, subcircuit
from unanim.errors import ModelError
from unanim.expressions.arguments import is_many
from unanim.expressions.arrays import Array, array
from unanim.expressions.arrays.axes import Axis, Integers, Place
from unanim.expressions.arrays.frames import is_data
from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.nodes import as_boolean
from unanim.model import Model
from unanim.modelling.problem import Constraint
from unanim.routing.nodes import Nodes
from unanim.routing.tables import Labels
from unanim.routing.units import Reader

NO_VEHICLE = -1
# Up to these sizes, native's bounds and tree searches gain from a constraint for each node.
MAX_TOUR_NODES = 3_000
MAX_BOUND_NODES = 500
MAX_SEARCHED_CUSTOMERS = 40


class Circuit:
    def __init__(
        self, model: Model, places: Labels, vehicles: Labels, nodes: Nodes, name: str
    ) -> None:
        self.model, self.places, self.vehicles, self.nodes = model, places, vehicles, nodes
        self.prefix = f"{name} " if name else ""
        self._stops = _node_labels(places, vehicles, nodes)
        shape = {"from": self._stops}
        self.successors = model.int_vars(
            0, nodes.count - 1, shape, f"{self.prefix}successor"
        ).unlabelled()
        self.next: list[Expr] = self.successors.flat
        self.tails = self.next[: nodes.starts[-1] + 1]
        """The successors of the customers and of the vehicles."""
        self.own_rules: list[tuple[int, int]] = []
        """The ranges of the model's constraints that were posted here."""
        self.is_plain = True
        self.is_compact = nodes.count > (MAX_TOUR_NODES if len(vehicles) == 1 else MAX_BOUND_NODES)
        """Whether to write one constraint for all nodes, in place of a list of nodes for each."""
        self.vehicle: list[Any] = []
        self.reloads: list[Any] = []
        """For each customer, whether a reload follows it; empty if none ever does."""
        self.trips: list[Expr] = []
        """For each customer, the reloads before it."""
        self.visits = [
            self.next[node] != node if is_optional else as_boolean(True)
            for node, is_optional in enumerate(nodes.is_optional)
        ]
        ways = zip(nodes.starts, nodes.ends, strict=True)
        self.used = [self.next[start] != end for start, end in ways]
        rules = [self.next[-1] == nodes.starts[0]] if nodes.has_spare else []
        if any(nodes.is_optional):
            required = [node for node, flag in enumerate(nodes.is_optional) if not flag]
            required += range(len(nodes.customers), nodes.count)
            rules += [*(self.next[node] != node for node in required), subcircuit(self.next)]
        else:
            rules.append(circuit(self.next))
        self.post("routes", rules)

    def assign_vehicles(self) -> None:
        """It also makes each route end where its vehicle should."""
        count = len(self.vehicles)
        if count == 1:
            self.vehicle = [self.if_visited(node, 1) - 1 for node in range(len(self.visits))]
            return
        lowest = NO_VEHICLE if any(self.nodes.is_optional) else 0
        labels = self.customer_variables(lowest, count - 1, "vehicle")
        pairs = zip(self.arrivals(labels, range(count)), [*labels, *range(count)], strict=True)
        self.post_by_node("routes", [new == old for new, old in pairs])
        self.post("routes", self.when_skipped(labels, NO_VEHICLE))
        self.vehicle = [*labels]

    def allow_reloads(self, limits: list[int]) -> None:
        """A vehicle may call at its depot between two customers, so many times."""
        self.note_feature()
        count = len(self.nodes.customers)
        self.reloads = self.customer_flags("reload")
        rules = zip(self.reloads, self.visits, self.next, strict=False)
        self.post("routes", [~reload | (visit & (head < count)) for reload, visit, head in rules])
        self.trips, totals = self.add_up("reloads", self.reloads, count)
        self.post_by_vehicle("reloads", [a <= b for a, b in zip(totals.flat, limits, strict=True)])

    def note_feature(self) -> None:
        """For a rule that the bounds for routes do not know, which then gain nothing from size."""
        self.is_plain = False
        self.is_compact |= len(self.nodes.customers) > MAX_SEARCHED_CUSTOMERS

    def bar(self, is_barred: np.ndarray[Any, Any]) -> None:
        """Forbid going from the row's place to the column's."""
        if is_barred.any() and self.reloads:
            self.post_by_node("roads", [leg == 0 for leg in self.journeys(is_barred * 1)])
        elif is_barred.any():
            arcs = np.argwhere(self.nodes.arcs(is_barred * 1).by_node()).tolist()
            axes = (Axis("from", tuple(self._stops)), Axis("to", tuple(self._heads())))
            cells = [Place(axes, tail * self.nodes.count + head) for tail, head in arcs]
            self.post("roads", [self.next[tail] != head for tail, head in arcs], cells)

    def _heads(self) -> list[Hashable]:
        """What each node stands for as the end of a leg."""
        heads = self._stops[:]
        for node, label in zip(self.nodes.ends, self.vehicles.labels, strict=True):
            heads[node] = _unused(f"end of {label}", self.places)
        return heads

    def customer_variables(self, lower: int, upper: int, name: str) -> list[Expr]:
        return self.model.int_vars(lower, upper, self._customer_shape(), self.prefix + name).flat

    def customer_flags(self, name: str) -> list[Any]:
        return self.model.bool_vars(self._customer_shape(), self.prefix + name).flat

    def _customer_shape(self) -> dict[str, list[Hashable]]:
        return {"place": self._stops[: len(self.nodes.customers)]}

    def vehicle_variables(self, lower: int, upper: int, name: str) -> Array:
        return self.model.int_vars(lower, upper, self.vehicles.shape, self.prefix + name)

    def leg_variables(self, lower: Any, upper: Any, name: str | None = None) -> list[Expr]:
        """One for each customer and then each vehicle."""
        return self.model.int_vars(lower, upper, len(self.tails), name and self.prefix + name).flat

    def arrivals(self, at_customers: Sequence[object], at_ends: Sequence[object]) -> list[Expr]:
        """For each customer and then each vehicle, the value at its successor."""
        values = array(self.nodes.entered(at_customers, at_ends))
        if not self.is_compact:
            return [element(values, head) for head in self.tails]
        items = values.flat
        lower, upper = min(each.lower for each in items), max(each.upper for each in items)
        results = self.leg_variables(lower, upper)
        self.post("routes", [elements(items, self.tails, results)])
        return results

    def legs(self, matrix: Integers, leaving: Sequence[int] | int = 0) -> list[Expr]:
        """For each customer and then each vehicle, the cost of the arc to its successor."""
        arcs = self.nodes.arcs(matrix, leaving)
        if not self.is_compact:
            return [element(*each) for each in zip(arcs.by_node(), self.tails, strict=True)]
        table, rows, columns = arcs
        most = table.max(axis=1)
        # A required customer is never its own successor, so its row's 0 is no bound.
        required = np.flatnonzero(np.logical_not(self.nodes.is_optional))
        table[required, required] = most[required]
        results = self.leg_variables(table.min(axis=1)[rows], most[rows])
        self.post("routes", [lookups(table, rows, columns, self.tails, results)])
        return results

    def journeys(self, matrix: Integers) -> list[Expr]:
        """As `legs`, but by way of the depot where the vehicle reloads."""
        legs = self.legs(matrix)
        if self.reloads:
            ways = zip(self.reloads, legs, *self.depot_legs([matrix] * len(self.vehicles)))  # noqa: B905
            legs[: len(self.reloads)] = [
                logic.if_then_else(reload, there + back, leg) for reload, leg, there, back in ways
            ]
        return legs

    def depot_legs(self, matrices: Sequence[Integers]) -> tuple[list[Any], list[Expr]]:
        """For each customer, the way to its vehicle's depot, and from there to its successor.

        Each vehicle has a matrix.
        """
        places = self.nodes.customers
        pairs = list(zip(matrices, self.nodes.homes, strict=True))
        if len({(id(matrix), home) for matrix, home in pairs}) == 1:
            pairs = pairs[:1]
        there = np.array([matrix[places, home] for matrix, home in pairs]).T.tolist()
        back = np.array([matrix[home, places] for matrix, home in pairs]).T.tolist()
        inbound = list(map(self.of_vehicle, range(len(places)), back))
        outbound = list(map(self.of_vehicle, range(len(places)), there))
        return outbound, self.arrivals(inbound, [0] * len(matrices))

    def of_vehicle(self, node: int, values: list[int]) -> Any:
        """The value of a customer's vehicle; for a skipped one, that of the first."""
        if min(values) == max(values):
            return values[0]
        # Checking and copying the list for each customer would take seconds in a large fleet.
        if any(self.nodes.is_optional):
            return element.node((values[0], *values), self.vehicle[node] + 1)
        return element.node(tuple(values), self.vehicle[node])

    def add_up(
        self, name: str, gains: Sequence[Any], upper: int, lower: int = 0
    ) -> tuple[list[Expr], Array]:
        """The sum of the gains before each customer of a route, and each vehicle's total.

        There is a gain for each customer, and then perhaps one for each vehicle's first leg.
        """
        before = self.customer_variables(lower, upper, f"{name} before")
        total = self.vehicle_variables(lower, upper, f"total {name}")
        handed_on = [a + b for a, b in zip_longest(before, gains, fillvalue=0)]
        steps = zip_longest(self.arrivals(before, total.flat), handed_on, fillvalue=0)
        self.post_by_node(name, [new == old for new, old in steps])
        self.post(name, self.when_skipped(before, 0))
        return before, total

    def customer(self, label: object) -> int:
        """Its node."""
        node = self.nodes.of_place.get(self.places.position(label))
        if node is None:
            raise ModelError(f"{label!r} is a depot, where a customer is needed")
        return node

    def of_customers(self, data: Any, what: str, read: Reader, signed: bool = False) -> list[int]:
        """A number for each place. Depots have 0, unless the data names them."""
        at_depots = dict.fromkeys(self.nodes.depots(), 0)
        numbers = self.places.numbers(data, what, at_depots, read, signed)
        if is_data(data) or is_many(data):
            return numbers
        return [at_depots.get(place, number) for place, number in enumerate(numbers)]

    def rule_out(self, causes: dict[int, str]) -> None:
        """Forbid visits that other rules make impossible, so that an explanation has the cause."""
        for node, cause in causes.items():
            self.post_by_customer(cause, {node: ~self.visits[node]})

    def if_visited(self, node: int, amount: int) -> Expr | int:
        return amount * self.visits[node] if self.nodes.is_optional[node] else amount

    def when_skipped(self, variables: list[Expr], value: int) -> list[BoolExpr]:
        customers = zip(variables, self.visits, self.nodes.is_optional, strict=True)
        return [visit | (variable == value) for variable, visit, flag in customers if flag]

    def by_place(self, at_customers: Sequence[object], otherwise: Any) -> Array:
        cells = list(otherwise) if isinstance(otherwise, list) else [otherwise] * len(self.places)
        for place, cell in zip(self.nodes.customers, at_customers, strict=True):
            cells[place] = cell
        return self.places.array(cells)

    def post_by_node(self, name: str, rules: list[Any]) -> None:
        """One rule for the leg from each customer, and then from each vehicle's start."""
        axes = (Axis("from", tuple(self._stops)),)
        self.post(name, rules, [Place(axes, node) for node in range(len(rules))])

    def post_by_customer(self, name: str, rules: Mapping[int, Any]) -> None:
        axes = (Axis("place", tuple(self._stops[: len(self.nodes.customers)])),)
        self.post(name, rules.values(), [Place(axes, node) for node in rules])

    def post_by_vehicle(self, name: str, rules: Sequence[Any]) -> None:
        """One rule, or None, for each vehicle."""
        axes = (Axis("vehicle", tuple(self.vehicles.labels)),)
        kept = [at for at, rule in enumerate(rules) if rule is not None]
        self.post(name, [rules[at] for at in kept], [Place(axes, at) for at in kept])

    def post(self, name: str, rules: Iterable[BoolExpr], cells: Iterable[Place] = ()) -> None:
        """The rules point at the line that called the fleet."""
        caller = sys._getframe(1)
        while caller.f_globals.get("__package__") == __package__ and caller.f_back:
            caller = caller.f_back
        origin = (self.prefix + name, caller.f_code.co_filename, caller.f_lineno)
        placed = zip_longest(rules, cells)
        first = len(self.model._draft.constraints)
        self.model.adopt(Constraint(as_boolean(rule), *origin, cell) for rule, cell in placed)
        self.own_rules.append((first, len(self.model._draft.constraints)))


def _node_labels(places: Labels, vehicles: Labels, nodes: Nodes) -> list[Hashable]:
    """In the user's terms, for explanations."""
    others = [f"start of {label}" for label in vehicles.labels] + ["end"] * nodes.has_spare
    customers = [places.labels[place] for place in nodes.customers]
    return [*customers, *(_unused(label, places) for label in others)]


def _unused(label: str, places: Labels) -> str:
    while label in places.labels:
        label += "'"
    return label
