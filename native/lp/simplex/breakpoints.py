"""The bound-flipping ratio test (Fourer 1994; Kostina 2002)."""

from typing import Final, final

from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.support.buffers import Stack, filled, floats

INFINITE: Final = 1e30
SMALL_PIVOT: Final = 1e-4
"""A step ends early, at a larger pivot, rather than take one that is this part of it."""


@final
class Breakpoints:
    """The steps along a dual ray at which reduced costs change sign.

    The dual objective rises at a slope that drops at each of them. The best step is where the
    slope runs out; it is found by weighted selection, in expected linear time. Of the steps within
    the tolerance of that one, the one with the largest pivot is taken (Harris 1973).
    """

    def __init__(self, capacity: i64) -> None:
        self.size: i64 = 0
        self.variables = filled(capacity, 0)
        self.steps = floats(capacity, 0.0)
        self.pivots = floats(capacity, 0.0)
        self.drops = floats(capacity, 0.0)
        self.nearest = 0.0
        self.undecided = filled(capacity, 0)
        self.flipped = Stack()
        """The variables that the chosen step sends to their other bounds."""

    def add(self, variable: i64, step: float, pivot: float, drop: float) -> None:
        point = self.size
        if point == 0 or step < self.nearest:
            self.nearest = step
        self.variables[point] = variable
        self.steps[point] = step
        self.pivots[point] = pivot
        self.drops[point] = drop
        self.undecided[point] = point
        self.size = point + 1

    def total_drop(self) -> float:
        total = 0.0
        for point in range(self.size):
            total += self.drops[point]
        return total

    def choose(self, slope: float, tolerance: float) -> i64:
        """The variable that enters the basis; `NONE` if the slope never runs out."""
        self.flipped.clear()
        chosen = self._stable_point(self._best_step(slope), tolerance)
        if chosen == NONE:
            return NONE
        tied = self.undecided
        ties: i64 = 0
        for point in range(self.size):
            distance = (self.steps[point] - self.steps[chosen]) * self.pivots[point]
            if distance < -tolerance:
                self.flipped.push(self.variables[point])
                slope -= self.drops[point]
            elif distance <= tolerance and point != chosen:
                tied[ties] = point
                ties += 1
        for tie in range(ties):
            point = tied[tie]
            if slope > self.drops[chosen] and slope > self.drops[point]:
                self.flipped.push(self.variables[point])
                slope -= self.drops[point]
        return self.variables[chosen]

    def _stable_point(self, best: float, tolerance: float) -> i64:
        if best < 0.0:
            return NONE
        steps = self.steps
        pivots = self.pivots
        limit = INFINITE
        for point in range(self.size):
            if best <= steps[point] < limit:
                limit = min(limit, steps[point] + tolerance / pivots[point])
        chosen: i64 = NONE
        largest = 0.0
        for point in range(self.size):
            merit = pivots[point]
            if (best - steps[point]) * merit > tolerance:
                merit *= SMALL_PIVOT
            if steps[point] <= limit and merit > largest:
                largest = merit
                chosen = point
        return chosen

    def _best_step(self, slope: float) -> float:
        steps = self.steps
        drops = self.drops
        undecided = self.undecided
        size = self.size
        trial = self.nearest
        while size > 0:
            before = 0.0
            at = 0.0
            for place in range(size):
                point = undecided[place]
                if steps[point] < trial:
                    before += drops[point]
                elif steps[point] == trial:
                    at += drops[point]
            side = -1.0
            if before < slope:
                if before + at >= slope:
                    return trial
                slope -= before + at
                side = 1.0
            kept: i64 = 0
            for place in range(size):
                point = undecided[place]
                if (steps[point] - trial) * side > 0.0:
                    undecided[kept] = point
                    kept += 1
            size = kept
            trial = steps[undecided[(5 * size) >> 3]]
        return -1.0
