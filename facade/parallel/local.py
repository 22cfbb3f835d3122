"""A pool of processes on this machine."""

import pickle
import queue
from collections import deque
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import Generic

from unanim.parallel import resident
from unanim.parallel.isolation.process import Crashed, Process, packed
from unanim.parallel.pool import MOST_ATTEMPTS, Outcome, Pool, Start, Task


@dataclass
class _Entry(Generic[Task]):
    task: Task
    payload: bytes


class _Seat(Generic[Task]):
    """One process, or its replacement, and the tasks that it was sent, in order."""

    process: Process

    def __init__(self, number: int) -> None:
        self.number = number
        self.entries: deque[_Entry[Task]] = deque()
        self.is_ready = False
        self.crashes = 0
        """Since it last finished a task."""


class LocalPool(Pool[Task, Outcome]):
    def __init__(self, start: Start[Task, Outcome], is_bare: bool, may_fork: bool) -> None:
        self._launch = partial(Process, is_bare=is_bare, may_fork=may_fork)
        self._is_own_code = may_fork
        self._start = packed(start)
        self._seats: list[_Seat[Task]] = []
        self._employed = 0
        self._replies: queue.SimpleQueue[tuple[_Seat[Task], bytes | None]] = queue.SimpleQueue()
        self._closing = ExitStack()

    @property
    def size(self) -> int:
        return len(self._ready())

    @property
    def tasks(self) -> list[Task]:
        return [entry.task for seat in self._seats for entry in seat.entries]

    def employ(self, processes: int) -> None:
        self._employed = processes
        while len(self._seats) < processes:
            seat = _Seat[Task](len(self._seats) + 1)
            self._fill(seat)
            self._seats.append(seat)

    def submit(self, task: Task) -> None:
        seat = min(self._ready(), key=lambda seat: len(seat.entries))
        payload = pickle.dumps(task) if self._is_own_code else packed(task)
        seat.entries.append(_Entry(task, payload))
        seat.process.send(partial(resident.perform, seat.entries[-1].payload))

    def collect(self, seconds: float) -> tuple[Task, Outcome] | None:
        try:
            seat, reply = self._replies.get(seconds > 0, seconds)
        except queue.Empty:
            return None
        if reply is None:
            self._replace(seat)
        elif not seat.is_ready:
            seat.is_ready = True
        else:
            outcome = resident.outcome_of(pickle.loads(reply))
            seat.crashes = 0
            return seat.entries.popleft().task, outcome
        return None

    def close(self) -> None:
        for seat in self._seats:
            if self._is_own_code and not seat.entries:
                seat.process.may_have_children = False
        self._closing.close()

    def _ready(self) -> list[_Seat[Task]]:
        return [seat for seat in self._seats[: self._employed] if seat.is_ready]

    def _fill(self, seat: _Seat[Task]) -> None:
        try:
            seat.process = self._launch(lambda reply: self._replies.put((seat, reply)))
        except OSError as error:
            raise Crashed(f"could not start: {error}") from error
        self._closing.callback(seat.process.close)
        seat.is_ready = False
        seat.process.send(partial(resident.install, self._start, seat.number))
        for entry in seat.entries:
            seat.process.send(partial(resident.perform, entry.payload))

    def _replace(self, seat: _Seat[Task]) -> None:
        crash = seat.process.crash()
        seat.process.close()
        seat.crashes += 1
        if seat.crashes == MOST_ATTEMPTS:
            raise crash
        self._fill(seat)
