"""Reads all-differents and sums of Booleans as groups of options, of which one is to be taken."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.domains import Domains
from unanim.native.kernel.literals import NONE
from unanim.native.loading.builder import engine_variable
from unanim.native.problem import AT_MOST, EQUAL, UNGUARDED, Linear, Problem
from unanim.native.rows.values import AllDifferent
from unanim.native.settings import Settings
from unanim.native.support.buffers import filled

MAX_SPAN: Final = 1024
MAX_MEMBERS: Final = 1 << 21


def is_choice(problem: Problem, row: Linear, relation: int) -> bool:
    """Whether it says that exactly one Boolean is true, or at most one.

    If that one was fixed and so left out, the others add up to 0.
    """
    if row.relation != relation or row.guard != UNGUARDED or not row.variables:
        return False
    sign = -1 if relation == EQUAL and row.coefficients[0] < 0 else 1
    if not 0 <= sign * row.bound <= 1:
        return False
    for place in range(len(row.variables)):
        variable = row.variables[place]
        if not problem.is_boolean(variable) or row.coefficients[place] != sign:
            return False
    return True


@final
class DistinctGroup:
    """An all-different whose values lie from `first` to `first + span - 1`."""

    def __init__(self, problem: Problem, row: AllDifferent) -> None:
        self.row = row
        self.variables = row.variables
        self.offsets = row.offsets
        first, last = problem.value_range(row.variables, row.offsets)
        self.first = first
        self.span = last - first + 1
        self.is_tight = self.span <= len(row.variables)


def distinct_groups(problem: Problem) -> list[DistinctGroup]:
    rows = [row for row in problem.index.rows_of(AllDifferent) if len(row.variables) > 2]
    distincts = [DistinctGroup(problem, row) for row in rows]
    return [distinct for distinct in distincts if distinct.span <= MAX_SPAN]


def is_interlocked(problem: Problem, distincts: list[DistinctGroup], settings: Settings) -> bool:
    """Whether most variables are in groups with nothing to spare, and on average in two."""
    scopes = [distinct.variables for distinct in distincts if distinct.is_tight]
    scopes += [row.variables for row in problem.linears if is_choice(problem, row, EQUAL)]
    is_covered = filled(len(problem.lower), 0)
    covered: i64 = 0
    memberships = 0
    for scope in scopes:
        memberships += len(scope)
        for variable in scope:
            covered += 1 - is_covered[variable]
            is_covered[variable] = 1
    members = memberships + sum([distinct.span * len(distinct.variables) for distinct in distincts])
    is_suited = 2 * covered > problem.declared and 2 * int(covered) <= memberships
    if is_suited and members > MAX_MEMBERS:
        settings.log(f"belief propagation does not run: groups have over {MAX_MEMBERS:,} members")
    return is_suited and members <= MAX_MEMBERS


@final
class Choices:
    """An option is a value of a free variable. The members of all groups stand in one array."""

    def __init__(self, problem: Problem, distincts: list[DistinctGroup], domains: Domains) -> None:
        self.domains = domains
        self.variables = vec[i64]()
        self.values = vec[i64]()
        self.members = vec[i64]()
        self.starts = vec[i64]([0])
        self.slacks = vec[float]()
        """For each group, 1 if it may go without an option, and 0 if not."""
        self.first_options = filled(len(problem.lower), NONE)
        self.covered: list[object] = [distinct.row for distinct in distincts]
        for distinct in distincts:
            self._add_distinct(distinct)
        for row in problem.linears:
            if is_choice(problem, row, EQUAL) or is_choice(problem, row, AT_MOST):
                self._add_sum(row)
                self.covered.append(row)

    def _add_option(self, variable: i64, value: i64) -> None:
        self.variables = append(self.variables, variable)
        self.values = append(self.values, value)

    def _close_group(self, is_exact: bool) -> None:
        if len(self.members) > self.starts[len(self.slacks)]:
            self.starts = append(self.starts, len(self.members))
            self.slacks = append(self.slacks, 0.0 if is_exact else 1.0)

    def _add_values(self, variable: i64) -> None:
        domains = self.domains
        own = engine_variable(variable)
        self.first_options[variable] = len(self.values)
        value = domains.lower(own)
        while value <= domains.upper(own):
            self.members = append(self.members, len(self.values))
            self._add_option(own, value)
            value = domains.value_from(own, value + 1)
        self._close_group(True)

    def _add_distinct(self, distinct: DistinctGroup) -> None:
        latest = filled(distinct.span, NONE)
        # For each value, a chain of pairs: an option, and the place of the pair before.
        chains = vec[i64]()
        for place in range(len(distinct.variables)):
            variable: i64 = distinct.variables[place]
            own = engine_variable(variable)
            if self.domains.is_fixed(own):
                continue
            if self.first_options[variable] == NONE:
                self._add_values(variable)
            shift: i64 = distinct.offsets[place] - distinct.first
            option = self.first_options[variable]
            while option < len(self.values) and self.variables[option] == own:
                column = self.values[option] + shift
                chains = append(append(chains, option), latest[column])
                latest[column] = len(chains) - 2
                option += 1
        for link in latest:
            while link != NONE:
                self.members = append(self.members, chains[link])
                link = chains[link + 1]
            self._close_group(distinct.is_tight)

    def _add_sum(self, row: Linear) -> None:
        for variable in row.variables:
            own = engine_variable(variable)
            if not self.domains.is_fixed(own):
                if self.first_options[variable] == NONE:
                    self.first_options[variable] = len(self.values)
                    self._add_option(own, 1)
                option = self.first_options[variable]
                self.members = append(self.members, option + 1 - self.values[option])
        self._close_group(row.relation == EQUAL)
