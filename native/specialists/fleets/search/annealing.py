"""Simulated annealing over plans, and the offers that it makes to the incumbent."""

import math
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.settings import Settings
from unanim.native.specialists.fleets.reading.dimensions import NOTHING
from unanim.native.specialists.fleets.reading.fleet import Fleet
from unanim.native.specialists.fleets.search.appraisal import Appraisal
from unanim.native.specialists.fleets.search.moves import Moves
from unanim.native.specialists.fleets.search.plan import Plan
from unanim.native.specialists.fleets.search.prices import Prices
from unanim.native.support.buffers import floats
from unanim.native.support.randomness import Random
from unanim.native.workers.incumbent import Incumbent

NO_SCORE: Final = 1e300
FILLED_AT_ONCE: Final = 200
FIRST_MOVES_PER_CUSTOMER: Final = 40
SAMPLES: Final = 101
# Temperatures, as parts of the typical loss of a move. Long routes do better hot, short ones warm.
HOT: Final = 1.0
WARM: Final = 0.25
COLD: Final = 0.012
MOVE_WORK: Final = 60
OFFER_WORK_PER_ARC: Final = 8
WORK_PER_OFFER_WORK: Final = 6


@final
class Annealing:
    """Each run cools from the best plan, and is twice as long as the one before.

    A plan may break rules, at a price that rises while it does. The *score* of a plan is its
    price plus the rest of the objective.
    """

    def __init__(self, fleet: Fleet, settings: Settings) -> None:
        self.fleet = fleet
        self.random = Random(settings.seed)
        self.prices = Prices(fleet)
        settings.checkpoint()
        self.plan = Plan(fleet, self.prices)
        self.moves = Moves(fleet, self.plan, self.random)
        self.appraisal = Appraisal(fleet, settings)
        self.is_steered = self.appraisal.has_costs
        """Whether the appraisal has had any say so far."""
        self.worth = float(self.prices.worth) / float(fleet.arcs.unit)
        self.score = NO_SCORE
        self.violation = 0.0
        """Of the current plan, beside its absent customers."""
        self.pressure = float(self.prices.dear)
        """The price of one violation."""
        self.absences = floats(fleet.size, 0.0)
        """What makes a customer dearer to leave out, the longer that has been done."""
        self.best = vec[i64]()
        self.best_score = NO_SCORE
        self.is_offered = True
        self.is_checked = False
        """Whether the engine has refused a plan, so that a best one counts only once accepted."""
        self.refused: set[int] = set()
        self.followed = 0
        """The number of the last improvement of the incumbent that it knows."""
        self.runs: i64 = 0
        self.last_fruitful_run: i64 = 0
        self.moves_left: i64 = 0
        self.temperature = 0.0
        self.cooling = 1.0
        self.losses: list[float] = []
        self.typical_loss = 0.0
        self.spent: i64 = 0
        self.offer_work: i64 = OFFER_WORK_PER_ARC * fleet.size**2 * (1 + len(fleet.dimensions))
        self.offer_due: i64 = 0
        self.doubt_due: i64 = 100 * self.offer_work

    def run(self, incumbent: Incumbent, work: i64) -> None:
        plan = self.plan
        end = self.spent + work
        runs = self.runs
        if self.score == NO_SCORE:
            self._fill()
            return
        self._follow(incumbent)
        while self.spent < end and self.runs == runs:
            self._step(incumbent)
            self.spent += plan.work + MOVE_WORK
            plan.work = 0
        if self.spent >= self.offer_due or self.runs > runs:
            self._offer_best(incumbent)
        if self.spent >= self.doubt_due and self.appraisal.has_checks():
            self._test_appraisal(incumbent)

    def _fill(self) -> None:
        plan = self.plan
        self.moves.fill(FILLED_AT_ONCE)
        plan.commit()
        self.spent += plan.work
        plan.work = 0
        if self.moves.moves == len(self.moves.customers):
            self._take_current()
            self.moves_left = FIRST_MOVES_PER_CUSTOMER * len(self.moves.customers)
            if self.violation + self._absence() == 0.0:
                self._keep_as_best(self.score)

    def _step(self, incumbent: Incumbent) -> None:
        plan = self.plan
        current = self.score + self.pressure * (self.violation + self._absence())
        limit = current - self.temperature * math.log(1.0 - self.random.fraction())
        is_guessing = self.is_checked or self.is_steered
        self.moves.is_erratic = is_guessing and self.random.below(2) == 0
        self.moves.make()
        absence = self._absence()
        score = float(plan.price)
        violation = float(plan.faults)
        is_sampling = len(self.losses) < SAMPLES
        if is_sampling or score + self.pressure * (violation + absence) <= limit:
            self.appraisal.run(plan)
            score += self.worth * self.appraisal.rest
            violation += self.appraisal.violation
            self.is_steered |= absence == 0.0 and self.appraisal.violation > 0.0
        if violation + absence == 0.0 and score < self.best_score:
            if self.is_checked and not self._offer(incumbent, plan.following):
                violation += 1.0
            else:
                self._keep_as_best(score)
        elif self.is_checked and violation + absence == 0.0 and score > self.best_score:
            # Worse plans go unchecked, so the search must not stay long among them.
            limit = min(limit, self.best_score + self.temperature)
        if is_sampling and score != self.score:
            self._sample(abs(score - self.score))
        if score + self.pressure * (violation + absence) <= limit:
            plan.commit()
            self.score = score
            self.violation = violation
        else:
            plan.undo()
        self._adapt()

    def _absence(self) -> float:
        plan = self.plan
        total = 0.0
        for place in range(plan.absent.size):
            node = plan.absent.items[place]
            if plan.is_required(node):
                total += 1.0 + self.absences[node]
        plan.work += plan.absent.size
        return total

    def _sample(self, loss: float) -> None:
        self.losses.append(loss)
        if len(self.losses) == SAMPLES:
            self.typical_loss = sorted(self.losses)[SAMPLES // 2]
            self.pressure = max(self.pressure, 3.0 * self.typical_loss)
            self._heat()

    def _adapt(self) -> None:
        plan = self.plan
        is_violated = self.violation > 0.0
        for place in range(plan.absent.size):
            node = plan.absent.items[place]
            if plan.is_required(node):
                self.absences[node] += 0.01
                is_violated = True
        if is_violated:
            self.pressure = min(self.pressure * 1.004, 1e30)
        else:
            self.pressure = max(self.pressure * 0.999, self.typical_loss, 1.0)
        self.temperature *= self.cooling
        self.moves_left -= 1
        if self.moves_left <= 0:
            self._start_run()

    def _start_run(self) -> None:
        self.runs += 1
        self.moves_left = FIRST_MOVES_PER_CUSTOMER * len(self.moves.customers) << min(self.runs, 20)
        self.absences = floats(self.fleet.size, 0.0)
        self.pressure = min(self.pressure, 100.0 * (self.typical_loss + float(self.prices.dear)))
        if len(self.best) > 0:
            self.plan.adopt(self.best)
            self._take_current()
        # Moves from a good plan lose less than those from the first.
        self.losses = []
        self.temperature = 0.0

    def _heat(self) -> None:
        heat = HOT if self.runs & 1 else WARM
        self.temperature = heat * self.typical_loss
        self.cooling = math.pow(COLD / heat, 1.0 / float(max(self.moves_left, 1)))

    def _take_current(self) -> None:
        self.appraisal.run(self.plan)
        self.score = float(self.plan.price) + self.worth * self.appraisal.rest
        self.violation = float(self.plan.faults) + self.appraisal.violation

    def _keep_as_best(self, score: float) -> None:
        self.best = self.plan.following[:]
        self.best_score = score
        self.last_fruitful_run = self.runs
        self.is_offered = self.is_checked
        self.plan.work += self.plan.size

    def _follow(self, incumbent: Incumbent) -> None:
        """Go on from a solution that another worker has found, if it is better than ours."""
        solution = incumbent.solution
        if solution is None or self.followed == incumbent.improvements:
            return
        self.followed = incumbent.improvements
        current = self.plan.following[:]
        self.plan.adopt(vec[i64]([solution[item] for item in self.fleet.circuit.successors]))
        self._take_current()
        if self.appraisal.violation > 0.0:
            self._distrust_appraisal()
        if self.score < self.best_score:
            self._keep_as_best(self.score)
            self.is_offered = True
        else:
            self.plan.adopt(current)
            self._take_current()

    def _offer_best(self, incumbent: Incumbent) -> None:
        if self.is_offered:
            return
        self.is_offered = True
        if not self._may_be_better(incumbent, self.best) or self._offer(incumbent, self.best):
            return
        self.is_checked = True
        self.best = vec[i64]()
        self.best_score = NO_SCORE
        self.followed = 0

    def _may_be_better(self, incumbent: Incumbent, successors: vec[i64]) -> bool:
        arcs = self.fleet.arcs
        length: i64 = 0
        for node in range(arcs.size):
            length += arcs.matrix[node * arcs.size + successors[node]]
        return length <= arcs.longest_below(incumbent.objective)

    def _test_appraisal(self, incumbent: Incumbent) -> None:
        """It takes each time at its earliest, and so may find faults that waiting would mend."""
        self.doubt_due = self.spent + self.spent // 4
        plan = self.plan
        is_only_doubt = self.violation > 0.0 and plan.faults == 0 and self._absence() == 0.0
        if is_only_doubt and self._offer(incumbent, plan.following):
            self.followed = 0

    def _distrust_appraisal(self) -> None:
        self.appraisal.drop_failed_checks()
        self._take_current()

    def _offer(self, incumbent: Incumbent, successors: vec[i64]) -> bool:
        fingerprint: i64 = 0
        for node in range(len(successors)):
            fingerprint = (fingerprint * 1_000_003 + successors[node]) % 1_099_511_627_689
        if fingerprint in self.refused or not self._may_be_better(incumbent, successors):
            return False
        problem = incumbent.problem
        order = [
            variable
            for dimension in self.fleet.dimensions
            for variable in dimension.sources + dimension.variables
            if variable != NOTHING
        ]
        wants_late = any(problem.objective.get(variable, 0) < 0 for variable in order)
        values = dict(zip(self.fleet.circuit.successors, list(successors), strict=True))
        self.spent += self.offer_work
        self.offer_due = self.spent + WORK_PER_OFFER_WORK * self.offer_work
        if not incumbent.offer(values, None if wants_late else order):
            self.refused.add(fingerprint)
            return False
        self.followed = incumbent.improvements
        return True
