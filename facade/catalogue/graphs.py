"""Tours through a graph."""

from __future__ import annotations

from collections.abc import Iterator

from unanim.catalogue import logic
from unanim.catalogue.context import Context
from unanim.catalogue.definition import GlobalConstraint
from unanim.catalogue.element import element
from unanim.catalogue.values.distinct import all_different
from unanim.catalogue.values.extrema import argmax
from unanim.errors import ModelError
from unanim.expressions.arguments import expressions
from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.numbers import integer
from unanim.flat import Row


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
        return context.row(self.name, successors=context.variables(successors))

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


class Subcircuit(Circuit):
    """The nodes that are not their own successors, if there are any, make one tour."""

    name = "subcircuit"

    def check(self, successors: list[int]) -> bool:
        toured = [node for node, successor in enumerate(successors) if successor != node]
        number = {node: position for position, node in enumerate(toured)}
        return super().check([number.get(successors[node], -1) for node in toured])

    def decompose(self, context: Context, successors: list[Expr]) -> Iterator[BoolExpr]:
        """The walk from the first toured node does not come back before it has seen them all."""
        if len(successors) < 2:
            return
        context.reserve(len(successors) ** 2)
        yield all_different(successors)
        toured = [successor != node for node, successor in enumerate(successors)]
        size = context.simple(logic.sum(toured))
        first = node = context.simple(argmax(toured))
        for steps in range(1, len(successors)):
            node = context.simple(element(successors, node))
            yield (size <= steps) | (node != first)


class Routes(GlobalConstraint):
    """Each node but the depot lies on one route, which leaves the depot and comes back to it.

    A route starts at a node that is no other's successor, and ends at one whose successor is the
    depot. The depot's own successor is the depot.
    """

    name = "routes"

    def __call__(self, successors: object, depot: int = 0) -> BoolExpr:
        nodes = expressions(successors)
        if not 0 <= integer(depot) < len(nodes):
            raise ModelError(f"the depot {depot} is not one of the {len(nodes)} nodes of `routes`")
        return self.node(nodes, integer(depot))

    def check(self, successors: list[int], depot: int) -> bool:
        visited = {depot}
        for node in set(range(len(successors))).difference(successors):
            while node != depot:
                if node in visited or not 0 <= node < len(successors):
                    return False
                visited.add(node)
                node = successors[node]
        return successors[depot] == depot and len(visited) == len(successors)

    def restricted(self, context: Context, successors: list[Expr], depot: int) -> list[object]:
        return [*circuit.restricted(context, successors), depot]

    def decompose(self, context: Context, successors: list[Expr], depot: int) -> Iterator[object]:
        count = len(successors)
        yield [s == depot if node == depot else s != node for node, s in enumerate(successors)]
        if context.may_choose:
            # The routes, joined end to start in any order, are one tour.
            joined = [context.int_var(0, count - 1) for _ in successors]
            yield [(s == depot) | (s == link) for s, link in zip(successors, joined, strict=True)]
            yield circuit(joined)
            return
        context.reserve(count**2 * count.bit_length())
        yield all_different(successors, ignoring=depot)
        # Each round doubles the number of steps; in the end every node has reached the depot.
        ahead = successors
        for _ in range(max(count - 2, 0).bit_length()):
            ahead = [context.simple(element(ahead, node)) for node in ahead]
        yield [node == depot for node in ahead]


circuit = Circuit()
subcircuit = Subcircuit()
routes = Routes()
