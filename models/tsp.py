"""Find the shortest round trip through all cities."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import numpy as np

import unanim as cp
from unanim.models.base import metrics
from unanim.models.base.checks import Integers, check_range, seeded
from unanim.models.base.instance import Built, Instance, presenting
from unanim.models.formats import tsplib
from unanim.models.formats.text import Text
from unanim.models.pictures.drawing import listing
from unanim.routing.maps import Points, paint_routes

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False)
class Tour(Instance):
    distances: Integers
    """From the row's city to the column's; the two directions may differ."""
    points: Points | None = None
    """Where to draw the cities."""
    fixed_edges: tuple[tuple[int, int], ...] = ()
    """Pairs of cities that the tour must join."""
    is_directed: bool = False
    """Whether it must take each fixed edge from its first city to its second."""

    def build(self) -> Built:
        cities = len(self.distances)
        model = cp.Model()
        successors = model.int_vars(0, cities - 1, cities, name="successors")
        model.add(cp.circuit(successors), name="one tour")
        for one, other in self.fixed_edges:
            forth, back = successors[one] == other, successors[other] == one
            model.add(forth if self.is_directed else forth | back, name="fixed edges")
        legs = [cp.element(self.distances[city], successors[city]) for city in range(cities)]
        model.minimize(cp.sum(legs))
        return presenting(model, self.draw, self.paint, successors=successors)

    def draw(self, successors: Integers) -> str:
        route = _walk(successors)
        return f"{self._length(route)}\n" + listing("tour", np.add(route, 1), " > ")

    def paint(self, successors: Integers, axes: "Axes") -> None:
        route = _walk(successors)
        paint_routes(axes, {"tour": route}, range(1, len(route)), self.distances, self.points)
        axes.set_title(self._length(route))

    def _length(self, route: list[int]) -> str:
        return f"length {self.distances[route[:-1], route[1:]].sum()}"


def _walk(successors: Integers) -> list[int]:
    route = [0]
    for _ in successors:
        route.append(successors[route[-1]])
    return route


def make(
    cities: Annotated[int, "the number of cities, scattered over a square"] = 7,
    seed: Annotated[int, "picks their places"] = 0,
) -> Tour:
    check_range("cities", cities, 1, tsplib.MAX_CITIES)
    points = seeded(seed).rand(cities, 2) * 1000
    return Tour(metrics.distances(points, "EUC_2D"), points)


def read(path: str | Path) -> Tour:
    return Tour(*tsplib.parse(Text.read(path)))
