"""Posts cumulative resources."""

from mypy_extensions import i64

from unanim.native.errors import LimitError
from unanim.native.loading.builder import Builder
from unanim.native.propagators.scheduling.energy import add_energy_check
from unanim.native.propagators.scheduling.no_overlap import add_machine
from unanim.native.propagators.scheduling.tasks import MAX_TOTAL, Tasks, read_tasks
from unanim.native.propagators.scheduling.time_table import TimeTable


def post_cumulative(
    builder: Builder,
    starts: list[int],
    durations: list[int],
    demands: list[int],
    capacity: int,
    present: list[int],
) -> None:
    tasks = read_tasks(builder, starts, durations, builder.variables(demands), present)
    limit = builder.variable(capacity)
    total = sum([int(builder.domains.upper(demand)) for demand in tasks.demands])
    if total > MAX_TOTAL:
        raise LimitError("the demands on one resource together can pass 2**62")
    if total <= int(builder.domains.lower(limit)):
        return
    if _takes_one_at_a_time(tasks, limit):
        add_machine(builder, tasks, limit)
    else:
        TimeTable(builder.engine, tasks, limit)
        add_energy_check(builder, tasks, limit)


def _takes_one_at_a_time(tasks: Tasks, capacity: i64) -> bool:
    domains = tasks.domains
    for demand in tasks.demands:
        is_large = domains.lower(demand) > domains.upper(capacity) >> 1
        if not is_large or domains.upper(demand) > domains.lower(capacity):
            return False
    return True
