"""Traces a broken row or a cost back, at random, to a decision and a value that might help."""

from typing import Final, final

from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.local.evaluation.evaluator import Evaluator
from unanim.native.local.evaluation.functions import LIMIT, steps_for
from unanim.native.local.evaluation.graph import FIT, FREE, Node, Tally, index_of, number_of
from unanim.native.support.bits import bit, highest_bit
from unanim.native.support.randomness import Random

NARROW: Final = 16
PROBES: Final = 6
"""So many terms of a row are drawn before the rest are scanned."""
MAX_DEPTH: Final = 40
HOLDERS_TRIED: Final = 32


@final
class Blame:
    def __init__(self, evaluator: Evaluator, random: Random) -> None:
        self.evaluator = evaluator
        self.graph = evaluator.graph
        self.random = random
        self.variable: i64 = NONE
        self.wish: i64 = 0
        """The change of the variable that would help, or 0 if any might."""

    def trace_row(self, row: i64) -> bool:
        """Set `variable` and `wish`; False if no decision is found."""
        return self._choose_in(row, self._to_flip(row)) and self._descend()

    def trace_cost(self, variable: i64) -> bool:
        """The same, for a term of the objective."""
        graph = self.graph
        best = graph.lower[variable] if graph.costs[variable] > 0 else graph.upper[variable]
        room = best - self.evaluator.values[variable]
        self.variable = variable
        self.wish = room
        if abs(room) > 1 and self.random.below(4) > 0:
            self.wish = self.step_within(abs(room)) * (1 if room > 0 else -1)
        return self._descend()

    def wished_value(self) -> i64:
        old = self.evaluator.values[self.variable]
        value = self.graph.nearest(self.variable, old + self.wish)
        return self.other_value(self.variable) if value == old else value

    def other_value(self, variable: i64) -> i64:
        """In a wide domain, half are near the present one."""
        graph = self.graph
        random = self.random
        old = self.evaluator.values[variable]
        ranks = graph.holes[variable]
        if ranks is not None:
            last = len(ranks.values) - 1
            value = ranks.values[random.below(last)]
            return ranks.values[last] if value == old else value
        lower = graph.lower[variable]
        upper = graph.upper[variable]
        if upper - lower > NARROW and random.below(2) == 0:
            step = self.step_within(upper - lower)
            value = max(lower, min(old + step if random.below(2) == 0 else old - step, upper))
            if value != old:
                return value
        value = lower + self._below(upper - lower)
        return value + 1 if value >= old else value

    def step_within(self, most: i64) -> i64:
        """Each order of magnitude is as likely."""
        return 1 + self._below(bit(self.random.below(highest_bit(most) + 1)))

    def _below(self, limit: i64) -> i64:
        if limit <= 1 << 31:
            return self.random.below(limit)
        return (self.random.below(1 << 31) * (1 << 31) + self.random.below(1 << 31)) % limit

    def _descend(self) -> bool:
        graph = self.graph
        for _depth in range(i64(MAX_DEPTH)):
            variable = self.variable
            row = graph.definitions[variable]
            if row == NONE:
                return graph.is_open(variable)
            node = graph.nodes[row]
            wish = max(-LIMIT, min(self.wish, LIMIT))
            if node.kind != FIT:
                need = self._to_flip(row)
            elif abs(wish) < 1 << 24 or abs(node.coefficient) == 1:
                need = -node.coefficient * wish
            else:
                need = -wish if node.coefficient > 0 else wish
            if node.kind == FIT and node.least == -FREE and need < 0:
                need = min(need + node.most - self.evaluator.total(row), -1)
            if not self._choose_in(row, need):
                return False
        return False

    def _to_flip(self, row: i64) -> i64:
        """The change of a total that takes it into its limits or out of them; 0 if any would."""
        node = self.graph.nodes[row]
        total = self.evaluator.total(row)
        if total < node.least:
            return node.least - total
        if total > node.most:
            return node.most - total
        return node.most + 1 - total if node.least == -FREE else i64(0)

    def _choose_in(self, row: i64, need: i64) -> bool:
        graph = self.graph
        node = graph.nodes[row]
        function = node.function
        tally = node.tally
        self.evaluator.work += 12
        if function is None and tally is None:
            return self._choose_term(row, node, need)
        has_result = node.least == node.most and node.output == NONE
        if has_result and self.random.below(2) == 0 and self._choose_term(row, node, need):
            return True
        if tally is not None:
            return self._choose_member(tally, row, need)
        if function is not None:
            function.wish = 0
            self.variable = function.culprit(self.evaluator.values, need, self.random)
            self.wish = max(-LIMIT, min(function.wish, LIMIT))
        return True

    def _choose_term(self, row: i64, node: Node, need: i64) -> bool:
        graph = self.graph
        values = self.evaluator.values
        start = graph.starts[row]
        count = graph.starts[row + 1] - start
        place: i64 = 0
        for attempt in range(PROBES + count if count > 0 else i64(0)):
            place = self.random.below(count) if attempt < PROBES else place + 1
            if place == count:
                place = 0
            term = graph.terms[start + place]
            variable = index_of(term)
            coefficient = number_of(term)
            is_rising = (need > 0) == (coefficient > 0)
            end = graph.upper[variable] if is_rising else graph.lower[variable]
            is_able = values[variable] != end if need != 0 else graph.is_open(variable)
            if is_able and coefficient != 0 and variable != node.output:
                self.variable = variable
                self.wish = steps_for(need, coefficient)
                self.evaluator.work += 2 * attempt
                return True
        self.evaluator.work += 2 * count
        return False

    def _choose_member(self, tally: Tally, row: i64, need: i64) -> bool:
        if need < 0 or (need == 0 and self.random.below(2) == 0):
            self.variable = self.holder_of(row)
            self.wish = 0
            return self.variable != NONE
        for _attempt in range(i64(PROBES)):
            place = self.random.below(len(tally.members))
            self.variable = tally.members[place]
            value = row - tally.base - tally.offsets[place]
            self.wish = value - self.evaluator.values[self.variable]
            if self.wish != 0 and self.graph.allows(self.variable, value):
                return True
        return False

    def holder_of(self, row: i64) -> i64:
        """A variable that stood in a row of a tally before this move, or NONE."""
        evaluator = self.evaluator
        placement = evaluator.holders.first[row]
        found = placement
        seen: i64 = 0
        while placement != NONE and seen < HOLDERS_TRIED:
            seen += 1
            if seen > 1 and self.random.below(seen) == 0:
                found = placement
            placement = evaluator.holders.following[placement]
        evaluator.work += 2 * seen
        return i64(NONE) if found == NONE else evaluator.wiring.placed[found]
