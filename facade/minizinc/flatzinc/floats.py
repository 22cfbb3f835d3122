"""FlatZinc's float built-ins."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from unanim.catalogue import logic
from unanim.catalogue.values.extrema import maximum, minimum
from unanim.errors import ModelError
from unanim.evaluator import Evaluator
from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.nodes import (
    BoolConstant,
    RealComparison,
    constant_value,
    real_call,
    real_constant,
    real_product,
    total,
)
from unanim.expressions.relations import EQ, GE, GT, LE
from unanim.expressions.variables import RealVar
from unanim.minizinc.flatzinc.builtins import RELATIONS
from unanim.minizinc.flatzinc.signatures import predicate
from unanim.reals.functions import cos, exp, log, sin, sqrt


def _compare(left: Expr, relation: int, right: Expr) -> BoolExpr:
    """Always within the tolerance: the compiler has rounded the constants."""
    comparison = RealComparison(left, relation, right)
    if comparison.owner is None:
        return BoolConstant(Evaluator([comparison]).values([])[0] == 1)
    return comparison


@predicate("float_in", "fff")
def _within(value: Expr, low: Expr, high: Expr) -> BoolExpr:
    return _compare(value, GE, low) & _compare(value, LE, high)


def _register_comparisons(name: str, relation: int) -> None:
    predicate(f"float_{name}", "ff")(lambda left, right: _compare(left, relation, right))

    @predicate(f"float_lin_{name}", "FFf")
    def compare_sum(weights: list[Expr], terms: list[Expr], bound: Expr) -> BoolExpr:
        if len(weights) != len(terms):
            raise ModelError(f"there are {len(weights)} coefficients for {len(terms)} variables")
        return _compare(total(list(map(real_product, weights, terms))), relation, bound)


def _register_function(name: str, signature: str, function: Callable[..., Any]) -> None:
    """The last argument is the function's result."""
    predicate(name, signature)(lambda *given: _compare(given[-1], EQ, function(*given[:-1])))


def _register_inverse(name: str, function: Callable[[Expr], Any], low: float, high: float) -> None:
    @predicate(f"float_a{name}", "ff")
    def inverse(value: Expr, result: Expr) -> BoolExpr:
        holds = _compare(function(result), EQ, value)
        for relation, end in ((GE, low), (LE, high)):
            if math.isfinite(end):
                holds &= _compare(result, relation, real_constant(end))
        return holds


@predicate("float_pow", "fff")
def _power(base: Expr, exponent: Expr, result: Expr) -> BoolExpr:
    """A base of 0 takes no negative exponent, and a negative base only a whole one."""
    if constant_value(exponent) is not None:
        return _compare(result, EQ, real_call("**", [base, exponent]))
    low, high = base.bounds if isinstance(base, RealVar) else [constant_value(base)] * 2
    zero, half_turns = real_constant(0), math.pi * exponent
    cases = []
    if high > 0:
        cases.append(_compare(result, EQ, exp(exponent * log(base))))
    if low <= 0 <= high:
        is_zero = _compare(base, EQ, zero)
        cases.append(is_zero & _compare(exponent, GT, zero) & _compare(result, EQ, zero))
        cases.append(is_zero & _compare(exponent, EQ, zero) & _compare(result - 1, EQ, zero))
    if low < 0:
        value = exp(exponent * log(-base)) * cos(half_turns)
        cases.append(_compare(sin(half_turns), EQ, zero) & _compare(result, EQ, value))
    return logic.any(cases)


@predicate("int2float", "if")
def _converted(whole: Expr, real: Expr) -> BoolExpr:
    value = constant_value(real)
    return _compare(whole, EQ, real) if value is None else whole == value


@predicate("array_float_element", "iFf")
@predicate("array_var_float_element", "iFf")
def _element(index: Expr, items: list[Expr], result: Expr) -> BoolExpr:
    if not items:
        return BoolConstant(False)
    return _compare(result, EQ, real_call("element", [index - 1, *items]))


@predicate("array_float_minimum", "fF")
def _minimum(result: Expr, values: list[Expr]) -> BoolExpr:
    return _compare(result, EQ, minimum(values)) if values else BoolConstant(False)


@predicate("array_float_maximum", "fF")
def _maximum(result: Expr, values: list[Expr]) -> BoolExpr:
    return _compare(result, EQ, maximum(values)) if values else BoolConstant(False)


# Each with the range of its inverse.
_INVERTIBLE: dict[str, tuple[Callable[[Expr], Any], float, float]] = {
    "sin": (sin, -math.pi / 2, math.pi / 2),
    "cos": (cos, 0, math.pi),
    "tan": (lambda x: sin(x) / cos(x), -math.pi / 2, math.pi / 2),
    "sinh": (lambda x: (exp(x) - exp(-x)) / 2, -math.inf, math.inf),
    "cosh": (lambda x: (exp(x) + exp(-x)) / 2, 0, math.inf),
    "tanh": (lambda x: 1 - 2 / (exp(2 * x) + 1), -math.inf, math.inf),
}

for _name, _relation in RELATIONS.items():
    _register_comparisons(_name, _relation)
for _name, (_function, _low, _high) in _INVERTIBLE.items():
    _register_function(f"float_{_name}", "ff", _function)
    _register_inverse(_name, _function, _low, _high)
_register_function("float_abs", "ff", abs)
_register_function("float_sqrt", "ff", sqrt)
_register_function("float_exp", "ff", exp)
_register_function("float_ln", "ff", log)
_register_function("float_log2", "ff", lambda value: log(value) / math.log(2))
_register_function("float_log10", "ff", lambda value: log(value) / math.log(10))
_register_function("float_plus", "fff", lambda left, right: left + right)
_register_function("float_times", "fff", real_product)
_register_function("float_div", "fff", lambda left, right: real_call("/", [left, right]))
_register_function("float_min", "fff", minimum)
_register_function("float_max", "fff", maximum)
