"""Turns a reason word into the literals that it stands for."""

from typing import Final, final

from mypy_extensions import i64

from unanim.native.kernel.engine import Engine
from unanim.native.kernel.inline.clauses import LAST_USE, LITERALS, SIZE
from unanim.native.kernel.literals import negation, unsigned, variable_of
from unanim.native.kernel.premises import Premises
from unanim.native.kernel.reasons import (
    BROKEN_EDGE,
    CLAUSE,
    EDGE,
    FIXED,
    HOLES,
    LAZY,
    REMOVED_BOUND,
    STORED,
    detail_in,
    kind_of,
    payload_of,
    propagator_in,
)
from unanim.native.learning.cache import ExplanationCache


@final
class Explainer:
    """Each method adds to `premises`, which the caller reads and empties."""

    def __init__(self, engine: Engine) -> None:
        self.engine: Final = engine
        self.domains: Final = engine.domains
        self.premises: Final = Premises(engine.domains)
        self.cache: Final = ExplanationCache(self.premises)

    def explain_entry(self, entry: i64, value: i64) -> None:
        """Why the entry's variable is at least `value`, which the entry first made true."""
        domains = self.domains
        reason = domains.reason_at(entry)
        if reason >= 0 or kind_of(reason) != LAZY or domains.level_at(entry) == 0:
            self._explain(domains.variable_at(entry), value, reason, entry)
        elif not self.cache.recall(entry, value):
            first = self.premises.literals.size
            self._explain(domains.variable_at(entry), value, reason, entry)
            self.cache.keep(entry, value, first)

    def explain_conflict(self) -> None:
        """True literals that cannot all hold."""
        domains = self.domains
        variable = domains.conflict_variable
        reason = domains.conflict_reason
        value = domains.conflict_value
        if reason < 0 and (kind_of(reason) == LAZY or kind_of(reason) == EDGE):
            value = domains.upper(variable) + 1
        self._explain(variable, value, reason, domains.end)
        self.premises.add_upper(variable, value - 1)

    def mark_used(self, reason: i64, time: i64) -> None:
        """Protect the clause behind a reason, if there is one, from clean-up."""
        if reason < 0 and kind_of(reason) == CLAUSE:
            self.engine.clauses.arena.items[payload_of(reason) + LAST_USE] = time

    def _explain(self, variable: i64, value: i64, reason: i64, entry: i64) -> None:
        premises = self.premises
        if reason >= 0:
            premises.add(reason)
            return
        kind = kind_of(reason)
        payload = payload_of(reason)
        if kind == EDGE:
            differences = self.engine.differences
            premises.add(differences.guards[payload])
            premises.add_lower(differences.sources[payload], value - differences.weights[payload])
        elif kind == CLAUSE:
            arena = self.engine.clauses.arena.items
            for place in range(payload + LITERALS, payload + LITERALS + arena[payload + SIZE]):
                if variable_of(arena[place]) != variable:
                    premises.add(negation(arena[place]))
        elif kind == BROKEN_EDGE:
            self._explain_broken_edge(payload, entry)
        elif kind == LAZY:
            propagator = self.engine.propagators[propagator_in(payload)]
            self.domains.work += propagator.cost
            propagator.explain(premises, detail_in(payload), value, entry)
        elif kind == STORED:
            store = self.domains.store.items
            for place in range(payload + 1, store[payload], 2):
                premises.add_lower(store[place], store[place + 1])
        elif kind == HOLES:
            old = self.domains.lower_before(variable, entry)
            premises.add_lower(variable, old)
            for hole in range(old, value):
                premises.add_lacks(unsigned(variable), -hole if variable & 1 else hole)
        elif kind == FIXED:
            premises.add_lower(payload, self.domains.lower(payload))
            premises.add_upper(payload, self.domains.lower(payload))
        elif kind == REMOVED_BOUND:
            store = self.domains.store.items
            premises.add_lower(variable, store[payload + 1])
            self._explain(variable, value, store[payload], entry)

    def _explain_broken_edge(self, edge: i64, entry: i64) -> None:
        """The source's bound had just moved, so it takes the slack and may date from earlier."""
        differences = self.engine.differences
        target = differences.target(edge)
        upper = self.domains.upper_before(target, entry)
        self.premises.add_upper(target, upper)
        self.premises.add_lower(differences.sources[edge], upper + 1 - differences.weights[edge])
