"""A run's deadline, as seen while translating and searching."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from math import inf
from time import monotonic
from typing import Any, Self, TypeVar

from unanim.backend import Events, Finished, Goal, Request
from unanim.errors import TimeLimitError
from unanim.support.ctrl_c import release

Item = TypeVar("Item")

GRACE_SECONDS = 0.3
"""How long a solver may take to wind down before we stop waiting for it."""


class OutOfTimeError(TimeLimitError):
    """The deadline has passed; `until_deadline` turns this into an ordinary end."""


class Deadline(float):
    """A moment that a `Clock` brings forward to now, once the search has done enough.

    To a back end without a `Clock`, and in another process, it is the plain number.
    """

    is_enough: Callable[[], bool]

    def __new__(cls, moment: float, is_enough: Callable[[], bool]) -> Self:
        deadline = super().__new__(cls, moment)
        deadline.is_enough = is_enough
        return deadline

    def __reduce__(self) -> tuple[Any, ...]:
        return float, (float(self),)


class Clock:
    def __init__(self, deadline: float | None) -> None:
        self.started = monotonic()
        self.deadline = inf if deadline is None else deadline
        self.is_cut_short = False
        """Whether the deadline was brought forward, which a solver with its own timer must hear."""

    def elapsed(self) -> float:
        return monotonic() - self.started

    def remaining(self) -> float:
        now = monotonic()
        if type(self.deadline) is Deadline and self.deadline.is_enough():
            self.deadline, self.is_cut_short = min(now, float(self.deadline)), True
        return self.deadline - now

    def check(self) -> None:
        release()
        if self.remaining() <= 0:
            raise OutOfTimeError("the time limit ran out")

    def paced(self, items: Iterable[Item], stride: int = 64) -> Iterator[Item]:
        """The items, with a look at the time before every `stride` of them."""
        rest = iter(items)
        while chunk := list(islice(rest, stride)):
            self.check()
            yield from chunk


def until_deadline(events: Events, request: Request, clock: Clock) -> Events:
    """The events of a run, which may run out of time before its solver starts."""
    try:
        clock.check()
        yield from events
    except OutOfTimeError:
        count = 0 if request.goal is Goal.COUNT else None
        yield Finished(exhausted=False, count=count, load_seconds=clock.elapsed())
