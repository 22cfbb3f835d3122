"""Sums over a moving window."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import accumulate

from unanim.catalogue import logic
from unanim.catalogue.context import Context
from unanim.catalogue.definition import GlobalConstraint
from unanim.errors import ModelError
from unanim.expressions.arguments import expressions, limit_on
from unanim.expressions.base import BoolExpr, Expr, Operand
from unanim.expressions.numbers import integer

_LONGEST_WRITTEN_OUT = 30


class SlidingSum(GlobalConstraint):
    """Every `window` neighbours add up to between `lower` and `upper`."""

    name = "sliding_sum"

    def __call__(self, values: object, window: int, lower: Operand, upper: Operand) -> BoolExpr:
        if integer(window) < 1:
            raise ModelError(f"the window of `sliding_sum` must be at least 1, not {window}")
        terms = expressions(values)
        bounds = limit_on(terms, lower, -1), limit_on(terms, upper)
        return self.node(terms, integer(window), *bounds)

    def check(self, values: list[int], window: int, lower: int, upper: int) -> bool:
        before = list(accumulate(values, initial=0))
        return all(lower <= b - a <= upper for a, b in zip(before, before[window:], strict=False))

    def decompose(
        self, context: Context, values: list[Expr], window: int, lower: Expr, upper: Expr
    ) -> Iterator[object]:
        starts = range(len(values) - window + 1)
        if window <= _LONGEST_WRITTEN_OUT:
            totals = (logic.sum(values[start : start + window]) for start in starts)
        else:
            before = [logic.constant(0)]
            for value in values:
                before.append(context.simple(before[-1] + value))
            totals = (before[start + window] - before[start] for start in starts)
        return ((total >= lower, total <= upper) for total in totals)


sliding_sum = SlidingSum()
