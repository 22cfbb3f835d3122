"""HiGHS as a member of the portfolio."""

import threading
from collections import deque
from collections.abc import Mapping
from functools import partial

from unanim.backend import Backend, Events, Request
from unanim.backends.highs import HighsBackend, linear
from unanim.backends.portfolio.racing.outsider import Outsider
from unanim.backends.portfolio.racing.standing import Solution
from unanim.backends.reals.adapters import by_highs
from unanim.backends.reals.program import Program
from unanim.flat import FlatModel
from unanim.parallel.isolation import child
from unanim.support.clock import Clock, until_deadline

SECONDS_BETWEEN_HINTS = 0.25


class _Unloaded(HighsBackend):
    def __init__(self) -> None:
        Backend.__init__(self)


class HighsMember(Outsider):
    """It takes in better solutions as it runs, and so keeps its tree."""

    name = "highs"
    title = "HiGHS"
    library = "highspy"
    may_fork = True
    _next_hint_at = 0.0

    def _unloaded(self) -> Backend:
        return _Unloaded()

    def _inform(self, best: Solution | None) -> None:
        if self._process is None:
            self._start(partial(_search, self._flat), best)
        elif best is not None and best.cost < self._known and self.seconds >= self._next_hint_at:
            self._next_hint_at = self.seconds + SECONDS_BETWEEN_HINTS
            self._process.send(partial(dict, self._told(best)))


def _search(flat: FlatModel, request: Request) -> Events:
    clock = Clock(request.deadline)
    hints: deque[Mapping[int, int]] = deque()

    def listen() -> None:
        for hint in child.later_jobs():
            hints.clear()
            hints.append(hint())

    def events() -> Events:
        program = linear(Program(flat, clock))
        yield from by_highs(program, (program.lower, program.upper), clock, request, hints)

    threading.Thread(target=listen, daemon=True).start()
    return until_deadline(events(), request, clock)
