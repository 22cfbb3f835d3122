"""Arrange 1 to n * n in a square whose rows, columns and diagonals have the same sum."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

import numpy as np

import unanim as cp
from unanim.models.base.checks import Integers, check_range
from unanim.models.base.instance import Built, Instance, presenting
from unanim.models.pictures.drawing import table
from unanim.models.pictures.painting import board, rule, write_cells

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_SIDE = 1_000


@dataclass(frozen=True)
class MagicSquare(Instance):
    n: int

    def __post_init__(self) -> None:
        check_range("n", self.n, 1, MAX_SIDE)

    def build(self) -> Built:
        n = self.n
        total = n * (n * n + 1) // 2
        steps = np.arange(n)
        model = cp.Model()
        square = model.int_vars(1, n * n, (n, n), name="square")
        model.add(cp.all_different(square), name="each number once")
        model.add(square.sum(axis=0) == total, square.sum(axis=1) == total, name="lines")
        for columns in (steps, steps[::-1]):
            model.add(square[steps, columns].sum() == total, name="diagonals")
        return presenting(model, lambda cells: "\n".join(table(cells)), paint, square=square)


def paint(square: Integers, axes: "Axes") -> None:
    board(axes, square, "Blues", darkest=1.7 * square.size)
    rule(axes, len(square), 1, min(1, 20 / len(square)))
    write_cells(axes, square, square > 0)
    axes.set_title(f"each line adds up to {square[0].sum()}")


def make(n: Annotated[int, "the length of a side"] = 3) -> MagicSquare:
    return MagicSquare(n)
