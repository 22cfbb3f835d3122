"""Starts a worker as a copy of this process, which spares it all imports."""

import gc
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import IO, Any, NoReturn

from unanim.parallel.isolation import child
from unanim.support.process_state import ignoring_warnings

PUMP = "unanim pump"
"""Names the threads that talk to workers. They hold no lock that a worker needs."""
POLL_SECONDS = 0.002


def is_safe() -> bool:
    """A copy has one thread, so it would wait for ever for any lock that another one held."""
    pumps = {thread.ident for thread in threading.enumerate() if thread.name == PUMP}
    return sys.platform == "linux" and len(sys._current_frames().keys() - pumps) == 1


class Forked:
    """As much of `subprocess.Popen` as a worker needs."""

    def __init__(self, environment: Mapping[str, str], log: IO[Any]) -> None:
        self.returncode: int | None = None
        jobs, to_jobs = os.pipe()
        from_replies, replies = os.pipe()
        self.stdin, self.stdout = os.fdopen(to_jobs, "wb"), os.fdopen(from_replies, "rb")
        # A Ctrl-C must not unwind the copy into the caller's program.
        blocked = signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
        try:
            with ignoring_warnings(__name__):
                self.pid = os.fork()
                if self.pid == 0:
                    _serve(environment, [jobs, replies, log.fileno()])
        finally:
            os.close(jobs)
            os.close(replies)
            signal.pthread_sigmask(signal.SIG_SETMASK, blocked)

    def kill(self) -> None:
        if self.returncode is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGKILL)

    def wait(self, timeout: float | None = None) -> None:
        started = time.monotonic()
        while self.returncode is None:
            try:
                ended, status = os.waitpid(self.pid, 0 if timeout is None else os.WNOHANG)
            except ChildProcessError:
                # The program ignores its children's ends, so the system has collected this one.
                ended, status = self.pid, 0
            if ended:
                self.returncode = os.waitstatus_to_exitcode(status)
            elif timeout is not None and time.monotonic() - started > timeout:
                raise subprocess.TimeoutExpired("worker", timeout)
            else:
                time.sleep(POLL_SECONDS)


def _serve(environment: Mapping[str, str], channels: list[int]) -> NoReturn:
    """Let go of the caller's files, signal handlers and garbage, and never return to its code."""
    import fcntl

    try:
        gc.freeze()
        os.setpgid(0, 0)
        signal.set_wakeup_fd(-1)
        for number in signal.valid_signals():
            if callable(signal.getsignal(number)):
                signal.signal(number, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_SETMASK, [])
        # Where the caller has closed a standard stream, a channel may have its number.
        copies = [fcntl.fcntl(channel, fcntl.F_DUPFD, 3) for channel in channels]
        for standard, copy in enumerate(copies):
            os.dup2(copy, standard)
        os.closerange(3, os.sysconf("SC_OPEN_MAX"))
        # Dropped, the caller's streams would write out what they hold a second time.
        _kept = sys.stdout, sys.stderr
        sys.stdout = sys.stderr = os.fdopen(2, "w", buffering=1, errors="backslashreplace")
        os.environ.update(environment)
        tempfile.tempdir = None
        child.serve()
    except BaseException as error:
        os.write(2, f"{type(error).__name__}: {error}".encode(errors="backslashreplace"))
    finally:
        os._exit(1)
