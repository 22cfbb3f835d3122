"""Runs local search, and offers its tours to the incumbent."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.settings import Settings
from unanim.native.specialists.tours.bounds.relaxation import Relaxation
from unanim.native.specialists.tours.costs import EVERY_CITY, FORBIDDEN, ArcCosts
from unanim.native.specialists.tours.graph import TourGraph
from unanim.native.specialists.tours.local_search import LocalSearch
from unanim.native.support.randomness import Random
from unanim.native.workers.incumbent import Incumbent

NEIGHBOURS: Final = 6
IDLE_KICKS_PER_NODE: Final = 3
OFFER_WORK_PER_ARC: Final = 30


@final
class TourHeuristic:
    """Looks for the shortest tour, until side constraints refuse one. From then on it kicks the
    incumbent's tour instead, and offers each new local optimum that is short enough.
    """

    def __init__(
        self, successors: list[int], arcs: ArcCosts, graph: TourGraph, settings: Settings
    ) -> None:
        self.successors = successors
        self.arcs = arcs
        self.settings = settings
        self.random = Random(settings.seed)
        self.graph = graph
        self.search = self._new_search(graph)
        self.guide: Relaxation | None = None
        self.offered_length: i64 = FORBIDDEN
        self.is_constrained = False
        self.tried: set[int] = set()
        """The fingerprints of the tours that were offered."""
        self.followed = 0
        """The number of the improvement whose tour the search is on."""
        self.kicks: i64 = 0
        self.idle_kicks: i64 = 0
        """The kicks since the current tour last got shorter."""
        self.offers: i64 = 0
        self.work: i64 = 0

    def take_work(self) -> i64:
        work = self.work + self.search.take_work()
        self.work = 0
        return work

    def restart(self) -> None:
        """Start from the guide's solution, wherever in its tree an engine has left it."""
        search = self.search
        guide = self.guide
        self.idle_kicks = 0
        if guide is not None and self.graph is search.graph:
            search.restart(guide.ranked_edges(NEIGHBOURS))
        else:
            search.restart(search.neighbours)

    def kick(self, incumbent: Incumbent) -> None:
        search = self.search
        solution = incumbent.solution if self.is_constrained else None
        if solution is None:
            if self.idle_kicks > IDLE_KICKS_PER_NODE * search.graph.size:
                self.restart()
        elif self.followed < incumbent.improvements:
            self.followed = incumbent.improvements
            tour = vec[i64]([solution[successor] for successor in self.successors])
            search.start_from(search.graph.order(tour))
        self.kicks += 1
        before = search.length
        search.kick()
        if self.is_constrained and solution is None:
            # Local optima are much alike, so any tour that differs is worth a try.
            self._offer(incumbent, search.ring.order)
        search.descend()
        self.idle_kicks = i64(0) if search.length < before else self.idle_kicks + 1
        if self.is_constrained and search.length <= self.arcs.longest_below(incumbent.objective):
            self._offer(incumbent, search.ring.order)
        if solution is not None or search.length > before:
            search.undo_kick(before)

    def offer_best(self, incumbent: Incumbent) -> None:
        search = self.search
        if self.is_constrained or search.best_length >= self.offered_length:
            return
        self.offered_length = search.best_length
        if search.best_length > self.arcs.longest_below(incumbent.objective):
            return
        if not self._directions(search.best) and search.graph.size < 2 * self.arcs.size:
            # One-way arcs clash in both directions, so the search has to know of direction.
            self.search = self._new_search(TourGraph(self.arcs, EVERY_CITY))
            self.offered_length = FORBIDDEN
            self.kicks = 0
        elif not self._offer(incumbent, search.best):
            self.is_constrained = True

    def _new_search(self, graph: TourGraph) -> LocalSearch:
        self.settings.checkpoint()
        search = LocalSearch(graph, graph.nearest(NEIGHBOURS), self.random)
        self.settings.checkpoint()
        search.restart(search.neighbours)
        return search

    def _directions(self, order: vec[i64]) -> list[vec[i64]]:
        """The successors, for each way round that uses no forbidden arc."""
        graph = self.search.graph
        tours = [graph.successors(order, False), graph.successors(order, True)]
        return [tour for tour in tours if len(tour) > 0 and self.arcs.allows(tour)]

    def _offer(self, incumbent: Incumbent, order: vec[i64]) -> bool:
        fingerprint: i64 = 0
        for place in range(len(order)):
            product = (order[place - 1] + 1009) * (order[place] + 1009)
            fingerprint += product * product % 2_147_483_647
        self.work += 4 * len(order)
        if fingerprint in self.tried:
            return False
        self.tried.add(fingerprint)
        self.offers += 1
        for tour in self._directions(order):
            self.work += OFFER_WORK_PER_ARC * len(tour) * len(tour)
            if incumbent.offer(dict(zip(self.successors, list(tour), strict=True))):
                return True
        return False
