"""Puts a chain of activities into the orders of the machines, where it delays the goals least."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.specialists.scheduling.annealing.orders.graph import Booking, OrderGraph
from unanim.native.specialists.scheduling.annealing.orders.paths import UNREACHED
from unanim.native.specialists.scheduling.annealing.orders.routes import Routes
from unanim.native.specialists.scheduling.reading.activities import START
from unanim.native.support.buffers import Stack, filled

# How a descent treats the places that it picks.
BEST: Final = 0
"""It only estimates them, and goes on to look for better ones."""
ANY: Final = 1
BOOKED: Final = 2
"""It books each, and so sees the paths that lead back into the chain through other activities."""

TRIES_PER_ACTIVITY: Final = 3


@final
class Insertion:
    """Job insertion (Werner and Winkler 1995) by branch and bound, which tolerates cycles.

    The *overrun* of a path is its length less the value that its goal should keep; the tails must
    be measured so. The search minimises the greatest overrun of the paths through the chain. With
    heads and tails as they are, that takes about linear time, and in a flow shop it is Taillard's
    acceleration. The estimate then guides a search that books one activity after another.
    """

    def __init__(self, graph: OrderGraph, routes: Routes) -> None:
        self.graph = graph
        self.routes = routes
        self.heads = graph.heads.times
        self.tails = graph.tails.times
        self.last: i64 = NONE
        """The activity that ends the chain."""
        self.limit: i64 = 0
        self.keeps_line = False
        """Whether the chain has the same place on all its machines."""
        self.line: i64 = NONE
        self.barred: i64 = NONE
        self.barred_before: i64 = NONE
        """The one booking may not come just before the other."""
        self.picks = Stack()
        """Pairs of a booking and the one that it comes before, or of an activity and its option."""
        self.best_picks = Stack()
        self.tries: i64 = 0
        self.stamp: i64 = 0
        self.failures = filled(4 * len(graph.bookings), NONE)
        """By the booking after a gap, the stamp, booking, start and tail that last failed there."""
        self.work: i64 = 0
        self.first_step = max(routes.mean_duration >> 1, 1)

    def insert(self, first: i64, last: i64, most: i64) -> bool:
        """False if it finds no places with so little overrun; the graph is then as it was."""
        graph = self.graph
        self.last = last
        self.limit = most
        self.best_picks.clear()
        self._begin(first, BEST)
        if self.best_picks.size == 0:
            return False
        step = self.first_step
        self.limit = min(self.limit + 1 + step, most)
        journal_size = graph.journal.size
        log_size = graph.heads.log.size
        cost = graph.heads.cost
        for at in range(0, self.best_picks.size, 2):
            item = self.best_picks.items[at]
            if item < 0:
                self._choose(~item, self.best_picks.items[at + 1])
            else:
                self._book(graph.bookings[item], graph.bookings[self.best_picks.items[at + 1]])
        if graph.heads.spread(self.tails, self.limit):
            return True
        graph.rewind(journal_size)
        graph.heads.rewind(log_size, cost)
        while True:
            self.tries = TRIES_PER_ACTIVITY * (self.best_picks.size >> 1)
            if self._begin(first, BOOKED):
                return True
            if self.limit == most:
                return False
            step *= 2
            self.limit = min(self.limit + step, most)

    def _begin(self, first: i64, way: i64) -> bool:
        self.stamp += 1
        self.line = NONE
        return self._descend(first, UNREACHED, UNREACHED, UNREACHED, way)

    def _choose(self, activity: i64, option: i64) -> None:
        """Its precedences may have grown, on either side."""
        graph = self.graph
        if graph.chosen[activity] != option:
            graph.choose(activity, option)
            for link in graph.links[activity]:
                if link.target == activity:
                    graph.heads.raise_to(link.source, UNREACHED)
            graph.heads.raise_to(activity, graph.heads.floors[activity])

    def _book(self, booking: Booking, later: Booking) -> None:
        graph = self.graph
        earlier = graph.at(booking.machine, later.place - 1)
        graph.book(booking, later.place)
        time = self.heads[earlier.releaser] + graph.lag(earlier, booking)
        graph.heads.raise_to(booking.node, time)
        if booking.releaser != booking.node:
            graph.heads.raise_to(booking.releaser, UNREACHED)

    def _descend(self, activity: i64, start: i64, tail: i64, overrun: i64, way: i64) -> bool:
        """The chain so far gives the activity this start and tail, and has this overrun."""
        graph = self.graph
        start = max(start, self.heads[activity])
        shortest = self.routes.durations[activity]
        for option in graph.activities[activity].options:
            own_start = max(start, option.earliest[START])
            own_tail = max(tail, self.tails[activity] + option.duration - shortest)
            self.work += 6
            if own_start + own_tail > self.limit or option.is_absent:
                continue
            self.picks.push_pair(~activity, option.place)
            bookings = graph.bookings_of(activity, option.place)
            is_done = self._pick(
                activity, option.place, bookings, 0, own_start, own_tail, UNREACHED, overrun, way
            )
            self.picks.size -= 2
            if is_done:
                return True
        return False

    def _pick(
        self,
        activity: i64,
        option: i64,
        bookings: vec[Booking],
        rank: i64,
        start: i64,
        tail: i64,
        next_tail: i64,
        overrun: i64,
        way: i64,
    ) -> bool:
        """Try the gaps for one booking. Blocking gives a tail to the next activity as well."""
        if rank == len(bookings):
            return self._go_on(activity, option, start, tail, next_tail, overrun, way)
        graph = self.graph
        booking = bookings[rank]
        blocks = booking.releaser != activity
        duration = graph.activities[activity].options[option].duration if blocks else i64(0)
        is_leading = self.line == NONE
        first = self.line if not is_leading else self._first_gap(booking, start + duration)
        end = graph.lengths[booking.machine]
        calendar = graph.calendar(activity, option) if len(graph.heads.calendars) > 0 else None
        is_done = False
        for place in range(first, end if is_leading else min(first + 1, end)):
            earlier = graph.at(booking.machine, place - 1)
            later = graph.at(booking.machine, place)
            self.work += 10
            free = self.heads[earlier.releaser]
            if free + earlier.end - booking.begin + tail > self.limit or overrun > self.limit:
                break
            own_start = max(start, free + graph.lag(earlier, booking))
            if calendar is not None:
                length = graph.activities[activity].options[option].duration
                own_start = calendar.first_fit(own_start, length)
            rest = graph.lag(booking, later) + self.tails[later.node]
            own_tail = max(tail, duration + rest)
            worst = max(overrun, own_start + own_tail)
            is_barred = booking.number == self.barred and later.number == self.barred_before
            if worst > self.limit or is_barred:
                continue
            at = 4 * later.number
            failures = self.failures
            is_known = failures[at] == self.stamp and failures[at + 1] == booking.number
            if is_known and own_start >= failures[at + 2] and way != BOOKED:
                is_rigid = self.routes.backward[activity] is not None or len(bookings) > 1
                if own_tail >= failures[at + 3] or not is_rigid:
                    continue
            if self.keeps_line:
                self.line = place
            blocked = max(next_tail, rest) if blocks else next_tail
            self.picks.push_pair(booking.number, later.number)
            if way == BOOKED:
                is_done = self._try(option, bookings, rank, later, own_start, own_tail, blocked)
            else:
                is_done = self._pick(
                    activity, option, bookings, rank + 1, own_start, own_tail, blocked, worst, way
                )
            self.picks.size -= 2
            if is_done:
                break
            if worst <= self.limit and way != BOOKED:
                failures[at] = self.stamp
                failures[at + 1] = booking.number
                failures[at + 2] = own_start
                failures[at + 3] = own_tail
        if is_leading:
            self.line = NONE
        return is_done

    def _try(
        self,
        option: i64,
        bookings: vec[Booking],
        rank: i64,
        later: Booking,
        start: i64,
        tail: i64,
        next_tail: i64,
    ) -> bool:
        """Book a gap if the estimate lets the rest of the chain follow, and search on."""
        graph = self.graph
        activity = bookings[rank].node
        rank += 1
        if self.tries <= 0 or not self._pick(
            activity, option, bookings, rank, start, tail, next_tail, UNREACHED, ANY
        ):
            return False
        self.tries -= 1
        journal_size = graph.journal.size
        log_size = graph.heads.log.size
        cost = graph.heads.cost
        self._choose(activity, option)
        self._book(bookings[rank - 1], later)
        if graph.heads.spread(self.tails, self.limit):
            start = max(start, self.heads[activity])
            if self._pick(
                activity, option, bookings, rank, start, tail, next_tail, UNREACHED, BOOKED
            ):
                return True
        graph.rewind(journal_size)
        graph.heads.rewind(log_size, cost)
        self.stamp += 1
        return False

    def _go_on(
        self,
        activity: i64,
        option: i64,
        start: i64,
        tail: i64,
        next_tail: i64,
        overrun: i64,
        way: i64,
    ) -> bool:
        if way == BOOKED and self.graph.chosen[activity] != option:
            # An option that books no machine.
            self._choose(activity, option)
            if not self.graph.heads.spread(self.tails, self.limit):
                return False
        forward = self.routes.forward[activity]
        if forward is not None and activity != self.last:
            backward = self.routes.backward[activity]
            if backward is not None:
                lag = backward.source_lags[-1] + backward.target_lags[option]
                next_tail = max(next_tail, tail + lag)
            start += forward.least(option)
            return self._descend(forward.target, start, next_tail, overrun, way)
        if way == BEST:
            self.limit = max(overrun, start + tail) - 1
            self.best_picks.clear()
            for at in range(self.picks.size):
                self.best_picks.push(self.picks.items[at])
        return way != BEST

    def _first_gap(self, booking: Booking, release: i64) -> i64:
        """Before it, the next booking's tail is too long for one that is released so late."""
        graph = self.graph
        room = self.limit - release - booking.end
        low: i64 = 1
        high = graph.lengths[booking.machine] - 1
        while low < high:
            middle = (low + high) >> 1
            later = graph.at(booking.machine, middle)
            self.work += 2
            if self.tails[later.node] - later.begin > room:
                low = middle + 1
            else:
                high = middle
        return low
