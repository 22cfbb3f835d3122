"""The clause store, with two watched literals (Moskewicz et al. 2001)."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.errors import LimitError
from unanim.native.kernel.domains import Domains
from unanim.native.kernel.literals import (
    NONE,
    VALUE_BIAS,
    VALUE_BITS,
    VALUE_MASK,
    at_least,
    negation,
    value_of,
    variable_of,
)
from unanim.native.kernel.reasons import CLAUSE, NO_REASON, make_reason
from unanim.native.support.bits import bit, highest_bit
from unanim.native.support.buffers import Stack, padded, padded_lists

# The fields of a clause in the arena. Clauses start at even places.
SIZE: Final = 0
LAST_USE: Final = 1
GLUE: Final = 2
SCAN: Final = 3
"""Where the search for a literal to watch last ended (Gent 2013), counted from the first."""
LITERALS: Final = 4

PERMANENT: Final = 0
"""The glue of a clause that clean-up must keep."""
BINARY: Final = 0
"""Stands for the clause in a watcher whose blocker is the only other literal."""
MAX_ARENA: Final = 1 << (64 - VALUE_BITS)

# The fields of a layout, which says how a signed variable's watchers are spread over lists.
SHIFT_PLACE: Final = 8
FIRST_LIST_PLACE: Final = 16
FIELD_MASK: Final = 255

CROWDED: Final = 32
MAX_LISTS: Final = 32
SORTED_IN_PLACE: Final = 16
"""Insertion sort makes no objects, which is most of the time for a short clause."""


def clause_of(trigger: i64) -> i64:
    return (trigger >> VALUE_BITS) << 1


def shift_of(layout: i64) -> i64:
    return (layout >> SHIFT_PLACE) & FIELD_MASK


def list_for(layout: i64, stretch: i64) -> i64:
    """The list for the bounds that give `stretch` when shifted."""
    return (layout >> FIRST_LIST_PLACE) + (stretch & layout & FIELD_MASK)


def _insert(literals: Stack, literal: i64) -> None:
    """Keep the literals sorted, with only the weakest of each signed variable."""
    place = literals.size
    while place > 0 and variable_of(literals.items[place - 1]) >= variable_of(literal):
        place -= 1
    if place < literals.size and variable_of(literals.items[place]) == variable_of(literal):
        literals.items[place] = min(literals.items[place], literal)
        return
    literals.push(literal)
    for later in range(literals.size - 1, place, -1):
        literals.items[later] = literals.items[later - 1]
    literals.items[place] = literal


@final
class Clauses:
    """A watcher is two words kept with the signed variable whose rise falsifies its literal:
    a trigger (the clause, and the bound at which that happens) and another literal as blocker.

    A much-watched variable has a list for each stretch of its range, so a small rise visits few.
    """

    def __init__(self, domains: Domains) -> None:
        self.domains = domains
        self.arena = Stack()
        self.arena.size = 2
        self.layouts = vec[i64]()
        self.watchers = vec[vec[i64]]()
        self.watcher_ends = vec[i64]()
        self.learned_count: i64 = 0
        self.first_learned: i64 = MAX_ARENA
        self.added = Stack()

    def add(self, literals: list[int]) -> bool:
        """Add a permanent clause at the root; False if it is violated."""
        domains = self.domains
        kept = self.added
        kept.clear()
        if len(literals) == 2 and literals[0] == negation(literals[1]):
            return True
        for item in literals if len(literals) <= SORTED_IN_PLACE else sorted(literals):
            literal: i64 = item
            if domains.is_true(literal):
                return True
            if not domains.is_false(literal):
                _insert(kept, literal)
        if kept.size == 0:
            return False
        if kept.size == 1:
            return domains.make_true(kept.items[0], NO_REASON)
        self.attach(kept, PERMANENT, 0)
        return True

    def attach(self, literals: Stack, glue: i64, time: i64) -> i64:
        """Watch the first two literals, and return the reason for making the first one true."""
        first = literals.items[0]
        second = literals.items[1]
        clause: i64 = BINARY
        # Above the root, a clause needs a place from which `forget_learned` can remove it.
        if literals.size > 2 or self.domains.floor > 0:
            clause = self.arena.size
            end = clause + ((LITERALS + literals.size + 1) & -2)
            if end > len(self.arena.items):
                if end >= MAX_ARENA:
                    raise LimitError(f"the clauses need more than {MAX_ARENA:,} words")
                self.arena.items = padded(self.arena.items, end + (end >> 1), 0)
            self.arena.size = end
            arena = self.arena.items
            arena[clause + SIZE] = literals.size
            arena[clause + LAST_USE] = time
            arena[clause + GLUE] = glue
            arena[clause + SCAN] = 2
            for place in range(literals.size):
                arena[clause + LITERALS + place] = literals.items[place]
            if glue != PERMANENT:
                self.learned_count += 1
                self.first_learned = min(self.first_learned, clause)
        self._watch(first, clause, second)
        self._watch(second, clause, first)
        return negation(second) if clause == BINARY else make_reason(CLAUSE, clause)

    def _lay_out(self, variable: i64, count: i64, shift: i64) -> None:
        first = len(self.watchers)
        self.layouts = padded(self.layouts, len(self.domains.lowers), NONE)
        self.layouts[variable] = (first << FIRST_LIST_PLACE) | (shift << SHIFT_PLACE) | (count - 1)
        self.watcher_ends = padded(self.watcher_ends, first + count, 0)
        self.watchers = padded_lists(self.watchers, first + count)

    def _watch(self, literal: i64, clause: i64, blocker: i64) -> None:
        opposite = negation(literal)
        trigger = ((clause >> 1) << VALUE_BITS) | (opposite & VALUE_MASK)
        self._file(variable_of(opposite), trigger, blocker)

    def _file(self, variable: i64, trigger: i64, blocker: i64) -> None:
        if not self.watches(variable):
            self._lay_out(variable, 1, 0)
        layout = self.layouts[variable]
        number = list_for(layout, (trigger & VALUE_MASK) >> shift_of(layout))
        end = self.watcher_ends[number]
        is_full = end == len(self.watchers[number])
        if is_full:
            self.watchers[number] = padded(self.watchers[number], end + (end >> 2) * 2 + 4, 0)
        watchers = self.watchers[number]
        watchers[end] = trigger
        watchers[end + 1] = blocker
        self.watcher_ends[number] = end + 2
        if is_full and end >= CROWDED and layout & FIELD_MASK == 0:
            self._spread(variable, number)

    def _spread(self, variable: i64, number: i64) -> None:
        """Share out a variable's only list, unless the variable has just two values."""
        root_lowers = self.domains.root_lowers
        bits = highest_bit(max(-root_lowers[variable ^ 1] - root_lowers[variable] - 1, 0)) + 1
        if bits == 0:
            return
        count = min(bit(min(bits, VALUE_BITS)), MAX_LISTS)
        self._lay_out(variable, count, max(bits - highest_bit(count) - 1, 0))
        watchers = self.watchers[number]
        for place in range(0, self.watcher_ends[number], 2):
            self._file(variable, watchers[place], watchers[place + 1])
        self.watchers[number] = vec[i64]()
        self.watcher_ends[number] = 0

    def watches(self, variable: i64) -> bool:
        return variable < len(self.layouts) and self.layouts[variable] != NONE

    def propagate(self, variable: i64, old: i64, new: i64) -> bool:
        """Visit the clauses whose watched literal fell as `variable` rose from `old` to `new`."""
        layout = self.layouts[variable]
        if layout & FIELD_MASK == 0:
            number = list_for(layout, 0)
            return self.watcher_ends[number] == 0 or self._visit(number, variable, old, new)
        first = (old + 1 + VALUE_BIAS) >> shift_of(layout)
        last = min((new + VALUE_BIAS) >> shift_of(layout), first + (layout & FIELD_MASK))
        for stretch in range(first, last + 1):
            number = list_for(layout, stretch)
            if self.watcher_ends[number] > 0 and not self._visit(number, variable, old, new):
                return False
        return True

    def _visit(self, number: i64, variable: i64, old: i64, new: i64) -> bool:
        domains = self.domains
        lowers = domains.lowers
        arena = self.arena.items
        watchers = self.watchers[number]
        end = self.watcher_ends[number]
        passed = old + VALUE_BIAS
        reached = new + VALUE_BIAS
        work = end >> 1
        consistent = True
        place: i64 = 0
        while place < end:
            trigger = watchers[place]
            place += 2
            threshold = trigger & VALUE_MASK
            if threshold > reached or threshold <= passed:
                continue
            blocker = watchers[place - 1]
            if lowers[variable_of(blocker)] >= value_of(blocker):
                continue
            cause = at_least(variable, threshold - VALUE_BIAS)
            clause = clause_of(trigger)
            if clause == BINARY:
                if not domains.make_true(blocker, cause):
                    consistent = False
                    break
                continue
            fallen = negation(cause)
            first = clause + LITERALS
            other = arena[first] ^ arena[first + 1] ^ fallen
            watchers[place - 1] = other
            work += 6
            if lowers[variable_of(other)] >= value_of(other):
                continue
            stop = first + arena[clause + SIZE]
            candidate = first + arena[clause + SCAN]
            untried = stop - first - 2
            while untried > 0:
                literal = arena[candidate]
                if -lowers[variable_of(literal) ^ 1] >= value_of(literal):
                    break
                untried -= 1
                candidate += 1
                if candidate == stop:
                    candidate = first + 2
            work += stop - first - untried
            if untried > 0:
                literal = arena[candidate]
                arena[clause + SCAN] = candidate - first
                arena[first] = other
                arena[first + 1] = literal
                arena[candidate] = fallen
                self._watch(literal, clause, other)
                end -= 2
                place -= 2
                watchers[place] = watchers[end]
                watchers[place + 1] = watchers[end + 1]
            elif not domains.make_true(other, make_reason(CLAUSE, clause)):
                consistent = False
                break
        self.watcher_ends[number] = end
        domains.work += work
        return consistent

    def clean_up(self, period: i64) -> None:
        """At a root fixpoint, drop the half of the learned clauses that was used longest ago.

        A clause of low glue counts as used some `period`s of conflicts later than it was.
        """
        if self.learned_count == 0:
            return
        arena = self.arena.items
        clauses = vec[i64]()
        merits: list[int] = []
        clause = self.first_learned
        while clause < self.arena.size:
            clauses = append(clauses, clause)
            if arena[clause + GLUE] != PERMANENT:
                merits.append(self._merit(clause, period))
            clause += (LITERALS + arena[clause + SIZE] + 1) & -2
        merits.sort()
        median: i64 = merits[len(merits) // 2]

        self.forget_learned()
        literals = Stack()
        for clause in clauses:
            glue = arena[clause + GLUE]
            if glue != PERMANENT and self._merit(clause, period) < median:
                continue
            if self._open_literals(clause, literals):
                self.attach(literals, glue, arena[clause + LAST_USE])

    def forget_learned(self) -> None:
        """At the root, drop the first learned clause of the arena and all that follow it."""
        if self.learned_count == 0:
            return
        self._unwatch_from(self.first_learned)
        self.domains.work += self.arena.size - self.first_learned + len(self.watcher_ends)
        self.arena.size = self.first_learned
        self.first_learned = MAX_ARENA
        self.learned_count = 0

    def _merit(self, clause: i64, period: i64) -> i64:
        glue = self.arena.items[clause + GLUE]
        return self.arena.items[clause + LAST_USE] + 32 * period // (glue * glue)

    def _open_literals(self, clause: i64, literals: Stack) -> bool:
        """Gather the literals that are not false; False if the clause is satisfied."""
        arena = self.arena.items
        literals.clear()
        for place in range(clause + LITERALS, clause + LITERALS + arena[clause + SIZE]):
            if self.domains.is_true(arena[place]):
                return False
            if not self.domains.is_false(arena[place]):
                literals.push(arena[place])
        return True

    def _unwatch_from(self, first_clause: i64) -> None:
        for number in range(len(self.watcher_ends)):
            watchers = self.watchers[number]
            end: i64 = 0
            for place in range(0, self.watcher_ends[number], 2):
                if clause_of(watchers[place]) < first_clause:
                    watchers[end] = watchers[place]
                    watchers[end + 1] = watchers[place + 1]
                    end += 2
            self.watcher_ends[number] = end
            if len(watchers) > 4 * end + 256:
                self.watchers[number] = watchers[:end]
