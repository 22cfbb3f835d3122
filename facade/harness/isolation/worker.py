"""A process that runs jobs for its parent, which watches its time and memory.

It is a fresh interpreter that never imports the parent's main script, so it needs no `__main__`
guard, and is safe to start from any thread. Jobs travel by cloudpickle, which carries lambdas and
classes defined in a script or notebook.
"""

import os
import pickle
import queue
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, Any, Generic, Self, TypeVar

import cloudpickle

from unanim.errors import ModelError
from unanim.harness.isolation import child
from unanim.harness.isolation.tree import ProcessTree

Message = TypeVar("Message")

START_SECONDS = 120.0
"""How long a worker may take to start and import its solver, even on a very busy machine."""
# Sampling slows down, so that it sees short runs and does not disturb long ones.
FIRST_SAMPLE_SECONDS = 0.01
LAST_SAMPLE_SECONDS = 0.1
LOG_TAIL_BYTES = 4096

_PRELUDE = "import sys; sys.path[:] = sys.argv[1:]; "
_WORKER = _PRELUDE + f"import {child.__name__} as child; child.serve()"
# Its input ends only when the parent dies. A thread in the worker could not do this job: a solver
# may hold the interpreter's lock for ever.
_WATCHDOG = (
    _PRELUDE + "worker = int(sys.stdin.read()); "
    f"import {child.__name__} as child; child.clean_up_after(worker)"
)


class Lost(Exception):
    """The worker gave no answer, and is of no further use."""


class Crashed(Lost):
    pass


class Hung(Lost):
    pass


class OutOfMemory(Lost):
    pass


class Cancelled(Exception):
    """The parent no longer wants the answer."""


class Worker(Generic[Message]):
    """Use it in a `with` block, at the end of which none of its processes is left."""

    def __init__(self, memory_limit_mb: float, cancel: threading.Event | None = None) -> None:
        self.peak_mb = 0.0
        self._memory_limit_mb = memory_limit_mb
        self._cancel = cancel or threading.Event()
        self._replies: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._sample_seconds = FIRST_SAMPLE_SECONDS
        self._next_sample = 0.0
        with ExitStack() as stack:
            self._start(stack)
            self.close = stack.pop_all().close

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def submit(self, job: Callable[[], Iterator[Message]]) -> None:
        """Start a generator function, once the last one has yielded all its messages."""
        try:
            payload = cloudpickle.dumps(job)
        except (pickle.PicklingError, TypeError, AttributeError) as error:
            raise ModelError(
                f"the model or back end cannot be sent to another process: {error}"
            ) from error
        threading.Thread(target=self._write, args=(payload,), daemon=True).start()

    def receive(self, patience: float) -> Message:
        """The job's next message, if it comes within `patience` seconds."""
        started = time.monotonic()
        while True:
            if self._cancel.is_set():
                raise Cancelled
            self._watch_memory()
            try:
                reply = self._replies.get(timeout=self._sample_seconds)
            except queue.Empty:
                if time.monotonic() - started > patience:
                    raise Hung(f"ignored its time limit; killed after {patience:.3g} s") from None
                continue
            if reply is None:
                raise Crashed(self._last_words())
            message: Message = pickle.loads(reply)
            return message

    def _start(self, stack: ExitStack) -> None:
        # A killed solver cannot remove its temporary files, so they go into a folder of ours.
        folder = tempfile.mkdtemp(prefix="unanim-")
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        names = ("TMPDIR", "TEMP", "TMP", "UNANIM_WORKER_FOLDER")
        environment = os.environ | dict.fromkeys(names, folder)
        self._log = stack.enter_context(Path(folder, "output").open("a+b"))  # noqa: SIM115

        silent = subprocess.DEVNULL
        watchdog = stack.enter_context(_python(_WATCHDOG, environment, silent, silent))
        stack.callback(watchdog.kill)
        self._process = _python(_WORKER, environment, subprocess.PIPE, self._log)
        self._tree = ProcessTree(self._process.pid)
        stack.callback(self._stop)
        assert watchdog.stdin is not None
        watchdog.stdin.write(b"%d" % self._process.pid)
        watchdog.stdin.flush()
        threading.Thread(target=self._read, daemon=True).start()

    def _stop(self) -> None:
        self._tree.kill()
        self._process.wait()
        assert self._process.stdin is not None
        with suppress(OSError):
            self._process.stdin.close()

    def _write(self, payload: bytes) -> None:
        assert self._process.stdin is not None
        # A worker that has died is reported by `receive`.
        with suppress(OSError, ValueError):
            child.send(self._process.stdin, payload)

    def _read(self) -> None:
        assert self._process.stdout is not None
        with self._process.stdout as stream:
            while (reply := child.receive(stream)) is not None:
                self._replies.put(reply)
        self._replies.put(None)

    def _watch_memory(self) -> None:
        if time.monotonic() < self._next_sample:
            return
        self._sample_seconds = min(self._sample_seconds * 1.05, LAST_SAMPLE_SECONDS)
        self._next_sample = time.monotonic() + self._sample_seconds
        self.peak_mb = max(self.peak_mb, self._tree.memory_mb())
        if self.peak_mb > self._memory_limit_mb:
            raise OutOfMemory(f"passed the memory limit of {self._memory_limit_mb:g} MB")

    def _last_words(self) -> str:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(timeout=1)
        code = self._process.returncode or 0
        cause = signal.strsignal(-code) if code < 0 else f"exit code {code}"
        self._log.seek(max(0, self._log.seek(0, os.SEEK_END) - LOG_TAIL_BYTES))
        lines = self._log.read().decode(errors="replace").strip().splitlines()
        return ": ".join([f"crashed ({cause})", *lines[-1:]])


def _python(
    code: str, environment: dict[str, str], output: int, errors: int | IO[Any]
) -> subprocess.Popen[bytes]:
    # In a session of its own, it is spared the terminal's Ctrl-C, which the parent handles.
    return subprocess.Popen(
        [sys.executable, "-P", "-c", code, *_import_path()],
        stdin=subprocess.PIPE,
        stdout=output,
        stderr=errors,
        env=environment,
        start_new_session=True,
    )


def _import_path() -> list[str]:
    """The parent's path, with the user's own folders last so that nothing there hides a library."""
    script = getattr(sys.modules.get("__main__"), "__file__", None)
    own = {Path.cwd(), Path(script).resolve().parent if script else None}
    entries = [Path(entry).resolve() for entry in sys.path]
    return [str(entry) for entry in sorted(entries, key=lambda entry: entry in own)]
