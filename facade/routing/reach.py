"""Finds the customers that no vehicle could serve even on the shortest way, and says why."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from unanim.expressions.arrays.axes import Integers
from unanim.routing.nodes import Nodes


def too_long(
    nodes: Nodes, matrix: Integers, stays: Sequence[int], limits: Sequence[int | None], what: str
) -> dict[int, str]:
    """By node. A missing road counts as 0, which rules out nobody wrongly."""
    stated = [limit for limit in limits if limit is not None]
    if len(stated) < len(limits) or matrix.min() < 0:
        return {}
    ways = _shortest(matrix, nodes.homes) + stays + _shortest(matrix.T, nodes.destinations)
    return {
        node: f"the shortest round trip exceeds {what}"
        for node, place in enumerate(nodes.customers)
        if ways[place] > max(stated)
    }


def too_late(
    nodes: Nodes,
    matrix: Integers,
    stays: Sequence[int],
    windows: Sequence[tuple[int, int]],
    shifts: Sequence[tuple[int, int]],
) -> dict[int, str]:
    leaving = min(max(windows[home][0], shift[0]) for home, shift in zip(nodes.homes, shifts))  # noqa: B905
    ending = max(shift[1] for shift in shifts)
    if nodes.destinations:
        ending = min(ending, max(windows[end][1] for end in nodes.destinations))
    arrivals = (leaving + _shortest(matrix, nodes.homes)).tolist()
    returns = _shortest(matrix.T, nodes.destinations).tolist()
    causes = {}
    for node, place in enumerate(nodes.customers):
        opens, closes = windows[place]
        if arrivals[place] > closes:
            causes[node] = "no vehicle can arrive before the window closes"
        elif max(opens, arrivals[place]) + stays[place] + returns[place] > ending:
            causes[node] = "no vehicle can end its route in time after the visit"
    return causes


def _shortest(matrix: Integers, origins: Sequence[int] | None) -> Integers:
    """From the nearest origin to each place, by Dijkstra's algorithm; zeros without origins."""
    if origins is None:
        return np.zeros(len(matrix), dtype=np.int64)
    lengths: Integers = matrix[sorted(set(origins))].min(axis=0)
    is_settled = np.zeros(len(matrix), dtype=bool)
    for _ in range(len(matrix)):
        nearest = np.where(is_settled, np.iinfo(np.int64).max, lengths).argmin()
        is_settled[nearest] = True
        np.minimum(lengths, lengths[nearest] + matrix[nearest], out=lengths)
    return lengths
