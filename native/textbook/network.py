"""The input of textbook search: a constraint network, a strategy and perhaps an observer."""

from collections.abc import Sequence
from typing import Final, Protocol, final

from unanim.native.problem import Problem

# Kinds of inference. Each runs a constraint whenever those before it would.
GENERATE: Final = 0
"""Once every variable is assigned."""
CHECK: Final = 1
"""Once its own variables are assigned."""
FORWARD: Final = 2
"""Once all but one of them are."""
ARC: Final = 3
"""Whenever one of them loses a value."""
NODE: Final = -1
"""Only if it has one variable; this is too weak for search."""

STATIC: Final = 0
MRV: Final = 1
DEGREE: Final = 2
MRV_DEGREE: Final = 3

ORDERED: Final = 0
LEAST_CONSTRAINING: Final = 1
SPLIT: Final = 2

BACKTRACK: Final = 0
BACKJUMP: Final = 1
LEARN: Final = 2


@final
class ConstraintNetwork:
    """Constraint `k` is the problem `shapes[shape_of[k]]`, whose declared variables stand for
    `scopes[k]`. At most one shape has an objective.
    """

    def __init__(
        self,
        domains: list[Sequence[int]],
        scopes: list[list[int]],
        shape_of: list[int],
        shapes: list[Problem],
    ) -> None:
        self.domains = domains
        """For each variable, a range or a sorted tuple."""
        self.scopes = scopes
        self.shape_of = shape_of
        self.shapes = shapes


@final
class Strategy:
    def __init__(self, inference: int, variables: int, values: int, on_failure: int) -> None:
        self.inference = inference
        self.variables = variables
        self.values = values
        self.on_failure = on_failure


class Observer(Protocol):
    """Hears of each step. Constraints are named by their place, and a level counts decisions."""

    def is_listening(self) -> bool:
        """Asked before each decision; after a False, it hears no more."""

    def decided(self, level: int, variable: int, relation: str, value: int) -> None:
        """The relation is `==`, `<=` or `>=`."""

    def pruned(self, variable: int, first: int, last: int, constraint: int) -> None:
        """The values from `first` to `last` are gone."""

    def settled(self, domains: list[Sequence[int]]) -> None:
        """What is left once learned clauses have had their say too."""

    def failed(self, constraint: int) -> None:
        """A negative number stands for a learned clause."""

    def solved(self) -> None: ...

    def jumped(self, level: int, dead_end: int, culprits: list[int]) -> None:
        """Search goes back to the decision of `level`, the last of the levels in `culprits`.

        `dead_end` is the variable that ran out of values, or negative.
        """

    def learned(self, level: int, clause: list[tuple[int, str, int]]) -> None:
        """Search is back at `level`, where the clause makes its first comparison true."""

    def refuted(self, variable: int, value: int, constraint: int) -> None:
        """The value is gone, as assuming it makes the constraint fail."""

    def unpaired(self, variable: int, value: int, other: int) -> None:
        """The value is gone, as path consistency leaves it no partner in `other`."""
