"""An outside solver as a member of the portfolio, in a process of its own that can be suspended."""

import math
import pickle
import queue
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import partial
from time import monotonic
from typing import ClassVar

from unanim.backend import Backend, Events, Finished, Found, Progress, Request, Source
from unanim.backends.portfolio.job import Job, without_advice
from unanim.backends.portfolio.racing.standing import Solution, Update
from unanim.errors import BackendError, UnanimError, UnsupportedError
from unanim.parallel.isolation.process import Lost, Process

PARTING_SECONDS = 0.15
"""It stops so much before the deadline, to give its last bound in time."""


class Outsider(ABC):
    name: ClassVar[str]
    title: ClassVar[str]
    library: ClassVar[str]
    """The module that it needs."""
    may_fork: ClassVar[bool] = False

    def __init__(self, job: Job, source: Source, workers: int) -> None:
        self.workers = workers
        self._job = job
        self._source = source
        backend, flat, self._offset = self._unloaded(), job.flat, 0
        if any(guide.data.get("is_compact") for guide in flat.guides):
            # Spelling it out would hold up the search for seconds, and nothing would be found.
            raise UnsupportedError("the fleet is too large for it")
        if not all(backend.accepts(row, flat) for row in flat.rows):
            flat, self._offset = source.lowered_for(backend)
        self._flat = without_advice(flat)
        self._process: Process | None = None
        self._replies: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._known = math.inf
        """The least cost that it has been told or has found."""
        self._ceiling = math.inf
        """It looks only for solutions that cost no more."""
        self._resumed: float | None = None
        self._seconds = 0.0
        self.is_finished = False

    @abstractmethod
    def _unloaded(self) -> Backend:
        """Tells which rows the solver takes, without importing it into the calling process."""

    @abstractmethod
    def _inform(self, best: Solution | None) -> None:
        """Start the solver if it has no process, and perhaps tell it of a better solution."""

    @property
    def seconds(self) -> float:
        """How long it has run."""
        return self._seconds + (0.0 if self._resumed is None else monotonic() - self._resumed)

    @property
    def is_running(self) -> bool:
        return self._resumed is not None

    def run(self, best: Solution | None) -> None:
        self._inform(best)
        if self._process is not None and self._resumed is None:
            self._process.tree.set_running(True)
            self._resumed = monotonic()

    def suspend(self) -> None:
        if self._process is not None and self._resumed is not None:
            self._process.tree.set_running(False)
            self._seconds, self._resumed = self.seconds, None

    def hear(self, seconds: float) -> Update | None:
        """Its next update, if it makes one in time. Raises `Lost` if it fails."""
        try:
            reply = self._replies.get(seconds > 0, seconds)
        except queue.Empty:
            return None
        assert self._process is not None
        if reply is None:
            raise self._process.crash()
        event: Found | Finished | str = pickle.loads(reply)
        if isinstance(event, str):
            raise Lost(f"declined: {event}")
        bound = -math.inf if event.bound is None else event.bound + self._offset
        if isinstance(event, Found):
            found = self._checked(event.solutions[-1]) if event.solutions else None
            return Update(self.name, found, bound)
        self.is_finished = True
        if event.exhausted and event.bound is None:
            # It found nothing at all up to its ceiling.
            bound = self._ceiling + 1
        return Update(self.name, None, bound)

    def close(self) -> None:
        if self._process is not None:
            self._process.close()
        self._seconds, self._resumed = self.seconds, None

    def _checked(self, values: list[int]) -> Solution:
        try:
            solution = Solution(values, self._source.cost_of(values))
        except BackendError as error:
            raise BackendError(f"{error}; it came from {self.name}") from None
        self._known = min(self._known, solution.cost)
        return solution

    def _told(self, best: Solution) -> dict[int, int]:
        """It as a hint."""
        self._known = best.cost
        return dict(enumerate(best.values[: self._flat.declared]))

    def _start(self, search: Callable[[Request], Events], best: Solution | None) -> None:
        self.close()
        job = self._job
        request = Request(
            deadline=job.clock.deadline - PARTING_SECONDS,
            workers=self.workers,
            seed=job.seed,
            hint=dict(job.hint) if best is None else self._told(best),
            progress=Progress(is_shown=True),
        )
        self._replies = queue.SimpleQueue()
        self._process = Process(self._replies.put, is_bare=True, may_fork=self.may_fork)
        self._process.send(partial(_events, search, request))
        self._resumed = monotonic()


def _events(search: Callable[[Request], Events], request: Request) -> Iterator[object]:
    try:
        yield from search(request)
    except UnanimError as error:
        yield str(error)
