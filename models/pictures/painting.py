"""Matplotlib pictures that several problems use."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from unanim.plotting import resize

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_WRITTEN_SIDE = 40
BOARD_INCHES = 6.0


def board(axes: Axes, shades: NDArray[Any], colours: str = "Greys", darkest: float = 1.0) -> None:
    """A square grid of cells, shaded from 0 to `darkest`, each centred on (column, row)."""
    resize(axes, BOARD_INCHES, BOARD_INCHES)
    axes.imshow(shades, cmap=colours, vmin=0, vmax=darkest, interpolation="nearest")
    axes.set(xticks=[], yticks=[])


def rule(axes: Axes, side: int, step: int, width: float) -> None:
    """Lines across a board, every `step` cells."""
    places = np.arange(0, side + 1, step) - 0.5
    for draw in (axes.hlines, axes.vlines):
        draw(places, -0.5, side - 0.5, color="black", linewidth=width, clip_on=False)


def write_cells(axes: Axes, cells: NDArray[Any], where: NDArray[Any], **style: Any) -> None:
    """Write a board's cells at the true places of `where`, unless they would be too small."""
    side = len(cells)
    if side <= MAX_WRITTEN_SIDE:
        longest = max(len(str(cell)) for cell in cells.flat)
        points = min(BOARD_INCHES * 72 / side / max(longest * 0.8, 1.8), 40)
        for row, column in np.argwhere(where):
            text = str(cells[row, column])
            axes.text(column, row, text, ha="center", va="center", fontsize=points, **style)


def paint_queens(axes: Axes, columns: NDArray[np.int64]) -> None:
    """A chessboard with a queen in this column of each row; a large one has only dots."""
    side = len(columns)
    rows = np.arange(side)
    if side <= MAX_WRITTEN_SIDE:
        board(axes, np.add.outer(rows, rows) % 2 * 0.35, "YlOrBr")
        write_cells(axes, np.full((side, side), "\N{BLACK CHESS QUEEN}"), columns[:, None] == rows)
    else:
        resize(axes, BOARD_INCHES, BOARD_INCHES)
        size = max(0.5, 300 / side)
        axes.plot(columns, rows, "o", color="black", markersize=size, rasterized=side > 10_000)
        axes.set(xlim=(-0.5, side - 0.5), ylim=(side - 0.5, -0.5), aspect="equal")
    axes.set_title(f"{side:,} queens")
