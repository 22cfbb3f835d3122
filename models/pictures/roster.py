"""A row for each nurse, and below them how far each shift's cover is from its need."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from unanim.models.base.checks import Integers
from unanim.models.formats.rosters import SATURDAY
from unanim.plotting import colour, resize

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

WEEKDAYS = "MTWTFSS"
MAX_WRITTEN = 70
"""The most days or nurses of a picture whose cells are big enough for text."""


def paint_roster(
    axes: Axes, names: list[str], codes: Integers, surplus: DataFrame, refused: Integers
) -> None:
    """`codes` count the rows of `surplus` from 1; `refused` pairs a nurse's row with a day."""
    from matplotlib.colors import ListedColormap
    from matplotlib.patches import Patch

    shifts = list(surplus.index)
    nurses, days = codes.shape
    weekend = np.arange(days) % 7 >= SATURDAY
    shades = ["white", "#e8e8e8", "#b2182b", "#fddbc7", *map(colour, range(len(shifts)))]
    balance = np.select([surplus < 0, surplus > 0], [2, 3], weekend)
    grid = np.vstack([np.where(codes, codes + 3, weekend), np.zeros(days), balance])
    small = max(len(grid), days) <= MAX_WRITTEN
    resize(axes, min(3.5 + 0.28 * days, 18), min(1.4 + 0.26 * len(grid), 14))
    axes.pcolormesh(
        np.arange(days + 1) - 0.5, np.arange(len(grid) + 1) - 0.5, grid,
        cmap=ListedColormap(shades), vmin=-0.5, vmax=len(shades) - 0.5,
        edgecolors="white" if small else "none", linewidth=0.8, rasterized=not small,
    )  # fmt: skip
    if small:
        texts = {(row, day): shifts[code - 1] for (row, day), code in np.ndenumerate(codes) if code}
        for (row, day), each in np.ndenumerate(surplus):
            texts |= {(nurses + 1 + row, day): f"{each:+}"} if each else {}
        for (row, day), text in texts.items():
            ink = "black" if grid[row, day] == 3 else "white"
            axes.text(day, row, text[:3], ha="center", va="center", fontsize=8, color=ink)
        names = [*names, "", *(f"cover {shift}" for shift in shifts)]
        axes.set_yticks(range(len(grid)), names, fontsize=8)
        axes.set_xticks(range(days), [f"{WEEKDAYS[d % 7]}\n{d}" for d in range(days)], fontsize=7)
    else:
        axes.set(xlabel="day", ylabel="nurse")
    handles: list[Patch] = [
        Patch(color=shade, label=label)
        for shade, label in zip(
            shades[4:] + shades[2:4], [*shifts, "too few", "too many"], strict=True
        )
    ]
    if small and len(refused):
        rows, columns = refused.T
        dots = axes.scatter(columns + 0.3, rows - 0.28, 12, "black", label="request refused")
        handles.append(dots)  # type: ignore[arg-type]
    axes.legend(handles=handles, loc="upper left", bbox_to_anchor=(1.01, 1), frameon=False)
    axes.set(ylim=(len(grid) - 0.5, -0.5), xlim=(-0.5, days - 0.5))
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
