"""The 0-1 knapsack problem, by dynamic programming over an expanding core (Pisinger 1997)."""

import math
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.support.bits import bit
from unanim.native.support.buffers import Stack, filled

# The fields of a state.
WEIGHT: Final = 0
PROFIT: Final = 1
PATH: Final = 2
"""A bit for each item of this epoch that was changed, below the place in `history` of the rest."""
STATE: Final = 3

EPOCH: Final = 32
MAX_STATES: Final = 1 << 18
MAX_HISTORY: Final = 1 << 20
FAR: Final = 1 << 61
RELATIVE_ERROR: Final = 2.0**-46
"""Bounds are computed in floating point; this part of the total profit covers their rounding."""
PAIRING_WORK: Final = 24


@final
class ExpandingCore:
    """Maximises profit within a capacity, or with `is_exact` at exactly that weight.

    The items come in order of falling profit per weight. From the greedy solution, those next to
    its end are allowed to change, one by one. Only undominated states whose fractional bound beats
    the best solution are kept, so the core seldom grows far.
    """

    def __init__(self, weights: vec[i64], profits: vec[i64], capacity: i64, is_exact: bool) -> None:
        self.weights = weights
        self.profits = profits
        self.capacity = capacity
        self.is_exact = is_exact
        weight: i64 = 0
        profit: i64 = 0
        split: i64 = 0
        while split < len(weights) and weight + weights[split] <= capacity:
            weight += weights[split]
            profit += profits[split]
            split += 1
        self.split = split
        """The greedy solution takes the items before this one."""
        self.next_out = split - 1
        self.next_in = split
        self.removable = weight
        self.addable = -weight
        total: i64 = 0
        for item in range(len(weights)):
            self.addable += weights[item]
            total += abs(profits[item])
        self.margin = float(total) * RELATIVE_ERROR
        self.split_rate = self._rate(split)
        self.fractional = float(profit) + float(capacity - weight) * self.split_rate

        self.states = vec[i64]([weight, profit, 0])
        self.end: i64 = STATE
        self.spare = vec[i64]()
        self.core = Stack()
        self.history = Stack()
        self.work: i64 = 0
        self.paired_at: i64 = 0

        self.floor = -total - 1
        """Only solutions with more profit than this are of interest."""
        self.ceiling = total
        """No solution of interest has more profit than this."""
        self.solutions: i64 = 0
        self.best_path: i64 = 0
        self.best_core_size: i64 = 0
        self.best_partner: i64 = NONE
        self._lower_ceiling(self.fractional)
        if self._fits(weight):
            self._record(profit, 0, NONE)

    def is_finished(self) -> bool:
        return self.floor >= self.ceiling

    def is_full(self) -> bool:
        return self.end > STATE * MAX_STATES or self.history.size > MAX_HISTORY

    def run(self, work: i64) -> None:
        stop = self.work + work
        count = len(self.weights)
        while self.work < stop and not self.is_finished() and not self.is_full():
            if self.next_out < 0 and self.next_in == count:
                self.ceiling = self.floor
            elif self.work - self.paired_at > PAIRING_WORK * count:
                self._pair()
            elif self.next_in < count and (
                self.next_out < 0 or self.next_in - self.split < self.split - self.next_out
            ):
                self.addable -= self.weights[self.next_in]
                self.next_in += 1
                self._expand(self.next_in - 1, 1)
            else:
                self.removable -= self.weights[self.next_out]
                self.next_out -= 1
                self._expand(self.next_out + 1, -1)

    def best_selection(self) -> vec[i64]:
        """For each item, 1 if the last solution that was found takes it."""
        taken = filled(len(self.weights), 0)
        for item in range(self.split):
            taken[item] = 1
        if self.best_partner != NONE:
            taken[self.best_partner] ^= 1
        path = self.best_path
        for step in range(self.best_core_size - 1, -1, -1):
            taken[self.core.items[step]] ^= (path >> (step % EPOCH)) & 1
            if step % EPOCH == 0 and step > 0:
                path = self.history.items[path >> EPOCH]
        return taken

    def _rate(self, item: i64) -> float:
        if 0 <= item < len(self.weights):
            return float(self.profits[item]) / float(self.weights[item])
        return 0.0

    def _fits(self, weight: i64) -> bool:
        return weight == self.capacity or (weight < self.capacity and not self.is_exact)

    def _target(self) -> float:
        return float(self.floor + 1) - self.margin

    def _lower_ceiling(self, bound: float) -> None:
        bound += self.margin
        if bound < float(self.floor):
            self.ceiling = self.floor
        elif bound < float(self.ceiling):
            self.ceiling = min(self.ceiling, i64(math.floor(bound)))

    def _record(self, profit: i64, path: i64, partner: i64) -> None:
        self.floor = profit
        self.solutions += 1
        self.best_path = path
        self.best_core_size = self.core.size
        self.best_partner = partner

    def _may_change(self, item: i64) -> bool:
        """Whether the item's reduced cost leaves room for a better solution."""
        loss = abs(float(self.profits[item]) - self.split_rate * float(self.weights[item]))
        return self.split == len(self.weights) or self.fractional - loss >= self._target()

    def _expand(self, item: i64, sign: i64) -> None:
        """Merge the states, which are in order of weight, with their copies that change `item`."""
        self.work += 3
        if not self._may_change(item):
            return
        mark = self._admit(item)
        extra_weight = sign * self.weights[item]
        extra_profit = sign * self.profits[item]
        capacity = self.capacity
        is_exact = self.is_exact
        heaviest = capacity + self.removable
        lightest = capacity - self.addable if is_exact else i64(-FAR)
        rate_in = self._rate(self.next_in)
        rate_out = self._rate(self.next_out)
        target = self._target()
        states = self.states
        end = self.end
        merged = self.spare if len(self.spare) >= 2 * end else filled(3 * end, 0)
        size: i64 = 0
        plain: i64 = 0
        changed: i64 = 0
        richest: i64 = -FAR
        highest = float(-FAR)
        while plain < end or changed < end:
            plain_weight = states[plain + WEIGHT] if plain < end else i64(FAR)
            weight = states[changed + WEIGHT] + extra_weight if changed < end else i64(FAR)
            profit: i64 = -FAR
            path: i64 = 0
            if weight <= plain_weight:
                profit = states[changed + PROFIT] + extra_profit
                path = states[changed + PATH] | mark
                changed += STATE
            if plain_weight <= weight:
                weight = plain_weight
                if states[plain + PROFIT] >= profit:
                    profit = states[plain + PROFIT]
                    path = states[plain + PATH]
                plain += STATE
            if (profit <= richest and not is_exact) or weight < lightest or weight > heaviest:
                continue
            richest = profit
            if profit > self.floor and self._fits(weight):
                self._record(profit, path, NONE)
                target = self._target()
            room = capacity - weight
            bound = float(profit) + float(room) * (rate_in if room >= 0 else rate_out)
            if bound >= target:
                highest = max(highest, bound)
                merged[size + WEIGHT] = weight
                merged[size + PROFIT] = profit
                merged[size + PATH] = path
                size += STATE
        self.work += 20 + 2 * end
        self.spare = states
        self.states = merged
        self.end = size
        self._lower_ceiling(highest)

    def _admit(self, item: i64) -> i64:
        """Add an item to the core, and return its bit in the paths."""
        step = self.core.size
        if step % EPOCH == 0 and step > 0:
            for state in range(0, self.end, STATE):
                self.history.push(self.states[state + PATH])
                self.states[state + PATH] = (self.history.size - 1) << EPOCH
        self.core.push(item)
        return bit(step % EPOCH)

    def _pair(self) -> None:
        """Try each item outside the core with the state that suits it best.

        This finds the full knapsacks that the core would reach only late (Martello, Pisinger and
        Toth 1999).
        """
        for item in range(self.next_out + 1):
            self._try_partner(item, -1)
        for item in range(self.next_in, len(self.weights)):
            self._try_partner(item, 1)
        self.paired_at = self.work

    def _try_partner(self, item: i64, sign: i64) -> None:
        self.work += 2
        if not self._may_change(item):
            return
        states = self.states
        extra_weight = sign * self.weights[item]
        low: i64 = 0
        high = self.end // STATE
        while low < high:
            middle = (low + high) >> 1
            if states[STATE * middle + WEIGHT] + extra_weight <= self.capacity:
                low = middle + 1
            else:
                high = middle
        self.work += 12
        if low > 0:
            state = STATE * (low - 1)
            profit = states[state + PROFIT] + sign * self.profits[item]
            if profit > self.floor and self._fits(states[state + WEIGHT] + extra_weight):
                self._record(profit, states[state + PATH], item)
