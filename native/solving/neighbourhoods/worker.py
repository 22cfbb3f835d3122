"""Large-neighbourhood search (Shaw 1998) with adaptive sizes (Ropke and Pisinger 2006)."""

from typing import Final, final

from mypy_extensions import i64

from unanim.native.kernel.engine import CONSISTENT, PAUSED
from unanim.native.kernel.randomness import Random
from unanim.native.kernel.reasons import NO_REASON
from unanim.native.kernel.trail import ENTRY
from unanim.native.loading.builder import Builder, engine_variable
from unanim.native.loading.load import load, loading_work
from unanim.native.problem import Linear, Problem
from unanim.native.search.base import EXHAUSTED, SOLUTION
from unanim.native.search.conflict_driven import ConflictDriven
from unanim.native.settings import Settings, Statistics
from unanim.native.solving.incumbent import SLICE, Incumbent
from unanim.native.solving.neighbourhoods.orders import KINDS, Orders
from unanim.native.solving.neighbourhoods.sequences import kept_precedences, resources_of
from unanim.native.solving.worker import Worker

MAX_SHARE: Final = 4.0
MIN_SHARE: Final = 0.03
SHARE_DECAY: Final = 0.9
GROWTH: Final = 1.15
FAILURE_LIMIT: Final = 200
MAX_ENTRIES: Final = 1 << 17
"""Each decision can shift a whole chain of kept tasks, which would take quadratic memory."""
MAX_REFUSALS: Final = 20
"""After so many values that cannot be kept, the rest stay free."""


@final
class NeighbourhoodWorker(Worker):
    """Keeps most of the incumbent, and solves what is left as a problem of its own.

    Values are kept one at a time under propagation and the demand to improve, so that variables
    which others determine, such as totals, are not pinned to their old values.
    """

    def __init__(self, problem: Problem, settings: Settings) -> None:
        super().__init__(0.5)
        self.problem = problem
        self.settings = settings
        self.random = Random(settings.seed + 1)
        self.resources = resources_of(problem)
        self.starts = {start for resource in self.resources for start in resource["starts"]}
        self.scout: Builder | None = None
        self.orders: Orders | None = None
        self.sizes = [12.0] * KINDS
        self.rewards = [1.0] * KINDS
        self.kind = 0
        self.search: ConflictDriven | None = None
        self.has_improved = False

    def step(self, incumbent: Incumbent, work: i64) -> None:
        solution = incumbent.solution
        search = self.search
        if solution is None:
            self.spent += work
        elif search is None:
            self._open(incumbent, solution)
        else:
            self._explore(search, incumbent, work)

    def _open(self, incumbent: Incumbent, solution: list[int]) -> None:
        problem = self.problem
        if self.scout is None or self.orders is None:
            self.scout = load(problem, self.settings, False)
            self.orders = Orders(problem, self._decision_variables(), self.random)
        if not self.orders.variables:
            self.share = 0.0
            return
        self.kind = self._draw_kind()
        self.has_improved = False
        self.spent += 2 * loading_work(problem)
        order = self.orders.draw(self.kind, solution)
        part = self._part_to_solve(self.scout, order, solution, incumbent.objective)
        if part is None:
            self._close(True)
            return
        search = self.search = ConflictDriven(load(part, self.settings, True), Statistics())
        search.demand_better(incumbent.objective)
        search.phases.follow(solution)
        self.spent += 100 * len(search.domains.roles)

    def _decision_variables(self) -> list[int]:
        problem = self.problem
        return [
            variable
            for variable in range(problem.declared)
            if problem.lower[variable] < problem.upper[variable]
        ]

    def _draw_kind(self) -> int:
        ticket = self.random.fraction() * sum(self.rewards)
        for kind in range(KINDS - 1):
            ticket -= self.rewards[kind]
            if ticket < 0:
                return kind
        return KINDS - 1

    def _part_to_solve(
        self, scout: Builder, order: list[int], solution: list[int], objective: int
    ) -> Problem | None:
        """None if propagation alone shows that nothing is to be gained."""
        domains = scout.domains
        size = min(int(self.sizes[self.kind]), len(order))
        self.sizes[self.kind] = min(self.sizes[self.kind], float(len(order)))
        work = domains.work
        limit = (objective - 1) // int(scout.objective_scale)
        is_open = domains.set_upper(scout.objective, limit, NO_REASON) and self._settle(scout)
        if not is_open:
            self.share = 0.0
            return None
        kept = order[size:]
        refusals = 0
        for variable in reversed(kept):
            if variable not in self.starts and not self._keep(scout, variable, solution[variable]):
                refusals += 1
                if refusals == MAX_REFUSALS:
                    break
        variables = range(len(solution))
        part = self.problem.with_bounds(
            [int(domains.lower(engine_variable(variable))) for variable in variables],
            [int(domains.upper(engine_variable(variable))) for variable in variables],
        )
        scout.engine.backtrack(0)
        self.spent += domains.work - work
        precedences: list[Linear] = []
        kept_starts = self.starts.intersection(kept)
        for resource in self.resources:
            precedences += kept_precedences(resource, solution, kept_starts)
        part.linears = precedences + part.linears
        part.advice = []
        return part

    def _keep(self, scout: Builder, variable: int, value: int) -> bool:
        """False if the attempt failed and was taken back."""
        domains = scout.domains
        signed = engine_variable(variable)
        if domains.is_fixed(signed) or not domains.contains(signed, value):
            return True
        domains.open_level()
        if domains.fix(signed, value, NO_REASON) and self._settle(scout):
            return True
        scout.engine.backtrack(domains.level - 1)
        return False

    def _settle(self, scout: Builder) -> bool:
        state: i64 = PAUSED
        while state == PAUSED:
            self.settings.checkpoint()
            scout.engine.pause_at = scout.domains.work + SLICE
            state = scout.engine.propagate()
        return state == CONSISTENT

    def _explore(self, search: ConflictDriven, incumbent: Incumbent, work: i64) -> None:
        work_before = search.domains.work
        outcome = search.run(work)
        self.spent += search.domains.work - work_before
        if outcome == SOLUTION:
            solution = search.solution(len(self.problem.lower))
            self.has_improved |= incumbent.accept(solution)
            search.demand_better(incumbent.objective)
            search.phases.follow(solution)
        elif outcome == EXHAUSTED or search.statistics.failures > FAILURE_LIMIT:
            self._close(outcome == EXHAUSTED)
        elif search.domains.end > ENTRY * (MAX_ENTRIES + 16 * len(search.domains.roles)):
            self._close(False)

    def _close(self, was_exhausted: bool) -> None:
        self.search = None
        size = self.sizes[self.kind]
        self.sizes[self.kind] = size * GROWTH if was_exhausted else max(2.0, size / GROWTH)
        reward = 1.0 if self.has_improved else 0.05
        self.rewards[self.kind] += 0.2 * (reward - self.rewards[self.kind])
        if self.share > 0:
            self.share = (
                MAX_SHARE if self.has_improved else max(self.share * SHARE_DECAY, MIN_SHARE)
            )
