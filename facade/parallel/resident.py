"""The jobs that a pool's processes run. Each process keeps one worker between its tasks."""

import pickle
from collections.abc import Callable, Iterator
from typing import Any

from unanim.errors import BackendError

_work: Callable[[Any], Any]


def install(start: bytes, number: int) -> Iterator[None]:
    global _work
    _work = pickle.loads(start)(number)
    yield None


def perform(task: bytes) -> Iterator[bytes]:
    reply: tuple[object, Exception | None]
    try:
        reply = _work(pickle.loads(task)), None
    except Exception as error:
        reply = None, portable(error)
    try:
        yield pickle.dumps(reply)
    except (pickle.PicklingError, AttributeError):
        # It holds a class from the user's script. Most workers never need this import.
        import cloudpickle

        yield cloudpickle.dumps(reply)


def outcome_of(reply: bytes) -> Any:
    """What a task returned, or else its error, raised."""
    outcome, error = pickle.loads(reply)
    if error is not None:
        raise error
    return outcome


def portable(error: Exception) -> Exception:
    """The error, or its description if it would not survive the way to another process."""
    import cloudpickle

    try:
        pickle.loads(cloudpickle.dumps(error))
    except Exception:
        return BackendError(f"{type(error).__name__}: {error}")
    return error
