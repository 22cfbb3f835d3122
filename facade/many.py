"""Solves many models side by side."""

import math
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import closing
from functools import partial
from operator import length_hint

from unanim.backend import Backend
from unanim.errors import ModelError
from unanim.expressions.variables import VariableTable
from unanim.model import Model
from unanim.modelling.problem import Problem
from unanim.parallel.batches import in_order
from unanim.parallel.executors import checked_executor
from unanim.parallel.resources import default_workers
from unanim.result import Result
from unanim.solving.search import searcher
from unanim.solving.settings import Settings, whole_number

Maker = Callable[[], Model]


def solve_many(
    models: Iterable[Model | Maker],
    backend: str | Backend | None = None,
    *,
    workers: int | None = None,
    executor: object = None,
    time_limit: float | None = None,
    gap: float | None = None,
    absolute_gap: float | None = None,
    patience: float | None = None,
    seed: int = 0,
    options: Mapping[str, object] | None = None,
) -> Generator[Result, None, None]:
    """The result of each model, lazily and in order. Only a few models are held at a time.

    `workers` models are solved at once, by default one for each core, and the time limit and the
    rules for stopping are for each. A function that returns a model is called by the worker, which
    then does the building too.
    """
    if isinstance(models, Model) or not isinstance(models, Iterable):
        raise ModelError(f"solve_many takes a list or an iterator of models, not {models!r:.80}")
    workers = whole_number(default_workers() if workers is None else workers, "workers", 1)
    settings = Settings(time_limit=time_limit, workers=1, seed=seed, options=options)
    settings |= Settings(gap=gap, absolute_gap=absolute_gap, patience=patience)
    # This reports bad settings at once, and imports the solver before any clock runs.
    searcher(Model()._problem, backend, settings)
    job = partial(_solve, backend, settings)
    return _results(job, _Snapshots(models), workers, checked_executor(executor))


class _Snapshots(Iterator[Problem | Maker]):
    """Each model as it is when it is read, since an iterator may go on to change it."""

    def __init__(self, models: Iterable[Model | Maker]) -> None:
        self._expected = length_hint(models)
        self._models = iter(models)
        self.unanswered: deque[Problem | Maker] = deque()

    def __next__(self) -> Problem | Maker:
        given = next(self._models)
        self.unanswered.append(given if callable(given) else _problem_of(given).copy())
        return self.unanswered[-1]

    def __length_hint__(self) -> int:
        return self._expected


def _problem_of(model: object) -> Problem:
    if not isinstance(model, Model):
        raise ModelError(
            f"solve_many takes models, or functions that return one, but got {model!r:.80}"
        )
    return model._problem


def _results(
    job: Callable[[Problem | Maker, float], Result],
    snapshots: _Snapshots,
    workers: int,
    executor: object,
) -> Generator[Result, None, None]:
    with closing(in_order(job, snapshots, workers, executor)) as results:
        for result in results:
            given = snapshots.unanswered.popleft()
            yield _about(result, given) if isinstance(given, Problem) else result


def _solve(
    backend: str | Backend | None, settings: Settings, given: Problem | Maker, patience: float
) -> Result:
    problem = given if isinstance(given, Problem) else _problem_of(given())
    limit = settings["time_limit"]
    settings = settings | {"time_limit": min(math.inf if limit is None else limit, patience)}
    result = searcher(problem, backend, settings).solve()
    if result.stats["interrupted"]:
        raise KeyboardInterrupt
    # The caller has the variables already, and reads the result with its own.
    return _about(result, Problem(VariableTable())) if problem is given else result


def _about(result: Result, problem: Problem) -> Result:
    result._table, result._goals = problem.table, problem.goals
    result._aggregates = problem.aggregates
    result._nearest = result._nearest and (problem, result._nearest[1])
    return result
