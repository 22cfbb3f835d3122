"""The tasks of one resource, in the engine's terms."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.errors import LimitError
from unanim.native.kernel.domains import Domains
from unanim.native.kernel.literals import FALSE, at_least, fits_literal
from unanim.native.loading.builder import Builder
from unanim.native.support.buffers import filled

MAX_TOTAL: Final = 1 << 62


@final
class Tasks:
    """Each task has three variables and a literal. Those that can occupy nothing are left out."""

    def __init__(self, domains: Domains) -> None:
        self.domains = domains
        self.size: i64 = 0
        self.starts = vec[i64]()
        self.durations = vec[i64]()
        self.demands = vec[i64]()
        self.presences = vec[i64]()
        self.orders = vec[i64]()
        """Empty, or for each pair a literal that implies that both take place in that order."""
        self.gaps = vec[i64]()
        """Empty, or for each pair the least time from the end of one to the start of the other."""
        self.numbers: list[int] = []
        """The place of each in its row."""

    def add(self, start: i64, duration: i64, demand: i64, presence: i64) -> None:
        domains = self.domains
        longest = domains.upper(duration)
        if longest == 0 or domains.upper(demand) == 0 or domains.is_false(presence):
            return
        if max(domains.upper(start), -domains.lower(start)) > MAX_TOTAL - longest:
            raise LimitError("a task's start and duration together can pass 2**62")
        if domains.lower(demand) == 0 and domains.upper(demand) == 1 and domains.is_true(presence):
            # As a presence, a demand of 0 or 1 lets a resource of one unit be a machine.
            presence = at_least(demand, 1)
            demand = domains.new_variable(1, 1)
        self.size += 1
        self.starts = append(self.starts, start)
        self.durations = append(self.durations, duration)
        self.demands = append(self.demands, demand)
        self.presences = append(self.presences, presence)

    def gap(self, first: i64, second: i64) -> i64:
        return self.gaps[first * self.size + second] if len(self.gaps) > 0 else i64(0)

    def takes_place(self, task: i64) -> bool:
        domains = self.domains
        return domains.is_true(self.presences[task]) and domains.lower(self.durations[task]) > 0

    def is_rigid(self, task: i64) -> bool:
        """Whether it takes place, and only its start is open."""
        return (
            self.takes_place(task)
            and self.domains.is_fixed(self.durations[task])
            and self.domains.is_fixed(self.demands[task])
        )

    def note_order(self, first: i64, second: i64, literal: i64) -> None:
        if len(self.orders) == 0:
            self.orders = filled(self.size * self.size, FALSE)
        self.orders[first * self.size + second] = literal

    def fit_literals(self) -> bool:
        domains = self.domains
        for task in range(self.size):
            end = domains.upper(self.starts[task]) + domains.upper(self.durations[task])
            if not (fits_literal(domains.lower(self.starts[task])) and fits_literal(end)):
                return False
        return True

    def have_fixed_starts(self) -> bool:
        for start in self.starts:
            if not self.domains.is_fixed(start):
                return False
        return True


def read_tasks(
    builder: Builder, starts: list[int], durations: list[int], demands: vec[i64], present: list[int]
) -> Tasks:
    """The tasks of a row, the most demanding first; `demands` are the engine's variables."""
    tasks = Tasks(builder.domains)
    least = [-builder.domains.lower(demand) for demand in demands]
    for task in sorted(range(len(starts)), key=least.__getitem__):
        tasks.add(
            builder.variable(starts[task]),
            builder.variable(durations[task]),
            demands[task],
            builder.literal(present[task]),
        )
        if tasks.size > len(tasks.numbers):
            tasks.numbers.append(task)
    return tasks
