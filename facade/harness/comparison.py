"""Runs one model on several back ends, and says whether they agree."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from unanim.backend import Backend
from unanim.display import html
from unanim.errors import ModelError
from unanim.harness.display import comparison_table, progress_bar
from unanim.harness.results.files import write_rows
from unanim.harness.results.rows import Row, to_frame
from unanim.harness.runs import Job, Measurement, RunSettings, Solver, run_jobs
from unanim.harness.shrinking.reproducer import Finding, investigate
from unanim.harness.solvers import BruteForce, choose_solvers, default_backends
from unanim.harness.verdict import Dispute, Fault, Verdict, agreement, find_faults
from unanim.model import Model
from unanim.support.text import printable

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True, repr=False)
class Comparison:
    """One row per back end, and a finding for each that is at fault."""

    rows: Sequence[Row]
    findings: Sequence[Finding]

    @property
    def verdict(self) -> Verdict:
        if any(finding.fault.dispute is not Dispute.ERROR for finding in self.findings):
            return Verdict.DISAGREE
        if self.findings:
            return Verdict.FAILED
        return Verdict.AGREE if any(row.agrees for row in self.rows) else Verdict.INCONCLUSIVE

    @property
    def agree(self) -> bool:
        """Whether at least two back ends settled the question, and none failed or is refuted."""
        return self.verdict is Verdict.AGREE

    def __bool__(self) -> bool:
        return self.agree

    def to_frame(self) -> "pandas.DataFrame":
        return to_frame(self.rows)

    def to_csv(self, path: str | Path, *, overwrite: bool = False) -> None:
        write_rows(path, self.rows, overwrite=overwrite)

    def _remarks(self) -> list[str]:
        agreeing = ", ".join(row.backend for row in self.rows if row.agrees)
        headline = {
            Verdict.AGREE: f"Agree: {agreeing}.",
            Verdict.DISAGREE: "DISAGREE.",
            Verdict.FAILED: "FAILED: a back end broke down.",
            Verdict.INCONCLUSIVE: "Inconclusive: fewer than two back ends settled the question.",
        }
        lines = [headline[self.verdict]]
        lines += map(str, self.findings)
        lines += [
            f"{row.backend} is inconclusive: {row.note or f'no proof in {row.time_limit:g} s'}"
            for row in self.rows
            if row.agrees is None and not row.answer.conclusive
        ]
        return lines

    def __repr__(self) -> str:
        return printable("\n".join([str(comparison_table(self.rows)), "", *self._remarks()]))

    def _repr_html_(self) -> str:
        table, (headline, *remarks) = comparison_table(self.rows), self._remarks()
        colour = html.GOOD if self.agree else html.BAD if self.findings else html.NEUTRAL
        return html.page(
            html.headline(headline, colour),
            html.table(table.columns, table.rows, table.numeric),
            html.lines(remarks, longest=None),
        )


def compare(
    model: Model,
    backends: Iterable[str | Backend] | None = None,
    *,
    count: bool = False,
    on: object = None,
    time_limit: float = RunSettings.time_limit,
    memory_limit_mb: float = RunSettings.memory_limit_mb,
    workers: int = 1,
    seed: int = 0,
    jobs: int = 1,
    reproducers: str | Path | None = ".",
    progress: bool | None = None,
    name: str = "model",
) -> Comparison:
    """Solve the model, or count its solutions, on each back end in a process of its own.

    The limits hold for each back end, and `jobs` of them run at once. Each fault is shrunk and
    written as a Python file into the folder `reproducers`, unless that is None.
    """
    if not isinstance(model, Model):
        raise ModelError(f"compare takes a Model, not {model!r:.80}")
    ids = None if on is None else tuple(sorted(set(model._problem.variable_ids(on, "`on`"))))
    settings = RunSettings(count, time_limit, memory_limit_mb, workers, seed, ids)
    solvers = choose_solvers(backends)
    return compare_models(
        [model], solvers, settings, (name, "default"), jobs, reproducers, progress
    )


def assert_agree(
    model: Model, backends: Iterable[str | Backend] | None = None, **settings: Any
) -> Comparison:
    """`compare`, raising `AssertionError` unless they agree. A lone back end faces brute force."""
    __tracebackhide__ = True
    backends = default_backends() if backends is None else backends
    chosen = [*(backends.split(",") if isinstance(backends, str) else backends)]
    comparison = compare(
        model, [*chosen, BruteForce.name] if len(chosen) == 1 else chosen, **settings
    )
    if not comparison.agree:
        raise AssertionError(f"the back ends do not agree\n{comparison}")
    return comparison


def compare_models(
    models: Sequence[Model],
    solvers: Sequence[Solver],
    settings: RunSettings,
    labels: tuple[str, str],
    at_once: int,
    reproducers: str | Path | None,
    progress: bool | None = None,
) -> Comparison:
    """The models share one row per solver, labelled by model and instance, but are judged apart."""
    settings = replace(settings, listing=True)
    models = [model._folded() for model in models]
    jobs = [Job(solver, models, settings, *labels) for solver in solvers]
    runs: dict[str, Measurement] = {}
    with progress_bar(len(jobs), progress) as update, closing(run_jobs(jobs, at_once)) as ended:
        update(0, ", ".join(solver.name for solver in solvers[:at_once]))
        for job, run in ended:
            runs[job.solver.name] = run
            waiting = [solver.name for solver in solvers if solver.name not in runs]
            update(len(runs), ", ".join(waiting[:at_once]))

        faults: dict[str, tuple[Fault, Model]] = {}
        for place, model in enumerate(models):
            attempts = {solver.name: runs[solver.name].attempts[place] for solver in solvers}
            answers = {name: attempt.answer for name, attempt in attempts.items()}
            if all(attempt.mistaken for attempt in attempts.values()):
                raise ModelError(answers[solvers[0].name].note)
            for fault in find_faults(answers):
                faults.setdefault(fault.solver, (fault, model))
        findings = []
        for fault, model in faults.values():
            update(len(runs), f"shrinking the fault of {fault.solver}")
            findings.append(
                investigate(fault, model, solvers, settings.for_model(model), reproducers)
            )

    rows = [job.row(runs[job.solver.name]) for job in jobs]
    agrees = agreement({row.backend: row.answer for row in rows}, [one.fault for one in findings])
    notes = {name: one.fault.message for one in findings for name in one.fault.suspects}
    judged = [
        replace(row, agrees=agrees[row.backend], note=row.note or notes.get(row.backend, ""))
        for row in rows
    ]
    return Comparison(judged, findings)
