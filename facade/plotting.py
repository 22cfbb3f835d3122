"""Pictures of solutions. Only a call here imports matplotlib."""

from __future__ import annotations

from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from unanim.errors import ModelError
from unanim.files import check_writable, write_whole

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

FORMATS = ("png", "svg", "pdf", "jpg", "jpeg")
SIZE = (8.0, 6.0)
DOTS_PER_INCH = 120
_TABLEAU = (
    "#4e79a7 #f28e2b #59a14f #e15759 #b07aa1 #76b7b2 #edc948 #9c755f #ff9da7 #79706e "
    "#a0cbe8 #ffbe7d #8cd17d #d37295 #d4a6c8 #499894 #b6992d #d7b5a6 #fabfd2 #bab0ac"
)
PALETTE = tuple(_TABLEAU.split())
"""Tableau's twenty colours, the strong ones first."""


def colour(number: int) -> str:
    return PALETTE[number % len(PALETTE)]


def check_picture(file: str | Path | None, *, overwrite: bool = False) -> None:
    """Raise now what `picture` would raise later, before any long work is done."""
    if find_spec("matplotlib") is None:
        raise ModelError("pictures need matplotlib: pip install 'unanim[plot]'")
    if file is not None:
        if _format(file) not in FORMATS:
            endings = ", ".join(f".{ending}" for ending in FORMATS)
            raise ModelError(f"cannot draw to {file}: its name must end in one of {endings}")
        check_writable(file, overwrite=overwrite)


def picture(
    paint: Callable[[Axes], object],
    file: str | Path | None = None,
    *,
    ax: Axes | None = None,
    overwrite: bool = False,
) -> Figure:
    """The figure on which `paint` has drawn, also written to `file` if there is one.

    Without `ax` the figure is new, and takes the proportions that `paint` gives to `resize`.
    """
    check_picture(file, overwrite=overwrite)
    from unanim.display.figures import Picture, render, without_formulas

    with without_formulas:
        if ax is None:
            ax = Picture(figsize=SIZE, dpi=DOTS_PER_INCH, layout="constrained").subplots()
        paint(ax)
        figure = ax.figure.figure
        if file is not None:
            write_whole(file, render(figure, _format(file)), overwrite=overwrite)
    return figure


def resize(axes: Axes, width: float, height: float) -> None:
    """Set the figure's size in inches, unless it is the user's own."""
    from unanim.display.figures import Picture

    if isinstance(axes.figure, Picture):
        axes.figure.set_size_inches(width, height)


def _format(file: str | Path) -> str:
    return Path(file).suffix.lower().removeprefix(".")
