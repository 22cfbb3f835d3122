"""Passing changes to settings that all threads of the user's program share.

The usual way, to save a setting and restore it afterwards, fails when two threads overlap: the
second saves the first one's change, and restores that for good.
"""

import os
import re
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ContextDecorator, ExitStack, contextmanager, suppress
from typing import Any


class SharedSetting(ContextDecorator):
    """The first thread to enter applies a change, and the last to leave undoes it."""

    def __init__(self, change: Callable[[], AbstractContextManager[object]]) -> None:
        self._change = change
        self._reset()
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._reset)

    def _reset(self) -> None:
        self._lock, self._users, self._undo = threading.Lock(), 0, ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._undo.enter_context(self._change())
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users = max(self._users - 1, 0)
            if not self._users:
                self._undo.close()


@contextmanager
def ignoring_warnings(module: str) -> Iterator[None]:
    """Ignores those of one module. Unlike `catch_warnings`, it leaves all other filters alone."""
    filters: Any = warnings.filters
    entry = ("ignore", None, Warning, re.compile(re.escape(module) + "$"), 0)
    try:
        filters.insert(0, entry)
        yield
    finally:
        with suppress(ValueError):
            filters.remove(entry)
