"""Choose the most profitable items that fit within one or several capacities."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import numpy as np

import unanim as cp
from unanim.models.base.checks import MAX_ENTRIES, MAX_ITEMS, Integers, check_range, seeded
from unanim.models.base.drawing import listing
from unanim.models.base.instance import Built, Instance
from unanim.models.formats import knapsacks
from unanim.models.formats.text import Text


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
        return Built(model, {"taken": taken}, lambda result: self.draw(result[taken]))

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
