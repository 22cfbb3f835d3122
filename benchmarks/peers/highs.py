"""Runs the integer programs through highspy, with its default settings and no gap."""

import math

import numpy as np

from unanim.benchmarks.peers.protocol import Job, Outcome, status_of
from unanim.benchmarks.programs.program import Program
from unanim.errors import BackendError, UnsupportedError
from unanim.harness.results.improvements import Improvement

try:
    import highspy
except ImportError as error:
    raise BackendError("peer:highs needs highspy: pip install highspy") from error

_ROUNDING = 1e-6


class HighsPeer:
    version = f"HiGHS {highspy.Highs().version()}"  # type: ignore[no-untyped-call]

    def run(self, job: Job) -> Outcome:
        if not isinstance(job.instance, Program):
            raise UnsupportedError(f"peer:highs has no model of {job.problem}")
        job.refuse_counting()
        job.refuse_workers()
        solver = _loaded(job.instance)
        build_s, remaining = job.elapsed(), job.remaining()
        solver.setOptionValue("time_limit", math.inf if remaining is None else remaining)
        solver.setOptionValue("random_seed", job.seed % 2**31)
        solver.setOptionValue("threads", 1)
        solver.setOptionValue("mip_rel_gap", 0.0)
        improvements: list[Improvement] = []
        solver.cbMipImprovingSolution.subscribe(
            lambda event: improvements.append(
                Improvement(job.elapsed(), round(event.data_out.objective_function_value))
            )
        )
        # An earlier run in this thread may have left a pool of another size, which HiGHS refuses.
        highspy.Highs.resetGlobalScheduler(True)
        if solver.run() == highspy.HighsStatus.kError:
            raise BackendError("HiGHS failed on the program")
        facts, statuses = solver.getInfo(), highspy.HighsModelStatus
        found = facts.primal_solution_status == highspy.kSolutionStatusFeasible
        exhausted = solver.getModelStatus() in (statuses.kOptimal, statuses.kInfeasible)
        objective = round(facts.objective_function_value) if found else None
        has_bound = found and math.isfinite(facts.mip_dual_bound)
        bound = math.floor(facts.mip_dual_bound + _ROUNDING) if has_bound else None
        return Outcome(
            status=status_of(found=found, exhausted=exhausted, optimising=True),
            objective=objective,
            bound=objective if exhausted else bound,
            count=None,
            build_s=build_s,
            solve_s=job.elapsed() - build_s,
            solution=list(map(round, solver.getSolution().col_value)) if found else None,
            improvements=tuple(improvements),
        )


def _loaded(program: Program) -> highspy.Highs:
    solver, count = highspy.Highs(), len(program.costs)  # type: ignore[no-untyped-call]
    solver.silent()
    everything = np.arange(count, dtype=np.int32)
    solver.addVars(count, np.zeros(count), np.array(program.limits, float))
    solver.changeColsCost(count, everything, np.array(program.costs, float))
    solver.changeColsIntegrality(count, everything, np.ones(count, np.uint8))
    for columns, weights, low, high in program.blocks:
        rows, width = columns.shape
        solver.addRows(
            rows,
            np.full(rows, -math.inf) if low is None else low.astype(float),
            np.full(rows, math.inf) if high is None else high.astype(float),
            columns.size,
            np.arange(rows, dtype=np.int32) * width,
            columns.ravel().astype(np.int32),
            weights.ravel().astype(float),
        )
    return solver
