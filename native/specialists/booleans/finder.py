"""Decides whether block search runs."""

from typing import Final

from unanim.native.problem import Problem
from unanim.native.settings import Settings
from unanim.native.specialists.booleans.reading.majority import is_mostly_linear
from unanim.native.workers.roles import LATE_BLOCKS
from unanim.native.workers.worker import Specialist

MIN_ROWS: Final = 8
MAX_ENTRIES: Final = 3_000_000


def find_boolean_searches(problem: Problem, settings: Settings) -> list[Specialist]:
    if len(problem.linears) + len(problem.clauses) < MIN_ROWS or not is_mostly_linear(problem):
        return []
    entries = sum([len(row.variables) for row in problem.linears]) + sum(map(len, problem.clauses))
    if entries > MAX_ENTRIES:
        settings.log(f"block search does not run: there are over {MAX_ENTRIES:,} coefficients")
        return []
    # Most problems end above, and are spared the imports.
    from unanim.native.specialists.booleans.specialist import SMALL_BLOCK_PATIENCE, BlockSearch

    search = BlockSearch()
    if not problem.objective:
        search.role = LATE_BLOCKS
    amounts = [variable for variable in range(len(problem.lower)) if problem.span(variable) > 1]
    is_program = not problem.rows and len(problem.index.plain()) == len(problem.linears)
    if is_program and 2 * len(amounts) > len(problem.lower):
        # A Boolean for each value of a flow makes a far larger program than branch and bound has.
        search.patience = SMALL_BLOCK_PATIENCE
        search.role = LATE_BLOCKS
    return [search]
