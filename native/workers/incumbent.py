"""What the workers of one run share: the best solution and the best bound."""

from typing import Final, final

from unanim.native.loading.load import load, loading_work
from unanim.native.problem import Advice, Problem
from unanim.native.search.base import SOLUTION, UNFINISHED
from unanim.native.search.depth_first import DepthFirst
from unanim.native.settings import Settings, Statistics

SLICE: Final = 1 << 20
"""The most work between two checkpoints; a few milliseconds."""
COMPLETION_FAILURES: Final = 100


@final
class Incumbent:
    def __init__(self, problem: Problem, settings: Settings) -> None:
        self.problem = problem
        self.settings = settings
        self.statistics = Statistics()
        least, greatest = problem.objective_range()
        self.solution: list[int] | None = None
        self.objective = greatest + 1
        """The best solution's objective; until there is one, more than any solution can have."""
        self.bound = least
        self.improvements = 0
        self.specialist_improvements = 0
        self.expert_improvements = 0
        """Those of them that came from a specialist that knows the problem's kind."""
        self.offer_work = 0
        """The work that `offer` has done."""

    def is_proven(self) -> bool:
        return self.bound >= self.objective

    def raise_bound(self, bound: int) -> None:
        """Note that no solution better than the incumbent is below `bound`."""
        self.bound = min(max(self.bound, bound), self.objective)

    def prove(self) -> None:
        """Note that no solution is better than the incumbent."""
        self.bound = self.objective

    def accept(self, solution: list[int]) -> bool:
        """Take a solution that an engine has found, if it is better."""
        objective = self.problem.objective_of(solution)
        if objective >= self.objective:
            return False
        self.solution = solution
        self.objective = objective
        self.improvements += 1
        return True

    def offer(self, values: dict[int, int], order: list[int] | None = None) -> bool:
        """Try to complete some values into a better solution, under all of the constraints.

        The variables of `order` are completed first, each with the least value that is left.
        This loads the problem anew, so a heuristic should offer only its best of a step.
        """
        problem = self.problem
        lower = list(problem.lower)
        upper = list(problem.upper)
        for variable, value in values.items():
            if not lower[variable] <= value <= upper[variable]:
                return False
            lower[variable] = upper[variable] = value
        part = problem.with_bounds(lower, upper)
        if order is not None:
            part.advice = [Advice(order, "input_order", "min")]
        builder = load(part, self.settings, False)
        statistics = Statistics()
        search = DepthFirst(builder, statistics)
        if problem.objective:
            search.demand_better(self.objective)
        outcome = search.run(SLICE)
        while outcome == UNFINISHED and statistics.failures < COMPLETION_FAILURES:
            self.settings.checkpoint()
            outcome = search.run(SLICE)
        self.offer_work += builder.domains.work + loading_work(problem)
        return outcome == SOLUTION and self.accept(search.solution(len(lower)))
