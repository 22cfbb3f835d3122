"""Activities of literals (VSIDS, Moskewicz et al. 2001) in a binary heap."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.domains import Domains
from unanim.native.kernel.literals import NONE, at_least, pivot_of
from unanim.native.support.bits import highest_bit
from unanim.native.support.buffers import Stack, padded

# A variable without slots.
DORMANT: Final = -1
EXCLUDED: Final = -2

# A slot that is not in the heap.
OUTSIDE: Final = -1
PARKED: Final = -2

DECAY: Final = 0.95
SLOT_BITS: Final = 7


@final
class Activity:
    """A *slot* holds the activity of the bounds in one stretch of a variable's range.

    An admitted variable, named here by `variable >> 1`, gets its slots at its first bump.
    """

    def __init__(self, domains: Domains) -> None:
        self.domains = domains
        self.first_slots = vec[i64]()
        self.origins = vec[i64]()
        self.shifts = vec[i64]()

        self.scores = vec[float]()
        self.literals = vec[i64]()
        """The slot's latest literal in a conflict."""
        self.rounds = vec[i64]()
        self.places = vec[i64]()
        self.heap = vec[i64]()
        self.size: i64 = 0
        self.parked = Stack()
        """Slots that left the heap as their literals were decided, each with the level then."""
        self.round: i64 = 1
        self.increment = 1.0
        self.grow()

    def grow(self) -> None:
        """Make room for the variables that are new; they start excluded."""
        count = len(self.domains.roles)
        self.first_slots = padded(self.first_slots, count, EXCLUDED)
        self.origins = padded(self.origins, count, 0)
        self.shifts = padded(self.shifts, count, 0)

    def admit(self, index: i64) -> None:
        self.first_slots[index] = DORMANT

    def is_admitted(self, index: i64) -> bool:
        return self.first_slots[index] != EXCLUDED

    def most_active(self) -> i64:
        """The best literal that is neither true nor false, or `NONE`."""
        while self.size > 0:
            slot = self.heap[0]
            if self._is_open(slot):
                return self.literals[slot]
            self.domains.work += 8
            self._pop()
            self._park(slot)
        return NONE

    def reopen(self) -> None:
        """After a backjump, take back the literals that it has freed."""
        parked = self.parked
        end = parked.size
        while parked.size > 0 and parked.items[parked.size - 1] > self.domains.level:
            parked.size -= 2
        for place in range(parked.size, end, 2):
            slot = parked.items[place]
            if self._is_open(slot):
                self._insert(slot)
            else:
                self._park(slot)

    def bump(self, variable: i64, value: i64) -> None:
        """Credit a true literal, at most once for each conflict."""
        index = variable >> 1
        if self.first_slots[index] == EXCLUDED:
            return
        if self.first_slots[index] == DORMANT:
            self._add_slots(index)
        literal = at_least(variable, value)
        pivot = pivot_of(literal)
        slot = self.first_slots[index] + ((pivot - self.origins[index]) >> self.shifts[index])
        if self.rounds[slot] == self.round:
            return
        self.rounds[slot] = self.round
        self.literals[slot] = literal
        self.scores[slot] += self.increment
        if self.places[slot] > 0:
            self._sift_up(slot, self.places[slot])
        elif self.places[slot] == OUTSIDE:
            self._insert(slot)

    def decay(self) -> None:
        self.round += 1
        self.increment /= DECAY
        if self.increment > 1e100:
            for slot in range(len(self.scores)):
                self.scores[slot] *= 1e-100
            self.increment *= 1e-100

    def _add_slots(self, index: i64) -> None:
        # Unlike the bounds of a raised floor, these hold for good.
        origin = self.domains.lower_before(2 * index, 0) + 1
        extent = self.domains.upper_before(2 * index, 0) - origin
        shift = max(highest_bit(extent) + 1 - SLOT_BITS, 0)
        self.first_slots[index] = len(self.scores)
        self.origins[index] = origin
        self.shifts[index] = shift
        for _step in range((extent >> shift) + 1):
            self.scores = append(self.scores, 0.0)
        count = len(self.scores)
        self.literals = padded(self.literals, count, 0)
        self.rounds = padded(self.rounds, count, 0)
        self.places = padded(self.places, count, OUTSIDE)
        self.heap = padded(self.heap, count, 0)

    def _is_open(self, slot: i64) -> bool:
        literal = self.literals[slot]
        return not (self.domains.is_true(literal) or self.domains.is_false(literal))

    def _park(self, slot: i64) -> None:
        if self.domains.level == 0:
            self.places[slot] = OUTSIDE
        else:
            self.places[slot] = PARKED
            self.parked.push(slot)
            self.parked.push(self.domains.level)

    def _insert(self, slot: i64) -> None:
        self.size += 1
        self._sift_up(slot, self.size - 1)

    def _pop(self) -> None:
        heap = self.heap
        scores = self.scores
        self.size -= 1
        size = self.size
        if size == 0:
            return
        moved = heap[size]
        score = scores[moved]
        place: i64 = 0
        while 2 * place + 1 < size:
            child = 2 * place + 1
            if child + 1 < size and scores[heap[child + 1]] > scores[heap[child]]:
                child += 1
            if scores[heap[child]] <= score:
                break
            heap[place] = heap[child]
            self.places[heap[place]] = place
            place = child
        heap[place] = moved
        self.places[moved] = place

    def _sift_up(self, slot: i64, place: i64) -> None:
        heap = self.heap
        score = self.scores[slot]
        while place > 0:
            parent = heap[(place - 1) >> 1]
            if self.scores[parent] >= score:
                break
            heap[place] = parent
            self.places[parent] = place
            place = (place - 1) >> 1
        heap[place] = slot
        self.places[slot] = place
