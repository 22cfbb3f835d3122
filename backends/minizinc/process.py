"""Runs the `minizinc` program so that neither it nor its solver can be left behind.

The `minizinc` package's own runner fails inside an event loop and leaks both processes when a run
is closed early.
"""

import os
import selectors
import signal
import subprocess
import tempfile
from collections.abc import Generator
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil

from unanim.backends.support.clock import GRACE_SECONDS, Clock, OutOfTimeError
from unanim.errors import BackendError, UnsupportedError

POLL_SECONDS = 0.1
CHUNK_BYTES = 1 << 16

# Its input ends when Python dies, however that happens. MiniZinc passes SIGTERM on to its solver.
WATCHDOG = 'read pid; read rest; kill "$pid"; rm -rf -- "$1"'


def run_minizinc(
    command: list[str], model: str, suffix: str, clock: Clock
) -> Generator[bytes, None, None]:
    """Yield the output as it comes. A slow reader fills the pipe, which pauses the solver."""
    with ExitStack() as cleanup:
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="unanim-")))
        watchdog = subprocess.Popen(
            ["/bin/sh", "-c", WATCHDOG, "watchdog", folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            start_new_session=True,
        )
        cleanup.enter_context(watchdog)
        model_file, errors = folder / f"model{suffix}", folder / "errors"
        model_file.write_text(model, encoding="ascii")
        # In a session of its own, it is not hit by a SIGKILL to our group, which it could not
        # pass on. It keeps Python's disregard of SIGPIPE for the same reason.
        process = subprocess.Popen(
            [*command, model_file],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=cleanup.enter_context(errors.open("wb")),
            env=os.environ | {"TMPDIR": str(folder)},
            bufsize=0,
            start_new_session=True,
            restore_signals=False,
        )
        cleanup.callback(_stop, process, watchdog)
        assert watchdog.stdin is not None and process.stdout is not None
        watchdog.stdin.write(b"%d\n" % process.pid)
        selector = cleanup.enter_context(selectors.DefaultSelector())
        selector.register(process.stdout, selectors.EVENT_READ)
        last = b""
        while True:
            if selector.select(POLL_SECONDS):
                chunk = process.stdout.read(CHUNK_BYTES)
                if not chunk:
                    break
                last = last[-100:] + chunk
                yield chunk
            if clock.remaining() < -GRACE_SECONDS:
                raise OutOfTimeError
        if process.wait() != 0 or b"=====ERROR=====" in last:
            clock.check()
            _raise_failure(errors.read_text(encoding="utf-8", errors="replace"), process.returncode)


def _raise_failure(errors: str, exit_code: int) -> None:
    lines = [line for line in errors.splitlines() if line and not line.startswith("Warning")]
    reason = " ".join(lines)[-500:] or f"exit code {exit_code}"
    if "out of limits" in reason or "integer overflow" in reason:
        raise UnsupportedError(f"the model's numbers are too large for MiniZinc's solver: {reason}")
    raise BackendError(f"MiniZinc failed: {reason}")


def _stop(process: subprocess.Popen[bytes], watchdog: subprocess.Popen[bytes]) -> None:
    """The watchdog is dismissed last, so that it takes over if this is cut short."""
    assert process.stdout is not None
    process.stdout.close()
    if process.poll() != 0:
        _kill_session(process)
    watchdog.kill()


def _kill_session(process: subprocess.Popen[bytes]) -> None:
    try:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(GRACE_SECONDS)
    finally:
        # The solver has a process group of its own, but it stays in MiniZinc's session.
        process.kill()
        for pid in psutil.pids():
            with suppress(ProcessLookupError, PermissionError):
                if os.getsid(pid) == process.pid:
                    os.kill(pid, signal.SIGKILL)
        process.wait()
