"""Guarded linear inequalities and disequalities."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.engine import Engine
from unanim.native.kernel.literals import NONE, negation, variable_of
from unanim.native.kernel.premises import Premises
from unanim.native.kernel.propagator import CHEAP, LINEAR, Inequality, Propagator
from unanim.native.support.buffers import filled
from unanim.native.support.sorting import indices, sort_by_key

SHORT: Final = 8


@final
class LinearAtMost(Propagator):
    """`guard => sum(coefficient * variable) <= bound`, for signed variables and coefficients > 0.

    Bounds-consistent (Harvey and Schimpf 2002). The slack is kept up to date in constant time per
    event, and a run visits only the terms whose initial range exceeds it.
    """

    def __init__(
        self, engine: Engine, guard: i64, variables: vec[i64], coefficients: vec[i64], bound: i64
    ) -> None:
        domains = engine.domains
        size = len(variables)
        super().__init__(domains, CHEAP if size <= SHORT else LINEAR, 6)
        self.guard = guard
        self.bound = bound
        self.variables = vec[i64](capacity=size)
        self.coefficients = vec[i64](capacity=size)
        self.ranges = vec[i64](capacity=size)
        keys = filled(size, 0)
        slack = bound
        for term in range(size):
            variable = variables[term]
            keys[term] = coefficients[term] * (domains.lower(variable) - domains.upper(variable))
            # The events still to be announced will bring the slack up to date.
            slack -= coefficients[term] * domains.announced[variable]
        self.slack_cell = domains.new_cell(slack)
        engine.add(self)
        widest_first = indices(size)
        sort_by_key(widest_first, size, keys)
        for place in widest_first:
            engine.watch_lower(variables[place], self, len(self.variables))
            self.variables = append(self.variables, variables[place])
            self.coefficients = append(self.coefficients, coefficients[place])
            self.ranges = append(self.ranges, -keys[place])
        if not domains.is_true(guard):
            engine.watch_lower(variable_of(guard), self)

    def notify(self, tag: i64, gain: i64) -> bool:
        domains = self.domains
        slack = domains.cells[self.slack_cell] - self.coefficients[tag] * gain
        domains.set_cell(self.slack_cell, slack)
        if slack < 0:
            return not domains.is_false(self.guard)
        return slack < self.ranges[0] and domains.is_true(self.guard)

    def propagate(self) -> bool:
        domains = self.domains
        variables = self.variables
        slack = domains.cells[self.slack_cell]
        if slack < 0:
            return domains.make_true(negation(self.guard), self.lazy_reason(len(variables)))
        if not domains.is_true(self.guard):
            return True
        term: i64 = 0
        while term < len(variables) and self.ranges[term] > slack:
            variable = variables[term]
            coefficient = self.coefficients[term]
            # The slack reflects announced bounds; a flag of an earlier term may have moved since.
            lower = domains.announced[variable]
            if coefficient * (domains.upper(variable) - lower) > slack:
                room = slack if coefficient == 1 else slack // coefficient
                if not domains.set_upper(variable, lower + room, self.lazy_reason(term)):
                    return False
            term += 1
        domains.work += term
        return True

    def inequality(self) -> Inequality | None:
        if not self.domains.is_true(self.guard):
            return None
        terms: dict[int, int] = dict(zip(self.variables, self.coefficients, strict=True))
        return Inequality(self.guard, terms, self.bound)

    def explain(self, premises: Premises, detail: i64, value: i64, entry: i64) -> None:
        domains = self.domains
        variables = self.variables
        coefficients = self.coefficients
        size = len(variables)
        domains.work += 3 * size
        root_lowers = domains.root_lowers
        lowers = domains.lowers
        risen = premises.scratch
        risen.clear()
        excess = -self.bound - 1
        for term in range(size):
            if term == detail:
                continue
            variable = variables[term]
            lower = lowers[variable]
            if lower > root_lowers[variable]:
                lower = domains.lower_before(variable, entry)
                if lower > root_lowers[variable]:
                    risen.push_pair(term, lower)
            excess += coefficients[term] * lower
        if detail < size:
            excess += coefficients[detail] * (1 - value)
            premises.add(self.guard)
        # The excess buys weaker premises, starting with the terms of least range.
        for place in range(risen.size - 2, -1, -2):
            term = risen.items[place]
            variable = variables[term]
            lower = risen.items[place + 1]
            rise = lower - root_lowers[variable]
            if excess >= coefficients[term]:
                given_up = min(rise, excess // coefficients[term])
                excess -= given_up * coefficients[term]
                lower -= given_up
            premises.add_lower(variable, lower)


@final
class LinearNotEqual(Propagator):
    """`guard => sum(coefficient * variable) != bound`, for unsigned variables.

    Acts once at most one variable is free, in linear time.
    """

    def __init__(
        self, engine: Engine, guard: i64, variables: vec[i64], coefficients: vec[i64], bound: i64
    ) -> None:
        super().__init__(engine.domains, CHEAP, 4 + len(variables))
        self.guard = guard
        self.variables = variables
        self.coefficients = coefficients
        self.bound = bound
        engine.add(self)
        for variable in variables:
            engine.watch_fixing(variable, self)
        if not engine.domains.is_true(guard):
            engine.watch_lower(variable_of(guard), self)

    def propagate(self) -> bool:
        domains = self.domains
        if domains.is_false(self.guard):
            return True
        free: i64 = NONE
        rest = self.bound
        for term in range(len(self.variables)):
            if domains.is_fixed(self.variables[term]):
                rest -= self.coefficients[term] * domains.lower(self.variables[term])
            elif free == NONE:
                free = term
            else:
                return True
        if free == NONE:
            reason = self.lazy_reason(len(self.variables))
            return rest != 0 or domains.make_true(negation(self.guard), reason)
        coefficient = self.coefficients[free]
        if not domains.is_true(self.guard) or rest % coefficient != 0:
            return True
        return domains.remove(self.variables[free], rest // coefficient, self.lazy_reason(free))

    def explain(self, premises: Premises, detail: i64, value: i64, entry: i64) -> None:
        for term in range(len(self.variables)):
            if term != detail:
                premises.add_fixed(self.variables[term])
        if detail < len(self.variables):
            premises.add(self.guard)
