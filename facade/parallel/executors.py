"""Checks what users give as `executor`, without importing anything that would run it."""

from unanim.backend import Backend
from unanim.errors import ModelError


def checked_executor(executor: object, backend: Backend | None = None, name: str = "") -> object:
    """With a back end, which has that name, the executor must be of use to it."""
    if executor is None:
        return None
    if not (isinstance(executor, str) or hasattr(executor, "submit")):
        raise ModelError(
            "executor must be a Dask client, the address of its scheduler, or a "
            f"concurrent.futures.Executor, not {executor!r:.80}"
        )
    if backend is not None and not backend.takes_executor:
        raise ModelError(f"{name} cannot share one model among an executor's workers; use auto")
    return executor
