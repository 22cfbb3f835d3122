"""No-overlap: an order Boolean for each pair of tasks, or for many tasks a time-table."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.literals import TRUE, at_least, at_most, negation
from unanim.native.loading.builder import Builder
from unanim.native.propagators.scheduling.edge_finding import add_edge_finding
from unanim.native.propagators.scheduling.tasks import Tasks, read_tasks
from unanim.native.propagators.scheduling.time_table import TimeTable
from unanim.native.support.buffers import filled

MAX_PAIRED_TASKS: Final = 128


def post_no_overlap(
    builder: Builder, starts: list[int], durations: list[int], present: list[int]
) -> None:
    one = builder.domains.new_variable(1, 1)
    tasks = read_tasks(builder, starts, durations, filled(len(starts), one), present)
    add_machine(builder, tasks, one)


def add_machine(builder: Builder, tasks: Tasks, capacity: i64) -> None:
    """Each of the tasks fits the capacity, and no two do."""
    if tasks.size > MAX_PAIRED_TASKS or tasks.have_fixed_starts():
        TimeTable(builder.engine, tasks, capacity)
    else:
        for first in range(tasks.size):
            for second in range(first):
                add_disjunction(builder, tasks, first, second)
        builder.settings.checkpoint()
    add_edge_finding(builder, tasks)


def add_disjunction(builder: Builder, tasks: Tasks, first: i64, second: i64) -> None:
    """One of two tasks precedes the other, unless one of them occupies nothing."""
    is_optional = not (tasks.takes_place(first) and tasks.takes_place(second))
    if _always_precedes(tasks, second, first):
        first, second = second, first
    if _always_precedes(tasks, first, second):
        if not is_optional:
            tasks.note_order(first, second, TRUE)
        return
    forward = at_least(builder.new_variable(0, 1), 1)
    backward = negation(forward)
    if is_optional:
        backward = at_least(builder.new_variable(0, 1), 1)
        excuses = _excuses(tasks, first) + _excuses(tasks, second)
        builder.add_clause([forward, backward, *excuses])
        # Excused tasks have no order, so search need not choose one.
        for excuse in excuses:
            builder.add_clause([negation(excuse), negation(forward)])
            builder.add_clause([negation(excuse), negation(backward)])
        builder.add_clause([negation(forward), negation(backward)])
    _add_order(builder, forward, tasks, first, second)
    _add_order(builder, backward, tasks, second, first)


def _excuses(tasks: Tasks, task: i64) -> list[int]:
    return [negation(tasks.presences[task]), at_most(tasks.durations[task], 0)]


def _always_precedes(tasks: Tasks, first: i64, second: i64) -> bool:
    domains = tasks.domains
    end = domains.upper(tasks.starts[first]) + domains.upper(tasks.durations[first])
    return end + tasks.gap(first, second) <= domains.lower(tasks.starts[second])


def _add_order(builder: Builder, guard: i64, tasks: Tasks, first: i64, second: i64) -> None:
    tasks.note_order(first, second, guard)
    task = vec[i64]([tasks.starts[first], tasks.durations[first]])
    add_precedence(builder, guard, task, tasks.starts[second], tasks.gap(first, second))


def add_precedence(builder: Builder, guard: i64, task: vec[i64], later: i64, gap: i64 = 0) -> None:
    """Under the guard, a task, given as its start and duration, ends `gap` before `later`."""
    # Asked first, as the difference can fix a duration that is also a start.
    is_flexible = not builder.domains.is_fixed(task[1])
    builder.add_difference(guard, task[0], builder.domains.lower(task[1]) + gap, later)
    if is_flexible:
        builder.add_sum_at_most(guard, [task[0], task[1], later], [1, 1, -1], -gap)
