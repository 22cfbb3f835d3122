"""Longest paths in a graph whose arcs change. It may have cycles, if none is positive."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.specialists.scheduling.reading.activities import INACTIVE
from unanim.native.support.buffers import Stack, filled, floats, padded
from unanim.native.support.periods import FAR, Periods

UNREACHED: Final = INACTIVE >> 1
MAX_VISITS: Final = 6
"""So many times the number of nodes is taken for a sign of a positive cycle."""
MAX_REVISIONS: Final = 3


@final
class Paths:
    """The arcs of one direction in time, and the `times` that they give the nodes.

    Nodes are raised in Dijkstra's order, with the times of some schedule as potentials, so that
    most are visited once (Cotton and Maler 2006).
    """

    def __init__(self, size: i64, sources: list[int]) -> None:
        self.firsts = filled(size + 1, 0)
        for source in sources:
            self.firsts[source] += 1
        for node in range(size):
            self.firsts[node + 1] += self.firsts[node]
        self.places = filled(len(sources), 0)
        """Where each of the given arcs is stored."""
        for arc in range(len(sources)):
            self.firsts[sources[arc]] -= 1
            self.places[arc] = self.firsts[sources[arc]]
        self.targets = filled(len(sources), 0)
        self.lags = filled(len(sources), INACTIVE)
        self.floors = filled(size, UNREACHED)
        self.times = filled(size, UNREACHED)
        self.potentials = filled(size, 0)
        self.weights = floats(size, 0.0)
        self.cost = 0.0
        """The weighted sum of the times above their floors."""
        self.calendars: list[Periods | None] = []
        """By node; empty if none has one."""
        self.lengths = filled(size, 0)
        self.log = Stack()
        self.queue = filled(2 * size, 0)
        """Pairs of a key and a node, with the greatest key last."""
        self.queue_end: i64 = 0
        self.is_queued = filled(size, 0)
        self.work: i64 = 0

    def put(self, arc: i64, target: i64, lag: i64) -> None:
        self.targets[self.places[arc]] = target
        self.lags[self.places[arc]] = lag

    def fit(self, node: i64, time: i64) -> i64:
        periods = self.calendars[node] if len(self.calendars) > 0 else None
        return time if periods is None else periods.first_fit(time, self.lengths[node])

    def _enqueue(self, node: i64, key: i64) -> None:
        """The queue is short, and most keys are near the greatest."""
        place = self.queue_end
        if place == len(self.queue):
            self.queue = padded(self.queue, 2 * place, 0)
        queue = self.queue
        self.queue_end = place + 2
        while place > 0 and queue[place - 2] > key:
            queue[place] = queue[place - 2]
            queue[place + 1] = queue[place - 1]
            place -= 2
        queue[place] = key
        queue[place + 1] = node
        self.work += 6 + ((self.queue_end - place) >> 2)

    def _set(self, node: i64, time: i64) -> None:
        old = self.times[node]
        self.log.push_pair(node, old)
        self.cost += self.weights[node] * float(time - old)
        self.times[node] = time

    def rewind(self, log_size: i64, cost: float) -> None:
        items = self.log.items
        for entry in range(self.log.size - 2, log_size - 2, -2):
            self.times[items[entry]] = items[entry + 1]
        self.work += (self.log.size - log_size) >> 1
        self.log.size = log_size
        self.cost = cost

    def raise_to(self, node: i64, time: i64) -> None:
        """The next `spread` starts from this node, even if it is that late already."""
        self._set(node, self.fit(node, max(time, self.times[node])))
        self._enqueue(node, self.times[node] - self.potentials[node])

    def spread(self, tails: vec[i64], limit: i64) -> bool:
        """False if a raised time and its tail pass the limit."""
        firsts = self.firsts
        targets = self.targets
        lags = self.lags
        times = self.times
        potentials = self.potentials
        has_calendars = len(self.calendars) > 0
        visits = MAX_VISITS * len(times)
        while self.queue_end > 0 and visits > 0:
            self.queue_end -= 2
            node = self.queue[self.queue_end + 1]
            start = times[node]
            if self.queue[self.queue_end] != start - potentials[node]:
                continue
            visits -= 1
            for arc in range(firsts[node], firsts[node + 1]):
                target = targets[arc]
                time = start + lags[arc]
                if time > times[target]:
                    if has_calendars:
                        time = self.fit(target, time)
                    if time + tails[target] > limit:
                        visits = 0
                        break
                    self._set(target, time)
                    self._enqueue(target, time - potentials[target])
        self.queue_end = 0
        return visits > 0

    def recompute(self, roots: vec[i64]) -> bool:
        """From the floors alone; it is quick if most nodes depend on the roots. Clears the log."""
        times = self.times
        floors = self.floors
        for node in range(len(times)):
            times[node] = UNREACHED
        for node in roots:
            self.raise_to(node, floors[node])
        is_bounded = self.spread(floors, FAR)
        cost = 0.0
        for node in range(len(times)):
            if times[node] < floors[node] and is_bounded:
                self.raise_to(node, floors[node])
                is_bounded = self.spread(floors, FAR)
        for node in range(len(times)):
            cost += self.weights[node] * float(times[node] - floors[node])
        self.cost = cost
        self.log.clear()
        self.work += 2 * len(times)
        return is_bounded

    def touch(self, node: i64, turn: i64) -> None:
        """The next `revise` looks at this node, at about that time."""
        if self.is_queued[node] == 0:
            self.is_queued[node] = 1
            self._enqueue(node, -turn)

    def revise(self, backward: "Paths", moved: i64) -> bool:
        """Let times rise or fall, in a graph without cycles. False if `moved` has closed one."""
        times = self.times
        firsts = self.firsts
        targets = self.targets
        lags = self.lags
        slack = i64(FAR) if len(self.calendars) > 0 else i64(0)
        revisions: i64 = 0
        while self.queue_end > 0:
            self.queue_end -= 2
            node = self.queue[self.queue_end + 1]
            self.is_queued[node] = 0
            revisions += i64(node == moved)
            time = self.floors[node]
            for arc in range(backward.firsts[node], backward.firsts[node + 1]):
                time = max(time, times[backward.targets[arc]] + backward.lags[arc])
            if slack > 0:
                time = self.fit(node, time)
            self.work += 6
            if time != times[node] and revisions <= MAX_REVISIONS:
                later = max(time, times[node])
                self._set(node, time)
                for arc in range(firsts[node], firsts[node + 1]):
                    target = targets[arc]
                    if later + lags[arc] + slack >= times[target] and lags[arc] > UNREACHED:
                        self.touch(target, times[target])
        return revisions <= MAX_REVISIONS

    def tight_arc(self, backward: "Paths", node: i64) -> i64:
        """Where `backward` stores the arc that decides the node's time; or `NONE`."""
        found: i64 = NONE
        latest = self.floors[node]
        for arc in range(backward.firsts[node], backward.firsts[node + 1]):
            time = self.times[backward.targets[arc]] + backward.lags[arc]
            if time > latest:
                found = arc
                latest = time
        return found
