"""Keeps branch and bound from improving a wide objective one small step at a time."""

from typing import Final, final

from mypy_extensions import i64

NO_GOAL: Final = 1 << 62
PATIENCE: Final = 8


@final
class Strides:
    """After a run of easy solutions, asks each time for twice the gain of the time before."""

    def __init__(self, easy_failures: i64) -> None:
        self.easy_failures = easy_failures
        self.goal: i64 = NO_GOAL
        self.easy_solutions: i64 = 0
        self.failures: i64 = 0
        self.is_due = False

    def note_solution(self, failures: i64, limit: i64) -> None:
        """`limit` is what the next solution may cost."""
        if limit >= self.goal:
            self.easy_solutions -= 2
        elif failures - self.failures <= self.easy_failures:
            self.easy_solutions += 1
        else:
            self.easy_solutions >>= 1
        self.goal = NO_GOAL
        self.failures = failures
        self.is_due = self.is_creeping()

    def is_creeping(self) -> bool:
        return self.easy_solutions > PATIENCE

    def take(self, lower: i64, upper: i64) -> i64:
        """The objective value to try for next; `upper` for an ordinary step."""
        if not self.is_due:
            return upper
        self.is_due = False
        one: i64 = 1
        stride = one << min(self.easy_solutions - PATIENCE, 61)
        self.goal = upper - min(stride, (upper - lower + 1) >> 1)
        return self.goal
