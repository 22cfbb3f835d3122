"""Lowers comparisons of real expressions, beside the integer lowering and sharing its literals."""

from __future__ import annotations

from fractions import Fraction
from functools import lru_cache
from math import inf
from typing import Any, TypeAlias

from unanim.backend import Backend
from unanim.errors import UnsupportedError
from unanim.expressions.base import Expr
from unanim.expressions.nodes import (
    LINEAR,
    TOLERANCE,
    RealComparison,
    RealExpr,
    as_boolean,
    constant_value,
)
from unanim.expressions.numbers import exact
from unanim.expressions.relations import EQ, GE, GT, LE, LT, NE
from unanim.expressions.variables import RealVar, VariableTable
from unanim.lowering.builder import FALSE, TRUE
from unanim.lowering.logic import Logic
from unanim.lowering.real_tables import MARGIN, Function, Number, RealRow, RealTables
from unanim.reals.linear import Ratio, real_nodes, weighted_terms
from unanim.reals.values import function_value

Form: TypeAlias = dict[int, Any]
"""The exact coefficient of each variable, and under `ONE` the constant."""
Conditions: TypeAlias = list[int] | None
"""Collects the literals that say an expression is defined; None if it must be."""

ONE = -1
# Which way a form may differ from its expression, as long as it can also equal it. A maximum that
# only has to be small needs no choice of which operand it equals.
ABOVE, EXACTLY, BELOW = 1, 0, -1
_DEEP = 20
_LIMITS: dict[int, tuple[Number, Number]] = {
    EQ: (0, 0),
    LE: (-inf, 0),
    LT: (-inf, -MARGIN),
    GE: (0, inf),
    GT: (MARGIN, inf),
}
_SIDES = {EQ: EXACTLY, NE: EXACTLY, LE: ABOVE, LT: ABOVE, GE: BELOW, GT: BELOW}
_AT_SIDE = {ABOVE: GE, EXACTLY: EQ, BELOW: LE}


@lru_cache(maxsize=4096, typed=True)
def _read(value: float | Ratio) -> Ratio:
    return value if type(value) is int else exact(value)


def _combined(*parts: tuple[Any, Form]) -> Form:
    total: Form = {}
    for factor, form in parts:
        for variable, coefficient in form.items():
            share = coefficient if factor == 1 else factor * coefficient
            total[variable] = total[variable] + share if variable in total else share
    return {variable: coefficient for variable, coefficient in total.items() if coefficient}


def _is_constant(form: Form) -> bool:
    return form.keys() <= {ONE}


class RealLowering:
    def __init__(self, logic: Logic, table: VariableTable, backend: Backend) -> None:
        if not backend.takes_reals:
            name = table.label(min(table.reals))
            raise UnsupportedError(f"this works on integer variables only, and {name!r} is real")
        self._logic = logic
        self._table = table
        self._builder = logic.builder
        self.tables = RealTables(
            {
                id: (low if low == -inf else _read(low), high if high == inf else _read(high))
                for id, (low, high) in table.reals.items()
            }
        )
        self._calls: dict[tuple[Expr, int], tuple[Form, int]] = {}
        self._shared: dict[object, int] = {}

    def require(self, node: RealComparison, truth: bool, guard: int) -> None:
        """Post that the comparison has this truth value whenever the guard is true."""
        relation = node.relation if truth else node.relation ^ 1
        conditions: Conditions = None if truth and guard == TRUE else []
        form = self._root(node.left - node.right, _SIDES[relation], conditions)
        defined = self._logic.auxiliaries.conjunction(conditions or [])
        if truth:
            self._builder.add_clause([~guard, defined])
        elif defined != TRUE:
            guard = self._logic.auxiliaries.conjunction([guard, defined])
        self._post(form, relation, guard)

    def literal(self, node: RealComparison) -> int:
        literal = self._builder.new_variable(0, 1)
        self.require(node, True, literal)
        self.require(node, False, ~literal)
        return literal

    def minimise(self, objective: Expr, sign: int) -> None:
        """With a sign of 0, the objective only has to be defined."""
        form = _combined((sign, self._root(objective, sign, None)))
        self.tables.offset = form.pop(ONE, 0)
        self.tables.cost = form

    def _root(self, node: Expr, side: int, conditions: Conditions) -> Form:
        self._logic.prepare(node)
        if node.nesting > _DEEP:
            # Lowering the inner calls first bounds the recursion.
            for inner in real_nodes(node, lambda each: (each, EXACTLY) not in self._calls):
                if inner.terms and inner.operation != LINEAR:
                    self._term(inner, EXACTLY, [])
        return self._form(node, side, conditions)

    def _form(self, node: Expr, side: int, conditions: Conditions) -> Form:
        weights, constant = weighted_terms(node, _read)
        self._builder.spend(5 * len(weights) + 5)
        variables: Form = {ONE: constant}
        parts = []
        for term, weight in weights.items():
            if isinstance(term, RealVar):
                variables[term.place] = weight
            else:
                parts.append((weight, self._term(term, side if weight > 0 else -side, conditions)))
        return _combined((1, variables), *parts)

    def _term(self, node: Expr, side: int, conditions: Conditions) -> Form:
        if not isinstance(node, RealExpr):
            whole = self._logic.terms.form(node, conditions)
            self._logic.in_rows.extend(whole.variables)
            return {
                ONE: whole.constant,
                **dict(zip(whole.variables, whole.coefficients, strict=True)),
            }
        known = self._calls.get((node, EXACTLY)) or self._calls.get((node, side))
        if known is None:
            inner: Conditions = None if conditions is None else []
            form = self._call(node, side, inner)
            defined = self._logic.auxiliaries.conjunction(inner or [])
            known = self._calls[node, side] = form, defined
        self._logic.terms.need(known[1], conditions)
        return known[0]

    def _call(self, node: RealExpr, side: int, conditions: Conditions) -> Form:
        name, terms = node.operation, node.terms
        if name == "if":
            return self._conditional(node, side, conditions)
        if name == "element":
            self._logic.terms.need(self._logic.literal(terms[0] >= 0), conditions)
            self._logic.terms.need(self._logic.literal(terms[0] < len(terms) - 1), conditions)
            picks = [self._logic.literal(terms[0] == place) for place in range(len(terms) - 1)]
            return self._choice(picks, [self._form(t, side, conditions) for t in terms[1:]], side)
        if name in ("min", "max"):
            forms = [self._form(term, side, conditions) for term in terms]
            return self._extremum(forms, ABOVE if name == "max" else BELOW, side)
        if name == "/" and (divisor := constant_value(terms[1])) is not None:
            form = self._form(terms[0], side if divisor > 0 else -side, conditions)
            return _combined((Fraction(1, _read(divisor)), form))
        forms = [self._form(term, EXACTLY, conditions) for term in terms]
        if all(map(_is_constant, forms)):
            value = function_value(name, [form.get(ONE, 0) for form in forms])
            self._logic.terms.need(FALSE if value is None else TRUE, conditions)
            return {ONE: _read(value or 0)}
        return self._nonlinear(name, forms, side, conditions)

    def _nonlinear(self, name: str, forms: list[Form], side: int, conditions: Conditions) -> Form:
        first, last = forms[0], forms[-1]
        if name == "abs":
            size = self._extremum([first, _combined((-1, first))], ABOVE, side)
            self._post(size, GE, TRUE)
            return size
        if name not in ("*", "/") or not (
            _is_constant(last) or (name == "*" and _is_constant(first))
        ):
            curved = [id for form in forms for id in form if id in self._table.reals]
            self.tables.curved.update((id, self._table.label(id)) for id in curved)
        if name == "*":
            return self._product(first, last)
        if name == "/":
            return self._quotient(first, last, conditions)
        if name in ("**", "sqrt"):
            return self._power(
                first, last.get(ONE, 0) if name == "**" else Fraction(1, 2), conditions
            )
        if name == "log":
            defined, result = self._defined(first, GT, conditions), self._variable()
            self._function(Function("exp", self._column(first), (result,), 0.0, defined))
            return {result: 1}
        return {self._result(name, (self._column(first),)): 1}

    def _conditional(self, node: RealExpr, side: int, conditions: Conditions) -> Form:
        auxiliaries = self._logic.auxiliaries
        test = self._logic.literal(as_boolean(node.terms[0]))
        forms = []
        for pick, branch in zip((test, ~test), node.terms[1:], strict=True):
            needed: list[int] = []
            forms.append(self._form(branch, side, needed))
            defined = auxiliaries.disjunction([~pick, auxiliaries.conjunction(needed)])
            self._logic.terms.need(defined, conditions)
        return self._choice([test, ~test], forms, side)

    def _choice(self, picks: list[int], forms: list[Form], side: int) -> Form:
        """Equals the form whose literal is true; at most one is."""
        lows, highs = zip(*map(self._range, forms), strict=True)
        result = {self._variable(min(lows), max(highs)): 1}
        for pick, form in zip(picks, forms, strict=True):
            self._post(_combined((1, result), (-1, form)), _AT_SIDE[side], pick)
        return result

    def _extremum(self, forms: list[Form], direction: int, side: int) -> Form:
        best = max if direction == ABOVE else min
        lows, highs = zip(*map(self._range, forms), strict=True)
        result = {self._variable(best(lows), best(highs)): 1}
        gaps = [_combined((direction, result), (-direction, form)) for form in forms]
        if side != -direction:
            for gap in gaps:
                self._post(gap, GE, TRUE)
        if side != direction:
            self._either([(gap, LE) for gap in gaps], TRUE)
        return result

    def _product(self, left: Form, right: Form) -> Form:
        if _is_constant(left) or _is_constant(right):
            factor, other = (left, right) if _is_constant(left) else (right, left)
            return _combined((factor.get(ONE, 0), other))
        (first, first_factor), (second, second_factor) = self._multiple(left), self._multiple(right)
        if first == second:
            return {self._result("power", (first,), 2.0): first_factor * second_factor}
        operands = (min(first, second), max(first, second))
        return {self._result("product", operands): first_factor * second_factor}

    def _quotient(self, dividend: Form, divisor: Form, conditions: Conditions) -> Form:
        if _is_constant(divisor):
            self._logic.terms.need(TRUE if divisor else FALSE, conditions)
            return _combined((Fraction(1, divisor.get(ONE, 1)), dividend))
        defined, result = self._defined(divisor, NE, conditions), self._variable()
        operands = (self._column(divisor), result)
        self._function(Function("product", self._column(dividend), operands, 0.0, defined))
        return {result: 1}

    def _power(self, base: Form, exponent: Ratio, conditions: Conditions) -> Form:
        if exponent < 0:
            return self._quotient({ONE: 1}, self._power(base, -exponent, conditions), conditions)
        if exponent in (0, 1):
            return base if exponent else {ONE: 1}
        column = self._column(base)
        if exponent.denominator == 1:
            return {self._result("power", (column,), float(exponent)): 1}
        defined, result = self._defined(base, GE, conditions), self._variable(0)
        if exponent > 1:
            self._function(Function("power", result, (column,), float(exponent), defined))
        else:
            # Unlike a root, its inverse has a slope at 0.
            self._function(Function("power", column, (result,), float(1 / exponent), defined))
        return {result: 1}

    def _defined(self, operand: Form, relation: int, conditions: Conditions) -> int:
        """A literal for `operand relation 0`. At 0 it may be either, so no solution is lost."""
        low, high = self._range(operand)
        literal = TRUE
        if conditions is not None and not (
            low > 0 or (low == 0 and relation == GE) or (high < 0 and relation == NE)
        ):
            literal = self._builder.new_variable(0, 1)
            conditions.append(literal)
            self._post(operand, {NE: EQ, GT: LE, GE: LE}[relation], ~literal)
        if relation != NE:
            self._post(operand, GE, literal)
        return literal

    def _variable(self, lower: Number = -inf, upper: Number = inf) -> int:
        variable = self._builder.new_variable(0, 0)
        self.tables.bounds[variable] = (lower, upper)
        return variable

    def _bounds(self, variable: int) -> tuple[Number, Number]:
        if variable == ONE:
            return 1, 1
        whole = self._builder.lower[variable], self._builder.upper[variable]
        return self.tables.bounds.get(variable, whole)

    def _range(self, form: Form) -> tuple[Number, Number]:
        ends = [sorted(c * end for end in self._bounds(v)) for v, c in form.items() if c]
        return sum(low for low, _ in ends), sum(high for _, high in ends)

    def _multiple(self, form: Form) -> tuple[int, Ratio]:
        """A variable, and the factor that makes it equal to the form."""
        return next(iter(form.items())) if len(form) == 1 else (self._column(form), 1)

    def _column(self, form: Form) -> int:
        """A variable that equals the form; an integer one, if the form is always whole."""
        if len(form) == 1 and ONE not in form and 1 in form.values():
            return next(iter(form))
        key = frozenset(form.items())
        if key not in self._shared:
            low, high = self._range(form)
            whole = all(v not in self.tables.bounds and c.denominator == 1 for v, c in form.items())
            if whole and max(-low, high) < 2**53:
                self._shared[key] = self._builder.new_variable(int(low), int(high))
            else:
                self._shared[key] = self._variable(low, high)
            self._post(_combined((1, form), (-1, {self._shared[key]: 1})), EQ, TRUE)
        return self._shared[key]

    def _result(self, kind: str, operands: tuple[int, ...], exponent: float = 0.0) -> int:
        """The variable for a function that is defined everywhere."""
        key = kind, operands, exponent
        if key not in self._shared:
            self._shared[key] = self._variable()
            self._function(Function(kind, self._shared[key], operands, exponent))
        return self._shared[key]

    def _function(self, function: Function) -> None:
        self.tables.functions.append(function)

    def _either(self, comparisons: list[tuple[Form, int]], guard: int) -> None:
        picks = [self._builder.new_variable(0, 1) for _ in comparisons]
        self._builder.add_clause([~guard, *picks])
        for pick, (form, relation) in zip(picks, comparisons, strict=True):
            self._post(form, relation, pick)

    def _post(self, form: Form, relation: int, guard: int) -> None:
        """Post `guard => form relation 0`."""
        guard = self._builder.resolved(guard)
        if guard == FALSE:
            return
        if relation == NE:
            self._either([(form, LT), (form, GT)], guard)
            return
        constant = form.get(ONE, 0)
        lower, upper = (limit - constant for limit in _LIMITS[relation])
        terms = {variable: value for variable, value in form.items() if variable != ONE and value}
        if not terms:
            if lower > TOLERANCE or upper < -TOLERANCE:
                self._builder.add_clause([~guard])
        elif guard != TRUE or len(terms) > 1 or not self._fold(terms, lower, upper):
            self.tables.rows.append(RealRow(terms, lower, upper, guard, self._builder.source))
            if guard != TRUE:
                self._logic.in_rows.append(guard)

    def _fold(self, terms: Form, lower: Number, upper: Number) -> bool:
        """Narrow a real variable's bounds. Whether crossed ones are a clash is for the solver."""
        ((variable, coefficient),) = terms.items()
        if variable not in self.tables.bounds:
            return False
        low, high = sorted(limit / Fraction(coefficient) for limit in (lower, upper))
        old_low, old_high = self.tables.bounds[variable]
        low, high = max(low, old_low), min(high, old_high)
        if low <= high:
            self.tables.bounds[variable] = (low, high)
        return low <= high
