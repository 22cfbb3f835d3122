"""Domains: the trail's bounds, and for tracked variables also their holes.

A *tracked* variable has a bitset that holds exactly its remaining values. A *flagged* one also
has a Boolean for each value, which makes `x = v` and `x != v` ordinary literals. While learning,
every tracked variable is flagged. Bitset, bounds and flags agree after every operation.

Operations on single values take unsigned variables. Those that change a domain return False on
a conflict.
"""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import (
    FALSE,
    TRUE,
    at_least,
    at_most,
    fits_literal,
    negation,
    unsigned,
    value_of,
    variable_of,
)
from unanim.native.kernel.reasons import FIXED, HOLES, NO_REASON, REMOVED_BOUND, make_reason
from unanim.native.kernel.trail import Trail
from unanim.native.support.bits import WORD, bit, bits_below, count_bits, highest_bit, lowest_bit
from unanim.native.support.buffers import Stack

PLAIN: Final = 0
FLAG: Final = 1
TRACKED: Final = 2
FLAGGED: Final = 3

UNWATCHED: Final = 0
WATCHED: Final = 1
QUEUED: Final = 2

MAX_TRACKED_SPAN: Final = 1 << 14
MAX_FLAGS: Final = 1 << 21


@final
class Domains(Trail):
    def __init__(self, learning: bool) -> None:
        super().__init__(learning)
        # These are indexed by `variable >> 1`.
        self.roles = vec[i64]()
        self.origins = vec[i64]()
        """The value of a bitset's first bit, or the value that a flag stands for."""
        self.first_cells = vec[i64]()
        self.partners = vec[i64]()
        """A flagged variable's first flag, or a flag's variable."""
        self.spans = vec[i64]()
        self.watch_states = vec[i64]()

        self.flag_count: i64 = 0
        self.changed = Stack()
        """Watched tracked variables that have lost values."""
        self.new_variable(0, 0)

    def new_variable(self, lower: i64, upper: i64) -> i64:
        self.roles = append(self.roles, PLAIN)
        self.origins = append(self.origins, 0)
        self.first_cells = append(self.first_cells, 0)
        self.partners = append(self.partners, 0)
        self.spans = append(self.spans, 0)
        self.watch_states = append(self.watch_states, UNWATCHED)
        return self.add_bounds(lower, upper)

    def track(self, variable: i64, max_span: i64 = MAX_TRACKED_SPAN) -> bool:
        """At the root, let `variable` have holes, unless it is too wide. Say whether it can."""
        index = variable >> 1
        if self.roles[index] != PLAIN:
            return True
        lower = self.lower(variable)
        upper = self.upper(variable)
        if upper - lower <= 1:
            return True
        span = upper - lower + 1
        if span > max_span or not fits_literal(lower) or not fits_literal(upper):
            return False
        if self.learning and self.flag_count + span > MAX_FLAGS:
            return False
        self.add_bitset(variable)
        return not self.learning or self.flag(variable)

    def add_bitset(self, variable: i64) -> None:
        index = variable >> 1
        span = self.size(variable)
        self.roles[index] = TRACKED
        self.origins[index] = self.lower(variable)
        self.spans[index] = span
        self.first_cells[index] = len(self.cells)
        for first in range(0, span, WORD):
            self.new_cell(bits_below(min(span - first, WORD)))

    def fits_one_word(self, variable: i64) -> bool:
        """Whether the variable has, or could have, a one-cell bitset without flags."""
        role = self.roles[variable >> 1]
        if role == PLAIN:
            return self.size(variable) <= WORD
        return role == TRACKED and self.spans[variable >> 1] <= WORD

    def flag(self, variable: i64, max_span: i64 = MAX_TRACKED_SPAN) -> bool:
        """At the root, make `equals` available for `variable`, if it can be. Say whether it is."""
        index = variable >> 1
        if not self.track(variable, max_span):
            return False
        if self.roles[index] != TRACKED:
            return fits_literal(self.lower(variable))
        if self.flag_count + self.spans[index] > MAX_FLAGS:
            return False
        self.flag_count += self.spans[index]
        self.partners[index] = len(self.lowers)
        origin = self.origins[index]
        for value in range(origin, origin + self.spans[index]):
            possible: i64 = 1 if self.contains(variable, value) else 0
            flag = self.new_variable(possible if self.is_fixed(variable) else i64(0), possible) >> 1
            self.roles[flag] = FLAG
            self.origins[flag] = value
            self.partners[flag] = variable
        self.roles[index] = FLAGGED
        return True

    def is_tracked(self, variable: i64) -> bool:
        return self.roles[variable >> 1] >= TRACKED

    def is_flag(self, variable: i64) -> bool:
        return self.roles[variable >> 1] == FLAG

    def equals(self, variable: i64, value: i64) -> i64:
        """The literal `variable = value`, for a variable on which `flag` has succeeded."""
        index = variable >> 1
        if self.roles[index] == FLAGGED:
            offset = value - self.origins[index]
            if 0 <= offset < self.spans[index]:
                return at_least(self.partners[index] + 2 * offset, 1)
            return FALSE
        # It had at most two values, so bounds tell them apart.
        lower = self.lower_before(variable, 0) if self.level else self.lower(variable)
        upper = self.upper_before(variable, 0) if self.level else self.upper(variable)
        if value == lower:
            return i64(TRUE) if lower == upper else at_most(variable, value)
        return at_least(variable, value) if value == upper else i64(FALSE)

    def contains(self, variable: i64, value: i64) -> bool:
        if value < self.lower(variable) or value > self.upper(variable):
            return False
        index = variable >> 1
        if self.roles[index] < TRACKED:
            return True
        offset = value - self.origins[index]
        return (self.cells[self.first_cells[index] + offset // WORD] >> (offset % WORD)) & 1 != 0

    def size(self, variable: i64) -> i64:
        index = variable >> 1
        if self.roles[index] < TRACKED:
            return self.upper(variable) - self.lower(variable) + 1
        first = self.first_cells[index]
        if self.spans[index] <= WORD:
            return count_bits(self.cells[first])
        origin = self.origins[index]
        total: i64 = 0
        last = first + (self.upper(variable) - origin) // WORD
        for cell in range(first + (self.lower(variable) - origin) // WORD, last + 1):
            total += count_bits(self.cells[cell])
        return total

    def word_from(self, variable: i64, first: i64) -> i64:
        """A bit for each of the `WORD` values from `first` on that remains."""
        index = variable >> 1
        if self.roles[index] < TRACKED:
            low = max(self.lower(variable), first)
            high = min(self.upper(variable), first + WORD - 1)
            if low > high:
                return 0
            return bits_below(high - low + 1) << (low - first)
        offset = first - self.origins[index]
        cell = self.first_cells[index]
        if offset == 0:
            return self.cells[cell]
        if offset <= -WORD or offset >= self.spans[index]:
            return 0
        if offset < 0:
            return (self.cells[cell] & bits_below(WORD + offset)) << -offset
        cell += offset // WORD
        shift = offset % WORD
        word = self.cells[cell] >> shift
        if offset - shift + WORD < self.spans[index]:
            word |= (self.cells[cell + 1] & bits_below(shift)) << (WORD - shift)
        return word

    def lacked(self, variable: i64, value: i64, entry: i64) -> bool:
        """While learning, whether `value` had gone before `entry`."""
        if self.roles[variable >> 1] == FLAGGED:
            offset = value - self.origins[variable >> 1]
            if not 0 <= offset < self.spans[variable >> 1]:
                return True
            absent = self.partners[variable >> 1] + 2 * offset + 1
            return self.lowers[absent] == 0 and self.latest[absent] < entry
        return not self.lower_before(variable, entry) <= value <= self.upper_before(variable, entry)

    def was_fixed(self, variable: i64, entry: i64) -> bool:
        return self.lower_before(variable, entry) == self.upper_before(variable, entry)

    def value_from(self, variable: i64, value: i64) -> i64:
        """The least remaining value that is at least `value`; past the upper bound if none is."""
        value = max(value, self.lower(variable))
        index = variable >> 1
        if self.roles[index] < TRACKED or value > self.upper(variable):
            return value
        offset = value - self.origins[index]
        cell = self.first_cells[index] + offset // WORD
        value -= offset % WORD
        word = self.cells[cell] & ~bits_below(offset % WORD)
        while word == 0:
            cell += 1
            value += WORD
            word = self.cells[cell]
        return value + lowest_bit(word)

    def value_up_to(self, variable: i64, value: i64) -> i64:
        """The greatest remaining value that is at most `value`; below the lower bound if none."""
        value = min(value, self.upper(variable))
        index = variable >> 1
        if self.roles[index] < TRACKED or value < self.lower(variable):
            return value
        offset = value - self.origins[index]
        cell = self.first_cells[index] + offset // WORD
        value -= offset % WORD
        word = self.cells[cell] & bits_below(offset % WORD + 1)
        while word == 0:
            cell -= 1
            value -= WORD
            word = self.cells[cell]
        return value + highest_bit(word)

    def set_lower(self, variable: i64, value: i64, reason: i64) -> bool:
        return value <= self.lowers[variable] or self._raise(variable, value, reason)

    def set_upper(self, variable: i64, value: i64, reason: i64) -> bool:
        return self.set_lower(variable ^ 1, -value, reason)

    def make_true(self, literal: i64, reason: i64) -> bool:
        return self.set_lower(variable_of(literal), value_of(literal), reason)

    def fix(self, variable: i64, value: i64, reason: i64) -> bool:
        if self.roles[variable >> 1] == FLAGGED:
            return self.make_true(self.equals(variable, value), reason)
        return self.set_lower(variable, value, reason) and self.set_upper(variable, value, reason)

    def remove(self, variable: i64, value: i64, reason: i64) -> bool:
        """Remove a value. An untracked variable keeps it unless it is a bound."""
        lower = self.lower(variable)
        upper = self.upper(variable)
        if value < lower or value > upper:
            return True
        index = variable >> 1
        role = self.roles[index]
        if role == FLAGGED:
            flag = self.partners[index] + 2 * (value - self.origins[index])
            return self.set_upper(flag, 0, reason)
        if value == lower:
            return self._raise(variable, value + 1, self._removed_bound(value, reason))
        if value == upper:
            return self._raise(variable ^ 1, 1 - value, self._removed_bound(-value, reason))
        if role == TRACKED and self._clear(variable, value):
            self.announce_loss(variable)
        return True

    def fixing_reason(self, variable: i64) -> i64:
        """A reason whose premise is that a fixed variable has its value."""
        if self.roles[variable >> 1] == FLAGGED:
            return self.equals(variable, self.lower(variable))
        return make_reason(FIXED, variable)

    def because_fixed(self, variable: i64) -> None:
        if self.roles[variable >> 1] == FLAGGED:
            self.because(self.equals(variable, self.lower(variable)))
        else:
            self.because_lower(variable, self.lower(variable))
            self.because_upper(variable, self.upper(variable))

    def because_lacks(self, variable: i64, value: i64) -> None:
        if self.roles[variable >> 1] == FLAGGED:
            self.because(negation(self.equals(variable, value)))
        elif value < self.lower(variable):
            self.because_lower(variable, value + 1)
        else:
            self.because_upper(variable, value - 1)

    def settle_word(self, variable: i64, word: i64) -> None:
        """Move the bounds of an unflagged variable whose only bitset cell was set to `word`."""
        origin = self.origins[variable >> 1]
        lower = origin + lowest_bit(word)
        if lower > self.lower(variable):
            self.push(variable, lower, NO_REASON)
        upper = origin + highest_bit(word)
        if upper < self.upper(variable):
            self.push(variable ^ 1, -upper, NO_REASON)

    def _removed_bound(self, bound: i64, reason: i64) -> i64:
        if not self.learning:
            return NO_REASON
        self.store.push(reason)
        self.store.push(bound)
        return make_reason(REMOVED_BOUND, self.store.size - 2)

    def _raise(self, variable: i64, value: i64, reason: i64) -> bool:
        if value > self.upper(variable):
            return self.refuse(variable, value, reason)
        role = self.roles[variable >> 1]
        if role == PLAIN:
            self.push(variable, value, reason)
        elif role == FLAG:
            self.push(variable, value, reason)
            self._follow_flag(variable)
        else:
            self._raise_tracked(variable, value, reason)
        return True

    def _raise_tracked(self, signed: i64, value: i64, reason: i64) -> None:
        variable = unsigned(signed)
        old = self.lower(signed)
        self.push(signed, value, reason)
        if signed == variable:
            self._clear_range(variable, old, value - 1, NO_REASON)
        else:
            self._clear_range(variable, 1 - value, -old, NO_REASON)
        self.settle(variable)

    def _follow_flag(self, signed: i64) -> None:
        variable = self.partners[signed >> 1]
        value = self.origins[signed >> 1]
        if signed & 1:
            self._clear(variable, value)
            if value == self.lower(variable) or value == self.upper(variable):
                self.settle(variable)
            else:
                self.announce_loss(variable)
            return
        reason = at_least(signed, 1)
        lower = self.lower(variable)
        upper = self.upper(variable)
        if lower < value:
            self.push(variable, value, reason)
            self._clear_range(variable, lower, value - 1, reason)
        if upper > value:
            self.push(variable ^ 1, -value, reason)
            self._clear_range(variable, value + 1, upper, reason)
        self.announce_loss(variable)

    def _clear(self, variable: i64, value: i64) -> bool:
        offset = value - self.origins[variable >> 1]
        cell = self.first_cells[variable >> 1] + offset // WORD
        word = self.cells[cell]
        mask = bit(offset % WORD)
        if word & mask == 0:
            return False
        self.set_cell(cell, word & ~mask)
        return True

    def _clear_range(self, variable: i64, first: i64, last: i64, reason: i64) -> None:
        """Clear values that a bound has passed. With `NO_REASON`, that bound explains them."""
        index = variable >> 1
        origin = self.origins[index]
        for number in range((first - origin) // WORD, (last - origin) // WORD + 1):
            base = origin + number * WORD
            cell = self.first_cells[index] + number
            word = self.cells[cell]
            gone = word & bits_below(min(last - base + 1, WORD)) & ~bits_below(max(first - base, 0))
            if gone == 0:
                continue
            self.set_cell(cell, word & ~gone)
            if self.roles[index] != FLAGGED:
                continue
            while gone != 0:
                value = base + lowest_bit(gone)
                gone &= gone - 1
                cause = reason
                if cause == NO_REASON:
                    below = value < self.lower(variable)
                    cause = at_least(variable, value + 1) if below else at_most(variable, value - 1)
                self.push((self.partners[index] + 2 * (value - origin)) ^ 1, 0, cause)

    def settle(self, variable: i64) -> None:
        """Move the bounds of a tracked variable on to values that its bitset still holds."""
        lower = self.value_from(variable, self.lower(variable))
        if lower > self.lower(variable):
            self.push(variable, lower, make_reason(HOLES, 0))
        upper = self.value_up_to(variable, self.upper(variable))
        if upper < self.upper(variable):
            self.push(variable ^ 1, -upper, make_reason(HOLES, 0))
        if lower == upper and self.roles[variable >> 1] == FLAGGED:
            flag = variable_of(self.equals(variable, lower))
            self.push(flag, 1, make_reason(FIXED, variable))
        self.announce_loss(variable)

    def announce_loss(self, variable: i64) -> None:
        if self.watch_states[variable >> 1] == WATCHED:
            self.watch_states[variable >> 1] = QUEUED
            self.changed.push(variable)
