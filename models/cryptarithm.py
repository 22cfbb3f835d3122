"""Give each letter its own digit, so that an equation between words holds."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, Annotated, Any

import unanim as cp
from unanim.models.base.instance import Built, Instance
from unanim.models.formats import equations
from unanim.models.pictures.drawing import listing
from unanim.plotting import colour, resize

if TYPE_CHECKING:
    from matplotlib.axes import Axes

LETTERING: dict[str, Any] = {"ha": "center", "va": "center", "size": 22, "weight": "bold"}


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

        def found(result: cp.Result) -> dict[str, str]:
            return dict(zip(letters, map(str, result[digits]), strict=True))

        return Built(
            model,
            {"digits": digits},
            lambda result: self.draw(found(result)),
            paint=lambda result, axes: self.paint(found(result), axes),
            names={"digits": letters},
        )

    def paint(self, digits: Mapping[str, str], axes: "Axes") -> None:
        """The sum set out in columns, in letters and in digits, with a colour for each letter."""
        lines = [
            ("=" * (number > 0 and place == 0) + ("-" if sign < 0 else "+" * (place > 0)), words)
            for number, side in enumerate(self.sides)
            for place, (sign, words) in enumerate(side)
        ]
        terms = ["*".join(words) for _, words in lines]
        width = max(map(len, terms)) + 2
        for row, ((signs, _), term) in enumerate(zip(lines, terms, strict=True)):
            text = signs.ljust(width - len(term)) + term
            for column, symbol in enumerate(text):
                shade = colour(self.letters.index(symbol)) if symbol in digits else "black"
                for x, shown in (
                    (column, symbol),
                    (column + width + 2, digits.get(symbol, symbol)),
                ):
                    axes.text(x, row, shown, color=shade, **LETTERING)
            if "=" in signs:
                starts = [-0.5, width + 1.5]
                axes.hlines([row - 0.5] * 2, starts, [x + width for x in starts], color="black")
        axes.set(xlim=(-1, 2 * width + 2), ylim=(len(lines) - 0.4, -0.6))
        axes.set_axis_off()
        resize(axes, 0.35 * (2 * width + 3), 0.5 * len(lines) + 0.2)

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
