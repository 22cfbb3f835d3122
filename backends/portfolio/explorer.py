"""One engine's share of a count or a listing."""

from collections import Counter
from dataclasses import dataclass, field
from time import monotonic

from unanim.backends.native import problem_of, stats_of
from unanim.backends.portfolio.brief import Brief
from unanim.native.settings import Settings
from unanim.native.solving.enumerator import Enumerator
from unanim.native.solving.parts import Part

PATIENCE = 20
"""Dividing a part means loading its pieces, so an engine first searches for so many loadings."""
MOST_HELD_VALUES = 1 << 16


@dataclass(frozen=True)
class Assignment:
    """Parts to explore, from the last, for about so long."""

    parts: list[Part]
    seconds: float


@dataclass
class Harvest:
    """What an engine has found, and the parts that it leaves to others."""

    count: int = 0
    solutions: list[list[int]] = field(default_factory=list)
    parts: list[Part] = field(default_factory=list)
    stats: Counter[str] = field(default_factory=Counter)
    """The engine's counts, and the microseconds spent on searching and on dividing the work."""


class Explorer:
    """The first begins with the whole search space. The others wait for assignments."""

    def __init__(self, brief: Brief, keep: bool, number: int = 0) -> None:
        settings = Settings(brief.learning, brief.seed, dict(brief.hint), brief.clock.check)
        self.enumerator = Enumerator(problem_of(brief.flat), settings, list(brief.distinct_on))
        self.parts: list[Part] = []
        """Those that it has yet to begin."""
        self._keep = keep
        self._is_under_way = number == 0
        self._harvest = Harvest()
        self._loading = 0.0
        self._began = monotonic()

    def __call__(self, assignment: Assignment) -> Harvest:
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
        harvest = self.harvest()
        harvest.solutions, harvest.parts = solutions, self.parts
        return harvest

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
        solutions = enumerator.advance(self._keep)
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

    def harvest(self) -> Harvest:
        """All since the last harvest. This gives up a part that is under way."""
        if self._is_under_way:
            self._close_part()
        harvest, self._harvest = self._harvest, Harvest()
        return harvest

    def _charge(self, account: str, started: float) -> float:
        now = monotonic()
        self._harvest.stats[account] += round(1e6 * (now - started))
        return now

    def _close_part(self) -> None:
        self._is_under_way = False
        self._harvest.count += self.enumerator.count
        self._harvest.stats.update(stats_of(self.enumerator.statistics), subproblems=1)
