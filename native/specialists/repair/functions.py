"""The parts of rows that are not sums."""

from typing import Any, Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.support.buffers import integers
from unanim.native.support.randomness import Random

PRODUCT: Final = 0
QUOTIENT: Final = 1
REMAINDER: Final = 2
ABSOLUTE: Final = 3
MAXIMUM: Final = 4
MINIMUM: Final = 5
ELEMENT: Final = 6
LOOKUP: Final = 7
# These have no result, and give 1 where their constraint is broken.
PARITY: Final = 8
LEX: Final = 9
HOLES: Final = 10


@final
class Function:
    def __init__(self, kind: i64, inputs: list[int], numbers: list[int]) -> None:
        self.kind = kind
        self.inputs = integers(inputs)
        self.numbers = integers(numbers)
        self.work: i64 = len(inputs) if kind in (MAXIMUM, MINIMUM, PARITY) else 8

    def value(self, values: vec[i64]) -> i64:
        kind = self.kind
        inputs = self.inputs
        first = values[inputs[0]]
        if kind == PRODUCT:
            return first * values[inputs[1]]
        if kind == ELEMENT:
            return values[inputs[1 + first]]
        if kind == LOOKUP:
            return self.numbers[first]
        if kind == MAXIMUM or kind == MINIMUM:
            extreme = self._extreme(values)
            return values[inputs[extreme]] + self.numbers[extreme]
        if kind == ABSOLUTE:
            return abs(first)
        if kind == QUOTIENT:
            return first // values[inputs[1]]
        if kind == REMAINDER:
            return first % values[inputs[1]]
        if kind == PARITY:
            parity = self.numbers[0]
            for variable in inputs:
                parity ^= values[variable]
            return parity
        if kind == LEX:
            place = self._first_difference(values)
            if place == len(inputs):
                return self.numbers[0]
            return i64(values[inputs[place]] > values[inputs[place + 1]])
        return i64(not self._lists(first))

    def culprit(self, values: vec[i64], random: Random) -> i64:
        """An input that the value is likely to follow."""
        inputs = self.inputs
        if self.kind == ELEMENT:
            return inputs[random.below(2) * (1 + values[inputs[0]])]
        if (self.kind == MAXIMUM or self.kind == MINIMUM) and random.below(4) > 0:
            return inputs[self._extreme(values)]
        if self.kind == LEX:
            return inputs[random.below(min(self._first_difference(values) + 2, len(inputs)))]
        return inputs[random.below(len(inputs))]

    def _extreme(self, values: vec[i64]) -> i64:
        sign: i64 = 1 if self.kind == MAXIMUM else -1
        best: i64 = 0
        most = sign * (values[self.inputs[0]] + self.numbers[0])
        for place in range(1, len(self.inputs)):
            signed = sign * (values[self.inputs[place]] + self.numbers[place])
            if signed > most:
                best = place
                most = signed
        return best

    def _first_difference(self, values: vec[i64]) -> i64:
        inputs = self.inputs
        place: i64 = 0
        while place < len(inputs) and values[inputs[place]] == values[inputs[place + 1]]:
            place += 2
        return place

    def _lists(self, value: i64) -> bool:
        low: i64 = 0
        high = len(self.numbers) - 1
        while low < high:
            middle = (low + high) >> 1
            if self.numbers[middle] < value:
                low = middle + 1
            else:
                high = middle
        return self.numbers[low] == value


KINDS: Final = {
    "product": PRODUCT,
    "quotient": QUOTIENT,
    "remainder": REMAINDER,
    "absolute": ABSOLUTE,
    "maximum": MAXIMUM,
    "minimum": MINIMUM,
    "element": ELEMENT,
    "lookup": LOOKUP,
    "parity": PARITY,
    "lex": LEX,
}


def function_of(name: str, arguments: dict[str, Any]) -> Function:
    kind = KINDS[name]
    if kind == PRODUCT:
        return Function(kind, [arguments["left"], arguments["right"]], [])
    if kind in (QUOTIENT, REMAINDER):
        return Function(kind, [arguments["dividend"], arguments["divisor"]], [])
    if kind == ABSOLUTE:
        return Function(kind, [arguments["operand"]], [])
    if kind in (MAXIMUM, MINIMUM):
        return Function(kind, arguments["variables"], arguments["offsets"])
    if kind == ELEMENT:
        return Function(kind, [arguments["index"], *arguments["variables"]], [])
    if kind == LOOKUP:
        return Function(kind, [arguments["index"]], arguments["values"])
    if kind == PARITY:
        literals: list[int] = arguments["literals"]
        negated = len([literal for literal in literals if literal < 0])
        return Function(kind, [max(item, ~item) for item in literals], [1 - negated % 2])
    pairs = zip(arguments["left"], arguments["right"], strict=True)
    return Function(kind, [item for pair in pairs for item in pair], [int(arguments["strict"])])
