"""A converted model's untouched original, on its own library, as one more row of a comparison."""

import time
import warnings
from dataclasses import dataclass
from importlib import metadata
from typing import Any

from unanim.converting.cpmpy.conversion import is_cpmpy_model
from unanim.errors import BackendError, UnsupportedError
from unanim.expressions.base import Fractional
from unanim.harness.runs import Attempt, RunSettings, Solver
from unanim.harness.verdict import Answer, RunStatus, Sense
from unanim.model import Model

_EXACT_FLOATS = 2**53


def original_solver(original: Any) -> Solver:
    if is_cpmpy_model(original):
        return CpmpyOriginal(original)
    return CpSatOriginal(str(getattr(original, "proto", original)))


def _answer(
    converted: Model, found: bool, finished: bool, objective: Any = None, bound: Any = None
) -> Answer:
    sense = Sense.of(converted.sense)
    if not found:
        return Answer(RunStatus.INFEASIBLE if finished else RunStatus.UNKNOWN, sense)
    if sense is None:
        return Answer(RunStatus.FEASIBLE)
    status = RunStatus.OPTIMAL if finished else RunStatus.FEASIBLE
    is_exact = not isinstance(converted.objective, Fractional) and abs(objective) < _EXACT_FLOATS
    if is_exact:
        objective, bound = round(objective), None if bound is None else round(bound)
    return Answer(status, sense, objective, bound, approximate=not is_exact)


def _count(count: int, finished: bool) -> Answer:
    return Answer.counted(count) if finished else Answer(RunStatus.UNKNOWN, counting=True)


@dataclass
class CpSatOriginal(Solver):
    text: str
    name = "original:ortools"
    takes_any_model = False

    def load(self) -> str:
        from ortools.sat.python import cp_model

        self._model = cp_model.CpModel()
        self._model.proto.parse_text_format(self.text)
        return f"ortools {metadata.version('ortools')}"

    def warm_up(self, settings: RunSettings) -> None:
        from ortools.sat.python import cp_model

        cp_model.CpSolver().solve(cp_model.CpModel())

    def attempt(self, case: Any, settings: RunSettings) -> Attempt:
        from ortools.sat.python import cp_model

        class Counter(cp_model.CpSolverSolutionCallback):
            count = 0

            def on_solution_callback(self) -> None:
                self.count += 1

        solver, counter, proto = cp_model.CpSolver(), Counter(), self._model.proto
        parameters = solver.parameters
        parameters.max_time_in_seconds = settings.time_limit
        parameters.random_seed = settings.seed % 2**31
        # By default it calls a solution optimal that is near enough to the bound.
        parameters.absolute_gap_limit = 0
        parameters.num_workers = 1 if settings.count else settings.workers
        parameters.enumerate_all_solutions = settings.count
        if settings.count:
            if proto.has_objective() and len(proto.objective.domain):
                raise UnsupportedError("CP-SAT cannot count within the domain of an objective")
            proto.clear_objective()
            proto.clear_floating_point_objective()
        status = solver.solve(self._model, counter if settings.count else None)
        if status == cp_model.MODEL_INVALID:
            raise BackendError(f"CP-SAT refused the model: {solver.solution_info()}")
        finished = status in (cp_model.OPTIMAL, cp_model.INFEASIBLE)
        if settings.count:
            return Attempt(_count(counter.count, finished), solve_s=solver.wall_time)
        found = status in (cp_model.OPTIMAL, cp_model.FEASIBLE)
        answer = _answer(case, found, finished, solver.objective_value, solver.best_objective_bound)
        return Attempt(answer, solve_s=solver.wall_time)


@dataclass
class CpmpyOriginal(Solver):
    """On CPMpy's default solver, which is CP-SAT."""

    model: Any
    name = "original:cpmpy"
    takes_any_model = False

    def load(self) -> str:
        from cpmpy.model import _update_variable_counters

        # In a new process, CPMpy would give its auxiliaries the names of unnamed variables.
        with warnings.catch_warnings(action="ignore"):
            _update_variable_counters(self.model)
        return f"cpmpy {metadata.version('cpmpy')}"

    def warm_up(self, settings: RunSettings) -> None:
        import cpmpy

        cpmpy.Model(cpmpy.boolvar()).solve()

    def attempt(self, case: Any, settings: RunSettings) -> Attempt:
        import cpmpy
        from cpmpy.transformations.get_variables import get_variables_model

        started, model = time.monotonic(), self.model
        options = {"time_limit": settings.time_limit, "random_seed": settings.seed % 2**31}
        if settings.count:
            # As here, the objective only has to be defined.
            defined = [model.objective_ == model.objective_] if model.has_objective() else []
            model = cpmpy.Model(model.constraints, defined)
            variables, seen = get_variables_model(model), set()
            model.solveAll(
                "ortools", lambda: seen.add(tuple(v.value() for v in variables)), **options
            )
        else:
            found = model.solve("ortools", num_workers=settings.workers, **options)
        finished = model.status().exitstatus.name in ("OPTIMAL", "UNSATISFIABLE")
        if settings.count:
            answer = _count(len(seen), finished)
        else:
            answer = _answer(
                case, found, finished, model.has_objective() and model.objective_value()
            )
        return Attempt(answer, solve_s=time.monotonic() - started)
