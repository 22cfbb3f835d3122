"""The engine's counters, in a form that adds up over turns and processes, and as `Result.stats`."""

from collections import Counter
from typing import Any

from unanim.native.settings import Statistics
from unanim.native.solving.optimiser import Optimiser

Counts = Counter[str | tuple[str, str]]
"""A pair of a worker's name and a figure is the key of that worker's own count."""


def search_counts(statistics: Statistics) -> Counts:
    counts = Counts()
    counts["nodes"] = statistics.nodes
    counts["failures"] = statistics.failures
    counts["backjumps"] = statistics.backjumps
    counts["restarts"] = statistics.restarts
    counts["propagations"] = statistics.propagations
    return counts


def counts_of(optimiser: Optimiser) -> Counts:
    counts = search_counts(optimiser.statistics)
    for account in optimiser.accounts():
        add_worker(counts, account.worker.name, account.seconds, account.solutions, account.bounds)
    return counts


def add_worker(counts: Counts, name: str, seconds: float, solutions: int, bounds: int) -> None:
    for figure, amount in ("ns", int(1e9 * seconds)), ("solutions", solutions), ("bounds", bounds):
        counts[name, figure] = counts.get((name, figure), 0) + amount


def stats_of(counts: Counts) -> dict[str, Any]:
    stats: dict[str, Any] = {key: count for key, count in counts.items() if isinstance(key, str)}
    times = {key[0]: ns for key, ns in counts.items() if isinstance(key, tuple) and key[1] == "ns"}
    if times:
        total = sum(times.values()) or 1
        stats["workers"] = {
            name: {
                "seconds": times[name] / 1e9,
                "share": times[name] / total,
                "solutions": counts[name, "solutions"],
                "bounds": counts[name, "bounds"],
            }
            for name in sorted(times, key=times.__getitem__, reverse=True)
        }
    return stats
