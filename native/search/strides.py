"""Keeps branch and bound from improving a wide objective one small step at a time."""

from typing import Final, final

from mypy_extensions import i64

EASY_FAILURES: Final = 4
PATIENCE: Final = 8


@final
class Strides:
    """After a run of easy solutions, asks each time for twice the gain of the time before."""

    def __init__(self) -> None:
        self.easy_solutions: i64 = 0
        self.failures: i64 = 0
        self.is_due = False

    def note_solution(self, failures: i64) -> None:
        is_easy = failures - self.failures <= EASY_FAILURES
        self.easy_solutions = self.easy_solutions + 1 if is_easy else i64(0)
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
        return upper - min(stride, (upper - lower + 1) >> 1)
