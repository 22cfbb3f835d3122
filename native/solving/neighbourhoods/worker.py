"""Large-neighbourhood search (Shaw 1998), which wanders as in annealing once it is stuck."""

import math
from typing import Final, final

from mypy_extensions import i64

from unanim.native.kernel.trail import ENTRY
from unanim.native.loading.load import load, loading_work
from unanim.native.problem import Problem
from unanim.native.search.base import EXHAUSTED, SOLUTION
from unanim.native.search.conflict_driven import ConflictDriven
from unanim.native.settings import Settings, Statistics
from unanim.native.solving.neighbourhoods.choices import Choice, choices_for, draw_choice
from unanim.native.solving.neighbourhoods.fixing import Fixing
from unanim.native.support.randomness import Random
from unanim.native.workers.incumbent import Incumbent
from unanim.native.workers.roles import EXPERT, NEIGHBOURHOODS
from unanim.native.workers.worker import Specialist, Worker

PATIENCE: Final = 1 << 21
MAX_EXPERT_PATIENCE: Final = 1 << 27
"""On larger schedules a neighbourhood costs too much to match the lists' share."""
RIVAL_START: Final = 1 << 25
"""Job shops that are proved within this lose a tenth of their time to neighbourhoods."""
FAILURE_LIMIT: Final = 40
MAX_FAILURE_LIMIT: Final = 600
MAX_ENTRIES: Final = 1 << 17
"""Each decision can shift a whole chain of kept tasks, which would take quadratic memory."""
STALLS_BEFORE_WANDERING: Final = 20
STALLS_BEFORE_RETURN: Final = 200
TEMPERATURE: Final = 1.0
HEATS: Final = 4
AIMED: Final = 0.7
"""The part of the neighbourhoods in which a chosen term of the objective must improve."""


@final
class Walk:
    """A current solution, and the search of one neighbourhood of it after another."""

    def __init__(self, problem: Problem, settings: Settings) -> None:
        builder = load(problem, settings, True, may_drop=True)
        self.problem = problem
        self.domains = builder.domains
        self.search = ConflictDriven(builder, Statistics())
        self.random = Random(settings.seed + 1)
        self.fixing = Fixing(builder, self.random)
        self.choices = choices_for(builder, self.fixing.tasks, self.random)
        self.solution: list[int] = []
        self.objective = 0
        self.improvements = 0
        """The incumbent's count when it was last the current solution."""
        self.stalls: i64 = 0
        self.usual_gain = 1.0

        self.choice: Choice | None = None
        """That of the neighbourhood under way."""
        self.is_wandering = False
        self.has_improved = False
        self.failure_limit: i64 = 0
        self.work_limit: i64 = 0

    def advance(self, incumbent: Incumbent, work: i64) -> None:
        search = self.search
        if self.choice is None:
            search.engine.pause_at = self.domains.work + work
            self._open(incumbent)
            return
        outcome = search.run(min(work, 1 << 14))
        if outcome == SOLUTION:
            self._take(incumbent, search.solution(len(self.problem.lower)))
        elif outcome == EXHAUSTED or self._is_overdue():
            self._close(self.choice, outcome == EXHAUSTED)

    def _is_overdue(self) -> bool:
        domains = self.domains
        if domains.end > ENTRY * (MAX_ENTRIES + 16 * len(domains.roles)):
            return True
        has_failed = self.search.statistics.failures > self.failure_limit
        return has_failed and domains.work > self.work_limit

    def _open(self, incumbent: Incumbent) -> None:
        domains = self.domains
        start = domains.work
        self.stalls += 1
        if self.improvements != incumbent.improvements or self.stalls % STALLS_BEFORE_RETURN == 0:
            self._move_to(incumbent.solution or [], incumbent.objective)
            self._note_best(incumbent)
        choice = self.choice = draw_choice(self.choices, self.random)
        self.has_improved = False
        self.is_wandering = self.stalls > STALLS_BEFORE_WANDERING and self.stalls & 1 == 1
        to_beat = self.objective
        if self.is_wandering:
            to_beat += 1 + int(-self._temperature() * math.log(1.0 - self.random.fraction()))
        orders = choice.orders
        size: i64 = int(choice.size.value)
        orders.draw(choice.kind, size, self.solution)
        domains.work += orders.work
        limit = self.search.limit_for(min(to_beat, self.problem.objective_range()[1] + 1))
        is_open = self.fixing.keep(orders, size, self.solution, limit)
        is_aimed = is_open and self.random.fraction() < AIMED and self.fixing.aim(self.solution)
        if is_open and self.is_wandering and not is_aimed:
            is_open = self.fixing.kick(orders, size, self.solution)
        if not is_open:
            self._close(choice, True)
            return
        self.search.start_excursion()
        self.work_limit = 2 * domains.work - start
        patience = min(FAILURE_LIMIT + (self.stalls >> 4), MAX_FAILURE_LIMIT)
        self.failure_limit = self.search.statistics.failures + patience

    def _temperature(self) -> float:
        """Each walk away from the incumbent cools down, and starts hotter than the one before."""
        walks = int(self.stalls // STALLS_BEFORE_RETURN)
        cooling = 1.0 - float(self.stalls % STALLS_BEFORE_RETURN) / STALLS_BEFORE_RETURN
        return float(TEMPERATURE * 3 ** (walks % HEATS) * self.usual_gain * cooling * cooling)

    def _note_best(self, incumbent: Incumbent) -> None:
        if self.improvements != incumbent.improvements:
            self.improvements = incumbent.improvements
            self.stalls = 0

    def _take(self, incumbent: Incumbent, solution: list[int]) -> None:
        objective = self.problem.objective_of(solution)
        if objective < self.objective and not self.is_wandering:
            self.has_improved = True
            gain = float(self.objective - objective)
            self.usual_gain = gain**0.2 * self.usual_gain**0.8
        if incumbent.accept(solution):
            self._note_best(incumbent)
        self._move_to(solution, objective)
        self.search.demand_better(objective)

    def _move_to(self, solution: list[int], objective: int) -> None:
        self.solution = solution
        self.objective = objective
        self.search.phases.follow(solution)
        self.domains.work += 12 * len(solution)

    def _close(self, choice: Choice, was_exhausted: bool) -> None:
        self.search.end_excursion()
        self.choice = None
        if not self.is_wandering:
            choice.note(was_exhausted, self.has_improved)


@final
class NeighbourhoodWorker(Worker):
    """On schedules it gains most where the specialists stall, so it does not compete with them.

    The exception is a plain shop or project, whose proof cannot spare the time.
    """

    def __init__(self, problem: Problem, settings: Settings, specialists: list[Specialist]) -> None:
        super().__init__("neighbourhoods", NEIGHBOURHOODS, PATIENCE)
        self.rival: Specialist | None = None
        """The search of a plain shop or project, which goes first."""
        for each in specialists:
            if each.wants_neighbourhoods:
                self.role = EXPERT
                self.patience = max(self.patience, min(each.patience, MAX_EXPERT_PATIENCE))
            elif each.delays_neighbourhoods:
                self.rival = each
        self.problem = problem
        self.settings = settings
        self.walk: Walk | None = None

    def is_ready(self, incumbent: Incumbent) -> bool:
        rival = self.rival if self.role is NEIGHBOURHOODS and incumbent.refusals == 0 else None
        if rival and not rival.is_retired and rival.spent < self.settings.delay(RIVAL_START):
            return False
        return incumbent.solution is not None

    def step(self, incumbent: Incumbent, work: i64) -> None:
        walk = self.walk
        if walk is None:
            walk = self.walk = Walk(self.problem, self.settings)
            self.spent += 2 * loading_work(self.problem)
            self.note_progress()
        if not walk.choices or not walk.search.builder.feasible:
            self.is_retired = True
            return
        domains = walk.domains
        start = domains.work
        improvements = incumbent.improvements
        while domains.work < start + work and incumbent.improvements == improvements:
            domains.work += 200
            walk.advance(incumbent, start + work - domains.work)
        self.spent += domains.work - start
