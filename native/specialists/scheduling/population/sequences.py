"""The order of the tasks on each machine, with the heads and tails that it implies."""

from typing import final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.specialists.scheduling.network.graph import NEVER, Direction
from unanim.native.specialists.scheduling.population.modes import Modes
from unanim.native.support.buffers import Stack, filled
from unanim.native.support.sorting import indices


@final
class Side:
    """Earliest times in one direction. The index past the last node stands for no node."""

    def __init__(self, direction: Direction, stride: i64, modes: Modes) -> None:
        size = len(direction.durations)
        self.direction = direction
        self.durations = direction.durations
        self.stride = stride
        """The step through the forward topological order that goes in this direction."""
        self.releases = direction.releases if stride > 0 else direction.releases[:]
        """Forward, they follow the modes; backward, the goal's is raised as search goes on."""
        self.has_setups = modes.has_setups
        self.setups = modes.setups
        self.leaving = modes.node_rows if stride > 0 else modes.node_columns
        self.entering = modes.node_columns if stride > 0 else modes.node_rows
        self.previous = filled(size + 1, size)
        """The task before on the same machine."""
        self.ready = filled(size, 0)
        """The earliest start by release and arcs alone."""
        self.ends = filled(size + 1, NEVER)

    def update(self, order: vec[i64], place: i64, stop: i64) -> None:
        firsts = self.direction.firsts
        sources = self.direction.sources
        lags = self.direction.lags
        durations = self.durations
        releases = self.releases
        previous = self.previous
        ready = self.ready
        ends = self.ends
        stride = self.stride
        has_setups = self.has_setups
        while place != stop:
            node = order[place]
            place += stride
            start = releases[node]
            for arc in range(firsts[node], firsts[node + 1]):
                start = max(start, ends[sources[arc]] + lags[arc])
            ready[node] = start
            free = ends[previous[node]]
            if has_setups:
                free += self.setup(previous[node], node)
            ends[node] = max(start, free) + durations[node]

    def setup(self, earlier: i64, later: i64) -> i64:
        return self.setups[self.leaving[earlier] + self.entering[later]]

    def may_lead(self, other: "Side", task: i64, past: i64) -> bool:
        """Whether an arc out of the task may lead to `past`, which is later on its machine."""
        remaining = other.ready[task]
        if other.ends[past] > remaining:
            return False
        is_far = other.previous[task] != past and other.ends[past] < remaining
        return is_far or self._has_arc(task, past)

    def _has_arc(self, source: i64, target: i64) -> bool:
        direction = self.direction
        for arc in range(direction.firsts[target], direction.firsts[target + 1]):
            if direction.sources[arc] == source:
                return True
        return False


@final
class Sequences:
    """A move repairs a topological order within its own stretch, and times only beyond that."""

    def __init__(self, modes: Modes) -> None:
        network = modes.network
        size = network.size
        self.size = size
        self.modes = modes
        self.leaders = filled(len(network.capacities), size)
        """The first task of each machine."""
        self.heads = Side(network.forward, 1, modes)
        self.tails = Side(network.backward, -1, modes)
        self.order = indices(size)
        self.places = indices(size)
        self.marks = filled(size + 1, 0)
        self.mark: i64 = 0
        self.held = Stack()

    def arrange(self, starts: vec[i64]) -> None:
        """Order each machine as a schedule does."""
        size = self.size
        self.heads.direction.sort(self.order, starts[:])
        lasts = filled(len(self.leaders), size)
        self.leaders = lasts[:]
        for place in range(size):
            node = self.order[place]
            self.places[node] = place
            self.heads.previous[node] = size
            self.tails.previous[node] = size
            machine = self.machine_of(node)
            if machine != NONE:
                self._link(machine, lasts[machine], node)
                lasts[machine] = node
        self.heads.update(self.order, 0, size)
        self.update_tails()

    def machine_of(self, node: i64) -> i64:
        return self.modes.machines[self.modes.current[node]]

    def _link(self, machine: i64, earlier: i64, later: i64) -> None:
        if later != self.size:
            self.heads.previous[later] = earlier
        if earlier != self.size:
            self.tails.previous[earlier] = later
        elif machine != NONE:
            self.leaders[machine] = later

    def update_tails(self) -> None:
        self.tails.update(self.order, self.size - 1, -1)

    def move(self, side: Side, task: i64, past: i64) -> bool:
        """Put `task` just after `past`, as `side` sees it, unless that closes a cycle."""
        first = self.places[task]
        last = self.places[past]
        if not self._reorder(side, task, past):
            return False
        earlier = past if side.stride > 0 else self.heads.previous[past]
        self._reinsert(task, self.modes.current[task], earlier, min(first, last), max(first, last))
        return True

    def reassign(self, task: i64, mode: i64, earlier: i64) -> bool:
        """Put `task`, in another mode, just after `earlier`, unless that closes a cycle."""
        machine = self.modes.machines[mode]
        later = self._after(machine, earlier)
        if later == task:
            later = self.tails.previous[task]
        first = last = self.places[task]
        is_acyclic = True
        if earlier != self.size and self.places[earlier] > last:
            last = self.places[earlier]
            is_acyclic = self._reorder(self.heads, task, earlier)
        elif later != self.size and self.places[later] < first:
            first = self.places[later]
            is_acyclic = self._reorder(self.tails, task, later)
        if is_acyclic:
            self._reinsert(task, mode, earlier, first, last)
        return is_acyclic

    def _after(self, machine: i64, earlier: i64) -> i64:
        if earlier != self.size:
            return self.tails.previous[earlier]
        return self.size if machine == NONE else self.leaders[machine]

    def _reinsert(self, task: i64, mode: i64, earlier: i64, first: i64, last: i64) -> None:
        """The topological order has been changed to suit, from `first` to `last`."""
        self._link(self.machine_of(task), self.heads.previous[task], self.tails.previous[task])
        self.modes.choose(mode)
        machine = self.modes.machines[mode]
        later = self._after(machine, earlier)
        self._link(machine, earlier, task)
        self._link(machine, task, later)
        self.heads.update(self.order, first, self.size)
        self.tails.update(self.order, last, -1)

    def _reorder(self, side: Side, task: i64, past: i64) -> bool:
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
