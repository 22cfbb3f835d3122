"""Propagates at the root, and tries both values of each Boolean to find those that are equal."""

from typing import Final

from mypy_extensions import i64

from unanim.native.kernel.engine import CONFLICT, CONSISTENT, PAUSED
from unanim.native.kernel.literals import at_least, negation
from unanim.native.kernel.reasons import NO_REASON
from unanim.native.kernel.trail import ENTRY
from unanim.native.loading.builder import Builder, engine_variable
from unanim.native.loading.load import load
from unanim.native.presolve.reduction import InfeasibleError, Reduction
from unanim.native.settings import SLICE

NEAREST: Final = 48
"""So many consequences of a probe are kept; an equal literal is among the first."""


def probe(reduction: Reduction, work: i64) -> None:
    """Take the bounds that an engine proves within about so much work."""
    problem = reduction.problem
    constraints = problem.with_bounds(problem.lower, problem.upper)
    constraints.advice = []
    builder = load(constraints, reduction.settings, True, may_drop=True)
    if not builder.feasible:
        raise InfeasibleError
    domains = builder.domains
    limit = domains.work + work
    pairs = _equal_literals(builder, limit) if _settle(builder, limit) else []
    for variable in range(len(problem.lower)):
        own = engine_variable(variable)
        if variable in builder.dropped:
            alias = builder.resolved(variable)
            reduction.narrow(
                variable, int(domains.is_true(alias)), int(not domains.is_false(alias))
            )
        else:
            reduction.narrow(variable, domains.lower(own), domains.upper(own))
    for first, second in pairs:
        reduction.equate(first, second)


def _settle(builder: Builder, limit: i64) -> bool:
    """Propagate at the root; False if the work runs out first."""
    state: i64 = PAUSED
    while state == PAUSED and builder.domains.work < limit:
        builder.settings.checkpoint()
        builder.engine.pause_at = builder.domains.work + SLICE
        state = builder.engine.propagate()
    if state == CONFLICT:
        raise InfeasibleError
    return state == CONSISTENT


def _equal_literals(builder: Builder, limit: i64) -> list[tuple[int, int]]:
    """Pairs that imply each other. A literal that fails is made false on the way."""
    problem = builder.problem
    domains = builder.domains
    names: dict[int, int] = {}
    for variable in range(len(problem.lower)):
        if problem.is_boolean(variable) and not problem.is_fixed(variable):
            names[builder.resolved(variable)] = variable
            names[builder.resolved(~variable)] = ~variable
    implications: set[int] = set()
    pairs: list[tuple[int, int]] = []
    for literal, name in names.items():
        if domains.work > limit:
            break
        if domains.is_true(literal) or domains.is_false(literal):
            continue
        start = domains.work
        builder.engine.pause_at = start + SLICE
        domains.open_level()
        domains.make_true(literal, NO_REASON)
        has_failed = builder.engine.propagate() == CONFLICT
        for entry in range(0, min(domains.end, NEAREST * ENTRY), ENTRY):
            signed = domains.variable_at(entry)
            other = names.get(at_least(signed, domains.lower(signed)), name)
            if other != name and not has_failed:
                domains.work += 30
                implications.add(_implication(name, other))
                if _implication(other, name) in implications and _gains(builder, name, other):
                    pairs.append((name, other))
        builder.engine.backtrack(0)
        builder.settings.pace((domains.work - start) >> 6)
        if has_failed:
            domains.make_true(negation(literal), NO_REASON)
            if not _settle(builder, limit):
                break
    return pairs


def _implication(premise: i64, consequence: i64) -> i64:
    """One number for it and its contrapositive; a problem has at most 2^24 variables."""
    return (min(~premise, consequence) << 26) + max(~premise, consequence)


def _gains(builder: Builder, first: int, second: int) -> bool:
    """Two names of values stay two literals in an engine, even if they are merged."""
    return max(first, ~first) not in builder.dropped or max(second, ~second) not in builder.dropped
