"""Overload checking and edge finding for tasks that cannot overlap."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import FALSE, NONE, value_of, variable_of
from unanim.native.kernel.premises import Premises
from unanim.native.loading.builder import Builder
from unanim.native.propagators.filters import Filter
from unanim.native.propagators.scheduling.tasks import Tasks
from unanim.native.support.bits import mask_if_less
from unanim.native.support.buffers import filled
from unanim.native.support.sorting import indices, sort_by_key

MIN_TASKS: Final = 3
MAX_EAGER_TASKS: Final = 40
MAX_TASKS: Final = 1024
FAILURE_GAIN: Final = 8
FAR: Final = 1 << 60


@final
class EdgeFinder(Filter):
    """A task that does not fit into a window beside the tasks inside it must follow them all.

    Also, a task starts only when all that are ordered before it can be done (Vilím 2004).
    Takes O(n**2) (Nuijten 1994). It raises earliest starts, or in the mirror image lowers latest
    ends. Tasks count with their shortest durations, and only once they are present.
    """

    def __init__(self, tasks: Tasks, is_mirrored: bool) -> None:
        size = tasks.size
        super().__init__(tasks.domains, 8 * size)
        domains = tasks.domains
        self.presences = tasks.presences
        self.durations = vec[i64]()
        self.variables = vec[i64]()
        self.offsets = vec[i64]()
        """A task starts at its signed variable plus this."""
        for task in range(size):
            duration = domains.lower(tasks.durations[task])
            start = tasks.starts[task]
            self.durations = append(self.durations, duration)
            self.variables = append(self.variables, start ^ 1 if is_mirrored else start)
            self.offsets = append(self.offsets, -duration if is_mirrored else i64(0))
        self.size = size
        self.before = tasks.orders[:]
        """At `late * size + early`, a literal that puts them in that order in this direction."""
        if not is_mirrored:
            for pair in range(len(tasks.orders)):
                self.before[pair] = tasks.orders[pair % size * size + pair // size]
        self.predecessors = filled(size, 0)
        self.order = indices(size)
        self.keys = filled(size, 0)
        # These hold the tasks that take place, by rank of earliest start.
        self.count: i64 = 0
        self.tasks = filled(size, 0)
        self.earliest = filled(size, 0)
        self.lengths = filled(size, 0)
        self.deadlines = filled(size, 0)
        self.completions = filled(size, 0)
        """The earliest time at which the window's tasks from this rank on are done."""
        # By task, as the last run saw them.
        self.seen_earliest = filled(size, FAR)
        self.seen_latest = filled(size, FAR)
        self.first_change: i64 = -FAR
        """The windows that close by this time hold nothing new."""

    def propagate(self) -> bool:
        self._rank_tasks()
        if len(self.before) > 0 and not self._follow_predecessors():
            return False
        first_change = self.first_change
        end = self.domains.end
        for rank in range(self.count):
            deadline = self.deadlines[rank]
            if deadline > first_change and not self._examine(deadline):
                return False
        # What was pruned may be undone before the next run, which must then find it again.
        if self.domains.end == end:
            self.first_change = FAR
        return True

    def _follow_predecessors(self) -> bool:
        domains = self.domains
        lowers = domains.lowers
        earliest = self.earliest
        lengths = self.lengths
        tasks = self.tasks
        before = self.before
        domains.work += self.count * self.count
        for late in range(2, self.count):
            task = tasks[late]
            row = task * self.size
            time: i64 = -FAR
            for rank in range(late):
                literal = before[row + tasks[rank]]
                is_before = mask_if_less(value_of(literal) - 1, lowers[variable_of(literal)])
                time += (max(time, earliest[rank]) + lengths[rank] - time) & is_before
            if time > earliest[late] and not domains.set_lower(
                self.variables[task], time - self.offsets[task], self.lazy_reason(task)
            ):
                return False
        return True

    def explain(self, premises: Premises, detail: i64, value: i64, entry: i64) -> None:
        """The fewest predecessors, of those that start last, that cannot be done before `value`."""
        domains = self.domains
        keys = self.keys
        predecessors = self.predecessors
        count: i64 = 0
        for task in range(self.size):
            if domains.was_true(self.before[detail * self.size + task], entry):
                predecessors[count] = task
                keys[task] = -domains.lower_before(self.variables[task], entry) - self.offsets[task]
                count += 1
        sort_by_key(predecessors, count, keys)
        opening = value + self.offsets[detail] - self.durations[predecessors[0]]
        count = 1
        while -keys[predecessors[count - 1]] < opening:
            opening -= self.durations[predecessors[count]]
            count += 1
        for place in range(count):
            task = predecessors[place]
            premises.add(self.before[detail * self.size + task])
            premises.add_lower(self.variables[task], opening - self.offsets[task])

    def _rank_tasks(self) -> None:
        domains = self.domains
        keys = self.keys
        for task in range(len(keys)):
            keys[task] = domains.lower(self.variables[task]) + self.offsets[task]
        domains.work += 6 * len(keys) + sort_by_key(self.order, len(keys), keys)
        count: i64 = 0
        first_change = self.first_change
        for task in self.order:
            duration = self.durations[task]
            latest: i64 = FAR
            if duration > 0 and domains.is_true(self.presences[task]):
                latest = domains.upper(self.variables[task]) + self.offsets[task]
                if (keys[task] ^ self.seen_earliest[task]) | (latest ^ self.seen_latest[task]) != 0:
                    first_change = min(first_change, keys[task])
                self.tasks[count] = task
                self.earliest[count] = keys[task]
                self.lengths[count] = duration
                self.deadlines[count] = latest + duration
                count += 1
            self.seen_earliest[task] = keys[task]
            self.seen_latest[task] = latest
        self.count = count
        self.first_change = first_change

    def _examine(self, deadline: i64) -> bool:
        """Reason on the windows that close at `deadline`."""
        earliest = self.earliest
        lengths = self.lengths
        deadlines = self.deadlines
        completions = self.completions
        self.domains.work += self.count
        load: i64 = 0
        completion: i64 = -FAR
        longest_outside: i64 = 0
        top = self.count
        while top > 0 and earliest[top - 1] >= deadline:
            top -= 1
            completions[top] = -FAR
        for rank in range(top - 1, -1, -1):
            outside = mask_if_less(deadline, deadlines[rank])
            load += lengths[rank] & ~outside
            longest_outside = max(longest_outside, lengths[rank] & outside)
            completion = max(completion, earliest[rank] + load - (FAR & outside))
            if completion > deadline:
                return self._fail(rank, deadline, completion)
            completions[rank] = completion
        if completion + longest_outside <= deadline:
            return True
        self.domains.work += self.count
        tightest: i64 = NONE
        reach: i64 = -FAR
        for rank in range(self.count):
            if earliest[rank] >= completion:
                break
            if deadlines[rank] <= deadline:
                if earliest[rank] + load > reach:
                    reach = earliest[rank] + load
                    tightest = rank
                load -= lengths[rank]
            elif reach + lengths[rank] > deadline:
                if not self._postpone(rank, tightest, deadline, reach + lengths[rank]):
                    return False
            elif earliest[rank] + load + lengths[rank] > deadline and not self._postpone(
                rank, rank, deadline, earliest[rank] + load + lengths[rank]
            ):
                return False
        return True

    def _fail(self, first: i64, deadline: i64, completion: i64) -> bool:
        self.gain = FAILURE_GAIN
        self.domains.begin_reason()
        for rank in range(first, self.count):
            if self.deadlines[rank] <= deadline:
                self._because_within(rank, self.earliest[first], completion - 1)
        return self.domains.fail(self.domains.end_reason())

    def _postpone(self, late: i64, first: i64, deadline: i64, completion: i64) -> bool:
        """With the task `late`, the window from rank `first` would last until `completion`."""
        domains = self.domains
        task = self.tasks[late]
        bound = self.completions[first]
        if bound - self.offsets[task] <= domains.lower(self.variables[task]):
            return True
        self.gain = max(self.gain, 1)
        domains.work += 4 * self.count
        domains.begin_reason()
        opening = self.earliest[first]
        self._because_within(late, opening, FAR)
        for rank in range(first, self.count):
            if self.deadlines[rank] <= deadline:
                # The tasks from the last rank that gives the bound must start there.
                is_last = rank + 1 == self.count or self.completions[rank + 1] < bound
                if is_last and self.completions[rank] == bound:
                    opening = self.earliest[rank]
                self._because_within(rank, opening, completion - 1)
        return domains.set_lower(
            self.variables[task], bound - self.offsets[task], domains.end_reason()
        )

    def _because_within(self, rank: i64, opening: i64, closing: i64) -> None:
        task = self.tasks[rank]
        variable = self.variables[task]
        self.domains.because(self.presences[task])
        self.domains.because_lower(variable, opening - self.offsets[task])
        self.domains.because_upper(variable, closing - self.lengths[rank] - self.offsets[task])


def add_edge_finding(builder: Builder, tasks: Tasks) -> None:
    """On a small machine with order literals it pays at every node; elsewhere, only at times."""
    is_of_use = MIN_TASKS <= tasks.size <= MAX_TASKS and not tasks.have_fixed_starts()
    if not (is_of_use and tasks.fit_literals()):
        return
    engine = builder.engine
    for is_mirrored in [False, True]:
        finder = EdgeFinder(tasks, is_mirrored)
        if tasks.size > MAX_EAGER_TASKS or len(tasks.orders) == 0:
            builder.add_filter(finder, True)
            continue
        engine.add(finder)
        for start in tasks.starts:
            engine.watch_bounds(start, finder)
        for literal in finder.before:
            if literal != FALSE and not builder.domains.is_true(literal):
                engine.watch_lower(variable_of(literal), finder)
