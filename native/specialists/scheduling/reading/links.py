"""Reads rows as precedences whose gaps and conditions depend on other variables."""

from typing import final

from unanim.native.problem import AT_MOST, EQUAL, NOT_EQUAL, UNGUARDED, Linear, Problem
from unanim.native.specialists.scheduling.network.resources import order_of


@final
class Link:
    """`before + gap + sum(coefficient * variable) <= after`, unless an alternative is true."""

    def __init__(self, before: int, gap: int, terms: list[tuple[int, int]], after: int) -> None:
        self.before = before
        self.gap = gap
        self.terms = terms
        """Pairs of a variable and its coefficient."""
        self.after = after
        self.guard = UNGUARDED
        self.alternatives: list[int] = []

    def unless(self, alternatives: list[int]) -> "Link":
        link = Link(self.before, self.gap, self.terms, self.after)
        link.guard = self.guard
        link.alternatives = alternatives
        return link

    def longest_gap(self, problem: Problem) -> int:
        gap = self.gap
        for variable, coefficient in self.terms:
            gap += coefficient * (problem.upper if coefficient > 0 else problem.lower)[variable]
        return gap


def link_of(problem: Problem, row: Linear, sign: int, starts: set[int]) -> Link | None:
    """Read `sign * sum <= sign * bound`. Its times are known starts, or else its widest terms."""
    before = _time_in(problem, row, sign, starts)
    after = _time_in(problem, row, -sign, starts)
    if before < 0 or after < 0:
        return None
    link = Link(before, -sign * row.bound, [], after)
    for term in range(len(row.variables)):
        variable = row.variables[term]
        if problem.lower[variable] == problem.upper[variable]:
            link.gap += sign * row.coefficients[term] * problem.lower[variable]
        elif variable != before and variable != after:
            link.terms.append((variable, sign * row.coefficients[term]))
    return link


def _time_in(problem: Problem, row: Linear, coefficient: int, starts: set[int]) -> int:
    time = -1
    widest = 1
    for term in range(len(row.variables)):
        variable = row.variables[term]
        width = problem.upper[variable] - problem.lower[variable]
        if row.coefficients[term] == coefficient and width > 0:
            if variable in starts:
                return variable
            if width > widest:
                time = variable
                widest = width
    return time


def _guarded_link(problem: Problem, row: Linear, starts: set[int]) -> Link | None:
    order = order_of(problem, row) if row.guard == UNGUARDED else None
    link = None if order is None else Link(order.before, order.gap, [], order.after)
    if row.guard != UNGUARDED:
        link = link_of(problem, row, 1, starts)
    if link is not None:
        link.guard = row.guard if order is None else order.guard
    return link


@final
class Conditionals:
    """The links that hold only under some condition."""

    def __init__(self, problem: Problem, starts: set[int]) -> None:
        self.pairs: list[tuple[Link, Link]] = []
        """Opposite links with the same alternatives. Without any, one of the two holds."""
        self.boxes: set[Link] = set()
        """The first links of the pairs that share their clause with another, as boxes' axes do."""
        self.singles: list[Link] = []
        self.ties: dict[int, list[tuple[int, int]]] = {}
        """For a variable, pairs of a guard and the variable that it then equals."""
        self.differing: dict[int, tuple[int, int]] = {}
        """For a literal, two variables that differ if it is true."""
        self.values: dict[int, tuple[int, int]] = {}
        """For a literal, a variable and a value that it lacks if the literal is true."""
        self.other_clauses: list[list[int]] = []
        self._ends: dict[int, Link] = {}
        self._guarded: dict[int, list[Link]] = {}
        for row in problem.index.plain():
            if row.relation == EQUAL:
                self._read_end(problem, row, starts)
        orders: list[Link] = []
        for row in problem.linears:
            link = _guarded_link(problem, row, starts) if row.relation == AT_MOST else None
            if link is not None:
                orders.append(link)
            elif row.guard != UNGUARDED and row.relation != AT_MOST:
                self._read_comparison(row)
        if self._ends:
            self._keep_starts(problem, orders)
        for link in orders:
            self._note_order(problem, link)
        self._pair_up(problem)

    def _read_end(self, problem: Problem, row: Linear, starts: set[int]) -> None:
        for sign in [1, -1] if len(row.variables) <= 3 else []:
            link = link_of(problem, row, sign, starts)
            if link is not None and link.after not in starts and link.longest_gap(problem) > 0:
                self._ends[link.after] = link

    def _keep_starts(self, problem: Problem, orders: list[Link]) -> None:
        """Times that are kept apart in both orders are starts, whatever an equation makes them."""
        ends = self._ends
        near = [link for link in orders if link.before in ends or link.after in ends]
        apart = {(link.before, link.after) for link in near if link.longest_gap(problem) > 0}
        for before, after in apart:
            if (after, before) in apart:
                ends.pop(before, None)

    def _note_order(self, problem: Problem, link: Link) -> None:
        guard = link.guard
        end = self._ends.get(link.before)
        if end is not None:
            link = Link(end.before, end.gap + link.gap, end.terms + link.terms, link.after)
        if link.before != link.after and link.longest_gap(problem) > 0:
            link.guard = guard
            self._guarded.setdefault(guard, []).append(link)

    def _read_comparison(self, row: Linear) -> None:
        variables = row.variables
        if len(variables) == 1 and row.relation == NOT_EQUAL and abs(row.coefficients[0]) == 1:
            self.values[row.guard] = (variables[0], row.bound * row.coefficients[0])
        elif len(variables) == 2 and row.bound == 0 and row.coefficients[0] == -row.coefficients[1]:
            if row.relation == NOT_EQUAL:
                self.differing[row.guard] = (variables[0], variables[1])
            else:
                self.ties.setdefault(variables[0], []).append((row.guard, variables[1]))
                self.ties.setdefault(variables[1], []).append((row.guard, variables[0]))

    def _pair_up(self, problem: Problem) -> None:
        guarded = self._guarded
        for clause in problem.clauses:
            if not self._read_clause(clause):
                self.other_clauses.append(clause)
                for guard in clause:
                    for link in guarded.get(guard, []):
                        self.singles.append(link.unless([each for each in clause if each != guard]))
        for guard in guarded:
            if guard >= 0 and ~guard in guarded:
                self._read_clause([guard, ~guard])
        paired = {pair[0].guard for pair in self.pairs} | {pair[1].guard for pair in self.pairs}
        for guard in guarded:
            if guard not in paired:
                self.singles += [link.unless([~guard]) for link in guarded[guard]]

    def _read_clause(self, clause: list[int]) -> bool:
        """Note the opposite links that its literals guard; False if there are none."""
        seen: dict[tuple[int, int], Link] = {}
        count = len(self.pairs)
        for guard in clause:
            if guard not in self._guarded:
                continue
            for link in self._guarded[guard]:
                seen[link.before, link.after] = link
                other = seen.get((link.after, link.before))
                if other is not None and other.guard != guard:
                    alternatives = [
                        each for each in clause if each != guard and each != other.guard
                    ]
                    self.pairs.append((other.unless(alternatives), link.unless(alternatives)))
        if len(self.pairs) > count + 1 and len(clause) > 2:
            self.boxes.update([pair[0] for pair in self.pairs[count:]])
        return len(self.pairs) > count
