"""Runs a plan, adding each row to a CSV file as its run ends."""

from collections import defaultdict
from collections.abc import Generator
from contextlib import closing
from pathlib import Path

from unanim.benchmarks.answers import InstanceKey, instance_key, judge
from unanim.benchmarks.placement import measurements
from unanim.benchmarks.plan import Plan
from unanim.errors import ModelError
from unanim.harness.results.files import append_row, read_results, write_rows
from unanim.harness.results.rows import Row


class Benchmark:
    """A plan and its results file. Runs that the file already holds are not repeated."""

    def __init__(self, plan: Plan, path: Path, *, overwrite: bool = False) -> None:
        self._plan = plan
        self._path = path
        self._rows = [] if overwrite else _earlier_rows(path)
        done = {_run_key(row) for row in self._rows}
        keys = [_run_key(job.blank_row()) for job in plan.jobs]
        self._planned = set(keys)
        self.pending = [job for job, key in zip(plan.jobs, keys, strict=True) if key not in done]

    @property
    def rows(self) -> list[Row]:
        """The plan's rows so far, earlier ones included."""
        return [row for row in self._rows if _run_key(row) in self._planned]

    def run(self, at_once: int = 1, executor: object = None) -> Generator[Row, None, None]:
        """Yield each new row, judged against those before it."""
        groups: dict[InstanceKey, list[Row]] = defaultdict(list)
        for row in self._rows:
            groups[instance_key(row)].append(row)
        # This also mends a torn last row, and undoes a spreadsheet's choice of separator.
        write_rows(self._path, self._rows, overwrite=True)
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
            self._rows = judge(read_results(self._path).rows, self._plan.known)
            write_rows(self._path, self._rows, overwrite=True)


def _run_key(row: Row) -> tuple[object, ...]:
    limits = round(row.time_limit, 6), round(row.memory_limit_mb, 6)
    return *instance_key(row), row.backend, row.seed, row.workers, *limits


def _earlier_rows(path: Path) -> list[Row]:
    if path.exists() and not path.is_file():
        raise ModelError(f"cannot keep results in {path}: it is not a plain file")
    if not path.exists() or path.stat().st_size == 0:
        return []
    advice = "name another file with --csv, or replace this one with --overwrite"
    try:
        results = read_results(path)
    except ModelError as error:
        raise ModelError(f"cannot resume: {error}; {advice}") from error
    if results.extra_columns:
        lost = ", ".join(map(repr, results.extra_columns))
        raise ModelError(f"resuming in {path} would lose its added columns {lost}; {advice}")
    return results.rows
