"""One engine's share of a count or a listing."""

from dataclasses import dataclass, field
from time import monotonic

from unanim.backends.native.counters import Counts, search_counts
from unanim.backends.native.translation import problem_of
from unanim.backends.portfolio.job import Job
from unanim.native.solving.enumerator import Enumerator, enumerators_for
from unanim.native.solving.parts import Part
from unanim.support.ctrl_c import call_compiled

PATIENCE = 20
"""Dividing a part means loading its pieces, so an engine first searches for so many loadings."""
MOST_HELD_VALUES = 1 << 16


@dataclass(frozen=True)
class Assignment:
    """Parts to explore, from the last, for about so long."""

    parts: list[Part]
    seconds: float


@dataclass
class Outcome:
    """What an engine has found, and the parts that it leaves to others."""

    count: int = 0
    solutions: list[list[int]] = field(default_factory=list)
    parts: list[Part] = field(default_factory=list)
    stats: Counts = field(default_factory=Counts)
    """The engine's counts, and the microseconds spent on searching and on dividing the work."""


class Explorer:
    """The first begins with the whole search space. The others wait for assignments."""

    def __init__(self, enumerator: Enumerator, keep: bool, is_first: bool) -> None:
        self.enumerator = enumerator
        self.parts: list[Part] = []
        """Those that it has yet to begin."""
        self._keep = keep
        self._is_under_way = is_first
        self._outcome = Outcome()
        self._loading = 0.0
        self._began = monotonic()

    def __call__(self, assignment: Assignment) -> Outcome:
        """The outcome depends on no earlier assignment, so a lost one can be given again."""
        self.parts, self._loading = list(assignment.parts), 0.0
        self._began = monotonic()
        solutions: list[list[int]] = []
        while self.has_work():
            solutions += self.advance()
            is_full = bool(solutions) and len(solutions) * len(solutions[0]) > MOST_HELD_VALUES
            is_due = monotonic() - self._began >= assignment.seconds and self.has_earned_division()
            if (is_full or is_due) and (not self._is_under_way or self.divide()):
                break
        outcome = self.outcome()
        outcome.solutions, outcome.parts = solutions, self.parts
        return outcome

    def has_work(self) -> bool:
        return self._is_under_way or bool(self.parts)

    def advance(self) -> list[list[int]]:
        """Search for a slice of work."""
        enumerator, started = self.enumerator, monotonic()
        if not self._is_under_way:
            enumerator.explore(self.parts.pop())
            self._is_under_way = True
            self._loading += monotonic() - started
            started = self._charge("splitting_us", started)
        solutions = call_compiled(enumerator.advance, self._keep)
        self._charge("searching_us", started)
        if enumerator.is_exhausted:
            self._close_part()
        return solutions

    def has_earned_division(self) -> bool:
        return monotonic() - self._began >= PATIENCE * self._loading

    def divide(self) -> bool:
        """Turn the rest of the current part into `parts`, if it can be divided."""
        if not (self._is_under_way and self.enumerator.is_divisible()):
            return False
        started = monotonic()
        self.parts += reversed(self.enumerator.remainder())
        self._close_part()
        self._began, self._loading = self._charge("splitting_us", started), 0.0
        return True

    def outcome(self) -> Outcome:
        """All since the last outcome. This gives up a part that is under way."""
        if self._is_under_way:
            self._close_part()
        outcome, self._outcome = self._outcome, Outcome()
        return outcome

    def _charge(self, account: str, started: float) -> float:
        now = monotonic()
        self._outcome.stats[account] += round(1e6 * (now - started))
        return now

    def _close_part(self) -> None:
        self._is_under_way = False
        self._outcome.count += self.enumerator.count
        self._outcome.stats.update(search_counts(self.enumerator.statistics), subproblems=1)


def start_explorer(job: Job, keep: bool, component: int, number: int) -> Explorer:
    """One of a pool, for that component of the problem."""
    problem = problem_of(job.flat)
    enumerators = enumerators_for(problem, job.settings(), list(job.distinct_on), not keep)
    return Explorer(enumerators[component], keep, False)
