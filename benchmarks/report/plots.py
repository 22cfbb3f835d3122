"""Cactus and scatter plots, as SVG."""

import io
import itertools
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter, MaxNLocator, NullFormatter

from unanim.benchmarks.report.summary import FamilySummary
from unanim.display.figures import rc_setting, without_formulas

MARKERS = "osD^vPX*<>h"
MARGIN = 1.6
# The browser draws the names, in whatever script.
_text_as_text = rc_setting("svg.fonttype", "none")


def cactus(families: Sequence[FamilySummary], backends: Sequence[str]) -> str:
    """How many instances each back end proves within a given time."""
    svg = io.StringIO()
    times = {
        backend: sorted(
            runs[backend].seconds()
            for family in families
            for runs in family.runs.values()
            if backend in runs and runs[backend].solved == 1
        )
        for backend in backends
    }
    limit = max(family.time_limit for family in families)
    if limit == math.inf:
        limit = MARGIN * max(itertools.chain(*times.values()), default=1)
    with _plot(svg, list(times)) as axes:
        for place, seconds in enumerate(times.values()):
            counts = [*range(1, len(seconds) + 1), len(seconds)]
            marked = list(range(len(seconds)))
            axes.step([*seconds, limit], counts, where="post", markevery=marked, **_look(place))
        quickest = min(itertools.chain([limit / 10], *times.values()))
        total = sum(len(family.runs) for family in families)
        axes.set(xscale="log", xlim=(quickest / MARGIN, limit), ylim=(0, total * 1.05))
        axes.set(xlabel="seconds", ylabel=f"instances proven, of {total}")
        axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    return svg.getvalue()


def scatter(families: Sequence[FamilySummary], backend: str) -> str | None:
    """The back end's time against the reference's, on each instance that anyone proves."""
    pairs = [list(family.against_reference(backend).values()) for family in families]
    if not any(pairs):
        return None
    times = [seconds for points in pairs for point in points for seconds in point]
    span = min(times) / MARGIN, max(*times, 10 * min(times)) * MARGIN
    svg = io.StringIO()
    labels = [family.title for family, points in zip(families, pairs, strict=True) if points]
    with _plot(svg, labels) as axes:
        for place, points in enumerate(filter(None, pairs)):
            axes.plot(*zip(*points, strict=True), linestyle="", alpha=0.8, **_look(place))
        for speedup, style in ((1, "-"), (10, ":"), (0.1, ":")):
            line = [end / speedup for end in span]
            axes.plot(span, line, color="grey", linestyle=style, linewidth=0.8, zorder=0)
        axes.set(xscale="log", yscale="log", xlim=span, ylim=span, aspect="equal")
        axes.set(xlabel="reference, seconds", ylabel=f"{backend}, seconds")
    return svg.getvalue()


def _look(place: int) -> dict[str, Any]:
    return {"color": f"C{place}", "marker": MARKERS[place % len(MARKERS)], "markersize": 4.5}


@contextmanager
def _plot(svg: io.StringIO, labels: list[str]) -> Iterator[Axes]:
    """Axes to draw on, whose first lines get these labels."""
    with without_formulas, _text_as_text:
        figure = Figure(figsize=(6.4, 4.8))
        axes = figure.subplots()
        yield axes
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(FormatStrFormatter("%g"))
            axis.set_minor_formatter(NullFormatter())
        axes.grid(alpha=0.25)
        lines = axes.get_lines()[: len(labels)]
        axes.legend(lines, labels, loc="upper left", bbox_to_anchor=(1.02, 1), frameon=False)
        figure.savefig(svg, format="svg", bbox_inches="tight", metadata={"Date": None})
