"""Counting as a worker."""

from typing import Final, final

from mypy_extensions import i64

from unanim.native.loading.load import loading_work
from unanim.native.problem import Problem
from unanim.native.rows.values import Cardinality
from unanim.native.settings import SLICE, Settings
from unanim.native.specialists.counting.argument import Argument
from unanim.native.workers.incumbent import Incumbent
from unanim.native.workers.roles import BOUNDING, LATE_BOUNDING
from unanim.native.workers.worker import Specialist

PATIENCE_IN_LOADS: Final = 16
LONG: Final = 4
MINOR: Final = 8
"""Sums with fewer than one of so many terms are seldom what makes a model hard."""


def has_counts(problem: Problem) -> bool:
    """Whether two rows are long enough for their sum to say more than propagation does."""
    return 2 * len(problem.index.rows_of(Cardinality)) + len(_long_sum_sizes(problem)) >= 2


def _is_about_counts(problem: Problem) -> bool:
    counted = [len(row.variables) for row in problem.index.rows_of(Cardinality)]
    return MINOR * sum(counted + _long_sum_sizes(problem)) >= problem.index.terms()


def _long_sum_sizes(problem: Problem) -> list[int]:
    return [len(row.variables) for row in problem.linears if len(row.variables) >= LONG]


def find_counting(problem: Problem, settings: Settings) -> list[Specialist]:
    return [Counting(problem)] if has_counts(problem) else []


@final
class Counting(Specialist):
    """Makes one argument at the root, once the search has proved not to be short."""

    def __init__(self, problem: Problem) -> None:
        role = BOUNDING if _is_about_counts(problem) else LATE_BOUNDING
        super().__init__("counting", role, SLICE + PATIENCE_IN_LOADS * loading_work(problem))
        self.index = problem.index
        self.argument: Argument | None = None

    def covered_rows(self) -> list[object]:
        return [*self.index.plain(), *self.index.clauses, *self.index.rows_of(Cardinality)]

    def step(self, incumbent: Incumbent, work: i64) -> None:
        argument = self.argument or Argument(incumbent.problem, set(), incumbent.settings)
        self.argument = argument
        self.spent += argument.advance(work)
        if argument.core is not None:
            incumbent.prove()
        elif argument.bound is not None:
            incumbent.raise_bound(argument.bound)
        if argument.point is not None and not incumbent.is_proven():
            incumbent.offer(argument.point)
        # Over the variables themselves, branch and bound solves the same program.
        is_repeat = incumbent.solution is not None and not argument.facts.columns.value_columns
        if argument.is_finished() or (argument.is_detailed and is_repeat):
            self.is_retired = True
            self.argument = None
