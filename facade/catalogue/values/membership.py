"""Being one of some values."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

from unanim.catalogue import logic
from unanim.catalogue.definition import GlobalConstraint
from unanim.errors import ModelError
from unanim.expressions.arguments import expressions, is_many
from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.choices import Symbols
from unanim.expressions.nodes import is_constant
from unanim.flat import Row
from unanim.lowering.context import Context

# Constants are a sorted tuple.
Candidates = list[Expr] | tuple[int, ...]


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

    def decompose(self, context: Context, value: Expr, candidates: Candidates) -> Iterator[object]:
        if isinstance(candidates, list) or len(candidates) < 2:
            yield logic.any([value == candidate for candidate in candidates])
            return
        yield value >= candidates[0], value <= candidates[-1]
        for below, above in pairwise(candidates):
            if above - below == 2:
                yield value != below + 1
            elif above - below > 2:
                yield (value <= below) | (value >= above)


member = Member()
