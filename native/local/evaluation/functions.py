"""The parts of rows that are not sums."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.local.evaluation.containers import Lists, Ranks
from unanim.native.support.buffers import filled, integers
from unanim.native.support.periods import Periods
from unanim.native.support.randomness import Random

LIMIT: Final = 1 << 59
"""No value or total is larger, so that neither their differences nor a few sums overflow."""
SAMPLES: Final = 8


class Function:
    """Gives a number from the values of its inputs: a result, or how far a constraint is broken."""

    def __init__(self, inputs: list[int]) -> None:
        self.inputs = integers(inputs)
        self.watched = vec[i64]()
        """The variables whose changes it must hear of through `note`."""
        self.direction: i64 = 0
        """1 if it never falls as an input rises."""
        self.work: i64 = 4
        """What its last value took."""
        self.wish: i64 = 0
        """The change that would suit the last culprit, or 0 if any might."""

    def value(self, values: vec[i64]) -> i64:
        raise NotImplementedError

    def note(self, place: i64, values: vec[i64]) -> None:
        """The watched variable at this place has changed, by a move or by undoing one."""

    def culprit(self, values: vec[i64], need: i64, random: Random) -> i64:
        """A variable that might change the value by `need`. It also sets `wish`."""
        return self.inputs[random.below(len(self.inputs))]


@final
class Product(Function):
    def value(self, values: vec[i64]) -> i64:
        return values[self.inputs[0]] * values[self.inputs[1]]

    def culprit(self, values: vec[i64], need: i64, random: Random) -> i64:
        side = random.below(2)
        if values[self.inputs[side]] == 0 and values[self.inputs[1 - side]] == 0:
            return self.inputs[side]
        if values[self.inputs[1 - side]] == 0:
            side = 1 - side
        slope = values[self.inputs[1 - side]]
        self.wish = steps_for(need, 2 * slope if self.inputs[0] == self.inputs[1] else slope)
        return self.inputs[side]


@final
class Quotient(Function):
    def value(self, values: vec[i64]) -> i64:
        return values[self.inputs[0]] // values[self.inputs[1]]

    def culprit(self, values: vec[i64], need: i64, random: Random) -> i64:
        divisor = values[self.inputs[1]]
        self.wish = need * divisor if abs(need) < LIMIT // divisor else need
        return self.inputs[0]


@final
class Remainder(Function):
    def value(self, values: vec[i64]) -> i64:
        return values[self.inputs[0]] % values[self.inputs[1]]

    def culprit(self, values: vec[i64], need: i64, random: Random) -> i64:
        self.wish = need + (random.below(3) - 1) * values[self.inputs[1]]
        return self.inputs[0]


@final
class Absolute(Function):
    def value(self, values: vec[i64]) -> i64:
        return abs(values[self.inputs[0]])

    def culprit(self, values: vec[i64], need: i64, random: Random) -> i64:
        operand = values[self.inputs[0]]
        self.wish = need if operand > 0 or (operand == 0 and random.below(2) == 0) else -need
        return self.inputs[0]


@final
class OpenTime(Function):
    """How much of some periods lies before its input."""

    def __init__(self, time: int, periods: Periods) -> None:
        super().__init__([time])
        self.periods = periods
        self.direction = 1

    def value(self, values: vec[i64]) -> i64:
        return self.periods.units_before(values[self.inputs[0]])

    def culprit(self, values: vec[i64], need: i64, random: Random) -> i64:
        self.wish = need
        return self.inputs[0]


@final
class Extremum(Function):
    """The greatest of a few inputs plus offsets or, with the sign -1, the least."""

    def __init__(self, inputs: list[int], offsets: list[int], sign: i64) -> None:
        super().__init__(inputs)
        self.offsets = integers(offsets)
        self.sign = sign
        self.direction = 1
        self.work = 2 + len(inputs)

    def value(self, values: vec[i64]) -> i64:
        inputs = self.inputs
        offsets = self.offsets
        sign = self.sign
        best = sign * (values[inputs[0]] + offsets[0])
        for place in range(1, len(inputs)):
            best = max(best, sign * (values[inputs[place]] + offsets[place]))
        return sign * best

    def culprit(self, values: vec[i64], need: i64, random: Random) -> i64:
        extreme = self.value(values)
        count = len(self.inputs)
        place = random.below(count)
        # Any input can make it more extreme, but only those that hold it can make it less so.
        if need * self.sign <= 0:
            while values[self.inputs[place]] + self.offsets[place] != extreme:
                place = place + 1 if place + 1 < count else 0
        self.wish = extreme + need - values[self.inputs[place]] - self.offsets[place]
        return self.inputs[place]


@final
class Lookup(Function):
    """The list is the model's own, as a copy of each row of a large matrix would be dear."""

    def __init__(self, index: int, numbers: list[int]) -> None:
        super().__init__([index])
        self.numbers = numbers

    def value(self, values: vec[i64]) -> i64:
        return self._at(values[self.inputs[0]])

    def _at(self, index: i64) -> i64:
        return clipped(self.numbers[index])

    def culprit(self, values: vec[i64], need: i64, random: Random) -> i64:
        index = values[self.inputs[0]]
        target = self._at(index) + need
        least_miss = abs(need)
        for _sample in range(i64(SAMPLES)):
            other = random.below(len(self.numbers))
            miss = abs(self._at(other) - target)
            is_past = (self._at(other) > target) == (need > 0)
            if miss < least_miss or (is_past and self.wish == 0):
                least_miss = miss
                self.wish = other - index
        return self.inputs[0]


@final
class Element(Function):
    """It is listed among the `readers` of the one item that it selects, and no other wakes it."""

    def __init__(self, index: int, items: vec[i64], anchor: int) -> None:
        super().__init__([index, anchor])
        self.watched = integers([index])
        self.items = items
        self.readers = Lists(0, 0)
        self.number: i64 = NONE

    def value(self, values: vec[i64]) -> i64:
        return values[self.items[values[self.inputs[0]]]]

    def note(self, place: i64, values: vec[i64]) -> None:
        self.readers.move(self.number, self.items[values[self.inputs[0]]])

    def culprit(self, values: vec[i64], need: i64, random: Random) -> i64:
        if random.below(2) == 0:
            return self.inputs[0]
        self.wish = need
        return self.items[values[self.inputs[0]]]


@final
class Lex(Function):
    """Its inputs are pairs of a left and a right variable."""

    def __init__(self, inputs: list[int], is_strict: bool) -> None:
        super().__init__(inputs)
        self.if_equal = i64(is_strict)

    def value(self, values: vec[i64]) -> i64:
        place = self._first_difference(values)
        self.work = 4 + place
        if place == len(self.inputs):
            return self.if_equal
        return i64(values[self.inputs[place]] > values[self.inputs[place + 1]])

    def culprit(self, values: vec[i64], need: i64, random: Random) -> i64:
        place = random.below(min(self._first_difference(values) + 2, len(self.inputs)))
        gap = values[self.inputs[place & -2]] - values[self.inputs[place | 1]] + random.below(2)
        self.wish = gap if place & 1 else -gap
        return self.inputs[place]

    def _first_difference(self, values: vec[i64]) -> i64:
        inputs = self.inputs
        place: i64 = 0
        while place < len(inputs) and values[inputs[place]] == values[inputs[place + 1]]:
            place += 2
        return place


@final
class Hole(Function):
    """1 where a derived variable falls into a hole of its domain."""

    def __init__(self, variable: int, ranks: Ranks) -> None:
        super().__init__([variable])
        self.ranks = ranks

    def value(self, values: vec[i64]) -> i64:
        return i64(self.ranks.of(values[self.inputs[0]]) == NONE)

    def culprit(self, values: vec[i64], need: i64, random: Random) -> i64:
        value = values[self.inputs[0]]
        rank = max(self.ranks.nearest(value) - random.below(2), 0)
        self.wish = self.ranks.values[rank] - value
        return self.inputs[0]


@final
class Repeats(Function):
    """How many inputs plus offsets repeat a value, where the values are too many for a tally."""

    def __init__(self, inputs: list[int], offsets: list[int], ignored: list[int]) -> None:
        super().__init__(inputs)
        self.watched = self.inputs
        self.offsets = integers(offsets)
        self.ignored = set(ignored)
        self.counted = filled(len(inputs), 0)
        self.counts: dict[int, int] = {0: len(inputs)}
        self.repeats: i64 = 0 if 0 in self.ignored else len(inputs) - 1
        self.work = 40

    def note(self, place: i64, values: vec[i64]) -> None:
        old = self.counted[place]
        left = self.counts.pop(old) - 1
        if left > 0:
            self.counts[old] = left
            self.repeats -= i64(old not in self.ignored)
        value = self.counted[place] = values[self.inputs[place]] + self.offsets[place]
        count = self.counts[value] = self.counts.get(value, 0) + 1
        self.repeats += i64(count > 1 and value not in self.ignored)

    def value(self, values: vec[i64]) -> i64:
        return self.repeats

    def culprit(self, values: vec[i64], need: i64, random: Random) -> i64:
        count = len(self.inputs)
        place = random.below(count)
        for _step in range(count):
            place = place + 1 if place + 1 < count else 0
            value = self.counted[place]
            if self.counts[value] > 1 and value not in self.ignored:
                break
        return self.inputs[place]


def steps_for(need: i64, slope: i64) -> i64:
    """The least change of a variable with this coefficient that moves a total by `need`."""
    steps = abs(need) if abs(slope) == 1 else (abs(need) + abs(slope) - 1) // abs(slope)
    return steps if (need > 0) == (slope > 0) else -steps


def clipped(number: int) -> i64:
    """The number or, if it lies beyond every total, a smaller one that does so too."""
    return max(-LIMIT - 1, min(number, LIMIT + 1))
