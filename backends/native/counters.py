"""The engine's counters, in a form that adds up over turns and processes, and as `Result.stats`."""

from collections import Counter
from typing import Any

from unanim.native.settings import Statistics
from unanim.native.solving.optimiser import Optimiser

Counts = Counter[str | tuple[str, str]]
"""A pair of a worker's name and a figure is the key of that worker's own count."""

Figures = dict[str | tuple[str, str], int]
"""The same in a plain dict, which takes a small solve less time."""


def search_counts(statistics: Statistics) -> Figures:
    return {
        "nodes": statistics.nodes,
        "failures": statistics.failures,
        "backjumps": statistics.backjumps,
        "restarts": statistics.restarts,
        "propagations": statistics.propagations,
    }


def counts_of(optimiser: Optimiser) -> Figures:
    counts = search_counts(optimiser.statistics)
    for account in optimiser.accounts():
        add_worker(counts, account.worker.name, account.seconds, account.solutions, account.bounds)
    return counts


def add_worker(counts: Figures, name: str, seconds: float, solutions: int, bounds: int) -> None:
    for figure, amount in ("ns", int(1e9 * seconds)), ("solutions", solutions), ("bounds", bounds):
        counts[name, figure] = counts.get((name, figure), 0) + amount


def stats_of(counts: Figures) -> dict[str, Any]:
    stats: dict[str, Any] = {}
    times = []
    total = 0
    for key, count in counts.items():
        if isinstance(key, str):
            stats[key] = count
        elif key[1] == "ns":
            times.append((-count, key[0]))
            total += count
    if times:
        workers = stats["workers"] = {}
        for _, name in sorted(times):
            workers[name] = {
                "seconds": counts[name, "ns"] / 1e9,
                "share": counts[name, "ns"] / (total or 1),
                "solutions": counts.get((name, "solutions"), 0),
                "bounds": counts.get((name, "bounds"), 0),
            }
    return stats
