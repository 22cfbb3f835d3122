"""Ties the relaxation to an engine, through a Boolean for each edge that may still be used."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.engine import Engine
from unanim.native.kernel.literals import NONE, at_most
from unanim.native.kernel.propagator import LAST, LINEAR, Propagator
from unanim.native.lp.solver import WHOLE
from unanim.native.specialists.tours.bounds.relaxation import FREE, UNUSED, USED, Relaxation
from unanim.native.specialists.tours.graph import TourGraph
from unanim.native.support.buffers import Stack, filled, padded_lists

RUN_WORK: Final = 1 << 20
MAX_REST_RATIO: Final = 4.0
REST_RATIO_PER_RUN: Final = 0.02


@final
class EdgeLinks(Propagator):
    """An edge is used exactly if one of the one or two arcs that it stands for is.

    Domain-consistent on each edge; a change of a successor takes time linear in its edges.
    """

    def __init__(
        self,
        engine: Engine,
        graph: TourGraph,
        relaxation: Relaxation,
        successors: vec[i64],
        uses: vec[i64],
    ) -> None:
        super().__init__(engine.domains, LINEAR, 4)
        self.relaxation = relaxation
        self.successors = successors
        self.uses = uses
        self.tails = vec[i64]()
        """Edge `e` stands for the arcs `2 * e` and `2 * e + 1`; one that cannot be has `NONE`."""
        self.heads = vec[i64]()
        self.edges_from = padded_lists(vec[vec[i64]](), len(successors))
        self.waiting = Stack()
        """Cities, and after their numbers edges, that have changed."""
        self.is_waiting = filled(len(successors) + len(uses), 0)
        engine.add(self)
        for edge in range(len(uses)):
            first = relaxation.tails[edge]
            second = relaxation.heads[edge]
            self._add_arc(edge, graph.leaves[first], graph.enters[second])
            self._add_arc(edge, graph.leaves[second], graph.enters[first])
            if graph.mates[first] != second:
                engine.watch_fixing(uses[edge], self, len(successors) + edge)
        for city in range(len(successors)):
            engine.watch_domain(successors[city], self, city)
            self.notify(city, 0)

    def _add_arc(self, edge: i64, tail: i64, head: i64) -> None:
        exists = tail != NONE and head != NONE and tail != head
        self.tails = append(self.tails, tail if exists else i64(NONE))
        self.heads = append(self.heads, head)
        if exists:
            self.edges_from[tail] = append(self.edges_from[tail], edge)

    def favourite_head(self, city: i64) -> i64:
        """The possible successor whose edge the relaxation uses most, if it uses any."""
        favourite: i64 = NONE
        most = WHOLE
        for edge in self.edges_from[city]:
            arc = 2 * edge + i64(self.tails[2 * edge] != city)
            if self.relaxation.value(edge) > most and self._is_possible(arc):
                favourite = self.heads[arc]
                most = self.relaxation.value(edge)
        return favourite

    def notify(self, tag: i64, gain: i64) -> bool:
        if not self.is_waiting[tag]:
            self.is_waiting[tag] = 1
            self.waiting.push(tag)
        return True

    def cancel(self) -> None:
        while self.waiting.size > 0:
            self.is_waiting[self.waiting.pop()] = 0

    def propagate(self) -> bool:
        cities = len(self.successors)
        while self.waiting.size > 0:
            tag = self.waiting.pop()
            self.is_waiting[tag] = 0
            if tag >= cities:
                if not self._check(tag - cities):
                    return False
                continue
            for edge in self.edges_from[tag]:
                if not self._check(edge):
                    return False
        return True

    def _check(self, edge: i64) -> bool:
        domains = self.domains
        domains.work += 6
        use = self.uses[edge]
        possible: i64 = 0
        arc: i64 = NONE
        for candidate in range(2 * edge, 2 * edge + 2):
            if self._is_possible(candidate):
                possible += 1
                arc = candidate
                if not self._follow(use, candidate):
                    return False
        if possible == 0 and domains.upper(use) == 1:
            self._begin_reason_with_lacks(edge)
            return domains.set_upper(use, 0, domains.end_reason())
        if possible != 1 or domains.lower(use) == 0:
            return True
        successor = self.successors[self.tails[arc]]
        if domains.is_fixed(successor):
            return True
        self._begin_reason_with_lacks(edge)
        domains.because_lower(use, 1)
        return domains.fix(successor, self.heads[arc], domains.end_reason())

    def _is_possible(self, arc: i64) -> bool:
        tail = self.tails[arc]
        return tail != NONE and self.domains.contains(self.successors[tail], self.heads[arc])

    def _follow(self, use: i64, arc: i64) -> bool:
        """A possible arc goes with its edge, and once it is fixed, its edge is used."""
        domains = self.domains
        successor = self.successors[self.tails[arc]]
        if domains.upper(use) == 0:
            return domains.remove(successor, self.heads[arc], at_most(use, 0))
        if domains.is_fixed(successor):
            return domains.set_lower(use, 1, domains.fixing_reason(successor))
        return True

    def _begin_reason_with_lacks(self, edge: i64) -> None:
        self.domains.begin_reason()
        for arc in range(2 * edge, 2 * edge + 2):
            if self.tails[arc] != NONE and not self._is_possible(arc):
                self.domains.because_lacks(self.successors[self.tails[arc]], self.heads[arc])


@final
class TourBound(Propagator):
    """`length` is at least the relaxation's bound, and edges whose reduced costs exceed the gap
    are fixed (Focacci, Lodi and Milano 1999).

    Engines may share a relaxation, as each run first copies the states of its own edges.
    The premises are the fixed edges that the multipliers would rather have the other way.
    """

    def __init__(self, engine: Engine, relaxation: Relaxation, uses: vec[i64], length: i64) -> None:
        super().__init__(engine.domains, LAST, 10)
        self.schedule = engine.schedule
        self.relaxation = relaxation
        self.uses = uses
        self.length = length
        self.solved_for: i64 = NONE
        """The upper bound of `length` at the last full run, unless the solution has moved since."""
        self.least: i64 = 0
        self.is_midway = False
        self.patience: i64 = 1
        self.max_rest_ratio = MAX_REST_RATIO
        self.rest_ratio = 0.0
        """While learning: the work left to others after a run, for each unit of its own."""
        self.rests_until: i64 = 0
        engine.add(self)
        engine.watch_lower(length ^ 1, self)
        for use in uses:
            engine.watch_fixing(use, self)

    def cancel(self) -> None:
        self.is_midway = False
        self.solved_for = NONE

    def copy_states(self) -> None:
        domains = self.domains
        relaxation = self.relaxation
        uses = self.uses
        states = relaxation.states
        domains.work += len(uses)
        for edge in range(len(uses)):
            state: i64 = FREE
            if domains.is_fixed(uses[edge]):
                state = UNUSED + domains.lower(uses[edge])
            if state != states[edge]:
                change = abs(relaxation.value(edge) - float(state - UNUSED))
                if states[edge] != FREE or change > WHOLE:
                    self.solved_for = NONE
                relaxation.set_state(edge, state)

    def propagate(self) -> bool:
        domains = self.domains
        relaxation = self.relaxation
        if domains.work < self.rests_until and domains.level > 0 and not self.is_midway:
            self.solved_for = NONE
            return True
        longest = domains.upper(self.length)
        self.copy_states()
        if self.solved_for == longest and domains.lower(self.length) >= self.least:
            return True
        if not self.is_midway:
            relaxation.begin(self.patience, tries=1)
        start = domains.work
        self.is_midway = True
        while self.is_midway and domains.work < start + RUN_WORK:
            self.is_midway = not relaxation.advance(longest)
            domains.work += relaxation.take_work()
        if self.is_midway:
            self.schedule.add(self.number)
            return True
        if domains.learning:
            self._rest(domains.work - start, relaxation.least_length() > longest)
        self.solved_for = longest
        least = self.least = min(relaxation.least_length(), longest + 1)
        if least > domains.lower(self.length):
            self._begin_reason(relaxation.bound - (least - 1) * relaxation.scale - 1)
            if not domains.set_lower(self.length, least, domains.end_reason()):
                return False
        self._fix_costly_edges(longest * relaxation.scale - relaxation.bound)
        return True

    def _rest(self, work: i64, has_failed: bool) -> None:
        """Where side constraints cause the conflicts, leave most of the time to them."""
        self.rest_ratio = (
            0.25 * self.rest_ratio
            if has_failed
            else min(self.rest_ratio + REST_RATIO_PER_RUN, self.max_rest_ratio)
        )
        self.rests_until = self.domains.work + int(self.rest_ratio * float(work))

    def _fix_costly_edges(self, gap: i64) -> None:
        domains = self.domains
        relaxation = self.relaxation
        reason: i64 = 0
        has_reason = False
        domains.work += len(self.uses)
        for edge in range(len(self.uses)):
            reduced = relaxation.reduced[edge]
            if relaxation.states[edge] != FREE or -gap <= reduced <= gap:
                continue
            if not has_reason:
                self._begin_reason(0)
                domains.because_upper(self.length, domains.upper(self.length))
                reason = domains.end_reason()
                has_reason = True
            domains.fix(self.uses[edge], i64(reduced < 0), reason)

    def _begin_reason(self, spare: i64) -> None:
        """Leave out premises as long as the bound loses no more than `spare` by it."""
        domains = self.domains
        relaxation = self.relaxation
        domains.begin_reason()
        if not domains.learning:
            return
        domains.work += 2 * len(self.uses)
        for edge in range(len(self.uses)):
            state = relaxation.states[edge]
            worth = relaxation.reduced[edge] if state == USED else -relaxation.reduced[edge]
            signed = self.uses[edge] if state == USED else self.uses[edge] ^ 1
            if state == FREE or worth <= 0 or domains.root_lowers[signed] == domains.lower(signed):
                continue
            if worth <= spare:
                spare -= worth
            else:
                domains.because_lower(signed, domains.lower(signed))
