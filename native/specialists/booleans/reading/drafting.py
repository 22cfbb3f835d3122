"""Writes a problem's constraints as drafts of rows, with its soft rules as their penalties."""

from typing import final

from unanim.native.lp.linearising import MAX_VALUES, Linearisation
from unanim.native.problem import AT_MOST, EQUAL, NOT_EQUAL, Linear, Problem
from unanim.native.rows.functions import Absolute, Extremum, Function
from unanim.native.rows.linear import linear_of_clause
from unanim.native.settings import Settings
from unanim.native.specialists.booleans.reading.drafts import Draft, Drafts, Side, negated


@final
class Drafting:
    """Every solution of the problem fits the drafts, at the same cost.

    The converse fails where a constraint is ignored, or where a maximum, a minimum or an absolute
    value gains by exceeding its true value, which a penalty never does.
    """

    def __init__(self, problem: Problem, settings: Settings, too_wide: set[int]) -> None:
        self.problem = problem
        self.too_wide = too_wide
        """The constraints on these variables are ignored."""
        self.linearisation = Linearisation(problem, True)
        self.flags = self.linearisation.flags
        self.drafts = Drafts(self.linearisation, settings)
        self.soft_rows: list[Draft] = []
        self.loose: set[int] = set()
        """Variables whose values in the rows need not be their true ones."""
        self.halves: dict[int, Draft] = {}
        """For an absolute value, the equation that makes it the sum of two slacks."""
        self.covered: list[object] = list(problem.clauses)
        self.exposed: set[int] = set()
        """The variables of the ignored constraints."""

    def run(self) -> None:
        problem = self.problem
        linearisation = self.linearisation
        absorbed = self._add_soft_rules() | self._adopt_flags()
        for linear in problem.linears:
            if self._is_ignored(linear.scope() if self.too_wide else []):
                continue
            self.covered.append(linear)
            if linear not in absorbed:
                linearisation.add_linear(linear)
                self._draft_new_rows()
        for clause in problem.clauses:
            linearisation.rows.append(linear_of_clause(clause))
            self._draft_new_rows()
        for row in problem.rows:
            is_covered = not self._is_ignored(row.scope())
            if is_covered and isinstance(row, Absolute):
                self._add_absolute(row.operand, row.result)
            elif is_covered:
                is_covered = linearisation.add_row(row)
            if is_covered:
                self.covered.append(row)
                self._draft_new_rows()
            else:
                linearisation.rows.clear()
                self.exposed.update(row.scope())
            if isinstance(row, (Extremum, Absolute)) or (
                isinstance(row, Function) and not is_covered
            ):
                self.loose.add(row.result)
        for variable in list(self.flags):
            self.expand(variable)

    def _is_ignored(self, scope: list[int]) -> bool:
        if self.too_wide.isdisjoint(scope):
            return False
        self.exposed.update(scope)
        return True

    def _draft_new_rows(self) -> None:
        for row in self.linearisation.rows:
            self.drafts.add(row.terms(), row.bound if row.relation == EQUAL else None, row.bound)
        self.linearisation.rows.clear()

    def expand(self, variable: int) -> None:
        """Replace a variable by its flags, of which exactly one is true."""
        flags = self.linearisation.flags_of(variable)
        terms = [(flag, value) for value, flag in flags.items()]
        if self.drafts.span(variable) > 1:
            self.drafts.substitute(variable, terms, 0)
        else:
            self.drafts.add([*terms, (variable, -1)], 0, 0)
        self.drafts.add([(flag, 1) for flag in flags.values()], 1, 1)

    def _add_soft_rules(self) -> set[Linear]:
        """A Boolean that only pays for breaking one row becomes that row's penalty."""
        index = self.problem.index
        guarded = index.guarded()
        absorbed: set[Linear] = set()
        for variable, cost in sorted(self.drafts.costs.items()) if guarded else []:
            cheap = variable if cost < 0 else ~variable
            rules, opposites = guarded.get(cheap, []), guarded.get(~cheap, [])
            if (
                len(rules) == 1
                and _is_soft_rule(rules[0], opposites)
                and index.occurrences().count(variable) == 1 + len(opposites)
                and self.too_wide.isdisjoint(rules[0].variables)
            ):
                self._add_soft_rule(rules[0], variable)
                absorbed.update(rules + opposites)
        return absorbed

    def _add_soft_rule(self, rule: Linear, variable: int) -> None:
        drafts = self.drafts
        row = drafts.add(rule.terms(), rule.bound if rule.relation == EQUAL else None, rule.bound)
        cost = drafts.costs.pop(variable)
        drafts.constant += min(cost, 0)
        terms = list(row.terms.items())
        for side, reach in ((row.over, terms), (row.under, negated(terms))):
            if side is not None:
                _pay_once(side, variable, cost, self.linearisation.greatest(reach))
        self.soft_rows.append(row)

    def _adopt_flags(self) -> set[Linear]:
        """Variables with tested values or holes get flags. Give the rows that define one."""
        problem = self.problem
        for row in problem.linears:
            is_test = len(row.variables) == 1 and row.relation != AT_MOST and not row.is_plain()
            if is_test and 1 < self.drafts.span(row.variables[0]) < MAX_VALUES:
                self.flags.setdefault(row.variables[0], {})
        for variable in problem.values:
            if self.drafts.span(variable) > 1 and self.linearisation.can_flag([variable]):
                self.flags.setdefault(variable, {})
        definitions: set[Linear] = set()
        for variable, tests in problem.index.value_literals().items():
            for value in problem.domain(variable) if variable in self.flags else []:
                if value in tests and tests[value].literal >= 0:
                    self.flags[variable][value] = tests[value].literal
                    definitions.update([tests[value].row, tests[value].opposite])
        return definitions

    def _add_absolute(self, operand: int, result: int) -> None:
        parts = [(self.linearisation.new_excess(operand, sign), 1) for sign in (1, -1)]
        self._draft_new_rows()
        self.halves[result] = self.drafts.add([*parts, (result, -1)], 0, 0)


def _is_soft_rule(rule: Linear, opposites: list[Linear]) -> bool:
    """Whether it is a limit, and whatever holds when it is paid for only says that it is broken."""
    if rule.relation == NOT_EQUAL or (len(rule.variables) == 1 and rule.relation == EQUAL):
        return False
    return len(opposites) <= 1 and all(rule.is_opposite_of(other) for other in opposites)


def _pay_once(side: Side, variable: int, cost: int, greatest: int) -> None:
    side.slack = variable
    side.base = 1 if cost < 0 else 0
    side.direction = -1 if cost < 0 else 1
    side.span = 1
    side.step = max(greatest - side.bound, 1)
    side.cost = abs(cost)
