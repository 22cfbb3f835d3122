"""Proves a bound on the graph alone, whose symmetry the side constraints have broken."""

from typing import final

from mypy_extensions import i64

from unanim.native.loading.builder import Builder
from unanim.native.loading.load import add_constraints, finish, loading_work
from unanim.native.problem import NOT_EQUAL, Linear, Problem
from unanim.native.search.base import EXHAUSTED, SOLUTION, Search
from unanim.native.search.conflict_driven import ConflictDriven
from unanim.native.search.depth_first import DepthFirst
from unanim.native.specialists.colouring.search import Colouring
from unanim.native.workers.incumbent import Incumbent
from unanim.native.workers.roles import DEPTH_FIRST, LEARNING
from unanim.native.workers.worker import Specialist


@final
class GraphColouring(Specialist):
    """Asks whether the bare graph has a colouring that would beat the incumbent."""

    def __init__(self, colouring: Colouring, learning: bool) -> None:
        name = "learning" if learning else "depth first"
        super().__init__(f"{name} on the graph", LEARNING if learning else DEPTH_FIRST, 0)
        self.colouring = colouring
        self.colours = 0
        self.last_pace = 0.0
        self.search: Search | None = None
        """For so many colours, until it finds that they suffice."""

    def is_ready(self, incumbent: Incumbent) -> bool:
        colours = self.colouring.shape.colours_below(incumbent.objective)
        is_open = self.search is not None or colours != self.colours
        return is_open and 0 < colours < self.colouring.fewest_colours

    def step(self, incumbent: Incumbent, work: i64) -> None:
        colours = self.colouring.shape.colours_below(incumbent.objective)
        search = self.search
        if search is None or colours != self.colours:
            self.colours = colours
            search = self.search = self._load(incumbent)
        before = search.domains.work
        outcome = search.run(work)
        self.spent += search.domains.work - before
        if isinstance(search, DepthFirst):
            self.last_pace = search.pace()
        if outcome == EXHAUSTED:
            incumbent.prove()
        elif outcome == SOLUTION:
            self.colouring.adopt(search.solution(self.colouring.shape.graph.size), colours)
            self.search = None

    def pace(self) -> float:
        return self.last_pace

    def _load(self, incumbent: Incumbent) -> Search:
        graph = self.colouring.shape.graph
        problem = Problem([0] * graph.size, [self.colours - 1] * graph.size)
        for vertex in range(graph.size):
            for other in graph.neighbours[vertex]:
                if other < vertex:
                    problem.linears.append(Linear([other, vertex], [1, -1], NOT_EQUAL, 0))
        builder = Builder(problem, incumbent.settings.with_hint({}), self.role is LEARNING)
        add_constraints(builder)
        self.colouring.guide(builder, list(range(graph.size)), 0, True)
        finish(builder)
        self.spent += loading_work(problem)
        if self.role is LEARNING:
            return ConflictDriven(builder, incumbent.statistics)
        return DepthFirst(builder, incumbent.statistics)
