"""Give each letter its own digit, so that an equation between words holds."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated

import unanim as cp
from unanim.models.base.drawing import listing
from unanim.models.base.instance import Built, Instance
from unanim.models.formats import equations


@dataclass(frozen=True)
class Cryptarithm(Instance):
    sides: list[list[equations.Term]]

    def __post_init__(self) -> None:
        if not 1 <= len(self.letters) <= 10:
            raise cp.ModelError(
                f"an equation needs 1 to 10 different letters, not {len(self.letters)}"
            )

    @property
    def words(self) -> list[str]:
        return [word for side in self.sides for _, words in side for word in words]

    @property
    def letters(self) -> list[str]:
        """In the order in which they first appear, which is that of the output `digits`."""
        return list(dict.fromkeys(filter(str.isalpha, "".join(self.words))))

    def build(self) -> Built:
        letters = self.letters
        model = cp.Model()
        digits = model.int_vars(0, 9, len(letters), name="digits")

        def digit(symbol: str) -> "cp.Expr | int":
            return digits[letters.index(symbol)] if symbol.isalpha() else int(symbol)

        def number(word: str) -> "cp.Expr":
            return cp.sum([digit(symbol) * 10**place for place, symbol in enumerate(word[::-1])])

        totals = [
            cp.sum([math.prod(map(number, words), start=sign) for sign, words in side])
            for side in self.sides
        ]
        initials = sorted({word[0] for word in self.words if len(word) > 1 and word[0].isalpha()})
        model.add(cp.all_different(digits), name="different digits")
        model.add([digit(initial) != 0 for initial in initials], name="no leading zero")
        model.add([left == right for left, right in pairwise(totals)], name="equation")
        return Built(
            model,
            {"digits": digits},
            lambda result: self.draw(dict(zip(letters, map(str, result[digits]), strict=True))),
        )

    def draw(self, digits: Mapping[str, str]) -> str:
        equation = " = ".join(
            " ".join(
                f"{'+' if sign > 0 else '-'} {' * '.join(words)}" for sign, words in side
            ).removeprefix("+ ")
            for side in self.sides
        )
        solved = "".join(digits.get(symbol, symbol) for symbol in equation)
        return "\n".join([equation, solved, listing("digits", map("=".join, digits.items()))])


def make(
    text: Annotated[str, "an equation between words, with +, -, and x or *"] = "SEND+MORE=MONEY",
) -> Cryptarithm:
    return Cryptarithm(equations.parse(text))
