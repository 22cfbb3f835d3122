"""Moves that look at the effect of one change to choose the next."""

from typing import Final, final

from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.local.evaluation.evaluator import STRIDE, VIOLATION
from unanim.native.local.moves.base import Context, Move
from unanim.native.local.moves.families import Family
from unanim.native.support.buffers import Stack

TRACES: Final = 4
VALUES_TRIED: Final = 8
MOST_RUINED: Final = 6
RELATIVES_TRIED: Final = 40


@final
class Chain(Move):
    """An ejection chain (Glover 1996): each link mends a row that the links before have harmed.

    Where any other value would mend it, a link takes the value that was given up before. With just
    two values in play, that is a Kempe chain.
    """

    def __init__(self, context: Context, family: Family, links: i64, is_kempe: bool) -> None:
        super().__init__(context, family)
        self.links = links
        self.is_kempe = is_kempe
        self.moved = Stack()
        self.harmed = Stack()
        """Pairs of a row and its violation before the link that harmed it."""

    def make(self, variable: i64, value: i64) -> None:
        context = self.context
        evaluator = self.evaluator
        blame = context.blame
        vacated = evaluator.values[variable]
        first_value = value
        self.moved.clear()
        self.harmed.clear()
        for link in range(self.links):
            logged = evaluator.log_size
            self.moved.push(variable)
            context.take(variable, value)
            if context.loss() <= context.tolerance and (link > 0 or not self.is_kempe):
                return
            if link == self.links - 1 or not self._trace_harm(logged):
                return
            variable = blame.variable
            old = evaluator.values[variable]
            value = first_value if self.is_kempe and old == vacated else vacated
            is_free = blame.wish == 0 and (self.is_kempe or self.random.below(2) == 0)
            if not is_free or value == old or not context.graph.allows(variable, value):
                value = blame.wished_value()
            if not self.is_kempe:
                vacated = old

    def _trace_harm(self, logged: i64) -> bool:
        """Find a decision, not yet moved, behind a row that is worse than it was."""
        evaluator = self.evaluator
        harmed = self.harmed
        log = evaluator.log
        for at in range(logged, evaluator.log_size, STRIDE):
            if evaluator.violation(log[at]) > log[at + VIOLATION]:
                harmed.push_pair(log[at], log[at + VIOLATION])
        evaluator.work += (evaluator.log_size - logged) >> 1
        traces: i64 = 0
        while harmed.size > 0 and traces < TRACES:
            at = 2 * self.random.below(harmed.size >> 1)
            row = harmed.items[at]
            if evaluator.violation(row) <= harmed.items[at + 1]:
                harmed.items[at + 1] = harmed.items[harmed.size - 1]
                harmed.items[at] = harmed.items[harmed.size - 2]
                harmed.size -= 2
                continue
            traces += 1
            if self.context.blame.trace_row(row) and not self._has_moved():
                return True
        return False

    def _has_moved(self) -> bool:
        for place in range(self.moved.size):
            if self.moved.items[place] == self.context.blame.variable:
                return True
        return False


@final
class Rebuild(Move):
    """Ruin and recreate (Schrimpf et al. 2000): takes some related decisions out of play, and
    gives each in turn the best of some values.

    They lie next to each other along an axis or, with NONE, have the old or the new value.
    """

    def __init__(self, context: Context, family: Family, axis: i64, most: i64) -> None:
        super().__init__(context, family)
        self.axis = axis
        self.most = most
        self.ruined = Stack()
        self.values = Stack()

    def make(self, variable: i64, value: i64) -> None:
        evaluator = self.evaluator
        ruined = self.ruined
        ruined.clear()
        ruined.push(variable)
        count = 2 + self.random.below(self.most - 1) if self.most > 1 else i64(1)
        if self.axis == NONE:
            self._ruin_alike(variable, value, count)
        else:
            self._ruin_line(variable, count)
        self.values.clear()
        self.values.push(value)
        for place in range(ruined.size):
            self.values.push(evaluator.values[ruined.items[place]])
            evaluator.hide(ruined.items[place])
        for place in range(ruined.size):
            self._recreate(ruined.items[place], place == 0)

    def _ruin_line(self, variable: i64, count: i64) -> None:
        family = self.family
        cell = self.context.families.cell_of[variable]
        own = family.coordinate(cell, self.axis)
        direction = 2 * self.random.below(2) - 1
        for step in range(1, count):
            if 0 <= own + step * direction < family.shape[self.axis]:
                other = family.cells[cell + step * direction * family.strides[self.axis]]
                if other != NONE:
                    self.ruined.push(other)

    def _ruin_alike(self, variable: i64, value: i64, count: i64) -> None:
        values = self.evaluator.values
        members = self.family.members
        ruined = self.ruined
        for attempt in range(i64(RELATIVES_TRIED)):
            if ruined.size == count:
                return
            other = self.context.holder(variable, values[variable] if attempt & 1 else value)
            if other == NONE:
                other = members[self.random.below(len(members))]
            is_new = values[other] == value or values[other] == values[variable]
            for place in range(ruined.size):
                is_new = is_new and ruined.items[place] != other
            if is_new:
                ruined.push(other)
            self.evaluator.work += 3

    def _recreate(self, variable: i64, must_change: bool) -> None:
        """It tries all values of a small domain; else those given up, and some at random."""
        context = self.context
        graph = context.graph
        evaluator = self.evaluator
        old = evaluator.values[variable]
        span = graph.upper[variable] - graph.lower[variable] + 1
        best = old
        least = 1e300
        turn = self.random.below(min(span, i64(VALUES_TRIED)))
        for attempt in range(min(span, i64(VALUES_TRIED))):
            if span <= VALUES_TRIED:
                value = graph.lower[variable] + (attempt + turn) % span
            elif attempt < self.values.size:
                value = self.values.items[attempt]
            else:
                value = context.blame.other_value(variable)
            if graph.allows(variable, value) and not (must_change and value == old):
                evaluator.assign(variable, value)
                loss = context.loss()
                if loss < least:
                    best = value
                    least = loss
        evaluator.assign(variable, best)
