"""Plain-text pictures that several problems use."""

import textwrap
from collections.abc import Iterable, Sequence

WIDTH = 80


def table(rows: Iterable[Iterable[object]]) -> list[str]:
    """Lines with the cells aligned to the right in columns."""
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["  ".join(map(str.rjust, row, widths)) for row in cells]


def listing(label: str, items: Iterable[object], separator: str = " ") -> str:
    """A labelled list, wrapped to the width of a terminal."""
    text = f"{label}: {separator.join(map(str, items))}"
    return textwrap.fill(text, WIDTH, subsequent_indent="  ", break_on_hyphens=False)


def timeline(tasks: Iterable[Sequence[int]], symbols: Iterable[str], horizon: int) -> str:
    """One row of a Gantt chart, from (start, end) pairs; scaled down if time is long."""
    width = min(horizon, WIDTH - 20)
    cells = ["."] * width
    for (start, end), symbol in zip(tasks, symbols, strict=True):
        if end > start:
            left = start * width // horizon
            right = max(left + 1, end * width // horizon)
            cells[left:right] = symbol * (right - left)
    return "".join(cells)
