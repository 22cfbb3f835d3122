"""Runs of HiGHS and SCIP that report each better solution and bound as they come.

The interfaces in `solvers` tell nothing until the end, but take a model faster.
"""

from __future__ import annotations

import queue
import threading
from collections.abc import Callable, Iterator
from datetime import timedelta
from math import inf
from time import monotonic
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from unanim.backends.reals.matrix import Matrix, Vector
from unanim.backends.reals.outcomes import FEASIBLE, GAP, End, Outcome

Report: TypeAlias = Callable[[Vector | None, float], None]
"""Takes a better point, if there is one, and the latest bound."""
Follower: TypeAlias = Callable[[Matrix, float, Report], Outcome]

_SECONDS_BETWEEN_BOUNDS = 0.05
# Solvers give a bound of about 1e20 for none.
_ENDLESS = 1e19


def followed(solver: Follower, matrix: Matrix, seconds: float) -> Iterator[Outcome]:
    """Outcomes that are `RUNNING`, and then the last one."""
    outcomes: queue.SimpleQueue[Outcome | Exception] = queue.SimpleQueue()
    told, quiet_until = -inf, 0.0

    def report(point: Vector | None, bound: float) -> None:
        nonlocal told, quiet_until
        has_risen = told < bound and abs(bound) < _ENDLESS
        if point is not None or (has_risen and monotonic() >= quiet_until):
            told, quiet_until = bound if has_risen else told, monotonic() + _SECONDS_BETWEEN_BOUNDS
            outcomes.put(Outcome(End.RUNNING, point, told))

    def solve() -> None:
        try:
            outcomes.put(solver(matrix, seconds, report))
        except Exception as error:
            outcomes.put(error)

    threading.Thread(target=solve, daemon=True).start()
    while True:
        outcome = outcomes.get()
        if isinstance(outcome, Exception):
            raise outcome
        yield outcome
        if outcome.end is not End.RUNNING:
            return


def highs(matrix: Matrix, seconds: float, report: Report) -> Outcome:
    """Only SciPy's inner module has callbacks."""
    from scipy.optimize._highspy import _core as core

    model, rows = core.HighsLp(), sparse.csc_array(matrix.rows)
    model.num_row_, model.num_col_ = model.a_matrix_.num_row_, model.a_matrix_.num_col_ = rows.shape
    model.col_cost_, model.col_lower_, model.col_upper_ = matrix.cost, matrix.lower, matrix.upper
    model.row_lower_, model.row_upper_ = matrix.least, matrix.most
    model.integrality_ = [core.HighsVarType(int(whole)) for whole in matrix.whole]
    entries = model.a_matrix_
    entries.format_ = core.MatrixFormat.kColwise
    entries.start_, entries.index_, entries.value_ = rows.indptr, rows.indices, rows.data
    solver = core._Highs()
    options = {"time_limit": seconds, "mip_rel_gap": GAP, "mip_feasibility_tolerance": FEASIBLE}
    for name, value in {"output_flag": False, **options}.items():
        solver.setOptionValue(name, value)
    if solver.passModel(model) == core.HighsStatus.kError:
        return Outcome(End.UNCLEAR)
    better = core.cb.kCallbackMipImprovingSolution

    def hear(kind: int, message: str, news: Any, *_: object) -> None:
        report(np.array(news.mip_solution) if kind == int(better) else None, news.mip_dual_bound)

    solver.setCallback(hear, None)
    for kind in (better, core.cb.kCallbackMipInterrupt):
        solver.startCallback(kind)
    solver.run()
    status, solution = core.HighsModelStatus, solver.getSolution()
    ends = {status.kOptimal: End.OPTIMAL, status.kTimeLimit: End.STOPPED}
    if (end := ends.get(solver.getModelStatus())) is None:
        is_infeasible = solver.getModelStatus() == status.kInfeasible
        return Outcome(End.INFEASIBLE if is_infeasible else End.UNCLEAR)
    point = np.array(solution.col_value) if solution.value_valid else None
    return Outcome(end, point, solver.getInfo().mip_dual_bound)


def scip(matrix: Matrix, seconds: float, report: Report) -> Outcome:
    from ortools.math_opt.python import mathopt  # type: ignore[import-untyped]

    model = mathopt.Model.from_model_proto(_proto(matrix))
    variables, least = list(model.variables()), inf

    def hear(news: Any) -> Any:
        # SCIP shows every point that it tries, also a worse one or one that it will reject.
        nonlocal least
        point = np.array([news.solution[variable] for variable in variables])
        is_better = point @ matrix.cost < least and _satisfies(matrix, point)
        least = point @ matrix.cost if is_better else least
        report(point if is_better else None, news.mip_stats.dual_bound)
        return mathopt.CallbackResult()

    parameters = mathopt.SolveParameters(
        time_limit=timedelta(seconds=seconds), relative_gap_tolerance=GAP
    )
    parameters.gscip.real_params["numerics/feastol"] = FEASIBLE
    result = mathopt.solve(
        model,
        mathopt.SolverType.GSCIP,
        params=parameters,
        callback_reg=mathopt.CallbackRegistration(events={mathopt.Event.MIP_SOLUTION}),
        cb=hear,
    )
    reasons, reason = mathopt.TerminationReason, result.termination.reason
    if reason not in (reasons.OPTIMAL, reasons.FEASIBLE, reasons.NO_SOLUTION_FOUND):
        return Outcome(End.INFEASIBLE if reason == reasons.INFEASIBLE else End.UNCLEAR)
    has_point = result.has_primal_feasible_solution()
    return Outcome(
        End.OPTIMAL if reason == reasons.OPTIMAL else End.STOPPED,
        np.array(result.variable_values(variables)) if has_point else None,
        result.termination.objective_bounds.dual_bound,
    )


def _satisfies(matrix: Matrix, point: Vector) -> bool:
    sums = matrix.rows @ point
    margin = 10 * FEASIBLE * np.maximum(abs(sums), 1.0)
    is_whole = (abs(point - point.round())[matrix.whole] <= 10 * FEASIBLE).all()
    return bool(
        is_whole and ((matrix.least <= sums + margin) & (sums - margin <= matrix.most)).all()
    )


def _proto(matrix: Matrix) -> Any:
    from ortools.math_opt import model_pb2  # type: ignore[import-untyped]

    rows = sparse.csr_array(matrix.rows, copy=True)
    rows.sum_duplicates()
    entries, costly = rows.tocoo(), np.flatnonzero(matrix.cost)
    return model_pb2.ModelProto(
        variables={
            "ids": range(rows.shape[1]),
            "lower_bounds": matrix.lower,
            "upper_bounds": matrix.upper,
            "integers": matrix.whole.tolist(),
        },
        objective={"linear_coefficients": {"ids": costly, "values": matrix.cost[costly]}},
        linear_constraints={
            "ids": range(rows.shape[0]),
            "lower_bounds": matrix.least,
            "upper_bounds": matrix.most,
        },
        linear_constraint_matrix={
            "row_ids": entries.row,
            "column_ids": entries.col,
            "coefficients": entries.data,
        },
    )
