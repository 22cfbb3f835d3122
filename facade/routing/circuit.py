"""The variables and constraints that make a fleet's routes, and the pieces that others build on."""

from __future__ import annotations

import sys
from collections.abc import Hashable, Iterable, Sequence
from itertools import zip_longest
from typing import Any

import numpy as np

from unanim.catalogue.element import element
from unanim.catalogue.graphs import circuit, subcircuit
from unanim.expressions.arrays import Array, array
from unanim.expressions.arrays.axes import Axis, Integers, Place
from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.nodes import as_boolean
from unanim.model import Model
from unanim.modelling.problem import Constraint
from unanim.routing.nodes import Nodes
from unanim.routing.tables import Labels

NO_VEHICLE = -1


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
        self.visits = [
            self.next[node] != node if is_optional else as_boolean(True)
            for node, is_optional in enumerate(nodes.is_optional)
        ]
        rules = [self.next[-1] == nodes.starts[0]] if nodes.has_spare else []
        if any(nodes.is_optional):
            required = [node for node, flag in enumerate(nodes.is_optional) if not flag]
            required += range(len(nodes.customers), nodes.count)
            rules += [*(self.next[node] != node for node in required), subcircuit(self.next)]
        else:
            rules.append(circuit(self.next))
        self.post("routes", rules)

    def assign_vehicles(self) -> Sequence[object]:
        """The vehicle of each customer. It also makes each route end where its vehicle should."""
        count = len(self.vehicles)
        if count == 1:
            return [self.if_visited(node, 1) - 1 for node in range(len(self.visits))]
        lowest = NO_VEHICLE if any(self.nodes.is_optional) else 0
        labels = self.customer_variables(lowest, count - 1, "vehicle")
        pairs = zip(self.arrivals(labels, range(count)), [*labels, *range(count)], strict=True)
        self.post_by_node("routes", [new == old for new, old in pairs])
        self.post("routes", self.when_skipped(labels, NO_VEHICLE))
        return labels

    def bar(self, is_barred: np.ndarray[Any, Any]) -> None:
        """Forbid going from the row's place to the column's."""
        if is_barred.any():
            arcs = np.argwhere(self.nodes.arcs(is_barred.astype(np.int64))).tolist()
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
        labels = [self.places.labels[place] for place in self.nodes.customers]
        return self.model.int_vars(lower, upper, {"place": labels}, self.prefix + name).flat

    def vehicle_variables(self, lower: int, upper: int, name: str) -> Array:
        return self.model.int_vars(lower, upper, self.vehicles.shape, self.prefix + name)

    def arrivals(self, at_customers: Sequence[object], at_ends: Sequence[object]) -> list[Expr]:
        """For each customer and then each vehicle, the value at its successor."""
        values = array(self.nodes.entered(at_customers, at_ends))
        return [element(values, head) for head in self.next[: self.nodes.starts[-1] + 1]]

    def legs(self, matrix: Integers, leaving: Sequence[int] | int = 0) -> list[Expr]:
        """For each customer and then each vehicle, the cost of the way to its successor."""
        rows = self.nodes.arcs(matrix, leaving)
        return [element(row, head) for row, head in zip(rows, self.next, strict=False)]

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

    def post_by_node(self, name: str, rules: list[BoolExpr]) -> None:
        """One rule for the leg from each customer, and then from each vehicle's start."""
        axes = (Axis("from", tuple(self._stops)),)
        self.post(name, rules, [Place(axes, node) for node in range(len(rules))])

    def post(self, name: str, rules: Iterable[BoolExpr], cells: Iterable[Place] = ()) -> None:
        """The rules point at the line that called the fleet."""
        caller = sys._getframe(1)
        while caller.f_globals.get("__package__") == __package__ and caller.f_back:
            caller = caller.f_back
        origin = (self.prefix + name, caller.f_code.co_filename, caller.f_lineno)
        placed = zip_longest(rules, cells)
        self.model.adopt(Constraint(as_boolean(rule), *origin, cell) for rule, cell in placed)


def _node_labels(places: Labels, vehicles: Labels, nodes: Nodes) -> list[Hashable]:
    """In the user's terms, for explanations."""
    others = [f"start of {label}" for label in vehicles.labels] + ["end"] * nodes.has_spare
    customers = [places.labels[place] for place in nodes.customers]
    return [*customers, *(_unused(label, places) for label in others)]


def _unused(label: str, places: Labels) -> str:
    while label in places.labels:
        label += "'"
    return label
