"""Decides one problem under one set of assumptions after another."""

from typing import Final, final

from mypy_extensions import i64

from unanim.native.loading.load import check_ranges, load, loading_work
from unanim.native.problem import Problem
from unanim.native.search.base import EXHAUSTED, SOLUTION
from unanim.native.search.conflict_driven import REFUTED, ConflictDriven
from unanim.native.settings import SLICE, Settings, Statistics
from unanim.native.specialists.counting.argument import Argument
from unanim.native.specialists.counting.specialist import has_counts

FIRST_SLICE: Final = 1 << 15


@final
class Inquiry:
    """One learning search serves all questions. A counting argument joins in on the hard ones.

    The problem must allow learning, and has no objective.
    """

    def __init__(self, problem: Problem, settings: Settings) -> None:
        check_ranges(problem)
        self.problem = problem
        self.settings = settings
        self.search = ConflictDriven(load(problem, settings, True), Statistics())
        self.search.phases.prefer(settings.hint)
        self.may_count = has_counts(problem)
        self.counting_delay: i64 = FIRST_SLICE + 2 * loading_work(problem)
        self.core: list[int] = []
        """After a question without a solution, some of its literals that cannot all hold."""

    def solve(self, literals: list[int]) -> list[int] | None:
        """A solution in which these literals of the problem are true."""
        search = self.search
        given: dict[int, int] = {search.builder.literal(item): item for item in literals}
        search.assume(list(given))
        started = search.domains.work
        argument: Argument | None = None
        while True:
            self.settings.checkpoint()
            spent = search.domains.work - started
            work = min(FIRST_SLICE + (spent >> 1), i64(SLICE))
            outcome = search.run(work)
            if outcome == SOLUTION:
                return search.solution(len(self.problem.lower))
            if outcome == EXHAUSTED or outcome == REFUTED:
                self.core = [given[item] for item in search.core] if outcome == REFUTED else []
                return None
            if argument is None and self.may_count and spent + work >= self.counting_delay:
                argument = Argument(self.problem, set(literals), self.settings)
            if argument is not None and not argument.is_finished():
                argument.advance(work)
                if argument.core is not None:
                    self.core = argument.core
                    return None
                if argument.point is not None:
                    search.assume(list(given))
                    search.phases.prefer(argument.point)
