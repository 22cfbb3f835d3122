"""What local processes and a cluster have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Generic, Self, TypeVar

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")
Start = Callable[[int], Callable[[Task], Outcome]]
"""Called once in each worker, with a number of its own from 1 up; gives what does its tasks."""

MOST_ATTEMPTS = 3
"""A task that has ended so many processes is taken to be the cause."""


class Pool(ABC, Generic[Task, Outcome]):
    """Workers for one thread to feed. A lost worker's tasks run again, and each is collected once.

    Use it in a `with` block, at the end of which none of its processes is left.
    """

    @property
    @abstractmethod
    def size(self) -> int:
        """The workers that are ready for tasks."""

    @property
    @abstractmethod
    def tasks(self) -> list[Task]:
        """Those that are submitted and not yet collected."""

    @property
    def busy(self) -> int:
        return len(self.tasks)

    @abstractmethod
    def employ(self, processes: int) -> None:
        """Give further tasks to so many local processes. A cluster offers what it has."""

    @abstractmethod
    def submit(self, task: Task) -> None:
        """Queue a task; `size` must be above 0."""

    @abstractmethod
    def collect(self, seconds: float) -> tuple[Task, Outcome] | None:
        """A finished task, unless there is none in time or some other news comes first.

        Raises the task's own error, or `Lost`; the task then stays among `tasks`.
        """

    @abstractmethod
    def close(self) -> None:
        """Stop all work."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
