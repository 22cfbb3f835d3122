"""The tables that compare back ends."""

import math
from collections.abc import Sequence

from unanim.benchmarks.report.outcomes import answer, outcome
from unanim.benchmarks.report.pairwise import pairwise_score, ties
from unanim.benchmarks.report.summary import FamilySummary, Race, Runs, Score, fastest
from unanim.harness.display import Table, figure


class Best(str):
    """A cell that is marked, as no other back end did better."""


def _marked(text: str, own: float, everyone: Sequence[float]) -> str:
    """Lower is better. It takes a rival, and a result, to be best."""
    return Best(text) if len(everyone) > 1 and own == min(everyone) < math.inf else text


def score_table(families: Sequence[FamilySummary]) -> Table:
    """Columns with nothing in them are left out."""
    figures = ["solved", "PAR-2", "speed-up", "faster on", "worst", "peak MB", "as good"]
    columns = ["family", "back end", *figures[:5], "worst on", *figures[5:]]
    rows = []
    for family in families:
        scores = list(map(family.score, family.backends))
        is_even = family.limits and len({score.instances for score in scores}) == 1
        times = [score.par2_s for score in scores if is_even]
        for place, score in enumerate(scores):
            names = ["" if place else family.title, family.label(score.backend)]
            rows.append(names + _score_cells(score, times if score.solved else []))
    kept = [place for place in range(len(columns)) if any(cells[place] for cells in rows)]
    columns, *rows = ([cells[place] for place in kept] for cells in (columns, *rows))
    return Table(columns, rows, figures)


def _score_cells(score: Score, times: Sequence[float]) -> list[str]:
    return [
        f"{round(score.solved, 2):g}/{score.instances}",
        _marked(figure(score.par2_s, 3), score.par2_s, times),
        _ratio(score.speedup),
        f"{score.faster}/{score.races}" if score.races else "",
        _ratio(score.worst),
        score.worst_instance or "",
        figure(score.peak_mb, 0),
        f"{score.as_good}/{score.unproven}" if score.unproven else "",
    ]


def loss_table(families: Sequence[FamilySummary]) -> Table:
    """Each instance on which a rival beats a contender: first in its answer, then in time."""
    losses: dict[str, list[tuple[float, list[str]]]] = {}
    for family in families:
        label_of = {name: family.label(name) for name in family.backends}
        for backend in family.contenders:
            found = losses.setdefault(backend, [])
            for instance, runs in family.runs.items():
                if loss := _loss(runs.get(backend), family.rivals(backend, instance)):
                    rank, text, rival = loss
                    own = [label_of[backend], text, outcome(runs[backend])]
                    theirs = [label_of[rival.backend], outcome(rival)]
                    found.append((rank, [family.title, instance, *own, *theirs]))
    columns = ["family", "instance", "back end", "loss", "its result", "beaten by", "their result"]
    rows = [cells for found in losses.values() for _, cells in sorted(found)]
    return Table(columns, rows, ["its result", "their result"])


def _loss(own: Runs | None, rivals: list[Runs]) -> tuple[float, str, Runs] | None:
    """A rank, which is lower for a heavier loss; its description; and who won."""
    if own is None or not rivals:
        return None
    rival = min(rivals, key=lambda runs: (-runs.solved, runs.cost, runs.seconds()))
    if not own.solved and rival.cost < own.cost:
        if own.cost == math.inf:
            return -math.inf, "no solution", rival
        gap = (own.cost - rival.cost) / abs(rival.cost or 1)
        return -2 - gap, f"worse by {gap:.2%}" if rival.cost else "worse", rival
    if rival.solved > own.solved:
        return -1, "fewer proofs" if own.solved else "no proof", rival
    quickest = fastest(rivals, own.limits)
    if quickest and quickest.solved and (speedup := Race(own, quickest).speedup) < 1:
        return speedup, f"{_ratio(1 / speedup)} slower", quickest
    return None


def pairwise_table(families: Sequence[FamilySummary]) -> Table:
    """Each back end's share of the points against each other one."""
    backends = list(dict.fromkeys(name for family in families for name in family.backends))
    rows = []
    for family in families:
        lines = {
            backend: [_pairwise_cell(family, backend, rival) for rival in backends]
            for backend in family.backends
        }
        for place, backend in enumerate(name for name in lines if any(lines[name])):
            rows.append(["" if place else family.title, backend, *lines[backend]])
    return Table(["family", "back end", *backends], rows, backends)


def _pairwise_cell(family: FamilySummary, backend: str, rival: str) -> str:
    score = None if rival == backend else pairwise_score(family, backend, rival)
    if score is None:
        return ""
    tied, total = ties(family, backend, rival)
    return f"{score:.1%}" + (f" ({tied} of {total} tied)" if tied else "")


def unproven_table(families: Sequence[FamilySummary]) -> Table:
    """Each back end's objective where nobody has a proof."""
    families = [family for family in families if family.unproven]
    labels = list(dict.fromkeys(each.label(name) for each in families for name in each.backends))
    rows = []
    for family in families:
        label_of = {name: family.label(name) for name in family.backends}
        for instance in family.unproven:
            by_backend = family.runs[instance]
            costs = [runs.cost for runs in by_backend.values()]
            cells = {
                label_of[name]: _marked(figure(runs.objective) or "-", runs.cost, costs)
                for name, runs in by_backend.items()
            }
            sense = next(
                row.sense for runs in by_backend.values() for row in runs.rows if row.sense
            )
            rows.append([family.title, instance, sense.value, *(cells.get(k, "") for k in labels)])
    return Table(["family", "instance", "goal", *labels], rows, labels)


def instance_table(family: FamilySummary) -> Table:
    """The answer, and each back end's time to prove it."""
    labels = list(map(family.label, family.backends))
    rows = []
    for instance, by_backend in family.runs.items():
        times = {
            name: runs.seconds() if runs.solved == 1 else math.inf
            for name, runs in by_backend.items()
        }
        cells = {
            name: _marked(outcome(runs), times[name], list(times.values()))
            for name, runs in by_backend.items()
        }
        found = answer([row for runs in by_backend.values() for row in runs.rows])
        rows.append([instance, *found, *(cells.get(name, "") for name in family.backends)])
    return Table(["instance", "answer", "standing", *labels], rows, labels)


def _ratio(ratio: float | None) -> str:
    """Three significant digits, or all before the point."""
    return "" if ratio is None else f"{ratio:.{max(2 - math.floor(math.log10(ratio)), 0)}f}x"
