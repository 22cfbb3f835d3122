"""Cactus, scatter and objective plots, as SVG to set in a page."""

import io
import itertools
import math
import warnings
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple
from xml.etree import ElementTree

from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from unanim.benchmarks.report.outcomes import outcome
from unanim.benchmarks.report.summary import CLOCK_SECONDS, FamilySummary, Limits, Race, Runs
from unanim.display.figures import rc_setting, without_formulas
from unanim.harness.results.rows import Row
from unanim.support.text import escaped

MARKERS = {"o": "●", "s": "■", "D": "◆", "^": "▲", "v": "▼", "<": "◀", ">": "▶"}
MARGIN = 1.6
MOST_NAMED = 25
"""The other points of a scatter plot tell their names when they are pointed at."""
_PLACES_FOR_A_NAME = [
    (side, sign * shift, rise)
    for shift, rise in ((0.015, 0), (-0.01, 0.028), (-0.01, -0.028))
    for side, sign in (("left", 1), ("right", -1))
]
# The browser draws the names, in whatever script.
_text_as_text = rc_setting("svg.fonttype", "none")


class Plot(NamedTuple):
    svg: str
    key: list[tuple[str, str, str]]
    """The colour, symbol and name of each series."""


class _Canvas:
    """Axes with a logarithmic scale of time. Its key is left to the page, where it can wrap."""

    def __init__(self, width: float, height: float) -> None:
        self._figure = Figure(figsize=(width, height))
        self.axes: Axes = self._figure.add_axes((0.17, 0.55 / height, 0.8, 1 - 0.65 / height))
        self.axes.set_xscale("log")
        self._key: list[tuple[str, str, str]] = []
        self._tips: dict[str, Sequence[str]] = {}

    def series(self, place: int, name: str) -> dict[str, Any]:
        """Adds it to the key, and gives its look."""
        colour, marker = to_hex(f"C{place}"), list(MARKERS)[place % len(MARKERS)]
        self._key.append((colour, MARKERS[marker], name))
        return {"color": colour, "marker": marker, "markersize": 5}

    def points(self, tips: Mapping[str, tuple[float, float]], **look: Any) -> None:
        """Each point shows its text when it is pointed at."""
        group = f"points-{len(self._tips)}"
        self._tips[group] = list(tips)
        places = zip(*tips.values(), strict=True)
        self.axes.plot(*places, linestyle="", gid=group, clip_on=False, **look)

    def finish(self, xlabel: str, ylabel: str) -> Plot:
        axes = self.axes
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
            axis.set_minor_locator(NullLocator())
            low, high = axis.get_view_interval()
            if axis.get_scale() == "log":
                steps = (1, 2, 5) if high / low < 100 else (1,)
                axis.set_major_locator(LogLocator(subs=steps, numticks=9))
        axes.tick_params(labelsize=9)
        axes.grid(alpha=0.25)
        text = io.BytesIO()
        with without_formulas, _text_as_text, warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")
            axes.set(xlabel=escaped(xlabel), ylabel=escaped(ylabel))
            self._figure.savefig(text, format="svg")
        return Plot(self._inline(ElementTree.fromstring(text.getvalue())), self._key)

    def _inline(self, svg: ElementTree.Element) -> str:
        """Without namespaces and repeated ids, which a page does not take, and with the tips."""
        for node in svg.iter():
            node.tag = node.tag.rpartition("}")[2]
            node.attrib = {name.rpartition("}")[2]: value for name, value in node.attrib.items()}
        svg[:] = [node for node in svg if node.tag != "metadata"]
        for group in svg.findall(".//g"):
            tips = self._tips.get(group.attrib.pop("id", ""), ())
            for marker, tip in zip(group.findall(".//use"), tips, strict=False):
                ElementTree.SubElement(marker, "title").text = escaped(tip)
        return ElementTree.tostring(svg, encoding="unicode")


def cactus(families: Sequence[FamilySummary], backends: Sequence[str]) -> Plot | None:
    """How many instances each back end proves within a given time."""
    runs: dict[str, dict[str, Runs]] = {backend: {} for backend in backends}
    for family in families:
        for instance, by_backend in family.runs.items():
            for backend, own in by_backend.items():
                runs[backend][f"{family.title} {instance}"] = own
    times = {
        backend: sorted((each.seconds(), name) for name, each in own.items() if each.solved == 1)
        for backend, own in runs.items()
    }
    every = [seconds for seconds, _ in itertools.chain(*times.values())]
    if not every:
        return None
    canvas = _Canvas(5.6, 4.2)
    for place, (backend, proofs) in enumerate(times.items()):
        if not runs[backend]:
            continue
        look = canvas.series(place, f"{backend}: {len(proofs)}")
        limit = max(each.limits.seconds for each in runs[backend].values())
        ends = [*(seconds for seconds, _ in proofs), limit if limit < math.inf else max(every)]
        counts = [*range(1, len(proofs) + 1), len(proofs)]
        canvas.axes.step(ends, counts, where="post", color=look["color"])
        tips = {
            f"{name}: {backend}, {seconds:.3g} s": (seconds, count)
            for count, (seconds, name) in enumerate(proofs, 1)
        }
        canvas.points(tips, **look | {"markersize": 4})
    total = sum(len(family.runs) for family in families)
    latest = max(canvas.axes.get_xlim()[1], 10 * min(every))
    canvas.axes.set(xlim=(min(every) / MARGIN, latest), ylim=(0, total * 1.05))
    canvas.axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    return canvas.finish("seconds", f"instances proven, of {total}")


def scatter(families: Sequence[FamilySummary], backend: str) -> Plot | None:
    """The back end's time against that of its fastest rival. A hollow point lacks some proof."""
    by_family = {family.title: own for family in families if (own := family.races(backend))}
    races = list(itertools.chain(*map(dict.items, by_family.values())))
    if not races:
        return None
    times = [runs.seconds() for _, race in races for runs in race]
    span = min(times) / MARGIN, max(*times, 10 * min(times)) * MARGIN
    canvas = _Canvas(5.6, 5.13)
    for place, (title, own) in enumerate(by_family.items()):
        look = canvas.series(place, title)
        for is_proven, face in ((True, look["color"]), (False, "white")):
            tips = {
                f"{name}: {_result(race.own)}; {_result(race.rival)}": _point(race)
                for name, race in own.items()
                if is_proven == all(runs.solved == 1 for runs in race)
            }
            canvas.points(tips, markerfacecolor=face, alpha=0.85, **look)
    for speedup, style in ((1, "-"), (10, ":"), (0.1, ":")):
        line = [end / speedup for end in span]
        canvas.axes.plot(span, line, color="grey", linestyle=style, linewidth=0.8, zorder=0)
    canvas.axes.set(yscale="log", xlim=span, ylim=span)
    _name_points(canvas.axes, races, span)
    rivals = {race.rival.backend for _, race in races}
    rival = rivals.pop() if len(rivals) == 1 else "fastest rival"
    return canvas.finish(f"{rival}, seconds", f"{backend}, seconds")


def _point(race: Race) -> tuple[float, float]:
    return race.rival.seconds(), race.own.seconds()


def _result(runs: Runs) -> str:
    return f"{runs.backend} {outcome(runs)}"


def _name_points(axes: Axes, races: list[tuple[str, Race]], span: tuple[float, float]) -> None:
    """Those furthest from a draw go first, losses before wins. A name covers no point or name."""

    def place(race: Race) -> list[float]:
        return [math.log(value / span[0], span[1] / span[0]) for value in _point(race)]

    races = sorted(races, key=lambda pair: -abs(math.log(pair[1].speedup)))
    losses = [pair for pair in races if pair[1].speedup < 1][: MOST_NAMED // 2]
    # The left end, right end and height of each, as shares of the axes.
    taken = [(x - 0.008, x + 0.008, y) for x, y in (place(race) for _, race in races)]
    for name, race in (losses + [pair for pair in races if pair not in losses])[:MOST_NAMED]:
        text = escaped(name if len(name) <= 24 else f"{name[:23]}…")
        (x, y), width = place(race), 0.0135 * len(text)
        for side, shift, rise in _PLACES_FOR_A_NAME:
            left = x + shift - width * (side == "right")
            if 0 < left < 1 - width and not any(
                abs(y + rise - height) < 0.026 and left < end and start < left + width
                for start, end, height in taken
            ):
                taken.append((left, left + width, y + rise))
                look: dict[str, Any] = {"ha": side, "va": "center", "parse_math": False}
                axes.text(x + shift, y + rise, text, size=7.5, transform=axes.transAxes, **look)
                break


def objectives(rows: Sequence[Row], backends: Sequence[str]) -> Plot:
    """The best objective of each run of one instance, from its first solution to its end."""
    canvas = _Canvas(4.2, 2.9)
    settings: dict[tuple[str, Limits], list[Row]] = {}
    for row in rows:
        settings.setdefault((row.backend, Limits.of(row)), []).append(row)
    is_even = len({limits for _, limits in settings}) == 1
    for (backend, limits), own in settings.items():
        name = backend if is_even else f"{backend} ({limits})"
        look = canvas.series(backends.index(backend), f"{name}: {outcome(Runs(own))}")
        for row in own:
            if row.improvements:
                seconds = [max(point.seconds, CLOCK_SECONDS) for point in row.improvements]
                values = [float(point.objective) for point in row.improvements]
                end = max(row.total_s, seconds[-1]), values[-1]
                line = [*seconds, end[0]], [*values, end[1]]
                canvas.axes.step(*line, where="post", color=look["color"], linewidth=1.3)
                face = look["color"] if row.answer.conclusive else "white"
                tip = f"{name}, seed {row.seed}: {row.objective}"
                canvas.points({tip: end}, markerfacecolor=face, **look)
    values = [point.objective for row in rows for point in row.improvements]
    if 0 < 10 * min(values) < max(values):
        canvas.axes.set_yscale("log")
    else:
        is_whole = all(isinstance(value, int) for value in values)
        canvas.axes.yaxis.set_major_locator(MaxNLocator(5, integer=is_whole, min_n_ticks=1))
    first, last = canvas.axes.get_xlim()
    canvas.axes.set_xlim(min(first, last / 10), last)
    return canvas.finish("seconds", "")
