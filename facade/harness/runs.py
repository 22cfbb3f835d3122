"""One timed run of one solver, in a process of its own."""

import gc
import platform
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, partial
from importlib import import_module, metadata
from numbers import Real
from typing import Any

from unanim.errors import ModelError, UnanimError, UnsupportedError
from unanim.harness.results.improvements import Improvements, condensed
from unanim.harness.results.rows import Question, Row
from unanim.harness.verdict import Answer, RunStatus, combine
from unanim.model import Model
from unanim.parallel.isolation.process import Lost
from unanim.parallel.isolation.tree import own_peak_mb
from unanim.parallel.isolation.worker import START_SECONDS, Hung, OutOfMemory, Worker
from unanim.solving.settings import whole_number

GRACE_SECONDS = 2.0
MAX_NOTE_LENGTH = 500


@dataclass(frozen=True)
class RunSettings:
    count: bool = False
    time_limit: float = 10.0
    memory_limit_mb: float = 4096.0
    workers: int = 1
    seed: int = 0
    on: tuple[int, ...] | None = None
    """The ids of the variables on which solutions are distinct, in rising order; None for all."""
    listing: bool = False
    """Whether to list solutions afterwards, off the clock, so that whole sets can be compared."""

    def __post_init__(self) -> None:
        for name in ("time_limit", "memory_limit_mb"):
            value: object = getattr(self, name)
            if not (isinstance(value, Real) and float(value) > 0):
                raise ModelError(f"{name} must be a number above 0, not {value!r}")
        whole_number(self.workers, "workers", 1)
        whole_number(self.seed, "seed", 0)

    @property
    def patience(self) -> float:
        """How long to wait for a solver before killing it."""
        return self.time_limit * 1.1 + GRACE_SECONDS

    def for_model(self, model: Model) -> "RunSettings":
        """These settings, with the model's own projection if they name none."""
        own = model._problem.distinct_on
        return self if self.on is not None or own is None else replace(self, on=tuple(own))

    def since(self, started: float) -> "RunSettings | None":
        """With the time that is left since a moment on the monotonic clock, if any is."""
        left = started + self.time_limit - time.monotonic()
        return replace(self, time_limit=left) if left > 0 else None


@dataclass(frozen=True)
class Attempt:
    """The answer to one case, and where the time went."""

    answer: Answer
    build_s: float | None = None
    translate_s: float | None = None
    solve_s: float | None = None
    mistaken: bool = False
    """Whether it failed on a `ModelError`, which is the user's."""
    improvements: Improvements = ()
    """Timed from the start of the attempt."""


class Solver(ABC):
    """Whatever answers cases: one of our back ends, or a hand-written peer."""

    name: str
    takes_any_model = True
    """If not, a fault that it takes part in cannot be shrunk."""

    @abstractmethod
    def load(self) -> str:
        """Import the solver and return its version, or raise `BackendError`."""

    @abstractmethod
    def warm_up(self, settings: RunSettings) -> None:
        """Solve something tiny, so that the clock does not see lazy imports."""

    @abstractmethod
    def attempt(self, case: Any, settings: RunSettings) -> Attempt:
        """Build and answer one case."""

    def substantiate(self, case: Any, settings: RunSettings, answer: Answer) -> Answer:
        """Add further solutions to the answer, where the solver can list them."""
        return answer


@dataclass(frozen=True)
class Measurement:
    """What became of a job."""

    attempts: list[Attempt]
    total_s: float = 0.0
    peak_mb: float = 0.0
    version: str = ""
    host: str = field(default_factory=platform.node)


@dataclass(frozen=True)
class Job:
    """Cases, such as the puzzles of one file, that share a process, a time limit and a row."""

    solver: Solver
    cases: Sequence[Any]
    settings: RunSettings
    model: str
    instance: str
    family: str = ""
    fingerprint: str = ""
    backend_fingerprint: str = ""

    def blank_row(self) -> Row:
        """The row as it stands before the run."""
        return self.row(Measurement([Attempt(Answer(RunStatus.UNKNOWN))]))

    def row(self, run: Measurement) -> Row:
        answer = combine([attempt.answer for attempt in run.attempts])
        times = {
            part: [getattr(attempt, part) for attempt in run.attempts]
            for part in ("build_s", "translate_s", "solve_s")
        }
        totals: dict[str, Any] = {
            part: sum(filter(None, values)) for part, values in times.items() if any(values)
        }
        return Row(
            family=self.family,
            model=self.model,
            instance=self.instance,
            backend=self.solver.name,
            status=answer.status,
            objective=answer.objective,
            bound=answer.bound,
            count=answer.count,
            **totals,
            total_s=run.total_s,
            peak_mb=run.peak_mb,
            note=answer.note,
            question=Question.COUNT if self.settings.count else Question.SOLVE,
            sense=answer.sense,
            time_limit=self.settings.time_limit,
            memory_limit_mb=self.settings.memory_limit_mb,
            workers=self.settings.workers,
            seed=self.settings.seed,
            backend_version=run.version,
            unanim_version=_own_version(),
            python_version=platform.python_version(),
            host=run.host,
            fingerprint=self.fingerprint,
            backend_fingerprint=self.backend_fingerprint,
            improvements=condensed(run.attempts[0].improvements) if len(run.attempts) == 1 else (),
        )


def run_jobs(
    jobs: Sequence[Job],
    at_once: int,
    run: Callable[[Job, Callable[[], bool]], Measurement] | None = None,
) -> Generator[tuple[Job, Measurement], None, None]:
    """Yield each run as it ends. Closing the iterator kills those under way."""
    whole_number(at_once, "jobs", 1)
    cancel = threading.Event()
    pool = ThreadPoolExecutor(at_once)
    try:
        pending = {pool.submit(run or run_job, job, cancel.is_set): job for job in jobs}
        for future in as_completed(pending):
            yield pending.pop(future), future.result()
    finally:
        cancel.set()
        pool.shutdown(cancel_futures=True)


def run_job(
    job: Job, is_cancelled: Callable[[], bool] = bool, cores: Sequence[int] = ()
) -> Measurement:
    settings = job.settings
    version = ""
    started = None
    with Worker[Any](settings.memory_limit_mb, is_cancelled, cores) as worker:
        try:
            worker.submit(partial(_stages, job))
            version = worker.receive(START_SECONDS)
            worker.receive(settings.patience)
            started = time.monotonic()
            run: Measurement = worker.receive(settings.patience)
            run = replace(run, version=version, peak_mb=max(run.peak_mb, worker.peak_mb))
        except Lost as loss:
            elapsed = 0.0 if started is None else time.monotonic() - started
            return Measurement(
                [Attempt(failure(loss))] * len(job.cases), elapsed, worker.peak_mb, version
            )
        if not settings.listing:
            return run
        try:
            answers = worker.receive(settings.patience)
        except Lost as loss:
            answers = [failure(loss)] * len(job.cases)
    attempts = [replace(old, answer=new) for old, new in zip(run.attempts, answers, strict=True)]
    return replace(run, attempts=attempts)


def failure(error: Exception) -> Answer:
    """The answer of a run that this error ended."""
    status = RunStatus.ERROR
    if isinstance(error, UnsupportedError):
        status = RunStatus.UNSUPPORTED
    elif isinstance(error, Hung):
        status = RunStatus.KILLED
    elif isinstance(error, OutOfMemory | MemoryError):
        status = RunStatus.OUT_OF_MEMORY
    ours = isinstance(error, UnanimError | Lost)
    note = str(error) if ours else f"{type(error).__name__}: {error}"
    return Answer(status, note=" ".join(note.split())[:MAX_NOTE_LENGTH])


def _stages(job: Job) -> Iterator[object]:
    """The worker's side of `run_job`."""
    solver, settings = job.solver, job.settings
    yield solver.load()
    # NumPy imports this on the first call of functions such as `unique`.
    import_module("numpy.ma")
    # If a fault here matters, the real run meets it too.
    with suppress(Exception):
        solver.warm_up(settings)
    # Otherwise the collector would spend timed work on every imported module.
    gc.collect()
    gc.freeze()
    yield None

    started = time.monotonic()
    attempts = []
    for case in job.cases:
        attempt = Attempt(Answer(RunStatus.UNKNOWN))
        try:
            if remaining := settings.since(started):
                attempt = solver.attempt(case, remaining)
        except Exception as error:
            attempt = Attempt(failure(error), mistaken=isinstance(error, ModelError))
        attempts.append(attempt)
    yield Measurement(attempts, time.monotonic() - started, own_peak_mb())

    if settings.listing:
        started = time.monotonic()
        answers = [attempt.answer for attempt in attempts]
        for place, case in enumerate(job.cases):
            try:
                if remaining := settings.since(started):
                    answers[place] = solver.substantiate(case, remaining, answers[place])
            except Exception as error:
                answers[place] = failure(error)
        yield answers


@cache
def _own_version() -> str:
    return metadata.version("unanim")
