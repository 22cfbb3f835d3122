"""The two search loops as workers."""

from typing import final

from mypy_extensions import i64

from unanim.native.kernel.reasons import NO_REASON
from unanim.native.loading.builder import Builder
from unanim.native.loading.load import add_constraints, finish, loading_work
from unanim.native.search.base import EXHAUSTED, SOLUTION, Search
from unanim.native.search.conflict_driven import ConflictDriven
from unanim.native.search.depth_first import DepthFirst
from unanim.native.settings import Statistics
from unanim.native.workers.effort import HEAD_START
from unanim.native.workers.incumbent import Incumbent
from unanim.native.workers.roles import DEPTH_FIRST, LEARNING, STRONG_DEPTH_FIRST
from unanim.native.workers.worker import Specialist, Worker


@final
class TreeWorker(Worker):
    """Loads its engine on its first turn, as a specialist may finish the job before that."""

    def __init__(
        self, learning: bool, specialists: list[Specialist], statistics: Statistics
    ) -> None:
        name = "learning" if learning else "depth first"
        super().__init__(name, LEARNING if learning else DEPTH_FIRST, 0)
        self.learning = learning
        self.specialists = specialists
        self.statistics = statistics
        self.search: Search | None = None
        self.improvements = 0
        self.last_pace = 0.0
        self.mends_until: i64 = 0
        """Up to this work it mends a hint, without the specialists, whose branchers ignore it."""

    def step(self, incumbent: Incumbent, work: i64) -> None:
        search = self.search
        if search is None or self._is_outdated(incumbent):
            search = self.search = self._load(incumbent)
        self._catch_up(search, incumbent)
        work_before = search.domains.work
        propagations_before = search.engine.propagations
        outcome = search.run(work)
        self.spent += search.domains.work - work_before
        self.statistics.propagations += search.engine.propagations - propagations_before
        if outcome == EXHAUSTED:
            incumbent.prove()
            return
        if outcome == SOLUTION:
            incumbent.accept(search.solution(len(incumbent.problem.lower)))
        if incumbent.problem.objective:
            incumbent.raise_bound(search.bound())
        if isinstance(search, DepthFirst):
            self.last_pace = search.pace()

    def pace(self) -> float:
        return self.last_pace

    def _is_outdated(self, incumbent: Incumbent) -> bool:
        if self.mends_until > 0:
            return incumbent.solution is not None or self.spent > self.mends_until
        has_improved = self.improvements < incumbent.improvements
        return has_improved and any(specialist.reloads for specialist in self.specialists)

    def _load(self, incumbent: Incumbent) -> Search:
        self.improvements = 0
        self.spent += loading_work(incumbent.problem)
        builder = Builder(incumbent.problem, incumbent.settings, self.learning)
        is_plain = not any(specialist.strengthens() for specialist in self.specialists)
        add_constraints(builder, may_drop=is_plain)
        if incumbent.solution is not None:
            limit = (incumbent.objective - 1) // int(builder.objective_scale)
            builder.require(builder.domains.set_upper(builder.objective, limit, NO_REASON))
        has_failed_hint = len(incumbent.settings.hint) > 0 and incumbent.solution is None
        self.mends_until = 0
        if self.learning and self.search is None and has_failed_hint:
            self.mends_until = 2 * self.spent + HEAD_START
        else:
            for specialist in self.specialists:
                specialist.strengthen(builder, incumbent)
        finish(builder)
        if not self.learning:
            self.role = STRONG_DEPTH_FIRST if builder.suits_depth_first else DEPTH_FIRST
            return DepthFirst(builder, self.statistics)
        search = ConflictDriven(builder, self.statistics)
        search.phases.prefer(incumbent.settings.hint)
        return search

    def _catch_up(self, search: Search, incumbent: Incumbent) -> None:
        solution = incumbent.solution
        if solution is not None and self.improvements < incumbent.improvements:
            self.improvements = incumbent.improvements
            search.demand_better(incumbent.objective)
            if isinstance(search, ConflictDriven):
                search.phases.follow(solution)
                search.phases.prefer_low_costs()
        if isinstance(search, ConflictDriven) and incumbent.problem.objective:
            search.accept_bound(incumbent.bound)
