"""Chooses modes so that the loads allow the earliest goal, as an integer program of its own."""

from typing import final

from mypy_extensions import i64

from unanim.native.problem import AT_MOST, EQUAL, Linear, Problem
from unanim.native.settings import Settings
from unanim.native.specialists.linear.specialist import find_linear
from unanim.native.specialists.scheduling.bounds.loads import Loads
from unanim.native.specialists.scheduling.choices.operations import Way
from unanim.native.workers.effort import Effort
from unanim.native.workers.incumbent import Incumbent


@final
class Balance:
    """Variable 0 is the goal, and each of the others says whether a way is chosen."""

    def __init__(self, loads: Loads, latest: int, settings: Settings) -> None:
        problem = Problem([loads.bound], [max(latest, loads.bound)])
        problem.objective = {0: 1}
        self.numbers: dict[Way, int] = {}
        for operation in loads.operations:
            if len(operation.ways) > 1:
                for way in operation.ways:
                    self.numbers[way] = len(self.numbers) + 1
                members = [self.numbers[way] for way in operation.ways]
                problem.linears.append(Linear(members, [1] * len(members), EQUAL, 1))
        problem.lower += [0] * len(self.numbers)
        problem.upper += [1] * len(self.numbers)
        problem.declared = len(problem.lower)
        for load in loads.loads:
            problem.linears.append(self._row(load.energies, load.capacity, -load.fixed))
        for budget in loads.shop.couplings.budgets:
            problem.linears.append(self._row(budget.amounts, 0, budget.limit))
        problem.linears = [row for row in problem.linears if row.variables]
        settings = settings.with_hint({})
        self.incumbent = Incumbent(problem, settings)
        self.effort = Effort(self.incumbent, [*find_linear(problem, settings)])
        self.is_finished = False

    def _row(self, amounts: dict[Way, int], capacity: int, limit: int) -> Linear:
        row = (
            Linear([0], [-capacity], AT_MOST, limit) if capacity else Linear([], [], AT_MOST, limit)
        )
        for way, amount in amounts.items():
            if way not in self.numbers:
                row.bound -= amount
            elif amount != 0:
                row.variables.append(self.numbers[way])
                row.coefficients.append(amount)
        return row

    def advance(self, work: i64, reached: int) -> None:
        """A schedule has `reached` this goal, so only a better balance is of interest."""
        incumbent = self.incumbent
        if reached < incumbent.objective:
            incumbent.objective = max(reached, incumbent.bound)
            incumbent.improvements += 1
        end = self.effort.work + int(work)
        while not self.is_finished and self.effort.work < end:
            self.is_finished = incumbent.is_proven() or not self.effort.take_turn()

    def best_ways(self) -> list[Way]:
        solution = self.incumbent.solution
        return [way for way, number in self.numbers.items() if solution and solution[number]]
