"""The tables that lowering writes and adapters read; see docs/contributing/flat-model.md.

A variable is an index into `lower` and `upper`. A literal is a variable over 0..1, or `~variable`
for its negation. A `source` is the position of the user's constraint that a row came from.
"""

from typing import Any, Final, final

AT_MOST: Final = 0
EQUAL: Final = 1
NOT_EQUAL: Final = 2

UNGUARDED: Final = 1 << 40
NO_SOURCE: Final = -1


@final
class Linears:
    """Rows `guard => sum(coefficient * variable) relation bound`.

    The terms of row `i` lie between `starts[i]` and `starts[i + 1]`.
    """

    def __init__(self) -> None:
        self.starts: list[int] = [0]
        self.variables: list[int] = []
        self.coefficients: list[int] = []
        self.relations: list[int] = []
        self.bounds: list[int] = []
        self.guards: list[int] = []
        self.sources: list[int] = []


@final
class Clauses:
    """Disjunctions; the literals of row `i` lie between `starts[i]` and `starts[i + 1]`."""

    def __init__(self) -> None:
        self.starts: list[int] = [0]
        self.literals: list[int] = []
        self.sources: list[int] = []


@final
class Row:
    """A function or global constraint that must hold, with its arguments by name."""

    def __init__(self, kind: str, arguments: dict[str, Any], source: int) -> None:
        self.kind = kind
        self.arguments = arguments
        self.source = source

    def __reduce__(self) -> tuple[Any, ...]:
        return Row, (self.kind, self.arguments, self.source)


@final
class Objective:
    """`sum(coefficient * variable)`, to be minimised."""

    def __init__(self, variables: list[int], coefficients: list[int]) -> None:
        self.variables = variables
        self.coefficients = coefficients

    def __reduce__(self) -> tuple[Any, ...]:
        return Objective, (self.variables, self.coefficients)


@final
class SearchAdvice:
    """Branch on `variables`, by the named variable order and value order."""

    def __init__(self, variables: list[int], variable_order: str, value_order: str) -> None:
        self.variables = variables
        self.variable_order = variable_order
        self.value_order = value_order

    def __reduce__(self) -> tuple[Any, ...]:
        return SearchAdvice, (self.variables, self.variable_order, self.value_order)


@final
class Guide:
    """Describes as one structure what some of the constraints say. It requires nothing itself.

    `sources` has the ranges of those constraints, and `data` speaks only of `variables`.
    """

    def __init__(
        self, kind: str, variables: list[int], data: dict[str, Any], sources: list[tuple[int, int]]
    ) -> None:
        self.kind = kind
        self.variables = variables
        self.data = data
        self.sources = sources

    def __reduce__(self) -> tuple[Any, ...]:
        return Guide, (self.kind, self.variables, self.data, self.sources)


@final
class FlatModel:
    """A lowered model. The first `declared` variables are the user's; the rest are auxiliary."""

    def __init__(self) -> None:
        self.declared = 0
        self.lower: list[int] = []
        self.upper: list[int] = []
        # The sorted values of each variable whose domain has holes.
        self.values: dict[int, list[int]] = {}
        self.arrays: list[tuple[list[int], list[int]]] = []
        """The shape of each declared array, and its variables in row-major order."""
        self.linears = Linears()
        self.clauses = Clauses()
        self.rows: list[Row] = []
        self.objective: Objective | None = None
        # With real variables, their `RealTables`, which then also hold the objective.
        self.reals: Any = None
        self.guides: list[Guide] = []
        self.source_count = 0
        self.advice: list[SearchAdvice] = []
        self.suggestions: list[SearchAdvice] = []
        """Advice that a back end may mix with its own search, or ignore."""
        self.restarts: tuple[str, int, float] | None = None
        """MiniZinc's name of a sequence of runs, its scale in failures, and a geometric base."""
