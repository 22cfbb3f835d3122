"""Depth-first branch and bound over one part of the search space at a time."""

from typing import final

from unanim.native.analysis.merging import Merging
from unanim.native.loading.load import check_ranges, load
from unanim.native.problem import Problem
from unanim.native.search.base import EXHAUSTED, SOLUTION
from unanim.native.search.depth_first import DepthFirst
from unanim.native.settings import SLICE, Settings, Statistics
from unanim.native.solving.parts import Part, open_parts, splitting_depth, whole_space


@final
class Prover:
    """Finds a solution below a ceiling in a part, or shows that the part has none."""

    def __init__(self, problem: Problem, settings: Settings) -> None:
        check_ranges(problem)
        self.original = problem
        self.merging = Merging(problem)
        self.problem = self.merging.reduced
        self.settings = settings
        self.scope = list(range(len(self.problem.lower)))
        self.whole = whole_space(self.problem.lower, self.problem.upper, self.scope)
        self.statistics = Statistics()
        self.is_exhausted = False
        self.search: DepthFirst | None = None

    def explore(self, part: Part, ceiling: int | None) -> None:
        """Start afresh on a part, with the statistics at zero."""
        self.statistics = Statistics()
        self.is_exhausted = False
        builder = load(self.problem, self.settings, False)
        part.confine(builder, self.scope)
        search = self.search = DepthFirst(builder, self.statistics)
        if ceiling is not None and self.problem.objective and builder.feasible:
            search.demand_better(ceiling)

    def advance(self, work: int = SLICE) -> list[int] | None:
        """Search for a slice of work. After a solution, the part must be explored anew."""
        search = self.search
        assert search is not None
        self.settings.checkpoint()
        propagations_before = search.engine.propagations
        outcome = search.run(work)
        self.statistics.propagations += search.engine.propagations - propagations_before
        self.is_exhausted = outcome == EXHAUSTED
        if outcome != SOLUTION:
            return None
        return self.merging.restore(search.solution(len(self.scope)))

    def is_divisible(self) -> bool:
        search = self.search
        if search is None or self.is_exhausted:
            return False
        return splitting_depth(search, self.scope) > 0

    def remainder(self) -> list[Part]:
        """Smaller parts that hold every solution below the ceiling. It must be divisible."""
        search = self.search
        assert search is not None
        self.is_exhausted = True
        return open_parts(search, self.scope)
