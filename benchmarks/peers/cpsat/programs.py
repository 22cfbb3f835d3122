"""The integer programs on stock CP-SAT, with its full linear relaxation."""

from collections.abc import Callable

from ortools.sat.python.cp_model import INT_MAX, INT_MIN, CpModel, CpSolver, LinearExpr
from ortools.sat.python.cp_model_helper import SatParameters

from unanim.benchmarks.programs.program import Program


def formulate(
    model: CpModel, settings: SatParameters, program: Program
) -> Callable[[CpSolver], list[int]]:
    x = [model.new_int_var(0, limit, "") for limit in program.limits]
    for columns, weights, low, high in program.blocks:
        for row, (own, factors) in enumerate(zip(columns.tolist(), weights.tolist(), strict=True)):
            model.add_linear_constraint(
                LinearExpr.weighted_sum([x[column] for column in own], factors),
                INT_MIN if low is None else int(low[row]),
                INT_MAX if high is None else int(high[row]),
            )
    model.minimize(LinearExpr.weighted_sum(x, program.costs))
    settings.linearization_level = 2
    return lambda solver: list(map(solver.value, x))
