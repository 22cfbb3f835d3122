"""One run of OR-Tools' GLOP or, with integers, its SCIP."""

from __future__ import annotations

from datetime import timedelta
from math import inf
from time import monotonic
from typing import Any

import numpy as np
from scipy import sparse

from unanim.backends.reals.matrix import Matrix
from unanim.backends.reals.sparse import Vector
from unanim.backends.reals.tasks import FEASIBLE, GAP, End, Outcome, Report, Task


def or_tools(task: Task, seconds: float, report: Report | None) -> Outcome:
    """A `Solver`. The interface that can report takes a model more slowly."""
    if report is None or not task.matrix.whole.any():
        return _unreported(task.matrix, seconds)
    return _reported(task.matrix, seconds, report)


def _unreported(matrix: Matrix, seconds: float) -> Outcome:
    from ortools.linear_solver.python import model_builder_helper as tools

    model, is_mixed = tools.ModelBuilderHelper(), matrix.whole.any()
    rows = sparse.csr_matrix(matrix.rows.for_scipy(len(matrix.cost)))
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


def _reported(matrix: Matrix, seconds: float, report: Report) -> Outcome:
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

    rows = matrix.rows.for_scipy(len(matrix.cost))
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
