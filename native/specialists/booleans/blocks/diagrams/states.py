"""Numbers the distinct states of one layer."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.support.buffers import filled

HALF: Final = (1 << 31) - 1
MIXER: Final = 0x5BD1E995


@final
class States:
    """A hash table of at most `capacity` states, each of `width` non-negative words."""

    def __init__(self, width: i64, capacity: i64) -> None:
        size: i64 = 4
        while size < 2 * capacity:
            size *= 2
        self.width = width
        self.slots = filled(size, NONE)
        self.words = vec[i64]()
        self.count: i64 = 0

    def number(self, state: vec[i64]) -> i64:
        slots = self.slots
        width = self.width
        code: i64 = 0
        for word in state:
            code = ((code + (word & HALF)) & HALF) * MIXER >> 21
            code = ((code + (word >> 31)) & HALF) * MIXER >> 21
        mask = len(slots) - 1
        slot = code & mask
        while slots[slot] != NONE:
            start = slots[slot] * width
            place: i64 = 0
            while place < width and self.words[start + place] == state[place]:
                place += 1
            if place == width:
                return slots[slot]
            slot = (slot + 1) & mask
        slots[slot] = self.count
        for word in state:
            self.words = append(self.words, word)
        self.count += 1
        return self.count - 1
