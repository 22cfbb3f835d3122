"""Quick tests for the models that the search for a least makespan does not do justice to."""

from unanim.native.problem import AT_MOST, EQUAL, Problem
from unanim.native.rows.resources import (
    Calendar,
    Changeovers,
    Cumulative,
    Reservoir,
    SetupTimes,
    TaskRow,
)
from unanim.native.specialists.scheduling.choices.setups import MAX_TABLED_WAYS


def has_rows_for_lists(problem: Problem) -> bool:
    """Whether there are resources that only list scheduling knows."""
    for row in problem.rows:
        if isinstance(row, (Calendar, Changeovers, Reservoir)):
            return True
        if isinstance(row, SetupTimes) and len(row.starts) > MAX_TABLED_WAYS:
            return True
    return False


def suits_orders(problem: Problem) -> bool:
    """Whether inserting whole jobs is likely to beat moving single tasks."""
    return _has_maximum_delays(problem) or _is_flow_shop(problem) or _has_downtime(problem)


def _has_downtime(problem: Problem) -> bool:
    rows = [row for row in problem.index.rows_of(TaskRow) if not isinstance(row, Cumulative)]
    return any(
        problem.is_fixed(start) and start >= problem.declared and problem.lower[start] > 0
        for row in rows
        for start in row.starts
    )


def _is_flow_shop(problem: Problem) -> bool:
    """Whether there are several machines, and all precedences lead from each to just one other."""
    rows = problem.index.rows_of(TaskRow)
    machines = {start: row for row in rows for start in row.starts}
    following: dict[TaskRow, TaskRow] = {}
    for row in problem.index.differences(AT_MOST):
        before, after = row.variables if row.coefficients[0] > 0 else row.variables[::-1]
        if before in machines and after in machines:
            known = following.setdefault(machines[before], machines[after])
            if known is not machines[after]:
                return False
    return len(following) == len(rows) - 1 > 0 and all(a is not b for a, b in following.items())


def _has_maximum_delays(problem: Problem) -> bool:
    """Whether a row keeps one start from being too long after another."""
    starts = {start for row in problem.index.rows_of(TaskRow) for start in row.starts}
    for row in problem.index.plain():
        if len(row.variables) <= 3 and sum([each in starts for each in row.variables]) == 2:
            others = [weight for each, weight in row.terms() if each not in starts]
            if row.relation == EQUAL or row.bound > 0 or min(others, default=0) < 0:
                return True
    return False
