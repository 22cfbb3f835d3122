"""The propagation loop: it tells constraints of changes until none is left."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.creep import refute_creep
from unanim.native.kernel.domains import WATCHED, Domains
from unanim.native.kernel.inline.clauses import Clauses
from unanim.native.kernel.inline.differences import Differences
from unanim.native.kernel.inline.disequalities import Disequalities
from unanim.native.kernel.literals import NONE, unsigned
from unanim.native.kernel.propagator import Propagator
from unanim.native.kernel.reasons import detail_in, propagator_in, with_propagator
from unanim.native.kernel.schedule import Schedule
from unanim.native.kernel.trail import ENTRY
from unanim.native.support.buffers import padded_lists

CONSISTENT: Final = 0
CONFLICT: Final = 1
PAUSED: Final = 2

NEVER: Final = 1 << 62
ENTRY_WORK: Final = 6
CREEP_RUNS: Final = 256
"""So many propagator runs without a fixpoint suggest that bounds are creeping."""


@final
class Engine:
    """Domains and the constraints on them. Constraints are added at the root."""

    def __init__(self, learning: bool) -> None:
        domains = Domains(learning)
        self.domains: Final = domains
        self.clauses: Final = Clauses(domains)
        self.differences: Final = Differences(domains)
        self.disequalities: Final = Disequalities(domains)
        self.propagators = vec[Propagator]()
        self.schedule: Final = Schedule()
        # A subscription packs a tag and a propagator; the lists are indexed by signed variable.
        self.on_rise = vec[vec[i64]]()
        self.on_fix = vec[vec[i64]]()
        self.on_loss = vec[vec[i64]]()
        self.next_entry: i64 = 0
        self.pause_at: i64 = NEVER
        """The value of `domains.work` at which `propagate` pauses."""
        self.propagations: i64 = 0
        self.lasting_edges: i64 = NONE

    def add(self, propagator: Propagator) -> None:
        """Take a propagator, before its subscriptions, and schedule its first run."""
        self.register(propagator)
        self.schedule.add(propagator.number)

    def register(self, propagator: Propagator) -> None:
        """Let a propagator give lazy reasons."""
        propagator.number = len(self.propagators)
        self.propagators = append(self.propagators, propagator)
        self.schedule.register(propagator.priority)

    def watch_lower(self, variable: i64, propagator: Propagator, tag: i64 = NONE) -> None:
        """Run `propagator` when the bound rises; with a tag, only if its `notify` agrees."""
        self.domains.has_listeners[variable] = True
        self.on_rise = subscribed(self.on_rise, variable, propagator, tag)

    def watch_bounds(self, variable: i64, propagator: Propagator, tag: i64 = NONE) -> None:
        self.watch_lower(variable, propagator, tag)
        self.watch_lower(variable ^ 1, propagator, tag)

    def watch_fixing(self, variable: i64, propagator: Propagator, tag: i64 = NONE) -> None:
        self.domains.has_listeners[variable] = self.domains.has_listeners[variable ^ 1] = True
        self.on_fix = subscribed(self.on_fix, unsigned(variable), propagator, tag)

    def watch_domain(self, variable: i64, propagator: Propagator, tag: i64 = NONE) -> None:
        """Run `propagator` when any value goes. To hear of holes, track the variable first."""
        if self.domains.is_tracked(variable):
            states = self.domains.watch_states
            states[variable >> 1] = max(states[variable >> 1], WATCHED)
            self.on_loss = subscribed(self.on_loss, variable, propagator, tag)
        else:
            self.watch_bounds(variable, propagator, tag)

    def propagate(self) -> i64:
        """Run to a fixpoint (`CONSISTENT`) or a `CONFLICT`, or until `PAUSED` for the clock."""
        domains = self.domains
        schedule = self.schedule
        creep_check_at = self._next_creep_check()
        while True:
            while self.next_entry < domains.end:
                variable = domains.variable_at(self.next_entry)
                self.next_entry += ENTRY
                if not self._announce(variable):
                    return CONFLICT
                if domains.work > self.pause_at:
                    return PAUSED
            changed = domains.changed
            while changed.size > 0:
                variable = changed.pop()
                domains.watch_states[variable >> 1] = WATCHED
                self._wake(self.on_loss[variable], 0)
            if domains.level == 0 and (schedule.size == 0 or domains.end > 1 << 16):
                domains.forget_root_history()
                self.next_entry = 0
            if schedule.size == 0:
                if domains.work < schedule.alarm:
                    return CONSISTENT
                schedule.add(schedule.sleeper)
            if domains.work > self.pause_at:
                return PAUSED
            propagator = self.propagators[schedule.take()]
            self.propagations += 1
            domains.work += propagator.cost
            if not propagator.propagate():
                propagator.cancel()
                return CONFLICT
            if self.propagations > creep_check_at:
                creep_check_at = self._next_creep_check()
                if refute_creep(domains, self.differences, self.propagators):
                    return CONFLICT

    def _next_creep_check(self) -> i64:
        return self.propagations + CREEP_RUNS + min(4 * len(self.propagators), 16 * CREEP_RUNS)

    def _announce(self, variable: i64) -> bool:
        domains = self.domains
        old = domains.announced[variable]
        new = domains.lower(variable)
        if old == new:
            return True
        domains.announced[variable] = new
        domains.work += ENTRY_WORK
        if self.clauses.watches(variable) and not self.clauses.propagate(variable, old, new):
            return False
        if not domains.has_listeners[variable]:
            return True
        if self.differences.watches(variable) and not self.differences.propagate(
            variable, old, new
        ):
            return False
        if variable < len(self.on_rise) and len(self.on_rise[variable]) > 0:
            self._wake(self.on_rise[variable], new - old)
        # Of two bounds that meet, the one announced last announces the fixing.
        if new != -domains.announced[variable ^ 1]:
            return True
        variable = unsigned(variable)
        if variable < len(self.on_fix) and len(self.on_fix[variable]) > 0:
            self._wake(self.on_fix[variable], 0)
        return not self.disequalities.watches(variable) or self.disequalities.propagate(variable)

    def _wake(self, subscriptions: vec[i64], gain: i64) -> None:
        self.domains.work += 2 * len(subscriptions)
        for subscription in subscriptions:
            number = propagator_in(subscription)
            tag = detail_in(subscription)
            if tag == NONE or self.propagators[number].notify(tag, gain):
                self.schedule.add(number)

    def backtrack(self, level: i64) -> None:
        """Return to the fixpoint of an earlier level."""
        domains = self.domains
        if level >= domains.level:
            return
        while self.schedule.size > 0:
            self.propagators[self.schedule.take()].cancel()
        while domains.changed.size > 0:
            domains.watch_states[domains.changed.pop() >> 1] = WATCHED
        domains.undo_to(level)
        self.next_entry = domains.end

    def begin_excursion(self) -> None:
        """Leave the root for decisions, unguarded differences and learning that will not last."""
        self.lasting_edges = len(self.differences.sources)
        self.domains.open_level()

    def end_excursion(self) -> None:
        self.domains.drop_floor()
        self.backtrack(0)
        self.clauses.forget_learned()
        if self.lasting_edges != NONE:
            self.differences.truncate(self.lasting_edges)
        self.lasting_edges = NONE


def subscribed(
    lists: vec[vec[i64]], variable: i64, propagator: Propagator, tag: i64
) -> vec[vec[i64]]:
    lists = padded_lists(lists, variable + 1)
    lists[variable] = append(lists[variable], with_propagator(tag, propagator.number))
    return lists
