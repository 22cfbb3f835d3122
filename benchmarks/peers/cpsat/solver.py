"""Runs the hand-written CP-SAT models."""

from importlib import metadata

from unanim.benchmarks.peers.protocol import Job, Outcome, status_of
from unanim.benchmarks.programs.program import Program
from unanim.errors import BackendError
from unanim.harness.results.improvements import Improvement

try:
    from ortools.sat.python import cp_model
except ImportError as error:
    raise BackendError("peer:cpsat needs OR-Tools: pip install ortools") from error

from unanim.benchmarks.peers.cpsat import programs
from unanim.benchmarks.peers.cpsat.models import FORMULATIONS, UNMODELLED
from unanim.benchmarks.peers.cpsat.plans import PlanModel, is_modelled


class _Counter(cp_model.CpSolverSolutionCallback):
    def __init__(self) -> None:
        super().__init__()
        self.solutions = 0

    def on_solution_callback(self) -> None:
        self.solutions += 1


class _Recorder(cp_model.CpSolverSolutionCallback):
    def __init__(self, job: Job) -> None:
        super().__init__()
        self._job = job
        self.improvements: list[Improvement] = []

    def on_solution_callback(self) -> None:
        self.improvements.append(Improvement(self._job.elapsed(), _figure(self.objective_value)))


class CpSatPeer:
    version = f"CP-SAT {metadata.version('ortools')}"

    def run(self, job: Job) -> Outcome:
        model = cp_model.CpModel()
        solver = cp_model.CpSolver()
        settings = solver.parameters
        # Several workers lose solutions when they enumerate.
        settings.num_workers = 1 if job.count else job.workers
        settings.random_seed = job.seed % 2**31
        settings.enumerate_all_solutions = job.count
        job.refuse_rules(*UNMODELLED.get(type(job.instance), ()))
        known = {**FORMULATIONS, Program: programs.formulate}
        formulate = PlanModel if is_modelled(job.instance) else job.formulation(known)
        outputs = formulate(model, settings, job.instance)
        optimising = model.has_objective()
        if optimising:
            job.refuse_counting()
        build_s = job.elapsed()

        if (remaining := job.remaining()) is not None:
            settings.max_time_in_seconds = remaining
        counter, recorder = _Counter(), _Recorder(job)
        code = solver.solve(model, counter if job.count else recorder if optimising else None)
        if code == cp_model.MODEL_INVALID:
            raise BackendError(f"CP-SAT refused the model: {solver.solution_info()}")
        found = code in (cp_model.OPTIMAL, cp_model.FEASIBLE)
        exhausted = code in (cp_model.OPTIMAL, cp_model.INFEASIBLE)
        objective = solver.objective_value
        if code == cp_model.FEASIBLE and isinstance(outputs, PlanModel):
            objective = outputs.true_cost(solver)
        return Outcome(
            status=status_of(found=found, exhausted=exhausted, optimising=optimising),
            objective=_figure(objective) if found and optimising else None,
            bound=_figure(solver.best_objective_bound) if found and optimising else None,
            count=counter.solutions if job.count and exhausted else None,
            build_s=build_s,
            solve_s=job.elapsed() - build_s,
            solution=outputs(solver) if found and not job.count else None,
            maximising=optimising and _is_maximised(model),
            improvements=tuple(recorder.improvements),
        )


def _is_maximised(model: cp_model.CpModel) -> bool:
    """CP-SAT keeps a maximised integer objective as its negation."""
    if model.proto.has_floating_point_objective():
        return bool(model.proto.floating_point_objective.maximize)
    return model.proto.objective.scaling_factor < 0


def _figure(value: float) -> float:
    """An integer, unless the objective is scaled."""
    return round(value) if abs(value - round(value)) < 1e-6 else value
