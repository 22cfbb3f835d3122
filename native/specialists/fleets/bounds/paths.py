"""Finds paths that the relaxation follows, but that cannot keep their windows."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.specialists.fleets.bounds.flows import Flows
from unanim.native.specialists.fleets.bounds.graph import RouteGraph
from unanim.native.specialists.fleets.bounds.windows import Windows
from unanim.native.specialists.tours.bounds.cuts import Cut
from unanim.native.specialists.tours.bounds.relaxation import Relaxation
from unanim.native.support.buffers import Stack, filled

MAX_SHORTFALL: Final = 0.95
MAX_LENGTH: Final = 60
STEPS_PER_START: Final = 200


@final
class PathCuts:
    """Tournament inequalities (Ascheuer, Fischetti and Grötschel 2000): of the arcs that go forward
    among the k customers of an impossible path, at most k - 2 are used. The graph is directed.
    """

    def __init__(self, graph: RouteGraph, windows: Windows) -> None:
        self.graph = graph
        self.windows = windows
        self.path = Stack()
        self.ranks = filled(graph.places, 0)
        """For each place on the path, its position from 1."""
        self.on_path = filled(graph.fleet.size, 0)
        self.steps_left: i64 = 0
        self.paths: dict[int, vec[i64]] = {}
        """For each place, the shortest impossible path that ends there."""
        self.work: i64 = 0

    def find(self, flows: Flows, relaxation: Relaxation) -> list[Cut]:
        self.paths = {}
        for place in range(self.graph.depot):
            node = self.graph.customers[place]
            self.steps_left = STEPS_PER_START
            self._visit(flows, place, 0.0, self.windows.opens[node], self.windows.closes[node], 0)
        return [self._cut(path, relaxation) for path in self.paths.values()]

    def _visit(
        self, flows: Flows, place: i64, shortfall: float, earliest: i64, latest: i64, lasts: i64
    ) -> None:
        """`earliest` is the time at `place`, `latest` that at the first, and `lasts` their gap."""
        windows = self.windows
        customers = self.graph.customers
        path = self.path
        node = customers[place]
        path.push(place)
        self.ranks[place] = path.size
        self.on_path[node] = 1
        self.steps_left -= 1
        self.work += 20 + 2 * len(windows.required)
        first = customers[path.items[0]]
        if path.size > 2 and (
            earliest > windows.closes[node]
            or windows.strands_a_customer(first, latest, node, earliest, self.on_path)
        ):
            if place not in self.paths or len(self.paths[place]) > path.size:
                self.paths[place] = path.items[: path.size]
        elif path.size < MAX_LENGTH:
            for edge in flows.at[place]:
                head = flows.heads[edge]
                if self.ranks[head] > 0 or self.steps_left <= 0:
                    continue
                missing = shortfall + 1.0 - self._inflow(flows, head)
                if missing < MAX_SHORTFALL:
                    following = customers[head]
                    weight = windows.weight(node, following)
                    arrival = max(earliest + weight, windows.opens[following])
                    deadline = min(latest, windows.closes[following] - lasts - weight)
                    self._visit(flows, head, missing, arrival, deadline, lasts + weight)
        path.pop()
        self.ranks[place] = 0
        self.on_path[node] = 0

    def _inflow(self, flows: Flows, place: i64) -> float:
        """What enters a place from the path."""
        total = 0.0
        for edge in flows.at[place]:
            if flows.heads[edge] == place and self.ranks[flows.tails[edge]] > 0:
                total += flows.values[edge]
        return total

    def _cut(self, path: vec[i64], relaxation: Relaxation) -> Cut:
        ranks = self.ranks
        for rank in range(len(path)):
            ranks[path[rank]] = rank + 1
        columns = vec[i64]()
        for place in path:
            for edge in relaxation.core_at[place]:
                if ranks[self.graph.place_of(relaxation.heads[edge])] > ranks[place]:
                    columns = append(columns, relaxation.columns[edge])
            self.work += 3 * len(relaxation.core_at[place])
        for place in path:
            ranks[place] = 0
        return Cut(vec[vec[i64]](), columns, len(path) - 2)
