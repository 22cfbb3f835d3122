"""Branchers for a tour."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.domains import Domains
from unanim.native.kernel.literals import NONE
from unanim.native.search.branching import Brancher
from unanim.native.specialists.tours.bounds.relaxation import FREE, cutoff_for
from unanim.native.specialists.tours.costs import MAX_LENGTH, ArcCosts
from unanim.native.specialists.tours.propagators import EdgeLinks, TourBound
from unanim.native.support.buffers import floats

FRACTIONAL: Final = 0.001
MIN_GAIN: Final = 0.001
NEW_CANDIDATES: Final = 6
KNOWN_CANDIDATES: Final = 4
PROBE_PIVOTS: Final = 15


@final
class LengthBrancher(Brancher):
    """While the gap is wide, looks at short tours first, within a margin that doubles each time.

    Otherwise a depth-first search may stay for long among tours far above the bound.
    """

    def __init__(self, domains: Domains, length: i64) -> None:
        super().__init__(domains)
        self.length = length
        self.margin: i64 = 0

    def choose(self) -> bool:
        domains = self.domains
        if domains.level > 0:
            return False
        least = domains.lower(self.length)
        self.margin = min(max(2 * self.margin, least // 100 + 1), MAX_LENGTH)
        is_wide = 2 * self.margin < domains.upper(self.length) - least
        return is_wide and self.propose_at_least(self.length ^ 1, -least - self.margin)


@final
class EdgeBrancher(Brancher):
    """Branches on an edge that the relaxation uses in part, so a tour and its mirror image go
    together. Candidates are ranked by their past gains, and the best are tried for a few pivots
    (Applegate, Bixby, Chvátal and Cook 1995).
    """

    def __init__(self, bound: TourBound) -> None:
        super().__init__(bound.domains)
        self.bound = bound
        self.relaxation = bound.relaxation
        self.scores = floats(len(bound.uses), 0.0)
        """For each edge, what its last probes gave for the gap at the time; 0 before any."""

    def choose(self) -> bool:
        relaxation = self.relaxation
        if self.bound.solved_for == NONE:
            return False
        self.bound.copy_states()
        # Otherwise the first probe would move the values that the candidates were chosen by.
        relaxation.simplex.prepare()
        candidates: list[tuple[float, int]] = []
        for place in range(relaxation.core.size):
            edge = relaxation.core.items[place]
            value = relaxation.value(edge)
            if FRACTIONAL < value < 1.0 - FRACTIONAL and relaxation.states[edge] == FREE:
                candidates.append((-self._promise(edge, value), edge))
        self.domains.work += relaxation.core.size + 50 * len(candidates)
        candidates.sort()
        return self._choose_by_probing([edge for _promise, edge in candidates])

    def _promise(self, edge: i64, value: float) -> float:
        if self.scores[edge] > 0.0:
            return self.scores[edge] * value * (1.0 - value)
        return 1e30 * value * (1.0 - value) * float(self.relaxation.costs[edge] + 1)

    def _choose_by_probing(self, edges: list[int]) -> bool:
        relaxation = self.relaxation
        simplex = relaxation.simplex
        cutoff = cutoff_for(self.domains.upper(self.bound.length))
        best = 0.0
        fresh: i64 = 0
        known: i64 = 0
        for item in edges:
            edge: i64 = item
            if self.scores[edge] > 0.0:
                known += 1
                if known > KNOWN_CANDIDATES:
                    break
            else:
                fresh += 1
                if fresh > NEW_CANDIDATES:
                    continue
            column = relaxation.columns[edge]
            value = relaxation.value(edge)
            without = simplex.probe(column, 0.0, 0.0, cutoff, PROBE_PIVOTS) - simplex.objective
            using = simplex.probe(column, 1.0, 1.0, cutoff, PROBE_PIVOTS) - simplex.objective
            score = max(without, MIN_GAIN) * max(using, MIN_GAIN)
            self.scores[edge] = score / (value * (1.0 - value))
            if score > best:
                best = score
                if using <= without:
                    self.propose_at_least(self.bound.uses[edge], 1)
                else:
                    self.propose_at_least(self.bound.uses[edge] ^ 1, 0)
            if min(without, using) >= cutoff - simplex.objective:
                break
        self.domains.work += relaxation.take_work()
        return best > 0.0


@final
class PathBrancher(Brancher):
    """Extends the path from the first city, so that side constraints soon see its direction.

    It follows the relaxation where it can, and otherwise takes the cheapest arc.
    """

    def __init__(self, domains: Domains, successors: vec[i64], arcs: ArcCosts) -> None:
        super().__init__(domains)
        self.successors = successors
        self.arcs = arcs
        self.links: EdgeLinks | None = None

    def choose(self) -> bool:
        domains = self.domains
        size = len(self.successors)
        domains.work += 3 * size
        city: i64 = 0
        for _step in range(size):
            successor = self.successors[city]
            if not domains.is_fixed(successor):
                head = self.links.favourite_head(city) if self.links else i64(NONE)
                return self.propose_equal(successor, self._nearest(city) if head == NONE else head)
            city = domains.lower(successor)
        return False

    def _nearest(self, city: i64) -> i64:
        successor = self.successors[city]
        matrix = self.arcs.matrix
        start = city * self.arcs.size
        nearest = self.domains.lower(successor)
        for head in range(nearest + 1, self.domains.upper(successor) + 1):
            is_nearer = matrix[start + head] < matrix[start + nearest]
            if is_nearer and self.domains.contains(successor, head):
                nearest = head
        return nearest
