"""The arc costs that local search works with."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.specialists.fleets.reading.fleet import Fleet
from unanim.native.specialists.tours.costs import FORBIDDEN
from unanim.native.specialists.tours.graph import Shortlists
from unanim.native.support.buffers import filled

GUIDE_STEPS: Final = 1000
NEIGHBOURS: Final = 64


@final
class Prices:
    """The costs of the arcs, where a forbidden one is merely dear.

    If the objective does not care how far customers are apart, as when it counts prizes or
    vehicles, a budget or a clock breaks the ties, since short routes leave room.
    """

    def __init__(self, fleet: Fleet) -> None:
        size = fleet.size
        self.size = size
        self.matrix = fleet.arcs.matrix[:]
        self.worth: i64 = 1
        """The price of one unit of length."""
        guides = [budget.weights for budget in fleet.budgets]
        guides += [clock.weights for clock in fleet.clocks]
        if self._is_flat(self.matrix, fleet):
            for guide in guides:
                if self.worth == 1 and not self._is_flat(guide, fleet):
                    self._blend(guide)
        self.dear: i64 = 1
        self._price_forbidden_arcs()
        self.transposed = filled(size * size, 0)
        self.neighbours = Shortlists(size, min(NEIGHBOURS, len(fleet.vehicles.customers)))
        """For each customer, itself and then the nearest ones."""
        for node in range(size):
            for other in range(size):
                self.transposed[node * size + other] = self.matrix[other * size + node]
        for node in fleet.vehicles.customers:
            for other in fleet.vehicles.customers:
                apart = min(self.matrix[node * size + other], self.transposed[node * size + other])
                self.neighbours.offer(node, other, i64(-1) if node == other else apart)

    def of(self, tail: i64, head: i64) -> i64:
        return self.matrix[tail * self.size + head]

    def _is_flat(self, weights: vec[i64], fleet: Fleet) -> bool:
        """Whether it makes no difference which customer follows a customer."""
        for node in fleet.vehicles.customers:
            seen: i64 = NONE
            for other in fleet.vehicles.customers:
                arc = node * self.size + other
                if node != other and fleet.arcs.matrix[arc] != FORBIDDEN:
                    if seen != NONE and weights[seen] != weights[arc]:
                        return False
                    seen = arc
        return True

    def _blend(self, guide: vec[i64]) -> None:
        matrix = self.matrix
        largest: i64 = 1
        for arc in range(len(matrix)):
            if matrix[arc] != FORBIDDEN:
                largest = max(largest, guide[arc])
        step = largest // GUIDE_STEPS + 1
        self.worth = (largest // step + 1) * self.size
        for arc in range(len(matrix)):
            if matrix[arc] == FORBIDDEN:
                matrix[arc] = NONE
            else:
                matrix[arc] = matrix[arc] * self.worth + max(guide[arc], 0) // step

    def _price_forbidden_arcs(self) -> None:
        matrix = self.matrix
        mark: i64 = FORBIDDEN if self.worth == 1 else NONE
        for price in matrix:
            if price != mark:
                self.dear = max(self.dear, 3 * price + 1)
        for arc in range(len(matrix)):
            if matrix[arc] == mark:
                matrix[arc] = self.dear
