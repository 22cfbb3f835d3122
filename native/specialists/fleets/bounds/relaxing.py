"""The relaxation of a fleet's routes."""

from typing import Final, final

from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.settings import Settings
from unanim.native.specialists.fleets.bounds.budgets import edge_budgets
from unanim.native.specialists.fleets.bounds.capacity import CapacityCuts
from unanim.native.specialists.fleets.bounds.flows import Flows
from unanim.native.specialists.fleets.bounds.graph import RouteGraph
from unanim.native.specialists.fleets.bounds.paths import PathCuts
from unanim.native.specialists.tours.bounds.cuts import Cut
from unanim.native.specialists.tours.bounds.relaxation import CutFinder, Relaxation
from unanim.native.specialists.tours.graph import Shortlists
from unanim.native.support.buffers import filled
from unanim.native.support.randomness import Random

FIRST_COLUMNS: Final = 5
ROOT_PATIENCE: Final = 30
ROOT_TRIES: Final = 8
EXTRA_TRIES: Final = 1


@final
class FleetCuts(CutFinder):
    def __init__(self, graph: RouteGraph, random: Random) -> None:
        fleet = graph.fleet
        self.graph = graph
        self.capacities = [
            CapacityCuts(graph, load.sizes, load.largest, random)
            for load in fleet.loads
            if load.largest > 0
        ] or [CapacityCuts(graph, filled(fleet.size, 0), 1, random)]
        self.paths = [PathCuts(graph, each) for each in graph.windows if graph.is_directed]

    def find(self, relaxation: Relaxation, longest: i64) -> list[Cut]:
        flows = Flows(self.graph, relaxation)
        cuts: list[Cut] = []
        if not relaxation.is_still_gaining(longest) and not flows.is_whole:
            return cuts
        for capacity in self.capacities:
            cuts += capacity.find(flows, relaxation.tries + EXTRA_TRIES)
            relaxation.work += capacity.work
            capacity.work = 0
        for paths in self.paths:
            cuts += paths.find(flows, relaxation)
            relaxation.work += paths.work
            paths.work = 0
        return cuts


def relax_fleet(graph: RouteGraph, settings: Settings) -> Relaxation:
    """It starts on the loops, the depot's edges and the shortest others."""
    random = Random(settings.seed)
    tails = graph.tails
    heads = graph.heads
    finder = FleetCuts(graph, random)
    relaxation = Relaxation(
        graph.degrees,
        tails,
        heads,
        graph.costs,
        edge_budgets(graph),
        finder,
        random,
        settings,
    )
    shortlists = Shortlists(len(graph.degrees), FIRST_COLUMNS)
    for edge in range(len(tails)):
        tail = graph.place_of(tails[edge])
        head = graph.place_of(heads[edge])
        if tail == head or max(tail, head) == graph.depot:
            relaxation.admit(edge)
        else:
            shortlists.offer(tails[edge], edge, graph.costs[edge])
            shortlists.offer(heads[edge], edge, graph.costs[edge])
    for edge in shortlists.items:
        if edge != NONE:
            relaxation.admit(edge)
    relaxation.begin(ROOT_PATIENCE, ROOT_TRIES)
    return relaxation
