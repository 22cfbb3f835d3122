"""Prints results as one Markdown table: `python -m unanim.benchmarks.features FILE.csv ...`."""

import sys
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from unanim.benchmarks.features import summary
from unanim.benchmarks.features.feature import BY_HAND, CPMPY, NO_BACKEND
from unanim.benchmarks.features.runner import FAMILIES
from unanim.harness.results.files import read_results
from unanim.harness.results.rows import Row

COLUMNS = {
    "native, or no solver": ("native", NO_BACKEND),
    **{name: (name,) for name in ("cpsat", "constraint", "minizinc")},
    "CPMpy": (CPMPY,),
    summary.TITLES[BY_HAND]: (BY_HAND,),
}


def markdown(rows: Sequence[Row]) -> Iterator[str]:
    """A later run of a feature on a back end replaces an earlier one."""
    measured: dict[tuple[str, str], summary.Runs] = {}
    for (family, name, solver), runs in groupby(rows, lambda r: (r.family, r.model, r.backend)):
        measured.setdefault((family, name), {})[solver] = list(
            {row.instance: row for row in runs}.values()
        )
    yield _line("Feature", "Usual size", *COLUMNS, "Ratio")
    yield "|---|---|" + "--:|" * (len(COLUMNS) + 1)
    for family, features in FAMILIES.items():
        if done := [feature for feature in features if (family, feature.name) in measured]:
            yield _line(f"**{family.capitalize()}**", *[""] * (len(COLUMNS) + 2))
        for feature in done:
            found = measured[family, feature.name]
            cells = summary.cells(feature, found, list(COLUMNS.values()))
            yield _line(*(cell.replace("*", r"\*") for cell in cells))


def _line(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    results = [row for file in sys.argv[1:] for row in read_results(Path(file)).rows]
    print(*markdown(results), sep="\n")
