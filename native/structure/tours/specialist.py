"""Runs local search and the relaxation for a costed circuit, and hands both to the engines."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.engine import PAUSED
from unanim.native.kernel.literals import NONE, TRUE
from unanim.native.kernel.reasons import NO_REASON
from unanim.native.loading.builder import Builder
from unanim.native.loading.load import load
from unanim.native.problem import Problem
from unanim.native.settings import Settings
from unanim.native.solving.incumbent import SLICE, Incumbent
from unanim.native.solving.worker import Specialist
from unanim.native.structure.tours.bounds.relaxation import Relaxation
from unanim.native.structure.tours.branching import EdgeBrancher, LengthBrancher, PathBrancher
from unanim.native.structure.tours.costs import FORBIDDEN, ArcCosts
from unanim.native.structure.tours.detection import CostedCircuit, find_costed_circuits
from unanim.native.structure.tours.graph import Graph
from unanim.native.structure.tours.propagators import EdgeLinks, TourBound
from unanim.native.structure.tours.scout import Scout

MAX_RELAXED_NODES: Final = 2100
MAX_ENGINE_EDGES: Final = 200_000
MAX_LEARNING_CITIES: Final = 300
FIRST_COLUMNS: Final = 4
OPENING_OFFERS: Final = 32
OPENING_SHARE: Final = 1e9
"""Until the opening is over, so that engines load with a good tour and few edges."""
QUIET_WORK: Final = 1 << 23
"""An opening that is over sooner than this offers only its last tour."""
MAX_RELAXING_WORK: Final = 1 << 31
MAX_WORK_WITHOUT_SOLUTION: Final = 1 << 28
MIN_SHARE: Final = 0.2
MAX_SHARE: Final = 30.0


@final
class TourSpecialist(Specialist):
    """Opens with a quick tour, the relaxation, and local search among the edges that it favours.

    After that, it keeps searching beside the engines, less and less while it finds nothing.
    """

    def __init__(self, circuit: CostedCircuit, settings: Settings) -> None:
        size = len(circuit.successors)
        is_alone = circuit.is_alone()
        super().__init__(OPENING_SHARE, False if is_alone or size > MAX_LEARNING_CITIES else None)
        self.circuit = circuit
        self.is_alone = is_alone
        self.settings = settings
        self.arcs = ArcCosts(circuit, self._root_builder().domains)
        settings.checkpoint()
        self.graph = Graph(self.arcs, self.arcs.directed_city())
        self.scout = Scout(circuit.successors, self.arcs, self.graph, settings)
        self.relaxation: Relaxation | None = None
        self.least_length: i64 = 0
        self.is_handed_over = False
        self.is_relaxing = self.graph.size <= MAX_RELAXED_NODES
        self.offer_due: i64 = QUIET_WORK
        self.improved_at: i64 = 0

    def _root_builder(self) -> Builder:
        """An engine whose domains show which arcs are possible."""
        problem = self.circuit.problem
        if self.is_alone and all(len(row.variables) > 1 for row in problem.linears):
            builder = Builder(problem, self.settings, False)
            for successor in self.circuit.successors:
                if successor in problem.values:
                    builder.restrict(builder.variable(successor), problem.values[successor])
            return builder
        builder = load(problem, self.settings, False)
        for _slice in range(8):
            builder.engine.pause_at = builder.domains.work + SLICE
            if not builder.feasible or builder.engine.propagate() != PAUSED:
                break
            self.settings.checkpoint()
        return builder

    def step(self, incumbent: Incumbent, work: i64) -> None:
        scout = self.scout
        improvements = incumbent.improvements
        end = self.spent + work
        while self.is_relaxing and self.spent < end:
            self._relax(incumbent)
        if self.is_relaxing and self.spent > QUIET_WORK:
            # The relaxation of a large tour is slow, and time may run out before it ends.
            end = self.spent + work * self.graph.size // 1000
        was_opening = self.share == OPENING_SHARE
        while self.spent < end and self._may_improve() and self._is_opening() == was_opening:
            scout.kick(incumbent)
            self.spent += scout.take_work()
        if not self._is_opening() or self.spent > self.offer_due:
            self.offer_due = self.spent + self.spent // 2
            scout.offer_best(incumbent)
        if incumbent.improvements > improvements:
            self.improved_at = self.spent
        self.share = self._next_share(work)

    def _next_share(self, work: i64) -> float:
        if self._is_opening():
            return OPENING_SHARE
        if not self._may_improve():
            return 0.0
        # The larger the tour, the less likely a proof, and the longer local search pays.
        patience = float(self.arcs.size) ** 4 / 200.0
        idle = float(self.spent - self.improved_at + work)
        return max(MIN_SHARE, min(patience / idle, MAX_SHARE))

    def _may_improve(self) -> bool:
        return self.scout.is_constrained or self.scout.search.best_length > self.least_length

    def _is_opening(self) -> bool:
        scout = self.scout
        if self.is_relaxing or self.is_handed_over or not self._may_improve():
            return self.is_relaxing
        if scout.is_constrained:
            return scout.offers < OPENING_OFFERS and scout.kicks < 4 * self.arcs.size
        return scout.kicks < self.arcs.size

    def _relax(self, incumbent: Incumbent) -> None:
        relaxation = self.relaxation
        if relaxation is None:
            relaxation = self.relaxation = self._first_relaxation()
        longest = self.arcs.longest_below(incumbent.objective)
        if self.is_alone:
            longest = min(longest, self.scout.search.best_length - 1)
        has_solution = incumbent.solution is not None
        if self.spent > (MAX_RELAXING_WORK if has_solution else MAX_WORK_WITHOUT_SOLUTION):
            relaxation.steps_left = 0
        is_final = relaxation.advance(longest)
        self.spent += relaxation.take_work()
        self.least_length = max(self.least_length, relaxation.least_length())
        incumbent.raise_bound(self.arcs.objective_bound(self.least_length))
        if is_final:
            self.is_relaxing = False
            self.scout.guide = relaxation
            self.scout.kicks = 0
            if self._may_improve() and not self.scout.is_constrained:
                self.scout.restart()

    def _first_relaxation(self) -> Relaxation:
        graph = self.graph
        tails = vec[i64]()
        heads = vec[i64]()
        for tail in range(graph.size):
            for head in range(tail + 1, graph.size):
                if graph.cost(tail, head) != FORBIDDEN:
                    tails = append(tails, tail)
                    heads = append(heads, head)
        relaxation = Relaxation(graph, tails, heads, self.settings)
        places = self.scout.search.ring.places
        nearest = graph.nearest(FIRST_COLUMNS)
        for edge in range(len(tails)):
            tail = tails[edge]
            head = heads[edge]
            apart = abs(places[tail] - places[head])
            is_on_tour = apart == 1 or apart == graph.size - 1
            if is_on_tour or nearest.has(tail, head) or nearest.has(head, tail):
                relaxation.admit(edge)
        relaxation.begin(patience=3, tries=2)
        self.spent += 10 * len(tails)
        return relaxation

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
        if relaxation is not None and not self.is_handed_over:
            self._drop_dear_edges(relaxation, longest)
        self.is_handed_over = True
        successors = builder.variables(self.circuit.successors)
        self._remove_forbidden_arcs(builder, successors)
        path = PathBrancher(builder.domains, successors, self.arcs)
        if relaxation is not None and len(relaxation.tails) <= MAX_ENGINE_EDGES:
            length = self._add_length(builder, longest)
            # That may delay the first solution, unless there is one or another search for it.
            can_wait = incumbent.solution is not None or (
                self.learning is None and self.settings.learning is None
            )
            if can_wait and not builder.domains.learning:
                builder.branchers.append(LengthBrancher(builder.domains, length))
            uses = self._add_edges(builder, relaxation)
            path.links = EdgeLinks(builder.engine, relaxation, successors, uses)
            builder.branchers.append(
                EdgeBrancher(TourBound(builder.engine, relaxation, uses, length))
            )
            builder.suits_depth_first |= self.is_alone
        builder.branchers.append(path)

    def _drop_dear_edges(self, relaxation: Relaxation, longest: i64) -> None:
        """Forbid for good the edges that no tour of at most `longest` has."""
        graph = self.graph
        gap = longest * relaxation.scale - relaxation.bound
        kept = vec[i64]()
        for edge in range(len(relaxation.tails)):
            first = relaxation.tails[edge]
            second = relaxation.heads[edge]
            if relaxation.reduced[edge] <= gap or graph.mates[first] == second:
                kept = append(kept, edge)
            else:
                self.arcs.forbid(graph.leaves[first], graph.enters[second])
                self.arcs.forbid(graph.leaves[second], graph.enters[first])
        relaxation.keep_only(kept)

    def _remove_forbidden_arcs(self, builder: Builder, successors: vec[i64]) -> None:
        size = self.arcs.size
        for city in range(size):
            for head in range(size):
                if self.arcs.matrix[city * size + head] == FORBIDDEN:
                    builder.require(builder.domains.remove(successors[city], head, NO_REASON))

    def _add_length(self, builder: Builder, longest: i64) -> i64:
        length = builder.domains.new_variable(self.least_length, longest)
        builder.deferred.add(length)
        others = self.circuit.others
        variables = [length, *[builder.variable(variable) for variable in others]]
        coefficients = [self.arcs.unit, *others.values()]
        if builder.objective != NONE:
            variables.append(builder.objective)
            coefficients.append(-builder.objective_scale)
        builder.add_sum_at_most(TRUE, variables, coefficients, -self.arcs.offset)
        return length

    def _add_edges(self, builder: Builder, relaxation: Relaxation) -> vec[i64]:
        uses = vec[i64]()
        for edge in range(len(relaxation.tails)):
            is_tie = self.graph.mates[relaxation.tails[edge]] == relaxation.heads[edge]
            uses = append(uses, builder.domains.new_variable(i64(is_tie), 1))
        return uses


def find_tours(problem: Problem, settings: Settings) -> list[Specialist]:
    return [TourSpecialist(circuit, settings) for circuit in find_costed_circuits(problem)]
