"""Finds the customers that no vehicle could serve even on the shortest way, and says why."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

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
    for there, back in _ways(nodes, matrix):
        far = np.flatnonzero((there + stays + back)[nodes.customers] > max(stated)).tolist()
        if not far:
            break
    return dict.fromkeys(far, f"the shortest round trip exceeds {what}")


def too_late(
    nodes: Nodes,
    matrix: Integers,
    stays: Sequence[int],
    windows: Sequence[tuple[int, int]],
    shifts: Sequence[tuple[int, int]],
    name_of_time: Callable[[int], str],
) -> dict[int, str]:
    leaving = min(max(windows[home][0], shift[0]) for home, shift in zip(nodes.homes, shifts))  # noqa: B905
    ending = max(shift[1] for shift in shifts)
    if nodes.destinations:
        ending = min(ending, max(windows[end][1] for end in nodes.destinations))
    for there, back in _ways(nodes, matrix):
        arrivals, returns = (leaving + there).tolist(), back.tolist()
        causes = {}
        for node, place in enumerate(nodes.customers):
            opens, closes = windows[place]
            if arrivals[place] > closes:
                causes[node] = (
                    f"no vehicle can arrive in time for {name_of_time(place)} <= {closes}"
                )
            elif max(opens, arrivals[place]) + stays[place] + returns[place] > ending:
                causes[node] = "no vehicle can end its route in time after the visit"
        if not causes:
            break
    return causes


def _ways(nodes: Nodes, matrix: Integers) -> Iterator[tuple[Integers, Integers]]:
    """To and from each place: first the direct ways, which mostly suffice, then the shortest."""
    there = matrix[sorted(set(nodes.homes))].min(axis=0)
    back = np.zeros_like(there)
    if nodes.destinations:
        back = matrix.T[sorted(set(nodes.destinations))].min(axis=0)
    yield there, back
    yield _shortest(matrix, there), _shortest(matrix.T, back) if nodes.destinations else back


def _shortest(matrix: Integers, direct: Integers) -> Integers:
    """By Dijkstra's algorithm."""
    lengths = direct.copy()
    is_settled = np.zeros(len(matrix), dtype=bool)
    for _ in range(len(matrix)):
        nearest = np.where(is_settled, np.iinfo(np.int64).max, lengths).argmin()
        is_settled[nearest] = True
        np.minimum(lengths, lengths[nearest] + matrix[nearest], out=lengths)
    return lengths
