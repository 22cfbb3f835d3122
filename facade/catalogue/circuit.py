"""Tours through a graph."""

from __future__ import annotations

from collections.abc import Iterator

from unanim.catalogue.all_different import all_different
from unanim.catalogue.definition import GlobalConstraint
from unanim.catalogue.element import element
from unanim.expressions.arguments import expressions
from unanim.expressions.base import BoolExpr, Expr
from unanim.flat import Row
from unanim.lowering.context import Context


class Circuit(GlobalConstraint):
    """Going from each node `i` to `successors[i]` makes one tour through all nodes."""

    name = "circuit"

    def __call__(self, successors: object) -> BoolExpr:
        return self.node(expressions(successors))

    def check(self, successors: list[int]) -> bool:
        node, visited = 0, set()
        while 0 <= node < len(successors) and node not in visited:
            visited.add(node)
            node = successors[node]
        return node == 0 and len(visited) == len(successors)

    def restricted(self, context: Context, successors: list[Expr]) -> tuple[list[Expr]]:
        return ([context.within(node, 0, len(successors) - 1) for node in successors],)

    def row(self, context: Context, successors: list[Expr]) -> Row | None:
        if len(successors) < 2:
            return None
        return context.row("circuit", successors=context.variables(successors))

    def decompose(self, context: Context, successors: list[Expr]) -> Iterator[BoolExpr]:
        """The walk from node 0 first comes back there after exactly one step per node."""
        if len(successors) < 2:
            return
        context.reserve(len(successors) ** 2)
        yield from (successor != node for node, successor in enumerate(successors))
        walk = [successors[0]]
        for _ in successors[1:]:
            yield walk[-1] != 0
            walk.append(context.simple(element(successors, walk[-1])))
        yield walk[-1] == 0
        if context.posted:
            yield all_different(successors)
            yield all_different(walk)


circuit = Circuit()
