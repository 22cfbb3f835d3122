"""Links between two ways of stating the same choice."""

from __future__ import annotations

from collections.abc import Iterator

from unanim.catalogue import logic
from unanim.catalogue.context import Context
from unanim.catalogue.definition import GlobalConstraint
from unanim.expressions.arguments import booleans, expressions, one_each
from unanim.expressions.base import BoolExpr, Expr, Operand
from unanim.expressions.nodes import as_expression
from unanim.flat import Row


class Inverse(GlobalConstraint):
    """Both lists are permutations of their indices, and `backward[forward[i]] == i`."""

    name = "inverse"

    def __call__(self, forward: object, backward: object) -> BoolExpr:
        items = expressions(forward)
        return self.node(items, one_each(expressions(backward), len(items), "backward values"))

    def check(self, forward: list[int], backward: list[int]) -> bool:
        return all(0 <= j < len(backward) and backward[j] == i for i, j in enumerate(forward))

    def restricted(
        self, context: Context, forward: list[Expr], backward: list[Expr]
    ) -> list[list[Expr]]:
        last = len(forward) - 1
        return [[context.within(item, 0, last) for item in side] for side in (forward, backward)]

    def row(self, context: Context, forward: list[Expr], backward: list[Expr]) -> Row | None:
        if len(forward) < 2:
            return None
        return context.row(
            "inverse", forward=context.variables(forward), backward=context.variables(backward)
        )

    def decompose(
        self, context: Context, forward: list[Expr], backward: list[Expr]
    ) -> Iterator[BoolExpr]:
        context.reserve(len(forward) ** 2)
        for i, image in enumerate(forward):
            for j, origin in enumerate(backward):
                yield (image == j) == (origin == i)


class Channel(GlobalConstraint):
    """`flags[index]` is true, and every other flag is false."""

    name = "channel"

    def __call__(self, index: Operand, flags: object) -> BoolExpr:
        return self.node(as_expression(index), booleans(flags))

    def check(self, index: int, flags: list[int]) -> bool:
        return [position for position, flag in enumerate(flags) if flag] == [index]

    def decompose(self, context: Context, index: Expr, flags: list[BoolExpr]) -> Iterator[object]:
        yield index >= 0, index < len(flags)
        yield from (flag == (index == position) for position, flag in enumerate(flags))
        if context.posted:
            yield logic.sum(flags) == 1


inverse = Inverse()
channel = Channel()
