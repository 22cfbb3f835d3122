"""Questions that take several runs: objectives in order, all optima, and Pareto fronts."""

from __future__ import annotations

from collections.abc import Generator
from contextlib import closing
from time import monotonic
from typing import Any

from unanim.aggregates import updated
from unanim.backend import Backend
from unanim.catalogue import logic
from unanim.errors import ModelError, TimeLimitError, UnsupportedError
from unanim.evaluator import Evaluator
from unanim.expressions.arguments import flat_items
from unanim.expressions.base import BoolExpr
from unanim.expressions.nodes import is_continuous
from unanim.goals.levels import Level, level_of
from unanim.modelling.problem import Problem
from unanim.result import Result, Status
from unanim.solving.improvements import Improvements
from unanim.solving.run import Run
from unanim.solving.settings import Settings, deadline_after
from unanim.solving.stopping import STOP_SETTINGS

LEADING_SHARE = 0.75
"""The part of the time left that a level may take at first, so that later ones get some."""


class Runs:
    """Runs of a problem's variants, under one clock."""

    def __init__(self, problem: Problem, backend: str | Backend | None, settings: Settings) -> None:
        self.settings: dict[str, Any] = {**settings, "backend": backend}
        self.problem = problem.assuming(self.settings.pop("assume", None)).copy()
        self.deadline = deadline_after(self.settings.pop("time_limit", None))

    def freeze_variables(self) -> None:
        """For a lazy search, between whose runs the model may get more."""
        self.problem.table = self.problem.table.extended()

    def remaining(self, share: float = 1.0) -> float | None:
        return None if self.deadline is None else share * max(self.deadline - monotonic(), 0.0)

    def check_time(self) -> None:
        if self.remaining() == 0:
            raise TimeLimitError("time ran out")

    def start(self, problem: Problem, share: float = 1.0, **changes: Any) -> Run:
        return Run(problem, **{**self.settings, "time_limit": self.remaining(share), **changes})

    def variant(self, extra: list[BoolExpr]) -> Problem:
        other = self.problem.copy()
        other.constraints += extra
        other.origins += [("objective", "the search", 0, None)] * len(extra)
        return other


class Ranking:
    """Optimises each level in turn, among the solutions that are no worse on those before it."""

    def __init__(self, runs: Runs, extra: list[BoolExpr]) -> None:
        self._runs = runs
        self._extra = extra
        self._levels = runs.problem.levels()
        self._ranks = Evaluator([level.ranked() for level in self._levels])
        self._best: Result | None = None
        self.values: list[Any] = []
        self._proven = 0
        """How many of the first levels are known to be at their best."""
        self._endings: dict[int, str | None] = {}
        """What ended each level's latest run, as in `stats["stopped"]`."""
        self._is_unbounded = False
        self._first: Result | None = None
        """The latest outcome for the first level, which has the bound."""
        self._stats: dict[str, Any] = {"translate_s": 0.0, "solve_s": 0.0}

    def solve(self) -> Result:
        try:
            for level, run in self._stages():
                self._close_stage(level, run.solve())
        except KeyboardInterrupt:
            self._stats["interrupted"] = True
        return self.result()

    def improving(self) -> Improvements:
        self._runs.freeze_variables()
        return Improvements(self, self._improvements())

    def _improvements(self) -> Generator[Result, None, None]:
        for level, run in self._stages():
            with closing(run.improving()) as found:
                try:
                    for result in found:
                        self._first = result if level == 0 else self._first
                        if self._take(result):
                            yield self.result()
                except KeyboardInterrupt:
                    self._close_stage(level, found.result)
                    raise
            self._close_stage(level, found.result)

    def _stages(self) -> Generator[tuple[int, Run], None, None]:
        """If time is left after a first round, a second spends it on what is unproven."""
        levels, runs = self._levels, self._runs
        for share in (LEADING_SHARE, 1.0) if runs.deadline and len(levels) > 1 else (1.0,):
            for level in range(self._proven, len(levels)):
                if self._first is not None and self._is_over():
                    return
                if level > 0 and self._best is None:
                    break
                if self._endings.get(level) in STOP_SETTINGS:
                    continue
                reached = zip(levels[: level + 1], self.values, strict=False)
                kept = [each.reaches(value) for each, value in reached]
                problem = runs.variant(self._extra + kept[:level])
                problem.sense, problem.objective = runs.problem.stated_goals().leading(level)
                hint = {} if self._best is None else {"hint": self._best}
                run = runs.start(problem, share if level + 1 < len(levels) else 1.0, **hint)
                if self._best is not None:
                    run.stop_rules.note(levels[level].sign * self.values[level])
                yield level, run

    def _is_over(self) -> bool:
        is_infeasible = self._first is not None and self._first.status is Status.INFEASIBLE
        return (
            is_infeasible
            or self._is_unbounded
            or self._stats["interrupted"]
            or self._runs.remaining() == 0
        )

    def _take(self, result: Result) -> bool:
        values = self._ranks.values(list(result.values))
        if self._best is not None and self._costs(values) >= self._costs(self.values):
            return False
        # A level that a stop rule has ended starts afresh if one before it gains.
        changed = [new != old for new, old in zip(values, self.values, strict=False)]
        self._endings = {at: why for at, why in self._endings.items() if not any(changed[:at])}
        self._best, self.values = result, values
        return True

    def _costs(self, values: list[Any]) -> list[Any]:
        return [level.sign * value for level, value in zip(self._levels, values, strict=True)]

    def _close_stage(self, level: int, result: Result) -> None:
        if result:
            self._take(result)
        self._endings[level] = result.stats["stopped"]
        if level == 0 and (self._first is None or result.bound is not None or self._best is None):
            self._first = result
        if result.status is Status.OPTIMAL and level == self._proven:
            self._proven += 1
        self._is_unbounded = result.status is Status.UNBOUNDED and level == self._proven
        times = {key: self._stats[key] + result.stats[key] for key in ("translate_s", "solve_s")}
        self._stats = {**result.stats, **times}

    def result(self) -> Result:
        problem, first, best = self._runs.problem, self._first, self._best
        stats = {"interrupted": False, **(first.stats if first is not None else {}), **self._stats}
        bound = None if first is None else first.bound
        stats["stopped"] = self._why_stopped(stats)
        if self._is_unbounded:
            return Result(Status.UNBOUNDED, problem.table, None, stats)
        if best is None:
            status = Status.UNKNOWN if first is None else first.status
            nearest = None if first is None else first._nearest
            return Result(status, problem.table, None, stats, None, bound, nearest=nearest)
        status = Status.OPTIMAL if self._proven == len(self._levels) else Status.FEASIBLE
        solution = list(best.values)
        (objective,) = Evaluator([self._levels[0].expression]).values(solution)
        bound = objective if self._proven else bound
        return Result._of(problem, status, solution, stats, objective, bound)

    def _why_stopped(self, stats: dict[str, Any]) -> str | None:
        """What ended the first level that is unproven."""
        if stats["interrupted"] or self._proven == len(self._levels):
            return "interrupt" if stats["interrupted"] else None
        return self._endings.get(
            self._proven, "time_limit" if self._runs.remaining() == 0 else None
        )


def searcher(problem: Problem, backend: str | Backend | None, settings: Settings) -> Run | Ranking:
    """What finds a solution or the best one."""
    if problem.goals is not None and len(problem.goals.priorities()) > 1:
        return Ranking(Runs(problem, backend, settings), [])
    return Run(problem, backend, **settings)


def _proven_best(runs: Runs, extra: list[BoolExpr], unfinished: str) -> Ranking | None:
    """None if there is no solution."""
    runs.problem.refuse_guess("there may be better solutions")
    runs.start(runs.problem).stop_rules.refuse("optimal=True and Pareto fronts, which are proven")
    ranking = Ranking(runs, extra)
    result = ranking.solve()
    if result.stats["interrupted"]:
        raise KeyboardInterrupt
    if result.status is Status.UNBOUNDED:
        raise ModelError("no solution is optimal, since an objective is unbounded")
    if result.status not in (Status.OPTIMAL, Status.INFEASIBLE):
        raise TimeLimitError(f"time ran out {unfinished}")
    return ranking if result else None


def among_optima(problem: Problem, backend: str | Backend | None, settings: Settings) -> Run:
    """A run whose solutions are just the optimal ones."""
    runs, levels = Runs(problem, backend, settings), problem.levels()
    if not levels:
        raise ModelError("optimal=True needs an objective or a soft rule, and the model has none")
    best = _proven_best(runs, [], "before the optimum was proven")
    if best is None:
        return runs.start(runs.variant([logic.constant(False)]))
    reached = [level.reaches(value) for level, value in zip(levels, best.values, strict=True)]
    run = runs.start(runs.variant(reached))
    run.listed_status = Status.OPTIMAL
    return run


def pareto_front(runs: Runs, minimize: object, maximize: object) -> Generator[Result, None, None]:
    """Each point is the first, by the order of the levels, that no earlier point dominates
    (Klein and Hannan 1982). So each is final when it is found.
    """
    own = runs.problem.levels()
    more = [level_of("minimize", each) for each in flat_items([minimize])]
    more += [level_of("maximize", each) for each in flat_items([maximize])]
    present = updated([level.expression for level in more], runs.problem.aggregates)
    more = [Level(level.sense, each) for level, each in zip(more, present, strict=True)]
    stated = {(level.sense, id(level.expression)) for level in own}
    levels = own + [level for level in more if (level.sense, id(level.expression)) not in stated]
    if len(levels) < 2:
        raise ModelError("a Pareto front needs two objectives or more, as in `minimize=[a, b]`")
    if any(is_continuous(level.expression) for level in levels):
        raise UnsupportedError("a Pareto front over real variables may have endless points")
    goals = runs.problem.stated_goals()
    for level in levels[len(own) :]:
        goals = goals.stating(min(goals.priorities(), default=1) - 1, level)
    runs.problem.pursue(goals)
    runs.freeze_variables()
    return _points(runs, levels)


def _points(runs: Runs, levels: list[Level]) -> Generator[Result, None, None]:
    escapes: list[BoolExpr] = []
    found = 0
    while best := _proven_best(runs, escapes, f"after {found} points; there may be more"):
        yield best.result()
        found += 1
        better = [level.beats(value) for level, value in zip(levels, best.values, strict=True)]
        # Later points are no better on the first level. With two, this one implies the earlier.
        escapes = [better[1]] if len(levels) == 2 else [*escapes, logic.any(better[1:])]
