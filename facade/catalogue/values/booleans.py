"""How many of some constraints hold."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from typing import Any

from unanim.catalogue import logic
from unanim.catalogue.context import Context
from unanim.catalogue.definition import GlobalConstraint
from unanim.expressions.arguments import booleans, limit_on
from unanim.expressions.base import BoolExpr, Expr, Operand
from unanim.expressions.nodes import as_expression
from unanim.flat import Row


class Quota(GlobalConstraint):
    relation: Any

    def __call__(self, constraints: object, number: Operand) -> BoolExpr:
        return self.node(booleans(constraints), as_expression(number))

    def check(self, constraints: list[int], number: int) -> bool:
        return bool(self.relation(constraints.count(1), number))

    def decompose(
        self, context: Context, constraints: list[BoolExpr], number: Expr
    ) -> Iterator[BoolExpr]:
        yield self.relation(logic.sum(constraints), number)


class AtMost(Quota):
    """No more than `number` of the constraints hold."""

    name, relation = "at_most", operator.le

    def __call__(self, constraints: object, number: Operand) -> BoolExpr:
        members = booleans(constraints)
        return self.node(members, limit_on(members, number))


class AtLeast(Quota):
    """No fewer than `number` of the constraints hold."""

    name, relation = "at_least", operator.ge


class Exactly(Quota):
    """Exactly `number` of the constraints hold."""

    name, relation = "exactly", operator.eq


class Xor(GlobalConstraint):
    """An odd number of the constraints hold."""

    name = "xor"

    def __call__(self, constraints: object) -> BoolExpr:
        return self.node(booleans(constraints))

    def check(self, constraints: list[int]) -> bool:
        return sum(constraints) % 2 == 1

    def row(self, context: Context, constraints: list[BoolExpr]) -> Row | None:
        if len(constraints) < 3:
            return None
        return context.row("parity", literals=context.literals(constraints))

    def decompose(self, context: Context, constraints: list[BoolExpr]) -> Iterator[BoolExpr]:
        odd = logic.constant(False)
        for constraint in constraints:
            odd = context.boolean(odd) ^ constraint
        yield odd


at_most = AtMost()
at_least = AtLeast()
exactly = Exactly()
xor = Xor()
