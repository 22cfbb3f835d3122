"""Tabu search on the blocks of a critical path (Zhang, Li, Guan and Rao 2007)."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.bits import bit, highest_bit
from unanim.native.kernel.buffers import Stack, filled
from unanim.native.kernel.literals import NONE
from unanim.native.kernel.randomness import Random
from unanim.native.structure.scheduling.graph import NEVER
from unanim.native.structure.scheduling.heuristics.sequences import Sequences, Side
from unanim.native.structure.scheduling.network import Network

LEAST_TENURE: Final = 3
MAX_JUMP: Final = 64
MAX_TABLE_BITS: Final = 16


@final
class Move:
    """The best of the candidates seen so far; ties are broken at random."""

    def __init__(self) -> None:
        self.is_forward = True
        self.task: i64 = NONE
        self.past: i64 = NONE
        self.estimate: i64 = 0
        self.ties: i64 = 0

    def consider(self, side: Side, task: i64, past: i64, estimate: i64, random: Random) -> None:
        if self.ties == 0 or estimate < self.estimate:
            self.ties = 1
        elif estimate == self.estimate:
            self.ties += 1
            if random.below(self.ties) != 0:
                return
        else:
            return
        self.is_forward = side.stride > 0
        self.task = task
        self.past = past
        self.estimate = estimate


@final
class TabuSearch:
    """Minimises the greatest lateness, where the goal is due just before its best time so far.

    So deadlines and the makespan are one measure. A move takes a task to an end of its block, or
    from an end into it, and is judged by the estimate of Balas and Vazacopoulos (1998). The orders
    of pairs that it reverses are forbidden for a while.
    """

    def __init__(self, network: Network, random: Random) -> None:
        self.network = network
        self.random = random
        self.sequences = Sequences(network)
        self.heads = self.sequences.heads
        self.tails = self.sequences.tails
        self.closers = self._nodes_with_own_deadlines()
        longest = max([len(uses) for uses in network.uses])
        self.tenure: i64 = LEAST_TENURE + min(longest // (2 * len(network.uses)), MAX_JUMP)
        table_bits = min(highest_bit(network.size * longest + 1) + 3, MAX_TABLE_BITS)
        self.forbidden_until = filled(bit(table_bits), 0)
        self.block = Stack()
        self.allowed = Move()
        self.fallback = Move()
        self.work: i64 = 0
        self.iteration: i64 = 0
        self.patience: i64 = 0
        self.stop_at: i64 = 0
        self.least_lateness: i64 = 0
        self.best = filled(network.size, 0)
        """The starts with the least lateness since `begin`."""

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
        self.iteration += 4 * self.tenure
        self.patience = patience
        self._record(self._lateness_of(self._latest_node()))

    def is_running(self) -> bool:
        return self.iteration < self.stop_at

    def demand(self, due: i64) -> None:
        """From now on the goal is late after `due`."""
        goal = self.network.goal
        release = -due - self.network.durations[goal]
        if release > self.tails.releases[goal]:
            self.tails.releases[goal] = release
            self.sequences.update_tails()
            self.least_lateness = self._lateness_of(self._latest_node())

    def run(self, until: i64) -> bool:
        """Move until `work` reaches `until` or the run ends; or until nothing is late (True)."""
        while self.is_running() and self.work < until:
            node = self._latest_node()
            lateness = self._lateness_of(node)
            if lateness < self.least_lateness:
                self._record(lateness)
                if lateness <= 0:
                    return True
            self.iteration += 1
            self.work += 3 * self.network.size + 100
            self.allowed.ties = 0
            self.fallback.ties = 0
            self._consider_path_to(node)
            if self.fallback.ties == 0 and self.allowed.ties == 0:
                self.stop_at = 0
            elif self.allowed.ties == 0 or not self._make(self.allowed):
                self._make(self.fallback if self.fallback.ties > 0 else self.allowed)
        return False

    def _record(self, lateness: i64) -> None:
        self.least_lateness = lateness
        self.stop_at = self.iteration + self.patience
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
        while node != NONE:
            block.push(node)
            previous = heads.previous[node]
            wait = heads.ends[previous] - heads.ready[node]
            if wait > 0 or (wait == 0 and self.random.below(2) == 0):
                node = previous
                continue
            has_machine = self.sequences.machines[node] != NONE
            node = self._tight_source(node)
            if block.size > 1:
                self._consider_block(
                    node != NONE or self._can_start_sooner(heads, block.items[block.size - 1]),
                    not is_last or self._can_start_sooner(self.tails, block.items[0]),
                )
            is_last = is_last and not has_machine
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
        # Only then can an arc out of the task lead to `past`.
        if other.ends[past] <= remaining[task] and (
            (after[task] != past and other.ends[past] < remaining[task]) or side.has_arc(task, past)
        ):
            return
        durations = self.network.durations
        time = side.ends[side.previous[task]]
        estimate: i64 = NEVER
        is_tabu = False
        node = task
        while node != past:
            node = after[node]
            time = max(time, ready[node]) + durations[node]
            estimate = max(estimate, time + remaining[node])
            if self.forbidden_until[self._slot(side, node, task)] > self.iteration:
                is_tabu = True
            self.work += 2
        time = max(time, ready[task]) + durations[task]
        estimate = max(estimate, time + max(remaining[task], other.ends[after[past]]))
        if not is_tabu or estimate < self.least_lateness:
            self.allowed.consider(side, task, past, estimate, self.random)
        else:
            self.fallback.consider(side, task, past, 0, self.random)

    def _slot(self, side: Side, earlier: i64, later: i64) -> i64:
        """Hashes an order of two tasks; a clash only forbids a little more."""
        code = earlier * 40503 + later * 9973 if side.stride > 0 else later * 40503 + earlier * 9973
        return (code ^ (code >> 11)) & (len(self.forbidden_until) - 1)

    def _make(self, move: Move) -> bool:
        side = self.heads if move.is_forward else self.tails
        other = self.tails if move.is_forward else self.heads
        until = self.iteration + self.tenure + self.random.below(5 * self.tenure // 2)
        node = move.task
        while node != move.past:
            node = other.previous[node]
            self.forbidden_until[self._slot(side, move.task, node)] = until
        return self.sequences.move(side, other, move.task, move.past)
