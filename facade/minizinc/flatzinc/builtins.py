"""FlatZinc's integer and Boolean built-ins, with MiniZinc's meaning."""

from __future__ import annotations

from collections.abc import Callable

from unanim.catalogue import logic
from unanim.catalogue.element import Items, element
from unanim.catalogue.values.booleans import xor
from unanim.catalogue.values.extrema import maximum, minimum
from unanim.catalogue.values.membership import member
from unanim.errors import ModelError
from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.nodes import BoolConstant, Comparison, Constant, Junction, Negation
from unanim.expressions.relations import EQ, GE, GT, LE, LT, NE
from unanim.expressions.variables import VariableSum
from unanim.minizinc.flatzinc.items import Term
from unanim.minizinc.flatzinc.signatures import connective, predicate

RELATIONS = {"eq": EQ, "ne": NE, "le": LE, "lt": LT, "ge": GE, "gt": GT}


def weighted_sum(weights: list[int], terms: list[Term]) -> Expr:
    if len(weights) != len(terms):
        raise ModelError(f"there are {len(weights)} coefficients for {len(terms)} variables")
    ids, coefficients = [], []
    constant = low = high = 0
    owner = None
    for weight, term in zip(weights, terms, strict=True):
        constant += weight * term.shift
        if weight > 0:
            low += weight * term.lower
            high += weight * term.upper
        else:
            low += weight * term.upper
            high += weight * term.lower
        if term.scale:
            ids.append(term.id)
            coefficients.append(weight * term.scale)
            owner = owner or term.expression.owner
    return VariableSum(owner, ids, coefficients, constant, low, high) if ids else Constant(constant)


def _register_comparisons(name: str, relation: int) -> None:
    @predicate(f"int_{name}", "ii")
    @predicate(f"bool_{name}", "bb")
    def compare(left: Expr, right: Expr) -> BoolExpr:
        return Comparison(left, relation, right)

    @predicate(f"int_lin_{name}", "NTi")
    @predicate(f"bool_lin_{name}", "NTi")
    def compare_sum(weights: list[int], terms: list[Term], bound: Expr) -> BoolExpr:
        return Comparison(weighted_sum(weights, terms), relation, bound)


def _register_function(name: str, signature: str, function: Callable[..., Expr]) -> None:
    """The last argument is the function's result."""
    predicate(name, signature)(lambda *arguments: arguments[-1] == function(*arguments[:-1]))


def _negated_if(condition: BoolExpr, value: Expr) -> Expr:
    if condition.lower == condition.upper:
        return -value if condition.lower else value
    return logic.if_then_else(condition, -value, value)


def _is_negative(value: Expr) -> BoolExpr:
    """For a choice of sign, which does not matter at zero."""
    return value < 0 if value.lower < 0 < value.upper else BoolConstant(value.lower < 0)


def _magnitude(value: Expr) -> Expr:
    return value if value.lower >= 0 else abs(value)


def _truncated_quotient(dividend: Expr, divisor: Expr) -> Expr:
    quotient = _magnitude(dividend) // _magnitude(divisor)
    return _negated_if(_is_negative(dividend), _negated_if(_is_negative(divisor), quotient))


def _truncated_remainder(dividend: Expr, divisor: Expr) -> Expr:
    return _negated_if(_is_negative(dividend), _magnitude(dividend) % _magnitude(divisor))


def _power(base: Expr, exponent: Expr) -> Expr:
    """With a negative exponent, it is `1 div base ** -exponent`."""
    if exponent.lower >= 0:
        return base**exponent
    of_unit = logic.if_then_else(exponent % 2 == 0, 1, base)
    inverse = logic.if_then_else(abs(base) == 1, of_unit, 0 // base)
    return logic.if_then_else(exponent < 0, inverse, base**exponent)


for _name, _relation in RELATIONS.items():
    _register_comparisons(_name, _relation)
_register_function("bool2int", "bi", lambda truth: truth)
_register_function("int_abs", "ii", abs)
_register_function("int_negate", "ii", lambda value: -value)
_register_function("int_plus", "iii", lambda left, right: left + right)
_register_function("int_minus", "iii", lambda left, right: left - right)
_register_function("int_times", "iii", lambda left, right: left * right)
_register_function("int_div", "iii", _truncated_quotient)
_register_function("int_mod", "iii", _truncated_remainder)
_register_function("int_pow", "iii", _power)
_register_function("int_pow_fixed", "iii", _power)
_register_function("int_min", "iii", minimum)
_register_function("int_max", "iii", maximum)


@predicate("array_int_minimum", "iI")
def _minimum(result: Expr, values: list[Expr]) -> BoolExpr:
    return result == minimum(values) if values else BoolConstant(False)


@predicate("array_int_maximum", "iI")
def _maximum(result: Expr, values: list[Expr]) -> BoolExpr:
    return result == maximum(values) if values else BoolConstant(False)


@predicate("array_int_element", "iEi")
@predicate("array_var_int_element", "iEi")
@predicate("array_bool_element", "iEb")
@predicate("array_var_bool_element", "iEb")
def _element(index: Expr, padded: Items, result: Expr) -> BoolExpr:
    if index.lower == index.upper:
        inside = 1 <= index.lower < len(padded)
        return result == padded[index.lower] if inside else BoolConstant(False)
    picks = result == element.node(padded, index)
    return picks if index.lower >= 1 else (index >= 1) & picks


predicate("set_in", "is")(member)
connective("array_bool_xor", "B")(xor)


@connective("bool_and", "bb")
def _both(left: BoolExpr, right: BoolExpr) -> BoolExpr:
    return Junction(True, [left, right])


@connective("bool_or", "bb")
def _either(left: BoolExpr, right: BoolExpr) -> BoolExpr:
    return Junction(False, [left, right])


@connective("bool_xor", "bb")
@predicate("bool_not", "bb")
def _differ(left: BoolExpr, right: BoolExpr) -> BoolExpr:
    return Comparison(left, NE, right)


@connective("array_bool_and", "B")
def _all(members: list[BoolExpr]) -> BoolExpr:
    return Junction(True, members)


@connective("array_bool_or", "B")
def _any(members: list[BoolExpr]) -> BoolExpr:
    return Junction(False, members)


@predicate("bool_clause", "BB")
def _clause(positive: list[BoolExpr], negative: list[BoolExpr]) -> BoolExpr:
    return Junction(False, [*positive, *map(Negation, negative)])
