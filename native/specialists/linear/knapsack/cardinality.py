"""The bound of a knapsack whose number of items is whole."""

import math
from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.lp.certificate import Certificate
from unanim.native.lp.program import LinearProgram
from unanim.native.lp.simplex.breakpoints import INFINITE
from unanim.native.lp.simplex.dual import UNSOLVED
from unanim.native.lp.solver import Solver
from unanim.native.settings import SLICE, Settings

MAX_SLICES: Final = 32
UNREACHABLE: Final = 1 << 62


def cardinality_bound(program: LinearProgram, row: i64, settings: Settings) -> int:
    """A lower bound on the objective under one row.

    A solution takes fewer items than the fractional optimum does, or more; this is the weaker of
    the fractional bounds of the two cases. It is tight when profits are weights plus a constant.
    """
    program = program.reduced(program.lower, program.upper, vec[i64]([row]))
    count = program.add_count()
    solver = Solver(program)
    certificate = Certificate(solver)
    least = program.lower[count]
    greatest = program.upper[count]
    _solve(solver, settings)
    fraction = solver.value(count)
    if not float(least) < fraction < float(greatest):
        return -UNREACHABLE
    fewer = i64(math.floor(fraction))
    bound = UNREACHABLE
    for lower, upper in ((least, fewer), (fewer + 1, greatest)):
        program.lower[count] = lower
        program.upper[count] = upper
        solver.set_bounds(count, lower, upper)
        certificate.round_multipliers(_solve(solver, settings), 0.0)
        certificate.add_up()
        excess = int(certificate.excess(program.lower, program.upper))
        if certificate.scale > 0:
            bound = min(bound, -(-excess // int(certificate.scale)))
        elif excess <= 0:
            return -UNREACHABLE
    return bound


def _solve(solver: Solver, settings: Settings) -> i64:
    outcome: i64 = UNSOLVED
    for _slice in range(MAX_SLICES):
        if outcome == UNSOLVED:
            settings.checkpoint()
            outcome = solver.solve(INFINITE, SLICE)
    return outcome
