"""A value for each member, within the least and the most uses of each value."""

from typing import final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.support.bits import WORD, bit, bits_below, lowest_bit
from unanim.native.support.buffers import Stack, filled


def has(values: vec[i64], value: i64) -> bool:
    return values[value // WORD] >> (value % WORD) & 1 != 0


def include(values: vec[i64], value: i64) -> None:
    values[value // WORD] |= bit(value % WORD)


def exclude(values: vec[i64], value: i64) -> None:
    values[value // WORD] &= ~bit(value % WORD)


@final
class Assignment:
    """Mended by augmenting paths. Backtracking only widens domains, so it need not be undone.

    Values count from 0, and sets of them are `words` long, with room for one more: the `sink`.
    """

    def __init__(self, size: i64, width: i64) -> None:
        words = width // WORD + 1
        self.words = words
        self.sink = width
        self.rows = filled(size * words, 0)
        """The domain of each member."""
        self.least = filled(width, 0)
        self.most = filled(width, 1)
        self.choices = filled(size, NONE)
        self.uses = filled(width, 0)
        # The members that take each value form a linked list.
        self.heads = filled(width + 1, NONE)
        self.followers = filled(size, NONE)

        self.everything = filled(words, bits_below(WORD))
        self.everything[words - 1] = bits_below(width % WORD)
        self.taken = filled(words, 0)
        self.spare = filled(words, 0)
        """Values used less than they may be."""
        self.surplus = filled(words, 0)
        """Values used more than they must be."""
        self.lacking = filled(words, 0)
        """Values used less than they must be."""

        self.reached = filled(words, 0)
        self.confined = Stack()
        """The members that the last search came to; after a full one, `reached` is their values."""
        self.is_starving = False
        """Whether the unreached values need all other members. If not, the reached are full."""
        self.entrants = filled(width, NONE)
        self.work: i64 = 0

    def take_work(self) -> i64:
        work = self.work
        self.work = 0
        return work

    def repair(self) -> bool:
        """Fit the assignment to `rows`, `least` and `most`. On failure, `confined` shows why."""
        choices = self.choices
        uses = self.uses
        for value in range(self.sink):
            uses[value] = 0
            self.heads[value] = NONE
        for member in range(len(choices)):
            value = choices[member]
            if value == NONE:
                continue
            is_possible = has(self.rows, member * self.words * WORD + value)
            if is_possible and uses[value] < self.most[value]:
                self._link(member, value)
            else:
                choices[member] = NONE
        self._classify_all()
        for member in range(len(choices)):
            if choices[member] == NONE:
                self._start_search()
                self.confined.push(member)
                if not self._augment(self.spare):
                    return False
        for number in range(self.words):
            while self.lacking[number] != 0:
                self._start_search()
                self._reach_surplus()
                if not self._augment(self.lacking):
                    return False
        return True

    def reach_from(self, value: i64) -> None:
        """Find all that must make way if one more member takes `value`."""
        self._start_search()
        self._reach(value, NONE)
        self._search(self.lacking, 0)
        for number in range(self.words):
            if self.reached[number] & self.spare[number] != 0:
                searched = self.confined.size
                self._reach_surplus()
                self._search(self.lacking, searched)
                return

    def _start_search(self) -> None:
        self.confined.clear()
        self.is_starving = False
        for number in range(self.words):
            self.reached[number] = 0

    def _reach(self, value: i64, entrant: i64) -> None:
        include(self.reached, value)
        self.entrants[value] = entrant
        member = self.heads[value]
        while member != NONE:
            self.confined.push(member)
            member = self.followers[member]

    def _reach_surplus(self) -> None:
        self.is_starving = True
        for number in range(self.words):
            self._reach_word(number, self.surplus[number] & ~self.reached[number], NONE)

    def _reach_word(self, number: i64, word: i64, entrant: i64) -> None:
        while word != 0:
            self._reach(number * WORD + lowest_bit(word), entrant)
            word &= word - 1
            self.work += 3

    def _search(self, goals: vec[i64], place: i64) -> i64:
        """Go on breadth first from `confined[place]`, and return a goal value or `NONE`."""
        words = self.words
        rows = self.rows
        confined = self.confined
        while place < confined.size:
            member = confined.items[place]
            place += 1
            self.work += 2 * words
            for number in range(words):
                word = rows[member * words + number] & goals[number]
                if word != 0:
                    value = number * WORD + lowest_bit(word)
                    self.entrants[value] = member
                    return value
            for number in range(words):
                self._reach_word(
                    number, rows[member * words + number] & ~self.reached[number], member
                )
        return NONE

    def _augment(self, goals: vec[i64]) -> bool:
        value = self._search(goals, 0)
        if value == NONE:
            return False
        while value != NONE and self.entrants[value] != NONE:
            member = self.entrants[value]
            left = self.choices[member]
            if left != NONE:
                self._unlink(member, left)
                self._classify(left)
            self._link(member, value)
            self._classify(value)
            value = left
        return True

    def _link(self, member: i64, value: i64) -> None:
        self.choices[member] = value
        self.uses[value] += 1
        self.followers[member] = self.heads[value]
        self.heads[value] = member

    def _unlink(self, member: i64, value: i64) -> None:
        self.uses[value] -= 1
        leader = self.heads[value]
        if leader == member:
            self.heads[value] = self.followers[member]
            return
        while self.followers[leader] != member:
            leader = self.followers[leader]
        self.followers[leader] = self.followers[member]

    def _classify_all(self) -> None:
        for number in range(self.words):
            self._classify_range(number, number * WORD, min((number + 1) * WORD, self.sink))

    def _classify(self, value: i64) -> None:
        self._classify_range(value // WORD, value, value + 1)

    def _classify_range(self, number: i64, first: i64, end: i64) -> None:
        """Bring the four sets up to date for some values of one word."""
        uses = self.uses
        least = self.least
        most = self.most
        mask = bit(first - number * WORD)
        kept = ~(mask * bits_below(end - first))
        taken = self.taken[number] & kept
        spare = self.spare[number] & kept
        surplus = self.surplus[number] & kept
        lacking = self.lacking[number] & kept
        for value in range(first, end):
            # A negative difference, shifted, has all bits set.
            taken |= mask & -uses[value] >> 63
            spare |= mask & (uses[value] - most[value]) >> 63
            surplus |= mask & (least[value] - uses[value]) >> 63
            lacking |= mask & (uses[value] - least[value]) >> 63
            mask <<= 1
        self.taken[number] = taken
        self.spare[number] = spare
        self.surplus[number] = surplus
        self.lacking[number] = lacking
