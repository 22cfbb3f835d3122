"""Runs a linear solver so that the time limit and Ctrl-C can stop it.

No solver here can be interrupted at all times: HiGHS takes no notice for as long as one of its
heuristics runs. So only a short run stays in this process; a longer one starts again in another.
"""

from __future__ import annotations

import pickle
import queue
import threading
from collections.abc import Generator, Iterator
from contextlib import ExitStack
from functools import partial
from math import inf
from time import monotonic
from typing import Any

from unanim.backends.reals.matrix import Matrix
from unanim.backends.reals.sparse import Vector
from unanim.backends.reals.tasks import End, Outcome, Solver, Task
from unanim.errors import BackendError
from unanim.support.clock import GRACE_SECONDS, Clock, OutOfTimeError

_SHORT_SECONDS = 0.25
_NEAR_SECONDS = 1.0
"""With no more time left, a run stays in this process to the end."""
_SMALL_MATRIX = 300_000
_LONGEST_SECONDS = 1e9
_POLL_SECONDS = 0.03
_SECONDS_BETWEEN_BOUNDS = 0.05
# Solvers give a bound of about 1e20 for none.
_ENDLESS = 1e19

Outcomes = Generator[Outcome, None, None]


def outcomes(solver: Solver, task: Task, deadline: float, is_followed: bool) -> Outcomes:
    """Of a run in a thread: if it `is_followed`, some that are `RUNNING`; and then the last."""
    news: queue.SimpleQueue[Outcome | Exception] = queue.SimpleQueue()
    quiet_until, is_closed = 0.0, False

    def report(point: Vector | None, bound: float) -> bool:
        nonlocal quiet_until
        if point is not None or monotonic() >= quiet_until:
            quiet_until = monotonic() + _SECONDS_BETWEEN_BOUNDS
            news.put(Outcome(End.RUNNING, point, bound if abs(bound) < _ENDLESS else -inf))
        return is_closed

    def solve() -> None:
        seconds = min(max(deadline - monotonic(), 1e-3), _LONGEST_SECONDS)
        try:
            news.put(solver(task, seconds, report if is_followed else None))
        except Exception as error:
            news.put(error)

    thread = threading.Thread(target=solve)
    thread.start()
    try:
        while isinstance(outcome := news.get(), Outcome) and outcome.end is End.RUNNING:
            yield outcome
    finally:
        is_closed = True
    thread.join()
    if isinstance(outcome, Exception):
        raise outcome
    yield outcome


class Runner(ExitStack):
    """If it `is_followed`, a long run tells its progress.

    In a process that `is_isolated`, and will be killed when it is no longer needed, all runs stay.
    """

    def __init__(
        self, solver: Solver, clock: Clock, is_followed: bool, is_isolated: bool = False
    ) -> None:
        super().__init__()
        self._solver = solver
        self._clock = clock
        self._is_followed = is_followed
        self._is_isolated = is_isolated
        self._idle: list[tuple[Any, queue.SimpleQueue[bytes | None]]] = []

    def attempts(self, task: Task) -> Outcomes:
        """A short run's outcome and, if that does not settle it, those of a run to the deadline."""
        clock = self._clock
        clock.check()
        # A little time is kept for checking what it finds.
        deadline = clock.deadline - min(0.02 * clock.remaining(), 1.0)
        if self._is_isolated:
            yield from outcomes(self._solver, task, deadline, True)
            return
        if len(task.matrix.rows.weights) <= _SMALL_MATRIX:
            is_near = clock.remaining() <= _NEAR_SECONDS
            starts = list(task.starts)
            end = clock.deadline if is_near else monotonic() + _SHORT_SECONDS
            (outcome,) = outcomes(self._solver, task, end, False)
            yield outcome
            if outcome.end is not End.STOPPED or is_near:
                return
            clock.check()
            task.starts.extend(starts)
        yield from self._apart(partial(outcomes, self._solver, task, deadline, self._is_followed))

    def settle(self, matrix: Matrix, nodes: int | None = None) -> Outcome:
        *_, outcome = self.attempts(Task(matrix, nodes=nodes))
        return outcome

    def _apart(self, job: partial[Outcomes]) -> Iterator[Outcome]:
        # The points of a run are polished by other runs, while it goes on.
        process, replies = worker = self._idle.pop() if self._idle else self._new_worker()
        process.send(job)
        try:
            while (outcome := self._next_outcome(process, replies)).end is End.RUNNING:
                yield outcome
        except BaseException:
            process.close()
            raise
        self._idle.append(worker)
        yield outcome

    def _new_worker(self) -> tuple[Any, queue.SimpleQueue[bytes | None]]:
        from unanim.parallel.isolation.process import Process

        replies: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        process = Process(replies.put, is_bare=True, may_fork=True)
        self.callback(process.close)
        return process, replies

    def _next_outcome(self, process: Any, replies: queue.SimpleQueue[bytes | None]) -> Outcome:
        clock = self._clock
        while clock.remaining() > -GRACE_SECONDS and not clock.is_cut_short:
            try:
                reply = replies.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                continue
            if reply is None:
                raise BackendError(f"the linear solver {process.crash()}")
            outcome: Outcome = pickle.loads(reply)
            return outcome
        raise OutOfTimeError
