"""A pool whose tasks go through a Dask cluster or another executor."""

import secrets
from dataclasses import dataclass
from typing import Generic

from unanim.parallel import relay, resident
from unanim.parallel.cluster import Cluster
from unanim.parallel.isolation.process import Crashed, packed
from unanim.parallel.pool import MOST_ATTEMPTS, Outcome, Pool, Start, Task

SMALL_BYTES = 1 << 16
"""A larger model travels only with the first tasks, and when a worker turns out to lack it."""


@dataclass
class _Entry(Generic[Task]):
    task: Task
    payload: bytes
    crashes: int = 0


class RemotePool(Pool[Task, Outcome]):
    def __init__(self, start: Start[Task, Outcome], executor: object) -> None:
        self._start = packed(start)
        self._name = secrets.token_hex()
        self._cluster = Cluster[_Entry[Task]](executor)
        self._sent = 0
        self._failed: list[Task] = []

    @property
    def size(self) -> int:
        return self._cluster.size

    @property
    def tasks(self) -> list[Task]:
        return [entry.task for entry in self._cluster.pending.values()] + self._failed

    def employ(self, processes: int) -> None:
        pass

    def submit(self, task: Task) -> None:
        is_equipped = len(self._start) <= SMALL_BYTES or self._sent < self.size
        self._send(_Entry(task, packed(task)), is_equipped)

    def collect(self, seconds: float) -> tuple[Task, Outcome] | None:
        ended = self._cluster.collect(seconds)
        if ended is None:
            return None
        entry, reply = ended
        entry.crashes += isinstance(reply, Crashed)
        try:
            if isinstance(reply, bytes):
                return entry.task, resident.outcome_of(reply)
            if entry.crashes == MOST_ATTEMPTS:
                raise reply
        except Exception:
            self._failed.append(entry.task)
            raise
        self._send(entry, is_equipped=True)
        return None

    def close(self) -> None:
        with self._cluster as cluster:
            cluster.cancel()
            cluster.broadcast(relay.release, self._name)

    def _send(self, entry: _Entry[Task], is_equipped: bool) -> None:
        self._sent += 1
        start = self._start if is_equipped else None
        self._cluster.submit(entry, relay.relay, self._name, self._sent, start, entry.payload)
