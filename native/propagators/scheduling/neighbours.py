"""What a task's predecessor in a sequence implies: a set-up time before it, or a value."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.domains import Domains
from unanim.native.kernel.engine import Engine
from unanim.native.kernel.literals import NONE, negation, variable_of
from unanim.native.kernel.premises import Premises
from unanim.native.kernel.propagator import COSTLY, Propagator
from unanim.native.loading.builder import Builder
from unanim.native.propagators.scheduling.no_overlap import MAX_PAIRED_TASKS, add_machine
from unanim.native.propagators.scheduling.tasks import read_tasks
from unanim.native.support.buffers import filled
from unanim.native.support.changeovers import KindTable, least_gaps
from unanim.native.support.periods import FAR
from unanim.native.support.sorting import indices, sort_by_key

MAX_SCAN: Final = 256
"""With more possible predecessors a task has no bound worth the time, and is passed over."""


@final
class Members:
    """The tasks of a sequence. One is in it if it is present and has a duration."""

    def __init__(self, domains: Domains) -> None:
        self.domains = domains
        self.starts = vec[i64]()
        self.durations = vec[i64]()
        self.presences = vec[i64]()
        self.kinds = vec[i64]()

    def add(self, start: i64, duration: i64, presence: i64, kind: i64) -> None:
        self.starts = append(self.starts, start)
        self.durations = append(self.durations, duration)
        self.presences = append(self.presences, presence)
        self.kinds = append(self.kinds, kind)

    def is_in(self, task: i64) -> bool:
        domains = self.domains
        return domains.is_true(self.presences[task]) and domains.lower(self.durations[task]) > 0

    def is_out(self, task: i64) -> bool:
        domains = self.domains
        return domains.is_false(self.presences[task]) or domains.upper(self.durations[task]) == 0


@final
class Predecessors(Propagator):
    """Bounds each task's result by the table's cells for its possible predecessors.

    Without results, the cell is a set-up time, and bounds the task's start. A task is no possible
    predecessor if it surely starts later, or surely before another that is surely earlier. A run
    takes O(n log n) plus those that are possible, and the memory is linear.
    """

    def __init__(
        self, engine: Engine, members: Members, table: KindTable, results: vec[i64], first: i64
    ) -> None:
        size: i64 = len(members.starts)
        super().__init__(engine.domains, COSTLY, 12 * size)
        self.members = members
        self.table = table
        self.results = results
        self.first = first
        self.order = indices(size)
        self.latest = filled(size, 0)
        self.anchors = filled(size + 1, NONE)
        """Of the members before each place of the order, the one with the last earliest start."""
        self.soonest = filled(size + 1, FAR)
        """The earliest start of those from each place on."""
        engine.add(self)
        for task in range(size):
            engine.watch_bounds(members.starts[task], self)
            engine.watch_bounds(members.durations[task], self)
            engine.watch_bounds(variable_of(members.presences[task]), self)

    def propagate(self) -> bool:
        domains = self.domains
        members = self.members
        starts = members.starts
        order = self.order
        size: i64 = len(order)
        for task in range(size):
            self.latest[task] = i64(FAR) if members.is_out(task) else domains.upper(starts[task])
        domains.work += sort_by_key(order, size, self.latest)
        for place in range(size - 1, -1, -1):
            task = order[place]
            earliest = i64(FAR) if self.latest[task] == FAR else domains.lower(starts[task])
            self.soonest[place] = min(self.soonest[place + 1], earliest)
        anchor: i64 = NONE
        for place in range(size):
            task = order[place]
            if members.is_in(task):
                earliest = domains.lower(starts[task])
                if anchor == NONE or earliest > domains.lower(starts[anchor]):
                    anchor = task
                elif earliest == self.latest[task] == self.latest[anchor]:
                    return self._refuse_tie(task, anchor)
            self.anchors[place + 1] = anchor
        for task in order:
            if members.is_in(task) and not self._filter(task):
                return False
        return True

    def _refuse_tie(self, task: i64, other: i64) -> bool:
        domains = self.domains
        domains.begin_reason()
        for each in [task, other]:
            domains.because(self.members.presences[each])
            domains.because_lower(self.members.durations[each], 1)
            domains.because_lower(self.members.starts[each], self.latest[task])
            domains.because_upper(self.members.starts[each], self.latest[task])
        return domains.fail(domains.end_reason())

    def _place_from(self, time: i64) -> i64:
        low: i64 = 0
        high: i64 = len(self.order)
        while low < high:
            middle = (low + high) >> 1
            if self.latest[self.order[middle]] < time:
                low = middle + 1
            else:
                high = middle
        return low

    def _filter(self, task: i64) -> bool:
        domains = self.domains
        members = self.members
        starts = members.starts
        is_setup = len(self.results) == 0
        target = starts[task] if is_setup else self.results[task]
        anchor = self.anchors[self._place_from(domains.lower(starts[task]))]
        if is_setup and anchor == NONE:
            return True
        least = self.first if anchor == NONE else i64(FAR)
        most = self.first if anchor == NONE else i64(-FAR)
        place = i64(0) if anchor == NONE else self._place_from(domains.lower(starts[anchor]))
        latest = domains.upper(starts[task])
        lower = domains.lower(target)
        upper = i64(-FAR) if is_setup else domains.upper(target)
        scanned: i64 = 0
        while self.soonest[place] < latest:
            other = self.order[place]
            place += 1
            domains.work += 4
            if other != task and domains.lower(starts[other]) < latest:
                value = self.table.between(members.kinds[other], members.kinds[task])
                if is_setup:
                    value += domains.lower(starts[other]) + domains.lower(members.durations[other])
                least = min(least, value)
                most = max(most, value)
                scanned += 1
                if (least <= lower and most >= upper) or scanned > MAX_SCAN:
                    return True
        if least == FAR:
            return True  # Tasks share a variable that has just changed, so it will run again.
        return domains.set_lower(target, least, self.lazy_reason(2 * task)) and (
            is_setup or domains.set_upper(target, most, self.lazy_reason(2 * task + 1))
        )

    def explain(self, premises: Premises, detail: i64, value: i64, entry: i64) -> None:
        """Each other task is no possible predecessor, or would give the bound too."""
        domains = self.domains
        members = self.members
        starts = members.starts
        task = detail >> 1
        sign = 1 - 2 * (detail & 1)
        is_setup = len(self.results) == 0
        self._add_member(premises, task)
        latest = domains.upper_before(starts[task], entry)
        anchor = self._anchor_before(task, entry)
        floor = i64(-FAR) if anchor == NONE else domains.lower_before(starts[anchor], entry)
        if anchor != NONE:
            self._add_member(premises, anchor)
            premises.add_lower(starts[anchor], floor)
            premises.add_upper(starts[anchor], domains.upper_before(starts[anchor], entry))
            premises.add_lower(starts[task], domains.upper_before(starts[anchor], entry) + 1)
        has_later = False
        for other in range(len(starts)):
            cell = sign * self.table.between(members.kinds[other], members.kinds[task])
            if other == task or (not is_setup and cell >= value):
                continue
            duration = members.durations[other]
            if domains.was_true(negation(members.presences[other]), entry):
                premises.add(negation(members.presences[other]))
            elif domains.upper_before(duration, entry) == 0:
                premises.add_upper(duration, 0)
            elif domains.upper_before(starts[other], entry) < floor:
                premises.add_upper(starts[other], floor - 1)
            elif domains.lower_before(starts[other], entry) >= latest:
                premises.add_lower(starts[other], latest)
                has_later = True
            else:
                length = domains.lower_before(duration, entry)
                premises.add_lower(duration, length)
                premises.add_lower(starts[other], value - cell - length)
        if has_later:
            premises.add_upper(starts[task], latest)
        domains.work += 8 * len(starts)

    def _anchor_before(self, task: i64, entry: i64) -> i64:
        domains = self.domains
        members = self.members
        earliest = domains.lower_before(members.starts[task], entry)
        anchor: i64 = NONE
        floor: i64 = -FAR
        for other in range(len(members.starts)):
            start = members.starts[other]
            if (
                domains.was_true(members.presences[other], entry)
                and domains.upper_before(start, entry) < earliest
                and domains.lower_before(start, entry) > floor
                and domains.lower_before(members.durations[other], entry) > 0
            ):
                anchor = other
                floor = domains.lower_before(start, entry)
        return anchor

    def _add_member(self, premises: Premises, task: i64) -> None:
        premises.add(self.members.presences[task])
        premises.add_lower(self.members.durations[task], 1)


def post_changeovers(
    builder: Builder,
    starts: list[int],
    results: list[int],
    present: list[int],
    kinds: list[int],
    table: tuple[tuple[int, ...], ...],
    first: int,
    backward: bool,
) -> None:
    members = Members(builder.domains)
    one = builder.domains.new_variable(1, 1)
    for task in range(len(starts)):
        start = builder.variable(starts[task]) ^ i64(backward)
        members.add(start, one, builder.literal(present[task]), kinds[task])
    Predecessors(builder.engine, members, KindTable(table), builder.variables(results), first)


def post_setup_times(
    builder: Builder,
    starts: list[int],
    durations: list[int],
    present: list[int],
    kinds: list[int],
    table: tuple[tuple[int, ...], ...],
) -> None:
    """Few tasks are ordered in pairs, which is all it takes unless a task between saves time."""
    domains = builder.domains
    one = domains.new_variable(1, 1)
    tasks = read_tasks(builder, starts, durations, filled(len(starts), one), present)
    setups = KindTable(table)
    own_kinds = [kinds[number] for number in tasks.numbers]
    members = Members(domains)
    for task in range(tasks.size):
        if own_kinds[task] != NONE:
            start = tasks.starts[task]
            members.add(start, tasks.durations[task], tasks.presences[task], own_kinds[task])
    is_complete = False
    if tasks.size <= MAX_PAIRED_TASKS and not tasks.have_fixed_starts():
        lengths = [int(domains.lower(duration)) for duration in tasks.durations]
        tasks.gaps, is_complete = least_gaps(setups, own_kinds, lengths)
    add_machine(builder, tasks, one)
    if not is_complete:
        Predecessors(builder.engine, members, setups, vec[i64](), 0)
