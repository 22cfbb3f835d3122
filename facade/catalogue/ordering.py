"""Orders on lists, and permutations."""

from __future__ import annotations

from collections.abc import Iterator

from unanim.catalogue.definition import GlobalConstraint
from unanim.catalogue.logic import constant
from unanim.expressions.arguments import expressions, one_each
from unanim.expressions.base import BoolExpr, Expr
from unanim.flat import Row
from unanim.lowering.context import Context


class LexLess(GlobalConstraint):
    """`left < right` in Python's order on tuples; `left <= right` unless `strict`."""

    name = "lex_less"

    def __call__(self, left: object, right: object, *, strict: bool = True) -> BoolExpr:
        options = {} if strict else {"strict": False}
        return self.node(expressions(left), expressions(right), **options)

    def check(self, left: list[int], right: list[int], strict: bool = True) -> bool:
        return left < right if strict else left <= right

    def row(
        self, context: Context, left: list[Expr], right: list[Expr], strict: bool = True
    ) -> Row | None:
        length = min(len(left), len(right))
        if length < 2:
            return None
        return context.row(
            "lex",
            left=context.variables(left[:length]),
            right=context.variables(right[:length]),
            strict=not _holds_on_tie(left, right, strict),
        )

    def decompose(
        self, context: Context, left: list[Expr], right: list[Expr], strict: bool = True
    ) -> Iterator[BoolExpr]:
        rest = constant(_holds_on_tie(left, right, strict))
        for first, second in reversed(list(zip(left, right, strict=False))):
            rest = (first <= second) & ((first < second) | rest)
        yield rest


def _holds_on_tie(left: list[Expr], right: list[Expr], strict: bool) -> bool:
    return len(left) < len(right) or (len(left) == len(right) and not strict)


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


lex_less = LexLess()
inverse = Inverse()
