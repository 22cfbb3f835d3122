"""Probing: tries both sides of a variable at the root, and keeps what follows either way.

What one side of a Boolean implies through longer clauses is kept as a binary clause, which also
propagates backwards (hyper-binary resolution, Bacchus and Winter 2003).
"""

from typing import Final, final

from mypy_extensions import i64

from unanim.native.kernel.engine import CONFLICT, CONSISTENT, NEVER, Engine
from unanim.native.kernel.literals import at_least, negation, value_of, variable_of
from unanim.native.kernel.reasons import LAZY, NO_REASON, kind_of
from unanim.native.kernel.trail import ENTRY
from unanim.native.support.buffers import Stack

MAX_PROBE_WORK: Final = 1 << 20
RESOLUTION_DELAY: Final = 1 << 25
"""Short searches took about 8% more conflicts with resolvents than without."""
RESOLVENTS_PER_PROBE: Final = 256
MAX_RESOLVENTS: Final = 100_000


@final
class Prober:
    """Goes round the variables, a little at each restart, and seldom while it finds nothing."""

    def __init__(self, engine: Engine, objective: i64) -> None:
        self.engine = engine
        self.domains = engine.domains
        self.objective = objective
        self.next_variable: i64 = 0
        self.resume_at: i64 = MAX_PROBE_WORK
        self.rest: i64 = 8
        """How many times its own work it waits before the next turn."""
        self.implied = Stack()
        self.resolvents = Stack()
        self.spare_resolvents: i64 = 0
        self.resolve_at: i64 = RESOLUTION_DELAY
        """One round looks for resolvents, since a second would find few."""

    def take_turn(self) -> bool:
        """At a root fixpoint; False if it proves that no solution is left."""
        domains = self.domains
        start = domains.work
        if start >= self.resolve_at:
            self.resolve_at = NEVER
            self.spare_resolvents = MAX_RESOLVENTS
            self.next_variable = 0
        elif start < self.resume_at:
            return True
        pause_at = self.engine.pause_at
        self.engine.pause_at = start + MAX_PROBE_WORK
        state: i64 = CONSISTENT
        facts: i64 = 0
        spare = self.spare_resolvents
        for _step in range(len(domains.roles)):
            if state != CONSISTENT or domains.work > start + (MAX_PROBE_WORK >> 2):
                break
            domains.work += 1
            variable = self.next_variable = (self.next_variable + 2) % len(domains.lowers)
            if variable == 0:
                spare = self.spare_resolvents = 0
            if domains.is_fixed(variable) or variable >> 1 == self.objective >> 1:
                continue
            lower = domains.lower(variable)
            if not self._probe(at_least(variable, (lower + domains.upper(variable) + 1) >> 1)):
                state = CONFLICT
            elif domains.end > 0:
                facts += 1
                state = self.engine.propagate()
        if self.spare_resolvents < spare:
            self.rest = 2
        else:
            self.rest = i64(8) if facts > 0 else min(2 * self.rest, 256)
        self.resume_at = domains.work + self.rest * (domains.work - start)
        self.engine.pause_at = pause_at
        return state != CONFLICT

    def _probe(self, literal: i64) -> bool:
        domains = self.domains
        implied = self.implied
        implied.clear()
        self.resolvents.clear()
        if self._fails(literal):
            return domains.make_true(negation(literal), NO_REASON)
        for entry in range(0, domains.end, ENTRY):
            variable = domains.variable_at(entry)
            if domains.latest[variable] == entry and variable != self.objective:
                implied.push(at_least(variable, domains.lower(variable)))
        self.engine.backtrack(0)
        if self._fails(negation(literal)):
            return domains.make_true(literal, NO_REASON)
        for place in range(implied.size):
            variable = variable_of(implied.items[place])
            weaker = min(value_of(implied.items[place]), domains.lower(variable))
            implied.items[place] = at_least(variable, weaker)
        self.engine.backtrack(0)
        for place in range(implied.size):
            if not domains.make_true(implied.items[place], NO_REASON):
                return False
        resolvents = self.resolvents
        for place in range(0, resolvents.size, 2):
            if not self.engine.clauses.add([resolvents.items[place], resolvents.items[place + 1]]):
                return False
            domains.work += 20
        return True

    def _fails(self, literal: i64) -> bool:
        """Assume the literal; if that fails, take it back."""
        self.domains.open_level()
        self.domains.make_true(literal, NO_REASON)
        if self.engine.propagate() != CONFLICT:
            if self.spare_resolvents > 0 and self._is_boolean(variable_of(literal)):
                self._note_resolvents(literal)
            return False
        self.engine.backtrack(0)
        return True

    def _note_resolvents(self, literal: i64) -> None:
        """A literal as reason is a binary clause already, and a sum would give too many."""
        domains = self.domains
        last = max(self.spare_resolvents - RESOLVENTS_PER_PROBE, 0)
        for entry in range(ENTRY, domains.end, ENTRY):
            if self.spare_resolvents == last:
                return
            reason = domains.reason_at(entry)
            variable = domains.variable_at(entry)
            if reason < 0 and kind_of(reason) != LAZY and self._is_boolean(variable):
                consequence = at_least(variable, domains.lower(variable))
                self.resolvents.push_pair(negation(literal), consequence)
                self.spare_resolvents -= 1

    def _is_boolean(self, variable: i64) -> bool:
        root_lowers = self.domains.root_lowers
        return root_lowers[variable] + root_lowers[variable ^ 1] == -1
