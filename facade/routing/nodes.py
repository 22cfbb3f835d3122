"""The circuit that holds all routes of a fleet."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from unanim.expressions.arrays.axes import Integers


class Arcs(NamedTuple):
    """The arc from a tail to a head has `table[rows[tail], columns[head]]`, so that the vehicles of
    one depot share a row and a column.
    """

    table: Integers
    rows: list[int]
    columns: list[int]

    def by_node(self) -> Integers:
        return self.table[np.ix_(self.rows, self.columns)]


class Nodes:
    """The customers come first, and then a node for each vehicle. That node starts the vehicle's
    route and ends the one before, so the routes together are one circuit.

    A lone vehicle that may stay at home has a second node to end at, since a node that is its own
    successor would count as skipped.
    """

    def __init__(
        self,
        customers: list[int],
        is_optional: list[bool],
        homes: list[int],
        destinations: list[int] | None,
    ) -> None:
        self.customers = customers
        """The place of each customer's node."""
        self.of_place = {place: node for node, place in enumerate(customers)}
        self.is_optional = is_optional
        self.homes = homes
        self.destinations = destinations
        """The place where each vehicle ends; None if it stops at its last customer."""
        self.starts = list(range(len(customers), len(customers) + len(homes)))
        self.has_spare = len(homes) == 1 and all(is_optional)
        self.ends = [self.starts[0] + 1] if self.has_spare else self.starts[1:] + self.starts[:1]
        self.count = len(customers) + len(homes) + self.has_spare

    def depots(self) -> list[int]:
        return list(dict.fromkeys(self.homes + (self.destinations or [])))

    def arcs(self, matrix: Integers, leaving: Sequence[int] | int = 0) -> Arcs:
        """From each node that is left to each node: a matrix of places, plus a cost of leaving.

        Nothing is due for a skipped customer, or for a vehicle that stays at home.
        """
        count = len(self.customers)
        homes = list(dict.fromkeys(self.homes))
        ends = list(dict.fromkeys(self.destinations or homes[:1]))
        tails = self.customers + homes
        table = matrix[np.ix_(tails, self.customers + ends)]
        if self.destinations is None:
            table[:, count:] = 0
        table += np.broadcast_to(leaving, len(matrix))[tails, None]
        table[count:, count:] = 0
        np.fill_diagonal(table, 0)
        rows = [*range(count), *(count + homes.index(home) for home in self.homes)]
        columns = [*range(count), *[count] * (self.count - count)]
        for node, place in zip(self.ends, self.destinations or [], strict=False):
            columns[node] = count + ends.index(place)
        return Arcs(table, rows, columns)

    def entered(self, customers: Sequence[object], ends: Sequence[object]) -> list[object]:
        """For each node, the value of its customer, or that of the vehicle whose route it ends."""
        values = [*customers, *[0] * (self.count - len(customers))]
        for node, value in zip(self.ends, ends, strict=True):
            values[node] = value
        return values

    def routes(self, successors: Sequence[int], reloads: Sequence[int] = ()) -> list[list[int]]:
        """The places of each vehicle, with its depots; none for one that stays at home."""
        routes = []
        for vehicle, node in enumerate(self.starts):
            stops = []
            while (node := successors[node]) < len(self.customers):
                stops.append(self.customers[node])
                if reloads and reloads[node]:
                    stops.append(self.homes[vehicle])
            last = self.destinations[vehicle : vehicle + 1] if self.destinations else []
            routes.append([self.homes[vehicle], *stops, *last] if stops else [])
        return routes
