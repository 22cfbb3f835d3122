"""Branch and bound over boxes: depth first until there is a solution, then best first."""

from __future__ import annotations

import heapq
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator
from itertools import count
from math import inf
from typing import TypeAlias

import numpy as np

from unanim.backend import Events, Finished, Found
from unanim.backends.reals.program import Program
from unanim.backends.reals.sparse import Vector
from unanim.expressions.nodes import TOLERANCE
from unanim.support.clock import Clock, OutOfTimeError

Part: TypeAlias = tuple[int, float, float]
"""A variable, and its bounds in one part of a box."""
Exploration: TypeAlias = Generator[Found, None, list[Part] | None]

# Along a curve on which rounding hides the answer, there is no end of such boxes.
_MOST_UNDECIDED = 200


class UnboundedError(Exception):
    """There is a solution, and a direction in which it improves for ever."""


class Tree(ABC):
    method: str
    doubt = "the coefficients span too wide a range for a proof in floating point"

    def __init__(self, program: Program, clock: Clock) -> None:
        self.program = program
        self.clock = clock
        self.relaxer = program.relaxer
        self.whole = self.relaxer.hard.whole
        self.best = inf
        self.best_point: list[float] = []
        self.bound = -inf
        """On the cost in the box being explored."""
        self.is_trusted = True
        """Whether the arithmetic is good enough for proofs."""
        self.branchings = 0
        self._elsewhere = inf
        """On the cost in all other open boxes."""
        self._told = -inf

    @abstractmethod
    def explore(self, lower: Vector, upper: Vector) -> Exploration:
        """Offer solutions, raise `bound`, and perhaps narrow the box in place.

        Give its parts, the most promising last; None if it can be neither settled nor split.
        """

    @property
    def cutoff(self) -> float:
        """What a cost must be below, to be better by more than the tolerance."""
        if self.best == inf or not self.program.cost:
            return inf if self.best == inf else -inf
        return self.best - TOLERANCE / 2 * max(1.0, abs(self.best))

    def offer(self, point: Vector) -> Iterator[Found]:
        if np.isfinite(point).all():
            solution = self.program.solution(point.tolist())
            cost = self.program.appraise(solution)
            if cost is not None and cost < self.best:
                self.best, self.best_point = cost, point.tolist()
                yield Found([solution])

    def risen_bound(self) -> Iterator[Found]:
        """The bound on all open boxes, if it is news. A proof is left to `Finished`."""
        least = min(self.bound, self._elsewhere)
        if self.is_trusted and self.program.cost and self._told < least < self.cutoff:
            self._told = least
            yield Found([], least)

    def narrow(self, lower: Vector, upper: Vector) -> bool:
        """By interval propagation, in place; False if the box has no better solution."""
        box = self.program.narrowed(lower.tolist(), upper.tolist(), self.cutoff)
        if box is not None:
            lower[:], upper[:] = box.lower, box.upper
        return box is not None

    def fixed_at(self, point: Vector, lower: Vector, upper: Vector) -> tuple[Vector, Vector]:
        """The box in which the integers have the values nearest to the point."""
        nearest = point.round().clip(lower, upper)
        return np.where(self.whole, nearest, lower), np.where(self.whole, nearest, upper)

    def events(self, lower: Vector, upper: Vector) -> Events:
        order = count(0, -1)
        boxes = [(-inf, next(order), lower, upper)]
        undecided: list[float] = []
        is_heap = is_unbounded = False
        try:
            while boxes and len(undecided) < _MOST_UNDECIDED:
                if self.best < inf and not is_heap:
                    heapq.heapify(boxes)
                    is_heap = True
                self.bound, _, lower, upper = heapq.heappop(boxes) if is_heap else boxes.pop()
                if self.bound >= self.cutoff:
                    continue
                # Until the boxes are a heap, their least bound is not at hand.
                nearest = inf if not boxes else boxes[0][0] if is_heap else -inf
                self._elsewhere = min([nearest, *undecided])
                yield from self.risen_bound()
                self.clock.check()
                parts = yield from self.explore(lower, upper)
                if self.bound >= self.cutoff:
                    continue
                if parts is None:
                    undecided.append(self.bound)
                self.branchings += bool(parts)
                for variable, low, high in parts or ():
                    box = self.bound, next(order), lower.copy(), upper.copy()
                    box[2][variable], box[3][variable] = low, high
                    (heapq.heappush if is_heap else list.append)(boxes, box)
        except OutOfTimeError:
            undecided.append(self.bound)
        except UnboundedError:
            is_unbounded = True
        least = min([*undecided, *(box[0] for box in boxes)], default=inf)
        is_proven = self.is_trusted and not is_unbounded and least >= self.cutoff
        has_bound = self.is_trusted and not is_unbounded and -inf < least < self.cutoff
        stats: dict[str, int | str] = {"method": self.method, "nodes": self.branchings}
        if not self.is_trusted:
            stats["unproven"] = self.doubt
        bound = least if has_bound else self.best if is_proven and self.best < inf else None
        yield Finished(is_proven, bound, stats=stats, unbounded=is_unbounded)


def halves(variable: int, value: float, lower: Vector, upper: Vector) -> list[Part]:
    """An integer's two ranges on either side of a value; the nearer one comes last."""
    cut = min(max(np.floor(value), lower[variable]), upper[variable] - 1)
    parts = [(variable, cut + 1, upper[variable]), (variable, lower[variable], cut)]
    return parts if value <= cut + 0.5 else parts[::-1]
