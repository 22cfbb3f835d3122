"""Routes drawn on a map."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from unanim.plotting import colour
from unanim.support.text import escaped

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Points = NDArray[np.float64]

MAX_LABELLED = 110
MAX_IN_LEGEND = 24
LANDMARKS = 200


def paint_routes(
    axes: Axes,
    routes: Mapping[str, Sequence[int]],
    labels: Sequence[object],
    distances: NDArray[Any],
    points: Points | None = None,
    depots: Sequence[int] = (),
) -> None:
    """Draw named walks over the places. Without points, the distances suggest where those lie."""
    if points is None:
        points = layout(distances)
        axes.set(xticks=[], yticks=[], xlabel="places laid out by their distances")
    few = len(points) <= MAX_LABELLED
    dots: dict[str, Any] = {"marker": "o", "markersize": 5 if few else 1.5}
    drawn = []
    for number, walk in enumerate(routes.values()):
        drawn += axes.plot(*points[list(walk)].T, color=colour(number), linewidth=1.4, **dots)
        if few and len(walk) > 1:
            _arrows(axes, points[list(walk)], colour(number))
    names = list(map(escaped, routes))
    left_out = np.ones(len(points), dtype=bool)
    left_out[[*depots, *(place for walk in routes.values() for place in walk)]] = False
    if len(routes) > MAX_IN_LEGEND:
        drawn, names = [], []
    for name, places, style in (
        ("depot", list(depots), {"marker": "s", "markersize": 9, "color": "black"}),
        ("not visited", np.flatnonzero(left_out), {"marker": "x", "color": "grey"}),
    ):
        if len(places):
            drawn += axes.plot(*points[places].T, linestyle="", zorder=3, **style)
            names.append(name)
    for label, point in zip(labels, points, strict=True) if few else ():
        text = escaped(str(label))
        axes.annotate(text, point, xytext=(5, 4), textcoords="offset points", fontsize=8)
    if len(names) > 1:
        axes.legend(drawn, names, loc="upper left", bbox_to_anchor=(1.01, 1), frameon=False)
    axes.set_aspect("equal", adjustable="datalim")


def _arrows(axes: Axes, walk: Points, shade: str) -> None:
    """Show the direction of travel on the first leg and on the longest."""
    legs = np.diff(walk, axis=0)
    for leg in {0, int(np.hypot(*legs.T).argmax())}:
        tail, head = (walk[leg] + share * legs[leg] for share in (0.45, 0.55))
        look = {"arrowstyle": "-|>", "color": shade, "shrinkA": 0, "shrinkB": 0}
        axes.annotate("", head, tail, arrowprops={**look, "mutation_scale": 14})


def layout(distances: NDArray[Any]) -> Points:
    """Points in the plane about this far apart: classical scaling, from a sample of landmarks."""
    chosen = np.unique(np.linspace(0, len(distances) - 1, LANDMARKS).astype(int))
    squares = np.square((distances[chosen] + distances[:, chosen].T.astype(float)) / 2)
    among = squares[:, chosen]
    means = among.mean(axis=1, keepdims=True)
    sizes, directions = np.linalg.eigh((means + means.T - among - among.mean()) / 2)
    points = np.zeros((len(distances), 2))
    for axis, (size, direction) in enumerate(zip(sizes[:-3:-1], directions.T[::-1], strict=False)):
        if size > 1e-9 * sizes[-1] > 0:
            points[:, axis] = direction @ (means - squares) / (2 * np.sqrt(size))
    return points
