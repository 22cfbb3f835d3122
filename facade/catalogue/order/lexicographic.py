"""The lexicographic order on lists."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import pairwise

from unanim.catalogue.context import Context
from unanim.catalogue.definition import GlobalConstraint
from unanim.catalogue.logic import constant
from unanim.errors import ModelError
from unanim.expressions.arguments import expressions, is_many
from unanim.expressions.arrays import side_by_side
from unanim.expressions.base import BoolExpr, Expr
from unanim.flat import Row
from unanim.support.sizes import check_size


class LexLess(GlobalConstraint):
    """`left < right` in Python's order on tuples; `left <= right` unless `strict`."""

    name = "lex_less"

    def __call__(self, left: object, right: object, *, strict: bool = True) -> BoolExpr:
        options = {} if strict else {"strict": False}
        left, right = side_by_side(left, right)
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


class LexChain(GlobalConstraint):
    """Each row is `lex_less` than the next."""

    name = "lex_chain"

    def __call__(self, rows: Iterable[object], *, strict: bool = True) -> BoolExpr:
        if not is_many(rows):
            raise ModelError(f"cp.lex_chain needs a list of rows, not `{rows!r:.80}`")
        check_size(rows)
        return self.node(
            [expressions(row) for row in side_by_side(*rows)],
            **({} if strict else {"strict": False}),
        )

    def check(self, rows: list[list[int]], strict: bool = True) -> bool:
        return rows == sorted(rows) and not (strict and any(a == b for a, b in pairwise(rows)))

    def decompose(
        self, context: Context, rows: list[list[Expr]], strict: bool = True
    ) -> Iterator[BoolExpr]:
        return (lex_less(first, second, strict=strict) for first, second in pairwise(rows))


lex_less = LexLess()
lex_chain = LexChain()
