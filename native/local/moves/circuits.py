"""Moves that keep a circuit one tour. The family's cells are the successors of the nodes."""

from typing import Final, final

from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.local.moves.base import Context, Move
from unanim.native.local.moves.families import Family
from unanim.native.support.buffers import Stack

LONGEST_RELOCATED: Final = 3
LONGEST_REVERSED: Final = 50


class TourMove(Move):
    """It gathers its arcs first, and makes no change unless the domains allow them all."""

    def __init__(self, context: Context, family: Family) -> None:
        super().__init__(context, family)
        self.arcs = Stack()

    def following(self, node: i64) -> i64:
        return self.evaluator.values[self.family.cells[node]]

    def preceding(self, variable: i64, node: i64) -> i64:
        holder = self.context.holder(variable, node)
        families = self.context.families
        is_own = holder != NONE and families.family_of[holder] == families.family_of[variable]
        return families.cell_of[holder] if is_own else i64(NONE)

    def link(self) -> None:
        arcs = self.arcs
        cells = self.family.cells
        is_allowed = True
        for at in range(0, arcs.size, 2):
            tail = cells[arcs.items[at]]
            is_allowed = is_allowed and self.context.graph.allows(tail, arcs.items[at + 1])
        for at in range(0, arcs.size if is_allowed else i64(0), 2):
            self.evaluator.assign(cells[arcs.items[at]], arcs.items[at + 1])
        self.evaluator.work += 2 * arcs.size
        arcs.clear()


@final
class Relocate(TourMove):
    """A few nodes that begin at the value come to follow the variable's node.

    In a subcircuit, this also takes a skipped node in; a node that is to follow itself drops out.
    """

    def make(self, variable: i64, value: i64) -> None:
        arcs = self.arcs
        node = self.context.families.cell_of[variable]
        after = self.following(node)
        before = self.preceding(variable, value)
        if before == NONE:
            return
        if value == node or after == node:
            arcs.push_pair(before, after)
            arcs.push_pair(node, value)
        else:
            last = value
            for _step in range(self.random.below(LONGEST_RELOCATED)):
                if self.following(last) != node:
                    last = self.following(last)
            if before != value:
                arcs.push_pair(before, self.following(last))
            arcs.push_pair(node, value)
            arcs.push_pair(last, after)
        self.link()


@final
class TwoOpt(TourMove):
    """Reverses the path that follows the variable's node, up to the value if that is near."""

    def make(self, variable: i64, value: i64) -> None:
        arcs = self.arcs
        node = self.context.families.cell_of[variable]
        first = self.following(node)
        last = first
        longest = i64(LONGEST_REVERSED)
        if not self.context.is_aimed:
            longest = self.context.blame.step_within(LONGEST_REVERSED)
        while last != value and self.following(last) != node and arcs.size < 2 * longest:
            arcs.push_pair(self.following(last), last)
            last = self.following(last)
        if last != first:
            arcs.push_pair(first, self.following(last))
            arcs.push_pair(node, last)
        self.link()
