"""The real part of a flat model; docs/contributing/flat-model.md has its meaning."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

from unanim.flat import NO_SOURCE, UNGUARDED

Number: TypeAlias = int | Fraction | float
"""Exact, unless it is infinite."""

MARGIN = Fraction(2, 10**6)
"""How far a strict comparison keeps its sides apart: safely beyond the evaluator's tolerance."""


class RealRow(NamedTuple):
    """`guard => lower <= sum(coefficient * variable) <= upper`."""

    terms: dict[int, Number]
    lower: Number
    upper: Number
    guard: int = UNGUARDED
    source: int = NO_SOURCE


class Function(NamedTuple):
    """`guard => result = kind(operands)`: a `product`, `power`, `exp`, `sin` or `cos`."""

    kind: str
    result: int
    operands: tuple[int, ...]
    exponent: float = 0.0
    """Of a `power`: above 1. Unless it is whole, the operand is at least 0."""
    guard: int = UNGUARDED


@dataclass
class RealTables:
    bounds: dict[int, tuple[Number, Number]]
    """Of each real variable. In the integer tables, it is fixed at 0 and in no row."""
    rows: list[RealRow] = field(default_factory=list)
    functions: list[Function] = field(default_factory=list)
    curved: dict[int, str] = field(default_factory=dict)
    """The names of the declared real variables in the functions' operands."""
    cost: dict[int, Number] = field(default_factory=dict)
    """With `offset`, the sum to minimise."""
    offset: Number = 0
    appraise: Callable[[list[Any]], float | None] = lambda values: None
    """The evaluator's cost of values for the declared variables; None if they are no solution.

    The rows hold only within rounding, and may allow a function where it is just undefined.
    """
