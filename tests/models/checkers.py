"""Checks of solutions, and brute-force optima, that share nothing with the models."""

from itertools import combinations, permutations, product
from math import isqrt

import numpy as np


def queens(instance, columns):
    assert sorted(columns) == list(range(instance.n))
    for (row, column), (other_row, other_column) in combinations(enumerate(columns), 2):
        assert abs(column - other_column) != other_row - row


def sudoku(instance, values):
    side = len(instance.givens)
    box = isqrt(side)
    cells = dict(zip(product(range(side), repeat=2), values, strict=True))
    for (row, column), value in cells.items():
        assert 1 <= value <= side
        assert instance.givens[row][column] in (0, value)
    for unit in (lambda r, c: r, lambda r, c: c, lambda r, c: (r // box, c // box)):
        assert len({(unit(*cell), value) for cell, value in cells.items()}) == side * side


def golomb(instance, marks):
    distances = [right - left for left, right in combinations(marks, 2)]
    assert len(marks) == instance.marks
    assert min(distances) > 0
    assert len(set(distances)) == len(distances)
    return marks[-1] - marks[0]


def colouring(instance, colours):
    assert len(colours) == instance.vertices
    assert all(colours[one] != colours[other] for one, other in instance.edges)
    if instance.colours is not None:
        assert set(colours) <= set(range(instance.colours))
        return None
    return len(set(colours))


def knapsack(instance, taken):
    assert set(taken) <= {0, 1}
    assert _fits(instance, taken)
    return int(np.dot(instance.profits, taken))


def _fits(instance, taken):
    return all(np.dot(instance.weights, taken) <= instance.capacities)


def tsp(instance, successors):
    city, visited, length = 0, set(), 0
    while city not in visited:
        visited.add(city)
        length += instance.distances[city][successors[city]]
        city = successors[city]
    assert (city, len(visited)) == (0, len(instance.distances))
    return length


def jobshop(instance, starts):
    return _makespan(*_shop_as_project(instance), starts)


def rcpsp(instance, starts):
    return _makespan(*_project(instance), starts)


def _project(instance):
    return instance.durations, instance.demands, instance.capacities, instance.precedences


def _shop_as_project(shop):
    machines = shop.machines.ravel()
    steps = shop.machines.shape[1]
    chains = [(task - 1, task) for task in range(len(machines)) if task % steps]
    demands = np.array([machines == machine for machine in set(machines)], dtype=int)
    return shop.durations.ravel(), demands, np.ones(len(demands)), chains


def _makespan(durations, demands, capacities, precedences, starts):
    starts = np.array(starts)
    ends = starts + durations
    assert min(starts) >= 0
    assert all(ends[before] <= starts[after] for before, after in precedences)
    for time in starts:
        assert all(demands[:, (starts <= time) & (time < ends)].sum(axis=1) <= capacities)
    return max(ends)


def _shortest_schedule(durations, demands, capacities, precedences):
    """Some order of placing each task as early as it fits gives an optimal schedule."""
    best = durations.sum()
    for order in permutations(range(len(durations))):
        if any(order.index(before) > order.index(after) for before, after in precedences):
            continue
        free = np.tile(capacities, (durations.sum(), 1))
        ends = {}
        for task in order:
            start = max((ends[before] for before, after in precedences if after == task), default=0)
            while (free[start : start + durations[task]] < demands[:, task]).any():
                start += 1
            ends[task] = start + durations[task]
            free[start : ends[task]] -= demands[:, task]
        best = min(best, max(ends.values()))
    return best


def colourings(instance, colours):
    return [
        choice
        for choice in product(range(colours), repeat=instance.vertices)
        if all(choice[one] != choice[other] for one, other in instance.edges)
    ]


def _shortest_tour(instance):
    return min(
        instance.distances[[0, *rest], [*rest, 0]].sum()
        for rest in permutations(range(1, len(instance.distances)))
    )


def _best_selection(instance):
    choices = product((0, 1), repeat=len(instance.profits))
    return max(np.dot(instance.profits, taken) for taken in choices if _fits(instance, taken))


SHORTEST_RULERS = {2: 1, 3: 3, 4: 6, 5: 11, 6: 17, 7: 25}

OPTIMUM = {
    "colouring": lambda graph: next(size for size in range(1, 9) if colourings(graph, size)),
    "golomb": lambda instance: SHORTEST_RULERS[instance.marks],
    "jobshop": lambda shop: _shortest_schedule(*_shop_as_project(shop)),
    "knapsack": _best_selection,
    "rcpsp": lambda project: _shortest_schedule(*_project(project)),
    "tsp": _shortest_tour,
}

CHECK = {
    check.__name__: check
    for check in (colouring, golomb, jobshop, knapsack, queens, rcpsp, sudoku, tsp)
}
"""Each asserts that a flat list of values solves the instance, and returns its objective."""
