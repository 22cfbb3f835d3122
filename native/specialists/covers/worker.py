"""Short depth-first runs, guided by beliefs, for puzzles of interlocking permutations or covers."""

from typing import Final, final

from mypy_extensions import i64

from unanim.native.analysis.coverage import SideConstraints
from unanim.native.kernel.engine import CONFLICT
from unanim.native.loading.load import load, loading_work
from unanim.native.problem import Problem
from unanim.native.search.base import EXHAUSTED, SOLUTION
from unanim.native.search.depth_first import DepthFirst
from unanim.native.settings import Settings
from unanim.native.specialists.covers.beliefs import Beliefs
from unanim.native.specialists.covers.choices import Choices, distinct_groups, is_interlocked
from unanim.native.workers.incumbent import Incumbent
from unanim.native.workers.roles import EXACT
from unanim.native.workers.worker import Specialist

MIN_VARIABLES: Final = 128
"""Plain search is done with a smaller puzzle before beliefs could help."""
LEAST_FAILURES: Final = 24
"""Plain search must fail so often before beliefs are worth loading."""
PATIENCE_IN_RUNS: Final = 40.0
MANY_MEMBERS: Final = 100_000.0
"""More members are a sign of a loose puzzle, on which the beliefs say little."""
SIDE_CONSTRAINED: Final = 1 / 16
"""The part of the patience that is left if the beliefs know nothing of many rows."""
RUN_FAILURES: Final = 30
STEP: Final = 1 << 14
ROOT_WORK: Final = 1 << 24


@final
class BeliefSearch(Specialist):
    """Reads the problem once plain search fails, and retires if it has no such structure."""

    def __init__(self) -> None:
        super().__init__("belief propagation", EXACT, 0)
        self.is_opening = True
        self.runs = 0
        self.patience_in_runs = PATIENCE_IN_RUNS
        self.search: DepthFirst | None = None
        self.beliefs: Beliefs | None = None
        self.failures_left: i64 = RUN_FAILURES

    def is_ready(self, incumbent: Incumbent) -> bool:
        return incumbent.statistics.failures >= incumbent.settings.delay(LEAST_FAILURES)

    def step(self, incumbent: Incumbent, work: i64) -> None:
        search = self.search
        beliefs = self.beliefs
        if search is None or beliefs is None:
            self._load(incumbent)
            return
        statistics = search.statistics
        propagations_before = search.engine.propagations
        work_before = search.domains.work
        while search.domains.work < work_before + work and not incumbent.is_proven():
            failures_before = statistics.failures
            outcome = search.run(STEP)
            self.failures_left -= statistics.failures - failures_before
            if outcome == SOLUTION:
                incumbent.accept(search.solution(len(incumbent.problem.lower)))
            elif outcome == EXHAUSTED:
                incumbent.prove()
            elif self.failures_left <= 0:
                beliefs.start_afresh()
                search.restart()
                statistics.restarts += 1
                self.failures_left = RUN_FAILURES
                self.runs += 1
        statistics.propagations += search.engine.propagations - propagations_before
        self.spent += search.domains.work - work_before
        self.patience = int(self.patience_in_runs * float(self.spent) / (self.runs + 1))

    def _load(self, incumbent: Incumbent) -> None:
        problem = incumbent.problem
        distincts = distinct_groups(problem)
        if not is_interlocked(problem, distincts, incumbent.settings):
            self.is_retired = True
            return
        builder = load(problem, incumbent.settings, False)
        builder.engine.pause_at = builder.domains.work + ROOT_WORK
        if not builder.feasible or builder.engine.propagate() == CONFLICT:
            incumbent.prove()
            return
        choices = Choices(problem, distincts, builder.domains)
        self.is_opening = False
        incumbent.settings.log(f"recognised: {self.name}, on {len(choices.covered):,} of the rows")
        self.patience_in_runs *= min(MANY_MEMBERS / float(len(choices.members) + 1), 1.0)
        if not SideConstraints(problem, choices.covered).are_few:
            self.patience_in_runs *= SIDE_CONSTRAINED
        beliefs = self.beliefs = Beliefs(choices, builder.random)
        builder.branchers.insert(0, beliefs)
        self.search = DepthFirst(builder, incumbent.statistics)
        self.spent += loading_work(problem) + builder.domains.work
        self.patience = int(self.patience_in_runs * float(self.spent))


def find_belief_search(problem: Problem, settings: Settings) -> list[Specialist]:
    is_free = not (problem.objective or settings.hint) and settings.learning is None
    is_large = settings.is_eager or len(problem.lower) >= MIN_VARIABLES
    return [BeliefSearch()] if is_free and is_large else []
