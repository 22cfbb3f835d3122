"""Shortest paths between all pairs."""

from librt.vecs import vec
from mypy_extensions import i64


def take_shortcuts(distances: vec[i64], size: i64, nodes: vec[i64]) -> bool:
    """Lower a square matrix to the shortest paths among some nodes (Floyd 1962).

    False if no distance falls.
    """
    has_fallen = False
    for middle in nodes:
        for source in nodes:
            there = distances[source * size + middle]
            for target in nodes:
                detour = there + distances[middle * size + target]
                if detour < distances[source * size + target]:
                    distances[source * size + target] = detour
                    has_fallen = True
    return has_fallen
