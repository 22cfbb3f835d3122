"""Streams the output of a solver that MiniZinc runs."""

import selectors
from collections.abc import Generator

from unanim.errors import BackendError, UnsupportedError
from unanim.minizinc.program import Workspace
from unanim.support.clock import GRACE_SECONDS, Clock, OutOfTimeError

POLL_SECONDS = 0.03
CHUNK_BYTES = 1 << 16


def run_minizinc(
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
            if clock.remaining() < -GRACE_SECONDS:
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
