"""The operators of scalar expressions."""

from __future__ import annotations

import operator
from typing import Any, final

from unanim.catalogue.arithmetic import OPERATORS
from unanim.expressions import nodes
from unanim.expressions.arrays import array
from unanim.expressions.base import BoolExpr, Expr, Operation, Operators
from unanim.expressions.numbers import is_collection, is_endless, number
from unanim.expressions.printing import describe
from unanim.expressions.relations import LE, LT, NE, RELATIONS
from unanim.expressions.traversal import reduce_expression
from unanim.reals.scaling import scaled_comparison


@final
class ScalarOperators(Operators):
    def add(self, left: Expr, right: Expr, factor: int) -> Expr:
        return nodes.add(left, right, factor)

    def scale(self, operand: Expr, factor: int, offset: int) -> Expr:
        return nodes.scale(operand, factor, offset)

    def absolute(self, operand: Expr) -> Expr:
        if isinstance(operand, nodes.RealExpr):
            return nodes.real_call("abs", [operand])
        absolute: Expr = OPERATORS[operator.abs](operand)
        return absolute

    def negation(self, operand: Expr) -> BoolExpr:
        return nodes.Negation(nodes.as_boolean(operand))

    def converted(self, operation: Operation, left: object, right: object) -> Any:
        """For an operation of which one side is neither an expression nor a plain integer."""
        if is_collection(left) or is_collection(right):
            return operation(array(left), array(right))
        constant = number(right if isinstance(left, Expr) else left)
        if type(constant) is not int:
            constant = nodes.real_constant(constant)
        return operation(left, constant) if isinstance(left, Expr) else operation(constant, right)

    def nonlinear(self, operation: Operation, left: object, right: object) -> Any:
        if is_collection(left) or is_collection(right):
            return operation(array(left), array(right))
        first, second = nodes.as_number(left), nodes.as_number(right)
        if operation is operator.truediv:
            return nodes.real_quotient(first, second)
        if isinstance(first, nodes.RealExpr) or isinstance(second, nodes.RealExpr):
            if operation is operator.mul:
                return nodes.real_product(first, second)
            if operation is operator.pow:
                return nodes.real_power(first, second)
        return OPERATORS[operation](first, second)

    def logical(self, operation: Operation, left: object, right: object) -> Any:
        if is_collection(left) or is_collection(right):
            return operation(array(left), array(right))
        first, second = nodes.as_boolean(left), nodes.as_boolean(right)
        if operation is operator.xor:
            return nodes.Comparison(first, NE, second)
        return nodes.Junction(operation is operator.and_, [first, second])

    def compare(self, left: Expr, relation: int, right: object) -> Any:
        if isinstance(right, Expr):
            return nodes.compare(left, relation, right)
        if type(right) is not int:
            if is_collection(right):
                return RELATIONS[relation](array(left), right)
            sign = 1 if relation in (LE, LT) else -1
            if relation > NE and is_endless(right, sign):
                # No limit, but like any comparison it needs its side to be defined.
                return nodes.compare(nodes.scale(left, 0, 0), relation, nodes.Constant(sign))
        return nodes.compare(left, relation, nodes.as_number(right))

    def scaled_comparison(self, left: Expr, relation: int, right: Expr) -> BoolExpr:
        comparison = scaled_comparison(left, relation, right)
        comparison.unscaled = (left, relation, right)
        return comparison

    def describe(self, node: Expr) -> str:
        return describe(node)

    def pickled(self, node: Expr) -> tuple[Any, ...]:
        return reduce_expression(node)
