"""Moves of jobs that keep their shapes, as those of a no-wait shop must."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.specialists.scheduling.annealing.orders.distances import ENDLESS, BarredDistances
from unanim.native.specialists.scheduling.annealing.orders.graph import OrderGraph
from unanim.native.specialists.scheduling.annealing.orders.paths import UNREACHED
from unanim.native.specialists.scheduling.annealing.orders.routes import Routes
from unanim.native.specialists.scheduling.annealing.thermostat import Thermostat
from unanim.native.support.buffers import Stack, filled
from unanim.native.support.periods import FAR
from unanim.native.support.randomness import Random
from unanim.native.support.sorting import indices, sort_by_key

MAX_JOBS: Final = 200
"""The table of clashes is quadratic, and a move takes cubic time at worst."""
MAX_PAIRS: Final = 1 << 19
"""Of bookings on one machine. The table takes some tenths of a second for so many."""
MAX_SHUFFLED: Final = 5
MAX_LOOSE: Final = 2
"""So many jobs at the front of a piece may go alone, which lets it mesh with what is before it."""


def has_room_for_table(graph: OrderGraph, routes: Routes) -> bool:
    pairs = sum([len(order) * len(order) for order in graph.orders])
    return 1 < len(routes.all) <= MAX_JOBS and pairs <= MAX_PAIRS


@final
class RigidSearch:
    """A move cuts the schedule into pieces, and puts each as early as it can in another order.

    The jobs of a piece move together, so that what fits well stays so. For a makespan, half of the
    moves look backward in time, where each job starts at minus its start.
    """

    def __init__(self, graph: OrderGraph, routes: Routes, goals: i64, random: Random) -> None:
        self.graph = graph
        self.routes = routes
        self.random = random
        self.has_one_goal = goals == 1
        count: i64 = len(routes.all)
        self.count = count
        self.jobs = filled(graph.size, count)
        for job in range(count):
            for activity in routes.all[job]:
                self.jobs[activity] = job
        self.offsets = filled(graph.size, 0)
        self.chosen = vec[i64]()
        self.firsts = vec[i64]()
        self.bounds = vec[i64]()
        self.ends = Stack()
        """Triples of a goal, a job and the lag from the job's start to the goal."""
        self.goal_times = filled(graph.size, 0)
        self.lengths = filled(count, 0)
        self.starts = filled(count + 1, 0)
        self.cost = 0.0
        self.trial = filled(count + 1, 0)
        self.is_backward = False
        self.edge: i64 = 0
        """The time by which all jobs end."""
        self.beginning: i64 = 0
        self.keys = filled(count, 0)
        self.orders = [indices(count), indices(count)]
        self.pieces = Stack()
        self.placed = Stack()
        self.cursors = filled(count + 1, 0)
        self.work: i64 = 0

    def load(self) -> None:
        """Take the graph's schedule."""
        graph = self.graph
        times = graph.heads.times
        for job in range(self.count):
            self.starts[job] = times[self.routes.all[job][0]]
        offsets = filled(graph.size, 0)
        for node in range(graph.origin):
            offsets[node] = times[node] - self.starts[self.jobs[node]]
        if offsets != self.offsets or graph.chosen != self.chosen:
            self.offsets = offsets
            self.chosen = graph.chosen[:]
            self._read_shapes()
        self.cost = self._cost_of(self.starts)

    def _read_shapes(self) -> None:
        graph = self.graph
        barred = BarredDistances(graph, self.jobs, self.offsets, self.count + 1)
        self.firsts = barred.firsts
        self.bounds = barred.bounds
        self.work += 100 * len(self.bounds)
        self.ends.clear()
        for goal in graph.goals:
            for link in graph.links[goal]:
                if graph.lag_of(link) > UNREACHED:
                    self.ends.push_pair(goal, self.jobs[link.source])
                    self.ends.push(self.offsets[link.source] + graph.lag_of(link))
        for job in range(self.count):
            last = self.routes.all[job][-1]
            duration = graph.activities[last].options[self.chosen[last]].duration
            self.lengths[job] = self.offsets[last] + duration

    def times(self) -> vec[i64]:
        """Those of the graph's nodes."""
        times = self.offsets[:]
        for node in range(len(times)):
            times[node] += self.starts[self.jobs[node]]
        self.work += 2 * len(times)
        return times

    def _cost_of(self, starts: vec[i64]) -> float:
        heads = self.graph.heads
        times = self.goal_times
        ends = self.ends.items
        cost = 0.0
        for at in range(0, self.ends.size, 3):
            times[ends[at]] = heads.floors[ends[at]]
        for at in range(0, self.ends.size, 3):
            goal = ends[at]
            rise = starts[ends[at + 1]] + ends[at + 2] - times[goal]
            if rise > 0:
                times[goal] += rise
                cost += heads.weights[goal] * float(rise)
        self.work += 2 * self.ends.size
        return cost

    def move(self, thermostat: Thermostat, least_weight: float) -> bool:
        """Whether it was made."""
        allowance = thermostat.allowance(least_weight * float(self.routes.mean_duration))
        self.is_backward = self.has_one_goal and self.random.below(2) == 0
        order = self._look()
        self._cut()
        limit: i64 = ENDLESS >> 2
        if self.has_one_goal:
            end = -self.beginning if self.is_backward else self.edge
            limit = end + i64(min(allowance / least_weight, float(limit)))
        cost = self._cost_of(self.trial) if self._arrange(order, limit) else float(FAR)
        is_accepted = cost <= self.cost + allowance
        if cost > self.cost:
            thermostat.note_rise(is_accepted)
        if is_accepted:
            self.starts, self.trial, self.cost = self.trial, self.starts, cost
        return is_accepted

    def _look(self) -> vec[i64]:
        """Fill `trial` as the move's direction sees the jobs, and order them."""
        self.edge = -FAR
        self.beginning = FAR
        for job in range(self.count):
            start = self.starts[job]
            self.edge = max(self.edge, start + self.lengths[job])
            self.beginning = min(self.beginning, start)
            self.trial[job] = -start if self.is_backward else start
            self.keys[job] = -start - self.lengths[job] if self.is_backward else start
        order = self.orders[int(self.is_backward)]
        self.work += 60 + 6 * self.count + sort_by_key(order, self.count, self.keys)
        return order

    def _end_of(self, job: i64) -> i64:
        return self.trial[job] + (i64(0) if self.is_backward else self.lengths[job])

    def _cut(self) -> None:
        """Swap two jobs, swap two neighbouring stretches, or shuffle a few jobs."""
        random = self.random
        pieces = self.pieces
        low = random.below(self.count)
        high = (low + 1 + random.below(self.count - 1)) % self.count
        low, high = min(low, high), max(low, high)
        kind = random.below(3)
        pieces.clear()
        if kind == 2:
            width = min(2 + random.below(MAX_SHUFFLED - 1), self.count)
            low = random.below(self.count - width + 1)
            high = low + width - 1
        pieces.push_pair(0, low)
        if kind == 0:
            pieces.push_pair(high, high + 1)
            pieces.push_pair(low + 1, high)
            pieces.push_pair(low, low + 1)
        elif kind == 1:
            middle = low + 1 + random.below(2) * random.below(high - low)
            pieces.push_pair(middle, high + 1)
            pieces.push_pair(low, middle)
        else:
            for place in range(low, high + 1):
                pieces.push_pair(place, place + 1)
                other = 2 + 2 * random.below(place - low + 1)
                pieces.items[pieces.size - 2] = pieces.items[other]
                pieces.items[pieces.size - 1] = pieces.items[other + 1]
                pieces.items[other] = place
                pieces.items[other + 1] = place + 1
        pieces.push_pair(high + 1, self.count)

    def _arrange(self, order: vec[i64], limit: i64) -> bool:
        """False if a job would end after the limit. It leaves `trial` looking forward."""
        pieces = self.pieces.items
        self.placed.clear()
        if not self.is_backward:
            self.placed.push(self.count)
        for place in range(pieces[1]):
            self.placed.push(order[place])
        for at in range(2, self.pieces.size, 2):
            first = pieces[at]
            for _loose in range(self.random.below(MAX_LOOSE + 1)):
                if first + 1 < pieces[at + 1]:
                    if not self._place(order, first, first + 1, limit):
                        return False
                    first += 1
            if first < pieces[at + 1] and not self._place(order, first, pieces[at + 1], limit):
                return False
        if not self.is_backward:
            return True
        self.is_backward = False
        for job in order:
            self.trial[job] = -self.trial[job]
        self.placed.clear()
        self.placed.push(self.count)
        return self._place(order, 0, self.count, ENDLESS >> 2)

    def _place(self, order: vec[i64], first: i64, end: i64, limit: i64) -> bool:
        """Give the jobs of this stretch the least shift with which they clash with none."""
        trial = self.trial
        shift: i64 = -ENDLESS >> 1
        room: i64 = FAR
        for place in range(first, end):
            job = order[place]
            room = min(room, limit - self._end_of(job))
            if self.is_backward:
                shift = max(shift, self.lengths[job] - self.edge - trial[job])
        place = first
        clear: i64 = 0
        while clear < end - first and shift <= room:
            job = order[place]
            start = self._first_fit(job, trial[job] + shift)
            clear = clear + 1 if start == trial[job] + shift else i64(1)
            shift = start - trial[job]
            place = place + 1 if place + 1 < end else first
        for place in range(first, end):
            trial[order[place]] += shift
            self.placed.push(order[place])
        self.work += 6 * (end - first)
        return shift <= room

    def _first_fit(self, job: i64, start: i64) -> i64:
        placed = self.placed.items
        size = self.placed.size
        bounds = self.bounds
        cursors = self.cursors
        trial = self.trial
        stride = self.count + 1
        for at in range(size):
            other = placed[at]
            pair = job * stride + other if self.is_backward else other * stride + job
            cursors[at] = self.firsts[pair]
        work = 10 + size
        clear: i64 = 0
        at = 0
        while clear < size:
            base = trial[placed[at]]
            cursor = cursors[at]
            while bounds[cursor + 1] <= start - base:
                cursor += 2
                work += 1
            if bounds[cursor] <= start - base:
                start = base + bounds[cursor + 1]
                clear = 0
            cursors[at] = cursor
            clear += 1
            work += 2
            at = at + 1 if at + 1 < size else i64(0)
        self.work += work
        return start
