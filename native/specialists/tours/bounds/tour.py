"""The relaxation of a single tour."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.lp.solver import WHOLE
from unanim.native.settings import Settings
from unanim.native.specialists.tours.bounds.cuts import Cut
from unanim.native.specialists.tours.bounds.relaxation import CutFinder, Relaxation
from unanim.native.specialists.tours.bounds.separation import Separator
from unanim.native.specialists.tours.bounds.support import ONE, Support
from unanim.native.specialists.tours.costs import FORBIDDEN
from unanim.native.specialists.tours.graph import TourGraph
from unanim.native.support.buffers import filled
from unanim.native.support.randomness import Random
from unanim.native.support.sorting import indices

FIRST_COLUMNS: Final = 4


@final
class TourCuts(CutFinder):
    """Each set of nodes is left twice (Dantzig, Fulkerson and Johnson 1954). That gives the bound
    of Held and Karp (1970), and on split cities at least the assignment bound; combs raise it.
    """

    def __init__(self, size: i64, random: Random) -> None:
        self.separator = Separator(size, random)

    def find(self, relaxation: Relaxation, longest: i64) -> list[Cut]:
        size = relaxation.size
        support = Support(size, indices(size), 2 * size)
        for place in range(relaxation.core.size):
            edge = relaxation.core.items[place]
            value = relaxation.value(edge)
            if value > WHOLE:
                support.add(relaxation.tails[edge], relaxation.heads[edge], round(value * ONE))
        relaxation.work += relaxation.core.size + support.cost()
        cuts = self.separator.subtours(support)
        if relaxation.is_priced and not cuts and relaxation.is_still_gaining(longest):
            cuts = self.separator.combs(support, relaxation.tries)
        relaxation.work += self.separator.work
        self.separator.work = 0
        return cuts


def relax_tour(graph: TourGraph, places: vec[i64], settings: Settings) -> Relaxation:
    """It starts on short edges, and on those of a tour that has its nodes at these places."""
    tails = vec[i64]()
    heads = vec[i64]()
    costs = vec[i64]()
    for tail in range(graph.size):
        for head in range(tail + 1, graph.size):
            if graph.cost(tail, head) != FORBIDDEN:
                tails = append(tails, tail)
                heads = append(heads, head)
                costs = append(costs, graph.cost(tail, head))
    random = Random(settings.seed)
    finder = TourCuts(graph.size, random)
    relaxation = Relaxation(
        filled(graph.size, 2), tails, heads, costs, [], finder, random, settings
    )
    nearest = graph.nearest(FIRST_COLUMNS)
    for edge in range(len(tails)):
        tail = tails[edge]
        head = heads[edge]
        apart = abs(places[tail] - places[head])
        is_on_tour = apart == 1 or apart == graph.size - 1
        if is_on_tour or nearest.has(tail, head) or nearest.has(head, tail):
            relaxation.admit(edge)
    relaxation.begin(patience=3, tries=2)
    relaxation.work += 10 * len(tails)
    return relaxation
