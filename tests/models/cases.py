"""Small optimisation instances, degenerate ones among them, for the models and their peers."""

import numpy as np
import pytest

from unanim.models import colouring, golomb, jobshop, knapsack, rcpsp, tsp

NO_PAIRS = np.zeros((0, 2), dtype=np.int64)


def arrays(*lists):
    return map(np.array, lists)


def _asymmetric(seed):
    return tsp.Tour(np.random.RandomState(seed).randint(0, 50, (6, 6)) * (1 - np.eye(6, dtype=int)))


_INSTANCES = {
    "colouring": [
        colouring.make(),
        colouring.make(vertices=7, density=60, seed=1),
        colouring.Colouring(3, NO_PAIRS),
        # An odd cycle needs more colours than its largest clique; vertex 5 stands alone.
        colouring.Colouring(6, np.array([[0, 1], [1, 2], [2, 3], [3, 4], [0, 4]])),
    ],
    "golomb": [golomb.make(marks) for marks in (2, 3, 5, 6)],
    "jobshop": [
        *(jobshop.make(jobs=3, machines=2, seed=seed) for seed in range(3)),
        jobshop.make(jobs=1, machines=1),
        # The optimum needs the empty operation to fall inside the long one.
        jobshop.JobShop(*arrays([[0, 1, 2], [1, 0, 2]], [[9, 0, 0], [4, 0, 5]])),
    ],
    "knapsack": [
        knapsack.make(items=10),
        knapsack.make(items=9, rows=3, seed=1),
        knapsack.Knapsack(*arrays([5, 0, 3], [[0, 2, 9]], [0])),
        knapsack.Knapsack(*arrays([5, 4], [[1, 2]], [9])),
    ],
    "rcpsp": [
        *(rcpsp.make(tasks=6, seed=seed) for seed in range(3)),
        rcpsp.make(tasks=1),
        # An empty task may ask for more than there is, and nothing uses the second resource.
        rcpsp.Project(*arrays([3, 0, 2], [[2, 9, 2], [0, 0, 0]], [3, 1]), NO_PAIRS),
    ],
    "tsp": [*(tsp.make(cities) for cities in (1, 2, 3, 7)), _asymmetric(0)],
}

OPTIMISATIONS = [
    pytest.param(problem, instance, id=f"{problem}-{place}")
    for problem, instances in _INSTANCES.items()
    for place, instance in enumerate(instances)
]

OVERLOADED = rcpsp.Project(*arrays([3, 2], [[2, 4]], [3]), NO_PAIRS)
