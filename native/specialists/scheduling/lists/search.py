"""Simulated annealing on recipes, in rounds that move either whole jobs or single activities."""

import math
from typing import Final, final

from mypy_extensions import i64

from unanim.native.settings import Settings
from unanim.native.specialists.scheduling.lists.activities import POINTS, START, Plant
from unanim.native.specialists.scheduling.lists.appraisal import Appraisal
from unanim.native.specialists.scheduling.lists.moves import Moves
from unanim.native.specialists.scheduling.lists.placing.serial import Recipe, Serial
from unanim.native.specialists.scheduling.lists.precedence import Precedence
from unanim.native.specialists.scheduling.lists.rules import RULE_COUNT, Rules
from unanim.native.specialists.scheduling.lists.urgency import Urgency
from unanim.native.support.buffers import floats
from unanim.native.support.periods import FAR
from unanim.native.support.randomness import Random

FIRST_RATE: Final = 0.08
LAST_RATE: Final = 0.003
"""The share of the rises in cost that a round accepts falls from the first to the last."""
GROWTH: Final = 2.0
IDLE_GROWTH: Final = 1.4
FIRST_MOVES: Final = 300
ADAPTATION: Final = 0.3
"""How fast the temperature follows the wanted share of accepted rises."""
THRIFTS: Final = [2, 4, 8, 16]
VARIANTS: Final = len(THRIFTS) + 4


@final
class Outcome:
    """A recipe with the schedule that it gave."""

    def __init__(self, recipe: Recipe, serial: Serial, violation: float, objective: i64) -> None:
        self.recipe = recipe.copy()
        self.times = serial.times[:]
        self.chosen = serial.chosen[:]
        self.violation = violation
        self.objective = objective

    def is_beaten_by(self, violation: float, objective: i64) -> bool:
        return violation < self.violation or (
            violation == self.violation and objective < self.objective
        )


@final
class ListSearch:
    """Dispatch rules come first. Then each round cools from the best recipe of its sort.

    A sort of round that finds a new best schedule gets twice the moves next time.
    """

    def __init__(self, plant: Plant, appraisal: Appraisal, settings: Settings) -> None:
        self.settings = settings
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
        self.round_start: Outcome | None = None
        self.moves_jobs = False
        self.lengths = floats(2, float(FIRST_MOVES))
        """The moves in the next round, for activities and for jobs."""
        self.left: i64 = 0
        self.rate = 0.0
        self.cooling = 1.0
        self.temperatures = floats(4, 0.0)
        """For each sort of round: that of the objective, and that of the violation."""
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

    def run(self, work: i64) -> None:
        """It stops early at its first schedule."""
        limit = self.work() + work
        is_first = self.best is None
        while self.work() < limit and not (is_first and self.best is not None):
            if self.is_dispatching():
                self._dispatch()
            elif self.left == 0:
                self._start_round()
            else:
                self._try_move()

    def adopt(self, values: dict[int, int]) -> None:
        """Go on from a hint or another worker's solution, if that gives a better recipe."""
        best = self.best
        kept = self.moves.recipe
        for reach in [i64(0), kept.reach or i64(self.moves.size)]:
            recipe = self.rules.following(values)
            recipe.reach = min(reach, recipe.reach)
            self._start_from(recipe, False)
        if self.best is not best:
            self.left = 0
            self.moves_jobs = True
        elif self.left > 0:
            self._start_from(kept, self.moves_jobs)

    def _dispatch(self) -> None:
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
        else:
            recipe.order = rules.by_latest_starts().order
        self._start_from(recipe, variant < 3)

    def _start_from(self, recipe: Recipe, lists_jobs: bool) -> None:
        self.moves.start_from(recipe)
        self.serial.run(recipe, 0)
        self._appraise()
        self._keep(lists_jobs, False)

    def _start_round(self) -> None:
        best = self.best
        assert best is not None
        if self.round_start is not None:
            self.lengths[i64(self.moves_jobs)] *= (
                GROWTH if best is not self.round_start else IDLE_GROWTH
            )
        self.round_start = best
        of_jobs = self.best_of_jobs
        self.moves_jobs = not self.moves_jobs and self.precedence.job_count > 1
        if self.moves_jobs and of_jobs is not None:
            self._start_from(of_jobs.recipe.copy(), True)
        else:
            self._start_from(self._by_starts(best), False)
            if self.violation > best.violation or self.objective > best.objective:
                self._start_from(best.recipe.copy(), False)
        self.left = i64(self.lengths[i64(self.moves_jobs)])
        self.rate = FIRST_RATE
        self.cooling = (LAST_RATE / self.rate) ** (1.0 / float(self.left))

    def _by_starts(self, outcome: Outcome) -> Recipe:
        recipe = outcome.recipe.copy()
        times = outcome.times
        keys = [float(times[POINTS * number + START]) for number in range(len(recipe.order))]
        recipe.order = self.precedence.sorted(keys, self.rules.has_stock)
        recipe.options = outcome.chosen[:]
        self.own_work += 100 * len(keys)
        return recipe

    def _try_move(self) -> None:
        moves = self.moves
        self.left -= 1
        self.rate *= self.cooling
        self.own_work += 50
        if self.moves_jobs:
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
            is_kept = self._accepts(float(self.objective - objective), 0)
        else:
            is_kept = self.violation < violation or (
                violation > 0.0 and self._accepts(self.violation - violation, 1)
            )
        if is_kept:
            self._keep(self.moves_jobs, not self.moves_jobs)
        else:
            self.violation = violation
            self.objective = objective
            self.stale = first
            self.appraisal.undo()
            moves.undo()

    def _accepts(self, rise: float, measure: i64) -> bool:
        """The temperature adapts so that about the wanted share of the rises is accepted."""
        if rise <= 0.0:
            return True
        place = 2 * i64(self.moves_jobs) + measure
        temperature = self.temperatures[place] or 0.05 * rise
        is_accepted = rise < -temperature * math.log(1.0 - self.random.fraction())
        change = ADAPTATION * (self.rate - float(is_accepted))
        self.temperatures[place] = temperature * math.exp(change)
        return is_accepted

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
            outcome = Outcome(moves.recipe, self.serial, self.violation, self.objective)
            self.own_work += 3 * moves.size
            if is_best:
                self.best = outcome
            if is_best_of_jobs:
                self.best_of_jobs = outcome
