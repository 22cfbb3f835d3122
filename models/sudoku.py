"""Fill a grid so that each row, column and box holds every number once."""

from dataclasses import dataclass
from functools import cache
from math import isqrt
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np

import unanim as cp
from unanim.models.base.checks import MAX_ENTRIES, Integers, check_range, seeded
from unanim.models.base.instance import Built, Instance, presenting
from unanim.models.formats import grids
from unanim.models.formats.text import Text
from unanim.models.pictures.painting import board, rule, write_cells
from unanim.plotting import colour

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Box = Annotated[int | None, "the side of a box: 3 for a 9 x 9 grid"]

CLASSIC = "53..7....6..195....98....6.8...6...34..8.3..17...2...6.6....28....419..5....8..79"


@dataclass(frozen=True, eq=False)
class Sudoku(Instance):
    givens: Integers
    """A square grid, with 0 for a blank."""

    def build(self) -> Built:
        side = len(self.givens)
        box = isqrt(side)
        given = self.givens > 0
        model = cp.Model()
        low, high = np.where(given, self.givens, 1), np.where(given, self.givens, side)
        grid = model.int_vars(low, high, (side, side), name="grid")
        boxes = grid.reshape(box, box, box, box).transpose(0, 2, 1, 3).reshape(side, side)
        model.add(cp.all_different(grid, axis=1), name="rows")
        model.add(cp.all_different(grid, axis=0), name="columns")
        model.add(cp.all_different(boxes, axis=1), name="boxes")
        return presenting(model, draw, self.paint, grid=grid)

    def __reduce__(self) -> tuple[Any, ...]:
        # Long lists travel to workers, and NumPy's pickle of a small array is slow.
        cells = np.asarray(self.givens, np.int64).tobytes()
        return _unpickled, (cells, len(self.givens), self.name)

    def paint(self, grid: Integers, axes: "Axes") -> None:
        given = self.givens > 0
        board(axes, given * 0.2)
        rule(axes, len(grid), 1, 0.4)
        rule(axes, len(grid), isqrt(len(grid)), 2)
        write_cells(axes, grid, given, weight="bold")
        write_cells(axes, grid, ~given, color=colour(0))


def _unpickled(cells: bytes, side: int, name: str) -> Sudoku:
    return Sudoku(np.ndarray((side, side), np.int64, bytearray(cells)), name=name)


def draw(grid: Integers) -> str:
    return _form(len(grid)) % tuple(grid.ravel().tolist())


@cache
def _form(side: int) -> str:
    """A grid with a place for each value."""
    box, digits = isqrt(side), len(str(side))
    row = " | ".join([" ".join([f"%{digits}d"] * box)] * box)
    divider = "-+-".join(["-" * (box * (digits + 1) - 1)] * box)
    return f"\n{divider}\n".join(["\n".join([row] * box)] * box)


def make(
    puzzle: Annotated[str | None, "the cells row by row, with . or 0 for a blank"] = None,
    box: Box = None,
    count: Annotated[int | None, "the number of random puzzles"] = None,
    blanks: Annotated[int | None, "the percentage of their cells left blank; else 50"] = None,
    seed: Annotated[int | None, "picks the random puzzles"] = None,
) -> list[Sudoku]:
    """A classic puzzle, the given one, or random ones, which may have several solutions."""
    is_random = (count, blanks, seed) != (None, None, None)
    if puzzle is not None and is_random:
        raise cp.ModelError("count, blanks and seed describe random puzzles; leave out puzzle")
    if puzzle is not None or (box is None and not is_random):
        return _parse(Text("puzzle", CLASSIC if puzzle is None else puzzle), box)
    box = 3 if box is None else box
    count = 1 if count is None else count
    blanks = 50 if blanks is None else blanks
    check_range("box", box, 2, grids.MAX_BOX)
    check_range("count", count, 1, MAX_ENTRIES // box**4)
    check_range("blanks", blanks, 0, 100)
    random = seeded(seed or 0)
    return [_random_puzzle(box, blanks, random) for _ in range(count)]


def read(path: str | Path, box: Box = None) -> list[Sudoku]:
    return _parse(Text.read(path), box)


def _parse(text: Text, box: int | None) -> list[Sudoku]:
    if box is not None:
        check_range("box", box, 2, grids.MAX_BOX)
    return [Sudoku(givens) for givens in grids.parse(text, box)]


def _random_puzzle(box: int, blanks: int, random: "np.random.RandomState") -> Sudoku:
    """Shuffles the lines and numbers of a regular solution, and rubs out some cells."""
    side = box * box
    rows, columns = (
        np.concatenate([band * box + random.permutation(box) for band in random.permutation(box)])
        for _ in range(2)
    )
    pattern = np.add.outer(rows % box * box + rows // box, columns) % side
    givens = random.permutation(side)[pattern] + 1
    givens.flat[random.permutation(givens.size)[: givens.size * blanks // 100]] = 0
    return Sudoku(givens)
