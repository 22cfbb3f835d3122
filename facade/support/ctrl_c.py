"""Keeps Ctrl-C from aborting the process while the compiled engine runs.

Python looks for signals whenever it multiplies long integers, and mypyc takes any failure of a
product for a lack of memory. So a Ctrl-C that arrives there must wait for interpreted code.
"""

# The functions of `signal` wrap these in enums, which would add a tenth to a small solve.
from _signal import SIGINT, getsignal, signal  # type: ignore[import-not-found]
from collections.abc import Callable
from functools import partial
from threading import get_ident, main_thread
from types import FrameType
from typing import TypeVar

Value = TypeVar("Value")
Handler = Callable[[int, FrameType | None], object]

held: list[Callable[[], object]] = []
"""The calls of the program's own handler that wait."""


def call_compiled(function: Callable[..., Value], *arguments: object) -> Value:
    """Its checkpoints must call `release`, as `Clock.check` does."""
    handler = getsignal(SIGINT)
    if not callable(handler) or get_ident() != main_thread().ident:
        return function(*arguments)
    signal(SIGINT, partial(_hold_or_handle, handler))
    try:
        return function(*arguments)
    finally:
        signal(SIGINT, handler)
        release()


def release() -> None:
    if held and get_ident() == main_thread().ident:
        handle = held[0]
        held.clear()
        handle()


def _hold_or_handle(handler: Handler, number: int, frame: FrameType | None) -> None:
    """Compiled code has no frames, so its caller's is the innermost."""
    if frame is not None and frame.f_code is call_compiled.__code__:
        held.append(partial(handler, number, frame))
    else:
        handler(number, frame)
