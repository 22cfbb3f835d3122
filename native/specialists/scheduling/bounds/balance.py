"""Chooses options so that loads and budgets allow the earliest goal, as an integer program."""

from typing import final

from mypy_extensions import i64

from unanim.native.problem import AT_MOST, EQUAL, Linear, Problem
from unanim.native.rows.linear import Terms, linear_of
from unanim.native.settings import Settings
from unanim.native.specialists.linear.specialist import find_linear
from unanim.native.specialists.scheduling.bounds.loads import Loads
from unanim.native.specialists.scheduling.network.precedences import MAX_GAP
from unanim.native.specialists.scheduling.reading.activities import Option
from unanim.native.specialists.scheduling.reading.shop import sure_gap
from unanim.native.workers.effort import Effort
from unanim.native.workers.incumbent import Incumbent


@final
class Balance:
    """Variable 0 is the goal, and each of the next ones says whether an option is chosen."""

    def __init__(self, loads: Loads, latest: int, settings: Settings) -> None:
        problem = Problem([loads.bound], [max(latest, loads.bound)])
        problem.objective = {0: 1}
        self.numbers: dict[Option, int] = {}
        for activity in loads.shop.activities:
            if len(activity.options) > 1:
                for option in activity.options:
                    self.numbers[option] = len(self.numbers) + 1
                members = [self.numbers[option] for option in activity.options]
                problem.linears.append(Linear(members, [1] * len(members), EQUAL, 1))
        problem.lower += [0] * len(self.numbers)
        problem.upper += [1] * len(self.numbers)
        problem.declared = len(problem.lower)
        for load in loads.loads:
            problem.linears.append(self._row(load.energies, [(0, -load.capacity)], -load.fixed))
        for budget in loads.shop.couplings.budgets:
            problem.linears.append(self._row(budget.amounts, [], budget.limit))
        if loads.shop.couplings.budgets:
            self._add_paths(problem, loads)
        problem.linears = [row for row in problem.linears if row.variables]
        settings = settings.with_hint({})
        self.incumbent = Incumbent(problem, settings)
        self.effort = Effort(self.incumbent, [*find_linear(problem, settings)])
        self.is_finished = False

    def _add_paths(self, problem: Problem, loads: Loads) -> None:
        """Under a budget, not every activity on a path can have its quickest option."""
        bounded = loads.shop.tasks.problem
        times: dict[int, int] = {}
        for activity in loads.shop.activities:
            times[activity.start] = len(problem.lower)
            problem.lower.append(bounded.lower[activity.start])
            problem.upper.append(bounded.upper[activity.start])
        for activity in loads.shop.activities:
            loads.shop.tasks.pace(activity)
            for after in dict.fromkeys([link.after for link in activity.links]):
                gaps = {option: sure_gap(activity, option, after) for option in activity.options}
                lead = 0 if after in times else loads.lead_of(after)
                if max([abs(each) for each in [lead, *gaps.values()]]) < MAX_GAP:
                    terms = [(times[activity.start], 1), (times.get(after, 0), -1)]
                    problem.linears.append(self._row(gaps, terms, -lead))

    def _row(self, amounts: dict[Option, int], others: Terms, limit: int) -> Linear:
        """The amounts of the chosen options, and the other terms, add up to at most the limit."""
        numbers = self.numbers
        terms = [(numbers[option], amounts[option]) for option in amounts if option in numbers]
        limit -= sum([amounts[option] for option in amounts if option not in numbers])
        return linear_of(others + terms, AT_MOST, limit)

    def advance(self, work: i64, reached: int) -> None:
        """A schedule has `reached` this goal, so only a better balance is of interest."""
        incumbent = self.incumbent
        if reached < incumbent.objective:
            incumbent.objective = max(reached, incumbent.bound)
            incumbent.improvements += 1
        end = self.effort.work + int(work)
        while not self.is_finished and self.effort.work < end:
            self.is_finished = incumbent.is_proven() or not self.effort.take_turn()

    def best_options(self) -> list[Option]:
        solution = self.incumbent.solution
        return [option for option, number in self.numbers.items() if solution and solution[number]]
