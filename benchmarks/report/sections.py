"""The parts of a report, which the terminal, the page and Markdown share."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from unanim.benchmarks.report import outcomes, perturbations, tables
from unanim.benchmarks.report.progress import progress_table
from unanim.benchmarks.report.summary import NOISE_SECONDS, FamilySummary, overall
from unanim.harness.display import Table
from unanim.harness.results.rows import Row

_STANDINGS = (
    "confirmed: another back end, or a published answer, gives the same proven answer.",
    "unconfirmed: its solution was checked, but nothing confirms its proof, or it has none.",
    "unanswered: it has neither a solution nor a proof.",
    "at fault: it failed, or another answer contradicts it.",
)
_SCORES = {
    "solved": "instances proven within the limit; with several seeds, each counts for its share.",
    "PAR-2": "mean seconds, with twice the limit for an unsolved run. The lowest is marked.",
    "speed-up": "geometric mean of (fastest rival's time) / (own time), over the instances that "
    "either proves under the same limits. An unsolved run counts as the limit. A back end that "
    "proves nothing, or has no rival, has none.",
    "faster on": "on how many of those instances it beats every rival.",
    "worst": f"the lowest such ratio among its runs of at least {NOISE_SECONDS:g} s.",
    "as good": "where nobody has a proof, how often it has a solution and no rival a better one.",
}
_PAIRWISE = (
    "Each cell is the row's share of the points against the column, as in the MiniZinc Challenge. "
    "The better answer wins an instance, and equal answers share it by their times.",
    "Times count in whole seconds, so proofs in 0.01 s and in 0.6 s are tied. Where most instances "
    "are tied, the score stays near 50% however large the speed-up is.",
)
INSTANCES = (
    "A time is that of a proof, or the mean over the seeds that have one. The fastest back end "
    "that proves it with every seed is marked."
)


class Section(NamedTuple):
    title: str
    table: Table
    notes: Sequence[str] = ()


def faults(rows: Sequence[Row]) -> Section:
    return Section("Contradictions and failures", outcomes.fault_table(rows))


def sections(rows: Sequence[Row], families: Sequence[FamilySummary]) -> list[Section]:
    """Those that have anything to show."""
    with_total = [*families, *filter(None, [overall(families)])]
    scores = tables.score_table(with_total)
    legend = [f"{name}: {text}" for name, text in _SCORES.items() if name in scores.columns]
    losses = tables.loss_table(families)
    rivalry = _rivalry(families)
    if not losses.rows and any(_rivals(family) for family in families):
        rivalry.append("Losses: there is no instance on which a rival does better.")
    every = [
        Section("Runs", outcomes.standing_table(rows), _STANDINGS),
        Section("Runs that were stopped or refused", outcomes.stopped_table(rows)),
        Section("Summary", scores, [*rivalry, *legend]),
        Section("Losses", losses, ["Each instance on which a rival does better, worst first."]),
        Section("Pairwise scores", tables.pairwise_table(with_total), _PAIRWISE),
        Section(
            "Best solutions where nobody has a proof",
            tables.unproven_table(families),
            ["The best is marked, and a dash means no solution. Several seeds give their median."],
        ),
        Section("Objectives over time", progress_table(rows)),
        Section("Perturbed runs against plain ones", perturbations.variant_table(families)),
        Section("Geometric means of the perturbed runs", perturbations.mean_table(families)),
    ]
    return [section for section in every if section.table.rows]


def answers(families: Sequence[FamilySummary]) -> list[Section]:
    return [Section(family.title, tables.instance_table(family)) for family in families]


def _rivals(family: FamilySummary) -> tuple[str, ...]:
    return tuple(
        name for name in family.reference if name in family.backends and family.backends[1:]
    )


def _rivalry(families: Sequence[FamilySummary]) -> list[str]:
    titles: dict[str, list[str]] = defaultdict(list)
    for family in families:
        rivals = _rivals(family)
        text = f"{', '.join(rivals)}; and for {'each of those' if rivals[1:] else 'that one'}, "
        text += "all the other back ends"
        if len(rivals) == len(family.backends):
            text = "for each back end, all the others"
        titles[text if rivals else "none"].append(family.title)
    return [
        f"Rivals{' in ' + ', '.join(names) if len(titles) > 1 else ''}: {text}."
        for text, names in titles.items()
    ]


def versions(rows: Sequence[Row]) -> list[str]:
    known = {(row.backend, row.backend_version, row.unanim_version) for row in rows}
    return [f"{name}: {version}; unanim {own}" for name, version, own in sorted(known)]
