"""Depth-first search with chronological backtracking; it records no reasons."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.engine import CONFLICT, PAUSED
from unanim.native.kernel.literals import NONE
from unanim.native.kernel.reasons import NO_REASON
from unanim.native.loading.builder import Builder
from unanim.native.search.base import EXHAUSTED, NO_LIMIT, SOLUTION, UNFINISHED, Search
from unanim.native.search.branching import FIRST_FAIL, Brancher
from unanim.native.search.strides import Strides
from unanim.native.settings import Statistics
from unanim.native.support.buffers import Stack

# The fields of a decision.
VARIABLE: Final = 0
VALUE: Final = 1
IS_EQUALITY: Final = 2
BRANCHER: Final = 3
DECISION: Final = 4

EASY_FAILURES: Final = 4


@final
class DepthFirst(Search):
    """Finds each solution once or, given `distinct_on`, one for each assignment of those."""

    def __init__(
        self, builder: Builder, statistics: Statistics, distinct_on: list[int] | None = None
    ) -> None:
        super().__init__(builder, statistics)
        branchers: list[Brancher] = []
        if distinct_on is not None:
            branchers += self.advised_branchers(set(distinct_on))
            if builder.distinct_words is not None:
                # Of variables with equally few values, the one that prunes most goes first.
                reach = builder.distinct_words.reach
                distinct_on = sorted(distinct_on, key=lambda item: -reach(builder.variable(item)))
            for is_deferred in (False, True):
                variables = [
                    variable
                    for variable in distinct_on
                    if (builder.variable(variable) in builder.deferred) == is_deferred
                ]
                branchers.append(self.brancher(builder.variables(variables), FIRST_FAIL))
        self.first_completing: i64 = len(branchers) if distinct_on is not None else NO_LIMIT
        """Decisions of this brancher and later ones only complete a solution."""
        branchers += self.advised_branchers() + builder.branchers + self.default_branchers()
        self.branchers = vec[Brancher](branchers)
        self.root: i64 = builder.domains.level
        """The level that it never backtracks past."""
        self.decisions = Stack()
        self.must_backtrack = False
        self.strides = Strides(EASY_FAILURES)
        self.unexplored = vec[float]([1.0])
        """For each level, the estimated part of the whole tree that is still open below it."""
        self.work_at_mark: i64 = 0
        self.open_at_mark = 1.0
        self.last_pace = 0.0

    def run(self, work: i64) -> i64:
        engine = self.engine
        engine.pause_at = self.domains.work + work
        while not self.is_exhausted:
            if self.must_backtrack:
                self._take_next_branch()
                continue
            state = engine.propagate()
            if state == PAUSED or self.domains.work > engine.pause_at:
                self.must_backtrack = state == CONFLICT
                return UNFINISHED
            if state == CONFLICT:
                decisions = self.decisions
                self.note_failure(
                    decisions.items[decisions.size - DECISION] if decisions.size > 0 else i64(NONE)
                )
                self.must_backtrack = True
            elif not self._decide():
                self.must_backtrack = True
                return SOLUTION
        return EXHAUSTED

    def skip_completions(self) -> None:
        """After a solution, leave out those that agree with it on `distinct_on`."""
        decisions = self.decisions
        while decisions.size > 0 and (
            decisions.items[decisions.size - DECISION + BRANCHER] >= self.first_completing
        ):
            decisions.size -= DECISION

    def demand_better(self, objective: int) -> None:
        self.limit = self.limit_for(objective)
        self.strides.note_solution(self.statistics.failures, self.limit)
        if self.strides.is_creeping():
            self.restart()
        if not self.must_backtrack:
            self.must_backtrack = not self.domains.set_upper(self.objective, self.limit, NO_REASON)

    def restart(self) -> None:
        """Return to the root. Solutions that were found may then come again."""
        if self.decisions.size > 0:
            self.engine.backtrack(self.root)
            self.decisions.clear()
            self.must_backtrack = False

    def pace(self) -> float:
        """The estimated part of the open tree that the last doubling of work has explored."""
        if self.domains.work > 2 * self.work_at_mark:
            still_open = 0.0
            for level in range(self.decisions.size // DECISION + 1):
                still_open += self.unexplored[level]
            self.last_pace = 1.0 - still_open / self.open_at_mark if still_open > 0 else 0.0
            self.open_at_mark = still_open or 1.0
            self.work_at_mark = self.domains.work
        return self.last_pace

    def _decide(self) -> bool:
        domains = self.domains
        if domains.level == 0 and self.objective != NONE:
            goal = self.strides.take(domains.lower(self.objective), domains.upper(self.objective))
            if goal < domains.upper(self.objective):
                self._branch(self.objective ^ 1, -goal, False, 0)
                return True
        for number in range(len(self.branchers)):
            brancher = self.branchers[number]
            if brancher.choose():
                self._branch(brancher.variable, brancher.value, brancher.is_equality, number)
                return True
        return False

    def _branch(self, variable: i64, value: i64, is_equality: bool, brancher: i64) -> None:
        domains = self.domains
        level = domains.level - self.root
        if level + 1 == len(self.unexplored):
            self.unexplored = append(self.unexplored, 0.0)
        part = self.unexplored[level] / (float(domains.size(variable)) if is_equality else 2.0)
        self.unexplored[level] -= part
        self.unexplored[level + 1] = part

        decisions = self.decisions
        decisions.push_pair(variable, value)
        decisions.push_pair(i64(is_equality), brancher)
        self.statistics.nodes += 1
        domains.work += 20
        domains.open_level()
        if is_equality:
            domains.fix(variable, value, NO_REASON)
        else:
            domains.set_lower(variable, value, NO_REASON)

    def _take_next_branch(self) -> None:
        """Undo the last decision, and make its opposite a fact of the level before."""
        decisions = self.decisions
        if decisions.size == 0:
            self.is_exhausted = True
            return
        decisions.size -= DECISION
        self.engine.backtrack(self.root + (decisions.size >> 2))
        domains = self.domains
        variable = decisions.items[decisions.size + VARIABLE]
        value = decisions.items[decisions.size + VALUE]
        if decisions.items[decisions.size + IS_EQUALITY] != 0:
            domains.remove(variable, value, NO_REASON)
        else:
            domains.set_upper(variable, value - 1, NO_REASON)
        self.must_backtrack = self.limit != NO_LIMIT and not domains.set_upper(
            self.objective, self.limit, NO_REASON
        )
