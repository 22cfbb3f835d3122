"""Guarded differences `guard => source + weight <= target`, run as a graph.

Bounds-consistent. Raising bounds along edges in trail order is the Bellman-Ford algorithm, and a
cycle among the edges that made the current bounds is a positive cycle (Cherkassky and Goldberg
1999), which would otherwise creep through the whole width of a domain.
"""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.domains import Domains
from unanim.native.kernel.literals import NONE, TRUE, negation, value_of, variable_of
from unanim.native.kernel.reasons import BROKEN_EDGE, EDGE, kind_of, make_reason, payload_of
from unanim.native.support.bits import mask_if_less
from unanim.native.support.buffers import padded_lists

MAX_MAGNITUDE: Final = 1 << 61
"""Bounds and weights below this cannot overflow when added."""

# The fields of an edge in the list of its source.
TARGET: Final = 0
WEIGHT: Final = 1
GUARD: Final = 2
NUMBER: Final = 3
FIELDS: Final = 4


@final
class Differences:
    """Each difference is two edges: an even one, and its mirror between the negated variables."""

    def __init__(self, domains: Domains) -> None:
        self.domains = domains
        self.sources = vec[i64]()
        self.weights = vec[i64]()
        self.guards = vec[i64]()
        self.outgoing = vec[vec[i64]]()
        self.guarded = vec[vec[i64]]()
        """For a signed variable, the even edges whose guard is a bound on it."""
        self.node_count: i64 = 0
        self.raises_since_check: i64 = 0

    def add(self, guard: i64, source: i64, weight: i64, target: i64) -> bool:
        """At the root, add a difference; False if it is violated."""
        domains = self.domains
        if domains.is_false(guard) or domains.upper(source) + weight <= domains.lower(target):
            return True
        edge = len(self.sources)
        if len(self.outgoing) < len(domains.lowers):
            self.outgoing = padded_lists(self.outgoing, len(domains.lowers))
            self.guarded = padded_lists(self.guarded, len(domains.lowers))
        if domains.is_true(guard):
            guard = TRUE
        else:
            domains.has_listeners[variable_of(guard)] = True
            self.guarded[variable_of(guard)] = append(self.guarded[variable_of(guard)], edge)
        self._add_edge(guard, source, weight, target)
        self._add_edge(guard, target ^ 1, weight, source ^ 1)
        if guard == TRUE:
            return self._relax(edge) and self._relax(edge + 1)
        if domains.lower(source) + weight > domains.upper(target):
            return domains.make_true(negation(guard), make_reason(BROKEN_EDGE, edge))
        return True

    def _add_edge(self, guard: i64, source: i64, weight: i64, target: i64) -> None:
        edges = self.outgoing[source]
        if len(edges) == 0:
            self.node_count += 1
            self.domains.has_listeners[source] = True
        edges = append(append(append(edges, target), weight), guard)
        self.outgoing[source] = append(edges, len(self.sources))
        self.sources = append(self.sources, source)
        self.weights = append(self.weights, weight)
        self.guards = append(self.guards, guard)

    def truncate(self, count: i64) -> None:
        """Remove the edges after the first `count`. They have no guards, and are no reasons."""
        if count == len(self.sources):
            return
        for edge in range(count, len(self.sources)):
            source = self.sources[edge]
            edges = self.outgoing[source]
            self.outgoing[source] = edges[: len(edges) - FIELDS]
            if len(edges) == FIELDS:
                self.node_count -= 1
        self.sources = self.sources[:count]
        self.weights = self.weights[:count]
        self.guards = self.guards[:count]
        self.domains.work += count >> 1

    def target(self, edge: i64) -> i64:
        return self.sources[edge ^ 1] ^ 1

    def watches(self, variable: i64) -> bool:
        return variable < len(self.outgoing)

    def propagate(self, variable: i64, old: i64, new: i64) -> bool:
        """Act on the rise of `variable` from `old` to `new`, as a guard and as a source."""
        domains = self.domains
        for edge in self.guarded[variable]:
            switched_on = old < value_of(self.guards[edge]) <= new
            if switched_on and not (self._relax(edge) and self._relax(edge + 1)):
                return False
        edges = self.outgoing[variable]
        if len(edges) == 0:
            return True
        lowers = domains.lowers
        domains.work += len(edges) >> 1
        for place in range(0, len(edges), FIELDS):
            target = edges[place + TARGET]
            bound = new + edges[place + WEIGHT]
            guard = edges[place + GUARD]
            is_on = mask_if_less(value_of(guard) - 1, lowers[variable_of(guard)])
            is_off = mask_if_less(-lowers[variable_of(guard) ^ 1], value_of(guard))
            # An edge that is on acts past the target's lower bound; an open one, past its upper.
            limit = (lowers[target] & is_on) | (-lowers[target ^ 1] & ~is_on)
            if mask_if_less(limit, bound) & ~is_off == 0:
                continue
            if is_on != 0:
                if not domains.set_lower(target, bound, make_reason(EDGE, edges[place + NUMBER])):
                    return False
                self.raises_since_check += 1
            else:
                domains.make_true(negation(guard), make_reason(BROKEN_EDGE, edges[place + NUMBER]))
        if self.raises_since_check > 2 * self.node_count:
            self.raises_since_check = 0
            return self._has_no_cycle_behind(variable)
        return True

    def _relax(self, edge: i64) -> bool:
        bound = self.domains.lower(self.sources[edge]) + self.weights[edge]
        return self.domains.set_lower(self.target(edge), bound, make_reason(EDGE, edge))

    def _edge_that_raised(self, variable: i64) -> i64:
        entry = self.domains.latest[variable]
        if entry == NONE:
            return NONE
        reason = self.domains.reason_at(entry)
        return payload_of(reason) if reason < 0 and kind_of(reason) == EDGE else i64(NONE)

    def _has_no_cycle_behind(self, variable: i64) -> bool:
        for _step in range(self.node_count):
            edge = self._edge_that_raised(variable)
            if edge == NONE:
                return True
            variable = self.sources[edge]
        # A walk through more nodes than there are has ended on a cycle.
        domains = self.domains
        domains.begin_reason()
        start = variable
        while True:
            edge = self._edge_that_raised(variable)
            domains.because(self.guards[edge])
            variable = self.sources[edge]
            if variable == start:
                return domains.fail(domains.end_reason())
