"""What a linear solver is asked, what it gives, and the tolerances that it works to."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from math import inf
from typing import NamedTuple, TypeAlias

from unanim.backends.reals.matrix import Matrix
from unanim.backends.reals.sparse import Vector

GAP = 1e-8
# Well below the margin of a strict comparison.
FEASIBLE = 1e-7


@dataclass(frozen=True)
class Task:
    """A solver may ignore all but the matrix."""

    matrix: Matrix
    gap: float | None = None
    """The absolute gap that is enough. Without one, the tolerances are those for real variables."""
    nodes: int | None = None
    starts: deque[Vector] = field(default_factory=deque)
    """Known solutions, which the solver takes out. More may come while it runs."""
    may_presolve: bool = True


class End(Enum):
    OPTIMAL = auto()
    INFEASIBLE = auto()
    STOPPED = auto()
    RUNNING = auto()
    UNCLEAR = auto()
    """Unbounded, infeasible, out of nodes or failed: solvers do not reliably say which."""


class Outcome(NamedTuple):
    end: End
    point: Vector | None = None
    bound: float = -inf
    duals: Vector | None = None
    """Of a linear program: those of the rows, followed by those of the variables."""


Report: TypeAlias = Callable[[Vector | None, float], bool]
"""Takes a better point, if there is one, and the latest bound. It says whether to stop."""
Solver: TypeAlias = Callable[[Task, float, Report | None], Outcome]
"""It gets a task, a number of seconds, and perhaps where to report on the way."""
