"""A node of the search tree, and the branches that it has yet to take."""

from typing import final

from mypy_extensions import i64

from unanim.native.kernel.domains import Domains
from unanim.native.kernel.literals import NONE, TRUE


@final
class Proposal:
    """What a user's brancher asks for, in the network's terms."""

    def __init__(
        self, variable: int, values: list[int], cut: int | None = None, upper_first: bool = False
    ) -> None:
        self.variable = variable
        self.values = values
        """These are tried first, and then all others."""
        self.cut = cut
        """Instead, split the domain after this value."""
        self.upper_first = upper_first


@final
class Branches:
    """Each code of a variable in turn or, given a cut, the two sides of that."""

    def __init__(self, variable: i64, preferred: list[int], cut: i64, upper_first: bool) -> None:
        self.variable = variable
        self.preferred = preferred
        self.cut = cut
        self.upper_first = upper_first
        self.taken: i64 = 0
        self.cursor: i64 = 0
        self.decision: i64 = TRUE
        """The literal of the present branch; `TRUE` if the variable had one value left."""
        self.only_completes = False
        """Whether its variable plays no part in telling solutions apart."""
        self.culprits: set[int] | None = set()
        """The earlier levels that its failures depend on; None for all."""

    def next_code(self, domains: Domains) -> i64:
        """`NONE` after the last. The domains must be as they were when it was made."""
        self.taken += 1
        if self.taken <= len(self.preferred):
            return self.preferred[self.taken - 1]
        if len(self.preferred) == domains.size(self.variable):
            return NONE
        while True:
            code = domains.value_from(self.variable, self.cursor)
            self.cursor = code + 1
            if code > domains.upper(self.variable):
                return NONE
            if int(code) not in self.preferred:
                return code
