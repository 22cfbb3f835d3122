"""Does one job on each of many items, on several workers, and keeps the order."""

import math
from collections import deque
from collections.abc import Callable, Generator, Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from operator import length_hint
from time import monotonic
from typing import Any, Generic, TypeVar

from unanim.parallel.opening import open_pool
from unanim.parallel.pool import Pool

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")
Job = Callable[[Item, float], Outcome]
"""Its second argument is a number of seconds after which it may give up, or infinity."""

OPENING_SECONDS = 0.25
"""Work that takes less than another process does to start stays in the calling process."""
SAMPLE_SECONDS = 0.01
PATIENCE_SECONDS = 0.1
"""The calling process leaves longer items to others."""
POLL_SECONDS = 0.05
LOCAL_CHUNK_SECONDS = 0.04
REMOTE_CHUNK_SECONDS = 0.2
LARGEST_CHUNK = 128
CHUNKS_AHEAD = 4
LEAST_AHEAD = 16
"""For each worker, so many chunks or items are read ahead of the one that is awaited."""


@dataclass
class _Raised:
    error: Exception


class _Slot:
    """An item's place in the order. Only the item travels."""

    outcome: Any

    def __init__(self, item: object) -> None:
        self.item = item
        self.is_done = False

    def fill(self, outcome: object) -> None:
        self.outcome, self.is_done = outcome, True

    def __reduce__(self) -> tuple[Any, ...]:
        return _Slot, (self.item,)


def in_order(
    job: Job[Item, Outcome],
    items: Iterable[Item],
    workers: int,
    executor: object = None,
    may_fork: bool = False,
) -> Generator[Outcome, None, None]:
    """Each outcome, or error, in its turn. An item's job may run more than once.

    Workers may be forks only if the job runs none of the user's code.
    """
    if workers == 1 and executor is None:
        yield from (job(item, math.inf) for item in items)
        return
    with ExitStack() as stack:
        yield from _Batch(job, items, workers, executor, may_fork, stack).outcomes()


class _Batch(Generic[Item, Outcome]):
    def __init__(
        self,
        job: Job[Item, Outcome],
        items: Iterable[Item],
        workers: int,
        executor: object,
        may_fork: bool,
        stack: ExitStack,
    ) -> None:
        self._job = job
        self._expected = length_hint(items)
        self._items = iter(items)
        self._read_count = 0
        self._workers = workers
        self._executor = executor
        self._may_fork = may_fork
        self._stack = stack
        self._slots: deque[_Slot] = deque()
        self._waiting: deque[_Slot] = deque()
        """The slots that nobody is working on."""
        self._pool: Pool[list[_Slot], tuple[list[object], float]] | None = None
        self._is_caller_working = executor is None
        self._chunk_seconds = LOCAL_CHUNK_SECONDS if executor is None else REMOTE_CHUNK_SECONDS
        self._processes = 0
        self._searched = 0.0
        self._item_seconds = math.inf

    def outcomes(self) -> Generator[Outcome, None, None]:
        slots = self._slots
        while True:
            if not slots:
                self._read(1)
            if not slots:
                return
            if not slots[0].is_done:
                self._advance()
            elif isinstance(outcome := slots.popleft().outcome, _Raised):
                raise outcome.error
            else:
                yield outcome

    def _advance(self) -> None:
        if self._pool is None and self._is_caller_working and not self._wants_help():
            self._work(PATIENCE_SECONDS)
            return
        from unanim.parallel.isolation.process import Lost, UnsendableError, as_backend_error

        try:
            if self._pool is None:
                start = partial(_start, self._job, 4 * self._chunk_seconds)
                pool = open_pool(start, self._executor, may_fork=self._may_fork)
                self._pool = self._stack.enter_context(pool)
            self._share(self._pool)
        except UnsendableError:
            if self._executor is not None:
                raise
            self._work(math.inf)
        except Lost as loss:
            raise as_backend_error(loss) from loss

    def _wants_help(self) -> bool:
        left = self._expected * self._item_seconds - self._searched if self._expected else 0.0
        is_long = self._searched >= SAMPLE_SECONDS and left > 2 * OPENING_SECONDS
        return is_long or self._searched >= OPENING_SECONDS

    def _share(self, pool: Pool[list[_Slot], tuple[list[object], float]]) -> None:
        self._read(self._workers)
        wanted = max(self._processes, len(self._waiting) + pool.busy)
        self._processes = min(wanted, self._workers)
        pool.employ(self._processes)
        chunk = self._chunk()
        # A slow item must not have another queued behind it while a worker is free.
        while pool.busy < pool.size * (1 if chunk == 1 else 2) and self._read(chunk):
            slots = [self._waiting.popleft() for _ in range(min(chunk, len(self._waiting)))]
            try:
                pool.submit(slots)
            except BaseException:
                self._waiting.extendleft(reversed(slots))
                raise
        wait = POLL_SECONDS
        while (done := pool.collect(wait)) is not None:
            wait, (slots, (outcomes, seconds)) = 0.0, done
            for slot, outcome in zip(slots, outcomes, strict=False):
                slot.fill(outcome)
            self._waiting.extendleft(reversed(slots[len(outcomes) :]))
            self._note_pace(seconds / len(outcomes))

    def _work(self, patience: float) -> None:
        """Try the first waiting item in the calling process.

        Not beside its workers: it would starve the threads that feed them.
        """
        self._read(2)
        if len(self._slots) == 1:
            patience = math.inf
        started = monotonic()
        outcome = _attempt(self._job, self._waiting[0].item, patience)
        seconds = monotonic() - started
        self._searched += seconds
        self._note_pace(seconds)
        if seconds < patience:
            self._waiting.popleft().fill(outcome)
        else:
            self._is_caller_working = False

    def _note_pace(self, seconds: float) -> None:
        known = min(self._item_seconds, 4 * seconds) if self._item_seconds < math.inf else seconds
        self._item_seconds = 0.9 * known + 0.1 * seconds

    def _chunk(self) -> int:
        size = min(self._chunk_seconds / (self._item_seconds + 1e-9), LARGEST_CHUNK)
        if (left := self._expected - self._read_count + len(self._waiting)) > 0:
            # Towards the end, smaller chunks let all workers finish together.
            size = min(size, left / (CHUNKS_AHEAD * self._workers))
        return int(max(1, size))

    def _read(self, wanted: int) -> bool:
        """Have so many items waiting, if there is room for them; tell whether any is."""
        if len(self._waiting) < wanted:
            workers = max(self._workers, self._pool.size if self._pool else 0)
            room = workers * max(LEAST_AHEAD, CHUNKS_AHEAD * self._chunk()) - len(self._slots)
            for _ in range(min(wanted - len(self._waiting), room)):
                try:
                    self._waiting.append(_Slot(next(self._items)))
                    self._slots.append(self._waiting[-1])
                    self._read_count += 1
                except StopIteration:
                    break
                except Exception as error:
                    self._items = iter(())
                    self._slots.append(_Slot(None))
                    self._slots[-1].fill(_Raised(error))
        return bool(self._waiting)


def _attempt(job: Job[Any, object], item: object, patience: float) -> object:
    try:
        return job(item, patience)
    except Exception as error:
        return _Raised(error)


def _start(
    job: Job[Any, object], seconds: float, number: int
) -> Callable[[list[_Slot]], tuple[list[object], float]]:
    return partial(_do_chunk, job, seconds)


def _do_chunk(
    job: Job[Any, object], seconds: float, slots: list[_Slot]
) -> tuple[list[object], float]:
    """The outcomes of as many as fit the time, and of one at least; and the time taken."""
    from unanim.parallel.resident import portable

    started = monotonic()
    outcomes: list[object] = []
    for slot in slots:
        outcome = _attempt(job, slot.item, math.inf)
        if isinstance(outcome, _Raised):
            outcome = _Raised(portable(outcome.error))
        outcomes.append(outcome)
        if monotonic() - started > seconds:
            break
    return outcomes, monotonic() - started
