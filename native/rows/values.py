"""Rows on the values that a list of variables takes."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar, final

from unanim.native.rows.base import DATA, LITERALS, VARIABLES, Row

Prune = Callable[[list[Sequence[int]]], list[Sequence[int]] | None]
"""From sorted domains to what is left of them, which is never empty; None on a failure."""


@final
class AllDifferent(Row):
    kind: ClassVar = "all_different"
    roles: ClassVar = {"variables": VARIABLES, "offsets": DATA, "strength": DATA}

    def __init__(self, variables: list[int], offsets: list[int], strength: str) -> None:
        self.variables = variables
        self.offsets = offsets
        self.strength = strength

    def scope(self) -> list[int]:
        return list(self.variables)

    def is_unshifted(self) -> bool:
        """Whether it says that the variables themselves differ."""
        return len(set(self.offsets)) == 1


@final
class AllDifferentExcept(Row):
    kind: ClassVar = "all_different_except"
    roles: ClassVar = {"variables": VARIABLES, "ignored": DATA}

    def __init__(self, variables: list[int], ignored: list[int]) -> None:
        self.variables = variables
        self.ignored = ignored


@final
class Cardinality(Row):
    kind: ClassVar = "cardinality"
    roles: ClassVar = {"variables": VARIABLES, "values": DATA, "counts": VARIABLES}

    def __init__(self, variables: list[int], values: list[int], counts: list[int]) -> None:
        self.variables = variables
        self.values = values
        self.counts = counts


@final
class Inverse(Row):
    kind: ClassVar = "inverse"
    roles: ClassVar = {"forward": VARIABLES, "backward": VARIABLES}

    def __init__(self, forward: list[int], backward: list[int]) -> None:
        self.forward = forward
        self.backward = backward


@final
class Parity(Row):
    kind: ClassVar = "parity"
    roles: ClassVar = {"literals": LITERALS}

    def __init__(self, literals: list[int]) -> None:
        self.literals = literals


@final
class Lex(Row):
    kind: ClassVar = "lex"
    roles: ClassVar = {"left": VARIABLES, "right": VARIABLES, "strict": DATA}

    def __init__(self, left: list[int], right: list[int], strict: bool) -> None:
        self.left = left
        self.right = right
        self.strict = strict


class Tuples(Row):
    roles: ClassVar = {"variables": VARIABLES, "rows": DATA}

    def __init__(self, variables: list[int], rows: list[list[int | None]]) -> None:
        self.variables = variables
        self.rows = rows


@final
class Table(Tuples):
    kind: ClassVar = "table"


@final
class ForbiddenTable(Tuples):
    kind: ClassVar = "forbidden_table"


@final
class Regular(Row):
    kind: ClassVar = "regular"
    roles: ClassVar = {
        "variables": VARIABLES,
        "transitions": DATA,
        "start": DATA,
        "accepting": DATA,
    }

    def __init__(
        self,
        variables: list[int],
        transitions: list[tuple[int, int, int]],
        start: int,
        accepting: list[int],
    ) -> None:
        self.variables = variables
        self.transitions = transitions
        self.start = start
        self.accepting = accepting


class Successors(Row):
    roles: ClassVar = {"successors": VARIABLES}

    def __init__(self, successors: list[int]) -> None:
        self.successors = successors


@final
class Circuit(Successors):
    kind: ClassVar = "circuit"


@final
class Subcircuit(Successors):
    kind: ClassVar = "subcircuit"


@final
class Routes(Row):
    """Always holds. It describes a fleet that other rows state (docs/contributing/flat-model.md).

    `outside` has the variables of the rows that are not the fleet's own.
    """

    kind: ClassVar = "routes"
    roles: ClassVar = {"variables": VARIABLES, "outside": VARIABLES, "data": DATA}

    def __init__(self, variables: list[int], outside: list[int], data: dict[str, Any]) -> None:
        self.variables = variables
        self.outside = outside
        self.data = data


@final
class Elements(Row):
    kind: ClassVar = "elements"
    roles: ClassVar = {"variables": VARIABLES, "indices": VARIABLES, "results": VARIABLES}

    def __init__(self, variables: list[int], indices: list[int], results: list[int]) -> None:
        self.variables = variables
        self.indices = indices
        self.results = results


@final
class Lookups(Row):
    kind: ClassVar = "lookups"
    roles: ClassVar = {
        "table": DATA,
        "rows": DATA,
        "columns": DATA,
        "indices": VARIABLES,
        "results": VARIABLES,
    }

    def __init__(
        self,
        table: Any,
        rows: list[int],
        columns: list[int],
        indices: list[int],
        results: list[int],
    ) -> None:
        self.table = table
        self.rows = rows
        self.columns = columns
        self.indices = indices
        self.results = results


@final
class Custom(Row):
    """Holds if a user's function accepts the values."""

    kind: ClassVar = "custom"
    roles: ClassVar = {"variables": VARIABLES, "prune": DATA}

    def __init__(self, variables: list[int], prune: Prune) -> None:
        self.variables = variables
        self.prune = prune
