"""Lists or counts all solutions."""

from typing import Final, final

from mypy_extensions import i64

from unanim.native.analysis.components import components_of
from unanim.native.analysis.merging import Merging
from unanim.native.loading.load import allows_learning, check_ranges, load
from unanim.native.problem import Problem
from unanim.native.search.base import EXHAUSTED, SOLUTION, Search
from unanim.native.search.conflict_driven import ConflictDriven
from unanim.native.search.depth_first import DepthFirst
from unanim.native.settings import SLICE, Settings, Statistics
from unanim.native.solving.parts import Part, open_parts, splitting_depth, whole_space

FIRST_SLICE: Final = 1 << 12
EAGER_SLICE: Final = 1 << 5
FEW_SOLUTIONS: Final = 256
BARREN_FAILURES: Final = 20_000
"""So many failures for each solution suggest that learning will pay."""
HOPELESS_PACE: Final = 0.001


@final
class Enumerator:
    """Searches depth first, and starts again with learning if solutions prove rare and hard.

    To share the work, one enumerator gives up its `remainder`, and others of the same problem
    `explore` those parts.
    """

    def __init__(self, problem: Problem, settings: Settings, distinct_on: list[int]) -> None:
        check_ranges(problem)
        problem = problem.with_bounds(problem.lower, problem.upper)
        problem.objective = {}
        merging = Merging(problem)
        self.merging = merging
        self.problem = merging.reduced
        self.settings = settings
        self.distinct_on = merging.standing_for(distinct_on)
        self.statistics = Statistics()
        self.count: i64 = 0
        self.is_exhausted = False
        self.allows_learning = settings.learning is not False and allows_learning(problem)
        self.may_learn = self.allows_learning
        self.part = whole_space(self.problem.lower, self.problem.upper, self.distinct_on)
        self.part.learning = settings.learning
        self.known: list[list[int]] = []
        """The solutions so far, for as long as a learning search may have to skip them."""
        self.slice: i64 = EAGER_SLICE if settings.is_eager else FIRST_SLICE
        self.search: Search | None = None

    def explore(self, part: Part) -> None:
        """Start afresh on a part, with the count and the statistics at zero."""
        self.statistics = Statistics()
        self.count = 0
        self.is_exhausted = False
        self.may_learn = self.allows_learning and part.learning is not False
        self.part = part
        self.known = list(part.known)
        self.slice = SLICE >> 2
        self.search = self._load(self.may_learn and part.learning is True)

    def is_divisible(self) -> bool:
        """Whether giving up the remainder would be progress.

        Learned clauses do not survive it, so a search that may depend on them stays whole.
        """
        search = self.search
        if search is None or self.is_exhausted:
            return False
        if not isinstance(search, DepthFirst):
            return len(self.known) > FEW_SOLUTIONS
        if self.may_learn and self.count <= FEW_SOLUTIONS and search.pace() < HOPELESS_PACE:
            return False
        return splitting_depth(search, self.distinct_on) > 0

    def remainder(self) -> list[Part]:
        """Disjoint parts that hold just the solutions not yet found. It must be divisible."""
        search = self.search
        self.is_exhausted = True
        if not isinstance(search, DepthFirst):
            rest = Part(self.part.lower, self.part.upper, self.part.values)
            rest.learning = True
            rest.known = self.known
            return rest.halves(self.distinct_on)
        parts = open_parts(search, self.distinct_on)
        if not self.may_learn or self.count > FEW_SOLUTIONS:
            for part in parts:
                part.learning = False
        return parts

    def advance(self, keep: bool) -> list[list[int]]:
        """Search for a slice of work. With `keep`, return the declared values of its solutions."""
        self.settings.checkpoint()
        search = self.search
        if search is None:
            search = self.search = self._load(self.may_learn and self.part.learning is True)
        elif self._should_start_learning(search):
            search = self.search = self._load(True)
        solutions: list[list[int]] = []
        domains = search.domains
        end = domains.work + self.slice
        self.slice = min(2 * self.slice, SLICE)
        propagations_before = search.engine.propagations
        while domains.work < end:
            outcome = search.run(end - domains.work)
            if outcome == EXHAUSTED:
                self.is_exhausted = True
                break
            if outcome == SOLUTION:
                self.count += 1
                if keep:
                    domains.work += 4 * self.problem.declared
                    solutions.append(self._declared_values(search))
                self._move_past_solution(search)
        self.statistics.propagations += search.engine.propagations - propagations_before
        return solutions

    def _declared_values(self, search: Search) -> list[int]:
        problem = self.problem
        if not self.merging.images:
            return search.solution(problem.declared)
        return self.merging.restore(search.solution(len(problem.lower)))[: problem.declared]

    def _move_past_solution(self, search: Search) -> None:
        size = len(self.problem.lower)
        if isinstance(search, DepthFirst):
            if self.may_learn and self.count <= FEW_SOLUTIONS:
                self.known.append(search.solution(size))
            search.skip_completions()
        elif isinstance(search, ConflictDriven):
            self.known.append(search.solution(size))
            search.exclude(self.distinct_on, self.known[-1])

    def _should_start_learning(self, search: Search) -> bool:
        if not (isinstance(search, DepthFirst) and self.may_learn and self.count <= FEW_SOLUTIONS):
            return False
        if self.settings.is_eager:
            # The other seeds keep to depth-first search, which divides sooner.
            return self.settings.seed % 2 == 1
        is_barren = self.statistics.failures > BARREN_FAILURES * (self.count + 1)
        return is_barren and search.pace() < HOPELESS_PACE

    def _load(self, learning: bool) -> Search:
        builder = load(self.problem, self.settings, learning)
        self.part.confine(builder, self.distinct_on)
        if not learning:
            return DepthFirst(builder, self.statistics, self.distinct_on)
        search = ConflictDriven(builder, self.statistics)
        for solution in self.known:
            search.exclude(self.distinct_on, solution)
        return search


def enumerators_for(
    problem: Problem, settings: Settings, distinct_on: list[int], is_counting: bool
) -> list[Enumerator]:
    """For a count, one for each independent component: their counts multiply."""
    if not is_counting:
        return [Enumerator(problem, settings, distinct_on)]
    chosen = dict.fromkeys(distinct_on, 0)
    return [
        Enumerator(
            component.problem,
            settings.with_hint(component.restrict(settings.hint)),
            list(component.restrict(chosen)),
        )
        for component in components_of(problem, False)
    ]


def all_have_solutions(enumerators: list[Enumerator]) -> bool:
    """Search each in turn up to its first, since one without any makes the rest needless."""
    waiting = enumerators
    while waiting:
        for enumerator in waiting:
            enumerator.advance(False)
            if enumerator.is_exhausted and enumerator.count == 0:
                return False
        waiting = [enumerator for enumerator in waiting if enumerator.count == 0]
    return True
