"""Runs local search and the relaxation for a fleet, and hands the relaxation to the engines."""

from typing import Final, final

from mypy_extensions import i64

from unanim.native.loading.builder import Builder
from unanim.native.settings import Settings
from unanim.native.specialists.fleets.bounds.channelling import EdgeChannel, UsedEdgeBrancher
from unanim.native.specialists.fleets.bounds.graph import RouteGraph
from unanim.native.specialists.fleets.bounds.relaxing import relax_fleet
from unanim.native.specialists.fleets.reading.fleet import Fleet
from unanim.native.specialists.fleets.search.annealing import OPENING_RUNS, RouteSearch
from unanim.native.specialists.tours.bounds.relaxation import Relaxation
from unanim.native.specialists.tours.branching import EdgeBrancher
from unanim.native.specialists.tours.propagators import TourBound
from unanim.native.workers.incumbent import Incumbent
from unanim.native.workers.roles import EXPERT
from unanim.native.workers.worker import Specialist

MAX_RELAXED_CUSTOMERS: Final = 400
MAX_ENGINE_EDGES: Final = 50_000
MAX_RELAXING_WORK: Final = 1 << 28
NODE_PATIENCE: Final = 3


@final
class FleetSpecialist(Specialist):
    """Solves the relaxation once the `search` has made its first runs."""

    def __init__(self, fleet: Fleet, search: RouteSearch, settings: Settings) -> None:
        super().__init__("fleet", EXPERT, search.patience)
        self.is_opening = search.is_central
        self.fleet = fleet
        self.settings = settings
        self.search = search
        self.graph: RouteGraph | None = None
        if search.is_central and len(fleet.vehicles.customers) <= MAX_RELAXED_CUSTOMERS:
            self.graph = RouteGraph(fleet, settings)
        has_windows = self.graph is not None and self.graph.has_binding_windows
        self.leaves_bounds_to_tour = fleet.is_tour and not has_windows
        """Whether it is so like a plain tour that the combs of that specialist bound it better."""
        if self.leaves_bounds_to_tour:
            self.graph = None
        self.relaxation: Relaxation | None = None
        self.is_relaxing = self.graph is not None
        self.relaxing_work: i64 = 0
        self.stock_due: i64 = 0
        self.least_length: i64 = 0
        self.is_posted = False

    def covered_rows(self) -> list[object]:
        return self.fleet.covered_rows()

    def is_ready(self, incumbent: Incumbent) -> bool:
        return self.search.runs >= OPENING_RUNS or self.search.is_retired

    def step(self, incumbent: Incumbent, work: i64) -> None:
        end = self.spent + work
        if not self.fleet.is_costed and incumbent.solution is not None:
            # Without costs, all that the relaxation could show is that there is no solution.
            self.graph = None
            self.is_relaxing = False
        while self.is_relaxing and self.relaxing_work < end:
            self._relax(incumbent)
        self.spent = self.relaxing_work
        self.is_opening = self.search.is_accompanied = self.is_relaxing
        self.is_retired = not self.is_relaxing

    def _relax(self, incumbent: Incumbent) -> None:
        relaxation = self.relaxation
        if relaxation is None:
            assert self.graph is not None
            relaxation = self.relaxation = relax_fleet(self.graph, self.settings)
        if self.relaxing_work > MAX_RELAXING_WORK:
            relaxation.steps_left = 0
        arcs = self.fleet.arcs
        self.is_relaxing = not relaxation.advance(arcs.longest_below(incumbent.objective))
        if self.is_relaxing and self.relaxing_work >= self.stock_due:
            self.stock_due = self.relaxing_work + self.relaxing_work // 4
            relaxation.take_stock()
        self.relaxing_work += relaxation.take_work()
        self.least_length = max(self.least_length, relaxation.least_length())
        incumbent.raise_bound(arcs.objective_bound(self.least_length))

    def strengthen(self, builder: Builder, incumbent: Incumbent) -> None:
        while self.is_relaxing:
            self.settings.checkpoint()
            self._relax(incumbent)
        graph = self.graph
        relaxation = self.relaxation
        arcs = self.fleet.arcs
        longest = arcs.longest_below(incumbent.objective)
        builder.require(self.least_length <= longest)
        if graph is None or relaxation is None or not builder.feasible:
            return
        if not self.is_posted:
            relaxation.keep_only(relaxation.affordable_edges(longest))
            self.is_posted = True
        channel = EdgeChannel(builder, graph, relaxation)
        if len(relaxation.tails) > MAX_ENGINE_EDGES or not channel.link():
            return
        length = arcs.add_length(builder, self.least_length, longest)
        bound = TourBound(builder.engine, relaxation, channel.uses, length)
        bound.patience = NODE_PATIENCE
        builder.branchers += [EdgeBrancher(bound), UsedEdgeBrancher(bound)]
        builder.suits_depth_first |= self._is_all_relaxed()

    def _is_all_relaxed(self) -> bool:
        """Whether the relaxation seems to know all that matters, so that learning adds nothing."""
        fleet = self.fleet
        has_more = len(fleet.clocks) > 0 or not self.search.is_all_in_arcs()
        is_mixed = any(min(load.capacities) < load.largest for load in fleet.loads)
        return not (has_more or is_mixed or 1 in fleet.vehicles.barred)
