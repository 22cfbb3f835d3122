"""Short tours by iterated local search."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.specialists.tours.graph import Shortlists, TourGraph
from unanim.native.support.buffers import Stack, filled
from unanim.native.support.randomness import Random

MAX_KICKED_SEGMENT: Final = 50
MAX_CHAIN: Final = 3


@final
class Ring:
    """A tour as an array, with a log of its reversals so that they can be undone."""

    def __init__(self, order: vec[i64]) -> None:
        self.size: i64 = len(order)
        self.order = order
        self.places = filled(len(order), 0)
        for place in range(len(order)):
            self.places[order[place]] = place
        self.log = Stack()
        self.work: i64 = 0

    def at(self, place: i64) -> i64:
        """The node at a place that may be up to one lap off."""
        return self.order[place - self.size if place >= self.size else place]

    def neighbour(self, node: i64, direction: i64) -> i64:
        return self.at(self.places[node] + direction)

    def steps(self, start: i64, end: i64, direction: i64) -> i64:
        steps = (self.places[end] - self.places[start]) * direction
        return steps + self.size if steps < 0 else steps

    def flip(self, before: i64, first: i64, last: i64) -> None:
        """Reverse the path from `first`, which is next to `before`, to `last`."""
        if self.neighbour(before, 1) != first:
            first, last = last, first
        count = self.steps(first, last, 1) + 1
        if 2 * count <= self.size:
            self.reverse(self.places[first], count)
        else:
            self.reverse(self.places[last] + 1, self.size - count)

    def reverse(self, start: i64, count: i64) -> None:
        self.log.push(start)
        self.log.push(count)
        self._reverse(start, count)

    def undo_to(self, mark: i64) -> None:
        while self.log.size > mark:
            count = self.log.pop()
            self._reverse(self.log.pop(), count)

    def _reverse(self, start: i64, count: i64) -> None:
        order = self.order
        places = self.places
        size = self.size
        left = start % size
        right = (start + count - 1) % size
        self.work += 8 + (count >> 1)
        for _step in range(count >> 1):
            first = order[left]
            second = order[right]
            order[left] = second
            order[right] = first
            places[second] = left
            places[first] = right
            left = left + 1 if left + 1 < size else i64(0)
            right = right - 1 if right > 0 else size - 1


@final
class LocalSearch:
    """Chains of 3-opt moves over neighbour lists (Lin and Kernighan 1973; Helsgaun 2000), and
    double-bridge kicks (Martin, Otto and Felten 1991).

    As in those papers, a move drops the edges t1-t2, t3-t4 and t5-t6, and adds t2-t3, t4-t5 and
    t6-t1. A forbidden edge is only very dear, so the search may start from one.
    """

    def __init__(self, graph: TourGraph, neighbours: Shortlists, random: Random) -> None:
        self.graph = graph
        self.neighbours = neighbours
        self.random = random
        self.ring = Ring(vec[i64]())
        self.length: i64 = 0
        self.best = vec[i64]()
        self.best_length: i64 = (1 << 63) - 1
        self.awake = Stack()
        self.is_awake = filled(graph.size, 0)
        self.move = filled(4, NONE)
        """The nodes t3 to t6 of the chosen move."""
        self.move_gain: i64 = 0
        """What that move gains before the edge t6-t1 is added."""

    def take_work(self) -> i64:
        work = self.ring.work
        self.ring.work = 0
        return work

    def restart(self, neighbours: Shortlists) -> None:
        """Start from a walk that always takes the first neighbour that it has not visited."""
        self.neighbours = neighbours
        size = self.graph.size
        order = filled(size, 0)
        node = self.random.below(size)
        for place in range(size):
            order[place] = node
            self._wake(node)
            node = self._next_unvisited(node)
        self.start_from(order)
        self.ring.work += size * (size >> 3)
        self.descend()

    def start_from(self, order: vec[i64]) -> None:
        self.ring = Ring(order)
        self.length = self.graph.length(order)

    def kick(self) -> None:
        """Reorder three short segments, and wake their ends for `descend`."""
        ring = self.ring
        ring.log.clear()
        longest = min(MAX_KICKED_SEGMENT, (ring.size - 1) // 3)
        start = self._cut_from(self.random.below(ring.size))
        second = self._cut_from(start + 1 + self.random.below(longest))
        third = self._cut_from(second + 1 + self.random.below(longest))
        end = self._cut_from(third + 1 + self.random.below(longest))
        ring.work += 30
        if end - start >= ring.size:
            return
        self.length -= self._cut(start) + self._cut(second) + self._cut(third) + self._cut(end)
        ring.reverse(start, second - start)
        ring.reverse(second, third - second)
        ring.reverse(third, end - third)
        ring.reverse(start, end - start)
        second, third = start + end - third, start + end - second
        self.length += self._cut(start) + self._cut(second) + self._cut(third) + self._cut(end)

    def undo_kick(self, length: i64) -> None:
        self.ring.undo_to(0)
        self.length = length

    def _cut_from(self, place: i64) -> i64:
        """The first place from here on before which the tour may be cut."""
        node = self.ring.order[place % self.ring.size]
        return place + 1 if self.graph.mates[node] == self.ring.neighbour(node, -1) else place

    def _cut(self, place: i64) -> i64:
        """Wake the ends of the edge before a place, and return its cost."""
        node = self.ring.order[place % self.ring.size]
        previous = self.ring.neighbour(node, -1)
        self._wake(node)
        self._wake(previous)
        return self.graph.cost(previous, node)

    def _next_unvisited(self, node: i64) -> i64:
        graph = self.graph
        is_visited = self.is_awake
        if graph.mates[node] != NONE and not is_visited[graph.mates[node]]:
            return graph.mates[node]
        width = self.neighbours.width
        for place in range(node * width, (node + 1) * width):
            other = self.neighbours.items[place]
            if other != NONE and not is_visited[other]:
                return other
        nearest: i64 = NONE
        for other in range(graph.size):
            if not is_visited[other] and (
                nearest == NONE or graph.cost(node, other) < graph.cost(node, nearest)
            ):
                nearest = other
        return nearest

    def _wake(self, node: i64) -> None:
        if not self.is_awake[node]:
            self.is_awake[node] = 1
            self.awake.push(node)

    def descend(self) -> None:
        while self.awake.size > 0:
            node = self.awake.pop()
            self.is_awake[node] = 0
            if self._improve(node, self.ring.neighbour(node, 1)) or self._improve(
                node, self.ring.neighbour(node, -1)
            ):
                self._wake(node)
        if self.length < self.best_length:
            self.best_length = self.length
            self.best = self.ring.order[:]

    def _improve(self, t1: i64, t2: i64) -> bool:
        """Try a chain of moves, each of which drops the edge that the one before closed with."""
        ring = self.ring
        mark = ring.log.size
        awake = self.awake.size
        gain = self.graph.cost(t1, t2)
        for level in range(i64(MAX_CHAIN)):
            self.move_gain = 0
            is_shorter = self._choose_move(t1, t2, gain)
            if not is_shorter and (self.move_gain <= 0 or level == MAX_CHAIN - 1):
                break
            self._make_move(t1, t2)
            t2 = self.move[3]
            gain = self.move_gain
            if is_shorter:
                self.length -= gain - self.graph.cost(t2, t1)
                return True
        ring.undo_to(mark)
        while self.awake.size > awake:
            self.is_awake[self.awake.pop()] = 0
        return False

    def _choose_move(self, t1: i64, t2: i64, gain: i64) -> bool:
        """Choose the first move that shortens the tour, or else the most promising one."""
        ring = self.ring
        graph = self.graph
        direction: i64 = 1 if ring.neighbour(t1, 1) == t2 else -1
        width = self.neighbours.width
        ring.work += 4 + width
        for place in range(t2 * width, (t2 + 1) * width):
            t3 = self.neighbours.items[place]
            if t3 == NONE:
                break
            left = gain - graph.cost(t2, t3)
            if left <= 0 or t3 == t1 or t3 == ring.neighbour(t2, direction):
                continue
            t4 = ring.neighbour(t3, -direction)
            # With t5 = t1 and t6 = t4, this is a 2-opt move.
            if left + graph.cost(t3, t4) > graph.cost(t4, t1):
                return self._consider(t1, t3, t4, t1, t4, left + graph.cost(t3, t4))
            if self._complete(t1, t2, t3, t4, left, direction) or self._complete(
                t1, t2, t3, ring.neighbour(t3, direction), left, direction
            ):
                return True
        return False

    def _complete(self, t1: i64, t2: i64, t3: i64, t4: i64, gain: i64, direction: i64) -> bool:
        ring = self.ring
        graph = self.graph
        gain += graph.cost(t3, t4)
        if gain <= 0:
            return False
        span = ring.steps(t2, t3, direction)
        is_looped = t4 == ring.neighbour(t3, direction)
        width = self.neighbours.width
        ring.work += 8 + 4 * width
        for place in range(t4 * width, (t4 + 1) * width):
            t5 = self.neighbours.items[place]
            if t5 == NONE:
                break
            left = gain - graph.cost(t4, t5)
            if left <= 0 or t5 == t3 or t5 == t1:
                continue
            is_inside = ring.steps(t2, t5, direction) < span
            if is_looped and not is_inside:
                continue
            t6 = ring.neighbour(t5, direction if is_inside else -direction)
            if t6 != t4 and self._consider(t1, t3, t4, t5, t6, left + graph.cost(t5, t6)):
                return True
            if is_looped and t5 != t2:
                t6 = ring.neighbour(t5, -direction)
                if self._consider(t1, t3, t4, t5, t6, left + graph.cost(t5, t6)):
                    return True
        return False

    def _consider(self, t1: i64, t3: i64, t4: i64, t5: i64, t6: i64, gain: i64) -> bool:
        is_shorter = gain > self.graph.cost(t1, t6)
        if is_shorter or gain > self.move_gain:
            self.move_gain = gain
            self.move[0] = t3
            self.move[1] = t4
            self.move[2] = t5
            self.move[3] = t6
        return is_shorter

    def _make_move(self, t1: i64, t2: i64) -> None:
        ring = self.ring
        t3 = self.move[0]
        t4 = self.move[1]
        t5 = self.move[2]
        t6 = self.move[3]
        direction: i64 = 1 if ring.neighbour(t1, 1) == t2 else -1
        if t4 != ring.neighbour(t3, direction):
            ring.flip(t1, t2, t4)
            ring.flip(t1, t4, t6)
        elif t6 == ring.neighbour(t5, direction):
            ring.flip(t1, t2, t3)
            ring.flip(t1, t3, t6)
            ring.flip(t3, t5, t2)
        else:
            ring.flip(t1, t2, t6)
            ring.flip(t2, t5, t3)
        self._wake(t2)
        for node in self.move:
            self._wake(node)
