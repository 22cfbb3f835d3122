"""CP-SAT as a member of the portfolio, in a process of its own that can be suspended."""

import math
import pickle
import queue
from collections.abc import Iterator
from functools import partial
from time import monotonic

from unanim.backend import Backend, Finished, Found, Progress, Request, Source
from unanim.backends.cpsat import CpSatBackend
from unanim.backends.portfolio.job import Job, without_advice
from unanim.backends.portfolio.racing.standing import Solution, Update
from unanim.errors import BackendError, UnanimError, UnsupportedError
from unanim.flat import AT_MOST, NO_SOURCE, UNGUARDED, FlatModel
from unanim.parallel.isolation.process import Lost, Process

NAME = "cpsat"
FIRST_LIFE_SECONDS = 1.5
PARTING_SECONDS = 0.15
"""It stops so much before the deadline, to give its last bound in time."""


class _Unloaded(CpSatBackend):
    """Tells which rows CP-SAT takes, without importing it into the calling process."""

    def __init__(self) -> None:
        Backend.__init__(self)


class CpSatMember:
    """CP-SAT takes nothing in while it runs, so it hears of solutions by starting again.

    That happens only when it has fallen behind, and at ever longer intervals.
    """

    def __init__(self, job: Job, source: Source, workers: int) -> None:
        self._job = job
        self._source = source
        self._workers = workers
        backend, flat, self._offset = _Unloaded(), job.flat, 0
        if any(guide.data.get("is_compact") for guide in flat.guides):
            # Spelling it out would hold up the search for seconds, and CP-SAT would find nothing.
            raise UnsupportedError("the fleet is too large for it")
        if not all(backend.accepts(row, flat) for row in flat.rows):
            flat, self._offset = source.lowered_for(backend)
        self._flat = without_advice(flat)
        self._process: Process | None = None
        self._replies: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._known = math.inf
        """The least cost that it has been told or has found."""
        self._ceiling = math.inf
        self._restart_at = self._life = 0.0
        self._resumed: float | None = None
        self._seconds = 0.0
        self.is_finished = False

    @property
    def seconds(self) -> float:
        """How long it has run."""
        return self._seconds + (0.0 if self._resumed is None else monotonic() - self._resumed)

    @property
    def is_running(self) -> bool:
        return self._resumed is not None

    def run(self, best: Solution | None) -> None:
        is_behind = best is not None and best.cost < self._known
        if self._process is None or (is_behind and self.seconds >= self._restart_at):
            self._start(best)
        elif self._resumed is None:
            self._process.tree.set_running(True)
        self._resumed = self._resumed or monotonic()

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
            return Update(NAME, found, bound)
        self.is_finished = True
        if event.exhausted and event.bound is None:
            # It found nothing at all up to its ceiling.
            bound = self._ceiling + 1
        return Update(NAME, None, bound)

    def close(self) -> None:
        if self._process is not None:
            self._process.close()
        self._seconds, self._resumed = self.seconds, None

    def _checked(self, values: list[int]) -> Solution:
        try:
            solution = Solution(values, self._source.cost_of(values))
        except BackendError as error:
            raise BackendError(f"{error}; it came from {NAME}") from None
        if solution.cost < self._known:
            self._known = solution.cost
            self._restart_at = max(self._restart_at, self.seconds + self._life / 2)
        return solution

    def _start(self, best: Solution | None) -> None:
        self.close()
        job, ceiling = self._job, None
        hint = dict(job.hint)
        if best is not None:
            hint = dict(enumerate(best.values[: self._flat.declared]))
            ceiling, self._known, self._ceiling = best.cost - self._offset, best.cost, best.cost
        self._life = 2 * self._life or FIRST_LIFE_SECONDS
        self._restart_at = self.seconds + self._life
        deadline = job.clock.deadline - PARTING_SECONDS
        request = Request(
            deadline=deadline,
            workers=self._workers,
            seed=job.seed,
            hint=hint,
            progress=Progress(is_shown=True),
        )
        self._replies = queue.SimpleQueue()
        self._process = Process(self._replies.put, is_bare=True)
        self._process.send(partial(_events, self._flat, request, ceiling))


def _events(
    flat: FlatModel, request: Request, ceiling: int | None
) -> Iterator[Found | Finished | str]:
    if ceiling is not None and flat.objective is not None:
        rows = flat.linears
        rows.variables += flat.objective.variables
        rows.coefficients += flat.objective.coefficients
        rows.starts.append(len(rows.variables))
        rows.relations.append(AT_MOST)
        rows.bounds.append(ceiling)
        rows.guards.append(UNGUARDED)
        rows.sources.append(NO_SOURCE)
    try:
        yield from CpSatBackend().run(flat, request)
    except UnanimError as error:
        yield str(error)
