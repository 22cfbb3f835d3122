"""The smooth functions of real expressions. Arrays are taken cell by cell."""

from __future__ import annotations

from typing import Any

from unanim.expressions.arguments import is_many
from unanim.expressions.arrays import elementwise
from unanim.expressions.nodes import as_number, real_call


def _apply(name: str, value: object) -> Any:
    if is_many(value):
        return elementwise(lambda cell: real_call(name, [cell]), value)
    return real_call(name, [as_number(value)])


def sqrt(value: object) -> Any:
    """The square root; undefined below 0."""
    return _apply("sqrt", value)


def exp(value: object) -> Any:
    """e to the power of the value."""
    return _apply("exp", value)


def log(value: object) -> Any:
    """The natural logarithm; undefined at 0 and below."""
    return _apply("log", value)


def sin(value: object) -> Any:
    """The sine of an angle in radians."""
    return _apply("sin", value)


def cos(value: object) -> Any:
    """The cosine of an angle in radians."""
    return _apply("cos", value)
