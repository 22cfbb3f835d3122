"""Finds inequalities that every tour satisfies, but a fractional solution does not."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.specialists.tours.bounds.cuts import Cut, comb
from unanim.native.specialists.tours.bounds.support import ONE, Support
from unanim.native.support.buffers import Stack, filled
from unanim.native.support.randomness import Random

ROUNDING: Final = 64
"""Weights that differ by less than this count as equal."""
MIN_VIOLATION: Final = ONE // 100


@final
class Separator:
    def __init__(self, size: i64, random: Random) -> None:
        self.size = size
        self.random = random
        self.keys = vec[i64]([random.below(1 << 31) << 9 | random.below(512) for _ in range(size)])
        """A set is known by the sum of its nodes' keys."""
        self.seen: set[int] = set()
        self.found: list[Cut] = []
        self.work: i64 = 0

    def subtours(self, support: Support) -> list[Cut]:
        """Sets that are left less than twice; if one is left clearly less, some are found.

        This is the minimum cut of Nagamochi and Ibaraki (1992), with the shrinking of Padberg and
        Rinaldi (1990), keeping all light cuts that it meets.
        """
        self._start()
        while support.size > 1:
            self.work += support.cost()
            for node in range(support.size):
                if support.degrees[node] < 2 * ONE - MIN_VIOLATION:
                    self._keep(vec[vec[i64]]([self._smaller_side(support, vec[i64]([node]))]))
            if not self._join_paths(support):
                if len(self.found) > 0 and support.has_lone_node():
                    break
                self._join_inseparable(support)
            support = support.contracted()
        return self.found

    def combs(self, support: Support, tries: i64) -> list[Cut]:
        """Blossoms of graphs in which sets that are left exactly twice are shrunk to nodes."""
        self._start()
        support = self._shrink_safely(support)
        self._find_blossoms(support)
        for _try in range(tries):
            shrunk = support
            while self._join_at_random(shrunk):
                shrunk = self._shrink_safely(shrunk.contracted())
                self._find_blossoms(shrunk)
        return self.found

    def _start(self) -> None:
        self.seen = set()
        self.found = []

    def _keep(self, sets: vec[vec[i64]]) -> None:
        key: i64 = 0
        for number in range(len(sets)):
            for node in sets[number]:
                key += self.keys[node] * (3 if number == 0 else 1)
        if key not in self.seen:
            self.seen.add(key)
            self.found.append(comb(sets))

    def _smaller_side(self, support: Support, nodes: vec[i64]) -> vec[i64]:
        self.work += 20 + self.size
        return support.smaller_side(nodes)

    def _join_paths(self, support: Support) -> bool:
        is_joined = False
        for edge in range(len(support.weights)):
            tail = support.tails[edge]
            head = support.heads[edge]
            is_tight = max(support.degrees[tail], support.degrees[head]) < 2 * ONE + ROUNDING
            if is_tight and support.weights[edge] > ONE - ROUNDING:
                support.join(tail, head)
                is_joined = True
        return is_joined

    def _join_inseparable(self, support: Support) -> None:
        """One maximum-adjacency order, after which no light cut parts the last two nodes."""
        order = support.grow(self.random.below(support.size), support.weights)
        lightest: i64 = 0
        for place in range(1, len(order)):
            if place < support.size - 1 and support.borders[place] < support.borders[lightest]:
                lightest = place
            if support.attachments[order[place]] > 2 * ONE - MIN_VIOLATION:
                support.join(order[place - 1], order[place])
        if support.borders[lightest] < 2 * ONE - MIN_VIOLATION:
            self._keep(vec[vec[i64]]([self._smaller_side(support, order[: lightest + 1])]))
        if len(order) > 1:
            support.join(order[-2], order[-1])
        else:
            support.join(order[0], (order[0] + 1) % support.size)

    def _shrink_safely(self, support: Support) -> Support:
        """Shrink whole edges that together with a third node make a whole edge again."""
        while support.size > 6:
            self.work += support.cost()
            is_used = filled(support.size, 0)
            is_joined = False
            for edge in range(len(support.weights)):
                tail = support.tails[edge]
                head = support.heads[edge]
                if support.weights[edge] < ONE - ROUNDING or is_used[tail] or is_used[head]:
                    continue
                third = support.tied_to(tail, head, ONE - ROUNDING)
                if third != NONE and is_used[third] != 1:
                    is_used[tail] = is_used[head] = 1
                    is_used[third] = 2
                    support.join(tail, head)
                    is_joined = True
            if not is_joined:
                break
            support = support.contracted()
        return support

    def _join_at_random(self, support: Support) -> bool:
        whole = Stack()
        for edge in range(len(support.weights)):
            if support.weights[edge] > ONE - ROUNDING:
                whole.push(edge)
        if whole.size <= 3 or support.size <= 6:
            return False
        for _step in range(1 + whole.size // 4):
            edge = whole.items[self.random.below(whole.size)]
            support.join(support.tails[edge], support.heads[edge])
        return True

    def _find_blossoms(self, support: Support) -> None:
        """A handle is violated if an odd number of heavy edges leave it, and the distances of all
        its leaving edges from 0 or 1 sum to less than 1 (Padberg and Rao 1982).
        """
        distances = filled(len(support.weights), 0)
        parities = filled(support.size, 0)
        for edge in range(len(distances)):
            weight = support.weights[edge]
            distance = min(weight, ONE - weight)
            distances[edge] = distance if distance > ROUNDING else i64(0)
            if is_heavy(weight):
                parities[support.tails[edge]] ^= 1
                parities[support.heads[edge]] ^= 1
        is_covered = filled(support.size, 0)
        for seed in range(support.size):
            if not parities[seed] or is_covered[seed]:
                continue
            order = support.grow(seed, distances)
            self.work += 20 * len(order)
            parity: i64 = 0
            count: i64 = 0
            lightest: i64 = ONE - MIN_VIOLATION
            for place in range(len(order)):
                parity ^= parities[order[place]]
                if parity and place >= 2 and support.borders[place] < lightest:
                    count = place + 1
                    lightest = support.borders[place]
            if count > 0:
                self._keep_comb(support, order[:count])
            for place in range(count if count > 0 else min(len(order), 3)):
                is_covered[order[place]] = 1

    def _keep_comb(self, support: Support, handle: vec[i64]) -> None:
        is_inside = filled(support.size, 0)
        for node in handle:
            is_inside[node] = 1
        # A node in two teeth changes sides, which drops both of them.
        teeth_at = self._count_teeth(support, is_inside)
        handle = vec[i64]()
        for node in range(support.size):
            is_inside[node] ^= teeth_at[node] >> 1
            if is_inside[node]:
                handle = append(handle, node)
        if len(handle) < 3 or 2 in self._count_teeth(support, is_inside):
            return
        sets = vec[vec[i64]]([self._smaller_side(support, handle)])
        crossings: i64 = 0
        for edge in range(len(support.weights)):
            tail = support.tails[edge]
            head = support.heads[edge]
            weight = support.weights[edge]
            if is_inside[tail] != is_inside[head]:
                crossings += weight
                if is_heavy(weight):
                    crossings += support.degrees[tail] + support.degrees[head] - 2 * weight
                    sets = append(sets, self._smaller_side(support, vec[i64]([tail, head])))
        teeth = len(sets) - 1
        if teeth >= 3 and teeth & 1 and crossings < (3 * teeth + 1) * ONE - MIN_VIOLATION:
            self._keep(sets)

    def _count_teeth(self, support: Support, is_inside: vec[i64]) -> vec[i64]:
        """For each node, the heavy edges at it that leave the handle, counting up to 2."""
        counts = filled(support.size, 0)
        self.work += 2 * len(support.weights)
        for edge in range(len(support.weights)):
            tail = support.tails[edge]
            head = support.heads[edge]
            if is_inside[tail] != is_inside[head] and is_heavy(support.weights[edge]):
                counts[tail] = min(counts[tail] + 1, 2)
                counts[head] = min(counts[head] + 1, 2)
        return counts


def is_heavy(weight: i64) -> bool:
    return 2 * weight > ONE + ROUNDING
