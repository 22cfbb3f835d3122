"""The tables of a report, which the terminal and the page share."""

from collections.abc import Sequence

from unanim.benchmarks.report import perturbations
from unanim.benchmarks.report.pairwise import pairwise_score
from unanim.benchmarks.report.progress import progress_table
from unanim.benchmarks.report.summary import NOISE_SECONDS, FamilySummary, Runs
from unanim.harness.display import Table, figure
from unanim.harness.results.rows import Row


def legend(families: Sequence[FamilySummary]) -> list[str]:
    reference = ", ".join(families[0].reference)
    return [
        "PAR-2: mean seconds, with twice the limit for an unsolved run.",
        f"speed-up: geometric mean of (fastest of {reference}) / (own time), over the instances "
        "that anyone proves; an unsolved run counts as the limit.",
        f"worst: the lowest such ratio among its runs of at least {NOISE_SECONDS:g} s.",
        "as good: where nobody proves the optimum, how often none of those has a better solution.",
    ]


def score_table(families: Sequence[FamilySummary]) -> Table:
    columns = ["family", "back end", "solved", "PAR-2", "speed-up", "worst", "worst on"]
    columns += ["peak MB", "as good"]
    rows = []
    for family in families:
        for place, score in enumerate(map(family.score, family.backends)):
            rows.append(
                [
                    "" if place else family.title,
                    score.backend,
                    f"{round(score.solved, 1):g}/{score.instances}",
                    figure(score.par2_s, 3),
                    _ratio(score.speedup),
                    _ratio(score.worst),
                    score.worst_instance or "",
                    figure(score.peak_mb, 0),
                    f"{score.as_good}/{score.unproven}" if score.unproven else "",
                ]
            )
    return Table(columns, rows, ["solved", "PAR-2", "speed-up", "worst", "peak MB", "as good"])


def pairwise_table(families: Sequence[FamilySummary]) -> Table:
    """Each back end's share of the points against each other one."""
    backends = list(dict.fromkeys(name for family in families for name in family.backends))
    rows = []
    for family in families:
        for place, backend in enumerate(family.backends if len(family.backends) > 1 else []):
            scores = [
                None if rival == backend else pairwise_score(family, backend, rival)
                for rival in backends
            ]
            cells = ["" if score is None else f"{score:.1%}" for score in scores]
            rows.append(["" if place else family.title, backend, *cells])
    return Table(["family", "back end", *backends], rows, backends)


def unproven_table(families: Sequence[FamilySummary]) -> Table:
    """Each back end's objective where nobody has a proof, and whose is best."""
    backends = list(dict.fromkeys(name for family in families for name in family.backends))
    rows = []
    for family in families:
        for instance, sign in family.unproven.items():
            values = {name: runs.objective for name, runs in family.runs[instance].items()}
            costs = {name: sign * value for name, value in values.items() if value is not None}
            best = [name for name in costs if costs[name] == min(costs.values())]
            cells = [(figure(values[name]) or "-") if name in values else "" for name in backends]
            rows.append(
                [family.title, instance, *cells, ", ".join(best) if len(values) > 1 else ""]
            )
    return Table(["family", "instance", *backends, "best"], rows, backends)


def further_tables(rows: Sequence[Row], families: Sequence[FamilySummary]) -> dict[str, Table]:
    """By title."""
    return {
        "Objectives over time": progress_table(rows),
        "Perturbed runs against plain ones": perturbations.variant_table(families),
        "Geometric means of the perturbed runs": perturbations.mean_table(families),
    }


def instance_table(family: FamilySummary) -> Table:
    """Seconds to a proof, or else the status."""
    backends = family.backends
    rows = [
        [instance, *(_outcome(runs[name]) if name in runs else "" for name in backends)]
        for instance, runs in family.runs.items()
    ]
    return Table(["instance", *backends], rows, backends)


def fault_table(rows: Sequence[Row]) -> Table:
    faulty = [
        [row.family or row.model, row.instance, row.backend, row.note]
        for row in rows
        if row.agrees is False
    ]
    return Table(["family", "instance", "back end", "fault"], faulty)


def _outcome(runs: Runs) -> str:
    if runs.solved:
        return figure(runs.seconds(), 3)
    row = runs.rows[0]
    if row.agrees is False:
        return "at fault"
    return "too late" if row.answer.conclusive else row.status.value


def _ratio(ratio: float | None) -> str:
    if ratio is None:
        return ""
    return f"{ratio:.0f}x" if ratio >= 100 else f"{ratio:#.3g}x"
