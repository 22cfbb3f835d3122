"""Sparse Gaussian elimination over the rationals."""

from fractions import Fraction
from typing import Final, TypeAlias

Equation: TypeAlias = tuple[dict[int, Fraction], Fraction]
"""The coefficient of each variable, and the value of their sum."""

# Counted in coefficients changed, each weighted by its length: a few hundredths of a second.
_MOST_WORK: Final = 20_000


def eliminate(equations: list[Equation]) -> tuple[dict[int, Equation], Fraction] | None:
    """Each pivot in terms of later pivots and free variables; None if that takes long.

    With it comes the largest constant of an equation that became `0 = constant`.
    """
    pivots: dict[int, Equation] = {}
    clash = Fraction(0)
    work = 0
    for given, constant in sorted(equations, key=lambda equation: len(equation[0])):
        terms = dict(given)
        while known := [variable for variable in terms if variable in pivots]:
            factor = terms.pop(known[0])
            others, value = pivots[known[0]]
            constant -= factor * value
            for variable, coefficient in others.items():
                terms[variable] = terms.get(variable, 0) - factor * coefficient
                if not terms[variable]:
                    del terms[variable]
            work += (len(others) + len(terms) + 1) * (1 + factor.denominator.bit_length() // 256)
            if work > _MOST_WORK:
                return None
        if terms:
            pivot, scale = terms.popitem()
            pivots[pivot] = {other: terms[other] / scale for other in terms}, constant / scale
        else:
            clash = max(clash, abs(constant))
    return pivots, clash


def substitute(pivots: dict[int, Equation], values: list[Fraction]) -> None:
    """Give the pivots the values that follow from those of the free variables."""
    for pivot in list(pivots)[::-1]:
        others, value = pivots[pivot]
        for variable, coefficient in others.items():
            value -= coefficient * values[variable]
        values[pivot] = value
