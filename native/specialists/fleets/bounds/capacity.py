"""Finds sets of customers that too few routes enter."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.specialists.fleets.bounds.flows import Flows
from unanim.native.specialists.fleets.bounds.graph import RouteGraph
from unanim.native.specialists.tours.bounds.cuts import Cut
from unanim.native.support.buffers import Stack, filled, floats
from unanim.native.support.randomness import Random

MIN_VIOLATION: Final = 0.02
VISITED: Final = 0.05
"""A customer that is skipped less than this counts towards the load of a set."""
MAX_SEEDS: Final = 24
MIN_CUTS: Final = 8


@final
class CapacityCuts:
    """Rounded capacity inequalities (Laporte, Nobert and Desrochers 1985): a set's border is
    crossed twice for each vehicle that its load needs. Each skipped customer saves at most one.

    A set grows greedily from each customer, so an overloaded route or a subtour is always found.
    The complement of each set is tried too.
    """

    def __init__(self, graph: RouteGraph, sizes: vec[i64], capacity: i64, random: Random) -> None:
        count = graph.depot
        self.graph = graph
        self.count = count
        self.capacity = capacity
        self.sizes = vec[i64]([min(sizes[node], capacity) for node in graph.customers])
        self.random = random
        self.keys = vec[i64]([random.below(1 << 31) << 9 | random.below(512) for _ in range(count)])
        """A set is known by the sum of its members' keys."""
        self.members = Stack()
        self.frontier = Stack()
        self.is_member = filled(count, 0)
        self.attachment = floats(count, 0.0)
        self.seen: set[int] = set()
        self.found: list[tuple[float, int]] = []
        self.sets: list[vec[i64]] = []
        self.total_size: i64 = 0
        self.total_skipped = 0.0
        self.total_to_depot = 0.0
        self.work: i64 = 0

    def find(self, flows: Flows, tries: i64) -> list[Cut]:
        """The most violated of the cuts that it meets."""
        self.seen = set()
        self.found = []
        self.sets = []
        self.total_size = 0
        self.total_skipped = self.total_to_depot = 0.0
        for place in range(self.count):
            self.total_to_depot += flows.to_depot[place]
            if flows.skipped[place] < VISITED:
                self.total_size += self.sizes[place]
                self.total_skipped += flows.skipped[place]
        for attempt in range(tries):
            is_covered = filled(self.count, 0)
            for seed in range(self.count):
                is_drawn = not flows.is_whole and self.random.below(self.count) < MAX_SEEDS
                if (is_drawn or not is_covered[seed]) and flows.skipped[seed] < 1.0 - MIN_VIOLATION:
                    self._grow(flows, seed, attempt)
                    for number in range(self.members.size):
                        is_covered[self.members.items[number]] = 1
            if len(self.found) >= MIN_CUTS or flows.is_whole:
                break
        self.found.sort()
        chosen = self.found[: max(MIN_CUTS, self.count // 4)]
        return [self._cut(flows, self.sets[number]) for _violation, number in chosen]

    def _grow(self, flows: Flows, seed: i64, attempt: i64) -> None:
        members = self.members
        members.clear()
        greed = 0.0 if attempt == 0 else 1.0 if attempt == 1 else 2.0 * self.random.fraction()
        noise = 0.001 if attempt < 2 else 0.3
        border = to_depot = skipped = 0.0
        least_skipped = 1.0
        size: i64 = 0
        worst = MIN_VIOLATION
        worst_count: i64 = 0
        worst_outside = MIN_VIOLATION
        worst_outside_count: i64 = 0
        place = seed
        while place != NONE:
            border += 2.0 * (1.0 - flows.skipped[place] - self.attachment[place])
            to_depot += flows.to_depot[place]
            least_skipped = min(least_skipped, flows.skipped[place])
            if flows.skipped[place] < VISITED:
                size += self.sizes[place]
                skipped += flows.skipped[place]
            self._join(flows, place)
            violation = max(self._need(size, skipped), 2.0 - 2.0 * least_skipped) - border
            if violation > worst:
                worst = violation
                worst_count = members.size
            violation = self._need(self.total_size - size, self.total_skipped - skipped)
            violation -= border + self.total_to_depot - 2.0 * to_depot
            if violation > worst_outside:
                worst_outside = violation
                worst_outside_count = members.size
            place = self._take_closest(greed / float(self.capacity), noise)
        for number in range(members.size):
            self.is_member[members.items[number]] = 0
            self.attachment[members.items[number]] = 0.0
        if worst_count > 0:
            self._keep(members.items[:worst_count], worst)
        if worst_outside_count > 0:
            self._keep(self._all_but(members.items[:worst_outside_count]), worst_outside)

    def _need(self, size: i64, skipped: float) -> float:
        return 2.0 * (float(self._vehicles_for(size)) - skipped)

    def _vehicles_for(self, size: i64) -> i64:
        return (size + self.capacity - 1) // self.capacity

    def _join(self, flows: Flows, place: i64) -> None:
        self.members.push(place)
        self.is_member[place] = 1
        for edge in flows.at[place]:
            other = flows.tails[edge] + flows.heads[edge] - place
            if not self.is_member[other]:
                if self.attachment[other] == 0.0:
                    self.frontier.push(other)
                self.attachment[other] += flows.values[edge]
        self.work += 25

    def _take_closest(self, greed: float, noise: float) -> i64:
        frontier = self.frontier
        if frontier.size == 0:
            return NONE
        best: i64 = 0
        most = -1.0
        for number in range(frontier.size):
            place = frontier.items[number]
            pull = self.attachment[place] + greed * float(self.sizes[place])
            pull += noise * self.random.fraction()
            if pull > most:
                best = number
                most = pull
        self.work += 4 * frontier.size
        place = frontier.items[best]
        frontier.items[best] = frontier.items[frontier.size - 1]
        frontier.pop()
        return place

    def _all_but(self, places: vec[i64]) -> vec[i64]:
        is_left_out = filled(self.count, 0)
        for place in places:
            is_left_out[place] = 1
        rest = vec[i64](capacity=self.count)
        for place in range(self.count):
            if not is_left_out[place]:
                rest = append(rest, place)
        return rest

    def _keep(self, places: vec[i64], violation: float) -> None:
        key: i64 = 0
        for place in places:
            key += self.keys[place]
        self.work += 30 + 2 * self.count
        if key not in self.seen:
            self.seen.add(key)
            self.found.append((-violation, len(self.sets)))
            self.sets.append(places)

    def _cut(self, flows: Flows, places: vec[i64]) -> Cut:
        graph = self.graph
        nodes = places[:]
        counted = vec[i64]()
        surest = places[0]
        size: i64 = 0
        for place in places:
            if graph.is_directed:
                nodes = append(nodes, place + graph.places)
            if flows.skipped[place] < VISITED:
                counted = append(counted, place)
                size += self.sizes[place]
            is_surer = flows.skipped[place] < flows.skipped[surest]
            if is_surer or flows.skip_columns[place] == NONE:
                surest = place
        vehicles = self._vehicles_for(size)
        columns = vec[i64]()
        for place in counted if vehicles > 1 else vec[i64]([surest]):
            if flows.skip_columns[place] != NONE:
                columns = append(
                    append(columns, flows.skip_columns[place]), flows.skip_columns[place]
                )
        return Cut(vec[vec[i64]]([nodes]), columns, 2 * max(vehicles, 1))
