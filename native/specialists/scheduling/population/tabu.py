"""Tabu search on the blocks of a critical path (Zhang, Li, Guan and Rao 2007)."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.specialists.scheduling.network.graph import NEVER
from unanim.native.specialists.scheduling.population.insertions import (
    consider_modes,
    consider_shifts,
)
from unanim.native.specialists.scheduling.population.modes import Modes
from unanim.native.specialists.scheduling.population.moves import Candidates, Move
from unanim.native.specialists.scheduling.population.sequences import Sequences, Side
from unanim.native.support.buffers import Stack, filled
from unanim.native.support.randomness import Random

LEAST_TENURE: Final = 3
MAX_JUMP: Final = 64
MAX_SHIFTED: Final = 16
"""With set-up times, about so many tasks of a block are tried at every place in it."""
SETUP_TENURE: Final = 3
MODE_TENURE: Final = 4


@final
class TabuSearch:
    """Minimises the greatest lateness, where the goal is due just before its best time so far.

    So deadlines and the makespan are one measure. A move takes a task to an end of its block, or
    from an end into it, and is judged by the estimate of Balas and Vazacopoulos (1998). The orders
    of pairs that it reverses are forbidden for a while. A critical task may also change its mode.
    """

    def __init__(self, modes: Modes, random: Random) -> None:
        network = self.network = modes.network
        self.modes = modes
        self.random = random
        self.sequences = Sequences(modes)
        self.heads = self.sequences.heads
        self.tails = self.sequences.tails
        self.closers = self._nodes_with_own_deadlines()
        longest = self._longest_sequence()
        self.tenure: i64 = LEAST_TENURE + min(longest // (2 * len(network.capacities)), MAX_JUMP)
        if modes.has_setups:
            self.tenure += SETUP_TENURE
        self.candidates = Candidates(network.size * longest, len(modes.all), random)
        self.block = Stack()
        self.work: i64 = 0
        self.patience: i64 = 0
        self.stop_at: i64 = 0
        self.best = filled(network.size, 0)
        """The starts with the least lateness since `begin`."""
        self.best_modes = modes.snapshot()

    def _longest_sequence(self) -> i64:
        """Of any machine, if each task is spread evenly over its modes."""
        modes = self.modes
        lengths = [0.5] * len(self.network.capacities)
        for mode in range(len(modes.all)):
            node = modes.nodes[mode]
            if modes.machines[mode] != NONE:
                lengths[modes.machines[mode]] += 1.0 / float(
                    modes.firsts[node + 1] - modes.firsts[node]
                )
        return int(max(lengths))

    def _nodes_with_own_deadlines(self) -> vec[i64]:
        network = self.network
        backward = network.backward
        closers = vec[i64]()
        for node in range(network.size):
            implied: i64 = NEVER
            for arc in range(backward.firsts[node], backward.firsts[node + 1]):
                source = backward.sources[arc]
                end = backward.releases[source] + network.durations[source]
                implied = max(implied, end + backward.lags[arc])
            if node == network.goal or backward.releases[node] > implied:
                closers = append(closers, node)
        return closers

    def begin(self, starts: vec[i64], patience: i64) -> None:
        """Start a run that ends after `patience` moves without a gain."""
        self.sequences.arrange(starts)
        self.work += 40 * len(starts)
        self.candidates.iteration += 4 * self.tenure
        self.patience = patience
        self._record(self._lateness_of(self._latest_node()))

    def is_running(self) -> bool:
        return self.candidates.iteration < self.stop_at

    def demand(self, due: i64) -> None:
        """From now on the goal is late after `due`."""
        goal = self.network.goal
        release = -due - self.network.durations[goal]
        if release > self.tails.releases[goal]:
            self.tails.releases[goal] = release
            self.sequences.update_tails()
            self.candidates.record = self._lateness_of(self._latest_node())

    def run(self, until: i64) -> bool:
        """Move until `work` reaches `until` or the run ends; or until nothing is late (True)."""
        while self.is_running() and self.work < until:
            node = self._latest_node()
            lateness = self._lateness_of(node)
            if lateness < self.candidates.record:
                self._record(lateness)
                if lateness <= 0:
                    return True
            self.work += 3 * self.network.size + 100
            self.candidates.next_step()
            self._consider_path_to(node)
            allowed = self.candidates.allowed
            fallback = self.candidates.fallback
            if fallback.ties == 0 and allowed.ties == 0:
                self.stop_at = 0
            elif allowed.ties == 0 or not self._make(allowed):
                self._make(fallback if fallback.ties > 0 else allowed)
        return False

    def _record(self, lateness: i64) -> None:
        self.candidates.record = lateness
        self.best_modes = self.modes.snapshot()
        self.stop_at = self.candidates.iteration + self.patience
        durations = self.network.durations
        for node in range(len(durations)):
            self.best[node] = self.heads.ends[node] - durations[node]

    def _lateness_of(self, node: i64) -> i64:
        return self.heads.ends[node] + self.tails.releases[node]

    def _latest_node(self) -> i64:
        latest = self.closers[0]
        for node in self.closers:
            if self._lateness_of(node) > self._lateness_of(latest):
                latest = node
        return latest

    def _consider_path_to(self, node: i64) -> None:
        heads = self.heads
        block = self.block
        block.clear()
        is_last = True
        has_setups = heads.has_setups
        has_choices = len(self.modes.choosers) > 0
        while node != NONE:
            block.push(node)
            if has_choices:
                self.work += consider_modes(self.sequences, self.candidates, node)
            previous = heads.previous[node]
            wait = heads.ends[previous] - heads.ready[node]
            if has_setups:
                wait += heads.setup(previous, node)
            if wait > 0 or (wait == 0 and self.random.below(2) == 0):
                node = previous
                continue
            stays_last = is_last and self.sequences.machine_of(node) == NONE
            node = self._tight_source(node)
            if has_setups:
                self._consider_shifts()
            elif block.size > 1:
                self._consider_block(
                    node != NONE or self._can_start_sooner(heads, block.items[block.size - 1]),
                    not is_last or self._can_start_sooner(self.tails, block.items[0]),
                )
            is_last = stays_last
            block.clear()

    def _tight_source(self, node: i64) -> i64:
        heads = self.heads
        direction = heads.direction
        chosen: i64 = NONE
        ties: i64 = 0
        for arc in range(direction.firsts[node], direction.firsts[node + 1]):
            if heads.ends[direction.sources[arc]] + direction.lags[arc] == heads.ready[node]:
                ties += 1
                if ties == 1 or self.random.below(ties) == 0:
                    chosen = direction.sources[arc]
        return chosen

    def _can_start_sooner(self, side: Side, first: i64) -> bool:
        for place in range(self.block.size):
            if side.ready[self.block.items[place]] < side.ready[first]:
                return True
        return False

    def _consider_shifts(self) -> None:
        size = self.block.size
        for place in range(size):
            if size <= MAX_SHIFTED or self.random.below(size) < MAX_SHIFTED:
                task = self.block.items[place]
                self.work += consider_shifts(self.heads, self.tails, self.candidates, task, place)
                earlier = size - 1 - place
                self.work += consider_shifts(self.tails, self.heads, self.candidates, task, earlier)

    def _consider_block(self, changes_first: bool, changes_last: bool) -> None:
        """The block lists its tasks from the last to the first."""
        tasks = self.block.items
        size = self.block.size
        first = tasks[size - 1]
        last = tasks[0]
        for jump in range(1, min(size, MAX_JUMP)):
            if changes_last:
                self._consider(self.heads, self.tails, tasks[jump], last)
                if jump > 1:
                    self._consider(self.tails, self.heads, last, tasks[jump])
            if changes_first and (jump < size - 1 or not changes_last):
                self._consider(self.heads, self.tails, first, tasks[size - 1 - jump])
                if jump > 1:
                    self._consider(self.tails, self.heads, tasks[size - 1 - jump], first)

    def _consider(self, side: Side, other: Side, task: i64, past: i64) -> None:
        """Judge putting `task` just after `past`, as `side` sees it."""
        after = other.previous
        ready = side.ready
        remaining = other.ready
        self.work += 8
        if side.may_lead(other, task, past):
            return
        durations = side.durations
        allowed = self.candidates.allowed
        limit = allowed.estimate if allowed.ties > 0 else i64(-NEVER)
        time = side.ends[side.previous[task]]
        estimate: i64 = NEVER
        jump: i64 = 0
        node = task
        while node != past and estimate <= limit:
            node = after[node]
            time = max(time, ready[node]) + durations[node]
            estimate = max(estimate, time + remaining[node])
            jump += 1
        self.work += 2 * jump
        time = max(time, ready[task]) + durations[task]
        estimate = max(estimate, time + max(remaining[task], other.ends[after[past]]))
        if estimate > limit:
            return
        is_tabu = False
        node = task
        while node != past and not is_tabu:
            node = after[node]
            is_tabu = self.candidates.forbids_order(side, node, task)
        self.candidates.add(side, task, past, NONE, estimate, is_tabu)

    def _make(self, move: Move) -> bool:
        candidates = self.candidates
        if move.mode != NONE:
            until = candidates.iteration + MODE_TENURE + self.random.below(2 * MODE_TENURE)
            candidates.modes_until[self.modes.current[move.task]] = until
            return self.sequences.reassign(move.task, move.mode, move.past)
        side = self.heads if move.is_forward else self.tails
        other = self.tails if move.is_forward else self.heads
        until = candidates.iteration + self.tenure + self.random.below(5 * self.tenure // 2)
        node = move.task
        while node != move.past:
            node = other.previous[node]
            candidates.forbid_order(side, move.task, node, until)
        return self.sequences.move(side, move.task, move.past)
