"""Finds the `minizinc` program, and runs it so that neither it nor its solver can be left behind.

The `minizinc` package's own runner fails inside an event loop and leaks both processes when a run
is closed early.
"""

import os
import signal
import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from importlib import import_module
from pathlib import Path
from typing import Any

import psutil

from unanim.errors import BackendError
from unanim.support.process_state import ignoring_warnings

TERMINATION_SECONDS = 0.05
# Its input ends when Python dies, however that happens. MiniZinc passes SIGTERM on to its solver.
WATCHDOG = 'read pid; read rest; kill "$pid"; rm -rf -- "$1"'


def find_driver(user: str) -> Any:
    """The `minizinc` package's handle on the program, which `user` needs."""
    if os.name != "posix":
        raise BackendError(f"{user} runs on Linux, macOS and other POSIX systems")
    try:
        # The package warns on import if the program is missing; we raise instead.
        with ignoring_warnings("minizinc"):
            package = import_module("minizinc")
    except ImportError as error:
        raise BackendError(
            f"{user} cannot load its Python package ({error}); "
            "install it with `pip install minizinc`"
        ) from error
    driver = getattr(package, "default_driver", None)
    if driver is None:
        raise BackendError(
            f"{user} needs the program `minizinc`, 2.6 or later, on the PATH; "
            "install it with `apt install minizinc flatzinc` or from https://www.minizinc.org"
        )
    return driver


class Workspace(ExitStack):
    """A temporary folder and one run of the program. Closing it stops the run and removes all."""

    def __init__(self) -> None:
        super().__init__()
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="unanim-")))
        self._watchdog = subprocess.Popen(
            ["/bin/sh", "-c", WATCHDOG, "watchdog", self.folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            start_new_session=True,
        )
        self.enter_context(self._watchdog)

    def write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.write_text(text, encoding="utf-8")
        return path

    def start(
        self, command: Sequence[str | Path], stdin: int = subprocess.DEVNULL
    ) -> subprocess.Popen[bytes]:
        # In a session of its own, it is not hit by a SIGKILL to our group, which it could not
        # pass on. It keeps Python's disregard of SIGPIPE for the same reason.
        process = subprocess.Popen(
            command,
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=self.enter_context((self.folder / "errors").open("wb")),
            env=os.environ | {"TMPDIR": str(self.folder)},
            bufsize=0,
            start_new_session=True,
            restore_signals=False,
        )
        self.callback(_stop, process, self._watchdog)
        assert self._watchdog.stdin is not None
        self._watchdog.stdin.write(b"%d\n" % process.pid)
        return process

    def errors(self) -> str:
        """What the program has written to its standard error."""
        return (self.folder / "errors").read_text(encoding="utf-8", errors="backslashreplace")


def _stop(process: subprocess.Popen[bytes], watchdog: subprocess.Popen[bytes]) -> None:
    """The watchdog is dismissed last, so that it takes over if this is cut short."""
    for pipe in filter(None, (process.stdin, process.stdout)):
        pipe.close()
    if process.poll() != 0:
        _kill_session(process)
    watchdog.kill()


def _kill_session(process: subprocess.Popen[bytes]) -> None:
    try:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(TERMINATION_SECONDS)
    finally:
        # The solver has a process group of its own, but it stays in MiniZinc's session.
        process.kill()
        for pid in psutil.pids():
            with suppress(ProcessLookupError, PermissionError):
                if os.getsid(pid) == process.pid:
                    os.kill(pid, signal.SIGKILL)
        process.wait()
