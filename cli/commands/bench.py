"""`unanim bench` and `unanim report`."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from unanim.cli import options
from unanim.cli.outcome import Exit, say, warn
from unanim.errors import ModelError
from unanim.support.text import plural

if TYPE_CHECKING:
    from unanim.benchmarks.report.summary import FamilySummary
    from unanim.harness.results.rows import Row

PLOT_ADVICE = "the HTML page needs the plot extra: pip install 'unanim[plot]'"


def bench(
    suite: Annotated[
        str,
        Argument(
            metavar="SUITE",
            help="A shipped suite, such as quick, classic or features, or a TOML file.",
        ),
    ],
    instances: Annotated[
        Path | None, Option(metavar="DIR", help="The folder of instance files and answers.csv.")
    ] = None,
    csv: Annotated[
        Path | None,
        Option(metavar="FILE", help="Results file, resumed if it exists.  [default: SUITE.csv]"),
    ] = None,
    families: Annotated[
        list[str] | None,
        Option("--families", "--family", metavar="A,B", help="Only these families; globs work."),
    ] = None,
    only: Annotated[
        list[str] | None, Option(metavar="GLOB,...", help="Only instances with such names.")
    ] = None,
    backends: options.Backends = None,
    time_limit: Annotated[float | None, Option(metavar="S", help="Seconds for each run.")] = None,
    memory_limit: Annotated[float | None, Option(metavar="MB", help="Memory for each run.")] = None,
    workers: Annotated[int | None, Option(min=1, metavar="N", help="For each solver.")] = None,
    seed: Annotated[
        list[int] | None, Option(min=0, metavar="N", help="A seed; may be repeated.")
    ] = None,
    jobs: options.Jobs = 1,
    cluster: options.Cluster = None,
    overwrite: options.Overwrite = False,
) -> Exit:
    """Run a benchmark suite, and check every answer.

    Back ends, limits, workers and seeds come from the suite unless they are given here.
    """
    from importlib import metadata

    from unanim.benchmarks.plan import Selection, make_plan
    from unanim.benchmarks.report.summary import summarize
    from unanim.benchmarks.runner import Benchmark
    from unanim.benchmarks.suite import read_suite
    from unanim.harness.display import progress_bar

    if cluster is not None and jobs > 1:
        raise ModelError("leave out --jobs: a cluster makes as many runs at once as it has threads")
    selection = Selection(
        families=options.split(families),
        instances=options.split(only),
        backends=options.split(backends),
        seeds=seed or (),
        time_limit=time_limit,
        memory_limit_mb=memory_limit,
        workers=workers,
    )
    if suite == "features":
        from unanim.cli.commands.features import bench_features

        if instances or jobs > 1:
            raise ModelError("the features suite makes its own inputs, and times one at a time")
        return bench_features(selection, csv or Path("features.csv"), overwrite)
    chosen = read_suite(suite)
    plan = make_plan(chosen, instances, selection)
    path = csv or Path(f"{chosen.path.stem}.csv")
    benchmark = Benchmark(plan, path, overwrite=overwrite)
    for message in plan.skipped:
        warn(message)
    total = len(plan.jobs)
    if earlier := total - len(benchmark.pending):
        warn(f"{path} already has {earlier} of {plural(total, 'run')}; --overwrite starts afresh.")
    if versions := {row.unanim_version for row in benchmark.rows} - {metadata.version("unanim")}:
        warn(f"Some of them were made by unanim {', '.join(sorted(versions))}.")
    if benchmark.outdated:
        warn(
            f"Repeating {plural(benchmark.outdated, 'run')} whose files or settings have changed, "
            f"or were not recorded; the old rows stay in {path}."
        )
    try:
        with progress_bar(total) as update, closing(benchmark.run(jobs, cluster)) as rows:
            update(earlier, "")
            for done, row in enumerate(rows, earlier + 1):
                update(done, "")
                say(f"[{done}/{total}] {_progress_line(row)}")
    except KeyboardInterrupt:
        warn(f"Finished runs are in {path}; the same command, without --overwrite, resumes.")
        raise
    say("")
    _show_summary(benchmark.rows, summarize(benchmark.rows))
    say(f"\nResults are in {path}; `unanim report` plots them.")
    return _exit_code(benchmark.rows)


def report(
    files: Annotated[list[Path], Argument(metavar="FILE.csv...", help="Results to sum up.")],
    html: Annotated[
        Path | None, Option(metavar="FILE", help="The page to write.  [default: FILE.html]")
    ] = None,
    against: Annotated[
        list[str] | None,
        Option(metavar="A,B", help="Measure against the best of these.  [default: the peers]"),
    ] = None,
    overwrite: options.Overwrite = False,
) -> Exit:
    """Sum up results of `bench` or `compare`, and plot them on an HTML page."""
    from unanim.benchmarks.answers import judge
    from unanim.benchmarks.report.merging import merged
    from unanim.benchmarks.report.summary import summarize
    from unanim.harness.results.files import read_results

    can_plot = find_spec("matplotlib") and find_spec("jinja2")
    if html and not can_plot:
        raise ModelError(PLOT_ADVICE)
    contents = []
    for file in dict.fromkeys(files):
        results = read_results(file)
        for remark in results.remarks:
            warn(f"{remark.place}: the row has no status or no format, and is left out.")
        if not results.rows:
            raise ModelError(f"{file} holds no results")
        contents.append(results.rows)
    rows = judge(merged(contents), {})
    families = summarize(rows, options.split(against))
    _show_summary(rows, families)
    if can_plot:
        from unanim.benchmarks.report.page import write_page

        page = html or files[0].with_suffix(".html")
        write_page(page, ", ".join(file.stem for file in files), rows, families, overwrite)
        warn(f"Wrote {page}.")
    else:
        warn(f"Note: {PLOT_ADVICE}")
    return _exit_code(rows)


def _show_summary(rows: Sequence[Row], families: Sequence[FamilySummary]) -> None:
    from unanim.benchmarks.report import tables

    say(tables.score_table(families))
    say("\n".join(["", *tables.legend(families)]))
    for title, table in (
        ("Pairwise scores of each row against each column", tables.pairwise_table(families)),
        ("Best solutions where nobody has a proof", tables.unproven_table(families)),
        *tables.further_tables(rows, families).items(),
        ("Contradictions and failures", tables.fault_table(rows)),
    ):
        if table.rows:
            say(f"\n{title}:\n{table}")


def _progress_line(row: Row) -> str:
    figures = [str(value) for value in (row.objective, row.count) if value is not None]
    answer = " ".join([row.status, *figures])
    note = f" ({'FAULT: ' if row.agrees is False else ''}{row.note})" if row.note else ""
    return f"{row.family} {row.instance}, {row.backend}: {answer}, {row.total_s:.3f} s{note}"


def _exit_code(rows: Sequence[Row]) -> Exit:
    return Exit.FAULT if any(row.agrees is False for row in rows) else Exit.ANSWER
