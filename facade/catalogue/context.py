"""What the definition of a global may ask of lowering."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from unanim.expressions.base import BoolExpr, Expr
from unanim.flat import Row


class Context(ABC):
    @property
    @abstractmethod
    def posted(self) -> bool:
        """Whether the constraint must hold, or the function be defined, in every solution."""

    @property
    @abstractmethod
    def may_choose(self) -> bool:
        """Whether it is posted and nothing is counted, so an auxiliary may have several values."""

    @abstractmethod
    def int_var(self, lower: int, upper: int) -> Expr:
        """A new auxiliary, which `define` must give exactly one value for any arguments."""

    @abstractmethod
    def bool_var(self) -> BoolExpr:
        """A new Boolean auxiliary."""

    @abstractmethod
    def define(self, *constraints: object) -> None:
        """Post constraints that hold whether or not the global does."""

    @abstractmethod
    def require(self, condition: object) -> None:
        """Unless this holds, the constraint is false or the function undefined."""

    @abstractmethod
    def within(self, value: Expr, lower: int, upper: int | None = None) -> Expr:
        """Require a value to lie in a range, and return a stand-in whose bounds do."""

    @abstractmethod
    def simple(self, value: Expr) -> Expr:
        """An equal expression that is always defined, cheap to repeat and tightly bounded."""

    @abstractmethod
    def boolean(self, value: BoolExpr) -> BoolExpr:
        """`simple` for a constraint."""

    @abstractmethod
    def domain(self, value: Expr) -> Sequence[int]:
        """The values that an expression may have, in rising order; perhaps a few more."""

    @abstractmethod
    def reserve(self, size: int) -> None:
        """Announce roughly how many pieces a decomposition has; too many are refused.

        The time limit may also stop the work here.
        """

    @abstractmethod
    def row(self, kind: str, **arguments: Any) -> Row:
        """A flat row. A function's row gets its `result` from lowering."""

    @abstractmethod
    def variable(self, value: Expr) -> int:
        """The flat variable that equals an expression."""

    @abstractmethod
    def variables(self, values: list[Expr]) -> list[int]:
        """`variable` for each."""

    @abstractmethod
    def views(self, values: list[Expr]) -> tuple[list[int], list[int]]:
        """Flat variables, and the offsets that make them equal to the expressions."""

    @abstractmethod
    def literals(self, values: list[BoolExpr]) -> list[int]:
        """The flat literals that equal Boolean expressions."""
