"""What a run of a linear solver gives, and the tolerances that it works to."""

from enum import Enum, auto
from math import inf
from typing import NamedTuple

from unanim.backends.reals.matrix import Vector

GAP = 1e-8
# Well below the margin of a strict comparison.
FEASIBLE = 1e-7


class End(Enum):
    OPTIMAL = auto()
    INFEASIBLE = auto()
    STOPPED = auto()
    RUNNING = auto()
    UNCLEAR = auto()
    """Unbounded, infeasible or failed: solvers do not reliably say which."""


class Outcome(NamedTuple):
    end: End
    point: Vector | None = None
    bound: float = -inf
