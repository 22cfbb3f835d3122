"""The linear and mixed-integer solvers: HiGHS as SciPy ships it, and OR-Tools' GLOP and SCIP.

The `highspy` package cannot share a process with OR-Tools, which has a library of the same name.
"""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from functools import partial
from math import inf
from pathlib import Path
from time import monotonic
from typing import Any, TypeAlias

from scipy import optimize, sparse

from unanim.backends.reals.following import Follower, followed
from unanim.backends.reals.matrix import Matrix
from unanim.backends.reals.outcomes import FEASIBLE, GAP, End, Outcome
from unanim.errors import BackendError
from unanim.support.clock import GRACE_SECONDS, Clock, OutOfTimeError

# No solver here can be interrupted, so only a run that is sure to be short stays in this process.
_SHORT_SECONDS = 0.7
_NEAR_SECONDS = 1.0
_SMALL_MATRIX = 300_000
_LONGEST_SECONDS = 1e9
_POLL_SECONDS = 0.03
_TOLERANCE_OPTION = "mip_feasibility_tolerance"


Solver: TypeAlias = Callable[[Matrix, float], Outcome]
"""It gets a matrix and a number of seconds."""


@contextmanager
def _muted() -> Iterator[None]:
    """HiGHS 1.12 can print a line of its own in mixed programs, which would spoil piped output.

    With other threads running it is let through, since their output would be lost with it.
    """
    with ExitStack() as stack:
        if threading.active_count() == 1:
            with suppress(OSError):
                kept = os.dup(1)
                stack.callback(os.close, kept)
                stack.callback(os.dup2, kept, 1)
                os.dup2(stack.enter_context(Path(os.devnull).open("wb")).fileno(), 1)
        yield


class _HighsOptions(dict[str, float]):
    """SciPy passes on all `keys`, but warns of any that it meets by iterating and does not know.

    Filtering that warning would change a setting that all threads share.
    """

    def __iter__(self) -> Iterator[str]:
        return (name for name in self.keys() if name != _TOLERANCE_OPTION)


def highs(matrix: Matrix, seconds: float) -> Outcome:
    options = _HighsOptions(time_limit=seconds, mip_rel_gap=GAP)
    options[_TOLERANCE_OPTION] = FEASIBLE
    with _muted() if matrix.whole.any() else nullcontext():
        found = optimize.milp(
            matrix.cost,
            integrality=matrix.whole,
            bounds=(matrix.lower, matrix.upper),
            constraints=(matrix.rows, matrix.least, matrix.most),
            options=options,
        )
    # SciPy gives a model that HiGHS refuses the same status as an infeasible one.
    if found.status == 2 and "infeasible" in found.message:
        return Outcome(End.INFEASIBLE)
    if found.status > 1:
        return Outcome(End.UNCLEAR)
    bound = found.mip_dual_bound if matrix.whole.any() else None if found.status else found.fun
    end = End.STOPPED if found.status else End.OPTIMAL
    return Outcome(end, found.x, -inf if bound is None else bound)


def or_tools(matrix: Matrix, seconds: float) -> Outcome:
    from ortools.linear_solver.python import model_builder_helper as tools

    model, is_mixed = tools.ModelBuilderHelper(), matrix.whole.any()
    rows = sparse.csr_matrix(matrix.rows)
    model.fill_model_from_sparse_data(
        matrix.lower, matrix.upper, matrix.cost, matrix.least, matrix.most, rows
    )
    for variable in matrix.whole.nonzero()[0].tolist():
        model.set_var_integrality(variable, True)
    solver = tools.ModelSolverHelper("scip" if is_mixed else "glop")
    solver.set_time_limit_in_seconds(seconds)
    if is_mixed:
        solver.set_solver_specific_parameters(
            f"limits/gap = {GAP}\nnumerics/feastol = {FEASIBLE}\nmisc/catchctrlc = FALSE"
        )
    started = monotonic()
    solver.solve(model)
    status = solver.status()
    if status == tools.SolveStatus.INFEASIBLE:
        return Outcome(End.INFEASIBLE)
    if not solver.has_solution():
        return Outcome(End.STOPPED if monotonic() - started > 0.9 * seconds else End.UNCLEAR)
    end = End.OPTIMAL if status == tools.SolveStatus.OPTIMAL else End.STOPPED
    bound = solver.objective_value() if end is End.OPTIMAL else -inf
    return Outcome(
        end, solver.variable_values(), solver.best_objective_bound() if is_mixed else bound
    )


def _seconds_until(deadline: float) -> float:
    return min(max(deadline - monotonic(), 1e-3), _LONGEST_SECONDS)


def _by_deadline(solver: Solver, matrix: Matrix, deadline: float) -> Iterator[Outcome]:
    yield solver(matrix, _seconds_until(deadline))


def _followed_to_deadline(solver: Follower, matrix: Matrix, deadline: float) -> Iterator[Outcome]:
    return followed(solver, matrix, _seconds_until(deadline))


class Runner(ExitStack):
    """Runs a solver so that the time limit and Ctrl-C can stop it."""

    def __init__(self, solver: Solver, clock: Clock, follower: Follower | None) -> None:
        """With a `follower`, a long run on a mixed program tells its progress."""
        super().__init__()
        self._solver = solver
        self._clock = clock
        self._follower = follower
        self._idle: list[Any] = []

    def attempts(self, matrix: Matrix) -> Iterator[Outcome]:
        """A short run's outcome and, if that does not settle it, those of a run to the deadline."""
        clock = self._clock
        clock.check()
        if matrix.rows.nnz <= _SMALL_MATRIX:
            is_near = clock.remaining() <= _NEAR_SECONDS
            deadline = clock.deadline if is_near else monotonic() + _SHORT_SECONDS
            yield (outcome := next(_by_deadline(self._solver, matrix, deadline)))
            if outcome.end is not End.STOPPED:
                return
            clock.check()
        yield from self._apart(matrix)

    def settle(self, matrix: Matrix) -> Outcome:
        *_, outcome = self.attempts(matrix)
        return outcome

    def _apart(self, matrix: Matrix) -> Iterator[Outcome]:
        from unanim.parallel.isolation.process import Lost
        from unanim.parallel.isolation.worker import Hung, Worker

        # The points of a run are polished by other runs, while it goes on.
        worker: Any = self._idle.pop() if self._idle else self.enter_context(Worker(inf))
        clock = self._clock
        # A little time is kept for checking what it finds.
        deadline = clock.deadline - min(0.05 * clock.remaining(), 1.0)
        if self._follower is not None and matrix.whole.any():
            worker.submit(partial(_followed_to_deadline, self._follower, matrix, deadline))
        else:
            worker.submit(partial(_by_deadline, self._solver, matrix, deadline))
        while True:
            try:
                outcome: Outcome = worker.receive(_POLL_SECONDS)
            except Hung:
                if clock.remaining() < -GRACE_SECONDS or clock.is_cut_short:
                    raise OutOfTimeError from None
                continue
            except Lost as error:
                raise BackendError(f"the linear solver {error}") from None
            if outcome.end is not End.RUNNING:
                break
            yield outcome
        self._idle.append(worker)
        yield outcome
