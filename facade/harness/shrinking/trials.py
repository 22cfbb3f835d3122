"""Puts many small questions to solvers, in one worker that is replaced whenever it is lost."""

from collections.abc import Iterator
from functools import partial
from typing import Any, Self

from unanim.harness.runs import RunSettings, Solver, failure
from unanim.harness.verdict import Answer
from unanim.model import Model
from unanim.parallel.isolation.process import Lost
from unanim.parallel.isolation.worker import START_SECONDS, Worker


def examine(solver: Solver, model: Model, settings: RunSettings) -> Answer:
    """The solver's answer, in this process."""
    try:
        answer = solver.attempt(model, settings).answer
        return solver.substantiate(model, settings, answer) if settings.listing else answer
    except Exception as error:
        return failure(error)


class Trials:
    """Use it in a `with` block."""

    def __init__(self) -> None:
        self._worker: Worker[Any] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._retire()

    def answer(self, solver: Solver, model: Model, settings: RunSettings) -> Answer:
        worker = self._worker = self._worker or Worker(settings.memory_limit_mb)
        try:
            worker.submit(partial(_trial, solver, model, settings))
            worker.receive(START_SECONDS)
            # Answering and listing each have the time limit.
            answer: Answer = worker.receive(settings.patience + settings.time_limit)
        except Lost as loss:
            self._retire()
            return failure(loss)
        return answer

    def _retire(self) -> None:
        if self._worker is not None:
            self._worker.close()
            self._worker = None


def _trial(solver: Solver, model: Model, settings: RunSettings) -> Iterator[object]:
    yield solver.load()
    yield examine(solver, model, settings)
