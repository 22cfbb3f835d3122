"""The pairwise score of the MiniZinc Challenge, by its rules for complete search."""

import math
import statistics
from itertools import product

from unanim.benchmarks.report.summary import FamilySummary, solved
from unanim.harness.results.rows import Row


def pairwise_score(family: FamilySummary, backend: str, rival: str) -> float | None:
    """The back end's share of the points that the two win from each other."""
    own = theirs = 0.0
    for pairs in _meetings(family, backend, rival):
        own += statistics.fmean(points(ours, other) for ours, other in pairs)
        theirs += statistics.fmean(points(other, ours) for ours, other in pairs)
    return own / (own + theirs) if own + theirs else None


def ties(family: FamilySummary, backend: str, rival: str) -> tuple[int, int]:
    """On how many instances the two halve the point, and how many they both ran."""
    meetings = _meetings(family, backend, rival)
    return sum(all(points(*pair) == 0.5 for pair in pairs) for pairs in meetings), len(meetings)


def _meetings(family: FamilySummary, backend: str, rival: str) -> list[list[tuple[Row, Row]]]:
    """For each instance that both ran under the same limits, every pair of their runs."""
    return [
        list(product(runs[backend].rows, runs[rival].rows))
        for runs in family.runs.values()
        if backend in runs and rival in runs and runs[backend].limits == runs[rival].limits
    ]


def points(row: Row, rival: Row) -> float:
    """A better answer wins the point, and equal ones share it by their times in whole seconds."""
    own, theirs = _merit(row), _merit(rival)
    if own is None:
        return 0.0
    if theirs is None or own != theirs:
        return float(theirs is None or own > theirs)
    seconds, other = _seconds(row), _seconds(rival)
    return other / (seconds + other) if seconds + other else 0.5


def _merit(row: Row) -> tuple[bool, float] | None:
    """None without a sound answer."""
    if solved(row):
        return True, 0
    if row.agrees is False or row.objective is None or row.sense is None:
        return None
    return False, -row.sense.sign * row.objective


def _seconds(row: Row) -> int:
    return int(row.total_s if solved(row) or row.time_limit == math.inf else row.time_limit)
