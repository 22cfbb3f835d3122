"""One run of a back end: lowering, the stream of solutions, their check, and the results."""

from __future__ import annotations

import math
from collections.abc import Callable, Generator, Mapping
from contextlib import closing, nullcontext
from copy import copy
from dataclasses import replace
from time import monotonic, thread_time
from typing import Any

from unanim.backend import Backend, Finished, Found, Goal, Progress, Request
from unanim.display.log import improvement_line, open_log
from unanim.display.progress import progress_line, shows_progress
from unanim.errors import (
    BackendError,
    ModelError,
    RangeError,
    TimeLimitError,
    UnsupportedError,
)
from unanim.evaluator import Evaluator
from unanim.expressions.base import Expr
from unanim.expressions.nodes import TOLERANCE
from unanim.flat import FlatModel
from unanim.lowering.lower import Lowering
from unanim.modelling.problem import Checker, Problem
from unanim.parallel.executors import checked_executor
from unanim.reals.rounding import WholeObjective, whole_objective
from unanim.reals.scaling import unscaled
from unanim.registry import load_backend, resolve_name
from unanim.result import Result, Status
from unanim.solving.improvements import Improvements
from unanim.solving.real_goal import set_goal
from unanim.solving.settings import Settings, count_limit, deadline_after, whole_number
from unanim.solving.stopping import StopRules
from unanim.support.clock import Clock

# Lowering for a second solver holds up the first, and a model that grows far more is beyond it.
_SECOND_LOWERING_SECONDS, _SECOND_LOWERING_FACTOR = 0.5, 4


class Run:
    def __init__(
        self,
        problem: Problem,
        backend: str | Backend | None = None,
        time_limit: float | None = None,
        workers: int | None = None,
        seed: int = 0,
        hint: Mapping[Any, Any] | Result | None = None,
        options: Mapping[str, object] | None = None,
        assume: object = None,
        progress: bool | None = None,
        executor: object = None,
        log: bool = False,
        gap: float | None = None,
        absolute_gap: float | None = None,
        patience: float | None = None,
        **unknown: object,
    ) -> None:
        if unknown:
            raise ModelError(
                f"unknown setting {min(unknown)!r}: choose from backend, "
                f"{', '.join(Settings.__annotations__)}; a back end's own go in `options={{...}}`"
            )
        self._deadline = deadline_after(time_limit)
        self.stop_rules = StopRules(gap, absolute_gap, patience)
        if options is not None and not isinstance(options, (dict, Mapping)):
            raise ModelError(f"options must be a dict, not {options!r:.80}")
        problem = self._problem = problem.assuming(assume)
        self.listed_status = Status.FEASIBLE
        self._sign = -1 if problem.sense == "maximize" else 1
        self._seed = whole_number(seed, "seed", 0)
        self._options = options or {}
        self._shows_progress = shows_progress(False if log and progress is None else progress)
        self._progress = Progress()
        self._log = open_log(log)
        self._is_interrupted = self._is_over = False
        if isinstance(hint, Result):
            self._hint = dict(enumerate(hint.values[: len(problem.table.lower)]))
        else:
            self._hint = problem.hint if hint is None else problem.assignment(hint, "hint")
        if isinstance(backend, Backend):
            self._name, self._backend = type(backend).__name__, backend
        else:
            self._name = resolve_name(backend)
            self._backend = load_backend(self._name)
        if problem.table.reals:
            self._backend = self._backend.for_reals()
            self._hint = {id: at for id, at in self._hint.items() if id not in problem.table.reals}
        workers = self._backend.default_workers() if workers is None else workers
        self._workers = whole_number(workers, "workers", 1)
        self._executor = checked_executor(executor, self._backend, self._name)
        self._checker = Checker(problem)
        self._started = monotonic()
        self._lowered_at: float | None = None
        self._finished: Finished | None = None
        self._flat_bound: float | None = None
        self._objective_constant, self._scale = 0, 1
        self._constant_objective = False
        self._rounded: WholeObjective | None = None
        """The objective that the back end has, if computed floats in it had to be rounded."""
        self._best: list[int] | None = None
        self._checked: list[int] | None = None
        """The latest solution that passed, so that its result need not check it again."""

    def _lower(self, goal: Goal, pause: Callable[[], None] | None = None) -> Lowering:
        pause = pause or Clock(self._deadline).check
        problem = self._problem
        lowering = Lowering(problem.table, self._backend, goal != Goal.SOLVE, pause)
        try:
            lowering.post(problem.constraints)
        except (UnsupportedError, RangeError) as error:
            where = problem.constraint(lowering.builder.source)
            raise UnsupportedError(f"{error} ({where.file}:{where.line})") from None
        if problem.table.reals:
            set_goal(lowering, problem.objective, self._sign * (goal == Goal.SOLVE), self._checker)
        elif problem.objective is not None:
            self._lower_objective(lowering, problem.objective, goal)
        lowering.flat.advice = problem.advice[:]
        lowering.flat.suggestions = problem.suggestions[:]
        lowering.flat.restarts = problem.restarts
        if goal == Goal.SOLVE:
            lowering.flat.guides = list(problem.guides.values())
            lowering.flat.source_count = len(problem.constraints)
        lowering.close()
        return lowering

    def _lower_objective(self, lowering: Lowering, objective: Expr, goal: Goal) -> None:
        whole, scale, rounding = form = whole_objective(objective)
        try:
            if goal == Goal.SOLVE:
                self._scale = scale
                self._objective_constant = lowering.minimise(whole, self._sign)
                self._constant_objective = lowering.flat.objective is None
                if rounding is not None and self._rounded is None:
                    self._rounded = form
                    self.stop_rules.settle_for(TOLERANCE / 2)
            else:
                lowering.require_defined(whole)
        except (UnsupportedError, RangeError) as error:
            raise UnsupportedError(f"{error} (in the objective)") from None

    def lowered_for(self, backend: Backend) -> tuple[FlatModel, int]:
        other = copy(self)
        other._backend = backend
        first_seconds = (self._lowered_at or self._started) - self._started
        # The processor's time, so that a busy machine refuses nothing more.
        end = thread_time() + _SECOND_LOWERING_SECONDS + _SECOND_LOWERING_FACTOR * first_seconds
        clock = Clock(self._deadline)

        def pause() -> None:
            clock.check()
            if thread_time() > end:
                raise UnsupportedError("the model's decomposition is too large")

        flat = other._lower(Goal.SOLVE, pause).flat
        return flat, other._objective_constant - self._objective_constant

    def cost_of(self, solution: list[int]) -> int:
        self._check([solution])
        if self._rounded is None:
            whole = (self._checker.objective(solution) or 0) * self._scale
        else:
            (whole,) = Evaluator([self._rounded.expression]).values(solution)
        return self._sign * int(whole) - self._objective_constant

    def _batches(
        self, lowering: Lowering, goal: Goal, distinct_on: list[int]
    ) -> Generator[list[list[int]], None, None]:
        """The back end's solutions, not yet checked; its last word goes to `_finished`."""
        can_take = lowering.builder.can_take
        hint = {id: value for id, value in self._hint.items() if can_take(id, value)}
        rules = self.stop_rules
        settings = (
            rules.start(self._deadline, self._least_cost),
            self._workers,
            self._seed,
            hint,
            self._options,
        )
        context = self._problem, self._executor, self, self._progress, self._log
        request = Request(goal, distinct_on, *settings, *context)
        self._lowered_at = monotonic()
        if self._log is not None:
            self._log(f"{self._name}: {len(lowering.flat.lower):,} variables after lowering")
        with closing(self._backend.run(lowering.flat, request)) as events:
            for event in events:
                self._raise_bound(event.bound)
                if not isinstance(event, Found):
                    self._finished = event
                    if event.nearest is not None and self._checker.accepts(event.nearest):
                        # Time ran out before the back end could see that it had got there.
                        self._finished = replace(event, nearest=None)
                        yield [event.nearest]
                elif event.solutions:
                    if goal is Goal.SOLVE:
                        self._log_improvement(event)
                    if rules.are_set:
                        rules.note(self._sign * (self.objective_of(event.solutions[-1]) or 0))
                    handed_at = monotonic()
                    yield event.solutions
                    rules.excuse(monotonic() - handed_at)
                if rules.are_set and self._finished is None and rules.are_met():
                    return
        if self._finished is None:
            raise BackendError(f"{self._name} stopped without saying how its search ended")

    def _raise_bound(self, bound: float | None) -> None:
        if bound is not None and (self._flat_bound is None or bound > self._flat_bound):
            self._flat_bound = bound

    def _least_cost(self) -> Any:
        """The latest bound on the objective times its sign. It is kept, as a gap may rest on it."""
        guess = self._problem.guess
        self._raise_bound(self._latest_bound())
        bound = self._bound(self._flat_bound) if guess is None or guess.spares_optimum else None
        return None if bound is None else self._sign * bound

    def _log_improvement(self, found: Found) -> None:
        if self._log is not None:
            objective = self._checker.objective(found.solutions[-1])
            self._log(improvement_line(objective, self._standing()[1], found.by))

    def _check(self, batch: list[list[int]]) -> None:
        if len(batch) == 1 and batch[0] is self._checked:
            return
        complaint = self._checker.complaint(batch)
        if complaint is not None:
            raise BackendError(f"{self._name} gave a wrong solution: {complaint}")
        self._checked = batch[-1] if batch else None

    def _exhausted(self) -> bool:
        return self._finished is not None and self._finished.exhausted

    def _stats(self) -> dict[str, Any]:
        now, finished = monotonic(), self._finished
        loaded_at = now if self._lowered_at is None else self._lowered_at
        loaded_at += finished.load_seconds if finished else 0.0
        return {
            **(finished.stats if finished else self._progress.stats()),
            "backend": self._name,
            "translate_s": loaded_at - self._started,
            "solve_s": max(now - loaded_at, 0.0),
            "interrupted": self._is_interrupted,
            "stopped": self._why_stopped(),
        }

    def _why_stopped(self) -> str | None:
        """None if the search is still running, or has ended by itself."""
        if self._is_interrupted:
            return "interrupt"
        if self._exhausted() or (self._best is not None and self._problem.objective is None):
            return None
        has_ended = self._is_over and self._deadline is not None
        return self.stop_rules.reason or ("time_limit" if has_ended else None)

    def _bound(self, flat_bound: float | None) -> Any:
        if flat_bound is None or self._problem.objective is None:
            return None
        bound = self._sign * (flat_bound + self._objective_constant)
        error = self._rounded and self._rounded.error
        bound = unscaled(bound, self._scale, self._problem.objective)
        return bound - self._sign * error if error else bound

    def _latest_bound(self) -> float | None:
        # Real variables are solved through other models, whose bounds say nothing of this one.
        is_running = self._finished is None and not self._problem.table.reals
        known, latest = self._flat_bound, self._progress.bound() if is_running else None
        return known if latest is None or (known is not None and known >= latest) else latest

    def result(self) -> Result:
        """The best solution so far, checked, and what is proven about it."""
        stats, best = self._stats(), self._best
        if self._finished is not None and self._finished.unbounded:
            return Result(Status.UNBOUNDED, self._problem.table, None, stats)
        guess = self._problem.guess
        if guess is not None and not (guess.spares_optimum and best is not None):
            return self._unproven({**stats, "guess": guess.note})
        bound = self._bound(self._latest_bound())
        if best is None:
            if self._exhausted():
                return Result(Status.INFEASIBLE, self._problem.table, None, stats)
            return self._unknown(stats, bound)
        self._check([best])
        objective, status = self._checker.objective(best), Status.FEASIBLE
        proven = self._exhausted() or self._constant_objective or bound == objective
        if self._rounded is not None:
            bound = self._bound(self.cost_of(best)) if proven else bound
            slack = TOLERANCE * max(abs(objective), 1 if proven else 0)
            proven = bound is not None and abs(objective - bound) <= slack
        if objective is not None and proven:
            bound, status, stats = objective, Status.OPTIMAL, {**stats, "stopped": None}
        result = Result._of(self._problem, status, best, stats, objective, bound)
        if status is Status.OPTIMAL and self._problem.table.reals:
            from unanim.solving.duals import Duals

            result._duals = Duals(self._problem.copy(), best)
        return result

    def _unproven(self, stats: dict[str, Any]) -> Result:
        if (best := self._best) is None:
            return self._unknown(stats, None)
        self._check([best])
        objective = self._checker.objective(best)
        return Result._of(self._problem, Status.FEASIBLE, best, stats, objective)

    def _unknown(self, stats: dict[str, Any], bound: Any) -> Result:
        problem, values = self._problem, self._finished.nearest if self._finished else None
        nearest = None if values is None else (problem.copy(), values)
        return Result(Status.UNKNOWN, problem.table, None, stats, None, bound, nearest=nearest)

    def _refuse_guess(self) -> None:
        self._problem.refuse_guess("there may be more solutions")

    def _standing(self) -> tuple[Any, Any]:
        best = self._best
        objective = None if best is None else self._checker.objective(best)
        return objective, None if self._problem.guess else self._bound(self._latest_bound())

    def objective_of(self, solution: list[int]) -> Any:
        return self._checker.objective(solution)

    def solve(self, on_solution: Callable[[list[int]], None] = lambda _: None) -> Result:
        is_shown = self._shows_progress
        self._progress.is_shown = is_shown or self.stop_rules.are_set
        try:
            with (
                progress_line(self._name, self._standing) if is_shown else nullcontext(),
                closing(self._batches(self._lower(Goal.SOLVE), Goal.SOLVE, [])) as batches,
            ):
                for batch in batches:
                    self._best = batch[-1]
                    on_solution(batch[-1])
        except TimeLimitError:
            pass
        except KeyboardInterrupt:
            self._is_interrupted = True
        self._is_over = True
        return self.result()

    def improving(self) -> Improvements:
        self._progress.is_shown = True
        try:
            lowering = self._lower(Goal.SOLVE)
        except TimeLimitError:
            lowering, self._is_over = None, True
        return Improvements(self, self._improvements(lowering))

    def _improvements(self, lowering: Lowering | None) -> Generator[Result, None, None]:
        if lowering is None:
            return
        to_beat = math.inf
        try:
            with closing(self._batches(lowering, Goal.SOLVE, [])) as batches:
                for batch in batches:
                    self._check(batch)
                    for solution in batch:
                        cost = self._sign * (self._checker.objective(solution) or 0)
                        if cost < to_beat:
                            to_beat, self._best = cost, solution
                            yield self.result()
        except KeyboardInterrupt:
            self._is_interrupted = True
            raise
        self._is_over = True

    def _projection(self, on: object) -> list[int]:
        self.stop_rules.refuse("listing or counting solutions")
        if on is None and self._problem.distinct_on is not None:
            return self._problem.distinct_on
        if on is None and self._problem.table.reals:
            raise ModelError(
                "solutions over real variables cannot be counted or listed: use `solve`, "
                "or name the integer variables that tell them apart with `on=`"
            )
        if on is None:
            return list(range(len(self._problem.table.lower)))
        return sorted(set(self._problem.variable_ids(on, "`on`")))

    def solutions(self, on: object, limit: float | None) -> Generator[Result, None, None]:
        distinct_on = self._projection(on)
        wanted = None if limit is None else count_limit(limit, 0)
        return self._solutions(self._lower(Goal.ENUMERATE), distinct_on, wanted)

    def _solutions(
        self, lowering: Lowering, distinct_on: list[int], limit: int | None
    ) -> Generator[Result, None, None]:
        if limit == 0:
            return
        problem, objective, given = self._problem, self._checker.objective, 0
        with closing(self._batches(lowering, Goal.ENUMERATE, distinct_on)) as batches:
            for found in batches:
                batch = found if limit is None else found[: limit - given]
                self._check(batch)
                given += len(batch)
                if given == limit:
                    batches.close()
                status, stats = self.listed_status, self._stats()
                for solution in batch:
                    value = objective(solution)
                    bound = value if status is Status.OPTIMAL else None
                    yield Result._of(problem, status, solution, stats, value, bound)
        if given != limit and not self._exhausted():
            raise TimeLimitError(f"time ran out after {given:,} solutions; there may be more")
        if given != limit:
            self._refuse_guess()

    def count(self, on: object) -> int:
        self._refuse_guess()
        distinct_on = self._projection(on)
        lowering = self._lower(Goal.COUNT)
        factor = math.prod(lowering.fix_unused(distinct_on))
        for _ in self._batches(lowering, Goal.COUNT, distinct_on):
            pass
        counted = self._finished.count if self._finished else None
        if not self._exhausted():
            raise TimeLimitError(f"time ran out before the count was complete{_at_least(counted)}")
        if counted is None:
            raise BackendError(f"{self._name} gave no count")
        return counted * factor


def _at_least(counted: int | None) -> str:
    return f"; there are at least {counted:,} solutions" if counted else ""
