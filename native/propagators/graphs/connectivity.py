"""The nodes of a tour can all reach one another."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.engine import Engine
from unanim.native.kernel.literals import NONE
from unanim.native.kernel.propagator import COSTLY, Propagator
from unanim.native.support.buffers import filled

SPARSE_DEGREE: Final = 8
MAX_ARCS: Final = 1 << 24
"""A search of more would hold up the clock."""


@final
class Connectivity(Propagator):
    """Strong connectivity, with the pruning rules of Francis and Stuckey (2014).

    One depth-first search from a required node ranks the nodes, so that each subtree is a range of
    ranks, and its arcs lead only into it or to lower ranks. A run takes time linear in the arcs.
    A dense graph is hardly ever cut, so there it rests between runs; `NoSubtour` decides alone
    whether a tour is right.
    """

    def __init__(self, engine: Engine, successors: vec[i64], may_skip: bool) -> None:
        super().__init__(engine.domains, COSTLY, 4)
        size = len(successors)
        self.successors = successors
        self.may_skip = may_skip
        self.size = size
        self.root: i64 = 0
        self.rest: i64 = 0
        self.reached: i64 = 0
        # These are indexed by node.
        self.ranks = filled(size, 0)
        self.entries = filled(size, 0)
        """How many arcs enter the node."""
        self.entrants = filled(size, 0)
        # These are indexed by rank.
        self.nodes = filled(size, 0)
        self.parents = filled(size, 0)
        self.cursors = filled(size, 0)
        self.ends = filled(size, 0)
        """The first rank after the subtree."""
        self.lowest = filled(size, 0)
        """The lowest rank that an arc of the subtree leads to."""
        self.lowest_tails = filled(size, 0)
        self.second_lowest = filled(size, 0)
        self.next_required = filled(size + 1, size)
        """The first rank from here on whose node cannot be skipped."""
        engine.add(self)
        for successor in successors:
            engine.watch_domain(successor, self)

    def propagate(self) -> bool:
        if self.rest > 0:
            self.rest -= 1
            return True
        if self._is_too_dense() or not self._choose_root():
            return True
        arcs = self._search()
        self.domains.work += 5 * arcs + 16 * self.size
        self.rest = arcs // (SPARSE_DEGREE * self.size)
        self._rank_the_rest()
        if not self._skip(self.reached, self.size, 0, self.reached):
            return False
        for rank in range(1, self.reached):
            if not self._check_subtree(rank):
                return False
        return self._order_root_subtrees() and self._fix_single_entries()

    def _is_too_dense(self) -> bool:
        if self.size * self.size <= MAX_ARCS:
            return False
        arcs: i64 = 0
        for successor in self.successors:
            arcs += self.domains.size(successor)
            if arcs > MAX_ARCS:
                self.rest = arcs // (SPARSE_DEGREE * self.size)
                break
        self.domains.work += self.size + (arcs >> 5)
        return arcs > MAX_ARCS

    def _is_required(self, node: i64) -> bool:
        return not self.may_skip or not self.domains.contains(self.successors[node], node)

    def _choose_root(self) -> bool:
        """Take the required nodes in turn, the free ones if any, as each shows other cuts."""
        chosen: i64 = NONE
        node = self.root
        for _step in range(self.size):
            node = node + 1 if node + 1 < self.size else i64(0)
            if self._is_required(node):
                chosen = node
                if not self.domains.is_fixed(self.successors[node]):
                    break
        self.root = max(chosen, 0)
        return chosen != NONE

    def _search(self) -> i64:
        """Rank the nodes that the root reaches, and return the number of their arcs."""
        domains = self.domains
        ranks = self.ranks
        for node in range(self.size):
            ranks[node] = NONE
            self.entries[node] = 0
        self.reached = 0
        arcs: i64 = 0
        rank = self._enter(self.root, NONE)
        while rank != NONE:
            node = self.nodes[rank]
            successor = self.successors[node]
            head = domains.value_from(successor, self.cursors[rank])
            if head > domains.upper(successor):
                rank = self._leave(rank)
                continue
            self.cursors[rank] = head + 1
            if head == node:
                continue
            arcs += 1
            self.entries[head] += 1
            self.entrants[head] = node
            if ranks[head] == NONE:
                rank = self._enter(head, rank)
            else:
                self._note_arc(rank, node, ranks[head])
        return arcs

    def _enter(self, node: i64, parent: i64) -> i64:
        rank = self.reached
        self.reached += 1
        self.ranks[node] = rank
        self.nodes[rank] = node
        self.parents[rank] = parent
        self.cursors[rank] = 0
        self.lowest[rank] = self.size
        self.second_lowest[rank] = self.size
        return rank

    def _leave(self, rank: i64) -> i64:
        self.ends[rank] = self.reached
        parent = self.parents[rank]
        if parent != NONE:
            self._note_arc(parent, self.lowest_tails[rank], self.lowest[rank])
            self.second_lowest[parent] = min(self.second_lowest[parent], self.second_lowest[rank])
        return parent

    def _note_arc(self, subtree: i64, tail: i64, head_rank: i64) -> None:
        if head_rank < self.lowest[subtree]:
            self.second_lowest[subtree] = self.lowest[subtree]
            self.lowest[subtree] = head_rank
            self.lowest_tails[subtree] = tail
        elif head_rank < self.second_lowest[subtree]:
            self.second_lowest[subtree] = head_rank

    def _rank_the_rest(self) -> None:
        rank = self.reached
        for node in range(self.size):
            if self.ranks[node] == NONE:
                self.ranks[node] = rank
                self.nodes[rank] = node
                rank += 1
        for rank in range(self.size - 1, -1, -1):
            is_required = self._is_required(self.nodes[rank])
            self.next_required[rank] = rank if is_required else self.next_required[rank + 1]

    def _check_subtree(self, rank: i64) -> bool:
        """The tour cannot enter a subtree without an exit, and must use the only exit of one."""
        domains = self.domains
        end = self.ends[rank]
        lowest = self.lowest[rank]
        if lowest >= rank:
            return self._skip(rank, end, rank, end)
        parent = self.parents[rank]
        if lowest == parent and parent == rank - 1 and parent > 0:
            # Its exits all lead back to its parent, so to enter from there would close a subtour.
            self._begin_reason(0, rank, end, parent)
            entry = self.successors[self.nodes[parent]]
            if not domains.remove(entry, self.nodes[rank], domains.end_reason()):
                return False
        tail = self.successors[self.lowest_tails[rank]]
        witness = self.next_required[rank]
        if self.second_lowest[rank] < rank or witness >= end or domains.is_fixed(tail):
            return True
        self._begin_reason(witness, rank, end, rank)
        self._because_required(0)
        return domains.fix(tail, self.nodes[lowest], domains.end_reason())

    def _order_root_subtrees(self) -> bool:
        """The tour visits the root's subtrees from last to first, and leaps no required one."""
        domains = self.domains
        first: i64 = 1
        while first < self.reached:
            end = self.ends[first]
            witness = self.next_required[first]
            if witness < end:
                if self._has_arcs(0, 1, 1, first):
                    self._begin_reason(witness, 1, first, 0)
                    if not self._remove_arcs(0, 1, 1, first, domains.end_reason()):
                        return False
                if self._has_arcs(end, self.reached, 0, first):
                    self._begin_reason(witness, 1, first, 0)
                    self._because_confined(first, end, 0)
                    self._because_required(0)
                    if not self._remove_arcs(end, self.reached, 0, first, domains.end_reason()):
                        return False
            first = end
        return True

    def _fix_single_entries(self) -> bool:
        """Unreached nodes are skipped by now, so the search has seen every arc that is left."""
        domains = self.domains
        for node in range(self.size):
            if self.entries[node] != 1 or not self._is_required(node):
                continue
            entrant = self.successors[self.entrants[node]]
            if domains.is_fixed(entrant):
                continue
            domains.begin_reason()
            if domains.learning:
                domains.work += 2 * self.size
                for successor in self.successors:
                    if not domains.contains(successor, node):
                        domains.because_lacks(successor, node)
            if not domains.fix(entrant, node, domains.end_reason()):
                return False
        return True

    def _skip(self, first: i64, end: i64, closed_first: i64, closed_end: i64) -> bool:
        """Skip a range of ranks, which a range without an exit parts from the root."""
        domains = self.domains
        while first < end and self._is_skipped(self.nodes[first]):
            first += 1
        if first == end:
            return True
        self._begin_reason(0, closed_first, closed_end, closed_first)
        reason = domains.end_reason()
        if not self.may_skip:
            return domains.fail(reason)
        for rank in range(first, end):
            if not domains.fix(self.successors[self.nodes[rank]], self.nodes[rank], reason):
                return False
        return True

    def _is_skipped(self, node: i64) -> bool:
        return self.domains.is_fixed(self.successors[node]) and not self._is_required(node)

    def _has_arcs(self, first: i64, end: i64, first_head: i64, end_head: i64) -> bool:
        """Whether an arc leads from one range of ranks into another."""
        for rank in range(first, end):
            if self._head_in(self.successors[self.nodes[rank]], 0, first_head, end_head) != NONE:
                return True
        return False

    def _remove_arcs(
        self, first: i64, end: i64, first_head: i64, end_head: i64, reason: i64
    ) -> bool:
        for rank in range(first, end):
            successor = self.successors[self.nodes[rank]]
            head = self._head_in(successor, 0, first_head, end_head)
            while head != NONE:
                if not self.domains.remove(successor, head, reason):
                    return False
                head = self._head_in(successor, head + 1, first_head, end_head)
        return True

    def _head_in(self, successor: i64, least: i64, first: i64, end: i64) -> i64:
        """The first value from `least` on whose rank is in a range."""
        domains = self.domains
        head = domains.value_from(successor, least)
        while head <= domains.upper(successor):
            domains.work += 3
            if first <= self.ranks[head] < end:
                return head
            head = domains.value_from(successor, head + 1)
        return NONE

    def _begin_reason(self, required: i64, first: i64, end: i64, first_head: i64) -> None:
        self.domains.begin_reason()
        self._because_required(required)
        self._because_confined(first, end, first_head)

    def _because_required(self, rank: i64) -> None:
        if self.may_skip:
            self.domains.because_lacks(self.successors[self.nodes[rank]], self.nodes[rank])

    def _because_confined(self, first: i64, end: i64, first_head: i64) -> None:
        """The missing arcs from ranks `first..end` to ranks outside `first_head..end`."""
        domains = self.domains
        if not domains.learning:
            return
        for rank in range(first, end):
            successor = self.successors[self.nodes[rank]]
            if (
                domains.is_fixed(successor)
                and first_head <= self.ranks[domains.lower(successor)] < end
            ):
                domains.because_fixed(successor)
                continue
            domains.work += 2 * self.size
            for head in range(
                domains.root_lowers[successor], 1 - domains.root_lowers[successor ^ 1]
            ):
                is_outside = not first_head <= self.ranks[head] < end
                if is_outside and not domains.contains(successor, head):
                    domains.because_lacks(successor, head)
