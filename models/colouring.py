"""Colour a graph so that neighbours differ, with the fewest colours or a given number."""

from dataclasses import dataclass
from math import isqrt
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import numpy as np

import unanim as cp
from unanim import plotting
from unanim.models.base.checks import MAX_ENTRIES, MAX_ITEMS, Integers, check_range, seeded
from unanim.models.base.instance import Built, Instance
from unanim.models.formats import dimacs
from unanim.models.formats.text import Text
from unanim.models.pictures.drawing import listing

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Colours = Annotated[int | None, "allow this many colours, instead of finding the fewest"]

STATES = ("WA", "NT", "SA", "Q", "NSW", "V", "T")
BORDERS = ("WA NT", "WA SA", "NT SA", "NT Q", "SA Q", "SA NSW", "SA V", "Q NSW", "NSW V")
MAX_LABELLED = 64
MAX_DRAWN_EDGES = 20_000


@dataclass(frozen=True, eq=False)
class Colouring(Instance):
    vertices: int
    edges: Integers
    """Pairs of vertices, counted from 0."""
    colours: int | None = None
    labels: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.colours is not None:
            check_range("colours", self.colours, 1, MAX_ITEMS)

    def build(self) -> Built:
        # One colour more than a vertex has neighbours is always enough.
        enough = int(np.bincount(self.edges.ravel(), minlength=1).max()) + 1
        model = cp.Model()
        colour = model.int_vars(0, (self.colours or enough) - 1, self.vertices, name="colour")
        model.add(colour[self.edges[:, 0]] != colour[self.edges[:, 1]], name="neighbours")
        if self.colours is None:
            model.minimize(cp.max(colour) + 1)
        return Built(
            model,
            {"colour": colour},
            lambda result: self.draw(result[colour]),
            paint=lambda result, axes: self.paint(result[colour], axes),
            names={"colour": self.labels} if self.labels else None,
        )

    def paint(self, colour: Integers, axes: "Axes") -> None:
        """The vertices on a circle, in one arc for each colour."""
        used, groups = np.unique(colour, return_inverse=True)
        gap = max(self.vertices / len(used) / 5, 0.5)
        places = colour.argsort(kind="stable").argsort() + gap * groups
        angles = 2 * np.pi * places / (self.vertices + gap * len(used))
        points = np.column_stack([np.sin(angles), np.cos(angles)])
        step = len(self.edges) // MAX_DRAWN_EDGES + 1
        edges = self.edges[::step]
        # A NaN lifts the pen between edges.
        strokes = np.insert(points[edges], 2, np.nan, axis=1).reshape(-1, 2)
        width = min(1, 8 / np.sqrt(len(edges) + 1))
        axes.plot(*strokes.T, color="grey", linewidth=width, zorder=0)
        size = np.clip((900 / self.vertices) ** 2, 12, 900)
        axes.scatter(
            points[:, 0], points[:, 1], s=size, c=[plotting.colour(group) for group in groups]
        )
        if self.vertices <= MAX_LABELLED:
            for label, (x, y) in zip(self._labels(), points, strict=True):
                axes.text(x, y, label, ha="center", va="center", fontsize=min(10, size**0.5 / 2))
        sample = f"; one edge in {step:,} is drawn" if step > 1 else ""
        axes.set(title=f"colours {len(used)}{sample}", xlim=(-1.12, 1.12), ylim=(-1.12, 1.12))
        axes.set_aspect("equal")
        axes.set_axis_off()

    def _labels(self) -> list[str]:
        return list(map(str, self.labels or range(1, self.vertices + 1)))

    def draw(self, colour: Integers) -> str:
        labels = np.array(self._labels())
        lines = [listing(f"colour {used}", labels[colour == used]) for used in np.unique(colour)]
        return "\n".join([f"colours {len(lines)}", *lines])


def make(
    colours: Colours = None,
    vertices: Annotated[int | None, "the size of a random graph, instead of Australia"] = None,
    density: Annotated[int | None, "the percentage of its pairs that are edges; else 30"] = None,
    seed: Annotated[int | None, "picks its edges"] = None,
) -> Colouring:
    if vertices is None:
        if density is not None or seed is not None:
            raise cp.ModelError("density and seed describe a random graph; give vertices too")
        edges = [[STATES.index(state) for state in border.split()] for border in BORDERS]
        return Colouring(len(STATES), np.array(edges), colours, STATES)
    density = 30 if density is None else density
    check_range("vertices", vertices, 1, isqrt(MAX_ENTRIES))
    check_range("density", density, 0, 100)
    joined = seeded(seed or 0).rand(vertices, vertices) * 100 < density
    return Colouring(vertices, np.argwhere(np.triu(joined, 1)), colours)


def read(path: str | Path, colours: Colours = None) -> Colouring:
    vertices, edges = dimacs.parse(Text.read(path))
    return Colouring(vertices, edges, colours)
