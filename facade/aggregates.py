"""Expressions over all that a structure holds, such as a makespan, which follow later additions."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import TypeVar, cast

from unanim.catalogue.definition import GlobalFunction
from unanim.errors import ModelError
from unanim.expressions.base import Expr
from unanim.expressions.calls import FunctionCall
from unanim.expressions.nodes import Comparison, compare
from unanim.expressions.traversal import bottom_up, with_operands

Aggregates = Mapping[Hashable, Expr]
"""What each key stands for at present."""

Node = TypeVar("Node", bound=Expr)


class Aggregate(GlobalFunction):
    """Wraps what its key stood for when it was handed out. Reading a model swaps in the present.

    It is defined wherever the wrapped expression is, and no later value may leave the range given.
    """

    name = "latest"

    def __init__(self, key: Hashable, lower: int, upper: int) -> None:
        self.key, self.lower, self.upper = key, lower, upper

    def bounds(self, value: Expr) -> tuple[int, int]:
        return min(self.lower, value.lower), max(self.upper, value.upper)

    def check(self, value: int) -> int:
        return value

    def decompose(self, context: object, value: Expr) -> Expr:
        return value


def key_of(node: Expr) -> Hashable:
    """None unless it is an aggregate."""
    if type(node) is FunctionCall and type(node.application.definition) is Aggregate:
        return node.application.definition.key
    return None


def updated(roots: Sequence[Node], aggregates: Aggregates) -> list[Node]:
    """With each aggregate at its present value. What holds none stays the same object."""
    if not aggregates:
        return list(roots)
    return cast("list[Node]", _replaced(list(roots), _Values(aggregates).of))


class _Values:
    """One aggregate may be built on another, as when a schedule waits for an earlier one."""

    def __init__(self, aggregates: Aggregates) -> None:
        self._aggregates = aggregates
        self._known: dict[Hashable, Expr | None] = {}

    def of(self, key: Hashable) -> Expr | None:
        if key not in self._aggregates:
            return None
        if key not in self._known:
            self._known[key] = None
            (self._known[key],) = _replaced([self._aggregates[key]], self.of)
        if self._known[key] is None:
            raise ModelError("the makespans of two schedules depend on each other")
        return self._known[key]


def _replaced(roots: list[Expr], value_of: Callable[[Hashable], Expr | None]) -> list[Expr]:
    nodes = bottom_up(roots, 0)
    keys: dict[Expr, Hashable] = {
        node: key_of(node) for node in nodes if type(node) is FunctionCall
    }
    new = {node: value for node, key in keys.items() if (value := value_of(key)) is not None}
    for node in nodes if new else ():
        operands = node.operands()
        if node in new or new.keys().isdisjoint(operands):
            continue
        if isinstance(node, Comparison) and node.unscaled is not None:
            # Soft rules and repairs measure in the units as written.
            left, relation, right = node.written
            left, right = _replaced([left, right], value_of)
            new[node] = compare(left, relation, right)
        else:
            new[node] = with_operands(node, [new.get(each, each) for each in operands])
    return [new.get(root, root) for root in roots]
