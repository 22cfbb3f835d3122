"""Finds one solution or, with an objective, the best."""

from heapq import heappop, heappush
from typing import final

from unanim.native.analysis.components import components_of
from unanim.native.loading.load import check_ranges
from unanim.native.problem import Problem
from unanim.native.settings import SLICE, Settings, Statistics
from unanim.native.solving.component_solver import ComponentSolver
from unanim.native.workers.effort import Account, Effort
from unanim.native.workers.worker import Specialist


@final
class Optimiser:
    """Solves each independent component apart. Their objectives, and their bounds, add up."""

    def __init__(self, problem: Problem, settings: Settings) -> None:
        check_ranges(problem)
        self.problem = problem
        self.statistics = Statistics()
        self.components = components_of(problem, True)
        if len(self.components) > 1:
            settings.log(f"{len(self.components):,} independent components")
        self.solvers = [
            ComponentSolver(
                component.problem,
                settings.with_hint(component.restrict(settings.hint)),
                self.statistics,
            )
            for component in self.components
        ]
        self.queue = [(False, 0, number) for number in range(len(self.solvers))]
        """The open components: first those without a solution, then those with the least work."""
        self.steps = 0
        self.given_objective: int | None = None
        """That of the last solution that `improve` gave."""
        self.found_by = ""
        """The worker that made the last improvement."""

    def begin(self, steps: int) -> None:
        """Take so many steps, or fewer if they find a solution."""
        while self.steps < steps and self.objective() is None:
            self.step()

    def improve(self) -> list[int] | None:
        """The next better solution, or None once it is proven that there is none."""
        while not self.has_news():
            self.step()
        if self.objective() == self.given_objective:
            return None
        self.given_objective = self.objective()
        return self.solution()

    def has_news(self) -> bool:
        """Whether `improve` can answer without another step."""
        return self.objective() != self.given_objective or self.is_proven()

    def step(self) -> None:
        """Do a few milliseconds of the search."""
        self.steps += 1
        queue = self.queue
        work = 0
        while queue and work < SLICE:
            had_solution, before, number = heappop(queue)
            solver = self.solvers[number]
            incumbent = solver.incumbent
            improvements = incumbent.improvements
            if not incumbent.is_proven():
                solver.step()
            if incumbent.improvements > improvements:
                self.found_by = incumbent.found_by
            has_solution = incumbent.solution is not None
            if not incumbent.is_proven():
                heappush(queue, (has_solution, solver.work(), number))
            elif not has_solution:
                return
            # Small steps of many components go together, but a first solution is given at once.
            if len(queue) <= 1 or (queue[0][0] and not had_solution):
                return
            work += solver.work() - before + 1

    def objective(self) -> int | None:
        """That of the best solution, once every component has one."""
        total = 0
        for solver in self.solvers:
            if solver.incumbent.solution is None:
                return None
            total += solver.incumbent.objective
        return total

    def bound(self) -> int:
        return sum([solver.incumbent.bound for solver in self.solvers])

    def is_infeasible(self) -> bool:
        for solver in self.solvers:
            if solver.incumbent.solution is None and solver.incumbent.is_proven():
                return True
        return False

    def is_proven(self) -> bool:
        for solver in self.solvers:
            if not solver.incumbent.is_proven():
                return self.is_infeasible()
        return True

    def solution(self) -> list[int] | None:
        """The best solution or, until there is one, the nearest attempt at it, if any."""
        whole = self.problem.lower[:]
        for number, solver in enumerate(self.solvers):
            values = solver.incumbent.solution
            if values is None:
                values = solver.incumbent.nearest
            if values is None:
                return None
            self.components[number].write(solver.merging.restore(values), whole)
        return whole

    def adopt(self, values: list[int], source: str) -> None:
        """Between steps, take the leading values of a solution, in each component that gains."""
        given = dict(enumerate(values))
        for component, solver in zip(self.components, self.solvers, strict=True):
            if not solver.incumbent.is_proven():
                solver.adopt(solver.merging.reduce_values(component.restrict(given)), source)

    def raise_bound(self, bound: int) -> None:
        """Take a bound from elsewhere. No component's gap can be wider than the whole one."""
        gap = sum([solver.incumbent.objective for solver in self.solvers]) - bound
        for solver in self.solvers:
            solver.incumbent.raise_bound(solver.incumbent.objective - gap)

    def efforts(self) -> list[Effort]:
        return [solver.effort for solver in self.solvers if solver.effort is not None]

    def accounts(self) -> list[Account]:
        """Those of the workers that have had a turn."""
        return [each for effort in self.efforts() for each in effort.accounts if each.turns > 0]

    def has_expert(self) -> bool:
        return any(effort.has_expert() for effort in self.efforts())

    def proof_pace(self) -> float:
        """The pace of a depth-first proof that other engines could share; 0 if there is none.

        They would search the whole problem, and without what presolve and the specialists add.
        """
        effort = self.solvers[0].effort
        if effort is None or len(self.solvers) > 1 or self.solvers[0].is_presolved:
            return 0.0
        for account in effort.accounts:
            if isinstance(account.worker, Specialist) and account.worker.strengthens():
                return 0.0
        return effort.proof_pace()
