"""What runs inside a worker process, and inside the watchdog that outlives its parent."""

import os
import pickle
from collections.abc import Callable, Iterator
from typing import IO, Any

HEADER_BYTES = 8

_jobs: IO[bytes]


def send(stream: IO[bytes], payload: bytes) -> None:
    stream.write(len(payload).to_bytes(HEADER_BYTES) + payload)
    stream.flush()


def receive(stream: IO[bytes]) -> bytes | None:
    """The next payload, or None once the other side has gone."""
    header = stream.read(HEADER_BYTES)
    size = int.from_bytes(header)
    payload = stream.read(size)
    return payload if len(header) == HEADER_BYTES and len(payload) == size else None


def serve() -> None:
    """Run each job, a generator function, and send back all that it yields."""
    global _jobs
    _jobs = os.fdopen(os.dup(0), "rb")
    replies = os.fdopen(os.dup(1), "wb")
    # Whatever a solver reads or prints must not touch the two channels.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    for job in later_jobs():
        for message in job():
            send(replies, pickle.dumps(message))


def later_jobs() -> Iterator[Callable[[], Any]]:
    """A job that is the last of its process may read these itself, as news from the parent."""
    while (job := receive(_jobs)) is not None:
        yield pickle.loads(job)


def clean_up_after(worker: int) -> None:
    """End a worker whose parent has died, and remove the temporary folder made for it."""
    # Workers start sooner without these.
    import shutil

    from unanim.parallel.isolation.tree import ProcessTree

    if worker:
        ProcessTree(worker).kill()
    shutil.rmtree(os.environ["UNANIM_WORKER_FOLDER"], ignore_errors=True)
