"""The propagators that are waiting to run."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.kernel.propagator import PRIORITIES
from unanim.native.support.buffers import filled

NO_ALARM: Final = 1 << 62


@final
class Schedule:
    """One first-in-first-out linked list for each priority."""

    def __init__(self) -> None:
        self.heads = filled(PRIORITIES, NONE)
        self.tails = filled(PRIORITIES, NONE)
        self.followers = vec[i64]()
        self.priorities = vec[i64]()
        self.waiting = vec[bool]()
        self.size: i64 = 0
        self.alarm: i64 = NO_ALARM
        """From this value of `domains.work` on, a fixpoint wakes the propagator `sleeper`."""
        self.sleeper: i64 = NONE

    def register(self, priority: i64) -> None:
        self.followers = append(self.followers, NONE)
        self.priorities = append(self.priorities, priority)
        self.waiting = append(self.waiting, False)

    def add(self, number: i64) -> None:
        if self.waiting[number]:
            return
        self.waiting[number] = True
        self.size += 1
        priority = self.priorities[number]
        self.followers[number] = NONE
        if self.heads[priority] == NONE:
            self.heads[priority] = number
        else:
            self.followers[self.tails[priority]] = number
        self.tails[priority] = number

    def take(self) -> i64:
        priority: i64 = 0
        while self.heads[priority] == NONE:
            priority += 1
        number = self.heads[priority]
        self.heads[priority] = self.followers[number]
        self.waiting[number] = False
        self.size -= 1
        return number
