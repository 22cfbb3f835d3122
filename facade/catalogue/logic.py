"""Sums and logic, from which the other definitions are built."""

from __future__ import annotations

from typing import Any, overload

from unanim.expressions.arguments import append_constraints, booleans, is_many, numbers
from unanim.expressions.arrays import Array, ArrayLike, Axes, SomeAxes, array, elementwise
from unanim.expressions.base import BoolExpr, BoolOperand, Expr, Operand
from unanim.expressions.nodes import (
    Conditional,
    Junction,
    any_real,
    as_boolean,
    as_number,
    real_call,
    total,
)


@overload
def constant(value: bool) -> BoolExpr: ...
@overload
def constant(value: Operand) -> Expr: ...
def constant(value: Operand) -> Expr:
    """A constant as an expression."""
    return as_number(value)


@overload
def sum(terms: object, axis: None = None) -> Expr: ...
@overload
def sum(terms: object, axis: SomeAxes) -> Any: ...
def sum(terms: object, axis: Axes = None) -> Any:
    """The total of all terms, or the totals along an axis."""
    if axis is not None or isinstance(terms, Array):
        return array(terms).sum(axis)
    return total(numbers(terms))


@overload
def all(constraints: object, axis: None = None) -> BoolExpr: ...
@overload
def all(constraints: object, axis: SomeAxes) -> Any: ...
def all(constraints: object, axis: Axes = None) -> Any:
    """Every constraint holds."""
    if axis is not None or isinstance(constraints, Array):
        return array(constraints).all(axis)
    members: list[BoolExpr] = []
    append_constraints(constraints, members)
    return Junction(True, members)


@overload
def any(constraints: object, axis: None = None) -> BoolExpr: ...
@overload
def any(constraints: object, axis: SomeAxes) -> Any: ...
def any(constraints: object, axis: Axes = None) -> Any:
    """At least one constraint holds."""
    if axis is not None:
        return array(constraints).any(axis)
    return Junction(False, booleans(constraints))


@overload
def implies(condition: BoolOperand, consequence: BoolOperand) -> BoolExpr: ...
@overload
def implies(condition: BoolOperand | ArrayLike, consequence: ArrayLike) -> Array: ...
@overload
def implies(condition: ArrayLike, consequence: BoolOperand) -> Array: ...
def implies(condition: object, consequence: object) -> BoolExpr | Array:
    """If the condition holds, so does the consequence. Arrays broadcast."""
    if is_many(condition) or is_many(consequence):
        return elementwise(implies, condition, consequence)
    return Junction(False, [~as_boolean(condition), as_boolean(consequence)])


@overload
def if_then_else(condition: BoolOperand, then: BoolExpr, otherwise: BoolExpr) -> BoolExpr: ...
@overload
def if_then_else(condition: BoolOperand, then: Operand, otherwise: Operand) -> Expr: ...
@overload
def if_then_else(condition: object, then: object, otherwise: object) -> Any: ...
def if_then_else(condition: object, then: object, otherwise: object) -> Any:
    """One of two values, of which only the chosen one must be defined. Arrays broadcast."""
    if is_many(condition) or is_many(then) or is_many(otherwise):
        return elementwise(if_then_else, condition, then, otherwise)
    test, first, second = as_boolean(condition), as_number(then), as_number(otherwise)
    if isinstance(first, BoolExpr) and isinstance(second, BoolExpr):
        return implies(test, first) & (test | second)
    if any_real([first, second]):
        return real_call("if", [test, first, second])
    return Conditional(test, first, second)
