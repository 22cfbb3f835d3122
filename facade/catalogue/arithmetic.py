"""The non-linear operators, with Python's meaning."""

from __future__ import annotations

import operator
from typing import Any

from unanim.catalogue.context import Context
from unanim.catalogue.definition import GlobalFunction, Relation
from unanim.catalogue.element import element
from unanim.catalogue.logic import if_then_else
from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.nodes import Constant, as_expression, is_constant
from unanim.expressions.numbers import LIMIT, span
from unanim.expressions.variables import VariableSum
from unanim.flat import Row

_LARGEST_EXPONENT = LIMIT.bit_length()


def _fixed(value: Expr) -> bool:
    return value.lower == value.upper


def _ends(value: Expr, *inner: int) -> list[int]:
    """The bounds, and those of the inner values that lie between them."""
    return [value.lower, value.upper, *[v for v in inner if value.lower <= v <= value.upper]]


def _are_same(left: Expr, right: Expr) -> bool:
    """Lowering makes each argument anew, so the two factors of a square are only equal."""
    if isinstance(left, VariableSum) and isinstance(right, VariableSum):
        terms = left.ids == right.ids and left.coefficients == right.coefficients
        return terms and left.constant == right.constant
    return left is right or left.id == right.id >= 0


class Absolute(GlobalFunction):
    name = "abs"

    def __call__(self, operand: Expr) -> Expr:
        return self.node(as_expression(operand))

    def bounds(self, operand: Expr) -> tuple[int, int]:
        return span([abs(value) for value in _ends(operand, 0)])

    def check(self, operand: int) -> int:
        return abs(operand)

    def compared(self, relation: Relation, other: Expr, operand: Expr) -> BoolExpr | None:
        direct, mirrored = relation(operand, other), relation(-operand, other)
        if relation in (operator.le, operator.lt) or (relation is operator.ne and other.lower >= 0):
            return direct & mirrored
        return direct | mirrored if relation in (operator.ge, operator.gt) else None

    def row(self, context: Context, operand: Expr) -> Row | None:
        if operand.lower >= 0 or operand.upper <= 0:
            return None
        return context.row("absolute", operand=context.variable(operand))

    def decompose(self, context: Context, operand: Expr) -> Expr:
        if operand.lower >= 0 or operand.upper <= 0:
            return operand if operand.lower >= 0 else -operand
        result = context.int_var(*self.bounds(operand))
        context.define(result >= operand, result >= -operand)
        context.define(if_then_else(operand >= 0, result <= operand, result <= -operand))
        return result


class Product(GlobalFunction):
    name = "*"

    def __call__(self, left: Expr, right: Expr) -> Expr:
        if is_constant(left) or is_constant(right):
            return left.lower * right if is_constant(left) else left * right.lower
        return self.node(left, right)

    def bounds(self, left: Expr, right: Expr) -> tuple[int, int]:
        if _are_same(left, right):
            return span([value * value for value in _ends(left, 0)])
        a, b, c, d = left.lower, left.upper, right.lower, right.upper
        corners = a * c, a * d, b * c, b * d
        return min(corners), max(corners)

    def check(self, left: int, right: int) -> int:
        return left * right

    def row(self, context: Context, left: Expr, right: Expr) -> Row | None:
        if (
            _fixed(left)
            or _fixed(right)
            or (isinstance(left, BoolExpr) and isinstance(right, BoolExpr))
        ):
            return None
        return context.row("product", left=context.variable(left), right=context.variable(right))

    def decompose(self, context: Context, left: Expr, right: Expr) -> Expr:
        if isinstance(left, BoolExpr) and isinstance(right, BoolExpr):
            return left & right
        return left.lower * right if _fixed(left) else left * right.lower


class Division(GlobalFunction):
    """What `//` and `%` share. Rows have positive divisors; other signs are brought to that."""

    kind: str

    def __call__(self, dividend: Expr, divisor: Expr) -> Expr:
        return self.node(as_expression(dividend), as_expression(divisor))

    def restricted(self, context: Context, dividend: Expr, divisor: Expr) -> tuple[Expr, Expr]:
        if divisor.lower >= 0:
            return dividend, context.within(divisor, 1)
        if divisor.upper <= 0:
            return dividend, context.within(divisor, divisor.lower, -1)
        context.require(divisor != 0)
        return dividend, divisor

    def row(self, context: Context, dividend: Expr, divisor: Expr) -> Row | None:
        if divisor.lower < 1 or (_fixed(divisor) and (_fixed(dividend) or divisor.lower == 1)):
            return None
        variables = context.variables([dividend, divisor])
        return context.row(self.kind, dividend=variables[0], divisor=variables[1])


class Quotient(Division):
    name = "//"
    kind = "quotient"

    def bounds(self, dividend: Expr, divisor: Expr) -> tuple[int, int]:
        return span([a // b for a in _ends(dividend) for b in _ends(divisor, -1, 1) if b])

    def check(self, dividend: int, divisor: int) -> int | None:
        return dividend // divisor if divisor else None

    def decompose(self, context: Context, dividend: Expr, divisor: Expr) -> Expr | int:
        if divisor.lower < 0:
            return if_then_else(divisor < 0, -dividend, dividend) // abs(divisor)
        lower, upper = self.bounds(dividend, divisor)
        if lower == upper or divisor.upper == 1:
            return lower if lower == upper else dividend
        result = context.int_var(lower, upper)
        rest = dividend - result * divisor
        context.define(rest >= 0, rest < divisor)
        return result


class Remainder(Division):
    name = "%"
    kind = "remainder"

    def bounds(self, dividend: Expr, divisor: Expr) -> tuple[int, int]:
        lower, upper = min(divisor.lower + 1, 0), max(divisor.upper - 1, 0)
        return lower, min(upper, dividend.upper) if dividend.lower >= 0 else upper

    def check(self, dividend: int, divisor: int) -> int | None:
        return dividend % divisor if divisor else None

    def decompose(self, context: Context, dividend: Expr, divisor: Expr) -> Expr | int:
        if divisor.lower < 0:
            rest = if_then_else(divisor < 0, -dividend, dividend) % abs(divisor)
            return if_then_else(divisor < 0, -rest, rest)
        if divisor.upper == 1 or (_fixed(dividend) and _fixed(divisor)):
            return dividend.lower % divisor.lower
        result = context.int_var(*self.bounds(dividend, divisor))
        context.define(result == dividend - (dividend // divisor) * divisor, result < divisor)
        return result


class Power(GlobalFunction):
    name = "**"

    def __call__(self, base: Expr, exponent: Expr) -> Expr:
        return self.node(as_expression(base), as_expression(exponent))

    def bounds(self, base: Expr, exponent: Expr) -> tuple[int, int]:
        near_ends = _ends(exponent, 0, 1, exponent.lower + 1, exponent.upper - 1)
        return span([_capped_power(b, e) for b in _ends(base, 0) for e in near_ends if e >= 0])

    def check(self, base: int, exponent: int) -> int | None:
        return base**exponent if exponent >= 0 else None

    def restricted(self, context: Context, base: Expr, exponent: Expr) -> tuple[Expr, Expr]:
        return base, context.within(exponent, 0)

    def decompose(self, context: Context, base: Expr, exponent: Expr) -> Expr:
        if exponent.upper > _LARGEST_EXPONENT:
            # Only a base within -1..1 stays in range for so long.
            nonzero = if_then_else(exponent % 2 == 1, base, abs(base))
            return if_then_else(exponent == 0, 1, nonzero)
        powers = [_raised(context, base, e) for e in range(exponent.lower, exponent.upper + 1)]
        return powers[0] if _fixed(exponent) else element(powers, exponent - exponent.lower)


def _capped_power(base: int, exponent: int) -> int:
    """The power, or one of the same sign that is also out of range."""
    if exponent > _LARGEST_EXPONENT:
        exponent = _LARGEST_EXPONENT + (exponent - _LARGEST_EXPONENT) % 2
    return int(base**exponent)


def _raised(context: Context, base: Expr, exponent: int) -> Expr:
    if exponent == 0 or _fixed(base):
        return Constant(base.lower**exponent)
    if exponent == 1:
        return base
    half = _raised(context, base, exponent // 2)
    return half * half * base if exponent % 2 else half * half


OPERATORS: dict[object, Any] = {
    operator.abs: Absolute(),
    operator.mul: Product(),
    operator.floordiv: Quotient(),
    operator.mod: Remainder(),
    operator.pow: Power(),
}
