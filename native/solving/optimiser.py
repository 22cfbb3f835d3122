"""Finds one solution or, with an objective, the best."""

from collections.abc import Callable
from typing import Final, final

from mypy_extensions import i64

from unanim.native.analysis.costs import costs_of
from unanim.native.analysis.merging import Merging
from unanim.native.loading.load import allows_learning, check_ranges, loading_work
from unanim.native.problem import Problem
from unanim.native.settings import Settings
from unanim.native.solving.cores.worker import CORE_DELAY, CoreWorker
from unanim.native.solving.neighbourhoods.worker import NeighbourhoodWorker
from unanim.native.solving.tree_workers import HEAD_START, TreeWorker
from unanim.native.specialists.covers.worker import MIN_VARIABLES, BeliefWorker
from unanim.native.specialists.registry import find_specialists
from unanim.native.workers.incumbent import SLICE, Incumbent
from unanim.native.workers.worker import Specialist, Worker

FIRST_SLICE: Final = 1 << 16
NEIGHBOURHOOD_DELAY: Final = 1e7
EXPERT_DELAY: Final = 2e8
"""The same, once a specialist that knows the problem's kind has found a solution."""
DESCENT: Final = 8
"""The work of one descent of the tree, as a multiple of loading."""


@final
class Optimiser:
    def __init__(self, problem: Problem, settings: Settings) -> None:
        check_ranges(problem)
        merging = Merging(problem)
        problem = merging.reduced.with_bounds(merging.reduced.lower, merging.reduced.upper)
        hint = merging.reduce_values(settings.hint)
        settings = Settings(settings.learning, settings.seed, hint, settings.checkpoint)
        self.merging = merging
        self.problem = problem
        self.settings = settings
        self.incumbent = Incumbent(problem, settings)
        self.statistics = self.incumbent.statistics
        self.workers: list[Worker] = []
        self.waited = [0.0]
        """For each worker, the work that it has spent, weighed by its share at the time."""
        self.has_untried_hint = len(hint) > 0
        self.favour: Callable[[Worker], float] | None = None
        """Scales each worker's share, so that runs side by side can search differently."""

    def improve(self) -> list[int] | None:
        """The next better solution, or None once it is proven that there is none."""
        incumbent = self.incumbent
        improvements = incumbent.improvements
        while incumbent.improvements == improvements:
            if incumbent.is_proven():
                return None
            self.step()
        return self.merging.restore(incumbent.solution or [])

    def step(self) -> None:
        """Do a few milliseconds of the search; the first step only prepares it."""
        if not self.workers:
            self._hire()
        elif self.has_untried_hint:
            self.has_untried_hint = False
            self.incumbent.offer(self.settings.hint)
        else:
            self.settings.checkpoint()
            self._take_turn()

    @property
    def has_expert(self) -> bool:
        return self.incumbent.expert_improvements > 0

    def adopt(self, values: list[int]) -> bool:
        """Between steps, take the leading values of a solution from elsewhere, if it is better."""
        return self.incumbent.offer(self.merging.reduce_values(dict(enumerate(values))))

    def _hire(self) -> None:
        problem = self.problem
        if problem.objective:
            problem.costs = costs_of(problem, self.settings)
        # Advice decides which solution comes first, so nothing else may find one.
        is_advised = len(problem.advice) > 0 and problem.is_advice_binding
        specialists = [] if is_advised else find_specialists(problem, self.settings)
        learning = self._chosen_loop(specialists)
        self.workers = [*specialists]
        loading = 1.0 + float(loading_work(problem))
        # One descent solves many a loose problem, sooner than a general specialist can read it.
        descent = 0.0 if problem.objective else DESCENT * loading
        self.waited = [descent if specialist.is_general else 0.0 for specialist in specialists]
        if problem.objective and self.settings.learning is not False and allows_learning(problem):
            self.workers.append(NeighbourhoodWorker(problem, self.settings))
            self.waited.append(NEIGHBOURHOOD_DELAY + 4 * loading)
            if not is_advised:
                self.workers.append(CoreWorker())
                self.waited.append(CORE_DELAY + 8 * loading)
        is_free = not (problem.objective or is_advised or self.settings.hint)
        if is_free and self.settings.learning is None and len(problem.lower) >= MIN_VARIABLES:
            self.workers.append(BeliefWorker())
            self.waited.append(loading)
        if learning is not True:
            self.workers.append(TreeWorker(False, specialists, self.statistics))
            self.waited.append(loading)
        if learning is not False:
            self.workers.append(TreeWorker(True, specialists, self.statistics))
            self.waited.append(loading if learning else 2 * loading + HEAD_START)
            if self.settings.hint:
                # Only this search follows a hint, so it has the first try.
                self.waited[-1] = -2 * loading - HEAD_START

    def _chosen_loop(self, specialists: list[Specialist]) -> bool | None:
        if not allows_learning(self.problem):
            return False
        if self.settings.learning is not None:
            return self.settings.learning
        wishes = {specialist.learning for specialist in specialists} - {None}
        return wishes.pop() if len(wishes) == 1 else None

    def _take_turn(self) -> None:
        workers = self.workers
        turn = len(workers) - 1
        for number in range(len(workers)):
            if workers[number].share > 0 and self.waited[number] < self.waited[turn]:
                turn = number
        worker = workers[turn]
        share = worker.share
        spent = worker.spent
        offer_work = self.incumbent.offer_work
        work: i64 = min(FIRST_SLICE + (spent >> 2), SLICE)
        improvements = self.incumbent.improvements
        worker.step(self.incumbent, work)
        if isinstance(worker, Specialist) and self.incumbent.improvements > improvements:
            self._credit(worker, self.incumbent.improvements - improvements)
        used = int(worker.spent - spent) + self.incumbent.offer_work - offer_work
        favour = 1.0 if self.favour is None else self.favour(worker)
        self.waited[turn] += max(used, 1) / (favour * (worker.share or share))

    def _credit(self, specialist: Specialist, improvements: int) -> None:
        self.incumbent.specialist_improvements += improvements
        if specialist.is_general:
            return
        self.incumbent.expert_improvements += improvements
        for number in range(len(self.workers)):
            if isinstance(self.workers[number], NeighbourhoodWorker) and self.favour is None:
                self.waited[number] = max(self.waited[number], EXPERT_DELAY)
