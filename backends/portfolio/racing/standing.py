"""The best solution and the best bound of a portfolio, and who gave them."""

import math
from time import monotonic
from typing import NamedTuple

from unanim.errors import BackendError


class Solution(NamedTuple):
    values: list[int]
    """Those of the declared variables, and perhaps of the auxiliaries."""
    cost: int
    """The flat objective; 0 if there is none."""


class Update(NamedTuple):
    member: str
    solution: Solution | None = None
    bound: float = -math.inf
    """No solution costs less. It is an exact integer, or else infinite."""
    worker: str = ""
    """Which of a native member's workers found the solution."""


class Standing:
    """What all members together have found and proven."""

    def __init__(self) -> None:
        self.best: Solution | None = None
        self.bound = -math.inf
        self.found_by = self.bounded_by = ""
        self.last_progress = monotonic()

    @property
    def cost(self) -> float:
        return math.inf if self.best is None else self.best.cost

    def is_settled(self) -> bool:
        return self.bound >= self.cost

    def enter(self, update: Update) -> bool:
        """Whether it brings a better solution. Raises if it contradicts an earlier update."""
        improves = update.solution is not None and update.solution.cost < self.cost
        if improves:
            self.best, self.found_by = update.solution, update.member
            self.last_progress = monotonic()
        if update.bound > self.bound:
            self.bound, self.bounded_by = update.bound, update.member
            self.last_progress = monotonic()
        if self.bound > self.cost:
            proof = "there is no solution" if self.bound == math.inf else "none is so good"
            raise BackendError(
                f"the portfolio's members contradict each other: {self.found_by} found a solution, "
                f"but {self.bounded_by} proved that {proof}. One of them has a fault; "
                "`cp.compare` can shrink the model to show it"
            )
        return improves
