"""An executor's side of a pool: each call hands its task to a process of ours, and waits.

The engine holds the interpreter's lock, so in the executor's own threads it would use one core,
could not be stopped, and would take the executor down with it in a crash.
"""

import math
import threading
from collections import deque
from functools import partial
from typing import Any

from unanim.parallel import resident
from unanim.parallel.cluster import is_cancelled
from unanim.parallel.isolation.process import Crashed
from unanim.parallel.isolation.worker import Cancelled, Worker

IDLE_SECONDS = 3.0
"""A process that waits so long for a task is ended, since its pool's owner may have died."""

_lock = threading.Lock()
_idle: dict[Worker[Any], tuple[str, threading.Timer]] = {}
_released: deque[str] = deque(maxlen=1024)


def relay(pool: str, number: int, start: bytes | None, task: bytes) -> bytes | Crashed | None:
    """The task's reply; None if a new process is needed and `start` was left out."""
    worker = _take(pool)
    is_new = worker is None
    if worker is None:
        if start is None:
            return None
        worker = Worker(math.inf, lambda: pool in _released or is_cancelled(), own_session=False)
        worker.submit(partial(resident.install, start, number))
    try:
        worker.submit(partial(resident.perform, task))
        if is_new:
            worker.receive(math.inf)
        reply: bytes = worker.receive(math.inf)
    except BaseException as error:
        worker.close()
        if isinstance(error, Crashed | Cancelled):
            return error if isinstance(error, Crashed) else None
        raise
    timer = threading.Timer(0 if pool in _released else IDLE_SECONDS, _dismiss, [worker])
    timer.daemon = True
    with _lock:
        _idle[worker] = pool, timer
    timer.start()
    return reply


def release(pool: str) -> None:
    """End a pool's processes."""
    _released.append(pool)
    while (worker := _take(pool)) is not None:
        worker.close()


def _take(pool: str) -> Worker[Any] | None:
    with _lock:
        for worker, (owner, timer) in _idle.items():
            if owner == pool:
                timer.cancel()
                del _idle[worker]
                return worker
    return None


def _dismiss(worker: Worker[Any]) -> None:
    with _lock:
        was_idle = _idle.pop(worker, None) is not None
    if was_idle:
        worker.close()
