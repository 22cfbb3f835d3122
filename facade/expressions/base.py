"""The two base classes of scalar expressions, and their operators."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Final, TypeAlias, overload

import numpy as np

from unanim.errors import ModelError
from unanim.expressions.numbers import NEAR_LIMIT, check_range, is_collection, is_endless, number
from unanim.expressions.subscripts import NoArrayInterface

if TYPE_CHECKING:
    from decimal import Decimal
    from fractions import Fraction

    from unanim.expressions.arrays import Array

Operand: TypeAlias = "Expr | float | Fraction | Decimal | np.number[Any] | np.bool_"
BoolOperand: TypeAlias = "BoolExpr | bool | np.bool_"
ArrayLike: TypeAlias = "Array | Sequence[Any] | np.ndarray[Any, Any]"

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
        from unanim.expressions.traversal import reduce_expression

        return reduce_expression(self)

    def __repr__(self) -> str:
        from unanim.expressions.printing import describe

        return describe(self)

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
        return nodes.scale(self, -1, 0)

    def __pos__(self) -> Expr:
        return self

    def __abs__(self) -> Expr:
        if isinstance(self, nodes.RealExpr):
            return nodes.real_call("abs", [self])
        absolute: Expr = _definition(operator.abs)(self)
        return absolute

    @overload
    def __truediv__(self, other: Operand) -> nodes.RealExpr: ...
    @overload
    def __truediv__(self, other: ArrayLike) -> Array: ...
    def __truediv__(self, other: object) -> Any:
        return _nonlinear(operator.truediv, self, other)

    @overload
    def __rtruediv__(self, other: Operand) -> nodes.RealExpr: ...
    @overload
    def __rtruediv__(self, other: ArrayLike) -> Array: ...
    def __rtruediv__(self, other: object) -> Any:
        return _nonlinear(operator.truediv, other, self)

    @overload
    def __add__(self, other: Operand) -> Expr: ...
    @overload
    def __add__(self, other: ArrayLike) -> Array: ...
    def __add__(self, other: object) -> Any:
        if isinstance(other, Expr):
            return nodes.add(self, other, 1)
        if type(other) is int:
            return nodes.scale(self, 1, other)
        return _converted(operator.add, self, other)

    @overload
    def __radd__(self, other: Operand) -> Expr: ...
    @overload
    def __radd__(self, other: ArrayLike) -> Array: ...
    def __radd__(self, other: object) -> Any:
        if type(other) is int:
            return nodes.scale(self, 1, other)
        refuse_appending(other)
        return _converted(operator.add, other, self)

    @overload
    def __sub__(self, other: Operand) -> Expr: ...
    @overload
    def __sub__(self, other: ArrayLike) -> Array: ...
    def __sub__(self, other: object) -> Any:
        if isinstance(other, Expr):
            return nodes.add(self, other, -1)
        if type(other) is int:
            return nodes.scale(self, 1, -other)
        return _converted(operator.sub, self, other)

    @overload
    def __rsub__(self, other: Operand) -> Expr: ...
    @overload
    def __rsub__(self, other: ArrayLike) -> Array: ...
    def __rsub__(self, other: object) -> Any:
        if type(other) is int:
            return nodes.scale(self, -1, other)
        return _converted(operator.sub, other, self)

    @overload
    def __mul__(self, other: Operand) -> Expr: ...
    @overload
    def __mul__(self, other: ArrayLike) -> Array: ...
    def __mul__(self, other: object) -> Any:
        if type(other) is int:
            return nodes.scale(self, other, 0)
        return _nonlinear(operator.mul, self, other)

    @overload
    def __rmul__(self, other: Operand) -> Expr: ...
    @overload
    def __rmul__(self, other: ArrayLike) -> Array: ...
    def __rmul__(self, other: object) -> Any:
        if type(other) is int:
            return nodes.scale(self, other, 0)
        return _nonlinear(operator.mul, other, self)

    @overload
    def __floordiv__(self, other: Operand) -> Expr: ...
    @overload
    def __floordiv__(self, other: ArrayLike) -> Array: ...
    def __floordiv__(self, other: object) -> Any:
        return _nonlinear(operator.floordiv, self, other)

    @overload
    def __rfloordiv__(self, other: Operand) -> Expr: ...
    @overload
    def __rfloordiv__(self, other: ArrayLike) -> Array: ...
    def __rfloordiv__(self, other: object) -> Any:
        return _nonlinear(operator.floordiv, other, self)

    @overload
    def __mod__(self, other: Operand) -> Expr: ...
    @overload
    def __mod__(self, other: ArrayLike) -> Array: ...
    def __mod__(self, other: object) -> Any:
        return _nonlinear(operator.mod, self, other)

    @overload
    def __rmod__(self, other: Operand) -> Expr: ...
    @overload
    def __rmod__(self, other: ArrayLike) -> Array: ...
    def __rmod__(self, other: object) -> Any:
        return _nonlinear(operator.mod, other, self)

    @overload
    def __pow__(self, other: Operand) -> Expr: ...
    @overload
    def __pow__(self, other: ArrayLike) -> Array: ...
    def __pow__(self, other: object) -> Any:
        return _nonlinear(operator.pow, self, other)

    @overload
    def __rpow__(self, other: Operand) -> Expr: ...
    @overload
    def __rpow__(self, other: ArrayLike) -> Array: ...
    def __rpow__(self, other: object) -> Any:
        return _nonlinear(operator.pow, other, self)

    @overload  # type: ignore[override]
    def __eq__(self, other: Operand) -> BoolExpr: ...
    @overload
    def __eq__(self, other: ArrayLike) -> Array: ...
    def __eq__(self, other: object) -> Any:
        return _compare(self, nodes.EQ, other)

    @overload  # type: ignore[override]
    def __ne__(self, other: Operand) -> BoolExpr: ...
    @overload
    def __ne__(self, other: ArrayLike) -> Array: ...
    def __ne__(self, other: object) -> Any:
        return _compare(self, nodes.NE, other)

    @overload
    def __le__(self, other: Operand) -> BoolExpr: ...
    @overload
    def __le__(self, other: ArrayLike) -> Array: ...
    def __le__(self, other: object) -> Any:
        return _compare(self, nodes.LE, other)

    @overload
    def __lt__(self, other: Operand) -> BoolExpr: ...
    @overload
    def __lt__(self, other: ArrayLike) -> Array: ...
    def __lt__(self, other: object) -> Any:
        return _compare(self, nodes.LT, other)

    @overload
    def __ge__(self, other: Operand) -> BoolExpr: ...
    @overload
    def __ge__(self, other: ArrayLike) -> Array: ...
    def __ge__(self, other: object) -> Any:
        return _compare(self, nodes.GE, other)

    @overload
    def __gt__(self, other: Operand) -> BoolExpr: ...
    @overload
    def __gt__(self, other: ArrayLike) -> Array: ...
    def __gt__(self, other: object) -> Any:
        return _compare(self, nodes.GT, other)

    def __invert__(self) -> BoolExpr:
        return nodes.Negation(nodes.as_boolean(self))

    @overload
    def __and__(self, other: BoolOperand) -> BoolExpr: ...
    @overload
    def __and__(self, other: ArrayLike) -> Array: ...
    def __and__(self, other: object) -> Any:
        return _logical(operator.and_, self, other)

    @overload
    def __rand__(self, other: BoolOperand) -> BoolExpr: ...
    @overload
    def __rand__(self, other: ArrayLike) -> Array: ...
    def __rand__(self, other: object) -> Any:
        return _logical(operator.and_, other, self)

    @overload
    def __or__(self, other: BoolOperand) -> BoolExpr: ...
    @overload
    def __or__(self, other: ArrayLike) -> Array: ...
    def __or__(self, other: object) -> Any:
        return _logical(operator.or_, self, other)

    @overload
    def __ror__(self, other: BoolOperand) -> BoolExpr: ...
    @overload
    def __ror__(self, other: ArrayLike) -> Array: ...
    def __ror__(self, other: object) -> Any:
        return _logical(operator.or_, other, self)

    @overload
    def __xor__(self, other: BoolOperand) -> BoolExpr: ...
    @overload
    def __xor__(self, other: ArrayLike) -> Array: ...
    def __xor__(self, other: object) -> Any:
        return _logical(operator.xor, self, other)

    @overload
    def __rxor__(self, other: BoolOperand) -> BoolExpr: ...
    @overload
    def __rxor__(self, other: ArrayLike) -> Array: ...
    def __rxor__(self, other: object) -> Any:
        return _logical(operator.xor, other, self)


class BoolExpr(Expr):
    """A constraint: an expression that is true or false, and counts as 1 or 0."""


def refuse_appending(left: object) -> None:
    """`[] += constraint` would broadcast to an empty array, and so lose the constraint."""
    if isinstance(left, list) and not left:
        raise ModelError("`+` on a list adds cell by cell: write `constraints.append(constraint)`")


def _elementwise(operation: Callable[[Any, Any], Any], left: object, right: object) -> Any:
    from unanim.expressions.arrays import array

    is_limit = operation in (operator.le, operator.lt, operator.ge, operator.gt)
    return operation(array(left), right if is_limit else array(right))


def _converted(operation: Callable[[Any, Any], Any], left: object, right: object) -> Any:
    """Apply an operation of which one side is neither an expression nor a plain integer."""
    if is_collection(left) or is_collection(right):
        return _elementwise(operation, left, right)
    constant = number(right if isinstance(left, Expr) else left)
    if type(constant) is not int:
        constant = nodes.real_constant(constant)
    return operation(left, constant) if isinstance(left, Expr) else operation(constant, right)


@cache
def _definition(operation: object) -> Any:
    from unanim.catalogue.arithmetic import OPERATORS

    return OPERATORS[operation]


def _nonlinear(operation: Callable[[Any, Any], Any], left: object, right: object) -> Any:
    if is_collection(left) or is_collection(right):
        return _elementwise(operation, left, right)
    first, second = nodes.as_number(left), nodes.as_number(right)
    if operation is operator.truediv:
        return nodes.real_quotient(first, second)
    if isinstance(first, nodes.RealExpr) or isinstance(second, nodes.RealExpr):
        if operation is operator.mul:
            return nodes.real_product(first, second)
        if operation is operator.pow:
            return nodes.real_power(first, second)
    return _definition(operation)(first, second)


def _compare(left: Expr, relation: int, right: object) -> Any:
    if isinstance(right, Expr):
        return nodes.compare(left, relation, right)
    if type(right) is not int:
        if is_collection(right):
            return _elementwise(nodes.RELATIONS[relation], left, right)
        sign = 1 if relation in (nodes.LE, nodes.LT) else -1
        if relation > nodes.NE and is_endless(right, sign):
            # No limit, but like any comparison it needs its side to be defined.
            return nodes.compare(nodes.scale(left, 0, 0), relation, nodes.Constant(sign))
    return nodes.compare(left, relation, nodes.as_number(right))


def _logical(operation: Callable[[Any, Any], Any], left: object, right: object) -> Any:
    if is_collection(left) or is_collection(right):
        return _elementwise(operation, left, right)
    first, second = nodes.as_boolean(left), nodes.as_boolean(right)
    if operation is operator.xor:
        return nodes.Comparison(first, nodes.NE, second)
    return nodes.Junction(operation is operator.and_, [first, second])


# The operators make nodes, and the nodes derive from the classes above.
from unanim.expressions import nodes  # noqa: E402
