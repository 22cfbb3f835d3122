"""Choose the most profitable items that fit within one or several capacities."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import numpy as np

import unanim as cp
from unanim.models.base.checks import MAX_ENTRIES, MAX_ITEMS, Integers, check_range, seeded
from unanim.models.base.instance import Built, Instance, presenting
from unanim.models.formats import knapsacks
from unanim.models.formats.text import Text
from unanim.models.pictures.drawing import listing
from unanim.plotting import colour

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_LABELLED = 60


@dataclass(frozen=True, eq=False)
class Knapsack(Instance):
    profits: Integers
    weights: Integers
    """One row per capacity, one column per item."""
    capacities: Integers

    def build(self) -> Built:
        model = cp.Model()
        taken = model.bool_vars(len(self.profits), name="taken")
        model.add((taken * self.weights).sum(axis=1) <= self.capacities, name="capacities")
        model.maximize((taken * self.profits).sum())
        return presenting(model, self.draw, self.paint, taken=taken)

    def paint(self, taken: Integers, axes: "Axes") -> None:
        """Each item by its profit and its weight: with several capacities, its mean share."""
        shares = 100 / np.maximum(self.capacities, 1)
        single = len(shares) == 1
        sizes = self.weights[0] if single else shares @ self.weights / len(shares)
        few = len(taken) <= MAX_LABELLED
        for name, items, shade in (("left", taken == 0, "silver"), ("taken", taken > 0, colour(0))):
            label = f"{name}: {items.sum():,}"
            axes.scatter(sizes[items], self.profits[items], 50 if few else 8, shade, label=label)
        for item, point in enumerate(zip(sizes, self.profits, strict=True) if few else (), 1):
            axes.annotate(str(item), point, xytext=(5, 4), textcoords="offset points", fontsize=8)
        fullest = (self.weights @ taken * shares).argmax()
        load = f"{self.weights[fullest] @ taken}/{self.capacities[fullest]}"
        axes.set(
            title=f"profit {self.profits @ taken}, {'load' if single else 'fullest load'} {load}",
            xlabel="weight" if single else "mean share of the capacities, %",
            ylabel="profit",
        )
        axes.legend(loc="upper left", bbox_to_anchor=(1.01, 1), frameon=False, reverse=True)

    def draw(self, taken: Integers) -> str:
        loads = map("{}/{}".format, self.weights @ taken, self.capacities)
        items = listing("items", np.flatnonzero(taken) + 1)
        return f"profit {self.profits @ taken}\n{listing('load', loads)}\n{items}"


def make(
    items: Annotated[int, "the number of items"] = 12,
    rows: Annotated[int, "the number of capacities, each half of its total weight"] = 1,
    seed: Annotated[int, "picks the profits and weights"] = 0,
) -> Knapsack:
    check_range("items", items, 1, MAX_ITEMS)
    check_range("rows", rows, 1, MAX_ENTRIES // items)
    random = seeded(seed)
    weights = random.randint(1, 100, (rows, items))
    return Knapsack(random.randint(1, 100, items), weights, weights.sum(axis=1) // 2)


def read(path: str | Path) -> list[Knapsack]:
    return [Knapsack(*data) for data in knapsacks.parse(Text.read(path))]
