"""The base classes of scalar expressions, and their operators."""

from __future__ import annotations

import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Final, TypeAlias, overload

import numpy as np

from unanim.errors import ModelError
from unanim.expressions.numbers import NEAR_LIMIT, check_range
from unanim.expressions.relations import EQ, GE, GT, LE, LT, NE
from unanim.expressions.subscripts import NoArrayInterface

if TYPE_CHECKING:
    from decimal import Decimal
    from fractions import Fraction

Operand: TypeAlias = "Expr | float | Fraction | Decimal | np.number[Any] | np.bool_"
BoolOperand: TypeAlias = "BoolExpr | bool | np.bool_"
# With these an operator gives an `Array`. With an `Array`, its own reflected operator has the type.
Numbers: TypeAlias = "Sequence[Any] | np.ndarray[Any, Any]"

NOT_A_VARIABLE: Final = -1
_SIZE_CAP: Final = 1 << 40

NO_TRUTH_VALUE: Final = (
    "an expression has no truth value until the model is solved. Write `a & b`, `a | b` and `~a` "
    "for `and`, `or` and `not`; `(a < x) & (x < b)` for `a < x < b`; cp.max, cp.min, cp.all and "
    "cp.any for the built-ins; cp.implies or cp.if_then_else for `if`; `cp.count(xs, x) > 0` for "
    "`x in xs`; and `result[expression]` to read a value"
)


class Expr:
    """An immutable expression. Unless it is a `RealExpr`, an integer from `lower` to `upper`."""

    # These make NumPy and pandas leave a mixed operation to us.
    __array_ufunc__: ClassVar[None] = None
    __pandas_priority__: ClassVar[int] = 5000
    __array_interface__: ClassVar[Any] = NoArrayInterface()

    def __init__(self, lower: int, upper: int, owner: object, size: int, nesting: int) -> None:
        if upper > NEAR_LIMIT or lower < -NEAR_LIMIT:
            check_range(lower, upper)
        self.lower = lower
        self.upper = upper
        # The table of variables that it is built on; None if it mentions no declared variable.
        self.owner = owner
        self.id = NOT_A_VARIABLE
        # The number of operations when written out as a tree; 0 for a variable or a constant.
        self.size = size if size < _SIZE_CAP else _SIZE_CAP
        # The depth, counting a whole sum, conjunction or disjunction as one level.
        self.nesting = nesting

    def operands(self) -> list[Expr]:
        """The direct sub-expressions."""
        return []

    def recipe(self, operands: list[Any]) -> tuple[Callable[..., Expr], tuple[Any, ...]]:
        """A function and its arguments that make this expression over other operands."""
        raise NotImplementedError

    def as_constraint(self) -> BoolExpr | None:
        """What this means where a Boolean is needed, if it may stand there."""
        return None

    def __reduce__(self) -> tuple[Any, ...]:
        return operators().pickled(self)

    def __repr__(self) -> str:
        return operators().describe(self)

    def __hash__(self) -> int:
        return id(self) >> 4

    def __bool__(self) -> bool:
        raise ModelError(NO_TRUTH_VALUE)

    def __index__(self) -> int:
        raise ModelError(
            "an expression is no Python integer: write cp.element(values, i) for `values[i]`, "
            "and `result[expression]` to read a value"
        )

    def __neg__(self) -> Expr:
        return operators().scale(self, -1, 0)

    def __pos__(self) -> Expr:
        return self

    def __abs__(self) -> Expr:
        return operators().absolute(self)

    @overload
    def __truediv__(self, other: Operand) -> Fractional: ...
    @overload
    def __truediv__(self, other: Numbers) -> Any: ...
    def __truediv__(self, other: object) -> Any:
        return operators().nonlinear(operator.truediv, self, other)

    @overload
    def __rtruediv__(self, other: Operand) -> Fractional: ...
    @overload
    def __rtruediv__(self, other: Numbers) -> Any: ...
    def __rtruediv__(self, other: object) -> Any:
        return operators().nonlinear(operator.truediv, other, self)

    @overload
    def __add__(self, other: Operand) -> Expr: ...
    @overload
    def __add__(self, other: Numbers) -> Any: ...
    def __add__(self, other: object) -> Any:
        if isinstance(other, Expr):
            return operators().add(self, other, 1)
        if type(other) is int:
            return operators().scale(self, 1, other)
        return operators().converted(operator.add, self, other)

    @overload
    def __radd__(self, other: Operand) -> Expr: ...
    @overload
    def __radd__(self, other: Numbers) -> Any: ...
    def __radd__(self, other: object) -> Any:
        if type(other) is int:
            return operators().scale(self, 1, other)
        refuse_appending(other)
        return operators().converted(operator.add, other, self)

    @overload
    def __sub__(self, other: Operand) -> Expr: ...
    @overload
    def __sub__(self, other: Numbers) -> Any: ...
    def __sub__(self, other: object) -> Any:
        if isinstance(other, Expr):
            return operators().add(self, other, -1)
        if type(other) is int:
            return operators().scale(self, 1, -other)
        return operators().converted(operator.sub, self, other)

    @overload
    def __rsub__(self, other: Operand) -> Expr: ...
    @overload
    def __rsub__(self, other: Numbers) -> Any: ...
    def __rsub__(self, other: object) -> Any:
        if type(other) is int:
            return operators().scale(self, -1, other)
        return operators().converted(operator.sub, other, self)

    @overload
    def __mul__(self, other: Operand) -> Expr: ...
    @overload
    def __mul__(self, other: Numbers) -> Any: ...
    def __mul__(self, other: object) -> Any:
        if type(other) is int:
            return operators().scale(self, other, 0)
        return operators().nonlinear(operator.mul, self, other)

    @overload
    def __rmul__(self, other: Operand) -> Expr: ...
    @overload
    def __rmul__(self, other: Numbers) -> Any: ...
    def __rmul__(self, other: object) -> Any:
        if type(other) is int:
            return operators().scale(self, other, 0)
        return operators().nonlinear(operator.mul, other, self)

    @overload
    def __floordiv__(self, other: Operand) -> Expr: ...
    @overload
    def __floordiv__(self, other: Numbers) -> Any: ...
    def __floordiv__(self, other: object) -> Any:
        return operators().nonlinear(operator.floordiv, self, other)

    @overload
    def __rfloordiv__(self, other: Operand) -> Expr: ...
    @overload
    def __rfloordiv__(self, other: Numbers) -> Any: ...
    def __rfloordiv__(self, other: object) -> Any:
        return operators().nonlinear(operator.floordiv, other, self)

    @overload
    def __mod__(self, other: Operand) -> Expr: ...
    @overload
    def __mod__(self, other: Numbers) -> Any: ...
    def __mod__(self, other: object) -> Any:
        return operators().nonlinear(operator.mod, self, other)

    @overload
    def __rmod__(self, other: Operand) -> Expr: ...
    @overload
    def __rmod__(self, other: Numbers) -> Any: ...
    def __rmod__(self, other: object) -> Any:
        return operators().nonlinear(operator.mod, other, self)

    @overload
    def __pow__(self, other: Operand) -> Expr: ...
    @overload
    def __pow__(self, other: Numbers) -> Any: ...
    def __pow__(self, other: object) -> Any:
        return operators().nonlinear(operator.pow, self, other)

    @overload
    def __rpow__(self, other: Operand) -> Expr: ...
    @overload
    def __rpow__(self, other: Numbers) -> Any: ...
    def __rpow__(self, other: object) -> Any:
        return operators().nonlinear(operator.pow, other, self)

    @overload  # type: ignore[override]
    def __eq__(self, other: Operand) -> BoolExpr: ...
    @overload
    def __eq__(self, other: Numbers) -> Any: ...
    def __eq__(self, other: object) -> Any:
        return operators().compare(self, EQ, other)

    @overload  # type: ignore[override]
    def __ne__(self, other: Operand) -> BoolExpr: ...
    @overload
    def __ne__(self, other: Numbers) -> Any: ...
    def __ne__(self, other: object) -> Any:
        return operators().compare(self, NE, other)

    @overload
    def __le__(self, other: Operand) -> BoolExpr: ...
    @overload
    def __le__(self, other: Numbers) -> Any: ...
    def __le__(self, other: object) -> Any:
        return operators().compare(self, LE, other)

    @overload
    def __lt__(self, other: Operand) -> BoolExpr: ...
    @overload
    def __lt__(self, other: Numbers) -> Any: ...
    def __lt__(self, other: object) -> Any:
        return operators().compare(self, LT, other)

    @overload
    def __ge__(self, other: Operand) -> BoolExpr: ...
    @overload
    def __ge__(self, other: Numbers) -> Any: ...
    def __ge__(self, other: object) -> Any:
        return operators().compare(self, GE, other)

    @overload
    def __gt__(self, other: Operand) -> BoolExpr: ...
    @overload
    def __gt__(self, other: Numbers) -> Any: ...
    def __gt__(self, other: object) -> Any:
        return operators().compare(self, GT, other)

    def __invert__(self) -> BoolExpr:
        return operators().negation(self)

    @overload
    def __and__(self, other: BoolOperand) -> BoolExpr: ...
    @overload
    def __and__(self, other: Numbers) -> Any: ...
    def __and__(self, other: object) -> Any:
        return operators().logical(operator.and_, self, other)

    @overload
    def __rand__(self, other: BoolOperand) -> BoolExpr: ...
    @overload
    def __rand__(self, other: Numbers) -> Any: ...
    def __rand__(self, other: object) -> Any:
        return operators().logical(operator.and_, other, self)

    @overload
    def __or__(self, other: BoolOperand) -> BoolExpr: ...
    @overload
    def __or__(self, other: Numbers) -> Any: ...
    def __or__(self, other: object) -> Any:
        return operators().logical(operator.or_, self, other)

    @overload
    def __ror__(self, other: BoolOperand) -> BoolExpr: ...
    @overload
    def __ror__(self, other: Numbers) -> Any: ...
    def __ror__(self, other: object) -> Any:
        return operators().logical(operator.or_, other, self)

    @overload
    def __xor__(self, other: BoolOperand) -> BoolExpr: ...
    @overload
    def __xor__(self, other: Numbers) -> Any: ...
    def __xor__(self, other: object) -> Any:
        return operators().logical(operator.xor, self, other)

    @overload
    def __rxor__(self, other: BoolOperand) -> BoolExpr: ...
    @overload
    def __rxor__(self, other: Numbers) -> Any: ...
    def __rxor__(self, other: object) -> Any:
        return operators().logical(operator.xor, other, self)


class BoolExpr(Expr):
    """A constraint: an expression that is true or false, and counts as 1 or 0."""


class Fractional(Expr):
    """The type of an expression whose value need not be whole."""


Operation: TypeAlias = Callable[[Any, Any], Any]


class Operators(ABC):
    """What the operators of `Expr` do. They make nodes, arrays and calls of the catalogue, which
    are all built on `Expr`; so `unanim.operators` implements them, and `unanim` installs that.
    """

    def install(self) -> None:
        _installed[:] = [self]

    @abstractmethod
    def add(self, left: Expr, right: Expr, factor: int) -> Expr: ...
    @abstractmethod
    def scale(self, operand: Expr, factor: int, offset: int) -> Expr: ...
    @abstractmethod
    def absolute(self, operand: Expr) -> Expr: ...
    @abstractmethod
    def negation(self, operand: Expr) -> BoolExpr: ...
    @abstractmethod
    def converted(self, operation: Operation, left: object, right: object) -> Any: ...
    @abstractmethod
    def nonlinear(self, operation: Operation, left: object, right: object) -> Any: ...
    @abstractmethod
    def logical(self, operation: Operation, left: object, right: object) -> Any: ...
    @abstractmethod
    def compare(self, left: Expr, relation: int, right: object) -> Any: ...
    @abstractmethod
    def scaled_comparison(self, left: Expr, relation: int, right: Expr) -> BoolExpr: ...
    @abstractmethod
    def describe(self, node: Expr) -> str: ...
    @abstractmethod
    def pickled(self, node: Expr) -> tuple[Any, ...]: ...


_installed: Final[list[Operators]] = []


def operators() -> Operators:
    return _installed[0]


def refuse_appending(left: object) -> None:
    """`[] += constraint` would broadcast to an empty array, and so lose the constraint."""
    if isinstance(left, list) and not left:
        raise ModelError("`+` on a list adds cell by cell: write `constraints.append(constraint)`")
