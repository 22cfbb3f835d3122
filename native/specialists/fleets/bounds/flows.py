"""The relaxation's solution, by places."""

from typing import final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.lp.solver import WHOLE
from unanim.native.specialists.fleets.bounds.graph import RouteGraph
from unanim.native.specialists.tours.bounds.relaxation import Relaxation
from unanim.native.support.buffers import filled, floats, padded_lists


@final
class Flows:
    """The edges between customers that are used, in part or in full."""

    def __init__(self, graph: RouteGraph, relaxation: Relaxation) -> None:
        customers = graph.depot
        self.tails = vec[i64]()
        self.heads = vec[i64]()
        self.values = vec[float]()
        self.at = padded_lists(vec[vec[i64]](), customers)
        self.to_depot = floats(customers, 0.0)
        self.skipped = floats(customers, 0.0)
        self.skip_columns = filled(customers, NONE)
        self.is_whole = True
        for place in range(relaxation.core.size):
            edge = relaxation.core.items[place]
            tail = graph.place_of(relaxation.tails[edge])
            head = graph.place_of(relaxation.heads[edge])
            value = relaxation.value(edge)
            if tail == head and tail < customers:
                self.skipped[tail] = value
                self.skip_columns[tail] = relaxation.columns[edge]
            if value <= WHOLE or tail == head:
                continue
            self.is_whole = self.is_whole and value > 0.999
            if max(tail, head) == customers:
                self.to_depot[min(tail, head)] += value
            else:
                self._add(tail, head, value)
        relaxation.work += 3 * relaxation.core.size + 40 * customers

    def _add(self, tail: i64, head: i64, value: float) -> None:
        self.at[tail] = append(self.at[tail], len(self.tails))
        self.at[head] = append(self.at[head], len(self.tails))
        self.tails = append(self.tails, tail)
        self.heads = append(self.heads, head)
        self.values = append(self.values, value)
