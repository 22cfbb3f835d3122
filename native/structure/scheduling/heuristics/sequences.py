"""The order of the tasks on each machine, with the heads and tails that it implies."""

from typing import final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.buffers import Stack, filled
from unanim.native.kernel.literals import NONE
from unanim.native.kernel.sorting import indices
from unanim.native.structure.scheduling.graph import NEVER, Direction
from unanim.native.structure.scheduling.network import Network


@final
class Side:
    """Earliest times in one direction. The index past the last node stands for no node."""

    def __init__(self, direction: Direction, stride: i64) -> None:
        size = len(direction.durations)
        self.direction = direction
        self.stride = stride
        """The step through the forward topological order that goes in this direction."""
        self.releases = direction.releases[:]
        self.previous = filled(size + 1, size)
        """The task before on the same machine."""
        self.ready = filled(size, 0)
        """The earliest start by release and arcs alone."""
        self.ends = filled(size + 1, NEVER)

    def update(self, order: vec[i64], place: i64, stop: i64) -> None:
        firsts = self.direction.firsts
        sources = self.direction.sources
        lags = self.direction.lags
        durations = self.direction.durations
        releases = self.releases
        previous = self.previous
        ready = self.ready
        ends = self.ends
        stride = self.stride
        while place != stop:
            node = order[place]
            place += stride
            start = releases[node]
            for arc in range(firsts[node], firsts[node + 1]):
                start = max(start, ends[sources[arc]] + lags[arc])
            ready[node] = start
            ends[node] = max(start, ends[previous[node]]) + durations[node]

    def has_arc(self, source: i64, target: i64) -> bool:
        direction = self.direction
        for arc in range(direction.firsts[target], direction.firsts[target + 1]):
            if direction.sources[arc] == source:
                return True
        return False


@final
class Sequences:
    """A move repairs a topological order within its own stretch, and times only beyond that."""

    def __init__(self, network: Network) -> None:
        size = network.size
        self.size = size
        self.machines = filled(size, NONE)
        self.machine_count = len(network.uses)
        for machine in range(self.machine_count):
            for use in network.uses[machine]:
                self.machines[use.node] = machine
        self.heads = Side(network.forward, 1)
        self.tails = Side(network.backward, -1)
        self.order = indices(size)
        self.places = indices(size)
        self.marks = filled(size + 1, 0)
        self.mark: i64 = 0
        self.held = Stack()

    def arrange(self, starts: vec[i64]) -> None:
        """Order each machine as a schedule does."""
        size = self.size
        self.heads.direction.sort(self.order, starts[:])
        lasts = filled(self.machine_count, size)
        for place in range(size):
            node = self.order[place]
            self.places[node] = place
            machine = self.machines[node]
            if machine != NONE:
                self.heads.previous[node] = lasts[machine]
                self.tails.previous[lasts[machine]] = node
                self.tails.previous[node] = size
                lasts[machine] = node
        self.heads.update(self.order, 0, size)
        self.update_tails()

    def update_tails(self) -> None:
        self.tails.update(self.order, self.size - 1, -1)

    def move(self, side: Side, other: Side, task: i64, past: i64) -> bool:
        """Put `task` just after `past`, as `side` sees it, unless that closes a cycle."""
        first = self.places[task]
        last = self.places[past]
        self._mark_followers(side, task, past)
        if self.marks[past] == self.mark:
            return False
        order = self.order
        held = self.held
        held.clear()
        free = first
        place = first
        while place != last + side.stride:
            node = order[place]
            place += side.stride
            if self.marks[node] == self.mark:
                held.push(node)
            else:
                order[free] = node
                self.places[node] = free
                free += side.stride
        for number in range(held.size):
            order[free] = held.items[number]
            self.places[held.items[number]] = free
            free += side.stride

        before = side.previous
        after = other.previous
        before[after[task]] = before[task]
        after[before[task]] = after[task]
        before[task] = past
        after[task] = after[past]
        before[after[past]] = task
        after[past] = task
        self.heads.update(order, min(first, last), self.size)
        self.tails.update(order, max(first, last), -1)
        return True

    def _mark_followers(self, side: Side, task: i64, past: i64) -> None:
        """Mark the nodes as far as `past` that must follow `task` once it has left its place."""
        self.mark += 1
        mark = self.mark
        marks = self.marks
        firsts = side.direction.firsts
        sources = side.direction.sources
        marks[task] = mark
        place = self.places[task]
        while place != self.places[past]:
            place += side.stride
            node = self.order[place]
            if side.previous[node] != task and marks[side.previous[node]] == mark:
                marks[node] = mark
            for arc in range(firsts[node], firsts[node + 1]):
                if marks[sources[arc]] == mark:
                    marks[node] = mark
