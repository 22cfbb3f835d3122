"""Plans how each column of a block changes the partial sums of its rows."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.specialists.booleans.program import BooleanProgram
from unanim.native.support.bits import WORD

# A step is one column's entry in one row, as so many numbers.
ROW: Final = 0
FIELD_WORD: Final = 1
FIELD_SHIFT: Final = 2
FIELD_MASK: Final = 3
COEFFICIENT: Final = 4
OPENING_CODE: Final = 5
"""The code of the empty sum on a row's first step, and 0 on the others."""
LEAST_ALIVE: Final = 6
MOST_ALIVE: Final = 7
LEAST_SAFE: Final = 8
MOST_SAFE: Final = 9
CLOSING_BIAS: Final = 10
"""What a code exceeds its sum by on a row's last step, and 0 on the others."""
STEP: Final = 11


@final
class Layers:
    """A state has a field for each open row. It holds 0 once the row is sure to be met free of
    charge, and otherwise the partial sum, biased to be positive.
    """

    def __init__(self, program: BooleanProgram, order: vec[i64], rows: vec[i64]) -> None:
        self.program = program
        self.steps: list[vec[i64]] = [vec[i64]() for _ in range(len(order))]
        self.words: i64 = 1
        self.used_bits: i64 = 0
        places = {int(order[place]): place for place in range(len(order))}
        terms = {int(row): _terms(program, row, places) for row in rows}
        self.groups: dict[int, int] = {}
        """For the place of a column, a row that allows only one of its columns to be true."""
        for row in sorted(terms, key=lambda row: _looseness(terms[row])):
            is_choice = program.most[row] == 1 and all(c == 1 for _, c in terms[row])
            if is_choice and not any(place in self.groups for place, _ in terms[row]):
                self.groups.update({place: row for place, _ in terms[row]})
        spare: dict[int, list[tuple[int, int, int]]] = {}
        for row in sorted(terms, key=lambda row: terms[row][0][0]):
            bits = (1 + sum([abs(coefficient) for _, coefficient in terms[row]])).bit_length()
            fields = spare.setdefault(bits, [])
            free = [at for at in range(len(fields)) if fields[at][0] < terms[row][0][0]]
            _, word, shift = fields.pop(free[0]) if free else self._new_field(bits)
            fields.append((terms[row][-1][0], word, shift))
            self._plan(row, terms[row], word, shift, (1 << bits) - 1)

    def _new_field(self, bits: int) -> tuple[int, int, int]:
        if self.used_bits + bits > WORD:
            self.words += 1
            self.used_bits = 0
        self.used_bits += bits
        return 0, int(self.words) - 1, int(self.used_bits) - bits

    def _plan(
        self, row: int, terms: list[tuple[int, int]], word: int, shift: int, mask: int
    ) -> None:
        program = self.program
        bias = 1 - sum([min(coefficient, 0) for _, coefficient in terms])
        # What the later columns can still add, with only the extremes of each group counted.
        gain = 0
        loss = 0
        gains: dict[int, int] = {}
        losses: dict[int, int] = {}
        for number in range(len(terms) - 1, -1, -1):
            place, coefficient = terms[number]
            for item in (
                row, word, shift, mask, coefficient,
                bias if number == 0 else 0,
                bias + int(program.least[row]) - gain, bias + int(program.most[row]) + loss,
                bias + int(program.low[row]) + loss, bias + int(program.high[row]) - gain,
                bias if number == len(terms) - 1 else 0,
            ):  # fmt: skip
                self.steps[place] = append(self.steps[place], item)
            group = self.groups.get(place, row)
            key = ~place if group == row else group
            gain += max(coefficient - gains.get(key, 0), 0)
            loss += max(-coefficient - losses.get(key, 0), 0)
            gains[key] = max(gains.get(key, 0), coefficient)
            losses[key] = max(losses.get(key, 0), -coefficient)


def _terms(program: BooleanProgram, row: i64, places: dict[int, int]) -> list[tuple[int, int]]:
    entries = range(program.starts[row], program.starts[row + 1])
    return sorted([(places[program.columns[at]], int(program.coefficients[at])) for at in entries])


def _looseness(terms: list[tuple[int, int]]) -> tuple[int, int, int]:
    """Rows without gaps come first, then long ones, then early ones."""
    return terms[-1][0] - terms[0][0] - len(terms), -len(terms), terms[0][0]
