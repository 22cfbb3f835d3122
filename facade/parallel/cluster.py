"""Reaches a Dask cluster, or any other executor, through the standard library's interface."""

import os
import queue
import sys
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, CancelledError, Future
from contextlib import ExitStack, suppress
from functools import cache
from importlib import metadata
from time import monotonic
from typing import Any, Generic, Self, TypeVar

from unanim.errors import BackendError, ModelError
from unanim.parallel.isolation.process import Crashed

Label = TypeVar("Label")

CONNECT_SECONDS = 10
CENSUS_SECONDS = 1.0
PARTING_SECONDS = 0.3


def connect(address: str) -> Any:
    """A Dask client, which the caller must close."""
    try:
        from distributed import Client
    except ImportError:
        raise ModelError("a cluster needs Dask: pip install 'unanim[cluster]'") from None
    if not address.strip():
        raise ModelError("the cluster's address is empty; it looks like tcp://HOST:8786")
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise ModelError(f"cannot reach a Dask scheduler at {address}: {error}") from None


class Cluster(Generic[Label]):
    """Calls functions there, and gives their results as they end, each with its label."""

    def __init__(self, executor: Any) -> None:
        self._closing = ExitStack()
        if isinstance(executor, str):
            executor = connect(executor)
            self._closing.callback(executor.close)
        is_client = hasattr(executor, "get_executor")
        self._client: Any = executor if is_client else getattr(executor, "_client", None)
        self._executor = executor.get_executor(pure=False) if is_client else executor
        self.pending: dict[Future[Any], Label] = {}
        self._ended: queue.SimpleQueue[Future[Any]] = queue.SimpleQueue()
        self._size = 0
        self._next_census = 0.0

    @property
    def size(self) -> int:
        """The calls that can run at once. Dask's workers come and go."""
        if self._client is None:
            return getattr(self._executor, "_max_workers", None) or os.cpu_count() or 1
        if monotonic() >= self._next_census:
            try:
                self._size = sum(self._client.nthreads().values())
            except (OSError, AttributeError) as error:
                raise BackendError(f"the cluster's scheduler is out of reach: {error}") from error
            self._next_census = monotonic() + CENSUS_SECONDS
        return max(self._size, 1)

    def submit(self, label: Label, function: Callable[..., object], *arguments: object) -> None:
        try:
            future = self._executor.submit(_call, _own_version(), function, *arguments)
        except Exception as error:
            raise BackendError(f"the executor takes no tasks: {error}") from error
        self.pending[future] = label
        future.add_done_callback(self._ended.put)

    def collect(self, seconds: float) -> tuple[Label, Any] | None:
        """The next call to end, if one does in time. One that raises stays `pending`."""
        try:
            future = self._ended.get(seconds > 0, seconds)
        except queue.Empty:
            return None
        try:
            result = future.result()
        except (BackendError, ModelError):
            raise
        except (Exception, CancelledError) as error:
            description = f"{type(error).__name__}: {error}"
            if isinstance(error, BrokenExecutor) or type(error).__name__ == "KilledWorker":
                raise Crashed(f"died ({description})") from error
            raise BackendError(f"a task failed on the cluster: {description}") from error
        return self.pending.pop(future), result

    def broadcast(self, function: Callable[..., object], *arguments: object) -> None:
        """Call it here and on each of Dask's workers, without waiting long for any."""

        def run() -> None:
            with suppress(Exception):
                self._client.run(function, *arguments, on_error="ignore")

        function(*arguments)
        if self._client is not None:
            thread = threading.Thread(target=run, daemon=True)
            thread.start()
            thread.join(PARTING_SECONDS)

    def cancel(self) -> None:
        for future in self.pending:
            with suppress(Exception):
                future.cancel()

    def close(self) -> None:
        with self._closing:
            self.cancel()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def is_cancelled() -> bool:
    """In a call that Dask runs: whether its client has cancelled it, or has died."""
    if "distributed" not in sys.modules:
        return False
    try:
        worker = sys.modules["distributed"].get_worker()
        task = worker.state.tasks.get(worker.get_current_task())
    except (ValueError, KeyError):
        return False
    return task is None or task.state == "cancelled"


def _call(version: str, function: Callable[..., object], *arguments: object) -> object:
    # Parts of a search mean the same only to the same engine.
    if version != _own_version():
        raise BackendError(f"a worker has unanim {_own_version()}, and this process {version}")
    return function(*arguments)


@cache
def _own_version() -> str:
    return metadata.version("unanim")
