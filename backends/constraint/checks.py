"""Tests of a row under a partial assignment. They remove no values; that is left to the library.

Each variable is seen as two bounds, which coincide once it has a value. A test may pass a row that
cannot be completed, but is exact when all of the row's variables have values.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

from unanim.flat import AT_MOST, EQUAL, UNGUARDED
from unanim.support.tables import Task, variable_of

Bounds = list[int]
Terms = tuple[tuple[int, int], ...]
"""Pairs of variable and coefficient."""


class Check(NamedTuple):
    variables: Sequence[int]
    may_hold: Callable[[Bounds, Bounds], bool]


def sum_bounds(terms: Terms, lower: Bounds, upper: Bounds) -> tuple[int, int]:
    low = high = 0
    for variable, coefficient in terms:
        if coefficient > 0:
            low += coefficient * lower[variable]
            high += coefficient * upper[variable]
        else:
            low += coefficient * upper[variable]
            high += coefficient * lower[variable]
    return low, high


def is_true(literal: int, lower: Bounds, upper: Bounds) -> bool:
    return lower[literal] == 1 if literal >= 0 else upper[~literal] == 0


class Linear(NamedTuple):
    """`guard ⇒ sum(terms) relation bound`."""

    terms: Terms
    relation: int
    bound: int
    guard: int = UNGUARDED

    @classmethod
    def of_clause(cls, literals: Iterable[int]) -> "Linear":
        weights: Counter[int] = Counter()
        bound = -1
        for literal in set(literals):
            weights[variable_of(literal)] += -1 if literal >= 0 else 1
            bound += literal < 0
        return cls(tuple(sorted(term for term in weights.items() if term[1])), AT_MOST, bound)

    @property
    def variables(self) -> list[int]:
        guards = [] if self.guard == UNGUARDED else [variable_of(self.guard)]
        return [variable for variable, _ in self.terms] + guards

    def truth(self, lower: Bounds, upper: Bounds) -> bool | None:
        """None if the bounds leave it open."""
        terms, relation, bound, guard = self
        if guard != UNGUARDED and is_true(~guard, lower, upper):
            return True
        low, high = sum_bounds(terms, lower, upper)
        if relation == AT_MOST:
            holds, fails = high <= bound, low > bound
        else:
            holds, fails = low == bound == high, not low <= bound <= high
            if relation != EQUAL:
                holds, fails = fails, holds
        if fails and (guard == UNGUARDED or is_true(guard, lower, upper)):
            return False
        return holds or None

    def may_hold(self, lower: Bounds, upper: Bounds) -> bool:
        return self.truth(lower, upper) is not False


def all_different(variables: list[int], offsets: list[int]) -> Check:
    def may_hold(lower: Bounds, upper: Bounds) -> bool:
        terms = zip(variables, offsets, strict=True)
        taken = [lower[v] + offset for v, offset in terms if lower[v] == upper[v]]
        return len(set(taken)) == len(taken)

    return Check(variables, may_hold)


def element_cases(index: int, variables: list[int], result: int) -> list[Check]:
    """One test for each item, since forward checking waits for all variables but one."""

    def case(place: int, item: int) -> Check:
        def may_hold(lower: Bounds, upper: Bounds) -> bool:
            is_chosen = lower[index] == place == upper[index]
            return not is_chosen or (lower[item] <= upper[result] and lower[result] <= upper[item])

        return Check([index, item, result], may_hold)

    return [case(place, item) for place, item in enumerate(variables) if item != result]


def table(variables: list[int], rows: list[list[int | None]]) -> Check:
    def may_hold(lower: Bounds, upper: Bounds) -> bool:
        fitting = rows
        for column, variable in enumerate(variables):
            low, high = lower[variable], upper[variable]
            fitting = [r for r in fitting if (cell := r[column]) is None or low <= cell <= high]
        return bool(fitting)

    return Check(variables, may_hold)


def forbidden_table(variables: list[int], rows: list[list[int | None]]) -> Check:
    def may_hold(lower: Bounds, upper: Bounds) -> bool:
        matching = rows
        for column, variable in enumerate(variables):
            value = lower[variable] if lower[variable] == upper[variable] else None
            matching = [row for row in matching if row[column] in (None, value)]
        return not matching

    return Check(variables, may_hold)


def regular(
    variables: list[int], transitions: list[tuple[int, int, int]], start: int, accepting: list[int]
) -> Check:
    def may_hold(lower: Bounds, upper: Bounds) -> bool:
        states = {start}
        for v in variables:
            states = {
                following
                for state, value, following in transitions
                if state in states and lower[v] <= value <= upper[v]
            }
        return not states.isdisjoint(accepting)

    return Check(variables, may_hold)


def no_subtour(successors: list[int], may_skip: bool) -> Check:
    """A closed tour leaves out only nodes that may be skipped. The successors must also differ."""

    def may_hold(lower: Bounds, upper: Bounds) -> bool:
        arcs = {node: lower[v] for node, v in enumerate(successors) if lower[v] == upper[v]}
        while arcs:
            path = [next(iter(arcs))]
            while path[-1] in arcs:
                path.append(arcs.pop(path[-1]))
            if path[-1] == path[0] and not (may_skip and len(path) == 2):
                others = set(range(len(successors))).difference(path)
                return all(
                    may_skip and lower[successors[node]] <= node <= upper[successors[node]]
                    for node in others
                )
        return True

    return Check(successors, may_hold)


def cumulative(tasks: list[Task], capacity: int) -> Check:
    """Adds up what the tasks use for sure."""

    def may_hold(lower: Bounds, upper: Bounds) -> bool:
        changes = []
        for start, duration, demand, present in tasks:
            begin, end = upper[start], lower[start] + lower[duration]
            if begin < end and is_true(present, lower, upper):
                height = 1 if demand is None else lower[demand]
                changes += [(begin, height), (end, -height)]
        loads = accumulate(change for _, change in sorted(changes))
        return max(loads, default=0) <= upper[capacity]

    scope = [v for t in tasks for v in (t.start, t.duration, t.demand, variable_of(t.present))]
    return Check([capacity, *(v for v in scope if v is not None)], may_hold)
