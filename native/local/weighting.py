"""A descent that leaves local minima by raising the weights of broken rows (Morris 1993).

With an objective, that gains weight whenever all rows hold, as in ViolationLS (Davies, Didier and
Perron 2024).
"""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.local.evaluation.evaluator import HIDDEN
from unanim.native.local.moves.base import Context
from unanim.native.local.moves.mix import AT_COST, AT_VIOLATION, Mix
from unanim.native.local.record import Record

TOLERANCE: Final = 1e-9
CHANGE_LOSS: Final = 0.2
"""What it costs a decision to leave its hinted value, beside a broken row of weight 1."""


@final
class Weighting:
    def __init__(self, context: Context, record: Record) -> None:
        self.context = context
        self.evaluator = context.evaluator
        self.record = record
        self.mix = Mix(context)
        self.patience: i64 = 0
        """How many moves without a gain make a local minimum."""
        self.failures: i64 = 0
        self.objective_step = 0.0
        """0 if it only looks for a solution."""
        self.hinted = vec[i64]()
        """If not empty, the value to stay near for each decision, or HIDDEN."""

    def start(self, patience: i64, objective_step: float) -> None:
        self.patience = patience
        self.objective_step = objective_step
        self.context.objective_weight = 0.0
        self.context.tolerance = TOLERANCE
        self.evaluator.reset_weights()

    def run(self, end: i64) -> None:
        """Until the evaluator has done so much work, or no row is broken and nothing is wanted."""
        context = self.context
        evaluator = self.evaluator
        broken = evaluator.broken
        is_optimising = self.objective_step > 0.0
        while evaluator.work < end and (broken.size > 0 or is_optimising):
            is_dear = is_optimising and evaluator.objective >= self.record.objective
            is_saving = broken.size == 0 or (is_dear and context.random.below(2) == 0)
            loss = 1.0
            if self.mix.make(AT_COST if is_saving else AT_VIOLATION):
                loss = context.loss()
                if len(self.hinted) > 0:
                    loss += CHANGE_LOSS * float(self._departures())
                if loss > TOLERANCE:
                    evaluator.undo()
                else:
                    evaluator.keep()
                    self.record.note()
            has_gained = loss < -TOLERANCE
            self.mix.note(1.0 if has_gained else 0.0)
            self.failures = 0 if has_gained else self.failures + 1
            if self.failures > self.patience + broken.size:
                self._raise_weights()

    def _departures(self) -> i64:
        """How many more decisions differ from the hint after the move."""
        evaluator = self.evaluator
        changed = evaluator.changed
        count: i64 = 0
        for at in range(0, changed.size, 2):
            variable = changed.items[at]
            hinted = self.hinted[variable]
            is_first = hinted != HIDDEN
            for earlier in range(0, at if is_first else i64(0), 2):
                is_first = is_first and changed.items[earlier] != variable
            if is_first:
                count += i64(changed.items[at + 1] == hinted) - i64(
                    evaluator.values[variable] == hinted
                )
        return count

    def _raise_weights(self) -> None:
        evaluator = self.evaluator
        broken = evaluator.broken
        self.failures = 0
        for place in range(broken.size):
            evaluator.add_weight(broken.items[place], 1.0)
        if broken.size == 0:
            self.context.objective_weight += self.objective_step
        evaluator.work += 3 * broken.size
