"""A model taken apart, so that smaller ones can be made from its pieces."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

from unanim.evaluator import Evaluator
from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.nodes import as_expression
from unanim.expressions.traversal import bottom_up, variable_ids, with_operands
from unanim.expressions.variables import (
    BoolVar,
    IntVar,
    LinearBlock,
    VariableSum,
    table_of,
    variable_sums,
)
from unanim.model import Model


@dataclass(frozen=True, eq=False)
class Sketch:
    """Its expressions stay over the original's variables, whose ids key the domains."""

    original: Model
    variables: Sequence[IntVar | BoolVar]
    domains: Mapping[int, Sequence[int]]
    constraints: Sequence[BoolExpr]
    objective: Expr | None
    advised: bool
    on: Sequence[int] | None

    @classmethod
    def of(cls, model: Model, on: Sequence[int] | None) -> Self:
        variables = model.variables
        domains = {variable.id: variable.domain for variable in variables}
        constraints = [constraint.expression for constraint in model.constraints]
        return cls(model, variables, domains, constraints, model.objective, bool(model.advice), on)

    @property
    def roots(self) -> list[Expr]:
        return [*self.constraints, *([] if self.objective is None else [self.objective])]

    @property
    def observed(self) -> list[int]:
        """The ids of the variables whose values make up a solution, in order."""
        projection = set(self.domains if self.on is None else self.on)
        return [id for id in self.domains if id in projection]

    def unused(self) -> list[int]:
        used = set(variable_ids(self.roots))
        return [id for id in self.domains if id not in used]

    def without_variables(self, ids: Sequence[int]) -> Self:
        gone = set(ids)
        return replace(
            self, domains={id: self.domains[id] for id in self.domains if id not in gone}
        )

    def build(self) -> tuple[Model, tuple[int, ...] | None]:
        """A model of its own, and the projection in that model's ids."""
        model = Model()
        new = {id: self._declare(model, id) for id in self.domains}
        made: dict[Expr, Expr] = {}
        for node in bottom_up(self.roots):
            made[node] = _moved(node, new, [made[operand] for operand in node.operands()])
        model.add([made[constraint] for constraint in self.constraints])
        if self.objective is not None:
            optimise = model.maximize if self.original.sense == "maximize" else model.minimize
            optimise(made[self.objective])
        for advice in self.original.advice if self.advised else []:
            kept = [new[id] for id in advice.variables if id in new]
            model.branch(kept, advice.variable_order, advice.value_order)  # type: ignore[arg-type]
        return model, None if self.on is None else tuple(new[id].id for id in self.observed)

    def _declare(self, model: Model, id: int) -> Expr:
        variable = self.variables[id]
        name = re.sub(r"\W+", "_", variable.name).strip("_")
        if isinstance(variable, BoolVar) and len(self.domains[id]) == 2:
            return model.bool_var(name)
        return model.int_var(values=self.domains[id], name=name)


def _moved(node: Expr, new: Mapping[int, Expr], operands: list[Expr]) -> Expr:
    """The node over the new variables. Blocks stay blocks, since they take a path of their own."""
    if node.id >= 0:
        variable = new[node.id]
        # A Boolean with one value left is declared as an integer.
        return variable if type(variable) is type(node) else variable == 1
    if not isinstance(node, VariableSum | LinearBlock):
        return with_operands(node, operands)
    if not node.ids:
        return _constant(node)
    table, ids = table_of(new[node.ids[0]]), [new[id].id for id in node.ids]
    if isinstance(node, LinearBlock):
        return LinearBlock(table, ids, node.coefficients, node.relation, node.bounds)
    return variable_sums(table, [ids], [node.coefficients], [node.constant])[0]


def _constant(node: VariableSum | LinearBlock) -> Expr:
    return as_expression(
        bool(Evaluator([node]).values([])[0]) if isinstance(node, LinearBlock) else node.constant
    )
