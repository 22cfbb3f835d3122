"""Auxiliary variables for comparisons, disjunctions and sums; equal ones are made only once."""

from __future__ import annotations

from typing import Any, final

from unanim.expressions.relations import EQ
from unanim.flat import AT_MOST, EQUAL, NOT_EQUAL
from unanim.lowering.builder import ALWAYS, FALSE, NEVER, TRUE, Builder
from unanim.lowering.forms import Form


@final
class Auxiliaries:
    def __init__(self, builder: Builder) -> None:
        self._builder = builder
        self._comparisons: dict[tuple[Any, ...], int] = {}
        # The literals of comparisons that already have their guarded row.
        self._enforcing: set[int] = set()
        self._disjunctions: dict[tuple[int, ...], int] = {}
        self._sums: dict[tuple[Any, ...], int] = {}
        self._constants: dict[int, int] = {}

    def comparison(self, form: Form, comparison: int, exact: bool, wanted: int = FALSE) -> int:
        """A literal that implies `form comparison 0` and, if `exact`, is implied by it.

        A comparison that has no literal yet gets the `wanted` one, if that is given.
        """
        builder = self._builder
        relation = builder.canonical(form, comparison)
        if relation == ALWAYS or relation == NEVER:
            return TRUE if relation == ALWAYS else FALSE
        literal = builder.as_literal(form, relation)
        if literal != FALSE:
            return literal
        form.sort()
        unary = len(form.variables) == 1
        if relation != AT_MOST and form.coefficients[0] < 0:
            form.negate()
        opposite = form.copy()
        opposite_relation = EQUAL if relation == NOT_EQUAL else NOT_EQUAL
        if relation == AT_MOST:
            opposite.negate()
            opposite.constant += 1
            opposite_relation = AT_MOST
        flipped = relation == NOT_EQUAL or form.coefficients[0] < 0
        key = opposite.key(opposite_relation) if flipped else form.key(relation)
        known = self._comparisons.get(key)
        if known is not None:
            literal = ~known if flipped else known
        else:
            literal = wanted if wanted != FALSE else builder.new_variable(0, 1)
            if unary and flipped and wanted == FALSE:
                literal = ~literal
            self._comparisons[key] = ~literal if flipped else literal
        if known is None and wanted != FALSE:
            # A wanted literal may already enforce another comparison.
            builder.write(form, relation, literal)
            builder.write(opposite, opposite_relation, ~literal)
            self._enforcing.add(literal)
            self._enforcing.add(~literal)
            return literal
        self._enforce(form, relation, literal)
        if exact or unary:
            self._enforce(opposite, opposite_relation, ~literal)
        return literal

    def _enforce(self, form: Form, relation: int, literal: int) -> None:
        if literal not in self._enforcing:
            self._enforcing.add(literal)
            self._builder.write(form, relation, literal)

    def disjunction(self, literals: list[int], wanted: int = FALSE) -> int:
        """A literal that is true exactly if one of these is."""
        builder = self._builder
        members = builder.open_literals(literals)
        if len(members) < 2:
            return members[0] if members else FALSE
        key = tuple(sorted(members))
        known = self._disjunctions.get(key)
        if known is not None:
            return known
        literal = wanted if wanted != FALSE else builder.new_variable(0, 1)
        self._disjunctions[key] = literal
        builder.add_clause([~literal, *members])
        for member in members:
            builder.add_clause([literal, ~member])
        return literal

    def conjunction(self, literals: list[int]) -> int:
        if not literals:
            return TRUE
        return ~self.disjunction([~literal for literal in literals])

    def constant(self, value: int) -> int:
        """A variable that is fixed to the value."""
        variable = self._constants.get(value)
        if variable is None:
            variable = self._constants[value] = self._builder.new_variable(value, value)
        return variable

    def variable(self, form: Form) -> int:
        """A variable that equals the form."""
        builder = self._builder
        builder.normalise(form)
        if not form.variables:
            return self.constant(form.constant)
        if len(form.variables) == 1 and form.coefficients[0] == 1 and form.constant == 0:
            return form.variables[0]
        form.sort()
        key = form.key(0)
        known = self._sums.get(key)
        lower, upper = builder.bounds(form)
        # Rows rely on the form's present bounds, which may be tighter than they once were.
        if known is not None and lower <= builder.lower[known] and builder.upper[known] <= upper:
            return known
        variable = self._sums[key] = builder.new_variable(lower, upper)
        builder.add_linear(form.minus(variable), EQ, TRUE)
        return variable
