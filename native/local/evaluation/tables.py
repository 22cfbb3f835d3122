"""Functions for constraints given by their tuples, by an automaton, or by a user's own test."""

from collections.abc import Sequence
from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.local.evaluation.containers import Ranks
from unanim.native.local.evaluation.functions import LIMIT, SAMPLES, Function, clipped
from unanim.native.rows.values import Prune, Regular
from unanim.native.support.bits import bit, highest_bit
from unanim.native.support.buffers import filled, padded_lists
from unanim.native.support.randomness import Random

ANY: Final = LIMIT + 2
"""A wildcard."""
HASH_MASK: Final = (1 << 31) - 1
MAX_NEAR_ARITY: Final = 8
"""Finding a tuple that differs in one place takes an index for each column."""


@final
class Tuples:
    """A table that finds a tuple in constant time, also with one column left out.

    Tuples with wildcards cannot be hashed, and are scanned.
    """

    def __init__(self, rows: list[list[int | None]], arity: i64) -> None:
        self.arity = arity
        self.count: i64 = len(rows)
        self.cells = vec[i64](capacity=len(rows) * arity)
        self.wild = vec[i64]()
        for number in range(len(rows)):
            for cell in rows[number]:
                value: i64 = ANY if cell is None else clipped(cell)
                self.cells = append(self.cells, value)
            if None in rows[number]:
                self.wild = append(self.wild, number)
        self.indexes = padded_lists(vec[vec[i64]](), arity + 1)
        """By the column that is left out, a hash table of the tuples' numbers."""
        self.key = filled(arity, 0)
        """What `find` looks for."""
        self.repeats = filled(arity + 1, 0)
        """For each index, how many tuples are like an earlier one."""

    def find(self, skipped: i64) -> i64:
        """The number of a tuple that matches the key in all other columns, or NONE."""
        if len(self.indexes[skipped]) == 0:
            self._index(skipped)
        found = self.indexes[skipped][self._slot(skipped)]
        for place in range(len(self.wild) if found == NONE else i64(0)):
            if self._matches(self.wild[place], skipped):
                return self.wild[place]
        return found

    def determines_last(self) -> bool:
        """Whether the last column is a function of the others."""
        self.find(self.arity - 1)
        return len(self.wild) == 0 and self.repeats[self.arity - 1] == 0

    def _index(self, skipped: i64) -> None:
        key = self.key
        self.key = filled(self.arity, 0)
        slots = self.indexes[skipped] = filled(bit(highest_bit(self.count + 1) + 2), NONE)
        for number in range(self.count):
            for column in range(self.arity):
                self.key[column] = self.cells[number * self.arity + column]
            slot = self._slot(skipped)
            self.repeats[skipped] += i64(slots[slot] != NONE)
            slots[slot] = number
        self.key = key

    def _slot(self, skipped: i64) -> i64:
        slots = self.indexes[skipped]
        code: i64 = 0
        for column in range(self.arity):
            if column != skipped:
                code = (((code ^ self.key[column]) & HASH_MASK) * 0x9E3779B1 + 0x7F4A7C15) >> 13
        slot = code & (len(slots) - 1)
        while slots[slot] != NONE and not self._matches(slots[slot], skipped):
            slot = (slot + 1) & (len(slots) - 1)
        return slot

    def _matches(self, number: i64, skipped: i64) -> bool:
        for column in range(self.arity):
            cell = self.cells[number * self.arity + column]
            if column != skipped and cell != self.key[column] and cell != ANY:
                return False
        return True


class TableFunction(Function):
    def __init__(self, inputs: list[int], tuples: Tuples) -> None:
        super().__init__(inputs)
        self.tuples = tuples
        self.work = 6 * tuples.arity + 2 * len(tuples.wild)

    def set_key(self, values: vec[i64]) -> None:
        for column in range(len(self.inputs)):
            self.tuples.key[column] = values[self.inputs[column]]

    def towards(self, number: i64, column: i64, values: vec[i64]) -> i64:
        cell = self.tuples.cells[number * self.tuples.arity + column]
        self.wish = i64(0) if cell == ANY else cell - values[self.inputs[column]]
        return self.inputs[column]

    def culprit(self, values: vec[i64], need: i64, random: Random) -> i64:
        column = random.below(len(self.inputs))
        if self.tuples.count == 0:
            return self.inputs[column]
        return self.towards(random.below(self.tuples.count), column, values)


@final
class TableDistance(TableFunction):
    """How many places differ from the nearest tuple, up to two."""

    def value(self, values: vec[i64]) -> i64:
        self.set_key(values)
        if self.tuples.find(self.tuples.arity) != NONE:
            return 0
        return 2 if self._near_column(0) == NONE else 1

    def culprit(self, values: vec[i64], need: i64, random: Random) -> i64:
        self.set_key(values)
        column = self._near_column(random.below(len(self.inputs)))
        if column == NONE or random.below(4) == 0:
            return super().culprit(values, need, random)
        return self.towards(self.tuples.find(column), column, values)

    def _near_column(self, first: i64) -> i64:
        arity = self.tuples.arity
        for step in range(arity if arity <= MAX_NEAR_ARITY else i64(0)):
            if self.tuples.find((first + step) % arity) != NONE:
                return (first + step) % arity
        return NONE


@final
class TableResult(TableFunction):
    """The last column of the tuple that begins with the inputs, or `missing`."""

    def __init__(self, inputs: list[int], tuples: Tuples, missing: i64) -> None:
        super().__init__(inputs, tuples)
        self.missing = missing

    def value(self, values: vec[i64]) -> i64:
        self.set_key(values)
        last = self.tuples.arity - 1
        number = self.tuples.find(last)
        return self.missing if number == NONE else self.tuples.cells[number * (last + 1) + last]


@final
class Forbidden(TableFunction):
    def value(self, values: vec[i64]) -> i64:
        self.set_key(values)
        return i64(self.tuples.find(self.tuples.arity) != NONE)

    def culprit(self, values: vec[i64], need: i64, random: Random) -> i64:
        return self.inputs[random.below(len(self.inputs))]


@final
class Automaton:
    """An automaton that goes on after a symbol that it refuses, so that faults can be counted.

    It then goes where the symbol would lead after one that it takes, or else takes another.
    """

    def __init__(self, row: Regular, symbols: list[int], states: i64) -> None:
        self.states = states
        self.ranks = Ranks(symbols)
        self.width: i64 = len(symbols) + 1
        """The first column is for symbols that no transition has."""
        width = self.width
        taken = filled(states * width, NONE)
        for state, symbol, following in row.transitions:
            taken[state * width + 1 + self.ranks.of(symbol)] = following
        self.targets = taken[:]
        self.faults = filled(states * width, 0)
        for source in range(states):
            exits = vec[i64]()
            for column in range(width):
                if taken[source * width + column] != NONE and len(exits) < SAMPLES:
                    exits = append(exits, taken[source * width + column])
            for column in range(width):
                if taken[source * width + column] == NONE:
                    target = exits[0] if len(exits) > 0 else source
                    for middle in exits:
                        if taken[middle * width + column] != NONE:
                            target = taken[middle * width + column]
                    self.targets[source * width + column] = target
                    self.faults[source * width + column] = 1


@final
class Step(Function):
    """From a state and a symbol, an automaton's next state, or whether it refuses the symbol."""

    def __init__(self, state: int, symbol: int, automaton: Automaton, table: vec[i64]) -> None:
        super().__init__([state, symbol])
        self.ranks = automaton.ranks
        self.width = automaton.width
        self.table = table

    def value(self, values: vec[i64]) -> i64:
        column = 1 + self.ranks.of(values[self.inputs[1]])
        return self.table[values[self.inputs[0]] * self.width + column]


@final
class Refusal(Function):
    """1 if a user's propagator refuses the values."""

    def __init__(self, inputs: list[int], prune: Prune) -> None:
        super().__init__(inputs)
        self.prune = prune
        self.work = 500 + 50 * len(inputs)

    def value(self, values: vec[i64]) -> i64:
        domains: list[Sequence[int]] = [[values[variable]] for variable in self.inputs]
        return i64(self.prune(domains) is None)
