"""Writes variables, clauses and linear rows into the flat tables, simplifying each on the way."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from math import gcd, prod
from typing import Final, final

from unanim.errors import UnsupportedError
from unanim.expressions.numbers import LIMIT, NEAR_LIMIT, times
from unanim.expressions.relations import EQ, GE, GT, LT, NE
from unanim.expressions.variables import VariableTable, linear_bounds
from unanim.flat import AT_MOST, EQUAL, NO_SOURCE, NOT_EQUAL, UNGUARDED, FlatModel
from unanim.lowering.forms import Form

TRUE: Final = UNGUARDED
FALSE: Final = ~UNGUARDED

# What `canonical` gives in place of a relation when the bounds decide the matter.
ALWAYS: Final = -1
NEVER: Final = -2

# In a wider domain, a single hole costs less as a row than as a list of values.
_WIDEST_LISTED: Final = 1024
_WORK_BETWEEN_PAUSES: Final = 5000


@final
class Builder:
    def __init__(self, table: VariableTable, pause: Callable[[], None]) -> None:
        self.flat = FlatModel()
        self.flat.declared = len(table.lower)
        self.lower = self.flat.lower = table.lower[:]
        self.upper = self.flat.upper = table.upper[:]
        # The lists of values are shared with the model, so they are replaced and never changed.
        self.flat.values = dict(table.values)
        for number in range(len(table.starts)):
            shape: tuple[int, ...] = table.declarations[number][1]
            if shape:
                start = table.starts[number]
                self.flat.arrays.append((list(shape), list(range(start, start + prod(shape)))))
        self.source = NO_SOURCE
        self._pause = pause
        self._work = 0
        # For each variable, where it was last put in a form by `normalise`.
        self._places = [0] * len(table.lower)

    def spend(self, work: int) -> None:
        """Pause now and then, so that the time limit and Ctrl-C can stop lowering."""
        self._work += work
        if self._work > _WORK_BETWEEN_PAUSES:
            self._work = 0
            self._pause()

    def new_variable(self, lower: int, upper: int) -> int:
        self.lower.append(lower)
        self.upper.append(upper)
        self._places.append(0)
        return len(self.lower) - 1

    def drop_last_variable(self) -> None:
        self.lower.pop()
        self.upper.pop()
        self._places.pop()

    def bounds(self, form: Form) -> tuple[int, int]:
        low, high = linear_bounds(self.lower, self.upper, form.variables, form.coefficients)
        return low + form.constant, high + form.constant

    def can_take(self, variable: int, value: int) -> bool:
        if value < self.lower[variable] or value > self.upper[variable]:
            return False
        values = self.flat.values.get(variable)
        return values is None or values[bisect_left(values, value)] == value

    def narrow(self, variable: int, lower: int, upper: int) -> None:
        """Cut a domain down; if nothing would be left, make the model infeasible instead."""
        lower, upper = max(lower, self.lower[variable]), min(upper, self.upper[variable])
        values = self.flat.values.get(variable)
        if values is not None:
            self._keep(variable, values[bisect_left(values, lower) : bisect_right(values, upper)])
        elif lower > upper:
            self.add_clause([])
        else:
            self.lower[variable], self.upper[variable] = lower, upper

    def _keep(self, variable: int, values: list[int]) -> None:
        if not values:
            self.add_clause([])
            return
        self.lower[variable], self.upper[variable] = values[0], values[-1]
        if values[-1] - values[0] >= len(values):
            self.flat.values[variable] = values
        else:
            self.flat.values.pop(variable, None)

    def _remove(self, variable: int, value: int) -> bool:
        """Take a value out of a domain, unless that costs too much."""
        lower, upper = self.lower[variable], self.upper[variable]
        if value == lower:
            self.narrow(variable, lower + 1, upper)
        elif value == upper:
            self.narrow(variable, lower, upper - 1)
        else:
            values = self.flat.values.get(variable)
            if (upper - lower if values is None else len(values)) > _WIDEST_LISTED:
                return False
            kept = list(range(lower, upper + 1)) if values is None else values[:]
            kept.pop(bisect_left(kept, value))
            self._keep(variable, kept)
        return True

    def resolved(self, literal: int) -> int:
        """`TRUE` or `FALSE` if the literal is fixed; otherwise itself."""
        variable = literal if literal >= 0 else ~literal
        if variable == TRUE or self.lower[variable] != self.upper[variable]:
            return literal
        return TRUE if (self.lower[variable] == 1) == (literal >= 0) else FALSE

    def open_literals(self, literals: list[int]) -> list[int]:
        """A disjunction without false or repeated literals; `[TRUE]` if it always holds."""
        kept: list[int] = []
        places = self._places
        for given in literals:
            literal = self.resolved(given)
            if literal == TRUE:
                return [TRUE]
            if literal != FALSE:
                variable = literal if literal >= 0 else ~literal
                place = places[variable]
                if place < len(kept) and kept[place] == ~literal:
                    return [TRUE]
                if place >= len(kept) or kept[place] != literal:
                    places[variable] = len(kept)
                    kept.append(literal)
        return kept

    def add_clause(self, literals: list[int]) -> None:
        self.spend(len(literals))
        kept = self.open_literals(literals)
        if len(kept) != 1:
            clauses = self.flat.clauses
            clauses.literals.extend(kept)
            clauses.starts.append(len(clauses.literals))
            clauses.sources.append(self.source)
        elif kept[0] < 0:
            self.upper[~kept[0]] = 0
        elif kept[0] != TRUE:
            self.lower[kept[0]] = 1

    def normalise(self, form: Form) -> None:
        """Merge repeated variables, and drop fixed ones and zero coefficients."""
        variables, coefficients = form.variables, form.coefficients
        lower, upper, places = self.lower, self.upper, self._places
        self.spend(len(variables) + 1)
        kept = 0
        cancelled = False
        for position in range(len(variables)):
            variable, coefficient = variables[position], coefficients[position]
            place = places[variable]
            if lower[variable] == upper[variable]:
                form.constant += times(coefficient, lower[variable])
            elif place < kept and variables[place] == variable:
                coefficients[place] += coefficient
                cancelled = cancelled or coefficients[place] == 0
            elif coefficient != 0:
                places[variable] = kept
                if kept != position:
                    variables[kept], coefficients[kept] = variable, coefficient
                kept += 1
        if kept < len(variables):
            form.variables, form.coefficients = variables[:kept], coefficients[:kept]
        if cancelled:
            self.normalise(form)

    def canonical(self, form: Form, relation: int) -> int:
        """Rewrite `form relation 0` in lowest terms, and give its flat relation or its truth."""
        self.normalise(form)
        if relation == GE or relation == GT:
            form.negate()
        if relation == LT or relation == GT:
            form.constant += 1
        divisor = 0
        for coefficient in form.coefficients:
            divisor = 1 if coefficient == 1 or coefficient == -1 else gcd(divisor, coefficient)
            if divisor == 1:
                break
        divisible = divisor < 2 or form.constant % divisor == 0
        if divisor > 1:
            form.coefficients = [coefficient // divisor for coefficient in form.coefficients]
            form.constant = -(-form.constant // divisor)
        low, high = self.bounds(form)
        if relation != EQ and relation != NE:
            return ALWAYS if high <= 0 else NEVER if low > 0 else AT_MOST
        possible = divisible and low <= 0 <= high
        if possible and len(form.variables) == 1:
            if form.coefficients[0] < 0:
                form.negate()
            possible = self.can_take(form.variables[0], -form.constant)
        if not possible or low == high:
            return ALWAYS if possible == (relation == EQ) else NEVER
        return EQUAL if relation == EQ else NOT_EQUAL

    def as_literal(self, form: Form, relation: int) -> int:
        """The literal that a canonical relation on one variable over 0..1 amounts to; or FALSE."""
        if len(form.variables) != 1:
            return FALSE
        variable = form.variables[0]
        if self.lower[variable] != 0 or self.upper[variable] != 1:
            return FALSE
        if relation == AT_MOST:
            return variable if form.coefficients[0] < 0 else ~variable
        return variable if (form.constant != 0) == (relation == EQUAL) else ~variable

    def add_linear(self, form: Form, comparison: int, guard: int) -> None:
        """Post `guard => form comparison 0`, using the form up."""
        guard = self.resolved(guard)
        if guard == FALSE:
            return
        relation = self.canonical(form, comparison)
        if relation == ALWAYS:
            return
        literal = self.as_literal(form, relation) if relation != NEVER else FALSE
        if relation == NEVER or literal != FALSE:
            self.add_clause([~guard, literal])
        elif guard != TRUE or len(form.variables) > 1 or not self._fold(form, relation):
            self.write(form, relation, guard)

    def _fold(self, form: Form, relation: int) -> bool:
        variable, bound = form.variables[0], -form.constant
        if relation == NOT_EQUAL:
            return self._remove(variable, bound)
        if relation == EQUAL:
            self.narrow(variable, bound, bound)
        elif form.coefficients[0] > 0:
            self.narrow(variable, self.lower[variable], bound)
        else:
            self.narrow(variable, -bound, self.upper[variable])
        return True

    def check_reach(self, form: Form) -> None:
        """Refuse a sum of which some part can pass the limit."""
        lower, upper = self.lower, self.upper
        least = most = 0
        for position in range(len(form.variables)):
            variable, coefficient = form.variables[position], form.coefficients[position]
            first, last = times(coefficient, lower[variable]), times(coefficient, upper[variable])
            least += min(min(first, last), 0)
            most += max(max(first, last), 0)
        if (least < -NEAR_LIMIT or most > NEAR_LIMIT) and (least < -LIMIT or most > LIMIT):
            raise UnsupportedError(
                "with all its terms on one side, a linear sum can pass the limit of ±2**62: "
                "narrow the variables' bounds or scale the constants down"
            )

    def write(self, form: Form, relation: int, guard: int) -> None:
        """Append a canonical row as it is."""
        self.check_reach(form)
        linears = self.flat.linears
        linears.variables.extend(form.variables)
        linears.coefficients.extend(form.coefficients)
        linears.starts.append(len(linears.variables))
        linears.relations.append(relation)
        linears.bounds.append(-form.constant)
        linears.guards.append(guard)
        linears.sources.append(self.source)
