"""Real variables and expressions as entries of a saved model."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import Any

import numpy as np

from unanim.errors import ModelError
from unanim.expressions.arrays.axes import axes_of
from unanim.expressions.arrays.frames import with_labels
from unanim.expressions.base import Expr
from unanim.expressions.nodes import (
    LINEAR,
    RealExpr,
    as_boolean,
    as_expression,
    real_call,
    real_power,
    real_quotient,
)
from unanim.expressions.numbers import number
from unanim.expressions.variables import VariableTable

_UNARY = ("abs", "sqrt", "exp", "log", "sin", "cos")


def finite_sides(table: VariableTable, ids: range) -> list[list[float | None]]:
    """The lower bounds and the upper ones, with None for infinity, which has no literal."""
    sides = zip(*map(table.reals.__getitem__, ids), strict=True)
    return [[end if math.isfinite(end) else None for end in side] for side in sides]


def declaration(table: VariableTable, ids: range) -> dict[str, Any]:
    lower, upper = (side[0] if len(set(side)) == 1 else side for side in finite_sides(table, ids))
    return {"type": "real", "lower": lower, "upper": upper}


def bounds(fields: dict[str, Any], shape: tuple[int, ...]) -> tuple[Any, Any]:
    lower, upper = (
        with_labels(axes_of(shape), np.array(fields[name], object).reshape(shape))
        if type(fields[name]) is list
        else fields[name]
        for name in ("lower", "upper")
    )
    return lower, upper


def entry(node: RealExpr, operands: list[int]) -> list[Any]:
    numbers = [*node.weights, node.constant] if node.operation == LINEAR else []
    return ["real", node.operation, operands, *map(written_number, numbers)]


def written_number(value: float | Fraction) -> object:
    return [value.numerator, value.denominator] if isinstance(value, Fraction) else value


def read_number(value: object) -> object:
    match value:
        case [int(numerator), int(denominator)] if denominator:
            return number(Fraction(numerator, denominator))
    return number(value)


def expression(operation: str, terms: list[Expr], numbers: list[object]) -> RealExpr:
    if operation == LINEAR and len(numbers) == len(terms) + 1:
        *weights, constant = map(read_number, numbers)
        return RealExpr(LINEAR, terms, weights, constant)
    match operation, terms, numbers:
        case "/", [dividend, divisor], []:
            return real_quotient(dividend, divisor)
        case "**", [base, exponent], []:
            return real_power(base, exponent)
        case "if", [condition, then, otherwise], []:
            return real_call(operation, [as_boolean(condition), then, otherwise])
        case "element", [index, _, *_], []:
            return real_call(operation, [as_expression(index), *terms[1:]])
        case ("*", [_, _], []) | ("min" | "max", [_, *_], []):
            return real_call(operation, terms)
        case _, [_], [] if operation in _UNARY:
            return real_call(operation, terms)
    raise ModelError(f"{operation!r:.40} of {len(terms)} terms is no real expression")
