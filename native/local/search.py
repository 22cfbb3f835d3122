"""Decides which local search runs next, for how long and from where."""

from typing import Final, final

from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.local.annealing import Annealing
from unanim.native.local.construction import Construction
from unanim.native.local.evaluation.evaluator import Evaluator
from unanim.native.local.hint import Hint
from unanim.native.local.moves.base import Context
from unanim.native.local.record import Record
from unanim.native.local.weighting import Weighting
from unanim.native.settings import Settings
from unanim.native.support.buffers import filled, floats
from unanim.native.support.randomness import Random

# The methods that improve a solution.
ANNEALING: Final = 0
WEIGHTING: Final = 1
GREEDY: Final = 2
METHODS: Final = 3

PATIENCES: Final = (4, 0, 400, 40)
"""How many moves without a gain make a local minimum, for each value of a usual decision."""
IMPROVING_PATIENCE: Final = 16
OBJECTIVE_STEP: Final = 0.5
"""By so much, the weight of a median loss rises at a local minimum that breaks no row."""
LEAST_RUN: Final = 1 << 18
"""About a millisecond."""
LEAST_SHARE: Final = 0.03
SOFT_SHARE: Final = 1.0
"""Annealing's least share among soft rules, where it loses the short runs and wins the long."""


@final
class LocalSearch:
    """It mends broken rows until it has a solution. Then the methods take turns at improving the
    best one, each in runs that double, and with a share of the work that follows its gains.
    """

    def __init__(
        self, evaluator: Evaluator, settings: Settings, start: dict[int, int], is_hint: bool
    ) -> None:
        self.evaluator = evaluator
        self.first_length = settings.delay(LEAST_RUN) + 2 * evaluator.work
        self.context = Context(evaluator, Random(settings.seed))
        self.record = Record(evaluator)
        decisions = evaluator.graph.decisions_in(start) if start else {}
        self.construction: Construction | None = Construction(self.context, decisions)
        self.weighting = Weighting(self.context, self.record)
        self.weighting.hint = Hint(self.context, decisions) if is_hint else None
        self.annealing: Annealing | None = None
        self.choices = self.context.families.usual_choices()
        self.mending_runs: i64 = 0
        self.runs: i64 = 0
        self.method: i64 = NONE
        """That of the run under way."""
        self.length = self.first_length
        self.run_end: i64 = 0
        self.objective_before: i64 = 0
        self.spent = filled(METHODS, 0)
        self.dues = floats(METHODS, 0.0)
        self.credits = floats(METHODS, 0.5)
        self.gains = floats(METHODS, 0.0)
        """What each method's last run brought."""

    def move_to(self, values: dict[int, int]) -> None:
        """Between runs, go on from these values of the problem's variables, with a new record."""
        evaluator = self.evaluator
        for variable, value in evaluator.graph.decisions_in(values).items():
            evaluator.assign(variable, value)
        evaluator.settle()
        evaluator.keep()
        evaluator.work += 20 * len(values)
        self.record.forget()
        self.record.note()
        self.weighting.hint = None
        self.method = NONE
        self.run_end = 0

    def shake(self) -> None:
        """Leave the record, which a constraint that the graph lacks has ruled out."""
        context = self.context
        decisions = context.families.decisions
        self.record.restore()
        for _change in range(1 + (len(decisions) >> 2)):
            variable = decisions[context.random.below(len(decisions))]
            context.take(variable, context.blame.other_value(variable))
        self.move_to({})

    def is_between_runs(self) -> bool:
        return self.method == NONE and self.construction is None

    def run(self, work: i64) -> None:
        """It returns early at its first solution, and at the end of a run."""
        evaluator = self.evaluator
        end = evaluator.work + work
        construction = self.construction
        if construction is not None:
            if construction.run(end):
                self.construction = None
                self.record.note()
        elif self.record.broken > 0:
            self._mend(end)
        else:
            self._improve(end)

    def _mend(self, end: i64) -> None:
        """A run that has long brought nothing gives way to a longer one with another patience."""
        evaluator = self.evaluator
        broken = self.record.broken
        if evaluator.work >= self.run_end:
            patience: i64 = PATIENCES[self.mending_runs % len(PATIENCES)]
            self.weighting.start(patience * self.choices, 0.0)
            self.mending_runs += 1
            broken += 1
        self.weighting.run(end)
        if self.record.broken < broken:
            self.run_end = evaluator.work + 8 * self.first_length * self.mending_runs
        hint = self.weighting.hint
        if self.record.broken == 0 and hint is not None:
            hint.take_back_changes(evaluator.work + self.first_length)
            self.record.forget()
            self.record.note()

    def _improve(self, end: i64) -> None:
        annealing = self.annealing
        if annealing is None:
            annealing = self.annealing = Annealing(self.context, self.record)
        if self.method == NONE:
            self._start_run(annealing)
        if self.method == ANNEALING:
            annealing.run(end)
        else:
            self.weighting.run(min(end, self.run_end))
        if annealing.is_done() if self.method == ANNEALING else self.evaluator.work >= self.run_end:
            self._end_run()

    def _start_run(self, annealing: Annealing) -> None:
        """The first run is a descent, which also shows how much moves lose near a good solution."""
        self.weighting.hint = None
        self.record.restore()
        self.objective_before = self.record.objective
        self.method = ANNEALING
        for method in range(i64(METHODS)):
            if self.dues[method] < self.dues[self.method]:
                self.method = method
        self.length = self.first_length + self.spent[self.method]
        self.run_end = self.evaluator.work + self.length
        if self.method == ANNEALING:
            annealing.start(self.length, self.runs == 0)
        else:
            patience = i64(0) if self.method == GREEDY else IMPROVING_PATIENCE * self.choices
            self.weighting.start(patience, OBJECTIVE_STEP / annealing.loss_at(0.5))

    def _end_run(self) -> None:
        """Gains shrink over time, so each is measured against the other methods' latest."""
        method = self.method
        self.method = NONE
        self.runs += 1
        if self.runs == 1:
            return
        gain = self.gains[method] = float(self.objective_before - self.record.objective)
        total = 0.0
        for each in self.gains:
            total += each
        self.credits[method] += 0.5 * ((gain / total if gain > 0.0 else 0.0) - self.credits[method])
        self.spent[method] += self.length
        least = SOFT_SHARE if method == ANNEALING and self._has_soft_costs() else LEAST_SHARE
        self.dues[method] += float(self.length) / (least + self.credits[method] ** 2)

    def _has_soft_costs(self) -> bool:
        """Whether most terms of the objective follow from rows, and are no prices of values."""
        graph = self.evaluator.graph
        balance: i64 = 0
        for variable in range(graph.size):
            row = graph.definitions[variable]
            if graph.costs[variable] != 0:
                balance += -1 if row == NONE or graph.is_value_test(row) else 1
        return balance > 0
