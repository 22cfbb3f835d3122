"""The protocol between the facade and a solver's adapter."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import ClassVar, Protocol

from unanim.errors import UnsupportedError
from unanim.flat import FlatModel, Row

Log = Callable[[str], None]


class Goal(StrEnum):
    """What a run is for."""

    SOLVE = "solve"
    """One solution or, with an objective, ever better ones until the best."""
    ENUMERATE = "enumerate"
    """Every solution, distinct on `Request.distinct_on`."""
    COUNT = "count"
    """Only the number of those solutions."""


class Source(Protocol):
    """The model behind the flat tables, for a back end that runs others."""

    def lowered_for(self, backend: "Backend") -> tuple[FlatModel, int]:
        """Its tables for another back end, and what their objective lacks of the first one's.

        Raises `UnsupportedError` if they take far longer to make than the first ones did.
        """

    def cost_of(self, solution: list[int]) -> int:
        """A solution's flat objective, by the evaluator. Raises `BackendError` for a wrong one."""


class Progress:
    """How to ask a running back end where it stands: for the progress line, and after Ctrl-C.

    The back end replaces the two functions. `bound` may be called from another thread.
    """

    def __init__(self, is_shown: bool = False) -> None:
        self.is_shown = is_shown
        """Whether the search is followed as it runs, so that its bound is read before the end."""
        self.bound: Callable[[], int | None] = lambda: None
        """A proven lower bound on the flat objective."""
        self.stats: Callable[[], Mapping[str, object]] = dict

    def __reduce__(self) -> tuple[type["Progress"], tuple[bool]]:
        """Another process has a search of its own."""
        return Progress, (self.is_shown,)


@dataclass(frozen=True)
class Request:
    """The settings of one run."""

    goal: Goal = Goal.SOLVE
    distinct_on: Sequence[int] = ()
    deadline: float | None = None
    """When to stop, on the `time.monotonic` clock. A `Clock` made of it also obeys stop rules."""
    workers: int = 1
    seed: int = 0
    hint: Mapping[int, int] = field(default_factory=dict)
    options: Mapping[str, object] = field(default_factory=dict)
    """Settings of one back end, which refuses those that it does not know."""
    problem: object = field(default=None, compare=False, repr=False)
    """The model before lowering, for textbook search."""
    executor: object = None
    """Where to run tasks instead of local processes, for a back end that `takes_executor`."""
    source: Source | None = field(default=None, compare=False, repr=False)
    progress: Progress = field(default_factory=Progress, compare=False, repr=False)
    log: Log | None = field(default=None, compare=False, repr=False)
    """Takes a line for the user, if they asked for a log."""


@dataclass(frozen=True)
class Found:
    """A batch of solutions, each holding the values of the declared variables."""

    solutions: list[list[int]]
    bound: float | None = None
    """A proven lower bound on the flat objective. It may come without any solution."""
    by: str = ""
    """Which part of the solver found them, for the log."""


@dataclass(frozen=True)
class Finished:
    """The last event of a run."""

    exhausted: bool
    """Whether it is proven that no further (or, when optimising, no better) solution exists."""
    bound: float | None = None
    count: int | None = None
    """For `Goal.COUNT`: the solutions counted so far."""
    load_seconds: float = 0.0
    """The part of the run spent handing the model to the solver."""
    stats: Mapping[str, object] = field(default_factory=dict)
    unbounded: bool = False
    """Whether it is proven that solutions get better without end."""
    nearest: list[int] | None = None
    """Without a solution: the values of the declared variables that came nearest to one."""


Events = Generator[Found | Finished, None, None]


class Session(ABC):
    """One flat model without an objective, solved under one set of assumptions after another."""

    @abstractmethod
    def solve(self, literals: list[int], deadline: float | None) -> list[int] | None:
        """A solution that makes them true, if there is one. It may raise `TimeLimitError`."""

    @abstractmethod
    def core(self) -> list[int]:
        """After `solve` has found none: some of its literals that cannot all be true."""


class Backend(ABC):
    """An adapter, registered under the entry-point group `unanim.backends`.

    Its constructor raises `BackendError`, saying how to install the solver, if that is missing.
    `variant` is the text after the colon in a name such as `minizinc:gecode`.
    """

    kinds: ClassVar[frozenset[str]] = frozenset()
    """The kinds of row that it can take whole. Every back end takes `product` rows."""
    offers_cores: ClassVar[bool] = False
    refuting_options: ClassVar[Mapping[str, object]] = {}
    """The options that suit a model which is thought to be infeasible."""

    takes_reals: ClassVar[bool] = False
    """Whether it reads `FlatModel.reals`."""
    takes_executor: ClassVar[bool] = False

    def __init__(self, variant: str = "") -> None:
        self.variant = variant

    @abstractmethod
    def version(self) -> str:
        """The solver's name and version."""

    def for_reals(self) -> "Backend":
        """The adapter that solves a model with real variables in its place."""
        if not self.takes_reals:
            raise UnsupportedError(f"{self.version()} has no real variables: use native")
        return self

    def default_workers(self) -> int:
        return 1

    def accepts(self, row: Row, flat: FlatModel) -> bool:
        """Whether to take this row whole; if not, lowering decomposes it."""
        return row.kind in self.kinds

    def session(self, flat: FlatModel, request: Request) -> Session:
        """Only if it `offers_cores`. After an `UnsupportedError`, the facade uses `run` instead."""
        raise NotImplementedError

    @abstractmethod
    def run(self, flat: FlatModel, request: Request) -> Events:
        """Yield solutions as they are found, then one `Finished`.

        Closing the generator, or a `KeyboardInterrupt` inside it, stops the solver at once.
        """
