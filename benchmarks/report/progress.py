"""How good each run's solution was as time went on, where not every run has a proof."""

from collections import defaultdict
from collections.abc import Sequence

from unanim.benchmarks.answers import InstanceKey, instance_key
from unanim.harness.display import Table, figure
from unanim.harness.results.rows import Row
from unanim.harness.verdict import RunStatus

MOMENTS = (1, 2, 5, 10, 30, 60, 300, 1800)


def histories(rows: Sequence[Row]) -> list[list[Row]]:
    """The sound runs of each instance on which any has recorded its improvements."""
    by_instance: dict[InstanceKey, list[Row]] = defaultdict(list)
    for row in rows:
        if row.agrees is not False and row.status is not RunStatus.UNSUPPORTED:
            by_instance[instance_key(row)].append(row)
    return [group for group in by_instance.values() if any(row.improvements for row in group)]


def is_settled(group: Sequence[Row]) -> bool:
    return all(row.answer.conclusive for row in group)


def progress_table(rows: Sequence[Row]) -> Table:
    """It sets all the runs of an instance side by side, whatever their limits."""
    groups = [group for group in histories(rows) if not is_settled(group)]
    longest = max(
        (min(row.total_s, row.time_limit) for group in groups for row in group), default=0
    )
    moments = [moment for moment in MOMENTS if moment < longest]
    figures = ["limit", "workers", "first s", *(f"at {moment} s" for moment in moments)]
    figures += ["final", "behind"]
    lines = [
        [
            *(["", ""] if place else [row.family or row.model, row.instance]),
            row.backend + f", seed {row.seed}" * any(row.seed != other.seed for other in group),
            f"{row.time_limit:g}",
            str(row.workers),
            figure(row.improvements[0].seconds, 2) if row.improvements else "",
            *(_objective_at(row, moment) for moment in moments),
            figure(row.objective) or "-",
            _behind(row, group),
        ]
        for group in groups
        for place, row in enumerate(group)
    ]
    return Table(["family", "instance", "back end", *figures], lines, figures)


def _objective_at(row: Row, moment: float) -> str:
    if moment > row.time_limit or (row.objective is not None and not row.improvements):
        return ""
    reached = [objective for seconds, objective in row.improvements if seconds <= moment]
    return figure(reached[-1]) if reached else "-"


def _behind(row: Row, group: Sequence[Row]) -> str:
    """How far its final objective is from the best of the group."""
    if row.objective is None or row.sense is None:
        return ""
    sign = row.sense.sign
    best = min(sign * other.objective for other in group if other.objective is not None)
    if sign * row.objective == best:
        return "best"
    return f"{(sign * row.objective - best) / abs(best):.1%}" if best else "worse"
