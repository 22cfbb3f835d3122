"""The single constraints within one that was added as an array, under their labels."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import NamedTuple

from unanim.expressions.base import BoolExpr
from unanim.expressions.variables import LinearBlock
from unanim.modelling.problem import Constraint, Problem


class Member(NamedTuple):
    expression: BoolExpr
    labels: dict[str, Hashable]
    """By the names of their axes; empty unless it came from a labelled array."""


def members(constraint: Constraint) -> list[Member]:
    """The rows of a block of linear comparisons; anything else is its own one member."""
    node, place = constraint.expression, constraint.place
    is_block = isinstance(node, LinearBlock) and (place is None or place.is_block)
    rows = node.rows() if isinstance(node, LinearBlock) and is_block else [node]
    return [Member(each, place.labels(row) if place else {}) for row, each in enumerate(rows)]


def named_members(problem: Problem) -> Iterator[tuple[str | None, dict[str, Hashable], BoolExpr]]:
    """The name, labels and expression of each constraint. Only labelled blocks are taken apart."""
    for constraint in map(problem.constraint, range(len(problem.constraints))):
        for node, labels in (
            members(constraint) if constraint.place else [Member(constraint[0], {})]
        ):
            yield constraint.name, labels, node
