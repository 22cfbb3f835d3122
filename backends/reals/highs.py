"""One run of HiGHS.

Since 1.16, highspy keeps its copy of the library to itself, so OR-Tools can load beside it.
"""

from __future__ import annotations

from collections.abc import Mapping
from math import inf
from typing import Any

import highspy
import numpy as np

from unanim.backends.reals.matrix import Matrix
from unanim.backends.reals.tasks import FEASIBLE, GAP, End, Outcome, Report, Task
from unanim.errors import ModelError

_STATUS = highspy.HighsModelStatus
_ENDS = {
    _STATUS.kOptimal: End.OPTIMAL,
    _STATUS.kInfeasible: End.INFEASIBLE,
    _STATUS.kTimeLimit: End.STOPPED,
    _STATUS.kInterrupt: End.STOPPED,
}
_SETTINGS = {
    "mip_abs_gap": "absolute_gap",
    "mip_rel_gap": "gap",
    "output_flag": "log",
    "random_seed": "seed",
    "threads": "workers",
    "time_limit": "time_limit",
}
"""The options that are unanim's to set, and the setting that serves in their place."""
# With any of these, a status would no longer speak of the model.
_UNSOUND = ("tolerance", "objective_bound", "infinite_", "_matrix_value", "relaxation", "user_")
# On so small a matrix, this heuristic takes longer than the whole search.
_LEAST_ENTRIES_FOR_JUMPS = 300


class Highs:
    """A `Solver`. It needs a thread of its own, as HiGHS keeps one pool of threads for each."""

    def __init__(self, options: Mapping[str, object], seed: int = 0, workers: int = 1) -> None:
        for name, value in options.items():
            _check_option(name, value)
        self._options = {**options, "random_seed": seed % 2**31, "threads": workers}

    def __call__(self, task: Task, seconds: float, report: Report | None) -> Outcome:
        matrix = task.matrix
        solver = loaded(matrix)
        if solver is None:
            return Outcome(End.UNCLEAR)
        for name, value in {**_options_for(task), **self._options, "time_limit": seconds}.items():
            solver.setOptionValue(name, value)
        if not task.may_presolve:
            solver.setOptionValue("presolve", "off")
        is_mixed = matrix.whole.any()
        if is_mixed and task.starts:
            start = task.starts.pop()
            solver.setSolution(len(start), np.arange(len(start), dtype=np.int32), start)
        if is_mixed and report is not None:
            _follow(solver, task, report)
        solver.run()
        end = _ENDS.get(solver.getModelStatus(), End.UNCLEAR)
        facts, solution = solver.getInfo(), solver.getSolution()
        is_out_of_nodes = solver.getModelStatus() == _STATUS.kSolutionLimit
        if end in (End.INFEASIBLE, End.UNCLEAR) and not is_out_of_nodes:
            return Outcome(end)
        is_feasible = facts.primal_solution_status == highspy.kSolutionStatusFeasible
        point = np.array(solution.col_value) if is_feasible or end is End.OPTIMAL else None
        if is_mixed:
            return Outcome(end, point, facts.mip_dual_bound)
        if end is not End.OPTIMAL:
            return Outcome(end, point, -inf)
        duals = np.array(solution.row_dual + solution.col_dual)
        return Outcome(end, point, facts.objective_function_value, duals)


def silent() -> Any:
    solver = highspy.Highs()  # type: ignore[no-untyped-call]
    solver.setOptionValue("output_flag", False)
    return solver


def loaded(matrix: Matrix) -> Any:
    """A silent instance of HiGHS that holds the matrix; None if it refuses."""
    solver, rows = silent(), matrix.rows
    status = solver.passModel(
        *(len(matrix.cost), len(rows), len(rows.weights)),
        *(int(highspy.MatrixFormat.kRowwise), int(highspy.ObjSense.kMinimize), 0.0),
        *(matrix.cost, matrix.lower, matrix.upper, matrix.least, matrix.most),
        *(rows.starts.astype(np.int32), rows.columns.astype(np.int32), rows.weights),
        matrix.whole.astype(np.int32),
    )
    return None if status == highspy.HighsStatus.kError else solver


def _check_option(name: str, value: object) -> None:
    if name in _SETTINGS:
        raise ModelError(f"unanim sets the HiGHS option {name!r}: use `{_SETTINGS[name]}=`")
    solver = silent()
    if not isinstance(name, str) or solver.getOptionType(name)[0] != highspy.HighsStatus.kOk:
        raise ModelError(f"the highs back end has no option {name!r}; see HiGHS's list of options")
    if any(part in name for part in _UNSOUND):
        raise ModelError(f"the HiGHS option {name!r} is refused, as proofs depend on it")
    is_plain = isinstance(value, bool | float | str) or (type(value) is int and abs(value) < 2**31)
    if not is_plain or solver.setOptionValue(name, value) != highspy.HighsStatus.kOk:
        raise ModelError(f"{value!r} is no value of the HiGHS option {name!r}")


def _options_for(task: Task) -> dict[str, object]:
    options: dict[str, object] = {"mip_rel_gap": GAP, "mip_feasibility_tolerance": FEASIBLE}
    if task.gap is not None:
        options = {"mip_rel_gap": 0.0, "mip_abs_gap": task.gap}
    if task.nodes is not None:
        options["mip_max_nodes"] = task.nodes
    if len(task.matrix.rows.weights) < _LEAST_ENTRIES_FOR_JUMPS:
        options["mip_heuristic_run_feasibility_jump"] = False
    return options


def _follow(solver: Any, task: Task, report: Report) -> None:
    kinds = highspy.cb.HighsCallbackType
    better, asking = int(kinds.kCallbackMipImprovingSolution), int(kinds.kCallbackMipUserSolution)

    def hear(kind: int, message: str, news: Any, reply: Any, _: object) -> None:
        if int(kind) == better:
            report(np.array(news.mip_solution), news.mip_dual_bound)
        elif int(kind) != asking:
            reply.user_interrupt = report(None, news.mip_dual_bound)
        elif task.starts:
            reply.setSolution(task.starts.pop())

    solver.setCallback(hear, None)
    for kind in (better, asking, int(kinds.kCallbackMipInterrupt)):
        solver.startCallbackInt(kind)
