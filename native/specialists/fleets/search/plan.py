"""Routes that can be changed a customer at a time, and changed back."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.specialists.fleets.reading.fleet import Budget, Fleet
from unanim.native.specialists.fleets.reading.resources import Clock, Load
from unanim.native.specialists.fleets.search.prices import Prices
from unanim.native.support.buffers import Stack, filled

CHANGE_WORK: Final = 12


@final
class Timetable:
    """The earliest and the latest value of a clock at each node of the routes.

    A depot that ends one route and starts another has the earliest of its start, and the latest of
    its end.
    """

    def __init__(self, clock: Clock) -> None:
        self.clock = clock
        self.earliest = clock.departures[:]
        self.latest = clock.closes[:]

    def admits(self, tail: i64, node: i64, head: i64) -> bool:
        clock = self.clock
        value = clock.arrival(tail, self.earliest[tail], node)
        return value <= clock.deadline(node, head, self.latest[head])


@final
class Plan:
    """Linked lists of customers. One that is on no route is its own successor."""

    def __init__(self, fleet: Fleet, prices: Prices) -> None:
        vehicles = fleet.vehicles
        size = fleet.size
        self.size = size
        self.prices = prices
        self.starts = vehicles.starts
        self.ends = vehicles.ends
        self.is_depot = vehicles.is_depot
        self.loads = vec[Load](fleet.loads)
        self.budgets = vec[Budget](fleet.budgets)
        self.timetables = vec[Timetable]([Timetable(clock) for clock in fleet.clocks])
        self.following = vehicles.forced[:]
        self.preceding = filled(size, NONE)
        self.legs = filled(size, 0)
        """The price of each node's arc."""
        self.vehicle_of = filled(size, NONE)
        self.counts = filled(len(self.starts), 0)
        self.carried = filled(len(self.starts) * len(self.loads), 0)
        """By vehicle and then load."""
        self.spending = filled(len(self.budgets), 0)
        self.is_late = filled(len(self.starts), 0)
        self.absent = Stack()
        self.absent_at = filled(size, NONE)
        self.price: i64 = 0
        self.faults: i64 = 0
        """Forbidden arcs and late routes, beside the customers that are wrongly absent."""
        self.used: i64 = 0
        self.journal = Stack()
        """For each change: the customer, its vehicle, and what it followed if it was removed."""
        self.stale = Stack()
        self.is_stale = filled(len(self.starts), 0)
        self.work: i64 = 0
        for node in range(size):
            if self.following[node] != NONE:
                self._spend(node, self.following[node], 1)
        for node in vehicles.customers:
            self._set_aside(node)
        for vehicle in range(len(self.starts)):
            self._join(self.starts[vehicle], self.ends[vehicle])
            self._mark_stale(vehicle)
        self.refresh()

    def is_required(self, node: i64) -> bool:
        return self.prices.of(node, node) == self.prices.dear

    def has_room(self, vehicle: i64, node: i64) -> bool:
        for number in range(len(self.loads)):
            load = self.loads[number]
            carried = self.carried[vehicle * len(self.loads) + number]
            if carried + load.sizes[node] > load.capacities[vehicle]:
                return False
        return True

    def is_timely(self, tail: i64, node: i64, head: i64) -> bool:
        for number in range(len(self.timetables)):
            if not self.timetables[number].admits(tail, node, head):
                return False
        return True

    def is_affordable(self, tail: i64, node: i64, head: i64) -> bool:
        size = self.size
        for number in range(len(self.budgets)):
            weights = self.budgets[number].weights
            extra = weights[tail * size + node] + weights[node * size + head]
            extra -= weights[tail * size + head] + weights[node * size + node]
            if extra > 0 and self.spending[number] + extra > self.budgets[number].limit:
                return False
        return True

    def insert(self, node: i64, vehicle: i64, tail: i64) -> None:
        self.journal.push_pair(node, vehicle)
        self.journal.push(NONE)
        self._link(node, vehicle, tail)

    def remove(self, node: i64) -> None:
        self.journal.push_pair(node, self.vehicle_of[node])
        self.journal.push(self.preceding[node])
        self._unlink(node)

    def commit(self) -> None:
        self.journal.clear()

    def undo(self) -> None:
        """Return to the last `commit`."""
        journal = self.journal
        while journal.size > 0:
            tail = journal.pop()
            vehicle = journal.pop()
            node = journal.pop()
            if tail == NONE:
                self._unlink(node)
            else:
                self._link(node, vehicle, tail)
        self.refresh()

    def adopt(self, successors: vec[i64]) -> None:
        """Take the routes of a solution."""
        for node in range(self.size):
            if self.vehicle_of[node] != NONE:
                self._unlink(node)
        for vehicle in range(len(self.starts)):
            tail = self.starts[vehicle]
            while not self.is_depot[successors[tail]]:
                self._link(successors[tail], vehicle, tail)
                tail = successors[tail]
        self.commit()
        self.refresh()

    def refresh(self) -> None:
        """Bring the timetables up to date."""
        while self.stale.size > 0:
            vehicle = self.stale.pop()
            self.is_stale[vehicle] = 0
            is_late: i64 = 0
            for number in range(len(self.timetables)):
                is_late |= i64(not self._retime(self.timetables[number], vehicle))
            self.faults += is_late - self.is_late[vehicle]
            self.is_late[vehicle] = is_late

    def _retime(self, timetable: Timetable, vehicle: i64) -> bool:
        clock = timetable.clock
        following = self.following
        preceding = self.preceding
        count = self.counts[vehicle]
        is_timely = True
        node = self.starts[vehicle]
        value = timetable.earliest[node]
        for step in range(count + 1):
            value = clock.arrival(node, value, following[node])
            node = following[node]
            is_timely = is_timely and value <= clock.closes[node]
            if step < count:
                timetable.earliest[node] = value
        value = timetable.latest[node]
        for _step in range(count):
            value = clock.deadline(preceding[node], node, value)
            node = preceding[node]
            timetable.latest[node] = value
        self.work += 3 * count
        return is_timely

    def _link(self, node: i64, vehicle: i64, tail: i64) -> None:
        last = self.absent.pop()
        if last != node:
            self.absent.items[self.absent_at[node]] = last
            self.absent_at[last] = self.absent_at[node]
        head = self.following[tail]
        self._part(node)
        self._part(tail)
        self._join(tail, node)
        self._join(node, head)
        self.vehicle_of[node] = vehicle
        self._count(node, vehicle, 1)

    def _unlink(self, node: i64) -> None:
        tail = self.preceding[node]
        self._part(node)
        self._part(tail)
        self._join(tail, self.following[node])
        self._count(node, self.vehicle_of[node], -1)
        self._set_aside(node)

    def _set_aside(self, node: i64) -> None:
        self.vehicle_of[node] = NONE
        self.absent_at[node] = self.absent.size
        self.absent.push(node)
        self._join(node, node)

    def _count(self, node: i64, vehicle: i64, sign: i64) -> None:
        self.used -= i64(self.counts[vehicle] > 0)
        self.counts[vehicle] += sign
        self.used += i64(self.counts[vehicle] > 0)
        for number in range(len(self.loads)):
            self.carried[vehicle * len(self.loads) + number] += (
                sign * self.loads[number].sizes[node]
            )
        self._mark_stale(vehicle)
        self.work += CHANGE_WORK

    def _mark_stale(self, vehicle: i64) -> None:
        if len(self.timetables) > 0 and not self.is_stale[vehicle]:
            self.is_stale[vehicle] = 1
            self.stale.push(vehicle)

    def _join(self, tail: i64, head: i64) -> None:
        self.following[tail] = head
        self.preceding[head] = tail
        self.legs[tail] = self.prices.of(tail, head)
        self._book(tail, 1)

    def _part(self, tail: i64) -> None:
        self._book(tail, -1)

    def _book(self, tail: i64, sign: i64) -> None:
        head = self.following[tail]
        if self.legs[tail] != self.prices.dear:
            self.price += sign * self.legs[tail]
        elif tail != head:
            self.faults += sign
        self._spend(tail, head, sign)

    def _spend(self, tail: i64, head: i64, sign: i64) -> None:
        for number in range(len(self.budgets)):
            self.spending[number] += sign * self.budgets[number].weights[tail * self.size + head]
