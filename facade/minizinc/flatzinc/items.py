"""The content of a FlatZinc file, with every name resolved."""

from __future__ import annotations

from dataclasses import dataclass, field
from math import inf
from typing import Any, NamedTuple

from unanim.errors import ModelError, UnanimError
from unanim.expressions.base import BoolExpr, Expr

Values = range | tuple[int, ...]
"""A set of integers, in rising order."""


class Term:
    """A variable or a constant. A bound that is not known is infinite.

    Once loaded, it equals `scale * variable + shift` for the model's variable `id`; a constant has
    no scale. Only an integer has `integer`, only a Boolean `boolean`, only a constant `number`, and
    only a float or a constant `real`, so that to read an argument is also to check its type.
    """

    __slots__ = (
        *("name", "line", "is_boolean", "is_real", "lower", "upper", "values"),
        *("id", "scale", "shift", "integer", "boolean", "number", "real"),
    )
    id: int
    scale: int
    shift: int
    integer: Expr
    boolean: BoolExpr
    number: int
    real: Expr

    def __init__(
        self,
        name: str,
        line: int,
        is_boolean: bool,
        lower: Any = -inf,
        upper: Any = inf,
        values: list[int] | None = None,
        is_real: bool = False,
    ) -> None:
        self.name = name
        self.line = line
        self.is_boolean = is_boolean
        self.is_real = is_real
        self.lower = lower
        self.upper = upper
        self.values = values

    @property
    def expression(self) -> Expr:
        return self.boolean if self.is_boolean else self.real if self.is_real else self.integer


Call = tuple[str, list[Any], int]
"""A constraint's name, arguments and line. An argument is a term, a set, or a list of these."""


class Annotation(NamedTuple):
    name: str
    arguments: list[Any]


class Output(NamedTuple):
    """A variable or an array that each solution shows. A variable has no index sets."""

    name: str
    index_sets: list[range]
    terms: list[Term]


@dataclass
class Items:
    source: str
    """What to call the file in messages."""
    variables: list[Term] = field(default_factory=list)
    constraints: list[Call] = field(default_factory=list)
    outputs: list[Output] = field(default_factory=list)
    goal: str = ""
    objective: Term | None = None
    annotations: list[Any] = field(default_factory=list)
    solve_line: int = 0

    def error(self, line: int, cause: object, kind: type[UnanimError] = ModelError) -> UnanimError:
        return kind(f"{self.source}, line {line}: {cause}")
