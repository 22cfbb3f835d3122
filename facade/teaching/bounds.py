"""How good the objective can still be, at a node of the search."""

from collections.abc import Sequence
from typing import Any

from unanim.errors import ModelError
from unanim.expressions.base import Expr
from unanim.expressions.nodes import BoolConstant
from unanim.expressions.traversal import bottom_up, variable_ids, with_operands
from unanim.expressions.variables import BoolVar, IntVar, VariableSum, linear_bounds
from unanim.modelling.problem import Problem
from unanim.reals.scaling import scaled, unscaled

MOST_WORK = 500_000
"""The operations and variables to visit in one trace, which takes about a second."""


class ObjectiveBounds:
    """Interval arithmetic: it builds the objective again, over narrower variables."""

    def __init__(self, problem: Problem) -> None:
        assert problem.objective is not None
        self._objective = problem.objective
        self._maximises = problem.sense == "maximize"
        self._whole, self._scale = scaled(problem.objective)
        self._nodes = bottom_up([self._whole])
        self._calls_left = MOST_WORK // (len(self._nodes) + len(variable_ids([self._whole])) + 1)

    def within(self, domains: Sequence[Sequence[int]]) -> Any:
        """None if the objective is undefined there, or too large to bound at every node."""
        self._calls_left -= 1
        if self._calls_left < 0:
            return None
        lower, upper = ([values[end] for values in domains] for end in (0, -1))
        narrowed: dict[Expr, Expr] = {}
        try:
            for node in self._nodes:
                operands = [narrowed[operand] for operand in node.operands()]
                narrowed[node] = _narrowed(node, operands, lower, upper)
        except ModelError:
            return None
        whole = narrowed[self._whole]
        bound = whole.upper if self._maximises else whole.lower
        return unscaled(bound, self._scale, self._objective)


def _narrowed(node: Expr, operands: list[Expr], lower: list[int], upper: list[int]) -> Expr:
    if isinstance(node, BoolVar):
        return BoolConstant(lower[node.id] == 1) if lower[node.id] == upper[node.id] else node
    if isinstance(node, IntVar):
        return IntVar(node.owner, node.id, lower[node.id], upper[node.id])
    if isinstance(node, VariableSum):
        terms, constant = (node.ids, node.coefficients), node.constant
        low, high = linear_bounds(lower, upper, *terms)
        return VariableSum(node.owner, *terms, constant, low + constant, high + constant)
    return with_operands(node, operands) if operands else node
