"""The bounds and greedy solutions with which an expert would tighten a model."""

import heapq
from dataclasses import dataclass
from graphlib import TopologicalSorter
from itertools import count

import numpy as np

from unanim.models.base.checks import Integers
from unanim.models.colouring import Colouring
from unanim.models.jobshop import JobShop
from unanim.models.knapsack import Knapsack
from unanim.models.rcpsp import Project
from unanim.models.tsp import Tour

CLIQUE_STARTS = 30
PRICING_ROUNDS = 30


@dataclass(frozen=True)
class Windows:
    """Tasks, numbered flat, with the time that must pass before and after each."""

    durations: Integers
    precedences: Integers
    heads: Integers
    tails: Integers
    greedy: Integers | None
    """The starts of a quick schedule; None if a task fits no resource."""

    @property
    def horizon(self) -> int:
        if self.greedy is None:
            return int(self.durations.sum())
        return int((self.greedy + self.durations).max())

    @property
    def latest(self) -> Integers:
        return self.horizon - self.tails - self.durations


def shop_windows(shop: JobShop) -> Windows:
    """Dispatches whichever job can start first, and of those the one with most work left."""
    jobs, steps = shop.durations.shape
    ends = shop.durations.cumsum(axis=1)
    heads = ends - shop.durations
    starts = np.zeros_like(ends)
    machine_free = np.zeros(shop.machines.max() + 1, dtype=np.int64)
    job_free, done = np.zeros((2, jobs), dtype=np.int64)
    for _ in range(jobs * steps):
        waiting = np.flatnonzero(done < steps)
        ready = np.maximum(job_free[waiting], machine_free[shop.machines[waiting, done[waiting]]])
        job = waiting[np.lexsort((heads[waiting, done[waiting]] - ends[waiting, -1], ready))[0]]
        step = job, done[job]
        starts[step] = ready.min()
        job_free[job] = machine_free[shop.machines[step]] = starts[step] + shop.durations[step]
        done[job] += 1
    before = np.arange(jobs * steps).reshape(jobs, steps)[:, :-1].ravel()
    pairs = np.column_stack([before, before + 1])
    tails = ends[:, -1:] - ends
    return Windows(shop.durations.ravel(), pairs, heads.ravel(), tails.ravel(), starts.ravel())


def machine_tasks(shop: JobShop) -> list[list[int]]:
    """The operations that occupy each machine."""
    busy = shop.durations > 0
    return [
        np.flatnonzero(busy & (shop.machines == machine)).tolist()
        for machine in np.unique(shop.machines[busy])
    ]


def project_windows(project: Project) -> Windows:
    durations = project.durations
    predecessors: dict[int, list[int]] = {task: [] for task in range(len(durations))}
    for before, after in project.precedences.tolist():
        predecessors[after].append(before)
    order = list(TopologicalSorter(predecessors).static_order())
    heads, tails = np.zeros((2, len(durations)), dtype=np.int64)
    for task in order:
        heads[task] = (heads + durations)[predecessors[task]].max(initial=0)
    for task in reversed(order):
        earlier = predecessors[task]
        tails[earlier] = np.maximum(tails[earlier], tails[task] + durations[task])
    order.sort(key=lambda task: -tails[task] - durations[task])
    greedy = _serial_schedule(project, order, predecessors)
    return Windows(durations, project.precedences, heads, tails, greedy)


def _serial_schedule(
    project: Project, order: list[int], predecessors: dict[int, list[int]]
) -> Integers | None:
    """Puts each task, in this order, at the first time at which it fits."""
    durations = project.durations
    free = np.tile(project.capacities, (durations.sum(), 1))
    starts = np.zeros_like(durations)
    for task in order:
        demand, duration = project.demands[:, task], durations[task]
        if duration and (demand > project.capacities).any():
            return None
        start = (starts + durations)[predecessors[task]].max(initial=0)
        while len(full := np.flatnonzero((free[start : start + duration] < demand).any(axis=1))):
            start += full[-1] + 1
        free[start : start + duration] -= demand
        starts[task] = start
    return starts


def exclusive_pairs(project: Project) -> Integers:
    """The pairs of tasks that together need more of some resource than there is."""
    demands = project.demands * (project.durations > 0)
    joint = demands[:, :, None] + demands[:, None, :]
    clash = (joint > project.capacities[:, None, None]).any(axis=0)
    busy = project.durations > 0
    return np.argwhere(np.triu(clash & np.outer(busy, busy), 1))


def capacity_prices(knapsack: Knapsack, scale: int) -> Integers:
    """Prices per unit of each capacity, times `scale`, that make a low Lagrangian bound.

    Any prices give a valid bound. Those for one row are the best; for more, each is set in turn.
    """
    prices = np.zeros(len(knapsack.capacities))
    for _ in range(PRICING_ROUNDS if len(prices) > 1 else 1):
        for row, weights in enumerate(knapsack.weights):
            prices[row] = 0
            gains = (knapsack.profits - prices @ knapsack.weights).clip(0) / weights.clip(1)
            order = np.argsort(-gains)
            left_out = order[weights[order].cumsum() > knapsack.capacities[row]]
            prices[row] = gains[left_out].max(initial=0)
    return np.rint(prices * scale).astype(np.int64)


def nearest_neighbours(tour: Tour) -> dict[int, int]:
    """The successors in the tour that always goes to the nearest city not yet visited."""
    successors = {}
    city, unvisited = 0, np.arange(1, len(tour.distances))
    while len(unvisited):
        successors[city] = int(unvisited[tour.distances[city, unvisited].argmin()])
        city = successors[city]
        unvisited = unvisited[unvisited != city]
    return successors | {city: 0}


@dataclass(frozen=True)
class Palette:
    """What is known of a graph's colourings before search."""

    size: int
    clique: list[int]
    """Vertices that may be given the colours 0, 1, ... in order."""
    cliques: list[list[int]]
    """Cliques that between them cover all edges."""
    order: list[int]
    """All vertices, the clique's first, as saturation-degree colouring took them."""
    greedy: list[int] | None
    """A colouring within `size` that agrees with the clique and order, if one was found."""


def palette(graph: Colouring, counting: bool) -> Palette:
    neighbours: list[set[int]] = [set() for _ in range(graph.vertices)]
    for one, other in graph.edges.tolist():
        neighbours[one].add(other)
        neighbours[other].add(one)
    by_degree = sorted(range(graph.vertices), key=lambda vertex: -len(neighbours[vertex]))
    masks = [sum(1 << other for other in others) for others in neighbours]
    clique = max((_grow(start, neighbours, masks) for start in by_degree[:CLIQUE_STARTS]), key=len)
    colours = _saturation_colouring(clique, neighbours)
    needed = max(colours.values()) + 1
    size = graph.colours or needed
    greedy = [colours[vertex] for vertex in range(graph.vertices)]
    return Palette(
        size,
        [] if counting else clique,
        _edge_cover(clique, by_degree, neighbours),
        list(colours),
        greedy if needed <= size and not counting else None,
    )


def _grow(start: int, neighbours: list[set[int]], masks: list[int]) -> list[int]:
    """A clique that always takes the vertex which leaves most candidates."""
    clique, candidates, mask = [start], set(neighbours[start]), masks[start]
    while candidates:
        _, best = max(((masks[vertex] & mask).bit_count(), vertex) for vertex in candidates)
        clique.append(best)
        candidates &= neighbours[best]
        mask &= masks[best]
    return clique


def _edge_cover(first: list[int], order: list[int], neighbours: list[set[int]]) -> list[list[int]]:
    uncovered = [set(others) for others in neighbours]
    cliques = []

    def cover(clique: list[int]) -> None:
        cliques.append(clique)
        for member in clique:
            uncovered[member].difference_update(clique)

    cover(first)
    for vertex in order:
        while uncovered[vertex]:
            clique, candidates = [vertex], set(neighbours[vertex])
            while candidates:
                clique.append(min(candidates & uncovered[vertex] or candidates))
                candidates &= neighbours[clique[-1]]
            cover(clique)
    return cliques


def _saturation_colouring(clique: list[int], neighbours: list[set[int]]) -> dict[int, int]:
    """Brélaz's heuristic, started from the clique."""
    colours: dict[int, int] = {}
    seen: list[set[int]] = [set() for _ in neighbours]
    queue = [(0, -len(others), vertex) for vertex, others in enumerate(neighbours)]
    queue += [(-len(neighbours), place, vertex) for place, vertex in enumerate(clique)]
    heapq.heapify(queue)
    while len(colours) < len(neighbours):
        *_, vertex = heapq.heappop(queue)
        if vertex in colours:
            continue
        colour = colours[vertex] = next(free for free in count() if free not in seen[vertex])
        for other in neighbours[vertex]:
            if other not in colours and colour not in seen[other]:
                seen[other].add(colour)
                heapq.heappush(queue, (-len(seen[other]), -len(neighbours[other]), other))
    return colours
