"""The undirected graph on which tours are bounded and improved."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.specialists.tours.costs import EVERY_CITY, FORBIDDEN, ArcCosts
from unanim.native.support.buffers import filled
from unanim.native.support.sorting import indices

TIED: Final = -(1 << 50)
"""The cost that keeps the two halves of a city together."""


@final
class TourGraph:
    """A city at which direction matters is split into a node to leave it by and a node to enter it
    by, tied together (Jonker and Volgenant 1983). Either none, one or all of the cities are split.
    """

    def __init__(self, arcs: ArcCosts, split: i64) -> None:
        cities = arcs.size
        self.cities = cities
        self.leaves = indices(cities)
        """For each node, the city that an arc may leave by it, or `NONE`."""
        self.enters = indices(cities)
        self.mates = filled(cities, NONE)
        for city in range(cities):
            if split == city or split == EVERY_CITY:
                self.enters[city] = NONE
                self.mates[city] = len(self.mates)
                self.leaves = append(self.leaves, NONE)
                self.enters = append(self.enters, city)
                self.mates = append(self.mates, city)
        size = len(self.mates)
        self.size: i64 = size
        costs = filled(size * size, FORBIDDEN)
        for node in range(cities):
            for other in range(size):
                head = self.enters[other]
                if head != NONE:
                    cost = min(arcs.matrix[node * cities + head], costs[node * size + other])
                    if self.mates[node] == other:
                        cost = TIED
                    costs[node * size + other] = costs[other * size + node] = cost
        self.costs = costs

    def cost(self, node: i64, other: i64) -> i64:
        return self.costs[node * self.size + other]

    def length(self, order: vec[i64]) -> i64:
        total: i64 = 0
        for place in range(self.size):
            total += max(self.cost(order[place - 1], order[place]), 0)
        return total

    def successors(self, order: vec[i64], backward: bool) -> vec[i64]:
        """The tour of the cities, in one direction; empty if it runs against a split city."""
        successors = filled(self.cities, NONE)
        for place in range(self.size):
            node = order[place if backward else place - 1]
            following = order[place - 1 if backward else place]
            if self.mates[node] != following:
                if self.leaves[node] == NONE or self.enters[following] == NONE:
                    return vec[i64]()
                successors[self.leaves[node]] = self.enters[following]
        return successors

    def order(self, successors: vec[i64]) -> vec[i64]:
        order = vec[i64](capacity=self.size)
        city: i64 = 0
        for _step in range(self.cities):
            if self.mates[city] != NONE:
                order = append(order, self.mates[city])
            order = append(order, city)
            city = successors[city]
        return order

    def nearest(self, width: i64) -> "Shortlists":
        shortlists = Shortlists(self.size, width)
        for node in range(self.size):
            for other in range(self.size):
                cost = self.cost(node, other)
                if 0 <= cost < FORBIDDEN:
                    shortlists.offer(node, other, cost)
        return shortlists


@final
class Shortlists:
    """For each node, the `width` items with the least keys, in order and padded with `NONE`."""

    def __init__(self, size: i64, width: i64) -> None:
        self.width = width
        self.items = filled(size * width, NONE)
        self.keys = filled(size * width, (1 << 63) - 1)

    def has(self, node: i64, item: i64) -> bool:
        for place in range(node * self.width, (node + 1) * self.width):
            if self.items[place] == item:
                return True
        return False

    def offer(self, node: i64, item: i64, key: i64) -> None:
        if key < self.keys[(node + 1) * self.width - 1]:
            self._insert(node * self.width, item, key)

    def _insert(self, first: i64, item: i64, key: i64) -> None:
        place = first + self.width - 1
        while place > first and self.keys[place - 1] > key:
            self.keys[place] = self.keys[place - 1]
            self.items[place] = self.items[place - 1]
            place -= 1
        self.keys[place] = key
        self.items[place] = item
