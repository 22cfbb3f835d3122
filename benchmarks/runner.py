"""Runs a plan, adding each row to a CSV file as its run ends."""

from collections import defaultdict
from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from unanim.benchmarks.answers import InstanceKey, instance_key, judge, judge_afresh
from unanim.benchmarks.placement import measurements
from unanim.benchmarks.plan import Plan
from unanim.errors import ModelError
from unanim.harness.results.files import Results, append_row, read_results, write_results
from unanim.harness.results.rows import Row


class Benchmark:
    """A plan and its results file.

    Runs that the file already holds are not repeated. Rows of another version of a model or back
    end, and whatever the user has added, stay in the file and count for nothing.
    """

    def __init__(self, plan: Plan, path: Path, *, overwrite: bool = False) -> None:
        self._plan = plan
        self._path = path
        planned = [job.blank_row() for job in plan.jobs]
        self._planned = set(map(_run_key, planned))
        self._instances = set(map(instance_key, planned))
        self._backends = {row.backend: row.backend_fingerprint for row in planned}
        earlier = Results([]) if overwrite else _earlier_results(path)
        self._results = self._judged(earlier.without_torn_row(planned))
        done = set(map(_run_key, earlier.rows))
        missing = [_run_key(row) not in done for row in planned]
        self.pending = [job for job, is_due in zip(plan.jobs, missing, strict=True) if is_due]
        named = {_run_key(_by_name(row)) for row in earlier.rows}
        self.outdated = sum(_run_key(_by_name(job.blank_row())) in named for job in self.pending)
        """How many pending runs the file has for another, or an unknown, content."""

    @property
    def rows(self) -> list[Row]:
        """The plan's rows so far, earlier ones included."""
        return [row for row in self._results.rows if _run_key(row) in self._planned]

    def run(self, at_once: int = 1, executor: object = None) -> Generator[Row, None, None]:
        """Yield each new row, judged against those before it."""
        groups: dict[InstanceKey, list[Row]] = defaultdict(list)
        for row in filter(self._is_current, self._results.rows):
            groups[instance_key(row)].append(row)
        # This also mends a torn last row, and undoes a spreadsheet's choice of separator.
        write_results(self._path, self._results, overwrite=True)
        try:
            with closing(measurements(self.pending, at_once, executor)) as runs:
                for job, run in runs:
                    row = job.row(run)
                    group = groups[instance_key(row)]
                    group.append(row)
                    row = judge(group, self._plan.known)[-1]
                    append_row(self._path, row)
                    yield row
        finally:
            # Later rows confirm or refute earlier ones. Reading the file again keeps the rows of
            # any other benchmark that has added to it.
            self._results = self._judged(read_results(self._path))
            write_results(self._path, self._results, overwrite=True)

    def _is_current(self, row: Row) -> bool:
        latest = self._backends.get(row.backend, row.backend_fingerprint)
        return instance_key(row) in self._instances and row.backend_fingerprint == latest

    def _judged(self, results: Results) -> Results:
        current = list(filter(self._is_current, results.rows))
        judged = iter(judge_afresh(current, self._plan.known))
        rows = [next(judged) if self._is_current(row) else row for row in results.rows]
        return replace(results, rows=rows)


def _run_key(row: Row) -> tuple[object, ...]:
    limits = round(row.time_limit, 6), round(row.memory_limit_mb, 6)
    return *instance_key(row), row.backend, row.backend_fingerprint, row.seed, row.workers, *limits


def _by_name(row: Row) -> Row:
    return replace(row, fingerprint="", backend_fingerprint="")


def _earlier_results(path: Path) -> Results:
    if path.exists() and not path.is_file():
        raise ModelError(f"cannot keep results in {path}: it is not a plain file")
    if not path.exists() or path.stat().st_size == 0:
        return Results([])
    try:
        return read_results(path)
    except ModelError as error:
        advice = "name another file with --csv, or replace this one with --overwrite"
        raise ModelError(f"cannot resume: {error}; {advice}") from error
