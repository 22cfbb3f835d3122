"""A process whose parent waits for each message, watching its time and memory."""

import math
import pickle
import queue
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Generic, Self, TypeVar

from unanim.parallel.isolation.process import Lost, Process

Message = TypeVar("Message")

START_SECONDS = 120.0
"""How long a worker may take to start and import its solver, even on a very busy machine."""
# Sampling slows down, so that it sees short runs and does not disturb long ones.
FIRST_SAMPLE_SECONDS = 0.01
LAST_SAMPLE_SECONDS = 0.1


class Hung(Lost):
    pass


class OutOfMemory(Lost):
    pass


class Cancelled(Exception):
    """The parent no longer wants the answer."""


class Worker(Generic[Message]):
    """Use it in a `with` block, at the end of which none of its processes is left."""

    def __init__(
        self,
        memory_limit_mb: float,
        is_cancelled: Callable[[], bool] = bool,
        cores: Sequence[int] = (),
        own_session: bool = True,
    ) -> None:
        self.peak_mb = 0.0
        self._memory_limit_mb = memory_limit_mb
        self._is_cancelled = is_cancelled
        self._replies: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._sample_seconds = FIRST_SAMPLE_SECONDS
        self._next_sample = 0.0 if memory_limit_mb < math.inf else math.inf
        self._process = Process(self._replies.put, own_session=own_session)
        self.close = self._process.close
        self._process.tree.confine(cores)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def submit(self, job: Callable[[], Iterator[Message]]) -> None:
        """Start a generator function, once the last one has yielded all its messages."""
        self._process.send(job)

    def receive(self, patience: float) -> Message:
        """The job's next message, if it comes within `patience` seconds."""
        started = time.monotonic()
        while True:
            if self._is_cancelled():
                raise Cancelled
            self._watch_memory()
            try:
                reply = self._replies.get(timeout=self._sample_seconds)
            except queue.Empty:
                if time.monotonic() - started > patience:
                    raise Hung(f"ignored its time limit; killed after {patience:.3g} s") from None
                continue
            if reply is None:
                raise self._process.crash()
            message: Message = pickle.loads(reply)
            return message

    def _watch_memory(self) -> None:
        if time.monotonic() < self._next_sample:
            return
        self._sample_seconds = min(self._sample_seconds * 1.05, LAST_SAMPLE_SECONDS)
        self._next_sample = time.monotonic() + self._sample_seconds
        self.peak_mb = max(self.peak_mb, self._process.tree.memory_mb())
        if self.peak_mb > self._memory_limit_mb:
            raise OutOfMemory(f"passed the memory limit of {self._memory_limit_mb:g} MB")
