"""Gantt charts, from plain times."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from unanim.plotting import PALETTE, colour, resize
from unanim.support.text import escaped

if TYPE_CHECKING:
    from matplotlib.axes import Axes

WIDTH_INCHES = 11.0
ROW_INCHES = 0.42
MAX_HEIGHT_INCHES = 11.0
MAX_NAMED_ROWS = 70
MAX_OUTLINED_BARS = 2000
LABEL_POINTS = 8
BAR_HEIGHT = 0.72
LOAD_ROWS = 2
SETUP_STYLE: dict[str, Any] = {"facecolor": "#444444", "linewidth": 0}
OUTAGE_STYLE: dict[str, Any] = {
    "facecolor": "#eeeeee",
    "edgecolor": "#999999",
    "hatch": "////",
    "linewidth": 0,
}

Box = tuple[float, float, float, float]
"""Left, right, top and bottom."""


class Bar(NamedTuple):
    start: int
    end: int
    label: str = ""
    group: str | None = None
    """Bars of one group share a colour."""
    setup: int = 0


class Lane(NamedTuple):
    name: str
    bars: list[Bar]
    outages: Sequence[Sequence[int]] = ()


class Load(NamedTuple):
    """A shared resource. Uses and outages are each a start, an end and a number of units."""

    name: str
    capacity: int
    uses: list[tuple[int, int, int]]
    outages: Sequence[tuple[int, int, int]] = ()


@dataclass(frozen=True)
class Chart:
    lanes: list[Lane]
    loads: list[Load] = field(default_factory=list)

    def paint(self, axes: Axes) -> None:
        bars = [(row, bar) for row, lane in enumerate(self.lanes) for bar in lane.bars]
        makespan = max((bar.end for _, bar in bars), default=0)
        load_rows = max(LOAD_ROWS, len(self.lanes) / 12)
        rows = max(len(self.lanes) + load_rows * len(self.loads), 1)
        resize(axes, WIDTH_INCHES, min(1.6 + ROW_INCHES * rows, MAX_HEIGHT_INCHES))
        axes.set(xlim=(0, max(makespan, 1)), ylim=(rows - 0.4, -0.6), xlabel="time")
        axes.set_title(f"makespan {makespan:,}")
        axes.locator_params(axis="x", integer=True)
        axes.grid(axis="x", color="#dddddd")
        axes.set_axisbelow(True)

        outages = [_box(row, *span) for row, lane in enumerate(self.lanes) for span in lane.outages]
        named = range(0, len(self.lanes), len(self.lanes) // MAX_NAMED_ROWS + 1)
        places = {float(row): escaped(self.lanes[row].name) for row in named}
        for number, load in enumerate(self.loads):
            top = len(self.lanes) - 0.5 + (number + 0.15) * load_rows
            outages += _paint_load(axes, load, top, 0.8 * load_rows)
            places[top + 0.4 * load_rows] = f"{escaped(load.name)} (of {load.capacity:,})"
        axes.set_yticks(list(places), list(places.values()), fontsize=9 if rows < 45 else 7)

        groups = dict.fromkeys(bar.group for _, bar in sorted(bars, key=_natural_order))
        colours = {group: colour(number) for number, group in enumerate(groups)}
        setups = [
            _box(row, bar.start - bar.setup, bar.start, 0.3) for row, bar in bars if bar.setup
        ]
        _fill(axes, outages, **OUTAGE_STYLE)
        _fill(axes, setups, **SETUP_STYLE)
        _paint_bars(axes, bars, colours)
        keys = {group: {"facecolor": each} for group, each in colours.items() if group is not None}
        keys = keys if len(keys) <= len(PALETTE) else {}
        entries = (
            [*keys.items()]
            + [("set-up", SETUP_STYLE)] * bool(setups)
            + [("unavailable", OUTAGE_STYLE)] * bool(outages)
        )
        _add_legend(axes, entries)
        _write_labels(axes, bars, max(makespan, 1), rows)


def _natural_order(item: tuple[int, Bar]) -> tuple[int, str]:
    """Shorter names first, so that `job 2` precedes `job 10`."""
    group = item[1].group or ""
    return len(group) if group[-1:].isdigit() else 0, group


def _box(row: int, start: int, end: int, height: float = BAR_HEIGHT) -> Box:
    return start, end, row - height / 2, row + height / 2


def _fill(axes: Axes, boxes: list[Box], **style: Any) -> None:
    from matplotlib.collections import PolyCollection

    if boxes:
        corners = np.array(boxes, float)[:, [0, 2, 1, 2, 1, 3, 0, 3]].reshape(-1, 4, 2)
        axes.add_collection(PolyCollection(list(corners), **style), autolim=False)


def _paint_bars(axes: Axes, bars: list[tuple[int, Bar]], colours: dict[str | None, str]) -> None:
    boxes = [_box(row, bar.start, bar.end) for row, bar in bars]
    faces = [colours[bar.group] for _, bar in bars]
    width = 0.6 if len(bars) <= MAX_OUTLINED_BARS else 0
    _fill(axes, boxes, facecolors=faces, edgecolor="white", linewidth=width)
    if instants := [(bar.start, row) for row, bar in bars if bar.start == bar.end]:
        times, rows = zip(*instants, strict=True)
        axes.plot(times, rows, "D", color="black", markersize=4, clip_on=False)


def _paint_load(axes: Axes, load: Load, top: float, height: float) -> list[Box]:
    """The load rises from the bottom; the boxes returned, of lost units, hang from the top."""
    unit = height / max(load.capacity, 1)
    if load.uses:
        starts, ends, demands = np.array(load.uses, float).T
        times, places = np.unique(np.concatenate([starts, ends]), return_inverse=True)
        levels = np.bincount(places, np.concatenate([demands, -demands])).cumsum()
        bottom = top + height
        axes.fill_between(
            times, bottom, bottom - unit * levels, step="post", color="#8a97a5", linewidth=0
        )
    axes.axhline(top, color="#c0392b", linewidth=0.8, linestyle="--")
    axes.axhline(top + height, color="black", linewidth=0.5)
    return [(start, end, top, top + unit * units) for start, end, units in load.outages]


def _add_legend(axes: Axes, entries: list[tuple[str, dict[str, Any]]]) -> None:
    from matplotlib.patches import Patch

    if entries:
        rows = max(int(axes.bbox.height / axes.figure.dpi / 0.2), 1)
        axes.legend(
            [Patch(**style) for _, style in entries],
            [escaped(name) for name, _ in entries],
            loc="upper left",
            bbox_to_anchor=(1, 1),
            frameon=False,
            fontsize=LABEL_POINTS,
            ncols=-(-len(entries) // rows),
        )


def _write_labels(axes: Axes, bars: list[tuple[int, Bar]], span: int, rows: float) -> None:
    """Each where it fits; if not, then without its group's name, which the colour gives."""
    points = 72 / axes.figure.dpi
    if axes.bbox.height * points / rows < LABEL_POINTS:
        return
    letters_per_time = axes.bbox.width * points / span / (0.6 * LABEL_POINTS)
    for row, bar in bars:
        room = (bar.end - bar.start) * letters_per_time
        label = bar.label.removeprefix(f"{bar.group}, ") if len(bar.label) > room else bar.label
        if label and len(label) <= room:
            middle = (bar.start + bar.end) / 2
            axes.text(middle, row, escaped(label), ha="center", va="center", fontsize=LABEL_POINTS)
