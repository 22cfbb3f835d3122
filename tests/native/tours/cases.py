"""Cost matrices of many kinds, and problems made of them."""

import numpy as np

from tests.backends.flat_cases import Builder

KINDS = ["plane", "clusters", "ties", "asymmetric", "skewed", "open", "negative", "huge", "barred"]


def matrix(kind, size, seed):
    random = np.random.RandomState(seed)
    points = random.rand(size, 2) * 1000
    if kind == "clusters":
        points = points[random.randint(0, 3, size)] + random.randn(size, 2) * 40
    plane = np.rint(np.linalg.norm(points[:, None] - points, axis=2)).astype(np.int64)
    noise = random.randint(0, 100, (size, size)).astype(np.int64)
    match kind:
        case "ties":
            return (noise + noise.T) % 3 * 7
        case "asymmetric":
            return noise
        case "skewed":
            return plane + noise
        case "open":
            plane[:, 0] = 0
        case "negative":
            return noise - plane
        case "huge":
            return plane * 10**11 + noise + noise.T
        case "barred":
            return np.where(noise < 30, 10**13, plane)
    return plane


def flat_tour(costs):
    """Successors come first, and then the cost of leaving each city."""
    builder = Builder()
    successors = builder.variables(0, len(costs) - 1, len(costs))
    legs = [builder.variable(min(row), max(row)) for row in costs.tolist()]
    builder.row("circuit", successors=successors)
    for row, successor, leg in zip(costs.tolist(), successors, legs, strict=True):
        builder.row("lookup", index=successor, values=row, result=leg)
    builder.minimize(dict.fromkeys(legs, 1))
    return builder.flat


def shortest_by_subsets(costs):
    """The dynamic program of Bellman, Held and Karp."""
    rest = len(costs) - 1
    best = np.full((1 << rest, rest), 2**61)
    best[1 << np.arange(rest), np.arange(rest)] = costs[0, 1:]
    for visited in range(1, 1 << rest):
        others = np.array([city for city in range(rest) if not visited >> city & 1], dtype=int)
        arrivals = (best[visited][:, None] + costs[1:, 1:]).min(axis=0)
        best[visited | 1 << others, others] = arrivals[others]
    return int((best[-1] + costs[1:, 0]).min())
