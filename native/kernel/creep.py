"""Refutes linear inequalities that push each other's bounds in endless small steps.

`x + y <= 10**9` and `x + y > 10**9` would take a billion rounds. Adding up the inequalities behind
the latest bounds, as in Fourier-Motzkin elimination, shows the contradiction at once.
"""

from math import gcd
from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.domains import Domains
from unanim.native.kernel.inline.differences import Differences
from unanim.native.kernel.literals import NONE
from unanim.native.kernel.propagator import Inequality, Propagator
from unanim.native.kernel.reasons import EDGE, LAZY, kind_of, payload_of, propagator_in
from unanim.native.kernel.trail import ENTRY

MAX_ELIMINATIONS: Final = 64


def refute_creep(domains: Domains, differences: Differences, propagators: vec[Propagator]) -> bool:
    """Whether a conflict was found and recorded."""
    if domains.end == 0:
        return False
    total = _inequality_behind(domains.end - ENTRY, domains, differences, propagators)
    if total is None:
        return False
    guards = [total.guard]
    for _step in range(MAX_ELIMINATIONS):
        entry: i64 = NONE
        for variable in total.terms:
            entry = max(entry, domains.latest[variable])
        cause = _inequality_behind(entry, domains, differences, propagators)
        if cause is None or int(domains.variable_at(entry) ^ 1) not in cause.terms:
            return False
        guards.append(cause.guard)
        total = _eliminated(total, cause, domains.variable_at(entry))
        domains.work += 40 * len(total.terms)
        least = sum([weight * int(domains.lower(item)) for item, weight in total.terms.items()])
        if least > total.bound:
            domains.begin_reason()
            for guard in guards:
                domains.because(guard)
            for variable in total.terms:
                domains.because_lower(variable, domains.lower(variable))
            return not domains.fail(domains.end_reason())
    return False


def _inequality_behind(
    entry: i64, domains: Domains, differences: Differences, propagators: vec[Propagator]
) -> Inequality | None:
    if entry == NONE or domains.reason_at(entry) >= 0:
        return None
    reason = domains.reason_at(entry)
    payload = payload_of(reason)
    if kind_of(reason) == LAZY:
        return propagators[propagator_in(payload)].inequality()
    if kind_of(reason) != EDGE:
        return None
    terms = {int(differences.sources[payload]): 1, int(differences.target(payload) ^ 1): 1}
    return Inequality(differences.guards[payload], terms, -differences.weights[payload])


def _eliminated(first: Inequality, second: Inequality, variable: int) -> Inequality:
    """The combination in which `variable` of the first and its negation in the second cancel."""
    sums: dict[int, int] = {}
    bound = 0
    for part, factor in ((first, second.terms[variable ^ 1]), (second, first.terms[variable])):
        bound += factor * part.bound
        for signed, weight in part.terms.items():
            change = -factor * weight if signed & 1 else factor * weight
            sums[signed & -2] = sums.get(signed & -2, 0) + change
    divisor = gcd(*sums.values()) or 1
    terms = {
        item if weight > 0 else item ^ 1: abs(weight) // divisor
        for item, weight in sums.items()
        if weight != 0
    }
    return Inequality(first.guard, terms, bound // divisor)
