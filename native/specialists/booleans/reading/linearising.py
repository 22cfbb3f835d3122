"""Writes a problem's constraints as linear rows."""

from collections.abc import Sequence
from typing import Final, final

from unanim.native.problem import AT_MOST, EQUAL, NOT_EQUAL, UNGUARDED, Linear, Problem
from unanim.native.rows.base import Row
from unanim.native.rows.functions import Absolute, Extremum, Lookup
from unanim.native.rows.values import Cardinality
from unanim.native.settings import Settings
from unanim.native.specialists.booleans.reading.drafts import Draft, Drafts, Side, negated

MAX_VALUES: Final = 64
"""The most values of a variable that gets a Boolean for each."""


def is_linear_enough(problem: Problem) -> bool:
    for row in problem.rows:
        if not isinstance(row, (Extremum, Absolute, Lookup, Cardinality)):
            return False
    for linear in problem.linears:
        if linear.relation == NOT_EQUAL and linear.guard == UNGUARDED:
            return False
    return True


@final
class Linearisation:
    """Every solution of the problem fits the rows, at the same cost.

    The converse fails only where a maximum, a minimum or an absolute value gains by exceeding its
    true value, which a penalty never does.
    """

    def __init__(self, problem: Problem, settings: Settings) -> None:
        self.problem = problem
        self.drafts = Drafts(problem, settings)
        self.flags: dict[int, dict[int, int]] = {}
        """For an integer variable, the Boolean that stands for each of its values."""
        self.soft_rows: list[Draft] = []
        self.loose: set[int] = set()
        """Variables whose values in the rows need not be their true ones."""
        self.halves: dict[int, Draft] = {}
        """For an absolute value, the equation that makes it the sum of two slacks."""
        self.below: dict[int, Linear] = {}
        """For a disequality, the Boolean that says that its sum is too small to be equal."""
        self.is_possible = True

    def run(self) -> None:
        problem = self.problem
        linears = self._without_flag_definitions(self._without_soft_rules(problem.linears))
        for linear in linears:
            self._add_linear(linear)
        for clause in problem.clauses:
            self._add_guarded([~literal for literal in clause], [], -1)
        for row in problem.rows:
            self._add_function(row)
        for variable in list(self.flags):
            self.expand(variable)

    def domain(self, variable: int) -> Sequence[int]:
        low = self.drafts.lower[variable]
        high = self.drafts.upper[variable]
        values = self.problem.values.get(variable)
        return range(low, high + 1) if values is None else [v for v in values if low <= v <= high]

    def flags_of(self, variable: int) -> dict[int, int]:
        values = self.domain(variable)
        if len(values[: MAX_VALUES + 1]) > MAX_VALUES:
            self.is_possible = False
            return {}
        flags = self.flags.setdefault(variable, {})
        if len(flags) < len(values):
            for value in values:
                if value not in flags:
                    flags[value] = self.drafts.new_variable(1)
        return flags

    def expand(self, variable: int) -> None:
        """Replace a variable by its flags, of which exactly one is true."""
        flags = self.flags_of(variable)
        terms = [(flag, value) for value, flag in flags.items()]
        if self.drafts.span(variable) > 1:
            self.drafts.substitute(variable, terms, 0)
        else:
            self.drafts.add([*terms, (variable, -1)], 0, 0)
        self.drafts.add([(flag, 1) for flag in flags.values()], 1, 1)

    def _without_soft_rules(self, linears: list[Linear]) -> list[Linear]:
        """A Boolean that only pays for breaking one row becomes that row's penalty."""
        problem = self.problem
        guarded: dict[int, list[Linear]] = {}
        for linear in linears:
            if linear.guard != UNGUARDED:
                guarded.setdefault(linear.guard, []).append(linear)
        candidates = {v for v in self.drafts.costs if v in guarded or ~v in guarded}
        if not candidates:
            return linears
        for linear in linears:
            candidates.difference_update(linear.variables)
        for clause in problem.clauses:
            candidates.difference_update([max(literal, ~literal) for literal in clause])
        for row in problem.rows:
            candidates.difference_update(row.scope())
        taken: set[int] = set()
        for variable in sorted(candidates):
            cheap = variable if self.drafts.costs[variable] < 0 else ~variable
            rules = guarded.get(cheap, [])
            if len(rules) == 1 and _is_soft_rule(rules[0], guarded.get(~cheap, [])):
                self._add_soft_rule(rules[0], variable)
                taken.update((variable, ~variable))
        return [linear for linear in linears if linear.guard not in taken]

    def _add_soft_rule(self, rule: Linear, variable: int) -> None:
        drafts = self.drafts
        terms = list(zip(rule.variables, rule.coefficients, strict=True))
        row = drafts.add(terms, rule.bound if rule.relation == EQUAL else None, rule.bound)
        cost = drafts.costs.pop(variable)
        drafts.constant += min(cost, 0)
        terms = list(row.terms.items())
        for side, reach in ((row.over, terms), (row.under, negated(terms))):
            if side is not None:
                _pay_once(side, variable, cost, drafts.greatest(reach))
        self.soft_rows.append(row)

    def _without_flag_definitions(self, linears: list[Linear]) -> list[Linear]:
        """A Boolean that is true just when a variable has some value serves as its flag."""
        tests: set[tuple[int, int, int, int]] = set()
        for linear in linears:
            if self._is_test(linear) and linear.relation != AT_MOST:
                self.flags.setdefault(linear.variables[0], {})
                if linear.coefficients[0] == 1:
                    tests.add((linear.guard, linear.variables[0], linear.relation, linear.bound))
        for variable in self.problem.values:
            if self.drafts.span(variable) > 1:
                self.flags.setdefault(variable, {})
        defined: set[tuple[int, int, int, int]] = set()
        for guard, variable, relation, value in sorted(tests):
            opposite = (~guard, variable, NOT_EQUAL, value)
            is_new = value not in self.flags[variable] and value in self.domain(variable)
            if relation == EQUAL and guard >= 0 and opposite in tests and is_new:
                self.flags[variable][value] = guard
                defined.update(((guard, variable, EQUAL, value), opposite))
        return [
            row
            for row in linears
            if not self._is_test(row)
            or row.coefficients[0] != 1
            or (row.guard, row.variables[0], row.relation, row.bound) not in defined
        ]

    def _is_test(self, linear: Linear) -> bool:
        if linear.guard == UNGUARDED or len(linear.variables) != 1:
            return False
        return 1 < self.drafts.span(linear.variables[0]) < MAX_VALUES

    def _add_linear(self, linear: Linear) -> None:
        terms = list(zip(linear.variables, linear.coefficients, strict=True))
        bound = linear.bound
        if linear.guard == UNGUARDED:
            self.drafts.add(terms, bound if linear.relation == EQUAL else None, bound)
        elif self._is_test(linear) and linear.variables[0] in self.flags:
            flags = self.flags_of(linear.variables[0])
            factor = linear.coefficients[0]
            barred = [(flag, 1) for v, flag in flags.items() if not linear.holds_for(factor * v)]
            self._add_guarded([linear.guard], barred, 0, 1)
        elif linear.relation == NOT_EQUAL:
            is_below = self.drafts.new_variable(1)
            self.below[is_below] = linear
            self._add_guarded([linear.guard, is_below], terms, bound - 1)
            self._add_guarded([linear.guard, ~is_below], negated(terms), -bound - 1)
        else:
            self._add_guarded([linear.guard], terms, bound)
            if linear.relation == EQUAL:
                self._add_guarded([linear.guard], negated(terms), -bound)

    def _add_guarded(
        self, guards: list[int], terms: list[tuple[int, int]], bound: int, excess: int = 0
    ) -> None:
        """If all guards hold, `sum <= bound`. The sum passes the bound by at most `excess`."""
        excess = excess or self.drafts.greatest(terms) - bound
        if excess > 0:
            reliefs = [(g, excess) if g >= 0 else (~g, -excess) for g in guards]
            positive = len([guard for guard in guards if guard >= 0])
            self.drafts.add(terms + reliefs, None, bound + excess * positive)

    def _add_function(self, row: Row) -> None:
        drafts = self.drafts
        if isinstance(row, Cardinality):
            for value, count in zip(row.values, row.counts, strict=True):
                every = [self.flags_of(variable) for variable in row.variables]
                terms = [(flags[value], 1) for flags in every if value in flags]
                drafts.add([*terms, (count, -1)], 0, 0)
        elif isinstance(row, Lookup):
            terms = [(flag, row.values[index]) for index, flag in self.flags_of(row.index).items()]
            drafts.add([*terms, (row.result, -1)], 0, 0)
        elif isinstance(row, Absolute):
            self.loose.add(row.result)
            self._add_absolute(row.operand, row.result)
        elif isinstance(row, Extremum):
            self.loose.add(row.result)
            self._add_extremum(row)

    def _add_extremum(self, row: Extremum) -> None:
        drafts = self.drafts
        result, sign = row.result, row.sign()
        operands = list(zip(row.variables, row.offsets, strict=True))
        for variable, offset in operands:
            drafts.add([(variable, sign), (result, -sign)], None, -sign * offset)
        # Its distance from its least value is at most the sum of the operands' distances.
        least = -drafts.greatest([(result, -sign)])
        if drafts.span(result) == 1 and all(
            -drafts.greatest([(variable, -sign)]) + sign * offset >= least
            for variable, offset in operands
        ):
            shift = sum([sign * offset - least for _, offset in operands])
            terms = [(variable, -sign) for variable, _ in operands]
            drafts.add([*terms, (result, sign)], None, least + shift)

    def _add_absolute(self, operand: int, result: int) -> None:
        drafts = self.drafts
        above = drafts.new_variable(max(drafts.upper[operand], 0))
        below = drafts.new_variable(max(-drafts.lower[operand], 0))
        drafts.add([(operand, 1), (above, -1)], None, 0)
        drafts.add([(operand, -1), (below, -1)], None, 0)
        self.halves[result] = drafts.add([(above, 1), (below, 1), (result, -1)], 0, 0)


def _is_soft_rule(rule: Linear, opposites: list[Linear]) -> bool:
    """Whether it is a limit, and whatever holds when it is paid for only says that it is broken."""
    if rule.relation == NOT_EQUAL or len(opposites) > 1:
        return False
    if len(rule.variables) == 1 and rule.relation == EQUAL:
        return False
    if not opposites:
        return True
    other = opposites[0]
    if other.variables != rule.variables:
        return False
    if rule.relation == EQUAL:
        same = other.coefficients == rule.coefficients and other.bound == rule.bound
        return other.relation == NOT_EQUAL and same
    turned = [-coefficient for coefficient in rule.coefficients]
    return other.relation == AT_MOST and other.coefficients == turned and other.bound == ~rule.bound


def _pay_once(side: Side, variable: int, cost: int, greatest: int) -> None:
    side.slack = variable
    side.base = 1 if cost < 0 else 0
    side.direction = -1 if cost < 0 else 1
    side.span = 1
    side.step = max(greatest - side.bound, 1)
    side.cost = abs(cost)
