"""Finds the specialists for linear rows."""

from typing import Final

from mypy_extensions import i64

from unanim.native.analysis.coverage import SideConstraints
from unanim.native.kernel.literals import NONE
from unanim.native.lp.extraction import LONG, Extraction, prices_values, rows_bear_on_objective
from unanim.native.lp.program import LinearProgram
from unanim.native.problem import EQUAL, Linear, Problem
from unanim.native.rows.functions import Function
from unanim.native.settings import Settings
from unanim.native.specialists.linear.knapsack.specialist import KnapsackSpecialist
from unanim.native.specialists.linear.tree.specialist import BranchAndBound
from unanim.native.workers.worker import Specialist

MAX_TERMS: Final = 4_000_000
"""Branch and bound takes about 300 bytes for each."""
MANY_ROWS: Final = 10_000
"""With more, the program is read only on branch and bound's first turn, and is not shared."""


def find_linear(problem: Problem, settings: Settings) -> list[Specialist]:
    plain = problem.index.plain()
    adds_flags = prices_values(problem)
    if problem.objective:
        rows = plain if rows_bear_on_objective(problem, plain) else None
    else:
        rows = _lone_equation(problem)
    if rows is None and not adds_flags:
        return []
    shared: Extraction | None = None
    specialists: list[Specialist] = []
    row: i64 = NONE
    if rows is not None and len(rows) + len(problem.clauses) <= MANY_ROWS:
        shared = Extraction(problem, rows, False)
        program = shared.program
        if program is None or program.height() == 0:
            return []
        row = _knapsack_row(program)
        if row != NONE:
            is_one_row = len(rows) == problem.index.constraint_count == 1 and not problem.values
            specialists.append(KnapsackSpecialist(problem, program, row, is_one_row))
    if problem.objective and problem.index.terms() > MAX_TERMS:
        settings.log(f"branch and bound does not run: there are over {MAX_TERMS:,} terms")
    elif problem.objective:
        tree = BranchAndBound(problem, shared, _is_complete(problem), row != NONE)
        tree.adds_flags = adds_flags
        specialists.append(tree)
    return specialists


def _lone_equation(problem: Problem) -> list[Linear] | None:
    """A subset sum, which has more terms than all other constraints together."""
    for row in problem.index.plain():
        if row.relation == EQUAL and len(row.variables) >= max(LONG, len(problem.lower) // 2):
            return [row] if 2 * len(row.variables) > problem.index.terms() else None
    return None


def _is_complete(problem: Problem) -> bool:
    """Whether nearly all of the problem is linear as it stands."""
    plain = problem.index.plain()
    if not problem.rows:
        return len(problem.linears) - len(plain) <= 2 + len(plain) // 4
    side = SideConstraints(problem, [*plain, *problem.clauses])
    # A few short rows that define costs are enough to leave the relaxation loose.
    results = [row.result for row in problem.index.rows_of(Function)]
    return side.are_few and problem.objective.keys().isdisjoint(results)


def _knapsack_row(program: LinearProgram) -> i64:
    """The only row, or the only weighted one, that holds half of the columns with a cost."""
    costed: i64 = 0
    for cost in program.costs:
        if cost != 0:
            costed += 1
    long_rows: list[int] = []
    weighted_rows: list[int] = []
    for row in range(program.height()):
        held: i64 = 0
        is_weighted = False
        for entry in range(program.starts[row], program.starts[row + 1]):
            if program.costs[program.columns[entry]] != 0:
                held += 1
            is_weighted = is_weighted or abs(program.coefficients[entry]) > 1
        if 2 * held >= costed:
            long_rows.append(row)
            if is_weighted:
                weighted_rows.append(row)
    candidates = weighted_rows or long_rows
    return candidates[0] if len(candidates) == 1 else NONE
