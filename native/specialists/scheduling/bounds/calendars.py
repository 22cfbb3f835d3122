"""A lower bound from closed time, of which the temporal network knows nothing."""

from typing import Final

from unanim.native.kernel.engine import CONFLICT
from unanim.native.loading.builder import engine_variable
from unanim.native.loading.load import load, loading_work
from unanim.native.problem import Problem
from unanim.native.rows.resources import Changeovers, TaskRow
from unanim.native.settings import Settings

LOADS_OF_PROPAGATION: Final = 32
"""Times can creep from period to period; what is found by then is true all the same."""


def least_cost_alone(problem: Problem, settings: Settings) -> int:
    """What propagation makes of the objective if each job has the resources to itself."""
    alone = problem.with_bounds(problem.lower, problem.upper)
    alone.rows = [row for row in problem.rows if not isinstance(row, TaskRow | Changeovers)]
    builder = load(alone, settings, False)
    domains = builder.domains
    builder.engine.pause_at = domains.work + LOADS_OF_PROPAGATION * loading_work(alone)
    if not builder.feasible or builder.engine.propagate() == CONFLICT:
        return problem.objective_range()[0]
    cost = 0
    for variable, weight in problem.objective.items():
        signed = engine_variable(variable)
        cost += weight * int(domains.lower(signed) if weight > 0 else domains.upper(signed))
    return cost
