"""What real expressions are worth: their functions, and the form that users see."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any


def _quotient(dividend: Any, divisor: Any) -> Any:
    return (
        Fraction(dividend, divisor)
        if type(dividend) is type(divisor) is int
        else dividend / divisor
    )


def _power(base: Any, exponent: Any) -> Any:
    return base ** int(exponent) if exponent == int(exponent) else math.pow(base, exponent)


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "*": lambda left, right: left * right,
    "/": _quotient,
    "**": _power,
    "abs": abs,
    "min": lambda *values: min(values),
    "max": lambda *values: max(values),
    "element": lambda index, *items: items[index] if 0 <= index < len(items) else None,
    "sqrt": math.sqrt,
    "exp": math.exp,
    "log": math.log,
    "sin": math.sin,
    "cos": math.cos,
}


def function_value(name: str, values: list[Any]) -> Any:
    """None if it is undefined there, or too large for a float."""
    if None in values:
        return None
    try:
        value = _FUNCTIONS[name](*values)
        return value if value is not None and math.isfinite(value) else None
    except (ValueError, ArithmeticError):
        return None


def shown(figure: Any) -> float | None:
    """An exact fraction is shown as the nearest float."""
    return figure if figure is None or type(figure) is int else float(figure)


def relative_gap(objective: Any, bound: Any) -> Any:
    """Their difference as a share of the objective; infinite if that is 0 and the bound is not."""
    if objective == bound:
        return 0
    return abs(objective - bound) / abs(objective) if objective else math.inf
