"""Dispatch rules, and the steps of simulated annealing on recipes."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.local.moves.blame import Blame
from unanim.native.settings import Settings
from unanim.native.specialists.scheduling.annealing.lists.appraisal import Appraisal
from unanim.native.specialists.scheduling.annealing.lists.moves import Moves
from unanim.native.specialists.scheduling.annealing.lists.precedence import Precedence
from unanim.native.specialists.scheduling.annealing.lists.queues import QUEUE_RULES
from unanim.native.specialists.scheduling.annealing.lists.rules import REACH, RULE_COUNT, Rules
from unanim.native.specialists.scheduling.annealing.lists.urgency import Urgency
from unanim.native.specialists.scheduling.annealing.placing.serial import Recipe, Serial
from unanim.native.specialists.scheduling.annealing.thermostat import Thermostat
from unanim.native.specialists.scheduling.reading.activities import POINTS, START, Plant
from unanim.native.support.periods import FAR
from unanim.native.support.randomness import Random

MENDING_RATE: Final = 0.05
WAIT_SHARE: Final = 0.15
"""Of the moves, those that change a wait, in a plant whose rules need waits."""
STRETCHES: Final = [1.0, 1.25, 1.5, 2.0, 3.0, 5.0, 10.0]
"""The times over which jobs are staggered, as multiples of a dense schedule's length."""
THRIFTS: Final = [2, 4, 8, 16]
VARIANTS: Final = len(THRIFTS) + 4 + QUEUE_RULES


@final
class Outcome:
    """A recipe with the schedule that it gave."""

    def __init__(self, recipe: Recipe, serial: Serial, violation: float, objective: i64) -> None:
        self.recipe = recipe.copy()
        self.times = serial.times[:]
        self.chosen = serial.chosen[:]
        self.violation = violation
        self.objective = objective

    def starts(self) -> vec[i64]:
        return vec[i64]([self.times[slot] for slot in range(START, len(self.times), POINTS)])

    def is_beaten_by(self, violation: float, objective: i64) -> bool:
        return violation < self.violation or (
            violation == self.violation and objective < self.objective
        )


@final
class ListSearch:
    """Its moves are of whole jobs or of single activities. It keeps the best schedule."""

    def __init__(self, plant: Plant, appraisal: Appraisal, settings: Settings) -> None:
        self.appraisal = appraisal
        self.random = Random(settings.seed)
        self.serial = Serial(plant)
        self.precedence = Precedence(plant)
        urgency = Urgency(self.precedence, appraisal, settings)
        self.rules = Rules(self.precedence, urgency)
        self.moves = Moves(self.precedence, urgency, self.random)
        self.tried = 0
        """How many of the rules and their variants."""
        self.length = 1.0
        self.best: Outcome | None = None
        self.best_of_jobs: Outcome | None = None
        self.moves_jobs = False
        self.blame = Blame(appraisal.evaluator, self.random)
        self.needs_waits = False
        """Whether a rule about times was broken while no schedule was valid."""
        self.has_staggered = False
        self.mending = Thermostat(self.random, MENDING_RATE, MENDING_RATE)
        """That of the violation, while there is one."""
        self.violation = 0.0
        self.objective: i64 = 0
        self.stale: i64 = 0
        """From this position on, the last schedule is not that of the kept recipe."""
        self.own_work: i64 = 0

    def work(self) -> i64:
        parts = self.serial.work() + self.appraisal.work() + self.moves.work + self.rules.work
        return parts + self.own_work

    def is_dispatching(self) -> bool:
        return self.tried < RULE_COUNT + VARIANTS

    def can_move(self) -> bool:
        return self.moves.free < self.moves.size

    def adopt(self, values: dict[int, int]) -> None:
        """Go on from a hint or another worker's solution, if that gives a better recipe."""
        kept = self.moves.recipe
        for reach in [i64(0), i64(REACH)]:
            recipe = self.rules.following(values)
            recipe.reach = reach
            self._start_from(recipe, False)
        if self.precedence.has_cycles:
            activities = self.serial.activities
            starts = vec[i64]([values.get(each.start, -FAR >> 1) for each in activities])
            self.repeat(starts, self.serial.chosen)
        if not self.is_dispatching():
            self._start_from(kept, self.moves_jobs)

    def repeat(self, starts: vec[i64], chosen: vec[i64]) -> None:
        """Judge a schedule from elsewhere. What it breaks here makes activities start later."""
        size = self.moves.size
        recipe = self.rules.listed([float(starts[number]) for number in range(size)])
        recipe.options = chosen[:size]
        recipe.reach = 0
        for number in range(size if self.precedence.has_cycles else i64(0)):
            recipe.waits[number] = max(recipe.waits[number], starts[number])
        self._start_from(recipe, False)

    def dispatch(self) -> None:
        rules = self.rules
        variant = self.tried - RULE_COUNT
        known = self.best_of_jobs
        self.tried += 1
        if variant < 0 or known is None:
            self._start_from(rules.recipe(self.tried - 1, self.length), True)
            if self.tried == 1:
                starts = [int(time) for time in self.serial.times]
                self.length = max(float(max(starts) - min(starts)), 1.0)
            return
        recipe = known.recipe.copy()
        variant -= len(THRIFTS)
        if variant < 0:
            recipe.thrift = THRIFTS[variant]
        elif variant == 0:
            recipe.reach = 0
        elif variant == 1:
            rules.economise(recipe)
        elif variant == 2:
            for number in range(len(recipe.waits)):
                recipe.waits[number] = -FAR
        elif variant == 3:
            recipe.order = rules.by_latest_starts().order
        else:
            recipe.order = rules.without_delay(variant - 4).order
            recipe.reach = REACH
        self._start_from(recipe, variant < 3)

    def _start_from(self, recipe: Recipe, lists_jobs: bool) -> None:
        self.moves.start_from(recipe)
        self.serial.run(recipe, 0)
        self._appraise()
        self._keep(lists_jobs, False)

    def begin(self, moves_jobs: bool) -> None:
        """Go on from the best recipe that suits this sort of move."""
        if self.needs_waits and not self.has_staggered:
            self._stagger()
        best = self.best
        of_jobs = self.best_of_jobs
        assert best is not None and of_jobs is not None
        self.moves_jobs = moves_jobs
        if moves_jobs:
            self._start_from(of_jobs.recipe.copy(), True)
            return
        self._start_from(self._by_starts(best, of_jobs.recipe.reach), False)
        if self.violation > best.violation or self.objective > best.objective:
            self._start_from(best.recipe.copy(), False)

    def _stagger(self) -> None:
        """Jobs that seldom meet keep most rules about their times, or can be mended one by one."""
        self.has_staggered = True
        known = self.best_of_jobs
        assert known is not None
        for stretch in STRETCHES:
            recipe = known.recipe.copy()
            self.rules.stagger(recipe, stretch * self.length)
            self._start_from(recipe, True)

    def _culprit(self) -> i64:
        """Half the time, an activity that should start at another time; or else `NONE`."""
        if self.appraisal.violation == 0.0 or self.random.below(2) == 0:
            return NONE
        blamed = self.appraisal.culprit(self.blame)
        best = self.best
        if best is not None and best.violation == 0.0 and not self.needs_waits:
            return NONE
        self.needs_waits = self.needs_waits or blamed != NONE
        return blamed

    def _by_starts(self, outcome: Outcome, reach: i64) -> Recipe:
        recipe = self.rules.listed([float(start) for start in outcome.starts()])
        recipe.options = outcome.chosen[:]
        recipe.reach = reach
        recipe.thrift = outcome.recipe.thrift
        for number in outcome.recipe.order if self.needs_waits else self.moves.waiters:
            recipe.waits[number] = outcome.recipe.waits[number]
        return recipe

    def try_move(self, thermostat: Thermostat) -> None:
        moves = self.moves
        self.own_work += 50
        blamed = self._culprit()
        if blamed != NONE or (self.needs_waits and self.random.fraction() < WAIT_SHARE):
            moves.delay(blamed)
        elif self.moves_jobs:
            moves.move_job()
        else:
            moves.move_activity(self.violation > 0.0)
        first = moves.first
        if first == moves.size:
            return
        self.serial.run(moves.recipe, min(first, self.stale))
        violation = self.violation
        objective = self.objective
        self._appraise()
        if self.violation == violation:
            is_kept = thermostat.accepts(float(self.objective - objective))
        else:
            is_kept = self.violation < violation or (
                violation > 0.0 and self.mending.accepts(self.violation - violation)
            )
        if is_kept:
            self._keep(self.moves_jobs, not self.moves_jobs)
        else:
            self.violation = violation
            self.objective = objective
            self.stale = first
            self.appraisal.undo()
            moves.undo()

    def outcome(self) -> Outcome:
        self.own_work += 3 * self.moves.size
        return Outcome(self.moves.recipe, self.serial, self.violation, self.objective)

    def _appraise(self) -> None:
        serial = self.serial
        self.appraisal.show(serial.times, serial.setups, serial.chosen)
        self.violation = self.appraisal.new_violation() + float(serial.total_miss())
        self.objective = self.appraisal.objective()

    def _keep(self, lists_jobs: bool, pins_options: bool) -> None:
        moves = self.moves
        self.appraisal.keep()
        moves.keep(self.serial, pins_options)
        self.stale = moves.size
        best = self.best
        of_jobs = self.best_of_jobs
        is_best = best is None or best.is_beaten_by(self.violation, self.objective)
        is_best_of_jobs = lists_jobs and (
            of_jobs is None or of_jobs.is_beaten_by(self.violation, self.objective)
        )
        if is_best or is_best_of_jobs:
            outcome = self.outcome()
            if is_best:
                self.best = outcome
            if is_best_of_jobs:
                self.best_of_jobs = outcome
