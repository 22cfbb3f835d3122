"""Counting as a worker."""

from typing import Final, final

from mypy_extensions import i64

from unanim.native.loading.load import loading_work
from unanim.native.problem import Problem
from unanim.native.rows.values import Cardinality
from unanim.native.specialists.counting.argument import Argument
from unanim.native.workers.incumbent import Incumbent
from unanim.native.workers.worker import Specialist

SHARE: Final = 0.125
DELAY: Final = 1 << 17
LONG: Final = 4


def has_counts(problem: Problem) -> bool:
    """Whether two rows are long enough for their sum to say more than propagation does."""
    count = 2 * len(problem.index.rows_of(Cardinality))
    for row in problem.linears:
        if len(row.variables) >= LONG:
            count += 1
    return count >= 2


def find_counting(problem: Problem) -> list[Specialist]:
    return [Counting(problem)] if has_counts(problem) else []


@final
class Counting(Specialist):
    """Makes one argument at the root, once the search has proved not to be short."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(SHARE)
        self.starts_at: i64 = DELAY + loading_work(problem)
        self.argument: Argument | None = None

    def step(self, incumbent: Incumbent, work: i64) -> None:
        if self.spent < self.starts_at:
            self.spent += work
            return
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
            self.share = 0.0
            self.argument = None
