"""All-different and cardinality at domain strength."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.domains import Domains
from unanim.native.kernel.literals import NONE
from unanim.native.kernel.reasons import NO_REASON
from unanim.native.propagators.distinct.assignment import Assignment, exclude, has
from unanim.native.propagators.distinct.components import Components
from unanim.native.propagators.filters import Filter, gain_among
from unanim.native.support.bits import WORD

FREELY: Final = -2
"""In place of a count: any number of members may take the value."""


@final
class ValueFlow(Filter):
    """Each value of `variable + offset` is taken at most once, or as often as its count allows.

    Domain-consistent on the members (Régin 1994 and 1996). Given one assignment, a member can
    move to another value only if, by further moves, the two values lie on a cycle. The cycles are
    the strong components of a graph of values, plus a sink that trades spare room for surplus.
    Everything works on bitsets, so a run takes one step for each member, value and word.
    """

    def __init__(
        self, domains: Domains, variables: vec[i64], offsets: vec[i64], first: i64, width: i64
    ) -> None:
        """The members' values must lie in `range(first, first + width)`."""
        super().__init__(domains, (12 + 4 * (width // WORD)) * (len(variables) + width))
        self.variables = variables
        self.offsets = offsets
        self.first = first
        self.width = width
        self.counts = vec[i64]()
        """Optionally for each value, the variable that counts it, `FREELY` or `NONE`."""
        self.state: Components | None = None
        """Made by the first run, which an easy problem never reaches."""
        self.is_settled = False
        """Whether the domains as last seen allow no pruning."""
        self.has_pruned = False
        self.most_confined: i64 = 0
        """The most free members in one reason of this run."""

    def propagate(self) -> bool:
        domains = self.domains
        state = self.state
        if state is None:
            state = self.state = Components(Assignment(len(self.variables), self.width))
        assignment = state.assignment
        if not self._read(assignment) and self.is_settled:
            return True
        self.has_pruned = False
        self.most_confined = 0
        if assignment.repair():
            state.find()
            self.is_settled = self._prune(state)
        else:
            self.is_settled = domains.fail(self._reason(assignment))
        domains.work += self.cost + assignment.take_work()
        if self.has_pruned or not self.is_settled:
            self._estimate_gain()
        return self.is_settled

    def _estimate_gain(self) -> None:
        """Search soon finds by itself a Hall set of few free members, or of all but a few.

        Without learning, only failures work out their Hall sets, so only they gain.
        """
        free = self.domains.count_free(self.variables)
        count = self.most_confined
        if self.is_settled:
            count = min(count, free - count)
        self.note_gain(gain_among(count), free, len(self.variables))

    def _read(self, assignment: Assignment) -> bool:
        """Copy the domains and the counts' bounds, and say whether any has changed."""
        domains = self.domains
        variables = self.variables
        rows = assignment.rows
        changes: i64 = 0
        place: i64 = 0
        for member in range(len(variables)):
            start = self.first - self.offsets[member]
            for number in range(assignment.words):
                word = domains.word_from(variables[member], start + number * WORD)
                changes |= word ^ rows[place]
                rows[place] = word
                place += 1
        counts = self.counts
        for value in range(len(counts)):
            count = counts[value]
            if count == FREELY:
                assignment.most[value] = len(variables) + 1
            elif count != NONE:
                changes |= domains.lower(count) ^ assignment.least[value]
                changes |= domains.upper(count) ^ assignment.most[value]
                assignment.least[value] = domains.lower(count)
                assignment.most[value] = domains.upper(count)
        domains.work += 2 * (place + len(counts))
        return changes != 0

    def _prune(self, state: Components) -> bool:
        domains = self.domains
        assignment = state.assignment
        doomed = state.doomed
        for place in range(0, doomed.size, 2):
            member = doomed.items[place]
            variable = self.variables[member]
            value = doomed.items[place + 1]
            component = state.components[value]
            if domains.learning and state.reasons[component] == NO_REASON:
                assignment.reach_from(value)
                state.reasons[component] = self._reason(assignment)
            named = value + self.first - self.offsets[member]
            if not domains.remove(variable, named, state.reasons[component]):
                return False
            if not domains.contains(variable, named):
                self.has_pruned = True
                exclude(assignment.rows, member * assignment.words * WORD + value)
        return True

    def _reason(self, assignment: Assignment) -> i64:
        """No further member fits the reached values: those that are confined to them fill them,
        or else the other values need all the rest.
        """
        domains = self.domains
        confined = assignment.confined
        free: i64 = 0
        for place in range(confined.size):
            if not domains.is_fixed(self.variables[confined.items[place]]):
                free += 1
        self.most_confined = max(self.most_confined, free)
        if not domains.learning:
            return NO_REASON
        reached = assignment.reached
        first = self.width
        last: i64 = 0
        domains.begin_reason()
        for value in range(self.width):
            is_reached = has(reached, value)
            if is_reached:
                first = min(first, value)
                last = value
            if value < len(self.counts) and self.counts[value] >= 0:
                if is_reached and not assignment.is_starving:
                    domains.because_upper(self.counts[value], assignment.most[value])
                elif assignment.is_starving and not is_reached:
                    domains.because_lower(self.counts[value], assignment.least[value])
        for place in range(confined.size):
            member = confined.items[place]
            if domains.is_fixed(self.variables[member]):
                domains.because_fixed(self.variables[member])
            else:
                self._because_confined(member, reached, first, last)
        domains.work += self.width + 2 * confined.size * max(last - first, 2)
        return domains.end_reason()

    def _because_confined(self, member: i64, values: vec[i64], first: i64, last: i64) -> None:
        domains = self.domains
        variable = self.variables[member]
        shift = self.first - self.offsets[member]
        if not domains.is_tracked(variable):
            domains.because_lower(variable, domains.lower(variable))
            domains.because_upper(variable, domains.upper(variable))
        else:
            domains.because_lower(variable, first + shift)
            domains.because_upper(variable, last + shift)
            for value in range(first + 1, last):
                if not has(values, value):
                    domains.because_lacks(variable, value + shift)
