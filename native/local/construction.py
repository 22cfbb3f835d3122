"""Gives the decisions their first values, greedily."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.local.evaluation.evaluator import HIDDEN
from unanim.native.local.moves.base import Context
from unanim.native.support.buffers import falses

TRIES: Final = 30
"""With so many, only some dozens of a million queens start under attack (Sosič and Gu 1994)."""


@final
class Construction:
    """A permutation draws on the values that it has not yet used. Other hidden decisions take the
    best of some values, in a random order. The rest start where they cost least.
    """

    def __init__(self, context: Context, given: dict[int, int]) -> None:
        graph = context.graph
        evaluator = context.evaluator
        self.context = context
        self.evaluator = evaluator
        self.permutations = list(context.families.permutations)
        self.waiting = vec[i64]()
        self.next: i64 = 0
        self.unused = vec[i64]()
        self.unused_count: i64 = 0
        self.others = vec[i64]()
        for variable, value in given.items():
            evaluator.assign(variable, value)
        for decision in context.families.decisions:
            if given and decision in given:
                continue
            group = graph.groups.get(decision) if graph.groups else None
            if group is not None and graph.upper[decision] == len(group):
                evaluator.assign(decision, len(group))
            elif evaluator.wiring.roles[decision] == 0:
                is_high = graph.costs[decision] < 0
                evaluator.assign(
                    decision, graph.upper[decision] if is_high else graph.lower[decision]
                )
            elif not context.families.is_permuted[decision]:
                self.others = append(self.others, decision)
        context.random.shuffle(self.others)
        evaluator.settle()
        evaluator.keep()

    def run(self, end: i64) -> bool:
        """Go on until the evaluator has done so much work; True once all have values."""
        while self.evaluator.work < end:
            if self.next < len(self.waiting):
                self._place(self.waiting[self.next])
                self.next += 1
            elif self.permutations:
                self._begin(self.permutations.pop(0))
            elif len(self.others) > 0:
                self.waiting = self.others
                self.others = vec[i64]()
                self.next = 0
                self.unused_count = 0
            else:
                return True
        return False

    def _begin(self, members: vec[i64]) -> None:
        """Members with narrower domains choose first."""
        graph = self.context.graph
        first = graph.lower[members[0]]
        for member in members:
            first = min(first, graph.lower[member])
        is_used = falses(len(members))
        wide = vec[i64](capacity=len(members))
        self.waiting = vec[i64](capacity=len(members))
        for member in members:
            width = graph.upper[member] - graph.lower[member]
            if self.evaluator.shown[member] != HIDDEN:
                is_used[self.evaluator.values[member] - first] = True
            elif width < len(members) - 1 or graph.holes[member] is not None:
                self.waiting = append(self.waiting, member)
            else:
                wide = append(wide, member)
        for member in wide:
            self.waiting = append(self.waiting, member)
        self.unused = vec[i64](capacity=len(members))
        for offset in range(len(members)):
            if not is_used[offset]:
                self.unused = append(self.unused, first + offset)
        self.unused_count = len(self.unused)
        self.next = 0
        self.evaluator.work += 4 * len(members)

    def _place(self, variable: i64) -> None:
        context = self.context
        evaluator = self.evaluator
        graph = context.graph
        best = evaluator.values[variable]
        best_place: i64 = NONE
        least = 1e300
        span = graph.upper[variable] - graph.lower[variable] + 1
        tries = min(2 * (self.unused_count or span), i64(TRIES))
        for attempt in range(tries):
            place: i64 = NONE
            if self.unused_count > 0:
                place = context.random.below(self.unused_count)
                value = self.unused[place]
            else:
                value = graph.nearest(variable, graph.lower[variable] + context.random.below(span))
            evaluator.work += 2
            is_skipped = attempt < tries - 1 and evaluator.would_clash(variable, value, NONE)
            if (is_skipped and place != NONE) or not graph.allows(variable, value):
                continue
            evaluator.assign(variable, value)
            loss = context.loss()
            if loss < least:
                best = value
                best_place = place
                least = loss
            if loss <= 0.0:
                break
            evaluator.undo()
        evaluator.assign(variable, best)
        evaluator.settle()
        evaluator.keep()
        if best_place != NONE:
            self.unused_count -= 1
            self.unused[best_place] = self.unused[self.unused_count]
