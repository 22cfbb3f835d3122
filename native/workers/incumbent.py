"""What the workers of one run share: the best solution and the best bound."""

from typing import final

from unanim.native.problem import Problem
from unanim.native.settings import Settings, Statistics
from unanim.native.workers.completion import Completion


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
        self.found_by = ""
        """The name of the worker that found the best solution."""
        self.nearest: list[int] | None = None
        """Until there is a solution, the assignment that breaks the constraints least."""
        self.completion = Completion(problem, settings)
        self.refusals = 0
        self.refused: dict[int, int] = {}
        """The last candidate that `offer` refused, which another worker may be able to repair."""
        self.offer_work = 0
        """The work that `offer` has done."""

    def is_proven(self) -> bool:
        return self.bound >= self.objective

    def gap(self) -> int:
        return self.objective - self.bound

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
        """
        solution = self.completion.complete(values, order, self.objective)
        self.offer_work += self.completion.last_work
        if solution is not None and self.accept(solution):
            return True
        self.refusals += 1
        self.refused = values
        return False
