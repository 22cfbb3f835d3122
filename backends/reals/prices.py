"""The reduced costs of a linear program."""

from dataclasses import replace

import numpy as np

from unanim.backends.reals.highs import Highs
from unanim.backends.reals.program import Program
from unanim.backends.reals.runner import Runner
from unanim.backends.reals.sparse import Vector
from unanim.errors import BackendError, ModelError
from unanim.support.clock import Clock


def reduced_costs(program: Program) -> Vector:
    """How fast the least cost grows with the value of each variable. Integers must be fixed."""
    hard = program.relaxer.hard
    lower, upper = hard.lower, hard.upper
    if hard.whole.any() and (box := program.narrowed(program.lower, program.upper)):
        lower = np.where(hard.whole, box.lower, lower)
        upper = np.where(hard.whole, box.upper, upper)
    matrix, left_out = program.relaxer.within(lower, upper)
    is_used = matrix.cost != 0
    is_used[matrix.rows.columns] = True
    if program.functions or len(left_out) or (hard.whole & is_used & (lower < upper)).any():
        raise ModelError(
            "only a linear program has dual values, and this model has integers, logic or "
            "non-linear terms. To price it with its integers `x` as they are, solve it again "
            "with `assume={x: result[x]}`"
        )
    # HiGHS ignores costs below an absolute tolerance.
    scale = 1 / min(abs(matrix.cost).max(initial=0) or 1.0, 1.0)
    relaxed = replace(matrix, whole=np.zeros_like(hard.whole), cost=matrix.cost * scale)
    with Runner(Highs({}), Clock(None), False) as runner:
        duals = runner.settle(relaxed).duals
    if duals is None:
        raise BackendError("HiGHS finds no optimum of the program, and so no dual values")
    costs: Vector = duals[len(matrix.rows) :] / scale
    return costs
