"""Splits a task into its options by trying values under propagation, whatever rows tie them."""

from typing import Final, final

from mypy_extensions import i64

from unanim.native.kernel.engine import CONFLICT
from unanim.native.kernel.reasons import NO_REASON
from unanim.native.kernel.trail import ENTRY
from unanim.native.loading.builder import engine_variable
from unanim.native.loading.load import load
from unanim.native.problem import EQUAL, UNGUARDED, Problem
from unanim.native.rows.functions import Indexed, Product
from unanim.native.rows.values import Table
from unanim.native.settings import Settings
from unanim.native.specialists.scheduling.reading.links import Link

MAX_CASES: Final = 256
MAX_SELECTOR_VALUES: Final = 256
MAX_SIBLINGS: Final = 8
WORK_PER_PROPAGATION: Final = 1 << 16
WORK_PER_VARIABLE: Final = 4000
LEAST_WORK: Final = 1 << 24


@final
class Case:
    """The bounds that follow from some decisions."""

    def __init__(self, problem: Problem, decisions: list[tuple[int, int]]) -> None:
        self.problem = problem
        self.decisions = decisions
        """Pairs of a variable and its value."""
        self.bounds: dict[int, tuple[int, int]] = {}
        """Those that are tighter than the problem's."""

    def lower(self, variable: int) -> int:
        return self.bounds[variable][0] if variable in self.bounds else self.problem.lower[variable]

    def upper(self, variable: int) -> int:
        return self.bounds[variable][1] if variable in self.bounds else self.problem.upper[variable]

    def is_fixed(self, variable: int) -> bool:
        return self.lower(variable) == self.upper(variable)

    def is_true(self, literal: int) -> bool:
        return self.lower(literal) == 1 if literal >= 0 else self.upper(~literal) == 0

    def lifts(self, link: Link) -> bool:
        """Whether one of the link's alternatives is true."""
        for alternative in link.alternatives:
            if self.is_true(alternative):
                return True
        return False

    def gap(self, link: Link, other: "Case") -> int:
        """The least gap of a link if the other case holds as well."""
        gap = link.gap
        for variable, coefficient in link.terms:
            if coefficient > 0:
                gap += coefficient * max(self.lower(variable), other.lower(variable))
            else:
                gap += coefficient * min(self.upper(variable), other.upper(variable))
        return gap


@final
class Splitter:
    """Propagates a relaxation of the problem, so its cases cover every solution."""

    def __init__(self, relaxation: Problem, settings: Settings) -> None:
        in_rows = {variable for row in relaxation.rows for variable in row.scope()}
        relaxation.rows = [
            row for row in relaxation.rows if isinstance(row, (Indexed, Product, Table))
        ]
        relaxation.objective = {}
        builder = load(relaxation, settings, False)
        self.engine = builder.engine
        self.domains = builder.domains
        self.is_feasible = builder.feasible and self._settle(LEAST_WORK)
        variables = range(len(relaxation.lower))
        self.problem = relaxation.with_bounds(
            [int(self.domains.lower(engine_variable(variable))) for variable in variables],
            [int(self.domains.upper(engine_variable(variable))) for variable in variables],
        )
        self.work_limit: i64 = self.domains.work + LEAST_WORK + WORK_PER_VARIABLE * len(variables)
        self.definers = _definers(self.problem)
        for definers in self.definers.values():
            in_rows.update(definers)
        self.siblings = _siblings(self.problem, in_rows)

    def is_over_budget(self) -> bool:
        return self.domains.work > self.work_limit

    def split(self, variables: list[int], sizes: list[int]) -> list[Case]:
        """A case for each way to fix the variables and those that define the sizes.

        If that would be too many, one case that says nothing.
        """
        deciders = variables[:]
        for size in sizes:
            deciders += self.definers.get(size, [])
        deciders += [size for size in sizes if self.problem.upper[size] == 1]
        deciders += [flag for each in deciders for flag in self.siblings.get(each, [])]
        deciders = list(dict.fromkeys(deciders))
        cases: list[Case] = []
        if len(deciders) > MAX_CASES or not self._branch(deciders, 0, [], cases):
            return [Case(self.problem, [])]
        return cases

    def assume(self, variable: int, value: int) -> Case:
        """What follows from one value; nothing, if it is impossible."""
        decisions = [(variable, value)]
        case = self._case(decisions) if self._try(variable, value) else Case(self.problem, [])
        self.engine.backtrack(0)
        return case

    def _branch(
        self, deciders: list[int], place: int, decisions: list[tuple[int, int]], cases: list[Case]
    ) -> bool:
        domains = self.domains
        while place < len(deciders) and not self._is_open(engine_variable(deciders[place])):
            place += 1
        if place == len(deciders):
            cases.append(self._case(decisions))
            return len(cases) <= MAX_CASES
        variable = deciders[place]
        signed = engine_variable(variable)
        level = domains.level
        for value in range(domains.upper(signed), domains.lower(signed) - 1, -1):
            goes_on = not self._try(variable, value) or self._branch(
                deciders, place + 1, [*decisions, (variable, int(value))], cases
            )
            self.engine.backtrack(level)
            if not goes_on or self.is_over_budget():
                return False
        return True

    def _is_open(self, signed: i64) -> bool:
        return 0 < self.domains.upper(signed) - self.domains.lower(signed) < MAX_SELECTOR_VALUES

    def _try(self, variable: int, value: int) -> bool:
        self.domains.open_level()
        is_possible = self.domains.fix(engine_variable(variable), value, NO_REASON)
        return is_possible and self._settle(WORK_PER_PROPAGATION)

    def _settle(self, work: i64) -> bool:
        """What a paused propagation has found so far is true as well."""
        self.engine.pause_at = self.domains.work + work
        return self.engine.propagate() != CONFLICT

    def _case(self, decisions: list[tuple[int, int]]) -> Case:
        domains = self.domains
        case = Case(self.problem, decisions)
        size: i64 = len(self.problem.lower)
        for entry in range(
            domains.end_of_level(0) if decisions else domains.end, domains.end, ENTRY
        ):
            signed = domains.variable_at(entry) & -2
            domains.work += 10
            if 0 < signed <= 2 * size:
                case.bounds[(signed >> 1) - 1] = (domains.lower(signed), domains.upper(signed))
        return case


def _definers(problem: Problem) -> dict[int, list[int]]:
    """For a variable, the indices and Booleans that pick its value."""
    definers: dict[int, list[int]] = {}
    for row in problem.index.rows_of(Indexed):
        definers.setdefault(row.result, []).append(row.index)
    for linear in problem.linears:
        variables = linear.variables
        if linear.guard != UNGUARDED:
            if len(variables) == 1 and linear.relation == EQUAL:
                definers.setdefault(variables[0], []).append(max(linear.guard, ~linear.guard))
        elif linear.relation == EQUAL:
            wide = [each for each in variables if problem.upper[each] - problem.lower[each] > 1]
            if len(wide) == 1:
                definers.setdefault(wide[0], []).extend([v for v in variables if v != wide[0]])
    return definers


def _siblings(problem: Problem, taken: set[int]) -> dict[int, list[int]]:
    """For a flag of which exactly one in a group is true, those that no task's rows tell apart.

    They stand for modes that differ only in what they cost or spend.
    """
    siblings: dict[int, list[int]] = {}
    for row in problem.index.plain():
        is_choice = row.relation == EQUAL and set(row.coefficients) == {row.bound}
        if is_choice and all(problem.is_boolean(each) for each in row.variables):
            loose = [each for each in row.variables if each not in taken]
            for flag in row.variables if 1 < len(loose) <= MAX_SIBLINGS else []:
                siblings[flag] = loose
    return siblings
