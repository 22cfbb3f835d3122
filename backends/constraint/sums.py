"""Rules for linear rows and clauses. They reason on bounds."""

from collections import deque
from collections.abc import Callable, Iterator

from unanim.backends.constraint.store import ConflictError, Rule, Store, witnesses
from unanim.flat import AT_MOST, EQUAL, UNGUARDED
from unanim.support.tables import variable_of

LONGEST_SHORT_SUM = 4

Terms = list[tuple[int, int]]
"""Pairs of coefficient and variable."""


def _refute(store: Store, guard: int) -> None:
    if guard == UNGUARDED:
        raise ConflictError
    store.make_true(~guard)


def _last_free(store: Store, terms: Terms, bound: int) -> tuple[int | None, int] | None:
    """With at most one variable free: that variable, and the value that meets the bound.

    With none free, the value is what the sum falls short by.
    """
    free = None
    for coefficient, variable in terms:
        if store.lower[variable] == store.upper[variable]:
            bound -= coefficient * store.lower[variable]
        elif free is None:
            free = coefficient, variable
        else:
            return None
    if free is None or bound % free[0]:
        return None, bound
    return free[1], bound // free[0]


def _spend(store: Store, coefficient: int, variable: int, slack: int) -> None:
    """Let a term exceed its least value by no more than the slack."""
    if coefficient > 0:
        store.at_most(variable, store.lower[variable] + slack // coefficient)
    else:
        store.at_least(variable, store.upper[variable] - slack // -coefficient)


def _rule(terms: Terms, guard: int, prune: Callable[[Store], None]) -> Rule:
    """Only what raises the least sum, or turns the row on, wakes it."""
    bounds = [variable if coefficient > 0 else ~variable for coefficient, variable in terms]
    if guard != UNGUARDED:
        bounds.append(guard)
    return Rule(map(variable_of, bounds), prune, bounds)


def _short_sum(terms: Terms, bound: int, guard: int) -> Rule:
    def prune(store: Store) -> None:
        if guard != UNGUARDED and store.is_true(~guard):
            return
        lower, upper, slack = store.lower, store.upper, bound
        for coefficient, variable in terms:
            slack -= coefficient * (lower[variable] if coefficient > 0 else upper[variable])
        if slack < 0:
            _refute(store, guard)
        elif guard == UNGUARDED or store.is_true(guard):
            for coefficient, variable in terms:
                if abs(coefficient) * (upper[variable] - lower[variable]) > slack:
                    _spend(store, coefficient, variable, slack)

    return _rule(terms, guard, prune)


class RunningSum:
    """`guard ⇒ sum ≤ bound`, at a cost for each change rather than for each term."""

    def __init__(self, store: Store, terms: Terms, bound: int, guard: int = UNGUARDED) -> None:
        self.bound = bound
        """It may be lowered during search, if the rule is then scheduled."""
        self.rule = _rule(terms, guard, self._prune)
        self._guard = guard
        self._terms = {v: (c, place) for place, (c, v) in enumerate(terms)}
        self._least = [0] * (len(terms) + 1)
        """The least value of each term and, last, of their sum."""
        spans = ((abs(c) * (store.upper[v] - store.lower[v]), c, v) for c, v in terms)
        self._widest_first = sorted(spans, reverse=True)

    def _prune(self, store: Store) -> None:
        lower, upper, least, guard = store.lower, store.upper, self._least, self._guard
        total = least[-1]
        for variable in self._terms.keys() & store.changed:
            coefficient, place = self._terms[variable]
            share = coefficient * (lower[variable] if coefficient > 0 else upper[variable])
            total += share - least[place]
            store.note(least, place, share)
        store.note(least, -1, total)
        slack = self.bound - total
        if slack < 0:
            _refute(store, guard)
        elif guard == UNGUARDED or store.is_true(guard):
            for span, coefficient, variable in self._widest_first:
                if span <= slack:
                    break
                if lower[variable] < upper[variable]:
                    _spend(store, coefficient, variable, slack)


def _not_equal(terms: Terms, bound: int, guard: int) -> Rule:
    def prune(store: Store) -> None:
        if last := _last_free(store, terms, bound):
            variable, value = last
            if variable is None:
                if value == 0:
                    _refute(store, guard)
            elif guard == UNGUARDED or store.is_true(guard):
                store.remove(variable, value)

    scope = [variable for _, variable in terms]
    return Rule(scope if guard == UNGUARDED else [*scope, variable_of(guard)], prune)


def _hole_refutes(terms: Terms, bound: int, guard: int) -> Rule:
    """A guarded equation fails if its last free variable lacks the value that it needs."""

    def prune(store: Store) -> None:
        if last := _last_free(store, terms, bound):
            variable, value = last
            if variable is not None and not store.contains(variable, value):
                _refute(store, guard)

    return Rule((variable for _, variable in terms), prune)


def linear(
    store: Store,
    variables: list[int],
    coefficients: list[int],
    relation: int,
    bound: int,
    guard: int,
) -> Iterator[Rule]:
    terms = list(zip(coefficients, variables, strict=True))
    is_short = len(terms) <= LONGEST_SHORT_SUM
    if relation not in (AT_MOST, EQUAL):
        yield _not_equal(terms, bound, guard)
        return
    sides = [(terms, bound)]
    if relation == EQUAL:
        sides.append(([(-coefficient, variable) for coefficient, variable in terms], -bound))
        if guard != UNGUARDED and is_short:
            yield _hole_refutes(terms, bound, guard)
    for side in sides:
        yield _short_sum(*side, guard) if is_short else RunningSum(store, *side, guard).rule


def clause(literals: list[int]) -> Rule:
    candidates = deque(dict.fromkeys(literals))

    def prune(store: Store) -> None:
        possible = witnesses(candidates, lambda literal: not store.is_true(~literal), 2)
        if not possible:
            raise ConflictError
        if len(possible) == 1:
            store.make_true(possible[0])

    return Rule(map(variable_of, literals), prune, [~literal for literal in candidates])
