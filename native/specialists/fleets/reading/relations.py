"""Side constraints between two customers that local search can keep as it inserts them."""

from typing import final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.problem import AT_MOST, EQUAL, NOT_EQUAL, Linear, Problem
from unanim.native.specialists.fleets.reading.dimensions import Dimension
from unanim.native.specialists.fleets.reading.vehicles import Vehicles
from unanim.native.support.buffers import padded_lists


@final
class Relations:
    """For each customer, the others that it is tied to, as a pick-up is to its delivery."""

    def __init__(self, problem: Problem, dimensions: list[Dimension], vehicles: Vehicles) -> None:
        size = len(vehicles.is_depot)
        self.mates = padded_lists(vec[vec[i64]](), size)
        """On the same vehicle."""
        self.rivals = padded_lists(vec[vec[i64]](), size)
        self.earlier = padded_lists(vec[vec[i64]](), size)
        """Before it, if they are on the same vehicle."""
        self.later = padded_lists(vec[vec[i64]](), size)
        for dimension in dimensions:
            nodes: dict[int, list[int]] = {}
            for node in vehicles.customers:
                nodes.setdefault(dimension.variables[node], []).append(node)
            is_label = dimension in vehicles.labels
            for group in nodes.values() if is_label else []:
                self._tie(self.mates, group, group)
            for relation in (EQUAL, NOT_EQUAL) if is_label else (AT_MOST,):
                for row in problem.index.differences(relation):
                    self._read(row, nodes)

    def concern(self, node: i64) -> bool:
        tied = len(self.mates[node]) + len(self.rivals[node])
        return tied + len(self.earlier[node]) + len(self.later[node]) > 0

    def _read(self, row: Linear, nodes: dict[int, list[int]]) -> None:
        firsts = nodes.get(row.variable_with(1), [])
        seconds = nodes.get(row.variable_with(-1), [])
        if row.relation != AT_MOST and row.bound == 0:
            lists = self.mates if row.relation == EQUAL else self.rivals
            self._tie(lists, firsts, seconds)
            self._tie(lists, seconds, firsts)
        elif row.relation == AT_MOST and row.bound <= 0:
            self._tie(self.later, firsts, seconds)
            self._tie(self.earlier, seconds, firsts)

    def _tie(self, lists: vec[vec[i64]], nodes: list[int], others: list[int]) -> None:
        for node in nodes:
            for other in others:
                if other != node:
                    lists[node] = append(lists[node], other)
