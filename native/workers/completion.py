"""Checks a candidate against all constraints, and gives its other variables values."""

from typing import Final, final

from unanim.native.kernel.engine import CONSISTENT, PAUSED
from unanim.native.kernel.reasons import NO_REASON
from unanim.native.loading.builder import Builder, engine_variable
from unanim.native.loading.load import load, loading_work
from unanim.native.problem import Advice, Problem
from unanim.native.search.base import SOLUTION, UNFINISHED
from unanim.native.search.depth_first import DepthFirst
from unanim.native.settings import SLICE, Settings, Statistics

MAX_FAILURES: Final = 100
"""A candidate that needs a longer search than this is left to the searches themselves."""
WORK_PER_VARIABLE: Final = 8
WORK_PER_PAIR: Final = 40


@final
class Completion:
    """One lasting engine checks candidate after candidate, each below a level of its own.

    That engine takes up to quadratic work for each global constraint, as for the orders of tasks or
    the arcs of a tour. So the first candidates get an engine with their values fixed, until those
    have cost as much as the lasting one will.
    """

    def __init__(self, problem: Problem, settings: Settings) -> None:
        self.problem = problem
        self.settings = settings
        self.lasting: Builder | None = None
        self.loaded_work = 0
        self.lasting_work = 0
        """What loading the lasting engine would take, once that is estimated."""
        self.last_work = 0
        """What the last candidate took."""

    def complete(
        self, values: dict[int, int], order: list[int] | None, ceiling: int
    ) -> list[int] | None:
        """A solution with these values and an objective below `ceiling`, if one is easily found."""
        problem = self.problem
        self.last_work = WORK_PER_VARIABLE * len(problem.lower)
        for variable, value in values.items():
            if not problem.lower[variable] <= value <= problem.upper[variable]:
                return None
        builder = self._engine_for(values)
        started = builder.domains.work
        solution = None
        if builder.feasible and (builder is not self.lasting or self._assume(builder, values)):
            if order is not None:
                builder.problem.advice = [Advice(order, "input_order", "min")]
            solution = self._search(builder, ceiling)
        self.last_work += builder.domains.work - started
        return solution

    def _engine_for(self, values: dict[int, int]) -> Builder:
        problem = self.problem
        lasting = self.lasting
        if lasting is not None:
            return lasting
        if self.loaded_work > 0 and self.lasting_work == 0:
            self.lasting_work = self.settings.delay(self._whole_loading_work())
        is_lasting = self.loaded_work > 0 and self.loaded_work >= self.lasting_work
        part = problem.with_bounds(list(problem.lower), list(problem.upper))
        if is_lasting:
            part.advice = []
        else:
            for variable, value in values.items():
                part.lower[variable] = part.upper[variable] = value
        builder = load(part, self.settings, False)
        work = 1 + loading_work(problem) + builder.domains.work
        self.loaded_work += work
        self.last_work += work
        if is_lasting:
            builder.require(builder.feasible and self._propagate(builder))
            self.lasting = builder
        return builder

    def _whole_loading_work(self) -> int:
        problem = self.problem
        size = len(problem.lower)
        pairs = sum([min(len(row.scope()), size) ** 2 for row in problem.rows])
        return int(loading_work(problem)) + WORK_PER_PAIR * pairs

    def _assume(self, builder: Builder, values: dict[int, int]) -> bool:
        builder.engine.backtrack(0)
        builder.problem.advice = []
        domains = builder.domains
        domains.open_level()
        for variable, value in values.items():
            if not domains.fix(engine_variable(variable), value, NO_REASON):
                return False
        return True

    def _propagate(self, builder: Builder) -> bool:
        state = PAUSED
        while state == PAUSED:
            self.settings.checkpoint()
            builder.engine.pause_at = builder.domains.work + SLICE
            state = builder.engine.propagate()
        return state == CONSISTENT

    def _search(self, builder: Builder, ceiling: int) -> list[int] | None:
        statistics = Statistics()
        search = DepthFirst(builder, statistics)
        if self.problem.objective:
            search.demand_better(ceiling)
        outcome = search.run(SLICE)
        while outcome == UNFINISHED and statistics.failures < MAX_FAILURES:
            self.settings.checkpoint()
            outcome = search.run(SLICE)
        return search.solution(len(self.problem.lower)) if outcome == SOLUTION else None
