"""When other processes join a run, and how their work is portioned."""

from typing import Any

from unanim.parallel.pool import Pool

OPENING_SECONDS = 0.25
"""The calling process searches alone for about as long as another takes to start."""
RACE_OPENING_SECONDS = 0.1
"""Less for one solution or the best, which CP-SAT may find as soon as it has started."""
SHORTEST_OPENING_SECONDS = 0.01
"""Enough to tell how long a count will take."""
POLL_SECONDS = 0.02
QUEUED_TASKS = 2
"""For each worker, so that it has the next task while the last one's outcome travels."""

SHORT_TASK_SECONDS = 0.01
LOCAL_TASK_SECONDS = 0.04
REMOTE_TASK_SECONDS = 0.2
# One process hands out all tasks, so with many workers each task must last longer.
LOCAL_SECONDS_PER_WORKER = 0.002
REMOTE_SECONDS_PER_WORKER = 0.01


def task_seconds(pool: Pool[Any, Any], executor: object, is_scarce: bool = False) -> float:
    """While there are too few parts to go round, short tasks multiply them."""
    if is_scarce:
        return SHORT_TASK_SECONDS
    if executor is None:
        return max(LOCAL_TASK_SECONDS, LOCAL_SECONDS_PER_WORKER * pool.size)
    return max(REMOTE_TASK_SECONDS, REMOTE_SECONDS_PER_WORKER * pool.size)
