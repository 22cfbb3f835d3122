"""When a run found ever better solutions, and how one cell of a results file holds that."""

import re
import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

MAX_KEPT = 200
"""So that a cell stays well within the 32,767 characters that a spreadsheet holds."""
MAX_SHARE_OF_TIME = 0.01
_POINT = re.compile(r"(\d+\.\d+)s=(?:(-?\d{1,100})|(-?\d+(?:\.\d+)?(?:e[-+]?\d+)?))")


class Improvement(NamedTuple):
    seconds: float
    objective: int | float


Improvements = tuple[Improvement, ...]


class Timeline:
    """Notes the solutions of a timed run, and skips some if evaluating all would slow it."""

    def __init__(self, objective_of: Callable[[list[int]], Any]) -> None:
        self._objective_of = objective_of
        self._started = time.monotonic()
        self._spent = 0.0
        self._points: list[Improvement] = []
        self._latest: tuple[float, list[int]] | None = None

    def note(self, solution: list[int]) -> None:
        """A solution is evaluated only once it is beaten, since the result has the last value."""
        now = time.monotonic() - self._started
        if self._latest is not None and self._spent <= MAX_SHARE_OF_TIME * now:
            seconds, beaten = self._latest
            self._points.append(Improvement(seconds, self._objective_of(beaten)))
            self._spent += time.monotonic() - self._started - now
        self._latest = now, solution

    def ending_in(self, objective: int | float | None) -> Improvements:
        if objective is None or self._latest is None:
            return ()
        return (*self._points, Improvement(self._latest[0], objective))


def delayed(points: Sequence[Improvement], seconds: float) -> Improvements:
    return tuple(Improvement(point.seconds + seconds, point.objective) for point in points)


def condensed(points: Sequence[Improvement]) -> Improvements:
    """Each objective when it was first reached; of too many, the first, the last and a sample."""
    firsts: dict[int | float, Improvement] = {}
    for seconds, objective in points:
        firsts.setdefault(objective, Improvement(round(seconds, 6), objective))
    kept = list(firsts.values())
    if len(kept) > MAX_KEPT:
        kept = [kept[place * (len(kept) - 1) // (MAX_KEPT - 1)] for place in range(MAX_KEPT)]
    return tuple(kept)


def as_text(points: Improvements) -> str:
    return " ".join(f"{seconds:.6f}s={objective}" for seconds, objective in points)


def from_text(text: str) -> Improvements | None:
    """None if it is malformed."""
    points = []
    for word in text.lower().split():
        if not (match := _POINT.fullmatch(word)):
            return None
        points.append(Improvement(float(match[1]), int(match[2]) if match[2] else float(match[3])))
    return tuple(points)
