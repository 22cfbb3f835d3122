"""Finds colourings: DSATUR (Brélaz 1979) to start, then Tabucol (Galinier and Hao 1999)."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.specialists.colouring.shape import Shape
from unanim.native.support.buffers import Stack, filled
from unanim.native.support.randomness import Random

FORBIDDEN: Final = 1 << 30
"""The clash count of a colour that is not in the vertex's domain."""

# The fields of an urgency, from the lowest: the vertex, its degree, and the colours around it.
VERTEX_BITS: Final = 24
LAST_VERTEX: Final = (1 << VERTEX_BITS) - 1
MAX_DEGREE: Final = (1 << 18) - 1
SATURATION: Final = (MAX_DEGREE + 1) << VERTEX_BITS


def _enter(tournament: vec[i64], leaf: i64, key: i64) -> None:
    """The leaves are the second half, and node `k` holds the greater of `2k` and `2k + 1`."""
    node = (len(tournament) >> 1) + leaf
    while node > 0 and tournament[node] != key:
        tournament[node] = key
        key = max(key, tournament[node ^ 1])
        node >>= 1


@final
class TabuColouring:
    """Gives every vertex one of the first `limit` colours, and works the clashes down to none."""

    def __init__(self, shape: Shape, width: i64, random: Random) -> None:
        size = shape.graph.size
        self.neighbours = shape.graph.neighbours
        self.random = random
        self.width = width
        self.limit = width
        self.colours = filled(size, NONE)
        self.clashes = filled(size * width, 0)
        """At `vertex * width + colour`, the neighbours that have the colour."""
        self.tabu_until = filled(size * width, 0)
        self.clashing = Stack()
        self.places = filled(size, NONE)
        """Where a vertex stands in `clashing`."""
        self.pins: dict[int, int] = {}
        """The vertices that have to keep their colours for now."""
        self.total: i64 = 0
        self.least_total: i64 = 0
        self.iteration: i64 = 0
        self.work: i64 = size * width
        for vertex in range(size):
            self._forbid_missing_values(shape, vertex)

    def _forbid_missing_values(self, shape: Shape, vertex: i64) -> None:
        problem = shape.problem
        variable = shape.variables[vertex]
        first: i64 = problem.lower[variable] - shape.first_value
        last: i64 = problem.upper[variable] - shape.first_value
        values = set(problem.values[variable]) if variable in problem.values else None
        if values is None and first == 0 and last >= self.width - 1:
            return
        for colour in range(self.width):
            is_hole = values is not None and int(colour) + shape.first_value not in values
            if colour < first or colour > last or is_hole:
                self.clashes[vertex * self.width + colour] = FORBIDDEN

    def colour_greedily(self) -> list[int]:
        """Colour the vertex with most colours around it first. Returns the order taken."""
        size = len(self.colours)
        urgencies = filled(2 * size, NONE)
        for vertex in range(size):
            degree = min(len(self.neighbours[vertex]), MAX_DEGREE)
            _enter(urgencies, vertex, degree << VERTEX_BITS | LAST_VERTEX - vertex)
        order: list[int] = []
        while urgencies[1] != NONE:
            vertex = LAST_VERTEX - (urgencies[1] & LAST_VERTEX)
            _enter(urgencies, vertex, NONE)
            order.append(vertex)
            colour = self._least_clashing(vertex)
            self._move(vertex, colour)
            for neighbour in self.neighbours[vertex]:
                is_new = self.clashes[neighbour * self.width + colour] == 1
                if is_new and self.colours[neighbour] == NONE:
                    _enter(urgencies, neighbour, urgencies[size + neighbour] + SATURATION)
        return order

    def used(self) -> i64:
        highest: i64 = 0
        for colour in self.colours:
            highest = max(highest, colour)
        return highest + 1

    def restrict(self, limit: i64) -> None:
        """Go on with fewer colours."""
        self.unpin()
        self.limit = limit
        for vertex in range(len(self.colours)):
            if self.colours[vertex] >= limit:
                self._move(vertex, self._least_clashing(vertex))
        self.least_total = self.total

    def recolour(self, colours: list[int], pins: dict[int, int]) -> None:
        self.unpin()
        for vertex in range(len(colours)):
            self._move(vertex, pins.get(vertex, colours[vertex]))
        self.pins = pins
        self._bar_other_colours(FORBIDDEN)
        self.least_total = self.total

    def unpin(self) -> None:
        self._bar_other_colours(-FORBIDDEN)
        self.pins = {}

    def _bar_other_colours(self, change: i64) -> None:
        for vertex, pinned in self.pins.items():
            for colour in range(self.width):
                if colour != pinned:
                    self.clashes[vertex * self.width + colour] += change

    def search(self, work: i64) -> bool:
        """Whether the colouring has become proper."""
        end = self.work + work
        while self.total > 0 and self.work < end:
            self._step()
        return self.total == 0

    def _least_clashing(self, vertex: i64) -> i64:
        row = vertex * self.width
        best: i64 = 0
        for colour in range(1, self.limit):
            if self.clashes[row + best] == 0:
                break
            if self.clashes[row + colour] < self.clashes[row + best]:
                best = colour
        return best

    def _step(self) -> None:
        clashes = self.clashes
        tabu_until = self.tabu_until
        self.iteration += 1
        self.work += 20 + (self.clashing.size * self.limit >> 1)
        best_change: i64 = FORBIDDEN >> 1
        best_slot: i64 = NONE
        ties: i64 = 0
        for place in range(self.clashing.size):
            vertex = self.clashing.items[place]
            row = vertex * self.width
            current = row + self.colours[vertex]
            own = clashes[current]
            for slot in range(row, row + self.limit):
                change = clashes[slot] - own
                if change > best_change or slot == current:
                    continue
                if tabu_until[slot] > self.iteration and self.total + change >= self.least_total:
                    continue
                ties = ties + 1 if change == best_change else i64(1)
                best_change = change
                if ties == 1 or self.random.below(ties) == 0:
                    best_slot = slot
        if best_slot == NONE:
            return
        vertex = best_slot // self.width
        # Tenures that swell now and then free the search from the plateaus of structured graphs.
        spread = 10 + 5 * ((self.iteration >> 10) & 7)
        tenure = self.random.below(spread) + 3 * self.clashing.size // 5
        tabu_until[vertex * self.width + self.colours[vertex]] = self.iteration + 1 + tenure
        self._move(vertex, best_slot - vertex * self.width)
        self.least_total = min(self.least_total, self.total)

    def _move(self, vertex: i64, colour: i64) -> None:
        clashes = self.clashes
        colours = self.colours
        width = self.width
        old = colours[vertex]
        colours[vertex] = colour
        self.total += clashes[vertex * width + colour]
        if old != NONE:
            self.total -= clashes[vertex * width + old]
        self.work += 2 * len(self.neighbours[vertex])
        for neighbour in self.neighbours[vertex]:
            clashes[neighbour * width + colour] += 1
            if old != NONE:
                clashes[neighbour * width + old] -= 1
            theirs = colours[neighbour]
            if theirs != NONE and (theirs == old or theirs == colour):
                self._refile(neighbour)
        self._refile(vertex)

    def _refile(self, vertex: i64) -> None:
        is_clashing = self.clashes[vertex * self.width + self.colours[vertex]] > 0
        place = self.places[vertex]
        if is_clashing and place == NONE:
            self.places[vertex] = self.clashing.size
            self.clashing.push(vertex)
        elif not is_clashing and place != NONE:
            last = self.clashing.pop()
            self.clashing.items[place] = last
            self.places[last] = place
            self.places[vertex] = NONE
