"""A problem as it is being presolved, and the way back to the original's solutions."""

from bisect import bisect_left, bisect_right
from typing import Final, final

from unanim.native.analysis.merging import Merging
from unanim.native.problem import EQUAL, UNGUARDED, Linear, Problem
from unanim.native.rows.linear import linear_of
from unanim.native.settings import Settings

MAX_LISTED_SPAN: Final = 1024
"""A wider domain gets no hole, which would mean listing its values."""


class InfeasibleError(Exception):
    """Presolve has shown that there is no solution."""


@final
class Definition:
    """Gives a value to an eliminated variable: the guard of `row`, or a term of that equation."""

    def __init__(self, variable: int, row: Linear) -> None:
        self.variable = variable
        self.row = row

    def restore(self, solution: list[int]) -> None:
        row = self.row
        solution[self.variable] = 0
        total = sum([coefficient * solution[variable] for variable, coefficient in row.terms()])
        if row.guard == UNGUARDED:
            solution[self.variable] = (row.bound - total) // row.coefficient_of(self.variable)
        else:
            solution[self.variable] = int(row.holds_for(total) == (row.guard >= 0))


@final
class Spelling:
    """Eliminated variables, each with a Boolean for each of its values."""

    def __init__(self, booleans: dict[int, dict[int, int]], size: int) -> None:
        self.booleans = booleans
        self.size = size
        """How many variables there were before these."""

    def restore(self, solution: list[int]) -> None:
        for variable, booleans in self.booleans.items():
            solution[variable] = sum([value * solution[each] for value, each in booleans.items()])
        del solution[self.size :]

    def reduce_values(self, values: dict[int, int]) -> dict[int, int]:
        reduced = dict(values)
        for variable, booleans in self.booleans.items():
            for value, boolean in booleans.items() if variable in values else []:
                reduced[boolean] = int(values[variable] == value)
        return reduced


@final
class Reduction:
    """Variables keep their numbers; one that is eliminated is fixed, and stands in no constraint.

    Every solution of `problem` is restored to an original one with the same objective, and for
    every original solution `problem` has one that is no worse.
    """

    def __init__(self, original: Problem, settings: Settings, keeps_solutions: bool) -> None:
        problem = self.problem = original.with_bounds(original.lower[:], original.upper[:])
        problem.values = dict(original.values)
        problem.linears = original.linears[:]
        problem.clauses = original.clauses[:]
        problem.rows = original.rows[:]
        self.settings = settings
        self.keeps_solutions = keeps_solutions
        """Whether both problems must have the very same solutions."""
        self.steps: list[Merging | Definition | Spelling] = []
        self.counts: dict[str, int] = {}
        """How often each rule has done what loading an engine would not."""
        self.changes = 0
        """Those, and the narrowed domains."""

    def note(self, rule: str, count: int = 1) -> None:
        if count > 0:
            self.counts[rule] = self.counts.get(rule, 0) + count
            self.changes += count

    def narrow(self, variable: int, lower: int, upper: int) -> None:
        problem = self.problem
        if lower <= problem.lower[variable] and upper >= problem.upper[variable]:
            return
        lower = max(lower, problem.lower[variable])
        upper = min(upper, problem.upper[variable])
        if variable in problem.values:
            values = problem.values[variable]
            self._keep(variable, values[bisect_left(values, lower) : bisect_right(values, upper)])
        elif lower > upper:
            raise InfeasibleError
        else:
            problem.lower[variable] = lower
            problem.upper[variable] = upper
            self.changes += 1

    def remove(self, variable: int, value: int) -> bool:
        """False if the domain is too wide to lose it."""
        problem = self.problem
        if variable not in problem.values and problem.span(variable) > MAX_LISTED_SPAN:
            return False
        self._keep(variable, [each for each in problem.domain(variable) if each != value])
        return True

    def _keep(self, variable: int, values: list[int]) -> None:
        if not values:
            raise InfeasibleError
        problem = self.problem
        problem.lower[variable] = values[0]
        problem.upper[variable] = values[-1]
        if len(values) > problem.span(variable):
            problem.values.pop(variable, None)
        else:
            problem.values[variable] = values
        self.changes += 1

    def add_clause(self, literals: list[int]) -> None:
        """Without its false literals; a unit is fixed at once. `~UNGUARDED` counts as false."""
        problem = self.problem
        kept: list[int] = []
        for literal in literals:
            if literal == ~UNGUARDED:
                continue
            if problem.is_true(literal):
                return
            if not problem.is_true(~literal):
                kept.append(literal)
        if not kept:
            raise InfeasibleError
        if len(kept) == 1:
            value = int(kept[0] >= 0)
            self.narrow(max(kept[0], ~kept[0]), value, value)
        else:
            problem.clauses.append(kept)

    def equate(self, first: int, second: int, offset: int = 0) -> None:
        """Require `first = second + offset`. Here `~variable` stands for `1 - variable`."""
        row = linear_of([(first, 1), (second, -1)], EQUAL, offset)
        if row.variables:
            self.problem.linears.append(row)
        elif row.bound != 0:
            raise InfeasibleError

    def eliminate(self, variable: int, row: Linear, rule: str) -> None:
        """The caller takes the variable out of all constraints."""
        self.steps.append(Definition(variable, row))
        self.narrow(variable, self.problem.lower[variable], self.problem.lower[variable])
        self.note(rule)

    def spell_out(self, booleans: dict[int, dict[int, int]]) -> None:
        """The caller has added these Booleans last, and taken their variables out of all rows."""
        size = len(self.problem.lower) - sum([len(each) for each in booleans.values()])
        self.steps.append(Spelling(booleans, size))
        for variable in booleans:
            self.narrow(variable, self.problem.lower[variable], self.problem.lower[variable])
        self.note("one-hot variables", len(booleans))

    def merge(self) -> None:
        merging = Merging(self.problem)
        if merging.images:
            self.problem = merging.reduced
            self.steps.append(merging)
            self.note("variables substituted", len(merging.images))

    def restore(self, solution: list[int]) -> list[int]:
        """Variables that were added after presolve are dropped."""
        solution = solution[: len(self.problem.lower)]
        for step in reversed(self.steps):
            if isinstance(step, Merging):
                solution = step.restore(solution)
            else:
                step.restore(solution)
        return solution

    def reduce_values(self, values: dict[int, int]) -> dict[int, int]:
        """The nearest values in `problem`. Those of a solution need not be one there."""
        for step in self.steps:
            if not isinstance(step, Definition):
                values = step.reduce_values(values)
        lower, upper = self.problem.lower, self.problem.upper
        return {each: min(max(value, lower[each]), upper[each]) for each, value in values.items()}
