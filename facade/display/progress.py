"""One line on standard error that follows a long solve, and is gone when that ends."""

from __future__ import annotations

import math
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from time import monotonic
from typing import Any

from unanim.errors import ModelError
from unanim.reals.values import relative_gap

VARIABLE = "UNANIM_PROGRESS"
DELAY_SECONDS = 1.0
PERIOD_SECONDS = 0.2
USUAL_COLUMNS = 80

Standing = Callable[[], tuple[Any, Any]]
"""Gives the objective and the bound in the user's terms."""

_terminal = threading.Lock()
"""Of solves in several threads, one at a time has the line."""


def shows_progress(shown: bool | None) -> bool:
    """By default only a terminal does."""
    if shown is not None and not isinstance(shown, bool):
        raise ModelError(f"progress is True, False or None, not {shown!r:.80}")
    return _is_wanted() if shown is None else shown


@contextmanager
def progress_line(backend: str, standing: Standing) -> Iterator[None]:
    line = _Line(backend, standing)
    if not _terminal.acquire(blocking=False):
        yield
        return
    try:
        line.start()
        yield
    finally:
        line.is_over.set()
        _terminal.release()
        if line.is_alive():
            line.join()


def standing_parts(objective: Any, bound: Any) -> list[str]:
    parts = ["no solution yet" if objective is None else f"objective {objective}"]
    if bound is not None:
        parts.append(f"bound {bound}")
    if bound is not None and objective is not None:
        parts.append(f"gap {gap(objective, bound)}")
    return parts


def gap(objective: Any, bound: Any) -> str:
    """As a share of the objective, and never rounded down to nothing."""
    share = float(relative_gap(objective, bound))
    if share in (0, math.inf):
        return "infinite" if share else "0%"
    return f"{share:.2%}" if share >= 1e-4 else "<0.01%"


def _is_wanted() -> bool:
    try:
        is_terminal = sys.stderr.isatty()
    except (AttributeError, ValueError):
        return False
    return is_terminal and os.environ.get(VARIABLE) != "0" and os.environ.get("TERM") != "dumb"


class _Line(threading.Thread):
    def __init__(self, backend: str, standing: Standing) -> None:
        super().__init__(name="unanim progress", daemon=True)
        self.is_over = threading.Event()
        self._backend = backend
        self._standing = standing
        self._stream = sys.stderr
        self._began = monotonic()
        self._width = 0

    def run(self) -> None:
        pause = DELAY_SECONDS
        while not self.is_over.wait(pause):
            pause = PERIOD_SECONDS
            self._write(self._text())
        if self._width:
            self._write("")

    def _text(self) -> str:
        clock = f"{self._backend} {monotonic() - self._began:.0f} s"
        return "   ".join([clock, *standing_parts(*self._standing())])

    def _write(self, text: str) -> None:
        # A line that wraps could not be overwritten.
        text = text[: self._columns() - 1]
        with suppress(OSError, ValueError):
            self._stream.write(f"\r{text.ljust(self._width)}" + "\r" * (not text))
            self._stream.flush()
        self._width = len(text)

    def _columns(self) -> int:
        try:
            return os.get_terminal_size(self._stream.fileno()).columns or USUAL_COLUMNS
        except (OSError, ValueError):
            return USUAL_COLUMNS
