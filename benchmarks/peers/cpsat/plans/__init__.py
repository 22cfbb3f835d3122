"""The CP-SAT models of the plans, for CP-SAT's default portfolio of workers.

Each module has `formulate(model, data)`, which returns the plan's outputs, flattened.
"""

from collections.abc import Sequence
from importlib import import_module
from importlib.util import find_spec

from ortools.sat.python.cp_model import OPTIMAL, CpModel, CpSolver, LinearExprT
from ortools.sat.python.cp_model_helper import SatParameters

from unanim.benchmarks import plans
from unanim.benchmarks.peers.cpsat.shops import presolve_briefly

PRICING_SECONDS = 2.0


def is_modelled(data: object) -> bool:
    """Whether it is the data of a plan that has a module here."""
    package, _, plan = type(data).__module__.rpartition(".")
    return package == plans.__name__ and find_spec(f"{__name__}.{plan}") is not None


def formulate(model: CpModel, data: object) -> Sequence[LinearExprT]:
    module = import_module(f"{__name__}.{type(data).__module__.rpartition('.')[2]}")
    outputs: Sequence[LinearExprT] = module.formulate(model, data)
    return outputs


class PlanModel:
    """Called with a solver, it gives the values of the outputs."""

    def __init__(self, model: CpModel, settings: SatParameters, data: object) -> None:
        self._model = model
        self._outputs = formulate(model, data)
        presolve_briefly(settings)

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
