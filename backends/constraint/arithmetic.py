"""Rules for linear rows, clauses and integer functions. They reason on bounds."""

from collections.abc import Callable

from unanim.backends.constraint.store import ConflictError, Rule, Store
from unanim.flat import EQUAL, NOT_EQUAL, UNGUARDED
from unanim.support.tables import variable_of

LONGEST_SHORT_SUM = 4

Terms = list[tuple[int, int]]
"""Pairs of coefficient and variable."""


def prune_at_most(store: Store, terms: Terms, bound: int, guard: int = UNGUARDED) -> int:
    """Gives the slack: by how much the least sum is below the bound."""
    lower, upper = store.lower, store.upper
    slack = bound
    for coefficient, variable in terms:
        slack -= coefficient * (lower[variable] if coefficient > 0 else upper[variable])
    if slack < 0:
        _refute(store, guard)
    elif guard == UNGUARDED or store.is_true(guard):
        for coefficient, variable in terms:
            low, high = lower[variable], upper[variable]
            if coefficient * (high - low) > slack:
                store.narrow(variable, low, low + slack // coefficient)
            elif coefficient * (low - high) > slack:
                store.narrow(variable, high - slack // -coefficient, high)
    return slack


def _resting(terms: Terms, prune: Callable[[Store], int]) -> Callable[[Store], None]:
    """A sum with much slack need not be read again until enough domains have changed."""
    widest = next_run = 0

    def run(store: Store) -> None:
        nonlocal widest, next_run
        if not widest:  # the first run is at the root
            widest = max(abs(c) * (store.upper[v] - store.lower[v]) for c, v in terms) or 1
        if (changes := store.changes) >= next_run:
            next_run = changes + prune(store) // widest

    return run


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


def linear(
    variables: list[int], coefficients: list[int], relation: int, bound: int, guard: int
) -> Rule:
    terms = list(zip(coefficients, variables, strict=True))
    negated = [(-coefficient, variable) for coefficient, variable in terms]
    guarded = guard != UNGUARDED

    def at_most(store: Store) -> int:
        if guarded and store.is_true(~guard):
            return 0
        return prune_at_most(store, terms, bound, guard)

    def equal(store: Store) -> int:
        if guarded and store.is_true(~guard):
            return 0
        below = prune_at_most(store, terms, bound, guard)
        above = prune_at_most(store, negated, -bound, guard)
        if guarded and (last := _last_free(store, terms, bound)):
            variable, value = last
            if variable is not None and not store.contains(variable, value):
                _refute(store, guard)
        return min(below, above)

    def not_equal(store: Store) -> None:
        if last := _last_free(store, terms, bound):
            variable, value = last
            if variable is None:
                if value == 0:
                    _refute(store, guard)
            elif not guarded or store.is_true(guard):
                store.remove(variable, value)

    scope = [*variables, variable_of(guard)] if guarded else variables
    if relation == NOT_EQUAL:
        return Rule(scope, not_equal)
    prune = equal if relation == EQUAL else at_most
    return Rule(scope, _resting(terms, prune) if len(terms) > LONGEST_SHORT_SUM else prune)


def clause(literals: list[int]) -> Rule:
    def prune(store: Store) -> None:
        possible: set[int] = set()
        for literal in literals:
            if not store.is_true(~literal):
                possible.add(literal)
                if len(possible) > 1:
                    return
        if not possible:
            raise ConflictError
        store.make_true(possible.pop())

    return Rule(map(variable_of, literals), prune)


def _ends(store: Store, variable: int) -> tuple[int, int]:
    return store.lower[variable], store.upper[variable]


def product(left: int, right: int, result: int) -> Rule:
    def prune(store: Store) -> None:
        corners = [a * b for a in _ends(store, left) for b in _ends(store, right)]
        store.narrow(result, max(min(corners), 0) if left == right else min(corners), max(corners))
        for factor, other in ((left, right), (right, left)):
            if not store.contains(result, 0):
                store.remove(other, 0)
            if store.lower[other] > 0 or store.upper[other] < 0:
                ratios = [(a, b) for a in _ends(store, result) for b in _ends(store, other)]
                least, most = min(-(-a // b) for a, b in ratios), max(a // b for a, b in ratios)
                store.narrow(factor, least, most)

    return Rule([left, right, result], prune)


def quotient(dividend: int, divisor: int, result: int) -> Rule:
    def prune(store: Store) -> None:
        corners = [a // b for a in _ends(store, dividend) for b in _ends(store, divisor)]
        store.narrow(result, min(corners), max(corners))
        least = min(store.lower[result] * b for b in _ends(store, divisor))
        most = max((store.upper[result] + 1) * b - 1 for b in _ends(store, divisor))
        store.narrow(dividend, least, most)

    return Rule([dividend, divisor, result], prune)


def remainder(dividend: int, divisor: int, result: int) -> Rule:
    def prune(store: Store) -> None:
        store.narrow(result, 0, store.upper[divisor] - 1)
        store.at_least(divisor, store.lower[result] + 1)
        if not store.is_fixed(divisor):
            return
        modulus = store.lower[divisor]
        (low, high), (least, most) = _ends(store, dividend), _ends(store, result)
        if low // modulus == high // modulus:
            store.narrow(result, low % modulus, high % modulus)
        if not least <= low % modulus <= most:
            store.at_least(dividend, low + (least - low) % modulus)
        if not least <= high % modulus <= most:
            store.at_most(dividend, high - (high - most) % modulus)

    return Rule([dividend, divisor, result], prune)


def absolute(operand: int, result: int) -> Rule:
    def prune(store: Store) -> None:
        low, high = _ends(store, operand)
        store.narrow(result, max(low, -high, 0), max(-low, high))
        least, most = _ends(store, result)
        store.narrow(operand, least if low > -least else -most, -least if high < least else most)

    return Rule([operand, result], prune)


def maximum(variables: list[int], offsets: list[int], result: int, sign: int = 1) -> Rule:
    """With a sign of -1 this is the minimum: the maximum of everything negated."""
    terms = list(zip(variables, offsets, strict=True))

    def prune(store: Store) -> None:
        near, far = (store.lower, store.upper)[::sign]
        push, cap = (store.at_least, store.at_most)[::sign]
        extreme = max if sign > 0 else min
        push(result, extreme(near[variable] + offset for variable, offset in terms))
        cap(result, extreme(far[variable] + offset for variable, offset in terms))
        reaching = []
        for variable, offset in terms:
            cap(variable, far[result] - offset)
            if sign * (far[variable] + offset - near[result]) >= 0:
                reaching.append((variable, offset))
        if len(reaching) == 1:
            [(variable, offset)] = reaching
            push(variable, near[result] - offset)

    return Rule([*variables, result], prune)


def minimum(variables: list[int], offsets: list[int], result: int) -> Rule:
    return maximum(variables, offsets, result, sign=-1)
