"""Streams the output of a solver that MiniZinc runs."""

import json
import re
import selectors
from collections.abc import Generator
from contextlib import closing, suppress
from math import ceil
from pathlib import Path
from typing import Any

from unanim.errors import BackendError, UnsupportedError
from unanim.minizinc.program import Workspace
from unanim.support.clock import GRACE_SECONDS, Clock, OutOfTimeError

POLL_SECONDS = 0.03
CHUNK_BYTES = 1 << 16
LONGEST_LIMIT_MS = 2**31 - 1

SEPARATOR = b"----------\n"
SOLUTION = re.compile(rb"^solution = [^[]*(\[[^]]*\])", re.MULTILINE)
EXHAUSTED = re.compile(rb"^(==========|=====UNSATISFIABLE=====)$", re.MULTILINE)
STATISTIC = re.compile(
    rb"^%%%mzn-stat: (nodes|failures|propagations|restarts)=(\d+)$", re.MULTILINE
)


class Call:
    """One call of MiniZinc, on a model that prints the array `solution`."""

    def __init__(self, executable: Path, solver: Any, clock: Clock) -> None:
        self._executable = executable
        self._solver = solver
        self._clock = clock
        self._unread = b""

    def solutions(
        self, model: str, suffix: str, flags: list[str]
    ) -> Generator[list[list[Any]], None, None]:
        """Batches of them as they come, until the solver ends or overruns the deadline."""
        with self._solver.configuration() as configuration, suppress(OutOfTimeError):
            # We drop duplicates ourselves, and need to see how many there are.
            command = [str(self._executable), "--solver", configuration, "--non-unique", *flags]
            if (remaining := self._clock.remaining() * 1000) < LONGEST_LIMIT_MS:
                # Zero would mean no limit.
                command += ["--time-limit", str(max(ceil(remaining), 1))]
            with closing(_chunks(command, model, suffix, self._clock)) as chunks:
                for chunk in chunks:
                    complete, _, self._unread = (self._unread + chunk).rpartition(SEPARATOR)
                    if found := SOLUTION.findall(complete):
                        yield json.loads(b"[%b]" % b",".join(found))

    def is_exhausted(self) -> bool:
        return EXHAUSTED.search(self._unread) is not None

    def statistics(self) -> dict[str, int | str]:
        return {name.decode(): int(value) for name, value in STATISTIC.findall(self._unread)}


def _chunks(
    command: list[str], model: str, suffix: str, clock: Clock
) -> Generator[bytes, None, None]:
    """Yield the output as it comes. A slow reader fills the pipe, which pauses the solver."""
    with Workspace() as workspace:
        process = workspace.start([*command, workspace.write(f"model{suffix}", model)])
        assert process.stdout is not None
        selector = workspace.enter_context(selectors.DefaultSelector())
        selector.register(process.stdout, selectors.EVENT_READ)
        last = b""
        while True:
            if selector.select(POLL_SECONDS):
                chunk = process.stdout.read(CHUNK_BYTES)
                if not chunk:
                    break
                last = last[-100:] + chunk
                yield chunk
            if clock.remaining() < -GRACE_SECONDS or clock.is_cut_short:
                raise OutOfTimeError
        if process.wait() != 0 or b"=====ERROR=====" in last:
            clock.check()
            _raise_failure(workspace.errors(), process.returncode)


def _raise_failure(errors: str, exit_code: int) -> None:
    lines = [line for line in errors.splitlines() if line and not line.startswith("Warning")]
    reason = " ".join(lines)[-500:] or f"exit code {exit_code}"
    if "out of limits" in reason or "integer overflow" in reason:
        raise UnsupportedError(f"the model's numbers are too large for MiniZinc's solver: {reason}")
    raise BackendError(f"MiniZinc failed: {reason}")
