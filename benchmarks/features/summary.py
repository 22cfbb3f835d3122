"""A table for each family, and the gaps: what grows too fast, or is slower than in CPMpy."""

from collections.abc import Iterator, Sequence

from unanim.benchmarks.features.feature import BY_HAND, CPMPY, GROWTH, NO_BACKEND, Feature
from unanim.harness.display import Table
from unanim.harness.results.rows import Row

LEGEND = [
    f"Each cell: milliseconds at {GROWTH} times the usual size, and in brackets how many times "
    "longer that is than at the usual size.",
    f"The job itself grows {GROWTH} times, unless its size says otherwise.",
    "CPMpy / ours: at the usual size and the large one; where a solver is used, both use CP-SAT.",
]
TITLES = {CPMPY: "CPMpy", BY_HAND: "OR-Tools by hand"}
RATIO = "CPMpy / ours"
# Sorting and caches may add this much to the growth of the job itself.
SPARE_GROWTH = 2
NOISE_SECONDS = 0.02
NOISE_RATIO = 1.1

Runs = dict[str, list[Row]]
"""By solver: the row at the usual size, and perhaps that at the large one."""


def _runs(rows: Sequence[Row]) -> Runs:
    runs: Runs = {}
    for row in rows:
        runs.setdefault(row.backend, []).append(row)
    return runs


def _cell(runs: list[Row]) -> str:
    last = runs[-1]
    if not last.answer.conclusive:
        return "no answer" if last.status in ("unknown", "feasible") else last.status.value
    milliseconds = 1000 * last.total_s
    time = f"{milliseconds:,.0f}" if milliseconds >= 10 else f"{milliseconds:.2g}"
    return f"{time} ({last.total_s / runs[0].total_s:.0f}x)" if runs[1:] else time


def _ratios(runs: Runs) -> list[float]:
    pairs = zip(runs.get("cpsat") or runs.get(NO_BACKEND, []), runs.get(CPMPY, []), strict=False)
    return [peer.total_s / ours.total_s for ours, peer in pairs if peer.answer.conclusive]


def cells(feature: Feature, runs: Runs, columns: Sequence[Sequence[str]]) -> list[str]:
    """A feature's line. Solvers may share a column if no feature runs on two of them."""
    size = f"{feature.size:,} {feature.unit}" if feature.size else ""
    if feature.squared:
        size += f"; {GROWTH**2}x the {feature.squared}"
    times = ["".join(_cell(runs[name]) for name in names if name in runs) for names in columns]
    return [feature.name, size, *times, ", ".join(f"{ratio:.1f}" for ratio in _ratios(runs))]


def table(measured: Sequence[tuple[Feature, list[Row]]], solvers: Sequence[str]) -> Table:
    used = [name for name in solvers if any(name in _runs(rows) for _, rows in measured)]
    figures = [*(TITLES.get(name, name) for name in used), RATIO]
    lines = [cells(feature, _runs(rows), [[name] for name in used]) for feature, rows in measured]
    return Table(["feature", "usual size", *figures], lines, figures)


def gaps(feature: Feature, rows: Sequence[Row]) -> Iterator[str]:
    runs, due = _runs(rows), GROWTH**2 if feature.squared else GROWTH
    if (worst := min(_ratios(runs), default=1)) < 1 / NOISE_RATIO:
        yield f"{feature.name}: takes {1 / worst:.2f} times as long as in CPMpy"
    for solver, (usual, *larger) in runs.items():
        last = (larger or [usual])[0]
        growth = last.total_s / usual.total_s if usual.total_s else 0
        if solver in TITLES:
            continue
        if not last.answer.conclusive:
            yield f"{feature.name}: no answer on {solver} at {last.instance}"
        elif last.total_s > NOISE_SECONDS and growth > SPARE_GROWTH * due:
            yield f"{feature.name}: grows {growth:.0f}x on {solver}, where its job grows {due:.0f}x"
