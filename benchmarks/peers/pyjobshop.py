"""Runs shops through PyJobShop, on CP-SAT, with the settings that its users get."""

import math
from importlib import metadata

import numpy as np

from unanim.benchmarks.peers.protocol import Job, Outcome, status_of
from unanim.errors import BackendError, UnsupportedError
from unanim.models.base.checks import Integers
from unanim.models.fjsp import FlexibleShop
from unanim.models.jobshop import JobShop

try:
    import pyjobshop
except ImportError as error:
    raise BackendError("peer:pyjobshop needs PyJobShop: pip install pyjobshop") from error


class PyJobShopPeer:
    version = f"PyJobShop {metadata.version('pyjobshop')}, CP-SAT {metadata.version('ortools')}"

    def __init__(self) -> None:
        # The first solve of a process is slow, and it has no model of the usual warm-up problem.
        _shop(np.array([[0, 0, 0, 1], [0, 0, 1, 2]])).solve(display=False, num_workers=1)

    def run(self, job: Job) -> Outcome:
        if not isinstance(job.instance, JobShop | FlexibleShop):
            raise UnsupportedError(f"{job.peer} has no model of {job.problem}")
        job.refuse_counting()
        job.refuse_workers()
        model = _shop(job.instance.choices)
        build_s = job.elapsed()
        remaining = job.remaining()
        result = model.solve(
            time_limit=math.inf if remaining is None else remaining,
            display=False,
            num_workers=1,
            random_seed=job.seed % 2**31,
        )
        found = math.isfinite(result.objective)
        proofs = (pyjobshop.SolveStatus.OPTIMAL, pyjobshop.SolveStatus.INFEASIBLE)
        return Outcome(
            status=status_of(found=found, exhausted=result.status in proofs, optimising=True),
            objective=round(result.objective) if found else None,
            bound=round(result.lower_bound) if found else None,
            count=None,
            build_s=build_s,
            solve_s=job.elapsed() - build_s,
            solution=[task.start for task in result.best.tasks] if found else None,
        )


def _shop(choices: Integers) -> pyjobshop.Model:
    """The model that `pyjobshop.read` makes of a file, from (job, step, machine, duration) rows."""
    model = pyjobshop.Model()
    jobs = [model.add_job() for _ in range(choices[:, 0].max() + 1)]
    machines = [model.add_machine() for _ in range(choices[:, 2].max() + 1)]
    tasks = {}
    for job, step, machine, duration in choices.tolist():
        if (job, step) not in tasks:
            tasks[job, step] = model.add_task(job=jobs[job])
            if step:
                model.add_end_before_start(tasks[job, step - 1], tasks[job, step])
        model.add_mode(tasks[job, step], machines[machine], duration)
    return model
