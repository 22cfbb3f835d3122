"""A process that runs jobs for its parent, and never outlives it.

It is a fresh interpreter or a fork, and never imports the parent's main script. So it needs no
`__main__` guard, and is safe to start from any thread. Jobs travel by cloudpickle, which carries
lambdas and classes defined in a script or notebook.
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
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import cloudpickle

from unanim.errors import BackendError, ModelError
from unanim.parallel.isolation import child, fork

if TYPE_CHECKING:
    from unanim.parallel.isolation.tree import ProcessTree

LOG_TAIL_BYTES = 4096

_PATH = "sys.path[:] = sys.argv[1:]; "
_SERVE = f"import {child.__name__} as child; child.serve()"
_WORKER = f"import sys; {_PATH}{_SERVE}"
# The package's own module imports NumPy and all of modelling, which is most of a start.
_BARE_WORKER = (
    f"import sys; {_PATH}from importlib.util import find_spec, module_from_spec; "
    f"sys.modules['unanim'] = module_from_spec(find_spec('unanim')); {_SERVE}"
)
# Its input ends only when the parent dies, and until then it imports nothing. A thread in the
# worker could not do this job: a solver may hold the interpreter's lock for ever.
_WATCHDOG = (
    f"import sys; worker = int(sys.stdin.read() or 0); import site; site.main(); {_PATH}"
    f"import {child.__name__} as child; child.clean_up_after(worker)"
)


class Lost(Exception):
    """The process gave no answer, and is of no further use."""


class Crashed(Lost):
    pass


class UnsendableError(ModelError):
    """Something that another process needs cannot be pickled."""


def as_backend_error(loss: Lost) -> BackendError:
    return BackendError(f"a task was lost again and again; its last worker {loss}")


def packed(content: object) -> bytes:
    try:
        payload: bytes = cloudpickle.dumps(content)
    except (pickle.PicklingError, TypeError, AttributeError) as error:
        raise UnsendableError(
            f"the model or back end cannot be sent to another process: {error}"
        ) from error
    return payload


class Process:
    """Runs generator functions in the order sent. After `close`, none of its processes is left.

    A thread calls `deliver` with each pickled message that they yield, and with None at its end.

    In a session of its own, even its orphans can be traced. But Linux shares the cores out by
    session, so there it would escape the caller's niceness and crowd out other programs.

    A bare one starts sooner, but serves only jobs that work on flat tables and start no others.
    One that runs none of the user's code may be a fork, which starts at once.
    """

    def __init__(
        self,
        deliver: Callable[[bytes | None], None],
        *,
        own_session: bool = False,
        is_bare: bool = False,
        may_fork: bool = False,
    ) -> None:
        self.may_have_children = not is_bare
        self._deliver = deliver
        self._jobs: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        with ExitStack() as stack:
            self._start(stack, own_session, is_bare, may_fork and fork.is_safe())
            self.close = stack.pop_all().close

    @cached_property
    def tree(self) -> "ProcessTree":
        # Importing psutil would cost a short parallel run a part of its gain.
        from unanim.parallel.isolation.tree import ProcessTree

        return ProcessTree(self._process.pid)

    def send(self, job: Callable[[], object]) -> None:
        self._jobs.put(packed(job))

    def crash(self) -> Crashed:
        """What ended it."""
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(timeout=1)
        code = self._process.returncode or 0
        cause = signal.strsignal(-code) if code < 0 else f"exit code {code}"
        self._log.seek(max(0, self._log.seek(0, os.SEEK_END) - LOG_TAIL_BYTES))
        lines = self._log.read().decode(errors="backslashreplace").strip().splitlines()
        return Crashed(": ".join([f"crashed ({cause})", *lines[-1:]]))

    def _start(self, stack: ExitStack, own_session: bool, is_bare: bool, forks: bool) -> None:
        # A killed solver cannot remove its temporary files, so they go into a folder of ours.
        folder = tempfile.mkdtemp(prefix="unanim-")
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        names = ("TMPDIR", "TEMP", "TMP", "UNANIM_WORKER_FOLDER")
        # NumPy's idle threads would spin on the cores that the search is waiting for.
        environment = {"OPENBLAS_NUM_THREADS": "1", **os.environ, **dict.fromkeys(names, folder)}
        self._log = stack.enter_context(Path(folder, "output").open("a+b"))  # noqa: SIM115

        silent = subprocess.DEVNULL
        watchdog = stack.enter_context(
            _python(["-Sc", _WATCHDOG], environment, silent, silent, True)
        )
        stack.callback(watchdog.kill)
        code = _BARE_WORKER if is_bare else _WORKER
        self._process = (
            fork.Forked(environment, self._log)
            if forks
            else _python(["-c", code], environment, subprocess.PIPE, self._log, own_session)
        )
        stack.callback(self._stop)
        assert watchdog.stdin is not None
        watchdog.stdin.write(b"%d" % self._process.pid)
        watchdog.stdin.flush()
        for pump in (self._read, self._write):
            threading.Thread(target=pump, name=fork.PUMP, daemon=True).start()

    def _stop(self) -> None:
        self._jobs.put(None)
        try:
            if self.may_have_children:
                self.tree.kill()
        finally:
            self._process.kill()
            self._process.wait()

    def _write(self) -> None:
        assert self._process.stdin is not None
        # A process that has died is reported by `_read`.
        with suppress(OSError), self._process.stdin as stream:
            while (job := self._jobs.get()) is not None:
                child.send(stream, job)

    def _read(self) -> None:
        assert self._process.stdout is not None
        with self._process.stdout as stream:
            while (reply := child.receive(stream)) is not None:
                self._deliver(reply)
        self._deliver(None)


def _python(
    arguments: list[str],
    environment: dict[str, str],
    output: int,
    errors: int | IO[Any],
    own_session: bool,
) -> subprocess.Popen[bytes]:
    if getattr(sys, "frozen", False):
        raise OSError("in a frozen application, sys.executable would start the application again")
    # In a process group of its own, it is spared the terminal's Ctrl-C, which the parent handles.
    return subprocess.Popen(
        [sys.executable, "-P", *arguments, *_import_path()],
        stdin=subprocess.PIPE,
        stdout=output,
        stderr=errors,
        env=environment,
        start_new_session=own_session,
        process_group=None if own_session or sys.platform == "win32" else 0,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def _import_path() -> list[str]:
    """The parent's path, with the user's own folders last so that nothing there hides a library."""
    script = getattr(sys.modules.get("__main__"), "__file__", None)
    own = {Path.cwd(), Path(script).resolve().parent if script else None}
    entries = [Path(entry).resolve() for entry in sys.path]
    return [str(entry) for entry in sorted(entries, key=lambda entry: entry in own)]
