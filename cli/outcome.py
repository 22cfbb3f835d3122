"""How a command ends: its messages and its exit code."""

import functools
import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import IntEnum
from typing import Any

from unanim.errors import BackendError, ModelError, TimeLimitError, UnanimError
from unanim.support.text import printable


class Exit(IntEnum):
    ANSWER = 0
    FAULT = 1
    BAD_INPUT = 2
    NO_ANSWER = 3
    INTERRUPTED = 130


def say(text: object) -> None:
    sys.stdout.write(printable(str(text)) + "\n")
    sys.stdout.flush()


def warn(text: str) -> None:
    print(printable(text), file=sys.stderr)


def say_json(content: object) -> None:
    print(json.dumps(content, default=str))


@contextmanager
def installed() -> Iterator[None]:
    """Around the loading of back ends: to name a missing one is bad input, not a failure."""
    try:
        yield
    except BackendError as error:
        raise ModelError(str(error)) from error


def reporting_errors(command: Callable[..., Exit]) -> Callable[..., None]:
    """Ends the process with the command's exit code, or with a message for its error."""

    @functools.wraps(command)
    def run(**options: Any) -> None:
        try:
            code = command(**options)
        except KeyboardInterrupt:
            code = Exit.INTERRUPTED
        except (UnanimError, MemoryError) as error:
            message = str(error) if isinstance(error, UnanimError) else "out of memory"
            warn(f"Error: {message}")
            if options.get("as_json"):
                say_json({"status": "error", "error": message})
            code = _code_for(error)
        if code is Exit.INTERRUPTED:
            warn("Interrupted.")
        sys.exit(int(code))

    return run


def _code_for(error: Exception) -> Exit:
    if isinstance(error, BackendError | MemoryError):
        return Exit.FAULT
    return Exit.NO_ANSWER if isinstance(error, TimeLimitError) else Exit.BAD_INPUT
