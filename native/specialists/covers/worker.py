"""Short depth-first runs, guided by beliefs, for puzzles of interlocking permutations or covers."""

from typing import Final, final

from mypy_extensions import i64

from unanim.native.kernel.engine import CONFLICT
from unanim.native.loading.load import load, loading_work
from unanim.native.search.base import EXHAUSTED, SOLUTION
from unanim.native.search.depth_first import DepthFirst
from unanim.native.specialists.covers.beliefs import Beliefs
from unanim.native.specialists.covers.choices import Choices, is_interlocked, units_of
from unanim.native.workers.incumbent import Incumbent
from unanim.native.workers.worker import Worker

MIN_VARIABLES: Final = 128
"""Plain search is done with a smaller puzzle before beliefs could help."""
PATIENCE: Final = 24
"""The failures that show that plain search is in trouble."""
OPENING_SHARE: Final = 16.0
MEMBERS_FOR_EVEN_SHARE: Final = 300_000.0
"""Very many members are a sign of a loose puzzle, and make each run slow."""
SIDE_CONSTRAINED_SHARE: Final = 0.5
FADING: Final = 1 / 128
"""What each run adds to the reciprocal of the share."""
MIN_SHARE: Final = 0.05
RUN_FAILURES: Final = 30
STEP: Final = 1 << 14
ROOT_WORK: Final = 1 << 24


@final
class BeliefWorker(Worker):
    """Reads the problem once plain search fails, and retires if it has no such structure."""

    def __init__(self) -> None:
        super().__init__(OPENING_SHARE)
        self.search: DepthFirst | None = None
        self.beliefs: Beliefs | None = None
        self.failures_left: i64 = RUN_FAILURES

    def step(self, incumbent: Incumbent, work: i64) -> None:
        search = self.search
        beliefs = self.beliefs
        if search is None or beliefs is None:
            if incumbent.statistics.failures < PATIENCE:
                self.spent += work
            else:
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
                self.share = max(self.share / (1.0 + FADING * self.share), MIN_SHARE)
        statistics.propagations += search.engine.propagations - propagations_before
        self.spent += search.domains.work - work_before

    def _load(self, incumbent: Incumbent) -> None:
        problem = incumbent.problem
        units = units_of(problem)
        if not is_interlocked(problem, units):
            self.share = 0.0
            return
        builder = load(problem, incumbent.settings, False)
        builder.engine.pause_at = builder.domains.work + ROOT_WORK
        if not builder.feasible or builder.engine.propagate() == CONFLICT:
            incumbent.prove()
            return
        choices = Choices(problem, units, builder.domains)
        self.share = min(self.share, MEMBERS_FOR_EVEN_SHARE / float(len(choices.members) + 1))
        if choices.rows_read < len(problem.rows) + len(problem.linears) + len(problem.clauses):
            self.share = min(self.share, SIDE_CONSTRAINED_SHARE)
        beliefs = self.beliefs = Beliefs(choices, builder.random)
        builder.branchers.insert(0, beliefs)
        self.search = DepthFirst(builder, incumbent.statistics)
        self.spent += loading_work(problem) + builder.domains.work
