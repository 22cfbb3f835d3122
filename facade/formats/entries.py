"""Numbers the expressions of a saved model, and writes and reads the entries that come in bulk.

This is compiled, so the rarer entries are left to `saving` and `loading`.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias, final

from unanim.errors import ModelError
from unanim.expressions.base import Expr
from unanim.expressions.nodes import (
    Addition,
    Comparison,
    Constant,
    Junction,
    Negation,
    RealComparison,
    Scaled,
    as_expression,
    compare,
)
from unanim.expressions.relations import SYMBOLS
from unanim.expressions.traversal import bottom_up
from unanim.expressions.variables import RealVar, VariableTable

Numbers: TypeAlias = dict[Expr, int]


def numbered(
    roots: list[Expr], declared: int, write_rare: Callable[[Expr, Numbers], str]
) -> tuple[Numbers, list[str]]:
    """The number of each node, and in JSON the entries of those that are no variables."""
    numbers: Numbers = {}
    entries: list[str] = []
    constants: dict[int, int] = {}
    for node in bottom_up(roots, as_written=True):
        number = declared + len(entries)
        if node.id >= 0:
            number = node.id
        elif isinstance(node, RealVar):
            number = node.place
        elif isinstance(node, Constant):
            if node.lower not in constants:
                entries.append(f'["constant", {node.lower}]')
            number = constants.setdefault(node.lower, number)
        elif isinstance(node, (Comparison, RealComparison)):
            left, relation, right = (
                node.written
                if isinstance(node, Comparison)
                else (node.left, node.relation, node.right)
            )
            entries.append(f'["compare", {numbers[left]}, "{SYMBOLS[relation]}", {numbers[right]}]')
        elif isinstance(node, Addition):
            entries.append(f'["add", {numbers[node.left]}, {numbers[node.right]}, {node.factor}]')
        elif isinstance(node, Scaled):
            entries.append(f'["scale", {numbers[node.operand]}, {node.factor}, {node.offset}]')
        elif isinstance(node, Negation):
            entries.append(f'["not", {numbers[node.operand]}]')
        elif isinstance(node, Junction):
            members = [numbers[member] for member in node.members]
            entries.append(f'["{"all" if node.needs_all else "any"}", {members}]')
        else:
            entries.append(write_rare(node, numbers))
        numbers[node] = number
    return numbers, entries


@final
class Nodes:
    """The variables of a table and the expressions read so far, by number."""

    def __init__(self, table: VariableTable, read_rare: Callable[[object], Expr]) -> None:
        self._table = table
        self._read_rare = read_rare
        self._expressions: list[Expr] = []

    def node(self, number: object) -> Expr:
        declared = len(self._table.lower)
        if type(number) is not int or not 0 <= number < declared + len(self._expressions):
            raise ModelError(f"{number!r:.40} is neither a variable nor an earlier expression")
        if number < declared:
            return self._table.variable(number)
        return self._expressions[number - declared]

    def read(self, entry: object) -> None:
        node = self._common(entry) if isinstance(entry, list) and len(entry) == 4 else None
        self._expressions.append(self._read_rare(entry) if node is None else node)

    def _common(self, entry: list[Any]) -> Expr | None:
        kind, first, second, third = entry[0], entry[1], entry[2], entry[3]
        if kind == "compare" and second in SYMBOLS:
            return compare(self.node(first), SYMBOLS.index(second), self.node(third))
        if kind == "add" and type(third) is int:
            left, right = as_expression(self.node(first)), as_expression(self.node(second))
            return Addition(left, right, third)
        if kind == "scale" and type(second) is int and type(third) is int:
            return Scaled(as_expression(self.node(first)), second, third)
        return None
