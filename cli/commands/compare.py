"""`unanim compare`."""

from __future__ import annotations

import time
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from unanim.cli import options
from unanim.cli.outcome import Exit, installed, say, say_json
from unanim.files import check_writable

if TYPE_CHECKING:
    from unanim.harness.comparison import Comparison


def compare(
    source: options.Source,
    parameters: options.Parameters = None,
    data: options.Data = None,
    backends: options.Backends = None,
    count: Annotated[
        bool, Option("--count", "--all", help="Compare counts and whole solution sets.")
    ] = False,
    time_limit: Annotated[float, Option(metavar="S", help="Seconds for each back end.")] = 10,
    memory_limit: Annotated[float, Option(metavar="MB", help="Memory for each back end.")] = 4096,
    workers: options.Workers = 1,
    seed: options.Seed = 0,
    jobs: options.Jobs = 1,
    csv: Annotated[Path | None, Option(metavar="FILE", help="Write a row per back end.")] = None,
    overwrite: options.Overwrite = False,
    reproducers: options.Reproducers = Path(),
    as_json: options.Json = False,
) -> Exit:
    """Solve a model on several back ends, and check that they agree.

    By default, on all that are installed. A model of CP-SAT or CPMpy also runs as it is, on its
    own library.
    """
    from unanim.benchmarks.prebuilt import Prebuilt
    from unanim.benchmarks.sources.finding import load_instances
    from unanim.benchmarks.sources.foreign import Converted
    from unanim.benchmarks.sources.originals import original_solver
    from unanim.harness.comparison import compare_models
    from unanim.harness.runs import RunSettings
    from unanim.harness.solvers import choose_solvers
    from unanim.harness.verdict import Verdict
    from unanim.models.base.registry import instance_name

    settings = RunSettings(count, time_limit, memory_limit, workers, seed)
    if csv:
        check_writable(csv, overwrite=overwrite)
    values = options.model_parameters(parameters)
    instances = load_instances(source, values, data)
    with installed():
        solvers = choose_solvers(options.split(backends) or None)
    # Built once, so that a model with random parts is the same model for all.
    started = time.monotonic()
    builts = [instance.build() for instance in instances]
    build_s = time.monotonic() - started
    ours = {solver.name for solver in solvers}
    if isinstance(builts[0], Converted):
        solvers.append(original_solver(builts[0].original))
    models = [built.model for built in builts]

    labels = source, instance_name(values, data)
    comparison = compare_models(models, solvers, settings, labels, jobs, reproducers)
    if not isinstance(instances[0], Prebuilt):
        rows = [
            replace(row, build_s=build_s, total_s=row.total_s + build_s)
            if row.backend in ours
            else row
            for row in comparison.rows
        ]
        comparison = replace(comparison, rows=rows)
    if as_json:
        say_json(_as_json(comparison))
    else:
        say(comparison)
    if csv:
        comparison.to_csv(csv, overwrite=overwrite)
    codes = {Verdict.AGREE: Exit.ANSWER, Verdict.INCONCLUSIVE: Exit.NO_ANSWER}
    return codes.get(comparison.verdict, Exit.FAULT)


def _as_json(comparison: Comparison) -> dict[str, object]:
    """The best undisputed answer, under the keys that `solve` uses, and then the details."""
    from unanim.harness.verdict import RunStatus

    best = min(
        (row for row in comparison.rows if row.agrees is not False),
        key=lambda row: (
            list(RunStatus).index(row.status),
            (row.objective or 0) * (row.sense.sign if row.sense else 0),
        ),
        default=None,
    )
    return {
        "status": best.status if best else RunStatus.UNKNOWN,
        **{key: getattr(best, key, None) for key in ("objective", "bound", "count")},
        "values": None,
        "seconds": sum(row.total_s for row in comparison.rows),
        "agree": comparison.agree,
        "verdict": comparison.verdict,
        "rows": [asdict(row) for row in comparison.rows],
        "faults": [finding.as_json() for finding in comparison.findings],
    }
