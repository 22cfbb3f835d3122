"""Reads a problem as a network."""

from typing import Any, Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.problem import AT_MOST, EQUAL, NOT_EQUAL, UNGUARDED, Linear, Problem
from unanim.native.settings import Settings
from unanim.native.specialists.repair.functions import HOLES, KINDS, Function, function_of
from unanim.native.specialists.repair.network import FREE, Network, Tally, Total

TALLIED: Final = ("all_different", "all_different_except", "cardinality", "bin_packing", "inverse")
MAX_VALUE: Final = 1 << 30
MAX_TOTAL: Final = 1 << 59
MAX_SIZE: Final = 2_000_000
"""The most terms, and rows of tallies, in all."""
NAMED_SPAN: Final = 1024


def is_readable(problem: Problem, settings: Settings) -> bool:
    size = sum([len(row.variables) for row in problem.linears]) + sum(map(len, problem.clauses))
    for row in problem.rows:
        scope = row.scope() if row.kind in KINDS or row.kind in TALLIED else []
        if not scope or size > MAX_SIZE:
            return False
        settings.pace(len(scope) + 8)
        size += len(scope) + len(row.arguments().get("values", ()))
        if row.kind in TALLIED:
            members, offsets = _members(row.kind, row.arguments())
            first, last = problem.value_range(members, offsets)
            # Each count or load depends on all members.
            size += last - first + len(members) * (len(scope) - len(members)) // 4
        for name in ("offsets", "sizes", "values"):
            if max(map(abs, row.arguments().get(name, ())), default=0) > MAX_VALUE:
                return False
    if size > MAX_SIZE or max([0, *map(abs, problem.lower), *problem.upper]) > MAX_VALUE:
        return False
    sums = [row.coefficients for row in problem.linears] + [list(problem.objective.values())]
    return all(sum(map(abs, coefficients)) <= MAX_TOTAL // MAX_VALUE for coefficients in sums)


def _members(kind: str, arguments: dict[str, Any]) -> tuple[list[int], list[int]]:
    members: list[int] = arguments[
        {"bin_packing": "bins", "inverse": "forward"}.get(kind, "variables")
    ]
    return members, arguments.get("offsets") or [0] * len(members)


def _terms(variables: list[int], coefficients: list[int]) -> vec[i64]:
    terms = vec[i64](capacity=2 * len(variables))
    for place in range(len(variables)):
        terms = append(append(terms, variables[place]), coefficients[place])
    return terms


def _total_of(linear: Linear) -> Total:
    bound = max(-MAX_TOTAL - 1, min(linear.bound, MAX_TOTAL + 1))
    row = Total(-FREE if linear.relation == AT_MOST else bound, bound)
    row.is_excluding = linear.relation == NOT_EQUAL
    row.guard = linear.guard
    row.terms = _terms(linear.variables, linear.coefficients)
    return row


def _clause_total(literals: list[int]) -> Total:
    row = Total(1 - len([literal for literal in literals if literal < 0]), FREE)
    signs = [1 if literal >= 0 else -1 for literal in literals]
    row.terms = _terms([max(literal, ~literal) for literal in literals], signs)
    return row


def _are_opposite(first: Linear, second: Linear) -> bool:
    if first.variables != second.variables:
        return False
    if first.relation == second.relation == AT_MOST:
        negated = [-coefficient for coefficient in second.coefficients]
        return first.coefficients == negated and first.bound == -second.bound - 1
    is_same_sum = first.coefficients == second.coefficients and first.bound == second.bound
    return is_same_sum and first.relation + second.relation == EQUAL + NOT_EQUAL


@final
class Reader:
    """Definitions that hold exactly come first, as each variable can follow only one row."""

    def __init__(self, problem: Problem, settings: Settings) -> None:
        self.problem = problem
        self.settings = settings
        self.network = Network(problem.lower, problem.upper)
        self.spared: dict[int, list[Total]] = {}
        """The rows that hold for as long as a Boolean follows its own."""
        self.value_rows: dict[int, int] = {}

    def read(self) -> Network:
        problem, network = self.problem, self.network
        for row in problem.rows:
            self.settings.pace(16)
            if row.kind in KINDS:
                result: int = row.arguments().get("result", NONE)
                self._add_function(function_of(row.kind, row.arguments()), result)
        self._add_clauses()
        equations = self._add_linears()
        for row in problem.rows:
            if row.kind in TALLIED:
                self._add_tallied(row.kind, row.arguments())
        for number in equations:
            self._balance(number)
        for variable, values in problem.values.items():
            self._add_function(Function(HOLES, [variable], values), NONE)
        if problem.objective:
            goal = Total(-FREE, FREE)
            goal.terms = _terms(list(problem.objective), list(problem.objective.values()))
            network.objective = network.add(goal)
        for variable in network.order(self.settings):
            for spared in self.spared.get(variable, []):
                network.add(spared)
        network.connect(self.settings)
        return network

    def _add_function(self, function: Function, result: int) -> None:
        row = Total(0, 0)
        row.function = function
        self._equate(self.network.add(row), result)

    def _equate(self, number: i64, result: int) -> None:
        """Make a row say that its total so far is `result`, or without one zero."""
        row = self.network.rows[number]
        row.least = 0
        row.most = 0
        if result != NONE:
            row.terms = _terms([result], [-1])
            if self.network.may_follow(result):
                self.network.define(result, number, -1)

    def _add_clauses(self) -> None:
        """A clause defines the literal that excludes each of its others."""
        network = self.network
        pairs: dict[tuple[int, int], list[int]] = {}
        for clause in self.problem.clauses:
            self.settings.pace(2)
            if len(clause) == 2:
                pairs[min(clause), max(clause)] = clause
        for clause in self.problem.clauses:
            self.settings.pace(len(clause))
            if len(clause) == 2:
                continue
            for literal in clause:
                variable = max(literal, ~literal)
                if not network.may_follow(variable) or not _excludes_all(literal, clause, pairs):
                    continue
                others = [other for other in clause if other != literal]
                row = _clause_total(others)
                row.guard = ~literal
                network.define(variable, network.add(row), 0)
                keys = {(min(~literal, ~other), max(~literal, ~other)) for other in others}
                self.spared[variable] = [_clause_total(pairs.pop(key)) for key in keys]
                break
            else:
                network.add(_clause_total(clause))
        for clause in pairs.values():
            self.settings.pace(2)
            network.add(_clause_total(clause))

    def _add_linears(self) -> list[int]:
        """Returns the plain equations."""
        network = self.network
        guarded: dict[int, list[Linear]] = {}
        equations: list[int] = []
        for linear in self.problem.linears:
            self.settings.pace(len(linear.variables))
            if linear.guard != UNGUARDED:
                guarded.setdefault(max(linear.guard, ~linear.guard), []).append(linear)
            elif linear.relation == EQUAL:
                equations.append(network.add(_total_of(linear)))
            else:
                network.add(_total_of(linear))
        for boolean, linears in guarded.items():
            self.settings.pace(len(linears))
            first = linears[0]
            is_auxiliary = boolean >= self.problem.declared
            is_named = len(linears) > 1 and linears[1].guard == ~first.guard
            if network.may_follow(boolean) and is_named and _are_opposite(first, linears[1]):
                self._add_name(boolean, first)
                self.spared[boolean] = [_total_of(linears[1])]
                linears = linears[2:]
            elif network.may_follow(boolean) and len(linears) == 1 and is_auxiliary:
                self._add_name(boolean, linears.pop())
            for linear in linears:
                network.add(_total_of(linear))
        return equations

    def _add_name(self, boolean: int, linear: Linear) -> None:
        """A test for one value takes that value's row of a tally, so a move touches only two."""
        network = self.network
        variable = linear.variables[0]
        lower, upper = self.problem.lower[variable], self.problem.upper[variable]
        is_test = linear.coefficients == [1] and linear.relation != AT_MOST
        if is_test and lower <= linear.bound <= upper < lower + NAMED_SPAN:
            if variable not in self.value_rows:
                self.value_rows[variable] = self._add_tally([variable], [0], [1], lower, upper)
            number = self.value_rows[variable] + linear.bound
            row = network.rows[number]
            if row.guard == UNGUARDED:
                row.least = row.most = i64(linear.relation == EQUAL)
                row.guard = linear.guard
                network.define(boolean, number, 0)
                return
        network.define(boolean, network.add(_total_of(linear)), 0)

    def _add_tally(
        self, members: list[int], offsets: list[int], sizes: list[int], first: int, last: int
    ) -> int:
        """Add rows without limits for a range of values, and return the one that 0 would have."""
        network = self.network
        base = len(network.rows) - first
        tally = Tally(members, [base + offset for offset in offsets], sizes)
        network.tallies.append(tally)
        unit = 1.0 / max([1, *sizes])
        self.settings.pace(last - first + len(members))
        for _value in range(first, last + 1):
            row = Total(-FREE, FREE)
            row.tally = tally
            row.unit = unit
            network.add(row)
        return base

    def _add_tallied(self, kind: str, arguments: dict[str, Any]) -> None:
        members, offsets = _members(kind, arguments)
        first, last = self.problem.value_range(members, offsets)
        ones = [1] * len(members)
        if kind == "cardinality":
            totals = dict(zip(arguments["values"], arguments["counts"], strict=True))
            self._add_totals(members, ones, totals, first, last)
        elif kind == "bin_packing":
            totals = dict(enumerate(arguments["loads"]))
            self._add_totals(members, arguments["sizes"], totals, first, last)
        else:
            ignored = set(arguments.get("ignored", ()))
            base = self._add_tally(members, offsets, ones, first, last)
            for value in range(first, last + 1):
                if value not in ignored:
                    self.network.rows[base + value].most = 1
        if kind == "inverse":
            totals = dict(enumerate(arguments["backward"]))
            self._add_totals(members, list(range(len(members))), totals, first, last)

    def _add_totals(
        self, members: list[int], sizes: list[int], totals: dict[int, int], first: int, last: int
    ) -> None:
        base = self._add_tally(members, [0] * len(members), sizes, first, last)
        for value, total in totals.items():
            is_taken = first <= value <= last
            self._equate(base + value if is_taken else self.network.add(Total(0, 0)), total)

    def _balance(self, number: i64) -> None:
        """An equation defines its widest variable, unless that is a Boolean among several."""
        network = self.network
        terms = network.rows[number].terms
        best: i64 = NONE
        widest: i64 = 1 if len(terms) == 4 else 2
        for place in range(0, len(terms), 2):
            width = network.upper[terms[place]] - network.lower[terms[place]]
            if width >= widest and abs(terms[place + 1]) == 1 and network.may_follow(terms[place]):
                best = place
                widest = width
        if best != NONE:
            network.define(terms[best], number, terms[best + 1])


def _excludes_all(literal: int, clause: list[int], pairs: dict[tuple[int, int], list[int]]) -> bool:
    for other in clause:
        if other != literal and (min(~literal, ~other), max(~literal, ~other)) not in pairs:
            return False
    return True
