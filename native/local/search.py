"""Decides which local search runs next, for how long and from where."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.local.annealing import Annealing
from unanim.native.local.construction import Construction
from unanim.native.local.evaluation.evaluator import HIDDEN, Evaluator
from unanim.native.local.moves.base import Context
from unanim.native.local.record import Record
from unanim.native.local.tune import tuned
from unanim.native.local.weighting import Weighting
from unanim.native.support.buffers import filled
from unanim.native.support.randomness import Random

MENDING: Final = 0
ANNEALING: Final = 1
WEIGHTING: Final = 2

PATIENCES: Final = (4, 400, 40)
"""How many moves without a gain make a local minimum, for each value of a usual decision."""
LEAST_RUN: Final = 1 << 18
RUN_PER_SETUP: Final = 4


@final
class LocalSearch:
    """It mends broken rows until it has a solution, and then improves that in runs that double."""

    def __init__(self, evaluator: Evaluator, random: Random, start: dict[int, int]) -> None:
        self.evaluator = evaluator
        self.first_length = LEAST_RUN + RUN_PER_SETUP * evaluator.work
        self.context = Context(evaluator, random)
        self.record = Record(evaluator)
        self.construction: Construction | None = Construction(
            self.context, evaluator.graph.decisions_in(start) if start else {}
        )
        self.weighting = Weighting(self.context, self.record)
        self.annealing: Annealing | None = None
        self.phase: i64 = MENDING
        self.runs: i64 = 0
        self.mending_runs: i64 = 0
        self.run_end: i64 = 0
        self.length = self.first_length

    def stay_near(self, hint: dict[int, int]) -> None:
        """Until the first solution, change as few of these values as possible."""
        graph = self.evaluator.graph
        hinted = self.weighting.hinted = filled(len(graph.lower), HIDDEN)
        for variable, value in graph.decisions_in(hint).items():
            hinted[variable] = value

    def move_to(self, values: dict[int, int]) -> None:
        """Go on from these values of the problem's variables, with a new record."""
        evaluator = self.evaluator
        for variable, value in evaluator.graph.decisions_in(values).items():
            evaluator.assign(variable, value)
        evaluator.settle()
        evaluator.keep()
        evaluator.work += 20 * len(values)
        self.record.forget()
        self.record.note()
        self.phase = MENDING
        self.run_end = 0

    def shake(self) -> None:
        """Leave the record, which a constraint that the graph lacks has ruled out."""
        context = self.context
        decisions = context.families.decisions
        self.evaluator.restore()
        for _change in range(1 + (len(decisions) >> 2)):
            variable = decisions[context.random.below(len(decisions))]
            self.evaluator.assign(variable, context.blame.other_value(variable))
        self.move_to({})

    def is_between_runs(self) -> bool:
        annealing = self.annealing
        if self.phase == ANNEALING and annealing is not None:
            return annealing.is_done()
        return self.phase == MENDING or self.evaluator.work >= self.run_end

    def run(self, work: i64) -> None:
        """It returns early at its first solution, and at the end of a run."""
        evaluator = self.evaluator
        end = evaluator.work + work
        construction = self.construction
        if construction is not None:
            if not construction.run(end):
                return
            self.construction = None
            self.record.note()
            if self.record.broken == 0:
                return
        if self.record.broken > 0:
            self._mend(end)
            return
        if self.is_between_runs():
            self._start_run()
        annealing = self.annealing
        if self.phase == ANNEALING and annealing is not None:
            annealing.run(end)
        else:
            self.weighting.run(min(end, self.run_end))

    def _mend(self, end: i64) -> None:
        """A run that has long brought nothing gives way to a longer one with another patience."""
        evaluator = self.evaluator
        broken = self.record.broken
        if evaluator.work >= self.run_end:
            self.weighting.start(
                PATIENCES[self.mending_runs % len(PATIENCES)]
                * self.context.families.usual_choices(),
                0.0,
            )
            self.mending_runs += 1
            broken += 1
        self.weighting.run(end)
        if self.record.broken < broken:
            self.run_end = evaluator.work + 16 * self.first_length * self.mending_runs

    def _start_run(self) -> None:
        evaluator = self.evaluator
        annealing = self.annealing
        if annealing is None:
            annealing = self.annealing = Annealing(self.context, self.record)
        self.weighting.hinted = vec[i64]()
        evaluator.restore()
        self.phase = ANNEALING
        if self.runs == 0:
            annealing.start(self.length, 0.0, 0.0)
        elif tuned("WEIGHTING", 0) > 0:
            self.phase = WEIGHTING
            self.weighting.start(
                int(tuned("WEIGHTING", 0)), tuned("OSTEP", 1.0) / annealing.loss_at(0.5)
            )
            self.run_end = evaluator.work + self.length
        else:
            hot = tuned("HOT", tuned("HEAT", 0.3) * annealing.loss_at(0.5))
            cold = tuned("COLD", tuned("CHILL", 0.2) * annealing.loss_at(0.02))
            annealing.start(int(tuned("LENGTH", float(self.length))), max(hot, cold), cold)
        self.runs += 1
        self.length *= 2
