"""Gantt charts, from plain times."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from unanim.plotting import PALETTE, colour, resize
from unanim.support.text import escaped
from unanim.support.timeline import Timeline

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
DAY = timedelta(days=1)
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
    pauses: Sequence[tuple[int, int]] = ()
    """When it, or its set-up, keeps its place without working; in order."""


class Due(NamedTuple):
    time: int
    group: str | None


class Lane(NamedTuple):
    name: str
    bars: list[Bar]
    outages: Sequence[Sequence[int]] = ()
    dues: Sequence[Due] = ()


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
    timeline: Timeline = field(default_factory=Timeline)
    period: tuple[int, int] | None = None

    def paint(self, axes: Axes) -> None:
        bars = [(row, bar) for row, lane in enumerate(self.lanes) for bar in lane.bars]
        makespan = max((bar.end for _, bar in bars), default=0)
        first, last = self.period or (0, max(makespan, 1))
        dues = [(row, due) for row, lane in enumerate(self.lanes) for due in lane.dues]
        dues = [(row, due) for row, due in dues if first <= due.time <= last]
        load_rows = max(LOAD_ROWS, len(self.lanes) / 12)
        rows = max(len(self.lanes) + load_rows * len(self.loads), 1)
        resize(axes, WIDTH_INCHES, min(1.6 + ROW_INCHES * rows, MAX_HEIGHT_INCHES))
        axes.set(xlim=(first, last), ylim=(rows - 0.4, -0.6))
        _label_time(axes, self.timeline, first, last, makespan)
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
        bars = [
            (row, bar) for row, bar in bars if first <= bar.end and bar.start - bar.setup <= last
        ]
        setups = [
            _box(row, *piece, 0.3)
            for row, bar in bars
            if bar.setup
            for piece in _pieces(bar.start - bar.setup, bar.start, bar.pauses)
        ]
        _fill(axes, outages, **OUTAGE_STYLE)
        _fill(axes, setups, **SETUP_STYLE)
        _paint_bars(axes, bars, colours)
        _paint_dues(axes, dues, colours)
        keys = {group: {"facecolor": each} for group, each in colours.items() if group is not None}
        keys = keys if len(keys) <= len(PALETTE) else {}
        entries = (
            [*keys.items()]
            + [("set-up", SETUP_STYLE)] * bool(setups)
            + [("unavailable", OUTAGE_STYLE)] * bool(outages)
        )
        _add_legend(axes, entries, bool(dues))
        _write_labels(axes, bars, first, last, rows)


def _label_time(axes: Axes, timeline: Timeline, first: int, last: int, makespan: int) -> None:
    """The axis counts steps, whatever its labels show."""
    dates: Any = import_module("matplotlib.dates")
    if timeline.start is None:
        unit = "" if timeline.step is None else f", in steps of {timeline.step.to_pytimedelta()}"
        axes.set(xlabel=f"time{unit}", title=f"makespan {makespan:,}")
        axes.locator_params(axis="x", integer=True)
        return
    begin, end, finish = timeline.moments([first, last, makespan])
    locator = dates.AutoDateLocator(begin.tz, minticks=4, maxticks=14)
    formatter = dates.ConciseDateFormatter(locator, begin.tz)
    formatter.formats[2], formatter.zero_formats[2:4] = "%a %d", ["%a %d %b", "%a %d"]
    days = locator.tick_values(begin.to_pydatetime(), end.to_pydatetime())
    steps = [(day - dates.date2num(begin)) * (DAY / timeline.step) + first for day in days]
    labels = formatter.format_ticks(days)
    shown = [k for k, step in enumerate(steps) if first - 0.01 <= step <= last + 0.01]
    axes.set_xticks([steps[k] for k in shown], [labels[k] for k in shown])
    axes.set(xlabel=f"from {begin:%a %Y-%m-%d %H:%M}", title=f"ends {finish:%a %Y-%m-%d %H:%M}")


def _pieces(start: int, end: int, pauses: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    inner = [time for pause in pauses if start < pause[1] and pause[0] < end for time in pause]
    times = [start, *inner, end]
    pieces = list(zip(times[::2], times[1::2], strict=True))
    return [piece for piece in pieces if piece[0] < piece[1]] or [(start, start)]


def _paint_dues(axes: Axes, dues: list[tuple[int, Due]], colours: dict[str | None, str]) -> None:
    if dues:
        times, tops = zip(*((due.time, row - BAR_HEIGHT / 2) for row, due in dues), strict=True)
        faces = [colours[due.group] for _, due in dues]
        axes.scatter(
            times, tops, 30, faces, marker="v", edgecolors="black", linewidths=0.5, zorder=3
        )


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
    """A thin strip joins the pieces of a bar that pauses."""
    shapes = [(_box(row, bar.start, bar.end, 0.12), bar) for row, bar in bars if bar.pauses]
    for row, bar in bars:
        shapes += [(_box(row, *piece), bar) for piece in _pieces(bar.start, bar.end, bar.pauses)]
    boxes, faces = [box for box, _ in shapes], [colours[bar.group] for _, bar in shapes]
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


def _add_legend(axes: Axes, entries: list[tuple[str, dict[str, Any]]], has_dues: bool) -> None:
    from matplotlib.lines import Line2D
    from matplotlib.patches import Patch

    marks = [Line2D([], [], marker="v", linestyle="", color="black", fillstyle="none")] * has_dues
    if entries or marks:
        rows = max(int(axes.bbox.height / axes.figure.dpi / 0.2), 1)
        axes.legend(
            [*(Patch(**style) for _, style in entries), *marks],
            [escaped(name) for name, _ in entries] + ["due"] * has_dues,
            loc="upper left",
            bbox_to_anchor=(1, 1),
            frameon=False,
            fontsize=LABEL_POINTS,
            ncols=-(-(len(entries) + has_dues) // rows),
        )


def _write_labels(
    axes: Axes, bars: list[tuple[int, Bar]], first: int, last: int, rows: float
) -> None:
    """Each where it fits; if not, then without its group's name, which the colour gives."""
    points = 72 / axes.figure.dpi
    if axes.bbox.height * points / rows < LABEL_POINTS:
        return
    letters_per_time = axes.bbox.width * points / (last - first) / (0.6 * LABEL_POINTS)
    for row, bar in bars:
        pieces = _pieces(max(bar.start, first), min(bar.end, last), bar.pauses)
        start, end = max(pieces, key=lambda piece: piece[1] - piece[0])
        room = (end - start) * letters_per_time
        label = bar.label.removeprefix(f"{bar.group}, ") if len(bar.label) > room else bar.label
        if label and len(label) <= room:
            middle = (start + end) / 2
            axes.text(middle, row, escaped(label), ha="center", va="center", fontsize=LABEL_POINTS)
