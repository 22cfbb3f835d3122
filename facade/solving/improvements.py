"""The iterator that `Model.improving` gives."""

from collections.abc import Generator, Iterator
from typing import Protocol

from unanim.result import Result


class Search(Protocol):
    def result(self) -> Result: ...


class Improvements(Iterator[Result]):
    """Ever better solutions. Closing it, or dropping it, stops the solver."""

    def __init__(self, run: Search, results: Generator[Result, None, None]) -> None:
        self._run = run
        self._results = results

    def __next__(self) -> Result:
        return next(self._results)

    def close(self) -> None:
        self._results.close()

    @property
    def result(self) -> Result:
        """What `solve` would give now: after the last solution, it says if that is optimal."""
        return self._run.result()
