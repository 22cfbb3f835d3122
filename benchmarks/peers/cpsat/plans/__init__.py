"""The CP-SAT models of the plans, for CP-SAT's default portfolio of workers.

Each module has `formulate(model, data)`, which returns the plan's outputs, flattened.
"""

import importlib
from collections.abc import Callable, Sequence
from typing import Any

from ortools.sat.python.cp_model import OPTIMAL, CpModel, CpSolver, LinearExprT
from ortools.sat.python.cp_model_helper import SatParameters

from unanim.benchmarks.plans import module_name

PRICING_SECONDS = 2.0


def formulation(plan: str) -> Callable[[CpModel, Any], Sequence[LinearExprT]]:
    module = importlib.import_module(f"{__name__}.{module_name(plan)}")
    formulate: Callable[[CpModel, Any], Sequence[LinearExprT]] = module.formulate
    return formulate


class PlanModel:
    """Called with a solver, it gives the values of the outputs."""

    def __init__(self, model: CpModel, settings: SatParameters, plan: str, data: object) -> None:
        self._model = model
        self._outputs = formulation(plan)(model, data)
        # At these sizes a full presolve takes seconds that the search makes better use of.
        settings.cp_model_probing_level = 0
        settings.symmetry_level = 0
        settings.max_presolve_iterations = 1

    def __call__(self, solver: CpSolver) -> list[int]:
        return [solver.value(output) for output in self._outputs]

    def true_cost(self, solver: CpSolver) -> float:
        """Penalties are bounded only from below, so an unfinished search may overstate them."""
        for output, value in zip(self._outputs, self(solver), strict=True):
            self._model.add(output == value)
        pricer = CpSolver()
        pricer.parameters.num_workers = 1
        pricer.parameters.max_time_in_seconds = PRICING_SECONDS
        return (pricer if pricer.solve(self._model) == OPTIMAL else solver).objective_value
