"""The workers of one independent component, and their turns."""

from typing import Final, final

from unanim.native.analysis.costs import costs_of
from unanim.native.analysis.merging import Merging
from unanim.native.loading.load import allows_learning
from unanim.native.problem import Problem
from unanim.native.settings import Settings, Statistics
from unanim.native.solving.cores.worker import CoreWorker
from unanim.native.solving.neighbourhoods.worker import NeighbourhoodWorker
from unanim.native.solving.tree_workers import TreeWorker
from unanim.native.specialists.registry import find_specialists
from unanim.native.workers.effort import HEAD_START, Effort
from unanim.native.workers.incumbent import Incumbent
from unanim.native.workers.worker import Specialist, Worker

PRESOLVE_DELAY: Final = 6 * HEAD_START
LOADS_BEFORE_PRESOLVE: Final = 12
WAITS_BEHIND_HEURISTIC: Final = 4
"""Presolve and the fresh start stop a heuristic in full flow, on a large plan for seconds."""


@final
class ComponentSolver:
    def __init__(self, problem: Problem, settings: Settings, statistics: Statistics) -> None:
        merging = self.merging = Merging(problem)
        self.problem = merging.reduced.with_bounds(merging.reduced.lower, merging.reduced.upper)
        self.settings = settings.with_hint(merging.reduce_values(settings.hint))
        self.incumbent = Incumbent(self.problem, self.settings)
        self.incumbent.statistics = statistics
        self.effort: Effort | None = None
        self.has_untried_hint = len(self.settings.hint) > 0
        self.may_presolve = True
        self.is_presolved = False

    def step(self) -> None:
        """The first step only chooses the workers."""
        effort = self.effort
        if effort is None:
            self.effort = Effort(self.incumbent, self._workers())
        elif self.has_untried_hint:
            self.has_untried_hint = False
            self.adopt(self.settings.hint, "hint")
            effort.follow_hint()
        elif self._is_presolve_due(effort):
            from unanim.native.solving.presolving import move_to_presolved

            self.is_presolved = move_to_presolved(effort)
            self.may_presolve = False
        else:
            self.settings.checkpoint()
            effort.take_turn()

    def _is_presolve_due(self, effort: Effort) -> bool:
        """It serves the exact searches, so only their work counts. It would restart an opening."""
        wait = self.settings.delay(PRESOLVE_DELAY + LOADS_BEFORE_PRESOLVE * int(effort.loading))
        if effort.work < wait or not self.may_presolve:
            return False
        exact = [each.worker for each in effort.accounts if not each.worker.role.is_heuristic()]
        patience = WAITS_BEHIND_HEURISTIC if effort.is_led_by_heuristic() else 1
        if sum([int(worker.spent) for worker in exact]) < patience * wait:
            return False
        if not self.settings.is_eager and any(w.is_opening and not w.is_retired for w in exact):
            return False
        self.may_presolve = allows_learning(self.problem)
        return self.may_presolve

    def work(self) -> int:
        effort = self.effort
        return 0 if effort is None else effort.work + int(effort.loading)

    def adopt(self, values: dict[int, int], source: str) -> None:
        if self.incumbent.offer(values):
            self.incumbent.found_by = source

    def _workers(self) -> list[Worker]:
        problem = self.problem
        settings = self.settings
        if problem.objective:
            problem.costs = costs_of(problem, settings)
        # Advice decides which solution comes first, so nothing else may find one.
        is_advised = len(problem.advice) > 0 and problem.is_advice_binding
        specialists = [] if is_advised else find_specialists(problem, settings)
        if settings.logger is not None:
            self._log(specialists, is_advised)
        workers: list[Worker] = [*specialists]
        if problem.objective and settings.learning is not False and allows_learning(problem):
            workers.append(NeighbourhoodWorker(problem, settings, specialists))
            if not is_advised:
                workers.append(CoreWorker())
        learning = self._chosen_loop(specialists)
        if learning is not True:
            workers.append(TreeWorker(False, specialists, self.incumbent.statistics))
        if learning is not False:
            workers.append(TreeWorker(True, specialists, self.incumbent.statistics))
        return workers

    def _chosen_loop(self, specialists: list[Specialist]) -> bool | None:
        if not allows_learning(self.problem):
            self.settings.log("learning does not run: a variable's magnitude is past 2^37")
            return False
        if self.settings.learning is not None:
            return self.settings.learning
        wishes = {specialist.learning for specialist in specialists} - {None}
        return wishes.pop() if len(wishes) == 1 else None

    def _log(self, specialists: list[Specialist], is_advised: bool) -> None:
        problem = self.problem
        rows = len(problem.linears) + len(problem.clauses) + len(problem.rows)
        variables = len(problem.lower) - len(self.merging.images)
        self.settings.log(f"after presolve: {variables:,} variables, {rows:,} rows")
        if is_advised:
            self.settings.log("the specialists do not run, since the search follows advice")
        for specialist in specialists:
            covered = len(specialist.covered_rows())
            if covered > 0:
                self.settings.log(f"recognised: {specialist.name}, on {covered:,} of the rows")
