"""`unanim bench features`."""

from pathlib import Path

from unanim.benchmarks.features import runner, summary
from unanim.benchmarks.features.feature import Feature
from unanim.benchmarks.plan import Selection
from unanim.benchmarks.report.outcomes import fault_table
from unanim.cli.outcome import Exit, say, warn
from unanim.files import check_writable
from unanim.harness.display import progress_bar
from unanim.harness.results.files import write_rows
from unanim.harness.results.rows import Row


def bench_features(selection: Selection, path: Path, overwrite: bool) -> Exit:
    families = runner.choose(selection)
    solvers, missing = runner.solvers(selection)
    check_writable(path, overwrite=overwrite)
    for name in missing:
        warn(f"Skipping {name}, which is not installed.")
    rows: list[Row] = []
    gaps: list[str] = []
    try:
        for name, family in families.items():
            measured: list[tuple[Feature, list[Row]]] = []
            with progress_bar(len(family)) as update:
                for feature in family:
                    update(len(measured), f"{name}: {feature.name}")
                    measured.append((feature, runner.measure(name, feature, solvers, selection)))
                    rows += measured[-1][1]
                    gaps += summary.gaps(*measured[-1])
            say(f"{name.capitalize()}:\n{summary.table(measured, solvers)}\n")
    finally:
        if rows:
            write_rows(path, rows, overwrite=overwrite)
    say("\n".join([*summary.LEGEND, "", "Gaps:" if gaps else "No gaps.", *gaps]))
    faults = fault_table(rows)
    if faults.rows:
        say(f"\nContradictions and failures:\n{faults}")
    return Exit.FAULT if faults.rows else Exit.ANSWER
