"""Gives bounds to integers that have none: inferred from the constraints, or else guessed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from math import inf
from typing import Any

from unanim.minizinc.flatzinc.float_bounds import FLOAT_RULES
from unanim.minizinc.flatzinc.items import Call, Items, Term
from unanim.minizinc.flatzinc.limits import Limits, absolute, element, magnitude, maximum, minimum
from unanim.modelling.problem import Guess

_GUESSES = (10**7, 10**5, 10**4, 10**3, 10**2, 10)
# A guess from which a wider bound follows is cut down, so that every back end can take the model.
_WIDEST = 5 * 10**8
_LARGEST_EXPONENT = 64
_SHORT = 32


def _at_most(weights: Iterable[int], terms: list[Term], bound: int) -> Limits:
    pairs = [(weight, term) for weight, term in zip(weights, terms, strict=True) if weight]
    least = [weight * (term.lower if weight > 0 else term.upper) for weight, term in pairs]
    unknown = least.count(-inf)
    slack = bound - sum(part for part in least if part != -inf)
    for (weight, term), own in zip(pairs, least, strict=True):
        if unknown == (own == -inf):
            most = (slack if own == -inf else slack + own) // abs(weight)
            yield (term, -inf, most) if weight > 0 else (term, -most, inf)


def _equal(weights: list[int], terms: list[Term], bound: int) -> Limits:
    yield from _at_most(weights, terms, bound)
    yield from _at_most([-weight for weight in weights], terms, -bound)


def _linear(rule: Callable[..., Limits]) -> Callable[..., Limits]:
    def limits(weights: list[Term], terms: list[Term], bound: Term) -> Limits:
        return rule([*(weight.number for weight in weights), -1], [*terms, bound], 0)

    return limits


def _product(left: Term, right: Term, result: Term) -> Limits:
    corners = [
        a * b if a and b else 0
        for a in (left.lower, left.upper)
        for b in (right.lower, right.upper)
    ]
    yield result, 0 if left is right else min(corners), max(corners)
    for factor, other in ((left, right), (right, left)):
        if other is factor or result.lower > 0 or result.upper < 0 or not _may_be_zero(other):
            yield factor, -magnitude(result), magnitude(result)


def _may_be_zero(term: Term) -> bool:
    return bool(term.lower <= 0 <= term.upper)


def _quotient(dividend: Term, divisor: Term, result: Term) -> Limits:
    yield result, 0 if min(dividend.lower, divisor.lower) >= 0 else -magnitude(dividend), inf
    yield result, -inf, magnitude(dividend)
    if 0 < magnitude(divisor) < inf:
        reach = (magnitude(result) + 1) * magnitude(divisor)
        yield dividend, -reach, reach


def _remainder(dividend: Term, divisor: Term, result: Term) -> Limits:
    yield result, max(min(dividend.lower, 0), -magnitude(divisor)), inf
    yield result, -inf, min(max(dividend.upper, 0), magnitude(divisor))


def _power(base: Term, exponent: Term, result: Term) -> Limits:
    if exponent.upper <= _LARGEST_EXPONENT and magnitude(base) < inf:
        reach = max(magnitude(base), 1) ** max(exponent.upper, 0)
        yield result, -reach, reach
    if exponent.lower >= 1:
        yield base, -magnitude(result), magnitude(result)


def _within(terms: list[Term], lower: Any, upper: Any) -> Limits:
    return ((term, lower, upper) for term in terms)


def _indices(terms: list[Term], first: Term, count: int) -> Limits:
    return _within(terms, first.number, first.number + count - 1)


def _inverse(forward: list[Term], first: Term, backward: list[Term], other_first: Term) -> Limits:
    yield from _indices(forward, other_first, len(backward))
    yield from _indices(backward, first, len(forward))


def _packing(loads: list[Term], first: Term, bins: list[Term], sizes: list[Term]) -> Limits:
    yield from _indices(bins, first, len(loads))
    yield from _within(loads, 0, sum(size.number for size in sizes))


def _table(terms: list[Term], cells: list[Term]) -> Limits:
    for position, term in enumerate(terms):
        column = [cell.number for cell in cells[position :: len(terms)]]
        yield term, min(column, default=1), max(column, default=0)


_RULES: dict[str, Callable[..., Limits]] = {
    "int_eq": lambda a, b: _equal([1, -1], [a, b], 0),
    "int_le": lambda a, b: _at_most([1, -1], [a, b], 0),
    "int_lt": lambda a, b: _at_most([1, -1], [a, b], -1),
    "int_plus": lambda a, b, c: _equal([1, 1, -1], [a, b, c], 0),
    "int_lin_eq": _linear(_equal),
    "int_lin_le": _linear(_at_most),
    "bool_lin_eq": _linear(_equal),
    "bool2int": lambda truth, value: _within([value], 0, 1),
    "set_in": lambda value, allowed: _within([value], allowed[0], allowed[-1]),
    "int_times": _product,
    "int_div": _quotient,
    "int_mod": _remainder,
    "int_pow": _power,
    "int_pow_fixed": _power,
    "int_abs": absolute,
    "int_max": lambda a, b, result: maximum(result, [a, b]),
    "int_min": lambda a, b, result: minimum(result, [a, b]),
    "array_int_maximum": maximum,
    "array_int_minimum": minimum,
    "array_int_element": element,
    "array_var_int_element": element,
    "array_bool_element": element,
    "array_var_bool_element": element,
    "unanim_circuit": lambda terms, first: _indices(terms, first, len(terms)),
    "unanim_subcircuit": lambda terms, first: _indices(terms, first, len(terms)),
    "unanim_inverse": _inverse,
    "unanim_bin_packing": _packing,
    "unanim_table": _table,
    "unanim_regular": lambda terms, symbols, *_: _within(terms, symbols[0], symbols[-1]),
    "unanim_cardinality": lambda terms, values, counts: _within(counts, 0, len(terms)),
}


def _is_open(term: Term) -> bool:
    return bool(term.lower == -inf or term.upper == inf)


class _Inference:
    """Only ever replaces an infinite bound, so each term changes at most twice.

    A long constraint waits until the short ones are done, or each change would cost its length.
    """

    def __init__(self, items: Items, terms: list[Term], pause: Callable[[], None]) -> None:
        self._constraints = items.constraints
        self._pause = pause
        self._short: dict[Term, list[int]] = defaultdict(list)
        self._long: dict[Term, list[int]] = defaultdict(list)
        self._ending: dict[Term, list[int]] = defaultdict(list)
        order = {term: place for place, term in enumerate(terms)}
        for position, (name, arguments, _) in enumerate(items.constraints):
            if name not in _RULES and name not in FLOAT_RULES:
                continue
            scope = [x for each in arguments for x in (each if type(each) is list else [each])]
            if name in _RULES and any(type(term) is Term and term.is_real for term in scope):
                continue  # a mistake, which loading reports
            users = self._long if len(scope) > _SHORT else self._short
            mentioned = [term for term in scope if type(term) is Term and term in order]
            for term in mentioned:
                users[term].append(position)
            if mentioned and users is self._long:
                self._ending[max(mentioned, key=order.__getitem__)].append(position)

    def spread(self, changed: list[Term]) -> None:
        while changed:
            changed = self._apply(self._long, self.spread_nearby(changed))

    def spread_nearby(self, changed: list[Term]) -> list[Term]:
        """Through the short constraints only. Gives all the terms that have changed."""
        reached = []
        while changed:
            reached += changed
            changed = self._apply(self._short, changed)
        return reached

    def prepare_guess(self, term: Term) -> None:
        """A long constraint tends to define its last variable, which then needs no guess."""
        self.spread_nearby(self._apply(self._ending, [term]))

    def _apply(self, users: dict[Term, list[int]], terms: list[Term]) -> list[Term]:
        self._pause()
        positions = sorted({position for term in terms for position in users[term]})
        return [term for position in positions for term in _tighten(self._constraints[position])]


def _tighten(call: Call) -> list[Term]:
    changed = []
    # Arguments of the wrong type or length are reported when the constraint is loaded.
    with suppress(AttributeError, TypeError, ValueError, IndexError, OverflowError):
        for term, lower, upper in (_RULES.get(call[0]) or FLOAT_RULES[call[0]])(*call[1]):
            if term.lower == -inf < lower:
                term.lower = lower
                changed.append(term)
            if term.upper == inf > upper:
                term.upper = upper
                changed.append(term)
    return changed


def complete_bounds(items: Items, pause: Callable[[], None]) -> Guess | None:
    """Make every bound finite, and say what had to be guessed."""
    terms = [term for term in items.variables if _is_open(term) and not term.is_real]
    if not terms:
        return None
    # Floats need no bounds. They only carry those of one integer to another.
    floats = [term for term in items.variables if _is_open(term) and term.is_real]
    declared = _bounds(floats)
    inference = _Inference(items, [term for term in items.variables if _is_open(term)], pause)
    inference.spread(terms + floats)
    terms = [term for term in terms if _is_open(term)]
    guess = _guess_bounds(items, terms, floats, inference) if terms else None
    _restore(declared)
    return guess


def _bounds(terms: list[Term]) -> list[tuple[Term, Any, Any]]:
    return [(term, term.lower, term.upper) for term in terms]


def _restore(bounds: list[tuple[Term, Any, Any]]) -> None:
    for term, lower, upper in bounds:
        term.lower, term.upper = lower, upper


def _guess_bounds(
    items: Items, terms: list[Term], floats: list[Term], inference: _Inference
) -> Guess:
    known = _bounds(terms + floats)
    objective = items.objective
    # Once there is a solution, those that a bound on the objective's worse side hides are worse.
    spares_optimum = (
        objective is not None
        and not objective.is_real
        and (objective.lower > -inf if items.goal == "minimize" else objective.upper < inf)
        and _follows_from(objective, terms, inference)
    )
    for reach in _GUESSES:
        _restore(known)
        guessed = _guess([objective] if spares_optimum and objective else terms, reach, inference)
        if max(map(magnitude, terms)) <= _WIDEST:
            break
    first = guessed[0]
    others = f", as were {len(guessed) - 1:,} more" if len(guessed) > 1 else ""
    note = f"`{first.name}` has no bounds, and was kept within {first.lower}..{first.upper}{others}"
    return Guess(note, spares_optimum)


def _guess(terms: list[Term], reach: int, inference: _Inference) -> list[Term]:
    guessed = []
    for term in terms:
        inference.prepare_guess(term)
        if _is_open(term):
            if term.lower == -inf:
                term.lower = min(term.upper, 0) - reach
            if term.upper == inf:
                term.upper = max(term.lower, 0) + reach
            guessed.append(term)
            inference.spread_nearby([term])
    inference.spread(guessed)
    return guessed


def _follows_from(objective: Term, terms: list[Term], inference: _Inference) -> bool:
    """Whether a bound on the objective would give all these terms theirs. It leaves them set."""
    _guess([objective], _GUESSES[0], inference)
    return not any(map(_is_open, terms))
