"""A descent that leaves local minima by raising the weights of broken rows (Morris 1993).

With an objective, that gains weight whenever all rows hold, as in ViolationLS (Davies, Didier and
Perron 2024).
"""

from typing import Final, final

from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.local.hint import Hint
from unanim.native.local.moves.base import Context
from unanim.native.local.moves.mix import AT_COST, AT_VIOLATION, Mix
from unanim.native.local.record import Record
from unanim.native.support.buffers import filled

TOLERANCE: Final = 1e-9
SAMPLES: Final = 48
"""The changes that a greedy step compares; with 24, set covers ended 5% dearer."""
TENURE: Final = 3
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
        """How many moves without a gain make a local minimum. With 0, each step is greedy."""
        self.failures: i64 = 0
        self.objective_step = 0.0
        """0 if it only looks for a solution."""
        self.steps: i64 = 0
        self.changed_at = filled(len(context.graph.lower), -TENURE - 1)
        self.best_variable: i64 = NONE
        self.best_value: i64 = 0
        self.least_loss = 0.0
        self.hint: Hint | None = None
        """The values to stay near, if any."""

    def start(self, patience: i64, objective_step: float) -> None:
        self.patience = patience
        self.objective_step = objective_step
        self.context.objective_weight = 0.0
        self.context.tolerance = TOLERANCE
        self.context.reset_weights()

    def run(self, end: i64) -> None:
        """Until the evaluator has done so much work, or no row is broken and nothing is wanted."""
        context = self.context
        evaluator = self.evaluator
        broken = evaluator.broken
        hint = self.hint
        is_optimising = self.objective_step > 0.0
        while evaluator.work < end and (broken.size > 0 or is_optimising):
            is_dear = is_optimising and evaluator.objective >= self.record.objective
            if self.patience == 0:
                self._step_greedily(is_dear)
                continue
            is_saving = broken.size == 0 or (is_dear and context.random.below(2) == 0)
            loss = 1.0
            if self.mix.make(AT_COST if is_saving else AT_VIOLATION):
                loss = context.loss()
                if hint is not None:
                    loss += CHANGE_LOSS * float(hint.departures())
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

    def _step_greedily(self, is_dear: bool) -> None:
        """Make the best of some single changes, even if it loses, as in Feasibility Jump
        (Luteberget and Sartor 2023). What has just changed is tabu.
        """
        evaluator = self.evaluator
        random = self.context.random
        blame = self.context.blame
        broken = evaluator.broken
        costly = evaluator.costly
        self.steps += 1
        self.best_variable = NONE
        evaluator.work += 20
        if costly.size > 0 and (is_dear or broken.size == 0):
            for _sample in range(min(2 * costly.size, i64(SAMPLES))):
                if blame.trace_cost(costly.items[random.below(costly.size)]):
                    self._consider(blame.variable, blame.wished_value())
        if broken.size > 0 and (self.best_variable == NONE or self.least_loss > -TOLERANCE):
            self.best_variable = NONE
            row = broken.items[random.below(broken.size)]
            length = evaluator.graph.starts[row + 1] - evaluator.graph.starts[row]
            for _sample in range(min(2 * length + 2, i64(SAMPLES))):
                if blame.trace_row(row):
                    self._consider(blame.variable, blame.wished_value())
        if self.best_variable == NONE or self.least_loss > -TOLERANCE:
            self._raise_weights()
        if self.best_variable != NONE:
            self.changed_at[self.best_variable] = self.steps + random.below(TENURE)
            self.context.take(self.best_variable, self.best_value)
            evaluator.settle()
            evaluator.keep()
            self.record.note()

    def _consider(self, variable: i64, value: i64) -> None:
        """Of equal losses, the decision that has rested longer wins."""
        best = self.best_variable
        is_known = variable == best and value == self.best_value
        if is_known or self.steps - self.changed_at[variable] <= TENURE:
            return
        self.context.take(variable, value)
        loss = self.context.loss()
        self.evaluator.undo()
        is_older = best != NONE and self.changed_at[variable] < self.changed_at[best]
        if best == NONE or loss < self.least_loss + (TOLERANCE if is_older else -TOLERANCE):
            self.best_variable = variable
            self.best_value = value
            self.least_loss = loss

    def _raise_weights(self) -> None:
        evaluator = self.evaluator
        broken = evaluator.broken
        self.failures = 0
        count = broken.size if self.patience > 0 else min(broken.size, i64(SAMPLES))
        for place in range(count):
            is_all = count == broken.size
            row = broken.items[place if is_all else self.context.random.below(broken.size)]
            evaluator.weights.add(row, 1.0)
        if broken.size == 0:
            self.context.objective_weight += self.objective_step
        evaluator.work += 3 * count
