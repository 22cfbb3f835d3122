"""Writes real variables and expressions with MiniZinc's floats."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from math import isfinite

from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.nodes import LINEAR, RealExpr, as_boolean, constant_value
from unanim.expressions.numbers import exact
from unanim.expressions.variables import RealVar
from unanim.reals.linear import weighted_terms

_LONGEST_CHAIN = 30
# Not every solver has powers of floats, but all have products.
MOST_FACTORS = 16


def float_type(bounds: list[tuple[float, float]]) -> str:
    """The type of variables with these bounds; `float_limits` gives what it cannot say."""
    low, high = bounds[0]
    return (
        f"var {low!r}..{high!r}" if len(set(bounds)) == 1 and isfinite(high - low) else "var float"
    )


def float_limits(names: list[str], bounds: list[tuple[float, float]]) -> Iterator[str]:
    if float_type(bounds) == "var float":
        for name, ends in zip(names, bounds, strict=True):
            for symbol, end in zip((">=", "<="), ends, strict=True):
                if isfinite(end):
                    yield f"constraint {name} {symbol} {end!r};"


class FloatNotation:
    def __init__(
        self, names: list[str], integer: Callable[[Expr], str], boolean: Callable[[BoolExpr], str]
    ) -> None:
        self._names = names
        self._integer = integer
        self._boolean = boolean

    def text(self, node: Expr) -> str:
        weights, constant = weighted_terms(node, exact)
        parts = [
            {1: "", -1: "-"}.get(weight, f"{float(weight)!r} * ") + self._atom(term)  # type: ignore[arg-type]
            for term, weight in weights.items()
        ]
        parts += [repr(float(constant))] if constant or not parts else []
        if len(parts) > _LONGEST_CHAIN:
            return f"sum([{', '.join(parts)}])"
        return parts[0] + "".join(f" - {p[1:]}" if p[0] == "-" else f" + {p}" for p in parts[1:])

    def _factor(self, node: Expr) -> str:
        is_sum = isinstance(node, RealExpr) and node.operation == LINEAR
        return f"({self.text(node)})" if is_sum else self._atom(node)

    def _atom(self, node: Expr) -> str:
        if isinstance(node, RealVar):
            return self._names[node.place]
        if not isinstance(node, RealExpr):
            return f"int2float({self._integer(node)})"
        name, (first, *rest) = node.operation, node.terms
        if name in ("*", "/"):
            return f"({self._factor(first)} {name} {self._factor(rest[0])})"
        if name == "**":
            exponent = constant_value(rest[0])
            if exponent in range(1, MOST_FACTORS):
                return f"({' * '.join([self._factor(first)] * int(exponent))})"
        if name == "if":
            then, otherwise = map(self.text, rest)
            return f"if {self._boolean(as_boolean(first))} then {then} else {otherwise} endif"
        if name == "element":
            return f"[{', '.join(map(self.text, rest))}][{self._integer(first + 1)}]"
        arguments = ", ".join(map(self.text, node.terms))
        if name in ("min", "max"):
            return f"{name}([{arguments}])"
        return f"{ {'**': 'pow', 'log': 'ln'}.get(name, name) }({arguments})"
