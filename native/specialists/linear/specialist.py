"""Finds the specialists for linear rows."""

from typing import Final

from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.lp.extraction import (
    LONG,
    program_of,
    rows_bear_on_objective,
    usable_rows,
)
from unanim.native.lp.implied import implied_rows
from unanim.native.lp.program import Program
from unanim.native.problem import EQUAL, Problem
from unanim.native.settings import Settings
from unanim.native.specialists.linear.knapsack.specialist import KnapsackSpecialist
from unanim.native.specialists.linear.tree.specialist import BranchAndBound
from unanim.native.workers.worker import Specialist

MAX_ROWS: Final = 10_000
MAX_ROWS_WITH_IMPLIED: Final = 5_000
MAX_ENTRIES: Final = 400_000


def find_linear(problem: Problem, settings: Settings) -> list[Specialist]:
    if not problem.objective and len(problem.linears) != 1:
        return []
    rows = usable_rows(problem)
    left_out = len(problem.linears) - len(rows)
    is_complete = left_out <= 2 + len(rows) // 4 and not problem.rows
    has_others = bool(left_out or problem.rows or problem.clauses or problem.values)
    is_one_row = len(rows) == 1 and not has_others
    if problem.objective:
        is_suited = rows_bear_on_objective(problem, rows)
    else:
        is_suited = is_one_row and rows[0].relation == EQUAL and len(rows[0].variables) >= LONG
    if not is_suited:
        return []
    if len(rows) + len(problem.clauses) > MAX_ROWS:
        settings.log(f"the linear relaxation does not run: there are over {MAX_ROWS:,} rows")
        return []
    implied = implied_rows(problem, rows) if problem.objective and has_others else []
    if len(rows) + len(problem.clauses) + len(implied) <= MAX_ROWS_WITH_IMPLIED:
        rows += implied
    program = program_of(problem, rows, problem.clauses)
    if program is None or program.height() == 0:
        return []
    specialists: list[Specialist] = []
    row = _knapsack_row(program)
    if row != NONE:
        specialists.append(KnapsackSpecialist(program, row, is_one_row))
    if problem.objective and len(program.columns) <= MAX_ENTRIES:
        specialists.append(BranchAndBound(program, is_complete, row != NONE))
    elif problem.objective:
        settings.log(f"branch and bound does not run: there are over {MAX_ENTRIES:,} coefficients")
    return specialists


def _knapsack_row(program: Program) -> i64:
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
