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


def machines_of(rows: list[TaskRow]) -> dict[int, TaskRow]:
    """For each start, one of its resources."""
    return {start: row for row in rows for start in row.starts}


def suits_orders(problem: Problem, machines: dict[int, TaskRow]) -> bool:
    """Whether inserting whole jobs is likely to beat moving single tasks."""
    return (
        len(problem.index.rows_of(SetupTimes)) > 0
        or _has_maximum_delays(problem, machines)
        or _is_flow_shop(problem, machines)
        or _has_downtime(problem, machines)
    )


def is_open_shop(problem: Problem, tasks: int) -> bool:
    """Whether each task surely holds two machines, one of which may stand for its job."""
    rows = [row for row in problem.index.rows_of(TaskRow) if not isinstance(row, Cumulative)]
    return sum([problem.is_true(each) for row in rows for each in row.present]) >= 2 * tasks


def _has_downtime(problem: Problem, machines: dict[int, TaskRow]) -> bool:
    for start, row in machines.items():
        is_constant = start >= problem.declared and problem.is_fixed(start)
        if is_constant and problem.lower[start] > 0 and not isinstance(row, Cumulative):
            return True
    return False


def _is_flow_shop(problem: Problem, machines: dict[int, TaskRow]) -> bool:
    """Whether there are several machines, and all precedences lead from each to just one other."""
    following: dict[TaskRow, TaskRow] = {}
    for row in problem.index.plain():
        if row.relation == AT_MOST and row.is_difference():
            first = int(row.coefficients[0] < 0)
            before = machines.get(row.variables[first])
            after = machines.get(row.variables[1 - first])
            if before is None or after is None:
                continue
            if before is after or following.setdefault(before, after) is not after:
                return False
    return len(following) == len(problem.index.rows_of(TaskRow)) - 1 > 0


def _has_maximum_delays(problem: Problem, machines: dict[int, TaskRow]) -> bool:
    """Whether a row keeps one start from being too long after another."""
    for row in problem.index.plain():
        size = len(row.variables)
        is_limit = row.relation == EQUAL or row.bound > 0
        if size == 3 or (size == 2 and is_limit):
            others = [weight for each, weight in row.terms() if each not in machines]
            if len(others) == size - 2 and (is_limit or others[0] < 0):
                return True
    return False
