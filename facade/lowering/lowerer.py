"""Constraints, terms and calls nest in one another, so each is lowered through this interface."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Final, final

from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.calls import FunctionCall
from unanim.lowering.auxiliaries import Auxiliaries
from unanim.lowering.builder import FALSE, Builder
from unanim.lowering.forms import Form

NO_VARIABLE: Final = -1


@final
class Value:
    """A lowered expression, and the literal that says whether it is defined."""

    def __init__(self, form: Form, defined: int) -> None:
        self.form = form
        self.defined = defined


class Lowerer(ABC):
    """With `functional`, the declared variables determine every auxiliary."""

    def __init__(self, builder: Builder, functional: bool) -> None:
        self.builder: Builder = builder
        self.auxiliaries: Auxiliaries = Auxiliaries(builder)
        self.functional: bool = functional
        # Every variable that a row may mention.
        self.in_rows: list[int] = []

    @abstractmethod
    def prepare(self, root: Expr) -> None: ...
    @abstractmethod
    def post(self, constraint: BoolExpr) -> None: ...
    @abstractmethod
    def literal(self, node: BoolExpr, wanted: int = FALSE) -> int: ...
    @abstractmethod
    def form(self, node: Expr, conditions: list[int] | None) -> Form: ...
    @abstractmethod
    def value(self, node: FunctionCall, strict: bool, result: int) -> Value: ...
