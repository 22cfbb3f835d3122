"""Moves the bounds of each load to totals that its items can really make."""

from typing import Final, final

from mypy_extensions import i64

from unanim.native.kernel.domains import Domains
from unanim.native.kernel.literals import NONE
from unanim.native.kernel.reasons import NO_REASON
from unanim.native.propagators.distinct.assignment import has
from unanim.native.propagators.filters import Filter
from unanim.native.propagators.packing.loads import Loads
from unanim.native.support.bits import WORD, bits_below
from unanim.native.support.buffers import filled

MAX_WORDS: Final = 64
GAIN: Final = 8


@final
class SubsetSums(Filter):
    """Shaw's (2004) tightening of loads, made exact by dynamic programming on a bitset.

    It skips bins with much room, and stops once both bounds prove reachable.
    """

    def __init__(self, domains: Domains, packing: Loads) -> None:
        super().__init__(domains, 4 * len(packing.items) * len(packing.loads))
        self.packing = packing
        self.sums = filled(MAX_WORDS, 0)
        self.seen = filled(3 * len(packing.loads), NONE)
        """For each bin, its totals and bounds when it last needed no change."""

    def propagate(self) -> bool:
        domains = self.domains
        packing = self.packing
        domains.work += 3 * len(packing.loads)
        for number in range(len(packing.loads)):
            load = packing.loads[number]
            packed = packing.packed(number)
            room = domains.upper(load) - packed
            need = domains.lower(load) - packed
            if room == 0 or room >= MAX_WORDS * WORD or self._is_unchanged(number, need, room):
                continue
            if self._reaches_both(number, need, room) or self._is_stale(number):
                continue
            self.seen[3 * number] = NONE
            self.gain = GAIN
            # The loads must follow each change before the next is worked out.
            return self._tighten(number, need, room)
        return True

    def _tighten(self, number: i64, need: i64, room: i64) -> bool:
        domains = self.domains
        load = self.packing.loads[number]
        packed = self.packing.packed(number)
        if has(self.sums, room):
            while not has(self.sums, need):
                need += 1
            return domains.set_lower(load, packed + need, self._reason(number, load))
        while not has(self.sums, room):
            room -= 1
        return domains.set_upper(load, packed + room, self._reason(number, load ^ 1))

    def _is_stale(self, number: i64) -> bool:
        """Whether a filter before this one has packed an item that is not yet counted."""
        packing = self.packing
        packed: i64 = 0
        for item in range(len(packing.items)):
            variable = packing.items[item]
            if self.domains.is_fixed(variable) and self.domains.lower(variable) == number:
                packed += packing.sizes[item]
        return packed != packing.packed(number)

    def _is_unchanged(self, number: i64, need: i64, room: i64) -> bool:
        seen = self.seen
        place = 3 * number
        loose = self.packing.possible(number) - self.packing.packed(number)
        if seen[place] == loose and seen[place + 1] == need and seen[place + 2] == room:
            return True
        seen[place] = loose
        seen[place + 1] = need
        seen[place + 2] = room
        return False

    def _reaches_both(self, number: i64, need: i64, room: i64) -> bool:
        domains = self.domains
        packing = self.packing
        sums = self.sums
        words = room // WORD + 1
        for place in range(words):
            sums[place] = 0
        sums[0] = 1
        for item in range(len(packing.items) - 1, -1, -1):
            variable = packing.items[item]
            domains.work += 2
            if domains.is_fixed(variable) or not domains.contains(variable, number):
                continue
            whole = packing.sizes[item] // WORD
            shift = packing.sizes[item] % WORD
            for place in range(words - 1, whole - 1, -1):
                moved = (sums[place - whole] & bits_below(WORD - shift)) << shift
                if place > whole:
                    moved |= sums[place - whole - 1] >> (WORD - shift)
                sums[place] |= moved
            domains.work += words
            if has(sums, need) and has(sums, room):
                return True
        return False

    def _reason(self, number: i64, signed_load: i64) -> i64:
        """The bound that is to move, and which items are in the bin or out of it."""
        domains = self.domains
        if not domains.learning:
            return NO_REASON
        domains.begin_reason()
        domains.because_lower(signed_load, domains.lower(signed_load))
        for variable in self.packing.items:
            if not domains.contains(variable, number):
                domains.because_lacks(variable, number)
            elif domains.is_fixed(variable):
                domains.because_fixed(variable)
        return domains.end_reason()
