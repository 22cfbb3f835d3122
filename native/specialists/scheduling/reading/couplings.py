"""The constraints that depend on nothing but the tasks' options."""

from typing import Final, final

from unanim.native.problem import EQUAL, Linear
from unanim.native.rows.linear import linear_of_clause
from unanim.native.specialists.scheduling.reading.activities import Option
from unanim.native.specialists.scheduling.reading.tasks import Tasks

MAX_CLASHES: Final = 1 << 20
MAX_TOTAL: Final = 1 << 40


@final
class Budget:
    """The amounts of the chosen options add up to at most `limit`."""

    def __init__(self, amounts: dict[Option, int], limit: int) -> None:
        self.amounts = amounts
        self.limit = limit


@final
class Couplings:
    def __init__(self, tasks: Tasks, linears: list[Linear]) -> None:
        self.root = tasks.root
        self.activities = tasks.plant.activities
        self.owners = tasks.owners
        self.budgets: list[Budget] = []
        self.clashes: dict[Option, set[Option]] = {}
        """For an option, those of other activities that it rules out."""
        if self.owners:
            self._read_rows(tasks, linears)
            self._find_clashes(tasks)

    def _amounts(self, variables: list[int], coefficients: list[int]) -> dict[Option, int]:
        """What each option adds to a sum."""
        amounts: dict[Option, int] = {}
        for term in range(len(variables)):
            if variables[term] in self.owners:
                for option in self.activities[self.owners[variables[term]][0]].options:
                    amount = coefficients[term] * option.case.lower(variables[term])
                    amounts[option] = amounts.get(option, 0) + amount
        return amounts

    def _read_rows(self, tasks: Tasks, linears: list[Linear]) -> None:
        for row in linears:
            tasks.settings.pace(len(row.variables))
            if self._joins_activities([each for each in row.variables if not self._is_loose(each)]):
                self._add_budget(row, 1)
                if row.relation == EQUAL:
                    self._add_budget(row, -1)
        for clause in tasks.conditionals.other_clauses:
            row = linear_of_clause(clause)
            if self._joins_activities(row.variables):
                self._add_budget(row, 1)

    def _is_loose(self, variable: int) -> bool:
        """Whether it is a flag that no option decides. A budget takes its most lenient value."""
        return variable not in self.owners and self.root.problem.is_boolean(variable)

    def _joins_activities(self, variables: list[int]) -> bool:
        first = -1
        is_joint = False
        for variable in variables:
            if variable in self.owners:
                first = self.owners[variable][0] if first < 0 else first
                is_joint = is_joint or first not in self.owners[variable]
            elif not self.root.is_fixed(variable):
                return False
        return is_joint

    def _add_budget(self, row: Linear, sign: int) -> None:
        coefficients = [sign * coefficient for coefficient in row.coefficients]
        limit = sign * row.bound
        for term in range(len(coefficients)):
            variable = row.variables[term]
            if variable not in self.owners:
                ends = [self.root.lower(variable), self.root.upper(variable)]
                limit -= min([coefficients[term] * end for end in ends])
        amounts = self._amounts(row.variables, coefficients)
        can_bind = sum([max(amount, 0) for amount in amounts.values()]) > limit
        if can_bind and abs(limit) + sum([abs(each) for each in amounts.values()]) <= MAX_TOTAL:
            self.budgets.append(Budget(amounts, limit))

    def _find_clashes(self, tasks: Tasks) -> None:
        work = 0
        for activity in tasks.by_start.values():
            tasks.pace(activity)
            for option in activity.options:
                for variable, (lower, upper) in option.case.bounds.items():
                    for owner in self.owners.get(variable, []):
                        other = self.activities[owner]
                        if other is activity:
                            continue
                        work += len(other.options)
                        if work > MAX_CLASHES:
                            return
                        for rival in other.options:
                            if not lower <= rival.case.lower(variable) <= upper:
                                self.clashes.setdefault(option, set()).add(rival)
                                self.clashes.setdefault(rival, set()).add(option)
