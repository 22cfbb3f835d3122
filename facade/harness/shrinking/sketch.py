"""A model taken apart, so that smaller ones can be made from its pieces."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from unanim.evaluator import Evaluator
from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.nodes import Junction, as_expression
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
    hinted: bool
    on: Sequence[int] | None
    constants: Mapping[int, int] = field(default_factory=dict)
    """The values that stand in for variables which are gone."""

    @classmethod
    def of(cls, model: Model, on: Sequence[int] | None) -> Self:
        variables = model.variables
        domains = {variable.id: variable.domain for variable in variables}
        constraints = [constraint.expression for constraint in model.constraints]
        guides = bool(model.advice), bool(model._problem.hint)
        return cls(model, variables, domains, constraints, model.objective, *guides, on)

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

    def with_constants(self, ids: Sequence[int]) -> Self:
        """These variables must have one value left."""
        values = {id: self.domains[id][0] for id in ids}
        return replace(self.without_variables(ids), constants={**self.constants, **values})

    def build(self) -> tuple[Model, tuple[int, ...] | None]:
        """A model of its own, and the projection in that model's ids."""
        model = Model()
        new = {id: self._declare(model, id) for id in self.domains}
        constants = {
            id: as_expression(bool(value) if isinstance(self.variables[id], BoolVar) else value)
            for id, value in self.constants.items()
        }
        made = _all_moved(self.roots, new | constants)
        model.add([made[constraint] for constraint in self.constraints])
        if self.objective is not None:
            optimise = model.maximize if self.original.sense == "maximize" else model.minimize
            optimise(made[self.objective])
        for advice in self.original.advice if self.advised else []:
            kept = [new[id] for id in advice.variables if id in new]
            model.branch(kept, advice.variable_order, advice.value_order)  # type: ignore[arg-type]
        if self.hinted:
            hint = self.original._problem.hint
            model.hint({new[id]: hint[id] for id in new if id in hint})
        return model, None if self.on is None else tuple(new[id].id for id in self.observed)

    def _declare(self, model: Model, id: int) -> Expr:
        variable = self.variables[id]
        name = re.sub(r"\W+", "_", variable.name).strip("_")
        if isinstance(variable, BoolVar) and len(self.domains[id]) == 2:
            return model.bool_var(name)
        return model.int_var(values=self.domains[id], name=name)


def _all_moved(roots: list[Expr], new: Mapping[int, Expr]) -> dict[Expr, Expr]:
    made: dict[Expr, Expr] = {}
    for node in bottom_up(roots):
        made[node] = _moved(node, new, [made[operand] for operand in node.operands()])
    return made


def _moved(node: Expr, new: Mapping[int, Expr], operands: list[Expr]) -> Expr:
    """The node over the new variables. Blocks stay blocks, since they take a path of their own."""
    if node.id >= 0:
        variable = new[node.id]
        # A Boolean with one value left is declared as an integer.
        is_same_kind = isinstance(variable, BoolExpr) == isinstance(node, BoolExpr)
        return variable if is_same_kind else variable == 1
    if not isinstance(node, VariableSum | LinearBlock):
        return with_operands(node, operands)
    members = [new[id] for id in node.ids]
    if isinstance(node, VariableSum):
        return _moved_sum(node, members)
    if not members:
        return as_expression(bool(Evaluator([node]).values([])[0]))
    if any(member.id < 0 for member in members):
        rows = Junction(True, node.rows())
        return _all_moved([rows], new)[rows]
    ids = [member.id for member in members]
    return LinearBlock(table_of(members[0]), ids, node.coefficients, node.relation, node.bounds)


def _moved_sum(node: VariableSum, members: list[Expr]) -> Expr:
    terms = list(zip(members, node.coefficients, strict=True))
    constant = node.constant + sum(factor * each.lower for each, factor in terms if each.id < 0)
    terms = [(each, factor) for each, factor in terms if each.id >= 0]
    if not terms:
        return as_expression(constant)
    ids, factors = [each.id for each, _ in terms], [factor for _, factor in terms]
    return variable_sums(table_of(terms[0][0]), [ids], [factors], [constant])[0]
