"""Lowers integer expressions to linear forms.

Every form is total: where the expression is undefined, it has some harmless value. `conditions`
collects the literals that say it is defined; None means that it must be, so they are posted.
"""

from __future__ import annotations

from typing import final

from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.calls import FunctionCall
from unanim.expressions.nodes import Addition, Conditional, Scaled, Sum
from unanim.expressions.numbers import times
from unanim.expressions.relations import EQ
from unanim.expressions.traversal import SMALL
from unanim.expressions.variables import VariableSum
from unanim.lowering.builder import FALSE, TRUE
from unanim.lowering.forms import Form, empty_form, form_of
from unanim.lowering.lowerer import NO_VARIABLE, Lowerer, Value


@final
class Terms:
    def __init__(self, lowerer: Lowerer) -> None:
        self._lowerer = lowerer
        self._values: dict[Expr, Value] = {}

    def form(self, node: Expr, conditions: list[int] | None) -> Form:
        form = empty_form()
        self.add(node, 1, form, conditions)
        self._lowerer.builder.normalise(form)
        return form

    def add(self, node: Expr, factor: int, form: Form, conditions: list[int] | None) -> None:
        """Add `factor * node` to the form."""
        if node.size == 0:
            if node.id >= 0:
                form.add_term(node.id, factor)
            else:
                form.constant += times(factor, node.lower)
        elif node.size > SMALL and isinstance(node, (Scaled, Addition, Sum)):
            self._add_large_sum(node, factor, form, conditions)
        elif isinstance(node, Scaled):
            form.constant += times(factor, node.offset)
            self.add(node.operand, times(factor, node.factor), form, conditions)
        elif isinstance(node, Addition):
            self.add(node.left, factor, form, conditions)
            self.add(node.right, times(factor, node.factor), form, conditions)
        elif isinstance(node, VariableSum):
            form.constant += times(factor, node.constant)
            form.add_terms(node.ids, node.coefficients, factor)
        elif isinstance(node, Sum):
            for term in node.terms:
                self.add(term, factor, form, conditions)
        elif isinstance(node, BoolExpr):
            add_literal(self._lowerer.literal(node), factor, form)
        else:
            self.add_function(node, factor, form, conditions, NO_VARIABLE)

    def _add_large_sum(
        self, root: Expr, root_factor: int, form: Form, conditions: list[int] | None
    ) -> None:
        """Without recursion, and visiting a shared part once: only after all that use it."""
        users = _count_users(root)
        factors: dict[Expr, int] = {}
        nodes, node_factors = [root], [root_factor]
        while nodes:
            node, factor = nodes.pop(), node_factors.pop()
            self._lowerer.builder.spend(1)
            if not _is_large_sum(node):
                self.add(node, factor, form, conditions)
                continue
            if users and node in users:
                factor = factors[node] = factors.get(node, 0) + factor
                users[node] -= 1
                if users[node] >= 0:
                    continue
            if isinstance(node, Addition):
                nodes.append(node.right)
                node_factors.append(times(factor, node.factor))
                nodes.append(node.left)
                node_factors.append(factor)
            elif isinstance(node, Scaled):
                form.constant += times(factor, node.offset)
                nodes.append(node.operand)
                node_factors.append(times(factor, node.factor))
            else:
                for term in reversed(node.operands()):
                    nodes.append(term)
                    node_factors.append(factor)

    def add_function(
        self, node: Expr, factor: int, form: Form, conditions: list[int] | None, result: int
    ) -> None:
        """The caller vouches that the function equals the variable `result`, if one is given."""
        value = self._values.get(node)
        if value is None:
            if isinstance(node, FunctionCall):
                value = self._lowerer.value(node, conditions is None, result)
            else:
                assert isinstance(node, Conditional)
                value = self._conditional(node, conditions is None)
            self._values[node] = value
        form.add(value.form, factor)
        self.need(value.defined, conditions)

    def need(self, literal: int, conditions: list[int] | None) -> None:
        if literal == TRUE:
            return
        if conditions is None:
            self._lowerer.builder.add_clause([literal])
        else:
            conditions.append(literal)

    def _conditional(self, node: Conditional, strict: bool) -> Value:
        builder, auxiliaries = self._lowerer.builder, self._lowerer.auxiliaries
        condition = self._lowerer.literal(node.condition)
        decided = builder.resolved(condition)
        if decided == TRUE or decided == FALSE:
            conditions: list[int] = []
            branch = node.then if decided == TRUE else node.otherwise
            form = self.form(branch, None if strict else conditions)
            return Value(form, auxiliaries.conjunction(conditions))
        if_true: list[int] = []
        if_false: list[int] = []
        then, otherwise = self.form(node.then, if_true), self.form(node.otherwise, if_false)
        defined = auxiliaries.conjunction(
            [
                auxiliaries.disjunction([~condition, auxiliaries.conjunction(if_true)]),
                auxiliaries.disjunction([condition, auxiliaries.conjunction(if_false)]),
            ]
        )
        if then.variables == otherwise.variables and then.coefficients == otherwise.coefficients:
            add_literal(condition, then.constant - otherwise.constant, otherwise)
            return Value(otherwise, defined)
        first, second = builder.bounds(then), builder.bounds(otherwise)
        result = builder.new_variable(min(first[0], second[0]), max(first[1], second[1]))
        builder.add_linear(then.minus(result), EQ, condition)
        builder.add_linear(otherwise.minus(result), EQ, ~condition)
        return Value(form_of(result), defined)


def add_literal(literal: int, factor: int, form: Form) -> None:
    if literal == TRUE:
        form.constant += factor
    elif literal >= 0:
        form.add_term(literal, factor)
    elif literal != FALSE:
        form.constant += factor
        form.add_term(~literal, -factor)


def _is_large_sum(node: Expr) -> bool:
    return node.size > SMALL and isinstance(node, (Scaled, Addition, Sum))


def _count_users(root: Expr) -> dict[Expr, int]:
    """For each large sum that is used more than once within the root, the further uses."""
    seen: set[Expr] = set()
    users: dict[Expr, int] = {}
    stack = [root]
    while stack:
        for operand in stack.pop().operands():
            if _is_large_sum(operand):
                if operand in seen:
                    users[operand] = users.get(operand, 0) + 1
                else:
                    seen.add(operand)
                    stack.append(operand)
    return users
