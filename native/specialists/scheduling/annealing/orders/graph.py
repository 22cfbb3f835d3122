"""The alternative graph (Mascis and Pacciarelli 2002) of the orders that machines have now."""

from typing import final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.specialists.scheduling.annealing.lists.precedence import usual_option
from unanim.native.specialists.scheduling.annealing.orders.links import Link, Links
from unanim.native.specialists.scheduling.annealing.orders.paths import UNREACHED, Paths
from unanim.native.specialists.scheduling.reading.activities import (
    END,
    INACTIVE,
    POINTS,
    START,
    Option,
    Plant,
    Resource,
    Use,
)
from unanim.native.support.buffers import Stack, filled
from unanim.native.support.periods import FAR, Periods


@final
class Booking:
    """A machine is taken from `begin` after one node's time until `end` after that of `releaser`.

    The two differ if an activity blocks its machine. Each machine's order starts and ends with a
    booking of the origin.
    """

    def __init__(self, number: i64, machine: i64, node: i64) -> None:
        self.number = number
        self.machine = machine
        self.node = node
        self.begin: i64 = -INACTIVE
        self.releaser = node
        self.end: i64 = INACTIVE
        self.kind: i64 = NONE
        self.entering_arc: i64 = 0
        self.leaving_arc: i64 = 0
        self.place: i64 = NONE
        """In its machine's order, while it is in that."""


@final
class OrderGraph:
    """It knows machines, their set-ups and their closed time; other resources are relaxed."""

    def __init__(self, plant: Plant, links: Links) -> None:
        activities = self.activities = plant.activities
        self.resources = plant.resources
        origin = self.origin = i64(len(activities))
        self.size = origin + 1 + len(links.weights)
        self.bookings = vec[Booking]()
        self.by_option = vec[vec[Booking]]()
        self.first_options = vec[i64]()
        """By activity, where its options are in `by_option`."""
        self._sources = [int(link.source) for link in links.all]
        self._targets = [int(link.target) for link in links.all]
        self.orders = vec[vec[i64]]([self._empty_order(k) for k in range(len(plant.resources))])
        self.lengths = filled(len(plant.resources), 2)
        for activity in activities:
            self.first_options = append(self.first_options, len(self.by_option))
            arcs: dict[tuple[int, int], int] = {}
            for option in activity.options:
                uses = [use for use in option.uses if use.is_machine]
                made = [self._booking(option, uses[at], at, arcs) for at in range(len(uses))]
                self.by_option = append(self.by_option, vec[Booking](made))
        self.heads = Paths(self.size, self._sources)
        self.tails = Paths(self.size, self._targets)
        self.entered = filled(len(self._targets), NONE)
        """By the place of an arc of `tails`, the booking that it leads back from."""
        self.chosen = filled(self.size, NONE)
        """`NONE` stands for no option in particular."""
        self.links: list[list[Link]] = [[] for _node in range(self.size)]
        for link in links.all:
            self.links[link.source].append(link)
            self.links[link.target].append(link)
            self._put_link(link)
        self.heads.floors[origin] = 0
        self.goals = vec[i64](range(origin + 1, self.size))
        for goal in range(len(links.weights)):
            self.heads.weights[origin + 1 + goal] = links.weights[goal]
            self.heads.floors[origin + 1 + goal] = links.floors[goal]
        self.calendars = [_open_time(each) for each in plant.resources]
        has_calendars = any(each is not None for each in self.calendars)
        if has_calendars or any(each.periods for it in activities for each in it.options):
            self.heads.calendars = [None] * self.size
        self.journal = Stack()
        """Each change to an order or an option since `commit`, with what it replaced."""
        self.own_work: i64 = 0

    def work(self) -> i64:
        return self.own_work + self.heads.work + self.tails.work

    def _empty_order(self, machine: i64) -> vec[i64]:
        first = Booking(len(self.bookings), machine, self.origin)
        last = Booking(len(self.bookings) + 1, machine, self.origin)
        self.bookings = append(append(self.bookings, first), last)
        first.leaving_arc = _added(self._sources, self.origin)
        last.entering_arc = _added(self._targets, self.origin)
        last.place = 1
        for _, end, _, kind in sorted(self.resources[machine].fixed):
            if kind != NONE:
                first.end = end
                first.kind = kind
        return vec[i64]([first.number, last.number])

    def _booking(
        self, option: Option, use: Use, rank: int, arcs: dict[tuple[int, int], int]
    ) -> Booking:
        """The options of an activity share their arcs, as only one is chosen."""
        booking = Booking(len(self.bookings), use.resource, use.activity)
        self.bookings = append(self.bookings, booking)
        self.orders[use.resource] = append(self.orders[use.resource], NONE)
        booking.kind = use.kind
        booking.begin = use.first_offset
        booking.end = use.last_offset + option.duration * i64(use.last_point == END)
        if use.release_slot != NONE:
            booking.releaser = use.release_slot // POINTS
            booking.end = use.release_offset
            if use.release_slot % POINTS == END:
                booking.end += usual_option(self.activities[booking.releaser]).duration
        if (rank, NONE) not in arcs:
            arcs[rank, NONE] = _added(self._targets, booking.node)
        if (rank, booking.releaser) not in arcs:
            arcs[rank, booking.releaser] = _added(self._sources, booking.releaser)
        booking.entering_arc = arcs[rank, NONE]
        booking.leaving_arc = arcs[rank, booking.releaser]
        return booking

    def bookings_of(self, activity: i64, option: i64) -> vec[Booking]:
        return self.by_option[self.first_options[activity] + option]

    def at(self, machine: i64, place: i64) -> Booking:
        return self.bookings[self.orders[machine][place]]

    def lag(self, earlier: Booking, later: Booking) -> i64:
        """From the releaser of one booking to the node of the next."""
        lag = earlier.end - later.begin
        if earlier.kind != NONE and later.kind != NONE:
            table = self.resources[earlier.machine].setups
            if table is not None:
                lag += table.between(earlier.kind, later.kind)
        return lag

    def calendar(self, activity: i64, option: i64) -> Periods | None:
        """One of those that keep it from running at some times."""
        chosen = self.activities[activity].options[option]
        periods = None if chosen.pauses else chosen.periods
        for booking in self.bookings_of(activity, option):
            periods = periods or self.calendars[booking.machine]
        return periods

    def choose(self, activity: i64, option: i64) -> None:
        if self.chosen[activity] != option:
            self.journal.push_pair(~activity, self.chosen[activity])
            self._choose(activity, option)

    def _choose(self, activity: i64, option: i64) -> None:
        heads = self.heads
        options = self.activities[activity].options
        self.chosen[activity] = option
        for link in self.links[activity]:
            self._put_link(link)
        floor: i64 = FAR
        for each in options:
            if option == NONE or option == each.place:
                floor = min(floor, max(each.earliest[START], each.earliest[END] - each.duration))
        heads.floors[activity] = max(floor, UNREACHED >> 1)
        if len(heads.calendars) > 0:
            heads.calendars[activity] = None if option == NONE else self.calendar(activity, option)
            heads.lengths[activity] = options[option].duration
        self.own_work += 30

    def lag_of(self, link: Link) -> i64:
        leaving = link.source_lags[self.chosen[link.source]]
        return leaving + link.target_lags[self.chosen[link.target]]

    def _put_link(self, link: Link) -> None:
        lag = self.lag_of(link)
        self.heads.put(link.number, link.target, lag)
        self.tails.put(link.number, link.source, lag)

    def book(self, booking: Booking, place: i64) -> None:
        """It goes before the booking that has this place now."""
        self.journal.push_pair(booking.number, NONE)
        self._book(booking, place)

    def cancel(self, booking: Booking) -> None:
        self.journal.push_pair(booking.number, booking.place)
        self._cancel(booking)

    def _book(self, booking: Booking, place: i64) -> None:
        order = self.orders[booking.machine]
        for later in range(self.lengths[booking.machine], place, -1):
            order[later] = order[later - 1]
            self.bookings[order[later]].place = later
        self.own_work += 20 + self.lengths[booking.machine] - place
        self.lengths[booking.machine] += 1
        order[place] = booking.number
        booking.place = place
        self._join(self.bookings[order[place - 1]], booking)
        self._join(booking, self.bookings[order[place + 1]])

    def _cancel(self, booking: Booking) -> None:
        order = self.orders[booking.machine]
        place = booking.place
        self.lengths[booking.machine] -= 1
        for later in range(place, self.lengths[booking.machine]):
            order[later] = order[later + 1]
            self.bookings[order[later]].place = later
        self.own_work += 20 + self.lengths[booking.machine] - place
        booking.place = NONE
        self.heads.put(booking.leaving_arc, self.origin, INACTIVE)
        self.tails.put(booking.entering_arc, self.origin, INACTIVE)
        self._join(self.bookings[order[place - 1]], self.bookings[order[place]])

    def _join(self, earlier: Booking, later: Booking) -> None:
        lag = self.lag(earlier, later)
        self.heads.put(earlier.leaving_arc, later.node, lag)
        self.tails.put(later.entering_arc, earlier.releaser, lag)
        self.entered[self.tails.places[later.entering_arc]] = later.number

    def remove(self, activity: i64) -> None:
        """Take it off its machines. Its precedences stay."""
        if self.chosen[activity] != NONE:
            for booking in self.bookings_of(activity, self.chosen[activity]):
                if booking.place != NONE:
                    self.cancel(booking)
        if len(self.activities[activity].options) > 1:
            self.choose(activity, NONE)

    def commit(self) -> None:
        self.journal.clear()
        self.heads.log.clear()

    def rewind(self, size: i64) -> None:
        """Take back the changes to orders and options, but not to times."""
        journal = self.journal
        while journal.size > size:
            old = journal.pop()
            item = journal.pop()
            if item < 0:
                self._choose(~item, old)
            elif old == NONE:
                self._cancel(self.bookings[item])
            else:
                self._book(self.bookings[item], old)


def _added(ends: list[int], node: int) -> int:
    ends.append(node)
    return len(ends) - 1


def _open_time(machine: Resource) -> Periods | None:
    opens = [-(FAR >> 2)]
    closes: list[int] = []
    for begin, end, _, kind in sorted(machine.fixed) if machine.is_machine else []:
        if kind == NONE and begin > opens[-1]:
            closes.append(begin)
            opens.append(end)
        elif kind == NONE:
            opens[-1] = max(opens[-1], end)
    return Periods(opens, [*closes, FAR >> 1]) if closes else None
