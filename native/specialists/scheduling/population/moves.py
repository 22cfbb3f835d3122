"""The candidate moves of one step of tabu search, and the memory that forbids some."""

from typing import Final, final

from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.specialists.scheduling.population.sequences import Side
from unanim.native.support.bits import bit, highest_bit
from unanim.native.support.buffers import filled
from unanim.native.support.randomness import Random

MAX_TABLE_BITS: Final = 16


@final
class Move:
    """The best of the candidates seen so far; ties are broken at random."""

    def __init__(self) -> None:
        self.is_forward = True
        self.task: i64 = NONE
        self.past: i64 = NONE
        self.mode: i64 = NONE
        """The task's new mode, if it gets one."""
        self.estimate: i64 = 0
        self.ties: i64 = 0

    def takes(self, estimate: i64, random: Random) -> bool:
        if self.ties == 0 or estimate < self.estimate:
            self.ties = 1
        elif estimate == self.estimate:
            self.ties += 1
            return random.below(self.ties) == 0
        else:
            return False
        self.estimate = estimate
        return True


@final
class Candidates:
    def __init__(self, pairs: i64, modes: i64, random: Random) -> None:
        self.random = random
        self.iteration: i64 = 0
        self.record: i64 = 0
        """A forbidden move is allowed if it promises less lateness than this."""
        self.orders_until = filled(bit(min(highest_bit(pairs + 1) + 3, MAX_TABLE_BITS)), 0)
        self.modes_until = filled(modes, 0)
        self.allowed = Move()
        self.fallback = Move()
        """A random forbidden move; of all of them, if none is allowed."""

    def next_step(self) -> None:
        self.iteration += 1
        self.allowed.ties = 0
        self.fallback.ties = 0

    def add(
        self, side: Side, task: i64, past: i64, mode: i64, estimate: i64, is_tabu: bool
    ) -> None:
        is_allowed = not is_tabu or estimate < self.record
        move = self.allowed if is_allowed else self.fallback
        if move.takes(estimate if is_allowed else i64(0), self.random):
            move.is_forward = side.stride > 0
            move.task = task
            move.past = past
            move.mode = mode

    def forbids_order(self, side: Side, earlier: i64, later: i64) -> bool:
        return self.orders_until[self._slot(side, earlier, later)] > self.iteration

    def forbid_order(self, side: Side, earlier: i64, later: i64, until: i64) -> None:
        self.orders_until[self._slot(side, earlier, later)] = until

    def _slot(self, side: Side, earlier: i64, later: i64) -> i64:
        """Hashes an order of two tasks; a clash only forbids a little more."""
        code = earlier * 40503 + later * 9973 if side.stride > 0 else later * 40503 + earlier * 9973
        return (code ^ (code >> 11)) & (len(self.orders_until) - 1)
