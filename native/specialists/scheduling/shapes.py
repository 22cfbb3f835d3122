"""Quick tests of what kind of schedule a problem is, which decide what reads and searches it."""

from typing import Final

from unanim.native.problem import AT_MOST, EQUAL, UNGUARDED, Problem
from unanim.native.rows.resources import (
    Calendar,
    Changeovers,
    Cumulative,
    NoOverlap2d,
    Reservoir,
    SetupTimes,
    TaskRow,
)
from unanim.native.specialists.scheduling.network.resources import order_of

MAX_TABLED_OPTIONS: Final = 512
"""The set-ups of a row with more tasks are left to annealing, which needs no square table."""


def is_timetable(row: object) -> bool:
    """Whether it is a row on tasks' times that only annealing can place them by."""
    return isinstance(row, Calendar | Changeovers | Reservoir)


def has_rows_for_lists(problem: Problem) -> bool:
    """Whether there are resources that only list scheduling knows."""
    for row in problem.rows:
        if is_timetable(row) or (
            isinstance(row, SetupTimes) and len(row.starts) > MAX_TABLED_OPTIONS
        ):
            return True
    return False


def has_guarded_order(problem: Problem) -> bool:
    """Every problem passes that has machines or set-ups written as disjunctions."""
    has_resources = len(problem.index.rows_of(TaskRow)) > 0
    for row in problem.linears:
        size = len(row.variables)
        is_order = row.relation == AT_MOST and size >= 2 and (size <= 4 or has_resources)
        if is_order and (row.guard != UNGUARDED or order_of(problem, row) is not None):
            return True
    return False


def has_open_task(problem: Problem) -> bool:
    """Whether a task's presence, duration, demand or lane may be a choice, or it has set-ups."""
    for row in problem.index.rows_of(TaskRow):
        demands = row.demands if isinstance(row, Cumulative) else []
        for variable in row.durations + demands + row.variables_in("present"):
            if problem.lower[variable] < problem.upper[variable]:
                return True
    return len(problem.index.rows_of(NoOverlap2d)) + len(problem.index.rows_of(SetupTimes)) > 0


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
