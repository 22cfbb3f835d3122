"""The data and solver flags for each MiniZinc model. Indices in the data count from 1."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from math import isqrt
from typing import Any, Literal

import numpy as np

from unanim.benchmarks.peers import preparation
from unanim.models.colouring import Colouring
from unanim.models.golomb import Golomb
from unanim.models.jobshop import JobShop
from unanim.models.knapsack import Knapsack
from unanim.models.queens import Queens
from unanim.models.rcpsp import Project
from unanim.models.sudoku import Sudoku
from unanim.models.tsp import Tour

Flags = Mapping[str, tuple[str, ...]]

RESTARTS: tuple[str, ...] = ("-restart", "geometric", "-nogoods", "true")
FREE_SEARCH: tuple[str, ...] = ("-f",)
NO_LEARNING: tuple[str, ...] = ("--lazy", "off")


@dataclass(frozen=True)
class Input:
    data: dict[str, object]
    flags: Flags = field(default_factory=dict)
    goal: Literal["minimize", "maximize", "satisfy"] = "minimize"
    objective_to_beat: int | None = None
    solution_to_beat: list[int] | None = None
    """A greedy solution, which stands unless the model finds a strictly better one."""

    @property
    def optimising(self) -> bool:
        return self.goal != "satisfy"


def _sets(groups: list[list[int]]) -> list[object]:
    return [{"set": [member + 1 for member in group]} for group in groups]


def _schedule(windows: preparation.Windows, data: dict[str, object], flags: Flags) -> Input:
    data |= {
        "duration": windows.durations,
        "earliest": windows.heads,
        "latest": windows.latest,
        "last": _sets([np.flatnonzero(windows.tails == 0).tolist()])[0],
        "before": windows.precedences[:, 0] + 1,
        "after": windows.precedences[:, 1] + 1,
        "horizon": windows.horizon,
        "reached": windows.greedy is not None,
    }
    if windows.greedy is None:
        return Input(data, flags)
    return Input(data, flags, "minimize", windows.horizon, windows.greedy.tolist())


def jobshop(shop: JobShop, counting: bool) -> Input:
    data: dict[str, object] = {"machines": _sets(preparation.machine_tasks(shop))}
    flags = {"gecode": RESTARTS, "chuffed": (*FREE_SEARCH, "--sbps")}
    return _schedule(preparation.shop_windows(shop), data, flags)


def rcpsp(project: Project, counting: bool) -> Input:
    pairs = preparation.exclusive_pairs(project) + 1
    data: dict[str, object] = {
        "demand": project.demands * (project.durations > 0),
        "capacity": project.capacities,
        "one": pairs[:, 0],
        "other": pairs[:, 1],
    }
    flags = {"gecode": RESTARTS, "chuffed": FREE_SEARCH}
    return _schedule(preparation.project_windows(project), data, flags)


def colouring(graph: Colouring, counting: bool) -> Input:
    palette = preparation.palette(graph, counting)
    optimising = graph.colours is None
    data: dict[str, object] = {
        "size": palette.size,
        "order": [vertex + 1 for vertex in palette.order],
        "fixed": len(palette.clique),
        "cliques": _sets(palette.cliques),
        "optimising": optimising,
    }
    flags = {"chuffed": FREE_SEARCH}
    if optimising:
        return Input(data, flags, "minimize", palette.size, palette.greedy)
    return Input(data, flags, goal="satisfy")


def queens(instance: Queens, counting: bool) -> Input:
    restarts = ("-restart", "linear", "-restart-scale", "500", "-c-d", "50")
    flags = {"chuffed": NO_LEARNING} if counting else {"gecode": restarts}
    return Input({"n": instance.n, "counting": counting}, flags, goal="satisfy")


def sudoku(instance: Sudoku, counting: bool) -> Input:
    data: dict[str, object] = {"box": isqrt(len(instance.givens)), "givens": instance.givens}
    return Input(data, {"chuffed": FREE_SEARCH}, goal="satisfy")


def golomb(instance: Golomb, counting: bool) -> Input:
    return Input({"marks": instance.marks}, {"chuffed": NO_LEARNING})


def knapsack(instance: Knapsack, counting: bool) -> Input:
    # The scaled row must stay within the solvers' 32-bit integers.
    scale = max(1, min(1000, 2**29 // max(1, int(instance.profits.sum()))))
    prices = preparation.capacity_prices(instance, scale)
    costs = prices @ instance.weights
    return Input(
        {
            "profit": instance.profits,
            "weight": instance.weights,
            "capacity": instance.capacities,
            "order": np.argsort(costs / instance.profits.clip(1), kind="stable") + 1,
            "reduced": scale * instance.profits - costs,
            "ceiling": prices @ instance.capacities,
            "scale": scale,
        },
        goal="maximize",
    )


def tsp(tour: Tour, counting: bool) -> Input:
    return Input({"distance": tour.distances})


INPUTS: dict[type, Callable[[Any, bool], Input]] = {
    Colouring: colouring,
    Golomb: golomb,
    JobShop: jobshop,
    Knapsack: knapsack,
    Project: rcpsp,
    Queens: queens,
    Sudoku: sudoku,
    Tour: tsp,
}
"""Each function has the name of its model's file."""
