"""Being one of some values."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise
from operator import itemgetter

from unanim.catalogue import logic
from unanim.catalogue.context import Context
from unanim.catalogue.definition import GlobalConstraint
from unanim.catalogue.element import element
from unanim.errors import ModelError
from unanim.expressions.arguments import expressions, is_many
from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.choices import Symbols
from unanim.expressions.nodes import is_constant
from unanim.flat import Row

# Constants are a sorted tuple.
Candidates = list[Expr] | tuple[int, ...]
_LONGEST_LOOKUP = 128


class Member(GlobalConstraint):
    """The value equals one of the candidates, which are constants or expressions."""

    name = "member"

    def __call__(self, value: object, candidates: object) -> BoolExpr:
        if is_many(value):
            raise ModelError("cp.member(value, candidates) takes one value: loop over an array")
        symbols = Symbols(value)
        operand = symbols.operand(value)
        if isinstance(candidates, range) and candidates.step == 1 and not symbols.are_named:
            return (operand >= candidates.start) & (operand < candidates.stop)
        items = expressions(symbols.coded(candidates))
        if all(map(is_constant, items)):
            return self.node(operand, tuple(sorted({item.lower for item in items})))
        return self.node(operand, items)

    def check(self, value: int, candidates: Sequence[int]) -> bool:
        return value in candidates

    def row(self, context: Context, value: Expr, candidates: Candidates) -> Row | None:
        if isinstance(candidates, list) or not any(b - a > 2 for a, b in pairwise(candidates)):
            return None
        rows = [[candidate] for candidate in candidates if value.lower <= candidate <= value.upper]
        return (
            context.row("table", variables=[context.variable(value)], rows=rows) if rows else None
        )

    def decompose(self, context: Context, value: Expr, candidates: Candidates) -> list[BoolExpr]:
        if isinstance(candidates, list):
            return [logic.any([value == candidate for candidate in candidates])]
        holes = Holes(candidates)
        is_narrow = value.id >= 0 and 0 <= value.lower <= value.upper < _LONGEST_LOOKUP
        if context.posted or not is_narrow or not holes.near(value):
            return holes.tests(value)
        # Unlike tests of the gaps, a lookup removes values whether it is true or false.
        truths = tuple(int(each in candidates) for each in range(value.upper + 1))
        return [element.node(truths, value) == 1]


class Holes:
    """The gaps between sorted constants."""

    def __init__(self, constants: tuple[int, ...]) -> None:
        self._constants = constants
        self._gaps = [(below, above) for below, above in pairwise(constants) if above - below > 1]

    def near(self, value: Expr) -> range:
        """The numbers of the gaps that the value may fall into."""
        first = bisect_right(self._gaps, value.lower, key=itemgetter(1))
        return range(first, bisect_left(self._gaps, value.upper, key=itemgetter(0)))

    def tests(self, value: Expr) -> list[BoolExpr]:
        """All hold exactly if the value is one of the constants."""
        constants = self._constants
        if len(constants) < 2:
            return [logic.any([value == constant for constant in constants])]
        tests = [value >= constants[0], value <= constants[-1]]
        for below, above in map(self._gaps.__getitem__, self.near(value)):
            is_single = above - below == 2
            tests.append(value != below + 1 if is_single else (value <= below) | (value >= above))
        return tests


member = Member()
