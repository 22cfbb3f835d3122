"""What a feature is, and what it gets for one run."""

import gc
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from unanim.benchmarks.features.libraries import CPMpy, Library, Unanim
from unanim.harness.verdict import Answer

BACKENDS = ("native", "cpsat", "constraint", "minizinc")
NO_BACKEND = "unanim"
"""Stands in for the back end where a feature uses none."""
CPMPY = "peer:cpmpy"
BY_HAND = "peer:cpsat"
GROWTH = 10
"""The large size over the usual one."""


@dataclass
class Trial:
    """One run. Its random data depends on the seed alone, so all solvers get the same."""

    size: int
    solver: str
    time_limit: float
    seed: int
    folder: Path
    seconds: float = 0.0

    def __post_init__(self) -> None:
        self.random = np.random.RandomState(self.seed)

    def numbers(self, lower: int, upper: int, *shape: int) -> Any:
        """Random ones from `lower` to `upper` inclusive, in nested lists."""
        return self.random.randint(lower, upper + 1, shape).tolist()

    def library(self) -> Library:
        kind = CPMpy if self.solver == CPMPY else Unanim
        return kind(self.solver, self.time_limit, self.seed)

    def unanim(self) -> Unanim:
        return Unanim(self.solver, self.time_limit, self.seed)

    def file(self, name: str, lines: Sequence[str]) -> Path:
        path = self.folder / name
        path.write_text("\n".join([*lines, ""]), encoding="utf-8")
        return path

    @contextmanager
    def timed(self) -> Iterator[None]:
        gc.collect()
        started = time.perf_counter()
        yield
        self.seconds += time.perf_counter() - started


Work = Callable[[Trial], Answer | None]
"""It gives an answer if it has one that all solvers must agree on."""


@dataclass(frozen=True)
class Feature:
    name: str
    work: Work
    size: int
    """The usual one; 0 if it has no size."""
    unit: str
    solvers: Sequence[str]
    squared: str = ""
    """What in the job grows as the square of the size, if anything does."""


class Family(list[Feature]):
    def add(
        self, name: str, size: int, unit: str, *solvers: str, squared: str = ""
    ) -> Callable[[Work], Work]:
        """Decorates the work. Without solvers, it runs on unanim alone and with no back end."""

        def register(work: Work) -> Work:
            self.append(Feature(name, work, size, unit, solvers or [NO_BACKEND], squared))
            return work

        return register


class WrongResultError(Exception):
    """A feature did not do what it was timed for."""


def expect(found: object, wanted: object) -> None:
    if found != wanted:
        raise WrongResultError(f"expected {wanted!r:.80}, not {found!r:.80}")
