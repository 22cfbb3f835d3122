"""The value of a function, or bounds on it while some operands have no value yet."""

from collections.abc import Callable, Sequence
from functools import partial
from operator import floordiv, mul
from types import MappingProxyType
from typing import NamedTuple

from unanim.backends.constraint.checks import Bounds, Check, Linear, is_true, sum_bounds

Interval = tuple[int, int]


class Function(NamedTuple):
    result: int
    operands: Sequence[int]
    bounds: Callable[[Bounds, Bounds], Interval]

    def as_check(self) -> Check:
        result, operands, bounds = self

        def may_hold(lower: Bounds, upper: Bounds) -> bool:
            low, high = bounds(lower, upper)
            return low <= upper[result] and lower[result] <= high

        return Check([*operands, result], may_hold)


def _at_corners(operation: Callable[[int, int], int], a: int, b: int, result: int) -> Function:
    def bounds(lower: Bounds, upper: Bounds) -> Interval:
        corners = [operation(x, y) for x in (lower[a], upper[a]) for y in (lower[b], upper[b])]
        return min(corners), max(corners)

    return Function(result, [a, b], bounds)


def _product(left: int, right: int, result: int) -> Function:
    return _at_corners(mul, left, right, result)


def _quotient(dividend: int, divisor: int, result: int) -> Function:
    return _at_corners(floordiv, dividend, divisor, result)


def _remainder(dividend: int, divisor: int, result: int) -> Function:
    def bounds(lower: Bounds, upper: Bounds) -> Interval:
        if lower[dividend] == upper[dividend] and lower[divisor] == upper[divisor]:
            value = lower[dividend] % lower[divisor]
            return value, value
        return 0, upper[divisor] - 1

    return Function(result, [dividend, divisor], bounds)


def _absolute(operand: int, result: int) -> Function:
    def bounds(lower: Bounds, upper: Bounds) -> Interval:
        low, high = lower[operand], upper[operand]
        return max(low, -high, 0), max(-low, high)

    return Function(result, [operand], bounds)


def _extreme(
    pick: Callable[[list[int]], int], variables: list[int], offsets: list[int], result: int
) -> Function:
    terms = list(zip(variables, offsets, strict=True))

    def bounds(lower: Bounds, upper: Bounds) -> Interval:
        return pick([lower[v] + by for v, by in terms]), pick([upper[v] + by for v, by in terms])

    return Function(result, variables, bounds)


def _element(index: int, variables: list[int], result: int) -> Function:
    def bounds(lower: Bounds, upper: Bounds) -> Interval:
        items = variables[lower[index] : upper[index] + 1]
        return min(map(lower.__getitem__, items)), max(map(upper.__getitem__, items))

    return Function(result, [index, *variables], bounds)


def _lookup(index: int, values: list[int], result: int) -> Function:
    def bounds(lower: Bounds, upper: Bounds) -> Interval:
        items = values[lower[index] : upper[index] + 1]
        return min(items), max(items)

    return Function(result, [index], bounds)


BY_KIND: MappingProxyType[str, Callable[..., Function]] = MappingProxyType(
    {
        "product": _product,
        "quotient": _quotient,
        "remainder": _remainder,
        "absolute": _absolute,
        "maximum": partial(_extreme, max),
        "minimum": partial(_extreme, min),
        "element": _element,
        "lookup": _lookup,
    }
)
"""Each takes the arguments of a row of its kind."""


def copy_of(operand: int, result: int) -> Function:
    return Function(result, [operand], lambda lower, upper: (lower[operand], upper[operand]))


def _others(rows: Sequence[Linear], variable: int) -> list[int]:
    return [v for row in rows for v in row.variables if v != variable]


def solved_for(row: Linear, variable: int) -> Function:
    """The value that makes the row tight. The variable's coefficient is 1 or -1."""
    sign = dict(row.terms)[variable]
    terms = tuple((v, -sign * coefficient) for v, coefficient in row.terms if v != variable)
    constant = sign * row.bound

    def bounds(lower: Bounds, upper: Bounds) -> Interval:
        low, high = sum_bounds(terms, lower, upper)
        return low + constant, high + constant

    return Function(variable, _others([row], variable), bounds)


def by_cases(then: Linear, otherwise: Linear, variable: int) -> Function:
    """From two equations with opposite guards."""
    first, second = solved_for(then, variable), solved_for(otherwise, variable)

    def bounds(lower: Bounds, upper: Bounds) -> Interval:
        if is_true(then.guard, lower, upper):
            return first.bounds(lower, upper)
        if is_true(otherwise.guard, lower, upper):
            return second.bounds(lower, upper)
        ends = first.bounds(lower, upper) + second.bounds(lower, upper)
        return min(ends), max(ends)

    return Function(variable, [*first.operands, *second.operands], bounds)


def preferring_boolean(rows: Sequence[Linear], variable: int, value: int) -> Function:
    """This value if the rows hold with it, and else the other."""

    def bounds(lower: Bounds, upper: Bounds) -> Interval:
        lower[variable] = upper[variable] = value
        truths = [row.truth(lower, upper) for row in rows]
        if False in truths:
            return 1 - value, 1 - value
        return (0, 1) if None in truths else (value, value)

    return Function(variable, _others(rows, variable), bounds)


def preferring_integer(rows: Sequence[Linear], variable: int, value: int, sign: int) -> Function:
    """The nearest to this value that the rows allow: upper limits for a sign of 1, else lower."""
    limits = [solved_for(row, variable).bounds for row in rows]
    pick = min if sign > 0 else max

    def bounds(lower: Bounds, upper: Bounds) -> Interval:
        lows, highs = zip((value, value), *(limit(lower, upper) for limit in limits), strict=True)
        return pick(lows), pick(highs)

    return Function(variable, _others(rows, variable), bounds)
