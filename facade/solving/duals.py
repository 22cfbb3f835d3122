"""The dual values and reduced costs of a linear program, computed when they are first read.

Each comparison gets a variable on its right side that is fixed at 0. The reduced cost of that
variable is the comparison's dual value, whatever rows lowering has made of it.
"""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from unanim.errors import ModelError
from unanim.evaluator import Evaluator
from unanim.expressions.arguments import is_many
from unanim.expressions.arrays import array
from unanim.expressions.arrays.frames import with_labels
from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.nodes import RealComparison, constant_value
from unanim.modelling.problem import Problem
from unanim.modelling.real_declaration import declare_reals
from unanim.modelling.rules import Member, members_of
from unanim.solving.linear_view import linear_view

if TYPE_CHECKING:
    import pandas as pd


class Duals:
    def __init__(self, problem: Problem, solution: list[int]) -> None:
        self._problem = problem
        self._solution = solution

    def table(self) -> pd.DataFrame:
        from unanim.goals.violations import labelled_frame

        priced = self._figures[0]
        gaps: list[Expr] = [node.left - node.right for _, node, _ in priced]
        columns = {
            "dual": np.array([dual for _, _, dual in priced], float),
            "slack": abs(np.array(Evaluator(gaps).values(self._solution), float)),
            "source": [member.source for member, _, _ in priced],
        }
        rules = [member.rule.title for member, _, _ in priced]
        return labelled_frame(rules, [member.labels for member, _, _ in priced], columns)

    def of_rule(self, name: str) -> Any:
        priced = self._figures[0]
        own = [(member, dual) for member, _, dual in priced if member.rule.title == name]
        if not own:
            known = ", ".join(dict.fromkeys(repr(member.rule.title) for member, _, _ in priced))
            raise ModelError(f"no rule with dual values is named {name!r}; there are {known:.400}")
        duals = np.array([dual for _, dual in own])
        if not any(member.labels for member, _ in own):
            return float(duals[0]) if len(own) == 1 else duals
        import pandas as pd

        labels = pd.DataFrame([dict(member.labels) for member, _ in own])
        return pd.Series(duals, labels.set_index(list(labels)).index, name=name)

    def reduced_costs(self, variables: Any) -> Any:
        cells = array(variables) if is_many(variables) else None
        ids = self._problem.variable_ids(variables, "reduced_cost", reals=True)
        if max(ids, default=0) >= len(self._solution):
            raise ModelError("this uses a variable that was made after solving")
        costs = self._figures[1][ids]
        return (
            float(costs[0])
            if cells is None
            else with_labels(cells.axes, costs.reshape(cells.shape))
        )

    @cached_property
    def _figures(self) -> tuple[list[tuple[Member, RealComparison, float]], Any]:
        """Each comparison of reals with its dual value, and each variable's reduced cost."""
        problem, members = self._problem, members_of(self._problem)
        rows: list[BoolExpr] = [member.expression for member in members]
        compared = {at: row for at, row in enumerate(rows) if isinstance(row, RealComparison)}
        table = problem.table.extended()
        first = len(table.lower)
        shifts = declare_reals(table, 0, 0, len(compared), None).flat
        for (at, node), shift in zip(compared.items(), shifts, strict=True):
            limit_is_left = constant_value(node.left) is not None
            right = node.right - shift if limit_is_left else node.right + shift
            rows[at] = RealComparison(node.left, node.relation, right)
        view = linear_view(table, members, rows, problem.levels()[0])
        costs = view.factor * view.backend.reduced_costs(view.flat) + 0.0
        duals = zip(compared.items(), costs[first:].tolist(), strict=False)
        return [(members[at], node, dual) for (at, node), dual in duals], costs

    def __reduce__(self) -> tuple[Any, ...]:
        return Duals, (self._problem, self._solution)
