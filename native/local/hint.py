"""Keeps a search near the values that a user has hinted."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.local.evaluation.evaluator import HIDDEN
from unanim.native.local.moves.base import Context
from unanim.native.local.moves.mix import Mix
from unanim.native.support.buffers import filled

IDLE_ROUNDS: Final = 60
"""The failed tries for each decision that differs, after which its change counts as needed."""


@final
class Hint:
    def __init__(self, context: Context, decisions: dict[int, int]) -> None:
        self.context = context
        self.evaluator = context.evaluator
        self.values = filled(len(context.graph.lower), HIDDEN)
        for variable, value in decisions.items():
            self.values[variable] = value
        self.counted_in = filled(len(self.values), 0)
        self.counts: i64 = 0

    def departures(self) -> i64:
        """How many more decisions differ from the hint after the move under way."""
        values = self.evaluator.values
        changed = self.evaluator.changed
        self.counts += 1
        count: i64 = 0
        for at in range(0, changed.size, 2):
            variable = changed.items[at]
            hinted = self.values[variable]
            if hinted != HIDDEN and self.counted_in[variable] != self.counts:
                self.counted_in[variable] = self.counts
                count += i64(changed.items[at + 1] == hinted) - i64(values[variable] == hinted)
        return count

    def take_back_changes(self, end: i64) -> None:
        """From a solution, go back towards the hint through solutions, up to so much work."""
        context = self.context
        evaluator = self.evaluator
        mix = Mix(context)
        context.reset_weights()
        differing = self._differing()
        idle: i64 = 0
        while idle < IDLE_ROUNDS * len(differing) and evaluator.work < end:
            variable = differing[context.random.below(len(differing))]
            idle += 1
            count: i64 = 0
            if evaluator.values[variable] == self.values[variable]:
                continue
            if mix.make_towards(variable, self.values[variable]):
                evaluator.settle()
                count = self.departures() if evaluator.broken_count == 0 else i64(1)
                if count > 0:
                    evaluator.undo()
                else:
                    differing = self._with_changed(differing)
                    evaluator.keep()
            idle = 0 if count < 0 else idle
            mix.note(1.0 if count < 0 else 0.0)

    def _differing(self) -> vec[i64]:
        found = vec[i64]()
        for variable in self.context.families.decisions:
            if (
                self.values[variable] != HIDDEN
                and self.values[variable] != self.evaluator.values[variable]
            ):
                found = append(found, variable)
        return found

    def _with_changed(self, differing: vec[i64]) -> vec[i64]:
        """With the decisions that the move takes away from the hint, in place of any gone back."""
        changed = self.evaluator.changed
        values = self.evaluator.values
        for at in range(0, changed.size, 2):
            variable = changed.items[at]
            if changed.items[at + 1] == self.values[variable] != values[variable]:
                place: i64 = 0
                while (
                    place < len(differing)
                    and values[differing[place]] != self.values[differing[place]]
                ):
                    place += 1
                self.evaluator.work += place
                if place == len(differing):
                    differing = append(differing, variable)
                differing[place] = variable
        return differing
