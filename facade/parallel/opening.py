"""Chooses between local processes and a cluster, and imports only the one in use."""

from unanim.parallel.pool import Outcome, Pool, Start, Task


def open_pool(
    start: Start[Task, Outcome], executor: object, *, is_bare: bool = False, may_fork: bool = False
) -> Pool[Task, Outcome]:
    """The last two settings are those of a local `Process`."""
    if executor is None:
        from unanim.parallel.local import LocalPool

        return LocalPool(start, is_bare, may_fork)
    from unanim.parallel.remote import RemotePool

    return RemotePool(start, executor)
