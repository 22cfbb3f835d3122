"""Runs local search and the relaxation for a costed circuit, and hands both to the engines."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.analysis.coverage import SideConstraints
from unanim.native.kernel.literals import NONE
from unanim.native.kernel.reasons import NO_REASON
from unanim.native.loading.builder import Builder
from unanim.native.problem import Problem
from unanim.native.settings import Settings
from unanim.native.specialists.tours.bounds.relaxation import Relaxation
from unanim.native.specialists.tours.bounds.tour import relax_tour
from unanim.native.specialists.tours.branching import EdgeBrancher, LengthBrancher, PathBrancher
from unanim.native.specialists.tours.costs import FORBIDDEN, ArcCosts, root_builder
from unanim.native.specialists.tours.detection import CostedCircuit, find_costed_circuits
from unanim.native.specialists.tours.graph import TourGraph
from unanim.native.specialists.tours.heuristic import TourHeuristic
from unanim.native.specialists.tours.propagators import EdgeLinks, TourBound
from unanim.native.workers.incumbent import Incumbent
from unanim.native.workers.roles import EXPERT
from unanim.native.workers.worker import Specialist

MAX_RELAXED_NODES: Final = 2100
MAX_ENGINE_EDGES: Final = 200_000
MAX_LEARNING_CITIES: Final = 300
CITIES_PER_SIDE_TERM: Final = 4
"""With side constraints on no more of its cities, a tour is searched as if it were alone."""
OPENING_OFFERS: Final = 32
ARCS_PER_IDLE_KICK: Final = 400
"""On 100 cities or fewer, a proof is a tenth quicker if fruitless kicks end so soon."""
QUIET_WORK: Final = 1 << 23
"""An opening that is over sooner than this offers only its last tour."""
MAX_RELAXING_WORK: Final = 1 << 31
MAX_WORK_WITHOUT_SOLUTION: Final = 1 << 28


@final
class TourSpecialist(Specialist):
    """Opens with a quick tour, the relaxation, and local search among the edges that it favours.

    After that, it keeps searching beside the engines, less and less while it finds nothing.
    """

    def __init__(self, circuit: CostedCircuit, settings: Settings) -> None:
        size = len(circuit.successors)
        side = SideConstraints(circuit.problem, circuit.covered_rows())
        is_alone = CITIES_PER_SIDE_TERM * side.terms <= size
        is_alone = is_alone and not (circuit.problem.objective and circuit.others)
        # The larger the tour, the less likely a proof, and the longer local search pays.
        super().__init__("tour", EXPERT, size**4 // 200)
        self.is_opening = True
        is_pure = is_alone and side.count == 0
        self.learning = False if is_pure or size > MAX_LEARNING_CITIES else None
        self.circuit = circuit
        self.is_alone = is_alone
        self.settings = settings
        problem = circuit.problem
        is_plain = is_pure and all(len(row.variables) > 1 for row in problem.linears)
        root = root_builder(problem, circuit.successors, settings, not is_plain)
        self.arcs = ArcCosts(circuit, root.domains)
        settings.checkpoint()
        self.graph = TourGraph(self.arcs, self.arcs.directed_city())
        self.heuristic = TourHeuristic(circuit.successors, self.arcs, self.graph, settings)
        self.relaxation: Relaxation | None = None
        self.least_length: i64 = 0
        self.is_posted = False
        self.is_relaxing = self.graph.size <= MAX_RELAXED_NODES
        if not self.is_relaxing:
            settings.log(
                f"the tour's bound does not run: there are over {MAX_RELAXED_NODES:,} nodes"
            )
        self.offer_due: i64 = QUIET_WORK

    def covered_rows(self) -> list[object]:
        return self.circuit.covered_rows()

    def step(self, incumbent: Incumbent, work: i64) -> None:
        heuristic = self.heuristic
        end = self.spent + work
        while self.is_relaxing and self.spent < end:
            self._relax(incumbent)
        if self.is_relaxing and self.spent > QUIET_WORK:
            # The relaxation of a large tour is slow, and time may run out before it ends.
            end = self.spent + work * self.graph.size // 1000
        was_opening = self.is_opening
        while self.spent < end and self._may_improve() and self._is_opening() == was_opening:
            heuristic.kick(incumbent)
            self.spent += heuristic.take_work()
        if not self._is_opening() or self.spent > self.offer_due:
            self.offer_due = self.spent + self.spent // 2
            heuristic.offer_best(incumbent)
        self.is_opening = self._is_opening()
        self.is_retired = not (self.is_opening or self._may_improve())

    def _may_improve(self) -> bool:
        return (
            self.heuristic.is_constrained or self.heuristic.search.best_length > self.least_length
        )

    def _is_opening(self) -> bool:
        """The engines should load with a good tour and few edges."""
        heuristic = self.heuristic
        if self.is_relaxing or self.is_posted or not self._may_improve():
            return self.is_relaxing
        if heuristic.is_constrained:
            return heuristic.offers < OPENING_OFFERS and heuristic.kicks < 4 * self.arcs.size
        size = self.arcs.size
        return heuristic.kicks < size and ARCS_PER_IDLE_KICK * heuristic.idle_kicks < size * size

    def _relax(self, incumbent: Incumbent) -> None:
        relaxation = self.relaxation
        if relaxation is None:
            relaxation = relax_tour(self.graph, self.heuristic.search.ring.places, self.settings)
            self.relaxation = relaxation
        longest = self.arcs.longest_below(incumbent.objective)
        if self.is_alone:
            longest = min(longest, self.heuristic.search.best_length - 1)
        has_solution = incumbent.solution is not None
        if self.spent > (MAX_RELAXING_WORK if has_solution else MAX_WORK_WITHOUT_SOLUTION):
            relaxation.steps_left = 0
        is_final = relaxation.advance(longest)
        self.spent += relaxation.take_work()
        self.least_length = max(self.least_length, relaxation.least_length())
        incumbent.raise_bound(self.arcs.objective_bound(self.least_length))
        if is_final:
            self.is_relaxing = False
            self.heuristic.guide = relaxation
            self.heuristic.kicks = 0
            if self._may_improve() and not self.heuristic.is_constrained:
                self.heuristic.restart()

    def strengthen(self, builder: Builder, incumbent: Incumbent) -> None:
        if builder.domains.learning and self.settings.learning is None:
            # Under tight side constraints cheap arcs mislead, so one search ignores costs until
            # there is a solution.
            self.reloads = incumbent.solution is None and builder.objective != NONE
            if self.reloads:
                return
        while self.is_relaxing:
            self.settings.checkpoint()
            self._relax(incumbent)
        relaxation = self.relaxation
        longest = self.arcs.longest_below(incumbent.objective)
        builder.require(self.least_length <= longest)
        if not builder.feasible:
            return
        if relaxation is not None and not self.is_posted:
            self._drop_costly_edges(relaxation, longest)
        self.is_posted = True
        successors = builder.variables(self.circuit.successors)
        self._remove_forbidden_arcs(builder, successors)
        path = PathBrancher(builder.domains, successors, self.arcs)
        if relaxation is not None and len(relaxation.tails) <= MAX_ENGINE_EDGES:
            length = self.arcs.add_length(builder, self.least_length, longest)
            # That may delay the first solution, unless there is one or another search for it.
            can_wait = incumbent.solution is not None or (
                self.learning is None and self.settings.learning is None
            )
            if can_wait and not builder.domains.learning:
                builder.branchers.append(LengthBrancher(builder.domains, length))
            uses = self._add_edges(builder, relaxation)
            path.links = EdgeLinks(builder.engine, self.graph, relaxation, successors, uses)
            builder.branchers.append(
                EdgeBrancher(TourBound(builder.engine, relaxation, uses, length))
            )
            builder.suits_depth_first |= self.is_alone
        builder.branchers.append(path)

    def _drop_costly_edges(self, relaxation: Relaxation, longest: i64) -> None:
        """Forbid for good the edges that no tour of at most `longest` has."""
        graph = self.graph
        kept = relaxation.affordable_edges(longest)
        place: i64 = 0
        for edge in range(len(relaxation.tails)):
            if place < len(kept) and kept[place] == edge:
                place += 1
            else:
                first = relaxation.tails[edge]
                second = relaxation.heads[edge]
                self.arcs.forbid(graph.leaves[first], graph.enters[second])
                self.arcs.forbid(graph.leaves[second], graph.enters[first])
        relaxation.keep_only(kept)

    def _remove_forbidden_arcs(self, builder: Builder, successors: vec[i64]) -> None:
        size = self.arcs.size
        matrix = self.arcs.matrix
        domains = builder.domains
        for city in range(size):
            self.settings.pace(size)
            successor = successors[city]
            first: i64 = 0
            while first < size and matrix[city * size + first] == FORBIDDEN:
                first += 1
            # One by one, each of these would move the bound.
            builder.require(domains.set_lower(successor, first, NO_REASON))
            for head in range(first, size):
                if matrix[city * size + head] == FORBIDDEN:
                    builder.require(domains.remove(successor, head, NO_REASON))

    def _add_edges(self, builder: Builder, relaxation: Relaxation) -> vec[i64]:
        uses = vec[i64]()
        for edge in range(len(relaxation.tails)):
            is_tie = self.graph.mates[relaxation.tails[edge]] == relaxation.heads[edge]
            uses = append(uses, builder.domains.new_variable(i64(is_tie), 1))
        return uses


def find_tours(
    problem: Problem, settings: Settings, taken: list[list[int]] | None = None
) -> list[Specialist]:
    """`taken` has the successors of the circuits that need none."""
    return [
        TourSpecialist(circuit, settings)
        for circuit in find_costed_circuits(problem)
        if circuit.successors not in (taken or [])
    ]
